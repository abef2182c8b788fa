//! Ranks the anchors' infinite repetitions by prefix doubling.
//!
//! An anchor's string is its key, up to the anchor of the next rotation, and then that anchor's
//! string. Each round sorts the anchors that still tie by the rank of the anchor that they jump to,
//! and doubles the jump. Anchors of one rank jump equally far over equal letters, so when a round
//! separates none, those that are left tie for ever.
//!
//! A record is four 32-bit fields: the rank, the rank that it jumps to, the jump, and the anchor.
//! A rank is the number of anchors known to be less.

use std::sync::Arc;

use seqlark_engine::{
    Blocks, Engine, Recipients,
    error::{Error, Result},
};

use super::{
    batch::{Batch, RANK_BITS, slabs, sort_each},
    division::{Division, ReceivedSlab, boxed},
    nodes::{Nodes, Update},
    text::Text,
};

/// An anchor takes one record and one node.
pub const BYTES_PER_ANCHOR: u64 = 24;
const BATCH_ANCHORS: usize = 1 << 17;
/// Between a sort and the next round, this stands in the second field of an anchor that still ties.
const TIES: u128 = 1 << 64;
/// Ties are put in the text's order a stretch at a time. Each batch is scattered among all the
/// stretches.
const MAX_STRETCHES: usize = 512;
const MIN_STRETCH_ANCHORS: usize = 1 << 14;

struct Ranked {
    records: Vec<u128>,
    has_separated: bool,
}

/// Gives the ranks of this process' own anchors.
pub async fn rank(engine: &Engine<'_>, text: &Arc<Text>) -> Result<Vec<u32>> {
    let (sizes, division) = (&text.sizes.anchors, text.division());
    let count = sizes.iter().map(|&size| size as usize).sum();
    let (nodes, size) = (Nodes::new(text.own_anchors()), engine.budget.scaled(BATCH_ANCHORS));
    let shared = Arc::clone(text);
    let gather = move |buckets| shared.anchor_records(buckets);
    let mut round = match division {
        Some(division) => {
            let own = division.slabs(engine, (sizes, size, 1), gather);
            boxed(sort_round(engine, size, own, ReceivedSlab::merge)).await?
        }
        None => sort_round(engine, size, Blocks::of(slabs(sizes, size, 1)), gather).await?,
    };
    let mut is_first_round = true;
    loop {
        let has_separated = round.iter().any(|ranked| ranked.has_separated);
        let batches = round.into_iter().map(|ranked| ranked.records).collect();
        let mut tied = publish(engine, division, &nodes, batches, size).await?;
        let own = (tied.iter().map(Vec::len).sum::<usize>(), has_separated);
        let all = if division.is_some() { engine.gather(Recipients::All, own)? } else { vec![own] };
        let left: usize = all.iter().map(|(left, _)| left).sum();
        if left == 0 || !all.iter().any(|&(_, has_separated)| has_separated) {
            return Ok(nodes.ranks());
        }
        engine.reporter.report().count("doubledAnchors", left as u64);
        engine.reporter.set_progress("ranking repeats", Some(1.0 - left as f64 / count as f64));
        if std::mem::take(&mut is_first_round) {
            tied = in_text_order(engine, tied, count, size).await?;
        }
        if let Some(division) = division {
            let jump_all = async |tied| {
                let mut jumped = Vec::new();
                for step in Division::steps(engine, tied, size)? {
                    jumped.extend(nodes.jump_divided(engine, division, step).await?);
                }
                Ok::<_, Error>(jumped)
            };
            tied = boxed(jump_all(tied)).await?;
        }
        // Alone, a batch jumps just before its sort, while it is in the cache.
        let local = division.is_none().then(|| nodes.clone());
        let jump = move |mut records: Vec<u128>| {
            local.iter().for_each(|nodes| nodes.jump(&mut records));
            Batch { records, ordered_bits: RANK_BITS, first: 0 }
        };
        round = sort_round(engine, size, Blocks::of(tied), jump).await?;
    }
}

async fn sort_round<Entry: Send + 'static>(
    engine: &Engine<'_>,
    size: usize,
    plan: Blocks<'_, Entry>,
    gather: impl Fn(Entry) -> Batch + Send + Sync + 'static,
) -> Result<Vec<Ranked>> {
    let mut round = Vec::new();
    let keep = async |ranked| {
        round.push(ranked);
        Ok(())
    };
    sort_each(engine, size, plan, gather, rerank, keep).await?;
    Ok(round)
}

/// Gives each of a sorted batch's anchors its rank.
fn rerank(Batch { mut records, ordered_bits, first }: Batch) -> Ranked {
    let is_first_round = ordered_bits != RANK_BITS;
    let (mut has_separated, mut old_start, mut start) = (is_first_round, 0, 0);
    let mut previous = records.first().map_or(0, |&record| !(record >> 64) as u64);
    for place in 0..records.len() {
        let key = (records[place] >> 64) as u64;
        let (was_tied, is_tied) = (key >> 32 == previous >> 32, key == previous);
        old_start = if was_tied { old_start } else { place };
        start = if is_tied { start } else { place };
        has_separated |= was_tied & !is_tied;
        let rank = match is_first_round {
            true => first + start as u32,
            false => (key >> 32) as u32 + (start - old_start) as u32,
        };
        let ties = is_tied | records.get(place + 1).is_some_and(|next| (next >> 64) as u64 == key);
        records[place] =
            u128::from(rank) << 96 | (u128::from(ties) * TIES) | u128::from(records[place] as u64);
        previous = key;
    }
    Ranked { records, has_separated }
}

