//! What a host supplies so that a job can be shared by several processes, or resumed later.

use super::Recipients;
use crate::error::Result;

/// Hands out the partitions of a job, and stores what they give.
///
/// Every process runs the same command, and makes the same calls of [`WorkQueue::begin`],
/// [`WorkQueue::end`], [`WorkQueue::gather`] and [`WorkQueue::exchange`]. What the main output is given between two claims
/// belongs to that partition, and must end up in the order of the partitions. Of all other writing,
/// only the coordinator's is kept.
pub trait WorkQueue {
    /// This process' number. The coordinator has 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn ranks(&self) -> usize;

    /// Whether finished partitions outlast the process, so that they should be short.
    fn keeps_checkpoints(&self) -> bool;

    /// Starts a map, and gives the units that an earlier run has done. `identity` must be the same
    /// in every process and in that run.
    fn begin(&self, identity: &str) -> Result<u64>;

    /// Finishes the open partition, opens one of `units`, and gives its first unit. That may lie past
    /// the end of the work.
    fn claim(&self, units: u64) -> Result<u64>;

    /// Adds a message for the coordinator to the open partition.
    fn store_message(&self, message: &[u8]) -> Result<()>;

    /// Finishes the open partition. The coordinator then waits for all other processes.
    fn end(&self) -> Result<()>;

    /// The next message of the map that has ended, in the order of the partitions. Only the
    /// coordinator gets any.
    fn next_message(&self) -> Result<Option<Vec<u8>>>;

    /// Gives each recipient every process' message, by rank, and any other process none.
    fn gather(&self, to: Recipients, message: Vec<u8>) -> Result<Vec<Vec<u8>>>;

    /// Sends one part to each process, and gives the part that each has sent here. The parts lie end
    /// to end by rank, after their lengths.
    fn exchange(&self, parts: (Vec<usize>, Vec<u8>)) -> Result<(Vec<usize>, Vec<u8>)>;
}

/// The most partitions of one map, beside the one that each process claims past its end.
pub const MAX_PARTITIONS: u64 = 1 << 20;
