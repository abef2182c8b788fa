//! Linkage disequilibrium.
//!
//! `panel` reads records into bit-packed `genotypes`. `plan` groups them into `tile`s of columns
//! and `block`s of rows. A `kernel` finds each block's candidate pairs, by the exact `bounds`.
//! `statistics` finishes them, and `pairs` turns them into a `table` and a `figure`.

mod benchmark;
mod block;
mod bounds;
mod estimator;
mod figure;
mod genotypes;
mod held;
mod kernel;
mod likelihood;
mod pairs;
mod panel;
mod plan;
mod statistics;
mod table;
#[cfg(test)]
mod tests;
mod tile;
mod window;

pub(crate) use benchmark::benchmark;
pub use estimator::EstimatorChoice;
pub(crate) use pairs::{PairsJob, run as run_pairs};
pub(crate) use panel::Filters;
pub(crate) use plan::Task;
pub(crate) use table::Table;
pub use table::{Column, Layout};
pub use window::Window;
