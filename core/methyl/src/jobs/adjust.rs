//! `methyl adjust`: the false discovery rates of tested sites.

use seqlark_engine::{Blocks, Engine, error::Result, io::Output};
use seqlark_figure::ManhattanPlot;

use super::{open_results, side_labels, write_sites};
use crate::{
    Bins, RegionRules, adjust,
    run_summary::{Figure, RunSummary},
};

/// The rules serve only the summary and the figure.
pub async fn run(
    engine: &Engine<'_>,
    input: &str,
    bins: Bins,
    rules: RegionRules,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let (columns, mut results) = open_results(engine, input).await?;
    let columns = columns.adjusted(rules.layout);
    bins.warn_if_unused(&engine.reporter, columns.method);
    let figure = plot.is_some().then(|| Figure::Genome(ManhattanPlot::default()));
    let (mut run_summary, labels) =
        (RunSummary::new(rules, &columns, None, figure), side_labels(&columns));
    let placed = Blocks::new(async |sender| {
        while let Some(results) = results.next().await {
            sender.send((0, results?)).await;
        }
        Ok(())
    });
    let settings = adjust::Settings { file: input, bins, columns, only_regions: None };
    let adjusted = adjust::adjust(engine, placed, settings).await?;
    write_sites(engine, adjusted, Some(output), &mut run_summary).await?;
    run_summary.finish(engine, &labels, plot)
}
