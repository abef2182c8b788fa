//! Decides which pairs pass, from their flank hits. A strong hit passes its pair at once. A weak
//! one must be confirmed by the band of diagonals around it.

use fearless_simd::Simd;

use super::table::Seeds;
use crate::protein::{
    joined::JoinedSequences,
    kernel::{
        Pair,
        diagonals::{self, BAND, Region},
        profile::Profile,
    },
    scoring::Scoring,
};

/// Weak hits are sorted and checked when this many wait.
pub const MAX_WAITING: usize = 1 << 18;

/// Hits this close, in diagonals and in subject letters, share one band.
const CELL: [usize; 2] = [16, 64];

/// A band runs this many subject letters each way, and its gaps cost as much as one of this length.
const REACH: usize = 96;
const USUAL_GAP: usize = 4;

/// Locates a flank hit, in units of [`CELL`]. The subject's length is added to make the diagonal
/// positive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    /// The query is in the high half, and the subject in the low.
    pair: u64,
    place: [u32; 2],
}

pub struct BandFilter<'a, S> {
    simd: S,
    seeds: &'a Seeds,
    scoring: &'a Scoring,
    subjects: &'a [&'a [u8]],
    joined: &'a JoinedSequences,
    waiting: Vec<Cell>,
    /// There is one bit for each pair.
    passed: Vec<u64>,
    pairs: Vec<Pair>,
}

impl<'a, S: Simd> BandFilter<'a, S> {
    pub fn new(
        simd: S,
        seeds: &'a Seeds,
        scoring: &'a Scoring,
        subjects: &'a [&'a [u8]],
        joined: &'a JoinedSequences,
    ) -> Self {
        let passed = vec![0; seeds.min_scores.len() * subjects.len().div_ceil(64)];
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
    /// Takes what [`super::Flanks::extend`] found.
    pub fn take(&mut self, hits: &[(u32, u32, u8)]) {
        for &(in_queries, in_subjects, surplus) in hits {
            let ((query, i), (subject, j)) =
                (self.seeds.queries.locate(in_queries), self.joined.locate(in_subjects));
            if self.has_passed(query, subject) {
                continue;
            }
            let min_scores = self.seeds.min_scores[query as usize];
            let score = min_scores.flanks + i32::from(surplus);
            if score >= min_scores.band {
                // So good a stretch is seldom all that a pair has.
                self.pass(Pair { query, subject, score: 2 * score });
                continue;
            }
            let diagonal = i + self.subjects[subject as usize].len() - j;
            let place = [(diagonal / CELL[0]) as u32, (j / CELL[1]) as u32];
            self.waiting.push(Cell { pair: u64::from(query) << 32 | u64::from(subject), place });
        }
        if self.waiting.len() >= MAX_WAITING {
            self.check_bands();
        }
    }

    fn check_bands(&mut self) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.sort_unstable();
        waiting.dedup();
        let jump = self.scoring.gap(USUAL_GAP) as i8;
        for cells in waiting.chunk_by(|a, b| a.pair >> 32 == b.pair >> 32) {
            let (query, queries) = ((cells[0].pair >> 32) as u32, &self.seeds.queries);
            let range = queries.ranges[query as usize].clone();
            let profile = Profile::new(
                self.simd,
                self.scoring,
                &queries.letters[range.clone()],
                &self.seeds.biases[range],
            );
            let mut cells = cells.iter();
            while let Some(first) = cells.find(|cell| !self.has_passed(query, cell.pair as u32)) {
                let second = cells.find(|cell| !self.has_passed(query, cell.pair as u32));
                let (simd, both) = (self.simd, [first, second.unwrap_or(first)]);
                let regions = both.map(|cell| self.region(cell));
                let scores = simd.vectorize(
                    #[inline(always)]
                    || diagonals::estimate(simd, &profile, regions, jump),
                );
                for (subject, score) in both.map(|cell| cell.pair as u32).into_iter().zip(scores) {
                    if score >= self.seeds.min_scores[query as usize].band
                        && !self.has_passed(query, subject)
                    {
                        self.pass(Pair { query, subject, score });
                    }
                }
            }
        }
    }

    fn region(&self, &Cell { pair, place: [diagonal, row] }: &Cell) -> Region<'a> {
        let subject = self.subjects[pair as u32 as usize];
        let middle = diagonal as usize * CELL[0] + CELL[0] / 2;
        let first = middle as isize - (subject.len() + BAND / 2) as isize;
        let middle = row as usize * CELL[1] + CELL[1] / 2;
        Region {
            subject,
            first,
            rows: middle.saturating_sub(REACH)..subject.len().min(middle + REACH),
        }
    }

    pub fn finish(mut self) -> Vec<Pair> {
        self.check_bands();
        self.pairs
    }
}
