//! This stage chains each pair's anchors, and puts a tile over each short chain.

use std::{cmp::Reverse, sync::Arc};

use seqlark_engine::{Kernel, Step, Survivor, error::Result};

use super::{
    Settings,
    anchors::Anchor,
    chaining::{self, Chain, LinkLimits},
    kernel::tiles::{DIAGONALS, MAX_ROWS, Tile},
    operands::Operands,
    pair::{Pair, Point, Segment, advanced, diagonal},
    queries::Query,
};

const LINK_LIMITS: LinkLimits = LinkLimits { shift: 10_000, stretch: 2000, stretch_cost: i32::MAX };

/// In a long query, a tile has this many rows on each side of its chain.
const SPARE_ROWS: usize = 80;

pub struct ChainKernel(pub Arc<Settings>);

pub struct AnchorBlock {
    pub operands: Arc<Operands>,
    /// A block has all the anchors of each of its pairs.
    pub anchors: Vec<Anchor>,
    pub records_done: u64,
}

pub struct ChainedBlock {
    pub operands: Arc<Operands>,
    pub pairs: Vec<Candidate>,
    pub tiles: Vec<Tile>,
    pub records_done: u64,
}

impl ChainedBlock {
    pub fn chains(&self) -> usize {
        self.pairs.iter().map(|pair| pair.chains.len()).sum()
    }
}

pub struct Candidate {
    pub query: usize,
    pub subject: usize,
    /// In the exact mode, this is the end and the score of the Smith-Waterman optimum.
    pub optimum: Option<(Point, i32)>,
    /// The best chain comes first, and each has the index of its tile.
    pub chains: Vec<(Chain, Option<usize>)>,
}

impl Kernel for ChainKernel {
    type Block = AnchorBlock;
    type Output = ChainedBlock;
    const NAME: &'static str = "chain";

    fn block_bytes(&self) -> usize {
        1 << 20
    }

    fn compute(
        &self,
        AnchorBlock { operands, mut anchors, records_done }: AnchorBlock,
    ) -> Result<Step<Self>> {
        let (scoring, mut pairs, mut tiles) = (&self.0.scoring, Vec::new(), Vec::new());
        Anchor::compact(&mut anchors);
        let mut ahead = anchors.iter().skip(8);
        for anchors in anchors.chunk_by(|a, b| a.pair() == b.pair()) {
            for anchor in ahead.by_ref().take(anchors.len()) {
                let Pair { query, subject, .. } =
                    operands.pair(&self.0, anchor.query as usize, anchor.subject as usize);
                query.packed.prefetch(query.start + anchor.start()[0]);
                subject.packed.prefetch(subject.start + anchor.start()[1]);
            }
            let (query, subject) = (anchors[0].query as usize, anchors[0].subject as usize);
            let pair = operands.pair(&self.0, query, subject);
            let Query { cutoff, is_degenerate, .. } = operands.queries.strands[query];
            let peaks = &anchors[anchors.partition_point(|anchor| anchor.peak == 0)..];
            let best = peaks.iter().min_by_key(|peak| (Reverse(peak.peak), peak.start()[1]));
            let mut chains =
                chaining::chains(scoring, LINK_LIMITS, chaining::segments(&pair, anchors));
            // A peak's alignment is significant, however little of it is free of gaps. Segments and
            // tiles count codes as mismatches, so they cannot rule out a degenerate query.
            let min_score = match best.is_some() || is_degenerate {
                true => i32::MIN,
                false => (cutoff * 55 / 100).min(scoring.score_for_bits(22.0)),
            };
            chains.retain(|chain| chain.score >= min_score);
            let with_tile = |chain: Chain| {
                let tile = tile(&pair, &chain, cutoff)
                    .filter(|_| {
                        !is_degenerate && !self.0.is_ungapped && settled(&pair, &chain).is_none()
                    })
                    .map(|tile| {
                        tiles.push(tile);
                        tiles.len() - 1
                    });
                (chain, tile)
            };
            if !chains.is_empty() || best.is_some() {
                let optimum = best.map(|peak| (advanced(peak.start(), 1), peak.peak));
                let chains = chains.into_iter().map(with_tile).collect();
                pairs.push(Candidate { query, subject, optimum, chains });
            }
        }
        Ok(Step::Done(ChainedBlock { operands, pairs, tiles, records_done }))
    }
}

/// Gives a chain's only segment, if that is so near the most that the query can score that no gap could pay.
pub fn settled(pair: &Pair<'_>, chain: &Chain) -> Option<Segment> {
    let (&[segment], rows) = (&chain.segments[..], pair.query.letters.len()) else { return None };
    let is_known = || {
        pair.query.is_known(0..rows) && pair.subject.is_known(segment.start[1]..segment.end()[1])
    };
    (rows <= MAX_ROWS
        && segment.length == rows
        && segment.score > rows as i32 * pair.scoring.reward - pair.scoring.gap(1))
    .then_some(segment)
    .filter(|_| is_known())
}

/// A tile that covers the whole query may give the final alignment. Any other only tests whether a
/// weak chain is worth aligning.
fn tile(pair: &Pair<'_>, chain: &Chain, cutoff: i32) -> Option<Tile> {
    let diagonals = chain.segments.iter().map(|segment| diagonal(segment.start));
    let (low, high) = (diagonals.clone().min()?, diagonals.max()?);
    let (rows, columns) = (pair.query.letters.len(), pair.subject.letters.len());
    let is_whole = rows <= MAX_ROWS;
    if high - low > DIAGONALS as isize / 2 || !is_whole && chain.score >= cutoff {
        return None;
    }
    let (start, end) = (chain.segments[0].start[0], chain.segments.last()?.end()[0]);
    let spare = if is_whole { rows } else { SPARE_ROWS };
    let lowest = (low + high + 1).div_euclid(2) - DIAGONALS as isize / 2;
    let first = start.saturating_sub(spare).max((1 - lowest - DIAGONALS as isize).max(0) as usize);
    let end = rows.min(end + spare).min((columns as isize - lowest) as usize);
    let origin =
        [pair.query.start + first, (pair.subject.start + first).wrapping_add_signed(lowest)];
    (end - first <= MAX_ROWS).then(|| Tile {
        origin: origin.map(|position| position as u32),
        rows: (end - first) as u32,
        traced_from: if is_whole { extension_threshold(cutoff) } else { i32::MAX },
    })
}

/// Returns the score from which an alignment may become significant if it is extended further.
pub fn extension_threshold(cutoff: i32) -> i32 {
    (cutoff * 3 / 4).min(80)
}
