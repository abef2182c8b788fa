//! `methyl adjust`: combined p-values and the FDR of tested sites.

use super::{SIDES, open_results, pass_on};
use crate::{
    engine::Engine,
    error::Result,
    figure::Skyline,
    io::Output,
    methyl::{
        Bins, Rule, adjust,
        findings::{Figure, Findings},
    },
};

/// The rule serves only the summary and the figure.
pub async fn run(
    engine: &Engine<'_>,
    input: &str,
    bins: Bins,
    rule: Rule,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let (_, results) = open_results(engine, input).await?;
    let adjusted = adjust::adjust(engine, results, input, bins, rule.layout).await?;
    let mut findings =
        Findings::new(rule, None, plot.is_some().then(|| Figure::Genome(Skyline::default())));
    pass_on(engine, adjusted, rule.layout, Some(output), &mut findings).await?;
    findings.finish(engine, SIDES, plot)
}
