//! Alignment from a fixed point or from any, row by row, in a band of any shape.
//!
//! Bands are whole chunks of [`super::row`] on every instruction set. Only H is kept, and the traceback
//! works out each step from it. Rows beyond [`HELD_CHUNKS`] are computed again from checkpoints.

use std::ops::Range;

use fearless_simd::{Level, dispatch, i32x8, prelude::*};

use super::row::{Chunk, Columns, LANES, NOWHERE, Row};
use crate::search::{
    alignment::{Path, Step},
    nucleotide::{
        bases,
        pair::{Pair, Point},
        scoring::Scoring,
    },
};

const HELD_CHUNKS: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// The state between two rows.
#[derive(Clone)]
struct Front {
    row: usize,
    /// The chunks that the last row left live.
    chunks: Range<usize>,
    best: i32,
    /// The best cell to end in: its score with any bonus, and its place.
    goal: (i32, Point),
}

#[derive(Clone, Copy)]
enum Band<'a> {
    /// The columns of each row.
    Corridor(&'a [Range<usize>]),
    /// The cells within this much of the best so far.
    Drop(i32),
    /// Every cell, and an alignment may start in any.
    Everywhere,
}

#[derive(Clone, Copy)]
struct Task<'a> {
    scoring: &'a Scoring,
    query: &'a [u8],
    subject: &'a [u8],
    direction: Direction,
    band: Band<'a>,
}

/// Keeps its memory from task to task.
pub struct Sweeper {
    level: Level,
    pub held_chunks: usize,
    pub cells_done: u64,
    columns: Vec<Columns>,
    front: Front,
    /// H since the last checkpoint, and each row's first chunk and first place in that.
    held: Vec<Chunk>,
    rows: Vec<(usize, usize)>,
    checkpoints: Vec<(Front, Vec<Columns>)>,
}

impl Task<'_> {
    /// The set of the letter that leads to this row or column. The first has none.
    #[inline(always)]
    fn set(&self, letters: &[u8], place: usize) -> u8 {
        let index = match self.direction {
            Direction::Forward => place.wrapping_sub(1),
            Direction::Backward => letters.len().wrapping_sub(place),
        };
        letters.get(index).map_or(0, |&code| bases::set(code))
    }
}

impl Sweeper {
    pub fn new(level: Level) -> Self {
        let (columns, held, rows, checkpoints) = Default::default();
        let front = Front { row: 0, chunks: 0..1, best: 0, goal: (0, [0, 0]) };
        Self {
            level,
            held_chunks: HELD_CHUNKS,
            cells_done: 0,
            columns,
            front,
            held,
            rows,
            checkpoints,
        }
    }

    /// The best path from a point to the last cell of a corridor, which must connect them.
    pub fn fill(&mut self, pair: &Pair<'_>, from: Point, corridor: &[Range<usize>]) -> Path {
        let size = [corridor.len() - 1, corridor[corridor.len() - 1].end - 1];
        let task = Task {
            scoring: pair.scoring,
            query: &pair.query.letters[from[0]..][..size[0]],
            subject: &pair.subject.letters[from[1]..][..size[1]],
            direction: Direction::Forward,
            band: Band::Corridor(corridor),
        };
        self.sweep(&task);
        self.trace_back(&task, size).reversed()
    }

    /// The best path away from a point, in the sequences' order, and its score with any bonus.
    pub fn extend(
        &mut self,
        pair: &Pair<'_>,
        from: Point,
        direction: Direction,
        drop: i32,
    ) -> (Path, i32) {
        let [query, subject] = [(pair.query, from[0]), (pair.subject, from[1])].map(|(of, at)| {
            if direction == Direction::Forward { &of.letters[at..] } else { &of.letters[..at] }
        });
        // A gap at a flat cost would keep whole rows alive.
        let scoring = &pair.scoring.without_long_gaps();
        let task = Task { scoring, query, subject, direction, band: Band::Drop(drop) };
        self.sweep(&task);
        let (score, end) = self.front.goal;
        let path = self.trace_back(&task, end);
        (if direction == Direction::Forward { path.reversed() } else { path }, score)
    }

