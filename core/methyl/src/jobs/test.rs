//! `methyl test`: a p-value for each site of a proportion table.

use std::{cell::RefCell, sync::Arc};

use seqlark_engine::{Blocks, Engine, Records, error::Result, io::Output};
use seqlark_formats::{
    lines::Text,
    methylation::Table,
    number::{counted, grouped},
    table::EncodedRows,
};

use super::partition_table;
use crate::{
    BLOCK_BYTES, Design, MethylLayout, MethylMethod, SampleSheet, TEXT_BYTES, TestSettings,
    columns::SiteColumns,
    moderated::Moderated,
    results::SiteResults,
    study::{CountSource, open_table},
};

pub struct Job<'a> {
    pub table: &'a str,
    pub sheet: &'a str,
    pub settings: TestSettings<'a>,
    pub layout: MethylLayout,
}

pub async fn run(engine: &Engine<'_>, job: Job<'_>, output: &mut Output) -> Result<()> {
    let Job { table, sheet, settings, layout } = job;
    let sample_sheet = SampleSheet::read(&engine.files, sheet).await?;
    let (mut file, header) = open_table(&engine.files, table).await?;
    let design =
        Arc::new(Design::new(&engine.reporter, &sample_sheet, header.samples.clone(), &settings)?);
    let columns = SiteColumns::for_design(&design, layout);
    let writer = columns.start(output)?;
    let print = move |results: SiteResults| (columns.encode(&writer, &results), results.count());
    let mut write = async |(rows, records): (EncodedRows, Records)| {
        engine.reporter.report().records.add(&records);
        rows.write_to(output)
    };
    if design.method == MethylMethod::Moderated {
        let (counts, lines) = (CountSource::Table(Box::new(file), header), RefCell::default());
        let mut study = Moderated::calibrate(engine, &design, counts, &lines, table, None).await?;
        let partitioning = engine.partition("chunks", &study.span(), engine.min_partition_size(1));
        let written = engine.map(partitioning, async |partition| {
            engine
                .drive(study.test(engine, partition.range.clone(), print.clone()), &mut write)
                .await
        });
        written.reduce(|()| Ok(())).await?;
    } else {
        let name = table.to_owned();
        let test = move |text: Text| Ok(print(design.test(Table::parse(&text, &name, &header)?)));
        let written = engine.map(partition_table(engine, &mut file).await?, async |partition| {
            file.narrow(partition.range.clone()).await?;
            let texts = Blocks::new(async |sender| {
                file.send(&engine.files, "testing", TEXT_BYTES, sender).await
            });
            match engine
                .drive(engine.stage("test", BLOCK_BYTES, texts, test.clone()), &mut write)
                .await
            {
                Err(error) => Err(file.place_in_file(error).await),
                done => done,
            }
        });
        written.reduce(|()| Ok(())).await?;
    }
    let mut report = engine.reporter.report();
    let (sites, tested) = (report.records.read, report.records.used);
    report.results.extend([("sites", sites.into()), ("testedSites", tested.into())]);
    report.summary = format!("tested {} of {}", grouped(tested), counted(sites, "site"));
    Ok(())
}
