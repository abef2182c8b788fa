//! Lays the rows of several blocks out as one matrix, so that a tile takes one dispatch for them all.

use std::{collections::HashMap, ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch};
use seqlark_shaders::ld_candidates::{GROUP_SIDE, Row, STEP_WORDS};

use super::dosage;
use crate::{
    block::{BlockRow, PairBlock},
    bounds::{Limits, Threshold},
    genotypes::Genotypes,
    tile::Tile,
};

/// Blocks are joined while their matrix has at most this many words.
const MAX_JOINED_WORDS: usize = 4 << 20;

/// Holds the rows of some neighbouring blocks of a claim.
pub struct JoinedBlocks {
    pub blocks: Range<usize>,
    pub rows: PackedRows,
}

pub enum PackedRows {
    Calls {
        matrix: BitMatrix<Vec<u64>>,
        rows: Vec<Row>,
        products: Vec<TileProduct>,
        /// They are by product, class of rows and strip.
        limits: Vec<[u32; 2]>,
    },
    Dosages(Vec<dosage::gpu::PackedPart>),
}

/// Pairs a tile with a range of the rows.
pub struct TileProduct {
    pub tile: Arc<Tile>,
    pub rows: Range<usize>,
    pub first_limit: usize,
}

/// Variants by level and word, padded with zeros to whole workgroups and steps.
pub struct BitMatrix<Bits> {
    pub bits: Bits,
    pub levels: u32,
    pub steps: u32,
    pub groups: u32,
}

impl BitMatrix<Vec<u64>> {
    pub fn new(variants: &[&Genotypes]) -> Self {
        let [levels, words] = extent(variants.iter().copied());
        let (steps, groups) = (words.div_ceil(STEP_WORDS), variants.len().div_ceil(GROUP_SIDE));
        let mut bits = vec![0u64; groups * GROUP_SIDE * levels * steps * STEP_WORDS];
        let planes =
            variants.iter().flat_map(|variant| (0..levels).map(|level| variant.level(level)));
        for (padded, plane) in bits.chunks_mut(steps * STEP_WORDS).zip(planes) {
            padded[..plane.len()].copy_from_slice(plane);
        }
        let [levels, steps, groups] = [levels, steps, groups].map(|count| count as u32);
        Self { bits, levels, steps, groups }
    }
}

/// Gives the most levels and the most words.
fn extent<'a>(variants: impl Iterator<Item = &'a Genotypes>) -> [usize; 2] {
    variants.fold([1, 1], |[levels, words], variant| {
        [levels.max(variant.levels), words.max(variant.called_units.words)]
    })
}

/// A block of one row stays alone, since it cannot be split if the output is too small.
pub fn pack(threshold: Threshold, blocks: &[&PairBlock]) -> Vec<JoinedBlocks> {
    let shapes = Vec::from_iter(blocks.iter().map(|block| {
        let extent = extent(block.rows.iter().map(|row| &row.variant.genotypes));
        (block.rows.len() > 1 && !block.has_imputed()).then_some((block.task, extent))
    }));
    let (mut all, mut start) = (Vec::new(), 0);
    while start < blocks.len() {
        let (mut end, mut count) = (start + 1, blocks[start].rows.len());
        while let Some((_, [levels, words])) = shapes[start]
            && shapes.get(end) == Some(&shapes[start])
            && (count + blocks[end].rows.len()) * levels * words <= MAX_JOINED_WORDS
        {
            (end, count) = (end + 1, count + blocks[end].rows.len());
        }
        let rows = match blocks[start].has_imputed() {
            true => PackedRows::Dosages(dosage::gpu::pack_rows(threshold, blocks[start])),
            false => pack_calls(threshold, &blocks[start..end]),
        };
        all.push(JoinedBlocks { blocks: start..end, rows });
        start = end;
    }
    all
}

fn pack_calls(threshold: Threshold, blocks: &[&PairBlock]) -> PackedRows {
    let all = Vec::from_iter(blocks.iter().flat_map(|block| &block.rows));
    let matrix = BitMatrix::new(&Vec::from_iter(all.iter().map(|row| &row.variant.genotypes)));
    let (mut rows, classes) = classify(&all);
    let (mut products, mut start) = (Vec::<TileProduct>::new(), 0);
    for block in blocks {
        let own = start..start + block.rows.len();
        for tile in &block.tiles {
            match products.iter_mut().find(|product| Arc::ptr_eq(&product.tile, tile)) {
                Some(product) => product.rows.end = own.end,
                None => {
                    let (tile, rows) = (Arc::clone(tile), own.clone());
                    products.push(TileProduct { tile, rows, first_limit: 0 });
                }
            }
        }
        start = own.end;
    }
    let mut found = Vec::new();
    for TileProduct { tile, rows: range, first_limit } in &mut products {
        let mut members = vec![None; classes];
        for (&row, packed) in all[range.clone()].iter().zip(&rows[range.clone()]) {
            if row.partners.start.max(tile.first) < row.partners.end.min(tile.end()) {
                members[packed.limits as usize] = Some(row);
            }
        }
        *first_limit = found.len();
        dispatch!(Level::new(), simd => for member in members {
            match member {
                Some(row) => row.push_limits(simd, threshold, tile, &mut found),
                None => found.resize(found.len() + tile.strips.len(), Limits::NONE),
            }
        });
    }
    let limits = found.iter().map(|limits| [limits.below, limits.from]).collect();
    rows.resize(matrix.groups as usize * GROUP_SIDE, Row::default());
    PackedRows::Calls { matrix, rows, products, limits }
}

/// Rows with equal counts and no missing calls have the same limits, and so form a class. This also
/// gives the number of classes.
fn classify(all: &[&BlockRow]) -> (Vec<Row>, usize) {
    let mut classes = HashMap::new();
    let rows = all.iter().enumerate().map(|(place, row)| {
        let called_units = &row.variant.genotypes.called_units;
        let incomplete = (!called_units.has_all()).then_some(place);
        let (key, next) = ((row.variant.count_range.key(), incomplete), classes.len() as u32);
        let limits = *classes.entry(key).or_insert(next);
        Row { partners_start: row.partners.start, partners_end: row.partners.end, limits }
    });
    (rows.collect(), classes.len())
}
