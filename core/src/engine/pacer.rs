//! Sizes a process' claims: about 100 for each process, and at the end a half and then a quarter of
//! that size (Fernandez-Fraga, Gonzalez-Dominguez and Martin 2024).

use std::time::Duration;

const PIECES_A_RANK: u64 = 100;
/// However much a piece costs to start, balance needs this many.
const LEAST_PIECES_A_RANK: u64 = 2;
/// About what a kill loses, where pieces are checkpoints.
const CHECKPOINT_TIME: Duration = Duration::from_millis(1500);
/// Pieces of work without a known end grow by at least 2^-15 of what is done, which keeps 2^40
/// units under [`super::MOST_PIECES`].
const GROWTH_BITS: u32 = 15;

pub(super) struct Pacer {
    /// Unknown for a stream.
    units: Option<u64>,
    ranks: u64,
    /// The units that make a piece worth starting.
    pub grain: u64,
    /// The units that would take [`CHECKPOINT_TIME`], if that matters.
    timed: Option<u64>,
}

impl Pacer {
    pub fn new(units: Option<u64>, ranks: u64, grain: u64, is_timed: bool) -> Self {
        Self { units, ranks, grain, timed: is_timed.then_some(0) }
    }

    /// `position` is where this process' last piece ended.
    pub fn size(&self, position: u64) -> u64 {
        let timed = self.timed.map_or(u64::MAX, |timed| timed.max(self.grain / 2));
        let Some(units) = self.units else {
            let usual = self.grain.max(position / (PIECES_A_RANK * self.ranks));
            return usual.min(timed).max(position >> GROWTH_BITS).max(1);
        };
        let share = units / self.ranks;
        if self.ranks == 1 {
            return (share / PIECES_A_RANK).max(self.grain).min(timed).max(1);
        }
        let least = self.grain.min(share / LEAST_PIECES_A_RANK);
        let full = (share / PIECES_A_RANK).max(least);
        // The others have claimed a piece each since then.
        let left = units.saturating_sub(position + (self.ranks - 1) * full);
        let halvings =
            [(units / 5).max(2 * self.ranks * full), (units / 10).max(self.ranks * full)]
                .into_iter()
                .filter(|&from| left <= from);
        (full >> halvings.count()).max(least / 2).min(timed).max(1)
    }

    pub fn observe(&mut self, units: u64, took: Duration) {
        if let Some(timed) = &mut self.timed {
            *timed = (units as f64 * CHECKPOINT_TIME.div_duration_f64(took).min(4.0)) as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_fifth_goes_in_halves_and_quarters() {
        let pacer = Pacer::new(Some(800_000), 2, 1, false);
        assert_eq!(
            [0, 600_000, 660_000, 760_000].map(|at| pacer.size(at)),
            [4000, 4000, 2000, 1000]
        );
    }

    #[test]
    fn checkpoints_come_every_few_seconds_however_long_the_job() {
        let (mut pacer, mut position) = (Pacer::new(Some(1 << 20), 1, 4, true), 0);
        for _ in 0..20 {
            let size = pacer.size(position);
            assert!(size <= 150);
            pacer.observe(size, Duration::from_millis(10 * size));
            position += size;
        }
        assert!(pacer.size(position) >= 149);
    }
}
