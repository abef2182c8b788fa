//! Tabix and CSI indexes: from regions to the stretches of a BGZF file that hold them.

use noodles::{
    core::Position,
    csi::{self, BinningIndex},
    tabix,
};

use crate::{
    error::{Code, Error, Result},
    formats::region::Region,
    io::{Input, Span, Storage},
};

const MAX_INDEX_BYTES: usize = 512 << 20;

pub struct Index {
    name: String,
    bins: Box<dyn BinningIndex>,
    contigs: Vec<String>,
}

impl Index {
    /// `numbering` names the contigs for an index that does not, as a BCF's.
    pub async fn find(
        storage: &dyn Storage,
        file: &str,
        numbering: &[String],
    ) -> Result<Option<Self>> {
        for extension in ["csi", "tbi"] {
            let name = format!("{file}.{extension}");
            let Some(mut input) = Input::open_if_present(storage, &name)? else { continue };
            let size = input.size().map_or(usize::MAX, |size| size as usize);
            let bytes = &input.read(size.min(MAX_INDEX_BYTES)).await?[..];
            let bins: std::io::Result<Box<dyn BinningIndex>> = match extension {
                "csi" => csi::io::Reader::new(bytes).read_index().map(|index| Box::new(index) as _),
                _ => tabix::io::Reader::new(bytes).read_index().map(|index| Box::new(index) as _),
            };
            let bins = bins.map_err(|error| unusable(&name, error))?;
            let contigs = bins.header().map_or(numbering.to_vec(), |header| {
                header.reference_sequence_names().iter().map(ToString::to_string).collect()
            });
            return Ok(Some(Self { name, bins, contigs }));
        }
        Ok(None)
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

fn unusable(name: &str, error: std::io::Error) -> Error {
    Error::new(Code::Corrupt, format!("the index cannot be used ({error})"))
        .in_file(name)
        .remedy("Make it again with bcftools index, or delete it")
}
