//! A query's scores against each letter, and the widths of integer that kernels compute in.

use fearless_simd::{Simd, SimdInt};

use crate::{formats::sequences::letters::CODES, search::protein::scoring::Scoring};

/// The padding on each side of a profile's rows, so that a vector may hang over the query's ends.
pub const MARGIN: usize = 64;

/// The highest score that 16 bits are trusted with. The rest is room for gap costs.
pub const MOST_IN_16_BITS: i64 = 30_000;

pub trait Score: Copy + Ord + From<i8> + Into<i32> {
    /// The nearest value that fits.
    fn clamped(value: i32) -> Self;
}

impl Score for i8 {
    #[inline(always)]
    fn clamped(value: i32) -> Self {
        value.clamp(Self::MIN.into(), Self::MAX.into()) as Self
    }
}

impl Score for i16 {
    #[inline(always)]
    fn clamped(value: i32) -> Self {
        value.clamp(Self::MIN.into(), Self::MAX.into()) as Self
    }
}

impl Score for i32 {
    #[inline(always)]
    fn clamped(value: i32) -> Self {
        value
    }
}

/// A vector of scores.
pub trait Scores<S: Simd>: SimdInt<S, Element: Score> {
    #[inline(always)]
    fn all(simd: S, value: i32) -> Self {
        Self::splat(simd, Score::clamped(value))
    }

    /// max(0, self - cost) in one instruction. Neither may be negative.
    #[inline(always)]
    fn less(self, cost: Self) -> Self {
        let difference = self.cast_unsigned().saturating_sub(cost.cast_unsigned());
        Self::from_bytes(fearless_simd::Bytes::to_bytes(difference))
    }
}

impl<S: Simd, V: SimdInt<S, Element: Score>> Scores<S> for V {}

/// For each letter, its scores along the query.
pub struct Profile<T> {
    scores: Vec<T>,
    stride: usize,
}

impl<T: Score> Profile<T> {
    pub fn new(scoring: &Scoring, query: &[u8]) -> Self {
        let stride = query.len() + 2 * MARGIN;
        let mut scores = vec![T::from(Scoring::AGAINST_PADDING); CODES * stride];
        for (letter, row) in (0..).zip(scores.chunks_exact_mut(stride)).skip(1) {
            let against = scoring.row(letter);
            for (score, &other) in row[MARGIN..].iter_mut().zip(query) {
                *score = against[usize::from(other & 31)].into();
            }
        }
        Self { scores, stride }
    }

    pub fn query_length(&self) -> usize {
        self.stride - 2 * MARGIN
    }

    /// `length` scores of a letter, from this far into its padded row.
    #[inline(always)]
    pub fn slice(&self, letter: u8, from: usize, length: usize) -> &[T] {
        let start = usize::from(letter) * self.stride + from;
        &self.scores[start..start + length]
    }
}

/// No alignment of a sequence scores more than this.
pub fn ceiling(scoring: &Scoring, sequence: &[u8]) -> i64 {
    if sequence.len() as i64 * i64::from(scoring.best) <= MOST_IN_16_BITS {
        return sequence.len() as i64 * i64::from(scoring.best);
    }
    let best = scoring.scores.map(|row| row.into_iter().fold(0, i8::max));
    sequence.iter().map(|&letter| i64::from(best[usize::from(letter & 31)])).sum()
}
