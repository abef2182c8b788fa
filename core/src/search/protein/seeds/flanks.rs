//! Extends every hit of one word by 16 letters each way, without gaps, for 32 subject places at once.
//!
//! The letters around the subjects' places are transposed, so that a vector holds one offset of all
//! 32. A query place then costs a shuffle and a saturating addition for each offset. Both flanks are
//! read toward the word and never fall below zero, so each ends as its best extension.

use fearless_simd::{i8x16, i8x32, prelude::*, u8x16, u8x32};

use super::words::{Seed, WORD};
use crate::formats::sequences::letters::CODES;

pub const FLANK: usize = 16;
const LANES: usize = 32;
/// The vectors of places that are transposed at a time. They stay in the first cache.
const VECTORS: usize = 12;

/// The letters of 32 places, by offset: the left flank, and then the right.
type Transposed<S> = [[u8x32<S>; FLANK]; 2];

pub struct Flanks<'a, S: Simd> {
    simd: S,
    /// Class scores, 16 for each query letter. No byte, doubled, indexes past the end.
    tables: [i8; 2 * 256 + 16],
    /// The joined queries, each letter times 8.
    queries: &'a [u8],
    /// The joined subjects, as classes.
    subjects: &'a [u8],
    transposed: Vec<Transposed<S>>,
}

/// What [`Flanks::new`] wants of a query's letter.
pub fn table_offset(letter: u8) -> u8 {
    8 * letter
}

impl<'a, S: Simd> Flanks<'a, S> {
    pub fn new(simd: S, scores: &[[i8; 16]; CODES], queries: &'a [u8], subjects: &'a [u8]) -> Self {
        let mut tables = [0; 2 * 256 + 16];
        tables[..16 * CODES].copy_from_slice(scores.as_flattened());
        let transposed = vec![[[u8x32::splat(simd, 0); FLANK]; 2]; VECTORS];
        Self { simd, tables, queries, subjects, transposed }
    }

    /// Appends each seed and place whose flanks make up what the seed is missing, with the surplus.
    #[inline(always)]
    pub fn extend(&mut self, seeds: &[Seed], places: &[u32], found: &mut Vec<(u32, u32, u8)>) {
        for places in places.chunks(LANES * VECTORS) {
            for (transposed, places) in self.transposed.iter_mut().zip(places.chunks(LANES)) {
                transpose(self.simd, self.subjects, places, transposed);
            }
            let vectors = &self.transposed[..places.len().div_ceil(LANES)];
            let (pairs, odd) = vectors.as_chunks::<2>();
            for seed in seeds {
                let start = seed.position as usize - FLANK;
                let Some(around) = self.queries[start..].first_chunk() else { continue };
                for (pair, places) in pairs.iter().zip(places.chunks(2 * LANES)) {
                    let [low, high] = self.sums(around, pair);
                    report(seed, low, places, found);
                    report(seed, high, &places[LANES..], found);
                }
                if let Some(odd) = odd.first_chunk::<1>() {
                    let [sums] = self.sums(around, odd);
                    report(seed, sums, &places[2 * LANES * pairs.len()..], found);
                }
            }
        }
    }

    #[inline(always)]
    fn sums<const N: usize>(
        &self,
        query: &[u8; 2 * FLANK + WORD],
        subjects: &[Transposed<S>; N],
    ) -> [u8x32<S>; N] {
        let mut flanks = [[i8x32::splat(self.simd, i8::MIN); 2]; N];
        for step in 0..FLANK {
            let (left, right) =
                (self.table(query[step]), self.table(query[2 * FLANK + WORD - 1 - step]));
            for (sums, letters) in flanks.iter_mut().zip(subjects) {
                sums[0] = sums[0].saturating_add(left.swizzle_dyn_within_blocks(letters[0][step]));
                let letters = letters[1][FLANK - 1 - step];
                sums[1] = sums[1].saturating_add(right.swizzle_dyn_within_blocks(letters));
            }
        }
        let mut sums = [u8x32::splat(self.simd, 0); N];
        for (sum, [left, right]) in sums.iter_mut().zip(flanks) {
            *sum =
                (left ^ i8::MIN).cast_unsigned().saturating_add((right ^ i8::MIN).cast_unsigned());
        }
        sums
    }

    #[inline(always)]
    fn table(&self, offset: u8) -> i8x32<S> {
        let start = 2 * usize::from(offset);
        i8x32::block_splat(i8x16::from_slice(self.simd, &self.tables[start..start + 16]))
    }
}

#[inline(always)]
fn report<S: Simd>(seed: &Seed, sums: u8x32<S>, places: &[u32], found: &mut Vec<(u32, u32, u8)>) {
    for lane in crate::bits::ones(sums.simd_ge(seed.missing).to_bitmask()) {
        if let Some(&place) = places.get(lane) {
            found.push((seed.position, place, sums[lane] - seed.missing));
        }
    }
}

/// Lanes beyond the places get the padding that the subjects start with.
#[inline(always)]
fn transpose<S: Simd>(simd: S, subjects: &[u8], places: &[u32], out: &mut Transposed<S>) {
    let mut all = [FLANK as u32; LANES];
    all[..places.len()].copy_from_slice(places);
    for (out, from) in out.iter_mut().zip([0, FLANK + WORD]) {
        let mut rows = *out;
        for (lane, row) in rows.iter_mut().enumerate() {
            let (low, high) =
                (all[lane] as usize + from - FLANK, all[lane + 16] as usize + from - FLANK);
            let low = u8x16::from_slice(simd, &subjects[low..low + FLANK]);
            *row = low.combine(u8x16::from_slice(simd, &subjects[high..high + FLANK]));
        }
        *out = shuffled(shuffled(shuffled(shuffled(rows))));
    }
}

/// A perfect shuffle of the 16 by 16 bytes in each half. Four make a transposition.
#[inline(always)]
fn shuffled<S: Simd>(rows: [u8x32<S>; 16]) -> [u8x32<S>; 16] {
    let mut out = rows;
    for row in 0..8 {
        let ((a_low, a_high), (b_low, b_high)) = (rows[row].split(), rows[row + 8].split());
        out[2 * row] = a_low.zip_low(b_low).combine(a_high.zip_low(b_high));
        out[2 * row + 1] = a_low.zip_high(b_low).combine(a_high.zip_high(b_high));
    }
    out
}
