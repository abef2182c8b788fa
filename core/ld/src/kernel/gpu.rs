//! Feeds the WGSL kernel, which computes the dense product of some blocks' rows with each tile.

use std::cell::RefCell;

use seqlark_engine::{
    error::{Code, Error, Result},
    gpu::{Buffer, Dispatch, Gpu, GrowingBuffer, Pipeline},
};
use seqlark_shaders::ld_candidates::{self, Found, GROUP_SIDE, Params};

pub use super::gpu_rows::{JoinedBlocks, pack};
use super::{
    dosage,
    gpu_rows::{BitMatrix, PackedRows, TileProduct},
    transposed::STRIP_WIDTH,
};
use crate::{
    block::{Candidate, PairBlock},
    bounds::Threshold,
    tile::Tile,
};

const _: () = assert!(ld_candidates::STRIP_WIDTH == STRIP_WIDTH);

/// The shader's output starts with a counter of this size.
const COUNT_BYTES: u64 = 4;

/// This limits an invocation's steps over all pairs of levels. Each takes up to seven turns of a
/// loop, and llvmpipe silently stops its loops at 65,535.
const MAX_SOFTWARE_STEPS: u32 = 1 << 13;

/// Joined blocks have room for the candidates of at most this many.
const BLOCKS_PER_OUTPUT: usize = 4;

pub struct Resources {
    pipeline: Pipeline,
    /// Each run of joined blocks appends its candidates to one of these.
    outputs: RefCell<Vec<GrowingBuffer>>,
}

struct UploadedTile {
    matrix: BitMatrix<Buffer>,
    columns: Buffer,
}

impl Resources {
    pub async fn new(gpu: &Gpu) -> Result<Self> {
        let pipeline = gpu.checked(|| Ok(gpu.pipeline(&ld_candidates::SHADER))).await?;
        Ok(Self { pipeline, outputs: RefCell::default() })
    }
}

impl UploadedTile {
    fn new(gpu: &Gpu, tile: &Tile) -> Result<Self> {
        let members = || tile.strips.iter().flat_map(|strip| &strip.members);
        let genotypes = members().map(|&member| &tile.variants[usize::from(member)].genotypes);
        let matrix = BitMatrix::new(&genotypes.collect::<Vec<_>>()).upload(gpu)?;
        let mut columns: Vec<_> = members().map(|&member| tile.first + u32::from(member)).collect();
        columns.resize(columns.len().next_multiple_of(GROUP_SIDE), u32::MAX);
        Ok(Self { matrix, columns: gpu.upload(&columns)? })
    }
}

impl BitMatrix<Vec<u64>> {
    fn upload(self, gpu: &Gpu) -> Result<BitMatrix<Buffer>> {
        let Self { bits, levels, steps, groups } = self;
        Ok(BitMatrix { bits: gpu.upload(&bits)?, levels, steps, groups })
    }
}

