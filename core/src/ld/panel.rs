//! Reads an input's records as variants: filters them, packs them, and counts what is left out.

use std::{ops::ControlFlow, sync::Arc};

use super::{
    bounds::Profile,
    estimator::Estimator,
    genotypes::{Genotypes, unusable_calls},
    identity::Identity,
    screen::Partners,
    table::{Labels, Table},
};
use crate::{
    bits,
    engine::Engine,
    error::{Place, Result},
    formats::{
        number::counted,
        region::Region,
        variants::{Batch, Calls, Content, Record, Screen, Selection, Site, VariantFile, Visitor},
    },
};

pub struct Variant {
    pub genotypes: Genotypes,
    pub profile: Profile,
    /// Of the counted alleles, among all that are called.
    pub frequency: f64,
    pub minor_frequency: f64,
    pub labels: Labels,
    pub identity: Identity,
}

impl Variant {
    /// The memory that it takes, with its transposed copy in a tile.
    pub fn resident_bytes(&self) -> u64 {
        (2 * (self.genotypes.bytes() + size_of::<Self>())
            + self.labels.bytes()
            + self.identity.bytes()) as u64
    }
}

/// A record that passed the filters.
#[derive(Clone)]
pub struct Entry {
    pub place: Option<Place>,
    pub contig: Arc<str>,
    pub position: u64,
    pub centimorgans: Option<f64>,
    pub identity: Identity,
    /// `None` without variance. Such a record has no pairs, but is a step of a `variants` window.
    pub variant: Option<Arc<Variant>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Filters {
    pub min_maf: f64,
    pub max_missing: f64,
    pub pass_only: bool,
}

impl Filters {
    /// Why a record is left out, if it is.
    pub(super) fn refusal(&self, calls: &Calls) -> Option<&'static str> {
        let missing = f64::from(bits::count(&calls.incomplete)) / calls.samples as f64;
        if missing > self.max_missing {
            return Some("over --max-missing");
        }
        (self.min_maf > 0.0 && frequencies(calls)[1] < self.min_maf).then_some("under --min-maf")
    }
}

/// Of the counted alleles, and of the rarer side.
fn frequencies(calls: &Calls) -> [f64; 2] {
    let (copies, alleles) = (bits::count(&calls.counted), bits::count(&calls.called));
    [copies, copies.min(alleles - copies)]
        .map(|copies| f64::from(copies) / f64::from(alleles.max(1)))
}

pub struct Panel {
    pub file: VariantFile,
    packer: Packer,
    pub unusable_calls: u64,
}

impl Panel {
    /// Variants get their cells of `table`, or without one their identities.
    pub fn new(
        file: VariantFile,
        estimator: Estimator,
        filters: Filters,
        table: Option<Arc<Table>>,
    ) -> Self {
        Self { file, packer: Packer { estimator, filters, table, screen: None }, unusable_calls: 0 }
    }

    pub fn use_estimator(&mut self, estimator: Estimator) {
        self.packer.estimator = estimator;
    }

    pub fn screen(&mut self, partners: Partners) {
        self.packer.screen = Some(Arc::new(partners));
    }

    /// Passes on the entries in the regions, or all if there are none, with the share of the file
    /// that has been read.
    pub async fn read(
        &mut self,
        engine: &Engine<'_>,
        regions: Vec<Region>,
        mut consume: impl AsyncFnMut(Vec<Entry>, Option<f64>) -> Result<()>,
    ) -> Result<()> {
        let go_on = async |entries, read| consume(entries, read).await.map(ControlFlow::Continue);
        self.read_while(engine, regions, go_on).await
    }

    pub async fn read_while(
        &mut self,
        engine: &Engine<'_>,
        regions: Vec<Region>,
        mut consume: impl AsyncFnMut(Vec<Entry>, Option<f64>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let selection = Selection { regions, pass_only: self.packer.filters.pass_only };
        let unusable_calls = &mut self.unusable_calls;
        let sift = async |batch: Batch<Packed>| {
            let records = batch.records.into_iter();
            let entries = records.filter_map(|record| count(engine, record, unusable_calls));
            consume(entries.collect(), batch.fraction_read).await
        };
        self.file.read(engine, &selection, self.packer.clone(), sift).await
    }

    /// Before records that have been counted are read again.
    pub fn forget_counts(&mut self, engine: &Engine<'_>) {
        engine.report().records = Default::default();
        self.unusable_calls = 0;
    }

    pub fn warn_of_unusable_calls(&self, engine: &Engine<'_>) {
        let (calls, estimator) = (self.unusable_calls, self.packer.estimator);
        let why = if estimator == Estimator::Ml { "non-diploid call" } else { "unphased call" };
        engine.report().results.insert("callsTakenAsMissing", calls.into());
        if calls > 0 {
            let (name, calls) = (estimator.name(), counted(calls, why));
            let other = match estimator {
                Estimator::Ml => "haplotype takes haploids",
                _ => "dosage or ml needs no phase",
            };
            engine
                .warn(format!("the {name} estimator took {calls} as missing; --estimator {other}"));
        }
    }
}

fn count(engine: &Engine<'_>, record: Record<Packed>, unusable_calls: &mut u64) -> Option<Entry> {
    let Record { place, contig, position, centimorgans, content } = record;
    let records = &mut engine.report().records;
    match content {
        Content::Skipped(reason) | Content::Visited(Packed::Filtered(reason)) => {
            records.count_skipped(reason);
            None
        }
        Content::Visited(Packed::Passed { variant, identity, unusable }) => {
            match variant {
                Some(_) => records.count_used(),
                None => records.count_skipped("without variance"),
            }
            *unusable_calls += u64::from(unusable);
            Some(Entry { place, contig, position, centimorgans, identity, variant })
        }
    }
}

#[derive(Clone)]
struct Packer {
    estimator: Estimator,
    filters: Filters,
    table: Option<Arc<Table>>,
    screen: Option<Arc<Partners>>,
}

enum Packed {
    Filtered(&'static str),
    Passed { variant: Option<Arc<Variant>>, identity: Identity, unusable: u32 },
}

impl Visitor for Packer {
    type Item = Packed;

    fn screen(&self) -> Option<&dyn Screen> {
        Some(self.screen.as_deref()?)
    }

    fn visit(&self, site: &Site<'_>, calls: &Calls) -> Result<Packed> {
        if let Some(reason) = self.filters.refusal(calls) {
            return Ok(Packed::Filtered(reason));
        }
        let identity = match self.table {
            Some(_) => Identity::default(),
            None => Identity::new(site, calls.base_allele),
        };
        let variant = Genotypes::new(calls, self.estimator)?.map(|genotypes| {
            let (profile, [frequency, minor_frequency]) =
                (genotypes.profile(self.estimator), frequencies(calls));
            let labels = self.table.as_ref().map(|table| table.labels(site, calls.base_allele));
            let (labels, identity) = (labels.unwrap_or_default(), identity.clone());
            Arc::new(Variant { genotypes, profile, frequency, minor_frequency, labels, identity })
        });
        Ok(Packed::Passed { variant, identity, unusable: unusable_calls(calls, self.estimator) })
    }
}
