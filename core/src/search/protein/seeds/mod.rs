//! The filter of `--mode fast`: a word hit, its gapless flanks, and then a band of diagonals.
//!
//! Words are grouped on both sides, so each hit costs a lane and not a look-up. Whether a pair
//! passes depends on its two sequences alone.

mod flanks;
mod judge;
mod words;

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use flanks::{FLANK, Flanks};
use judge::{Judge, MOST_WAITING};
use words::{ByWord, CLASS_OF, Seed, WORD, WORDS};

use super::{
    batch::Query,
    kernel::{
        Pair,
        profile::{MARGIN, look_up},
    },
    scoring::Scoring,
};
use crate::{
    formats::sequences::letters::{CODES, PADDING},
    search::tune,
};

/// Sequences end to end, so far apart that no flank reaches a neighbour.
struct Joined {
    letters: Vec<u8>,
    ranges: Vec<Range<usize>>,
    /// The sequence of each [`FLANK`] letters.
    owners: Vec<u32>,
}

impl Joined {
    #[inline(always)]
    fn new(sequences: &[&[u8]]) -> Self {
        let room = sequences.iter().map(|sequence| sequence.len() + 2 * FLANK).sum::<usize>();
        let mut letters = Vec::with_capacity(room + 3 * FLANK + MARGIN);
        let (mut ranges, mut owners) = (Vec::new(), Vec::new());
        letters.resize(3 * FLANK, PADDING);
        for (number, sequence) in (0..).zip(sequences) {
            ranges.push(letters.len()..letters.len() + sequence.len());
            letters.extend_from_slice(sequence);
            letters.resize(letters.len().next_multiple_of(FLANK) + FLANK, PADDING);
            owners.resize(letters.len() / FLANK, number);
        }
        letters.resize(letters.len().next_multiple_of(MARGIN), PADDING);
        Self { letters, ranges, owners }
    }

    /// The sequence at a position, and the place within it.
    fn locate(&self, position: u32) -> (u32, usize) {
        let owner = self.owners[position as usize / FLANK];
        (owner, position as usize - self.ranges[owner as usize].start)
    }
}

/// The words of a group of queries.
pub struct Seeds {
    queries: Joined,
    table_offsets: Vec<u8>,
    scores: [[i8; 16]; CODES],
    seeds: ByWord<Seed>,
    bars: Vec<Bars>,
    /// Along the joined queries.
    biases: Vec<i8>,
}

/// What one query's hits must score.
#[derive(Clone, Copy)]
struct Bars {
    word: i32,
    /// For the word of the query's own classes.
    own_word: i32,
    flanks: i32,
    band: i32,
}

impl Bars {
    fn new(scoring: &Scoring, query: &Query) -> Self {
        let share = |share: f64| (share * f64::from(query.cutoff)) as i32;
        let word =
            scoring.gapless_score(if query.is_short { 5.0 } else { tune("WORD", 13.0) * 0.4582 });
        let flanks = scoring.gapless_score(tune("FLANK", 38.0) * 0.4582).min(share(0.55));
        let own_word = if query.is_short {
            i32::MIN
        } else {
            scoring.gapless_score(tune("OWN", 0.0) * 0.4582)
        };
        Self {
            word,
            own_word,
            flanks,
            band: share(tune("BAND", 0.65)).min(scoring.gapless_score(40.0)),
        }
    }
}

impl Seeds {
    pub fn new(scoring: &Scoring, sequences: &[&[u8]], queries: &[Query]) -> Self {
        let bars: Vec<_> = queries.iter().map(|query| Bars::new(scoring, query)).collect();
        let (joined, scores) = (Joined::new(sequences), words::class_scores(scoring));
        let mut biases = vec![0; joined.letters.len()];
        for (query, range) in queries.iter().zip(&joined.ranges) {
            biases[range.start..][..query.biases.len()].copy_from_slice(&query.biases);
        }
        let seeds = words::neighbourhoods(&scores, &joined, |query, position| {
            let sum =
                |range: Range<usize>| biases[range].iter().copied().map(i32::from).sum::<i32>();
            let (word, around) =
                (position..position + WORD, position - FLANK / 2..position + WORD + FLANK / 2);
            let Bars { word: similar, own_word, flanks, .. } = bars[query];
            [similar + sum(word.clone()), own_word + sum(word), flanks + sum(around)]
        });
        let table_offsets = joined.letters.iter().copied().map(flanks::table_offset).collect();
        Self { queries: joined, table_offsets, scores, seeds, bars, biases }
    }

    /// The pairs that pass, each with an estimate of its score.
    pub fn pairs(&self, level: Level, scoring: &Scoring, subjects: &[&[u8]]) -> Vec<Pair> {
        dispatch!(level, simd => self.pairs_in(simd, scoring, subjects))
    }

    #[inline(always)]
    fn pairs_in<S: Simd>(&self, simd: S, scoring: &Scoring, subjects: &[&[u8]]) -> Vec<Pair> {
        let mut joined = Joined::new(subjects);
        reduce(simd, &mut joined.letters);
        let places = self.places(&joined.letters);
        let mut flanks = Flanks::new(simd, &self.scores, &self.table_offsets, &joined.letters);
        let mut judge = Judge::new(simd, self, scoring, subjects, &joined);
        let mut hits = Vec::new();
        for word in 0..WORDS {
            let places = places.get(word);
            // A repeat in both would otherwise make all its hits at once.
            for seeds in
                self.seeds.get(word).chunks(MOST_WAITING.div_ceil(places.len().max(1)).max(64))
            {
                flanks.extend(seeds, places, &mut hits);
                crate::search::add(6, seeds.len() * places.len().div_ceil(32));
                crate::search::add(7, hits.len());
                judge.take(&hits);
                hits.clear();
            }
        }
        judge.finish()
    }

    #[inline(always)]
    fn places(&self, classes: &[u8]) -> ByWord<u32> {
        let count = classes.len() - (WORD - 1);
        let mut words = vec![0u16; count];
        let (second, third) = (&classes[1..][..count], &classes[2..][..count]);
        for (place, word) in words.iter_mut().enumerate() {
            *word = u16::from(classes[place]) << 8 | u16::from(second[place] << 4 | third[place]);
        }
        ByWord::new(words.iter().copied().zip(0..))
    }
}

/// Turns letters into classes. They number a multiple of any vector's width.
#[inline(always)]
fn reduce<S: Simd>(simd: S, letters: &mut [u8]) {
    let classes = CLASS_OF.map(u8::cast_signed);
    for letters in letters.chunks_exact_mut(S::u8s::LEN) {
        look_up::<S>(&classes, SimdBase::from_slice(simd, letters))
            .cast_unsigned()
            .store_slice(letters);
    }
}
