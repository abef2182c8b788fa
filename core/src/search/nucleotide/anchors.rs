//! Anchors: runs of seeds on one diagonal. Merging them in any order gives the same runs, so they
//! do not depend on where blocks end.

use super::{packed::Packed, pair::Point, seeds::join::Seed};
use crate::engine::Survivor;

/// Seeds that start at most this far apart are of one run. It is less than the padding, so no run
/// leaves its sequences.
const REACH: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor {
    /// The places of its sequences among the packed ones.
    pub query: u32,
    pub subject: u32,
    /// Smith-Waterman's score if this is a peak of it, and 0 for seeds.
    pub peak: i32,
    pub diagonal: i32,
    /// Where in the query its first and its last seed start.
    pub first: u32,
    pub last: u32,
}

impl Anchor {
    pub fn start(&self) -> Point {
        [self.first as usize, self.first.wrapping_add_signed(self.diagonal) as usize]
    }

    /// Up to the first base of its last seed.
    pub fn length(&self) -> usize {
        (self.last - self.first) as usize + 1
    }

    pub fn pair(&self) -> (u32, u32) {
        (self.query, self.subject)
    }
}

impl Survivor for Anchor {
    fn group(&self) -> usize {
        self.query as usize + self.subject as usize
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

pub fn of_seeds(seeds: Vec<Seed>, [queries, subjects]: [&Packed; 2]) -> Vec<Anchor> {
    let key =
        |[query, subject]: Seed| u64::from(subject.wrapping_sub(query)) << 32 | u64::from(query);
    let mut keys: Vec<_> = seeds.into_iter().map(key).collect();
    keys.sort_unstable();
    let runs = keys.chunk_by(|a, b| b - a <= REACH.into()).map(|run| {
        let (offset, position) = ((run[0] >> 32) as u32, run[0] as u32);
        let (query, first) = queries.locate(position);
        let (subject, along) = subjects.locate(position.wrapping_add(offset));
        let last = first + (run[run.len() - 1] - run[0]) as u32;
        Anchor { query, subject, peak: 0, diagonal: along.wrapping_sub(first) as i32, first, last }
    });
    runs.collect()
}
