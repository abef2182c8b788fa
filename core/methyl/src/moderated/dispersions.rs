//! How much replicates vary beyond their reads, by the method of moments.
//!
//! Tumours vary more than normal tissue does. With unequal groups one variance for both would give
//! false regions, so each group gets its own wherever its samples alone leave residuals.

use std::sync::Arc;

use seqlark_engine::{Engine, error::Result};
use seqlark_formats::methylation::Table;
use serde::{Deserialize, Serialize};

use super::{
    Chunks,
    fitter::LinearFitter,
    least_squares::{Observation, Solver},
    scores::SiteScores,
    windows::windows,
};
use crate::Design;

/// These are typical of replicates, for a site and for a region. The estimates start from them.
const TYPICAL: [f64; 2] = [0.04, 0.015];
const RANGE: [f64; 2] = [0.001, 0.5];
/// An estimate's starting value weighs as much as a few dozen sites or windows.
const START_WEIGHT: f64 = 1000.0;
/// Near a level of 0 or 1 a score varies less than its weight says, so the estimates use only sites
/// where a sample has this many reads of the rarer kind, and windows where level x (1 - level) is this high.
const MIN_RARER_READS: f64 = 2.0;
const MIN_LEVEL_VARIANCE: f64 = 0.1;
/// The regional dispersion is estimated from the windows with this index in `SIZES`.
const REGIONAL_SIZE: usize = 2;
const MIN_CHUNKS: usize = 12;

/// Each sample's variances of the score.
#[derive(Clone)]
pub struct Dispersions {
    pub site: Vec<f64>,
    /// The part that a sample's neighbouring sites share, and which so does not average out.
    pub regional: Vec<f64>,
}

/// For each group and then for all samples, this has the residuals' sum of squares beyond that of
/// the reads, and what a dispersion of 1 would add to it.
#[derive(Clone, Serialize, Deserialize)]
struct Excesses(Vec<[f64; 2]>);

impl Dispersions {
    pub fn typical(samples: usize) -> Self {
        let [site, regional] = TYPICAL.map(|typical| vec![typical; samples]);
        Self { site, regional }
    }

    pub async fn estimate(
        engine: &Engine<'_>,
        design: &Arc<Design>,
        chunks: &mut Chunks,
    ) -> Result<Self> {
        let (shared, mut sums) = (Arc::clone(design), [0; 2].map(|_| Excesses::new(design)));
        let chunk_excesses = move |table: Table| excesses(&shared, &table);
        // The few dispersions need fewer sites than the priors do.
        let sample = chunks.sample();
        let step = (sample.len() / MIN_CHUNKS).clamp(1, 4);
        let sample = Vec::from_iter(sample.into_iter().step_by(step));
        let stage = "estimating dispersions";
        for more in chunks.map_sample(engine, stage, &sample, chunk_excesses).await? {
            for (sums, more) in sums.iter_mut().zip(more) {
                let pairs = sums.0.as_flattened_mut().iter_mut().zip(more.0.as_flattened());
                pairs.for_each(|(sum, more)| *sum += more);
            }
        }
        let [site, regional] =
            [0, 1].map(|kind| sums[kind].sample_dispersions(design, TYPICAL[kind]));
        Ok(Self { site, regional })
    }
}

/// Gives the excesses of a chunk's sites, and those of its windows.
fn excesses(design: &Design, table: &Table) -> [Excesses; 2] {
    let typical = Dispersions::typical(design.samples.len());
    let scores = SiteScores::new(table, design, &typical.site, |_, _| {});
    let (mut fitter, mut solver) =
        (LinearFitter::new(design, &typical.regional), Solver::new(&design.linear));
    let [mut site_excesses, mut window_excesses] = [0; 2].map(|_| Excesses::new(design));
    for site in (0..scores.rows.len()).filter(|&at| scores.site_covariate(at) >= MIN_RARER_READS) {
        site_excesses.add(design, &mut solver, scores.observations(site), TYPICAL[0]);
    }
    for window in windows(&table.sites, &scores.rows).filter(|window| window.size == REGIONAL_SIZE)
    {
        if fitter.fit_window(&scores, window.sites).is_some()
            && fitter.sums.covariate() >= MIN_LEVEL_VARIANCE
        {
            window_excesses.add(design, &mut solver, &fitter.window, TYPICAL[1]);
        }
    }
    [site_excesses, window_excesses]
}

impl Excesses {
    fn new(design: &Design) -> Self {
        Self(vec![[0.0; 2]; design.contrast.labels.len() + 1])
    }

    /// A weight w that was made with the dispersion `assumed` stands for a variance of the reads of 1 / w - `assumed`.
    fn add(
        &mut self,
        design: &Design,
        solver: &mut Solver<'_>,
        samples: &[Observation],
        assumed: f64,
    ) {
        let (all, mut chosen) = (self.0.len() - 1, samples.to_vec());
        for (group, [excess, per_unit]) in self.0.iter_mut().enumerate() {
            for ((chosen, sample), sample_group) in
                chosen.iter_mut().zip(samples).zip(&design.contrast.groups)
            {
                chosen.weight =
                    if group == all || *sample_group == Some(group) { sample.weight } else { 0.0 };
            }
            let (fit, covered) =
                (solver.fit(&chosen), chosen.iter().filter(|sample| sample.weight > 0.0).count());
            if fit.residual_df > 0 {
                let (df, weight) = (
                    f64::from(fit.residual_df),
                    chosen.iter().map(|sample| sample.weight).sum::<f64>(),
                );
                let unit = df * weight / covered as f64;
                (*excess, *per_unit) =
                    (*excess + fit.residual - df + assumed * unit, *per_unit + unit);
            }
        }
    }

    /// A group's estimate starts from that of all samples.
    fn sample_dispersions(&self, design: &Design, typical: f64) -> Vec<f64> {
        let estimate = |[excess, per_unit]: [f64; 2], start: f64| {
            ((excess + START_WEIGHT * start) / (per_unit + START_WEIGHT)).clamp(RANGE[0], RANGE[1])
        };
        let common = estimate(self.0[self.0.len() - 1], typical);
        let groups = design.contrast.groups.iter();
        groups.map(|group| group.map_or(common, |group| estimate(self.0[group], common))).collect()
    }
}
