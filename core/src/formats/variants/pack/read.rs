//! Reads the runs of a pack that touch the chosen regions.

use std::{collections::BTreeSet, ops::Range};

use super::{Catalogue, KIND, Run, Stored, bucket_of, id_hash, planes::Choice};
use crate::{
    engine::{Blocks, Engine},
    error::{Code, Error, Place, Result},
    formats::{
        region::Region,
        variants::{Consumer, Decoder, Header, RegionSet, Site, Visitor},
    },
    io::{
        ChunkReader, Input,
        stored::{self, Unverified, damaged, number},
    },
};

/// What a run of rare variants can grow to.
const DECODED_BYTES: usize = 6 << 20;

pub struct Pack {
    chunks: stored::Reader,
    catalogue: Catalogue,
}

impl Pack {
    pub async fn open(engine: &Engine<'_>, start: &ChunkReader) -> Result<(Self, Header)> {
        if !start.is_plain_file() {
            let cause = "a pack is read in ranges, so it cannot be compressed or come from a pipe";
            return Err(Error::new(Code::UnsupportedFormat, cause).remedy("Give the file itself"));
        }
        let mut chunks =
            stored::Reader::open(Input::open(engine.storage(), start.name())?, KIND).await?;
        let last = chunks.read(chunks.chunks().saturating_sub(1)).await?.verify()?;
        let mut catalogue: Catalogue = postcard::from_bytes(&last).map_err(|_| damaged())?;
        let contigs = catalogue.header.contigs.clone();
        if catalogue.runs.iter().any(|run| run.contig as usize >= contigs.len()) {
            return Err(damaged());
        }
        let header =
            std::mem::replace(&mut catalogue.header, Header { contigs, ..Header::default() });
        Ok((Self { chunks, catalogue }, header))
    }

    pub async fn regions_of(&mut self, ids: &[&[u8]]) -> Result<Vec<Region>> {
        let Catalogue { header, runs, id_sets } = &self.catalogue;
        let hashes: BTreeSet<_> = ids.iter().map(|id| id_hash(id)).collect();
        let (buckets, mut found) =
            (BTreeSet::from_iter(hashes.iter().copied().map(bucket_of)), BTreeSet::new());
        for (&set, &bucket) in
            id_sets.iter().flat_map(|set| buckets.iter().map(move |bucket| (set, bucket)))
        {
            let entries = self.chunks.read(set.saturating_add(bucket) as usize).await?.verify()?;
            let wanted = entries.chunks_exact(8).filter(|entry| hashes.contains(&number(entry)));
            found.extend(wanted.map(|entry| number(&entry[4..])));
        }
        let region = |run: u32| {
            let Run { contig, span, .. } = runs.get(run as usize).ok_or_else(damaged)?;
            Ok(Region::new(&header.contigs[*contig as usize], span[0]..=span[1]))
        };
        found.into_iter().map(region).collect()
    }

    /// The numbers of the first records of the runs that touch these regions.
    pub fn span(&self, regions: &[Region]) -> Range<u64> {
        let (Catalogue { header, runs, .. }, regions) = (&self.catalogue, RegionSet::new(regions));
        let mut touching = runs.iter().filter(|run| {
            regions
                .touches(header.contigs[run.contig as usize].as_bytes(), run.span[0]..=run.span[1])
        });
        let Some(first) = touching.next() else { return 0..0 };
        first.first_record
            ..touching
                .next_back()
                .unwrap_or(first)
                .first_record
                .max(first.first_record)
                .saturating_add(1)
    }

    /// Only the runs whose first records have these numbers.
    pub async fn read<V: Visitor>(
        &mut self,
        engine: &Engine<'_>,
        numbers: Range<u64>,
        decoder: Decoder<V>,
        mut consume: impl Consumer<V::Item>,
    ) -> Result<()> {
        let Self { chunks, catalogue: Catalogue { header, runs, .. } } = self;
        let contig_of = |run: &Run| &header.contigs[run.contig as usize];
        let is_wanted = |run: &&Run| {
            numbers.contains(&run.first_record)
                && decoder.regions.touches(contig_of(run).as_bytes(), run.span[0]..=run.span[1])
        };
        let wanted: Vec<_> = runs.iter().filter(is_wanted).collect();
        let count = wanted.len() as f64;
        let source = Blocks::new(async move |outlet| {
            for (done, run) in (1..).zip(wanted) {
                let chunk = chunks.read(run.chunk as usize).await?;
                outlet
                    .send((
                        chunk,
                        contig_of(run).clone(),
                        run.first_record,
                        f64::from(done) / count,
                    ))
                    .await;
            }
            Ok(())
        });
        let choice = Choice::new(&decoder.samples);
        let decode = move |(chunk, contig, first_record, share): (Unverified, String, u64, f64)| {
            let (bytes, mut records) = (chunk.verify()?, decoder.start());
            let (mut rest, mut ruled_out) = (&bytes[..], 0);
            while !rest.is_empty() {
                let (stored, later) =
                    postcard::take_from_bytes::<Stored>(rest).map_err(|_| damaged())?;
                let Stored {
                    position,
                    id,
                    reference,
                    alternates,
                    passed,
                    centimorgans,
                    diploids,
                    calls,
                } = stored;
                let contig = contig.as_bytes();
                let site =
                    Site { contig, position, id, reference, alternates, passed, centimorgans };
                records.step(|records| {
                    if choice.is_all()
                        && diploids.is_some_and(|counts| !decoder.visitor.wants(counts))
                    {
                        ruled_out += 1;
                        return Ok(());
                    }
                    let decode = |into: &mut _| {
                        choice.read(calls, site.callable_alleles(), into).map(|()| true)
                    };
                    decoder.add(records, &site, decode)
                });
                rest = later;
            }
            Ok((records, first_record, share, [bytes.len() as u64, ruled_out]))
        };
        let mut stage = engine.stage("reading", DECODED_BYTES, source, decode);
        while let Some((records, first_record, share, [bytes, ruled_out])) = stage.next().await? {
            engine.report().count("bytes of the pack", bytes);
            engine.report().records.count(0, ruled_out, "ruled out by their counts");
            let mut place = Some(Place::Record(first_record + 1));
            if records.deliver(&mut place, Some(share), &mut consume).await?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
