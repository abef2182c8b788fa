//! Smith-Waterman on one pair, in 16 or 32 bits, which also finds where the best alignment ends.
//!
//! The query is striped (Farrar 2007): lane l holds rows l * depth and on. A column ignores gaps
//! that cross from lane to lane. A prefix scan then finds them (Daily 2016), and they are applied as
//! the next column reads its diagonal. So no gap along the subject follows one along the query
//! directly, which loses nothing, since the other order scores the same.

use fearless_simd::prelude::*;

use super::profile::{Score, Scores};
use crate::{formats::sequences::letters::CODES, search::protein::scoring::Scoring};

/// The best score, and the first cell that has it: by subject, and then by query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Best {
    pub score: i32,
    /// The letters up to and including the cell.
    pub query_end: usize,
    pub subject_end: usize,
}

pub struct Striped<V> {
    /// By letter, and then by row within a lane.
    profile: Vec<V>,
    depth: usize,
    open: i32,
    extend: i32,
}

impl<V> Striped<V> {
    /// The query is not empty.
    pub fn new<S: Simd>(simd: S, scoring: &Scoring, query: &[u8]) -> Self
    where
        V: Scores<S>,
    {
        let depth = query.len().div_ceil(V::LEN);
        let mut profile = vec![V::all(simd, Scoring::AGAINST_PADDING.into()); CODES * depth];
        for (lane, letters) in query.chunks(depth).enumerate() {
            for (row, &letter) in letters.iter().enumerate() {
                for (other, &score) in scoring.row(letter)[..CODES].iter().enumerate() {
                    profile[other * depth + row][lane] = score.into();
                }
            }
        }
        Self { profile, depth, open: scoring.open, extend: scoring.extend }
    }

    /// The score must fit the vectors.
    #[inline(always)]
    pub fn best<S: Simd>(&self, simd: S, subject: &[u8]) -> Best
    where
        V: Scores<S>,
    {
        let (depth, zero) = (self.depth, V::all(simd, 0));
        let (open, extend) = (V::all(simd, self.open), V::all(simd, self.extend));
        let across = |rows: usize| self.extend * rows as i32;
        let across_lanes = [
            V::all(simd, across(depth)),
            V::all(simd, across(2 * depth)),
            V::all(simd, across(4 * depth)),
            V::all(simd, across(8 * depth)),
            V::all(simd, across(16 * depth)),
        ];
        let (to_last_row, none) = (V::all(simd, across(depth - 1)), zero[0]);
        // H of the last column, of this one and of the best; the best may be the last.
        let mut space = vec![zero; 4 * depth];
        let (gaps, columns) = space.split_at_mut(depth);
        let (mut last, mut saved) = (0, 0);
        let (mut entering, mut best, mut found) = (zero, zero, Best::default());
        for (j, &letter) in subject.iter().enumerate() {
            let next = if last == saved { (last + 1) % 3 } else { 3 - last - saved };
            let ranges = [last * depth..(last + 1) * depth, next * depth..(next + 1) * depth];
            let Ok([before, column]) = columns.get_disjoint_mut(ranges) else { break };
            let scores = &self.profile[usize::from(letter) * depth..][..depth];
            let bottom = before[depth - 1].max(entering.less(to_last_row));
            let (mut diagonal, mut f, mut top) =
                (bottom.shift_elements_right::<1>(none), zero, zero);
            for (((h, e), &left), &score) in
                column.iter_mut().zip(&mut *gaps).zip(&*before).zip(scores)
            {
                let reached = (diagonal + score).max(*e);
                diagonal = left.max(entering);
                entering = entering.less(extend);
                top = top.max(reached);
                *h = reached.max(f);
                let opened = reached - open;
                *e = (*e).max(opened).less(extend);
                f = f.max(opened) - extend;
            }
            entering = f.max(zero).shift_elements_right::<1>(none);
            entering = entering.max(entering.shift_elements_right::<1>(none).less(across_lanes[0]));
            entering = entering.max(entering.shift_elements_right::<2>(none).less(across_lanes[1]));
            entering = entering.max(entering.shift_elements_right::<4>(none).less(across_lanes[2]));
            entering = entering.max(entering.shift_elements_right::<8>(none).less(across_lanes[3]));
            entering =
                entering.max(entering.shift_elements_right::<16>(none).less(across_lanes[4]));
            last = next;
            if top.simd_gt(best).any_true() {
                best = V::splat(simd, top.reduce_max());
                (saved, found.subject_end) = (next, j + 1);
            }
        }
        found.score = best[0].into();
        found.query_end = usize::MAX;
        for (row, h) in columns[saved * depth..][..depth].iter().enumerate() {
            let lanes = h.simd_eq(best).to_bitmask();
            if lanes != 0 {
                let end = lanes.trailing_zeros() as usize * depth + row + 1;
                found.query_end = found.query_end.min(end);
            }
        }
        if best[0] == Score::clamped(0) { Best::default() } else { found }
    }
}
