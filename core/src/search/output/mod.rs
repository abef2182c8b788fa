//! The stage that prints ranked hits in BLAST's formats.

mod columns;
mod format;
pub mod numbers;
mod pairwise;

use std::{
    io::{self, Write},
    ops::Range,
    sync::Arc,
};

use format::Layout;
pub use format::OutputFormat;

use super::{Program, database::Totals, protein::Scoring, ranking::Ranked};
use crate::{
    engine::{Kernel, Step},
    error::Result,
    io::Encoding,
};

/// What the formats say about the search as a whole.
#[derive(Clone)]
pub struct Context {
    program: Program,
    banner: String,
    database: String,
    totals: Totals,
    scoring: Scoring,
    adjusts_for_composition: bool,
}

impl Context {
    pub fn new(
        program: Program,
        database: &str,
        totals: Totals,
        scoring: &Scoring,
        adjusts_for_composition: bool,
    ) -> Self {
        // Parsers take the program from the first word and the version from the second.
        let banner =
            format!("{} seqlark-{}", program.name().to_uppercase(), env!("CARGO_PKG_VERSION"));
        // A browser knows no folders, and the output is the same everywhere.
        let database =
            database.rsplit(['/', '\\']).next().unwrap_or(database).replace(char::is_control, " ");
        Self {
            program,
            banner,
            database,
            totals,
            scoring: scoring.clone(),
            adjusts_for_composition,
        }
    }
}

#[derive(Clone)]
pub struct Print {
    format: OutputFormat,
    context: Context,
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
    pub fn new(format: OutputFormat, context: Context, encoding: Encoding) -> Self {
        Self { format, context, encoding }
    }

    /// Whether alignments must keep their letters.
    pub fn shows_rows(&self) -> bool {
        self.format.layout == Layout::Pairwise
            || self.format.columns.iter().any(|c| c.shows_letters())
    }

    pub fn header(&self) -> Vec<u8> {
        written(|out| match self.format.layout {
            Layout::Pairwise => pairwise::header(out, &self.context),
            Layout::Table | Layout::CommentedTable => Ok(()),
        })
    }

    pub fn footer(&self, queries: u64) -> Vec<u8> {
        written(|out| match self.format.layout {
            Layout::Pairwise => pairwise::footer(out, &self.context),
            Layout::Table => Ok(()),
            Layout::CommentedTable => writeln!(out, "# BLAST processed {queries} queries"),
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
        let text = written(|out| queries.try_for_each(|query| self.query(out, &ranked, query)));
        Ok(Step::Done(self.encoding.encode(text)))
    }
}
