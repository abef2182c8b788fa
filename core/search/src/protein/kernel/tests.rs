//! Tests the SIMD kernels against the reference, on every instruction set of this processor.

use fastrand::Rng;
use fearless_simd::{Level, Simd, dispatch};
use seqlark_engine::bits::instruction_sets;
use seqlark_formats::sequences::letters::encode;

use super::{
    Pair,
    banded::{BandCells, Banded},
    diagonals,
    extension::{Corner, Extension, Limits},
    gapless::{self, Thresholds},
    lanes::{self, Lanes},
    profile::{Profile, ceiling},
    reference,
    simulate::{family, random, relative},
    striped::{Best, Striped},
};
use crate::{
    Matrix,
    alignment::{Path, ScoredPath, Step},
    protein::scoring::Scoring,
    vectors::{MAX_IN_16_BITS, Scores},
};

fn levels() -> impl Iterator<Item = Level> {
    instruction_sets().into_iter().map(|(_, level)| level)
}

fn slices(sequences: &[Vec<u8>]) -> Vec<&[u8]> {
    sequences.iter().map(Vec::as_slice).collect()
}

fn mixture(rng: &mut Rng, longest: usize) -> Vec<Vec<u8>> {
    let mut sequences = family(rng, 24, longest);
    sequences.extend(family(rng, 24, 30));
    sequences.extend([1, 2, 3, 4, 5, 47, 48, 49].map(|length| random(rng, length)));
    sequences.retain(|sequence| !sequence.is_empty());
    rng.shuffle(&mut sequences);
    sequences
}

#[test]
fn the_gapless_scan_equals_the_reference() {
    let mut rng = Rng::with_seed(1);
    for (round, scoring) in Scoring::all().iter().enumerate() {
        let sequences = mixture(&mut rng, 900);
        // Few queries make shallow tiles, and many make deep ones.
        let (queries, subjects) = (slices(&sequences[..1 + round * round / 4]), slices(&sequences));
        let thresholds = Thresholds {
            queries: queries.iter().map(|_| [rng.i32(0..40), rng.i32(10..130)]).collect(),
            shifts: subjects.iter().map(|_| rng.i32(0..20)).collect(),
        };
        let mut expected = Vec::new();
        for (query, rows) in (0..).zip(&queries) {
            for (subject, columns) in (0..).zip(&subjects) {
                let score = reference::gapless(scoring, rows, columns);
                if score >= thresholds.of(query as usize, subject as usize) {
                    expected.push(Pair { query, subject, score });
                }
            }
        }
        for level in levels() {
            for scan in [gapless::scan, gapless::scan_as::<gapless::InMemory>] {
                assert_eq!(scan(level, scoring, &queries, &subjects, &thresholds), expected);
            }
        }
    }
}

#[test]
fn lanes_equal_and_bound_the_reference_up_to_where_8_bits_overflow() {
    let mut rng = Rng::with_seed(2);
    for scoring in &Scoring::all() {
        let mut subjects = mixture(&mut rng, 200);
        let query = random(&mut rng, 70);
        // Their scores climb through the limit, and through 255.
        subjects.extend((1..=70).map(|length| query[..length].to_vec()));
        subjects.extend((0..20).map(|_| relative(&mut rng, &query)));
        for query in [&query, &subjects[0], &subjects[1]] {
            let exact = subjects.iter().map(|s| reference::smith_waterman(scoring, query, s));
            let expected: Vec<_> = exact.map(|score| score.min(lanes::limit(scoring))).collect();
            for level in levels() {
                let lanes = Lanes::new(level, &slices(&subjects));
                assert_eq!(lanes.scores(scoring, query), expected);
                let bounds = lanes.bounds(scoring, &[&query[..query.len() / 2], query]).remove(1);
                let mut excess: Vec<_> = bounds.iter().zip(&expected).map(|(b, s)| b - s).collect();
                excess.sort_unstable();
                assert!(excess[0] >= 0 && excess[excess.len() / 2] <= 20, "{excess:?}");
            }
        }
    }
}

