//! Divides a search: by its queries, or into a grid of queries against slices of the database.
//!
//! A range of queries is printed by whoever searched it. That suits a database that every process
//! prepares once and holds. With a larger one, a piece needs only its slice, and the lead merges
//! the slices' hits.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    database::{Database, PART_BYTES},
    nucleotide::{self, Reuse},
    output::Print,
    pace::Pace,
    plan::Plan,
    ranking::{Hit, Ranked, Ranking},
    rivals::Rival,
    searcher::{Findings, Searcher},
    tally::Named,
};
use crate::{
    engine::{Blocks, Division, Engine, part_of},
    error::Result,
    formats::sequences::{Records, SequenceFile},
    io::Output,
};

/// With more, one batch of protein queries takes too long to be the least piece.
const MOST_HELD_PROTEIN_LETTERS: u64 = 16 << 20;
/// The text of a DNA grid's row is as large as the database, within these bounds.
const DNA_ROW_BYTES: [u64; 2] = [1 << 18, 1 << 25];
/// A row of the grid is cut at this many places at most. The bits below them number a slice's subjects.
const MOST_STEPS: u64 = 1 << 20;
const SUBJECT_BITS: u32 = 40;

pub struct Search<'a> {
    pub engine: &'a Engine<'a>,
    pub plan: &'a Plan,
    pub queries: &'a mut SequenceFile,
    pub database: &'a mut Database,
    pub pace: &'a Pace,
}

/// Hits of a row's queries, which are numbered within the row.
#[derive(Default, Serialize, Deserialize)]
struct Cell {
    row: u64,
    hits: Vec<Hit>,
    rivals: Vec<Rival>,
    unseeded: Named,
}

struct Grid {
    queries: Range<u64>,
    rows: u64,
    database: Range<u64>,
    steps: u64,
}

