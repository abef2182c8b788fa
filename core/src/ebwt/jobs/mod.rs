//! The commands.

pub mod dist;
pub mod inverse;
pub mod transform;
pub mod tree;
pub mod weighted;

use super::{Caveats, Library, Method, groups};
use crate::{engine::Engine, error::Result, formats::distances::Distances};

async fn measure(engine: &Engine<'_>, mut library: Library, method: Method) -> Result<Distances> {
    let mut distances = Distances::new(engine, library.names())?;
    let mut caveats = Caveats::new(method, &library);
    // Rotations that tie follow their genomes' names, so that the input's order does not matter.
    let mut genomes: Vec<_> = (0..distances.len()).collect();
    genomes.sort_by_key(|&genome| &distances.names[genome]);
    let plan = groups::all_pairs(engine, &library, &genomes, distances.memory())?;
    let keep = |pair, outcome| distances.set(pair, caveats.distance(pair, outcome));
    groups::compare(engine, &mut library, plan, method.measure, keep).await?;
    caveats.warn(engine, &distances.names);
    let count = distances.len() as u64;
    let results = [("genomes", count), ("pairs", count * (count - 1) / 2)];
    engine.report().results.extend(results.map(|(name, count)| (name, count.into())));
    Ok(distances)
}
