//! Variants that a user names: the rows of GWAS summary statistics, or a plain list.

mod columns;
mod list;

use columns::Columns;
pub use list::read_variant_list;

use super::{
    lines::LineFile,
    number::{counted, parse_integer},
    region::Region,
};
use crate::{
    engine::Engine,
    error::{Error, Place, Result},
};

/// How far down the header is looked for.
const MOST_LINES_ABOVE_HEADER: u64 = 1000;
/// The `TEST` of a variant's own effect. Without it, the first row's is taken.
const ADDITIVE: &str = "ADD";

/// What a job needs of the columns, beside a way to tell the variants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    PValues,
    EffectAllele,
}

#[derive(Default)]
pub struct Named {
    /// Each row's ID, contig, effect allele and other allele, with a tab after each.
    text: String,
    rows: Vec<Row>,
}

struct Row {
    text_end: usize,
    position: Option<u64>,
    significance: f64,
    is_effect_reference: Option<bool>,
    /// Among the file's rows, from 1.
    number: u32,
}

/// What is not given is empty.
#[derive(Clone, Copy, Default)]
pub struct Mention<'a> {
    pub id: &'a str,
    pub contig: &'a str,
    pub position: Option<u64>,
    pub effect: &'a str,
    pub other: &'a str,
    /// Known where the source names REF.
    pub is_effect_reference: Option<bool>,
    /// -log10 of the p-value, which may be too small for an f64. NaN without one.
    pub significance: f64,
    pub number: u32,
}

impl<'a> Mention<'a> {
    /// `chrom:pos`, with two alleles or none, and `:`, `_` or `-` between the parts.
    fn of_locus(text: &'a str) -> Option<Self> {
        let split = |mark: char| {
            let (contig, rest) = text.split_once(mark)?;
            let mut parts = rest.split([':', '_', '-', '/']);
            let position = Some(parse_integer(parts.next()?.replace(',', "").as_bytes())?);
            let is_allele = |part: &&str| part.bytes().all(|letter| b"ACGTacgt".contains(&letter));
            let alleles = parts.next().filter(is_allele).zip(parts.next().filter(is_allele));
            // Without alleles, snp_12 is a name.
            let (other, effect) = alleles.or((mark == ':').then_some(("", "")))?;
            Some(Self { contig, position, effect, other, ..Self::default() })
        };
        [':', '_', '-'].into_iter().find_map(split)
    }

    fn may_lie_in(&self, region: &Region) -> bool {
        let is_on = |name: &&str| plain_contig(name) == plain_contig(self.contig);
        self.position.is_none_or(|at| {
            region.names().into_iter().filter(is_on).any(|name| region.contains(name, at))
        })
    }

    /// Whether an allele is a code, such as I, D or R for an indel or a digit, and not its bases.
    pub fn has_coded_alleles(&self) -> bool {
        [self.effect, self.other].iter().any(|allele| {
            matches!(allele.as_bytes(), [code] if b"IDR1234".contains(&code.to_ascii_uppercase()))
        })
    }

    /// As the user would look for it.
    pub fn name(&self) -> String {
        match self.position.filter(|_| self.id.is_empty()) {
            Some(position) if self.other.is_empty() => format!("{}:{position}", self.contig),
            Some(position) => format!("{}:{position}:{}:{}", self.contig, self.other, self.effect),
            None => self.id.to_owned(),
        }
    }
}