impl Search<'_> {
    /// Only the lead's findings are complete.
    pub async fn run(mut self, print: &Print, output: &mut Output) -> Result<Findings> {
        let (engine, letters) = (self.engine, self.database.totals.letters);
        let (span, byte) = self.queries.divide(engine).await?;
        let query_bytes = (span.end - span.start) / byte;
        let scaled = |usual: u64| engine.scaled(usual as usize) as u64;
        let (is_held, batch_bytes, row_bytes) = match self.plan {
            Plan::Dna(of) => {
                let [least, most] = DNA_ROW_BYTES.map(scaled);
                let row = letters.clamp(least, most).min(engine.block_budget() as u64 / 16);
                let is_held = query_bytes >= letters && of.may_table_database(engine);
                (is_held, engine.grain(nucleotide::TEXT_BYTES), row)
            }
            Plan::Proteins(of) => {
                let batch = of.batch_bytes(engine) as u64;
                (
                    letters <= scaled(MOST_HELD_PROTEIN_LETTERS) && query_bytes >= 8 * batch,
                    batch,
                    batch,
                )
            }
        };
        if is_held || engine.is_shard() || !engine.is_divided() {
            let division =
                engine.divide("queries", engine.shard().of(&span), batch_bytes * byte)?;
            return self.by_queries(division, is_held, print, output).await;
        }
        let database = self.database.divide(engine).await?;
        let steps = (database.end - database.start).clamp(1, MOST_STEPS);
        let grid =
            Grid { queries: span, rows: query_bytes.div_ceil(row_bytes).max(1), database, steps };
        // Preparing a row must cost little beside its slices. DNA's only row is prepared once.
        let times_a_row = match self.plan {
            Plan::Dna(_) if grid.rows == 1 => 0,
            Plan::Dna(_) => 8,
            Plan::Proteins(_) => 32,
        };
        let least_letters =
            engine.grain(4 * PART_BYTES).max(times_a_row * row_bytes.min(query_bytes));
        let grain = (steps as f64 * least_letters as f64 / letters.max(1) as f64) as u64;
        let mut at_hand = None;
        let mut division = engine.divide("grid", 0..grid.rows * steps, grain)?;
        while let Some(range) = division.next()? {
            for row in range.start / steps..range.end.div_ceil(steps) {
                let [from, to] = [range.start, range.end].map(|at| at.saturating_sub(row * steps));
                at_hand.take_if(|(of, _)| *of != row);
                let (_, searcher) = at_hand
                    .get_or_insert_with(|| (row, Searcher::new(engine, self.plan, Reuse::Queries)));
                if let Err(error) =
                    self.search_cell(&grid, (row, searcher), from..to.min(steps), &division).await
                {
                    return Err(self.queries.place_in_file(error).await);
                }
            }
        }
        drop(at_hand);
        let mut unseeded = Named::default();
        let merged = self.merged(&grid, division, &mut unseeded);
        let findings = Findings::of(engine, merged, print, output).await?;
        Ok(Findings { unseeded, ..findings })
    }

    async fn by_queries(
        self,
        mut division: Division<'_>,
        is_held: bool,
        print: &Print,
        output: &mut Output,
    ) -> Result<Findings> {
        let Self { engine, plan, queries, database, pace } = self;
        let reuse = if is_held && engine.is_divided() && !engine.is_shard() {
            Reuse::Database
        } else {
            Reuse::Neither
        };
        let (mut searcher, mut whole) = (Searcher::new(engine, plan, reuse), Findings::default());
        while let Some(range) = division.next()? {
            queries.narrow(range).await?;
            let mut unseeded = Named::default();
            let batches = searcher.batches(engine, (queries, database), pace, &mut unseeded);
            let findings = match Findings::of(engine, batches, print, output).await {
                Ok(findings) => Findings { unseeded, ..findings },
                Err(error) => return Err(queries.place_in_file(error).await),
            };
            division.send(findings)?.into_iter().for_each(|findings| whole.append(findings));
        }
        while let Some(findings) = division.receive().await? {
            whole.append(findings);
        }
        Ok(whole)
    }

    async fn search_cell(
        &mut self,
        grid: &Grid,
        (row, searcher): (u64, &mut Searcher<'_>),
        steps: Range<u64>,
        division: &Division<'_>,
    ) -> Result<()> {
        let Self { engine, queries, database, pace, .. } = self;
        if !database.narrow(part_of(&grid.database, steps.clone(), grid.steps)).await?
            && steps.start > 0
        {
            return Ok(());
        }
        if !searcher.has_its_queries() {
            queries.narrow(grid.row(row)).await?;
        }
        let mut unseeded = Named::default();
        let mut batches = searcher.batches(engine, (queries, database), pace, &mut unseeded);
        let mut first = 0;
        while let Some(Ranked { queries, hits, rivals, .. }) = batches.next().await.transpose()? {
            let hits = hits.into_iter().flatten().map(|hit| Hit {
                query: first + hit.query,
                subject: steps.start << SUBJECT_BITS | hit.subject,
                ..hit
            });
            let rivals = rivals.into_iter().map(|of| Rival { query: first + of.query, ..of });
            division.send(Cell {
                row,
                hits: hits.collect(),
                rivals: rivals.collect(),
                ..Cell::default()
            })?;
            first += queries.len();
        }
        drop(batches);
        if steps.start == 0 {
            division.send(Cell { row, unseeded, ..Cell::default() })?;
        }
        Ok(())
    }

    /// Each row, with the hits of all its cells.
    fn merged<'m>(
        &'m mut self,
        grid: &'m Grid,
        mut division: Division<'m>,
        unseeded: &'m mut Named,
    ) -> Blocks<'m, Ranked> {
        let (engine, (selection, keeps_qualities)) = (self.engine, self.plan.ranking());
        Blocks::new(async move |outlet| {
            let mut next = division.receive::<Cell>().await?;
            while let Some(row) = next.as_ref().map(|cell| cell.row) {
                engine.set_progress("writing", Some(row as f64 / grid.rows as f64));
                let mut ranking = Ranking::new(selection);
                while let Some(cell) = next.take_if(|cell| cell.row == row) {
                    ranking.add(cell.hits, u64::MAX);
                    ranking.rivals.extend(cell.rivals);
                    unseeded.append(cell.unseeded);
                    let advice = "Lower --max-target-seqs or --evalue";
                    engine.check_resident(ranking.memory(), "the hits of some queries", advice)?;
                    next = division.receive().await?;
                }
                self.queries.narrow(grid.row(row)).await?;
                let mut runs = Vec::new();
                while let Some(text) = self.queries.next(engine, PART_BYTES).await? {
                    runs.push(text.parse_keeping(keeps_qualities)?);
                }
                let records = Records::join(runs.iter().map(|run| (run, 0..run.len())));
                outlet.send(ranking.finish(Arc::new(records))).await;
            }
            Ok(())
        })
    }
}

impl Grid {
    fn row(&self, row: u64) -> Range<u64> {
        part_of(&self.queries, row..row + 1, self.rows)
    }
}

/// All the queries that are not empty, for the footer of the last shard.
pub async fn count_queries(engine: &Engine<'_>, queries: &mut SequenceFile) -> Result<u64> {
    let mut count = 0;
    queries.rewind().await?;
    while let Some(text) = queries.next(engine, PART_BYTES).await? {
        count += text.parse().map_err(|error| error.in_file(queries.name()))?.len() as u64;
        engine.checkpoint().await?;
    }
    Ok(count)
}
