//! Cuts a study's counts into chunks that can be tested apart.
//!
//! The cuts depend only on the sites, so neither block sizes nor threads change a result. No window
//! crosses a cut, so each cut is made at a wide gap.

use std::ops::Range;

use seqlark_engine::{Blocks, Engine, Function, Recipients, Stage, error::Result};
use seqlark_formats::methylation::{Sites, Table};
use serde::{Serialize, de::DeserializeOwned};

const MAX_ROWS: usize = 2048;
const MIN_ROWS: usize = 256;
/// With many samples, a chunk has fewer rows.
const MAX_CELLS: usize = 1 << 17;
/// The priors are fitted to an eighth of the rows, within these bounds.
const SAMPLED_ROWS: [u64; 2] = [1 << 16, 1 << 18];

/// A worker calls this to get a chunk's rows, so that the driver need not decode them.
pub type LazyChunk = Box<dyn FnOnce() -> Result<Table> + Send>;

/// Gives any range of the chunks, as often as it is asked.
pub trait ChunkSource {
    fn read<'e>(&'e mut self, engine: &'e Engine<'e>, numbers: Range<u64>)
    -> Blocks<'e, LazyChunk>;
}

pub struct Chunks {
    pub source: Box<dyn ChunkSource>,
    pub count: u64,
    pub rows: u64,
    /// This many of the rows have the reads that a test needs.
    pub usable_rows: u64,
    pub samples: usize,
}

impl Chunks {
    /// Gives the numbers of some evenly spaced chunks, as a sample of all.
    pub fn sample(&self) -> Vec<u64> {
        let rows = (self.rows / 8).clamp(SAMPLED_ROWS[0], SAMPLED_ROWS[1]);
        let count = (self.count * rows).div_ceil(self.rows.max(1)).min(self.count);
        (0..count).map(|at| (2 * at + 1) * self.count / (2 * count)).collect()
    }

    /// Runs `compute` on the workers for each chunk of these ranges, and gives the outputs in order.
    pub fn map<'e, Output: Send + 'static>(
        &'e mut self,
        engine: &'e Engine<'e>,
        stage: &'static str,
        ranges: impl IntoIterator<Item = Range<u64>>,
        compute: impl Fn(Table) -> Output + Send + Sync + 'static,
    ) -> Stage<'e, Function<LazyChunk, Output>> {
        let block_bytes = max_rows(self.samples) * (400 + 64 * self.samples);
        let chunks = self.read(engine, stage, Vec::from_iter(ranges));
        engine.stage(stage, block_bytes, chunks, move |chunk: LazyChunk| chunk().map(&compute))
    }

    /// Gives the output of each of these chunks, in order. All processes call this together.
    pub async fn map_sample<Output: Serialize + DeserializeOwned + Send + 'static>(
        &mut self,
        engine: &Engine<'_>,
        stage: &'static str,
        numbers: &[u64],
        compute: impl Fn(Table) -> Output + Send + Sync + 'static,
    ) -> Result<impl Iterator<Item = Output>> {
        let own = numbers[engine.own_share(numbers.len())].iter().map(|&at| at..at + 1);
        let mut outputs = Vec::new();
        let keep = async |output| {
            outputs.push(output);
            Ok(())
        };
        engine.as_own_share(self.map(engine, stage, own, compute).for_each(keep)).await?;
        Ok(engine.gather(Recipients::All, outputs)?.into_iter().flatten())
    }

    fn read<'e>(
        &'e mut self,
        engine: &'e Engine<'e>,
        stage: &'static str,
        ranges: Vec<Range<u64>>,
    ) -> Blocks<'e, LazyChunk> {
        Blocks::new(async move |sender| {
            for numbers in ranges {
                let (mut number, mut chunks) = (numbers.start, self.source.read(engine, numbers));
                while let Some(chunk) = chunks.next().await.transpose()? {
                    engine.reporter.set_progress(stage, Some(number as f64 / self.count as f64));
                    number += 1;
                    sender.send(chunk).await;
                }
            }
            Ok(())
        })
    }
}

/// When a chunk reaches this many rows, it is cut at its [`widest_gap`].
pub fn max_rows(samples: usize) -> usize {
    (MAX_CELLS / samples).clamp(MIN_ROWS, MAX_ROWS)
}

pub fn append(table: &mut Table, from: &Table, rows: Range<usize>, samples: usize) {
    table.counts.extend(&from.counts[rows.start * samples..rows.end * samples]);
    table.sites.extend(&from.sites, rows);
}

/// Gives each row's distance from the row before it, which is `u64::MAX` at the start of a contig.
pub fn gaps(sites: &Sites) -> Vec<u64> {
    let mut gaps = Vec::with_capacity(sites.positions.len());
    for (_, rows) in sites.runs() {
        gaps.push(u64::MAX);
        gaps.extend(sites.positions[rows].windows(2).map(|pair| pair[1].abs_diff(pair[0])));
    }
    gaps
}

/// Finds the row in the second half that has the widest gap, and the last of equals.
pub fn widest_gap(gaps: &[u64]) -> usize {
    (gaps.len() / 2..gaps.len()).max_by_key(|&row| gaps[row]).unwrap_or(0)
}

/// Gives each row after the first that can be a [`widest_gap`], wherever chunks start, with its gap.
///
/// Half a chunk starts or ends at the edge of each tile that it touches. So its widest gap is also the
/// widest from one edge of its tile.
pub fn possible_cuts(gaps: &[u64], samples: usize) -> Vec<[u64; 2]> {
    let (size, mut cuts) = (max_rows(samples) / 2, Vec::new());
    for start in (1..gaps.len()).step_by(size) {
        let tile = start..gaps.len().min(start + size);
        let peak = tile.clone().max_by_key(|&row| gaps[row]).unwrap_or(start);
        let mut add = |rows: &mut dyn Iterator<Item = usize>| {
            let mut widest = 0;
            for row in rows {
                cuts.extend((gaps[row] >= widest).then_some([row as u64, gaps[row]]));
                widest = widest.max(gaps[row]);
            }
        };
        add(&mut (start..peak));
        add(&mut (peak..tile.end).rev());
    }
    cuts.sort_unstable();
    cuts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_widest_gap_is_among_the_few_possible_cuts() {
        let (mut rng, samples) = (fastrand::Rng::with_seed(1), 1000);
        for widest in [3, 50, 10_000] {
            let gaps = Vec::from_iter((0..2000).map(|_| rng.u64(..widest)));
            let cuts = possible_cuts(&gaps, samples);
            for (start, chunk) in gaps.windows(max_rows(samples)).enumerate() {
                let row = start + widest_gap(chunk);
                assert!(cuts.contains(&[row as u64, gaps[row]]));
            }
            assert!(widest == 3 || cuts.len() < gaps.len() / 8);
        }
    }
}
