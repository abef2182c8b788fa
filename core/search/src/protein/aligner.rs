//! Finds all the alignments of one query with a subject.
//!
//! The settings say how the first is found. The others are found as BLAST finds them: by extending
//! each gapless segment that no alignment so far encloses.

use std::{
    cell::{OnceCell, RefCell},
    cmp::Reverse,
    ops::Range,
};

use fearless_simd::prelude::*;
use seqlark_engine::SharedSort;

use super::{
    Method, Settings,
    adjusted::Realigner,
    bands::Bands,
    batch::{Batch, GAP_TRIGGER_BITS},
    evaluation::SequencePair,
    kernel::{
        diagonals,
        extension::{Corner, Extension, Limits, TRACE_BYTES, joined},
        profile::{MARGIN, Profile, ceiling},
        striped::{Best, Striped},
    },
    proteins::Proteins,
    settings::FirstAlignment,
};
use crate::{
    alignment::{Alignment, Path, ScoredPath, Step},
    vectors::{MAX_IN_16_BITS, Scores},
};

/// A gapless and a gapped extension end where they have fallen this far, as in BLAST.
const GAPLESS_DROP_BITS: f64 = 7.0;
const DROP_BITS: f64 = 25.0;
/// If no segment is worth extending, a band may still lie around one that scores this much less.
const WEAKER_SEGMENT: i32 = 8;
/// In the fastest mode, a segment that lacks at most this many letters of the query gets no gaps.
const MAX_LEFT_OUT: usize = 5;

pub struct Aligner<'a, S: Simd> {
    simd: S,
    settings: &'a Settings,
    batch: &'a Batch,
    query: usize,
    letters: &'a [u8],
    is_narrow: bool,
    narrow: Profiles<S, S::i16s>,
    wide: Profiles<S, S::i32s>,
    bytes: OnceCell<Profile<i8>>,
    bands: RefCell<Bands<'a, S>>,
}

/// Each profile is made when it is first needed.
struct Profiles<S: Simd, V: Scores<S>> {
    striped: OnceCell<Striped<V>>,
    forward: OnceCell<Profile<V::Element>>,
    backward: OnceCell<Profile<V::Element>>,
}

impl<S: Simd, V: Scores<S>> Default for Profiles<S, V> {
    fn default() -> Self {
        Self { striped: OnceCell::new(), forward: OnceCell::new(), backward: OnceCell::new() }
    }
}

struct Segment {
    score: i32,
    query: Range<usize>,
    subject: Range<usize>,
}

impl<'a, S: Simd> Aligner<'a, S> {
    pub fn new(simd: S, settings: &'a Settings, batch: &'a Batch, query: usize) -> Self {
        let letters = batch.masked.get(query);
        let is_narrow = ceiling(&settings.scoring, letters) <= MAX_IN_16_BITS;
        let (narrow, wide, bytes) = Default::default();
        let bands = RefCell::new(Bands::new(simd, &settings.scoring, letters));
        Self { simd, settings, batch, query, letters, is_narrow, narrow, wide, bytes, bands }
    }

    /// This is the first test of a pair, before any adjustment for composition.
    pub fn is_promising(&self, score: i32, subjects: &Proteins, subject: usize) -> bool {
        let pair = self.pair(subjects, subject);
        pair.is_significant(score) && pair.may_be_reported(score)
    }

    pub fn align(&self, subjects: &Proteins, subject: usize) -> Vec<Alignment> {
        let pair = self.pair(subjects, subject);
        if self.is_narrow
            || ceiling(&self.settings.scoring, pair.subject_letters()) <= MAX_IN_16_BITS
        {
            self.align_with(&self.narrow, &pair)
        } else {
            self.align_with(&self.wide, &pair)
        }
    }

    fn pair<'p>(&'p self, subjects: &'p Proteins, subject: usize) -> SequencePair<'p> {
        SequencePair {
            settings: self.settings,
            batch: self.batch,
            query: self.query,
            subjects,
            subject,
        }
    }

