//! The seed words of a group of queries, with the scores that their hits need.

use super::{
    flanks,
    words::{self, ByWord, Seed, WORD},
};
use crate::protein::{
    joined::{FLANK, JoinedSequences},
    query::Query,
    scoring::Scoring,
};
use seqlark_formats::sequences::letters::CODES;
use std::ops::Range;

pub struct Seeds {
    pub(super) queries: JoinedSequences,
    pub(super) table_offsets: Vec<u8>,
    pub(super) scores: [[i8; 16]; CODES],
    pub(super) seeds: ByWord<Seed>,
    pub(super) min_scores: Vec<SeedThresholds>,
    /// There is one bias for each position of the joined queries.
    pub(super) biases: Vec<i8>,
}

/// A mode's thresholds, in tenths of a bit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SeedRule {
    word: u16,
    /// This applies to the word that the query itself has.
    own_word: u16,
    flanks: u16,
    /// The band's is at most this, and at most this percentage of the query's own cap.
    band: u16,
    band_percent: i32,
}

impl SeedRule {
    /// Under BLOSUM62 these are 17, 13, 39 and 87.
    pub const FAST: Self =
        Self { word: 78, own_word: 60, flanks: 179, band: 400, band_percent: 100 };
    /// Under BLOSUM62 these are 13, 11, 36 and 87.
    pub const SENSITIVE: Self =
        Self { word: 60, own_word: 50, flanks: 165, band: 400, band_percent: 90 };
}

/// One query's hits must reach these scores.
#[derive(Clone, Copy)]
pub struct SeedThresholds {
    word: i32,
    own_word: i32,
    pub flanks: i32,
    pub band: i32,
}

impl SeedThresholds {
    /// Only the band is in the user's scores.
    fn new(rule: SeedRule, seeding: &Scoring, scoring: &Scoring, query: &Query) -> Self {
        let score =
            |scoring: &Scoring, tenths: u16| scoring.gapless_score(f64::from(tenths) / 10.0);
        let cap = f64::from(query.gapless_cap) * scoring.ungapped.lambda / seeding.ungapped.lambda;
        Self {
            word: score(seeding, rule.word),
            own_word: score(seeding, rule.own_word),
            flanks: score(seeding, rule.flanks).min(cap.round() as i32),
            band: score(scoring, rule.band).min(query.band_cap * rule.band_percent / 100),
        }
    }
}

impl Seeds {
    /// A short query gets no seeds.
    pub fn new(rule: SeedRule, scoring: &Scoring, sequences: &[&[u8]], queries: &[Query]) -> Self {
        let seeding = &scoring.for_seeds();
        let min_scores = Vec::from_iter(
            queries.iter().map(|query| SeedThresholds::new(rule, seeding, scoring, query)),
        );
        let seeded = sequences
            .iter()
            .zip(queries)
            .map(|(&own, query)| if query.is_short { &[] } else { own });
        let (joined, scores) =
            (JoinedSequences::new(&Vec::from_iter(seeded)), words::class_scores(seeding));
        let (biases, mut open) = (joined.biases(queries), joined.clone());
        open.blank_short_frames();
        let seeds = words::neighbourhoods(&scores, &open, |query, position| {
            let sum =
                |range: Range<usize>| biases[range].iter().copied().map(i32::from).sum::<i32>();
            let (word, around) =
                (position..position + WORD, position - FLANK / 2..position + WORD + FLANK / 2);
            let SeedThresholds { word: similar, own_word, flanks, .. } = min_scores[query];
            [similar + sum(word.clone()), own_word + sum(word), flanks + sum(around)]
        });
        let table_offsets = joined.letters.iter().copied().map(flanks::table_offset).collect();
        Self { queries: joined, table_offsets, scores, seeds, min_scores, biases }
    }
}
