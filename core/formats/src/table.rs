//! Writes a result's typed cells as TSV, CSV or aligned text, and as a [`Batch`] for a sink that wants one.
//!
//! A job declares its [`Field`]s and gives each cell with its type. Cells are printed as they
//! come, on the workers, so a run that only writes a file builds no columns. A sink may stop wanting
//! batches after any of them, so one that takes only the first learns the fields at no cost.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

pub use seqlark_engine::batch::{ColumnBuffers, Field};
use seqlark_engine::{
    batch::Batch,
    command::ending,
    error::Result,
    io::{Encoding, Output},
};

use crate::number::{push_general, push_integer};

#[derive(Clone)]
enum Dialect {
    Tsv,
    Csv,
    /// Each cell is right-aligned to its column's width, and a space follows it.
    Aligned(Arc<[usize]>),
}

/// How one table is written. Workers get a clone, and make [`Rows`] with it.
#[derive(Clone)]
pub struct TableWriter {
    fields: Arc<[Field]>,
    dialect: Dialect,
    encoding: Encoding,
    /// Cleared when the sink wants no more. Batches that are being built still reach it.
    builds_batches: Arc<AtomicBool>,
    /// Whether the sink takes [`Batch::buffers`] in place of [`Batch::columns`].
    wants_buffers: bool,
}

/// Some rows of a table. A row ends by itself after its last cell.
pub struct Rows<'t> {
    table: &'t TableWriter,
    text: Vec<u8>,
    /// The place of the next cell in its row.
    column: usize,
    /// The cells' values are kept only for a batch.
    buffers: Option<Vec<ColumnBuffers>>,
}

/// Finished rows, compressed if the output is.
#[derive(Default)]
pub struct EncodedRows {
    bytes: Vec<u8>,
    /// The batch comes with its writer's `builds_batches`.
    batch: Option<(Batch, Arc<AtomicBool>)>,
}

/// Cells that recur in many rows, printed once by [`TableWriter::print_cells`].
#[derive(Default)]
pub struct PrintedCells {
    text: Box<[u8]>,
    count: usize,
}

impl TableWriter {
    /// Starts a table, as CSV if the output's name asks for it. This writes no header.
    pub fn new(output: &mut Output, fields: impl Into<Arc<[Field]>>) -> Result<Self> {
        let dialect = if ending(output.name()) == "csv" { Dialect::Csv } else { Dialect::Tsv };
        let fields = fields.into();
        let mut wants_buffers = false;
        if output.wants_batches() {
            let first = Batch::new(Arc::clone(&fields));
            let answer = Arc::clone(&first.wants_buffers);
            output.write_batch(first)?;
            wants_buffers = answer.get().is_some();
        }
        let builds_batches = Arc::new(output.wants_batches().into());
        Ok(Self { fields, dialect, encoding: output.encoding(), builds_batches, wants_buffers })
    }

    /// Starts a table, and writes the line of its fields' names.
    pub fn with_header(output: &mut Output, fields: impl Into<Arc<[Field]>>) -> Result<Self> {
        let table = Self::new(output, fields)?;
        table.write_header(output, "")?;
        Ok(table)
    }

    /// Writes CSV, whatever the output's name.
    pub fn with_commas(self) -> Self {
        Self { dialect: Dialect::Csv, ..self }
    }

    /// Pads the cells to these widths, in place of tabs.
    pub fn aligned(self, widths: impl Into<Arc<[usize]>>) -> Self {
        Self { dialect: Dialect::Aligned(widths.into()), ..self }
    }

    /// `prefix` goes before the first name, as the `#` of BED and PLINK does.
    pub fn write_header(&self, output: &mut Output, prefix: &str) -> Result<()> {
        let mut line = Rows { buffers: None, ..self.rows() };
        for (place, field) in self.fields.iter().enumerate() {
            line.text([if place == 0 { prefix } else { "" }, &field.name].concat());
        }
        line.write_to(output)
    }

