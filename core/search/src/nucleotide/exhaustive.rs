//! The exact mode's stage: Smith-Waterman on every cell. Its peaks join the seeds as anchors.

use std::{collections::VecDeque, mem, ops::Range, sync::Arc};

use fearless_simd::Level;
use seqlark_engine::{Blocks, Engine, Kernel, Stage, Step, error::Result};

use super::{Settings, anchors::Anchor, kernel::peaks, operands::Operands, pair::diagonal};

const BLOCK_CELLS: u64 = 1 << 29;

/// Windows depend only on the pair, since a peak is relative to its window.
struct Window {
    query: usize,
    subject: usize,
    columns: Range<usize>,
}

#[derive(Default)]
struct Block {
    windows: VecDeque<Window>,
    /// The first window has come this far.
    scan: Option<Box<dyn peaks::Scan>>,
    anchors: Vec<Anchor>,
    share_done: f64,
}

struct Scan {
    settings: Arc<Settings>,
    operands: Arc<Operands>,
    longest_query: usize,
    /// A window pauses after this many cells. That of a long query can take hours.
    max_cells: usize,
}

/// Passes on each block's peaks, with the share that is done.
pub async fn for_each(
    engine: &Engine<'_>,
    settings: &Arc<Settings>,
    operands: &Arc<Operands>,
    consume: impl AsyncFnMut((Vec<Anchor>, f64)) -> Result<()>,
) -> Result<()> {
    let (queries, subjects) = (&operands.queries.packed, &operands.subjects.packed);
    let blocks = Blocks::new(async |sender| {
        let (mut block, mut cells) = (Block::default(), 0);
        for query in 0..queries.len() {
            let rows = queries.get(query).letters.len();
            let width =
                (BLOCK_CELLS as usize / (rows + 64)).max(4 * peaks::reach(&settings.scoring, rows));
            for subject in 0..subjects.len() {
                let of_subject = subjects.get(subject);
                for start in (0..of_subject.letters.len()).step_by(width) {
                    let columns = start..of_subject.letters.len().min(start + width);
                    cells += (rows as u64 + 64) * (columns.len() as u64 + 64);
                    let within =
                        (of_subject.start + columns.end) as f64 / subjects.positions() as f64;
                    block.windows.push_back(Window { query, subject, columns });
                    if cells >= engine.budget.scaled(BLOCK_CELLS as usize) as u64 {
                        block.share_done = (query as f64 + within) / queries.len() as f64;
                        sender.send(mem::take(&mut block)).await;
                        cells = 0;
                    }
                }
            }
        }
        sender.send(Block { share_done: 1.0, ..block }).await;
        Ok(())
    });
    let lengths = (0..queries.len()).map(|query| queries.get(query).letters.len());
    let scan = Scan {
        settings: Arc::clone(settings),
        operands: Arc::clone(operands),
        longest_query: lengths.max().unwrap_or(0),
        max_cells: engine.budget.scaled(2 * BLOCK_CELLS as usize),
    };
    Stage::new(engine, scan, blocks).for_each(consume).await
}

impl Kernel for Scan {
    type Block = Block;
    type Output = (Vec<Anchor>, f64);
    const NAME: &'static str = "scan";

    fn block_bytes(&self) -> usize {
        (1 << 20) + peaks::BYTES_PER_ROW * self.longest_query
    }

    fn compute(&self, mut block: Block) -> Result<Step<Self>> {
        let Self { settings, operands, max_cells, .. } = self;
        while let Some(&Window { query, subject, ref columns }) = block.windows.front() {
            let pair = operands.pair(settings, query, subject);
            let (rows, min_score) =
                (pair.query.letters.len(), operands.queries.strands[query].cutoff);
            let start =
                || peaks::start(Level::new(), pair.scoring, rows, columns.clone(), min_score);
            let scan = block.scan.get_or_insert_with(start);
            let Some(peaks) = scan.advance(pair.query.letters, pair.subject.letters, *max_cells)
            else {
                return Ok(Step::Paused(block));
            };
            block.scan = None;
            block.windows.pop_front();
            block.anchors.extend(peaks.into_iter().map(|peak| Anchor {
                query: query as u32,
                subject: subject as u32,
                peak: peak.score,
                diagonal: diagonal(peak.end) as i32,
                first: peak.end[0] as u32 - 1,
                last: peak.end[0] as u32 - 1,
            }));
        }
        Ok(Step::Done((block.anchors, block.share_done)))
    }
}
