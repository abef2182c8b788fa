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
    let [left, right] = out;
    for lane in 0..16 {
        let [low, high] =
            [around(subjects, places.get(lane)), around(subjects, places.get(lane + 16))];
        for (rows, from) in [(&mut *left, 0), (&mut *right, FLANK + WORD)] {
            let low = u8x16::from_slice(simd, &low[from..from + FLANK]);
            rows[lane] = low.combine(u8x16::from_slice(simd, &high[from..from + FLANK]));
        }
    }
    for rows in [left, right] {
        *rows = shuffled(shuffled(shuffled(shuffled(*rows))));
    }
}

#[inline(always)]
fn around<'a>(subjects: &'a [u8], place: Option<&u32>) -> &'a [u8] {
    let start = place.map_or(0, |&place| place as usize - FLANK);
    &subjects[start..start + 2 * FLANK + WORD]
}

/// A perfect shuffle of the 16 by 16 bytes in each half. Four make a transposition.
#[inline(always)]
fn shuffled<S: Simd>(rows: [u8x32<S>; 16]) -> [u8x32<S>; 16] {
    let mut out = rows;
    for row in 0..8 {
        [out[2 * row], out[2 * row + 1]] = zip_halves(rows[row], rows[row + 8]);
    }
    out
}

/// Interleaves each half of `a` with the same half of `b`: the first bytes, and the last.
#[inline(always)]
fn zip_halves<S: Simd>(a: u8x32<S>, b: u8x32<S>) -> [u8x32<S>; 2] {
    // AVX2 does both halves in one instruction, which the compiler does not find.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.token().level().as_avx2() {
        use std::arch::x86_64::{_mm256_unpackhi_epi8, _mm256_unpacklo_epi8};

        use fearless_simd::Avx2;
        fearless_simd::kernel!(
            #[inline(always)]
            fn zip(avx2: Avx2, a: u8x32<Avx2>, b: u8x32<Avx2>) -> [u8x32<Avx2>; 2] {
                let (a, b) = (a.into(), b.into());
                [
                    _mm256_unpacklo_epi8(a, b).simd_into(avx2),
                    _mm256_unpackhi_epi8(a, b).simd_into(avx2),
                ]
            }
        );
        let [low, high] = zip(avx2, (*a).simd_into(avx2), (*b).simd_into(avx2));
        return [(*low).simd_into(a.token()), (*high).simd_into(a.token())];
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    [
        a_low.zip_low(b_low).combine(a_high.zip_low(b_high)),
        a_low.zip_high(b_low).combine(a_high.zip_high(b_high)),
    ]
}
