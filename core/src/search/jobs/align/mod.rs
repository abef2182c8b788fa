//! `align`: one alignment of each query with a reference, from end to end.

mod changes;
mod fasta;
mod figure;
mod placement;
mod vcf;

use std::sync::Arc;

use changes::Changes;
use fearless_simd::Level;
use figure::Overview;
use placement::Reference;
use serde::{Deserialize, Serialize};
use vcf::Cohort;

use crate::{
    engine::{Blocks, Engine, Kernel, Stage, Step},
    error::Result,
    formats::{
        number::{counted, grouped},
        sequences::{Alphabet, Omitted, Records, SequenceFile, Text},
    },
    io::{Encoding, Input, Output},
    search::{
        Secondary,
        alignment::Alignment,
        database::Opened,
        nucleotide::{aligner::Aligner, queries},
        output::{mapping, paf, sam},
        ranking::Hit,
        tally::{Named, counted_queries},
        wrong_alphabet,
    },
};

const BLOCK_BYTES: usize = 1 << 18;

/// What `align` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum AlignFormat {
    /// A record for each query
    Sam,
    /// A line for each query, with its CIGAR
    Paf,
    /// An alignment whose columns are the reference's bases
    Fasta,
    /// Haploid variants, with each query as a sample
    Vcf,
}

pub struct Job<'a> {
    pub queries: &'a str,
    pub reference: &'a str,
    pub format: AlignFormat,
}

#[derive(Clone)]
struct Align {
    reference: Arc<Reference>,
    format: AlignFormat,
    file: String,
    encoding: Encoding,
    /// The most text that a block of FASTA rows may give.
    most_bytes: u64,
}

enum Block {
    Text(Text),
    Records(Records),
}

struct Aligned {
    records: Records,
    /// For each, with the bases that its alignment clips or bridges.
    changes: Vec<(Changes, usize)>,
    encoded: Vec<u8>,
    cells: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    queries: u64,
    unaligned: Named,
    /// Those of which over a tenth is clipped or bridged.
    partial: Named,
    substitutions: u64,
    indels: u64,
    omitted: Omitted,
}

/// What the lead needs of a block.
#[derive(Default, Serialize, Deserialize)]
struct Note {
    tally: Tally,
    /// Each query's title and changes, for a VCF or the figure.
    changes: Vec<(Vec<u8>, Changes)>,
}

pub async fn run(
    engine: &Engine<'_>,
    job: Job<'_>,
    output: &mut Output,
    plot: Option<&mut Output>,
) -> Result<()> {
    let mut queries = SequenceFile::open(Input::open(engine.storage(), job.queries)?).await?;
    let reference =
        Arc::new(start(engine, &job, output).await.map_err(|e| e.in_file(job.reference))?);
    let (mut tally, mut cohort) = (Tally::default(), Cohort::default());
    let mut overview = plot.as_ref().map(|_| Overview::new(&reference));
    let needs_changes = overview.is_some() || job.format == AlignFormat::Vcf;
    let mut merge = |Note { tally: more, changes }| {
        tally.append(more);
        for (title, changes) in changes {
            overview.iter_mut().for_each(|overview| overview.add(&title, &changes));
            if job.format == AlignFormat::Vcf {
                cohort.add(&title, changes);
            }
        }
        let advice = "Give fewer queries, write SAM";
        engine.check_resident(reference.memory() + cohort.memory, "the variants of a VCF", advice)
    };
    let align = Align {
        reference: Arc::clone(&reference),
        format: job.format,
        file: job.queries.into(),
        encoding: output.encoding(),
        most_bytes: engine.block_budget().min(8 << 20) as u64,
    };
    let (span, byte) = queries.divide(engine).await?;
    let mut division =
        engine.divide("queries", engine.shard().of(&span), byte * engine.grain(BLOCK_BYTES))?;
    while let Some(range) = division.next()? {
        queries.narrow(range).await?;
        let blocks = Blocks::new(async |outlet| {
            while let Some(text) = queries.next(engine, engine.scaled(BLOCK_BYTES)).await? {
                engine.set_progress("aligning", queries.fraction_read());
                outlet.send(Block::Text(text)).await;
            }
            Ok(())
        });
        let write = async |Aligned { records, changes, encoded, cells }| {
            let mut note = Note::default();
            note.tally.omitted = records.omitted;
            for (query, (changes, clipped)) in changes.into_iter().enumerate() {
                let (title, length) =
                    (records.titles.get(query), records.sequences.get(query).len());
                note.tally.add(title, &changes, 10 * clipped as u64 > length as u64);
                note.changes.extend(needs_changes.then(|| (title.to_vec(), changes)));
            }
            engine.report().count("bandCells", cells);
            division.send(note)?.map_or(Ok(()), &mut merge)?;
            output.write_encoded(&encoded)
        };
        if let Err(error) = engine.drive(Stage::new(engine, align.clone(), blocks), write).await {
            return Err(queries.place_in_file(error).await);
        }
    }
    while let Some(note) = division.receive().await? {
        merge(note)?;
    }
    let summary = tally.report(engine, job.queries);
    if let Some((plot, overview)) = plot.zip(overview) {
        plot.write(overview.draw(&reference, &summary).into())?;
    }
    if job.format == AlignFormat::Vcf {
        let variants = cohort.write(engine, reference, output).await?;
        engine.report().results.insert("variants", variants.into());
    }
    engine.report().summary = summary;
    Ok(())
}

