//! Gapped extension from a corner, with its traceback (the X-drop method of Zhang and others 1998).
//!
//! A row is one subject letter against a window of the query. A cell dies when it lies more than
//! `drop` below the best of the earlier rows, and the window is the vectors with a live cell. The
//! live cells do not depend on the vectors' width.
//!
//! Only H is kept, and the path is deduced from it. Past a budget the rows are dropped, and computed
//! again from checkpoints as the traceback reaches them.

use fearless_simd::prelude::*;

use super::profile::{MARGIN, Profile, Scores};
use crate::search::{
    alignment::{Path, Step},
    protein::scoring::Scoring,
};

const DEAD: i32 = -16_000;
/// No cell below this lives, whatever the drop, which keeps the dead far from the living.
const LOWEST: i32 = -200;

/// What to extend along. Both sequences run away from the corner.
pub struct Corner<'a, T> {
    pub scoring: &'a Scoring,
    pub profile: &'a Profile<T>,
    /// The first letter of the profile's query to use.
    pub query_start: usize,
    pub subject: &'a [u8],
    /// Whether the subject is read from its end.
    pub backward: bool,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub drop: i32,
    /// The extension ends when it has reached this score.
    pub enough: i32,
    /// The most bytes of rows to hold.
    pub memory: usize,
}

/// The vectors of one row: the number of the first, and where they are in `cells`.
#[derive(Clone, Copy, Default)]
struct Window {
    first: usize,
    start: usize,
    end: usize,
}

/// The rows that are held, and all that is needed to go on from the last.
#[derive(Clone)]
struct Rows<V> {
    /// The number of the first. Row r has used r letters of the subject.
    base: usize,
    windows: Vec<Window>,
    cells: Vec<V>,
    /// E of the next row, for each vector reached so far.
    gaps: Vec<V>,
    best: i32,
    best_row: usize,
}

pub struct Extension<'a, S: Simd, V: Scores<S>> {
    simd: S,
    corner: Corner<'a, V::Element>,
    limits: Limits,
    rows: Rows<V>,
    checkpoints: Vec<Rows<V>>,
}

impl<'a, S: Simd, V: Scores<S>> Extension<'a, S, V> {
    /// The first letters of both sequences are aligned, unless the extension is empty.
    pub fn new(simd: S, corner: Corner<'a, V::Element>, limits: Limits) -> Self {
        let windows = vec![Window::default()];
        let rows = Rows { base: 0, windows, cells: vec![], gaps: vec![], best: 0, best_row: 0 };
        let mut extension = Self { simd, corner, limits, rows, checkpoints: Vec::new() };
        loop {
            extension.checkpoints.push(extension.rows.clone());
            if extension.advance() {
                return extension;
            }
            extension.rows.keep_last();
        }
    }

    pub fn score(&self) -> i32 {
        self.rows.best
    }

    /// The best path, from its far end back to the corner.
    pub fn trace(mut self) -> Path {
        let (mut path, mut value, mut row) = (Path::default(), self.rows.best, self.rows.best_row);
        if row == 0 {
            return path;
        }
        self.load(row);
        let first = self.rows.windows[row - self.rows.base].first * V::LEN;
        let mut column = (first + 1..).find(|&column| self.h(row, column) == value).unwrap_or(0);
        let scoring = self.corner.scoring;
        while row > 0 {
            self.load(row);
            let from = MARGIN + self.corner.query_start + column - 1;
            let score: i32 = self.corner.profile.slice(self.letter(row), from, 1)[0].into();
            let is_gap = |h: i32, length: usize| h - scoring.gap(length) == value;
            let reach = column - self.rows.windows[row - self.rows.base].first * V::LEN;
            if self.h(row - 1, column - 1) + score == value {
                path.push(Step::Both, 1);
                (row, column, value) = (row - 1, column - 1, value - score);
            } else if let Some(length) = (1..reach).find(|&k| is_gap(self.h(row, column - k), k)) {
                path.push(Step::Query, length);
                (column, value) = (column - length, value + scoring.gap(length));
            } else {
                let above = (1..row).find(|&k| {
                    self.load(row - k);
                    is_gap(self.h(row - k, column), k)
                });
                let length = above.expect("a live cell has a source");
                path.push(Step::Subject, length);
                (row, value) = (row - length, value + scoring.gap(length));
            }
        }
        path
    }

    /// Makes sure that this row and the one before it are held. Rows are asked for in descent.
    #[inline]
    fn load(&mut self, row: usize) {
        if row <= self.rows.base {
            self.checkpoints.retain(|checkpoint| checkpoint.base < row);
            self.rows = self.checkpoints.pop().expect("the first checkpoint is at row 0");
            self.advance();
        }
    }

    /// The cell that has used this many letters of each sequence.
    #[inline]
    fn h(&self, row: usize, column: usize) -> i32 {
        let Some(place) = column.checked_sub(1) else { return if row == 0 { 0 } else { DEAD } };
        let window = self.rows.windows[row - self.rows.base];
        let vector = (place / V::LEN).wrapping_sub(window.first);
        let cell = self.rows.cells[window.start..window.end].get(vector);
        cell.map_or(DEAD, |cells| cells[place % V::LEN].into())
    }

