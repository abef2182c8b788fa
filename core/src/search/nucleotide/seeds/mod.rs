//! The stage that finds the seeds in a range of the scanned side, and merges them into anchors.

pub mod join;
pub mod shape;
pub mod sites;
pub mod table;

use std::{ops::Range, sync::Arc};

use fearless_simd::Level;
use join::{Join, Passed};

use super::{
    Meeting,
    anchors::{self, Anchor},
};
use crate::{
    engine::{Kernel, Step},
    error::Result,
};

pub struct LookUp {
    /// A block in which more pass is split.
    pub most_seeds: usize,
}

#[derive(Clone)]
pub struct Block {
    pub meeting: Arc<Meeting>,
    pub join: Arc<Join>,
    pub positions: Range<usize>,
}

pub struct Anchored {
    pub block: Block,
    pub anchors: Vec<Anchor>,
    /// The seeds that were returned, that passed by their flanks, and that passed the gapless test.
    pub counts: [u64; 3],
}

impl LookUp {
    /// One position has no more seeds than the table has words.
    fn most_in(&self, block: &Block) -> usize {
        if block.positions.len() > 1 { self.most_seeds } else { usize::MAX }
    }

    fn done(&self, block: Block, passed: Option<Passed>) -> Step<Self> {
        let Some(Passed { returned, flanked, seeds }) = passed else {
            let (Range { start, end }, step) =
                (block.positions.clone(), block.positions.len().div_ceil(4));
            let quarters = (start..end).step_by(step).map(|start| start..end.min(start + step));
            return Step::Split(
                quarters.map(|positions| Block { positions, ..block.clone() }).collect(),
            );
        };
        let counts = [returned, flanked, seeds.len() as u64];
        let anchors = anchors::of_seeds(seeds, block.join.sides().map(|sites| &*sites.packed));
        Step::Done(Anchored { block, anchors, counts })
    }
}

impl Kernel for LookUp {
    type Block = Block;
    type Output = Anchored;
    const NAME: &'static str = "seeds";

    fn block_bytes(&self) -> usize {
        self.most_seeds * size_of::<Anchor>()
    }

    fn compute(&self, block: Block) -> Result<Step<Self>> {
        let passed = block.join.seeds(Level::new(), block.positions.clone(), self.most_in(&block));
        Ok(self.done(block, passed))
    }
}
