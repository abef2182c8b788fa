//! Packs sequences end to end in two bits a base, so that XOR compares 64 bases at once.
//!
//! Each sequence starts a word. The positions around it are unknown bases, so that a comparison
//! which reaches [`PADDING`] past its ends sees nothing of its neighbours.

use std::{mem, ops::Range};

use bytes::Bytes;
use fearless_simd::{Level, dispatch, prelude::*};
use seqlark_engine::{Blocks, Engine, Kernel, Stage, Step, error::Result, prefetch::prefetch};
use seqlark_formats::sequences::letters::code;

use super::bases;

pub const PADDING: usize = 40;

/// The three words mark which of 64 positions have C or T, which have G or T, and which have no
/// single base.
pub type Planes = [u64; 3];
pub const UNKNOWN: usize = 2;
const NOTHING: Planes = [0, 0, !0];
const WORDS_BEFORE: usize = 2;
const WORDS_AFTER: usize = 3;
const GROUP_POSITIONS: usize = 1 << 20;

/// There are fewer than 2^32 positions in all.
pub struct Packed {
    pub words: Vec<Planes>,
    /// For each word, this is the last sequence that starts at or before it.
    owners: Vec<u32>,
    starts: Vec<u32>,
    letters: Vec<Bytes>,
}

#[derive(Clone, Copy)]
pub struct Sequence<'a> {
    pub packed: &'a Packed,
    pub start: usize,
    pub letters: &'a [u8],
}

/// Returns the positions that a sequence takes with its padding.
pub fn padded_length(length: usize) -> usize {
    (length + PADDING).next_multiple_of(64)
}

impl Packed {
    pub fn new(letters: Vec<Bytes>) -> Self {
        let padded: usize = letters.iter().map(|sequence| padded_length(sequence.len())).sum();
        let (mut words, mut owners) = (Vec::with_capacity(padded / 64 + 5), vec![0; WORDS_BEFORE]);
        let (mut starts, level) = (Vec::with_capacity(letters.len()), Level::new());
        words.resize(WORDS_BEFORE, NOTHING);
        for (owner, sequence) in (0..).zip(&letters) {
            let (start, end) = (words.len(), words.len() + padded_length(sequence.len()) / 64);
            starts.push(64 * start as u32);
            words.resize(end, NOTHING);
            dispatch!(level, simd => pack(simd, sequence, &mut words[start..]));
            owners.resize(end, owner);
        }
        words.extend([NOTHING; WORDS_AFTER]);
        owners.resize(words.len(), letters.len().saturating_sub(1) as u32);
        Self { words, owners, starts, letters }
    }

    /// Packs on the workers. Each sequence comes with a flag that asks for its minus strand.
    pub async fn of_strands(
        engine: &Engine<'_>,
        strands: impl Iterator<Item = (Bytes, bool)> + Clone,
    ) -> Result<Self> {
        let padded: usize = strands.clone().map(|strand| padded_length(strand.0.len())).sum();
        let groups = Blocks::new(async |sender| {
            let (mut group, mut padded) = (Vec::new(), 0);
            for strand in strands {
                padded += padded_length(strand.0.len());
                group.push(strand);
                if padded >= engine.budget.scaled(GROUP_POSITIONS) {
                    padded = 0;
                    sender.send(mem::take(&mut group)).await;
                }
            }
            sender.send(group).await;
            Ok(())
        });
        let mut all = Self::new(Vec::new());
        all.words.reserve_exact(padded / 64);
        all.owners.reserve_exact(padded / 64);
        let append = async |group| {
            all.append(group);
            Ok(())
        };
        Stage::new(engine, Pack, groups).for_each(append).await?;
        Ok(all)
    }

    fn append(&mut self, mut other: Self) {
        let (end, before) = (self.words.len() - WORDS_AFTER, self.len() as u32);
        if other.len() == 0 {
            return;
        }
        self.words.splice(end.., other.words.drain(WORDS_BEFORE..));
        self.owners.splice(end.., other.owners[WORDS_BEFORE..].iter().map(|owner| before + owner));
        self.starts.extend(other.starts.iter().map(|at| at + 64 * (end - WORDS_BEFORE) as u32));
        self.letters.append(&mut other.letters);
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn positions(&self) -> usize {
        64 * self.words.len()
    }

    /// This includes the letters, which may be shared.
    pub fn memory(&self) -> u64 {
        (64 + 28) * self.words.len() as u64 + 36 * self.len() as u64
    }

    pub fn get(&self, index: usize) -> Sequence<'_> {
        Sequence { packed: self, start: self.starts[index] as usize, letters: &self.letters[index] }
    }