    fn align_with<V: Scores<S>>(
        &self,
        profiles: &Profiles<S, V>,
        pair: &SequencePair<'_>,
    ) -> Vec<Alignment> {
        let (simd, subject, mut paths) = (self.simd, pair.subject_letters(), Vec::new());
        let method = self.settings.first_alignment(self.letters.len());
        let diagonals = OnceCell::new();
        if method != FirstAlignment::Extension {
            let is_enough = |score| pair.is_significant(score) && pair.may_be_reported(score);
            let is_banded = method == FirstAlignment::InBand && size_of::<V::Element>() == 2;
            let band = is_banded.then(|| {
                let diagonals = diagonals.get_or_init(|| self.diagonals(subject));
                self.bands.borrow().choose(diagonals, self.min_segment(), subject.len())
            });
            let first = match band.flatten() {
                Some(band) => self.bands.borrow_mut().align(subject, band, is_enough),
                None => self.optimum(profiles, subject, is_enough),
            };
            let Some(first) = first else { return Vec::new() };
            paths.push(first);
        }
        let mut found = Vec::from_iter(paths.iter().map(|path| pair.evaluate(path.clone())));
        for segment in self.segments(pair, found.first(), &diagonals) {
            let (query, subject_range) =
                pair.in_whole(segment.query.clone(), segment.subject.clone());
            if !self.is_only_bias(pair, &segment)
                && !found.iter().any(|alignment| alignment.encloses(&query, &subject_range))
            {
                let local =
                    self.extend(profiles, subject, &segment, |score| pair.is_significant(score));
                found.extend(local.clone().map(|local| pair.evaluate(local)));
                paths.extend(local);
            }
        }
        if let Some((adjuster, best)) = self.settings.adjuster.as_ref().zip(paths.first()) {
            let mut realigner =
                Realigner::new(simd, self.settings, adjuster, [self.letters, subject], best);
            let realigned = paths.iter().filter_map(|path| realigner.realign(path));
            found = realigned.map(|local| pair.evaluate_realigned(local)).collect();
        }
        found.shared_sort_by_key(|alignment| Reverse(alignment.score));
        let mut kept = Vec::<Alignment>::with_capacity(found.len());
        for alignment in found {
            if alignment.evalue <= pair.max_evalue()
                && !kept.iter().any(|better| alignment.repeats(better))
            {
                kept.push(alignment);
            }
        }
        kept
    }

    fn optimum<V: Scores<S>>(
        &self,
        profiles: &Profiles<S, V>,
        subject: &[u8],
        is_enough: impl Fn(i32) -> bool,
    ) -> Option<ScoredPath> {
        let (simd, scoring) = (self.simd, &self.settings.scoring);
        let striped = profiles.striped.get_or_init(|| Striped::new(simd, scoring, self.letters));
        let best = simd.vectorize(
            #[inline(always)]
            || striped.best(simd, subject),
        );
        is_enough(best.score).then(|| self.trace(profiles, subject, best))
    }

    fn byte_profile(&self) -> &Profile<i8> {
        let (scoring, biases) = (&self.settings.scoring, self.batch.queries[self.query].biases());
        self.bytes.get_or_init(|| Profile::new(self.simd, scoring, self.letters, biases))
    }

    /// Returns the diagonals that have a notable gapless segment, each with its score.
    fn diagonals(&self, subject: &[u8]) -> Vec<(isize, i32)> {
        let (simd, profile, min_score) =
            (self.simd, self.byte_profile(), self.min_segment() - WEAKER_SEGMENT);
        simd.vectorize(
            #[inline(always)]
            || diagonals::reaching(simd, profile, subject, min_score),
        )
    }

    /// A microsatellite has a segment on every diagonal, and none is worth extending.
    fn is_only_bias(&self, pair: &SequencePair<'_>, segment: &Segment) -> bool {
        let biases = self.batch.queries[self.query].biases().get(segment.query.clone());
        let bias: i32 = biases.unwrap_or_default().iter().copied().map(i32::from).sum();
        if 2 * bias < segment.query.len() as i32 {
            return false;
        }
        let (start, mut path) = ([segment.query.start, segment.subject.start], Path::default());
        path.push(Step::Both, segment.query.len());
        let local = ScoredPath { start, path, score: segment.score + bias };
        pair.adjusted_score(&local, 0) < self.min_segment().into()
    }

