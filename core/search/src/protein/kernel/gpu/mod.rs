//! Feeds the WGSL kernels, which score a query against a group of subjects in each workgroup.
//!
//! Products are packed into loads, which are what one dispatch can read. A load's tasks are cut
//! into batches that fit the scratch memory, and a batch runs in rounds, one dispatch each.

mod batch;
mod load;
mod subjects;

use seqlark_engine::{
    error::{Code, Error, Result},
    gpu::{Buffer, Dispatch, Gpu, GrowingBuffer, Pipeline},
};
use seqlark_formats::sequences::letters::PADDING;
use seqlark_shaders::{
    protein_gapless, protein_smith_waterman,
    protein_strips::{Found, LANES, Params},
};

use self::{batch::Batch, load::Load};
pub use self::{
    batch::{Limits, MAX_SUBJECT_LENGTH},
    load::Product,
    subjects::SubjectCache,
};
use super::{GAPLESS_CAP, Pair, SAMPLE_EVERY};
use crate::protein::scoring::Scoring;

/// No score reaches this, whatever the matrix.
const SCORE_BOUND: i32 = MAX_SUBJECT_LENGTH as i32 * (i8::MAX as i32 + 1);

const _: () = {
    assert!(protein_gapless::SAMPLE_EVERY == SAMPLE_EVERY);
    assert!(protein_gapless::CAP == GAPLESS_CAP as usize);
    assert!(SCORE_BOUND.leading_zeros() as usize >= protein_smith_waterman::DROP_BITS);
    assert!(PADDING == 0);
};

const LOAD_WORDS: usize = (64 << 20) / size_of::<u32>();

/// The shader's output starts with a counter of this size.
const COUNT_BYTES: u64 = 4;

#[derive(Clone, Copy)]
pub enum Recurrence {
    Gapless,
    SmithWaterman,
}

pub struct Resources {
    pipeline: Pipeline,
    params: Params,
    edge_bytes: usize,
    pub(super) limits: Limits,
    letters: GrowingBuffer,
    edges: GrowingBuffer,
    bests: GrowingBuffer,
    output: GrowingBuffer,
}

impl Resources {
    pub async fn new(gpu: &Gpu, recurrence: Recurrence, scoring: &Scoring) -> Result<Self> {
        // Drivers allow about two seconds, and a small integrated GPU must finish in that time.
        let (shader, edge_bytes, cells) = match recurrence {
            Recurrence::Gapless => (protein_gapless::SHADER, protein_gapless::EDGE_BYTES, 1 << 34),
            Recurrence::SmithWaterman => {
                (protein_smith_waterman::SHADER, protein_smith_waterman::EDGE_BYTES, 1 << 32)
            }
        };
        let limits = Limits {
            load_words: LOAD_WORDS,
            tasks: 1 << 15,
            edges: (128 << 20) / edge_bytes,
            cells,
            pairs: ((64 << 20) - COUNT_BYTES) / size_of::<Found>() as u64,
        };
        let pipeline = gpu.checked(|| Ok(gpu.pipeline(&shader))).await?;
        let (letters, edges, bests, output) = Default::default();
        Ok(Self {
            pipeline,
            params: params(scoring),
            edge_bytes,
            limits,
            letters,
            edges,
            bests,
            output,
        })
    }

    /// Queues a batch's rounds, which append to `output`.
    fn submit(&mut self, gpu: &Gpu, load: &Uploaded, batch: &Batch, output: &Buffer) -> Result<()> {
        let Uploaded { queries, groups, letters } = load;
        let tasks = gpu.upload(&batch.tasks)?;
        let edges = self.edges.at_least(gpu, batch.edges * self.edge_bytes)?;
        let bests = self.bests.at_least(gpu, batch.tasks.len() * LANES * size_of::<i32>())?;
        for (round, &workgroups) in (0..).zip(&batch.workgroups) {
            let rounds = batch.workgroups.len() as u32;
            let params = gpu.upload(&[Params { round, rounds, ..self.params }])?;
            let buffers = [&params, &tasks, queries, groups, letters, edges, bests, output];
            gpu.submit(
                &self.pipeline,
                &Dispatch { buffers: &buffers, workgroups: [workgroups, 1] },
            );
        }
        Ok(())
    }
}

fn params(scoring: &Scoring) -> Params {
    let mut scores = scoring.scores.map(|row| row.map(i32::from));
    // A query's padding carries a diagonal on to the next sampled row, and a subject's ends it.
    scores[usize::from(PADDING)].fill(0);
    scores.iter_mut().for_each(|row| row[usize::from(PADDING)] = -SCORE_BOUND);
    Params { round: 0, rounds: 1, gap_first: scoring.gap(1), gap_extend: scoring.extend, scores }
}

