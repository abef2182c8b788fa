//! The `align` job aligns each query to a reference, and calls each sample's variants.

mod annotation;
mod cohort;
mod counts;
mod effects;
mod fasta;
mod figure;
mod job;
mod kernel;
mod record_finder;
mod sample;
mod target;
mod vcf;

use std::sync::Arc;

use cohort::Cohort;
use counts::AlignCounts;
use figure::AlignFigure;
pub use job::{AlignFormat, Job};
use kernel::{AlignKernel, AlignedBlock, BLOCK_BYTES, QueryBlock};
use sample::{Contig, SUMMARY_FIELDS, Sample};
use seqlark_engine::Reporter;
use seqlark_engine::io::Files;
use seqlark_engine::{BlockSender, Blocks, Budget, Engine, Stage, error::Result, io::Output};
use seqlark_figure::Canvas;
use seqlark_formats::{
    sequences::{Inputs, Per, SequenceFile},
    table::TableWriter,
};
use serde::{Deserialize, Serialize};
use target::Target;

use crate::output::paf;

pub struct AlignOutputs<'o> {
    pub main: &'o mut Output,
    pub plot: Option<&'o mut Output>,
    pub summary: Option<&'o mut Output>,
    pub core: Option<&'o mut Output>,
    pub core_snps: Option<&'o mut Output>,
}

/// A partition emits this for each block.
#[derive(Default, Serialize, Deserialize)]
struct BlockResult {
    counts: AlignCounts,
    samples: Vec<Sample>,
}

/// The results of all partitions are reduced into this.
struct Reduction<'o> {
    target: Arc<Target>,
    counts: AlignCounts,
    cohort: Option<Cohort>,
    figure: Option<AlignFigure>,
    summary: Option<(TableWriter, &'o mut Output)>,
}

pub async fn run(engine: &Engine<'_>, job: Job<'_>, outputs: AlignOutputs<'_>) -> Result<()> {
    let AlignOutputs { main, plot, summary, core, core_snps } = outputs;
    let mut inputs = Inputs::new(&engine.files, job.queries).await?;
    let per = job.per.unwrap_or(inputs.usual_per());
    let names = (per == Per::File).then(|| inputs.genome_names()).transpose()?;
    let target = Arc::new(Target::read(engine, &job, names.as_deref(), main).await?);
    let summary = match summary {
        Some(output) => Some((TableWriter::with_header(output, SUMMARY_FIELDS)?, output)),
        None => None,
    };
    let paf_fields =
        Vec::from_iter(paf::FIELDS.into_iter().chain(names.is_some().then_some(paf::READ_GROUP)));
    let is_paf = job.format == AlignFormat::Paf;
    let has_cohort = job.format == AlignFormat::Vcf || core.is_some() || core_snps.is_some();
    let mut reduction = Reduction {
        target: Arc::clone(&target),
        counts: AlignCounts::default(),
        cohort: has_cohort.then(Cohort::default),
        figure: plot.as_ref().map(|_| AlignFigure::new(Canvas::new(engine.plot_width()), &target)),
        summary,
    };
    let kernel = AlignKernel {
        target: Arc::clone(&target),
        format: job.format,
        files: inputs.files.clone().into(),
        names: names.map(Arc::from),
        encoding: main.encoding(),
        table: is_paf.then(|| TableWriter::new(main, paf_fields)).transpose()?,
        max_bytes: engine.budget.max_block_bytes().min(8 << 20) as u64,
    };
    align_all(engine, &mut inputs, kernel, main, &mut reduction).await?;
    if !engine.reduces_results() {
        return Ok(());
    }

    let Reduction { counts, cohort, figure, .. } = reduction;
    if job.per.is_none() && per == Per::Record && (job.format.has_samples() || has_cohort) {
        counts.check_records_are_samples(&target)?;
    }
    let summary = counts.report(engine, &inputs, per, job.format);
    if let Some((plot, figure)) = plot.zip(figure) {
        plot.write(figure.draw(&target, &summary).into())?;
    }
    engine.reporter.report().summary = summary;
    let Some(cohort) = cohort else { return Ok(()) };
    cohort.warn_of_names(&engine.reporter);
    fasta::write_core(&engine.reporter, &target, &cohort, [core, core_snps]).await?;
    if job.format == AlignFormat::Vcf {
        let variants = vcf::write(engine, target, cohort, main).await?;
        engine.reporter.report().results.insert("variants", variants.into());
    }
    Ok(())
}

