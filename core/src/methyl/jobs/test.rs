//! `methyl test`: a p-value for each site of a proportion table.

use std::sync::Arc;

use super::{ON_THE_CPU, divide_table};
use crate::{
    engine::{Blocks, Engine},
    error::Result,
    formats::{
        lines::Text,
        methylation::Table,
        number::{counted, grouped},
    },
    io::Output,
    methyl::{
        BLOCK_BYTES, Design, MethylLayout, Question, Roster, TEXT_BYTES, results::Columns,
        study::open_table,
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
    let (mut file, samples) = open_table(engine, table).await?;
    let design = Arc::new(Design::new(engine, &roster, samples, question)?);
    let (columns, encoding, name) =
        (Columns { layout, is_adjusted: false }, output.encoding(), table.to_owned());
    output.write(columns.header())?;
    let test = move |text: Text| {
        let results = design.test(Table::parse(&text, &name, &design.samples)?);
        Ok((encoding.encode(columns.print(&results)), results.count()))
    };
    let mut division = divide_table(engine, &mut file).await?;
    while let Some(range) = division.next()? {
        file.narrow(range).await?;
        let write = async |(text, records): (Vec<u8>, _)| {
            engine.report().records.add(&records);
            output.write_encoded(&text)
        };
        let texts =
            Blocks::new(async |outlet| file.send(engine, "testing", TEXT_BYTES, outlet).await);
        let tested =
            engine.drive(engine.stage("test", BLOCK_BYTES, texts, test.clone()), write).await;
        if let Err(error) = tested {
            return Err(file.place_in_file(error).await);
        }
    }
    division.receive::<()>().await?;
    let mut report = engine.report();
    let (sites, tested) = (report.records.read, report.records.used);
    report.results.extend([("sites", sites.into()), ("testedSites", tested.into())]);
    report.summary =
        format!("tested {} of {}; {ON_THE_CPU}", grouped(tested), counted(sites, "site"));
    Ok(())
}