/// Returns the best cell, and the paths to it that are found with much and with little memory.
fn align<S: Simd, V: Scores<S>>(
    simd: S,
    scoring: &Scoring,
    query: &[u8],
    subject: &[u8],
) -> (Best, [Path; 2]) {
    let best = simd.vectorize(
        #[inline(always)]
        || Striped::<V>::new(simd, scoring, query).best(simd, subject),
    );
    let reversed: Vec<_> = query[..best.query_end].iter().rev().copied().collect();
    let profile = &Profile::new(simd, scoring, &reversed, &[]);
    let paths = [usize::MAX, 256].map(|memory| {
        let subject = &subject[..best.subject_end];
        let corner = Corner { scoring, profile, query_start: 0, subject, backward: true };
        let limits = Limits { drop: best.score.min(2000), goal: Some(&best), memory };
        Extension::<S, V>::new(simd, corner, limits).trace()
    });
    (best, paths)
}

fn sum(scoring: &Scoring, path: &Path, query: &[u8], subject: &[u8]) -> i32 {
    let [rows, columns] = path.lengths();
    let (query, subject) = (&query[query.len() - rows..], &subject[subject.len() - columns..]);
    let of_run = |(step, count, [i, j]): (Step, usize, [usize; 2])| match step {
        Step::Both => (0..count).map(|k| scoring.score(query[i + k], subject[j + k])).sum(),
        _ => -scoring.gap(count),
    };
    path.runs().map(of_run).sum()
}

fn check_alignment(
    scoring: &Scoring,
    query: &[u8],
    subject: &[u8],
    levels: impl Iterator<Item = Level>,
) -> i32 {
    fn in_each_width<S: Simd>(
        simd: S,
        scoring: &Scoring,
        query: &[u8],
        subject: &[u8],
    ) -> Vec<(Best, [Path; 2])> {
        let mut found = vec![align::<S, S::i32s>(simd, scoring, query, subject)];
        if ceiling(scoring, query) <= MAX_IN_16_BITS {
            found.push(align::<S, S::i16s>(simd, scoring, query, subject));
        }
        found
    }
    let found: Vec<_> = levels
        .flat_map(|l| dispatch!(l, simd => in_each_width(simd, scoring, query, subject)))
        .collect();
    let (best, [path, _]) = &found[0];
    assert_eq!(best.score, reference::smith_waterman(scoring, query, subject));
    assert_eq!(
        sum(scoring, path, &query[..best.query_end], &subject[..best.subject_end]),
        best.score
    );
    for (other, paths) in &found {
        assert_eq!(other, best);
        assert!(paths.iter().all(|other| other.runs().eq(path.runs())));
    }
    best.score
}

#[test]
fn every_width_finds_the_references_score_and_one_path_that_adds_up_to_it() {
    let mut rng = Rng::with_seed(3);
    for scoring in &Scoring::all() {
        let sequences = mixture(&mut rng, 300);
        for pair in sequences.windows(2) {
            check_alignment(scoring, &pair[0], &pair[1], levels());
        }
    }
}

#[test]
fn a_gap_may_cross_many_lanes() {
    let (mut rng, scoring) =
        (Rng::with_seed(4), Scoring::new(Matrix::Blosum62, None, None).unwrap());
    let [head, insert, tail] = [90, 300, 90].map(|length| random(&mut rng, length));
    let (long, short) = ([&head[..], &insert, &tail].concat(), [head, tail].concat());
    let whole = reference::smith_waterman(&scoring, &short, &short);
    assert!(check_alignment(&scoring, &long, &short, levels()) >= whole - scoring.gap(300));
    assert!(check_alignment(&scoring, &short, &long, levels()) >= whole - scoring.gap(300));
}

#[test]
fn scores_are_right_on_both_sides_of_the_16_bit_limits() {
    // Tryptophan scores 17 against itself.
    let scoring = Scoring::new(Matrix::Pam250, None, None).unwrap();
    for length in [1764, 1765, 1927, 1928, 3856] {
        let letters = encode(&"W".repeat(length));
        assert_eq!(
            check_alignment(&scoring, &letters, &letters, levels().take(1)),
            17 * length as i32
        );
    }
}

