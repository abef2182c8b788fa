//! Smith-Waterman within a band of diagonals, in 16 bits, with its traceback.
//!
//! A row is one subject letter against the band. The band is striped as the query is in
//! [`super::striped`]: lane l holds diagonals l * depth and on, and gaps that cross from lane to
//! lane are found by a prefix scan and applied in the next row. Every row's H is kept, and the path
//! is deduced from it.
//!
//! Both sequences are reversed first. The path is then followed from its start, as it is in the whole
//! matrix, and so takes the same turns among equal scores.

use fearless_simd::prelude::*;
use seqlark_formats::sequences::letters::PADDING;

use super::profile::{MARGIN, score_rows};
use crate::{
    alignment::{Path, ScoredPath, Step},
    protein::scoring::Scoring,
    vectors::Scores,
};

/// A band's width is a multiple of this, which every vector's length divides.
pub const WIDTH_STEP: usize = 32;

/// Holds a query's scores, arranged for bands of one width.
pub struct Banded<'a> {
    scoring: &'a Scoring,
    query: Vec<u8>,
    pub width: usize,
    /// In each letter's row, the positions that are a lane's depth apart are neighbours.
    profile: Vec<i16>,
    stride: usize,
    /// This has each position's place in a row. The query starts at position `width`.
    offsets: Vec<u32>,
}

/// These buffers are reused from pair to pair.
pub struct BandCells<S: Simd> {
    /// This has H of each row before the last, after a row of zeros.
    rows: Vec<S::i16s>,
    /// This has each row's highest H in each lane.
    tops: Vec<S::i16s>,
}

impl<S: Simd> Default for BandCells<S> {
    fn default() -> Self {
        Self { rows: Vec::new(), tops: Vec::new() }
    }
}

impl<'a> Banded<'a> {
    pub fn new<S: Simd>(simd: S, scoring: &'a Scoring, query: &[u8], width: usize) -> Self {
        let query = Vec::from_iter(query.iter().rev().copied());
        let depth = width / S::i16s::LEN;
        let run = (query.len() + 2 * width).div_ceil(depth);
        let places =
            (0..run).flat_map(|place| (0..depth).map(move |row| (row * run + place) as u32));
        let (offsets, stride) = (Vec::from_iter(places), (run * depth).next_multiple_of(MARGIN));
        let mut letters = vec![PADDING; stride];
        for (&offset, &letter) in offsets[width..].iter().zip(&query) {
            letters[offset as usize] = letter;
        }
        let profile = score_rows(simd, scoring, &letters, &vec![0; stride]);
        Self { scoring, query, width, profile, stride, offsets }
    }

    /// Returns the best alignment in the band that starts at the diagonal `first`, if its score is
    /// enough. The score must fit 16 bits.
    #[inline(always)]
    pub fn align<S: Simd>(
        &self,
        simd: S,
        subject: &[u8],
        first: isize,
        cells: &mut BandCells<S>,
        is_enough: impl Fn(i32) -> bool,
    ) -> Option<ScoredPath> {
        let first = self.query.len() as isize - (subject.len() + self.width - 1) as isize - first;
        let start = (1 - self.width as isize - first).max(0) as usize;
        let end = subject.len().min((self.query.len() as isize - first).max(0) as usize);
        if start >= end {
            return None;
        }
        let within = &subject[subject.len() - end..subject.len() - start];
        let (before, first) = (subject.len() - end, first + start as isize);
        let subject = &Vec::from_iter(within.iter().rev().copied());
        let score = self.fill(simd, subject, first, cells);
        if score == 0 || !is_enough(score.into()) {
            return None;
        }
        let best = S::i16s::splat(simd, score);
        let mut row = 1;
        while !cells.tops[row - 1].simd_eq(best).any_true() {
            row += 1;
        }
        let mut local = self.trace::<S>(subject, first, &cells.rows, row, score.into());
        local.start[1] += before;
        Some(local)
    }

