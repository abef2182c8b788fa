//! A query's scores against each letter.

use fearless_simd::prelude::*;
use seqlark_formats::sequences::letters::{CODES, PADDING};

use crate::{
    protein::scoring::Scoring,
    vectors::{MAX_IN_16_BITS, Score},
};

/// A profile's rows have this much padding on each side, so that a vector may overhang the query's
/// ends.
pub const MARGIN: usize = 64;

/// Holds each letter's scores along the query.
pub struct Profile<T> {
    scores: Vec<T>,
    stride: usize,
    query_length: usize,
    /// The scores are in this fraction of the matrix's unit.
    scale: i32,
}

/// Looks up each lane's letter in a table.
#[inline(always)]
pub fn look_up<S: Simd>(table: &[i8; 32], letters: S::u8s) -> S::i8s {
    let (simd, (first, second)) = (letters.token(), table.split_at(16));
    let first = S::i8s::block_splat(SimdBase::from_slice(simd, first));
    let second = S::i8s::block_splat(SimdBase::from_slice(simd, second));
    let (low, is_high) = (letters & 15, letters.cast_signed().simd_gt(15));
    is_high.select(second.swizzle_dyn_within_blocks(low), first.swizzle_dyn_within_blocks(low))
}

/// Returns each letter's scores against a row of letters, less their biases, one letter after
/// another. The rows' length is a multiple of [`MARGIN`].
pub fn score_rows<S: Simd, T: Score>(
    simd: S,
    scoring: &Scoring,
    letters: &[u8],
    biases: &[i8],
) -> Vec<T> {
    let mut scores = vec![0; CODES * letters.len()];
    simd.vectorize(
        #[inline(always)]
        || {
            let width = S::i8s::LEN;
            for (table, row) in scoring.scores.iter().zip(scores.chunks_exact_mut(letters.len())) {
                let columns = letters.chunks_exact(width).zip(biases.chunks_exact(width));
                for (out, (letters, biases)) in row.chunks_exact_mut(width).zip(columns) {
                    let scores = look_up::<S>(table, SimdBase::from_slice(simd, letters));
                    (scores - S::i8s::from_slice(simd, biases)).store_slice(out);
                }
            }
        },
    );
    scores.into_iter().map(T::from).collect()
}

impl<T: Score> Profile<T> {
    /// Each position's bias is taken off its scores. There may be none.
    pub fn new<S: Simd>(simd: S, scoring: &Scoring, query: &[u8], biases: &[i8]) -> Self {
        let stride = query.len().next_multiple_of(MARGIN) + 2 * MARGIN;
        let (mut letters, mut padded_biases) = (vec![PADDING; stride], vec![0; stride]);
        letters[MARGIN..][..query.len()].copy_from_slice(query);
        padded_biases[MARGIN..][..biases.len()].copy_from_slice(biases);
        let scores = score_rows(simd, scoring, &letters, &padded_biases);
        Self { scores, stride, query_length: query.len(), scale: 1 }
    }

    /// `table` has the scores by the query's letter and then the subject's, times `scale`.
    pub fn scaled(
        table: &[[i32; 32]; 32],
        scale: i32,
        query: impl ExactSizeIterator<Item = u8> + Clone,
    ) -> Self {
        let stride = query.len().next_multiple_of(MARGIN) + 2 * MARGIN;
        let mut scores =
            vec![T::clamped(scale * i32::from(Scoring::AGAINST_PADDING)); CODES * stride];
        for (letter, row) in scores.chunks_exact_mut(stride).enumerate() {
            let column = table.map(|of_query| T::clamped(of_query[letter]));
            row[MARGIN..]
                .iter_mut()
                .zip(query.clone())
                .for_each(|(score, own)| *score = column[usize::from(own & 31)]);
        }
        Self { scores, stride, query_length: query.len(), scale }
    }

    pub fn scale(&self) -> i32 {
        self.scale
    }

    pub fn query_length(&self) -> usize {
        self.query_length
    }

    /// Returns the padded rows of all letters, and where each letter's row starts. A sum of 32-bit
    /// offsets cannot overflow, which saves the inner loops a test.
    #[inline(always)]
    pub fn rows(&self) -> (&[T], [u32; 32]) {
        (&self.scores, std::array::from_fn(|letter| (letter * self.stride) as u32))
    }

    /// Returns `length` scores of a letter, from this offset in its padded row.
    #[inline(always)]
    pub fn slice(&self, letter: u8, from: usize, length: usize) -> &[T] {
        let start = usize::from(letter) * self.stride + from;
        &self.scores[start..start + length]
    }
}

/// No alignment of a sequence scores more than this.
pub fn ceiling(scoring: &Scoring, sequence: &[u8]) -> i64 {
    if sequence.len() as i64 * i64::from(scoring.best) <= MAX_IN_16_BITS {
        return sequence.len() as i64 * i64::from(scoring.best);
    }
    let best = scoring.scores.map(|row| row.into_iter().fold(0, i8::max));
    sequence.iter().map(|&letter| i64::from(best[usize::from(letter & 31)])).sum()
}
