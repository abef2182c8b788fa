//! Finds the panel's variant for each one that a user names, as the panel streams by.
//!
//! A row fits a variant if they share an ID or a position, and its alleles are the variant's on
//! either strand. A shared ID counts most, then the position, and then the strand. A row that fits
//! two variants equally well is ambiguous.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasher, Hash, RandomState},
};

use super::{identity::Identity, panel::Entry};
use crate::{
    engine::Engine,
    error::{Code, Error, Result, quoted},
    formats::{
        number::{counted, grouped},
        summary_statistics::{Mention, Named, bare_contig, plain_contig},
        variants::{VariantFile, ids},
    },
    io::Output,
};

pub const ABSENT: &str = "absent";
pub const AMBIGUOUS: &str = "ambiguous";
pub const ALLELES_DIFFER: &str = "alleles-differ";
pub const DUPLICATE: &str = "duplicate";

#[derive(Clone)]
pub struct Match {
    pub identity: Identity,
    /// The entry's number among those that fit any row.
    pub entry: u32,
    /// `None` for a variant without variance.
    pub column: Option<u32>,
    pub fit: Fit,
}

#[derive(Clone, Copy)]
pub struct Fit {
    rank: u8,
    /// Whether the effect allele is the base allele, and not a counted one.
    pub is_flipped: bool,
    pub is_on_other_strand: bool,
}

/// A row's variant, or why it has none.
pub type Verdict = Result<Match, &'static str>;

pub struct Matcher<'n> {
    named: &'n Named,
    hasher: RandomState,
    /// What two spellings of a contig have in common.
    plain: fn(&str) -> &str,
    /// From the hash of an ID or a place to one more than the last of its links.
    heads: HashMap<u64, u32>,
    /// A row, and one more than the link before it. A hash may be that of others too.
    links: Vec<(u32, u32)>,
    /// Each row's best, and whether another fits as well.
    best: Vec<(Verdict, bool)>,
    entries: u32,
}

impl<'n> Matcher<'n> {
    pub fn new(named: &'n Named, panel: &VariantFile) -> Self {
        // In cattle and dogs, 23 is not X.
        let is_human = |contigs: BTreeSet<&str>| {
            let has_both = ["X", "Y", "MT"]
                .into_iter()
                .any(|name| contigs.contains(name) && contigs.contains(plain_contig(name)));
            !has_both && !contigs.contains("27")
        };
        let mut of_rows = BTreeSet::new();
        (0..named.len()).for_each(|row| _ = of_rows.insert(bare_contig(named.get(row).contig)));
        let has_numbers = is_human(of_rows) && is_human(panel.contigs().map(bare_contig).collect());
        let plain = if has_numbers { plain_contig } else { bare_contig };
        let (heads, best) =
            (HashMap::with_capacity(2 * named.len()), vec![(Err(ABSENT), false); named.len()]);
        let mut matcher = Self {
            named,
            hasher: RandomState::new(),
            plain,
            heads,
            links: Vec::new(),
            best,
            entries: 0,
        };
        for row in 0..named.len() {
            let Mention { id, contig, position, .. } = named.get(row);
            let keys = [
                (!id.is_empty()).then(|| matcher.hash(id)),
                position.map(|at| matcher.hash((plain(contig), at))),
            ];
            for key in keys.into_iter().flatten() {
                let before = matcher.heads.insert(key, matcher.links.len() as u32 + 1);
                matcher.links.push((row as u32, before.unwrap_or(0)));
            }
        }
        matcher
    }

    fn hash(&self, key: impl Hash) -> u64 {
        self.hasher.hash_one(key)
    }

    /// Gives the rows that the entry fits, and its number if there are any.
    pub fn offer(&mut self, entry: &Entry, column: u32) -> (Vec<usize>, u32) {
        let (identity, place) = (&entry.identity, ((self.plain)(&entry.contig), entry.position));
        let (own_ids, mut rows) = (ids(identity.id()), Vec::new());
        for key in own_ids.clone().map(|id| self.hash(id)).chain([self.hash(place)]) {
            let mut link = self.heads.get(&key).copied().unwrap_or(0);
            while let Some(&(row, before)) =
                link.checked_sub(1).map(|link| &self.links[link as usize])
            {
                rows.push(row as usize);
                link = before;
            }
        }
        rows.sort_unstable();
        rows.dedup();
        rows.retain(|&row| {
            let (mention, (best, has_rival)) = (self.named.get(row), &mut self.best[row]);
            let is_there =
                mention.position.is_some_and(|at| ((self.plain)(mention.contig), at) == place);
            let rank =
                4 * u8::from(own_ids.clone().any(|id| id == mention.id)) + 2 * u8::from(is_there);
            let Some(fit) = fit(&mention, identity, rank).filter(|_| rank > 0) else {
                if best.is_err() && rank > 0 {
                    *best = Err(ALLELES_DIFFER);
                }
                return false;
            };
            let rival = best.as_ref().map_or(0, |rival| rival.fit.rank);
            *has_rival = if fit.rank > rival { false } else { *has_rival || fit.rank == rival };
            if fit.rank > rival {
                let column = entry.variant.as_ref().map(|_| column);
                *best = Ok(Match { identity: identity.clone(), entry: self.entries, column, fit });
            }
            true
        });
        let number = self.entries;
        self.entries += u32::from(!rows.is_empty());
        (rows, number)
    }

    /// Several rows may have one variant.
    pub fn verdicts(self) -> Vec<Verdict> {
        self.best
            .into_iter()
            .map(|(best, has_rival)| if has_rival { Err(AMBIGUOUS) } else { best })
            .collect()
    }

