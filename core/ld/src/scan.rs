//! What all LD jobs share: a scan that finds a panel's pairs block by block, on the CPU or the GPU,
//! and hands them to the job's [`PairAccumulator`].

use std::{ops::ControlFlow, sync::Arc};

use fearless_simd::Level;
use seqlark_engine::{
    Blocks, Engine, GpuKernel, Kernel, Partition, Reporter, Step, error::Result, gpu::Gpu,
};
use seqlark_formats::{genetic_map::GeneticMap, number::counted, variants::VariantFiles};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    block::{Candidate, PairBlock},
    bounds::Threshold,
    estimator::{Estimator, EstimatorChoice},
    figure::Axes,
    kernel::{gpu, simd},
    panel::Panel,
    partitions::{BlockSource, PartitionChecks, PartitionFacts, PartitionRules},
    phase::Unphased,
    plan::Planner,
    selection::{self, Boundaries},
    task::{PairSource, Task},
    window::Window,
};
use crate::VariantFilters;

/// An accumulator keeps at most this many pairs of one block. A block that would give more is
/// split.
const BLOCK_HITS: usize = 1 << 18;
const BYTES_PER_HIT: usize = 100;
const BLOCK_PAIRS: usize = 1 << 27;
/// With this many samples, fetching a column costs so much that a block should have more rows to use it.
const MANY_SAMPLES: usize = 4096;

/// A job's genotypes, and which of their pairs it looks at.
pub struct ScanInput {
    pub file: VariantFiles,
    pub estimator: EstimatorChoice,
    pub filters: VariantFilters,
    pub window: Window,
    pub map: Option<GeneticMap>,
}

/// Turns a block's candidates into what a job needs of them. Its output must not depend on their
/// order.
pub trait PairAccumulator: Send + Sync + 'static {
    type State;
    type Output: Send + 'static;

    /// Whether it keeps no more than a number for each pair, and so never has a block split.
    const SUMS_UP: bool = true;

    fn start(&self, block: &PairBlock) -> Self::State;

    /// Breaks if the block has to be split.
    fn add(
        &self,
        block: &PairBlock,
        candidates: &[Candidate],
        state: &mut Self::State,
    ) -> ControlFlow<()>;

    fn finish(&self, block: &PairBlock, state: Self::State) -> Self::Output;

    /// May join an output to the `pending` one, so that less is sent to the coordinator. It gives
    /// what is to be sent now.
    fn coalesce(_pending: &mut Option<Self::Output>, next: Self::Output) -> Option<Self::Output> {
        Some(next)
    }
}

pub struct PairScan {
    pub panel: Panel,
    pub threshold: Threshold,
    pub window: Window,
    map: Option<GeneticMap>,
    pub axes: Axes,
    pub max_hits: usize,
    pub partition_rules: PartitionRules,
}

impl PairScan {
    pub async fn new(engine: &Engine<'_>, mut input: ScanInput, min_r2: f64) -> Result<Self> {
        let estimator = input.estimator.resolve(engine, &mut input.file).await?;
        let mut panel = Panel::new(input.file, estimator, input.filters);
        // `auto` goes by the first records, and later ones may have less phase.
        if input.estimator == EstimatorChoice::Auto {
            panel.take_unphased_as(Unphased::Estimated);
        }
        Ok(Self {
            panel,
            threshold: Threshold { estimator, min_r2 },
            window: input.window,
            map: input.map,
            axes: Axes::default(),
            partition_rules: PartitionRules::default(),
            max_hits: engine
                .budget
                .scaled(BLOCK_HITS)
                .min(engine.budget.max_block_bytes() / BYTES_PER_HIT)
                .max(1),
        })
    }

    pub fn estimator(&self) -> Estimator {
        self.threshold.estimator
    }

    pub fn use_estimator(&mut self, estimator: Estimator) {
        self.threshold.estimator = estimator;
        self.panel.use_estimator(estimator);
    }

    /// Makes a selected range start a window early, and gives the number of extra rows at its
    /// start.
    pub async fn preceding_window(&mut self, engine: &Engine<'_>, task: &Task) -> Result<usize> {
        if engine.selects_all() {
            return Ok(0);
        }
        let (start, rows) = selection::preceding_window(
            engine,
            &mut self.panel,
            task,
            self.window,
            self.map.as_ref(),
        )
        .await?;
        self.partition_rules.boundaries = Boundaries::From(start);
        Ok(rows)
    }

    /// Passes the blocks' outputs to `consume` on the coordinator, in the order of their rows.
    pub async fn run<D: PairAccumulator<Output: Serialize + DeserializeOwned>>(
        &mut self,
        engine: &Engine<'_>,
        source: PairSource<'_>,
        accumulator: D,
        consume: impl FnMut(D::Output) -> Result<()>,
    ) -> Result<()> {
        self.run_writing(engine, source, accumulator, Ok, consume).await
    }