/// Reads the reference, and writes what comes before the first query.
async fn start(engine: &Engine<'_>, job: &Job<'_>, output: &mut Output) -> Result<Reference> {
    let opened = Opened::new(engine, job.reference).await?;
    if Alphabet::Nucleotide.rules_out(&opened.sample) {
        return Err(wrong_alphabet("this", "align", Alphabet::Nucleotide));
    }
    let mut database = opened.count(engine).await?;
    let reference = Reference::new(engine, &mut database).await?;
    match job.format {
        AlignFormat::Sam => sam::header(engine, &mut database, output).await?,
        AlignFormat::Vcf => vcf::check_contigs(engine, &reference)?,
        AlignFormat::Paf | AlignFormat::Fasta => {}
    }
    Ok(reference)
}

impl Align {
    fn align(&self, records: Records) -> Result<Aligned> {
        queries::check(&records, "align")?;
        let (reference, mut aligner) = (&*self.reference, Aligner::new(Level::new()));
        let (mut changes, mut text) = (Vec::new(), Vec::new());
        for query in 0..records.len() {
            let (title, letters) = (records.titles.get(query), records.sequences.shared(query));
            let placement = reference.place(&mut aligner, &letters);
            let hit = placement.as_ref().map(|placed| {
                let (statistics, score) = (reference.statistics(letters.len()), placed.trace.score);
                let alignment =
                    placed.trace.clone().alignment(&reference.pair(placed), placed.is_minus, false);
                Hit {
                    query,
                    subject: placed.subject as u64,
                    title: reference.records.titles[placed.subject][..].into(),
                    alignments: vec![Alignment {
                        evalue: statistics.evalue(score),
                        runner_up: placed.runner_up(),
                        ..alignment
                    }],
                }
            });
            let placed = mapping::records(hit.as_slice(), &[], &reference.scoring, Secondary::None);
            match self.format {
                AlignFormat::Sam => sam::write(&mut text, &records, query, &placed)?,
                AlignFormat::Paf if hit.is_none() => {
                    paf::write_unaligned(&mut text, title, letters.len())
                }
                AlignFormat::Paf => paf::write(&mut text, title, &placed),
                AlignFormat::Fasta => fasta::write(&mut text, title, reference, placement.as_ref()),
                AlignFormat::Vcf => {}
            }
            changes.push(placement.map_or_else(Default::default, |placed| {
                let changes = Changes::of(reference, &placed);
                let bridges = changes.indels.iter().filter(|indel| !indel.deleted.is_empty());
                let bridged: usize = bridges.map(|indel| indel.inserted.len()).sum();
                (changes, bridged + letters.len() - placed.trace.ranges()[0].len())
            }));
        }
        Ok(Aligned {
            records,
            changes,
            encoded: self.encoding.encode(text),
            cells: aligner.cells(),
        })
    }
}

impl Kernel for Align {
    type Block = Block;
    type Output = Aligned;
    const NAME: &'static str = "align";

    fn block_bytes(&self) -> usize {
        8 * BLOCK_BYTES + self.most_bytes as usize
    }

    fn compute(&self, block: Block) -> Result<Step<Self>> {
        let records = match block {
            Block::Text(text) => text.parse_keeping(self.format == AlignFormat::Sam),
            Block::Records(records) => Ok(records),
        };
        let records = records.map_err(|error| error.in_file(&self.file))?;
        // However short a query is, its FASTA row is as long as the reference.
        let row = if self.format == AlignFormat::Fasta {
            self.reference.records.packed.positions()
        } else {
            1
        };
        let (count, fitting) = (records.len(), (self.most_bytes as usize / row).max(1));
        if count > fitting {
            let part =
                |start: usize| Records::join([(&records, start..count.min(start + fitting))]);
            return Ok(Step::Split(
                (0..count).step_by(fitting).map(part).map(Block::Records).collect(),
            ));
        }
        self.align(records).map(Step::Done).map_err(|error| error.in_file(&self.file))
    }
}

impl Tally {
    fn add(&mut self, title: &[u8], changes: &Changes, is_partial: bool) {
        self.queries += 1;
        self.substitutions += changes.substitutions.len() as u64;
        self.indels += changes.indels.len() as u64;
        if changes.covered.is_empty() {
            self.unaligned.add(title);
        } else if is_partial {
            self.partial.add(title);
        }
    }

    fn append(&mut self, later: Self) {
        self.queries += later.queries;
        self.unaligned.append(later.unaligned);
        self.partial.append(later.partial);
        self.substitutions += later.substitutions;
        self.indels += later.indels;
        self.omitted.add(later.omitted);
    }

    /// Gives the summary.
    fn report(&self, engine: &Engine<'_>, file: &str) -> String {
        self.omitted.report(engine, file, self.queries);
        if self.queries == 0 && !engine.is_shard() {
            engine.warn(format!("{file} holds no sequences"));
        }
        if self.unaligned.count > 0 {
            engine.warn(format!("{} did not align", self.unaligned));
        }
        if self.partial.count > 0 {
            engine.warn(format!(
                "over a tenth of {} does not align in its place; `seqlark search` finds every piece",
                self.partial
            ));
        }
        let aligned = self.queries - self.unaligned.count;
        let counts = [
            ("queries", self.queries),
            ("aligned", aligned),
            ("unaligned", self.unaligned.count),
            ("partlyAligned", self.partial.count),
            ("substitutions", self.substitutions),
            ("indels", self.indels),
        ];
        engine.report().results.extend(counts.map(|(name, count)| (name, count.into())));
        let (substitutions, indels) =
            (counted(self.substitutions, "substitution"), counted(self.indels, "indel"));
        format!(
            "{} of {} aligned, with {substitutions} and {indels}",
            grouped(aligned),
            counted_queries(self.queries)
        )
    }
}
