//! Holds each anchor's rank and jump between the rounds of prefix doubling. A round reads them all
//! before it writes any.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use seqlark_engine::{Blocks, Engine, error::Result, prefetch::prefetch};

use super::division::Division;

const PREFETCH_AHEAD: usize = 24;

/// A node has an anchor's rank in its high half, and its jump in the low.
#[derive(Clone)]
pub struct Nodes {
    own: Arc<[AtomicU64]>,
    first_anchor: u32,
}

/// An anchor, its jump and its rank.
pub type Update = [u32; 3];

/// Gives the anchor that a record jumps to.
fn target(record: u128) -> u32 {
    (record >> 32) as u32
}

/// Puts its target's rank and jump into a record.
fn jumped(record: u128, node: u64) -> u128 {
    record >> 96 << 96 | u128::from(node) << 32 | u128::from(record as u32)
}

impl Nodes {
    pub fn new(anchors: Range<u32>) -> Self {
        Self { first_anchor: anchors.start, own: anchors.map(|_| AtomicU64::new(0)).collect() }
    }

    pub fn ranks(&self) -> Vec<u32> {
        self.own.iter().map(|node| (node.load(Relaxed) >> 32) as u32).collect()
    }

    fn get(&self, anchor: u32) -> &AtomicU64 {
        &self.own[(anchor - self.first_anchor) as usize]
    }

    fn prefetch(&self, anchor: Option<u32>) {
        if let Some(anchor) = anchor {
            prefetch(&self.own, (anchor - self.first_anchor) as usize);
        }
    }

    pub fn store(&self, updates: &[Update]) {
        for (place, &[anchor, jump, rank]) in updates.iter().enumerate() {
            self.prefetch(updates.get(place + PREFETCH_AHEAD).map(|later| later[0]));
            self.get(anchor).store(u64::from(rank) << 32 | u64::from(jump), Relaxed);
        }
    }

    /// This process must hold every target.
    pub fn jump(&self, records: &mut [u128]) {
        for place in 0..records.len() {
            self.prefetch(records.get(place + PREFETCH_AHEAD).copied().map(target));
            records[place] = jumped(records[place], self.get(target(records[place])).load(Relaxed));
        }
    }

    /// Sends batches of updates to the processes that hold their anchors, and stores those that come.
    pub async fn store_divided(
        &self,
        engine: &Engine<'_>,
        division: &Division,
        routed: Vec<Vec<Vec<Update>>>,
    ) -> Result<()> {
        let (nodes, received) = (self.clone(), division.exchange(engine, routed)?);
        on_workers(engine, "rank", received, move |updates| nodes.store(&updates)).await.map(drop)
    }

    /// Does what [`Self::jump`] does, by asking the processes that hold the targets.
    pub async fn jump_divided(
        &self,
        engine: &Engine<'_>,
        division: &Division,
        batches: Vec<Vec<u128>>,
    ) -> Result<Vec<Vec<u128>>> {
        let owners = division.clone();
        let route = move |records: Vec<u128>| {
            let targets = owners.route(records.iter().copied().map(target), |&anchor| anchor);
            let counts = Vec::from_iter(targets.iter().map(Vec::len));
            (targets, (records, counts))
        };
        let routed = on_workers(engine, "route", batches, route).await?;
        let (targets, batches): (Vec<_>, Vec<_>) = routed.into_iter().unzip();
        let nodes = self.clone();
        let look_up = move |anchors: Vec<u32>| {
            Vec::from_iter(anchors.iter().map(|&anchor| nodes.get(anchor).load(Relaxed)))
        };
        let asked = division.exchange(engine, targets)?;
        let answers = Arc::new(engine.exchange(on_workers(engine, "jump", asked, look_up).await?)?);

        // Each process has answered in the order of the questions.
        let mut used = vec![0; answers.len()];
        let with_starts = |(records, counts): (Vec<u128>, Vec<usize>)| {
            let starts = used.clone();
            used.iter_mut().zip(counts).for_each(|(used, count)| *used += count);
            (records, starts)
        };
        let (batches, owners) = (batches.into_iter().map(with_starts).collect(), division.clone());
        let jump = move |(mut records, mut next): (Vec<u128>, Vec<usize>)| {
            for record in &mut records {
                let owner = owners.owner(target(*record));
                *record = jumped(*record, answers[owner][next[owner]]);
                next[owner] += 1;
            }
            records
        };
        on_workers(engine, "jump", batches, jump).await
    }
}

/// The blocks are in memory already, so they count for nothing in the stage's look-ahead.
async fn on_workers<Block: Send + 'static, Output: Send + 'static>(
    engine: &Engine<'_>,
    name: &'static str,
    blocks: Vec<Block>,
    compute: impl Fn(Block) -> Output + Send + Sync + 'static,
) -> Result<Vec<Output>> {
    let mut stage = engine.stage(name, 0, Blocks::of(blocks), move |block| Ok(compute(block)));
    let mut outputs = Vec::new();
    while let Some(output) = stage.next().await? {
        outputs.push(output);
    }
    Ok(outputs)
}
