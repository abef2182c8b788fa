//! One stage: takes blocks from a source, has them computed, and yields the outputs in order.
//!
//! A stage is pulled, so it can feed the source of the next one, and the chain holds no more than
//! each stage's look-ahead.

use std::{
    cell::Cell,
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
    sync::{Arc, Mutex},
    time::Duration,
};

use event_listener::Event;
use futures_channel::oneshot;
use futures_lite::future;
use web_time::Instant;

use super::{
    Blocks, Engine,
    queue::{Queue, QueuedBlock},
    workers::{Workers, lock},
};
use crate::error::{Code, Error, Result};

/// A pure function from a block to its output.
pub trait Kernel: Send + Sync + 'static {
    type Block: Send + 'static;
    type Output: Send + 'static;

    /// The stage's name in the report.
    const NAME: &'static str;

    /// The most memory that a block in flight and its output take.
    fn block_bytes(&self) -> usize;

    /// A block's cost in any unit. Costly blocks are started early.
    fn cost(&self, _block: &Self::Block) -> u64 {
        1
    }

    fn compute(&self, block: Self::Block) -> Result<Step<Self>>;
}

pub enum Step<K: Kernel + ?Sized> {
    Done(K::Output),
    /// The output would overflow, so these smaller blocks take the block's place.
    Split(Vec<K::Block>),
    /// The block is long and cannot be split. It goes on later, so that the host can cancel the run.
    Paused(K::Block),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Processor {
    Cpu,
    Gpu,
}

pub(super) struct Completion<K: Kernel> {
    step: Result<Step<K>>,
    processor: Processor,
    thread: usize,
    busy: Duration,
}

type Request<K> = (<K as Kernel>::Block, oneshot::Sender<Completion<K>>);
pub(super) type Claim<K> = QueuedBlock<Request<K>>;

/// The part of a stage that the workers and the GPU see.
pub(super) struct Shared<K: Kernel> {
    pub kernel: K,
    pub queue: Mutex<Queue<Request<K>>>,
    pub published: Event,
}

impl<K: Kernel> Shared<K> {
    /// Computes a claimed block with `compute`. A panic there must not leave the driver waiting.
    pub fn complete(
        &self,
        claim: Claim<K>,
        processor: Processor,
        thread: usize,
        compute: impl FnOnce(&K, K::Block) -> Result<Step<K>>,
    ) {
        let (block, reply) = claim.content;
        let started = Instant::now();
        let step = catch_unwind(AssertUnwindSafe(|| compute(&self.kernel, block)))
            .unwrap_or_else(|_| Err(crashed()));
        // The driver is gone if another block failed or the run was cancelled.
        let _ = reply.send(Completion { step, processor, thread, busy: started.elapsed() });
    }

    fn compute_one(&self, thread: usize) -> bool {
        let claim = lock(&self.queue).claim();
        claim.map(|claim| self.complete(claim, Processor::Cpu, thread, K::compute)).is_some()
    }

    /// Sends a worker to claim a block. Without a pool, the driver claims when it has to wait.
    pub fn wake_worker(self: &Arc<Self>, workers: &Arc<Workers>) {
        if !workers.is_inline() {
            let shared = Arc::clone(self);
            workers.spawn(move |thread| _ = shared.compute_one(thread));
        }
    }
}

enum Slot<K: Kernel> {
    Unpublished(K::Block),
    Published(oneshot::Receiver<Completion<K>>),
    Completed(Completion<K>),
    /// The source's error waits its turn, so that the first fault in a file is the one reported.
    Failed(Error),
}

pub struct Stage<'e, K: Kernel> {
    engine: &'e Engine<'e>,
    pub(super) name: &'static str,
    source: Blocks<'e, K::Block>,
    pub(super) shared: Arc<Shared<K>>,
    pub(super) gpu: Rc<GpuShare>,
    /// In output order, each with its block's number. The parts of a split block share one.
    slots: VecDeque<(u64, Slot<K>)>,
    next_number: u64,
    max_look_ahead: usize,
}

/// What a stage sets aside for the GPU.
#[derive(Default)]
pub(super) struct GpuShare {
    /// How many of the next blocks no worker is woken for.
    pub reserve: Cell<u64>,
    /// Further blocks to keep in flight.
    pub look_ahead: Cell<usize>,
}

impl<'e, K: Kernel> Stage<'e, K> {
    pub fn new(engine: &'e Engine<'e>, kernel: K, source: Blocks<'e, K::Block>) -> Self {
        let shared = Shared { kernel, queue: Mutex::new(Queue::new()), published: Event::new() };
        Self {
            engine,
            name: K::NAME,
            source,
            shared: Arc::new(shared),
            gpu: Rc::default(),
            slots: VecDeque::new(),
            next_number: 0,
            max_look_ahead: usize::MAX,
        }
    }

    /// Keeps at most this many blocks in flight, for a stage whose outputs are large and are used slowly.
    pub fn limit_look_ahead(mut self, blocks: usize) -> Self {
        self.max_look_ahead = blocks.max(1);
        self
    }

    pub fn kernel(&self) -> &K {
        &self.shared.kernel
    }