    /// The best path of all, with a bonus for each end that it reaches, and where it ends.
    pub fn anywhere(&mut self, pair: &Pair<'_>) -> (Path, Point) {
        let (scoring, query, subject) = (pair.scoring, pair.query.letters, pair.subject.letters);
        let task =
            Task { scoring, query, subject, direction: Direction::Forward, band: Band::Everywhere };
        self.sweep(&task);
        let end = self.front.goal.1;
        (self.trace_back(&task, end).reversed(), end)
    }

    fn sweep(&mut self, task: &Task<'_>) {
        self.columns.clear();
        self.checkpoints.clear();
        self.front = Front { row: 0, chunks: 0..0, best: 0, goal: (0, [0, 0]) };
        loop {
            self.checkpoints
                .push((self.front.clone(), self.columns[self.front.chunks.clone()].to_vec()));
            if !self.advance(task, task.query.len(), self.held_chunks) {
                return;
            }
        }
    }

    /// Computes rows in place of those held. True if it stopped only for lack of room.
    fn advance(&mut self, task: &Task<'_>, last_row: usize, room: usize) -> bool {
        self.held.clear();
        self.rows.clear();
        dispatch!(self.level, simd => {
            while self.front.row <= last_row && (self.front.row == 0 || !self.front.chunks.is_empty()) {
                if self.held.len() >= room {
                    return true;
                }
                self.row(simd, task);
            }
            false
        })
    }

    #[cold]
    fn add_columns(&mut self, task: &Task<'_>, count: usize) {
        for chunk in self.columns.len()..count + 4 {
            let sets: [u8; LANES] =
                std::array::from_fn(|j| task.set(task.subject, chunk * LANES + j));
            self.columns.push(Columns::new(task.scoring, sets));
        }
    }

    #[inline(always)]
    fn row<S: Simd>(&mut self, simd: S, task: &Task<'_>) {
        let Scoring { penalty, end_bonus, .. } = *task.scoring;
        let Front { row, chunks: ref last, best, .. } = self.front;
        let (last, all_chunks) = (last.clone(), task.subject.len() / LANES + 1);
        let (planned, floor) = match task.band {
            Band::Corridor(rows) => {
                (rows[row].start / LANES..rows[row].end.div_ceil(LANES), i32::MAX)
            }
            Band::Drop(drop) => (last.start..last.end.max(1), best.saturating_sub(drop)),
            Band::Everywhere => (0..all_chunks, NOWHERE),
        };
        // What an alignment has that starts in the first column, and in any other.
        let starts = match task.band {
            Band::Everywhere => [end_bonus, if row == 0 { end_bonus } else { 0 }],
            _ => [NOWHERE; 2],
        };
        // The first cell is reached as if by a mismatch, from a score that makes up for it.
        let above_left = match planned.start.checked_sub(1).and_then(|c| self.columns.get(c)) {
            Some(columns) => columns.h[LANES - 1],
            None if row == 0 => -penalty,
            None => NOWHERE,
        };
        let mut across =
            Row::new(simd, task.scoring, task.set(task.query, row), above_left, starts);
        let (first_held, mut chunk, mut end) = (self.held.len(), planned.start, planned.end);
        self.rows.push((chunk, first_held));
        while chunk < end {
            if end > self.columns.len() {
                self.add_columns(task, end);
            }
            self.held.resize(first_held + end - planned.start, [0; LANES]);
            let cells = &mut self.held[first_held + chunk - planned.start..];
            let last = across.fill(&mut self.columns[chunk..end], cells);
            (chunk, end) = (end, end + usize::from(end < all_chunks && last >= floor));
        }
        self.cells_done += (LANES * (chunk - planned.start)) as u64;
        let mut live = planned.start..chunk;
        if !matches!(task.band, Band::Corridor(_)) {
            self.judge(task, across.highest(), first_held, live.start);
            while !live.is_empty()
                && i32x8::load_array(simd, self.columns[live.start].h).simd_lt(floor).all_true()
            {
                live.start += 1;
            }
            while !live.is_empty()
                && i32x8::load_array(simd, self.columns[live.end - 1].h).simd_lt(floor).all_true()
            {
                live.end -= 1;
            }
        }
        for left in (last.start.min(planned.start)..live.start).chain(live.end..last.end.max(chunk))
        {
            self.columns[left].leave();
        }
        (self.front.row, self.front.chunks) = (row + 1, live);
    }

