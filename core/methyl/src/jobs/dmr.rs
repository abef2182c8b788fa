//! `methyl dmr`: all the steps in one run.

use std::{cell::RefCell, sync::Arc};

use seqlark_engine::{Blocks, Engine, Partition, error::Result, io::Output};
use seqlark_figure::{Canvas, LevelChart, ManhattanPlot};
use seqlark_formats::{
    lines::LineFile,
    methylation::{Order, Table, TableHeader},
    region::Region,
};

use super::{partition_table, write_sites};
use crate::{
    BLOCK_BYTES, Bins, Design, MethylMethod, RegionRules, TEXT_BYTES, TestSettings,
    adjust::{self, PlacedResults},
    annotation::Annotation,
    bed::BedWriter,
    columns::SiteColumns,
    moderated::{GivenRegions, Moderated},
    results::SiteResults,
    run_summary::{Figure, RunSummary},
    study::{CountSource, OpenStudy, Study, add_sites, note_skipped, parse},
};

pub struct Job<'a> {
    pub study: Study<'a>,
    pub settings: TestSettings<'a>,
    pub bins: Bins,
    pub rules: RegionRules,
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
    let study = job.study.open(&engine.files).await?;
    let design = study.design(&engine.reporter, &job.settings)?;
    let OpenStudy { counts, source, samples, .. } = study;
    job.bins.warn_if_unused(&engine.reporter, design.method);
    let genes = Annotation::read(&engine.files, job.genes).await?;
    let to_test = match job.regions {
        Some(file) => Some(GivenRegions::read(&engine.files, file, samples.len()).await?),
        None => None,
    };
    let mut chart = LevelChart::new(
        Canvas::new(engine.plot_width()),
        samples.clone(),
        design.contrast.legend(),
    );
    let (lines, mut given) = (RefCell::default(), None);
    let mut add_to_chart = |table: &Table| {
        if let Some(region) = job.plot_region {
            add_sites(&mut chart, table, region, samples.len());
        }
    };
    // Unless every site is written or drawn, each process keeps its own results.
    let is_local = outputs.sites.is_none() && (outputs.plot.is_none() || job.plot_region.is_some());
    let results = Blocks::new(async |sender| match (design.method, counts) {
        (MethylMethod::Moderated, counts) => {
            let inspect = job.plot_region.is_some().then_some(&mut add_to_chart as _);
            let mut study =
                Moderated::calibrate(engine, &design, counts, &lines, &source, inspect).await?;
            test_chunks(engine, &mut study, is_local).forward(&sender).await?;
            if let Some(regions) = to_test.filter(|_| engine.reduces_results()) {
                given = Some(regions.test(engine, &mut study, job.rules.fdr).await?);
            }
            Ok(())
        }
        (MethylMethod::Radmeth, CountSource::Table(file, header)) if job.plot_region.is_none() => {
            test_ranges(engine, &design, *file, &header, is_local).await?.forward(&sender).await
        }
        (MethylMethod::Radmeth, counts) => {
            let mut tables = counts.tables(engine, &lines);
            let charted = Blocks::new(async |sender| {
                while let Some(table) = tables.next().await.transpose()? {
                    add_to_chart(&table);
                    sender.send(table).await;
                }
                Ok(())
            });
            // Samples' files cannot be cut at the same rows, so their merged blocks are partitioned.
            let results = engine.map_blocks(
                engine.partition_blocks("rows").with_local_results(is_local),
                charted,
                async |tables, partition| {
                    test_tables(engine, &design, tables, &source, partition).await
                },
            );
            results.forward(&sender).await
        }
    });
    let columns = SiteColumns::for_design(&design, job.rules.layout).adjusted(job.rules.layout);
    let only_regions = is_local.then_some(job.rules);
    let settings = adjust::Settings { file: &source, bins: job.bins, columns, only_regions };
    let adjusted = adjust::adjust(engine, results, settings).await?;
    if !engine.reduces_results() {
        return Ok(());
    }
    note_skipped(&engine.reporter, &lines.take());

    let figure = match job.plot_region {
        Some(region) => {
            if chart.is_empty() {
                engine
                    .reporter
                    .warn(format!("there are no sites in {region}, so the figure is empty"));
            }
            chart.genes = genes.as_ref().map(|all| all.genes_in(region));
            Some(Figure::Region(region.clone(), chart))
        }
        None => outputs.plot.is_some().then(|| Figure::Genome(ManhattanPlot::default())),
    };
    let bed = BedWriter::new(outputs.regions, &adjusted.columns, genes.as_ref(), given.is_some())?;
    let mut run_summary = RunSummary::new(job.rules, &adjusted.columns, Some(bed), figure);
    if let Some(regions) = given {
        run_summary.use_given(regions);
    }
    write_sites(engine, adjusted, outputs.sites, &mut run_summary).await?;
    run_summary.finish(engine, &design.contrast.labels, outputs.plot)
}

fn test_chunks<'e>(
    engine: &'e Engine<'e>,
    study: &'e mut Moderated,
    is_local: bool,
) -> Blocks<'e, PlacedResults> {
    let partitioning = engine.partition("chunks", &study.span(), engine.min_partition_size(1));
    engine.map(partitioning.with_local_results(is_local), async move |partition| {
        let start = partition.range.start;
        let tested = study.test(engine, partition.range.clone(), move |results| (start, results));
        engine.drive(tested, async |results| partition.emit(results).await).await
    })
}

/// A table can be read by range, so a partition reads only its own lines.
async fn test_ranges<'e>(
    engine: &'e Engine<'e>,
    design: &'e Arc<Design>,
    mut file: LineFile,
    header: &'e Arc<TableHeader>,
    is_local: bool,
) -> Result<Blocks<'e, PlacedResults>> {
    let (name, partitioning) = (file.name().to_owned(), partition_table(engine, &mut file).await?);
    Ok(engine.map(partitioning.with_local_results(is_local), async move |partition| {
        file.narrow(partition.range.clone()).await?;
        let texts = Blocks::new(async |sender| {
            file.send(&engine.files, "testing", TEXT_BYTES, sender).await
        });
        let tables = parse(engine, header, name.clone(), texts);
        match test_tables(engine, design, tables, &name, partition).await {
            Err(error) => Err(file.place_in_file(error).await),
            done => done,
        }
    }))
}

async fn test_tables<'e>(
    engine: &'e Engine<'e>,
    design: &Arc<Design>,
    tables: Blocks<'e, Table>,
    name: &str,
    partition: &Partition<'_, PlacedResults>,
) -> Result<()> {
    let design = Arc::clone(design);
    let test = move |table| {
        let mut results = design.test(table);
        adjust::round(&mut results);
        Ok(results)
    };
    // The order is checked again after the map, but the lines are not known there.
    let mut order = engine.is_partitioned().then(|| Order::new(name, &engine.budget));
    let send = async |results: SiteResults| {
        order.iter_mut().try_for_each(|order| order.check(&results.sites).map(drop))?;
        partition.emit((partition.range.start, results)).await
    };
    engine.drive(engine.stage("test", BLOCK_BYTES, tables, test), send).await
}
