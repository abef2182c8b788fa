//! Differential methylation by beta-binomial regression, after RADMeth (Dolzhenko and Smith 2014).
//!
//! ```text
//! samples' files -> table -> a test of each site -> combined p-values and FDR -> regions
//! ```

mod adjust;
mod cohort;
mod contrast;
mod design;
mod factor;
mod findings;
mod fit;
pub mod jobs;
mod merge;
mod regions;
mod results;
mod roster;
mod study;
mod test;

pub use adjust::Bins;
pub use cohort::Cohort;
use design::Design;
pub use design::Question;
pub use merge::{Filters, Samples};
pub use regions::Rule;
pub use results::MethylLayout;
use roster::Roster;
pub use study::Study;

const TEXT_BYTES: usize = 1 << 17;
const BLOCK_BYTES: usize = 16 * TEXT_BYTES;
