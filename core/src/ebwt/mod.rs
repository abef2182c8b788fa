//! Distances and trees from the extended Burrows-Wheeler transform (Mantaci, Restivo, Rosone and
//! Sciortino 2007).
//!
//! ```text
//! sequences -> all their rotations, sorted -> each pair's runs -> distances -> tree
//! ```

mod benchmark;
mod caveats;
mod groups;
mod inverse;
mod library;
mod method;
mod pairs;
mod solid;
mod sort;
#[cfg(test)]
mod tests;
mod transform;
mod tree;
mod weighted;

pub use benchmark::benchmark;
use caveats::Caveats;
pub use inverse::invert;
use library::Library;
pub use method::{Measure, Method, Molecule, Per, Strands};
pub use solid::MOST_SOLID_STRINGS;
pub use transform::transform;
pub use weighted::weighted_dist;

use crate::{
    engine::Engine,
    error::{Error, Result},
    figure::{Dendrogram, DistanceMap},
    formats::{
        distances::{DistFormat, Distances},
        lines::LineFile,
        newick,
        number::counted,
        sequences::SequenceFile,
    },
    io::{ChunkReader, Output},
};

pub async fn dist(
    engine: &Engine<'_>,
    inputs: &[String],
    method: Method,
    format: DistFormat,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let library = Library::read(engine, inputs, None, method).await?;
    format.labels(&library.names())?;
    let subtitle = library.describe(method);
    let distances = measure(engine, library, method).await?;
    if !engine.leads() {
        return Ok(());
    }
    distances.write(engine, format, output).await?;
    engine.report().summary = format!("{subtitle}: {}", describe_range(&distances));
    let Some(plot) = plot else { return Ok(()) };
    let nodes = tree::build(engine, &distances, &[]).await?;
    let order: Vec<_> = nodes.iter().filter_map(|node| node.leaf).collect();
    let names: Vec<_> = order.iter().map(|&genome| &distances.names[genome][..]).collect();
    let map = DistanceMap {
        title: "Distances, in the order of their tree",
        subtitle: &subtitle,
        quantity: method.quantity(),
        axes: [&names; 2],
        range: distances.range(),
    };
    let distance = |pair: [usize; 2]| distances.get(pair.map(|place| order[place]));
    plot.write(map.draw(distance).into())
}

pub async fn tree(
    engine: &Engine<'_>,
    inputs: &[String],
    method: Method,
    outgroup: Option<&str>,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let mut first = ChunkReader::open(engine.storage(), &inputs[0]).await?;
    let (distances, outgroup, about) =
        if inputs.len() > 1 || SequenceFile::is_one(&mut first).await? {
            let library = Library::read(engine, inputs, Some(first), method).await?;
            let outgroup = tree::find_outgroup(&library.names(), outgroup)?;
            let about = library.describe(method);
            (measure(engine, library, method).await?, outgroup, about)
        } else {
            let distances = read_matrix(engine, first, method).await?;
            let outgroup = tree::find_outgroup(&distances.names, outgroup)?;
            let about = format!("{} of a distance matrix", counted(distances.len() as u64, "row"));
            (distances, outgroup, about)
        };
    if !engine.leads() {
        return Ok(());
    }
    let nodes = tree::build(engine, &distances, &outgroup).await?;
    output.write(newick::text(&nodes, &distances.names))?;
    let root = if outgroup.is_empty() { "at its midpoint" } else { "beside the outgroup" };
    let summary = format!("A tree of {about}, rooted {root}");
    if let Some(plot) = plot {
        plot.write(Dendrogram { subtitle: &summary, names: &distances.names }.draw(&nodes).into())?;
    }
    engine.report().summary = summary;
    Ok(())
}

async fn read_matrix(engine: &Engine<'_>, file: ChunkReader, method: Method) -> Result<Distances> {
    let name = file.name().to_owned();
    let distances = Distances::read(engine, LineFile::new(file).await?).await?;
    if method != Method::default() {
        let error = Error::usage("a matrix has its distances already").in_file(&name);
        return Err(error.remedy("Leave out --measure, --raw, --strands, --per and --alphabet"));
    }
    if distances.len() < 2 {
        return Err(Error::malformed("a tree needs two rows or more").in_file(&name));
    }
    engine.report().records.count(distances.len() as u64, 0, "");
    engine.report().results.insert("genomes", distances.len().into());
    Ok(distances)
}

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

fn describe_range(distances: &Distances) -> String {
    match distances.range() {
        [least, most] if least == most => least.to_string(),
        [least, most] => format!("from {least} to {most}"),
    }
}
