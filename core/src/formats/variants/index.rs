//! Tabix and CSI indexes: from regions to the stretches of a BGZF file that hold them.

use std::io;

use noodles::{
    bgzf::VirtualPosition,
    core::Position,
    csi::{
        self, BinningIndex,
        binning_index::{self, index::reference_sequence},
    },
    tabix,
};

use crate::{
    engine::Engine,
    error::{Code, Error, Result},
    formats::{list::read_whole, region::Region},
    io::{ChunkReader, Input, Span},
};

pub struct Index {
    name: String,
    bins: Box<dyn BinningIndex>,
    contigs: Vec<String>,
}

impl Index {
    /// The first index beside `file` that fits it. `numbering` names the contigs for an index that
    /// does not, as a BCF's.
    pub async fn find(
        engine: &Engine<'_>,
        file: &mut ChunkReader,
        numbering: &[String],
    ) -> Result<Option<Self>> {
        let mut stale = None;
        for extension in ["csi", "tbi"] {
            let name = format!("{}.{extension}", file.name());
            let Some(mut input) = Input::open_if_present(engine.storage(), &name)? else {
                continue;
            };
            let content =
                read_whole(engine, ChunkReader::new(Input::open(engine.storage(), &name)?).await?)
                    .await?;
            if holds_its_claims(&content).is_none() {
                return Err(unusable(&name, io::Error::other("it holds less than it claims")));
            }
            let bytes = &input.read(input.size().unwrap_or(0) as usize).await?[..];
            let parsed = match extension {
                "csi" => csi::io::Reader::new(bytes).read_index().and_then(survey),
                _ => tabix::io::Reader::new(bytes).read_index().and_then(survey),
            };
            // An index of no records cannot be checked against its file, and saves nothing.
            let (bins, Some(end)) = parsed.map_err(|error| unusable(&name, error))? else {
                continue;
            };
            // Browsers and copies keep no reliable dates, so the content has to tell.
            if !file.ends_at(end).await? {
                stale =
                    Some(unusable(&name, io::Error::other("it is of another version of the file")));
                continue;
            }
            let contigs = bins.header().map_or(numbering.to_vec(), |header| {
                header.reference_sequence_names().iter().map(ToString::to_string).collect()
            });
            return Ok(Some(Self { name, bins, contigs }));
        }
        stale.map_or(Ok(None), Err)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn contigs(&self) -> &[String] {
        &self.contigs
    }

    /// Ascending spans that hold every record in the regions, and some others.
    pub fn spans(&self, regions: &[Region]) -> Result<Vec<Span>> {
        let bits = u32::from(self.bins.min_shift()) + 3 * u32::from(self.bins.depth());
        let last = (1u64 << bits.min(usize::BITS - 1)) - 1;
        let position = |at: u64| Position::new(at.min(last) as usize).unwrap_or(Position::MIN);
        let indexed = self.bins.reference_sequences().count();
        let mut chunks = Vec::new();
        for (number, contig) in self.contigs.iter().enumerate().take(indexed) {
            for range in regions.iter().filter_map(|region| region.on(contig.as_bytes())) {
                let interval = (position(*range.start())..=position(*range.end())).into();
                let found = self.bins.query(number, interval);
                chunks.extend(found.map_err(|error| unusable(&self.name, error))?);
            }
        }
        let merged = csi::binning_index::merge_chunks(&chunks);
        Ok(merged.iter().map(|chunk| chunk.start()..chunk.end()).collect())
    }
}

/// noodles allocates for as many bins as an index claims, so the counts are followed through first.
fn holds_its_claims(mut rest: &[u8]) -> Option<()> {
    /// Passes over some fields, and gives the count after them.
    fn count_after(rest: &mut &[u8], bytes: usize) -> Option<usize> {
        let count = rest.split_off(..bytes.checked_add(4)?)?.last_chunk()?;
        Some(u32::from_le_bytes(*count) as usize)
    }
    fn skip_counted(rest: &mut &[u8], bytes_before: usize, item_bytes: usize) -> Option<()> {
        let count = count_after(rest, bytes_before)?;
        rest.split_off(..count.checked_mul(item_bytes)?).map(drop)
    }
    let (is_csi, rest) = (rest.starts_with(b"CSI"), &mut rest);
    let contigs = if is_csi {
        skip_counted(rest, 12, 1)?;
        count_after(rest, 0)?
    } else {
        let contigs = count_after(rest, 4)?;
        skip_counted(rest, 24, 1).map(|()| contigs)?
    };
    for _ in 0..contigs {
        for _ in 0..count_after(rest, 0)? {
            skip_counted(rest, if is_csi { 12 } else { 4 }, 16)?;
        }
        if !is_csi {
            skip_counted(rest, 0, 8)?;
        }
    }
    Some(())
}

/// Checks the bins, on which a query would otherwise panic, and finds the last record's end.
fn survey<I: reference_sequence::Index + 'static>(
    index: binning_index::Index<I>,
) -> io::Result<(Box<dyn BinningIndex>, Option<VirtualPosition>)> {
    let bins = || index.reference_sequences().iter().flat_map(|contig| contig.bins());
    let depth = u32::from(index.depth());
    if depth > 9
        || index.min_shift() == 0
        || u32::from(index.min_shift()) + 3 * depth > 62
        || bins().any(|(&number, _)| number as u64 >= (8u64 << (3 * depth)) / 7)
    {
        return Err(io::Error::other("a bin is out of range"));
    }
    let end = bins().flat_map(|(_, bin)| bin.chunks()).map(|chunk| chunk.end()).max();
    Ok((Box::new(index), end))
}

fn unusable(name: &str, error: io::Error) -> Error {
    Error::new(Code::Corrupt, format!("the index cannot be used ({error})"))
        .in_file(name)
        .remedy("Make it again with bcftools index, or delete it")
}
