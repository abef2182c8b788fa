//! Distances and trees from the extended Burrows-Wheeler transform (Mantaci, Restivo, Rosone and
//! Sciortino 2007).
//!
//! ```text
//! sequences -> all their rotations, sorted -> each pair's runs -> distances -> tree
//! ```

mod benchmark;
mod caveats;
mod groups;
pub mod jobs;
mod library;
mod method;
mod pairs;
mod solid;
mod sort;
#[cfg(test)]
mod tests;
mod tree;

pub use benchmark::benchmark;
use caveats::Caveats;
use library::Library;
pub use method::{Measure, Method, Molecule, Per, Strands};
pub use solid::MOST_SOLID_STRINGS;
