//! All the steps in one run.

use std::{cell::RefCell, sync::Arc};

use super::{
    BLOCK_BYTES, Bins, Cohort, Design, Figure, Findings, ON_THE_CPU, Question, Roster, Rule,
    TEXT_BYTES, adjust, open_table, pass_on,
};
use crate::{
    engine::{Blocks, Engine, Records},
    error::Result,
    figure::{LevelChart, Skyline},
    formats::{lines::Text, methylation::Table, number::grouped, region::Region},
    io::Output,
};

pub struct Job<'a> {
    pub sheet: &'a str,
    /// If there is none, the counts are the cohort's.
    pub table: Option<&'a str>,
    pub cohort: Cohort<'a>,
    pub question: Question<'a>,
    pub bins: Bins,
    pub rule: Rule,
    pub plot_region: Option<&'a Region>,
}

pub struct Outputs<'o> {
    pub regions: &'o mut Output,
    pub sites: Option<&'o mut Output>,
    pub plot: Option<&'o mut Output>,
}

pub async fn run(engine: &Engine<'_>, mut job: Job<'_>, outputs: Outputs<'_>) -> Result<()> {
    let (roster, lines) = (Roster::read(engine, job.sheet).await?, RefCell::default());
    let (samples, tables) = match job.table {
        Some(name) => {
            let (file, samples) = open_table(engine, name).await?;
            let (name, names, texts) =
                (name.to_owned(), samples.clone(), file.texts(engine, "testing", TEXT_BYTES));
            let parse = move |text: Text| Table::parse(&text, &name, &names);
            (samples, engine.stage("read", BLOCK_BYTES, texts, parse).into_blocks())
        }
        None => {
            (job.cohort.settle(engine, Some(&roster))?, job.cohort.samples.tables(engine, &lines))
        }
    };
    let design = Arc::new(Design::new(engine, &roster, samples, &job.question)?);
    let mut chart = LevelChart::new(
        design.samples.iter().cloned().zip(design.contrast.sides.iter().copied()).collect(),
    );
    let results = Blocks::new(async |outlet| {
        let charted = Blocks::new(async |outlet| {
            let mut tables = tables;
            while let Some(table) = tables.next().await.transpose()? {
                job.plot_region
                    .into_iter()
                    .for_each(|region| add_sites(&mut chart, &table, region, design.samples.len()));
                outlet.send(table).await;
            }
            Ok(())
        });
        let design = Arc::clone(&design);
        let test = move |table| {
            let mut results = design.test(table);
            adjust::round(&mut results);
            Ok(results)
        };
        let send = async |results| {
            outlet.send(results).await;
            Ok(())
        };
        engine.drive(engine.stage("test", BLOCK_BYTES, charted, test), send).await
    });
    let adjusted =
        adjust::adjust(engine, results, job.table.unwrap_or(job.sheet), job.bins, job.rule.layout)
            .await?;
    note_skipped(engine, &lines.take());

    let figure = match job.plot_region {
        Some(region) => {
            if chart.is_empty() {
                engine.warn(format!("there are no sites in {region}, so the figure is empty"));
            }
            Some(Figure::Region(region.clone(), chart))
        }
        None => outputs.plot.is_some().then(|| Figure::Genome(Skyline::default())),
    };
    let mut findings = Findings::new(job.rule, Some(outputs.regions), figure);
    pass_on(engine, adjusted, job.rule.layout, outputs.sites, &mut findings).await?;
    findings.finish(engine, design.contrast.labels.each_ref().map(String::as_str), outputs.plot)?;
    engine.report().summary += &format!("; {ON_THE_CPU}");
    Ok(())
}

fn add_sites(chart: &mut LevelChart, table: &Table, region: &Region, samples: usize) {
    for (contig, rows) in table.sites.runs() {
        let Some(shown) = region.on(contig) else { continue };
        for row in rows.filter(|&row| shown.contains(&(table.sites.positions[row] + 1))) {
            chart.add(table.sites.positions[row] + 1, &table.counts[row * samples..][..samples]);
        }
    }
}

/// The report's records are the sites, so the lines of the samples' files are told here.
fn note_skipped(engine: &Engine<'_>, lines: &Records) {
    let skipped =
        lines.skipped.iter().map(|(reason, &count)| format!("{} {reason}", grouped(count)));
    let skipped = skipped.collect::<Vec<_>>().join(", ");
    if !skipped.is_empty() {
        engine.note(format!(
            "Of the samples' {} lines, these were skipped: {skipped}",
            grouped(lines.read)
        ));
    }
}
