//! All the steps in one run.

use std::{cell::RefCell, sync::Arc};

use super::{ON_THE_CPU, divide_table, pass_on};
use crate::{
    engine::{Blocks, Dealer, Division, Engine, Outlet, Records},
    error::Result,
    figure::Skyline,
    formats::{
        lines::LineFile,
        methylation::{Order, Table},
        number::grouped,
        region::Region,
    },
    io::Output,
    methyl::{
        BLOCK_BYTES, Bins, Design, Question, Rule, TEXT_BYTES, adjust,
        findings::{Figure, Findings},
        results::Results,
        study::{Counts, Study, add_sites, level_chart, parse},
    },
};

pub struct Job<'a> {
    pub study: Study<'a>,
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

pub async fn run(engine: &Engine<'_>, job: Job<'_>, outputs: Outputs<'_>) -> Result<()> {
    let source = job.study.table.unwrap_or(job.study.sheet);
    let (design, counts) = job.study.open(engine, &job.question).await?;
    let (mut chart, lines) = (level_chart(&design), RefCell::default());
    let results = Blocks::new(async |outlet| {
        let mut tables = match counts {
            Counts::Table(file) if job.plot_region.is_none() => {
                return test_ranges(engine, &design, *file, outlet).await;
            }
            Counts::Table(file) => {
                let name = file.name().to_owned();
                parse(engine, &design, name, file.texts(engine, "testing", TEXT_BYTES))
            }
            Counts::Samples(samples) => samples.tables(engine, &lines),
        };
        let charted = Blocks::new(async |outlet| {
            while let Some(table) = tables.next().await.transpose()? {
                if let Some(region) = job.plot_region {
                    add_sites(&mut chart, &table, region, design.samples.len());
                }
                outlet.send(table).await;
            }
            Ok(())
        });
        test_dealt(engine, &design, Dealer::new(charted), (outlet, source)).await
    });
    let adjusted = adjust::adjust(engine, results, source, job.bins, job.rule.layout).await?;
    if !engine.leads() {
        return Ok(());
    }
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

/// Each process reads only its own ranges of the table.
async fn test_ranges(
    engine: &Engine<'_>,
    design: &Arc<Design>,
    mut file: LineFile,
    outlet: Outlet<Results>,
) -> Result<()> {
    let (name, mut division) = (file.name().to_owned(), divide_table(engine, &mut file).await?);
    while let Some(range) = division.next()? {
        file.narrow(range).await?;
        let texts =
            Blocks::new(async |outlet| file.send(engine, "testing", TEXT_BYTES, outlet).await);
        let tables = parse(engine, design, name.clone(), texts);
        if let Err(error) = test_piece(engine, design, tables, (&division, &name), &outlet).await {
            return Err(file.place_in_file(error).await);
        }
    }
    pass_on_received(division, outlet).await
}

/// Every process makes all the rows, and tests its own.
async fn test_dealt(
    engine: &Engine<'_>,
    design: &Arc<Design>,
    mut dealer: Dealer<'_, Table>,
    (outlet, name): (Outlet<Results>, &str),
) -> Result<()> {
    let mut division = engine.deal("rows", 0..u64::MAX)?;
    while !dealer.is_exhausted()
        && let Some(numbers) = division.next()?
    {
        test_piece(engine, design, dealer.blocks(numbers), (&division, name), &outlet).await?;
    }
    pass_on_received(division, outlet).await
}

async fn test_piece<'e>(
    engine: &'e Engine<'e>,
    design: &Arc<Design>,
    tables: Blocks<'e, Table>,
    (division, name): (&Division<'_>, &str),
    outlet: &Outlet<Results>,
) -> Result<()> {
    let design = Arc::clone(design);
    let test = move |table| {
        let mut results = design.test(table);
        adjust::round(&mut results);
        Ok(results)
    };
    // The lead checks the order too, but does not know the lines.
    let mut order = engine.is_divided().then(|| Order::new(name, engine.budget()));
    let send = async |results: Results| {
        order.iter_mut().try_for_each(|order| order.check(&results.sites).map(drop))?;
        if let Some(results) = division.send(results)? {
            outlet.send(results).await;
        }
        Ok(())
    };
    engine.drive(engine.stage("test", BLOCK_BYTES, tables, test), send).await
}

async fn pass_on_received(mut division: Division<'_>, outlet: Outlet<Results>) -> Result<()> {
    while let Some(results) = division.receive().await? {
        outlet.send(results).await;
    }
    Ok(())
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