    pub fn rows(&self) -> Rows<'_> {
        self.rows_with_capacity(0)
    }

    pub fn rows_with_capacity(&self, text_bytes: usize) -> Rows<'_> {
        let empty = |field: &Field| {
            ColumnBuffers::with_capacity(field.data_type, text_bytes / self.fields.len())
        };
        let buffers =
            self.builds_batches.load(Relaxed).then(|| self.fields.iter().map(empty).collect());
        Rows { table: self, text: Vec::with_capacity(text_bytes), column: 0, buffers }
    }

    /// Prints the cells that `write` gives, from the column of this number on, for [`Rows::copy`].
    pub fn print_cells(&self, column: usize, write: impl FnOnce(&mut Rows<'_>)) -> PrintedCells {
        let mut rows = Rows { table: self, text: Vec::with_capacity(48), column, buffers: None };
        write(&mut rows);
        let end =
            if rows.column == 0 && !rows.text.is_empty() { self.fields.len() } else { rows.column };
        if let Some(last) = rows.text.last_mut() {
            *last = self.separator();
        }
        PrintedCells { text: rows.text.into(), count: end - column }
    }

    fn batch(&self, buffers: Vec<ColumnBuffers>) -> Batch {
        let mut batch = Batch::new(Arc::clone(&self.fields));
        if self.wants_buffers {
            batch.buffers = buffers;
        } else {
            batch.columns = buffers.iter().map(ColumnBuffers::to_values).collect();
        }
        batch
    }

    #[inline(always)]
    fn separator(&self) -> u8 {
        match self.dialect {
            Dialect::Tsv => b'\t',
            Dialect::Csv => b',',
            Dialect::Aligned(_) => b' ',
        }
    }
}

impl Rows<'_> {
    #[inline]
    pub fn text(&mut self, value: impl AsRef<[u8]>) -> &mut Self {
        self.text_with(|out| out.extend_from_slice(value.as_ref()))
    }

    /// A text cell that `print` appends.
    #[inline]
    pub fn text_with(&mut self, print: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        let start = self.text.len();
        print(&mut self.text);
        if let Some(buffers) = &mut self.buffers {
            buffers[self.column].push_text(&String::from_utf8_lossy(&self.text[start..]));
        }
        if let Dialect::Csv = self.table.dialect {
            quote_for_spreadsheets(&mut self.text, start);
        }
        self.end_cell(start)
    }

    #[inline]
    pub fn integer(&mut self, value: u64) -> &mut Self {
        self.number(|column| column.push_integer(value as i64), |out| push_integer(out, value))
    }

    /// An integer in the notation of another program's format, which `print` appends.
    #[inline]
    pub fn integer_with(&mut self, value: i64, print: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        self.number(|column| column.push_integer(value), print)
    }

    #[inline]
    pub fn signed(&mut self, value: i64) -> &mut Self {
        self.number(
            |column| column.push_integer(value),
            |out| out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
        )
    }

    /// Prints a finite value with six significant digits, and any other as `NA`.
    #[inline]
    pub fn float(&mut self, value: f64) -> &mut Self {
        if !value.is_finite() {
            return self.missing("NA");
        }
        self.float_with(value, |out| push_general(out, value))
    }

    /// A float in the notation of another program's format, which `print` appends.
    #[inline]
    pub fn float_with(&mut self, value: f64, print: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        self.number(|column| column.push_float(value), print)
    }

    /// A cell of any type that has no value, printed as `marker`.
    pub fn missing(&mut self, marker: &str) -> &mut Self {
        self.number(ColumnBuffers::push_missing, |out| out.extend_from_slice(marker.as_bytes()))
    }

    /// Copies cells that were printed before. Where a batch needs their values, `keep` gets their
    /// columns and must push a value to each.
    #[inline(always)]
    pub fn copy(
        &mut self,
        cells: &PrintedCells,
        keep: impl FnOnce(&mut [ColumnBuffers]),
    ) -> &mut Self {
        if let Some(buffers) = &mut self.buffers {
            keep(&mut buffers[self.column..][..cells.count]);
        }
        self.text.extend_from_slice(&cells.text);
        self.advance(cells.count)
    }

    /// Gives `count` cells that `print` appends with tabs between them, where that is faster than
    /// one by one. `write` must give the same cells, and is called in its place unless the table is
    /// plain TSV.
    #[inline(always)]
    pub fn tab_separated(
        &mut self,
        count: usize,
        print: impl FnOnce(&mut Vec<u8>),
        write: impl FnOnce(&mut Self),
    ) -> &mut Self {
        if self.buffers.is_some() || !matches!(self.table.dialect, Dialect::Tsv) {
            write(self);
            return self;
        }
        print(&mut self.text);
        self.text.push(b'\t');
        self.advance(count)
    }

    /// Writes a line that is not a row, such as a comment. Its tabs separate cells.
    pub fn line(&mut self, line: impl AsRef<[u8]>) -> &mut Self {
        for cell in line.as_ref().split(|&byte| byte == b'\t') {
            let start = self.text.len();
            self.text.extend_from_slice(cell);
            if let Dialect::Csv = self.table.dialect {
                quote_for_spreadsheets(&mut self.text, start);
            }
            self.text.push(self.table.separator());
        }
        self.end_line();
        self
    }

    /// The bytes of text so far.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Compresses the rows, which is work for a worker.
    pub fn encode(self) -> EncodedRows {
        debug_assert_eq!(self.column, 0, "the last row lacks cells");
        let buffers = self.buffers.filter(|all| all.iter().any(|column| column.rows() > 0));
        let batch =
            buffers.map(|all| (self.table.batch(all), Arc::clone(&self.table.builds_batches)));
        EncodedRows { bytes: self.table.encoding.encode(self.text), batch }
    }

    /// Writes the rows so far, and empties the buffer.
    pub fn write_to(&mut self, output: &mut Output) -> Result<()> {
        std::mem::replace(self, self.table.rows()).encode().write_to(output)
    }

    #[inline(always)]
    fn number(
        &mut self,
        keep: impl FnOnce(&mut ColumnBuffers),
        print: impl FnOnce(&mut Vec<u8>),
    ) -> &mut Self {
        if let Some(buffers) = &mut self.buffers {
            keep(&mut buffers[self.column]);
        }
        let start = self.text.len();
        print(&mut self.text);
        self.end_cell(start)
    }

    #[inline(always)]
    fn end_cell(&mut self, start: usize) -> &mut Self {
        if let Dialect::Aligned(widths) = &self.table.dialect {
            pad(&mut self.text, start, widths[self.column]);
        }
        self.text.push(self.table.separator());
        self.advance(1)
    }

    #[inline(always)]
    fn advance(&mut self, cells: usize) -> &mut Self {
        self.column += cells;
        if self.column == self.table.fields.len() {
            self.end_line();
        }
        self
    }

    /// Turns the last separator into a line end.
    #[inline(always)]
    fn end_line(&mut self) {
        self.column = 0;
        if let Some(last) = self.text.last_mut() {
            *last = b'\n';
        }
    }
}

