//! One row of a [`super::sweep`], which is one letter of the query.
//!
//! ```text
//! T(i, j) = max(H(i-1, j-1) + s(i, j), max over k of H(i-k, j) - gap(k))
//! H(i, j) = max(T(i, j), max over k of T(i, j-k) - gap(k))
//! ```
//!
//! It is computed in chunks of eight columns in 32 bits, and the second maximum is a prefix scan.

use fearless_simd::{i32x8, prelude::*};

use crate::search::nucleotide::scoring::Scoring;

pub const LANES: usize = 8;

/// Below every real score, and far from overflowing.
pub const NOWHERE: i32 = -(1 << 30);

pub type Chunk = [i32; LANES];

/// What eight columns carry from row to row.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Columns {
    pub h: Chunk,
    /// The next row's scores after a gap at the usual cost, and after one at the flat cost.
    gapped: Chunk,
    long_gapped: Chunk,
    /// The subject's sets of bases, and the most that each can score.
    sets: Chunk,
    hits: Chunk,
}

impl Columns {
    pub fn new(scoring: &Scoring, sets: [u8; LANES]) -> Self {
        let (hits, none) = (sets.map(|set| scoring.hit(set)), [NOWHERE; LANES]);
        Self { h: none, gapped: none, long_gapped: none, sets: sets.map(i32::from), hits }
    }

    /// When the band has left them.
    #[inline(always)]
    pub fn leave(&mut self) {
        [self.h, self.gapped, self.long_gapped] = [[NOWHERE; LANES]; 3];
    }
}

/// What a row carries from chunk to chunk.
pub struct Row<'s, S: Simd> {
    scoring: &'s Scoring,
    set: u8,
    /// What an alignment has that starts in the next chunk, and in any later one.
    starts: [i32x8<S>; 2],
    is_plain: bool,
    above_left: i32x8<S>,
    from_left: i32x8<S>,
    long_from_left: i32x8<S>,
    highest: i32x8<S>,
}

impl<'s, S: Simd> Row<'s, S> {
    /// An alignment may start in the first column with `at_edge`, and in any other with `inside`.
    #[inline(always)]
    pub fn new(
        simd: S,
        scoring: &'s Scoring,
        set: u8,
        above_left: i32,
        [at_edge, inside]: [i32; 2],
    ) -> Self {
        let (nowhere, later) = (i32x8::splat(simd, NOWHERE), i32x8::splat(simd, inside));
        Self {
            scoring,
            set,
            starts: [i32x8::splat(simd, at_edge).slide::<7>(later), later],
            is_plain: at_edge == NOWHERE && scoring.long_gap.is_none(),
            above_left: i32x8::splat(simd, above_left),
            from_left: nowhere,
            long_from_left: nowhere,
            highest: nowhere,
        }
    }

    #[inline(always)]
    pub fn highest(&self) -> i32 {
        self.highest.reduce_max()
    }

    /// Gives the higher of the last column's scores in this row and in the one above.
    #[inline(always)]
    pub fn fill(&mut self, columns: &mut [Columns], cells: &mut [Chunk]) -> i32 {
        if self.is_plain {
            self.fill_as::<true>(columns, cells)
        } else {
            self.fill_as::<false>(columns, cells)
        }
        self.above_left[LANES - 1].max(cells[cells.len() - 1][LANES - 1])
    }

    #[inline(always)]
    fn fill_as<const PLAIN: bool>(&mut self, columns: &mut [Columns], cells: &mut [Chunk]) {
        let (simd, &Scoring { penalty, open, extend, long_gap, .. }) =
            (self.highest.simd, self.scoring);
        let (hit, penalty) =
            (i32x8::splat(simd, self.scoring.hit(self.set)), i32x8::splat(simd, penalty));
        let ramp = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) * extend;
        let (opening, long_gap) = (ramp + open, long_gap.unwrap_or(1 << 28));
        for (columns, cells) in columns.iter_mut().zip(cells) {
            let (above, gapped) =
                (i32x8::load_array(simd, columns.h), i32x8::load_array(simd, columns.gapped));
            let differs = (i32x8::load_array(simd, columns.sets) & i32::from(self.set)).simd_eq(0);
            let scores = differs.select(penalty, i32x8::load_array(simd, columns.hits).min(hit));
            let mut h = (self.above_left.slide::<7>(above) + scores).max(gapped);
            if !PLAIN {
                let long_gapped = i32x8::load_array(simd, columns.long_gapped);
                h = h.max(long_gapped).max(self.starts[0]);
                self.starts[0] = self.starts[1];
                let scanned = scan(h);
                h = h.max(scanned.max(self.long_from_left) - long_gap);
                self.long_from_left =
                    self.long_from_left.max(i32x8::splat(simd, scanned[LANES - 1]));
                columns.long_gapped = long_gapped.max(h - long_gap).to_array();
            }
            let scanned = scan(h + ramp);
            h = h.max(scanned.max(self.from_left) - opening);
            self.from_left =
                self.from_left.max(i32x8::splat(simd, scanned[LANES - 1])) - LANES as i32 * extend;
            columns.gapped = (gapped.max(h - open) - extend).to_array();
            (columns.h, *cells) = (h.to_array(), h.to_array());
            (self.above_left, self.highest) = (above, self.highest.max(h));
        }
    }
}

/// Each lane's maximum with those before it.
#[inline(always)]
fn scan<S: Simd>(mut values: i32x8<S>) -> i32x8<S> {
    let nowhere = i32x8::splat(values.simd, NOWHERE);
    values = values.max(nowhere.slide::<7>(values));
    values = values.max(nowhere.slide::<6>(values));
    values.max(nowhere.slide::<4>(values))
}
