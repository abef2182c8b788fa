//! Packs all the words into chunks, and makes the sort records of their rotations and anchors.

use std::{ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch};
use seqlark_engine::{
    Blocks, Engine, Recipients, counting,
    error::Result,
    prefetch::{CAN_PREFETCH, prefetch, read_through},
};
use serde::{Deserialize, Serialize};

use super::{
    Word,
    batch::Batch,
    chunk::{BUCKET_BITS, BUCKETS, Buckets, Chunk, POSITIONS, Packing, WordSegment},
    division::Division,
};

/// A chunk of DNA has this many cache lines in each array that a slab reads.
const LINES: usize = 336;

pub struct Text {
    packing: Packing,
    /// In a divided sort these are only this process' chunks, from the number `first_chunk` on.
    chunks: Vec<Chunk>,
    first_chunk: usize,
    division: Option<Division>,
    /// These two cover all chunks. The first counts the anchors before each, and then all of them.
    first_anchors: Vec<u32>,
    /// This marks the rotations with a new anchor among a chunk's first 64 positions.
    first_new_anchors: Vec<u64>,
    word_starts: Vec<WordStart>,
    /// Every segment but a word's last has this many rotations.
    full_segment: usize,
    pub sizes: BucketSizes,
    /// These count only `chunks`.
    own_sizes: BucketSizes,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct BucketSizes {
    pub rows: Vec<u32>,
    pub anchors: Vec<u32>,
}

/// Says where a word starts in the packed text. A word that is too long for one chunk is split, and
/// each segment starts a new chunk.
struct WordStart {
    chunk: u32,
    start: u32,
    length: u32,
}

impl Text {
    pub async fn new(engine: &Engine<'_>, packing: Packing, words: Vec<Word>) -> Result<Self> {
        let capacity = engine.budget.scaled(POSITIONS).clamp(4 * packing.padding(), POSITIONS);
        let full_segment = capacity - packing.padding();
        let (mut word_starts, mut plans, mut used) =
            (Vec::new(), Vec::<Vec<WordSegment>>::new(), capacity);
        for (number, word) in (0..).zip(&words) {
            for offset in (0..word.len()).step_by(full_segment) {
                let rows = full_segment.min(word.len() - offset);
                if used + rows + packing.padding() > capacity {
                    plans.push(Vec::new());
                    used = 0;
                }
                let (chunk, start) = (plans.len() - 1, used as u32 + 1);
                if offset == 0 {
                    word_starts.push(WordStart {
                        chunk: chunk as u32,
                        start,
                        length: word.len() as u32,
                    });
                }
                let (offset, rows) = (offset as u32, rows as u32);
                plans[chunk].push(WordSegment { word: number, offset, start, rows });
                used += rows as usize + packing.padding();
            }
        }
        let is_divided = engine.may_divide_data();
        let own = if is_divided { engine.own_share(plans.len()) } else { 0..plans.len() };
        let (words, plans) = (Arc::new(words), Blocks::of(plans.drain(own.clone())));
        let build = move |segments| Ok(Chunk::new(packing, &words, segments));
        let mut stage = engine.stage("pack", 4 * POSITIONS, plans, build);
        let (mut chunks, mut own_sizes) = (Vec::new(), BucketSizes::new());
        while let Some(chunk) = stage.next().await? {
            engine.reporter.set_progress("packing", Some(chunks.len() as f64 / own.len() as f64));
            own_sizes.add(chunk.rows.sizes(), chunk.anchor_buckets.sizes());
            chunks.push(chunk);
        }
        let summary = |chunk: &Chunk| (chunk.anchors.len() as u32, chunk.first_new_anchors());
        let summary = (Vec::from_iter(chunks.iter().map(summary)), own_sizes.clone());
        let all = if is_divided { engine.gather(Recipients::All, summary)? } else { vec![summary] };
        let (mut first_anchors, mut first_new_anchors) = (vec![0], Vec::new());
        let (mut sizes, mut of_processes) = (BucketSizes::new(), Vec::new());
        for (chunks, more) in all {
            sizes.add(more.rows, more.anchors);
            of_processes.push(first_anchors[first_new_anchors.len()]);
            for (anchors, new_anchors) in chunks {
                first_anchors.push(first_anchors[first_new_anchors.len()] + anchors);
                first_new_anchors.push(new_anchors);
            }
        }
        Ok(Self {
            packing,
            chunks,
            first_chunk: own.start,
            division: is_divided.then(|| Division { first_anchors: of_processes.into() }),
            first_anchors,
            first_new_anchors,
            word_starts,
            full_segment,
            sizes,
            own_sizes,
        })
    }

    /// WebAssembly has one process. Saying so here leaves the code for several out of the module.
    #[inline(always)]
    pub fn division(&self) -> Option<&Division> {
        self.division.as_ref().filter(|_| !cfg!(target_family = "wasm"))
    }

    /// Gives the numbers of the anchors of this process' chunks.
    pub fn own_anchors(&self) -> Range<u32> {
        self.first_anchors[self.first_chunk]
            ..self.first_anchors[self.first_chunk + self.chunks.len()]
    }

