//! The empirical Bayes prior of a site's or a window's variance (Smyth 2004).
//!
//! A residual variance s2 on d degrees of freedom is taken to be s0 F(d, d0). The test then uses
//! the variance (d0 s0 + d s2) / (d0 + d), on d0 + d degrees of freedom. The scale s0 and the
//! weight d0 are fitted by maximum likelihood, in strata of a covariate such as the level.

use std::collections::BTreeMap;

use seqlark_engine::counting;
use serde::{Deserialize, Serialize};

use super::{f_distribution::FDistribution, least_squares::LinearFit};

const MIN_STRATUM: usize = 400;
/// Fewer variances tell too little about their spread, so they get [`WEAK_DF`].
const MIN_VARIANCES: usize = 40;
const WEAK_DF: f64 = 2.0;
/// The prior never weighs more than this, nor more than one degree of freedom for each 20 variances.
const MAX_DF: f64 = 50.0;
/// Counts make tiny variances common, so the lowest fifth are censored: the likelihood uses only
/// how many they are.
const CENSORED_SHARE: f64 = 0.2;
/// The reads alone vary more than this, unless the samples are copies of each other.
const MIN_SCALE: f64 = 0.05;
const BINS_PER_E_FOLD: f64 = 8.0;

/// One site's or window's residual variance.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Variance {
    pub covariate: f32,
    pub value: f32,
    pub df: u32,
}

#[derive(Clone, Copy, Debug)]
struct Prior {
    scale: f64,
    df: f64,
}

#[derive(Clone)]
pub struct Priors {
    /// The highest covariate of each stratum but the last.
    bounds: Vec<f32>,
    /// Each stratum's prior, with the test's distribution for each number of residual degrees.
    strata: Vec<(Prior, Vec<FDistribution>)>,
    tested_df: u32,
}

/// The degrees of freedom of a fit in which no sample is missing.
#[derive(Clone, Copy)]
pub struct FullDf {
    pub tested_df: u32,
    pub residual_df: u32,
}

impl Variance {
    /// Gives `None` if the fit leaves no degree of freedom.
    pub fn of(fit: &LinearFit, covariate: f64) -> Option<Self> {
        let (value, df) = ((fit.residual / f64::from(fit.residual_df)) as f32, fit.residual_df);
        (df > 0).then_some(Self { covariate: covariate as f32, value, df })
    }
}

/// Cuts the variances into strata of about one size. Also gives the highest covariate of each but the last.
pub fn stratify(variances: &[Variance], max_strata: usize) -> (Vec<f32>, Vec<Vec<Variance>>) {
    // No covariate is negative, so the bits have the order of the values.
    let mut covariates = Vec::from_iter(variances.iter().map(|one| one.covariate.to_bits()));
    counting::sort(&mut covariates, &mut Vec::new(), u64::from);
    let count = (covariates.len() / MIN_STRATUM).clamp(1, max_strata);
    let (size, mut bounds, mut rest) = (covariates.len() / count, Vec::new(), &covariates[..]);
    while bounds.len() + 1 < count && rest.len() >= 2 * size {
        // Equal covariates stay in one stratum.
        let bound = rest[size - 1];
        rest = &rest[rest.partition_point(|&covariate| covariate <= bound)..];
        if rest.len() < size / 2 {
            break;
        }
        bounds.push(f32::from_bits(bound));
    }
    let mut strata = Vec::from_iter((0..=bounds.len()).map(|_| Vec::with_capacity(2 * size)));
    for &variance in variances {
        strata[bounds.partition_point(|&bound| bound < variance.covariate)].push(variance);
    }
    (bounds, strata)
}

impl Priors {
    /// Trusts the weights, as if the variance had been measured on `df` degrees of freedom.
    pub fn assumed(df: f64, full: FullDf) -> Self {
        Self::new(Vec::new(), vec![Prior { scale: 1.0, df }], full)
    }

    pub fn fit(variances: &[Variance], max_strata: usize, full: FullDf) -> Self {
        let (bounds, strata) = stratify(variances, max_strata);
        Self::new(bounds, strata.into_iter().map(Prior::fit).collect(), full)
    }

    fn new(bounds: Vec<f32>, priors: Vec<Prior>, full: FullDf) -> Self {
        let with_distributions = |prior: Prior| {
            let for_df = |df| FDistribution::new(full.tested_df.into(), prior.df + f64::from(df));
            (prior, (0..=full.residual_df).map(for_df).collect())
        };
        let strata = priors.into_iter().map(with_distributions).collect();
        Self { bounds, strata, tested_df: full.tested_df }
    }

    fn stratum(&self, covariate: f64) -> &(Prior, Vec<FDistribution>) {
        &self.strata[self.bounds.partition_point(|&bound| bound < covariate as f32)]
    }

    /// This quick check is true wherever the p-value is under 0.02.
    pub fn may_be_rare(&self, fit: &LinearFit, covariate: f64) -> bool {
        let (prior, _) = self.stratum(covariate);
        let df = prior.df + f64::from(fit.residual_df);
        fit.explained * df > 5.0 * (prior.df * prior.scale + fit.residual)
    }

