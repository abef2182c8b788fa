//! Looks up one side's words in the other's table, and filters the seeds on the CPU (phases 2 and
//! 3).
//!
//! Every test treats both sides alike, so it makes no difference which of them is in the table.

use std::{ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch, i16x16, prelude::*, u16x16, u32x8};
use seqlark_engine::{
    bits::ones,
    prefetch::{prefetch, read_through},
};

use super::{
    shape::{FLANK, WINDOW_BEFORE},
    sites::{Sites, Word},
    table::{LANES, Subtable, Table},
};
use crate::nucleotide::{
    anchors::{self, Anchor, Seed},
    packed::differences,
};

/// For each subtable, this many positions are scattered at a time.
const POSITIONS_PER_SUBTABLE: usize = 1 << 14;

pub struct Join {
    pub table: Arc<Table>,
    pub scanned: Arc<Sites>,
    pub scans_queries: bool,
    /// For each 64 positions of the queries, this is the gain that a seed needs.
    pub min_gains: Arc<[u8]>,
}

#[derive(Default, Debug, PartialEq, Eq)]
pub struct JoinResult {
    /// This counts the entries that the look-ups returned.
    pub returned: u64,
    /// This counts the entries whose flanks were similar enough.
    pub flanked: u64,
    pub anchors: Vec<Anchor>,
}

/// These buffers are reused from call to call.
#[derive(Default)]
pub struct Scratch {
    scattered: Vec<Vec<Word>>,
    /// Each item is a scanned position and an entry of a subtable.
    near: Vec<[u32; 2]>,
    seeds: Vec<Seed>,
    spare: Vec<Seed>,
}

impl Join {
    /// Returns the sites of the queries and of the subjects.
    pub fn sides(&self) -> [&Sites; 2] {
        self.ordered([&*self.scanned, &*self.table.sites])
    }

    /// Reorders a pair from scanned and indexed to queries and subjects.
    #[inline(always)]
    pub fn ordered<T>(&self, [scanned, indexed]: [T; 2]) -> [T; 2] {
        if self.scans_queries { [scanned, indexed] } else { [indexed, scanned] }
    }

