//! A hash table from words to numbers, for the filters that need exact words.

use seqlark_engine::{counting, prefetch::prefetch};

pub struct WordTable {
    /// Each word comes with its number, in the order of the buckets.
    entries: Vec<[u32; 2]>,
    starts: Vec<u32>,
    /// This bitset of hashes is 16 times as fine as the buckets, so most look-ups can be skipped.
    present: Vec<u64>,
    bucket_bits: u32,
}

const FINER_BITS: u32 = 4;

#[inline(always)]
fn hash(word: u32, bits: u32) -> usize {
    (word.wrapping_mul(0x9e37_79b1) >> (32 - bits)) as usize
}

impl WordTable {
    pub fn new(unsorted: &[[u32; 2]]) -> Self {
        let bucket_bits = (unsorted.len().max(1).ilog2() + 1).clamp(14, 24);
        let (mut starts, mut entries) =
            (vec![0; (1 << bucket_bits) + 1], vec![[0; 2]; unsorted.len()]);
        let bucket = |[word, _]: [u32; 2]| hash(word, bucket_bits);
        counting::count(unsorted, bucket, &mut starts[1..]);
        counting::to_starts(&mut starts[1..]);
        counting::place(unsorted, bucket, &mut starts[1..], |at, index| {
            entries[at] = unsorted[index]
        });
        let mut present = vec![0; 1 << (bucket_bits + FINER_BITS - 6)];
        for bit in entries.iter().map(|&[word, _]| hash(word, bucket_bits + FINER_BITS)) {
            present[bit / 64] |= 1 << (bit % 64);
        }
        Self { entries, starts, present, bucket_bits }
    }

    #[inline(always)]
    pub fn may_have(&self, word: u32) -> bool {
        let bit = hash(word, self.bucket_bits + FINER_BITS);
        self.present[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn prefetch_presence(&self, word: u32) {
        prefetch(&self.present, hash(word, self.bucket_bits + FINER_BITS) / 64);
    }

    #[inline(always)]
    pub fn get(&self, word: u32) -> impl Iterator<Item = u32> {
        let bounds = &self.starts[hash(word, self.bucket_bits)..][..2];
        let entries = self.entries[bounds[0] as usize..bounds[1] as usize].iter();
        entries.filter(move |entry| entry[0] == word).map(|entry| entry[1])
    }

    /// Loads the bucket of a word that comes late, and the entries of one that comes soon.
    #[inline(always)]
    pub fn prefetch(&self, [soon, late]: [u32; 2]) {
        prefetch(&self.starts, hash(late, self.bucket_bits));
        prefetch(&self.entries, self.starts[hash(soon, self.bucket_bits)] as usize);
    }
}