    /// Of several rows of one variant, only the best fit has it: the most significant of equals, or the first.
    pub fn exclusive_verdicts(self) -> Vec<Verdict> {
        let (named, mut owners) = (self.named, vec![None; self.entries as usize]);
        let mut verdicts = self.verdicts();
        for row in 0..verdicts.len() {
            let Ok(Match { entry, fit, .. }) = verdicts[row] else { continue };
            if verdicts[row].as_ref().is_ok_and(|found| is_one_of_several(&named.get(row), found)) {
                verdicts[row] = Err("multi-allelic");
                continue;
            }
            let merit = (fit.rank, named.significance(row).max(-1.0));
            let owner = &mut owners[entry as usize];
            let loser = match *owner {
                Some((_, best)) if best >= merit => Some(row),
                _ => owner.replace((row, merit)).map(|(earlier, _)| earlier),
            };
            loser.into_iter().for_each(|loser| verdicts[loser] = Err(DUPLICATE));
        }
        verdicts
    }
}

/// A row about one ALT must not get the LD of all of them together.
fn is_one_of_several(mention: &Mention<'_>, found: &Match) -> bool {
    let counted = if found.fit.is_flipped { mention.other } else { mention.effect };
    !counted.is_empty() && found.identity.counted().count() > 1
}

/// A site with several ALTs is its base allele against the rest, so a row must name that one.
fn fit(mention: &Mention<'_>, identity: &Identity, rank: u8) -> Option<Fit> {
    let on_strand = |is_on_other_strand: bool| {
        let is = |given: &str, own: &str| match is_on_other_strand {
            _ if given.is_empty() => true,
            false => given.eq_ignore_ascii_case(own) || ["0", "."].contains(&own),
            true => are_complements(given, own),
        };
        let fits = |base, counted| {
            is(base, identity.base()) && identity.counted().any(|own| is(counted, own))
        };
        let is_flipped = !fits(mention.other, mention.effect);
        let rank = rank + u8::from(!is_on_other_strand);
        (!is_flipped || fits(mention.effect, mention.other)).then_some(Fit {
            rank,
            is_flipped,
            is_on_other_strand,
        })
    };
    // A to AT is another variant than AT to A.
    let reference = mention
        .is_effect_reference
        .map(|is_effect| if is_effect { mention.effect } else { mention.other });
    let is_indel = !mention.other.is_empty() && mention.effect.len() != mention.other.len();
    if is_indel
        && reference.is_some_and(|allele| !allele.eq_ignore_ascii_case(identity.reference()))
    {
        return None;
    }
    on_strand(false).or_else(|| on_strand(true))
}

/// Of single bases only.
pub fn are_complements(one: &str, other: &str) -> bool {
    let ([one], [other]) = (one.as_bytes(), other.as_bytes()) else { return false };
    [b"AT", b"TA", b"CG", b"GC"].contains(&&[one, other].map(u8::to_ascii_uppercase))
}

/// Warns of the rows without a variant, and lists them. It is an error if no row has one.
pub fn account(
    engine: &Engine<'_>,
    named: &Named,
    verdicts: &[Verdict],
    noun: &str,
    list: Option<&mut Output>,
) -> Result<()> {
    let unmatched = || {
        verdicts
            .iter()
            .enumerate()
            .filter_map(|(row, verdict)| Some((named.get(row), *verdict.as_ref().err()?)))
    };
    let mut reasons = BTreeMap::<_, (u64, Mention)>::new();
    unmatched().for_each(|(mention, reason)| reasons.entry(reason).or_insert((0, mention)).0 += 1);
    let count: u64 = reasons.values().map(|(count, _)| count).sum();
    let describe = |(reason, (count, first)): (&&str, &(u64, Mention))| {
        format!(
            "{} {reason} ({}{})",
            grouped(*count),
            if *count > 1 { "such as " } else { "" },
            quoted(first.name())
        )
    };
    let reasons = Vec::from_iter(reasons.iter().map(describe)).join(", ");
    let mut coded = unmatched()
        .filter(|(mention, reason)| *reason == ALLELES_DIFFER && mention.has_coded_alleles());
    if let Some((first, _)) = coded.next() {
        engine.warn(format!(
            "the alleles of {} are codes, such as {} and {} for {}, which cannot be compared with \
             the panel's; write them as bases",
            counted(1 + coded.count() as u64, noun),
            quoted(first.effect),
            quoted(first.other),
            quoted(first.name())
        ));
    }
    if count == verdicts.len() as u64 && count > 0 {
        let error = Error::new(
            Code::NotFound,
            format!("no {noun} is a usable variant of the panel: {reasons}"),
        );
        return Err(error.remedy("Check the genome build, the IDs, --region and the filters"));
    }
    if count > 0 {
        let hint = if list.is_some() { "" } else { "; --unmatched lists them" };
        engine.warn(format!(
            "left out {} of {}: {reasons}{hint}",
            grouped(count),
            counted(verdicts.len() as u64, noun)
        ));
    }
    let matched = verdicts.len() as u64 - count;
    engine.report().results.extend([("matched", matched.into()), ("unmatched", count.into())]);
    let Some(list) = list else { return Ok(()) };
    let mut text = String::from("#ROW\tNAME\tREASON\n");
    for (mention, reason) in unmatched() {
        text += &format!("{}\t{}\t{reason}\n", mention.number, mention.name());
        if text.len() > 1 << 20 {
            list.write(std::mem::take(&mut text).into())?;
        }
    }
    list.write(text.into())
}
