//! A chunk packs up to 65,536 letters of the words, and lists their rotations and anchors by
//! bucket.
//!
//! A chunk holds segments of words. Each segment has the letter before it and two keys' worth after
//! it, taken round the circle, so no rotation needs another chunk's text.
//!
//! A rotation's anchor is where the least of its first few hashed 16-bit heads starts, the leftmost
//! of equals. Those heads lie within its key, so rotations with equal keys have their anchors at
//! the same offset, and compare as their anchors do.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use seqlark_engine::{
    bits::ones,
    counting,
    prefetch::{prefetch, read_through},
};

use super::Word;

pub const POSITIONS: usize = 1 << 16;
/// This many leading bits of a key choose its bucket.
pub const BUCKET_BITS: u32 = 12;
pub const BUCKETS: usize = 1 << BUCKET_BITS;
const HEAD_BITS: usize = 16;

/// Derives the sizes of keys and padding from the bits of a letter, which are 2 to 7.
#[derive(Clone, Copy)]
pub struct Packing {
    pub bits: usize,
}

#[derive(Clone, Copy)]
pub struct WordSegment {
    pub word: u32,
    /// The first rotation is at `offset` in the word, and at `start` in the chunk.
    pub offset: u32,
    pub start: u32,
    pub rows: u32,
}

/// Groups numbers below 65,536 by bucket.
pub struct Buckets {
    starts: Vec<u32>,
    members: Vec<u16>,
}

pub struct Chunk {
    /// The first letter is in the highest bits of the first byte.
    text: Vec<u8>,
    segments: Vec<WordSegment>,
    /// Each 64 positions have a bit for each rotation with a new anchor, and the count of earlier
    /// anchors.
    new_anchors: Vec<(u64, u32)>,
    /// An anchor's position may lie past the end of its segment.
    pub anchors: Vec<u16>,
    pub rows: Buckets,
    /// The members are indices into `anchors`.
    pub anchor_buckets: Buckets,
}

impl Packing {
    fn key_letters(self) -> usize {
        64 / self.bits
    }

    /// An anchor is chosen from this many heads. The next rotation's heads lie within a key too.
    pub fn window(self) -> usize {
        self.key_letters() - HEAD_BITS.div_ceil(self.bits)
    }

    /// A segment takes this many positions beside its rotations.
    pub fn padding(self) -> usize {
        1 + 2 * self.key_letters()
    }
}

impl WordSegment {
    pub fn positions(&self) -> Range<usize> {
        self.start as usize..(self.start + self.rows) as usize
    }
}

impl Buckets {
    /// `runs` are the numbers, and `heads` has each one's leading bits.
    #[inline(always)]
    fn new(runs: impl Iterator<Item = Range<usize>> + Clone, heads: &[u16]) -> Self {
        let bucket = |head: u16| usize::from(head >> (HEAD_BITS as u32 - BUCKET_BITS));
        let mut starts = vec![0; BUCKETS + 1];
        let next = &mut starts[1..=BUCKETS];
        runs.clone().for_each(|run| counting::count(&heads[run], bucket, next));
        let mut members = vec![0; counting::to_starts(next)];
        for run in runs {
            let put = |place: usize, index| members[place] = (run.start + index) as u16;
            counting::place(&heads[run.clone()], bucket, next, put);
        }
        Self { starts, members }
    }

    pub fn members(&self, buckets: Range<usize>) -> &[u16] {
        &self.members[self.starts[buckets.start] as usize..self.starts[buckets.end] as usize]
    }

    pub fn sizes(&self) -> impl Iterator<Item = u32> {
        self.starts.windows(2).map(|ends| ends[1] - ends[0])
    }
}

impl Chunk {
    pub fn new(packing: Packing, words: &[Word], segments: Vec<WordSegment>) -> Self {
        dispatch!(Level::new(), _ => Self::build(packing, words, segments))
    }

    #[inline(always)]
    fn build(packing: Packing, words: &[Word], segments: Vec<WordSegment>) -> Self {
        let mut letters = Vec::new();
        for segment in &segments {
            let word = &words[segment.word as usize];
            let before = (segment.offset as usize + word.len() - 1) % word.len();
            word.push_circular(before, segment.rows as usize + packing.padding(), &mut letters);
        }
        letters.resize(letters.len().next_multiple_of(64), 0);
        let heads = heads(&letters, packing.bits);
        let (new_anchors, anchors) = anchors(&minimizers(&heads, packing.window()), &segments);
        let rows = Buckets::new(segments.iter().map(WordSegment::positions), &heads);
        let anchor_heads: Vec<_> = anchors.iter().map(|&at| heads[usize::from(at)]).collect();
        let anchor_buckets = Buckets::new(std::iter::once(0..anchors.len()), &anchor_heads);
        let text = pack(&letters, packing.bits);
        Self { text, segments, new_anchors, anchors, rows, anchor_buckets }
    }

