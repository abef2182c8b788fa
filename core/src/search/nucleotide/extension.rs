//! Phases 4 and 5: the stage that extends chains into alignments, and keeps the significant ones.

use std::sync::Arc;

use fearless_simd::Level;

use super::{
    Settings,
    aligner::Aligner,
    alignments::{self, Alignments},
    chaining::Chain,
    kernel::{
        gpu,
        tiles::{self, DIAGONALS, Scored, Tile},
    },
    outline::{Candidate, Outlined, promising},
    pair::{Pair, Segment, diagonal},
    trace::Trace,
};
use crate::{
    engine::{GpuKernel, Kernel, Step},
    error::Result,
    gpu::Gpu,
    search::{alignment, ranking::Hit},
};

/// An alignment that comes this near to its tile's edge may have a better way outside it.
const EDGE: isize = 3;

pub struct Extend(pub Arc<Settings>);

pub struct Extended {
    pub hits: Vec<Hit>,
    pub records_done: u64,
    pub chains: u64,
    pub tile_cells: u64,
    pub band_cells: u64,
}

impl Extend {
    fn align(&self, block: Outlined, mut scored: Vec<Scored>) -> Extended {
        let (settings, meeting) = (&*self.0, &*block.meeting);
        let (mut aligner, mut hits) = (Aligner::new(Level::new()), Vec::new());
        for candidate in &block.pairs {
            let query = &meeting.queries.strands[candidate.query];
            let pair = meeting.pair(&settings.scoring, candidate.query, candidate.subject);
            let traces =
                traces(&mut aligner, &pair, query.cutoff, candidate, &block.tiles, &mut scored);
            let describe = |trace: Trace| alignment::Alignment {
                bits: query.statistics.bits(trace.score),
                evalue: query.statistics.evalue(trace.score),
                ..trace.alignment(&pair, query.is_minus, settings.keeps_rows)
            };
            let mut alignments = Vec::with_capacity(traces.len());
            for trace in traces {
                let spare = (settings.selection.least_identity > 0.0).then(|| trace.clone());
                let whole = describe(trace);
                match spare.filter(|_| !settings.selection.admits(&whole)) {
                    // A long gap must not take the matches on each side down with it.
                    Some(trace) => {
                        let parts = apart(&mut aligner, &pair, &trace).distinct(query.cutoff);
                        alignments.extend(parts.into_iter().map(describe));
                    }
                    None => alignments.push(whole),
                }
            }
            settings.selection.select(&mut alignments);
            if !alignments.is_empty() {
                hits.push(Hit {
                    query: query.record,
                    subject: meeting.subjects.first_record + candidate.subject as u64,
                    title: meeting.subjects.titles[candidate.subject][..].into(),
                    alignments,
                });
            }
        }
        Extended {
            hits,
            records_done: block.records_done,
            chains: block.pairs.iter().map(|pair| pair.chains.len() as u64).sum(),
            tile_cells: block.tiles.iter().map(|t| u64::from(t.rows) * DIAGONALS as u64).sum(),
            band_cells: aligner.cells(),
        }
    }
}

fn traces(
    aligner: &mut Aligner,
    pair: &Pair<'_>,
    cutoff: i32,
    candidate: &Candidate,
    tiles: &[Tile],
    scored: &mut [Scored],
) -> Vec<Trace> {
    let (mut found, mut strong) = (Alignments::new(*pair), Vec::new());
    candidate
        .optimum
        .into_iter()
        .for_each(|(end, score)| found.add(aligner.optimum(pair, end, score)));
    let mut align = |found: &mut Alignments, chain: &Chain| {
        aligner
            .align(pair, chain, promising(cutoff))
            .into_iter()
            .for_each(|trace| found.add(trace));
    };
    for (chain, tile) in &candidate.chains {
        if tile.is_some_and(|tile| scored[tile].score < promising(cutoff))
            || chain.segments.iter().all(|segment| found.cover(segment))
        {
            continue;
        }
        match tile
            .and_then(|tile| final_trace(pair, &tiles[tile], std::mem::take(&mut scored[tile])))
        {
            Some(trace) => found.add(trace),
            None => align(&mut found, chain),
        }
        let is_left =
            |segment: &&Segment| segment.score >= promising(cutoff) && !found.cover(segment);
        strong.extend(chain.segments.iter().filter(is_left));
    }
    // A tile gives one alignment, and a chain may have taken in a segment that its alignments leave out.
    for segment in strong {
        if !found.cover(segment) {
            align(&mut found, &Chain::of(*segment));
        }
    }
    found.distinct(cutoff)
}

