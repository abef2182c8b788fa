//! Runs Smith-Waterman on every cell, to find where alignments end.
//!
//! The query is striped across the lanes (Farrar 2007). Gaps that run from one lane into the next are
//! found by a prefix scan after each column, and applied as the next column reads it. Scores are 16
//! bits if a perfect match fits them, and otherwise 32.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::{
    nucleotide::{bases, pair::Point, scoring::Scoring},
    vectors::{MAX_IN_16_BITS, Score, Scores},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peak {
    pub score: i32,
    /// This point lies just after the cell.
    pub end: Point,
}

/// Returns the greatest subject length of an alignment with a positive score.
pub fn reach(scoring: &Scoring, query_length: usize) -> usize {
    query_length + query_length * scoring.reward as usize / scoring.extend as usize
}

/// Finds the columns whose best score reaches a minimum and is a local maximum. The first best cell
/// of all is among them.
pub trait Scan: Send {
    /// Fills about so many more cells, and returns the peaks once no column is left.
    fn advance(&mut self, query: &[u8], subject: &[u8], cells: usize) -> Option<Vec<Peak>>;
}

/// A row has two scores, and one in each base's profile. Only ambiguous bases add more profiles.
pub const BYTES_PER_ROW: usize = 6 * size_of::<i32>();

pub fn start(
    level: Level,
    scoring: &Scoring,
    rows: usize,
    columns: Range<usize>,
    min_score: i32,
) -> Box<dyn Scan> {
    let task = Task { scoring: *scoring, rows, columns, min_score };
    dispatch!(level, simd => task.start(simd))
}

struct Task {
    scoring: Scoring,
    rows: usize,
    columns: Range<usize>,
    min_score: i32,
}

struct StripedScan<S, V> {
    simd: S,
    task: Task,
    next_column: usize,
    profiles: [Vec<V>; 16],
    /// Each vector has H without the gaps from other lanes, and the score of gaps along the subject.
    cells: Vec<[V; 2]>,
    entering: V,
    peaks: Vec<Peak>,
    rising: Option<Peak>,
    valley: i32,
}

impl Task {
    fn start<S: Simd>(self, simd: S) -> Box<dyn Scan> {
        match self.rows as i64 * i64::from(self.scoring.reward) <= MAX_IN_16_BITS {
            true => Box::new(StripedScan::<S, S::i16s>::new(simd, self)),
            false => Box::new(StripedScan::<S, S::i32s>::new(simd, self)),
        }
    }

    /// Lane l of vector v is row l * vectors + v. The rows past the query's end only lose.
    fn profile<S: Simd, V: Scores<S>>(&self, simd: S, query: &[u8], set: u8) -> Vec<V> {
        let score = |row: usize| {
            let in_query = query.get(row).map_or(0, |&code| bases::set(code));
            Score::clamped(self.scoring.score(in_query, set))
        };
        let vectors = self.rows.div_ceil(V::LEN);
        (0..vectors).map(|v| V::from_fn(simd, |lane| score(lane * vectors + v))).collect()
    }
}

impl<S: Simd, V: Scores<S>> Scan for StripedScan<S, V> {
    fn advance(&mut self, query: &[u8], subject: &[u8], cells: usize) -> Option<Vec<Peak>> {
        let end = self.task.columns.end;
        let stop = end.min(self.next_column.saturating_add(cells.div_ceil(self.task.rows)));
        self.simd.vectorize(
            #[inline(always)]
            || self.fill(query, subject, stop),
        );
        (stop == end).then(|| self.peaks.drain(..).chain(self.rising).collect())
    }
}

impl<S: Simd, V: Scores<S>> StripedScan<S, V> {
    fn new(simd: S, task: Task) -> Self {
        let zero = V::all(simd, 0);
        Self {
            simd,
            next_column: task.columns.start.saturating_sub(reach(&task.scoring, task.rows)),
            profiles: Default::default(),
            cells: vec![[zero; 2]; task.rows.div_ceil(V::LEN)],
            entering: zero,
            peaks: Vec::new(),
            rising: None,
            valley: 0,
            task,
        }
    }

    #[inline(always)]
    fn fill(&mut self, query: &[u8], subject: &[u8], stop: usize) {
        let Self { simd, mut entering, mut rising, mut valley, .. } = *self;
        let Self { task, profiles, cells, peaks, .. } = self;
        let (vectors, zero, scoring) = (cells.len(), V::all(simd, 0), &task.scoring);
        let (first_gap, extend) = (V::all(simd, scoring.gap(1)), V::all(simd, scoring.extend));
        let across = |rows: usize| (rows as i64 * i64::from(scoring.extend)).min(1 << 30) as i32;
        let (min_score, dip) = (V::all(simd, task.min_score), (task.min_score / 2).max(1));
        for (column, &code) in (self.next_column..).zip(&subject[self.next_column..stop]) {
            let set = bases::set(code);
            let profile = &mut profiles[usize::from(set)];
            if profile.is_empty() {
                *profile = task.profile(simd, query, set);
            }
            let last = cells[vectors - 1][0].max(entering.less(V::all(simd, across(vectors - 1))));
            let (mut diagonal, mut down, mut highest) = (last.raised(1, zero), zero, zero);
            for ([h, along], &scores) in cells.iter_mut().zip(&*profile) {
                let paired = (diagonal + scores).max(*along);
                diagonal = entering.max(*h);
                (*h, highest) = (paired.max(down), highest.max(paired));
                let opened = paired.less(first_gap);
                (*along, down) = ((*along - extend).max(opened), (down - extend).max(opened));
                entering = entering.less(extend);
            }
            entering = down.raised(1, zero);
            for lanes in [1, 2, 4, 8, 16] {
                if lanes < V::LEN {
                    let decay = V::all(simd, across(lanes * vectors));
                    entering = entering.max(entering.raised(lanes, zero).less(decay));
                }
            }
            let counts = column >= task.columns.start && highest.simd_ge(min_score).any_true();
            let score = if counts { highest.reduce_max().into() } else { 0 };
            if let Some(peak) = rising.take_if(|peak| score <= peak.score - dip) {
                peaks.push(peak);
                valley = score;
            }
            valley = valley.min(score);
            let is_record = peaks.last().is_some_and(|peak| score > peak.score);
            if rising.map_or(score >= valley + dip || is_record, |peak| score > peak.score) {
                let (best, mut row) = (V::all(simd, score), usize::MAX);
                for (vector, [h, _]) in cells.iter().enumerate() {
                    let lanes = h.simd_eq(best).to_bitmask();
                    if lanes != 0 {
                        row = row.min(lanes.trailing_zeros() as usize * vectors + vector);
                    }
                }
                // A score that has only drained into the rows past the end is no new alignment.
                rising = (row < task.rows).then_some(Peak { score, end: [row + 1, column + 1] });
            }
        }
        (self.next_column, self.entering, self.rising, self.valley) =
            (stop, entering, rising, valley);
    }
}
