//! Finds and filters seeds on the GPU (phases 2 and 3). The seeds stay on the device between the
//! two shaders, and those that pass are sorted and merged on the CPU.

use std::{ops::Range, rc::Rc, sync::Arc};

use bytemuck::Zeroable;
use seqlark_engine::{
    error::Result,
    gpu::{Buffer, Dispatch, Gpu, GrowingBuffer, Pipeline},
};
use seqlark_shaders::{
    dna_look_up::{self as look_up, Counts},
    dna_seed_filter as filter,
};

use super::{
    join::{Join, JoinResult},
    set::{Seed, SeedSet},
    shape::{FLANK, WINDOW_BEFORE},
    table::{Subtable, Table},
};
use crate::nucleotide::packed::Packed;

const _: () = assert!(look_up::FLANK == FLANK && filter::WINDOW_BEFORE == WINDOW_BEFORE);

/// At most this many seeds pass between the shaders, so that they fit one dispatch and one binding.
const MAX_FLANKED: usize = 65_535 * filter::GROUP;
const SEED_BYTES: usize = 8;

pub struct Resources {
    pipelines: [Pipeline; 2],
    /// A section of the table has this many words, unless one subtable has more.
    pub section_words: usize,
    flanked: GrowingBuffer,
    passed: GrowingBuffer,
}

/// Holds the seeds that passed both shaders, before they are merged.
pub struct Passed {
    counts: Counts,
    seeds: Vec<[u32; 2]>,
}

impl Passed {
    pub fn merge(self, join: &Join) -> JoinResult {
        let mut set = SeedSet::default();
        for some in self.seeds.chunks(1024) {
            set.extend(&Vec::from_iter(some.iter().copied().map(Seed::new)));
        }
        JoinResult {
            returned: u64::from(self.counts.returned_high) << 32
                | u64::from(self.counts.returned_low),
            flanked: self.counts.flanked.into(),
            anchors: set.anchors(join.sides().map(|sites| &*sites.packed), |_| true),
        }
    }
}

pub fn upload_planes(gpu: &Gpu, packed: &Arc<Packed>) -> Result<Rc<Buffer>> {
    gpu.resident(packed, |packed| gpu.upload(&packed.words))
}

/// Gives the buffers of starts, flanks and positions.
fn upload_section(gpu: &Gpu, subtables: &[Subtable]) -> Result<[Buffer; 3]> {
    let (mut starts, mut flanks, mut positions) = (vec![0], Vec::new(), Vec::<u32>::new());
    for subtable in subtables {
        starts.extend(subtable.starts[1..].iter().map(|start| positions.len() as u32 + start));
        flanks.extend_from_slice(&subtable.flanks[..subtable.positions.len()]);
        positions.extend(&subtable.positions);
    }
    Ok([gpu.upload(&starts)?, gpu.upload(&flanks)?, gpu.upload(&positions)?])
}

impl Resources {
    pub async fn new(gpu: &Gpu) -> Result<Self> {
        let pipelines =
            gpu.checked(|| Ok([look_up::SHADER, filter::SHADER].map(|s| gpu.pipeline(&s)))).await?;
        let (flanked, passed) = Default::default();
        Ok(Self { pipelines, section_words: 1 << 24, flanked, passed })
    }

    /// Returns `None` if more than `limit` seeds pass, or if far more have similar flanks.
    pub async fn seeds(
        &mut self,
        gpu: &Gpu,
        join: &Join,
        positions: Range<usize>,
        limit: usize,
    ) -> Result<Option<Passed>> {
        let capacity = positions.len().saturating_mul(join.table.longest_bucket);
        let capacity = capacity.min(limit.saturating_mul(4)).min(MAX_FLANKED);
        let on_device = gpu.checked(|| gpu.upload(&[Counts::zeroed()])).await?;
        let (mut counts, mut rounds) = (Counts::zeroed(), 0..1);
        while !rounds.is_empty() && counts.overflows == 0 {
            gpu.checked(|| {
                self.look_up(gpu, join, &positions, rounds.clone(), capacity, &on_device)
            })
            .await?;
            counts = gpu.read(&[(&on_device, 0..size_of::<Counts>() as u64)]).await?[0];
            rounds = rounds.end..counts.longest_bucket.div_ceil(look_up::ROUND_ENTRIES as u32);
        }
        if counts.overflows > 0 {
            return Ok(None);
        }
        let capacity = limit.min(counts.flanked as usize);
        let count = gpu.checked(|| self.filter(gpu, join, counts.flanked, capacity)).await?;
        let count = gpu.read::<u32>(&[(&count, 0..4)]).await?[0] as usize;
        if count > capacity {
            return Ok(None);
        }
        let seeds =
            gpu.read(&[(self.passed.at_least(gpu, 0)?, 0..(count * SEED_BYTES) as u64)]).await?;
        Ok(Some(Passed { counts, seeds }))
    }

