//! Merges the samples' files into the rows of a table.
//!
//! Only its last line shows that a file is sorted, so each file goes to scratch space first. The calls
//! are then read back contig by contig: the first file's contigs in its order, then those that the
//! second adds, and so on.

mod call_reader;
mod load;
mod overlap;
mod rows;
mod store;

use std::{cell::RefCell, sync::Arc};

use call_reader::{CallReader, StoredCalls};
use load::LoadedSample;
pub use load::SampleFiles;
use overlap::Overlap;
use rows::CallBlock;
pub use rows::CallFilters;

use seqlark_engine::{
    BlockSender, Blocks, Budget, Engine, Records, Reporter,
    error::{Error, Result, quoted},
};
use seqlark_formats::methylation::{Genome, METHYLCYTOSINE, SampleFormat, Table};
use store::CallStore;

/// A block has about this many calls, over all samples.
const BLOCK_CALLS: usize = 1 << 15;

struct Merger<'e> {
    budget: &'e Budget,
    genome: Option<Genome>,
    stored: StoredCalls,
    sender: BlockSender<CallBlock>,
}

impl<'e> SampleFiles<'e> {
    /// `lines` counts the files' lines as they are used or skipped.
    pub fn tables(self, engine: &'e Engine<'e>, lines: &'e RefCell<Records>) -> Blocks<'e, Table> {
        Blocks::new(async move |sender| {
            let (files, filters) = (Arc::<[String]>::from(&self.files[..]), self.filters);
            let blocks = Blocks::new(async |blocks| self.send_blocks(engine, lines, blocks).await);
            let mut overlap = Overlap::new(files.len());
            let merge = {
                let files = Arc::clone(&files);
                move |block: CallBlock| {
                    let (table, lines) = block.merge(&files, filters)?;
                    Ok((Overlap::of(&table, files.len()), table, lines))
                }
            };
            let mut stage = engine.stage("merge", 64 * BLOCK_CALLS, blocks, merge);
            while let Some((more, table, counted)) = stage.next().await? {
                overlap.add(&more);
                lines.borrow_mut().add(&counted);
                sender.send(table).await;
            }
            overlap.warn(&engine.reporter, &files);
            rows::check_genome(&engine.reporter, &lines.borrow(), self.genome)
        })
    }

    async fn send_blocks(
        &self,
        engine: &Engine<'_>,
        lines: &RefCell<Records>,
        sender: BlockSender<CallBlock>,
    ) -> Result<()> {
        let mut genome = match self.genome {
            Some(name) => Some(Genome::read(&engine.files, name).await?),
            None => None,
        };
        let (mut store, mut loaded) = (CallStore::new(&engine.files), Vec::new());
        for sample in 0..self.files.len() {
            loaded.push(self.load(engine, sample, genome.as_mut(), &mut store, lines).await?);
        }
        self.note_formats(&engine.reporter, &loaded);
        self.check_alike(&engine.reporter, &loaded)?;

        let (index, scratch) = store.finish();
        let stored = StoredCalls(scratch.finish()?, index.length());
        let (mut merge, mut done) = (Merger { budget: &engine.budget, genome, stored, sender }, 0);
        let readers = self.files.iter().zip(&loaded);
        let readers = readers
            .map(|(file, sample)| CallReader::new(file, sample.format == SampleFormat::Bedmethyl));
        let mut readers = Vec::from_iter(readers);
        for (contig, runs) in index.by_contig() {
            engine.reporter.set_progress("merging", Some(done as f64 / index.length() as f64));
            for (reader, runs) in readers.iter_mut().zip(runs) {
                done += runs.iter().map(|run| run.range().end - run.range().start).sum::<u64>();
                reader
                    .start_contig(&engine.budget, &engine.reporter, runs, &mut merge.stored)
                    .await?;
            }
            merge.contig(contig, &mut readers).await?;
        }
        let repeats = readers.iter().map(|reader| reader.repeats).sum();
        lines.borrow_mut().count(0, repeats, "repeated for another motif");
        Ok(())
    }

    fn check_alike(&self, reporter: &Reporter<'_>, loaded: &[LoadedSample]) -> Result<()> {
        let files = || self.files.iter().zip(loaded);
        let [apart, pooled] =
            [false, true].map(|is| files().find(|(_, sample)| sample.is_pooled == Some(is)));
        if let (Some((apart, _)), Some((pooled, _)), false) =
            (apart, pooled, self.filters.pools_strands)
        {
            reporter.warn(format!(
                "{pooled} seems to pool the strands of each CpG, and {apart} to keep them apart. --pool-strands would make them alike"
            ));
        }
        // Bisulfite cannot tell 5mC from 5hmC, so its files go with modkit's combined code too.
        let goes_with = |sample: &LoadedSample, code: &[u8]| {
            sample.modification.as_ref().is_none_or(|own| own == code)
                || code == b"C" && sample.format != SampleFormat::Bedmethyl
        };
        let mut codes =
            files().filter_map(|(file, sample)| Some((file, sample.modification.as_deref()?)));
        let Some((first, code)) = codes.find(|(_, code)| *code != METHYLCYTOSINE) else {
            return Ok(());
        };
        reporter.note(format!("The modification is {}", quoted(code)));
        match files().find(|(_, sample)| !goes_with(sample, code)) {
            Some((other, _)) => {
                let cause =
                    format!("it has the modification {}, and {other} has another", quoted(code));
                let remedy =
                    "Call the same modification in all samples, or choose one with --modification";
                Err(Error::malformed(cause).in_file(first).remedy(remedy))
            }
            None => Ok(()),
        }
    }
}

impl Merger<'_> {
    /// Cuts all samples' calls at the same positions.
    async fn contig(&mut self, contig: &[u8], readers: &mut [CallReader<'_>]) -> Result<()> {
        // Eight calls span at least three positions, so that every block advances.
        let (share, mut start) = (self.budget.scaled(BLOCK_CALLS / readers.len()).max(8), 0);
        while start < u64::MAX {
            let mut end = u64::MAX;
            for reader in readers.iter_mut() {
                reader.fill(share, contig, &mut self.stored).await?;
                end = end.min(reader.buffered.get(share - 1).map_or(end, |call| call.position - 1));
            }
            let take = |CallReader { buffered: calls, .. }: &mut CallReader<'_>| {
                let taken = calls[..calls.partition_point(|call| call.position <= end)].to_vec();
                calls.drain(..taken.partition_point(|call| call.position < end));
                taken
            };
            let calls: Vec<_> = readers.iter_mut().map(take).collect();
            let ends = calls.iter().flat_map(|calls| calls.first().into_iter().chain(calls.last()));
            let ends = ends.map(|call| call.position);
            let stretch = match (&mut self.genome, ends.clone().min().zip(ends.max())) {
                (Some(genome), Some((first, last))) => {
                    Some(genome.stretch(contig, first..=last).await?)
                }
                _ => None,
            };
            self.sender
                .send(CallBlock { contig: contig.to_vec(), sites: start..end, calls, stretch })
                .await;
            start = end;
        }
        Ok(())
    }
}
