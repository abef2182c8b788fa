//! Sequences laid end to end in one buffer.

use std::ops::Range;

use seqlark_engine::prefetch::prefetch;
use seqlark_formats::sequences::letters::{PADDING, STOP};

use super::{kernel::profile::MARGIN, query::Query};

/// A word hit is extended by this many letters on each side.
pub const FLANK: usize = 16;

/// What lies between two stop codons this close is seldom the best part of an alignment.
const CLOSE_STOPS: usize = 24;

/// The sequences are so far apart that no flank reaches a neighbour.
#[derive(Clone)]
pub struct JoinedSequences {
    pub letters: Vec<u8>,
    pub ranges: Vec<Range<usize>>,
    /// Each [`FLANK`] letters have the number of their sequence here.
    owners: Vec<u32>,
}

impl JoinedSequences {
    #[inline(always)]
    pub fn new(sequences: &[&[u8]]) -> Self {
        let capacity = sequences.iter().map(|sequence| sequence.len() + 2 * FLANK).sum::<usize>();
        let mut letters = Vec::with_capacity(capacity + 3 * FLANK + MARGIN);
        let (mut ranges, mut owners) = (Vec::new(), Vec::new());
        letters.resize(3 * FLANK, PADDING);
        for (number, sequence) in (0..).zip(sequences) {
            ranges.push(letters.len()..letters.len() + sequence.len());
            letters.extend_from_slice(sequence);
            letters.resize(letters.len().next_multiple_of(FLANK) + FLANK, PADDING);
            owners.resize(letters.len() / FLANK, number);
        }
        letters.resize(letters.len().next_multiple_of(MARGIN), PADDING);
        Self { letters, ranges, owners }
    }

    /// Lays the queries' biases out as their letters are.
    pub fn biases(&self, queries: &[Query]) -> Vec<i8> {
        let mut biases = vec![0; self.letters.len()];
        for (query, range) in
            queries.iter().zip(&self.ranges).filter(|(_, range)| !range.is_empty())
        {
            biases[range.start..][..query.biases().len()].copy_from_slice(query.biases());
        }
        biases
    }

    /// Turns what lies between close stop codons into stops, so that it has no words. Gives whether anything did.
    pub fn blank_short_frames(&mut self) -> bool {
        let mut is_changed = false;
        let mut stops = Vec::new();
        for range in &self.ranges {
            let letters = &mut self.letters[range.clone()];
            stops.clear();
            stops.extend(memchr::memchr_iter(STOP, letters));
            for ends in stops.windows(2).filter(|ends| ends[1] - ends[0] <= CLOSE_STOPS) {
                letters[ends[0]..ends[1]].fill(STOP);
                is_changed = true;
            }
        }
        is_changed
    }

    #[inline(always)]
    pub fn owner(&self, position: u32) -> u32 {
        self.owners[position as usize / FLANK]
    }

    #[inline(always)]
    pub fn prefetch_owner(&self, position: u32) {
        prefetch(&self.owners, position as usize / FLANK);
    }

    /// Returns the sequence at a position, and the offset within it.
    pub fn locate(&self, position: u32) -> (u32, usize) {
        let owner = self.owner(position);
        (owner, position as usize - self.ranges[owner as usize].start)
    }
}
