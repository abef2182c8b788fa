//! `ld pairs`: every pair at or above the threshold, as a table and a heat map.

use std::{ops::ControlFlow, sync::Arc};

use fearless_simd::{Level, Simd, dispatch};

use super::{
    block::{Block, Candidate},
    bounds::Threshold,
    estimator::EstimatorChoice,
    figure::{self, Axes},
    kernel::{gpu, simd},
    panel::{Filters, Panel},
    plan::{Planner, Task},
    statistics::Linkage,
    table::Table,
    window::Window,
};
use crate::{
    engine::{Blocks, Engine, GpuKernel, Kernel, Step},
    error::Result,
    figure::Grid,
    formats::{genetic_map::GeneticMap, number::counted, variants::VariantFile},
    gpu::Gpu,
    io::{Encoding, Output},
};

/// The most table rows from one block; a block that would give more is split.
const BLOCK_HITS: usize = 1 << 18;
const BYTES_PER_HIT: usize = 100;
const BLOCK_PAIRS: usize = 1 << 27;

pub struct PairsJob {
    pub file: VariantFile,
    pub estimator: EstimatorChoice,
    pub filters: Filters,
    pub tasks: Vec<Task>,
    pub window: Window,
    pub map: Option<GeneticMap>,
    pub min_r2: f64,
    pub table: Table,
}

pub async fn run(
    engine: &Engine<'_>,
    mut job: PairsJob,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let estimator = job.estimator.resolve(engine, &mut job.file).await?;
    let threshold = Threshold { estimator, min_r2: job.min_r2 };
    let table = Arc::new(job.table);
    output.write(table.header(estimator))?;

    let most_hits = engine.scaled(BLOCK_HITS).min(engine.block_budget() / BYTES_PER_HIT).max(1);
    // The budget only decides which blocks are split, so their numbers are the same on any machine.
    let block_pairs =
        engine.scaled(if job.min_r2 == 0.0 { BLOCK_HITS } else { BLOCK_PAIRS }) as u64;
    let (encoding, plotted) = (output.encoding(), plot.is_some());
    let kernel = Pairs { threshold, table: Arc::clone(&table), encoding, most_hits, plotted };
    let mut panel = Panel::new(job.file, estimator, job.filters, table);
    let (mut axes, mut grid, mut pairs) = (Axes::default(), Grid::default(), 0);
    let planner =
        Planner { engine, window: job.window, map: job.map.as_ref(), block_pairs, axes: &mut axes };
    let blocks = Blocks::new(async |outlet| planner.run(&mut panel, &job.tasks, outlet).await);
    let write = async |rows: Rows| {
        engine.set_progress("pairs", rows.progress);
        pairs += rows.count;
        grid.merge(&rows.grid);
        output.write_encoded(&rows.encoded)
    };
    engine.run(kernel, blocks, write).await?;

    if let Some(plot) = plot {
        let between = job.tasks.iter().any(|task| matches!(task, Task::Between(..)));
        plot.write(figure::draw(panel.file.name(), threshold, between, &axes, grid).into())?;
    }
    panel.warn_of_unusable_calls(engine);
    let samples = panel.file.samples() as u64;
    let mut report = engine.report();
    report.summary = format!(
        "{} with r2 >= {} among {} of {}, by the {} estimator",
        counted(pairs, "pair"),
        job.min_r2,
        counted(report.records.used, "variant"),
        counted(samples, "sample"),
        estimator.name(),
    );
    report.results.insert("pairs", pairs.into());
    report.results.insert("samples", samples.into());
    report.results.insert("estimator", estimator.name().into());
    Ok(())
}

struct Pairs {
    threshold: Threshold,
    table: Arc<Table>,
    encoding: Encoding,
    most_hits: usize,
    plotted: bool,
}

struct Rows {
    encoded: Vec<u8>,
    count: u64,
    grid: Grid,
    progress: Option<f64>,
}

struct Hit {
    column: u32,
    products: u32,
    r2: f64,
}

/// A block's pairs that reach the threshold, by row.
struct Hits {
    rows: Vec<Vec<Hit>>,
    count: usize,
}