struct Uploaded {
    queries: Buffer,
    groups: Buffer,
    letters: Buffer,
}

impl Uploaded {
    fn new(gpu: &Gpu, load: &Load, letters: &mut GrowingBuffer) -> Result<Self> {
        let bytes = |words: usize| words * size_of::<u32>();
        let letters = letters.at_least(gpu, bytes(load.resident_words + load.letters.len()))?;
        let resident: Vec<_> =
            load.resident.iter().map(|subjects| subjects.on_device(gpu)).collect::<Result<_>>()?;
        let parts = resident.iter().zip(&load.resident);
        let parts = parts.map(|(buffer, subjects)| (&**buffer, 0..bytes(subjects.words) as u64));
        gpu.device.copy(&Vec::from_iter(parts), letters);
        let offset = bytes(load.resident_words) as u64;
        gpu.device.write(letters, offset, bytemuck::cast_slice(&load.letters));
        Ok(Self {
            queries: gpu.upload(&load.queries)?,
            groups: gpu.upload(&load.groups)?,
            letters: Buffer::clone(letters),
        })
    }
}

/// Batches append their pairs to this buffer. It can hold every pair that they score.
struct Output {
    buffer: Buffer,
    capacity: u64,
}

impl Output {
    async fn new(gpu: &Gpu, reused: &mut GrowingBuffer, capacity: u64) -> Result<Self> {
        let buffer = gpu.checked(|| reused.with_zero_count(gpu, Self::bytes(capacity))).await?;
        Ok(Self { buffer, capacity })
    }

    fn bytes(pairs: u64) -> u64 {
        COUNT_BYTES + pairs * size_of::<Found>() as u64
    }

    async fn read_into(self, gpu: &Gpu, pairs: &mut [Vec<Pair>]) -> Result<()> {
        let count = gpu.read::<u32>(&[(&self.buffer, 0..COUNT_BYTES)]).await?[0];
        if count > 0 {
            let filled = COUNT_BYTES..Self::bytes(count.into());
            for found in gpu.read::<Found>(&[(&self.buffer, filled)]).await? {
                let Found { product, query, subject, score } = found;
                pairs[product as usize].push(Pair { query, subject, score });
            }
        }
        Ok(())
    }
}

/// Products as the shaders read them.
pub struct Packed {
    products: usize,
    loads: Vec<Load>,
}

pub fn pack(products: &[Product<'_>], cache: &SubjectCache) -> Result<Packed> {
    pack_within(products, cache, LOAD_WORDS)
}

fn pack_within(
    products: &[Product<'_>],
    cache: &SubjectCache,
    load_words: usize,
) -> Result<Packed> {
    let mut subjects = products.iter().flat_map(|product| &product.subjects);
    if let Some(long) = subjects.find(|subject| subject.len() > MAX_SUBJECT_LENGTH) {
        let cause = format!(
            "a subject of {} letters is over the GPU kernel's limit of {MAX_SUBJECT_LENGTH}",
            long.len()
        );
        return Err(Error::new(Code::Gpu, cause));
    }
    Ok(Packed { products: products.len(), loads: load::loads(products, cache, load_words) })
}

pub async fn scores(
    gpu: &Gpu,
    resources: &mut Resources,
    products: &[Product<'_>],
) -> Result<Vec<Vec<Pair>>> {
    let packed = pack_within(products, &SubjectCache::default(), resources.limits.load_words)?;
    packed_scores(gpu, resources, packed).await
}

/// Returns, for each product, the pairs that reach their query's minimum score, in any order.
pub async fn packed_scores(
    gpu: &Gpu,
    resources: &mut Resources,
    packed: Packed,
) -> Result<Vec<Vec<Pair>>> {
    let limits = resources.limits;
    let mut pairs = vec![Vec::new(); packed.products];
    let mut pending: Option<Output> = None;
    for load in packed.loads {
        if let Some(output) = pending.take() {
            output.read_into(gpu, &mut pairs).await?;
        }
        let uploaded = gpu.checked(|| Uploaded::new(gpu, &load, &mut resources.letters)).await?;
        for batch in batch::batches(&load, limits) {
            if let Some(full) = pending.take_if(|output| output.capacity < batch.pairs) {
                full.read_into(gpu, &mut pairs).await?;
            }
            let mut output = match pending.take() {
                Some(output) => output,
                None => {
                    let capacity = load.pairs.min(limits.pairs).max(batch.pairs);
                    Output::new(gpu, &mut resources.output, capacity).await?
                }
            };
            gpu.checked(|| resources.submit(gpu, &uploaded, &batch, &output.buffer)).await?;
            output.capacity -= batch.pairs;
            pending = Some(output);
        }
    }
    if let Some(output) = pending {
        output.read_into(gpu, &mut pairs).await?;
    }
    Ok(pairs)
}