    fn min_segment(&self) -> i32 {
        let usual = self.settings.scoring.gapless_score(GAP_TRIGGER_BITS);
        usual.min(self.batch.queries[self.query].cutoff).max(usual / 2)
    }

    fn drop(&self, bits: f64) -> i32 {
        (bits * std::f64::consts::LN_2 / self.settings.scoring.gapped.lambda) as i32
    }

    /// Extends backward from `query_end` and from the end of `subject`.
    fn backward<'e, V: Scores<S>>(
        &'e self,
        profiles: &'e Profiles<S, V>,
        query_end: usize,
        subject: &'e [u8],
        limits: Limits<'e>,
    ) -> Extension<'e, S, V> {
        let scoring = &self.settings.scoring;
        let reversed = || self.letters.iter().rev().copied().collect::<Vec<_>>();
        let profile =
            profiles.backward.get_or_init(|| Profile::new(self.simd, scoring, &reversed(), &[]));
        let query_start = self.letters.len() - query_end;
        let corner = Corner { scoring, profile, query_start, subject, backward: true };
        Extension::new(self.simd, corner, limits)
    }

    /// Gives the best cell's diagonal, if that has all its score.
    fn without_gaps(&self, subject: &[u8], best: &Best) -> Option<ScoredPath> {
        let pairs = self.letters[..best.query_end]
            .iter()
            .rev()
            .zip(subject[..best.subject_end].iter().rev());
        let sums = pairs.scan(0, |sum, (&a, &b)| {
            *sum += self.settings.scoring.score(a, b);
            (*sum > 0).then_some(*sum)
        });
        let (length, mut path) =
            ((1..).zip(sums).find(|&(_, sum)| sum == best.score)?.0, Path::default());
        path.push(Step::Both, length);
        Some(ScoredPath {
            start: [best.query_end - length, best.subject_end - length],
            path,
            score: best.score,
        })
    }

    /// Extends back from the best cell, with a larger X-drop each time, until its score is reached.
    /// This terminates, since no part of a best alignment falls by more than its score.
    fn trace<V: Scores<S>>(
        &self,
        profiles: &Profiles<S, V>,
        subject: &[u8],
        best: Best,
    ) -> ScoredPath {
        if let Some(local) = self.without_gaps(subject, &best) {
            return local;
        }
        let mut limits =
            Limits { drop: self.drop(DROP_BITS), goal: Some(&best), memory: TRACE_BYTES };
        loop {
            let extension =
                self.backward(profiles, best.query_end, &subject[..best.subject_end], limits);
            if extension.score() == best.score || limits.drop > best.score {
                let (score, path) = (extension.score(), extension.trace());
                let [query, subject] = path.lengths();
                return ScoredPath {
                    start: [best.query_end - query, best.subject_end - subject],
                    path,
                    score,
                };
            }
            limits.drop *= 3;
        }
    }

    /// Gives the best stretch of a segment's diagonal, without the biases that it was found with.
    fn best_part(&self, subject: &[u8], segment: &Segment) -> ScoredPath {
        let back = segment.query.start.min(segment.subject.start);
        let origin = [segment.query.start - back, segment.subject.start - back];
        let (mut sum, mut start, mut best) = (0, 0, (0, 0..0));
        for (end, (&a, &b)) in
            (1..).zip(self.letters[origin[0]..].iter().zip(&subject[origin[1]..]))
        {
            sum = (sum + self.settings.scoring.score(a, b)).max(0);
            start = if sum == 0 { end } else { start };
            best = if sum > best.0 { (sum, start..end) } else { best };
        }
        let mut path = Path::default();
        path.push(Step::Both, best.1.len());
        ScoredPath { start: origin.map(|at| at + best.1.start), path, score: best.0 }
    }

    /// Extends both ways from the middle of a segment.
    fn extend<V: Scores<S>>(
        &self,
        profiles: &Profiles<S, V>,
        subject: &[u8],
        segment: &Segment,
        is_enough: impl Fn(i32) -> bool,
    ) -> Option<ScoredPath> {
        let scoring = &self.settings.scoring;
        if matches!(self.settings.method, Method::SpacedWords)
            && self.letters.len() - segment.query.len() <= MAX_LEFT_OUT
        {
            let local = self.best_part(subject, segment);
            return is_enough(local.score).then_some(local);
        }
        let limits = Limits { drop: self.drop(DROP_BITS), goal: None, memory: TRACE_BYTES };
        let half = segment.query.len() / 2;
        let (query_start, subject_start) =
            (segment.query.start + half, segment.subject.start + half);
        let (before, after) = subject.split_at(subject_start);
        let left = self.backward(profiles, query_start, before, limits);
        let profile =
            profiles.forward.get_or_init(|| Profile::new(self.simd, scoring, self.letters, &[]));
        let corner = Corner { scoring, profile, query_start, subject: after, backward: false };
        let right = Extension::<S, V>::new(self.simd, corner, limits);
        is_enough(left.score() + right.score())
            .then(|| joined([left, right], [query_start, subject_start]))
    }

    /// Returns the segments that are worth extending and not within the first alignment, the best
    /// first.
    fn segments(
        &self,
        pair: &SequencePair<'_>,
        first: Option<&Alignment>,
        diagonals: &OnceCell<Vec<(isize, i32)>>,
    ) -> Vec<Segment> {
        let (scoring, subject) = (&self.settings.scoring, pair.subject_letters());
        let encloses = |query: &Range<usize>, subject: &Range<usize>| {
            let (query, subject) = pair.in_whole(query.clone(), subject.clone());
            first.is_some_and(|first| first.encloses(&query, &subject))
        };
        if encloses(&(0..self.letters.len()), &(0..subject.len())) {
            return Vec::new();
        }
        let (min_score, (rows, starts)) = (self.min_segment(), self.byte_profile().rows());
        let diagonals = diagonals.get_or_init(|| self.diagonals(subject));
        let (drop, mut segments) = (scoring.gapless_score(GAPLESS_DROP_BITS), Vec::new());
        for &(diagonal, _) in diagonals.iter().filter(|&&(_, score)| score >= min_score) {
            let (i, j) = (diagonal.max(0) as usize, (-diagonal).max(0) as usize);
            let length = (self.letters.len().saturating_sub(i)).min(subject.len() - j);
            if encloses(&(i..i + length), &(j..j + length)) {
                continue;
            }
            let letters = (MARGIN + i..).zip(&subject[j..j + length]);
            let scores = letters.map(|(from, &letter)| {
                rows[starts[usize::from(letter & 31)] as usize + from].into()
            });
            for_each_rise(scores, [min_score, drop], |places, score| {
                let (query, subject) =
                    (i + places.start..i + places.end, j + places.start..j + places.end);
                if !encloses(&query, &subject) {
                    segments.push(Segment { score, query, subject });
                }
            });
        }
        segments.shared_sort_by_key(|segment| Reverse(segment.score));
        segments
    }
}

/// Visits each stretch over which a running sum rises to a peak of at least `min_score`. It ends
/// where the sum has fallen by `drop`.
fn for_each_rise(
    scores: impl Iterator<Item = i32>,
    [min_score, drop]: [i32; 2],
    mut visit: impl FnMut(Range<usize>, i32),
) {
    let (mut scores, mut start, mut sum) = ((1..).zip(scores), 0, 0);
    // Most of a diagonal is noise, which this loop passes without a branch to mispredict.
    while let Some((next, score)) = scores.next() {
        sum = (sum + score).max(0);
        start = std::hint::select_unpredictable(sum == 0, next, start);
        if sum < min_score {
            continue;
        }
        let (mut end, mut best, mut last) = (next, sum, next);
        while sum >= best - drop
            && let Some((next, score)) = scores.next()
        {
            (sum, last) = (sum + score, next);
            end = std::hint::select_unpredictable(sum > best, next, end);
            best = best.max(sum);
        }
        visit(start..end, best);
        (start, sum) = (last, 0);
    }
}
