//! The ranks' messages and their shared counters, and how a failure ends them all.
//!
//! Rank 0 must [serve](Messenger::serve) often, whatever else it does: even a window's operations may
//! wait for that, where the network cannot do them alone.

use std::{
    collections::VecDeque,
    io, thread,
    time::{Duration, Instant},
};

use mpi::{
    Count,
    datatype::{Partition, PartitionMut},
    topology::SimpleCommunicator,
    traits::*,
};
use seqlark_core::{
    Code, Error,
    shell::{MAX_PARTITIONS, Recipients},
};
use seqlark_fs::unfinished;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::window::Window;
use crate::{
    failure::Failure,
    work_queue::{PartitionRecord, SharedJournal, SpillBuffer, lock},
};

/// A window's operation over TCP takes several turns of MPI's progress loop.
const PROBES_PER_POLL: usize = 4;
const SLEEP: Duration = Duration::from_micros(500);
/// How long a rank that has failed waits for rank 0 to end the run.
const ABORT_TIMEOUT: Duration = Duration::from_secs(20);

const MESSAGE: i32 = 1;
const CHUNK: i32 = 2;
const ANSWER: i32 = 3;

/// A message to rank 0.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// Adds these amounts to the counters from this one on. It is sent only where there is no window.
    FetchAndAdd(usize, Vec<u64>),
    /// Its messages follow, in chunks.
    Partition(PartitionRecord),
    /// All the sender's partitions of the map have come.
    Idle,
    Gathered(Vec<u8>),
    Failed(Failure),
}

pub struct Messenger {
    pub world: SimpleCommunicator,
    window: Option<Window>,
    /// Rank 0 keeps the counters here if there is no window.
    counters: Vec<u64>,
    pub journal: Option<SharedJournal>,
    pub idle_ranks: usize,
    /// What each rank has sent to be gathered. A rank may send again before rank 0 has gathered.
    gathered: Vec<VecDeque<Vec<u8>>>,
}

impl Messenger {
    /// All ranks call this together. There is a counter for the claims, and one for each partition.
    pub fn new(world: SimpleCommunicator) -> Self {
        let (ranks, counters) =
            (world.size() as usize, 1 + MAX_PARTITIONS as usize + world.size() as usize);
        let window = Window::of_zeros(&world, counters);
        let counters = vec![0; if window.is_none() && world.rank() == 0 { counters } else { 0 }];
        Self {
            world,
            window,
            counters,
            journal: None,
            idle_ranks: 0,
            gathered: vec![VecDeque::new(); ranks],
        }
    }

    pub fn is_coordinator(&self) -> bool {
        self.world.rank() == 0
    }

    pub fn has_window(&self) -> bool {
        self.window.is_some()
    }

    pub fn fetch_and_add(&mut self, first: usize, amounts: Vec<u64>) -> Vec<u64> {
        if let Some(window) = &self.window {
            return window.fetch_and_add(first, &amounts);
        }
        if !self.is_coordinator() {
            self.send(&Message::FetchAndAdd(first, amounts));
            return self.decode(&self.world.process_at_rank(0).receive_vec_with_tag(ANSWER).0);
        }
        let add = |(counter, amount): (&mut u64, u64)| {
            std::mem::replace(counter, counter.wrapping_add(amount))
        };
        self.counters[first..].iter_mut().zip(amounts).map(add).collect()
    }

    pub fn send(&self, message: &Message) {
        self.world.process_at_rank(0).send_with_tag(&self.encode(message)[..], MESSAGE);
    }

    /// Records a partition in the journal, once its text is written.
    pub fn send_record(&mut self, record: PartitionRecord, messages: &mut SpillBuffer) {
        if let Some(journal) = &self.journal {
            let added = lock(journal).add(record, messages.chunks());
            return added.unwrap_or_else(|error| self.fail(&error));
        }
        self.send(&Message::Partition(record));
        for chunk in messages.chunks() {
            // Rank 0 is waiting for the rest of the data, so it would never receive the failure.
            let chunk =
                chunk.unwrap_or_else(|error| self.abort(&Error::new(Code::Write, error).into()));
            self.world.process_at_rank(0).send_with_tag(&chunk[..], CHUNK);
        }
    }

    /// Sends a value from rank 0 to all others.
    pub fn broadcast(&self, value: &impl Serialize) {
        let bytes = self.encode(value);
        for rank in 1..self.world.size() {
            self.world.process_at_rank(rank).send_with_tag(&bytes[..], ANSWER);
        }
    }

    /// A blocking call would spin, and take a core from whoever works meanwhile. The first sleeps are
    /// short, since ranks that exchange data wait for each other often and briefly.
    pub fn receive_broadcast<T: DeserializeOwned>(&self) -> T {
        let started = Instant::now();
        loop {
            match self.world.process_at_rank(0).immediate_matched_probe_with_tag(ANSWER) {
                Some(probed) => return self.decode(&probed.matched_receive_vec().0),
                None => thread::sleep((started.elapsed() / 8).min(4 * SLEEP)),
            }
        }
    }

    /// All ranks call this together.
    pub fn gather(&mut self, to: Recipients, message: Vec<u8>) -> Vec<Vec<u8>> {
        if to == Recipients::All {
            return self.all_gather(&message);
        }
        if !self.is_coordinator() {
            self.send(&Message::Gathered(message));
            return Vec::new();
        }
        self.gathered[0].push_back(message);
        while self.gathered.iter().any(VecDeque::is_empty) {
            self.serve_and_sleep();
        }
        self.gathered.iter_mut().filter_map(VecDeque::pop_front).collect()
    }

