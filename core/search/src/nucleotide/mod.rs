//! Nucleotide search, in the five phases of PZLAST (Ishikawa and others 2022).
//!
//! ```text
//! table -> look-ups -> seed filter -> accumulator -> chains -> extension -> score filter
//! ```
//!
//! The minus strand of a query is one more sequence, so no phase knows of strands.

pub(super) mod aligner;
mod alignments;
mod anchors;
pub(super) mod bases;
mod benchmark;
mod chain_stage;
pub(super) mod chaining;
mod degenerate;
mod dust;
mod exhaustive;
mod extension;
pub(super) mod kernel;
mod operands;
pub(super) mod packed;
pub(super) mod pair;
mod pass;
mod primer;
pub(super) mod queries;
mod scoring;
pub(super) mod seeds;
mod settings;
mod statistics;
pub(super) mod subjects;
mod systems;
mod tandem;
#[cfg(test)]
mod tests;
pub(super) mod trace;
mod ungapped;
pub(super) mod unrelated;

use super::{
    Mode,
    counts::QueryList,
    database::Database,
    progress::Progress,
    ranking::{RankedBatch, Ranking},
};
pub use benchmark::benchmark;
use extension::Extended;
pub use pass::Reuse;
use pass::{BatchMemory, Pass, Passes, TableSide};
use queries::{Batch, Prepare, Queries};
pub use scoring::Scoring;
pub use seeds::shape::{Seeding, WEIGHTS};
use seeds::table::Table;
use seqlark_engine::{
    BlockSender, Blocks, Budget, Engine, FlowControl, Reporter, Stage, error::Result,
};
use seqlark_formats::sequences::SequenceFile;
pub use settings::Settings;
pub use statistics::Statistics;
use std::sync::Arc;

pub const TEXT_BYTES: usize = 1 << 18;

/// Within these bounds a batch is about as large as the database. The database is then read seldom,
/// or else gets the table.
const BATCH_POSITIONS: [usize; 2] = [1 << 21, 1 << 25];

impl Settings {
    /// Tests whether the database's seed table is small enough to keep in memory.
    pub fn may_index_database(&self, budget: &Budget) -> bool {
        let (usual, _) = self.seeding.of(usize::MAX, 30);
        let [bytes, alone] = pass::table_bytes(self.database, usual.spacing());
        budget.may_cache(bytes) && alone < 1 << 32
    }
}

pub struct Searcher<'e> {
    engine: &'e Engine<'e>,
    settings: Arc<Settings>,
    passes: Passes<'e>,
    flow: FlowControl,
    /// If later searches take the same queries to other subjects, the batches of the first are kept
    /// here.
    kept: Option<Vec<PreparedBatch>>,
}

/// Holds a batch, with the queries and table of each seed shape if they are kept for reuse.
struct PreparedBatch {
    batch: Batch,
    classes: Vec<(Arc<Queries>, Arc<Table>)>,
    keeps_tables: bool,
}

impl<'e> Searcher<'e> {
    pub fn new(engine: &'e Engine<'e>, settings: Arc<Settings>, reuse: Reuse) -> Self {
        // Two strands' words take about 50 bytes a position, and may fill a quarter of the budget.
        let [min, max] = BATCH_POSITIONS;
        let wanted = (2 * settings.database.letters).clamp(min as u64, max as u64) as usize;
        let max = engine.budget.scaled(wanted).min(engine.budget.max_block_bytes() / 6).max(1);
        let flow =
            FlowControl::new("hitBytes", 4 * engine.budget.max_block_bytes() as u64, 1..=max);
        let kept = (reuse == Reuse::Queries).then(Vec::new);
        Self {
            engine,
            passes: Passes::new(engine, Arc::clone(&settings), reuse),
            settings,
            flow,
            kept,
        }
    }

    pub fn has_cached_queries(&self) -> bool {
        self.kept.as_ref().is_some_and(|kept| !kept.is_empty())
    }