    /// Calls `write` on each block's output in the process that computed it. Only what that returns
    /// goes to `consume` on the coordinator.
    pub async fn run_writing<D: PairAccumulator, T: Serialize + DeserializeOwned>(
        &mut self,
        engine: &Engine<'_>,
        source: PairSource<'_>,
        accumulator: D,
        mut write: impl FnMut(D::Output) -> Result<T>,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let Self { panel, threshold, window, map, axes, max_hits, partition_rules } = self;
        // The budget only decides which blocks are split, so their numbers are the same on any machine.
        let block_pairs = match threshold.min_r2 {
            0.0 if D::SUMS_UP && panel.file.samples() >= MANY_SAMPLES => 4 * BLOCK_HITS,
            0.0 => BLOCK_HITS,
            _ => BLOCK_PAIRS,
        };
        let block_pairs = engine.budget.scaled(block_pairs) as u64;
        let planner = Planner {
            engine,
            window: *window,
            map: map.as_ref(),
            block_pairs,
            axes,
            assign_role: None,
        };
        let name = panel.file.only_name().map(str::to_owned);
        let kernel = PairKernel {
            threshold: *threshold,
            max_hits: *max_hits,
            accumulator: Arc::new(accumulator),
        };
        let results = match BlockSource::new(planner, panel, source, *partition_rules).await? {
            (BlockSource::Blocks(all), partitioning) => {
                engine.map_blocks(partitioning, all, async move |blocks, partition| {
                    kernel.run_partition(engine, blocks, partition, &mut write).await
                })
            }
            (BlockSource::Ranges(mut reader), partitioning) => {
                engine.map(partitioning, async move |partition| {
                    let (mut facts, mut min_size) = Default::default();
                    let blocks = reader.blocks(partition.range.clone(), &mut facts, &mut min_size);
                    kernel.run_partition(engine, blocks, partition, &mut write).await?;
                    partition.raise_min_size(min_size);
                    partition.emit(PartitionResult::Facts(facts)).await
                })
            }
        };
        let mut checks = PartitionChecks::default();
        let merge = |result| match result {
            PartitionResult::Output(output) => consume(output),
            PartitionResult::Facts(facts) => checks
                .add(facts)
                .map_err(|error| name.iter().fold(error, |error, name| error.in_file(name))),
        };
        results.reduce(merge).await?;
        panel.omissions.add(checks.omissions);
        Ok(())
    }

    /// Ends the report, whose summary starts with what was `found`.
    pub fn report(&self, reporter: &Reporter<'_>, found: &str) {
        self.panel.warn_of_omissions(reporter, self.window);
        let (mut report, samples, estimator) =
            (reporter.report(), self.panel.file.samples() as u64, self.estimator().name());
        let variants = counted(report.records.used, "variant");
        report.summary = format!(
            "{found} among {variants} of {}, by the {estimator} estimator",
            counted(samples, "sample")
        );
        report.results.insert("samples", samples.into());
        report.results.insert("estimator", estimator.into());
    }
}

/// What a partition emits to be reduced.
#[derive(Serialize, Deserialize)]
enum PartitionResult<T> {
    Output(T),
    Facts(PartitionFacts),
}

struct PairKernel<D> {
    threshold: Threshold,
    max_hits: usize,
    accumulator: Arc<D>,
}

impl<D: PairAccumulator> PairKernel<D> {
    async fn run_partition<T: Serialize>(
        &self,
        engine: &Engine<'_>,
        blocks: Blocks<'_, PairBlock>,
        partition: &Partition<'_, PartitionResult<T>>,
        write: &mut impl FnMut(D::Output) -> Result<T>,
    ) -> Result<()> {
        let mut pending = None;
        let emit = async |(output, progress)| {
            engine.reporter.set_progress("pairs", progress);
            let Some(ready) = D::coalesce(&mut pending, output) else { return Ok(()) };
            partition.emit(PartitionResult::Output(write(ready)?)).await
        };
        engine
            .run(Self { accumulator: Arc::clone(&self.accumulator), ..*self }, blocks, emit)
            .await?;
        let Some(rest) = pending else { return Ok(()) };
        partition.emit(PartitionResult::Output(write(rest)?)).await
    }

    fn to_step(&self, block: &PairBlock, flow: ControlFlow<()>, state: D::State) -> Step<Self> {
        match flow {
            ControlFlow::Break(()) => Step::Split(block.split()),
            ControlFlow::Continue(()) => {
                Step::Done((self.accumulator.finish(block, state), block.progress))
            }
        }
    }
}

impl<D: PairAccumulator> Kernel for PairKernel<D> {
    type Block = PairBlock;
    type Output = (D::Output, Option<f64>);

    const NAME: &'static str = "pairs";

    fn block_bytes(&self) -> usize {
        self.max_hits * BYTES_PER_HIT
    }

    fn cost(&self, block: &PairBlock) -> u64 {
        block.pairs()
    }

    fn compute(&self, block: PairBlock) -> Result<Step<Self>> {
        let mut state = self.accumulator.start(&block);
        let mut add =
            |candidates: &[Candidate]| self.accumulator.add(&block, candidates, &mut state);
        let flow = simd::candidates(Level::new(), self.threshold, &block, &mut add);
        Ok(self.to_step(&block, flow, state))
    }
}

impl<D: PairAccumulator> GpuKernel for PairKernel<D> {
    type Resources = gpu::Resources;
    type Packed = Vec<gpu::JoinedBlocks>;
    type Partial = Option<Vec<Candidate>>;

    async fn prepare(&self, gpu: &Gpu) -> Result<gpu::Resources> {
        gpu::Resources::new(gpu).await
    }

    fn pack(&self, blocks: &[&PairBlock]) -> Self::Packed {
        gpu::pack(self.threshold, blocks)
    }

    async fn dispatch(
        &self,
        gpu: &Gpu,
        resources: &mut gpu::Resources,
        blocks: &[&PairBlock],
        packed: Self::Packed,
    ) -> Result<Vec<Self::Partial>> {
        // Not every candidate is a hit, and a candidate takes less room. One place is left for their count.
        gpu::candidates(gpu, resources, self.threshold, blocks, packed, 4 * self.max_hits - 1).await
    }

    fn finish(&self, block: PairBlock, candidates: Self::Partial) -> Result<Step<Self>> {
        let mut state = self.accumulator.start(&block);
        let flow = candidates.map_or(ControlFlow::Break(()), |found| {
            self.accumulator.add(&block, &found, &mut state)
        });
        Ok(self.to_step(&block, flow, state))
    }
}
