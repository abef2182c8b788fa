//! The `search` job finds the hits of each query in a database.

mod job;
mod subsets;

use std::sync::Arc;

pub use job::{DnaOptions, Job, ProteinOptions};
use seqlark_engine::{
    Engine,
    error::Result,
    io::{ChunkReader, Files, Output},
};
use seqlark_figure::Canvas;
use seqlark_formats::{
    names::first_repeat,
    sequences::{Alphabet, SequenceFile},
};

use crate::{
    Program, Secondary,
    database::{self, OpenedDatabase},
    nucleotide,
    output::{Context, Print, QueryFile, shown_name},
    partitioning::{self, PartitionedSearch},
    progress::Progress,
    searcher::SearchSummary,
    wrong_alphabet,
};

pub struct Outputs<'o> {
    pub hits: &'o mut Output,
    pub plot: Option<&'o mut Output>,
    pub taxa: Option<&'o mut Output>,
}

pub async fn run(
    engine: &Engine<'_>,
    job: Job<'_>,
    Outputs { hits: output, plot, taxa }: Outputs<'_>,
) -> Result<()> {
    let files = &engine.files;
    let mut queries = open_queries(files, &job, &job.queries[0]).await?;
    // A mistaken name should not wait for the searches before it.
    for name in job.queries[1..].iter().filter(|name| *name != "-" && !files.is_pipe(name)) {
        open_queries(files, &job, name).await?;
    }
    let sample = database::sample(files, &mut queries).await?;
    let database = open_database(files, &job).await?;
    let program = choose_program(&job, &sample, &database)?;
    let scores = job.scores(program)?;
    for (flag, _) in job.program_flags.iter().filter(|(_, users)| !users.contains(&program)) {
        engine.reporter.warn(format!("{flag} has no effect on {}", program.name()));
    }
    if job.secondary != Secondary::default() && !job.format.is_for_dna() {
        engine.reporter.warn("--secondary has an effect only on SAM and PAF".to_owned());
    }
    let taxonomy = subsets::read_taxonomy(files, &job).await?.map(Arc::new);
    let subsets = subsets::read_subsets(files, &job, taxonomy.as_deref()).await?;
    let mut database = database.count(engine, subsets).await?;
    let (plan, totals) = (job.plan(program, database.totals)?, database.totals);
    let context = Context {
        program,
        database: job.blast.map_or_else(|| shown_name(&database.name), |blast| blast.label.clone()),
        totals: job.effective(totals),
        scores,
        evalue: job.evalue,
        is_masked: plan.is_masked(),
        taxonomy: taxonomy.clone(),
        has_blast_labels: job.blast.is_some(),
    };
    let print = Print::new(job.format.clone(), job.secondary, context, output)?;
    print.start(engine, &mut database, output).await?;

    let (progress, mut whole) =
        (Progress::new(&engine.reporter, program, job.mode), SearchSummary::default());
    for (number, (path, label)) in job.queries.iter().zip(labels_of(job.queries)).enumerate() {
        if number > 0 {
            queries = open_queries(files, &job, path).await?;
        }
        progress.files.set([number, job.queries.len()]);
        let print = print.for_file(QueryFile {
            path: path.clone(),
            label,
            earlier_queries: whole.counts.queries,
        });
        let search = PartitionedSearch {
            engine,
            plan: &plan,
            queries: &mut queries,
            database: &mut database,
            progress: &progress,
        };
        let summary = search.run(&print, output).await?;
        summary.counts.report_file(engine, path);
        whole.append(summary);
    }
    let SearchSummary { counts, overview, unseeded, taxa: taxon_counts } = whole;
    let is_counted_apart =
        !engine.selects_all() && engine.writes_footer() && print.counts_queries();
    let all_queries = match is_counted_apart {
        true => partitioning::count_queries(files, &mut queries).await?,
        false => counts.queries,
    };
    output.write(print.footer(all_queries))?;
    if program == Program::Blastn {
        let dust = job.for_dna.as_ref().is_ok_and(|options| options.dust);
        nucleotide::report_unseeded(&engine.reporter, job.mode, dust, &unseeded);
    }
    counts.report(engine, program, job.mode, job.evalue, totals);
    let (canvas, tree) =
        (Canvas::new(engine.plot_width()), taxonomy.as_ref().and_then(|own| own.tree()));
    let Some(tree) = tree.filter(|_| job.format.is_lca()) else {
        return plot
            .map_or(Ok(()), |plot| plot.write(overview.draw(canvas, program, &counts).into()));
    };
    taxon_counts.report(&engine.reporter);
    taxa.map_or(Ok(()), |taxa| taxon_counts.write(tree, taxa))?;
    plot.map_or(Ok(()), |plot| plot.write(taxon_counts.draw(canvas, tree).into()))
}

async fn open_queries(files: &Files<'_>, job: &Job<'_>, name: &str) -> Result<SequenceFile> {
    let chunks = ChunkReader::open(files, name).await?;
    match job.blast {
        Some(_) => SequenceFile::with_default_title(files, chunks, "Query_1").await,
        None => SequenceFile::new(chunks).await,
    }
}

async fn open_database(files: &Files<'_>, job: &Job<'_>) -> Result<OpenedDatabase> {
    let wanted = job.program.map(|program| program.alphabets()[1]);
    match job.blast.filter(|blast| !blast.databases.is_empty()).zip(wanted) {
        Some((blast, alphabet)) => {
            OpenedDatabase::of_blast(files, job.database, &blast.databases, alphabet).await
        }
        None => OpenedDatabase::new(files, job.database, wanted, true).await,
    }
}

/// Files are shown without their folders, unless two then have one name.
fn labels_of(paths: &[String]) -> Vec<String> {
    let names = Vec::from_iter(paths.iter().map(|path| shown_name(path)));
    if first_repeat(&names).is_none() {
        names
    } else {
        paths.iter().map(|path| path.replace(char::is_control, " ")).collect()
    }
}

/// Infers the program from the first letters of both inputs, or checks the user's choice against
/// them.
fn choose_program(job: &Job<'_>, sample: &[u8], database: &OpenedDatabase) -> Result<Program> {
    if let Some(program) = job.program {
        let [in_query, in_subject] = program.alphabets();
        let is_other = database
            .alphabet()
            .map_or_else(|| in_subject.rules_out(&database.sample), |own| own != in_subject);
        return match (in_query.rules_out(sample), is_other) {
            (true, _) => {
                Err(wrong_alphabet("this", &program.name(), in_query).in_file(&job.queries[0]))
            }
            (_, true) => {
                Err(wrong_alphabet("this", &program.name(), in_subject).in_file(job.database))
            }
            _ => Ok(program),
        };
    }
    let of = |sample: &[u8]| (!sample.is_empty()).then(|| Alphabet::of(sample));
    let alphabets = match [of(sample), database.alphabet().or(of(&database.sample))] {
        // A degenerate primer is too short to tell from a peptide by itself.
        [_, Some(Alphabet::Nucleotide)] if Alphabet::may_be_dna(sample) => {
            [Alphabet::Nucleotide; 2]
        }
        [Some(in_query), Some(in_subject)] => [in_query, in_subject],
        [one, other] => [one.or(other).unwrap_or(Alphabet::Protein); 2],
    };
    let program = Program::ALL.into_iter().find(|program| program.alphabets() == alphabets);
    Ok(program.expect("there is a program for every pair of alphabets"))
}
