//! A run on several MPI ranks.
//!
//! The main thread alone calls MPI, and does nothing else, so rank 0 answers while it computes. The
//! analysis runs on another thread, whose crew sends the main one errands.

mod courier;
mod file;
mod post;
mod window;

use std::{
    path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use courier::Courier;
use mpi::{Threading, collective::SystemOperation, topology::SimpleCommunicator, traits::*};
use post::Post;
use seqlark_core::{Code, Command, Error, Result};

use crate::{
    crew::{self, Claim, Link, Piece, Start},
    launch::Launch,
    machine::{self, Node},
    terminal::Seat,
};

/// How often the main thread looks up, on rank 0 and on the others.
const TICKS: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(50)];
const STACK_BYTES: usize = 16 << 20;

type Errand = Box<dyn FnOnce(&mut Courier) + Send>;

struct Errands(mpsc::Sender<Errand>);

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
    let stray = rank_with_another_job(&world, command);
    let mut post = Post::new(world);
    if let Some(rank) = stray {
        let cause = format!("rank {rank} has other options, inputs or outputs than rank 0");
        let remedy = "Give every rank the same arguments, or --shard 1/1 for a job of its own";
        post.give_up(&Error::new(Code::Cluster, cause).remedy(remedy));
    }
    post.journal = post
        .leads()
        .then(|| crew::open_journal(command, node.machine).unwrap_or_else(|e| post.give_up(&e)));
    let (journal, has_window) = (post.journal.clone(), post.has_window());
    let mut courier = Courier::new(post, 2 * crew::most_held(command.run_options()));
    let (errands, received) = mpsc::channel::<Errand>();
    let work = move || {
        let link = Box::new(Errands(errands));
        let counter =
            if has_window { "an RMA window" } else { "messages, as MPI made no RMA window" };
        let seat = Seat {
            launch,
            node,
            link,
            journal,
            remark: Some(format!("The ranks claimed their work through {counter}")),
        };
        crate::analyse(command, Some(seat))
    };
    let result = thread::scope(|scope| {
        let analysis = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        loop {
            match received.recv_timeout(TICKS[launch.rank.min(1)]) {
                Ok(errand) => errand(&mut courier),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            courier.tend();
        }
        analysis.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| Err(crashed()))
    });
    let post = courier.post;
    result.unwrap_or_else(|error| post.give_up(&error));
    // MPI's own ending would spin for as long as rank 0 works alone.
    if post.leads() {
        post.announce(&0u8)
    } else {
        _ = post.await_news::<u8>()
    }
    post.close();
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
    let mut machine = machine::share(all.iter().filter(|&&of| of == own).count(), all.len());
    world.all_reduce_into(&{ machine.memory }, &mut machine.memory, SystemOperation::min());
    Node { machine, place: neighbours.rank() as usize }
}

fn crashed() -> Error {
    Error::new(Code::Internal, "a rank's thread could not start, or crashed")
}

impl Errands {
    fn run<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Courier) -> T + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = mpsc::channel();
        self.0
            .send(Box::new(move |courier| _ = answer.send(errand(courier))))
            .map_err(|_| crashed())?;
        answered.recv().map_err(|_| crashed())
    }
}

impl Link for Errands {
    fn begin(&mut self, start: Option<Start>) -> Result<Start> {
        self.run(|courier| courier.begin(start))
    }

    fn claim(&mut self, finished: Option<Piece>, units: u64) -> Result<Claim> {
        self.run(move |courier| courier.claim(finished, units))
    }

    fn end(&mut self, finished: Option<Piece>) -> Result<()> {
        self.run(|courier| courier.end(finished))
    }

    fn gather(&mut self, message: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        self.run(|courier| courier.gather(message))
    }
}
