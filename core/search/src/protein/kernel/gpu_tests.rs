//! Tests both WGSL kernels against the reference.

use std::iter::repeat_with;

use fastrand::Rng;
use pollster::block_on;
use seqlark_engine::gpu::Gpu;
use seqlark_formats::sequences::letters::{STOP, code};

use super::{
    GAPLESS_CAP, Pair,
    gpu::{self, Limits, MAX_SUBJECT_LENGTH, Product, Recurrence, Resources},
    reference,
    simulate::{family, random, relative},
};
use crate::protein::scoring::{Matrix, Scoring};

const BOTH: [Recurrence; 2] = [Recurrence::Gapless, Recurrence::SmithWaterman];

struct Kernel {
    device: Gpu,
    resources: Resources,
    recurrence: Recurrence,
    scoring: Scoring,
}

impl Kernel {
    fn new(recurrence: Recurrence, scoring: &Scoring) -> Self {
        let device = block_on(seqlark_gpu::open_any());
        let resources = block_on(Resources::new(&device, recurrence, scoring)).unwrap();
        Self { device, resources, recurrence, scoring: scoring.clone() }
    }

    fn expected(&self, product: &Product<'_>) -> Vec<Pair> {
        let reference = match self.recurrence {
            Recurrence::Gapless => reference::gapless,
            Recurrence::SmithWaterman => reference::smith_waterman,
        };
        let mut pairs = Vec::new();
        for (query, &(rows, min_score)) in (0..).zip(&product.queries) {
            for (subject, columns) in (0..).zip(&product.subjects) {
                let score = reference(&self.scoring, rows, columns);
                pairs.extend((score >= min_score).then_some(Pair { query, subject, score }));
            }
        }
        pairs
    }