/// One file of samples is partitioned between its records, and any other input between files.
async fn align_all(
    engine: &Engine<'_>,
    inputs: &mut Inputs,
    kernel: AlignKernel,
    output: &mut Output,
    reduction: &mut Reduction<'_>,
) -> Result<()> {
    let count = inputs.files.len();
    let mut only = match (count, &kernel.names) {
        (1, None) => Some(inputs.open(&engine.files, 0).await?),
        _ => None,
    };
    let (span, grain) = match &mut only {
        Some(file) => file
            .divide(engine)
            .await
            .map(|(span, byte)| (span, byte * engine.min_partition_size(BLOCK_BYTES)))?,
        None => (0..count as u64, 1),
    };
    let keeps_samples =
        reduction.cohort.is_some() || reduction.figure.is_some() || reduction.summary.is_some();
    let results = engine.map(engine.partition("queries", &span, grain), async |partition| {
        let range = partition.range.clone();
        let blocks = Blocks::new(async |sender| {
            if let Some(file) = &mut only {
                file.narrow(range).await?;
                return send_blocks(&engine.files, file, [0, 1], &sender).await;
            }
            for number in range.start as usize..range.end as usize {
                let mut file = inputs.open(&engine.files, number).await?;
                send_blocks(&engine.files, &mut file, [number, count], &sender).await?;
            }
            Ok(())
        });
        let mut contigs = Vec::new();
        let take = async |aligned| {
            let mut result = write_block(
                &engine.budget,
                &engine.reporter,
                &kernel,
                aligned,
                &mut contigs,
                output,
            )?;
            result.samples.retain(|_| keeps_samples);
            partition.emit(result).await
        };
        match (engine.drive(Stage::new(engine, kernel.clone(), blocks), take).await, &mut only) {
            (Err(error), Some(file)) => Err(file.place_in_file(error).await),
            (result, _) => result,
        }
    });
    results.reduce(|result| reduction.merge(&engine.budget, result)).await
}

async fn send_blocks(
    files: &Files<'_>,
    file: &mut SequenceFile,
    [number, count]: [usize; 2],
    sender: &BlockSender<(usize, QueryBlock)>,
) -> Result<()> {
    while let Some(text) = file.next(files, files.budget.scaled(BLOCK_BYTES)).await? {
        let done = file.fraction_read().map(|part| (number as f64 + part) / count as f64);
        files.reporter.set_progress("aligning", done);
        sender.send((number, QueryBlock::Text(text))).await;
    }
    sender.send((number, QueryBlock::End)).await;
    Ok(())
}

/// If each file is one sample, `contigs` collects the contigs of the current file.
fn write_block(
    budget: &Budget,
    reporter: &Reporter<'_>,
    kernel: &AlignKernel,
    aligned: AlignedBlock,
    contigs: &mut Vec<(Contig, u64)>,
    output: &mut Output,
) -> Result<BlockResult> {
    let AlignedBlock { mut samples, printed, ended_file, .. } = aligned;
    reporter.report().count("bandCells", aligned.cells);
    printed.write_to(output)?;
    for contig in aligned.contigs {
        let held = contig.memory() + contigs.last().map_or(0, |&(_, held)| held);
        budget.check(held, "the alignments of one file", "Give --per record")?;
        contigs.push((contig, held));
    }
    if let Some((file, names)) = ended_file.zip(kernel.names.as_ref()) {
        let contigs = contigs.drain(..).map(|(contig, _)| contig).collect();
        let sample = Sample::of_file(&kernel.target, &names[file], contigs);
        if kernel.format == AlignFormat::Fasta {
            output.write(fasta::row(&kernel.target, &sample))?;
        }
        samples.push(sample);
    }
    let mut counts = AlignCounts::of_records(aligned.records, aligned.omitted);
    samples.iter().for_each(|sample| counts.add(sample));
    Ok(BlockResult { counts, samples })
}

impl Reduction<'_> {
    fn merge(
        &mut self,
        budget: &Budget,
        BlockResult { counts, samples }: BlockResult,
    ) -> Result<()> {
        self.counts.append(counts);
        if let Some((table, output)) = self.summary.as_mut().filter(|_| !samples.is_empty()) {
            let mut rows = table.rows();
            samples.iter().for_each(|sample| sample.write_summary(&mut rows, &self.target));
            rows.write_to(output)?;
        }
        for sample in samples {
            self.figure.iter_mut().for_each(|figure| figure.add(&sample));
            if let Some(cohort) = &mut self.cohort {
                cohort.add(sample);
            }
        }
        let held =
            self.target.reference.memory() + self.cohort.as_ref().map_or(0, |cohort| cohort.memory);
        budget.check(held, "the variants of all samples", "Give fewer queries, write SAM")
    }
}
