//! Estimates what every test shares, such as dispersions and priors, from evenly spaced chunks.

use std::sync::Arc;

use seqlark_engine::{Engine, error::Result};
use seqlark_formats::methylation::Table;

use super::{
    Chunks,
    dispersions::Dispersions,
    fitter::LinearFitter,
    least_squares::LinearFit,
    neighbours::UsualVariances,
    prior::{FullDf, Priors, Variance},
    scores::SiteScores,
    windows::{SIZES, windows},
};
use crate::Design;

const SITE_STRATA: usize = 16;
pub const WINDOW_STRATA: usize = 8;
/// A descriptive run trusts the typical dispersions as if they were measured on this many degrees.
const DESCRIPTIVE_DF: f64 = 50.0;
/// A descriptive run counts the chance regions in this many sites, so that its list does not depend
/// on the genome's size.
const DESCRIPTIVE_SITES: f64 = 100.0;
/// The windows of the null contrast are counted where p / share is under this.
const NULL_CUTOFF: f64 = 1e-3;
/// This many regions arise for each window if sites are independent and variances known. Correlated
/// sites give fewer. The estimate starts from this value, with the weight of ten windows.
const MAX_REGIONS_PER_WINDOW: f64 = 0.65;
/// Rarer windows overlap less than those that were counted, so a lower estimate is not trusted.
const MIN_REGIONS_PER_WINDOW: f64 = 0.35;

#[derive(Clone)]
pub struct Calibration {
    pub design: Arc<Design>,
    pub dispersions: Dispersions,
    pub usual_variances: UsualVariances,
    /// These priors are fitted to the variances after division by their local factors.
    pub site_priors: Priors,
    /// Each of the [`SIZES`] has its own priors.
    pub window_priors: Vec<Priors>,
    /// The regions that chance alone gives in the whole study, for each unit of a window's p / share.
    pub false_regions: f64,
}

impl Calibration {
    pub async fn estimate(
        engine: &Engine<'_>,
        design: &Arc<Design>,
        chunks: &mut Chunks,
    ) -> Result<Arc<Self>> {
        let assumed = || Priors::assumed(DESCRIPTIVE_DF, full_df(design));
        let mut estimated = Self {
            design: Arc::clone(design),
            dispersions: Dispersions::typical(design.samples.len()),
            usual_variances: UsualVariances::default(),
            site_priors: assumed(),
            window_priors: SIZES.map(|_| assumed()).into(),
            false_regions: MAX_REGIONS_PER_WINDOW * DESCRIPTIVE_SITES,
        };
        if design.is_descriptive {
            return Ok(Arc::new(estimated));
        }
        estimated.dispersions = Dispersions::estimate(engine, design, chunks).await?;
        estimated.fit_priors(engine, chunks).await?;
        let estimated = Arc::new(estimated);
        let regions_per_window = estimated.count_null_regions(engine, chunks).await?;
        let false_regions = regions_per_window * chunks.usable_rows as f64;
        Ok(Arc::new(Self { false_regions, ..Arc::unwrap_or_clone(estimated) }))
    }

    async fn fit_priors(&mut self, engine: &Engine<'_>, chunks: &mut Chunks) -> Result<()> {
        let (design, dispersions) = (Arc::clone(&self.design), self.dispersions.clone());
        // This gives the variances for each size of window, and then those of the sites.
        let variances_of = move |table: Table| {
            let scores = SiteScores::new(&table, &design, &dispersions.site, |_, _| {});
            let mut fitter = LinearFitter::new(&design, &dispersions.regional);
            let mut variances = vec![Vec::new(); SIZES.len() + 1];
            for window in windows(&table.sites, &scores.rows) {
                let fit = fitter.fit_window(&scores, window.sites);
                variances[window.size]
                    .extend(fit.and_then(|fit| Variance::of(&fit, fitter.sums.covariate())));
            }
            variances[SIZES.len()] = site_variances(&fitter.fit_sites(&scores, |_, _| {}), &scores);
            variances
        };
        let mut all = vec![Vec::new(); SIZES.len() + 1];
        let sample = chunks.sample();
        for more in chunks.map_sample(engine, "fitting priors", &sample, variances_of).await? {
            all.iter_mut().zip(more).for_each(|(all, more)| all.extend(more));
        }
        let full = full_df(&self.design);
        let mut sites = all.pop().unwrap_or_default();
        self.usual_variances = UsualVariances::new(&sites, SITE_STRATA);
        let factors = self.usual_variances.local_factors(&sites);
        sites.iter_mut().zip(factors).for_each(|(site, factor)| site.value /= factor as f32);
        self.site_priors = Priors::fit(&sites, SITE_STRATA, full);
        self.window_priors =
            all.iter().map(|variances| Priors::fit(variances, WINDOW_STRATA, full)).collect();
        Ok(())
    }

    /// Overlapping windows pass together by chance, and then make only one false region. A contrast
    /// among the residuals has no true effect, so it shows how many regions there are for each window.
    async fn count_null_regions(
        self: &Arc<Self>,
        engine: &Engine<'_>,
        chunks: &mut Chunks,
    ) -> Result<f64> {
        let (estimated, null) = (Arc::clone(self), self.design.linear.with_null_contrast());
        let count = move |table: Table| {
            let Self { design, dispersions, window_priors, .. } = &*estimated;
            let scores = SiteScores::new(&table, design, &dispersions.site, |_, _| {});
            let mut fitter = LinearFitter::with_model(design, &null, &dispersions.regional);
            let (mut passed, mut is_covered) = (0, vec![false; scores.rows.len() + 1]);
            for window in windows(&table.sites, &scores.rows) {
                let Some(fit) = fitter.fit_window(&scores, window.sites.clone()) else { continue };
                let (priors, covariate) = (&window_priors[window.size], fitter.sums.covariate());
                if priors.may_be_rare(&fit, covariate)
                    && priors.test(&fit, covariate).1 <= NULL_CUTOFF * window.share
                {
                    passed += 1;
                    is_covered[window.sites].fill(true);
                }
            }
            [is_covered.windows(2).filter(|pair| pair[0] && !pair[1]).count(), passed]
        };
        let [mut regions, mut passed] = [10.0 * MAX_REGIONS_PER_WINDOW, 10.0];
        let sample = chunks.sample();
        for more in chunks.map_sample(engine, "counting null regions", &sample, count).await? {
            [regions, passed] = [regions + more[0] as f64, passed + more[1] as f64];
        }
        Ok((regions / passed).max(MIN_REGIONS_PER_WINDOW))
    }
}

/// Gives one variance for each fit, unless the run is descriptive.
pub fn site_variances(fits: &[(usize, LinearFit)], scores: &SiteScores) -> Vec<Variance> {
    fits.iter().filter_map(|(site, fit)| Variance::of(fit, scores.site_covariate(*site))).collect()
}

pub fn full_df(design: &Design) -> FullDf {
    FullDf { tested_df: design.linear.tested_df(), residual_df: design.residual_df }
}
