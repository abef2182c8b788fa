//! Turns counts into the weighted scores that are fitted: of one site, and of several together.

use std::{ops::Range, sync::LazyLock};

use super::least_squares::{Fit, Observation};
use crate::{
    formats::methylation::Table,
    methyl::{Design, results::Status},
};

/// The scores of fewer reads than this are looked up.
const TABULATED_READS: usize = 128;

/// How much replicates vary beyond their reads, as variances of the score.
#[derive(Clone, Copy)]
pub struct Dispersions {
    pub site: f64,
    /// The part that a sample's neighbouring sites share, and which so does not average out.
    pub regional: f64,
}

/// Sums that estimate a dispersion by the method of moments.
#[derive(Clone, Copy, Default)]
pub struct Excess {
    observed: f64,
    per_unit: f64,
}

/// The sites of a chunk that can tell the groups apart: they have reads of both kinds, and in every group.
pub struct Scores {
    pub rows: Vec<usize>,
    samples: usize,
    /// For each site, each sample's.
    observations: Vec<Observation>,
    /// Each site's pooled level, and its mean depth among the samples with reads.
    pub levels_and_depths: Vec<[f64; 2]>,
    /// The [`Sums`] of the sites before each site, and of all.
    running: Vec<[f64; 3]>,
}

/// For each sample, the sums over some sites of the weight, and of the weighted score and level
/// less the site's mean. A last entry has the number of sites and the sum of level x (1 - level).
#[derive(Clone)]
pub struct Sums(Vec<[f64; 3]>);

impl Dispersions {
    /// These are typical of replicates. The estimates start from them.
    pub const TYPICAL: Self = Self { site: 0.04, regional: 0.015 };
    const RANGE: [f64; 2] = [0.001, 0.5];
    /// The typical values count as much as a few dozen sites or windows.
    const TYPICAL_WEIGHT: f64 = 1000.0;

    pub fn estimate(excesses: [Excess; 2]) -> Self {
        let typical = [Self::TYPICAL.site, Self::TYPICAL.regional];
        let [site, regional] = [0, 1].map(|kind| {
            let Excess { observed, per_unit } = excesses[kind];
            let estimate = (observed + Self::TYPICAL_WEIGHT * typical[kind])
                / (per_unit + Self::TYPICAL_WEIGHT);
            estimate.clamp(Self::RANGE[0], Self::RANGE[1])
        });
        Self { site, regional }
    }
}

impl Excess {
    /// A weight w that was made with the dispersion `assumed` stands for the sampling variance
    /// 1 / w - `assumed`. What the residuals have beyond that is the dispersion.
    pub fn of(fit: &Fit, samples: &[Observation], assumed: f64) -> Self {
        let weights = samples.iter().map(|sample| sample.weight).filter(|&weight| weight > 0.0);
        let (df, mean_weight) =
            (f64::from(fit.residual_df), weights.clone().sum::<f64>() / weights.count() as f64);
        let per_unit = df * mean_weight;
        Self { observed: fit.residual - df + assumed * per_unit, per_unit }
    }

    pub fn add(&mut self, more: Self) {
        self.observed += more.observed;
        self.per_unit += more.per_unit;
    }
}

/// The arcsine link of Park and Wu (2016), under which n reads have a variance of about 1 / n.
fn score(reads: u32, methylated: u32) -> f64 {
    fn compute(reads: f64, methylated: f64) -> f64 {
        libm::asin(2.0 * (methylated + 0.1) / (reads + 0.2) - 1.0)
    }
    static TABLE: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let pairs = (0..TABULATED_READS).flat_map(|all| (0..=all).map(move |some| (all, some)));
        pairs.map(|(all, some)| compute(all as f64, some as f64)).collect()
    });
    match reads as usize {
        all @ ..TABULATED_READS => TABLE[all * (all + 1) / 2 + methylated as usize],
        _ => compute(reads.into(), methylated.into()),
    }
}