    /// Holds at most `limit` words at a time, and returns `None` if there are more seeds than that.
    pub fn anchors(
        &self,
        level: Level,
        positions: Range<usize>,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Option<JoinResult> {
        let mut joined = JoinResult::default();
        let Scratch { scattered, near, seeds, spare } = scratch;
        seeds.clear();
        let step = positions.len().div_ceil(
            positions
                .len()
                .div_ceil(limit.clamp(1, POSITIONS_PER_SUBTABLE * self.table.subtables.len())),
        );
        for start in positions.clone().step_by(step) {
            self.table.layout.scatter(
                &self.scanned,
                start..positions.end.min(start + step),
                scattered,
            );
            for (words, subtable) in scattered.iter().zip(&self.table.subtables) {
                if self.table.subtables.len() > 1 {
                    read_through(&subtable.starts, words.len(), |&start| start);
                    read_through(&subtable.flanks, words.len(), |&flanks| flanks);
                }
                let mut words = &words[..];
                while !words.is_empty() {
                    dispatch!(level, simd => {
                        joined.returned += self.look_up(simd, &mut words, subtable, near);
                        self.keep(subtable, near, seeds);
                    });
                    joined.flanked += near.len() as u64;
                    if seeds.len() > limit {
                        return None;
                    }
                }
            }
        }
        let sides = self.sides().map(|sites| &*sites.packed);
        joined.anchors = dispatch!(level, _simd => anchors::of_seeds(seeds, spare, sides, #[inline(always)] |seed| self.passes(seed)));
        Some(joined)
    }

    /// Looks up some of the words, leaves the entries with similar flanks in `near`, and returns
    /// the number of all their entries.
    #[inline(always)]
    fn look_up<S: Simd>(
        &self,
        simd: S,
        words: &mut &[Word],
        subtable: &Subtable,
        near: &mut Vec<[u32; 2]>,
    ) -> u64 {
        const MASKS: usize = 4;
        const TOGETHER: usize = 64 * MASKS;
        const ENOUGH: usize = 1 << 14;
        let (layout, too_many) =
            (self.table.layout, self.scanned.shape.flank_mismatches as i32 + 1);
        let (starts, flanks, some) =
            (&subtable.starts[..], &subtable.flanks[..], &words[..words.len().min(TOGETHER)]);
        // The first two loops store at fixed places, so that no load waits to learn where a store
        // goes. Each prefetches what the next will read.
        let (mut buckets, mut occupied) = ([[[0; 2]; 64]; MASKS], [0u64; MASKS]);
        for (number, (some, buckets)) in some.chunks(64).zip(&mut buckets).enumerate() {
            let mut mask = 0;
            for (place, (word, bucket)) in some.iter().zip(buckets).enumerate() {
                prefetch(words, 64 * number + place + TOGETHER);
                let bounds = &starts[layout.bucket(word.hash)..][..2];
                prefetch(flanks, bounds[0] as usize);
                mask |= u64::from(bounds[0] < bounds[1]) << place;
                *bucket = [bounds[0], bounds[1]];
            }
            occupied[number] = mask;
        }
        let (mut open, mut firsts, mut returned) = ([0u64; MASKS], [[0; 64]; MASKS], 0);
        for (number, some) in some.chunks(64).enumerate().take(MASKS) {
            let mut mask = 0;
            for place in ones(occupied[number]) {
                let [entry, end] = buckets[number][place];
                let first = alike(simd, flanks, entry..end, some[place].flanks, too_many);
                firsts[number][place] = first;
                mask |= u64::from((first != 0) | (end - entry > LANES as u32)) << place;
                returned += u64::from(end - entry);
            }
            open[number] = mask;
        }
        near.clear();
        let open =
            (0..MASKS).flat_map(|number| ones(open[number]).map(move |place| (number, place)));
        for (number, place) in open {
            let (word, [mut entry, end]) = (some[64 * number + place], buckets[number][place]);
            let mut lanes = firsts[number][place];
            prefetch(&subtable.positions, entry as usize);
            loop {
                while lanes != 0 {
                    near.push([word.position, entry + lanes.trailing_zeros()]);
                    lanes &= lanes - 1;
                }
                entry += LANES as u32;
                if entry >= end {
                    break;
                }
                lanes = alike(simd, flanks, entry..end, word.flanks, too_many);
            }
            // A repeat's words could each bring the whole table, so the rest wait for the next call.
            if near.len() >= ENOUGH {
                let (done, rest) =
                    some.split_at(some.partition_point(|w| w.position <= word.position));
                let entries = rest.iter().map(|word| self.table.positions(*word).len() as u64);
                *words = &words[done.len()..];
                return returned - entries.sum::<u64>();
            }
        }
        *words = &words[some.len()..];
        returned
    }

    /// Most seeds that pass a test of their flanks are duplicates, which need no gapless test once
    /// they are sorted. Without that test, most are false, and are dropped here.
    #[inline(always)]
    fn keep(&self, subtable: &Subtable, near: &[[u32; 2]], seeds: &mut Vec<Seed>) {
        let all = near.iter().map(|&[probe, entry]| {
            Seed::new(self.ordered([probe, subtable.positions[entry as usize]]))
        });
        if self.scanned.shape.flank_mismatches < 2 * FLANK as u32 {
            return seeds.extend(all);
        }
        for seed in all {
            if self.passes(seed) {
                seeds.push(seed);
            }
        }
    }

    #[inline(always)]
    fn passes(&self, seed: Seed) -> bool {
        let ([queries, subjects], [query, subject]) =
            (self.sides(), seed.positions().map(|at| at as usize));
        let window = differences(
            queries.packed.window(query - WINDOW_BEFORE),
            subjects.packed.window(subject - WINDOW_BEFORE),
        );
        self.scanned
            .shape
            .gain(window)
            .is_some_and(|gain| gain >= self.min_gains[query / 64].into())
    }
}

/// Sets a bit for each of the first entries whose flanks have few enough mismatches.
#[inline(always)]
fn alike<S: Simd>(simd: S, flanks: &[u32], entries: Range<u32>, probe: u32, too_many: i32) -> u32 {
    let (first, second) = flanks[entries.start as usize..][..LANES].split_at(LANES / 2);
    let (first, second) =
        (u32x8::from_slice(simd, first) ^ probe, u32x8::from_slice(simd, second) ^ probe);
    let (first, second): (u16x16<S>, u16x16<S>) = (first.bitcast(), second.bitcast());
    let changed = first.unzip_low(second) | first.unzip_high(second);
    let mismatches: i16x16<S> = changed.count_ones().cast_signed();
    mismatches.simd_lt(too_many as i16).to_bitmask() as u32
        & ((1 << (entries.end - entries.start).min(LANES as u32)) - 1)
}
