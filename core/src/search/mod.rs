//! Sequence search: queries against a database, with BLAST's statistics and formats.

mod alignment;
mod choices;
mod database;
mod figure;
mod index;
mod leaders;
mod output;
mod pace;
pub mod protein;
mod ranking;
mod tally;

pub use choices::{Filter, Mode, Program, Strand};
use database::Opened;
use figure::Overview;
pub use index::write as write_index;
pub use output::OutputFormat;
use output::{Context, Print};
use pace::Pace;
use protein::{GeneticCode, Method, Scoring, Settings, Translation};
pub use protein::{Matrix, ReducedAlphabet};
use ranking::Ranking;
pub use ranking::Selection;
use tally::Tally;

use crate::{
    engine::{Blocks, Engine, Stage},
    error::{Code, Error, Result},
    formats::sequences::{Alphabet, SequenceFile},
    io::{Input, Output},
};

/// A query with fewer letters gets shorter seeds and a laxer default E-value.
const SHORT_QUERY: usize = 30;

/// The highest E-value to report, if the user gave one.
#[derive(Clone, Copy)]
pub struct EvalueLimit(pub Option<f64>);

impl EvalueLimit {
    fn of(self, query_length: usize) -> f64 {
        self.0.unwrap_or(if query_length < SHORT_QUERY { 10.0 } else { 1e-3 })
    }
}

pub struct Job<'a> {
    pub query: &'a str,
    pub database: &'a str,
    pub program: Option<Program>,
    pub mode: Mode,
    pub method: Method,
    pub scoring: Scoring,
    pub evalue: EvalueLimit,
    pub seg: bool,
    pub adjusts_for_composition: bool,
    pub strand: Strand,
    /// Of the queries, and of the database.
    pub genetic_codes: [GeneticCode; 2],
    pub selection: Selection,
    pub format: OutputFormat,
}

pub async fn run(
    engine: &Engine<'_>,
    job: Job<'_>,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let mut queries = SequenceFile::open(Input::open(engine.storage(), job.query)?).await?;
    let sample = database::sample(engine, &mut queries).await?;
    let database = Opened::new(engine, job.database).await?;
    let program = choose_program(&job, [&sample, &database.sample])?;
    warn_of_idle_options(engine, &job, program);
    let mut database = database.count(engine).await?;

    let context = Context::new(
        program,
        job.database,
        database.totals,
        &job.scoring,
        job.adjusts_for_composition,
    );
    let print = Print::new(job.format, context, output.encoding());
    let [query_code, database_code] = job.genetic_codes;
    let translation =
        |wanted, code| (program == wanted).then_some(Translation { code, strand: job.strand });
    let settings = Settings {
        program,
        method: job.method,
        scoring: job.scoring,
        evalue: job.evalue,
        database_letters: database.totals.letters / program.letters_per_residue()[1] as u64,
        selection: job.selection,
        seg: job.seg,
        adjusts_for_composition: job.adjusts_for_composition,
        keeps_rows: print.shows_rows(),
        query_translation: translation(Program::Blastx, query_code),
        subject_translation: translation(Program::Tblastn, database_code),
    };

    let (mut tally, mut overview) = (Tally::default(), Overview::default());
    let (pace, mut ranking) = (Pace::new(engine, job.mode), Ranking::new(job.selection));
    output.write(print.header())?;
    let batches = Blocks::new(async |outlet| {
        let rank = async |found| {
            let ranked = ranking.add(found);
            engine.check_resident(
                ranking.memory(),
                "the hits of a batch of queries",
                "Lower --max-target-seqs or --evalue",
            )?;
            let Some(ranked) = ranked else { return Ok(()) };
            tally.add(&ranked);
            overview.add(&ranked);
            for block in output::blocks(ranked, engine.scaled(2048)) {
                outlet.send(block).await;
            }
            Ok(())
        };
        protein::search(engine, settings, &mut queries, &mut database, &pace, rank).await
    });
    let write = async |encoded: Vec<u8>| output.write_encoded(&encoded);
    Stage::new(engine, print.clone(), batches).for_each(write).await?;
    output.write(print.footer(tally.queries))?;
    if let Some(plot) = plot {
        plot.write(overview.draw(program, &tally).into())?;
    }
    tally.report(engine, job.query, program, job.mode, job.evalue, database.totals);
    Ok(())
}

/// From the first letters of the queries and of the database, unless the user has chosen.
fn choose_program(job: &Job<'_>, samples: [&[u8]; 2]) -> Result<Program> {
    if let Some(program) = job.program {
        for ((alphabet, sample), file) in
            program.alphabets().into_iter().zip(samples).zip([job.query, job.database])
        {
            if alphabet.rules_out(sample) {
                return Err(wrong_alphabet("this", program, alphabet).in_file(file));
            }
        }
        return Ok(program);
    }
    let alphabets = samples.map(|s| if s.is_empty() { Alphabet::Protein } else { Alphabet::of(s) });
    Program::ALL.into_iter().find(|program| program.alphabets() == alphabets).ok_or_else(|| {
        let cause = "both the queries and the database are DNA, and one of them must be protein";
        Error::new(Code::UnsupportedFormat, cause)
            .remedy("If either is protein, say so with --program")
    })
}

fn warn_of_idle_options(engine: &Engine<'_>, job: &Job<'_>, program: Program) {
    let is_used =
        [program != Program::Blastp, program == Program::Blastx, program == Program::Tblastn];
    let is_set = [
        job.strand != Strand::Both,
        !job.genetic_codes[0].is_standard(),
        !job.genetic_codes[1].is_standard(),
    ];
    for (place, flag) in ["--strand", "--query-gencode", "--db-gencode"].into_iter().enumerate() {
        if is_set[place] && !is_used[place] {
            engine.warn(format!("{flag} has no effect on {}", program.name()));
        }
    }
}

fn wrong_alphabet(what: &str, program: Program, wanted: Alphabet) -> Error {
    let (found, program) = (wanted.other().noun(), program.name());
    let cause = format!("{what} is {found}, where {program} needs {}", wanted.noun());
    Error::new(Code::UnsupportedFormat, cause).remedy(
        "Keep DNA and proteins in separate files, and leave out --program or choose another",
    )
}
