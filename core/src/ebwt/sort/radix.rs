//! Sorts 128-bit records on the CPU, from their highest digit down.

/// Runs up to this long are left to insertion.
const SHORT: usize = 16;
const MOST_DIGIT_BITS: u32 = 14;

/// Sorts each run of records that agree in their highest `ordered_bits`, which are 1 to 64.
pub fn sort(records: &mut [u128], ordered_bits: u32) {
    let prefix = |record: &u128| (record >> 64) as u64 >> (64 - ordered_bits);
    let mut spare = Vec::new();
    for run in records.chunk_by_mut(|a, b| prefix(a) == prefix(b)) {
        if run.len() > SHORT {
            spare.resize(spare.len().max(run.len()), 0);
            distribute(run, &mut spare);
        }
        insert(run);
    }
}

/// Leaves each record within [`SHORT`] places of its own.
fn distribute(records: &mut [u128], spare: &mut [u128]) {
    let _ = distribute_by(records, spare, |record| (record >> 64) as u64)
        || distribute_by(records, spare, |record| record as u64);
}

/// False if the records are equal in this half. A digit spans the range that they cover, so that
/// what they have in common costs no pass.
#[inline(always)]
fn distribute_by(records: &mut [u128], spare: &mut [u128], half: impl Fn(u128) -> u64) -> bool {
    let halves = records.iter().map(|&record| half(record));
    let (least, most) = halves.fold((u64::MAX, 0), |(a, b), half| (a.min(half), b.max(half)));
    let Some(highest_bit) = (most - least).checked_ilog2() else { return false };
    let shift = highest_bit.saturating_sub(records.len().ilog2().min(MOST_DIGIT_BITS - 1));
    let digit = |record: u128| ((half(record) - least) >> shift) as usize;
    let mut next = vec![0u32; ((most - least) >> shift) as usize + 1];
    let spare = &mut spare[..records.len()];
    for (copy, &record) in spare.iter_mut().zip(&*records) {
        *copy = record;
        next[digit(record)] += 1;
    }
    let (mut start, mut long) = (0, Vec::new());
    for place in &mut next {
        let count = std::mem::replace(place, start);
        if count as usize > SHORT {
            long.push(start as usize..(start + count) as usize);
        }
        start += count;
    }
    for &record in &*spare {
        let place = &mut next[digit(record)];
        records[*place as usize] = record;
        *place += 1;
    }
    long.into_iter().for_each(|run| distribute(&mut records[run], spare));
    true
}

fn insert(records: &mut [u128]) {
    for end in 1..records.len() {
        let (record, mut place) = (records[end], end);
        while place > 0 && records[place - 1] > record {
            records[place] = records[place - 1];
            place -= 1;
        }
        records[place] = record;
    }
}