    /// Makes a record for each anchor of some buckets: its key, the anchor that follows it, and its
    /// number.
    pub fn anchor_records(&self, buckets: Range<usize>) -> Batch {
        let mut batch = BatchBuilder::new(&self.own_sizes.anchors, buckets);
        dispatch!(Level::new(), _ => for (chunk, &first) in self.chunks.iter().zip(&self.first_anchors[self.first_chunk..]) {
            let members = batch.members(&chunk.anchor_buckets);
            for &anchor in members {
                let position = usize::from(chunk.anchors[usize::from(anchor)]);
                chunk.prefetch_at(position, self.packing.bits);
            }
            for (record, &anchor) in batch.buffer(members.len()).iter_mut().zip(members) {
                let position = usize::from(chunk.anchors[usize::from(anchor)]);
                let key = chunk.letters(position, self.packing.bits) >> 64;
                let segment = chunk.segment_at(position);
                let following = match segment.positions().contains(&(position + 1)) {
                    true => first + chunk.anchor_of(position + 1) as u32,
                    false => self.anchor_past(segment, position + 1),
                };
                let number = first + u32::from(anchor);
                *record = key << 64 | u128::from(following) << 32 | u128::from(number);
            }
            batch.place(members.len());
        });
        batch.batch
    }

    /// Returns the anchor of the rotation that a position past a segment's end stands for.
    fn anchor_past(&self, segment: &WordSegment, position: usize) -> u32 {
        let word_start = &self.word_starts[segment.word as usize];
        let offset = (position - segment.start as usize + segment.offset as usize)
            % word_start.length as usize;
        let chunk = word_start.chunk as usize + offset / self.full_segment;
        let position = word_start.start as usize + offset % self.full_segment;
        let within = match self.chunks.get(chunk.wrapping_sub(self.first_chunk)) {
            Some(own) => own.anchor_of(position) as u32,
            // Only a split word reaches into another chunk, and only by less than a key.
            None => (self.first_new_anchors[chunk] << (63 - position)).count_ones() - 1,
        };
        self.first_anchors[chunk] + within
    }

    /// Makes a [`super::Row`] for each rotation of some buckets. `ranks` are those of the own anchors.
    /// Without them, more letters take their place.
    pub fn row_records(&self, buckets: Range<usize>, ranks: Option<&[u32]>) -> Batch {
        let (mut batch, bits) =
            (BatchBuilder::new(&self.own_sizes.rows, buckets), self.packing.bits & 7);
        dispatch!(Level::new(), _ => for (number, chunk) in self.chunks.iter().enumerate() {
            let first = self.first_anchors[self.first_chunk + number] - self.own_anchors().start;
            let next = self.chunks.get(number + 1).unwrap_or(chunk);
            let next_ranks = ranks.map_or(&[][..], |ranks| &ranks[first as usize + chunk.anchors.len()..]);
            let members = batch.members(&chunk.rows);
            if !CAN_PREFETCH {
                chunk.read_through(members.len());
                let ranks = ranks.map_or(&[][..], |ranks| &ranks[first as usize..][..chunk.anchors.len()]);
                read_through(ranks, members.len(), |&rank| rank);
            }
            for (line, (record, &position)) in batch.buffer(members.len()).iter_mut().zip(members).enumerate() {
                // A slab has a few rows in each line of a chunk, so the next chunk is fetched whole.
                if line < LINES {
                    next.prefetch_line(line);
                    prefetch(next_ranks, 16 * line);
                }
                let position = usize::from(position);
                let from_before = chunk.letters(position - 1, bits);
                let (before, letters) = ((from_before >> 120) as u32 >> (8 - bits), from_before << bits);
                let tie_break = match ranks {
                    Some(ranks) => ranks[first as usize + chunk.anchor_of(position)],
                    None => (letters >> 32) as u32,
                };
                let segment = chunk.segment_at(position);
                let is_turned = (segment.offset != 0) | (position != segment.start as usize);
                let origin = segment.word << 8 | u32::from(is_turned) << 7 | before;
                *record = letters >> 64 << 64 | u128::from(tie_break) << 32 | u128::from(origin);
            }
            batch.place(members.len());
        });
        batch.batch
    }
}

impl BucketSizes {
    fn new() -> Self {
        Self { rows: vec![0; BUCKETS], anchors: vec![0; BUCKETS] }
    }

    fn add(&mut self, rows: impl IntoIterator<Item = u32>, anchors: impl IntoIterator<Item = u32>) {
        self.rows.iter_mut().zip(rows).for_each(|(sum, size)| *sum += size);
        self.anchors.iter_mut().zip(anchors).for_each(|(sum, size)| *sum += size);
    }
}

/// Fills a batch's buckets, with the records of one chunk at a time.
struct BatchBuilder {
    batch: Batch,
    buckets: Range<usize>,
    next: Box<[u32; BUCKETS]>,
    waiting: Vec<u128>,
}

impl BatchBuilder {
    fn new(sizes: &[u32], buckets: Range<usize>) -> Self {
        let (mut next, mut count) = (Box::new([0; BUCKETS]), 0);
        for bucket in buckets.clone() {
            next[bucket] = count;
            count += sizes[bucket];
        }
        let first = sizes[..buckets.start].iter().sum();
        let batch = Batch { records: vec![0; count as usize], ordered_bits: BUCKET_BITS, first };
        Self { batch, buckets, next, waiting: Vec::new() }
    }

    #[inline(always)]
    fn members<'b>(&self, buckets: &'b Buckets) -> &'b [u16] {
        buckets.members(self.buckets.clone())
    }

    #[inline(always)]
    fn buffer(&mut self, records: usize) -> &mut [u128] {
        self.waiting.resize(self.waiting.len().max(records), 0);
        &mut self.waiting[..records]
    }

    /// Moves the records that were written to [`Self::buffer`] into their buckets.
    #[inline(always)]
    fn place(&mut self, records: usize) {
        let (waiting, placed) = (&self.waiting[..records], &mut self.batch.records[..]);
        let bucket = |record: u128| (record >> (128 - BUCKET_BITS)) as usize;
        counting::place(waiting, bucket, &mut *self.next, |at, index| placed[at] = waiting[index]);
    }
}
