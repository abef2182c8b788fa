//! Collects seeds, and merges them into anchors.
//!
//! A true match has a seed at nearly every position. Seeds are therefore held as masks of 64
//! positions on one diagonal, in a hash table, and only the masks are sorted.

use std::mem;

use seqlark_engine::{Survivor, counting, prefetch::prefetch};

use crate::nucleotide::{
    anchors::{Anchor, REACH},
    packed::Packed,
};

/// At worst, a mask takes this much in the table and while the table grows.
const BYTES_PER_MASK: usize = 96;
const PREFETCH_AHEAD: usize = 16;

/// Flipping it puts the diagonals on both sides of zero in one range, which sorts in fewer passes.
const SIGN: u32 = 1 << 31;

/// Packs a query position and a subject position, so that seeds sort by diagonal and then by
/// position.
#[derive(Clone, Copy, Default)]
pub struct Seed(u64);

/// Bit i stands for the seed `64 * key + i`. A slot without bits is free.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Mask {
    key: u64,
    bits: u64,
}

#[derive(Default)]
pub struct SeedSet {
    /// The length is 0 or a power of two, and at most half of the slots are taken.
    slots: Vec<Mask>,
    masks: usize,
    spare: Vec<Mask>,
}

impl Seed {
    #[inline(always)]
    pub fn new([query, subject]: [u32; 2]) -> Self {
        Self(u64::from(subject.wrapping_sub(query) ^ SIGN) << 32 | u64::from(query))
    }

    #[inline(always)]
    pub fn positions(self) -> [u32; 2] {
        [self.0 as u32, (self.0 as u32).wrapping_add((self.0 >> 32) as u32 ^ SIGN)]
    }
}

impl Mask {
    #[inline(always)]
    fn first(self) -> Seed {
        Seed(64 * self.key + u64::from(self.bits.trailing_zeros()))
    }
}

impl SeedSet {
    pub fn memory(&self) -> usize {
        BYTES_PER_MASK * self.masks
    }

    /// The next seeds are expected to need as many slots as the last did.
    pub fn clear(&mut self) {
        self.slots.clear();
        self.slots.resize((2 * mem::take(&mut self.masks)).next_power_of_two(), Mask::default());
    }

    #[inline(always)]
    pub fn extend(&mut self, seeds: &[Seed]) {
        if 2 * (self.masks + seeds.len()) > self.slots.len() {
            self.grow((2 * (self.masks + seeds.len())).next_power_of_two());
        }
        for (place, seed) in seeds.iter().enumerate() {
            if let Some(later) = seeds.get(place + PREFETCH_AHEAD) {
                prefetch(&self.slots, self.home(later.0 / 64));
            }
            self.insert(Mask { key: seed.0 / 64, bits: 1 << (seed.0 % 64) });
        }
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        let hash = (key ^ key >> 23).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        ((hash * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn insert(&mut self, Mask { key, bits }: Mask) {
        let mut place = self.home(key);
        while (self.slots[place].key != key) & (self.slots[place].bits != 0) {
            place = (place + 1) & (self.slots.len() - 1);
        }
        let slot = &mut self.slots[place];
        self.masks += usize::from(slot.bits == 0);
        *slot = Mask { key, bits: slot.bits | bits };
    }

    fn grow(&mut self, slots: usize) {
        let old = mem::replace(&mut self.slots, vec![Mask::default(); slots]);
        self.masks = 0;
        old.into_iter().filter(|mask| mask.bits != 0).for_each(|mask| self.insert(mask));
    }

    /// Moves the masks to the front of the table, in order.
    fn sort(&mut self) -> &mut [Mask] {
        let mut count = 0;
        for place in 0..self.slots.len() {
            let mask = self.slots[place];
            self.slots[count] = mask;
            count += usize::from(mask.bits != 0);
        }
        counting::sort(&mut self.slots[..count], &mut self.spare, |mask| mask.key);
        &mut self.slots[..count]
    }

    /// Merges the seeds that pass into anchors. A seed between two that will be merged adds nothing,
    /// so it is not tested. The set must be cleared before it is used again.
    #[inline(always)]
    pub fn anchors(
        &mut self,
        [queries, subjects]: [&Packed; 2],
        passes: impl Fn(Seed) -> bool,
    ) -> Vec<Anchor> {
        let (masks, mut runs) = (self.sort(), Vec::new());
        for place in 0..masks.len() {
            if let Some(later) = masks.get(place + PREFETCH_AHEAD).filter(|later| later.bits != 0) {
                queries.prefetch(later.first().positions()[0] as usize);
                subjects.prefetch(later.first().positions()[1] as usize);
            }
            while masks[place].bits != 0 {
                let start = masks[place].first();
                masks[place].bits &= masks[place].bits - 1;
                if passes(start) {
                    let end = take_run(&mut masks[place..], start, &passes);
                    runs.push((start, (end.0 - start.0) as u32));
                }
            }
        }
        // In a loop of their own, these reads at random overlap.
        let located = runs.into_iter().map(|(start, length)| {
            let (query, first) = queries.locate(start.positions()[0]);
            let (subject, along) = subjects.locate(start.positions()[1]);
            let diagonal = along.wrapping_sub(first) as i32;
            Anchor { query, subject, peak: 0, diagonal, first, last: first + length }
        });
        let mut anchors = Vec::from_iter(located);
        anchors.sort_unstable_by_key(Anchor::group);
        anchors
    }
}

/// Follows the seeds that pass from one in the first mask, removes them, and gives the last.
#[inline(always)]
fn take_run(mut masks: &mut [Mask], mut end: Seed, passes: impl Fn(Seed) -> bool) -> Seed {
    loop {
        let next = masks.get(1).filter(|next| next.key == masks[0].key + 1);
        let bits = u128::from(next.map_or(0, |next| next.bits)) << 64 | u128::from(masks[0].bits);
        // Bit i of these stands for the seed i positions past the end.
        let mut near = (bits >> (end.0 % 64)) as u32 & ((2 << REACH) - 2);
        while near != 0 && !passes(Seed(end.0 + u64::from(near.ilog2()))) {
            near ^= 1 << near.ilog2();
        }
        if near == 0 {
            masks[0].bits &= !1 << (end.0 % 64);
            return end;
        }
        end.0 += u64::from(near.ilog2());
        if end.0 / 64 != masks[0].key {
            masks[0].bits = 0;
            masks = &mut masks[1..];
        }
    }
}
