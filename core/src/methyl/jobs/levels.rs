//! Each sample's levels in one region, with no test.

use std::cell::RefCell;

use crate::{
    engine::Engine,
    error::{Error, Result},
    figure::LevelChart,
    formats::{
        lines::{LineFile, fields},
        methylation::{Table, position},
        number::{counted, push_general},
        region::Region,
    },
    io::Output,
    methyl::{
        Question, TEXT_BYTES,
        study::{Counts, Study, add_sites, level_chart, parse},
    },
};

pub struct Job<'a> {
    pub study: Study<'a>,
    pub question: Question<'a>,
    pub region: &'a Region,
    /// A BED file of regions to shade.
    pub shaded: Option<&'a str>,
}

pub async fn run(
    engine: &Engine<'_>,
    job: Job<'_>,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let (design, counts) = job.study.open(engine, &job.question).await?;
    let (lines, samples) = (RefCell::default(), design.samples.len());
    let mut tables = match counts {
        Counts::Table(file) => {
            let name = file.name().to_owned();
            parse(engine, &design, name, file.texts(engine, "reading", TEXT_BYTES))
        }
        Counts::Samples(files) => files.tables(engine, &lines),
    };
    output
        .write(format!("#chrom\tstart\tstrand\tcontext\t{}\n", design.samples.join("\t")).into())?;
    let (mut chart, mut read, mut used) = (level_chart(&design), 0, 0);
    while let Some(table) = tables.next().await.transpose()? {
        let rows = add_sites(&mut chart, &table, job.region, samples);
        (read, used) = (read + table.sites.positions.len() as u64, used + rows.len() as u64);
        output.write(print(&table, &rows, samples))?;
    }
    if let Some(name) = job.shaded {
        shade(engine, &mut chart, name, job.region).await?;
    }
    if used == 0 {
        engine.warn(format!("there are no sites in {}", job.region));
    }
    let mut report = engine.report();
    (report.records.read, report.records.used) = (read, used);
    report.records.skipped.extend((read > used).then_some(("outside the region", read - used)));
    report.results.extend([("sites", used.into()), ("samples", samples.into())]);
    report.summary = format!("{} in {}", counted(used, "site"), counted(samples as u64, "sample"));
    let sides = design.contrast.labels.each_ref().map(String::as_str);
    plot.map_or(Ok(()), |plot| plot.write(chart.draw(&job.region.to_string(), sides).into()))
}

fn print(table: &Table, rows: &[(&[u8], usize)], samples: usize) -> Vec<u8> {
    let mut out = Vec::new();
    for &(contig, row) in rows {
        table.sites.write(&mut out, contig, row, b'\t');
        for &[all, some] in &table.counts[row * samples..][..samples] {
            out.push(b'\t');
            match all {
                0 => out.extend(b"NA"),
                _ => push_general(&mut out, f64::from(some) / f64::from(all)),
            }
        }
        out.push(b'\n');
    }
    out
}

async fn shade(
    engine: &Engine<'_>,
    chart: &mut LevelChart,
    bed: &str,
    shown: &Region,
) -> Result<()> {
    let mut file = LineFile::open_fields(engine, bed).await?;
    while let Some(text) = file.next(TEXT_BYTES).await? {
        text.parse(bed, |_, line| {
            if [&b"#"[..], b"track ", b"browser "].iter().any(|start| line.starts_with(start)) {
                return Ok(());
            }
            let [contig, start, end] = Vec::from_iter(fields(line).take(3))[..] else {
                return Err(Error::malformed("a line of BED needs a contig, a start and an end"));
            };
            let positions = position(start)? + 1..=position(end)?;
            if shown.overlaps(contig, &positions) {
                chart.mark(positions);
            }
            Ok(())
        })?;
    }
    Ok(())
}
