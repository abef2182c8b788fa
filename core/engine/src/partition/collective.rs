//! Steps that all processes take together, each on its own share of the data.
//!
//! Every process must make the same calls in the same order. In an ordinary run, and within a
//! partition, the process is alone and nothing is copied.

use std::{mem, ops::Range};

use bytemuck::Pod;
use serde::{Serialize, de::DeserializeOwned};
use web_time::Instant;

use super::{WorkQueue, part_of};
use crate::{
    Blocks, Engine,
    error::Result,
    io::scratch::{decode, encode},
};

/// One exchange of blocks holds about this much from all processes together. The allocator reuses
/// buffers of this size, whereas much larger ones would be fresh pages every time.
const EXCHANGE_BYTES: usize = 8 << 20;

/// Who gets what the processes send.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recipients {
    Coordinator,
    All,
}

impl Engine<'_> {
    /// WebAssembly has one process. Saying so here leaves the code for several out of the module.
    #[inline(always)]
    fn shared_queue(&self) -> Option<&dyn WorkQueue> {
        let queue = self.work_queue.filter(|_| !cfg!(target_family = "wasm"));
        queue.filter(|queue| queue.ranks() > 1 && !self.is_in_partition.get())
    }

    /// Whether other processes take these steps too.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.shared_queue().is_some()
    }

    /// Whether the processes may divide a step's data among them. Such a step cannot be resumed, so
    /// with checkpoints they may not.
    #[inline(always)]
    pub fn may_divide_data(&self) -> bool {
        self.shared_queue().is_some_and(|queue| !queue.keeps_checkpoints())
    }

    /// This process' range of so many equal items.
    pub fn own_share(&self, count: usize) -> Range<usize> {
        let (rank, ranks) =
            self.shared_queue().map_or((0, 1), |queue| (queue.rank() as u64, queue.ranks() as u64));
        let Range { start, end } = part_of(&(0..count as u64), rank..rank + 1, ranks);
        start as usize..end as usize
    }

    /// Does work that no other process repeats, and reports its time as busy.
    pub async fn as_own_share<T>(&self, work: impl Future<Output = T>) -> T {
        let (started, before) = (Instant::now(), self.rank_report.borrow().busy_seconds);
        let result = work.await;
        if self.is_shared() {
            self.rank_report.borrow_mut().busy_seconds = before + started.elapsed().as_secs_f64();
        }
        result
    }

    /// Gives each recipient every process' value, by rank, and any other process none.
    pub fn gather<T: Serialize + DeserializeOwned>(
        &self,
        to: Recipients,
        own: T,
    ) -> Result<Vec<T>> {
        let Some(queue) = self.shared_queue() else { return Ok(vec![own]) };
        queue.gather(to, encode(&own)?)?.iter().map(|bytes| decode(bytes)).collect()
    }

    /// Passes every process' value to the coordinator's `take`, by rank. It holds one at a time.
    pub fn gather_in_turn<T: Serialize + DeserializeOwned>(
        &self,
        own: T,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let Some(queue) = self.shared_queue() else { return take(own) };
        let mut own = Some(own);
        for rank in 0..queue.ranks() {
            let values =
                self.gather(Recipients::Coordinator, own.take_if(|_| rank == queue.rank()))?;
            values.into_iter().flatten().try_for_each(&mut take)?;
            self.gather(Recipients::All, ())?;
        }
        Ok(())
    }

    /// Sends one part to each process, and gives the part that each has sent here, by rank.
    pub fn exchange<T: Pod>(&self, mut parts: Vec<Vec<T>>) -> Result<Vec<Vec<T>>> {
        let Some(queue) = self.shared_queue() else { return Ok(parts) };
        let own = mem::take(&mut parts[queue.rank()]);
        let lengths = parts.iter().map(|part| size_of_val(&part[..])).collect();
        let bytes = Vec::from_iter(parts.iter().map(|part| bytemuck::cast_slice::<_, u8>(part)));
        let (lengths, bytes) = queue.exchange((lengths, bytes.concat()))?;
        let mut rest = &bytes[..];
        for (part, length) in parts.iter_mut().zip(lengths) {
            part.resize(length / size_of::<T>(), T::zeroed());
            bytemuck::cast_slice_mut(part).copy_from_slice(&rest[..length]);
            rest = &rest[length..];
        }
        parts[queue.rank()] = own;
        Ok(parts)
    }

    /// Gives the coordinator every process' blocks, in bounded memory. Those of one process keep
    /// their order. Every process must read to the end.
    pub fn gather_blocks<'e>(&'e self, mut own: Blocks<'e, Vec<u8>>) -> Blocks<'e, Vec<u8>> {
        let Some(queue) = self.shared_queue() else { return own };
        let quota = EXCHANGE_BYTES.min(self.budget.max_block_bytes()) / queue.ranks();
        let quota = self.budget.scaled(quota);
        Blocks::new(async move |sender| {
            loop {
                let (mut bytes, mut lengths) = (Vec::with_capacity(2 * quota), Vec::new());
                while bytes.len() < quota
                    && let Some(block) = self.as_own_share(own.next()).await.transpose()?
                {
                    bytes.extend_from_slice(&block);
                    lengths.push(block.len());
                }
                let all = self.gather(Recipients::All, (lengths, bytes.len() >= quota))?;
                for (bytes, (lengths, _)) in
                    queue.gather(Recipients::Coordinator, bytes)?.iter().zip(&all)
                {
                    let mut start = 0;
                    for length in lengths {
                        sender.send(bytes[start..start + length].to_vec()).await;
                        start += length;
                    }
                }
                if !all.iter().any(|&(_, may_have_more)| may_have_more) {
                    return Ok(());
                }
            }
        })
    }
}