/// Gives each block's candidates in no order, or `None` for a block of several rows if it or
/// those joined with it have far more than `capacity`.
pub async fn candidates(
    gpu: &Gpu,
    resources: &Resources,
    threshold: Threshold,
    blocks: &[&PairBlock],
    packed: Vec<JoinedBlocks>,
    capacity: usize,
) -> Result<Vec<Option<Vec<Candidate>>>> {
    let runs = Vec::from_iter(packed.iter().map(|joined| &blocks[joined.blocks.clone()]));
    let start = |(place, (blocks, joined)): (usize, (&&[&PairBlock], JoinedBlocks))| {
        let pairs: u64 = blocks.iter().map(|block| block.pairs()).sum();
        let capacity = (capacity * blocks.len().min(BLOCKS_PER_OUTPUT)) as u64;
        let capacity = if blocks[0].rows.len() == 1 { pairs } else { pairs.min(capacity) };
        let mut outputs = resources.outputs.borrow_mut();
        if place == outputs.len() {
            outputs.push(GrowingBuffer::default());
        }
        let output = outputs[place].with_zero_count(gpu, output_bytes(capacity))?;
        submit(gpu, resources, threshold, blocks[0], joined.rows, &output)
            .map(|()| (output, capacity))
    };
    let outputs: Vec<_> =
        gpu.checked(|| runs.iter().zip(packed).enumerate().map(start).collect()).await?;

    let counters: Vec<_> = outputs.iter().map(|(output, _)| (output, 0..COUNT_BYTES)).collect();
    let counts = gpu.read::<u32>(&counters).await?.into_iter().map(u64::from);
    let counts: Vec<_> = counts
        .zip(&outputs)
        .map(|(count, (_, capacity))| (count <= *capacity).then_some(count))
        .collect();
    let filled = |count: &Option<u64>| COUNT_BYTES..output_bytes(count.unwrap_or(0));
    let parts = outputs.iter().zip(&counts).map(|((output, _), count)| (output, filled(count)));
    let found = gpu.read::<Found>(&parts.collect::<Vec<_>>()).await?;

    let mut found = found.into_iter().map(|Found { row, column, products, high_products }| {
        Candidate { row, column, products: u64::from(high_products) << 32 | u64::from(products) }
    });
    let mut all = Vec::new();
    for (blocks, count) in runs.into_iter().zip(counts) {
        match count {
            Some(count) => all.extend(
                by_block(blocks, found.by_ref().take(count as usize)).into_iter().map(Some),
            ),
            None => all.resize(all.len() + blocks.len(), None),
        }
    }
    Ok(all)
}

/// The candidates' rows count through all the blocks.
fn by_block(blocks: &[&PairBlock], found: impl Iterator<Item = Candidate>) -> Vec<Vec<Candidate>> {
    let rows = blocks
        .iter()
        .enumerate()
        .flat_map(|(place, block)| (0..block.rows.len() as u32).map(move |row| (place, row)));
    let (rows, mut lists) = (Vec::from_iter(rows), vec![Vec::new(); blocks.len()]);
    for candidate in found {
        let (place, row) = rows[candidate.row as usize];
        lists[place].push(Candidate { row, ..candidate });
    }
    lists
}

fn output_bytes(candidates: u64) -> u64 {
    COUNT_BYTES + candidates * size_of::<Found>() as u64
}

/// Queues rows against each of their tiles, which append to `output`. Dosages are those of one `block`.
fn submit(
    gpu: &Gpu,
    resources: &Resources,
    threshold: Threshold,
    block: &PairBlock,
    rows: PackedRows,
    output: &Buffer,
) -> Result<()> {
    let (rows, partners, limits, products) = match rows {
        PackedRows::Dosages(rows) => {
            return dosage::gpu::submit(gpu, threshold, block, &rows, output);
        }
        PackedRows::Calls { matrix, rows, products, limits } => {
            (matrix.upload(gpu)?, gpu.upload(&rows)?, gpu.upload(&limits)?, products)
        }
    };
    for TileProduct { tile, rows: range, first_limit } in products {
        let UploadedTile { matrix, columns } =
            &*gpu.resident(&tile, |tile| UploadedTile::new(gpu, tile))?;
        let groups = (range.start / GROUP_SIDE) as u32..range.end.div_ceil(GROUP_SIDE) as u32;
        let steps = rows.levels * matrix.levels * rows.steps.min(matrix.steps);
        if steps > MAX_SOFTWARE_STEPS && !gpu.is_hardware() {
            let cause = "a software adapter cannot sum so many samples at this ploidy";
            return Err(Error::new(Code::Gpu, cause));
        }
        let params = Params {
            row_levels: rows.levels,
            row_steps: rows.steps,
            column_levels: matrix.levels,
            column_steps: matrix.steps,
            strips: tile.strips.len() as u32,
            first_limit: first_limit as u32,
            first_group: groups.start,
            first_column: tile.first,
            end_column: tile.end(),
        };
        let params = gpu.upload(&[params])?;
        let buffers = [&params, &rows.bits, &matrix.bits, &partners, columns, &limits, output];
        let workgroups = [matrix.groups, groups.len() as u32];
        gpu.submit(&resources.pipeline, &Dispatch { buffers: &buffers, workgroups });
    }
    Ok(())
}
