//! Gapped extension from a corner, with its traceback (the X-drop method of Zhang and others 1998).
//!
//! A row is one subject letter against a window of the query. A cell dies when it lies more than
//! `drop` below the best of the earlier rows, and the window is the vectors with a live cell. The
//! live cells do not depend on the vectors' width.
//!
//! Only H is kept, and the path is deduced from it. Past a budget the rows are dropped, and computed
//! again from checkpoints as the traceback reaches them.

use fearless_simd::prelude::*;

use super::{
    profile::{MARGIN, Profile},
    striped::Best,
};
use crate::{
    alignment::{Path, ScoredPath, Step},
    protein::scoring::Scoring,
    vectors::Scores,
};

const DEAD: i32 = -16_000;
/// A cell below this is dropped whatever the X-drop, which keeps live scores far from `DEAD`.
const LOWEST: i32 = -200;

/// An adjusted score is at most this many times the matrix's highest.
pub const MAX_GAIN: i32 = 2;

/// The buffer of cells grows by this many vectors at a time.
const GROWTH: usize = 256;

pub const TRACE_BYTES: usize = 16 << 20;

/// Says where an extension starts. Both sequences run away from the corner.
pub struct Corner<'a, T> {
    pub scoring: &'a Scoring,
    pub profile: &'a Profile<T>,
    /// The extension starts at this letter of the profile's query.
    pub query_start: usize,
    pub subject: &'a [u8],
    /// The subject is read from its end.
    pub backward: bool,
}

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub drop: i32,
    /// A backward extension from the best cell ends on reaching this score. It drops a cell if even
    /// the best of the remaining subject would not get it there.
    pub goal: Option<&'a Best>,
    /// The stored rows take at most this many bytes.
    pub memory: usize,
}

/// Locates one row: the number of its first vector, and its range in `cells`.
#[derive(Clone, Copy, Default)]
struct Window {
    first: usize,
    start: usize,
    end: usize,
}

/// Holds the stored rows, and all that is needed to go on from the last.
#[derive(Clone)]
struct Rows<V> {
    /// This is the number of the first stored row. Row r has used r letters of the subject.
    base: usize,
    windows: Vec<Window>,
    cells: Vec<V>,
    /// This is E of the next row, for each vector reached so far.
    gaps: Vec<V>,
    best: i32,
    best_row: usize,
}

pub struct Extension<'a, S: Simd, V: Scores<S>> {
    simd: S,
    corner: Corner<'a, V::Element>,
    limits: Limits<'a>,
    rows: Rows<V>,
    checkpoints: Vec<Rows<V>>,
}

impl<'a, S: Simd, V: Scores<S>> Extension<'a, S, V> {
    /// The first letters of both sequences are aligned, unless the extension is empty.
    pub fn new(simd: S, corner: Corner<'a, V::Element>, limits: Limits<'a>) -> Self {
        let windows = vec![Window::default()];
        let rows = Rows { base: 0, windows, cells: vec![], gaps: vec![], best: 0, best_row: 0 };
        let mut extension = Self { simd, corner, limits, rows, checkpoints: Vec::new() };
        loop {
            extension.checkpoints.push(extension.rows.clone());
            let rows = extension.corner.subject.len().min(4096) + 1;
            extension.rows.windows.reserve(rows);
            extension.rows.cells.reserve(GROWTH + 4 * rows);
            if extension.advance() {
                return extension;
            }
            extension.rows.keep_last();
        }
    }

    pub fn score(&self) -> i32 {
        self.rows.best
    }

