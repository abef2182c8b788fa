//! The engine that every analysis runs on: `source -> numbered blocks -> compute -> in order`.
//!
//! One async driver reads, owns the GPU, writes and reports. Workers only compute.

mod accumulator;
mod blocks;
mod claimant;
mod division;
mod flow;
mod function;
mod host;
mod pacer;
mod queue;
mod report;
mod shard;
mod stage;
mod team;
#[cfg(test)]
mod tests;
mod workers;

use std::{
    cell::{Cell, OnceCell, RefCell, RefMut},
    sync::Arc,
    time::Duration,
};

pub(crate) use accumulator::{Accumulator, Survivor};
pub(crate) use blocks::{Blocks, Outlet};
pub(crate) use claimant::GpuKernel;
pub(crate) use division::{Dealer, Division};
pub(crate) use flow::Flow;
pub(crate) use function::Function;
pub use host::{Backend, Host, Machine, Progress};
pub use report::{FlowReport, RankReport, Records, Report, StageReport, Work};
pub use shard::Shard;
pub(crate) use shard::part_of;
pub(crate) use stage::{Kernel, Stage, Step};
pub use team::{MOST_PIECES, Team};
use web_time::Instant;
use workers::Workers;

use crate::{
    error::{Code, Error, Result},
    gpu::Gpu,
    io::{Budget, BudgetedStorage, Gate, Scratch, scratch},
};

/// How often the driver reports progress and lets the host's event loop run.
const PAUSE_EVERY: Duration = Duration::from_millis(50);

/// What a user may choose about how a job runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub threads: Option<usize>,
    pub backend: Backend,
    pub max_memory: Option<u64>,
    pub block_scale: f64,
    pub shard: Shard,
    /// Whether the job has no pieces, so that the host's team is of no use.
    pub is_indivisible: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: None,
            backend: Backend::Auto,
            max_memory: None,
            block_scale: 1.0,
            shard: Shard::WHOLE,
            is_indivisible: false,
        }
    }
}

pub(crate) struct Engine<'h> {
    host: &'h dyn Host,
    storage: BudgetedStorage<'h>,
    settings: Settings,
    memory_budget: u64,
    workers: Arc<Workers>,
    /// Open from the start if the user asked for it.
    gpu: Option<Gpu>,
    /// What `auto` found, once it has looked.
    found_gpu: OnceCell<Option<Gpu>>,
    team: Option<&'h dyn Team>,
    pub gate: Gate,
    report: RefCell<Report>,
    effort: RefCell<RankReport>,
    progress: Cell<Progress>,
    /// Within a team's piece: the share of the work before it, which stands for the piece's own.
    piece_progress: Cell<Option<Option<f64>>>,
    started: Instant,
    last_pause: Cell<Instant>,
}

impl<'h> Engine<'h> {
    pub async fn new(host: &'h dyn Host, settings: Settings) -> Result<Self> {
        let started = Instant::now();
        let machine = host.machine();
        let workers = Workers::new(settings.threads.unwrap_or(machine.threads))?;
        let gpu = match settings.backend {
            Backend::Gpu | Backend::Hybrid => Some(Gpu::open_best(host.place_on_node()).await?),
            Backend::Auto | Backend::Cpu => None,
        };
        let gate = Gate::default();
        gate.set_open(settings.shard.is_first());
        let memory_budget = settings.max_memory.unwrap_or(machine.memory);
        Ok(Self {
            host,
            storage: BudgetedStorage::new(host.storage(), memory_budget),
            settings,
            memory_budget,
            report: RefCell::new(Report::new(workers.count())),
            workers: Arc::new(workers),
            gpu,
            found_gpu: OnceCell::new(),
            team: host.team().filter(|_| !settings.is_indivisible),
            gate,
            effort: RefCell::default(),
            piece_progress: Cell::new(None),
            progress: Cell::new(Progress { stage: "starting", fraction: None, uses_gpu: false }),
            started,
            last_pause: Cell::new(started),
        })
    }

