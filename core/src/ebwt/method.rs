//! The choices that decide a distance.

use serde::{Deserialize, Serialize};

/// A distance between two sequences, read off the sorted order of their rotations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// How unevenly the two share each run of one letter; the best for a tree's shape
    #[default]
    Rho,
    /// How seldom their rotations alternate; the published measure, which is noisy
    Delta,
    /// Substitutions a site, estimated from shared words; the best for branch lengths
    Kmer,
}

/// The strands of DNA that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Strands {
    /// Each sequence and its reverse complement
    Both,
    /// Each sequence as it is written
    Forward,
}

/// What counts as one genome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Per {
    /// Each record, named by its title's first word
    #[default]
    Record,
    /// Each file with all its contigs, named by its stem
    File,
}

/// What a sequence's letters stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Molecule {
    /// U is read as T, and letters other than A, C, G and T are left out
    Dna,
    /// Every letter but X counts
    Protein,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Method {
    pub measure: Measure,
    pub is_raw: bool,
    pub strands: Option<Strands>,
    pub per: Per,
    pub molecule: Option<Molecule>,
}

impl Method {
    pub(super) fn quantity(self) -> &'static str {
        match (self.measure, self.is_raw) {
            (Measure::Rho, true) => "rho",
            (Measure::Rho, false) => "rho / N",
            (Measure::Delta, true) => "delta",
            (Measure::Delta, false) => "delta / N",
            (Measure::Kmer, _) => "k-mer distance",
        }
    }
}