    /// Returns the letters from a position on. Only the first 121 bits are valid.
    #[inline(always)]
    pub fn letters(&self, position: usize, bits: usize) -> u128 {
        let bit = position * bits;
        let bytes = self.text[bit / 8..].first_chunk().expect("the text ends in spare bytes");
        u128::from_be_bytes(*bytes) << (bit % 8)
    }

    #[inline(always)]
    pub fn prefetch_at(&self, position: usize, bits: usize) {
        prefetch(&self.text, position * bits / 8);
        prefetch(&self.new_anchors, position / 64);
    }

    /// Prefetches one cache line of each array that a slab reads at random.
    #[inline(always)]
    pub fn prefetch_line(&self, line: usize) {
        prefetch(&self.text, 64 * line);
        prefetch(&self.new_anchors, 4 * line);
    }

    /// Where there is no prefetch instruction, this loads the cache lines ahead of so many reads.
    pub fn read_through(&self, reads: usize) {
        read_through(&self.text, reads, |&byte| byte.into());
        read_through(&self.new_anchors, reads, |&(_, before)| before);
    }

    /// Returns the index in `anchors` of a rotation's anchor.
    #[inline(always)]
    pub fn anchor_of(&self, position: usize) -> usize {
        let (new, before) = self.new_anchors[position / 64];
        (before + (new << (63 - position % 64)).count_ones() - 1) as usize
    }

    /// Marks the rotations with a new anchor among the first 64 positions.
    pub fn first_new_anchors(&self) -> u64 {
        self.new_anchors[0].0
    }

    #[inline(always)]
    pub fn segment_at(&self, position: usize) -> &WordSegment {
        match &self.segments[..] {
            [only] => only,
            all => &all[all.partition_point(|segment| segment.start as usize <= position) - 1],
        }
    }
}

/// Returns the first 16 bits from each position on.
#[inline(always)]
fn heads(letters: &[u8], bits: usize) -> Vec<u16> {
    let mut heads: Vec<_> =
        letters.iter().map(|&letter| u16::from(letter) << (HEAD_BITS - bits)).collect();
    let (mut longer, mut known) = (heads.clone(), 1);
    while known * bits < HEAD_BITS {
        for ((longer, head), following) in longer.iter_mut().zip(&heads).zip(&heads[known..]) {
            *longer = head | following >> (known * bits);
        }
        (heads, longer, known) = (longer, heads, 2 * known);
    }
    heads
}

/// For each position, returns the least hash in its window in the high half, and that hash's
/// position in the low.
#[inline(always)]
fn minimizers(heads: &[u16], window: usize) -> Vec<u32> {
    let mut minimum = vec![0; heads.len()];
    for ((minimum, head), position) in minimum.iter_mut().zip(heads).zip(0..POSITIONS as u32) {
        let mixed = (head ^ 0x6b43).wrapping_mul(0x9e37);
        *minimum = u32::from((mixed ^ mixed >> 7).wrapping_mul(0x2c1b)) << 16 | position;
    }
    let (mut wider, mut covered) = (minimum.clone(), 1);
    while covered < window {
        let step = covered.min(window - covered);
        for ((wider, &here), &later) in wider.iter_mut().zip(&minimum).zip(&minimum[step..]) {
            *wider = here.min(later);
        }
        (minimum, wider, covered) = (wider, minimum, covered + step);
    }
    minimum
}

#[inline(always)]
fn anchors(minimizers: &[u32], segments: &[WordSegment]) -> (Vec<(u64, u32)>, Vec<u16>) {
    let mut is_new = vec![0u8; minimizers.len()];
    for Range { start, end } in segments.iter().map(WordSegment::positions) {
        let pairs = minimizers[start..end].iter().zip(&minimizers[start - 1..]);
        for (is_new, (here, before)) in is_new[start..end].iter_mut().zip(pairs) {
            *is_new = u8::from(here != before);
        }
        is_new[start] = 1;
    }
    let (mut directory, mut anchors) = (Vec::with_capacity(is_new.len() / 64), Vec::new());
    for (flags, minimizers) in is_new.chunks(64).zip(minimizers.chunks(64)) {
        // The product gathers eight bytes' low bits in its top byte.
        let gathered = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let new = flags.as_chunks().0.iter().rfold(0, |new, &eight| new << 8 | gathered(eight));
        directory.push((new, anchors.len() as u32));
        anchors.extend(ones(new).map(|place| minimizers[place] as u16));
    }
    anchors.shrink_to_fit();
    (directory, anchors)
}

#[inline(always)]
fn pack(letters: &[u8], bits: usize) -> Vec<u8> {
    let mut text = vec![0; letters.len() / 8 * bits + size_of::<u128>()];
    for (place, &eight) in letters.as_chunks().0.iter().enumerate() {
        let mut packed = u64::from_be_bytes(eight);
        for (low, joined) in
            [(0x00ff_00ff_00ff_00ff, 1), (0x0000_ffff_0000_ffff, 2), (0xffff_ffff, 4)]
        {
            packed = packed & low | (packed & !low) >> (joined * (8 - bits));
        }
        text[place * bits..][..8].copy_from_slice(&(packed << (64 - 8 * bits)).to_be_bytes());
    }
    text
}
