//! Extends every hit of one word by 16 letters each way, without gaps, for a vector of subject places at once.
//!
//! The letters around the subjects' places are transposed, so that a vector holds one offset of them
//! all. A query place then costs a shuffle and a saturating addition for each offset. Both flanks are
//! read toward the word and never fall below zero, so each ends as its best extension.

use fearless_simd::prelude::*;
use seqlark_formats::sequences::letters::CODES;

use super::words::{Seed, WORD};
use crate::protein::joined::FLANK;

/// This many places are transposed at a time, so that they stay in the L1 cache.
const PLACES: usize = 512;
/// A seed is extended along at most this many vectors at once.
const GROUP: usize = 4;

/// Holds the letters around a vector of places, by offset: the left flank, and then the right.
type Transposed<S> = [[<S as Simd>::u8s; FLANK]; 2];

pub struct Flanks<'a, S: Simd> {
    simd: S,
    /// Each query letter has 16 class scores. No byte, doubled, indexes past the end.
    tables: [i8; 2 * 256 + 16],
    /// These are the joined queries, with each letter times 8.
    queries: &'a [u8],
    /// These are the joined subjects, as classes.
    subjects: &'a [u8],
    transposed: Vec<Transposed<S>>,
}

/// Encodes a query's letter for [`Flanks::new`].
pub fn table_offset(letter: u8) -> u8 {
    8 * letter
}

impl<'a, S: Simd> Flanks<'a, S> {
    pub fn new(simd: S, scores: &[[i8; 16]; CODES], queries: &'a [u8], subjects: &'a [u8]) -> Self {
        let mut tables = [0; 2 * 256 + 16];
        tables[..16 * CODES].copy_from_slice(scores.as_flattened());
        let transposed = vec![[[S::u8s::splat(simd, 0); FLANK]; 2]; PLACES / S::u8s::LEN];
        Self { simd, tables, queries, subjects, transposed }
    }

    /// Appends each seed and place whose flanks make up what the seed is missing, with the surplus.
    #[inline(always)]
    pub fn extend(&mut self, seeds: &[Seed], places: &[u32], found: &mut Vec<(u32, u32, u8)>) {
        let lanes = S::u8s::LEN;
        for places in places.chunks(PLACES) {
            for (transposed, places) in self.transposed.iter_mut().zip(places.chunks(lanes)) {
                transpose::<S>(self.subjects, places, transposed);
            }
            let vectors = &self.transposed[..places.len().div_ceil(lanes)];
            let (groups, rest) = vectors.as_chunks::<GROUP>();
            for (group, places) in groups.iter().zip(places.chunks(GROUP * lanes)) {
                self.extend_group::<GROUP>(seeds, group, places, found);
            }
            let places = places.get(groups.len() * GROUP * lanes..).unwrap_or_default();
            match rest {
                [] => {}
                [_] => self.extend_group::<1>(seeds, rest, places, found),
                [_, _] => self.extend_group::<2>(seeds, rest, places, found),
                _ => self.extend_group::<3>(seeds, rest, places, found),
            }
        }
    }

    /// Takes `N` vectors at once, which share the loading of each table.
    #[inline(always)]
    fn extend_group<const N: usize>(
        &self,
        seeds: &[Seed],
        vectors: &[Transposed<S>],
        places: &[u32],
        found: &mut Vec<(u32, u32, u8)>,
    ) {
        let Some(vectors) = vectors.first_chunk::<N>() else { return };
        let (pairs, rest) = seeds.as_chunks::<2>();
        for pair in pairs {
            self.extend_seeds(pair, vectors, places, found);
        }
        for seed in rest {
            self.extend_seeds(&[*seed], vectors, places, found);
        }
    }

    /// Takes `M` seeds at once, which share the loading of the subjects' letters.
    #[inline(always)]
    fn extend_seeds<const M: usize, const N: usize>(
        &self,
        seeds: &[Seed; M],
        vectors: &[Transposed<S>; N],
        places: &[u32],
        found: &mut Vec<(u32, u32, u8)>,
    ) {
        let mut queries = [&[0; 2 * FLANK + WORD]; M];
        for (query, seed) in queries.iter_mut().zip(seeds) {
            let around = self.queries[seed.position as usize - FLANK..].first_chunk();
            *query = around.expect("the joined queries end in padding");
        }
        let mut flanks = [[[S::i8s::splat(self.simd, i8::MIN); N]; M]; 2];
        for step in 0..FLANK {
            for (sums, query) in flanks[0].iter_mut().zip(queries) {
                let table = self.table(query[step]);
                for (sum, [left, _]) in sums.iter_mut().zip(vectors) {
                    *sum = sum.saturating_add(table.swizzle_dyn_within_blocks(left[step]));
                }
            }
        }
        for step in (0..FLANK).rev() {
            for (sums, query) in flanks[1].iter_mut().zip(queries) {
                let table = self.table(query[FLANK + WORD + step]);
                for (sum, [_, right]) in sums.iter_mut().zip(vectors) {
                    *sum = sum.saturating_add(table.swizzle_dyn_within_blocks(right[step]));
                }
            }
        }
        for (number, seed) in seeds.iter().enumerate() {
            let mut sums = [S::u8s::splat(self.simd, 0); N];
            let mut best = sums[0];
            for (vector, sum) in sums.iter_mut().enumerate() {
                let left = flanks[0][number][vector] ^ i8::MIN;
                let right = flanks[1][number][vector] ^ i8::MIN;
                *sum = left.cast_unsigned().saturating_add(right.cast_unsigned());
                best = best.max(*sum);
            }
            if best.simd_ge(seed.missing).any_true() {
                report::<S>(seed, &sums, places, found);
            }
        }
    }

