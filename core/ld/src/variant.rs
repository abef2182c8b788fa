//! A record of the input, and its variant as the kernels and the jobs use it.

use std::sync::Arc;

use seqlark_engine::error::Place;
use seqlark_formats::table::PrintedCells;

use super::{bounds::CountRange, genotypes::Genotypes, identity::Identity};

pub struct Variant {
    pub genotypes: Genotypes,
    pub count_range: CountRange,
    /// The frequency of the counted alleles among all that are called.
    pub frequency: f64,
    pub minor_frequency: f64,
    pub cells: VariantCells,
    pub identity: Identity,
    /// Its row among the annotations, if the job has any.
    pub annotation_row: u32,
}

impl Variant {
    /// This includes the variant's transposed copy in a tile.
    pub fn resident_bytes(&self) -> u64 {
        (2 * (self.genotypes.bytes() + size_of::<Self>())
            + self.genotypes.value_bytes()
            + self.cells.bytes()
            + self.identity.bytes()) as u64
    }
}

/// A record that passed the filters.
#[derive(Clone)]
pub struct PanelRecord {
    pub place: Option<Place>,
    pub contig: Arc<str>,
    pub position: u64,
    pub centimorgans: Option<f64>,
    /// This is false if the contig and position only say that its place is unknown.
    pub is_placed: bool,
    pub identity: Identity,
    /// This is `None` without variance. Such a record has no pairs, but counts in a window of
    /// variants.
    pub variant: Option<Arc<Variant>>,
}

/// A variant's cells in the table of pairs, printed once and copied into each of its rows.
#[derive(Default)]
pub struct VariantCells {
    pub site: PrintedCells,
    pub alleles: PrintedCells,
    /// The values are kept only if the output wants batches.
    pub values: Option<Box<SiteValues>>,
}

pub struct SiteValues {
    pub contig: String,
    pub position: u64,
    pub id: String,
    pub alleles: [String; 2],
}

impl VariantCells {
    fn bytes(&self) -> usize {
        let printed = self.site.bytes() + self.alleles.bytes();
        if self.values.is_some() { 2 * printed + size_of::<SiteValues>() } else { printed }
    }
}
