//! Reads one sample's file into scratch space.

use std::cell::RefCell;

use seqlark_engine::{
    Blocks, Engine, Records, Reporter,
    error::{Code, Error, Result, quoted},
};
use seqlark_formats::{
    lines::{LineFile, Text},
    methylation::{
        Call, CallGroup, Context, Genome, METHYLCYTOSINE, SampleFormat, Strand, context_of_file,
        detect,
    },
};

use super::{rows::CallFilters, store::CallStore};

/// When the files are merged, about this much text of all of them is decoded at a time.
const TEXT_BYTES: usize = 1 << 20;
/// The calls take at most this much memory, which is when every line has a new contig.
const PARSED_BYTES_PER_BYTE: usize = 24;
const MAX_MODIFICATIONS: usize = 64;

pub struct SampleFiles<'a> {
    pub files: Vec<String>,
    pub format: Option<SampleFormat>,
    pub genome: Option<&'a str>,
    /// The code of the modification to read.
    pub modification: Option<&'a str>,
    pub filters: CallFilters,
}

/// What was learnt about a sample's file by reading it.
pub struct LoadedSample {
    pub format: SampleFormat,
    /// Whether its CpGs have their strands pooled, if its start shows that.
    pub is_pooled: Option<bool>,
    /// The code of the modification that was kept, if it has any lines.
    pub modification: Option<Vec<u8>>,
    /// This is `None` for an empty file.
    reading: Option<Reading>,
}

/// What the user is told of how a file is read.
#[derive(Clone, Copy, PartialEq)]
struct Reading {
    format: SampleFormat,
    assumes_strand: bool,
    /// Sites get this context where neither the file nor a genome gives one.
    assumed_context: Option<Context>,
}

/// A [`CallGroup`] that is ready for scratch space.
struct EncodedGroup {
    contig: Vec<u8>,
    modification: Vec<u8>,
    lines: u64,
    /// The first and last positions, and the encoded calls. This is `None` for a modification that
    /// cannot be wanted.
    stored: Option<([u64; 2], Vec<u8>)>,
}

/// How the lines of one file are read.
struct Parser {
    file: String,
    format: SampleFormat,
    /// Lines that give no context get this one.
    context: Option<Context>,
    modification: Option<Vec<u8>>,
}

impl Reading {
    fn note(self, files: &[&str]) -> String {
        let (names, whose) = match files {
            [only] => (only.to_string(), "its"),
            [one, other] => (format!("{one} and {other}"), "their"),
            _ => (format!("{} and {} other files", files[0], files.len() - 1), "their"),
        };
        let assumed = self.assumed_context.map_or(String::new(), |context| {
            let strand = if self.assumes_strand { "+ and " } else { "" };
            format!("; without --genome {whose} sites count as {strand}{}", context.name())
        });
        format!("{names}: read as {}{assumed}", self.format.description())
    }
}

impl Parser {
    fn parse(&self, text: &Text) -> Result<(Vec<EncodedGroup>, Records)> {
        let (calls, mut skipped) = (self.format.parse(text, &self.file)?, Records::default());
        skipped.count(0, calls.without_reads, "without reads");
        skipped.count(0, calls.totals, "of totals");
        let has_default = calls.groups.iter().any(|group| group.modification == METHYLCYTOSINE);
        let wanted = self.modification.as_deref().or(has_default.then_some(METHYLCYTOSINE));
        let encode = |CallGroup { contig, modification, mut calls }| {
            let (lines, mut stored) = (calls.len() as u64, None);
            if wanted.is_none_or(|wanted| wanted == modification) {
                calls.sort_by_key(Call::site);
                calls.iter_mut().for_each(|call| call.context = call.context.or(self.context));
                let ends = [calls[0].position, calls[calls.len() - 1].position];
                stored = Some((ends, Call::encode(&calls)?));
            }
            Ok(EncodedGroup { contig, modification, lines, stored })
        };
        Ok((calls.groups.into_iter().map(encode).collect::<Result<_>>()?, skipped))
    }
}

