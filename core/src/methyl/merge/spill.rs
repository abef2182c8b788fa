//! Where the samples' calls lie in scratch space, once their contigs come in different orders.

use std::ops::Range;

use super::feed::Pieces;
use crate::{
    error::Result,
    formats::contigs::MANY_CONTIGS_ADVICE,
    io::{Budget, Reservation},
};

/// Some calls of one sample on one contig. There is one for each contig of each sample, so it is small.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// The contig's place in the output.
    place: u32,
    start: u64,
    length: u32,
}

pub struct SpillIndex {
    entries: Vec<Entry>,
    /// Where each sample's calls end.
    sample_ends: Vec<u64>,
    /// The contigs' numbers in the order of the output, and each number's place there.
    contigs: Vec<u32>,
    places: Vec<Option<u32>>,
    memory: Reservation,
}

impl SpillIndex {
    pub fn new(budget: &Budget) -> Self {
        let (entries, sample_ends, contigs, places) = Default::default();
        let memory = budget.reservation("the samples' contigs", MANY_CONTIGS_ADVICE);
        Self { entries, sample_ends, contigs, places, memory }
    }

    /// Adds some calls of the present sample.
    pub fn push(&mut self, contig: u32, Range { start, end }: Range<u64>) -> Result<()> {
        self.places.resize(self.places.len().max(contig as usize + 1), None);
        let place = *self.places[contig as usize].get_or_insert_with(|| {
            self.contigs.push(contig);
            self.contigs.len() as u32 - 1
        });
        self.entries.push(Entry { place, start, length: (end - start) as u32 });
        let of_contigs = size_of_val(&self.contigs[..]) + size_of_val(&self.places[..]);
        self.memory.grow_to((size_of_val(&self.entries[..]) + of_contigs) as u64)
    }

    pub fn end_sample(&mut self) {
        self.sample_ends.push(self.entries.last().map_or(0, |last| last.range().end));
    }

    /// Each contig's number, with each sample's calls on it.
    pub fn by_contig(&mut self) -> impl Iterator<Item = (u32, Vec<Pieces>)> {
        self.entries.sort_unstable();
        self.entries.chunk_by(|a, b| a.place == b.place).map(|entries| {
            let mut pieces = vec![Pieces::new(); self.sample_ends.len()];
            for entry in entries {
                let sample = self.sample_ends.partition_point(|&end| end <= entry.start);
                pieces[sample].push_back(entry.range());
            }
            (self.contigs[entries[0].place as usize], pieces)
        })
    }
}

impl Entry {
    fn range(self) -> Range<u64> {
        self.start..self.start + u64::from(self.length)
    }
}
