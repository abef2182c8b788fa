//! Reads one sample's counts, from the files that the usual callers write.

use serde::{Deserialize, Serialize};

use super::{
    MOST_READS, Order, decimal, position, reads, sites::same, too_many_methylated, wrong_width,
};
use crate::{
    error::{Error, Result, quoted},
    formats::{
        lines::{Text, fields},
        number::parse_integer,
    },
};

/// The layout of a sample's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum SampleFormat {
    /// Bismark's .cov: six columns, 1-based
    BismarkCov,
    /// MethylDackel's bedGraph or Bismark's .zero.cov: the same six, 0-based
    Bedgraph,
    /// Bismark's CpG or CX report
    BismarkReport,
    /// modkit's bedMethyl
    Bedmethyl,
    /// dnmtools' counts
    Dnmtools,
    /// methylKit's table
    Methylkit,
}

/// The bases that follow a cytosine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CytosineContext"))]
pub enum Context {
    /// G
    #[cfg_attr(feature = "clap", value(name = "CpG", alias = "CG"))]
    CpG,
    /// Another base, and then G
    #[cfg_attr(feature = "clap", value(name = "CHG"))]
    #[serde(rename = "CHG")]
    Chg,
    /// Two other bases
    #[cfg_attr(feature = "clap", value(name = "CHH"))]
    #[serde(rename = "CHH")]
    Chh,
    /// Unknown bases, or some other motif
    #[cfg_attr(feature = "clap", value(name = "other"))]
    #[serde(rename = "other")]
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strand {
    Plus,
    Minus,
}

/// One line.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Call {
    /// From 0.
    pub position: u64,
    /// All reads, and the methylated ones.
    pub counts: [u32; 2],
    pub strand: Option<Strand>,
    pub context: Option<Context>,
}

/// Some lines.
#[derive(Default)]
pub struct Calls {
    pub contigs: Vec<(Vec<u8>, Vec<Call>)>,
    lines: Vec<u64>,
    pub without_reads: u64,
    pub other_modifications: u64,
}

impl Context {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::CpG => "CpG",
            Self::Chg => "CHG",
            Self::Chh => "CHH",
            Self::Other => "other",
        }
    }

    /// dnmtools divides CHG in two, and marks a likely mutation with an x.
    fn parse(field: &[u8]) -> Self {
        match field.strip_suffix(b"x").unwrap_or(field) {
            b"CpG" | b"CG" | b"CPG" => Self::CpG,
            b"CHG" | b"CXG" | b"CCG" => Self::Chg,
            b"CHH" => Self::Chh,
            _ => Self::Other,
        }
    }
}

impl Strand {
    pub fn sign(self) -> u8 {
        if self == Self::Plus { b'+' } else { b'-' }
    }

    /// modkit gives a dot to a CpG whose strands it has pooled, at the place of the plus strand's.
    pub(super) fn parse(field: &[u8]) -> Option<Self> {
        match field {
            b"+" | b"F" | b"." => Some(Self::Plus),
            b"-" | b"R" => Some(Self::Minus),
            _ => None,
        }
    }
}

/// Comments, and the headers that the callers and genome browsers use.
pub(super) fn is_header(line: &[u8]) -> bool {
    let mut fields = fields(line);
    let first = fields.next().unwrap_or_default();
    let is_heading = |name: &&str| first.eq_ignore_ascii_case(name.as_bytes());
    first.starts_with(b"#")
        || ["track", "browser", "chrBase", "chr", "chrom", "chromosome"].iter().any(is_heading)
            && fields.next().and_then(decimal).is_none()
}

