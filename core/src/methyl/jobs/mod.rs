//! The commands. `dmr` is `table`, `test`, `adjust` and `regions` in one run.

pub mod adjust;
pub mod dmr;
pub mod levels;
pub mod regions;
pub mod table;
pub mod test;

use super::{
    BLOCK_BYTES, MethylLayout, TEXT_BYTES,
    adjust::Adjusted,
    findings::Findings,
    results::{Columns, Results},
};
use crate::{
    engine::{Blocks, Division, Engine},
    error::Result,
    formats::lines::{LineFile, Text},
    io::Output,
};

const SIDES: [&str; 2] = ["side 0", "side 1"];
const ON_THE_CPU: &str = "the fit needs 64-bit floats, so it ran on the CPU";

async fn divide_table<'e>(engine: &'e Engine<'e>, file: &mut LineFile) -> Result<Division<'e>> {
    let (span, byte) = file.divide(engine).await?;
    engine.divide("sites", engine.shard().of(&span), byte * engine.grain(TEXT_BYTES))
}

async fn open_results<'e>(
    engine: &'e Engine<'e>,
    name: &str,
) -> Result<(Columns, Blocks<'e, Results>)> {
    let mut file = LineFile::open_fields(engine, name).await?;
    let columns = Columns::of(&mut file).await?;
    let columns = columns.unwrap_or(Columns { layout: MethylLayout::Radmeth, is_adjusted: true });
    let (name, texts) = (name.to_owned(), file.texts(engine, "reading", 2 * TEXT_BYTES));
    let parse = move |text: Text| columns.parse(&text, &name);
    Ok((columns, engine.stage("read", BLOCK_BYTES, texts, parse).into_blocks()))
}

/// Shows the sites to `findings`, and writes them if there is an output.
async fn pass_on(
    engine: &Engine<'_>,
    adjusted: Adjusted,
    layout: MethylLayout,
    mut sites: Option<&mut Output>,
    findings: &mut Findings<'_>,
) -> Result<()> {
    let columns = Columns { layout, is_adjusted: true };
    sites.as_mut().map_or(Ok(()), |output| output.write(columns.header()))?;
    let print = sites.as_ref().map(|output| (columns, output.encoding()));
    let consume = async |(results, text): (Results, Vec<u8>)| {
        findings.add(&results)?;
        sites.as_mut().map_or(Ok(()), |output| output.write_encoded(&text))
    };
    adjusted.for_each(engine, print, consume).await
}
