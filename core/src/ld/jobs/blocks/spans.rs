//! Chooses haplotype blocks from the pairs' classes, as the rows arrive.
//!
//! A span may be a block if its two ends are in strong LD, and over 95% of its informative pairs
//! are. The longest spans are taken first. The special limits for small spans are Haploview's.

use std::{cmp::Reverse, collections::VecDeque, ops::Range};

use super::interval::Class;
use crate::ld::identity::Identity;

/// The least lower bound of the two ends' interval, and of the other pairs', in hundredths.
pub const ENDS_FROM: u8 = 70;
const STRONG_FROM: u8 = 71;
const INFORMATIVE_SHARE: f64 = 0.95;

/// By a span's variants, from 2: its strong pairs' least lower bound, the informative pairs that it
/// needs, and its most bases.
const SMALL: [(u8, u64, u64); 3] = [(81, 1, 20_000), (51, 3, 30_000), (51, 6, u64::MAX)];

/// The pairs of a small span are at most this many variants apart.
pub const NEAR: usize = SMALL.len();

/// Strong pairs, and recombined ones.
type Counts = [u64; 2];

#[derive(Default)]
struct Column {
    /// Of the rows so far, their pairs with the variants up to this one.
    counts: Counts,
    /// The rows that could start a span to here, with `counts` as it was before them.
    starts: Vec<(u32, Counts)>,
}

#[derive(Default)]
pub struct Spans {
    /// From the first variant that is in no settled part, each with its near pairs.
    variants: VecDeque<(Identity, [Class; NEAR])>,
    first: u32,
    /// From the next row on.
    columns: VecDeque<Column>,
    /// Those that may be blocks.
    candidates: Vec<Range<u32>>,
}

fn count(class: Class, strong_from: u8) -> Counts {
    [
        matches!(class, Class::High(low) if low >= strong_from).into(),
        (class == Class::Recombined).into(),
    ]
}

impl Spans {
    fn variant(&self, number: u32) -> &(Identity, [Class; NEAR]) {
        &self.variants[(number - self.first) as usize]
    }

    fn bases(&self, span: &Range<u32>) -> u64 {
        self.variant(span.end - 1).0.position - self.variant(span.start).0.position
    }

    /// The next variant, and its pairs with those that follow in its window.
    pub fn add_row(&mut self, identity: Identity, classes: &[Class]) {
        let row = self.first + self.variants.len() as u32;
        self.variants.push_back((
            identity,
            std::array::from_fn(|i| classes.get(i).copied().unwrap_or_default()),
        ));
        let Column { counts, starts } = self.columns.pop_front().unwrap_or_default();
        for (start, before) in starts {
            if self.may_be_block(start..row + 1, [counts[0] - before[0], counts[1] - before[1]]) {
                self.candidates.push(start..row + 1);
            }
        }
        self.columns.resize_with(self.columns.len().max(classes.len()), Column::default);
        let mut so_far = [0; 2];
        for (column, &class) in self.columns.iter_mut().zip(classes) {
            column.starts.extend((count(class, ENDS_FROM)[0] == 1).then_some((row, column.counts)));
            for ((sum, so_far), own) in
                column.counts.iter_mut().zip(&mut so_far).zip(count(class, STRONG_FROM))
            {
                *so_far += own;
                *sum += *so_far;
            }
        }
    }

    fn may_be_block(&self, span: Range<u32>, mut counts: Counts) -> bool {
        let (strong_from, needed, most_bases) =
            SMALL.get(span.len() - 2).copied().unwrap_or((STRONG_FROM, 6, u64::MAX));
        if strong_from != STRONG_FROM {
            let classes =
                span.clone().flat_map(|row| &self.variant(row).1[..(span.end - 1 - row) as usize]);
            counts = classes
                .map(|&class| count(class, strong_from))
                .fold([0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        }
        let informative = counts[0] + counts[1];
        informative >= needed
            && counts[0] as f64 / informative as f64 > INFORMATIVE_SHARE
            && self.bases(&span) <= most_bases
    }

    pub fn memory(&self) -> u64 {
        let starts: usize = self.columns.iter().map(|column| column.starts.len()).sum();
        (32 * starts + 16 * self.candidates.len() + 128 * self.variants.len()) as u64
    }

    /// Passes on the blocks that no later row can change, in order.
    pub fn settle(&mut self, mut take: impl FnMut(Range<u32>, Vec<&Identity>)) {
        let open = self.columns.iter().filter_map(|column| Some(column.starts.first()?.0)).min();
        let mut cut = open.unwrap_or(self.first + self.variants.len() as u32);
        // They are in the order of their ends.
        while let Some(crossing) = self
            .candidates
            .iter()
            .rev()
            .take_while(|span| span.end > cut)
            .map(|span| span.start)
            .min()
            .filter(|&start| start < cut)
        {
            cut = crossing;
        }
        let mut settled: Vec<_> = self
            .candidates
            .drain(..self.candidates.partition_point(|span| span.end <= cut))
            .collect();
        settled.sort_by_key(|span| Reverse((self.bases(span), span.start, span.end)));
        let (mut is_taken, mut blocks) = (vec![false; (cut - self.first) as usize], Vec::new());
        for span in settled {
            let flags =
                &mut is_taken[(span.start - self.first) as usize..(span.end - self.first) as usize];
            if !flags[0] && !flags[flags.len() - 1] && !flags.contains(&true) {
                flags.fill(true);
                blocks.push(span);
            }
        }
        blocks.sort_by_key(|span| span.start);
        for span in blocks {
            take(span.clone(), span.map(|number| &self.variant(number).0).collect());
        }
        self.variants.drain(..(cut - self.first) as usize);
        self.first = cut;
    }
}