    /// The lengths go through rank 0 first. So no rank enters the collective call, in which rank 0
    /// would not hear of a failure, before all are ready.
    fn all_gather(&mut self, message: &[u8]) -> Vec<Vec<u8>> {
        let lengths = self.gather(Recipients::Coordinator, self.encode(&message.len()));
        let mut lengths: Vec<usize> = lengths.iter().map(|bytes| self.decode(bytes)).collect();
        match self.is_coordinator() {
            true => self.broadcast(&lengths),
            false => lengths = self.receive_broadcast(),
        }
        let ([counts, starts], mut all) = (self.layout(&lengths), room_for(&lengths));
        let mut parts = PartitionMut::new(&mut all[..], &counts[..], &starts[..]);
        self.world.all_gather_varcount_into(addressable(message), &mut parts);
        let part = |(start, length): (Count, usize)| all[start as usize..][..length].to_vec();
        starts.into_iter().zip(lengths).map(part).collect()
    }

    /// All ranks call this together. As in [`Self::all_gather`], they first wait for each other.
    pub fn exchange(&mut self, lengths: &[usize], bytes: &[u8]) -> (Vec<usize>, Vec<u8>) {
        let [counts, starts] = self.layout(lengths);
        self.gather(Recipients::Coordinator, Vec::new());
        match self.is_coordinator() {
            true => self.broadcast(&true),
            false => _ = self.receive_broadcast::<bool>(),
        }
        let mut incoming = vec![0; lengths.len()];
        self.world.all_to_all_into(lengths, &mut incoming[..]);
        let ([own_counts, own_starts], mut all) = (self.layout(&incoming), room_for(&incoming));
        self.world.all_to_all_varcount_into(
            &Partition::new(addressable(bytes), &counts[..], &starts[..]),
            &mut PartitionMut::new(&mut all[..], &own_counts[..], &own_starts[..]),
        );
        (incoming, all)
    }

    /// Gives the lengths and the starts of parts that lie end to end, as MPI counts them.
    fn layout(&self, lengths: &[usize]) -> [Vec<Count>; 2] {
        if Count::try_from(lengths.iter().sum::<usize>()).is_err() {
            self.fail(&Error::too_large("the ranks have over 2 GiB to exchange at once"))
        }
        let counts = Vec::from_iter(lengths.iter().map(|&length| length as Count));
        let starts = counts.iter().scan(0, |end, count| Some(std::mem::replace(end, *end + count)));
        let starts = Vec::from_iter(starts);
        [counts, starts]
    }

    pub fn serve_and_sleep(&mut self) {
        self.serve();
        thread::sleep(SLEEP);
    }

    /// On rank 0, deals with every message that has come.
    pub fn serve(&mut self) {
        while self.is_coordinator()
            && let Some(probed) = (0..PROBES_PER_POLL)
                .find_map(|_| self.world.any_process().immediate_matched_probe_with_tag(MESSAGE))
        {
            let (bytes, status) = probed.matched_receive_vec();
            match self.decode(&bytes) {
                Message::FetchAndAdd(first, amounts) => {
                    let before = self.fetch_and_add(first, amounts);
                    let sender = self.world.process_at_rank(status.source_rank());
                    sender.send_with_tag(&self.encode(&before)[..], ANSWER);
                }
                Message::Partition(record) => self.receive_partition(record, status.source_rank()),
                Message::Idle => self.idle_ranks += 1,
                Message::Gathered(bytes) => {
                    self.gathered[status.source_rank() as usize].push_back(bytes)
                }
                Message::Failed(failure) => self.abort(&failure),
            }
        }
    }

    fn receive_partition(&self, record: PartitionRecord, sender: i32) {
        let (mut left, sender) = (record.messages.length, self.world.process_at_rank(sender));
        let chunks = std::iter::from_fn(|| {
            let chunk: Vec<u8> = (left > 0).then(|| sender.receive_vec_with_tag(CHUNK).0)?;
            left -= chunk.len() as u64;
            Some(io::Result::Ok(chunk))
        });
        let added =
            self.journal.as_ref().map_or(Ok(()), |journal| lock(journal).add(record, chunks));
        added.unwrap_or_else(|error| self.fail(&error));
    }

    /// Ends the run on every rank. Only rank 0 prints, so that there is one message.
    pub fn fail(&self, error: &Error) -> ! {
        if !self.is_coordinator() {
            self.send(&Message::Failed(error.clone().into()));
            thread::sleep(ABORT_TIMEOUT);
        }
        self.abort(&error.clone().into())
    }

    fn abort(&self, failure: &Failure) -> ! {
        // The guard is kept, so that the signal that follows adds no second message.
        let _guard = unfinished::remove();
        self.world.abort(failure.print().into())
    }

    /// All ranks call this together.
    pub fn close(self) {
        self.window.into_iter().for_each(Window::free);
    }

    fn encode(&self, value: &impl Serialize) -> Vec<u8> {
        postcard::to_allocvec(value)
            .unwrap_or_else(|e| self.abort(&Error::new(Code::Internal, e).into()))
    }

    fn decode<T: DeserializeOwned>(&self, bytes: &[u8]) -> T {
        postcard::from_bytes(bytes).unwrap_or_else(|_| {
            let error = Error::new(Code::Cluster, "the ranks do not understand each other");
            self.abort(&error.remedy("Run the same seqlark on every node").into())
        })
    }
}

/// An empty vector of bytes has the address 1, which Open MPI takes for `MPI_IN_PLACE`.
fn addressable(bytes: &[u8]) -> &[u8] {
    if bytes.is_empty() { &[0][..0] } else { bytes }
}

/// The extra byte gives even no parts an address.
fn room_for(lengths: &[usize]) -> Vec<u8> {
    vec![0; lengths.iter().sum::<usize>() + 1]
}
