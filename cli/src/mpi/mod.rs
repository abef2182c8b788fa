//! A run on several MPI ranks.
//!
//! The main thread alone calls MPI, and does nothing else, so rank 0 answers while it computes. The
//! analysis runs on another thread, which sends the main one its requests.

mod file;
mod messenger;
mod scheduler;
mod window;

use std::{
    path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use messenger::Messenger;
use mpi::{Threading, collective::SystemOperation, topology::SimpleCommunicator, traits::*};
use scheduler::Scheduler;
use seqlark_core::{Code, Command, Error, Result, shell::Recipients};

use crate::{
    launch::Launch,
    machine::{self, Node},
    terminal::QueueSetup,
    work_queue::{self, Claim, MapStart, PartitionOutput, Transport},
};

/// How often the main thread polls MPI, on rank 0 and on the others.
const POLL_INTERVALS: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(50)];
const STACK_BYTES: usize = 16 << 20;

type Request = Box<dyn FnOnce(&mut Scheduler) + Send>;

struct MpiTransport(mpsc::Sender<Request>);

/// Returns an error only if the ranks cannot reach each other. Any later one ends them all.
pub fn run(command: &Command, launch: Launch) -> Result<()> {
    let (universe, granted) = mpi::initialize_with_threading(Threading::Funneled)
        .ok_or_else(|| Error::new(Code::Internal, "MPI was started twice"))?;
    let world = universe.world();
    if world.size() == 1 {
        let remedy = "Use the mpirun that it was built with or `srun --mpi=pmix`";
        return Err(launch.refusal("MPI does not connect them", remedy));
    }
    if granted < Threading::Funneled {
        return Err(launch.refusal("this MPI allows no threads", "Use --shard, or another MPI"));
    }
    let launch = Launch { rank: world.rank() as usize, ranks: world.size() as usize };
    let node = node(&world);
    let mismatch = rank_with_another_job(&world, command);
    let mut messenger = Messenger::new(world);
    if let Some(rank) = mismatch {
        let cause = format!("rank {rank} has other options, inputs or outputs than rank 0");
        let remedy = "Give every rank the same arguments, or --shard 1/1 for a job of its own";
        messenger.fail(&Error::new(Code::Cluster, cause).remedy(remedy));
    }
    messenger.journal = messenger.is_coordinator().then(|| {
        work_queue::open_journal(command, node.machine).unwrap_or_else(|e| messenger.fail(&e))
    });
    let (journal, has_window) = (messenger.journal.clone(), messenger.has_window());
    let mut scheduler =
        Scheduler::new(messenger, 2 * work_queue::max_buffered(command.run_options()));
    let (requests, received) = mpsc::channel::<Request>();
    let work = move || {
        let transport = Box::new(MpiTransport(requests));
        let counter =
            if has_window { "an RMA window" } else { "messages, as MPI made no RMA window" };
        let setup = QueueSetup {
            launch,
            node,
            transport,
            journal,
            transport_note: Some(format!("The ranks claimed their work through {counter}")),
        };
        crate::run::analyse(command, Some(setup))
    };
    let result = thread::scope(|scope| {
        let analysis = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        loop {
            match received.recv_timeout(POLL_INTERVALS[launch.rank.min(1)]) {
                Ok(request) => request(&mut scheduler),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            scheduler.poll();
        }
        analysis.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| Err(crashed()))
    });
    let messenger = scheduler.messenger;
    result.unwrap_or_else(|error| messenger.fail(&error));
    // MPI's own ending would spin for as long as rank 0 works alone.
    if messenger.is_coordinator() {
        messenger.broadcast(&0u8)
    } else {
        _ = messenger.receive_broadcast::<u8>()
    }
    messenger.close();
    Ok(())
}

/// Only rank 0's outputs are written, so a rank with others would succeed without them. The same
/// names mean other files in another working folder.
fn rank_with_another_job(world: &SimpleCommunicator, command: &Command) -> Option<usize> {
    let options = command.run_options();
    let output = path::absolute(options.output.as_deref().unwrap_or("-")).ok();
    let job = format!("{} {output:?} {:?}", command.identity(), options.report);
    let mut all = vec![0u32; world.size() as usize];
    world.all_gather_into(&crc32fast::hash(job.as_bytes()), &mut all[..]);
    all.iter().position(|&job| job != all[0])
}

/// Shares a node's CPUs among the ranks that may use the same ones, and its memory among all of
/// them. Every rank plans for the least memory, so that all divide a job alike.
fn node(world: &SimpleCommunicator) -> Node {
    let neighbours = world.split_shared(world.rank());
    let own = crc32fast::hash(machine::allowed_cpus().as_bytes());
    let mut all = vec![0u32; neighbours.size() as usize];
    neighbours.all_gather_into(&own, &mut all[..]);
    let mut machine = machine::share(all.iter().filter(|&&cpus| cpus == own).count(), all.len());
    world.all_reduce_into(&{ machine.memory }, &mut machine.memory, SystemOperation::min());
    Node { machine, local_rank: neighbours.rank() as usize }
}

fn crashed() -> Error {
    Error::new(Code::Internal, "a rank's thread could not start, or crashed")
}

impl MpiTransport {
    fn run<T: Send + 'static>(
        &self,
        request: impl FnOnce(&mut Scheduler) -> T + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = mpsc::channel();
        self.0
            .send(Box::new(move |scheduler| _ = answer.send(request(scheduler))))
            .map_err(|_| crashed())?;
        answered.recv().map_err(|_| crashed())
    }
}

impl Transport for MpiTransport {
    fn begin(&mut self, start: Option<MapStart>) -> Result<MapStart> {
        self.run(|scheduler| scheduler.begin(start))
    }

    fn claim(&mut self, finished: Option<PartitionOutput>, units: u64) -> Result<Claim> {
        self.run(move |scheduler| scheduler.claim(finished, units))
    }

    fn end(&mut self, finished: Option<PartitionOutput>) -> Result<()> {
        self.run(|scheduler| scheduler.end(finished))
    }

    fn gather(&mut self, to: Recipients, message: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        self.run(move |scheduler| scheduler.messenger.gather(to, message))
    }

    fn exchange(&mut self, parts: (Vec<usize>, Vec<u8>)) -> Result<(Vec<usize>, Vec<u8>)> {
        self.run(move |scheduler| scheduler.messenger.exchange(&parts.0, &parts.1))
    }
}