    /// The next block's output.
    pub async fn next(&mut self) -> Result<Option<K::Output>> {
        Ok(self.next_with_processor().await?.map(|(output, ..)| output))
    }

    /// Passes every output to `consume`. The work is not counted in the report.
    pub async fn for_each(
        mut self,
        mut consume: impl AsyncFnMut(K::Output) -> Result<()>,
    ) -> Result<()> {
        while let Some(output) = self.next().await? {
            consume(output).await?;
        }
        Ok(())
    }

    /// Turns its outputs into the source of another stage.
    pub fn into_blocks(mut self) -> Blocks<'e, K::Output> {
        Blocks::new(async move |sender| {
            while let Some(output) = self.next().await? {
                sender.send(output).await;
            }
            Ok(())
        })
    }

    /// Gives the next output, and which processor and thread made it.
    pub(super) async fn next_with_processor(
        &mut self,
    ) -> Result<Option<(K::Output, Processor, usize)>> {
        loop {
            self.engine.reporter.yield_to_host().await?;
            self.fill().await;
            let Some((number, slot)) = self.slots.pop_front() else { return Ok(None) };
            lock(&self.shared.queue).oldest_unwritten = number;
            let Completion { step, processor, thread, .. } = match slot {
                Slot::Failed(error) => return Err(error),
                Slot::Completed(completion) => completion,
                Slot::Published(reply) => self.counted(self.wait(reply).await?),
                Slot::Unpublished(_) => unreachable!("the look-ahead has the oldest block"),
            };
            match step? {
                Step::Done(output) => return Ok(Some((output, processor, thread))),
                Step::Paused(block) => self.slots.push_front((number, Slot::Unpublished(block))),
                Step::Split(parts) => {
                    for part in parts.into_iter().rev() {
                        self.slots.push_front((number, Slot::Unpublished(part)));
                    }
                }
            }
        }
    }

    /// Publishes the blocks within the look-ahead. Only published blocks can be claimed.
    async fn fill(&mut self) {
        let block_bytes = self.shared.kernel.block_bytes();
        let look_ahead = self.engine.look_ahead(block_bytes, self.gpu.look_ahead.get());
        for place in 0..look_ahead.min(self.max_look_ahead) {
            if place == self.slots.len() && !self.pull().await {
                return;
            }
            self.collect(place);
            if let (_, Slot::Unpublished(_)) = self.slots[place]
                && let Some((number, Slot::Unpublished(block))) = self.slots.remove(place)
            {
                self.slots.insert(place, (number, Slot::Published(self.publish(number, block))));
            }
        }
    }

    /// Takes a reply that has come, so that a paused block need not wait until it is the oldest.
    fn collect(&mut self, place: usize) {
        if let Slot::Published(reply) = &mut self.slots[place].1
            && let Ok(Some(completion)) = reply.try_recv()
        {
            self.slots[place].1 = match self.counted(completion) {
                Completion { step: Ok(Step::Paused(block)), .. } => Slot::Unpublished(block),
                completion => Slot::Completed(completion),
            };
        }
    }

    fn counted(&self, completion: Completion<K>) -> Completion<K> {
        self.engine.reporter.report().count_block(self.name, completion.busy);
        completion
    }

    async fn pull(&mut self) -> bool {
        let Some(next) = self.source.next().await else { return false };
        self.slots.push_back((self.next_number, next.map_or_else(Slot::Failed, Slot::Unpublished)));
        self.next_number += 1;
        true
    }

    fn publish(&self, number: u64, block: K::Block) -> oneshot::Receiver<Completion<K>> {
        let (sender, receiver) = oneshot::channel();
        let cost = self.shared.kernel.cost(&block);
        lock(&self.shared.queue).push(QueuedBlock { number, cost, content: (block, sender) });
        self.shared.published.notify(usize::MAX);
        match self.gpu.reserve.get() {
            0 => self.shared.wake_worker(&self.engine.workers),
            reserve => self.gpu.reserve.set(reserve - 1),
        }
        receiver
    }

    async fn wait(&self, mut reply: oneshot::Receiver<Completion<K>>) -> Result<Completion<K>> {
        if !self.engine.workers.is_inline() {
            return reply.await.map_err(|_| crashed());
        }
        loop {
            // The GPU's task shares this thread, and gets its turn first.
            future::yield_now().await;
            let computed = self.gpu.reserve.get() == 0 && self.shared.compute_one(0);
            if let Some(completion) = reply.try_recv().map_err(|_| crashed())? {
                return Ok(completion);
            }
            if computed {
                self.engine.reporter.yield_to_host().await?;
                continue;
            }
            // A failing GPU publishes its blocks again.
            let handed_back = async {
                self.shared.published.listen().await;
                None
            };
            if let Some(completion) =
                future::or(async { Some((&mut reply).await) }, handed_back).await
            {
                return completion.map_err(|_| crashed());
            }
        }
    }
}

impl<K: Kernel> Drop for Stage<'_, K> {
    fn drop(&mut self) {
        lock(&self.shared.queue).clear();
    }
}

pub(super) fn crashed() -> Error {
    Error::new(Code::Internal, "a worker crashed").remedy("Please report this as a bug")
}
