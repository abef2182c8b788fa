//! Tells a sample file's format from its first lines, and its sample from its name.

use super::{SampleFormat, Strand, decimal, position, sample::is_header};
use crate::{
    error::{Code, Error, Place, Result, quoted},
    formats::{
        lines::{Text, fields},
        names::{last_part, without_compression},
    },
};

pub struct Detected {
    pub format: SampleFormat,
    /// Each end is its start + 1, and nothing else tells from where they count.
    pub is_ambiguous: bool,
}

/// `None` if there is no data.
pub fn detect(start: &Text, file: &str) -> Result<Option<Detected>> {
    let mut data = start.lines().filter(|(_, line)| !is_header(line));
    let Some((number, line)) = data.next() else { return Ok(None) };
    let refuse = |cause: &str, remedy: &str| {
        let error = Error::new(Code::UnsupportedFormat, cause).remedy(remedy);
        Err(error.in_file(file).at(Place::Line(number)))
    };
    let is_strand = |field: &[u8]| Strand::parse(field).is_some();
    let is_number = |field: &[u8]| decimal(field).is_some();
    let format = match fields(line).collect::<Vec<_>>()[..] {
        [_, _, _, _, _, sign, _, _, _, _, _, _, ..] if is_strand(sign) => SampleFormat::Bedmethyl,
        [_, _, sign, context, _, _] if is_strand(sign) && !is_number(context) => {
            SampleFormat::Dnmtools
        }
        [_, _, sign, _, _, _] | [_, _, sign, _, _, _, _] if is_strand(sign) => {
            SampleFormat::BismarkReport
        }
        [id, at, end, sign, _, _, _] if is_strand(sign) && at == end && !id.ends_with(end) => {
            let remedy = "Give the file that methylKit read, with chrBase, chr, base, strand, coverage, freqC and freqT";
            return refuse("this table has a start and an end, as methylKit's objects do", remedy);
        }
        [_, _, _, sign, _, _, _] if is_strand(sign) => SampleFormat::Methylkit,
        [_, at, end, _, some, rest] if [at, end, some, rest].into_iter().all(is_number) => {
            return Ok(Some(six_columns(start, file)));
        }
        [_, at, end, level] if [at, end, level].into_iter().all(is_number) => {
            let remedy = "Use the file with counts, such as Bismark's .cov";
            return refuse("this bedGraph has levels but no counts of reads", remedy);
        }
        _ => {
            let cause = format!("{} is in none of the formats of a sample's counts", quoted(line));
            let remedy = "Give a file from Bismark, MethylDackel, modkit, dnmtools or methylKit";
            return refuse(&cause, remedy);
        }
    };
    Ok(Some(Detected { format, is_ambiguous: false }))
}

/// An end of start + 1 is one cytosine from 0, or a merged CpG from 1.
fn six_columns(start: &Text, file: &str) -> Detected {
    let interval = |(_, line): (u64, &[u8])| {
        let mut numbers = fields(line).skip(1).map(|field| position(field).ok());
        Some([numbers.next()??, numbers.next()??])
    };
    let intervals: Vec<_> = start.lines().filter_map(interval).collect();
    let name = last_part(file).to_lowercase();
    let is_from_zero = start.lines().any(|(_, line)| line.starts_with(b"track"))
        || name.contains(".zero.")
        || name.contains(".bedgraph")
        || intervals.iter().any(|&[start, end]| start == 0 || end > start + 1)
        // Merged CpGs never overlap.
        || intervals.windows(2).any(|pair| pair[0][1] == pair[1][0]);
    let is_from_one = intervals.iter().any(|[start, end]| start == end)
        || !is_from_zero && name.contains("merged_cpg_evidence");
    let format = if is_from_one { SampleFormat::BismarkCov } else { SampleFormat::Bedgraph };
    Detected { format, is_ambiguous: !is_from_zero && !is_from_one }
}

/// A file's name without its folder and the endings that the callers give it.
pub fn sample_name(file: &str) -> &str {
    const ENDINGS: [&str; 18] = [
        ".xlsx",
        ".txt",
        ".tsv",
        ".cov",
        ".zero",
        ".bismark",
        ".bedgraph",
        ".bed",
        ".bedmethyl",
        ".cpg_report",
        ".cx_report",
        ".merged_cpg_evidence",
        ".counts",
        ".meth",
        ".sym",
        ".methylkit",
        ".mycpg",
        "_cpg",
    ];
    let mut name = without_compression(last_part(file));
    let stem = |name: &str, ending: &str| {
        let length = name.len().checked_sub(ending.len()).filter(|&length| length > 0)?;
        name.get(length..)?.eq_ignore_ascii_case(ending).then_some(length)
    };
    while let Some(length) = ENDINGS.iter().find_map(|ending| stem(name, ending)) {
        name = &name[..length];
    }
    name
}