/// The parts of an alignment between its long gaps, each as far as it reaches by itself.
fn apart<'p>(aligner: &mut Aligner, pair: &Pair<'p>, whole: &Trace) -> Alignments<'p> {
    let (mut found, parts) = (Alignments::new(*pair), alignments::unbroken(pair, whole));
    if parts.len() > 1 {
        let extended = parts.iter().flat_map(|part| aligner.extend(pair, &part.pieces(pair)));
        extended.for_each(|trace| found.add(trace));
    }
    found
}

/// A tile's alignment, unless it may be cramped by the band or has bases that the tile scores wrongly.
fn final_trace(
    pair: &Pair<'_>,
    tile: &Tile,
    Scored { score, start, path }: Scored,
) -> Option<Trace> {
    let is_inside = |(_, _, before): (_, _, [usize; 2])| {
        (EDGE..DIAGONALS as isize - EDGE).contains(&(diagonal(start) + diagonal(before)))
    };
    if path.columns() == 0 || !path.runs().all(is_inside) {
        return None;
    }
    let sequences = [pair.query, pair.subject];
    let start = [0, 1].map(|side| tile.origin[side] as usize + start[side] - sequences[side].start);
    let trace = Trace { start, path, score };
    let ranges = [0..pair.query.letters.len(), trace.ranges()[1].clone()];
    sequences.iter().zip(ranges).all(|(sequence, range)| sequence.is_known(range)).then_some(trace)
}

impl Kernel for Extend {
    type Block = Outlined;
    type Output = Extended;
    const NAME: &'static str = "align";

    fn block_bytes(&self) -> usize {
        2 << 20
    }

    fn compute(&self, block: Outlined) -> Result<Step<Self>> {
        let scored =
            tiles::score(Level::new(), &self.0.scoring, block.meeting.sides(), &block.tiles);
        Ok(Step::Done(self.align(block, scored)))
    }
}

impl GpuKernel for Extend {
    type Resources = gpu::Resources;
    type Partial = Vec<seqlark_shaders::dna_tiles::Scored>;

    async fn prepare(&self, gpu: &Gpu) -> Result<Self::Resources> {
        gpu::Resources::new(gpu, self.0.scoring).await
    }

    async fn dispatch(
        &self,
        gpu: &Gpu,
        resources: &mut Self::Resources,
        blocks: &[&Outlined],
    ) -> Result<Vec<Self::Partial>> {
        let mut partials = Vec::new();
        for blocks in blocks.chunk_by(|a, b| Arc::ptr_eq(&a.meeting, &b.meeting)) {
            let tiles: Vec<_> = blocks.iter().flat_map(|block| &block.tiles).copied().collect();
            let sides = [&blocks[0].meeting.queries.packed, &blocks[0].meeting.subjects.packed];
            let mut scored = resources.score(gpu, sides, &tiles).await?.into_iter();
            partials.extend(
                blocks.iter().map(|block| scored.by_ref().take(block.tiles.len()).collect()),
            );
        }
        Ok(partials)
    }

    fn finish(&self, block: Outlined, scored: Self::Partial) -> Result<Step<Self>> {
        Ok(Step::Done(self.align(block, scored.iter().map(gpu::unpack).collect())))
    }
}