impl SampleFiles<'_> {
    pub(super) async fn load(
        &self,
        engine: &Engine<'_>,
        sample: usize,
        genome: Option<&mut Genome>,
        store: &mut CallStore<'_>,
        lines: &RefCell<Records>,
    ) -> Result<LoadedSample> {
        let name = &self.files[sample];
        let mut file = LineFile::open_fields(&engine.files, name).await?;
        let start = file.preview().await?;
        let format = match self.format {
            Some(format) => Some(format),
            None => detect(&start, name, genome).await?,
        };
        let Some(format) = format else {
            store.end_sample(0)?;
            return Ok(LoadedSample {
                format: SampleFormat::BismarkCov,
                is_pooled: None,
                modification: None,
                reading: None,
            });
        };
        let context = context_of_file(&start, name).filter(|_| self.genome.is_none());
        let modification = self.modification.map(|code| code.as_bytes().to_vec());
        let parser = Parser { file: name.clone(), format, context, modification };
        let (reading, is_pooled) = self.describe(&engine.reporter, &parser, &start)?;

        let (all, bytes) =
            (self.files.len() as f64, (TEXT_BYTES / self.files.len()).clamp(1 << 14, 1 << 17));
        let texts = Blocks::new(async move |sender| {
            while let Some(text) = file.next(engine.budget.scaled(bytes)).await? {
                let done = file.fraction_read().map(|share| (sample as f64 + share) / all);
                engine.reporter.set_progress("reading samples", done);
                sender.send(text).await;
            }
            Ok(())
        });
        let parse = move |text: Text| parser.parse(&text);
        let mut stage = engine.stage("samples", PARSED_BYTES_PER_BYTE * bytes, texts, parse);
        // Each modification's code, with the number of its lines.
        let mut found = Vec::<(Vec<u8>, u64)>::new();
        while let Some((groups, skipped)) = stage.next().await? {
            lines.borrow_mut().add(&skipped);
            for EncodedGroup { contig, modification, lines, stored } in groups {
                let known = found.iter().position(|(code, _)| *code == modification);
                let number = known.unwrap_or(found.len());
                if number == MAX_MODIFICATIONS {
                    let error = Error::new(
                        Code::UnsupportedFormat,
                        "column 4 holds no codes of modifications",
                    );
                    return Err(error.in_file(name).remedy("Choose the file's --input-format"));
                }
                found.extend(known.is_none().then_some((modification, 0)));
                found[number].1 += lines;
                if let Some((ends, bytes)) = stored {
                    store
                        .push(&contig, number as u8, ends, &bytes)
                        .map_err(|error| error.in_file(name))?;
                }
            }
        }
        let chosen = self.choose_modification(&found).map_err(|error| error.in_file(name))?;
        store.end_sample(chosen as u8)?;
        let modification = (!found.is_empty()).then(|| found.remove(chosen).0);
        let others = found.iter().map(|(_, lines)| lines).sum();
        lines.borrow_mut().count(0, others, "of another modification");
        Ok(LoadedSample { format, is_pooled, modification, reading: Some(reading) })
    }

    /// Tells the user how the files were read, with one note for those that were read alike.
    pub(super) fn note_formats(&self, reporter: &Reporter<'_>, loaded: &[LoadedSample]) {
        let mut noted = Vec::new();
        for reading in loaded.iter().filter_map(|sample| sample.reading) {
            if !noted.contains(&reading) {
                let files = self.files.iter().zip(loaded);
                let alike = files.filter(|(_, sample)| sample.reading == Some(reading));
                reporter.note(reading.note(&Vec::from_iter(alike.map(|(name, _)| &name[..]))));
                noted.push(reading);
            }
        }
    }

    /// Chooses the modification that was asked for, or else the only one, or else 5mC.
    fn choose_modification(&self, found: &[(Vec<u8>, u64)]) -> Result<usize> {
        let wanted = self.modification.map_or(METHYLCYTOSINE, str::as_bytes);
        let is_only = found.is_empty() || found.len() == 1 && self.modification.is_none();
        found.iter().position(|(code, _)| code == wanted).or(is_only.then_some(0)).ok_or_else(
            || {
                let codes = Vec::from_iter(found.iter().map(|(code, _)| quoted(code))).join(", ");
                Error::new(
                    Code::NotFound,
                    format!("the file has no modification {}", quoted(wanted)),
                )
                .remedy(format!("Choose among {codes} with --modification"))
            },
        )
    }

    /// Finds how the file is read, and [`LoadedSample::is_pooled`].
    fn describe(
        &self,
        reporter: &Reporter<'_>,
        parser: &Parser,
        start: &Text,
    ) -> Result<(Reading, Option<bool>)> {
        let Parser { file: name, format, context, .. } = parser;
        let groups = format.parse(start, name)?.groups;
        let calls = Vec::from_iter(groups.into_iter().flat_map(|group| group.calls));
        let has_strand = calls.iter().all(|call| call.strand.is_some());
        let has_context = calls.iter().all(|call| call.context.is_some());
        let is_assumed = self.genome.is_none() && !(has_strand && has_context);
        let reading = Reading {
            format: *format,
            assumes_strand: is_assumed && !has_strand,
            assumed_context: is_assumed.then(|| context.unwrap_or(Context::CpG)),
        };
        let knows_context = has_context || context.is_some() || self.genome.is_some();
        match self.filters.context.filter(|_| !knows_context) {
            Some(Context::CpG) => reporter.warn(format!(
                "{name} gives no contexts, so --context kept all its sites. --genome would tell them"
            )),
            Some(_) => {
                let error = Error::usage("the file gives no contexts, which --context needs");
                return Err(error.in_file(name).remedy("Add --genome"));
            }
            None => {}
        }
        let is_pooled = calls.iter().all(|call| call.strand == Some(Strand::Plus));
        let shows_pairs = matches!(format, SampleFormat::BismarkCov | SampleFormat::Bedgraph);
        // DSS's input may have its strands pooled or apart.
        let is_shown =
            *format != SampleFormat::Dss && (!is_pooled || shows_pairs || calls.len() >= 30);
        Ok((reading, (!calls.is_empty() && is_shown).then_some(is_pooled)))
    }
}