    fn check(&mut self, products: &[Product<'_>]) -> Vec<i32> {
        let mut found = block_on(gpu::scores(&self.device, &mut self.resources, products)).unwrap();
        assert_eq!(found.len(), products.len());
        for (place, (product, found)) in products.iter().zip(&mut found).enumerate() {
            let Scoring { matrix, open, extend, .. } = self.scoring;
            let case = format!("product {place} with {matrix:?} {open}/{extend}");
            let expected = self.expected(product);
            found.sort_unstable();
            assert_eq!(found.iter().zip(&expected).find(|(a, b)| a != b), None, "{case}");
            assert_eq!(found.len(), expected.len(), "{case}");
        }
        found.iter().flatten().map(|pair| pair.score).collect()
    }
}

fn blosum62() -> Scoring {
    Scoring::new(Matrix::Blosum62, None, None).unwrap()
}

fn every_pair<'a>(queries: &'a [Vec<u8>], subjects: &'a [Vec<u8>]) -> Product<'a> {
    Product::new(
        queries.iter().map(|query| (&query[..], 0)).collect(),
        subjects.iter().map(Vec::as_slice).collect(),
    )
}

#[test]
#[ignore = "needs a GPU adapter"]
fn every_scoring_system_equals_the_reference() {
    let mut rng = Rng::with_seed(1);
    let letters: Vec<_> = (1..=STOP).map(|letter| vec![letter]).collect();
    for scoring in Scoring::all() {
        let family = family(&mut rng, 27, 160);
        let products = [every_pair(&letters, &letters), every_pair(&family[..3], &family[3..])];
        for recurrence in BOTH {
            Kernel::new(recurrence, &scoring).check(&products);
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn alignments_may_end_anywhere_in_a_strip_or_word() {
    let ancestor = random(&mut Rng::with_seed(2), 100);
    let lengths = || (0..=13).chain(27..=37).chain(62..=67).chain(95..=97);
    let ends = lengths().flat_map(|length| [&ancestor[..length], &ancestor[100 - length..]]);
    // Short stretches stay under the gapless cap.
    let stretches = lengths().map(|end| &ancestor[end.saturating_sub(11)..end]);
    let sequences: Vec<_> = ends.chain(stretches).map(<[u8]>::to_vec).collect();
    for recurrence in BOTH {
        Kernel::new(recurrence, &blosum62()).check(&[every_pair(&sequences, &sequences)]);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn scores_are_exact_around_the_ends_of_narrow_integers() {
    // W scores 17 against itself and A scores 2, so together they reach any of these sums.
    let scoring = Scoring::new(Matrix::Pam250, None, None).unwrap();
    let scoring_itself = |score: usize| {
        let w = (0..=score / 17).rfind(|w| (score - 17 * w).is_multiple_of(2)).unwrap();
        [vec![code(b'W'); w], vec![code(b'A'); (score - 17 * w) / 2]].concat()
    };
    let targets = [126, 127, 128, 255, 256, 32_767, 32_768, 65_535, 65_536];
    let queries = targets.map(|score| [scoring_itself(score)]);
    // The stops let a diagonal reach the next sampled row.
    let subjects = targets.map(|score| [[scoring_itself(score), vec![STOP; 3]].concat()]);
    let products: Vec<_> = queries.iter().zip(&subjects).map(|(q, s)| every_pair(q, s)).collect();
    let targets = targets.map(|score| score as i32);
    assert_eq!(Kernel::new(Recurrence::SmithWaterman, &scoring).check(&products), targets);
    let capped = targets.map(|score| score.min(GAPLESS_CAP));
    assert_eq!(Kernel::new(Recurrence::Gapless, &scoring).check(&products[..6]), capped[..6]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_longest_subject_is_scored_to_the_end_of_a_long_query() {
    let mut rng = Rng::with_seed(3);
    // In one dispatch, this would take more loop turns than llvmpipe allows.
    let query = [random(&mut rng, 1_200)];
    let ending_in = |rng: &mut Rng, end: &[u8]| {
        [&random(rng, MAX_SUBJECT_LENGTH - end.len())[..], end].concat()
    };
    let related = relative(&mut rng, &query[0]);
    let mut subjects = vec![ending_in(&mut rng, &related), ending_in(&mut rng, &query[0][1_182..])];
    // These overflow the long subjects' group.
    subjects.extend(family(&mut rng, 5, 100));
    for recurrence in BOTH {
        Kernel::new(recurrence, &blosum62()).check(&[every_pair(&query, &subjects)]);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_query_of_thousands_of_strips_is_scored_at_both_ends() {
    let query = [random(&mut Rng::with_seed(4), 300_000)];
    let subjects = [query[0][..16].to_vec(), query[0][299_984..].to_vec()];
    for recurrence in BOTH {
        Kernel::new(recurrence, &blosum62()).check(&[every_pair(&query, &subjects)]);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn many_products_report_only_the_pairs_that_reach_the_least_score() {
    let mut rng = Rng::with_seed(5);
    let family = family(&mut rng, 300, 80);
    let product = || {
        let (queries, subjects) = (rng.choice([0, 1, 1, 1, 2]).unwrap(), rng.usize(..9).pow(2));
        let (first_query, first_subject) = (rng.usize(..200), rng.usize(..200));
        let mut product =
            every_pair(&family[first_query..][..queries], &family[first_subject..][..subjects]);
        product.queries.iter_mut().for_each(|(_, min_score)| *min_score = rng.i32(-5..140));
        product
    };
    let products: Vec<_> = repeat_with(product).take(500).collect();
    let pairs: usize = products.iter().map(|p| p.queries.len() * p.subjects.len()).sum();
    for recurrence in BOTH {
        let mut kernel = Kernel::new(recurrence, &blosum62());
        assert!((pairs / 10..pairs * 9 / 10).contains(&kernel.check(&products).len()));
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn empty_sequences_score_zero_and_empty_lists_give_nothing() {
    let (empty, some) = ([vec![]], [vec![code(b'W'); 40]]);
    let unreached = || Product::new(vec![(&[], 1), (&some[0], 1)], vec![&[]]);
    for recurrence in BOTH {
        let mut kernel = Kernel::new(recurrence, &blosum62());
        assert!(kernel.check(&[]).is_empty());
        assert!(kernel.check(&[every_pair(&[], &some), every_pair(&some, &[])]).is_empty());
        assert!(kernel.check(&[unreached()]).is_empty());
        for (queries, subjects) in [(&empty, &empty), (&empty, &some), (&some, &empty)] {
            assert_eq!(kernel.check(&[every_pair(queries, subjects)]), [0]);
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn no_score_depends_on_where_work_is_cut() {
    let mut rng = Rng::with_seed(6);
    let mut family = family(&mut rng, 80, 180);
    family[0].clear();
    let products =
        [every_pair(&family[..6], &family[6..]), every_pair(&family[..30], &family[..3])];
    for recurrence in BOTH {
        let mut kernel = Kernel::new(recurrence, &blosum62());
        let usual = kernel.resources.limits;
        for limits in [
            Limits { edges: 1, ..usual },
            Limits { edges: 4_000, ..usual },
            Limits { tasks: 5, pairs: 700, ..usual },
            Limits { cells: 2_000_000, ..usual },
            Limits { load_words: 500, ..usual },
            Limits { load_words: 4_000, tasks: 7, edges: 5_000, cells: 1_000_000, pairs: 1 },
        ] {
            kernel.resources.limits = limits;
            kernel.check(&products);
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn subjects_that_stay_on_the_device_score_as_uploaded_ones_do() {
    let family = family(&mut Rng::with_seed(7), 90, 120);
    let part = |queries: usize, subjects: usize| Product {
        records: Some(subjects as u64..subjects as u64 + 25),
        ..every_pair(&family[queries..queries + 2], &family[subjects..subjects + 25])
    };
    let products = [
        part(0, 10),
        part(0, 35),
        part(2, 10),
        every_pair(&family[..2], &family[80..]),
        part(2, 35),
        part(4, 10),
        part(4, 60),
    ];
    let mut kernel = Kernel::new(Recurrence::SmithWaterman, &blosum62());
    let usual = kernel.resources.limits;
    for limits in [usual, Limits { load_words: 1_500, ..usual }] {
        kernel.resources.limits = limits;
        kernel.check(&products);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn an_overlong_subject_and_a_lost_device_are_errors() {
    let Kernel { device, mut resources, .. } = Kernel::new(Recurrence::Gapless, &blosum62());
    let (short, long) = ([vec![1; 10]], [vec![1; MAX_SUBJECT_LENGTH + 1]]);
    let mut run = |product| block_on(gpu::scores(&device, &mut resources, &[product]));
    assert!(run(every_pair(&short, &long)).unwrap_err().to_string().contains("8193 letters"));
    assert!(run(every_pair(&short, &short)).is_ok());
    device.device.destroy();
    assert!(run(every_pair(&short, &short)).is_err());
}