/// Returns what a band gives on each instruction set, after checking that they agree, and that the
/// path stays in the band and adds up to its score.
fn in_band(scoring: &Scoring, query: &[u8], subject: &[u8], first: isize, width: usize) -> i32 {
    let found = Vec::from_iter(levels().map(|level| {
        dispatch!(level, simd => {
            let banded = Banded::new(simd, scoring, query, width);
            banded.align(simd, subject, first, &mut BandCells::default(), |_| true)
        })
    }));
    let described =
        |local: &ScoredPath| (local.start, local.score, Vec::from_iter(local.path.runs()));
    assert!(
        found.iter().all(|other| other.as_ref().map(described) == found[0].as_ref().map(described))
    );
    let Some(ScoredPath { start: [i, j], path, score }) = &found[0] else { return 0 };
    let [rows, columns] = path.lengths();
    assert_eq!(sum(scoring, path, &query[..i + rows], &subject[..j + columns]), *score);
    let mut diagonals = path.runs().map(|(_, _, at)| (i + at[0]) as isize - (j + at[1]) as isize);
    assert!(diagonals.all(|diagonal| (first..first + width as isize).contains(&diagonal)));
    *score
}

#[test]
fn a_band_finds_the_references_score_if_it_holds_the_matrix_and_never_more() {
    let mut rng = Rng::with_seed(6);
    for scoring in &Scoring::all() {
        for pair in mixture(&mut rng, 150).chunks_exact(2) {
            let (query, subject) = (&pair[0], &pair[1]);
            let best = reference::smith_waterman(scoring, query, subject);
            let (first, width) = (-(subject.len() as isize), query.len() + subject.len());
            assert_eq!(in_band(scoring, query, subject, first, width.next_multiple_of(32)), best);
            let first = rng.isize(first - 80..query.len() as isize + 20);
            assert!(in_band(scoring, query, subject, first, 32 * rng.usize(1..4)) <= best);
        }
    }
}

#[test]
fn a_band_bridges_a_gap_only_if_it_holds_both_its_ends() {
    let (mut rng, scoring) =
        (Rng::with_seed(7), Scoring::new(Matrix::Blosum62, None, None).unwrap());
    let [head, insert, tail] = [90, 63, 90].map(|length| random(&mut rng, length));
    let (long, short) = ([&head[..], &insert, &tail].concat(), [head, tail].concat());
    let bridged = reference::smith_waterman(&scoring, &short, &short) - scoring.gap(63);
    for (query, subject, first) in [(&long, &short, 0), (&short, &long, -63)] {
        assert_eq!(in_band(&scoring, query, subject, first, 64), bridged);
        for first in [first - 1, first + 1] {
            assert!(in_band(&scoring, query, subject, first, 64) < bridged * 3 / 4);
        }
    }
}

#[test]
fn the_diagonals_that_reach_a_score_are_the_references() {
    let mut rng = Rng::with_seed(5);
    for scoring in &Scoring::all() {
        for pair in mixture(&mut rng, 200).chunks_exact(2) {
            let (query, subject, min_score) = (&pair[0], &pair[1], rng.i32(5..60));
            let best = |diagonal: &isize| {
                let pairs = query
                    .iter()
                    .skip(*diagonal.max(&0) as usize)
                    .zip(subject.iter().skip((-diagonal).max(0) as usize));
                pairs.fold((0, 0), |(h, best), (&a, &b)| {
                    let h = (h + scoring.score(a, b)).max(0);
                    (h, h.max(best))
                })
            };
            let all = 1 - subject.len() as isize..query.len() as isize;
            let scored = all.map(|diagonal| (diagonal, best(&diagonal).1.min(255)));
            let expected: Vec<_> = scored.filter(|&(_, score)| score >= min_score).collect();
            for level in levels() {
                let found = dispatch!(level, simd => {
                    diagonals::reaching(simd, &Profile::new(simd, scoring, query, &[]), subject, min_score)
                });
                assert_eq!(found, expected);
            }
        }
    }
}
