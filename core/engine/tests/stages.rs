//! The order, the errors and the cancelling of a stage.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

use seqlark_engine::{
    error::{Code, Error, Result},
    gpu::Gpu,
    io::{MemoryStorage, Storage},
    *,
};

/// Lists a range of numbers. It splits a range of more than three, fails at 1000 and panics at 2000.
#[derive(Default)]
struct Numbers {
    /// The GPU is lost after this many dispatches.
    gpu_lifetime: AtomicUsize,
}

impl Kernel for Numbers {
    type Block = Range<u32>;
    type Output = Vec<u32>;

    const NAME: &'static str = "numbers";

    fn block_bytes(&self) -> usize {
        1
    }

    fn cost(&self, block: &Range<u32>) -> u64 {
        u64::from(block.start % 7).pow(3)
    }

    fn compute(&self, block: Range<u32>) -> Result<Step<Self>> {
        assert!(!block.contains(&2000), "this panic is part of a test");
        if block.len() > 3 {
            let middle = block.start.midpoint(block.end);
            return Ok(Step::Split(vec![block.start..middle, middle..block.end]));
        }
        if block.contains(&1000) {
            return Err(Error::malformed("a bad block"));
        }
        Ok(Step::Done(block.collect()))
    }
}

impl GpuKernel for Numbers {
    type Resources = ();
    type Packed = ();
    type Partial = Vec<u32>;

    async fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn pack(&self, _: &[&Self::Block]) {}

    async fn dispatch(
        &self,
        gpu: &Gpu,
        (): &mut (),
        blocks: &[&Range<u32>],
        (): (),
    ) -> Result<Vec<Vec<u32>>> {
        if self.gpu_lifetime.fetch_sub(1, Ordering::Relaxed) == 0 {
            gpu.device.destroy();
        }
        let mut partials = Vec::new();
        for &block in blocks {
            let buffer = gpu.checked(|| gpu.upload(&block.clone().collect::<Vec<_>>())).await?;
            partials.push(gpu.read(&[(&buffer, 0..4 * block.len() as u64)]).await?);
        }
        Ok(partials)
    }

    fn finish(&self, _: Range<u32>, partial: Vec<u32>) -> Result<Step<Self>> {
        Ok(Step::Done(partial))
    }
}

#[derive(Default)]
struct TestHost {
    storage: MemoryStorage,
    cancel_after: Option<usize>,
    written: RefCell<Vec<u32>>,
    max_in_flight: Cell<u32>,
}

impl Host for TestHost {
    fn storage(&self) -> &dyn Storage {
        &self.storage
    }

    fn is_cancelled(&self) -> bool {
        self.cancel_after.is_some_and(|count| self.written.borrow().len() >= count)
    }
}

impl TestHost {
    /// Runs `numbers` in blocks of ten, from a source that then ends with `ending`.
    fn run(&self, settings: Settings, numbers: Range<u32>, ending: Result<()>) -> Result<Report> {
        pollster::block_on(async {
            let engine = Engine::new(self, settings).await?;
            let source = Blocks::new(async |sender| {
                for start in numbers.clone().step_by(10) {
                    let ahead = start - numbers.start - self.written.borrow().len() as u32;
                    self.max_in_flight.set(self.max_in_flight.get().max(ahead / 10));
                    sender.send(start..start + 10).await;
                }
                ending
            });
            let write = async |output: Vec<u32>| {
                self.written.borrow_mut().extend(output);
                Ok(())
            };
            engine.run(Numbers { gpu_lifetime: 8.into() }, source, write).await?;
            engine.finish()
        })
    }
}

fn on_threads(backend: Backend) -> [Settings; 2] {
    [1, 3].map(|threads| Settings {
        threads: Some(threads),
        backend,
        open_gpu: Some(seqlark_gpu::open),
        ..Settings::default()
    })
}

#[test]
fn outputs_keep_their_order_through_splits_and_the_look_ahead_is_bounded() {
    for settings in on_threads(Backend::Cpu) {
        let host = TestHost::default();
        let report = host.run(settings, 0..900, Ok(())).unwrap();
        assert_eq!(*host.written.borrow(), (0..900).collect::<Vec<_>>());
        assert_eq!(report.work.cpu, 90 * 4);
        assert!(host.max_in_flight.get() <= 12);
    }
}

#[test]
fn the_first_fault_in_order_is_the_one_reported() {
    for settings in on_threads(Backend::Cpu) {
        let host = TestHost::default();
        let error = host.run(settings, 950..1020, Err(Error::truncated("cut"))).unwrap_err();
        assert_eq!(error.code(), Code::Malformed);
        assert_eq!(*host.written.borrow(), (950..1000).collect::<Vec<_>>());
    }
}

#[test]
fn a_panic_in_a_block_is_an_error_and_not_a_hang() {
    for settings in on_threads(Backend::Cpu) {
        let error = TestHost::default().run(settings, 1990..2100, Ok(())).unwrap_err();
        assert_eq!(error.code(), Code::Internal);
    }
}

#[test]
fn cancelling_stops_at_the_next_block() {
    for settings in on_threads(Backend::Cpu) {
        let host = TestHost { cancel_after: Some(20), ..TestHost::default() };
        assert_eq!(host.run(settings, 0..900, Ok(())).unwrap_err().code(), Code::Cancelled);
        assert_eq!(host.written.borrow().len(), 20);
    }
}

/// A block is a number, and how often it is still to pause.
struct Pausing;

impl Kernel for Pausing {
    type Block = (u32, u32);
    type Output = u32;

    const NAME: &'static str = "pausing";

    fn block_bytes(&self) -> usize {
        1
    }

    fn compute(&self, (number, pauses): (u32, u32)) -> Result<Step<Self>> {
        Ok(if pauses == 0 { Step::Done(number) } else { Step::Paused((number, pauses - 1)) })
    }
}

#[test]
fn paused_blocks_keep_their_order() {
    for settings in on_threads(Backend::Cpu) {
        let host = TestHost::default();
        let write = async |number| {
            host.written.borrow_mut().push(number);
            Ok(())
        };
        pollster::block_on(async {
            let engine = Engine::new(&host, settings).await.unwrap();
            let blocks = Blocks::of((0..200).map(|number| (number, number * 7 % 11)));
            Stage::new(&engine, Pausing, blocks).for_each(write).await.unwrap();
        });
        assert_eq!(*host.written.borrow(), (0..200).collect::<Vec<_>>());
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_lost_gpu_hands_its_blocks_to_the_cpu() {
    for settings in on_threads(Backend::Gpu) {
        let host = TestHost::default();
        let report = host.run(settings, 0..900, Ok(())).unwrap();
        assert_eq!(*host.written.borrow(), (0..900).collect::<Vec<_>>());
        assert!(report.work.gpu > 0 && report.work.cpu > 0, "{:?}", report.work);
        assert!(report.warnings[0].starts_with("the GPU failed"));
    }
}
