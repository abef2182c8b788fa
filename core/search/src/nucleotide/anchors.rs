//! An anchor is a run of seeds on one diagonal. Merging seeds in any order gives the same anchors,
//! so they do not depend on where blocks end.

use seqlark_engine::{Survivor, counting};

use super::{packed::Packed, pair::Point};

/// Seeds that start at most this far apart are merged. It is less than the padding, so no anchor
/// leaves its sequences.
const REACH: u32 = 16;

/// Flipping it puts the diagonals on both sides of zero in one range, which sorts in fewer passes.
const SIGN: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor {
    /// These two index the packed sequences.
    pub query: u32,
    pub subject: u32,
    /// This is the score of a Smith-Waterman peak, or 0 for seeds.
    pub peak: i32,
    pub diagonal: i32,
    /// The first and the last seed start at these positions of the query.
    pub first: u32,
    pub last: u32,
}

/// Packs a query position and a subject position, so that seeds sort by diagonal and then by
/// position.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seed(u64);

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

impl Anchor {
    pub fn start(&self) -> Point {
        [self.first as usize, self.first.wrapping_add_signed(self.diagonal) as usize]
    }

    /// The length ends with the first base of the last seed.
    pub fn length(&self) -> usize {
        (self.last - self.first) as usize + 1
    }

    pub fn pair(&self) -> (u32, u32) {
        (self.query, self.subject)
    }
}

impl Survivor for Anchor {
    fn group(&self) -> u64 {
        u64::from(self.query) << 32 | u64::from(self.subject)
    }

    fn compact(anchors: &mut Vec<Self>) {
        anchors.sort_unstable();
        anchors.dedup_by(|next, run| {
            let is_same = (next.pair(), next.diagonal, next.peak, run.peak)
                == (run.pair(), run.diagonal, 0, 0)
                && next.first <= run.last + REACH;
            if is_same {
                run.last = run.last.max(next.last);
            }
            is_same
        });
    }
}

/// Sorts seeds by diagonal, and merges those that pass into anchors. A seed between two that will
/// be merged adds nothing, so it is not tested.
#[inline(always)]
pub fn of_seeds(
    seeds: &mut [Seed],
    spare: &mut Vec<Seed>,
    [queries, subjects]: [&Packed; 2],
    passes: impl Fn(Seed) -> bool,
) -> Vec<Anchor> {
    counting::sort(seeds, spare, |seed| seed.0);
    let (mut runs, mut rest) = (Vec::new(), &*seeds);
    let mut unasked = seeds.iter();
    while let Some(&start) = rest.split_off_first() {
        while unasked.len() + 128 > rest.len()
            && let Some(ahead) = unasked.next()
        {
            queries.prefetch(ahead.positions()[0] as usize);
            subjects.prefetch(ahead.positions()[1] as usize);
        }
        if !passes(start) {
            continue;
        }
        let (mut end, mut farthest) = (start, usize::MAX);
        while farthest > 0 {
            farthest = rest.iter().take_while(|next| next.0 - end.0 <= REACH.into()).count();
            while farthest > 0 && !passes(rest[farthest - 1]) {
                farthest -= 1;
            }
            end = farthest.checked_sub(1).map_or(end, |place| rest[place]);
            rest = &rest[farthest..];
        }
        runs.push((start, (end.0 - start.0) as u32));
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
