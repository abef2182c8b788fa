//! `methyl test`: a p-value for each site of a proportion table.

use std::{cell::RefCell, sync::Arc};

use super::divide_table;
use crate::{
    engine::{Blocks, Engine, Records},
    error::Result,
    formats::{
        lines::Text,
        methylation::Table,
        number::{counted, grouped},
    },
    io::Output,
    methyl::{
        BLOCK_BYTES, Design, MethylLayout, MethylMethod, Question, Roster, TEXT_BYTES,
        columns::Columns,
        moderated::Moderated,
        results::Results,
        study::{Counts, open_table},
    },
};

pub async fn run(
    engine: &Engine<'_>,
    [table, sheet]: [&str; 2],
    question: &Question<'_>,
    layout: MethylLayout,
    output: &mut Output,
) -> Result<()> {
    let roster = Roster::read(engine, sheet).await?;
    let (mut file, header) = open_table(engine, table).await?;
    let design = Arc::new(Design::new(engine, &roster, header.samples.clone(), question)?);
    let (columns, encoding) = (Columns::of_design(&design, layout), output.encoding());
    output.write(columns.header())?;
    let print = move |results: Results| (encoding.encode(columns.print(&results)), results.count());
    let mut write = async |(text, records): (Vec<u8>, Records)| {
        engine.report().records.add(&records);
        output.write_encoded(&text)
    };
    if design.method == MethylMethod::Moderated {
        // The priors need all the sites, so every shard and rank reads the whole table.
        let lines = RefCell::default();
        let tables = Counts::Table(Box::new(file), header).tables(engine, &lines);
        let mut study = Moderated::learn(engine, &design, (tables, table), |_| {}).await?;
        let mut division =
            engine.divide("chunks", engine.shard().of(&study.span()), engine.grain(1))?;
        while let Some(numbers) = division.next()? {
            engine.drive(study.test(engine, numbers, print.clone()), &mut write).await?;
        }
        division.receive::<()>().await?;
    } else {
        let name = table.to_owned();
        let test = move |text: Text| Ok(print(design.test(Table::parse(&text, &name, &header)?)));
        let mut division = divide_table(engine, &mut file).await?;
        while let Some(range) = division.next()? {
            file.narrow(range).await?;
            let texts =
                Blocks::new(async |outlet| file.send(engine, "testing", TEXT_BYTES, outlet).await);
            let tested = engine
                .drive(engine.stage("test", BLOCK_BYTES, texts, test.clone()), &mut write)
                .await;
            if let Err(error) = tested {
                return Err(file.place_in_file(error).await);
            }
        }
        division.receive::<()>().await?;
    }
    let mut report = engine.report();
    let (sites, tested) = (report.records.read, report.records.used);
    report.results.extend([("sites", sites.into()), ("testedSites", tested.into())]);
    report.summary = format!("tested {} of {}", grouped(tested), counted(sites, "site"));
    Ok(())
}
