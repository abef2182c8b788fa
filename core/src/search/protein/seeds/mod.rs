//! The filter of `--mode fast`: a word hit, its gapless flanks, and then a band of diagonals.
//!
//! Words are grouped on both sides, so each hit costs a lane and not a look-up. Whether a pair
//! passes depends on its two sequences alone.

mod flanks;
mod words;

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use flanks::{FLANK, Flanks};
use words::{ByWord, CLASS_OF, OTHER, Seed, WORD, WORDS};

use super::{
    batch::Query,
    kernel::{
        Pair,
        diagonals::{self, BAND},
        profile::Profile,
    },
    scoring::Scoring,
};
use crate::{
    formats::sequences::letters::{CODES, PADDING},
    search::tune,
};

/// Flank hits are sorted and settled when this many wait.
const MOST_WAITING: usize = 1 << 18;

/// Hits this close, in diagonals and in subject letters, share one band.
const CELL: [usize; 2] = [16, 64];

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
        let mut letters = Vec::with_capacity(room + 3 * FLANK);
        let (mut ranges, mut owners) = (Vec::new(), Vec::new());
        letters.resize(3 * FLANK, PADDING);
        for (number, sequence) in (0..).zip(sequences) {
            ranges.push(letters.len()..letters.len() + sequence.len());
            letters.extend_from_slice(sequence);
            letters.resize(letters.len().next_multiple_of(FLANK) + FLANK, PADDING);
            owners.resize(letters.len() / FLANK, number);
        }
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
}

/// What one query's hits must score.
#[derive(Clone, Copy)]
struct Bars {
    word: i32,
    flanks: i32,
    band: i32,
}

impl Bars {
    fn new(scoring: &Scoring, query: &Query) -> Self {
        let share = |share: f64| (share * f64::from(query.cutoff)) as i32;
        let word =
            scoring.gapless_score(if query.is_short { 5.0 } else { tune("WORD", 13.0) * 0.4582 });
        let flanks = scoring.gapless_score(tune("FLANK", 38.0) * 0.4582).min(share(0.55));
        Self { word, flanks, band: share(tune("BAND", 0.65)).min(scoring.gapless_score(40.0)) }
    }
}

/// Where a flank hit lies, in [`CELL`]s. The diagonal is made positive by the subject's length.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    /// The query in the high half, and the subject in the low.
    pair: u64,
    place: [u32; 2],
}

impl Seeds {
    pub fn new(scoring: &Scoring, sequences: &[&[u8]], queries: &[Query]) -> Self {
        let bars: Vec<_> = queries.iter().map(|query| Bars::new(scoring, query)).collect();
        let (queries, scores) = (Joined::new(sequences), words::class_scores(scoring));
        let seeds = words::neighbourhoods(&scores, &queries, |q| [bars[q].word, bars[q].flanks]);
        let table_offsets = queries.letters.iter().copied().map(flanks::table_offset).collect();
        Self { queries, table_offsets, scores, seeds, bars }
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

/// Turns letters into classes. They number a multiple of 16.
#[inline(always)]
fn reduce<S: Simd>(simd: S, letters: &mut [u8]) {
    const _: () = assert!(CLASS_OF[PADDING as usize] == OTHER);
    let (first, second) = CLASS_OF.split_at(16);
    let first = fearless_simd::u8x16::from_slice(simd, first);
    let second = fearless_simd::u8x16::from_slice(simd, second);
    for letters in letters.chunks_exact_mut(16) {
        let codes = fearless_simd::u8x16::from_slice(simd, letters);
        let (low, high) = (first.swizzle_dyn(codes & 15), second.swizzle_dyn(codes & 15));
        codes.simd_gt(15).select(high, low).store_slice(letters);
    }
}

/// Decides which pairs the flank hits are enough for.
struct Judge<'a, S> {
    simd: S,
    seeds: &'a Seeds,
    scoring: &'a Scoring,
    subjects: &'a [&'a [u8]],
    joined: &'a Joined,
    waiting: Vec<Cell>,
    /// A bit for each pair.
    passed: Vec<u64>,
    pairs: Vec<Pair>,
}

impl<'a, S: Simd> Judge<'a, S> {
    fn new(
        simd: S,
        seeds: &'a Seeds,
        scoring: &'a Scoring,
        subjects: &'a [&'a [u8]],
        joined: &'a Joined,
    ) -> Self {
        let passed = vec![0; seeds.bars.len() * subjects.len().div_ceil(64)];
        Self { simd, seeds, scoring, subjects, joined, waiting: vec![], passed, pairs: vec![] }
    }

    fn bit(&mut self, query: u32, subject: u32) -> (&mut u64, u64) {
        let word = query as usize * self.subjects.len().div_ceil(64) + subject as usize / 64;
        (&mut self.passed[word], 1 << (subject % 64))
    }

    fn has_passed(&mut self, query: u32, subject: u32) -> bool {
        let (word, bit) = self.bit(query, subject);
        *word & bit != 0
    }

    fn pass(&mut self, pair: Pair) {
        let (word, bit) = self.bit(pair.query, pair.subject);
        *word |= bit;
        self.pairs.push(pair);
    }

    #[inline(never)]
    fn take(&mut self, hits: &[(u32, u32, u8)]) {
        for &(in_queries, in_subjects, surplus) in hits {
            let ((query, i), (subject, j)) =
                (self.seeds.queries.locate(in_queries), self.joined.locate(in_subjects));
            if self.has_passed(query, subject) {
                continue;
            }
            let bars = self.seeds.bars[query as usize];
            let score = bars.flanks + i32::from(surplus);
            if score >= bars.band {
                self.pass(Pair { query, subject, score: 2 * score });
                continue;
            }
            let diagonal = i + self.subjects[subject as usize].len() - j;
            let place = [(diagonal / CELL[0]) as u32, (j / CELL[1]) as u32];
            self.waiting.push(Cell { pair: u64::from(query) << 32 | u64::from(subject), place });
        }
        if self.waiting.len() >= MOST_WAITING {
            self.settle();
        }
    }

    fn settle(&mut self) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.sort_unstable();
        waiting.dedup();
        let (reach, jump) =
            (tune("REACH", 96.0) as usize, self.scoring.gap(tune("JUMP", 4.0) as usize) as i8);
        for cells in waiting.chunk_by(|a, b| a.pair >> 32 == b.pair >> 32) {
            let (query, queries) = ((cells[0].pair >> 32) as u32, &self.seeds.queries);
            let letters = &queries.letters[queries.ranges[query as usize].clone()];
            let profile = Profile::new(self.scoring, letters);
            for &Cell { pair, place: [diagonal, row] } in cells {
                let (simd, subject) = (self.simd, pair as u32);
                if self.has_passed(query, subject) {
                    continue;
                }
                let letters = self.subjects[subject as usize];
                let middle = diagonal as usize * CELL[0] + CELL[0] / 2;
                let first = middle as isize - (letters.len() + BAND / 2) as isize;
                let middle = row as usize * CELL[1] + CELL[1] / 2;
                let rows = middle.saturating_sub(reach)..letters.len().min(middle + reach);
                let score = simd.vectorize(
                    #[inline(always)]
                    || diagonals::estimate(simd, &profile, letters, first, rows, jump),
                );
                if score >= self.seeds.bars[query as usize].band {
                    self.pass(Pair { query, subject, score });
                }
            }
        }
    }

    fn finish(mut self) -> Vec<Pair> {
        self.settle();
        self.pairs
    }
}
