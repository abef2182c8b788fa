//! The alignments of one pair, and what they make redundant.
//!
//! As in BLAST, what lies within both ranges of a better alignment is not reported. But an alignment
//! here goes on across gaps at which BLAST's would end, so only its unbroken stretches hide others.

use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

use super::{
    aligner::DROP_BITS,
    pair::{Pair, Point, Segment, advanced, diagonal},
    trace::{Trace, local_stretches},
};
use crate::search::alignment::Step;

/// Stretches past the first few are listed under each window of the subject that they reach into.
const FEW: usize = 8;
const WINDOW: usize = 2048;

/// An alignment that takes no more of the subject counts as one stretch.
const UNBROKEN: usize = 200;

pub struct Alignments<'a> {
    pair: Pair<'a>,
    traces: Vec<Trace>,
    /// The points at both ends of each.
    stretches: Vec<[Point; 2]>,
    by_window: BTreeMap<usize, Vec<usize>>,
}

/// The gapless runs of alignments, as where they end in the query, by diagonal and start.
#[derive(Default)]
struct Runs(BTreeMap<(isize, usize), usize>);

impl<'a> Alignments<'a> {
    pub fn new(pair: Pair<'a>) -> Self {
        Self { pair, traces: Vec::new(), stretches: Vec::new(), by_window: BTreeMap::new() }
    }

    pub fn add(&mut self, trace: Trace) {
        let ranges = trace.ranges();
        if ranges[1].len() <= UNBROKEN {
            self.add_stretch([trace.start, ranges.map(|range| range.end)]);
        } else {
            let pieces = trace.pieces(&self.pair);
            for Range { start, end } in
                local_stretches(&pieces, self.pair.scoring.of_bits(DROP_BITS))
            {
                self.add_stretch([pieces[start].start, pieces[end - 1].end()]);
            }
        }
        self.traces.push(trace);
    }

    fn add_stretch(&mut self, [start, end]: [Point; 2]) {
        if self.stretches.len() >= FEW {
            for window in start[1] / WINDOW..=end[1] / WINDOW {
                self.by_window.entry(window).or_default().push(self.stretches.len());
            }
        }
        self.stretches.push([start, end]);
    }

    /// Those that may hold a position of the subject.
    fn around(&self, position: usize) -> impl Iterator<Item = [Point; 2]> {
        let later = self.by_window.get(&(position / WINDOW)).into_iter().flatten();
        self.stretches.iter().take(FEW).chain(later.map(|&place| &self.stretches[place])).copied()
    }

    fn enclose(&self, start: Point, end: Point) -> bool {
        self.around(start[1]).any(|outer| encloses(outer, [start, end]))
    }

    /// A segment's ends are uncertain, so one on an alignment's way may stick out a little.
    pub fn cover(&self, segment: &Segment) -> bool {
        let stray = (segment.length / 4).min(16);
        let core = [advanced(segment.start, stray), segment.end().map(|at| at - stray)];
        self.around(core[0][1]).any(|outer| {
            let [first, last] = outer.map(diagonal);
            let is_on_way = (first.min(last)..=first.max(last)).contains(&diagonal(segment.start));
            encloses(outer, if is_on_way { core } else { [segment.start, segment.end()] })
        })
    }

    /// The significant ones. Where one runs into a better one, only its own parts are kept.
    pub fn distinct(self, cutoff: i32) -> Vec<Trace> {
        let (pair, mut waiting) = (self.pair, self.traces);
        waiting.retain(|trace| trace.score >= cutoff);
        if waiting.len() < 2 {
            return waiting;
        }
        waiting.sort_by_key(|trace| Reverse(trace.score));
        let (mut kept, mut taken) = (Self::new(pair), Runs::default());
        for whole in waiting {
            for trace in taken.leave_of(&pair, whole) {
                if trace.score >= cutoff
                    && !kept.enclose(trace.start, trace.ranges().map(|range| range.end))
                {
                    taken.add(&trace);
                    kept.add(trace);
                }
            }
        }
        kept.traces
    }
}

fn encloses([from, to]: [Point; 2], [start, end]: [Point; 2]) -> bool {
    (0..2).all(|side| from[side] <= start[side] && end[side] <= to[side])
}

impl Runs {
    fn add(&mut self, trace: &Trace) {
        let runs = trace.runs().filter(|run| run.0 == Step::Both);
        self.0.extend(
            runs.map(|(_, length, start)| ((diagonal(start), start[0]), start[0] + length)),
        );
    }

    fn meet(&self, step: Step, length: usize, start: Point) -> bool {
        let before = (diagonal(start), 0)..(diagonal(start), start[0] + length);
        step == Step::Both
            && self.0.range(before).next_back().is_some_and(|(_, &end)| end > start[0])
    }

    /// The parts of an alignment that pair no letters as these do.
    fn leave_of(&self, pair: &Pair<'_>, trace: Trace) -> Vec<Trace> {
        if !trace.runs().any(|(step, length, start)| self.meet(step, length, start)) {
            return vec![trace];
        }
        let pieces = trace.pieces(pair);
        let parts = pieces.split(|piece| self.meet(piece.step, piece.length, piece.start));
        let local = parts.flat_map(|part| {
            local_stretches(part, i32::MAX).into_iter().map(|stretch| &part[stretch])
        });
        local.map(Trace::of).collect()
    }
}