    /// Computes every row, and returns the best score.
    #[inline(always)]
    fn fill<S: Simd>(
        &self,
        simd: S,
        subject: &[u8],
        first: isize,
        cells: &mut BandCells<S>,
    ) -> i16 {
        let (lanes, zero) = (S::i16s::LEN, S::i16s::all(simd, 0));
        let (depth, scoring) = (self.width / lanes, self.scoring);
        let (open, extend) = (S::i16s::all(simd, scoring.open), S::i16s::all(simd, scoring.extend));
        // A gap loses this much from the first lane to each lane.
        let ramp = S::i16s::from_fn(simd, |lane| (lane * depth) as i16) * extend;
        cells.rows.resize(cells.rows.len().max(subject.len() * depth), zero);
        cells.tops.resize(cells.tops.len().max(subject.len()), zero);
        // Each diagonal has its last H, and the E that it gives to the diagonal before it.
        let mut states = vec![[zero; 2]; depth];
        let (mut entering, mut best) = (zero, zero);
        let offsets = self.offsets[self.width.wrapping_add_signed(first)..].windows(depth);
        let rows = cells.rows.chunks_exact_mut(depth).zip(&mut cells.tops).zip(offsets);
        for (&letter, ((above, row_top), offsets)) in subject.iter().zip(rows) {
            let scores = &self.profile[usize::from(letter) * self.stride..][..self.stride];
            let (mut f, mut top) = (zero, zero);
            let last_gap = states[0][1].slide::<1>(zero);
            for place in 0..depth {
                let e = states.get(place + 1).map_or(last_gap, |next| next[1]);
                let diagonal = states[place][0].max(entering);
                above[place] = diagonal;
                entering = entering.less(extend);
                let score = S::i16s::from_slice(simd, &scores[offsets[place] as usize..][..lanes]);
                let reached = (diagonal + score).max(e);
                top = top.max(reached);
                let opened = reached - open;
                states[place] = [reached.max(f), e.max(opened).less(extend)];
                f = f.max(opened) - extend;
            }
            entering = ((f.max(zero) + ramp).running_max(zero) - ramp).raised(1, zero);
            (*row_top, best) = (top, best.max(top));
        }
        best.reduce_max()
    }

    /// Follows the path back from the first cell of this row that has the best score. Row r has
    /// used r letters of the subject. The result is for the sequences before they were reversed.
    fn trace<S: Simd>(
        &self,
        subject: &[u8],
        first: isize,
        rows: &[S::i16s],
        mut row: usize,
        best: i32,
    ) -> ScoredPath {
        let (depth, scoring) = (self.width / S::i16s::LEN, self.scoring);
        let lanes = (0..S::i16s::LEN).flat_map(|lane| (0..depth).map(move |vector| (vector, lane)));
        let places = Vec::from_iter(lanes);
        let h = |row: usize, diagonal: usize| {
            let (vector, lane) = places[diagonal];
            i32::from(rows[row * depth + vector][lane])
        };
        let in_query = |row: usize, diagonal: usize| (row + diagonal).wrapping_add_signed(first);
        let pair_score = |row: usize, diagonal: usize| {
            let letter = self.query.get(in_query(row - 1, diagonal)).copied();
            scoring.score(letter.unwrap_or(PADDING), subject[row - 1])
        };
        let is_last = |&diagonal: &usize| h(row - 1, diagonal) + pair_score(row, diagonal) == best;
        let mut diagonal = (0..self.width).find(is_last).expect("the best cell ends in a pair");
        let start = [self.query.len() - in_query(row, diagonal), subject.len() - row];
        let (mut path, mut value, mut score) = (Path::default(), best, best);
        loop {
            let last = row;
            while value > 0 && h(row - 1, diagonal) + pair_score(row, diagonal) == value {
                (value, row) = (h(row - 1, diagonal), row - 1);
            }
            path.push(Step::Both, last - row);
            if value == 0 {
                break;
            }
            // At the band's edge a gap's source may have gained from a gap of the other kind, so it
            // may give more than is needed.
            let left = (1..=diagonal).map(|length| (Step::Query, length, row, diagonal - length));
            let above = (1..row.min(self.width - diagonal))
                .map(|length| (Step::Subject, length, row - length, diagonal + length));
            let gain = |length, row, diagonal| h(row, diagonal) - scoring.gap(length) - value;
            let (step, length, source_row, source_diagonal) = left
                .chain(above)
                .find(|&(_, length, row, diagonal)| gain(length, row, diagonal) >= 0)
                .expect("a cell above zero has a source");
            score += gain(length, source_row, source_diagonal);
            path.push(step, length);
            (row, diagonal) = (source_row, source_diagonal);
            value = h(row, diagonal);
        }
        ScoredPath { start, path, score }
    }
}