    #[inline(always)]
    fn table(&self, offset: u8) -> S::i8s {
        let start = 2 * usize::from(offset);
        S::i8s::block_splat(SimdBase::from_slice(self.simd, &self.tables[start..start + 16]))
    }
}

#[inline(always)]
fn report<S: Simd>(seed: &Seed, sums: &[S::u8s], places: &[u32], found: &mut Vec<(u32, u32, u8)>) {
    for (sums, places) in sums.iter().zip(places.chunks(S::u8s::LEN)) {
        for lane in seqlark_engine::bits::ones(sums.simd_ge(seed.missing).to_bitmask()) {
            if let Some(&place) = places.get(lane) {
                found.push((seed.position, place, sums[lane] - seed.missing));
            }
        }
    }
}

/// Lanes beyond the places get the padding that the subjects start with.
#[inline(always)]
fn transpose<S: Simd>(subjects: &[u8], places: &[u32], out: &mut Transposed<S>) {
    // Each block of 16 lanes is a square of its own, with a row for each place.
    let [left, right] = out;
    for block in 0..S::u8s::LEN / 16 {
        for row in 0..16 {
            let start = places.get(16 * block + row).map_or(0, |&place| place as usize - FLANK);
            let around = &subjects[start..start + 2 * FLANK + WORD];
            left[row].as_mut_slice()[16 * block..][..FLANK].copy_from_slice(&around[..FLANK]);
            right[row].as_mut_slice()[16 * block..][..FLANK]
                .copy_from_slice(&around[FLANK + WORD..]);
        }
    }
    for rows in [left, right] {
        *rows = shuffled::<S>(shuffled::<S>(shuffled::<S>(shuffled::<S>(*rows))));
    }
}

/// Does a perfect shuffle of the 16 by 16 bytes in each block. Four make a transposition.
#[inline(always)]
fn shuffled<S: Simd>(rows: [S::u8s; 16]) -> [S::u8s; 16] {
    let mut out = rows;
    for row in 0..8 {
        [out[2 * row], out[2 * row + 1]] = zip_blocks::<S>(rows[row], rows[row + 8]);
    }
    out
}

/// Interleaves each block of `a` with the same block of `b`: the first bytes, and the last.
#[inline(always)]
fn zip_blocks<S: Simd>(a: S::u8s, b: S::u8s) -> [S::u8s; 2] {
    // Only x86 has several blocks, and the library has no name for its instructions on them.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        #[cfg(target_arch = "x86")]
        use std::arch::x86::*;
        #[cfg(target_arch = "x86_64")]
        use std::arch::x86_64::*;

        use fearless_simd::{Avx2, Avx512, u8x32, u8x64};
        macro_rules! zip_with {
            ($token:expr, $Set:ident, $Vector:ident, $low:ident, $high:ident) => {
                if let Some(token) = $token {
                    fearless_simd::kernel!(
                        #[inline(always)]
                        fn zip(t: $Set, a: $Vector<$Set>, b: $Vector<$Set>) -> [$Vector<$Set>; 2] {
                            let (a, b) = (a.into(), b.into());
                            [$low(a, b).simd_into(t), $high(a, b).simd_into(t)]
                        }
                    );
                    let [low, high] = zip(
                        token,
                        $Vector::from_slice(token, a.as_slice()),
                        $Vector::from_slice(token, b.as_slice()),
                    );
                    return [
                        S::u8s::from_slice(a.token(), low.as_slice()),
                        S::u8s::from_slice(a.token(), high.as_slice()),
                    ];
                }
            };
        }
        let level = a.token().level();
        zip_with!(level.as_avx512(), Avx512, u8x64, _mm512_unpacklo_epi8, _mm512_unpackhi_epi8);
        zip_with!(level.as_avx2(), Avx2, u8x32, _mm256_unpacklo_epi8, _mm256_unpackhi_epi8);
    }
    [a.zip_low(b), a.zip_high(b)]
}
