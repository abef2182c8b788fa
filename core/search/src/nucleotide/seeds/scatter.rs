//! Scatters words among a table's subtables, in eight bytes each.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use seqlark_engine::{counting, prefetch::prefetch};

use super::{
    sites::{Sites, Words},
    table::Layout,
};

const SORTED_TOGETHER: usize = 4096;

/// From the top it has a word's flanks, its bucket in the subtable, and its offset in its segment.
#[derive(Clone, Copy, Default)]
pub struct ShortWord(u64);

/// Holds the words of one subtable, in the order of their positions.
#[derive(Default)]
pub struct Scattered {
    pub words: Vec<ShortWord>,
    pub segments: Vec<Segment>,
}

/// The words before `end`, and after those of the last segment, count their offsets from `position`.
#[derive(Clone, Copy)]
pub struct Segment {
    pub end: u32,
    pub position: u32,
}

impl ShortWord {
    #[inline(always)]
    pub fn flanks(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn bucket(self, layout: Layout) -> usize {
        (self.0 as u32 >> layout.offset_bits()) as usize
    }

    #[inline(always)]
    pub fn position(self, layout: Layout, segment: Segment) -> u32 {
        segment.position + (self.0 as u32 & ((1 << layout.offset_bits()) - 1))
    }
}

impl Layout {
    #[inline(always)]
    fn offset_bits(self) -> u32 {
        32 - self.bucket_bits + self.subtable_bits
    }

    /// Replaces the contents of `subtables` with the words at these positions.
    pub fn scatter(self, sites: &Sites, positions: Range<usize>, subtables: &mut Vec<Scattered>) {
        let share = sites.count(positions.clone()) >> self.subtable_bits;
        subtables.resize_with(1 << self.subtable_bits, || Scattered {
            words: Vec::with_capacity(share + share / 8 + 16),
            segments: Vec::new(),
        });
        for Scattered { words, segments } in subtables.iter_mut() {
            words.clear();
            segments.clear();
        }
        let (mut words, mut sorted, mut bounds) =
            (Words::default(), Vec::new(), vec![0; subtables.len() + 1]);
        for segment in pieces(positions, 1 << self.offset_bits()) {
            // Sorting a few thousand words in the cache and copying their runs is much faster than
            // writing each to its subtable.
            let count = sites.count(segment.clone()).div_ceil(SORTED_TOGETHER).max(1);
            let position = segment.start as u32;
            for piece in pieces(segment.clone(), segment.len().div_ceil(count)) {
                dispatch!(Level::new(), simd => {
                    sites.words(simd, piece, &mut words);
                    self.distribute(&words, position, &mut sorted, &mut bounds);
                });
                for (Scattered { words, .. }, run) in subtables.iter_mut().zip(bounds.windows(2)) {
                    words.extend_from_slice(&sorted[run[0] as usize..run[1] as usize]);
                    (1..=2).for_each(|line| prefetch(words, words.len() + 8 * line));
                }
            }
            for Scattered { words, segments } in subtables.iter_mut() {
                segments.push(Segment { end: words.len() as u32, position });
            }
        }
    }

    /// Orders words by subtable. `bounds` gets the start of each subtable's run, and the end of the last.
    #[inline(always)]
    fn distribute(
        self,
        words: &Words,
        start: u32,
        sorted: &mut Vec<ShortWord>,
        bounds: &mut [u32],
    ) {
        let (hashes, subtable) = (&words.hashes[..], |hash| self.subtable(hash));
        let columns = hashes.iter().zip(&words.positions).zip(&words.flanks);
        sorted.resize(sorted.len().max(2 * hashes.len()), ShortWord::default());
        let (sorted, unsorted) = sorted[..2 * hashes.len()].split_at_mut(hashes.len());
        let bucket = !0 << self.offset_bits();
        for (short, ((hash, position), &flanks)) in unsorted.iter_mut().zip(columns) {
            let key = hash << self.subtable_bits & bucket | (position - start);
            *short = ShortWord(u64::from(flanks) << 32 | u64::from(key));
        }
        bounds.fill(0);
        let next = &mut bounds[1..];
        counting::count(hashes, subtable, next);
        counting::to_starts(next);
        counting::place(hashes, subtable, next, |place, index| sorted[place] = unsorted[index]);
    }
}

fn pieces(Range { start, end }: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    (start..end).step_by(size).map(move |start| start..end.min(start.saturating_add(size)))
}
