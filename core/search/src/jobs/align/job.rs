//! The inputs and the format of one run of `align`.

use seqlark_formats::sequences::Per;
use serde::{Deserialize, Serialize};

/// What `align` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum AlignFormat {
    /// A record for each piece of a query
    Sam,
    /// A line for each piece of a query, with its CIGAR
    Paf,
    /// A row for each sample, whose columns are the reference's bases
    Fasta,
    /// Haploid variants, with a column for each sample
    Vcf,
}

impl AlignFormat {
    /// Tests whether the output has a row or a column for each sample.
    pub fn has_samples(self) -> bool {
        matches!(self, Self::Vcf | Self::Fasta)
    }
}

pub struct Job<'a> {
    pub queries: &'a [String],
    pub reference: &'a str,
    pub format: AlignFormat,
    pub per: Option<Per>,
    pub mask: Option<&'a str>,
    pub genes: Option<&'a str>,
    pub genetic_code: u8,
}
