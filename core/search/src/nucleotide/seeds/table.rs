//! A hash table of one side's seeds (phase 1).
//!
//! It is divided into subtables that fit the cache. Both building and looking up first scatter the
//! words among the subtables, so that neither waits on memory for each word.

use std::{mem, ops::Range, sync::Arc};

use seqlark_engine::{Blocks, Engine, Kernel, Stage, Step, counting, error::Result};

use super::{
    scatter::{Scattered, ShortWord},
    sites::{Sites, Word},
};

/// Building the table takes at most this much for each word.
pub const BYTES_PER_WORD: u64 = 24;

/// Flanks are compared this many at a time, so a subtable has as much padding.
pub const LANES: usize = 16;

const MAX_SUBTABLES: usize = 256;
const BLOCK_POSITIONS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Layout {
    /// This many top bits of a hash choose its subtable, and this many its bucket in the whole
    /// table.
    pub subtable_bits: u32,
    pub bucket_bits: u32,
}

pub struct Subtable {
    /// This has the start of each bucket, and the end of the last. Positions ascend within a
    /// bucket.
    pub starts: Vec<u32>,
    pub flanks: Vec<u32>,
    pub positions: Vec<u32>,
    longest_bucket: usize,
}

pub struct Table {
    pub sites: Arc<Sites>,
    pub layout: Layout,
    pub subtables: Vec<Subtable>,
    pub words: usize,
    pub longest_bucket: usize,
}

impl Layout {
    /// A small table is sparse, so that most look-ups end at once.
    fn new(words: usize, weight: u32) -> Self {
        let size = words.max(1).next_power_of_two().ilog2();
        let bucket_bits = (size + 6).min(17).max(size.saturating_sub(1)).min(2 * weight);
        Self { subtable_bits: size.saturating_sub(15).min(MAX_SUBTABLES.ilog2()), bucket_bits }
    }

    /// Returns the bucket's number within its subtable.
    #[inline(always)]
    fn bucket(self, hash: u32) -> usize {
        (hash << self.subtable_bits >> (32 - self.bucket_bits + self.subtable_bits)) as usize
    }

    #[inline(always)]
    pub(super) fn subtable(self, hash: u32) -> usize {
        (u64::from(hash) >> (32 - self.subtable_bits)) as usize
    }

    /// Sorts a subtable's words into its buckets.
    fn sort(self, blocks: &[Scattered]) -> Subtable {
        let mut starts = vec![0; (1 << (self.bucket_bits - self.subtable_bits)) + 1];
        let (next, bucket) = (&mut starts[1..], |word: ShortWord| word.bucket(self));
        blocks.iter().for_each(|block| counting::count(&block.words, bucket, next));
        let longest_bucket = next.iter().max().map_or(0, |&largest| largest as usize);
        let count = counting::to_starts(next);
        let (mut flanks, mut positions) = (vec![0; count + LANES], vec![0; count]);
        for Scattered { words, segments } in blocks {
            let mut start = 0;
            for &segment in segments {
                let words =
                    &words[mem::replace(&mut start, segment.end as usize)..segment.end as usize];
                counting::place(words, bucket, next, |place, index| {
                    flanks[place] = words[index].flanks();
                    positions[place] = words[index].position(self, segment);
                });
            }
        }
        Subtable { starts, flanks, positions, longest_bucket }
    }
}

impl Table {
    pub async fn build(engine: &Engine<'_>, sites: Sites) -> Result<Self> {
        let (all, sites) = (sites.packed.positions(), Arc::new(sites));
        let words = sites.count(0..all);
        let layout = Layout::new(words, sites.shape.care.count_ones());
        let ranges = Blocks::new(async |sender| {
            for start in (0..all).step_by(BLOCK_POSITIONS) {
                sender.send(start..all.min(start + BLOCK_POSITIONS)).await;
            }
            Ok(())
        });
        let mut scattered = Vec::from_iter((0..1 << layout.subtable_bits).map(|_| Vec::new()));
        let gather = async |block: Vec<Scattered>| {
            scattered.iter_mut().zip(block).for_each(|(subtable, words)| subtable.push(words));
            Ok(())
        };
        Stage::new(engine, Scatter(Arc::clone(&sites), layout), ranges).for_each(gather).await?;
        let unsorted = Blocks::new(async |sender| {
            for subtable in &mut scattered {
                sender.send(mem::take(subtable)).await;
            }
            Ok(())
        });
        let mut subtables = Vec::new();
        let keep = async |subtable| {
            subtables.push(subtable);
            Ok(())
        };
        Stage::new(engine, layout, unsorted).for_each(keep).await?;
        engine.reporter.report().count("tabledWords", words as u64);
        Ok(Self::of(sites, layout, subtables))
    }

    /// Builds the table on the calling thread.
    pub fn new(sites: Sites) -> Self {
        let (all, mut scattered) = (0..sites.packed.positions(), Vec::new());
        let layout = Layout::new(sites.count(all.clone()), sites.shape.care.count_ones());
        layout.scatter(&sites, all, &mut scattered);
        let subtables = scattered.into_iter().map(|words| layout.sort(&[words])).collect();
        Self::of(Arc::new(sites), layout, subtables)
    }

    fn of(sites: Arc<Sites>, layout: Layout, subtables: Vec<Subtable>) -> Self {
        let words = subtables.iter().map(|subtable| subtable.positions.len()).sum();
        let longest_bucket =
            subtables.iter().map(|subtable| subtable.longest_bucket).max().unwrap_or(0);
        Self { sites, layout, subtables, words, longest_bucket }
    }

    pub fn memory(&self) -> u64 {
        8 * self.words as u64 + (4 << self.layout.bucket_bits)
    }

    /// Estimates from a sample how many entries a look-up of the other side returns for each
    /// position.
    pub fn density(&self, scanned: &Sites) -> f64 {
        let all = scanned.packed.positions();
        let runs = (0..all).step_by((all / 512).max(64)).map(|start| start..all.min(start + 12));
        let words = runs.clone().flatten().filter_map(|position| scanned.word_at(position));
        words.map(|word| self.positions(word).len() as f64).sum::<f64>()
            / runs.flatten().count() as f64
    }

    /// Returns the positions in a word's bucket, which may hold other words too.
    pub fn positions(&self, word: Word) -> &[u32] {
        self.entries(word).1
    }

    /// Returns the flanks and positions in a word's bucket.
    #[inline]
    pub fn entries(&self, word: Word) -> (&[u32], &[u32]) {
        let (subtable, bucket) = (self.layout.subtable(word.hash), self.layout.bucket(word.hash));
        let Subtable { starts, flanks, positions, .. } = &self.subtables[subtable];
        let entries = starts[bucket] as usize..starts[bucket + 1] as usize;
        (&flanks[entries.clone()], &positions[entries])
    }
}

struct Scatter(Arc<Sites>, Layout);

impl Kernel for Scatter {
    type Block = Range<usize>;
    type Output = Vec<Scattered>;
    const NAME: &'static str = "table";

    /// The words are counted as resident.
    fn block_bytes(&self) -> usize {
        0
    }

    fn compute(&self, positions: Range<usize>) -> Result<Step<Self>> {
        let mut subtables = Vec::new();
        self.1.scatter(&self.0, positions, &mut subtables);
        Ok(Step::Done(subtables))
    }
}

impl Kernel for Layout {
    type Block = Vec<Scattered>;
    type Output = Subtable;
    const NAME: &'static str = "table";

    fn block_bytes(&self) -> usize {
        0
    }

    fn compute(&self, words: Self::Block) -> Result<Step<Self>> {
        Ok(Step::Done(self.sort(&words)))
    }
}
