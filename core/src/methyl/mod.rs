//! Differential methylation by beta-binomial regression, after RADMeth (Dolzhenko and Smith 2014).
//!
//! ```text
//! samples' files -> table -> a test of each site -> combined p-values and FDR -> regions
//! ```

mod adjust;
mod contrast;
mod design;
pub mod dmr;
mod factor;
mod findings;
mod fit;
pub mod levels;
mod merge;
mod regions;
mod results;
mod roster;
mod study;
mod test;

use std::{cell::RefCell, sync::Arc};

pub use adjust::Bins;
use design::Design;
pub use design::Question;
use findings::{Figure, Findings};
pub use merge::{Filters, Samples};
pub use regions::Rule;
pub use results::MethylLayout;
use results::{Columns, Results};
use roster::Roster;
pub use study::Study;

use crate::{
    engine::{Blocks, Division, Engine},
    error::{Code, Error, Result, quoted},
    figure::Skyline,
    formats::{
        lines::{LineFile, Text},
        methylation::{self, Order, Table},
        names::{first_repeat, tidy},
        number::{counted, grouped},
    },
    io::Output,
};

const TEXT_BYTES: usize = 1 << 17;
const BLOCK_BYTES: usize = 16 * TEXT_BYTES;
const SIDES: [&str; 2] = ["side 0", "side 1"];
const ON_THE_CPU: &str = "the fit needs 64-bit floats, so it ran on the CPU";

/// The samples' files, with what may name them.
pub struct Cohort<'a> {
    pub samples: Samples<'a>,
    pub names: &'a [String],
}

impl Cohort<'_> {
    /// Takes the files from the sheet if none are given, and gives the samples' names.
    fn settle(&mut self, engine: &Engine<'_>, roster: Option<&Roster>) -> Result<Vec<String>> {
        let files = &mut self.samples.files;
        if let Some(roster) = roster.filter(|_| files.is_empty()) {
            *files = roster.files(engine)?;
            return Ok(roster.names.clone());
        }
        let name_of = |(place, file): (usize, &String)| {
            let given = self.names.get(place).map(String::as_str).or_else(|| roster?.owner(file));
            tidy(given.unwrap_or_else(|| methylation::sample_name(file)))
        };
        let names: Vec<_> = files.iter().enumerate().map(name_of).collect();
        if let Some(place) = first_repeat(&names).or(names.iter().position(String::is_empty)) {
            let error = Error::usage(format!(
                "the sample's name, {}, is empty or taken",
                quoted(&names[place])
            ));
            return Err(error.in_file(&files[place]).remedy("Give each file a name with --names"));
        }
        Ok(names)
    }
}

pub async fn table(
    engine: &Engine<'_>,
    mut cohort: Cohort<'_>,
    sheet: Option<&str>,
    output: &mut Output,
) -> Result<()> {
    let roster = match sheet {
        Some(sheet) => Some(Roster::read(engine, sheet).await?),
        None => None,
    };
    let names = cohort.settle(engine, roster.as_ref())?;
    output.write(Table::header(&names))?;
    let (lines, samples, encoding, mut sites) =
        (RefCell::default(), names.len(), output.encoding(), 0);
    let print = move |table: Table| {
        Ok((encoding.encode(table.print(samples)), table.sites.positions.len()))
    };
    let write = async |(text, rows): (Vec<u8>, usize)| {
        sites += rows as u64;
        output.write_encoded(&text)
    };
    engine
        .drive(
            engine.stage("print", BLOCK_BYTES, cohort.samples.tables(engine, &lines), print),
            write,
        )
        .await?;
    let mut report = engine.report();
    report.records = lines.take();
    report.results.extend([("sites", sites.into()), ("samples", samples.into())]);
    report.summary = format!("{} in {}", counted(sites, "site"), counted(samples as u64, "sample"));
    Ok(())
}

/// Opens a proportion table, and gives its samples.
async fn open_table(engine: &Engine<'_>, name: &str) -> Result<(LineFile, Vec<String>)> {
    let mut file = LineFile::open_fields(engine, name).await?;
    let samples = methylation::read_samples(&mut file).await?;
    if let Some(place) = first_repeat(&samples) {
        let error = Error::malformed(format!("the header names {} twice", quoted(&samples[place])));
        return Err(error.in_file(name).remedy("Give each sample a name of its own"));
    }
    Ok((file, samples))
}

async fn divide_table<'e>(engine: &'e Engine<'e>, file: &mut LineFile) -> Result<Division<'e>> {
    let (span, byte) = file.divide(engine).await?;
    engine.divide("sites", engine.shard().of(&span), byte * engine.grain(TEXT_BYTES))
}

pub async fn test(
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

/// The rule serves only the summary and the figure.
pub async fn adjust(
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

/// Shows the sites to `findings`, and writes them if there is an output.
async fn pass_on(
    engine: &Engine<'_>,
    adjusted: adjust::Adjusted,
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

pub async fn regions(
    engine: &Engine<'_>,
    input: &str,
    rule: Rule,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let (columns, results) = open_results(engine, input).await?;
    if !columns.is_adjusted {
        let error = Error::new(Code::UnsupportedFormat, "the sites have no FDR").in_file(input);
        return Err(error.remedy("Run `seqlark methyl adjust` on it first"));
    }
    let figure = plot.is_some().then(|| Figure::Genome(Skyline::default()));
    let (mut findings, mut order) = (Findings::new(rule, Some(output), figure), Order::new(input));
    let scan = async |(records, results): (_, Results)| {
        order.check(&results.sites)?;
        engine.report().records.add(&records);
        findings.add(&results)
    };
    let count = |results: Results| Ok((results.count(), results));
    engine.drive(engine.stage("count", BLOCK_BYTES, results, count), scan).await?;
    findings.finish(engine, SIDES, plot)
}