    /// Notes the best cell of the row just done. One past the subject's end never is the best of all.
    #[inline(always)]
    fn judge(&mut self, task: &Task<'_>, highest: i32, first_held: usize, first_chunk: usize) {
        let (Front { row, best, goal, .. }, bonus) = (&mut self.front, task.scoring.end_bonus);
        let (cells, first) = (self.held[first_held..].as_flattened(), first_chunk * LANES);
        *best = highest.max(*best);
        if let Some(&at_end) = cells.get(task.subject.len() - first)
            && at_end + bonus > goal.0
        {
            *goal = (at_end + bonus, [*row, task.subject.len()]);
        }
        let score = highest + if *row == task.query.len() { bonus } else { 0 };
        if score > goal.0 {
            let column = first + cells.iter().position(|&h| h == highest).unwrap_or(0);
            *goal = if column <= task.subject.len() { (score, [*row, column]) } else { *goal };
        }
    }

    /// A row's first column and its scores. The row below it stays at hand, but no later one.
    fn held_row(&mut self, task: &Task<'_>, row: usize) -> (usize, &[i32]) {
        if row + self.rows.len() < self.front.row {
            while self.checkpoints.pop_if(|(front, _)| front.row > row).is_some() {}
            self.columns[self.front.chunks.clone()].iter_mut().for_each(Columns::leave);
            if let Some((front, columns)) = self.checkpoints.last() {
                self.columns[front.chunks.clone()].copy_from_slice(columns);
                self.front = front.clone();
            }
            self.advance(task, row + 1, usize::MAX);
        }
        let place = row + self.rows.len() - self.front.row;
        let (first_chunk, start) = self.rows[place];
        let end = self.rows.get(place + 1).map_or(self.held.len(), |next| next.1);
        (first_chunk * LANES, self.held[start..end].as_flattened())
    }

    fn cell(&mut self, task: &Task<'_>, [row, column]: Point) -> i32 {
        let (first, cells) = self.held_row(task, row);
        cells.get(column.wrapping_sub(first)).copied().unwrap_or(NOWHERE)
    }

    /// From the end to the start. Among equals it takes a pair of letters, and then the shortest gap.
    fn trace_back(&mut self, task: &Task<'_>, [mut row, mut column]: Point) -> Path {
        let (scoring, mut path) = (task.scoring, Path::default());
        let mut score = self.cell(task, [row, column]);
        let is_free = matches!(task.band, Band::Everywhere);
        while row > 0 && column > 0 && !(is_free && score == 0) {
            let paired = scoring.score(task.set(task.query, row), task.set(task.subject, column));
            if self.cell(task, [row - 1, column - 1]) + paired == score {
                (row, column, score) = (row - 1, column - 1, score - paired);
                path.push(Step::Both, 1);
                continue;
            }
            let (first, cells) = self.held_row(task, row);
            let opens = |length: usize, h: i32| h - scoring.gap(length) == score;
            let length = match (1..=column - first).find(|&k| opens(k, cells[column - first - k])) {
                Some(length) => {
                    path.push(Step::Subject, length);
                    column -= length;
                    length
                }
                None => {
                    let found = (1..row).find(|&k| opens(k, self.cell(task, [row - k, column])));
                    let length = found.unwrap_or(row);
                    path.push(Step::Query, length);
                    row -= length;
                    length
                }
            };
            score += scoring.gap(length);
        }
        if !is_free {
            path.push(Step::Query, row);
            path.push(Step::Subject, column);
        }
        path
    }
}