impl SampleFormat {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::BismarkCov => "Bismark coverage, 1-based",
            Self::Bedgraph => "bedGraph with counts, 0-based",
            Self::BismarkReport => "a Bismark cytosine report, 1-based",
            Self::Bedmethyl => "bedMethyl, 0-based",
            Self::Dnmtools => "dnmtools counts, 0-based",
            Self::Methylkit => "a methylKit table, 1-based",
        }
    }

    pub(crate) fn parse(self, text: &Text, file: &str) -> Result<Calls> {
        let mut calls = Calls::default();
        text.parse(file, |number, line| {
            let (contig, call) = match self.parse_line(line) {
                Ok(Some(parsed)) if !line.starts_with(b"#") => parsed,
                _ if is_header(line) => return Ok(()),
                other => return other.map(|_| calls.other_modifications += 1),
            };
            if call.counts[0] == 0 {
                calls.without_reads += 1;
                return Ok(());
            }
            match calls.contigs.last_mut() {
                Some((last, of_last)) if same(last, contig) => of_last.push(call),
                _ => calls.contigs.push((contig.to_vec(), vec![call])),
            }
            calls.lines.push(number);
            Ok(())
        })?;
        Ok(calls)
    }

    /// `None` for another modification than 5mC.
    fn parse_line(self, line: &[u8]) -> Result<Option<(&[u8], Call)>> {
        let (contig, at, counts, strand, context) = match self {
            Self::BismarkCov | Self::Bedgraph => {
                let [contig, start, end, percent, some, rest] = self.columns(line)?;
                let (at, is_merged) = self.interval(start, end)?;
                let counts = sum(some, rest)?;
                check_percent(percent, counts)?;
                (contig, at, counts, is_merged.then_some(Strand::Plus), None)
            }
            Self::BismarkReport => {
                let [contig, at, sign, some, rest, context] = self.columns(line)?;
                (
                    contig,
                    from_one(at)?,
                    sum(some, rest)?,
                    strand(sign)?,
                    Some(Context::parse(context)),
                )
            }
            Self::Bedmethyl => {
                let [contig, start, _, name, _, sign, _, _, _, all, _, some] =
                    self.columns(line)?;
                let mut parts = name.split(|&byte| byte == b',');
                let (counts, strand) = ([reads(all)?, reads(some)?], strand(sign)?);
                if parts.next() != Some(b"m") {
                    return Ok(None);
                }
                (contig, position(start)?, counts, strand, parts.next().map(Context::parse))
            }
            Self::Dnmtools => {
                let [contig, at, sign, context, level, all] = self.columns(line)?;
                let counts = share(all, level, 1.0)?;
                (contig, position(at)?, counts, strand(sign)?, Some(Context::parse(context)))
            }
            Self::Methylkit => {
                let [_, contig, at, sign, all, percent, rest] = self.columns(line)?;
                // Other bases may take some of the 100, but shares of 1 are another unit.
                let total = decimal(percent).zip(decimal(rest)).map_or(0.0, |(a, b)| a + b);
                if total > 101.0 || (0.99..=1.01).contains(&total) {
                    let error = Error::malformed(format!("freqC and freqT add up to {total}"));
                    return Err(error.remedy("Give both in percent"));
                }
                (contig, from_one(at)?, share(all, percent, 100.0)?, strand(sign)?, None)
            }
        };
        if counts[1] > counts[0] {
            return Err(too_many_methylated(counts[0].into(), counts[1].into()));
        }
        Ok(Some((contig, Call { position: at, counts, strand, context })))
    }

    /// The first few.
    fn columns<const N: usize>(self, line: &[u8]) -> Result<[&[u8]; N]> {
        let mut rest = fields(line);
        let columns: [_; N] = std::array::from_fn(|_| rest.next().unwrap_or_default());
        if columns[N - 1].is_empty() {
            let of = format!("{}, needs", self.description());
            return Err(wrong_width(fields(line).count(), N, &of));
        }
        Ok(columns)
    }

    /// The position from 0, and whether the line covers both strands of a site.
    fn interval(self, start: &[u8], end: &[u8]) -> Result<(u64, bool)> {
        let at = if self == Self::BismarkCov { from_one(start)? } else { position(start)? };
        match position(end)?.wrapping_sub(at) {
            length @ 1..=3 => Ok((at, length > 1)),
            _ => {
                let cause =
                    format!("start and end are not those of a site in {}", self.description());
                Err(Error::malformed(cause).remedy("Correct the line, or choose --input-format"))
            }
        }
    }
}

impl Calls {
    pub fn check(&self, order: &mut Order) -> Result<()> {
        let mut lines = self.lines.iter().copied().peekable();
        for (contig, calls) in &self.contigs {
            order.enter(contig, lines.peek().copied())?;
            for call in calls {
                order.advance(call.position, call.strand.map(Strand::sign), lines.next())?;
            }
        }
        Ok(())
    }
}

fn strand(field: &[u8]) -> Result<Option<Strand>> {
    Strand::parse(field).map(Some).ok_or_else(|| {
        Error::malformed(format!("{} is not a strand", quoted(field)))
            .remedy("Correct the line, or choose --input-format")
    })
}

fn from_one(field: &[u8]) -> Result<u64> {
    position(field)?.checked_sub(1).ok_or_else(|| {
        Error::malformed("the position is 0 in a format that counts from 1")
            .remedy("Correct the line, or choose --input-format")
    })
}

fn sum(methylated: &[u8], unmethylated: &[u8]) -> Result<[u32; 2]> {
    let (some, rest) = (reads(methylated)?, reads(unmethylated)?);
    if u64::from(some + rest) > MOST_READS {
        return Err(Error::malformed(format!("the site has over {MOST_READS} reads")));
    }
    Ok([some + rest, some])
}

/// It shows that the counts are the expected ones. One below 2 may be a share of 1, and passes.
fn check_percent(percent: &[u8], [all, some]: [u32; 2]) -> Result<()> {
    let whole = parse_integer(percent.split(|&byte| byte == b'.').next().unwrap_or_default());
    let (all, some) = (u64::from(all), u64::from(some));
    if let Some(whole @ 2..=100) = whole
        && (whole * all).abs_diff(100 * some) > all
    {
        let cause = format!("{} percent does not fit {some} of {all} reads", quoted(percent));
        return Err(Error::malformed(cause)
            .remedy("End the line with the methylated reads, and then the unmethylated ones"));
    }
    Ok(())
}

fn share(all: &[u8], level: &[u8], whole: f64) -> Result<[u32; 2]> {
    let all = reads(all)?;
    match decimal(level).filter(|level| (0.0..=whole).contains(level)) {
        Some(level) => Ok([all, (level / whole * f64::from(all) + 0.5) as u32]),
        None if all == 0 => Ok([0; 2]),
        None => {
            Err(Error::malformed(format!("the level is {}, not from 0 to {whole}", quoted(level)))
                .remedy("Correct the line, or choose --input-format"))
        }
    }
}
