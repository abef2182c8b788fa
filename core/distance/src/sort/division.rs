//! Divides one sort among MPI processes.
//!
//! Each process packs a range of the chunks, and holds the nodes of their anchors. It also sorts a
//! range of the buckets. Records, ranks and jumps go straight to the process that needs them, so
//! none handles more than its share. All processes make these calls together.

use std::{ops::Range, sync::Arc};

use bytemuck::Pod;
use seqlark_engine::{Blocks, Engine, Recipients, error::Result, io::LocalFuture, part_of};

use super::{
    batch::{Batch, slabs},
    chunk::BUCKET_BITS,
};

/// A process gets about this many records in one exchange at most, and a slab has an eighth of it.
const MAX_EXCHANGED: usize = 1 << 25;
/// Each process sorts at least this many slabs, so that their shares come out even.
const MIN_SLABS: usize = 8;

/// Says which process holds each anchor.
#[derive(Clone)]
pub struct Division {
    /// This has the first anchor of each process.
    pub first_anchors: Arc<[u32]>,
}

/// The records of some buckets, as each process has sent them among those of other buckets.
pub struct ReceivedSlab {
    buckets: Range<usize>,
    first: u32,
    parts: Arc<Vec<Vec<u128>>>,
}

impl Division {
    fn processes(&self) -> usize {
        self.first_anchors.len()
    }

    pub fn owner(&self, anchor: u32) -> usize {
        self.first_anchors.partition_point(|&first| first <= anchor) - 1
    }

    /// Groups items by the process that holds their anchor, and keeps their order.
    pub fn route<T>(
        &self,
        items: impl ExactSizeIterator<Item = T>,
        anchor: impl Fn(&T) -> u32,
    ) -> Vec<Vec<T>> {
        let share = items.len() / self.processes();
        let mut parts = Vec::from_iter((0..self.processes()).map(|_| Vec::with_capacity(share)));
        items.for_each(|item| parts[self.owner(anchor(&item))].push(item));
        parts
    }

    /// Sends the parts of several routed batches, and gives what each process has sent here.
    pub fn exchange<T: Pod>(
        &self,
        engine: &Engine<'_>,
        routed: impl IntoIterator<Item = Vec<Vec<T>>>,
    ) -> Result<Vec<Vec<T>>> {
        let mut outgoing = vec![Vec::new(); self.processes()];
        for parts in routed {
            outgoing.iter_mut().zip(parts).for_each(|(all, part)| all.extend(part));
        }
        engine.exchange(outgoing)
    }

    /// Groups batches of up to `size` records into as many exchanges as every other process makes.
    pub fn steps(
        engine: &Engine<'_>,
        batches: Vec<Vec<u128>>,
        size: usize,
    ) -> Result<Vec<Vec<Vec<u128>>>> {
        let (mut steps, mut held) = (vec![Vec::new()], 0);
        for batch in batches {
            if held >= MAX_EXCHANGED.min(8 * size * engine.threads()) {
                steps.push(Vec::new());
                held = 0;
            }
            held += batch.len();
            steps.last_mut().expect("there is a first step").push(batch);
        }
        let most = engine.gather(Recipients::All, steps.len())?.into_iter().max();
        steps.resize(most.unwrap_or(0), Vec::new());
        Ok(steps)
    }

    /// Gives this process' share of the slabs, in order. `sizes` are those of the buckets in all
    /// processes together, and `make` gives this one's records of some buckets.
    pub fn slabs<'e>(
        &'e self,
        engine: &'e Engine<'e>,
        (sizes, size, grain): (&'e [u32], usize, usize),
        make: impl Fn(Range<usize>) -> Batch + Clone + Send + Sync + 'static,
    ) -> Blocks<'e, ReceivedSlab> {
        Blocks::new(async move |sender| {
            let (all, processes) = (before(sizes, sizes.len()) as usize, self.processes());
            let size = size.min(MAX_EXCHANGED / 8).min(all.div_ceil(MIN_SLABS * processes)).max(1);
            let affordable = MAX_EXCHANGED.min(engine.budget.max_block_bytes() / size_of::<u128>());
            // The processes may differ in memory and threads, but must have one plan.
            let wishes = [size, engine.threads().min(affordable / size).max(1)];
            let wishes = engine.gather(Recipients::All, wishes)?;
            let [size, together] =
                [0, 1].map(|kind| wishes.iter().map(|wish| wish[kind]).min().unwrap_or(1));
            let plan = slabs(sizes, size, grain);
            let share = |process: u64| {
                let own = part_of(&(0..plan.len() as u64), process..process + 1, processes as u64);
                &plan[own.start as usize..own.end as usize]
            };
            let shares = Vec::from_iter((0..processes as u64).map(share));
            let steps = plan.len().div_ceil(processes).div_ceil(together);
            let mut own = plan[engine.own_share(plan.len())].chunks(together);
            for step in 0..steps {
                engine.reporter.set_progress("sorting", Some(step as f64 / steps as f64));
                let wanted = shares.iter().enumerate().flat_map(|(process, share)| {
                    let slabs = share.iter().skip(step * together).take(together);
                    slabs.map(move |buckets| (process, buckets.clone()))
                });
                let make = make.clone();
                let records = move |(process, buckets)| Ok((process, make(buckets).records));
                let (bytes, wanted) = (size * size_of::<u128>() / processes, Blocks::of(wanted));
                let mut stage = engine.stage("gather", bytes, wanted, records);
                let mut outgoing = vec![Vec::new(); processes];
                while let Some((process, mut records)) = stage.next().await? {
                    match outgoing[process].is_empty() {
                        true => outgoing[process] = records,
                        false => outgoing[process].append(&mut records),
                    }
                }
                let parts = Arc::new(engine.exchange(outgoing)?);
                for buckets in own.next().unwrap_or_default() {
                    let (first, parts) = (before(sizes, buckets.start), Arc::clone(&parts));
                    sender.send(ReceivedSlab { buckets: buckets.clone(), first, parts }).await;
                }
            }
            Ok(())
        })
    }
}

/// Hides a step of a divided sort behind a pointer, so that WebAssembly is built without its code.
pub fn boxed<'a, T>(step: impl Future<Output = T> + 'a) -> LocalFuture<'a, T> {
    Box::pin(step)
}

fn before(sizes: &[u32], bucket: usize) -> u32 {
    sizes[..bucket].iter().sum()
}

impl ReceivedSlab {
    /// Brings each bucket's records together.
    pub fn merge(self) -> Batch {
        let bucket = |record: &u128| (record >> (128 - BUCKET_BITS)) as usize;
        let start = |part: &[u128], first| part.partition_point(|record| bucket(record) < first);
        let Range { start: first, end } = self.buckets;
        let own = self.parts.iter().map(|part| &part[start(part, first)..start(part, end)]);
        let mut parts = Vec::from_iter(own);
        let mut records = Vec::with_capacity(parts.iter().map(|part| part.len()).sum());
        for next in first + 1..=end {
            for part in &mut parts {
                let (own, later) = part.split_at(start(part, next));
                records.extend_from_slice(own);
                *part = later;
            }
        }
        Batch { records, ordered_bits: BUCKET_BITS, first: self.first }
    }
}