    #[inline(always)]
    fn letter(&self, row: usize) -> u8 {
        let Corner { subject, backward, .. } = self.corner;
        subject[if backward { subject.len() - row } else { row - 1 }]
    }

    /// Computes rows until the extension ends, which gives true, or until memory is full.
    fn advance(&mut self) -> bool {
        self.simd.vectorize(
            #[inline(always)]
            || loop {
                let row = self.rows.base + self.rows.windows.len();
                if row > self.corner.subject.len()
                    || self.rows.best >= self.limits.enough
                    || !self.add_row(row)
                {
                    return true;
                }
                if size_of_val(&self.rows.cells[..]) > self.limits.memory {
                    return false;
                }
            },
        )
    }

    /// False if no cell of the row lives.
    #[inline(always)]
    fn add_row(&mut self, row: usize) -> bool {
        let (simd, letter) = (self.simd, self.letter(row));
        let Corner { scoring, profile, query_start, .. } = self.corner;
        let Rows { windows, cells, gaps, best, best_row, .. } = &mut self.rows;
        let vectors = (profile.query_length() - query_start).div_ceil(V::LEN);
        let scores = profile.slice(letter, MARGIN + query_start, vectors * V::LEN);
        let (open, extend) = (V::all(simd, scoring.open), V::all(simd, scoring.extend));
        let ramp = V::from_fn(simd, lane_number::<S, V>) * extend;
        let across = V::all(simd, scoring.extend * V::LEN as i32);
        let floor = V::all(simd, (*best - self.limits.drop).max(LOWEST));
        let dead = V::all(simd, DEAD);

        let above = windows[windows.len() - 1];
        let mut window = Window { first: above.first, start: cells.len(), end: 0 };
        let mut left = if row == 1 { V::all(simd, 0) } else { dead };
        // The best start of a gap in the vectors so far, as if it were in this one's first lane.
        let (mut carried, mut top) = (dead, dead);
        for vector in above.first..vectors {
            let place = above.start + vector - above.first;
            if place > above.end && (carried - open).simd_lt(floor).all_true() {
                break;
            }
            let up = if place < above.end { cells[place] } else { dead };
            let diagonal = after_last_of(std::mem::replace(&mut left, up), up);
            if vector == gaps.len() {
                gaps.push(dead);
            }
            let score = V::from_slice(simd, &scores[vector * V::LEN..][..V::LEN]);
            let reached = (diagonal + score).max(gaps[vector]);
            let starts = prefix_maximum(reached + ramp);
            let h = reached.max(starts.max(carried) - ramp - open);
            carried = carried.max(V::splat(simd, starts[V::LEN - 1])) - across;
            let h = h.simd_lt(floor).select(dead, h);
            gaps[vector] = gaps[vector].max(h - open) - extend;
            top = top.max(h);
            cells.push(h);
        }
        let top: i32 = top.reduce_max().into();
        if top == DEAD {
            return false;
        }
        window.end = cells.len();
        while cells[window.end - 1].simd_eq(dead).all_true() {
            window.end -= 1;
        }
        while cells[window.start].simd_eq(dead).all_true() {
            (window.first, window.start) = (window.first + 1, window.start + 1);
        }
        cells.truncate(window.end);
        windows.push(window);
        *best_row = if top > *best { row } else { *best_row };
        *best = top.max(*best);
        true
    }
}

impl<V: Copy> Rows<V> {
    fn keep_last(&mut self) {
        let last = self.windows[self.windows.len() - 1];
        self.base += self.windows.len() - 1;
        self.cells.drain(..last.start);
        self.windows = vec![Window { first: last.first, start: 0, end: self.cells.len() }];
    }
}

#[inline(always)]
fn lane_number<S: Simd, V: Scores<S>>(lane: usize) -> V::Element {
    (lane as i8).into()
}

/// The last lane of `left`, and then all but the last of `right`.
#[inline(always)]
fn after_last_of<S: Simd, V: Scores<S>>(left: V, right: V) -> V {
    match V::LEN {
        4 => left.slide::<3>(right),
        8 => left.slide::<7>(right),
        16 => left.slide::<15>(right),
        _ => left.slide::<31>(right),
    }
}

#[inline(always)]
fn prefix_maximum<S: Simd, V: Scores<S>>(mut values: V) -> V {
    let dead = V::all(values.token(), DEAD)[0];
    values = values.max(values.shift_elements_right::<1>(dead));
    values = values.max(values.shift_elements_right::<2>(dead));
    values = values.max(values.shift_elements_right::<4>(dead));
    if V::LEN > 8 {
        values = values.max(values.shift_elements_right::<8>(dead));
    }
    if V::LEN > 16 {
        values = values.max(values.shift_elements_right::<16>(dead));
    }
    values
}