    /// Sends each batch of queries with its hits.
    pub async fn search(
        &mut self,
        queries: &mut SequenceFile,
        database: &mut Database,
        progress: &Progress,
        unseeded: &mut QueryList,
        sender: BlockSender<RankedBatch>,
    ) -> Result<()> {
        let &mut Self { engine, ref settings, ref mut passes, ref flow, ref mut kept } = self;
        let (dust, keeps_qualities) = (settings.dust, settings.keeps_qualities);
        let prepare = Prepare { file: queries.name().into(), dust, keeps_qualities };
        let texts = Blocks::new(async |sender| {
            let mut from = queries.fraction_read();
            while let Some(text) = queries
                .next(&engine.files, engine.budget.scaled(TEXT_BYTES).min(flow.size()))
                .await?
            {
                let to = queries.fraction_read();
                sender.send((text, from.zip(to).map(Into::into))).await;
                from = to;
            }
            Ok(())
        });
        let mut prepared = Stage::new(engine, prepare, texts);
        let mut waiting = Vec::from_iter(kept.iter_mut().flat_map(|kept| kept.drain(..)).rev());
        loop {
            let (mut batches, mut padded) = (Vec::new(), 0);
            while waiting.is_empty()
                && padded < flow.size()
                && let Some(batch) = prepared.next().await?
            {
                padded += batch.padded_length();
                batches.push(batch);
            }
            let keeps_tables = kept.is_some();
            let fresh = |batch| PreparedBatch { batch, classes: Vec::new(), keeps_tables };
            waiting.extend((!batches.is_empty()).then(|| fresh(Batch::join(batches))));
            let Some(mut current) = waiting.pop() else { return Ok(()) };
            let memory = BatchMemory::default();
            let result =
                search_batch(engine, settings, passes, &mut current, database, progress, &memory)
                    .await;
            let batch = &current.batch;
            flow.observe(&engine.reporter, batch.padded_length(), memory.peak.get());
            match result {
                Ok((ranked, records)) => {
                    records
                        .into_iter()
                        .for_each(|record| unseeded.add(batch.records.titles.get(record)));
                    sender.send(ranked).await;
                    kept.iter_mut().zip([current]).for_each(|(kept, current)| kept.push(current));
                }
                // Nothing of it is written yet, so its halves can take its place.
                Err(_) if memory.is_over_budget.get() && batch.records.len() > 1 => {
                    waiting.extend(current.batch.halves().into_iter().rev().map(fresh));
                }
                Err(error) => return Err(error),
            }
        }
    }
}

pub fn report_unseeded(reporter: &Reporter<'_>, mode: Mode, dust: bool, unseeded: &QueryList) {
    reporter.report().results.insert("unseededQueries", unseeded.count.into());
    if unseeded.count > 0 && mode != Mode::Exact {
        // The fastest mode samples its seeds, and a simple repeat may have none of those.
        let other = match (mode == Mode::Fastest, dust) {
            (true, true) => "--mode fast with --dust no, or ",
            (true, false) => "--mode fast or ",
            (false, true) => "--dust no or ",
            (false, false) => "",
        };
        reporter.warn(format!(
            "no seed fits in {unseeded}: too short, ambiguous or low in complexity. {other}--mode exact would search them"
        ));
    }
}

/// Also returns the records that have no seeds, unless their tables were reused.
async fn search_batch(
    engine: &Engine<'_>,
    settings: &Settings,
    passes: &mut Passes<'_>,
    PreparedBatch { batch, classes: kept, keeps_tables }: &mut PreparedBatch,
    database: &mut Database,
    progress: &Progress,
    memory: &BatchMemory,
) -> Result<(RankedBatch, Vec<usize>)> {
    let (mut ranking, mut unseeded) = (Ranking::new(settings.selection), Vec::new());
    let classes = batch.classes(settings);
    let count = classes.len() as f64;
    let max = classes.values().map(Vec::len).max();
    for (done, (shape, strands)) in classes.into_iter().enumerate() {
        let is_largest = Some(strands.len()) == max;
        let on_progress = |within: f64| {
            let share = (done as f64 + within) / count;
            progress.update(
                &engine.reporter,
                batch.progress.map(|[from, to]| from + (to - from) * share),
            );
        };
        let rank = async |Extended {
                              hits,
                              alternatives,
                              records_done,
                              chains,
                              tile_cells,
                              band_cells,
                          }| {
            let counts = [("chains", chains), ("tileCells", tile_cells), ("bandCells", band_cells)];
            counts
                .into_iter()
                .for_each(|(name, count)| engine.reporter.report().count(name, count));
            ranking.add(hits, records_done);
            ranking.alternatives.extend(alternatives);
            memory.hits.set(ranking.memory());
            memory.check(&engine.budget)
        };
        let pass_of = |queries| Pass { queries, is_largest, memory, on_progress: &on_progress };
        let (pass, indexed) = if let Some((queries, table)) = kept.get(done) {
            memory.tables.set(queries.packed.memory() + table.memory());
            (pass_of(Arc::clone(queries)), TableSide::Queries(Arc::clone(table)))
        } else {
            let (queries, sites) = batch.pack(engine, shape, strands).await?;
            unseeded.extend(queries.unseeded(&sites));
            let pass = pass_of(Arc::new(queries));
            let indexed = passes.table(&pass, sites, database).await?;
            if let (TableSide::Queries(table), true) = (&indexed, *keeps_tables) {
                kept.push((Arc::clone(&pass.queries), Arc::clone(table)));
            }
            (pass, indexed)
        };
        passes.run(pass, indexed, database, rank).await?;
        ranking.add(Vec::new(), u64::MAX);
    }
    unseeded.sort_unstable();
    Ok((ranking.finish(Arc::clone(&batch.records)), unseeded))
}