impl EncodedRows {
    pub fn write_to(self, output: &mut Output) -> Result<()> {
        output.write_encoded(&self.bytes)?;
        if let Some((batch, builds_batches)) = self.batch {
            output.write_batch(batch)?;
            builds_batches.fetch_and(output.wants_batches(), Relaxed);
        }
        Ok(())
    }
}

impl PrintedCells {
    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

fn pad(text: &mut Vec<u8>, start: usize, width: usize) {
    let padding = width.saturating_sub(text.len() - start);
    text.resize(text.len() + padding, b' ');
    text[start..].rotate_right(padding);
}

/// Rewrites the cell at `start` as CSV, so that a spreadsheet takes no name for a formula.
fn quote_for_spreadsheets(text: &mut Vec<u8>, start: usize) {
    // Many locales split at semicolons.
    let is_quoted = text[start..].iter().any(|byte| b",;\"\r".contains(byte));
    let is_formula = reads_as_formula(&text[start..]);
    if !is_quoted && !is_formula {
        return;
    }
    let cell = text.split_off(start);
    text.extend(is_quoted.then_some(b'"'));
    text.extend(is_formula.then_some(b'\''));
    for byte in cell {
        text.extend((byte == b'"').then_some(byte));
        text.push(byte);
    }
    text.extend(is_quoted.then_some(b'"'));
}

/// A strand's sign and a negative number are no formulas.
fn reads_as_formula(cell: &[u8]) -> bool {
    match cell.trim_ascii_start() {
        [b'=' | b'@', ..] | [b'+', _, ..] => true,
        [b'-', _, ..] => !str::from_utf8(cell).is_ok_and(|text| text.parse::<f64>().is_ok()),
        _ => false,
    }
}
