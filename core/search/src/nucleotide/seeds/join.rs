//! Looks up one side's words in the other's table, and filters the seeds on the CPU (phases 2 and
//! 3).
//!
//! Every test treats both sides alike, so it makes no difference which of them is in the table.

use std::{ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch, i8x32, i16x16, prelude::*, u16x16, u32x8};
use seqlark_engine::{
    bits::ones,
    prefetch::{prefetch, read_through},
};

use super::{
    BYTES_PER_SEED,
    scatter::{Scattered, ShortWord},
    set::{Seed, SeedSet},
    shape::{Shape, WINDOW_BEFORE},
    sites::Sites,
    table::{LANES, Subtable, Table},
};
use crate::nucleotide::{anchors::Anchor, packed::differences};

/// For each subtable, this many positions are scattered at a time.
const POSITIONS_PER_SUBTABLE: usize = 1 << 14;

/// With this many similar entries at a time, their positions are fetched before they are read.
const KEPT_TOGETHER: usize = 1024;

/// Few false seeds have flanks with so few mismatches.
const MAX_SURE_MISMATCHES: u32 = 4;

/// In a mask of entries, this bit says that the bucket has more than [`LANES`].
const MORE: u32 = 1;

/// For each number of entries, this has their bits in a mask. [`entry_of_bit`] gives the layout.
const ENTRY_BITS: [u32; LANES + 2] = {
    let (mut masks, mut entry) = ([0; LANES + 2], 0);
    while entry < LANES {
        masks[entry + 1] = masks[entry] | 2 << (4 * (entry % 8) + 2 * (entry / 8));
        entry += 1;
    }
    masks[LANES + 1] = masks[LANES] | MORE;
    masks
};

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
    scattered: Vec<Scattered>,
    near: Vec<Near>,
    doubtful: Vec<Seed>,
    seeds: Vec<Seed>,
    set: SeedSet,
}

/// Pairs a scanned word with an entry of a subtable whose flanks are similar.
#[derive(Clone, Copy)]
struct Near {
    /// This indexes the scattered words.
    word: u32,
    entry: u32,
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