    pub fn sequences(&self) -> impl Iterator<Item = Sequence<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Returns the sequence at or before a position, and the offset within it.
    pub fn locate(&self, position: u32) -> (u32, u32) {
        let owner = self.owners[position as usize / 64];
        (owner, position.saturating_sub(self.starts[owner as usize]))
    }

    /// Prefetches the words within about a hundred positions.
    #[inline(always)]
    pub fn prefetch(&self, position: usize) {
        prefetch(&self.words, (position / 64).wrapping_sub(1));
        prefetch(&self.words, position / 64 + 2);
    }

    #[inline(always)]
    pub fn prefetch_window(&self, position: usize) {
        let words = self.words.as_flattened();
        [0, 5].into_iter().for_each(|plane| prefetch(words, 3 * (position / 64) + plane));
    }

    /// Returns the 64 positions from this one on.
    #[inline(always)]
    pub fn window(&self, position: usize) -> Planes {
        let (words, shift) = (&self.words[position / 64..position / 64 + 2], position % 64);
        std::array::from_fn(|plane| {
            ((u128::from(words[1][plane]) << 64 | u128::from(words[0][plane])) >> shift) as u64
        })
    }
}

struct Pack;

impl Kernel for Pack {
    type Block = Vec<(Bytes, bool)>;
    type Output = Packed;
    const NAME: &'static str = "pack";

    /// The result is counted as resident.
    fn block_bytes(&self) -> usize {
        0
    }

    fn compute(&self, strands: Self::Block) -> Result<Step<Self>> {
        let mut reversed = Vec::new();
        for (letters, _) in strands.iter().filter(|&&(_, is_minus)| is_minus) {
            reversed.extend(bases::reverse_complement(letters));
        }
        let mut reversed = Bytes::from(reversed);
        let letters = strands.into_iter().map(|(letters, is_minus)| match is_minus {
            true => reversed.split_to(letters.len()),
            false => letters,
        });
        Ok(Step::Done(Packed::new(letters.collect())))
    }
}

impl Sequence<'_> {
    /// Returns the positions of the letters that are not single bases.
    pub fn unknown(self) -> impl Iterator<Item = usize> {
        let starts = (0..self.letters.len()).step_by(64);
        let mixed = starts.filter(move |at| self.packed.window(self.start + at)[UNKNOWN] != 0);
        let places = mixed.flat_map(move |at| at..self.letters.len().min(at + 64));
        places.filter(move |&at| !bases::is_known(self.letters[at]))
    }

    /// Tests whether all these letters are single bases.
    pub fn is_known(&self, Range { start, end }: Range<usize>) -> bool {
        let unknown = |at: usize| self.packed.window(self.start + at)[UNKNOWN];
        (start..end).step_by(64).all(|at| unknown(at) << (at + 64).saturating_sub(end) == 0)
    }
}

/// Sets a bit wherever two windows do not have the same single base.
#[inline(always)]
pub fn differences(a: Planes, b: Planes) -> u64 {
    (a[0] ^ b[0]) | (a[1] ^ b[1]) | a[UNKNOWN] | b[UNKNOWN]
}

/// The bits go straight to memory, a vector's at a time. Where they are joined in a register, the
/// compiler takes them apart lane by lane. Every target is little-endian.
#[inline(always)]
fn pack<S: Simd>(simd: S, letters: &[u8], words: &mut [Planes]) {
    let (whole, rest) = letters.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let words = bytemuck::cast_slice_mut::<_, [[u8; 8]; 3]>(words);
    for (letters, word) in whole.iter().chain([&last]).zip(words) {
        for (part, letters) in letters.chunks_exact(S::u8s::LEN).enumerate() {
            let (letters, bytes) = (S::u8s::from_slice(simd, letters), S::u8s::LEN / 8);
            let (c, g) = (letters.simd_eq(code(b'C')), letters.simd_eq(code(b'G')));
            let t = letters.simd_eq(code(b'T')) | letters.simd_eq(code(b'U'));
            let known = letters.simd_eq(code(b'A')) | c | g | t;
            let bits = [(c | t).to_bitmask(), (g | t).to_bitmask(), !known.to_bitmask()];
            for (plane, bits) in word.iter_mut().zip(bits) {
                plane[part * bytes..][..bytes].copy_from_slice(&bits.to_le_bytes()[..bytes]);
            }
        }
    }
}
