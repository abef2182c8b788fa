//! Finds the chunks of a proportion table, so that each process need read only those that it tests.
//!
//! Where a chunk ends depends on where it starts, and so on all the rows before it. The processes
//! therefore scan a share of the file each, and exchange only the gaps where a chunk may end.
//! A chunk's lines are parsed again when it is wanted.

use std::{ops::Range, sync::Arc};

use seqlark_engine::{
    Blocks, Engine, Recipients,
    error::{Error, Result},
};
use seqlark_formats::{
    lines::{LineFile, Text},
    methylation::{Order, Sites, Table, TableHeader},
};
use serde::{Deserialize, Serialize};

use super::{
    chunks::{ChunkSource, Chunks, LazyChunk, append, gaps, max_rows, possible_cuts},
    usable_rows,
};
use crate::{BLOCK_BYTES, Design, TEXT_BYTES, study::parse};

/// Every process holds the summaries of this many blocks at a time.
const BLOCKS_PER_EXCHANGE: usize = 1024;

struct IndexedTable {
    file: LineFile,
    header: Arc<TableHeader>,
    /// These ascend, and the last is the end of the file.
    offsets: Vec<RowOffset>,
    /// This has each chunk's first row, and then the number of rows.
    chunk_starts: Vec<u64>,
}

/// A range of the file that starts at this coordinate starts with this row.
struct RowOffset {
    coordinate: u64,
    row: u64,
}

/// What all processes need to know of some lines.
#[derive(Serialize, Deserialize)]
struct BlockSummary {
    /// The lines are from the range that starts here.
    coordinate: u64,
    ends: Sites,
    rows: u64,
    /// These are the rows after the first at which a chunk may start, each with its gap.
    cuts: Vec<[u64; 2]>,
    usable_rows: u64,
}

/// All processes call this together.
pub async fn index(
    engine: &Engine<'_>,
    design: &Arc<Design>,
    mut file: LineFile,
    header: Arc<TableHeader>,
) -> Result<Chunks> {
    let (span, byte) = file.divide(engine).await?;
    let mut table = IndexedTable { file, header, offsets: Vec::new(), chunk_starts: vec![0] };
    let step = byte * engine.budget.scaled(TEXT_BYTES) as u64;
    let usable_rows = match table.find_chunks(engine, design, &span, step).await {
        Ok(usable_rows) => usable_rows,
        Err(error) => return Err(table.first_error(engine, span).await.unwrap_or(error)),
    };
    let count = table.chunk_starts.len() - 1;
    let (rows, samples) = (table.chunk_starts[count], design.samples.len());
    Ok(Chunks { source: Box::new(table), count: count as u64, rows, usable_rows, samples })
}

impl IndexedTable {
    /// Records an offset for every `step` coordinates, and gives the number of usable rows.
    async fn find_chunks(
        &mut self,
        engine: &Engine<'_>,
        design: &Arc<Design>,
        span: &Range<u64>,
        step: u64,
    ) -> Result<u64> {
        let range =
            |block| span.start + block * step..span.end.min(span.start + (block + 1) * step);
        let (blocks, limit) =
            ((span.end - span.start).div_ceil(step), max_rows(design.samples.len()) as u64);
        let (mut order, mut before) =
            (Order::new(self.file.name(), &engine.budget), Sites::default());
        let (mut cuts, mut row, mut chunk_start, mut usable_rows) = (Vec::new(), 0, 0, 0);
        for first in (0..blocks).step_by(BLOCKS_PER_EXCHANGE) {
            let ranges = Vec::from_iter((first..blocks).take(BLOCKS_PER_EXCHANGE).map(range));
            let own = self.summarize(engine, design, &ranges[engine.own_share(ranges.len())]);
            let own = engine.as_own_share(own).await?;
            engine.reporter.set_progress("reading", Some(first as f64 / blocks as f64));
            for summary in engine.gather(Recipients::All, own)?.into_iter().flatten() {
                order.check(&summary.ends)?;
                let coordinate = summary.coordinate;
                if self.offsets.last().is_none_or(|last| last.coordinate != coordinate) {
                    self.offsets.push(RowOffset { coordinate, row });
                }
                cuts.push([row, gap_between(&before, &summary.ends)]);
                cuts.extend(summary.cuts.iter().map(|&[offset, gap]| [row + offset, gap]));
                row += summary.rows;
                while row >= chunk_start + limit {
                    cuts.retain(|&[row, _]| row >= chunk_start + limit / 2);
                    let within = cuts.iter().take_while(|&&[row, _]| row < chunk_start + limit);
                    let widest = within.max_by_key(|[_, gap]| gap);
                    chunk_start = widest.expect("every half of a chunk has a possible cut")[0];
                    self.chunk_starts.push(chunk_start);
                }
                (before, usable_rows) = (summary.ends, usable_rows + summary.usable_rows);
            }
        }
        self.offsets.push(RowOffset { coordinate: span.end, row });
        self.chunk_starts.push(row);
        Ok(usable_rows)
    }

