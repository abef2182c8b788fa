//! Accumulation: gathers what a filter leaves of many blocks, until there is enough to fill the next
//! stage's.

/// What passes a filter. Survivors form groups, which the next stage must get whole.
pub(crate) trait Survivor: Sized {
    /// Equal within a group. Groups with consecutive numbers go to different blocks.
    fn group(&self) -> usize;

    /// Merges duplicates. The next stage's result must not depend on whether this was called.
    fn compact(survivors: &mut Vec<Self>);
}

pub(crate) struct Accumulator<T> {
    held: Vec<T>,
    block_size: usize,
    /// How many were held after the last release, and after the last compaction.
    unreleased: usize,
    compacted: usize,
}

impl<T: Survivor> Accumulator<T> {
    pub fn new(block_size: usize) -> Self {
        Self { held: Vec::new(), block_size, unreleased: 0, compacted: 0 }
    }

    /// Compacts them whenever they have doubled and take over `tolerated` bytes.
    pub fn add(&mut self, survivors: Vec<T>, tolerated: u64) {
        self.held.extend(survivors);
        if self.memory() > tolerated && self.held.len() > 2 * self.compacted {
            T::compact(&mut self.held);
            self.compacted = self.held.len();
            self.unreleased = self.unreleased.min(self.compacted);
        }
    }

    pub fn memory(&self) -> u64 {
        size_of_val(&self.held[..]) as u64
    }

    /// Whether enough have come since the last release to be worth another.
    pub fn is_full(&self) -> bool {
        self.held.len() >= 2 * self.unreleased + self.block_size
    }

    /// Deals the groups that are complete into blocks.
    pub fn release(&mut self, is_complete: impl Fn(&T) -> bool) -> Vec<Vec<T>> {
        let count = self.held.len().div_ceil(self.block_size);
        let mut blocks: Vec<_> = (0..count).map(|_| Vec::new()).collect();
        for survivor in std::mem::take(&mut self.held) {
            match is_complete(&survivor) {
                true => blocks[survivor.group() % count].push(survivor),
                false => self.held.push(survivor),
            }
        }
        (self.unreleased, self.compacted) = (self.held.len(), 0);
        blocks.retain(|block| !block.is_empty());
        blocks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Survivor for (usize, u8) {
        fn group(&self) -> usize {
            self.0
        }

        fn compact(survivors: &mut Vec<Self>) {
            survivors.sort_unstable();
            survivors.dedup();
        }
    }

    #[test]
    fn duplicates_do_not_pile_up_and_groups_leave_whole() {
        let mut accumulator = Accumulator::new(4);
        for _ in 0..1000 {
            accumulator.add((0..5).flat_map(|group| [(group, 0), (group, 1)]).collect(), 0);
        }
        assert!(accumulator.held.len() <= 30 && accumulator.is_full());
        let blocks = accumulator.release(|survivor| survivor.0 < 4);
        for group in 0..4 {
            assert_eq!(blocks.iter().filter(|b| b.contains(&(group, 0))).count(), 1);
            assert!(blocks.iter().all(|b| b.contains(&(group, 0)) == b.contains(&(group, 1))));
        }
        assert!(accumulator.release(|_| true).concat().iter().all(|survivor| survivor.0 == 4));
    }
}