    /// Returns the best path, from its far end back to the corner.
    pub fn trace(mut self) -> Path {
        let (mut path, mut value, mut row) = (Path::default(), self.rows.best, self.rows.best_row);
        if row == 0 {
            return path;
        }
        self.load(row);
        let first = self.rows.windows[row - self.rows.base].first * V::LEN;
        let mut column = (first + 1..).find(|&column| self.h(row, column) == value).unwrap_or(0);
        let (scoring, scale) = (self.corner.scoring, self.corner.profile.scale());
        let gap = |length: usize| scale * scoring.gap(length);
        while row > 0 {
            self.load(row);
            let from = MARGIN + self.corner.query_start + column - 1;
            let score: i32 = self.corner.profile.slice(self.corner.letter(row), from, 1)[0].into();
            let is_gap = |h: i32, length: usize| h - gap(length) == value;
            let reach = column - self.rows.windows[row - self.rows.base].first * V::LEN;
            if self.h(row - 1, column - 1) + score == value {
                path.push(Step::Both, 1);
                (row, column, value) = (row - 1, column - 1, value - score);
            } else if let Some(length) = (1..reach).find(|&k| is_gap(self.h(row, column - k), k)) {
                path.push(Step::Query, length);
                (column, value) = (column - length, value + gap(length));
            } else {
                let above = (1..row).find(|&k| {
                    self.load(row - k);
                    is_gap(self.h(row - k, column), k)
                });
                let length = above.expect("a live cell has a source");
                path.push(Step::Subject, length);
                (row, value) = (row - length, value + gap(length));
            }
        }
        path
    }

    /// Makes sure that this row and the one before it are stored. Callers ask for rows in
    /// descending order.
    #[inline]
    fn load(&mut self, row: usize) {
        if row <= self.rows.base {
            self.checkpoints.retain(|checkpoint| checkpoint.base < row);
            self.rows = self.checkpoints.pop().expect("the first checkpoint is at row 0");
            self.advance();
        }
    }

    /// Returns the cell that has used this many letters of each sequence.
    #[inline]
    fn h(&self, row: usize, column: usize) -> i32 {
        let Some(place) = column.checked_sub(1) else { return if row == 0 { 0 } else { DEAD } };
        let window = self.rows.windows[row - self.rows.base];
        let vector = (place / V::LEN).wrapping_sub(window.first);
        let cell = self.rows.cells[window.start..window.end].get(vector);
        cell.map_or(DEAD, |cells| cells[place % V::LEN].into())
    }

    /// Computes rows until the extension ends, which gives true, or until memory is full.
    fn advance(&mut self) -> bool {
        self.simd.vectorize(
            #[inline(always)]
            || self.add_rows(),
        )
    }

    #[inline(always)]
    fn add_rows(&mut self) -> bool {
        let (simd, corner, limits) = (self.simd, &self.corner, self.limits);
        let Rows { base, windows, cells, gaps, best, best_row } = &mut self.rows;
        let vectors = (corner.profile.query_length() - corner.query_start).div_ceil(V::LEN);
        let scale = corner.profile.scale();
        let (costs, dead) = (Costs::new(simd, corner.scoring, scale), V::all(simd, DEAD));
        let mut above = windows[windows.len() - 1];
        let highest = (MAX_GAIN * corner.scoring.best) as usize;
        for row in *base + windows.len()..=corner.subject.len() {
            if limits.goal.is_some_and(|goal| *best >= goal.score) {
                break;
            }
            if above.end * size_of::<V>() > limits.memory && row > *base + 1 {
                return false;
            }
            // A window grows by a diagonal step, and by the longest gap that can live.
            let floor = (*best - limits.drop).max(limits.goal.map_or(scale * LOWEST, |goal| {
                // Both parts of a gap that is cut here would pay to open it.
                goal.score - goal.so_far[goal.subject_end - row] - corner.scoring.open
            }));
            let longest_gap = ((*best - floor) >> scale.ilog2()).max(0) as usize + highest;
            let held = above.end - above.start;
            let capacity = (held + 2 + longest_gap / V::LEN).min(vectors - above.first);
            if cells.len() < above.end + capacity {
                cells.resize((above.end + capacity).next_multiple_of(GROWTH), dead);
            }
            if gaps.len() < above.first + capacity {
                gaps.resize((above.first + capacity).next_multiple_of(GROWTH / 16), dead);
            }
            let (earlier, fresh) = cells.split_at_mut(above.end);
            let (ups, fresh) = (&earlier[above.start..], &mut fresh[..capacity]);
            let gaps = &mut gaps[above.first..][..capacity];
            let from = MARGIN + corner.query_start + above.first * V::LEN;
            let scores = corner.profile.slice(corner.letter(row), from, capacity * V::LEN);
            let scores = scores.chunks_exact(V::LEN);

            let floor = V::all(simd, floor);
            let mut sweep = Sweep { left: dead, carried: dead, top: dead, floor };
            if row == 1 {
                sweep.left = V::all(simd, 0);
            }
            let mut end = 0;
            for ((h, gap), scores) in fresh.iter_mut().zip(gaps).zip(scores) {
                let up = match ups.get(end) {
                    Some(&up) => up,
                    None if sweep.reaches_further(&costs) => dead,
                    None => break,
                };
                *h = sweep.step(&costs, up, V::from_slice(simd, scores), gap);
                end += 1;
            }
            let top: i32 = sweep.top.reduce_max().into();
            if top == DEAD {
                break;
            }
            let mut start = 0;
            while fresh[end - 1].simd_eq(dead).all_true() {
                end -= 1;
            }
            while fresh[start].simd_eq(dead).all_true() {
                start += 1;
            }
            above = Window {
                first: above.first + start,
                start: above.end + start,
                end: above.end + end,
            };
            windows.push(above);
            *best_row = if top > *best { row } else { *best_row };
            *best = top.max(*best);
        }
        true
    }
}