    fn look_up(
        &mut self,
        gpu: &Gpu,
        join: &Join,
        positions: &Range<usize>,
        rounds: Range<u32>,
        capacity: usize,
        counts: &Buffer,
    ) -> Result<()> {
        let (Table { layout, subtables, .. }, shape) = (&*join.table, join.scanned.shape);
        let largest =
            subtables.iter().map(|subtable| subtable.flanks.len().max(subtable.starts.len())).max();
        let section_subtables =
            1 << (self.section_words / largest.unwrap_or(1)).clamp(1, subtables.len()).ilog2();
        let sections = gpu.resident(&join.table, |table| {
            let sections = table
                .subtables
                .chunks(section_subtables)
                .map(|subtables| upload_section(gpu, subtables));
            sections.collect::<Result<Vec<_>>>()
        })?;
        let scanned = &*upload_planes(gpu, &join.scanned.packed)?;
        let sites = &*gpu.resident(&join.scanned, |sites| gpu.upload(&sites.bits))?;
        let flanked = self.flanked.at_least(gpu, capacity * SEED_BYTES)?;
        let buckets = (section_subtables as u32) << (layout.bucket_bits - layout.subtable_bits);
        for round in rounds {
            for (section, [starts, flanks, entries]) in (0..).zip(&*sections) {
                let params = gpu.upload(&[look_up::Params {
                    start: positions.start as u32,
                    end: positions.end as u32,
                    care: shape.care,
                    span: shape.span() as u32,
                    moved: join.scanned.hasher.moved,
                    multiplier: join.scanned.hasher.multiplier,
                    bucket_shift: 32 - layout.bucket_bits,
                    first_bucket: section * buckets,
                    buckets,
                    flank_mismatches: shape.flank_mismatches,
                    round,
                    capacity: capacity as u32,
                }])?;
                let buffers = &[&params, scanned, sites, starts, flanks, entries, counts, flanked];
                let workgroups = [positions.len().div_ceil(look_up::GROUP) as u32, 1];
                gpu.submit(&self.pipelines[0], &Dispatch { buffers, workgroups });
            }
        }
        Ok(())
    }

    /// Gives the buffer that counts the seeds that pass.
    fn filter(&mut self, gpu: &Gpu, join: &Join, count: u32, capacity: usize) -> Result<Buffer> {
        let ([queries, subjects], shape) = (join.sides(), join.scanned.shape);
        let (queries, subjects) =
            (&*upload_planes(gpu, &queries.packed)?, &*upload_planes(gpu, &subjects.packed)?);
        let in_words = |gains: &[u8]| bytemuck::pod_collect_to_vec::<u8, u32>(gains);
        let gains = &*gpu.resident(&join.min_gains, |gains| gpu.upload(&in_words(gains)))?;
        let params = gpu.upload(&[filter::Params {
            count,
            care: shape.care,
            span: shape.span() as u32,
            scans_queries: join.scans_queries.into(),
            capacity: capacity as u32,
        }])?;
        let (flanked, passed) =
            (self.flanked.at_least(gpu, 0)?, self.passed.at_least(gpu, capacity * SEED_BYTES)?);
        let counter = gpu.buffer(4)?;
        let buffers = &[&params, queries, subjects, gains, flanked, &counter, passed];
        let workgroups = [count.div_ceil(filter::GROUP as u32).max(1), 1];
        gpu.submit(&self.pipelines[1], &Dispatch { buffers, workgroups });
        Ok(counter)
    }
}