impl Scores {
    /// `take` sees each row's pooled counts in each group, and what keeps it from a test.
    pub fn new(
        table: &Table,
        design: &Design,
        dispersion: f64,
        mut take: impl FnMut(&[[u64; 2]], Option<Status>),
    ) -> Self {
        let samples = design.samples.len();
        let (mut rows, mut levels_and_depths) = (Vec::new(), Vec::new());
        let mut observations = Vec::with_capacity(table.counts.len());
        let mut running = Vec::with_capacity(2 * table.counts.len());
        running.resize(samples + 1, [0.0; 3]);
        let mut groups = vec![[0; 2]; design.contrast.labels.len()];
        for (row, counts) in table.counts.chunks(samples).enumerate() {
            design.contrast.pool(counts, &mut groups);
            let obstacle = Status::obstacle(&groups);
            take(&groups, obstacle);
            if obstacle.is_some() {
                continue;
            }
            let ([mut all, mut some, mut covered], mut means) = ([0.0; 3], [0.0; 3]);
            observations.extend(counts.iter().map(|&[reads, methylated]| {
                let (n, y) = (f64::from(reads), f64::from(methylated));
                let (weight, level) = (n / (1.0 + dispersion * (n - 1.0)), y / n.max(1.0));
                let score = score(reads, methylated);
                (all, some, covered) = (all + n, some + y, covered + n.min(1.0));
                means = [means[0] + weight, means[1] + weight * score, means[2] + weight * level];
                Observation { weight, score, level }
            }));
            let (level, before) = (some / all, running.len() - samples - 1);
            let [mean_score, mean_level] = [means[1] / means[0], means[2] / means[0]];
            running.extend_from_within(before..);
            let sums = &mut running[before + samples + 1..];
            for (sums, of) in sums.iter_mut().zip(&observations[rows.len() * samples..]) {
                sums[0] += of.weight;
                sums[1] += of.weight * (of.score - mean_score);
                sums[2] += of.weight * (of.level - mean_level);
            }
            sums[samples] = [sums[samples][0] + 1.0, sums[samples][1] + level * (1.0 - level), 0.0];
            rows.push(row);
            levels_and_depths.push([level, all / covered]);
        }
        Self { rows, samples, observations, levels_and_depths, running }
    }

    pub fn of_site(&self, site: usize) -> &[Observation] {
        &self.observations[site * self.samples..][..self.samples]
    }

    /// The reads of the rarer kind that a sample is expected to have. Few of them make a low variance.
    pub fn site_covariate(&self, site: usize) -> f64 {
        let [level, depth] = self.levels_and_depths[site];
        level.min(1.0 - level) * depth
    }

    pub fn sum(&self, sites: Range<usize>, sums: &mut Sums) {
        let [first, last] =
            [sites.start, sites.end].map(|at| &self.running[at * (self.samples + 1)..]);
        for (sum, (first, last)) in sums.0.iter_mut().zip(first.iter().zip(last)) {
            *sum = [last[0] - first[0], last[1] - first[1], last[2] - first[2]];
        }
    }
}

impl Sums {
    pub fn new(samples: usize) -> Self {
        Self(vec![[0.0; 3]; samples + 1])
    }

    pub fn add(&mut self, more: &Self) {
        let pairs = self.0.as_flattened_mut().iter_mut().zip(more.0.as_flattened());
        pairs.for_each(|(sum, more)| *sum += more);
    }

    pub fn sites(&self) -> usize {
        self.0[self.0.len() - 1][0] as usize
    }

    /// The mean of level x (1 - level), with which the samples' variance grows.
    pub fn covariate(&self) -> f64 {
        let [sites, sum, _] = self.0[self.0.len() - 1];
        sum / sites
    }

    /// Gives each sample one value for all the sites.
    pub fn observe(&self, regional_dispersion: f64, samples: &mut [Observation]) {
        for (sample, &[weight, score, level]) in samples.iter_mut().zip(&self.0) {
            let inverse = if weight > 0.0 { 1.0 / weight } else { 0.0 };
            let weight = weight / (1.0 + regional_dispersion * weight);
            *sample = Observation { weight, score: score * inverse, level: level * inverse };
        }
    }
}
