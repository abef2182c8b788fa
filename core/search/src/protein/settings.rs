//! The settings of a protein or translated search.

use super::{Adjuster, KmerRule, Scoring, SeedRule, Statistics, Translation};
use crate::{EvalueLimit, Program, Selection};
use seqlark_engine::Budget;

const MAX_SCANNED_LETTERS: u64 = 250_000;
/// A band would save nothing on a shorter query.
const MIN_BANDED_QUERY: usize = 100;

/// Says how pairs are chosen for Smith-Waterman.
#[derive(Clone, Copy)]
pub enum Method {
    SpacedWords,
    /// Short queries get the gapless scan.
    Seeds(SeedRule),
    Gapless,
    Kmers(KmerRule),
    Exhaustive,
}

/// Says how a pair's first alignment is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FirstAlignment {
    /// It is Smith-Waterman's best.
    Optimum,
    /// It is the best in a band of diagonals around the strongest gapless segment.
    InBand,
    /// It is an extension of the strongest gapless segment, as in BLAST.
    Extension,
}

/// How scores are adjusted for the sequences' compositions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Composition {
    /// They are not.
    None,
    /// An alignment is scored again for the letters around it.
    Local,
    /// BLAST's mode 1 scales the matrix.
    Scaled,
    /// BLAST's mode 2 is the next one, or the last where that suits a pair better.
    Conditional,
    /// BLAST's mode 3 fits the matrix's target frequencies.
    Fitted,
}

/// A pair's result depends only on these and on its sequences.
pub struct Settings {
    pub program: Program,
    pub method: Method,
    pub scoring: Scoring,
    pub evalue: EvalueLimit,
    /// This counts amino acids.
    pub database_letters: u64,
    pub selection: Selection,
    pub seg: bool,
    pub composition: Composition,
    /// This is there if alignments are made again under a fitted matrix.
    pub adjuster: Option<Adjuster>,
    pub keeps_rows: bool,
    pub query_translation: Option<Translation>,
    pub subject_translation: Option<Translation>,
}

impl Settings {
    /// Returns how many bytes of queries go through the database together.
    pub fn batch_bytes(&self, budget: &Budget) -> usize {
        // Six frames have twice the letters. A group may run a little over, and still be the only one.
        let eighths = if self.query_translation.is_some() { 3 } else { 7 };
        (self.group_letters(budget) * eighths / 8).max(1)
    }

    /// A block has this many query letters, so that it takes a few tenths of a second at most.
    pub(super) fn group_letters(&self, budget: &Budget) -> usize {
        budget.scaled(match self.method {
            Method::SpacedWords => (budget.max_block_bytes() / 32).clamp(1 << 18, 1 << 21),
            Method::Seeds(_) => (budget.max_block_bytes() / 64).clamp(1 << 18, 1 << 19),
            Method::Gapless | Method::Kmers(_) => 1 << 15,
            Method::Exhaustive => 1 << 13,
        })
    }

    /// One that will be made again under a fitted matrix need not be the best.
    pub(super) fn first_alignment(&self, query_length: usize) -> FirstAlignment {
        match self.method {
            Method::Exhaustive => FirstAlignment::Optimum,
            Method::SpacedWords => FirstAlignment::Extension,
            _ if self.adjuster.is_some() => FirstAlignment::Extension,
            Method::Seeds(SeedRule::FAST) if query_length >= MIN_BANDED_QUERY => {
                FirstAlignment::InBand
            }
            _ => FirstAlignment::Optimum,
        }
    }

    pub(super) fn statistics(&self, query_length: usize) -> Statistics<'_> {
        let database_letters = self.database_letters.max(1) as f64;
        Statistics { scoring: &self.scoring, query_length, database_letters }
    }
}

impl Method {
    /// A small database is scanned in the sensitive mode, which costs little there.
    pub fn for_database(self, letters: u64) -> Self {
        match self {
            Self::Seeds(SeedRule::SENSITIVE) if letters <= MAX_SCANNED_LETTERS => Self::Gapless,
            _ => self,
        }
    }

    /// Estimates a batch's memory for each letter of its text.
    pub(super) fn bytes_per_letter(self) -> u64 {
        match self {
            Self::SpacedWords | Self::Seeds(_) | Self::Kmers(_) => 32,
            Self::Gapless | Self::Exhaustive => 8,
        }
    }
}
