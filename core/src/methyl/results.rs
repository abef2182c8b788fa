//! The sites' results, as they are printed and read back in either layout.

use serde::{Deserialize, Serialize};

use crate::{
    engine::Records,
    error::{Code, Error, Place, Result, quoted},
    formats::{
        lines::{LineFile, Text, fields},
        methylation::{Sites, decimal, position, too_many_methylated, whole_number, wrong_width},
        number::{push_general, push_integer},
    },
};

const FIRST_COLUMNS: &str = "chrom\tstart\tstrand\tcontext\tp";
const ADJUSTED_COLUMNS: &str = "\tcombined_p\tfdr";
const LAST_COLUMNS: &str = "\teffect\tlevel_1\tlevel_0\tdispersion\tstatus\treads_1\tmethylated_1\treads_0\tmethylated_0\n";

/// The columns and rules of a methylation result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum MethylLayout {
    /// With a header
    #[default]
    Seqlark,
    /// As dnmtools' radmeth, radadjust and radmerge
    Radmeth,
}

/// What is unknown is NaN.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Outcome {
    pub p: f64,
    pub effect: f32,
    pub dispersion: f32,
    /// All reads and the methylated ones, on side 0 and on side 1.
    pub sides: [[u64; 2]; 2],
}

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    pub sites: Sites,
    pub outcomes: Vec<Outcome>,
    /// Each site's combined p-value and FDR, or nothing.
    pub adjusted: Vec<[f64; 2]>,
}

/// The columns of a file of results.
#[derive(Clone, Copy)]
pub struct Columns {
    pub layout: MethylLayout,
    pub is_adjusted: bool,
}

/// The pooled level on side 1, less that on side 0.
pub fn difference(sides: [[u64; 2]; 2]) -> f64 {
    level(sides[1]) - level(sides[0])
}

fn level([all, some]: [u64; 2]) -> f64 {
    some as f64 / all as f64
}

impl Outcome {
    pub fn untested(sides: [[u64; 2]; 2]) -> Self {
        Self { p: f64::NAN, effect: f32::NAN, dispersion: f32::NAN, sides }
    }

    /// Why these counts allow no test.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self.sides {
            [[0, _], _] | [_, [0, _]] => Some("no-reads"),
            [[_, 0], [_, 0]] => Some("unmethylated"),
            [[a, b], [c, d]] if a == b && c == d => Some("methylated"),
            _ => None,
        }
    }

    /// Why there was no test.
    fn excuse(&self) -> Option<&'static str> {
        self.p.is_nan().then(|| self.obstacle().unwrap_or("not-fitted"))
    }

    /// Whether it takes part in the adjustment.
    pub fn is_kept(&self) -> bool {
        self.p < 1.0
    }
}

impl Results {
    pub fn count(&self) -> Records {
        let mut records = Records::default();
        for outcome in &self.outcomes {
            match outcome.excuse() {
                None => records.count_used(),
                Some("no-reads") => records.count_skipped("without reads on one side"),
                Some("unmethylated") => records.count_skipped("with no read methylated"),
                Some("methylated") => records.count_skipped("with every read methylated"),
                Some(_) => records.count_skipped("not fitted"),
            }
        }
        records
    }
}

impl Columns {
    /// From the number of fields. `None` for an empty file.
    pub async fn of(file: &mut LineFile) -> Result<Option<Self>> {
        let start = file.preview().await?;
        let Some((number, line)) = start.lines().next() else { return Ok(None) };
        let all = [MethylLayout::Seqlark, MethylLayout::Radmeth]
            .map(|layout| [false, true].map(|is_adjusted| Self { layout, is_adjusted }));
        let is_result = fields(line).nth(2).is_some_and(|strand| decimal(strand).is_none());
        let found =
            all.as_flattened().iter().find(|of| is_result && of.width() == fields(line).count());
        found.map(|&columns| Some(columns)).ok_or_else(|| {
            Error::new(Code::UnsupportedFormat, format!("{} is not a site's result", quoted(line)))
                .in_file(file.name())
                .at(Place::Line(number))
                .remedy("Give the output of `methyl test`, `methyl adjust` or dnmtools, with all its columns")
        })
    }

    fn width(self) -> usize {
        let plain = if self.layout == MethylLayout::Radmeth { 9 } else { 14 };
        plain + 2 * usize::from(self.is_adjusted)
    }

