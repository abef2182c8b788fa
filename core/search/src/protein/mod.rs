//! Protein and translated search.
//!
//! ```text
//! queries -> batch --+
//!                    +-> filter -> accumulator -> score and align
//! database -> subjects
//! ```
//!
//! The modes differ only in the filter, so a pair that two modes find has the same rows in both.

mod accumulator;
mod adjusted;
mod aligner;
mod bands;
mod batch;
mod benchmark;
mod bias;
pub mod comparer;
mod composition;
mod evaluation;
mod filter;
mod joined;
mod kernel;
mod kmers;
mod matrices;
mod proteins;
mod query;
mod score;
mod scoring;
mod seeds;
mod seg;
mod settings;
mod spaced;
mod statistics;
mod subjects;
mod word_table;

use std::sync::Arc;

use accumulator::Accumulator;
pub use adjusted::Adjuster;
use batch::Prepare;
pub use benchmark::benchmark;
use filter::{Filter, Survivors};
pub use kmers::{KmerRule, ReducedAlphabet};
pub use proteins::Translation;
use score::Score;
pub use scoring::{Matrix, Scoring};
pub use seeds::SeedRule;
pub use settings::{Composition, Method, Settings};
pub use statistics::Statistics;

use seqlark_engine::{BlockSender, Blocks, Engine, Stage, error::Result};
use seqlark_formats::sequences::SequenceFile;

use super::{
    database::Database,
    progress::Progress,
    ranking::{PartialHits, RankedBatch, Ranking},
};

/// Sends each batch of queries with its hits.
pub async fn search(
    engine: &Engine<'_>,
    settings: &Arc<Settings>,
    queries: &mut SequenceFile,
    database: &mut Database,
    progress: &Progress,
    ranked: BlockSender<RankedBatch>,
) -> Result<()> {
    let candidates = Blocks::new(async |sender| {
        let mut accumulator = Accumulator::new(&engine.budget, &sender);
        let gather = async |survivors: Survivors| {
            let within = survivors.subjects.progress;
            progress.update(
                &engine.reporter,
                survivors.batch.progress.map(|[from, to]| from + (to - from) * within),
            );
            accumulator.add(survivors).await;
            Ok(())
        };
        let filter = Filter {
            settings: Arc::clone(settings),
            max_pairs: engine.budget.max_block_bytes().min(16 << 20) / 16,
            on_gpu: Default::default(),
        };
        let blocks =
            Blocks::new(async |sender| plan(engine, settings, queries, database, sender).await);
        match settings.method {
            Method::Gapless | Method::Exhaustive => engine.run(filter, blocks, gather).await?,
            Method::SpacedWords | Method::Seeds(_) | Method::Kmers(_) => {
                Stage::new(engine, filter, blocks).for_each(gather).await?
            }
        }
        accumulator.end_batch().await;
        Ok(())
    });
    let block_bytes = accumulator::max_bytes(&engine.budget) / 2;
    let mut ranking = Ranking::new(settings.selection);
    let rank = async |PartialHits { queries, hits, records_done }| {
        ranking.add(hits, records_done);
        let advice = "Lower --max-target-seqs or --evalue";
        engine.budget.check(ranking.memory(), "the hits of a batch of queries", advice)?;
        if records_done == u64::MAX {
            ranked.send(ranking.finish(queries)).await;
        }
        Ok(())
    };
    engine.run(Score { settings: Arc::clone(settings), block_bytes }, candidates, rank).await
}

/// Takes each batch of queries through the whole database.
async fn plan(
    engine: &Engine<'_>,
    settings: &Arc<Settings>,
    queries: &mut SequenceFile,
    database: &mut Database,
    sender: BlockSender<filter::FilterBlock>,
) -> Result<()> {
    let group_letters = settings.group_letters(&engine.budget);
    let prepare =
        Prepare { settings: Arc::clone(settings), file: queries.name().into(), group_letters };
    let texts = Blocks::new(async |sender| {
        let mut from = queries.fraction_read();
        while let Some(text) =
            queries.next(&engine.files, settings.batch_bytes(&engine.budget)).await?
        {
            let bytes = text.len() as u64 * settings.method.bytes_per_letter();
            engine.budget.check(
                bytes,
                "the tables of a batch of queries",
                "Split the longest query, use --filter gapless",
            )?;
            let to = queries.fraction_read();
            sender.send((text, from.zip(to).map(Into::into))).await;
            from = to;
        }
        Ok(())
    });
    let search_batch = async |batch: batch::Batch| {
        let batch = Arc::new(batch);
        let send = async |subjects: subjects::Subjects| {
            let (range, subjects) = (0..subjects.proteins.len(), Arc::new(subjects));
            for group in 0..batch.groups.len() {
                let (batch, subjects) = (Arc::clone(&batch), Arc::clone(&subjects));
                sender
                    .send(filter::FilterBlock { batch, group, subjects, range: range.clone() })
                    .await;
            }
            Ok(())
        };
        subjects::for_each(engine, settings, database, send).await
    };
    // Searching a batch takes several times as long as preparing it, so more would only take memory.
    let batches = Stage::new(engine, prepare, texts).limit_look_ahead(1 + engine.threads() / 2);
    batches.for_each(search_batch).await
}