    pub fn storage(&self) -> &BudgetedStorage<'h> {
        &self.storage
    }

    /// Room for what one pass leaves to the next.
    pub fn scratch(&self) -> Scratch<'_> {
        Scratch::new(self.host.storage(), self.scaled(self.block_budget().min(16 << 20)))
    }

    pub fn threads(&self) -> usize {
        self.workers.count()
    }

    /// Whether the back end is `gpu` or `hybrid`.
    pub fn is_gpu_asked_for(&self) -> bool {
        self.gpu.is_some()
    }

    /// A block size after `--block-scale`.
    pub fn scaled(&self, usual: usize) -> usize {
        ((usual as f64 * self.settings.block_scale) as usize).max(1)
    }

    pub fn budget(&self) -> &Budget {
        &self.storage.budget
    }

    /// See [`Budget::resident`].
    pub fn resident_budget(&self) -> u64 {
        self.budget().resident()
    }

    /// See [`Budget::check`].
    pub fn check_resident(&self, bytes: u64, what: &str, advice: &str) -> Result<()> {
        self.budget().check(bytes, what, advice)
    }

    /// Whether there is room to keep this much that could be read again instead.
    pub fn may_cache(&self, bytes: u64) -> bool {
        bytes <= self.memory_budget / 4
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The most memory that a block's output should take, so that several can be in flight.
    pub fn block_budget(&self) -> usize {
        (self.memory_budget / 32).min(1 << 30) as usize
    }

    /// How many blocks of this size a stage may have in flight. Two stages run at a time.
    fn look_ahead(&self, block_bytes: usize, for_gpu: usize) -> usize {
        let affordable = self.memory_budget / 8 / block_bytes.max(1) as u64;
        let for_cpu = if self.workers.is_inline() { 1 } else { 4 * self.workers.count() };
        affordable.clamp(1, (for_cpu + for_gpu) as u64) as usize
    }

    pub fn set_progress(&self, stage: &'static str, fraction: Option<f64>) {
        let fraction = self.piece_progress.get().flatten().or(fraction);
        let fraction = fraction.map(|f| f.clamp(0.0, 1.0));
        self.progress.set(Progress { stage, fraction, uses_gpu: false });
    }

    pub fn share_done(&self) -> Option<f64> {
        self.progress.get().fraction
    }

    /// Lets the host show progress, run its event loop and cancel. Call it between blocks.
    pub async fn checkpoint(&self) -> Result<()> {
        if self.last_pause.get().elapsed() >= PAUSE_EVERY {
            let uses_gpu = self.report().work.gpu > 0;
            self.host.progress(Progress { uses_gpu, ..self.progress.get() });
            self.host.pause().await;
            self.last_pause.set(Instant::now());
        }
        if self.host.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "the run was cancelled"));
        }
        Ok(())
    }

    /// Says a thing once, however often an input is read.
    pub fn warn(&self, message: String) {
        if self.report().warnings.contains(&message) {
            return;
        }
        self.host.warn(&message);
        self.report().warnings.push(message);
    }

    /// Tells the user of a choice that was made for them.
    pub fn note(&self, message: String) {
        self.report().notes.push(message);
    }

    pub fn note_once(&self, message: &str) {
        if !self.report().notes.iter().any(|note| note == message) {
            self.note(message.to_owned());
        }
    }

    /// The report so far. Do not hold it across an `await`.
    pub fn report(&self) -> RefMut<'_, Report> {
        self.report.borrow_mut()
    }

    pub fn finish(self) -> Result<Report> {
        let mut report = self.report.into_inner();
        report.work.ranks = vec![report.work.cpu + report.work.gpu];
        if let Some(team) = self.host.team() {
            let messages =
                team.gather(scratch::encode(&report.share(self.effort.into_inner()))?)?;
            report.join(messages.iter().map(|of| scratch::decode(of)).collect::<Result<_>>()?);
        }
        report.seconds = self.started.elapsed().as_secs_f64();
        report.backend = match (report.work.cpu, report.work.gpu) {
            (_, 0) => Backend::Cpu,
            (0, _) => Backend::Gpu,
            _ => Backend::Hybrid,
        };
        Ok(report)
    }
}