impl Kernel for Pairs {
    type Block = Block;
    type Output = Rows;

    const NAME: &'static str = "pairs";

    fn block_bytes(&self) -> usize {
        self.most_hits * BYTES_PER_HIT
    }

    fn cost(&self, block: &Block) -> u64 {
        block.pairs()
    }

    fn compute(&self, block: Block) -> Result<Step<Self>> {
        let mut hits = Hits::new(&block);
        let flow = simd::candidates(
            Level::new(),
            self.threshold,
            &block,
            &mut |candidates| dispatch!(Level::new(), simd => self.measure(simd, &block, candidates, &mut hits)),
        );
        Ok(self.conclude(&block, flow, hits))
    }
}

impl GpuKernel for Pairs {
    type Resources = gpu::Resources;
    type Partial = Option<Vec<Candidate>>;

    async fn prepare(&self, gpu: &Gpu) -> Result<gpu::Resources> {
        gpu::Resources::new(gpu).await
    }

    async fn dispatch(
        &self,
        gpu: &Gpu,
        resources: &mut gpu::Resources,
        blocks: &[&Block],
    ) -> Result<Vec<Self::Partial>> {
        // Not every candidate is a hit, and a candidate takes less room.
        gpu::candidates(gpu, resources, self.threshold, blocks, 4 * self.most_hits).await
    }

    fn finish(&self, block: Block, candidates: Self::Partial) -> Result<Step<Self>> {
        let mut hits = Hits::new(&block);
        let flow = candidates.map_or(ControlFlow::Break(()), |candidates| {
            dispatch!(Level::new(), simd => self.measure(simd, &block, &candidates, &mut hits))
        });
        Ok(self.conclude(&block, flow, hits))
    }
}

impl Hits {
    fn new(block: &Block) -> Self {
        Self { rows: block.rows.iter().map(|_| Vec::new()).collect(), count: 0 }
    }
}

impl Pairs {
    /// Keeps the candidates that reach the threshold. Breaks if the block has to be split.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        candidates: &[Candidate],
        hits: &mut Hits,
    ) -> ControlFlow<()> {
        for &Candidate { row: place, column, products } in candidates {
            let row = &block.rows[place as usize];
            let pair = [&row.variant.genotypes, &block.column(column).genotypes];
            // A pair in an overlap is listed from its earlier variant.
            if block.mirrored(row, column).is_none_or(|(other_row, _)| other_row > row.number)
                && let Some(linkage) = Linkage::measure(simd, self.threshold, pair, products)
            {
                hits.rows[place as usize].push(Hit { column, products, r2: linkage.r2() });
                hits.count += 1;
            }
        }
        let overflows = hits.count > self.most_hits && block.rows.len() > 1;
        if overflows { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn conclude(&self, block: &Block, flow: ControlFlow<()>, mut hits: Hits) -> Step<Self> {
        if flow.is_break() {
            return Step::Split(block.split());
        }
        let (mut text, mut grid) = (Vec::with_capacity(64 * hits.count), Grid::default());
        let context = (self.threshold.estimator, block.task);
        for (row, hits) in block.rows.iter().zip(&mut hits.rows) {
            hits.sort_unstable_by_key(|hit| hit.column);
            for &Hit { column, products, r2 } in hits.iter() {
                let pair = [&*row.variant, block.column(column)];
                self.table.start_row(&mut text, pair, r2);
                self.table.finish_row(&mut text, pair, context, || {
                    let pair = pair.map(|variant| &variant.genotypes);
                    dispatch!(Level::new(), simd => Linkage::measure(simd, self.threshold, pair, products))
                });
                if self.plotted {
                    let cells = [Some((row.number, column)), block.mirrored(row, column)];
                    for (row, column) in cells.into_iter().flatten() {
                        grid.add(block.origin[0] + row, block.origin[1] + column, r2);
                    }
                }
            }
        }
        let encoded = self.encoding.encode(text);
        Step::Done(Rows { encoded, count: hits.count as u64, grid, progress: block.progress })
    }
}
