//! `tree`: a rooted tree, from sequences or from their distances.

use super::measure;
use crate::{
    ebwt::{Library, Method, tree},
    engine::Engine,
    error::{Error, Result},
    figure::Dendrogram,
    formats::{
        distances::Distances, lines::LineFile, newick, number::counted, sequences::SequenceFile,
    },
    io::{ChunkReader, Output},
};

pub async fn run(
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
    let distances = Distances::read(engine, LineFile::new(engine, file).await?).await?;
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
