//! What a host supplies so that a job can be done in pieces, by several processes or in several goes.

use crate::error::Result;

/// A counter of the work that is handed out, and a keeper of what the pieces give.
///
/// Every process of a team runs the same command, and makes the same calls of [`Team::begin`],
/// [`Team::end`] and [`Team::gather`]. What the main output is given between two claims belongs to
/// that piece, and must end up in the order of the pieces. Of all other writing, only the lead's counts.
pub trait Team {
    /// This process' number. The lead has 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn ranks(&self) -> usize;

    /// Whether finished pieces outlast the process, so that they should be short.
    fn keeps_checkpoints(&self) -> bool;

    /// Starts a division of work, and gives the units that an earlier run has done. `identity` must
    /// be that of every other process and of that run.
    fn begin(&self, identity: &str) -> Result<u64>;

    /// Hands in the open piece, opens one of `units`, and gives its first unit. That may lie past
    /// the end of the work.
    fn claim(&self, units: u64) -> Result<u64>;

    /// Adds a note for the lead to the open piece.
    fn keep(&self, note: &[u8]) -> Result<()>;

    /// Hands in the open piece. The lead then waits for all the others.
    fn end(&self) -> Result<()>;

    /// The next note of the division that has ended, in the order of the pieces. Only the lead gets any.
    fn next_note(&self) -> Result<Option<Vec<u8>>>;

    /// Gives the lead every process' message, by rank, and the others none.
    fn gather(&self, message: Vec<u8>) -> Result<Vec<Vec<u8>>>;
}

/// The most pieces of one division, beside the one that each process claims past its end.
pub const MOST_PIECES: u64 = 1 << 20;
