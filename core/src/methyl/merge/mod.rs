//! Merges the samples' files into the rows of a table.
//!
//! The files are read side by side while they agree on the next contig. From where they first
//! differ, the rest of each goes to scratch space, and is read back contig by contig. Either way
//! the contigs are the first file's in its order, then those that the second adds, and so on.

mod feed;
mod overlap;
mod rows;
mod spill;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Arc,
};

use feed::{Feed, Live};
use overlap::Overlap;
pub use rows::Filters;
use rows::Slice;
use spill::SpillIndex;

use crate::{
    engine::{Blocks, Engine, Outlet, Records},
    error::{Error, Result},
    formats::{
        contigs::Contigs,
        lines::LineFile,
        methylation::{
            Call, Context, Detected, Genome, Order, SampleFormat, Strand, Table, detect,
        },
    },
    io::Stash,
};

/// The calls of all samples in a block.
const BLOCK_CALLS: usize = 1 << 15;

pub struct Samples<'a> {
    pub files: Vec<String>,
    pub format: Option<SampleFormat>,
    pub genome: Option<&'a str>,
    pub filters: Filters,
}

struct Merge<'e> {
    engine: &'e Engine<'e>,
    genome: Option<Genome>,
    outlet: Outlet<Slice>,
}

impl<'e> Samples<'e> {
    /// `lines` counts those of the files.
    pub fn tables(self, engine: &'e Engine<'e>, lines: &'e RefCell<Records>) -> Blocks<'e, Table> {
        Blocks::new(async move |outlet| {
            let (files, filters) = (Arc::<[String]>::from(&self.files[..]), self.filters);
            let slices = Blocks::new(async |slices| self.slice(engine, lines, slices).await);
            let mut overlap = Overlap::new(files.len());
            let merge = {
                let files = Arc::clone(&files);
                move |slice: Slice| {
                    let (table, lines) = slice.merge(&files, filters)?;
                    Ok((Overlap::of(&table, files.len()), table, lines))
                }
            };
            let mut stage = engine.stage("merge", 64 * BLOCK_CALLS, slices, merge);
            while let Some((more, table, counted)) = stage.next().await? {
                overlap.add(&more);
                lines.borrow_mut().add(&counted);
                outlet.send(table).await;
            }
            overlap.warn(engine, &files);
            rows::check_genome(engine, &lines.borrow(), self.genome)
        })
    }

    async fn slice(
        &self,
        engine: &Engine<'_>,
        lines: &RefCell<Records>,
        outlet: Outlet<Slice>,
    ) -> Result<()> {
        let progress = Cell::new(0.0);
        let (mut live, mut by_pooling) = (Vec::new(), [None; 2]);
        let contigs = Rc::new(RefCell::new(Contigs::new(engine.budget())));
        let mut buffers = engine.budget().reservation("the samples' buffers", "Give fewer samples");
        for name in &self.files {
            let mut file = LineFile::open_fields(engine, name).await?;
            // Its text is also held compressed, and parsed.
            buffers.grow(3 * file.buffered_bytes() as u64)?;
            let (format, is_pooled) = self.format_of(engine, &mut file).await?;
            is_pooled
                .into_iter()
                .for_each(|is_pooled| by_pooling[usize::from(is_pooled)] = Some(name));
            let order = Order::sharing(name, Rc::clone(&contigs));
            live.push(Live::new(engine, file, format, order, self.files.len(), lines, &progress));
        }
        if let ([Some(apart), Some(pooled)], false) = (by_pooling, self.filters.pools_strands) {
            engine.warn(format!(
                "{pooled} seems to pool the strands of each CpG, and {apart} to keep them apart. --pool-strands would make them alike"
            ));
        }
        let genome = match self.genome {
            Some(name) => Some(Genome::read(engine, name).await?),
            None => None,
        };
        let (mut merge, mut nothing) = (Merge { engine, genome, outlet }, Stash::Held(Vec::new()));
        loop {
            let mut next = Vec::new();
            for sample in &mut live {
                next.extend(sample.contig().await?.map(<[u8]>::to_vec));
            }
            next.dedup();
            match &next[..] {
                [] => return Ok(()),
                [contig] => {
                    let feeds = live.iter_mut().map(Feed::Live).collect();
                    merge.contig(contig, feeds, &mut nothing).await?;
                }
                _ => return merge.through_scratch(live, &contigs).await,
            }
        }
    }

    /// Also says whether its CpGs have their strands pooled, if its start shows that.
    async fn format_of(
        &self,
        engine: &Engine<'_>,
        file: &mut LineFile,
    ) -> Result<(SampleFormat, Option<bool>)> {
        let start = file.preview().await?;
        let name = file.name();
        let detected = match self.format {
            Some(format) => Some(Detected { format, is_ambiguous: false }),
            None => detect(&start, name)?,
        };
        let Some(Detected { format, is_ambiguous }) = detected else {
            return Ok((SampleFormat::BismarkCov, None));
        };
        if is_ambiguous {
            engine.warn(format!(
                "{name} is ambiguous, and was read as 0-based. If it holds merged CpGs from 1, give --input-format bismark-cov; if not, bedgraph"
            ));
        }
        let calls: Vec<_> =
            format.parse(&start, name)?.contigs.into_iter().flat_map(|(_, calls)| calls).collect();
        let has_strand = calls.iter().all(|call| call.strand.is_some());
        let has_context = calls.iter().all(|call| call.context.is_some());
        let assumed = match (has_strand, has_context) {
            _ if self.genome.is_some() => "",
            (false, _) => "; without --genome its sites count as + and CpG",
            (_, false) => "; without --genome its sites count as CpG",
            _ => "",
        };
        engine.note(format!("{name}: read as {}{assumed}", format.description()));
        match self.filters.context.filter(|_| !has_context && self.genome.is_none()) {
            Some(Context::CpG) => engine.warn(format!(
                "{name} gives no contexts, so --context kept all its sites. --genome would tell them"
            )),
            Some(_) => {
                let error = Error::usage("the file gives no contexts, which --context needs");
                return Err(error.in_file(name).remedy("Add --genome"));
            }
            None => {}
        }
        let is_pooled = calls.iter().all(|call| call.strand == Some(Strand::Plus));
        let shows_pairs = matches!(format, SampleFormat::BismarkCov | SampleFormat::Bedgraph);
        Ok((
            format,
            (!calls.is_empty() && (!is_pooled || shows_pairs || calls.len() >= 30))
                .then_some(is_pooled),
        ))
    }
}

impl Merge<'_> {
    async fn through_scratch(
        &mut self,
        live: Vec<Live<'_>>,
        contigs: &RefCell<Contigs>,
    ) -> Result<()> {
        let (mut scratch, mut index) =
            (self.engine.scratch(), SpillIndex::new(self.engine.budget()));
        for sample in live {
            sample.spill(&mut scratch, contigs, &mut index).await?;
        }
        let all = scratch.push(&[])?.end;
        let (mut stash, mut done) = (scratch.finish()?, 0);
        for (number, pieces) in index.by_contig() {
            self.engine.set_progress("merging", Some(done as f64 / all as f64));
            done += pieces.iter().flatten().map(|piece| piece.end - piece.start).sum::<u64>();
            let contig = contigs.borrow().name(number).to_vec();
            self.contig(&contig, pieces.into_iter().map(Feed::Spilled).collect(), &mut stash)
                .await?;
        }
        Ok(())
    }

