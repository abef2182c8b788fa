//! Checks the WGSL kernels against the CPU's on simulated proteins, and times both.

use fearless_simd::Level;
use seqlark_engine::{
    error::Result,
    gpu::{Gpu, Measurement},
};

use super::{
    kernel::{
        Pair,
        gapless::{self, Thresholds},
        gpu::{self, Product, Recurrence, Resources},
        lanes::{self, Lanes},
        simulate::{random, relative},
    },
    scoring::{Matrix, Scoring},
};

/// Each size is a number of queries and of subjects. The next is tried until a run is long enough
/// to time.
const SIZES: [[usize; 2]; 5] = [[4, 128], [16, 512], [32, 4096], [96, 16_384], [256, 32_768]];

/// About one random pair in a thousand scores this much, and every related one.
const MIN_SCORE: i32 = 60;

pub async fn benchmark(gpu: Option<&Gpu>) -> Result<[Measurement; 2]> {
    Ok([
        measure("protein gapless scan", Recurrence::Gapless, gpu).await?,
        measure("protein Smith-Waterman", Recurrence::SmithWaterman, gpu).await?,
    ])
}

async fn measure(
    name: &'static str,
    recurrence: Recurrence,
    gpu: Option<&Gpu>,
) -> Result<Measurement> {
    let scoring = Scoring::new(Matrix::default(), None, None)?;
    let mut measurement = Measurement::new(name, "cells");
    for [queries, subjects] in SIZES {
        measurement.input = format!("{queries} x {subjects} proteins");
        let [queries, subjects] = simulate(queries, subjects);
        let [queries, subjects]: [Vec<_>; 2] =
            [&queries, &subjects].map(|all| all.iter().map(Vec::as_slice).collect());
        let letters = |all: &[&[u8]]| all.iter().map(|letters| letters.len() as f64).sum::<f64>();
        let cells = letters(&queries) * letters(&subjects);
        let expected =
            measurement.time_cpu(|_| cells, || on_cpu(recurrence, &scoring, &queries, &subjects));
        if let Some(gpu) = gpu {
            let mut resources = Resources::new(gpu, recurrence, &scoring).await?;
            let queries: Vec<_> = queries.iter().map(|&query| (query, MIN_SCORE)).collect();
            // The first run compiles the shader, as a job does only once.
            let first = Product::new(queries[..1].to_vec(), subjects[..1].to_vec());
            gpu::scores(gpu, &mut resources, &[first]).await?;
            let mut found = measurement
                .time_gpu(gpu::scores(gpu, &mut resources, &[Product::new(queries, subjects)]))
                .await?
                .concat();
            if matches!(recurrence, Recurrence::SmithWaterman) {
                found
                    .iter_mut()
                    .for_each(|pair| pair.score = pair.score.min(lanes::limit(&scoring)));
            }
            found.sort_unstable();
            measurement.checked += expected.len();
            measurement.agrees &= found == expected;
        }
        if measurement.is_steady() {
            break;
        }
    }
    Ok(measurement)
}

fn on_cpu(
    recurrence: Recurrence,
    scoring: &Scoring,
    queries: &[&[u8]],
    subjects: &[&[u8]],
) -> Vec<Pair> {
    if matches!(recurrence, Recurrence::Gapless) {
        let thresholds = Thresholds {
            queries: vec![[MIN_SCORE; 2]; queries.len()],
            shifts: vec![0; subjects.len()],
        };
        return gapless::scan(Level::new(), scoring, queries, subjects, &thresholds);
    }
    let lanes = Lanes::new(Level::new(), subjects);
    let pairs = (0..).zip(queries).flat_map(|(query, letters)| {
        (0..).zip(lanes.scores(scoring, letters)).map(move |(subject, score)| Pair {
            query,
            subject,
            score,
        })
    });
    pairs.filter(|pair| pair.score >= MIN_SCORE).collect()
}

/// Every eighth subject has a short stretch that resembles a query, so that there are scores of
/// all sizes to compare.
fn simulate(queries: usize, subjects: usize) -> [Vec<Vec<u8>>; 2] {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut protein = |_| {
        let length = rng.usize(100..600);
        random(&mut rng, length)
    };
    let queries: Vec<_> = (0..queries).map(&mut protein).collect();
    let mut subjects: Vec<_> = (0..subjects).map(&mut protein).collect();
    for (subject, query) in subjects.iter_mut().step_by(8).zip(queries.iter().cycle()) {
        let length = rng.usize(15..60);
        subject.extend(relative(&mut rng, &query[..length]));
    }
    [queries, subjects]
}