    pub fn header(self) -> Vec<u8> {
        match self.layout {
            MethylLayout::Radmeth => Vec::new(),
            MethylLayout::Seqlark => {
                let adjusted = if self.is_adjusted { ADJUSTED_COLUMNS } else { "" };
                [FIRST_COLUMNS, adjusted, LAST_COLUMNS].concat().into()
            }
        }
    }

    pub fn print(self, results: &Results) -> Vec<u8> {
        let is_radmeth = self.layout == MethylLayout::Radmeth;
        let mut out = Vec::with_capacity(results.outcomes.len() * 8 * self.width());
        for (contig, row) in results.sites.rows() {
            let outcome = &results.outcomes[row];
            let Outcome { p, effect, dispersion, sides } = *outcome;
            results.sites.write(&mut out, contig, row, b'\t');
            match results.adjusted.get(row).filter(|_| self.is_adjusted) {
                Some(_) if is_radmeth && !outcome.is_kept() => out.extend(b"\t1\t1\t1"),
                Some(&[combined, fdr]) => push_numbers(&mut out, [p, combined, fdr]),
                None => push_numbers(&mut out, [p]),
            }
            if !is_radmeth {
                push_numbers(
                    &mut out,
                    [effect.into(), level(sides[1]), level(sides[0]), dispersion.into()],
                );
                out.push(b'\t');
                out.extend(outcome.excuse().unwrap_or("tested").as_bytes());
            }
            for &count in [sides[1], sides[0]].as_flattened() {
                out.push(b'\t');
                push_integer(&mut out, count);
            }
            out.push(b'\n');
        }
        out
    }

    /// Headers are passed over wherever they are, so files can be joined.
    pub fn parse(self, text: &Text, file: &str) -> Result<Results> {
        let (mut results, header) = (Results::default(), self.header());
        text.parse(file, |number, line| {
            let (mut cells, mut rest) = ([&[][..]; 17], fields(line));
            let width = cells.iter_mut().zip(&mut rest).map(|(cell, field)| *cell = field).count();
            if width != self.width() {
                return Err(wrong_width(fields(line).count(), self.width(), "the first has"));
            }
            if cells[1] == b"start" && fields(line).eq(fields(&header)) {
                return Ok(());
            }
            results.sites.push(cells[0], position(cells[1])?, [cells[2], cells[3]]);
            results.sites.lines.push(number);
            if self.is_adjusted {
                results.adjusted.push([probability(cells[5])?, probability(cells[6])?]);
            }
            results.outcomes.push(self.parse_outcome(&cells[..width])?);
            Ok(())
        })?;
        Ok(results)
    }

    fn parse_outcome(self, cells: &[&[u8]]) -> Result<Outcome> {
        let from_end = |back: usize| cells[cells.len() - back];
        let side = |back: usize| {
            let count = |back| whole_number(from_end(back), "a count of reads", 1 << 48);
            let [all, some] = [count(back)?, count(back - 1)?];
            if some > all { Err(too_many_methylated(all, some)) } else { Ok([all, some]) }
        };
        let mut outcome = Outcome::untested([side(2)?, side(4)?]);
        let p = probability(cells[4])?;
        // radadjust prints 1 where there was no test.
        if !(p.is_nan() || p == 1.0 && outcome.obstacle().is_some()) {
            outcome.p = p;
            [outcome.effect, outcome.dispersion] = match self.layout {
                MethylLayout::Radmeth => [difference(outcome.sides) as f32, f32::NAN],
                MethylLayout::Seqlark => {
                    [within(from_end(9), -1.0)? as f32, within(from_end(6), 0.0)? as f32]
                }
            };
        }
        Ok(outcome)
    }
}

fn push_numbers<const N: usize>(out: &mut Vec<u8>, numbers: [f64; N]) {
    for number in numbers {
        out.push(b'\t');
        if number.is_nan() { out.extend(b"NA") } else { push_general(out, number) }
    }
}

/// Older versions of RADMeth write -1 where there was no test.
fn probability(field: &[u8]) -> Result<f64> {
    if field == b"-1" { Ok(f64::NAN) } else { within(field, 0.0) }
}

fn within(field: &[u8], least: f64) -> Result<f64> {
    let number = if field.starts_with(b"NA") { Some(f64::NAN) } else { decimal(field) };
    number.filter(|number| number.is_nan() || (least..=1.0).contains(number)).ok_or_else(|| {
        Error::malformed(format!("{} is neither NA nor a number from {least} to 1", quoted(field)))
            .remedy("Correct the line")
    })
}
