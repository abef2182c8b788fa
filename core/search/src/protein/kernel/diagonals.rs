//! Gapless scores along 64 neighbouring diagonals of one pair. Zero is stored as -128.
//!
//! A diagonal is a query position less a subject position.

use std::ops::Range;

use fearless_simd::{i8x64, prelude::*};

use super::profile::{MARGIN, Profile};

pub const BAND: usize = 64;
const ZERO: i8 = i8::MIN;

/// A path may change diagonals after every this many subject letters.
const JUMP_EVERY: usize = 8;

/// Returns the subject positions at which the band from this diagonal on meets the query.
fn rows_within(profile: &Profile<i8>, first: isize, rows: Range<usize>) -> Range<usize> {
    let start = (1 - BAND as isize - first).max(rows.start as isize);
    let end = (profile.query_length() as isize - first).min(rows.end as isize);
    start as usize..end.max(start) as usize
}

/// Returns the diagonals on which a gapless segment reaches `min_score`, in order, each with its
/// best score up to 255.
#[inline(always)]
pub fn reaching<S: Simd>(
    simd: S,
    profile: &Profile<i8>,
    subject: &[u8],
    min_score: i32,
) -> Vec<(isize, i32)> {
    let min_score = (min_score.clamp(1, 255) + i32::from(ZERO)) as i8;
    let (mut found, (scores, starts)) = (Vec::new(), profile.rows());
    let offsets = (0..).zip(subject).map(|(row, &letter)| starts[usize::from(letter & 31)] + row);
    let offsets = Vec::from_iter(offsets);
    for first in (1 - subject.len() as isize..profile.query_length() as isize).step_by(BAND) {
        let rows = rows_within(profile, first, 0..subject.len());
        let shift = (MARGIN as isize + first) as u32;
        let mut walk = Walk::new(simd);
        for offset in &offsets[rows] {
            walk.step(scores, offset.wrapping_add(shift));
        }
        let best = walk.best;
        let lanes = seqlark_engine::bits::ones(best.simd_ge(min_score).to_bitmask());
        let scores: [i8; BAND] = best.into();
        found.extend(
            lanes.map(|lane| (first + lane as isize, i32::from(scores[lane]) - i32::from(ZERO))),
        );
    }
    found
}

/// Names some subject letters, and the band from the diagonal `first` on.
#[derive(Clone)]
pub struct Region<'a> {
    pub subject: &'a [u8],
    pub first: isize,
    pub rows: Range<usize>,
}

/// Estimates the best gapped score within each region, up to 255. A gap of any length costs `jump`,
/// and may come only at every eighth letter, so a row takes two operations and not nine. Two regions
/// go together, since one alone would mostly wait for the maximum that a jump needs.
#[inline(always)]
pub fn estimate<S: Simd>(
    simd: S,
    profile: &Profile<i8>,
    regions: [Region<'_>; 2],
    jump: i8,
) -> [i32; 2] {
    let (scores, starts) = profile.rows();
    let [mut a, mut b] = regions.map(|Region { subject, first, rows }| {
        let rows = rows_within(profile, first, rows);
        let from = (MARGIN + rows.start).wrapping_add_signed(first) as u32;
        (subject.get(rows).unwrap_or_default(), from)
    });
    let mut walks = [Walk::new(simd), Walk::new(simd)];
    while !a.0.is_empty() || !b.0.is_empty() {
        walks[0].step_and_jump(scores, &starts, &mut a, jump);
        walks[1].step_and_jump(scores, &starts, &mut b, jump);
    }
    let best = [walks[0].best.reduce_max(), walks[1].best.reduce_max()];
    best.map(|best| i32::from(best) - i32::from(ZERO))
}

/// Holds the running score of each diagonal of a band, and its highest so far.
struct Walk<S: Simd> {
    h: i8x64<S>,
    best: i8x64<S>,
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { h: i8x64::splat(simd, ZERO), best: i8x64::splat(simd, ZERO) }
    }

    #[inline(always)]
    fn step(&mut self, scores: &[i8], offset: u32) {
        let scores = &scores[offset as usize..offset as usize + BAND];
        self.h = self.h.saturating_add(i8x64::from_slice(self.h.token(), scores));
        self.best = self.best.max(self.h);
    }

    /// Takes the next letters, of which the first is at the position `from` of the profile's rows.
    #[inline(always)]
    fn step_and_jump(
        &mut self,
        scores: &[i8],
        starts: &[u32; 32],
        (letters, from): &mut (&[u8], u32),
        jump: i8,
    ) {
        let offset = |place: u32, letter: u8| starts[usize::from(letter & 31)] + *from + place;
        if let Some((next, rest)) = letters.split_first_chunk::<JUMP_EVERY>() {
            for (place, &letter) in (0..).zip(next) {
                self.step(scores, offset(place, letter));
            }
            let highest = i8x64::splat(self.h.token(), self.h.reduce_max());
            self.h = self.h.max(highest.saturating_sub(jump));
            (*letters, *from) = (rest, *from + JUMP_EVERY as u32);
        } else {
            for (place, &letter) in (0..).zip(std::mem::take(letters)) {
                self.step(scores, offset(place, letter));
            }
        }
    }
}
