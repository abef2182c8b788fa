//! Finds the rows that share an ID or a position with a record.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
};

use seqlark_formats::{
    contig_names::{Numbering, bare_contig},
    summary_statistics::{ListedVariant, VariantList},
    variants::{VariantFiles, ids},
};

use crate::variant::PanelRecord;

pub struct RowIndex {
    hasher: RandomState,
    pub numbering: Numbering,
    /// This maps the hash of an ID or a locus to its last link. Links count from 1, and 0 ends a
    /// chain.
    chain_ends: HashMap<u64, u32>,
    /// Each link has a row and the link before it. A chain may hold rows of other keys with the
    /// same hash.
    links: Vec<(u32, u32)>,
}

/// How the contigs' numbers are read in a list and in a panel.
pub fn numbering(variants: &VariantList, panel: &VariantFiles) -> Numbering {
    let contigs = || (0..variants.len()).map(|row| variants.get(row).contig);
    let is_25 = |contig: &str| bare_contig(contig) == "25";
    let is_long_25 = |row: ListedVariant<'_>| {
        is_25(row.contig)
            && row.position.is_some_and(|at| Numbering::Human.common_name("25", at) == "X")
    };
    match Numbering::of(contigs()).with(Numbering::of(panel.contigs())) {
        Numbering::Plain => Numbering::Plain,
        _ if panel.contigs().any(is_25)
            && (0..variants.len()).any(|row| is_long_25(variants.get(row))) =>
        {
            Numbering::HumanExcept25
        }
        _ => Numbering::Human,
    }
}

impl RowIndex {
    pub fn new(variants: &VariantList, numbering: Numbering) -> Self {
        let chain_ends = HashMap::with_capacity(2 * variants.len());
        let mut index =
            Self { hasher: RandomState::new(), numbering, chain_ends, links: Vec::new() };
        for row in 0..variants.len() {
            let ListedVariant { id, contig, position, .. } = variants.get(row);
            let keys = [
                (!id.is_empty()).then(|| index.hash(id)),
                position.map(|at| index.hash((numbering.common_name(contig, at), at))),
            ];
            for key in keys.into_iter().flatten() {
                let before = index.chain_ends.insert(key, index.links.len() as u32 + 1);
                index.links.push((row as u32, before.unwrap_or(0)));
            }
        }
        index
    }

    fn hash(&self, key: impl Hash) -> u64 {
        self.hasher.hash_one(key)
    }

    /// The rows ascend, and may include a few others.
    pub fn rows_of(&self, record: &PanelRecord) -> Vec<usize> {
        let place = (self.numbering.common_name(&record.contig, record.position), record.position);
        let mut rows = Vec::new();
        for key in ids(record.identity.id())
            .map(|id| self.hash(id))
            .chain(record.is_placed.then(|| self.hash(place)))
        {
            let mut link = self.chain_ends.get(&key).copied().unwrap_or(0);
            while let Some(&(row, before)) =
                link.checked_sub(1).map(|link| &self.links[link as usize])
            {
                rows.push(row as usize);
                link = before;
            }
        }
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}
