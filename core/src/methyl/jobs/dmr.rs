//! All the steps in one run.

use std::{cell::RefCell, sync::Arc};

use super::{divide_table, pass_on};
use crate::{
    engine::{Blocks, Dealer, Division, Engine, Outlet},
    error::Result,
    figure::{LevelChart, Skyline},
    formats::{
        lines::LineFile,
        methylation::{Order, Table, TableHeader},
        region::Region,
    },
    io::Output,
    methyl::{
        BLOCK_BYTES, Bins, Design, MethylMethod, Question, Rule, TEXT_BYTES, adjust,
        annotation::Annotation,
        columns::Columns,
        findings::{Bed, Figure, Findings},
        moderated::{GivenRegions, Moderated},
        results::Results,
        study::{Counts, OpenStudy, Study, add_sites, note_skipped, parse},
    },
};

pub struct Job<'a> {
    pub study: Study<'a>,
    pub question: Question<'a>,
    pub bins: Bins,
    pub rule: Rule,
    /// A BED file of regions to test.
    pub regions: Option<&'a str>,
    pub genes: Option<&'a str>,
    pub plot_region: Option<&'a Region>,
}

pub struct Outputs<'o> {
    pub regions: &'o mut Output,
    pub sites: Option<&'o mut Output>,
    pub plot: Option<&'o mut Output>,
}

pub async fn run(engine: &Engine<'_>, job: Job<'_>, outputs: Outputs<'_>) -> Result<()> {
    let study = job.study.open(engine).await?;
    let design = study.design(engine, &job.question)?;
    let OpenStudy { counts, source, samples, .. } = study;
    job.bins.warn_if_unused(engine, design.method);
    let genes = Annotation::read(engine, job.genes).await?;
    let to_test = match job.regions {
        Some(file) => Some(GivenRegions::read(engine, file, samples.len()).await?),
        None => None,
    };
    let mut chart = LevelChart::new(samples.clone(), design.contrast.legend());
    let (lines, mut given) = (RefCell::default(), None);
    let mut add_to_chart = |table: &Table| {
        if let Some(region) = job.plot_region {
            add_sites(&mut chart, table, region, samples.len());
        }
    };
    let results = Blocks::new(async |outlet| match (design.method, counts) {
        (MethylMethod::Moderated, counts) => {
            let tables = (counts.tables(engine, &lines), &source[..]);
            let mut study = Moderated::learn(engine, &design, tables, add_to_chart).await?;
            test_chunks(engine, &mut study, outlet).await?;
            if let Some(regions) = to_test.filter(|_| engine.leads()) {
                given = Some(regions.test(engine, &mut study, job.rule.fdr).await?);
            }
            Ok(())
        }
        (MethylMethod::Radmeth, Counts::Table(file, header)) if job.plot_region.is_none() => {
            test_ranges(engine, &design, (*file, &header), outlet).await
        }
        (MethylMethod::Radmeth, counts) => {
            let mut tables = counts.tables(engine, &lines);
            let charted = Blocks::new(async |outlet| {
                while let Some(table) = tables.next().await.transpose()? {
                    add_to_chart(&table);
                    outlet.send(table).await;
                }
                Ok(())
            });
            test_dealt(engine, &design, Dealer::new(charted), (outlet, &source)).await
        }
    });
    let columns = Columns::of_design(&design, job.rule.layout).adjusted(job.rule.layout);
    let adjusted = adjust::adjust(engine, results, &source, job.bins, columns).await?;
    if !engine.leads() {
        return Ok(());
    }
    note_skipped(engine, &lines.take());

    let figure = match job.plot_region {
        Some(region) => {
            if chart.is_empty() {
                engine.warn(format!("there are no sites in {region}, so the figure is empty"));
            }
            chart.genes = genes.as_ref().map(|all| all.genes_in(region));
            Some(Figure::Region(region.clone(), chart))
        }
        None => outputs.plot.is_some().then(|| Figure::Genome(Skyline::default())),
    };
    let bed = Bed { output: outputs.regions, genes: genes.as_ref(), given };
    let mut findings = Findings::new(job.rule, &adjusted.columns, Some(bed), figure);
    pass_on(engine, adjusted, outputs.sites, &mut findings).await?;
    findings.finish(engine, &design.contrast.labels, outputs.plot)
}

/// Every process has all the chunks, and tests its own.
async fn test_chunks(
    engine: &Engine<'_>,
    study: &mut Moderated,
    outlet: Outlet<Results>,
) -> Result<()> {
    let mut division = engine.divide("chunks", study.span(), engine.grain(1))?;
    while let Some(numbers) = division.next()? {
        let send = async |results| send(results, &division, &outlet).await;
        engine.drive(study.test(engine, numbers, |results| results), send).await?;
    }
    pass_on_received(division, outlet).await
}

/// Each process reads only its own ranges of the table.
async fn test_ranges(
    engine: &Engine<'_>,
    design: &Arc<Design>,
    (mut file, header): (LineFile, &Arc<TableHeader>),
    outlet: Outlet<Results>,
) -> Result<()> {
    let (name, mut division) = (file.name().to_owned(), divide_table(engine, &mut file).await?);
    while let Some(range) = division.next()? {
        file.narrow(range).await?;
        let texts =
            Blocks::new(async |outlet| file.send(engine, "testing", TEXT_BYTES, outlet).await);
        let tables = parse(engine, header, name.clone(), texts);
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
        send(results, division, outlet).await
    };
    engine.drive(engine.stage("test", BLOCK_BYTES, tables, test), send).await
}

async fn send(results: Results, division: &Division<'_>, outlet: &Outlet<Results>) -> Result<()> {
    if let Some(results) = division.send(results)? {
        outlet.send(results).await;
    }
    Ok(())
}

async fn pass_on_received(mut division: Division<'_>, outlet: Outlet<Results>) -> Result<()> {
    while let Some(results) = division.receive().await? {
        outlet.send(results).await;
    }
    Ok(())
}
