//! Alignment from a fixed point, row by row, in a band of any shape.
//!
//! ```text
//! T(i, j) = max(H(i-1, j-1) + s(i, j), max over k of H(i-k, j) - gap(k))
//! H(i, j) = max(T(i, j), max over k of T(i, j-k) - gap(k))
//! ```
//!
//! A row is a query's letter. It is computed in chunks of eight columns in 32 bits, and the second
//! maximum is a prefix scan. Bands are whole chunks on every instruction set. Only H is kept, and the
//! traceback works out each step from it. Rows beyond [`HELD_CHUNKS`] are computed again from checkpoints.

use std::ops::Range;

use fearless_simd::{Level, dispatch, i32x8, prelude::*};

use crate::search::{
    alignment::{Path, Step},
    nucleotide::{
        bases,
        pair::{Pair, Point},
        scoring::Scoring,
    },
};

const LANES: usize = 8;
const HELD_CHUNKS: usize = 1 << 18;

/// Below every real score, and far from overflowing.
const NOWHERE: i32 = -(1 << 30);

type Chunk = [i32; LANES];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// What eight columns carry from row to row.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Columns {
    h: Chunk,
    /// The next row's scores after a gap at the usual cost, and after one at the flat cost.
    gapped: Chunk,
    long_gapped: Chunk,
    /// The subject's sets of bases, and the most that each can score.
    sets: Chunk,
    hits: Chunk,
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

impl Columns {
    #[inline(always)]
    fn leave(&mut self) {
        [self.h, self.gapped, self.long_gapped] = [[NOWHERE; LANES]; 3];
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
            let (hits, none) = (sets.map(|set| task.scoring.hit(set)), [NOWHERE; LANES]);
            let sets = sets.map(i32::from);
            self.columns.push(Columns { h: none, gapped: none, long_gapped: none, sets, hits });
        }
    }

    #[inline(always)]
    fn row<S: Simd>(&mut self, simd: S, task: &Task<'_>) {
        let Scoring { penalty, open, extend, long_gap, .. } = *task.scoring;
        let Front { row, chunks: ref last, best, .. } = self.front;
        let (last, all_chunks) = (last.clone(), task.subject.len() / LANES + 1);
        let (planned, floor) = match task.band {
            Band::Corridor(rows) => {
                (rows[row].start / LANES..rows[row].end.div_ceil(LANES), i32::MAX)
            }
            Band::Drop(drop) => (last.start..last.end.max(1), best.saturating_sub(drop)),
        };
        let (set, nowhere) = (task.set(task.query, row), i32x8::splat(simd, NOWHERE));
        let (hit, ramp) = (
            i32x8::splat(simd, task.scoring.hit(set)),
            i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) * extend,
        );
        // The first cell is reached as if by a mismatch, from a score that makes up for it.
        let mut above_left = match planned.start.checked_sub(1).and_then(|c| self.columns.get(c)) {
            Some(columns) => i32x8::load_array(simd, columns.h),
            None => i32x8::splat(simd, if row == 0 { -penalty } else { NOWHERE }),
        };
        let (mut from_left, mut long_from_left, mut highest) = (nowhere, nowhere, nowhere);
        let (first_held, mut chunk) = (self.held.len(), planned.start);
        self.rows.push((chunk, first_held));
        loop {
            if chunk >= self.columns.len() {
                self.add_columns(task, chunk + 1);
            }
            let columns = &mut self.columns[chunk];
            let (above, gapped) =
                (i32x8::load_array(simd, columns.h), i32x8::load_array(simd, columns.gapped));
            let differs = (i32x8::load_array(simd, columns.sets) & i32::from(set)).simd_eq(0);
            let scores = differs.select(
                i32x8::splat(simd, penalty),
                i32x8::load_array(simd, columns.hits).min(hit),
            );
            let mut h = (above_left.slide::<7>(above) + scores).max(gapped);
            if let Some(cost) = long_gap {
                let long_gapped = i32x8::load_array(simd, columns.long_gapped);
                h = h.max(long_gapped);
                let scanned = scan(h);
                h = h.max(scanned.max(long_from_left) - cost);
                long_from_left = long_from_left.max(i32x8::splat(simd, scanned[LANES - 1]));
                columns.long_gapped = long_gapped.max(h - cost).to_array();
            }
            let scanned = scan(h + ramp);
            h = h.max(scanned.max(from_left) - ramp - open);
            from_left =
                from_left.max(i32x8::splat(simd, scanned[LANES - 1])) - LANES as i32 * extend;
            columns.gapped = (gapped.max(h - open) - extend).to_array();
            columns.h = h.to_array();
            self.held.push(h.to_array());
            (above_left, highest, chunk) = (above, highest.max(h), chunk + 1);
            if chunk >= planned.end && (chunk >= all_chunks || h.max(above)[LANES - 1] < floor) {
                break;
            }
        }
        self.cells_done += (LANES * (chunk - planned.start)) as u64;
        let mut live = planned.start..chunk;
        if matches!(task.band, Band::Drop(_)) {
            self.judge(task, highest.reduce_max(), first_held, live.start);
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
        while row > 0 && column > 0 {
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
        path.push(Step::Query, row);
        path.push(Step::Subject, column);
        path
    }
}

/// Each lane's maximum with those before it.
#[inline(always)]
fn scan<S: Simd>(mut values: i32x8<S>) -> i32x8<S> {
    let nowhere = i32x8::splat(values.simd, NOWHERE);
    values = values.max(nowhere.slide::<7>(values));
    values = values.max(nowhere.slide::<6>(values));
    values.max(nowhere.slide::<4>(values))
}