    /// Holds at most `limit` words at a time, and returns `None` if the seeds need more memory
    /// than as many would on the GPU.
    pub fn anchors(
        &self,
        level: Level,
        positions: Range<usize>,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Option<JoinResult> {
        let mut joined = JoinResult::default();
        let Scratch { scattered, near, doubtful, seeds, set } = scratch;
        set.clear();
        let step = positions.len().div_ceil(
            positions
                .len()
                .div_ceil(limit.clamp(1, POSITIONS_PER_SUBTABLE * self.table.subtables.len())),
        );
        let mut before = 0;
        for start in positions.clone().step_by(step) {
            self.table.layout.scatter(
                &self.scanned,
                start..positions.end.min(start + step),
                scattered,
            );
            for (scanned, subtable) in scattered.iter().zip(&self.table.subtables) {
                let words = &scanned.words[..];
                if self.table.subtables.len() > 1 {
                    read_through(&subtable.starts, words.len(), |&start| start);
                    read_through(&subtable.flanks, words.len(), |&flanks| flanks);
                    // This subtable will have about as many similar entries as the last.
                    read_through(&subtable.positions, (joined.flanked - before) as usize, |&at| at);
                }
                before = joined.flanked;
                let mut done = 0;
                while done < words.len() {
                    dispatch!(level, simd => {
                        near.clear();
                        while done < words.len() && near.len() < KEPT_TOGETHER {
                            joined.returned += self.look_up(simd, words, &mut done, subtable, near);
                        }
                        set.extend(self.keep(scanned, subtable, near, doubtful, seeds));
                    });
                    joined.flanked += near.len() as u64;
                    if set.memory() / BYTES_PER_SEED > limit {
                        return None;
                    }
                }
            }
        }
        let sides = self.sides().map(|sites| &*sites.packed);
        joined.anchors = dispatch!(level, _simd => set.anchors(sides, #[inline(always)] |seed| self.passes(seed)));
        Some(joined)
    }

    /// Looks up some of the words past `done`, adds the entries with similar flanks to `near`, and returns
    /// the number of all their entries.
    #[inline(always)]
    fn look_up<S: Simd>(
        &self,
        simd: S,
        words: &[ShortWord],
        done: &mut usize,
        subtable: &Subtable,
        near: &mut Vec<Near>,
    ) -> u64 {
        const MASKS: usize = 4;
        const TOGETHER: usize = 64 * MASKS;
        const ENOUGH: usize = 1 << 14;
        let (layout, test) = (self.table.layout, FlankTest::new(simd, self.scanned.shape));
        let (before, words) = (*done, &words[*done..]);
        let (starts, flanks, some) =
            (&subtable.starts[..], &subtable.flanks[..], &words[..words.len().min(TOGETHER)]);
        // The first two loops store at fixed places, so that no load waits to learn where a store
        // goes. Each prefetches what the next will read.
        let (mut buckets, mut occupied) = ([[[0; 2]; 64]; MASKS], [0u64; MASKS]);
        for (number, (some, buckets)) in some.chunks(64).zip(&mut buckets).enumerate() {
            let mut mask = 0;
            for (place, (word, bucket)) in some.iter().zip(buckets).enumerate() {
                prefetch(words, 64 * number + place + TOGETHER);
                let bounds = &starts[word.bucket(layout)..][..2];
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
                let first = test.alike(flanks, entry..end, some[place].flanks());
                firsts[number][place] = first;
                mask |= u64::from(first != 0) << place;
                returned += u64::from(end - entry);
            }
            open[number] = mask;
        }
        let open =
            (0..MASKS).flat_map(|number| ones(open[number]).map(move |place| (number, place)));
        for (number, place) in open {
            let (index, [mut entry, end]) = (64 * number + place, buckets[number][place]);
            let mut lanes = firsts[number][place];
            prefetch(&subtable.positions, entry as usize);
            loop {
                for bit in ones((lanes & !MORE).into()) {
                    near.push(Near {
                        word: (before + index) as u32,
                        entry: entry + entry_of_bit(bit as u32),
                    });
                }
                if lanes & MORE == 0 {
                    break;
                }
                entry += LANES as u32;
                lanes = test.alike(flanks, entry..end, some[index].flanks());
            }
            // A repeat's words could each bring the whole table, so the rest wait for the next call.
            if near.len() >= ENOUGH {
                *done += index + 1;
                let rest = buckets.as_flattened()[index + 1..].iter();
                return returned - rest.map(|&[start, end]| u64::from(end - start)).sum::<u64>();
            }
        }
        *done += some.len();
        returned
    }

    /// Seeds whose flanks are nearly the same are mostly duplicates, which need no gapless test once
    /// they are merged. The others are mostly false, and are tested before they take memory.
    #[inline(always)]
    fn keep<'s>(
        &self,
        Scattered { words, segments }: &Scattered,
        subtable: &Subtable,
        near: &[Near],
        doubtful: &mut Vec<Seed>,
        seeds: &'s mut Vec<Seed>,
    ) -> &'s [Seed] {
        let (mut sure, mut count) = (0, 0);
        seeds.resize(seeds.len().max(near.len()), Seed::default());
        doubtful.resize(doubtful.len().max(near.len()), Seed::default());
        let first = near.first().map_or(0, |near| near.word);
        let mut segment = segments.partition_point(|segment| segment.end <= first);
        for &Near { word, entry } in near {
            while segments[segment].end <= word {
                segment += 1;
            }
            let word = words[word as usize];
            let (position, flanks) =
                (word.position(self.table.layout, segments[segment]), word.flanks());
            let seed = Seed::new(self.ordered([position, subtable.positions[entry as usize]]));
            let changed = flanks ^ subtable.flanks[entry as usize];
            let is_sure = ((changed | changed >> 16) as u16).count_ones() <= MAX_SURE_MISMATCHES;
            (seeds[sure], doubtful[count]) = (seed, seed);
            (sure, count) = (sure + usize::from(is_sure), count + usize::from(!is_sure));
        }
        for seed in &doubtful[..count] {
            for (side, position) in self.sides().into_iter().zip(seed.positions()) {
                side.packed.prefetch_window(position as usize - WINDOW_BEFORE);
            }
        }
        for &seed in &doubtful[..count] {
            seeds[sure] = seed;
            sure += usize::from(self.passes(seed));
        }
        &seeds[..sure]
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

struct FlankTest<S: Simd> {
    simd: S,
    too_many: i16x16<S>,
}

impl<S: Simd> FlankTest<S> {
    #[inline(always)]
    fn new(simd: S, shape: Shape) -> Self {
        let too_many = i16x16::splat(simd, shape.flank_mismatches as i16 + 1);
        Self { simd, too_many }
    }

    /// Gives a mask of those of the first entries whose flanks have few enough mismatches.
    #[inline(always)]
    fn alike(&self, flanks: &[u32], entries: Range<u32>, probe: u32) -> u32 {
        let (first, second) = flanks[entries.start as usize..][..LANES].split_at(LANES / 2);
        let first = u32x8::from_slice(self.simd, first) ^ probe;
        let second = u32x8::from_slice(self.simd, second) ^ probe;
        let changed = (first | first >> 16) & 0xffff | (second | second << 16) & 0xffff_0000;
        let changed: u16x16<S> = changed.bitcast();
        let mismatches: i16x16<S> = changed.count_ones().cast_signed();
        let signs: i8x32<S> = (mismatches - self.too_many).bitcast();
        let count = (entries.end - entries.start).min(LANES as u32 + 1);
        (signs.simd_lt(0).to_bitmask() as u32 | MORE) & ENTRY_BITS[count as usize]
    }
}

/// A mask has a bit for each byte of the counts, in which entries 0 to 7 alternate with 8 to 15.
#[inline(always)]
fn entry_of_bit(bit: u32) -> u32 {
    bit / 4 + (bit & 2) * 4
}
