//! RADMeth's proportion table: `chrom:pos:strand:context`, and each sample's reads and methylated reads.

use super::{Sites, position, reads, too_many_methylated, wrong_width};
use crate::{
    error::{Code, Error, Place, Result, quoted},
    formats::{
        lines::{LineFile, Text, fields},
        names::tidy,
        number::push_integer,
    },
};

/// Some of its rows.
#[derive(Default)]
pub struct Table {
    pub sites: Sites,
    /// For each site, each sample's.
    pub counts: Vec<[u32; 2]>,
}

/// Takes the header off a table.
pub async fn read_samples(file: &mut LineFile) -> Result<Vec<String>> {
    let name = file.name().to_owned();
    let refuse = |cause: &str, line: u64| {
        Error::new(Code::UnsupportedFormat, cause)
            .in_file(&name)
            .at(Place::Line(line))
            .remedy("`seqlark methyl table` makes a proportion table from the samples' files")
    };
    let (number, header) =
        file.next_cells().await?.ok_or_else(|| refuse("the file is empty", 1))?;
    let mut samples = Vec::from_iter(header.iter().map(|name| tidy(name)));
    if key(samples[0].as_bytes()).is_some() {
        return Err(refuse("the table has no first line that names the samples", number));
    }
    if let Some((number, row)) = file.preview().await?.lines().next() {
        if fields(row).next().and_then(key).is_none() {
            let cause =
                "this is no proportion table, whose rows start with chrom:pos:strand:context";
            return Err(refuse(cause, number));
        }
        // Headers also come with a heading for the sites, or with one for each count.
        let width = fields(row).count();
        if samples.len() == width
            || 2 * samples.len() == width + 1 && samples[0].to_lowercase() == "site"
        {
            samples.remove(0);
        }
    }
    let paired = |pair: &[String]| match pair {
        [all, some] => all
            .strip_suffix("_R")
            .filter(|&n| some.strip_suffix("_M") == Some(n))
            .map(str::to_owned),
        _ => None,
    };
    let samples = samples.chunks(2).map(paired).collect::<Option<_>>().unwrap_or(samples);
    if samples.is_empty() {
        return Err(refuse("the table has no samples", number));
    }
    Ok(samples)
}

/// A contig's name may itself hold colons.
fn key(field: &[u8]) -> Option<[&[u8]; 4]> {
    let field = field.strip_prefix(b"\"").and_then(|f| f.strip_suffix(b"\"")).unwrap_or(field);
    let mut parts = field.rsplitn(4, |&byte| byte == b':');
    let [context, strand, position, contig] = std::array::from_fn(|_| parts.next());
    let key = [contig?, position?, strand?, context?];
    key.iter().all(|part| !part.is_empty()).then_some(key)
}

impl Table {
    pub fn parse(text: &Text, file: &str, samples: &[String]) -> Result<Self> {
        let mut table = Self::default();
        text.parse(file, |number, line| {
            let mut rest = fields(line);
            let first = rest.next().unwrap_or_default();
            let [contig, at, strand, context] = key(first).ok_or_else(|| {
                Error::malformed(format!("{} is not chrom:pos:strand:context", quoted(first)))
                    .remedy("Correct the line; only the first may name the samples")
            })?;
            table.sites.push(contig, position(at)?, [strand, context]);
            table.sites.lines.push(number);
            let misshapen = || {
                let of = format!("a site and the counts of {} samples make", samples.len());
                wrong_width(fields(line).count(), 1 + 2 * samples.len(), &of)
            };
            for sample in samples {
                let about = |error: Error| error.about(format!("sample {}", quoted(sample)));
                let mut count = || reads(rest.next().ok_or_else(misshapen)?).map_err(about);
                let [all, some] = [count()?, count()?];
                if some > all {
                    return Err(about(too_many_methylated(all.into(), some.into())));
                }
                table.counts.push([all, some]);
            }
            rest.next().map_or(Ok(()), |_| Err(misshapen()))
        })?;
        Ok(table)
    }

    pub fn header(samples: &[String]) -> Vec<u8> {
        (samples.join("\t") + "\n").into()
    }

    pub fn print(&self, samples: usize) -> Vec<u8> {
        let mut out = Vec::with_capacity(24 * self.sites.positions.len() + 6 * self.counts.len());
        for ((contig, row), counts) in self.sites.rows().zip(self.counts.chunks(samples)) {
            self.sites.write(&mut out, contig, row, b':');
            for &count in counts.as_flattened() {
                out.push(b'\t');
                push_integer(&mut out, count.into());
            }
            out.push(b'\n');
        }
        out
    }
}
