//! A sheet with its samples' counts, which are a table or a file for each.

use std::sync::Arc;

use super::{BLOCK_BYTES, Cohort, Design, Question, Roster, Samples};
use crate::{
    engine::{Blocks, Engine},
    error::{Error, Result, quoted},
    figure::LevelChart,
    formats::{
        lines::{LineFile, Text},
        methylation::{Table, read_samples},
        names::first_repeat,
        region::Region,
    },
};

pub struct Study<'a> {
    pub sheet: &'a str,
    /// If there is none, the counts are the cohort's.
    pub table: Option<&'a str>,
    pub cohort: Cohort<'a>,
}

pub(super) enum Counts<'a> {
    Table(Box<LineFile>),
    Samples(Samples<'a>),
}

impl<'a> Study<'a> {
    pub(super) async fn open(
        mut self,
        engine: &Engine<'_>,
        question: &Question<'_>,
    ) -> Result<(Arc<Design>, Counts<'a>)> {
        let roster = Roster::read(engine, self.sheet).await?;
        let (samples, counts) = match self.table {
            Some(name) => open_table(engine, name)
                .await
                .map(|(file, samples)| (samples, Counts::Table(Box::new(file))))?,
            None => {
                (self.cohort.settle(engine, Some(&roster))?, Counts::Samples(self.cohort.samples))
            }
        };
        Ok((Arc::new(Design::new(engine, &roster, samples, question)?), counts))
    }
}

pub(super) fn parse<'e>(
    engine: &'e Engine<'e>,
    design: &Arc<Design>,
    name: String,
    texts: Blocks<'e, Text>,
) -> Blocks<'e, Table> {
    let design = Arc::clone(design);
    let parse = move |text: Text| Table::parse(&text, &name, &design.samples);
    engine.stage("read", BLOCK_BYTES, texts, parse).into_blocks()
}

pub(super) fn level_chart(design: &Design) -> LevelChart {
    let sides = design.contrast.sides.iter().copied();
    LevelChart::new(design.samples.iter().cloned().zip(sides).collect())
}

/// Charts the rows that lie in the region, and gives them with their contig.
pub(super) fn add_sites<'t>(
    chart: &mut LevelChart,
    table: &'t Table,
    region: &Region,
    samples: usize,
) -> Vec<(&'t [u8], usize)> {
    let mut added = Vec::new();
    for (contig, rows) in table.sites.runs() {
        let Some(shown) = region.on(contig) else { continue };
        for row in rows.filter(|&row| shown.contains(&(table.sites.positions[row] + 1))) {
            chart.add(table.sites.positions[row] + 1, &table.counts[row * samples..][..samples]);
            added.push((contig, row));
        }
    }
    added
}

/// Opens a proportion table, and gives its samples.
pub async fn open_table(engine: &Engine<'_>, name: &str) -> Result<(LineFile, Vec<String>)> {
    let mut file = LineFile::open_fields(engine, name).await?;
    let samples = read_samples(&mut file).await?;
    if let Some(place) = first_repeat(&samples) {
        let error = Error::malformed(format!("the header names {} twice", quoted(&samples[place])));
        return Err(error.in_file(name).remedy("Give each sample a name of its own"));
    }
    Ok((file, samples))
}
