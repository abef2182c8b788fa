//! Marks the positions where a seed may start, and hashes their words.

use std::{ops::Range, sync::Arc};

use fearless_simd::{prelude::*, u32x8};

use super::{
    hash::Hasher,
    shape::{FLANK, Shape},
};
use crate::nucleotide::packed::{Packed, UNKNOWN};

#[derive(Clone, Copy, Default)]
pub struct Word {
    pub hash: u32,
    /// The low half has the first plane's bits before and after the seed, and the high half the
    /// second plane's.
    pub flanks: u32,
    pub position: u32,
}

pub struct Sites {
    pub packed: Arc<Packed>,
    pub shape: Shape,
    pub(super) hasher: Hasher,
    /// There is one bit for each position.
    pub bits: Vec<u64>,
}

impl Sites {
    /// No seed spans an unknown base, or more of a masked stretch than it has free bases.
    pub fn new(
        packed: Arc<Packed>,
        shape: Shape,
        stride: usize,
        masked: impl IntoIterator<Item = Range<usize>>,
    ) -> Self {
        let mut bits: Vec<_> = packed.words.iter().map(|planes| planes[UNKNOWN]).collect();
        let every_stride = (0..64).step_by(stride).fold(0u64, |bits, bit| bits | 1 << bit);
        for word in 0..bits.len() {
            let next = bits.get(word + 1).copied().unwrap_or(!0);
            let (mut blocked, mut reach) = (u128::from(next) << 64 | u128::from(bits[word]), 1);
            while reach < shape.span() {
                let step = reach.min(shape.span() - reach);
                (blocked, reach) = (blocked | blocked >> step, reach + step);
            }
            bits[word] = !blocked as u64;
            if shape.pyrimidines > 0 && bits[word] != 0 {
                // The words past the last sequence have no seeds, so there is a next one.
                let plane =
                    u128::from(packed.words[word + 1][0]) << 64 | u128::from(packed.words[word][0]);
                bits[word] &= (1..=shape.pyrimidines)
                    .fold(!plane, |starts, next| starts & plane >> next)
                    as u64;
            }
            if stride > 1 && bits[word] != 0 {
                let offset = packed.locate(64 * word as u32).1 as usize;
                bits[word] &= every_stride << (offset.next_multiple_of(stride) - offset);
            }
        }
        let free = shape.span() - shape.care.count_ones() as usize;
        for Range { start, end } in masked.into_iter().filter(|stretch| stretch.len() > free) {
            (start + free + 1 - shape.span()..end - free)
                .for_each(|at| bits[at / 64] &= !(1 << (at % 64)));
        }
        Self { packed, shape, hasher: Hasher::new(shape.care), bits }
    }

    pub fn count(&self, positions: Range<usize>) -> usize {
        let words = &self.bits[positions.start / 64..positions.end.div_ceil(64)];
        words.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    pub fn word_at(&self, position: usize) -> Option<Word> {
        (self.bits[position / 64] >> (position % 64) & 1 == 1).then(|| {
            let [low, high, _] = self.packed.window(position - FLANK);
            word(self.shape, &self.hasher, [low, high], position)
        })
    }

    /// Replaces the contents of `words` with the words at these positions.
    #[inline(always)]
    pub fn words<S: Simd>(&self, simd: S, positions: Range<usize>, words: &mut Words) {
        let (shape, mut count, capacity) = (self.shape, 0, self.count(positions.clone()));
        let hasher = self.hasher;
        words.columns().into_iter().for_each(|column| column.resize(capacity, 0));
        let [hashes, flanks, places] = words.columns().map(|column| &mut column[..capacity]);
        for first in (positions.start / 16 * 16..positions.end).step_by(16) {
            let mut bits = (self.bits[first / 64] >> (first % 64)) as u32;
            bits &= 0xffff >> (first + 16).saturating_sub(positions.end);
            bits &= !0 << positions.start.saturating_sub(first);
            if bits == 0 {
                continue;
            }
            let [low, high, _] = self.packed.window(first - FLANK);
            if bits == 0xffff {
                for offset in [0, 8] {
                    let eight = eight_words(
                        simd,
                        shape,
                        &hasher,
                        [low >> offset, high >> offset],
                        first + offset,
                    );
                    eight[0].store_slice(&mut hashes[count..count + 8]);
                    eight[1].store_slice(&mut flanks[count..count + 8]);
                    eight[2].store_slice(&mut places[count..count + 8]);
                    count += 8;
                }
                continue;
            }
            while bits != 0 {
                let offset = bits.trailing_zeros() as usize;
                let word = word(shape, &hasher, [low >> offset, high >> offset], first + offset);
                (hashes[count], flanks[count], places[count]) =
                    (word.hash, word.flanks, word.position);
                (bits, count) = (bits & (bits - 1), count + 1);
            }
        }
        words.columns().into_iter().for_each(|column| column.truncate(count));
    }
}

/// Holds each field of some words in a vector of its own.
#[derive(Default)]
pub struct Words {
    pub hashes: Vec<u32>,
    pub flanks: Vec<u32>,
    pub positions: Vec<u32>,
}

impl Words {
    fn columns(&mut self) -> [&mut Vec<u32>; 3] {
        [&mut self.hashes, &mut self.flanks, &mut self.positions]
    }
}

/// Does what [`word`] does, for eight positions in a row.
#[inline(always)]
fn eight_words<S: Simd>(
    simd: S,
    shape: Shape,
    hasher: &Hasher,
    planes: [u64; 2],
    position: usize,
) -> [u32x8<S>; 3] {
    let offsets = u32x8::from_fn(simd, |lane| lane as u32);
    let (mut hashes, mut flanks) = (u32x8::splat(simd, 0), u32x8::splat(simd, 0));
    for (number, plane) in planes.into_iter().enumerate() {
        let before = u32x8::splat(simd, plane as u32) >> offsets;
        let seed = u32x8::splat(simd, (plane >> FLANK) as u32) >> offsets;
        let after = u32x8::splat(simd, (plane >> shape.span()) as u32) >> offsets;
        hashes |= hasher.gather(seed) << (hasher.weight * number as u32);
        flanks |= ((before & 0xff) | (after & 0xff00)) << (16 * number as u32);
    }
    [hashes * hasher.multiplier, flanks, offsets + position as u32]
}

/// The planes start with the flank before the seed.
#[inline(always)]
fn word(shape: Shape, hasher: &Hasher, [low, high]: [u64; 2], position: usize) -> Word {
    let flanks = |plane: u64| (plane & 0xff | plane >> shape.span() & 0xff00) as u32;
    Word {
        hash: hasher.hash([(low >> FLANK) as u32, (high >> FLANK) as u32]),
        flanks: flanks(low) | flanks(high) << 16,
        position: position as u32,
    }
}