    /// Gives the moderated variance, and the p-value of the tested columns.
    pub fn test(&self, fit: &LinearFit, covariate: f64) -> (f64, f64) {
        let (prior, usual) = self.stratum(covariate);
        let (tested_df, df) = (f64::from(fit.tested_df), prior.df + f64::from(fit.residual_df));
        let variance = (prior.df * prior.scale + fit.residual) / df;
        let known = usual.get(fit.residual_df as usize).filter(|_| fit.tested_df == self.tested_df);
        let distribution = known.copied().unwrap_or_else(|| FDistribution::new(tested_df, df));
        (variance, distribution.tails(fit.explained / (tested_df * variance))[1].max(1e-300))
    }
}

impl Prior {
    fn fit(mut variances: Vec<Variance>) -> Self {
        let sum: f64 = variances.iter().map(|variance| f64::from(variance.value)).sum();
        let mean = sum / variances.len().max(1) as f64;
        if variances.len() < MIN_VARIANCES {
            return Self { scale: mean.max(1.0), df: WEAK_DF };
        }
        let censored = (CENSORED_SHARE * variances.len() as f64) as usize;
        let cut = variances.select_nth_unstable_by(censored, |a, b| a.value.total_cmp(&b.value));
        let cut = f64::from(cut.1.value).max(MIN_SCALE / 5.0);
        // For each number of degrees of freedom, this counts the censored variances and then those
        // in each bin of ln(s2 / cut).
        let mut histograms = BTreeMap::<u32, Vec<f64>>::new();
        for Variance { value, df, .. } in &variances {
            let bin = (BINS_PER_E_FOLD * libm::log(f64::from(*value) / cut)).ceil() as usize;
            let counts = histograms.entry(*df).or_default();
            counts.resize(counts.len().max(bin + 1), 0.0);
            counts[bin] += 1.0;
        }
        let log_likelihood = |[log_scale, log_df]: [f64; 2]| -> f64 {
            let log_cut = libm::log(cut) - log_scale;
            let for_df = |(&df, counts): (&u32, &Vec<f64>)| -> f64 {
                let distribution = FDistribution::new(df.into(), libm::exp(log_df));
                let bin_term = |(bin, count): (usize, &f64)| match bin {
                    0 => count * libm::log(distribution.tails(libm::exp(log_cut))[0].max(1e-300)),
                    _ => {
                        let log_f = log_cut + (bin as f64 - 0.5) / BINS_PER_E_FOLD;
                        count * distribution.log_density_of_log(log_f)
                    }
                };
                counts.iter().enumerate().filter(|(_, count)| **count > 0.0).map(bin_term).sum()
            };
            histograms.iter().map(for_df).sum()
        };
        let max_df = MAX_DF.min(variances.len() as f64 / 20.0);
        let bounds = [[MIN_SCALE, 1e9], [1.0, max_df]].map(|ends| ends.map(libm::log));
        let [scale, df] =
            compass_search(log_likelihood, [libm::log(mean), 2.0], bounds).map(libm::exp);
        Self { scale, df }
    }
}

/// Finds the maximum within the bounds by a compass search. The second axis is flatter, and takes
/// longer steps.
fn compass_search(
    objective: impl Fn([f64; 2]) -> f64,
    start: [f64; 2],
    bounds: [[f64; 2]; 2],
) -> [f64; 2] {
    let within =
        |point: [f64; 2]| [0, 1].map(|axis| point[axis].clamp(bounds[axis][0], bounds[axis][1]));
    let (mut point, mut step) = (within(start), 0.16);
    let mut best = objective(point);
    while step > 0.004 {
        let moves = [[step, 0.0], [-step, 0.0], [0.0, 4.0 * step], [0.0, -4.0 * step]];
        let tried = moves.into_iter().map(|by| within([point[0] + by[0], point[1] + by[1]]));
        match tried.map(|next| (next, objective(next))).find(|(_, objective)| *objective > best) {
            Some(higher) => (point, best) = higher,
            None => step /= 2.0,
        }
    }
    point
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prior_that_drew_the_variances_is_found() {
        let mut random = fastrand::Rng::with_seed(1);
        // A chi-square on an even number of degrees is a sum of exponentials.
        let mut mean_square = |df: u32| {
            (0..df / 2).map(|_| -2.0 * libm::log(1.0 - random.f64())).sum::<f64>() / f64::from(df)
        };
        let mut draw = |df| Variance {
            covariate: 0.0,
            value: (0.7 * mean_square(df) / mean_square(6)) as f32,
            df,
        };
        let prior = Prior::fit(Vec::from_iter((0..20_000).map(|at| draw(2 + at % 2 * 2))));
        assert!((prior.scale - 0.7).abs() < 0.03 && (prior.df - 6.0).abs() < 0.5, "{prior:?}");
    }
}