impl Named {
    /// Each name is a locus, or else an ID. What follows `id:` is an ID, whatever it reads as.
    pub fn of_list<'n>(names: impl Iterator<Item = &'n str>) -> Self {
        let mut named = Self::default();
        for (number, name) in (1..).zip(names) {
            let of_id = |id| Mention { id, ..Mention::default() };
            let marked = name.strip_prefix("id:").filter(|id| !id.is_empty()).map(of_id);
            let mention = marked.or_else(|| Mention::of_locus(name)).unwrap_or(of_id(name));
            named.push(Mention { number, is_effect_reference: Some(false), ..mention });
        }
        named
    }

    /// Rows whose positions lie outside the region are left out.
    pub async fn read(
        engine: &Engine<'_>,
        name: &str,
        need: Need,
        region: Option<&Region>,
    ) -> Result<Self> {
        let (mut file, mut named) = (LineFile::open(engine, name).await?, Self::default());
        let (mut columns, mut test, mut number, mut other_tests) = (None, None, 0, 0);
        // A title may look like a header that lacks a column.
        let mut first_fault = None;
        let no_header =
            |fault: Option<Error>| fault.unwrap_or_else(Columns::not_found).in_file(name);
        while let Some(text) = file.next(1 << 20).await? {
            let parsed = text.parse(name, |line_number, line| {
                let line = String::from_utf8_lossy(line);
                let Some(columns) = &columns else {
                    match Columns::of_header(&line, need) {
                        Ok(found) => columns = found,
                        Err(fault) => {
                            _ = first_fault.get_or_insert(fault.at(Place::Line(line_number)))
                        }
                    }
                    let is_lost = columns.is_none() && line_number > MOST_LINES_ABOVE_HEADER;
                    return if is_lost { Err(Columns::not_found()) } else { Ok(()) };
                };
                columns.parse(&line, |mention, of_test| {
                    number += 1;
                    // PLINK and REGENIE can give a variant further rows, for covariates.
                    if of_test == ADDITIVE && test.as_deref() != Some(ADDITIVE) {
                        (named, test, other_tests) = (Self::default(), None, u64::from(number) - 1);
                    }
                    if test.get_or_insert_with(|| of_test.to_owned()) != of_test {
                        other_tests += 1;
                    } else if region.is_none_or(|region| mention.may_lie_in(region)) {
                        named.push(Mention { number, ..mention });
                    }
                })
            });
            parsed.map_err(|error| {
                if columns.is_some() { error } else { no_header(first_fault.take()) }
            })?;
            // Matching takes about this much for each row.
            let bytes = named.text.len() as u64 + 200 * named.rows.len() as u64;
            engine.check_resident(
                bytes,
                "the summary statistics",
                "Give one chromosome's at a time",
            )?;
            engine.set_progress("reading", file.fraction_read());
            engine.checkpoint().await?;
        }
        let columns = columns.ok_or_else(|| no_header(first_fault))?;
        if number == 0 {
            return Err(Error::malformed("there are no rows below the header")
                .in_file(name)
                .remedy("Check the step that made it"));
        }
        engine.note(format!("Read the summary statistics by their columns {}", columns.describe()));
        if other_tests > 0 {
            let test = test.unwrap_or_default();
            engine
                .note(format!("Left out {} whose TEST is not {test}", counted(other_tests, "row")));
        }
        if let elsewhere @ 1.. = u64::from(number) - other_tests - named.rows.len() as u64 {
            engine.note(format!("Left out {} outside the region", counted(elsewhere, "row")));
        }
        Ok(named)
    }

    fn push(&mut self, mention: Mention<'_>) {
        let Mention {
            id,
            contig,
            position,
            effect,
            other,
            is_effect_reference,
            significance,
            number,
        } = mention;
        for cell in [id, contig, effect, other] {
            self.text.extend(cell.split('\t').chain(["\t"]));
        }
        self.rows.push(Row {
            text_end: self.text.len(),
            position,
            significance,
            is_effect_reference,
            number,
        });
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn significance(&self, row: usize) -> f64 {
        self.rows[row].significance
    }

    pub fn get(&self, row: usize) -> Mention<'_> {
        let Row { text_end, position, significance, is_effect_reference, number } = self.rows[row];
        let start = row.checked_sub(1).map_or(0, |before| self.rows[before].text_end);
        let mut cells = self.text[start..text_end].split('\t');
        let [id, contig, effect, other] = [(); 4].map(|()| cells.next().unwrap_or_default());
        Mention { id, contig, position, effect, other, is_effect_reference, significance, number }
    }
}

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

/// The same, with PLINK's numbers for the human X, Y and mitochondrion.
pub fn plain_contig(contig: &str) -> &str {
    match bare_contig(contig) {
        "X" => "23",
        "Y" => "24",
        "MT" => "26",
        bare => bare,
    }
}