/// Stores a round's ranks and jumps, and gives the anchors that still tie, in batches of about `size`.
async fn publish(
    engine: &Engine<'_>,
    division: Option<&Division>,
    nodes: &Nodes,
    batches: Vec<Vec<u128>>,
    size: usize,
) -> Result<Vec<Vec<u128>>> {
    let steps = match division {
        Some(_) => Division::steps(engine, batches, size)?,
        None => vec![batches],
    };
    let mut tied = Vec::new();
    for batches in steps {
        let (owners, own) = (division.cloned(), nodes.clone());
        let publish = move |mut records: Vec<u128>| {
            let updates = keep_ties(&mut records);
            let routed =
                owners.as_ref().map(|all| all.route(updates.iter().copied(), |one| one[0]));
            if routed.is_none() {
                own.store(&updates);
            }
            Ok((routed, records))
        };
        let block_bytes = size * size_of::<Update>();
        let mut stage = engine.stage("split", block_bytes, Blocks::of(batches), publish);
        let mut outgoing = Vec::new();
        while let Some((routed, records)) = stage.next().await? {
            add_to_batches(&mut tied, records, size / 4);
            outgoing.extend(routed);
        }
        if let Some(division) = division {
            boxed(nodes.store_divided(engine, division, outgoing)).await?;
        }
    }
    Ok(tied)
}

/// Leaves only the records that tie, and gives the updates of all.
fn keep_ties(records: &mut Vec<u128>) -> Vec<Update> {
    let (mut updates, mut kept) = (vec![[0; 3]; records.len()], 0);
    for (place, update) in updates.iter_mut().enumerate() {
        let record = records[place];
        *update = [record as u32, (record >> 32) as u32, (record >> 96) as u32];
        records[kept] = record;
        kept += usize::from(record & TIES != 0);
    }
    records.truncate(kept);
    records.shrink_to_fit();
    updates
}

/// Orders the groups of ties by where their first anchors lie. The others then follow
/// along related genomes, so that the rounds read and write nodes that are in the cache.
async fn in_text_order(
    engine: &Engine<'_>,
    tied: Vec<Vec<u128>>,
    anchors: usize,
    size: usize,
) -> Result<Vec<Vec<u128>>> {
    let width = engine.budget.scaled(MIN_STRETCH_ANCHORS).max(anchors.div_ceil(MAX_STRETCHES));
    let count = anchors.div_ceil(width);
    let scatter = move |records: Vec<u128>| {
        let mut sizes = vec![0; count];
        groups(&records).for_each(|group| sizes[first_anchor(group) / width] += group.len());
        let mut parts: Vec<_> = sizes.into_iter().map(Vec::with_capacity).collect();
        for group in groups(&records) {
            parts[first_anchor(group) / width].extend_from_slice(group);
        }
        Ok(parts)
    };
    let mut stretches = vec![Vec::new(); count];
    let mut stage = engine.stage("deal", 2 * size * size_of::<u128>(), Blocks::of(tied), scatter);
    while let Some(parts) = stage.next().await? {
        let filled = stretches.iter_mut().zip(parts).filter(|(_, part)| !part.is_empty());
        filled.for_each(|(stretch, part)| stretch.push(part));
    }
    let order = move |parts: Vec<Vec<u128>>| {
        let mut groups: Vec<_> = parts.iter().flat_map(|part| groups(part)).collect();
        groups.sort_unstable_by_key(|group| first_anchor(group));
        let mut batches = Vec::new();
        groups.into_iter().for_each(|group| add_to_batches(&mut batches, group, size / 4));
        Ok(batches)
    };
    // The groups of close relatives all begin in the first genome, so some stretches are far fuller
    // than others.
    let fullest = stretches.iter().map(|parts| parts.iter().map(Vec::len).sum()).max().unwrap_or(0);
    let mut batches = Vec::new();
    let mut stage =
        engine.stage("order", fullest * size_of::<u128>(), Blocks::of(stretches), order);
    while let Some(more) = stage.next().await? {
        more.into_iter().for_each(|records| add_to_batches(&mut batches, records, size / 4));
    }
    Ok(batches)
}

fn groups(records: &[u128]) -> impl Iterator<Item = &[u128]> {
    records.chunk_by(|a, b| a >> 96 == b >> 96)
}

fn first_anchor(group: &[u128]) -> usize {
    group[0] as u32 as usize
}

/// Joins small batches, up to `size`.
fn add_to_batches(
    batches: &mut Vec<Vec<u128>>,
    records: impl AsRef<[u128]> + Into<Vec<u128>>,
    size: usize,
) {
    match batches.last_mut().filter(|last| last.len() + records.as_ref().len() <= size) {
        Some(last) => last.extend_from_slice(records.as_ref()),
        None => batches.push(records.into()),
    }
}
