//! Reads all of a study's counts once, and keeps the chunks in scratch space.

use std::ops::Range;

use seqlark_engine::{
    Blocks, Engine,
    error::Result,
    io::{ScratchReader, scratch},
};
use seqlark_formats::methylation::{Order, Table};

use super::{
    chunks::{ChunkSource, Chunks, LazyChunk, append, gaps, max_rows, widest_gap},
    usable_rows,
};
use crate::Design;

struct StoredChunks {
    scratch: ScratchReader,
    ranges: Vec<Range<u64>>,
}

/// `file` is where the rows came from. `inspect` sees them all, in order.
pub async fn store(
    engine: &Engine<'_>,
    design: &Design,
    mut tables: Blocks<'_, Table>,
    file: &str,
    mut inspect: Option<&mut dyn FnMut(&Table)>,
) -> Result<Chunks> {
    let (mut order, mut rows, mut usable) = (Order::new(file, &engine.budget), 0, 0);
    let samples = design.samples.len();
    let limit = max_rows(samples);
    let cut = Blocks::new(async |sender| {
        let mut pending = Table::default();
        while let Some(table) = tables.next().await.transpose()? {
            order.check(&table.sites)?;
            inspect.iter_mut().for_each(|inspect| inspect(&table));
            let (mut taken, length) = (0, table.sites.positions.len());
            rows += length as u64;
            usable += usable_rows(design, &table);
            while taken < length {
                let end = length.min(taken + limit - pending.sites.positions.len());
                append(&mut pending, &table, taken..end, samples);
                taken = end;
                if pending.sites.positions.len() == limit {
                    let (at, mut rest) = (widest_gap(&gaps(&pending.sites)), Table::default());
                    append(&mut rest, &pending, at..limit, samples);
                    pending.sites.truncate(at);
                    pending.counts.truncate(at * samples);
                    sender.send(std::mem::replace(&mut pending, rest)).await;
                }
            }
        }
        sender.send(pending).await;
        Ok(())
    });
    let (mut space, mut ranges) = (engine.files.scratch(), Vec::new());
    let keep = async |bytes: Vec<u8>| space.push(&bytes).map(|range| ranges.push(range));
    let encode = |chunk: Table| scratch::encode(&chunk);
    engine.stage("store", 16 * limit * samples, cut, encode).for_each(keep).await?;
    let count = ranges.len() as u64;
    let source = Box::new(StoredChunks { scratch: space.finish()?, ranges });
    Ok(Chunks { source, count, rows, usable_rows: usable, samples })
}

impl ChunkSource for StoredChunks {
    fn read<'e>(&'e mut self, _: &'e Engine<'e>, numbers: Range<u64>) -> Blocks<'e, LazyChunk> {
        Blocks::new(async move |sender| {
            for number in numbers {
                let bytes = self.scratch.read(self.ranges[number as usize].clone()).await?;
                sender.send(Box::new(move || scratch::decode(&bytes)) as LazyChunk).await;
            }
            Ok(())
        })
    }
}
