//! Sorts every rotation of some circular words by its infinite repetition.
//!
//! A rotation's place follows from its first 64 bits, its key, and the rank of one anchor among
//! those letters (see [`chunk`]). About 8% of DNA's rotations are anchors, and only they are ranked
//! by prefix doubling. Every rotation then is one integer, and each slab of the order is gathered
//! and radix sorted by itself, however long the repeats are.

mod batch;
mod chunk;
mod division;
pub mod gpu;
mod nodes;
pub mod radix;
mod ranks;
mod text;
mod word;

use std::{ops::Range, sync::Arc};

use batch::{Batch, slabs};
use bytemuck::{Pod, Zeroable};
use chunk::{BUCKETS, Packing};
use division::ReceivedSlab;
pub use division::boxed;
use seqlark_engine::{
    Blocks, Budget, Engine,
    error::{Error, Result},
};
use seqlark_formats::number::grouped;
use text::Text;
pub use word::Word;

/// Rows and anchors are counted in 32 bits, and words in 24.
pub const MAX_ROWS: u64 = u32::MAX as u64;
pub const MAX_WORDS: usize = 1 << 24;

/// More slabs keep more threads busy, but each one reads all of the packed text.
const SLABS: usize = 96;
const MIN_SLAB_ROWS: usize = 1 << 17;
/// Slabs end where the first eight bits change, which are at most four letters.
const BUCKETS_PER_PREFIX: usize = BUCKETS >> 8;

/// Says how far rotations are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Rotations are compared without end. Those that tie follow their words' order, and a word's
    /// first rotation is first.
    Whole,
    /// Only 96 bits are compared. Rotations with the same first four letters share a slab.
    Prefixes,
}

/// A row is one rotation. From the top it has 64 bits of letters; its anchor's rank, or 32 more
/// bits of letters; 24 bits for its word; one that is 0 for the word as it was given; and 7 for its
/// last letter.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Row(u128);

/// Holds words whose rotations are ready to be listed in sorted order.
pub struct Order {
    text: Arc<Text>,
    ranks: Option<Arc<Vec<u32>>>,
}

impl Row {
    pub fn word(self) -> usize {
        (self.0 as u32 >> 8) as usize
    }

    pub fn is_word(self) -> bool {
        self.0 & 0x80 == 0
    }

    pub fn last_letter(self) -> u8 {
        self.0 as u8 & 0x7f
    }

    /// Counts the leading bits that two rows of [`Depth::Prefixes`] share.
    pub fn shared_bits(self, other: Self) -> u32 {
        ((self.0 ^ other.0) | u128::from(u32::MAX)).leading_zeros()
    }
}

/// Estimates the peak memory of a sort, unless the words are mostly short tandem repeats.
pub fn memory(bits: usize, rows: u64, words: u64) -> u64 {
    let packing = Packing { bits };
    let anchors = 2 * rows / (packing.window() as u64 + 1) + words;
    let positions = rows + words * packing.padding() as u64;
    5 * rows / 2
        + positions * (6 + bits as u64) / 8
        + (ranks::BYTES_PER_ANCHOR + 4) * anchors
        + 80 * words
}

impl Order {
    /// The words' codes take `bits` each, from 2 to 7.
    pub async fn new(
        engine: &Engine<'_>,
        words: Vec<Word>,
        bits: usize,
        depth: Depth,
    ) -> Result<Self> {
        let rows: u64 = words.iter().map(|word| word.len() as u64).sum();
        if rows > MAX_ROWS || words.len() > MAX_WORDS {
            let [rows, words] = [MAX_ROWS, MAX_WORDS as u64].map(grouped);
            let cause = format!("one sort takes at most {rows} letters in {words} records");
            return Err(Error::too_large(cause).remedy("Give fewer sequences"));
        }
        let text = Arc::new(Text::new(engine, Packing { bits }, words).await?);
        let anchors: u64 = text.sizes.anchors.iter().map(|&size| u64::from(size)).sum();
        let fullest = text.sizes.rows.iter().max().map_or(0, |&size| u64::from(size));
        let for_sorting = 2 * fullest * size_of::<u128>() as u64;
        let bytes = 3 * rows + (anchors * ranks::BYTES_PER_ANCHOR).max(for_sorting);
        engine.budget.check(bytes, "the sequences' repeats", "Leave out the longest repeats")?;
        engine.reporter.report().count("rows", rows);
        let ranks = match depth {
            Depth::Whole => {
                engine.reporter.report().count("anchors", anchors);
                Some(Arc::new(ranks::rank(engine, &text).await?))
            }
            Depth::Prefixes => None,
        };
        Ok(Self { text, ranks })
    }

    /// Whether each process holds only a share of the sort.
    pub fn is_divided(&self) -> bool {
        self.text.division().is_some()
    }

    pub fn rows(&self) -> u64 {
        self.text.sizes.rows.iter().map(|&size| u64::from(size)).sum()
    }

    /// A slab has at least `min_rows`, unless memory is short.
    pub fn slab_rows(&self, budget: &Budget, min_rows: usize) -> usize {
        let size = budget.scaled((self.rows() as usize / SLABS).max(MIN_SLAB_ROWS));
        size.max(min_rows).min(budget.max_block_bytes() / size_of::<u128>())
    }

    /// Calls `process` with each slab's first row number and rows, and passes the results on in
    /// order. Both ends of `rows` are rounded up to where a slab can start. A divided sort ignores
    /// `rows`: all processes call this together, and each lists its own share.
    pub async fn list<Output: Send + 'static>(
        &self,
        engine: &Engine<'_>,
        rows: Range<u64>,
        size: usize,
        process: impl Fn(u32, &[Row]) -> Output + Send + Sync + 'static,
        consume: impl AsyncFnMut(Output) -> Result<()>,
    ) -> Result<()> {
        let (text, ranks) = (Arc::clone(&self.text), self.ranks.clone());
        let grain = if ranks.is_some() { 1 } else { BUCKETS_PER_PREFIX };
        let gather =
            move |buckets| text.row_records(buckets, ranks.as_ref().map(|ranks| &ranks[..]));
        let process =
            move |batch: Batch| process(batch.first, bytemuck::cast_slice(&batch.records));
        let text = &self.text;
        if let Some(division) = text.division() {
            let own = division.slabs(engine, (&text.sizes.rows, size, grain), gather);
            let sorted = batch::sort_each(engine, size, own, ReceivedSlab::merge, process, consume);
            return boxed(sorted).await;
        }
        let [first, end] = [rows.start, rows.end].map(|row| {
            let mut before = 0;
            let earlier = text.sizes.rows.chunks(grain).take_while(|sizes| {
                let starts_earlier = before < row;
                before += sizes.iter().map(|&size| u64::from(size)).sum::<u64>();
                starts_earlier
            });
            grain * earlier.count()
        });
        let plan = slabs(&text.sizes.rows[first..end], size, grain);
        let plan = Blocks::new(async move |sender| {
            let count = plan.len() as f64;
            for (done, slab) in plan.into_iter().enumerate() {
                engine.reporter.set_progress("sorting", Some(done as f64 / count));
                sender.send(first + slab.start..first + slab.end).await;
            }
            Ok(())
        });
        batch::sort_each(engine, size, plan, gather, process, consume).await
    }
}
