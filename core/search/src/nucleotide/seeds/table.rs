//! A hash table of one side's seeds (phase 1).
//!
//! It is divided into subtables that fit the cache. Both building and looking up first scatter the
//! words among the subtables, so that neither waits on memory for each word.

use std::{mem, ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch};
use seqlark_engine::{
    Blocks, Engine, Kernel, Stage, Step, counting, error::Result, prefetch::prefetch,
};

use super::sites::{Sites, Word, Words};

/// Building the table takes at most this much for each word.
pub const BYTES_PER_WORD: u64 = 24;

/// Flanks are compared this many at a time, so a subtable has as much padding.
pub const LANES: usize = 16;

const MAX_SUBTABLES: usize = 256;
const SORTED_TOGETHER: usize = 4096;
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
    pub fn bucket(self, hash: u32) -> usize {
        (hash << self.subtable_bits >> (32 - self.bucket_bits + self.subtable_bits)) as usize
    }

    #[inline(always)]
    fn subtable(self, hash: u32) -> usize {
        (u64::from(hash) >> (32 - self.subtable_bits)) as usize
    }

    /// Sorts a subtable's words into its buckets.
    fn sort(self, words: &[Vec<Word>]) -> Subtable {
        let mut starts = vec![0; (1 << (self.bucket_bits - self.subtable_bits)) + 1];
        let (next, bucket) = (&mut starts[1..], |word: Word| self.bucket(word.hash));
        words.iter().for_each(|words| counting::count(words, bucket, next));
        let longest_bucket = next.iter().max().map_or(0, |&largest| largest as usize);
        let count = counting::to_starts(next);
        let (mut flanks, mut positions) = (vec![0; count + LANES], vec![0; count]);
        for words in words {
            counting::place(words, bucket, next, |place, index| {
                (flanks[place], positions[place]) = (words[index].flanks, words[index].position);
            });
        }
        Subtable { starts, flanks, positions, longest_bucket }
    }

    /// Orders words by subtable. `bounds` gets the start of each subtable's run, and the end of the last.
    #[inline(always)]
    fn distribute(self, words: &Words, sorted: &mut Vec<Word>, bounds: &mut [u32]) {
        let (hashes, subtable) = (&words.hashes[..], |hash| self.subtable(hash));
        let (flanks, positions) = (&words.flanks[..hashes.len()], &words.positions[..hashes.len()]);
        sorted.resize(sorted.len().max(hashes.len()), Word::default());
        bounds.fill(0);
        let (next, sorted) = (&mut bounds[1..], &mut sorted[..]);
        counting::count(hashes, subtable, next);
        counting::to_starts(next);
        counting::place(hashes, subtable, next, |place, index| {
            sorted[place] =
                Word { hash: hashes[index], flanks: flanks[index], position: positions[index] };
        });
    }

    /// Replaces the contents of `subtables` with the words at these positions.
    pub fn scatter(self, sites: &Sites, positions: Range<usize>, subtables: &mut Vec<Vec<Word>>) {
        let count = sites.count(positions.clone());
        let share = count >> self.subtable_bits;
        subtables
            .resize_with(1 << self.subtable_bits, || Vec::with_capacity(share + share / 8 + 16));
        subtables.iter_mut().for_each(Vec::clear);
        // Sorting a few thousand words in the cache and copying their runs is much faster than
        // writing each to its subtable.
        let step = positions.len().div_ceil(count.div_ceil(SORTED_TOGETHER).max(1)).max(1);
        let (mut words, mut sorted, mut bounds) =
            (Words::default(), Vec::new(), vec![0; subtables.len() + 1]);
        for start in positions.clone().step_by(step) {
            dispatch!(Level::new(), simd => {
                sites.words(simd, start..positions.end.min(start + step), &mut words);
                self.distribute(&words, &mut sorted, &mut bounds);
            });
            for (words, run) in subtables.iter_mut().zip(bounds.windows(2)) {
                words.extend_from_slice(&sorted[run[0] as usize..run[1] as usize]);
                (1..=3).for_each(|line| prefetch(words, words.len() + 5 * line));
            }
        }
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
        let mut scattered = vec![Vec::new(); 1 << layout.subtable_bits];
        let gather = async |block: Vec<Vec<Word>>| {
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
    type Output = Vec<Vec<Word>>;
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
    type Block = Vec<Vec<Word>>;
    type Output = Subtable;
    const NAME: &'static str = "table";

    fn block_bytes(&self) -> usize {
        0
    }

    fn compute(&self, words: Self::Block) -> Result<Step<Self>> {
        Ok(Step::Done(self.sort(&words)))
    }
}
