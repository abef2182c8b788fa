//! Aligns a pair within a band of diagonals that its gapless segments suggest. That takes a third of
//! the time of the whole matrix, and nearly always holds the best alignment.

use std::ops::Range;

use fearless_simd::Simd;

use super::{
    kernel::{
        banded::{BandCells, Banded, WIDTH_STEP},
        extension::TRACE_BYTES,
    },
    scoring::Scoring,
};
use crate::{alignment::ScoredPath, vectors::MAX_IN_16_BITS};

/// A strong diagonal joins the band if it is at most this far from it.
const REACH: isize = 200;
/// A band has at least this many diagonals beyond the strong ones, on each side.
const MARGIN: usize = 32;
/// A long query's profiles would otherwise take much memory.
const MAX_PROFILES: usize = 8;

/// Holds what the pairs of one query share.
pub struct Bands<'a, S: Simd> {
    simd: S,
    scoring: &'a Scoring,
    query: &'a [u8],
    /// There is a profile for each width that was kept.
    profiles: Vec<Banded<'a>>,
    cells: BandCells<S>,
}

impl<'a, S: Simd> Bands<'a, S> {
    pub fn new(simd: S, scoring: &'a Scoring, query: &'a [u8]) -> Self {
        Self { simd, scoring, query, profiles: Vec::new(), cells: BandCells::default() }
    }

    /// Chooses a band that has the best diagonal, and those near it that score `min_strong`.
    /// `diagonals` are in order, with their scores. There is no band if it would be too large.
    pub fn choose(
        &self,
        diagonals: &[(isize, i32)],
        min_strong: i32,
        subject_length: usize,
    ) -> Option<Range<isize>> {
        let &(best, _) = diagonals.iter().max_by_key(|&&(_, score)| score)?;
        let strong = diagonals.iter().filter(|&&(_, score)| score >= min_strong);
        let (mut low, mut high) = (best, best);
        for &(diagonal, _) in strong.clone().chain(strong.rev()) {
            if (low - REACH..=high + REACH).contains(&diagonal) {
                (low, high) = (low.min(diagonal), high.max(diagonal));
            }
        }
        let width = ((high - low) as usize + 2 * MARGIN).next_multiple_of(WIDTH_STEP);
        let (first, rows) =
            (low.midpoint(high) - width as isize / 2, subject_length.min(self.query.len() + width));
        // The kernel adds the cost of a gap across the band to a score.
        let fits = MAX_IN_16_BITS + width as i64 * i64::from(self.scoring.extend)
            <= i16::MAX.into()
            && rows * width * size_of::<i16>() <= TRACE_BYTES;
        fits.then_some(first..first + width as isize)
    }

    /// Returns the best alignment in the band, if its score is enough. The score must fit 16 bits.
    pub fn align(
        &mut self,
        subject: &[u8],
        band: Range<isize>,
        is_enough: impl Fn(i32) -> bool,
    ) -> Option<ScoredPath> {
        let Self { simd, scoring, query, profiles, cells } = self;
        let known = profiles.iter().position(|profile| profile.width == band.len());
        let place = known.unwrap_or_else(|| {
            profiles.truncate(MAX_PROFILES - 1);
            profiles.push(Banded::new(*simd, scoring, query, band.len()));
            profiles.len() - 1
        });
        simd.vectorize(
            #[inline(always)]
            || profiles[place].align(*simd, subject, band.start, cells, is_enough),
        )
    }
}
