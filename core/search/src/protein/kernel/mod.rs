//! The dynamic programming of protein search. Every form of a kernel gives the reference's integers.

pub mod banded;
pub mod diagonals;
pub mod extension;
pub mod gapless;
pub mod gpu;
#[cfg(test)]
mod gpu_tests;
pub mod lanes;
pub mod profile;
#[cfg(test)]
mod reference;
pub mod simulate;
pub mod striped;
#[cfg(test)]
mod tests;

/// A gapless score is sampled at every this many letters of the query.
pub const SAMPLE_EVERY: usize = 4;

/// Gapless scores stop here, which is above every threshold.
pub const GAPLESS_CAP: i32 = 127;

/// Holds the indices of a query and a subject in a kernel's input, and their score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub query: u32,
    pub subject: u32,
    pub score: i32,
}