/// Joins a backward and a forward extension from one point between letters.
pub fn joined<S: Simd, V: Scores<S>>(
    [left, right]: [Extension<'_, S, V>; 2],
    point: [usize; 2],
) -> ScoredPath {
    let (score, mut path) = (left.score() + right.score(), left.trace());
    let before = path.lengths();
    path.append_reversed(&right.trace());
    ScoredPath { start: [point[0] - before[0], point[1] - before[1]], path, score }
}

impl<T> Corner<'_, T> {
    #[inline(always)]
    fn letter(&self, row: usize) -> u8 {
        self.subject[if self.backward { self.subject.len() - row } else { row - 1 }]
    }
}

struct Costs<V> {
    open: V,
    extend: V,
    /// These are the costs of extending a gap from the first lane to each lane, and across a whole
    /// vector.
    ramp: V,
    across: V,
}

impl<V> Costs<V> {
    #[inline(always)]
    fn new<S: Simd>(simd: S, scoring: &Scoring, scale: i32) -> Self
    where
        V: Scores<S>,
    {
        let (open, extend) =
            (V::all(simd, scale * scoring.open), V::all(simd, scale * scoring.extend));
        let ramp = V::from_fn(simd, |lane| (lane as i8).into()) * extend;
        Self { open, extend, ramp, across: V::all(simd, scale * scoring.extend * V::LEN as i32) }
    }
}

/// Holds the state of one row between vectors.
struct Sweep<V> {
    /// This is the previous vector of the row above.
    left: V,
    /// This is the best start of a gap in the vectors so far, as if it were in the next one's first
    /// lane.
    carried: V,
    top: V,
    floor: V,
}

impl<V> Sweep<V> {
    /// Tests whether a cell can live beyond the window of the row above.
    #[inline(always)]
    fn reaches_further<S: Simd>(&self, costs: &Costs<V>) -> bool
    where
        V: Scores<S>,
    {
        let is_below_live =
            self.left.simd_gt(V::all(self.left.token(), DEAD)).to_bitmask() >> (V::LEN - 1);
        is_below_live != 0 || (self.carried - costs.open).simd_ge(self.floor).any_true()
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, costs: &Costs<V>, up: V, scores: V, gap: &mut V) -> V
    where
        V: Scores<S>,
    {
        let diagonal = up.raised(1, std::mem::replace(&mut self.left, up));
        let reached = (diagonal + scores).max(*gap);
        let dead = V::all(up.token(), DEAD);
        let starts = (reached + costs.ramp).running_max(dead);
        let h = reached.max(starts.max(self.carried) - costs.ramp - costs.open);
        self.carried = self.carried.max(V::splat(up.token(), starts[V::LEN - 1])) - costs.across;
        let h = h.simd_lt(self.floor).select(dead, h);
        *gap = (*gap).max(h - costs.open) - costs.extend;
        self.top = self.top.max(h);
        h
    }
}

impl<V: Copy> Rows<V> {
    fn keep_last(&mut self) {
        let last = self.windows[self.windows.len() - 1];
        self.base += self.windows.len() - 1;
        self.cells = self.cells[last.start..last.end].to_vec();
        self.windows = vec![Window { first: last.first, start: 0, end: self.cells.len() }];
    }
}
