//! Samples vary more in some parts of a genome than in others, so a site's variance is scaled by
//! that of its neighbours.

use super::prior::{Variance, stratify};

/// This many neighbours count on each side.
const NEIGHBOURS_PER_SIDE: usize = 8;
/// The local factor is shrunk towards 1 with the weight of this many degrees of freedom.
const USUAL_DF: f64 = 60.0;
/// One neighbour counts as at most this many times its usual variance, since it may hold a variant.
const MAX_RATIO: f64 = 8.0;

/// The mean variance of the sites in each stratum.
#[derive(Clone, Default)]
pub struct UsualVariances {
    bounds: Vec<f32>,
    means: Vec<f64>,
}

impl UsualVariances {
    pub fn new(variances: &[Variance], max_strata: usize) -> Self {
        let (bounds, strata) = stratify(variances, max_strata);
        let mean = |stratum: Vec<Variance>| {
            stratum.iter().map(|variance| f64::from(variance.value)).sum::<f64>()
                / stratum.len() as f64
        };
        Self { bounds, means: strata.into_iter().map(mean).collect() }
    }

    /// For each of a chunk's sites, gives how many times more than usual its neighbours vary.
    pub fn local_factors(&self, sites: &[Variance]) -> Vec<f64> {
        // These are running sums of the degrees of freedom times each site's ratio, and of the
        // degrees of freedom alone.
        let mut sums = vec![[0.0; 2]];
        for (site, Variance { covariate, value, df }) in sites.iter().enumerate() {
            let usual = self.means.get(self.bounds.partition_point(|bound| bound < covariate));
            let ratio =
                usual.filter(|&&usual| usual > 0.0).map_or(1.0, |usual| f64::from(*value) / usual);
            let (df, [weighted, all]) = (f64::from(*df), sums[site]);
            sums.push([weighted + df * ratio.min(MAX_RATIO), all + df]);
        }
        let factor = |site: usize| {
            let (first, end) = (
                site.saturating_sub(NEIGHBOURS_PER_SIDE),
                sites.len().min(site + NEIGHBOURS_PER_SIDE + 1),
            );
            let [weighted, all] = [0, 1].map(|kind| {
                USUAL_DF + sums[site][kind] - sums[first][kind] + sums[end][kind]
                    - sums[site + 1][kind]
            });
            weighted / all
        };
        (0..sites.len()).map(factor).collect()
    }
}
