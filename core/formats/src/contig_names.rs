//! The spellings of a contig's name, and the numbers that programs give to human chromosomes.

use std::collections::BTreeSet;

use super::number::parse_integer;

const MITOCHONDRION_BASES: u64 = 16_569;

/// A contig's name without `chr`, and a number without what a spreadsheet adds.
pub fn bare_contig(contig: &str) -> &str {
    let has_prefix = contig.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("chr"));
    let bare = if has_prefix { &contig[3..] } else { contig };
    match bare.strip_suffix(".0").unwrap_or(bare).trim_start_matches('0') {
        "M" => "MT",
        "x" => "X",
        "y" => "Y",
        number if parse_integer(number.as_bytes()).is_some() => number,
        _ => bare,
    }
}

/// Like [`bare_contig`], for a name as a file has it.
pub fn bare_bytes(contig: &[u8]) -> &[u8] {
    str::from_utf8(contig).map_or(contig, |name| bare_contig(name).as_bytes())
}

/// What the numbers from 23 to 26 stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    /// X, Y, X's pseudoautosomal regions and the mitochondrion, as in PLINK. The GWAS Catalog has
    /// the mitochondrion as 25.
    Human,
    /// Like the above, except that 25 has no other name, since it may be an autosome.
    HumanExcept25,
    /// Autosomes, as in cattle and dogs.
    Plain,
}

impl Numbering {
    /// Infers the numbering from the contigs of one file.
    pub fn of<'c>(contigs: impl Iterator<Item = &'c str>) -> Self {
        let names = ["X", "23", "Y", "24", "MT", "26", "27"];
        let known = contigs.map(bare_contig).filter(|contig| names.contains(contig));
        let known = BTreeSet::from_iter(known);
        let has_both = |pair: &[&str]| pair.iter().all(|name| known.contains(name));
        if names.chunks(2).any(has_both) { Self::Plain } else { Self::Human }
    }

    /// The numbering of two files whose contigs are matched.
    pub fn with(self, other: Self) -> Self {
        if other == Self::Plain { other } else { self }
    }

    /// The bare names under which another file may have this contig, or a part of it.
    pub fn spellings(self, contig: &str) -> impl Iterator<Item = &str> {
        let bare = bare_contig(contig);
        // Only X takes in 25, since 23 and 25 are two autosomes in zebrafish.
        let letters = ["23", "24", "26"].contains(&bare).then(|| self.common_name(bare, u64::MAX));
        let aliases = ["XY", "PAR1", "PAR2", "23", "24", "25", "26"].into_iter();
        let aliases = aliases.filter(move |alias| self.common_name(alias, u64::MAX) == bare);
        aliases.chain(letters).filter(move |&other| other != bare).chain([bare])
    }

    /// The name that all spellings of this place's contig share.
    pub fn common_name(self, contig: &str, position: u64) -> &str {
        match (self, bare_contig(contig)) {
            (_, "XY" | "PAR1" | "PAR2") => "X",
            (Self::Plain, bare) => bare,
            (_, "23") => "X",
            (_, "24") => "Y",
            (_, "26") => "MT",
            (_, "25") if position <= MITOCHONDRION_BASES => "MT",
            (Self::Human, "25") => "X",
            (_, bare) => bare,
        }
    }
}
