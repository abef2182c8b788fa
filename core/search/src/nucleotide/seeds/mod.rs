//! This stage finds the seeds in a range of the scanned side, and merges them into anchors.

pub mod gpu;
mod hash;
pub mod join;
mod scatter;
mod set;
pub mod shape;
pub mod sites;
pub mod table;
#[cfg(test)]
mod tests;

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use fearless_simd::Level;
use join::{Join, JoinResult, Scratch};
use seqlark_engine::{
    GpuKernel, Kernel, Step,
    error::{Code, Error, Result},
    gpu::Gpu,
};

use super::operands::Operands;

/// A block may take this much for each of its `max_seeds`.
const BYTES_PER_SEED: usize = 16;

pub struct LookUp {
    /// A block with more seeds is split.
    max_seeds: usize,
    /// Fresh memory would cost a page fault for every few hundred words.
    spare: Mutex<Vec<Scratch>>,
}

#[derive(Clone)]
pub struct SeedBlock {
    pub operands: Arc<Operands>,
    pub join: Arc<Join>,
    pub positions: Range<usize>,
}

impl LookUp {
    pub fn new(block_bytes: usize) -> Self {
        Self { max_seeds: block_bytes / BYTES_PER_SEED, spare: Mutex::default() }
    }

    /// One position has no more seeds than the table has words.
    fn max_seeds_in(&self, block: &SeedBlock) -> usize {
        if block.positions.len() > 1 { self.max_seeds } else { usize::MAX }
    }
}

fn done(block: SeedBlock, joined: Option<JoinResult>) -> Step<LookUp> {
    let Some(joined) = joined else {
        let (Range { start, end }, step) =
            (block.positions.clone(), block.positions.len().div_ceil(4));
        let quarters = (start..end).step_by(step).map(|start| start..end.min(start + step));
        return Step::Split(
            quarters.map(|positions| SeedBlock { positions, ..block.clone() }).collect(),
        );
    };
    Step::Done((block, joined))
}

impl Kernel for LookUp {
    type Block = SeedBlock;
    type Output = (SeedBlock, JoinResult);
    const NAME: &'static str = "seeds";

    fn block_bytes(&self) -> usize {
        BYTES_PER_SEED * self.max_seeds
    }

    fn compute(&self, block: SeedBlock) -> Result<Step<Self>> {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let joined = block.join.anchors(
            Level::new(),
            block.positions.clone(),
            self.max_seeds_in(&block),
            &mut scratch,
        );
        spare().push(scratch);
        Ok(done(block, joined))
    }
}

impl GpuKernel for LookUp {
    type Resources = gpu::Resources;
    type Packed = ();
    type Partial = Option<gpu::Passed>;

    async fn prepare(&self, gpu: &Gpu) -> Result<Self::Resources> {
        gpu::Resources::new(gpu).await
    }

    fn pack(&self, _: &[&Self::Block]) {}

    async fn dispatch(
        &self,
        gpu: &Gpu,
        resources: &mut Self::Resources,
        blocks: &[&SeedBlock],
        (): (),
    ) -> Result<Vec<Self::Partial>> {
        let mut partials = Vec::new();
        for block in blocks {
            let passed = resources
                .seeds(gpu, &block.join, block.positions.clone(), self.max_seeds_in(block))
                .await?;
            if passed.is_none() && block.positions.len() == 1 {
                return Err(Error::new(Code::Gpu, "one word has more seeds than a buffer holds"));
            }
            partials.push(passed);
        }
        Ok(partials)
    }

    fn finish(&self, block: SeedBlock, passed: Self::Partial) -> Result<Step<Self>> {
        let joined = passed.map(|passed| passed.merge(&block.join));
        Ok(done(block, joined))
    }
}
