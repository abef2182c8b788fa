//! The stage that prints ranked hits in the chosen format.

mod columns;
mod format;
pub mod numbers;
pub mod paf;
mod pairwise;
pub mod sam;

use std::{
    io::{self, Write},
    ops::Range,
    sync::Arc,
};

use format::Layout;
pub use format::OutputFormat;

use super::{
    Program,
    database::{Database, Totals},
    nucleotide, protein,
    ranking::Ranked,
};
use crate::{
    engine::{Engine, Kernel, Step},
    error::Result,
    io::{Encoding, Output},
};

/// What the formats say about the search as a whole.
#[derive(Clone)]
pub struct Context {
    program: Program,
    banner: String,
    database: String,
    totals: Totals,
    scores: Scores,
}

#[derive(Clone)]
pub enum Scores {
    Dna(nucleotide::Scoring),
    Proteins { scoring: Box<protein::Scoring>, adjusts_for_composition: bool },
}

impl Context {
    pub fn new(program: Program, database: &str, totals: Totals, scores: Scores) -> Self {
        // Parsers take the program from the first word and the version from the second.
        let banner =
            format!("{} seqlark-{}", program.name().to_uppercase(), env!("CARGO_PKG_VERSION"));
        // A browser knows no folders, and the output is the same everywhere.
        let database =
            database.rsplit(['/', '\\']).next().unwrap_or(database).replace(char::is_control, " ");
        Self { program, banner, database, totals, scores }
    }
}

#[derive(Clone)]
pub struct Print {
    format: OutputFormat,
    context: Context,
    query_file: String,
    encoding: Encoding,
}

/// Divides a batch's queries into runs with about this many hits.
pub fn blocks(ranked: Ranked, hits: usize) -> Vec<(Arc<Ranked>, Range<usize>)> {
    let (ranked, mut blocks, mut start, mut count) = (Arc::new(ranked), Vec::new(), 0, 0);
    for (end, of_query) in (1..).zip(&ranked.hits) {
        count += 1 + of_query.len();
        if count >= hits || end == ranked.hits.len() {
            blocks.push((Arc::clone(&ranked), start..end));
            (start, count) = (end, 0);
        }
    }
    blocks
}

/// What `write` writes to a vector, which cannot fail.
fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Vec<u8> {
    let mut out = Vec::new();
    let _ = write(&mut out);
    out
}

impl Print {
    pub fn new(
        format: OutputFormat,
        context: Context,
        query_file: &str,
        encoding: Encoding,
    ) -> Self {
        Self { format, context, query_file: query_file.to_owned(), encoding }
    }

    pub async fn start(
        &self,
        engine: &Engine<'_>,
        database: &mut Database,
        output: &mut Output,
    ) -> Result<()> {
        match self.format.layout {
            Layout::Pairwise => output.write(written(|out| pairwise::header(out, &self.context))),
            Layout::Sam => sam::header(engine, database, output).await,
            Layout::Table | Layout::CommentedTable | Layout::Paf => Ok(()),
        }
    }

    pub fn footer(&self, queries: u64) -> Vec<u8> {
        written(|out| match self.format.layout {
            Layout::Pairwise => pairwise::footer(out, &self.context),
            Layout::CommentedTable => writeln!(out, "# BLAST processed {queries} queries"),
            Layout::Table | Layout::Sam | Layout::Paf => Ok(()),
        })
    }

    fn query(&self, out: &mut Vec<u8>, ranked: &Ranked, query: usize) -> io::Result<()> {
        let (title, hits) = (ranked.queries.titles.get(query), &ranked.hits[query]);
        let (columns, Context { banner, database, .. }) = (&self.format.columns, &self.context);
        if self.format.layout == Layout::Pairwise {
            let length = ranked.queries.sequences.get(query).len();
            return pairwise::query(out, &self.context, title, length, hits);
        }
        if self.format.layout == Layout::CommentedTable {
            let title = String::from_utf8_lossy(title);
            writeln!(out, "# {banner}\n# Query: {title}\n# Database: {database}")?;
            if !hits.is_empty() {
                let headings: Vec<_> = columns.iter().map(|column| column.heading).collect();
                writeln!(out, "# Fields: {}", headings.join(", "))?;
            }
            let rows: usize = hits.iter().map(|hit| hit.alignments.len()).sum();
            writeln!(out, "# {rows} hits found")?;
        }
        hits.iter().try_for_each(|hit| columns::write_rows(out, columns, title, hit))
    }
}

impl Kernel for Print {
    type Block = (Arc<Ranked>, Range<usize>);
    type Output = Vec<u8>;
    const NAME: &'static str = "print";

    fn block_bytes(&self) -> usize {
        8 << 20
    }

    fn compute(&self, (ranked, mut queries): Self::Block) -> Result<Step<Self>> {
        let (mut text, records) = (Vec::new(), &*ranked.queries);
        match self.format.layout {
            Layout::Sam => queries
                .try_for_each(|query| sam::write(&mut text, records, query, &ranked.hits[query]))
                .map_err(|error| error.in_file(&self.query_file))?,
            Layout::Paf => {
                queries.for_each(|q| paf::write(&mut text, records.titles.get(q), &ranked.hits[q]))
            }
            _ => text = written(|out| queries.try_for_each(|q| self.query(out, &ranked, q))),
        }
        Ok(Step::Done(self.encoding.encode(text)))
    }
}
