//! Gives sites and regions their false discovery rates.
//!
//! The ranks need all the sites, so the results wait in scratch space. Only one number a site is
//! held in memory.
//!
//! If only regions are wanted, each MPI rank keeps the results of its own partitions. The ranks then
//! exchange their sums and their partitions' edges, and rank 0 gets only the sites that may be significant.

mod bins;
mod combine;
mod fdr;
mod region_fdr;
mod selection;
mod stored;
mod window;

use std::sync::Arc;

pub use bins::Bins;
use combine::{BlockScores, Scores};
use fdr::{Fdr, PValues};
use region_fdr::{RegionFdr, RunCounter};
use seqlark_engine::{Blocks, Engine, Recipients, Records, error::Result, io::scratch};
use seqlark_formats::{
    methylation::Order,
    number::as_printed,
    table::{EncodedRows, TableWriter},
};
use stored::Stored;

use super::{
    MethylMethod, RegionRules,
    columns::SiteColumns,
    results::{Adjustment, SiteResults, SiteTest, WindowSupport},
};

const BLOCK_BYTES: usize = 2 << 20;

/// A block of results, after the start of the partition that it is from.
pub type PlacedResults = (u64, SiteResults);

pub struct Settings<'a> {
    /// The file that the results came from.
    pub file: &'a str,
    pub bins: Bins,
    /// The columns that the results are to have.
    pub columns: SiteColumns,
    /// With these, sites that matter neither to the regions nor to the count under their cut-off may be left out.
    pub only_regions: Option<RegionRules>,
}

/// The results of the sites, with the tables that give their false discovery rates.
pub struct Adjusted {
    pub columns: SiteColumns,
    stored: Stored,
    rates: Arc<(Fdr, RegionFdr)>,
}

/// All processes call this together. Only the coordinator's result has sites.
pub async fn adjust(
    engine: &Engine<'_>,
    source: Blocks<'_, PlacedResults>,
    Settings { file, bins, columns, only_regions }: Settings<'_>,
) -> Result<Adjusted> {
    let is_moderated = columns.method == MethylMethod::Moderated;
    let encode = move |(partition, mut results): PlacedResults| {
        results.adjustments.clear();
        let scores = (!is_moderated).then(|| BlockScores::of(&results)).flatten();
        Ok((partition, scratch::encode(&results)?, scores, results.count(), results))
    };
    let (mut space, mut scores) = (engine.files.scratch(), Scores::new(engine, bins));
    let (mut order, mut blocks) = (Order::new(file, &engine.budget), Vec::new());
    let (mut p_values, mut runs, mut records) = <(PValues, RunCounter, Records)>::default();
    let mut stage = engine.stage("store", BLOCK_BYTES, source, encode);
    while let Some((partition, bytes, own_scores, own_records, results)) = stage.next().await? {
        let (first_contig, first_score) = (order.check(&results.sites)?, scores.count);
        own_scores.into_iter().try_for_each(|own| scores.add(partition, first_contig, own))?;
        let (results_bytes, combined) = (space.push(&bytes)?, first_score..scores.count);
        blocks.push(stored::Block { partition, results_bytes, combined });
        if is_moderated {
            let tested = results.outcomes.iter().map(|outcome| outcome.p).filter(|p| !p.is_nan());
            p_values.extend(&Vec::from_iter(tested));
            runs.add(partition, &results);
        }
        records.add(&own_records);
        engine.budget.check(
            10 * (scores.count + p_values.count) + size_of_val(&blocks[..]) as u64,
            "the sites' p-values",
            "Keep fewer sites, as with --context or --min-coverage",
        )?;
    }
    drop(stage);
    for records in engine.gather(Recipients::Coordinator, records)? {
        engine.reporter.report().records.add(&records);
    }
    let combined = scores.combine(engine, columns.layout, &mut p_values).await?;
    let mut stored = Stored { results: space.finish()?, combined, blocks };
    let mut region_fdr = runs.finish(engine)?;
    if let Some(rules) = only_regions {
        let max_p = p_values.gather_significant(engine, rules.fdr)?;
        let rule = selection::Rule { method: columns.method, rules, max_p, region_fdr };
        stored = rule.clone().gather(engine, stored, file).await?;
        region_fdr = rule.region_fdr;
    }
    Ok(Adjusted { columns, stored, rates: Arc::new((p_values.rank(engine).await?, region_fdr)) })
}

impl Adjusted {
    /// Passes on each block of results, with its rows if a table is given.
    pub async fn for_each(
        self,
        engine: &Engine<'_>,
        writer: Option<TableWriter>,
        consume: impl AsyncFnMut((SiteResults, EncodedRows)) -> Result<()>,
    ) -> Result<()> {
        let Self { columns, stored, rates } = self;
        let finish = move |_, mut results: SiteResults, combined: Vec<f64>| {
            let ((fdr, region_fdr), mut combined) = (&*rates, combined.into_iter());
            let adjust_radmeth = |outcome: &SiteTest| {
                let p = outcome.is_kept().then(|| combined.next()).flatten();
                let [combined_p, fdr] = p.map_or([outcome.p; 2], |p| [p, fdr.of(p)]);
                Adjustment { combined_p, fdr, region_fdr: fdr }
            };
            let adjust_moderated = |(outcome, support): (&SiteTest, &WindowSupport)| Adjustment {
                combined_p: support.window_p,
                fdr: if outcome.p.is_nan() { f64::NAN } else { fdr.of(outcome.p) },
                region_fdr: region_fdr.of(support),
            };
            let outcomes = results.outcomes.iter();
            results.adjustments = match columns.method {
                MethylMethod::Moderated => {
                    outcomes.zip(&results.supports).map(adjust_moderated).collect()
                }
                MethylMethod::Radmeth => outcomes.map(adjust_radmeth).collect(),
            };
            let rows = writer.as_ref().map(|writer| columns.encode(writer, &results));
            Ok((results, rows.unwrap_or_default()))
        };
        stored.map(engine, "print", "writing", finish).for_each(consume).await
    }
}

/// Rounds the p-values as a file would, so that one run gives what the single steps give.
pub fn round(results: &mut SiteResults) {
    let mut text = Vec::new();
    for outcome in results.outcomes.iter_mut().filter(|outcome| outcome.is_kept()) {
        outcome.p = as_printed(outcome.p, &mut text);
    }
}
