//! An anchor is a run of seeds on one diagonal. Merging seeds in any order gives the same anchors,
//! so they do not depend on where blocks end.

use seqlark_engine::Survivor;

use super::pair::Point;

/// Seeds that start at most this far apart are merged. It is less than the padding, so no anchor
/// leaves its sequences.
pub const REACH: u32 = 16;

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
