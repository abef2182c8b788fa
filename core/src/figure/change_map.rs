//! Draws where sequences differ from a reference: a row for each, below a profile of them all.

use std::ops::Range;

use svg::{
    Node,
    node::element::{Group, Path, Rectangle},
};

use super::{
    canvas::{INK, MARGIN, MUTED, WIDTH, line, page, rounded, shortened, text},
    tracks::ruler,
};
use crate::formats::number::grouped;

const LEFT: f64 = 190.0;
const RIGHT: f64 = WIDTH - MARGIN;
const BINS: usize = 369;
const PROFILE_HEIGHT: f64 = 80.0;
const ROW_HEIGHT: f64 = 13.0;

/// Past this many, every other row is left out.
const MOST_ROWS: usize = 64;

/// Where several share a bin, the last is shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Missing,
    Substitution,
    Deletion,
    Insertion,
}

/// The colours are of Okabe and Ito's set, which colour-blind eyes tell apart.
const MARKS: [(Mark, &str, &str); 4] = [
    (Mark::Substitution, "substitution", "#0072b2"),
    (Mark::Deletion, "deletion", "#d55e00"),
    (Mark::Insertion, "insertion", "#009e73"),
    (Mark::Missing, "N or not covered", "#b4bac2"),
];

pub struct ChangeMap {
    length: u64,
    sequences: u64,
    /// For each bin, the sequences with a change in it.
    changed: Vec<u64>,
    /// Of one sequence in every `step`.
    rows: Vec<(String, Vec<Option<Mark>>)>,
    step: u64,
}

impl ChangeMap {
    pub fn new(length: u64) -> Self {
        let changed = vec![0; length.min(BINS as u64) as usize];
        Self { length, sequences: 0, changed, rows: Vec::new(), step: 1 }
    }

    pub fn add(&mut self, name: &str, marks: Vec<(Mark, Range<u64>)>) {
        let mut row = vec![None; self.changed.len()];
        let bin = |position: u64| (position * self.changed.len() as u64 / self.length) as usize;
        for (mark, range) in marks {
            if let Range { start, end } = (range.start..range.end.min(self.length))
                && start < end
            {
                row[bin(start)..=bin(end - 1)].iter_mut().for_each(|at| *at = Some(mark).max(*at));
            }
        }
        self.changed
            .iter_mut()
            .zip(&row)
            .for_each(|(count, &at)| *count += u64::from(at > Some(Mark::Missing)));
        if self.sequences.is_multiple_of(self.step) {
            if self.rows.len() == MOST_ROWS {
                self.rows = self.rows.drain(..).step_by(2).collect();
                self.step *= 2;
            }
            self.rows.push((shortened(name, 22), row));
        }
        self.sequences += 1;
    }

    pub fn draw(&self, reference: &str, subtitle: &str) -> String {
        let (mut group, base) = (Group::new().add(legend()), 120.0 + PROFILE_HEIGHT);
        let small = |content: &str, x, y| text(content, x, y, MUTED).set("font-size", 11);
        for (label, y) in [("100%", base - PROFILE_HEIGHT), ("0%", base)] {
            group.append(line([LEFT, y], [RIGHT, y]).set("stroke-opacity", 0.3));
            group.append(small(label, LEFT - 6.0, y + 4.0).set("text-anchor", "end"));
        }
        group.append(small("Queries with a change", MARGIN, base - 36.0));
        let bars = self.changed.iter().enumerate().filter(|(_, count)| **count > 0).map(
            |(bin, &count)| {
                let height = (PROFILE_HEIGHT * count as f64 / self.sequences as f64).max(0.6);
                self.boxed(bin..bin + 1, base - height, height)
            },
        );
        group.append(Path::new().set("d", bars.collect::<String>()).set("fill", INK));
        group.append(ruler([LEFT, RIGHT], self.length as u32, base + 24.0));
        if self.step > 1 {
            group.append(small(
                &format!("One query in {}", grouped(self.step)),
                MARGIN,
                base + 30.0,
            ));
        }
        let mut y = base + 42.0;
        for (name, row) in &self.rows {
            group.append(text(name, MARGIN, y + 9.0, INK).set("font-size", 11));
            group.append(self.draw_row(row, y));
            y += ROW_HEIGHT;
        }
        page(&format!("Changes from {}", shortened(reference, 60)), subtitle, y + 24.0, group)
    }

    fn draw_row(&self, row: &[Option<Mark>], y: f64) -> Group {
        let filled =
            |outline: String, colour: &str| Path::new().set("d", outline).set("fill", colour);
        let mut group =
            Group::new().add(filled(self.boxed(0..row.len(), y, ROW_HEIGHT - 3.0), "#f4f2ec"));
        for (mark, _, colour) in MARKS.into_iter().filter(|of| row.contains(&Some(of.0))) {
            let mut end = 0;
            let boxes = row.chunk_by(|a, b| a == b).filter_map(|run| {
                end += run.len();
                (run[0] == Some(mark))
                    .then(|| self.boxed(end - run.len()..end, y, ROW_HEIGHT - 3.0))
            });
            group.append(filled(boxes.collect(), colour));
        }
        group
    }

    /// A rectangle, as part of a path.
    fn boxed(&self, bins: Range<usize>, y: f64, height: f64) -> String {
        let [left, right] = [bins.start, bins.end]
            .map(|bin| rounded(LEFT + (RIGHT - LEFT) * bin as f64 / self.changed.len() as f64));
        format!("M{left} {}H{right}v{}H{left}z", rounded(y), rounded(height))
    }
}

fn legend() -> Group {
    let mut group = Group::new();
    for (place, (_, name, colour)) in (0..).zip(MARKS) {
        let (x, y) = (LEFT + 120.0 * f64::from(place), 98.0);
        let swatch =
            Rectangle::new().set("x", x).set("y", y - 10.0).set("width", 14).set("height", 10);
        group.append(swatch.set("fill", colour));
        group.append(text(name, x + 19.0, y, MUTED));
    }
    group
}
