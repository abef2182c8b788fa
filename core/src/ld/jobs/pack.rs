//! `ld pack`: stores genotypes for repeated queries.

use std::ops::ControlFlow;

use crate::{
    engine::Engine,
    error::Result,
    formats::{
        number::counted,
        region::Region,
        variants::{
            Batch, Calls, Content, Selection, Site, VariantFile, Visitor,
            pack::{Packed, Writer},
        },
    },
    io::Output,
    ld::panel::Filters,
};

struct Packer(Filters);

impl Visitor for Packer {
    /// Or why it is left out.
    type Item = Result<Packed, &'static str>;

    const KEEPS_ALLELES: bool = true;

    fn visit(&self, site: &Site<'_>, calls: &Calls) -> Result<Self::Item> {
        self.0
            .refusal(calls)
            .map_or_else(|| Packed::new(site, calls).map(Ok), |reason| Ok(Err(reason)))
    }
}

pub async fn run(
    engine: &Engine<'_>,
    (mut file, filters): (VariantFile, Filters),
    region: Option<Region>,
    output: &mut Output,
) -> Result<()> {
    let mut writer = Writer::new(output, &file)?;
    if region.is_some() {
        file.use_index(engine).await?;
    }
    file.stop_recording();
    let store = async |batch: Batch<_>| {
        engine.set_progress("reading", batch.fraction_read);
        for record in batch.records {
            match record.content {
                Content::Visited(Ok(packed)) => {
                    writer.push(&record.contig, record.position, packed)?;
                    engine.report().records.count_used();
                }
                Content::Visited(Err(reason)) | Content::Skipped(reason) => {
                    engine.report().records.count_skipped(reason)
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    };
    let selection =
        Selection { regions: region.into_iter().collect(), pass_only: filters.pass_only };
    file.read(engine, &selection, Packer(filters), store).await?;
    let (mut report, samples) = (engine.report(), file.samples() as u64);
    report.summary = format!(
        "Packed {} of {}",
        counted(report.records.used, "variant"),
        counted(samples, "sample")
    );
    report.results.insert("samples", samples.into());
    writer.finish()
}
