//! `dist`: the matrix of all pairs' distances.

use super::measure;
use crate::{
    ebwt::{Library, Method, tree},
    engine::Engine,
    error::Result,
    figure::DistanceMap,
    formats::distances::{DistFormat, Distances},
    io::Output,
};

pub async fn run(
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

fn describe_range(distances: &Distances) -> String {
    match distances.range() {
        [least, most] if least == most => least.to_string(),
        [least, most] => format!("from {least} to {most}"),
    }
}