    /// Cuts all samples' calls at the same positions.
    async fn contig(
        &mut self,
        contig: &[u8],
        mut feeds: Vec<Feed<'_, '_>>,
        stash: &mut Stash,
    ) -> Result<()> {
        // Eight calls span at least three positions, so that every slice moves on.
        let share = self.engine.scaled(BLOCK_CALLS / feeds.len()).max(8);
        let (mut waiting, mut start) = (vec![Vec::<Call>::new(); feeds.len()], 0);
        while start < u64::MAX {
            let mut end = u64::MAX;
            for (feed, calls) in feeds.iter_mut().zip(&mut waiting) {
                while calls.len() < share
                    && let Some(more) = feed.more(contig, stash).await?
                {
                    calls.extend(more);
                }
                end = end.min(calls.get(share - 1).map_or(end, |call| call.position - 1));
            }
            let take = |calls: &mut Vec<Call>| {
                let taken = calls[..calls.partition_point(|call| call.position <= end)].to_vec();
                calls.drain(..taken.partition_point(|call| call.position < end));
                taken
            };
            let calls: Vec<_> = waiting.iter_mut().map(take).collect();
            let ends = calls.iter().flat_map(|calls| calls.first().into_iter().chain(calls.last()));
            let ends = ends.map(|call| call.position);
            let stretch = match (&mut self.genome, ends.clone().min().zip(ends.max())) {
                (Some(genome), Some((first, last))) => {
                    Some(genome.stretch(contig, first..=last).await?)
                }
                _ => None,
            };
            self.outlet
                .send(Slice { contig: contig.to_vec(), sites: start..end, calls, stretch })
                .await;
            start = end;
        }
        Ok(())
    }
}
