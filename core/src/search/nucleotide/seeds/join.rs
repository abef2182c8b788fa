//! Phases 2 and 3 on the CPU: looks up one side's words in the other's table, and tests the seeds.
//!
//! Every test treats both sides alike, so it makes no difference which of them is in the table.

use std::{ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch, prelude::*, u32x8};

use super::{
    shape::LEAD,
    sites::{Sites, Word},
    table::{LANES, Shard, Table},
};
use crate::search::nucleotide::packed::differences;

/// The positions that are dealt at a time, for each shard.
const POSITIONS_PER_SHARD: usize = 4096;

/// Seeds are tested this many at a time, so that their loads overlap.
const TESTED_TOGETHER: usize = 1024;

pub struct Join {
    pub table: Arc<Table>,
    pub scanned: Arc<Sites>,
    pub scans_queries: bool,
    /// For each 64 positions of the queries, the least gain that a seed there needs.
    pub least_gains: Arc<[u8]>,
}

/// A position in the queries, and one in the subjects.
pub type Seed = [u32; 2];

#[derive(Default, Debug, PartialEq, Eq)]
pub struct Passed {
    /// The entries that the look-ups returned.
    pub returned: u64,
    /// Those whose flanks were alike enough.
    pub flanked: u64,
    /// Those that passed the gapless test, in any order.
    pub seeds: Vec<Seed>,
}

impl Join {
    /// The queries' sites and the subjects'.
    pub fn sides(&self) -> [&Sites; 2] {
        self.ordered([&*self.scanned, &*self.table.sites])
    }

    /// From the scanned side's and the tabled one's to the queries' and the subjects'.
    #[inline(always)]
    pub fn ordered<T>(&self, [scanned, tabled]: [T; 2]) -> [T; 2] {
        if self.scans_queries { [scanned, tabled] } else { [tabled, scanned] }
    }

    /// `None` if more than `most` seeds pass.
    pub fn seeds(&self, level: Level, positions: Range<usize>, most: usize) -> Option<Passed> {
        let (mut passed, mut shards, mut near) = (Passed::default(), Vec::new(), Vec::new());
        let step = POSITIONS_PER_SHARD * self.table.shards.len();
        for start in positions.clone().step_by(step) {
            let some = start..positions.end.min(start + step);
            self.table.layout.deal(&self.scanned, some, &mut shards);
            for (words, shard) in shards.iter().zip(&self.table.shards) {
                dispatch!(level, simd => self.look_up(simd, words, shard, &mut near, &mut passed, most))?;
            }
        }
        Some(passed)
    }

    /// `near` is scratch space, for a scanned position and an entry.
    #[inline(always)]
    fn look_up<S: Simd>(
        &self,
        simd: S,
        words: &[Word],
        shard: &Shard,
        near: &mut Vec<[u32; 2]>,
        passed: &mut Passed,
        most: usize,
    ) -> Option<()> {
        let (layout, allowed) = (self.table.layout, self.scanned.shape.flank_mismatches);
        let mut occupied = [(Word::default(), 0, 0); 256];
        for words in words.chunks(occupied.len()) {
            // Without branches, many buckets are fetched at once.
            let mut count = 0;
            for &word in words {
                let bounds = &shard.starts[layout.bucket(word.hash)..][..2];
                occupied[count % 256] = (word, bounds[0], bounds[1]);
                count += usize::from(bounds[0] < bounds[1]);
            }
            for &(word, mut entry, end) in &occupied[..count] {
                passed.returned += u64::from(end - entry);
                while entry < end {
                    let flanks = &shard.flanks[entry as usize..][..LANES];
                    let changed = u32x8::from_slice(simd, flanks) ^ word.flanks;
                    let mismatches = (changed >> 16 | changed & 0xffff).count_ones().cast_signed();
                    let mut alike = mismatches.simd_lt(allowed as i32 + 1).to_bitmask();
                    alike &= (1 << (end - entry).min(LANES as u32)) - 1;
                    while alike != 0 {
                        near.push([word.position, entry + alike.trailing_zeros()]);
                        alike &= alike - 1;
                    }
                    entry += LANES as u32;
                }
                if near.len() >= TESTED_TOGETHER {
                    self.test(shard, near, passed, most)?;
                }
            }
        }
        self.test(shard, near, passed, most)
    }

    #[inline(always)]
    fn test(
        &self,
        shard: &Shard,
        near: &mut Vec<[u32; 2]>,
        passed: &mut Passed,
        most: usize,
    ) -> Option<()> {
        let ([queries, subjects], shape) = (self.sides(), self.scanned.shape);
        passed.flanked += near.len() as u64;
        for seed in near.iter_mut() {
            *seed = self.ordered([seed[0], shard.positions[seed[1] as usize]]);
        }
        let mut windows = [0; 64];
        for seeds in near.chunks(windows.len()) {
            for (window, &[query, subject]) in windows.iter_mut().zip(seeds) {
                let ours = queries.packed.window(query as usize - LEAD);
                *window = differences(ours, subjects.packed.window(subject as usize - LEAD));
            }
            for (&window, &seed) in windows.iter().zip(seeds) {
                let least = self.least_gains[seed[0] as usize / 64];
                if shape.gain(window).is_some_and(|gain| gain >= least.into()) {
                    passed.seeds.push(seed);
                }
            }
        }
        near.clear();
        (passed.seeds.len() <= most).then_some(())
    }
}