    /// Checks the lines of these adjacent ranges. Each summary has at least one row.
    async fn summarize(
        &mut self,
        engine: &Engine<'_>,
        design: &Arc<Design>,
        ranges: &[Range<u64>],
    ) -> Result<Vec<BlockSummary>> {
        let (design, header) = (Arc::clone(design), Arc::clone(&self.header));
        let name = self.file.name().to_owned();
        let (mut order, mut summaries) = (Order::new(&name, &engine.budget), Vec::new());
        let texts = Blocks::new(async |sender| {
            for range in ranges {
                let mut texts = texts(engine, &mut self.file, range.clone());
                while let Some(text) = texts.next().await.transpose()? {
                    sender.send((range.start, text)).await;
                }
            }
            Ok(())
        });
        let summarize = move |(coordinate, text): (u64, Text)| {
            let table = Table::parse(&text, &name, &header)?;
            let (ends, gaps) = (table.sites.ends(), gaps(&table.sites));
            let (rows, cuts) = (gaps.len() as u64, possible_cuts(&gaps, design.samples.len()));
            let usable_rows = usable_rows(&design, &table);
            Ok((BlockSummary { coordinate, ends, rows, cuts, usable_rows }, table.sites))
        };
        let mut stage = engine.stage("scan", BLOCK_BYTES, texts, summarize);
        while let Some((summary, sites)) = stage.next().await? {
            order.check(&sites)?;
            summaries.extend((!sites.positions.is_empty()).then_some(summary));
        }
        Ok(summaries)
    }

    /// A scan does not know its lines' numbers, so after an error this reads from the first row.
    async fn first_error(&mut self, engine: &Engine<'_>, span: Range<u64>) -> Option<Error> {
        let name = self.file.name().to_owned();
        let mut order = Order::new(&name, &engine.budget);
        let tables = parse(engine, &self.header, name, texts(engine, &mut self.file, span));
        let error = tables.reduce(|table| order.check(&table.sites).map(drop)).await.err()?;
        Some(self.file.place_in_file(error).await)
    }
}

impl ChunkSource for IndexedTable {
    fn read<'e>(
        &'e mut self,
        engine: &'e Engine<'e>,
        numbers: Range<u64>,
    ) -> Blocks<'e, LazyChunk> {
        let Self { file, header, offsets, chunk_starts } = self;
        let starts = &chunk_starts[numbers.start as usize..=numbers.end as usize];
        let from = &offsets[offsets.partition_point(|offset| offset.row <= starts[0]) - 1];
        let to = &offsets[offsets.partition_point(|offset| offset.row < starts[starts.len() - 1])];
        let (name, samples) = (file.name().to_owned(), header.samples.len());
        let texts = texts(engine, file, from.coordinate..to.coordinate);
        let mut tables = parse(engine, header, name.clone(), texts);
        // `held` has the numbers of the rows of `table`.
        let (mut table, mut held) = (Table::default(), from.row..from.row);
        Blocks::new(async move |sender| {
            for ends in starts.windows(2) {
                let mut chunk = Table::default();
                loop {
                    let [start, end] = [ends[0], ends[1]]
                        .map(|row| (row.clamp(held.start, held.end) - held.start) as usize);
                    append(&mut chunk, &table, start..end, samples);
                    if held.end >= ends[1] {
                        break;
                    }
                    let changed = || Error::truncated("the file changed while it was being read");
                    table = tables.next().await.ok_or_else(|| changed().in_file(&name))??;
                    held = held.end..held.end + table.sites.positions.len() as u64;
                }
                sender.send(Box::new(move || Ok(chunk)) as LazyChunk).await;
            }
            Ok(())
        })
    }
}

fn texts<'e>(
    engine: &'e Engine<'e>,
    file: &'e mut LineFile,
    range: Range<u64>,
) -> Blocks<'e, Text> {
    Blocks::new(async move |sender| {
        file.narrow(range).await?;
        while let Some(text) = file.next(engine.budget.scaled(TEXT_BYTES)).await? {
            sender.send(text).await;
        }
        Ok(())
    })
}

/// Gives what [`gaps`] would for the first row of `after`, if it followed those of `before`.
fn gap_between(before: &Sites, after: &Sites) -> u64 {
    match (before.runs().last(), after.runs().next()) {
        (Some((last, rows)), Some((first, _))) if last == first => {
            after.positions[0] - before.positions[rows.end - 1]
        }
        _ => u64::MAX,
    }
}
