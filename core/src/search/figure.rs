//! The hit overview of the first queries that have hits.

use serde::{Deserialize, Serialize};

use super::{
    Program,
    output::numbers,
    ranking::Ranked,
    tally::{Tally, counted_queries},
};
use crate::{
    figure::{Bar, Panel, Track, Tracks},
    formats::{
        number::{counted, grouped},
        sequences::id,
    },
};

const MOST_QUERIES: usize = 8;
const MOST_SUBJECTS: usize = 20;
const MOST_ALIGNMENTS: usize = 40;

/// BLAST's classes of bit scores, by their lower ends.
const CLASSES: [(f64, &str); 5] =
    [(f64::MIN, "< 40"), (40.0, "40–50"), (50.0, "50–80"), (80.0, "80–200"), (200.0, "≥ 200")];

#[derive(Default, Serialize, Deserialize)]
pub struct Overview {
    panels: Vec<Panel>,
}

impl Overview {
    pub fn add(&mut self, Ranked { queries, hits, .. }: &Ranked) {
        let name = |title: &[u8]| String::from_utf8_lossy(id(title)).into_owned();
        let with_hits = hits.iter().enumerate().filter(|(_, hits)| !hits.is_empty());
        for (query, hits) in with_hits.take(MOST_QUERIES - self.panels.len()) {
            let tracks = hits.iter().take(MOST_SUBJECTS).map(|hit| {
                let bars = hit.alignments.iter().take(MOST_ALIGNMENTS).map(|alignment| Bar {
                    range: alignment.query.covered(),
                    class: CLASSES.partition_point(|class| class.0 <= alignment.bits) - 1,
                });
                let note = numbers::evalue(hit.alignments[0].evalue);
                Track { name: name(&hit.title), note, bars: bars.collect() }
            });
            let shown = if hits.len() > MOST_SUBJECTS {
                format!(", the best {MOST_SUBJECTS} shown")
            } else {
                String::new()
            };
            self.panels.push(Panel {
                name: name(queries.titles.get(query)),
                caption: counted(hits.len() as u64, "hit") + &shown,
                length: queries.sequences.get(query).len() as u32,
                tracks: tracks.collect(),
            });
        }
    }

    pub fn append(&mut self, later: Self) {
        self.panels.extend(later.panels);
        self.panels.truncate(MOST_QUERIES);
    }

    pub fn draw(self, program: Program, tally: &Tally) -> String {
        let (with_hits, all) = (grouped(tally.queries_with_hits), counted_queries(tally.queries));
        let is_cut = tally.queries_with_hits > MOST_QUERIES as u64;
        let shown =
            if is_cut { format!("; the first {MOST_QUERIES} are shown") } else { String::new() };
        Tracks {
            title: &format!("Hits of {}", program.name()),
            subtitle: &format!("Hits for {with_hits} of {all}{shown}"),
            note_heading: "E-value",
            quantity: "bit score",
            classes: CLASSES.map(|class| class.1),
            panels: &self.panels,
        }
        .draw()
    }
}
