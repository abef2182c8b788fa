//! The default method: moderated tests of sites, and of windows with the samples as the replicates.
//!
//! ```text
//! counts -> chunks -> dispersions -> priors -> null regions -> a test of each site and window
//! ```
//!
//! Each site's result also holds the strongest window that covers it. That is all that the later
//! steps need to give regions their false discovery rates and their ends.

mod arcsine;
mod calibration;
mod chunks;
mod dispersions;
mod f_distribution;
mod fitter;
mod given_regions;
mod indexed_table;
mod least_squares;
mod neighbours;
mod prior;
mod scores;
mod stored_chunks;
mod windows;

use std::{cell::RefCell, ops::Range, sync::Arc};

use calibration::{Calibration, site_variances};
use chunks::{Chunks, LazyChunk};
use fitter::LinearFitter;
pub use given_regions::GivenRegions;
use least_squares::LinearFit;
pub use least_squares::LinearModel;
use scores::SiteScores;
pub use windows::MAX_SITES as MAX_WINDOW_SITES;

use seqlark_engine::{Engine, Function, Records, Stage, error::Result, io::LocalFuture};
use seqlark_formats::{methylation::Table, number::to_six_digits};

use super::{
    Design,
    results::{SiteResults, SiteTest, Status, WindowSupport},
    study::CountSource,
};

/// A study's counts, with all that is needed to test any chunk of them.
pub struct Moderated {
    chunks: Chunks,
    calibration: Arc<Calibration>,
}

impl Moderated {
    /// `file` is where the rows come from, and `lines` counts the lines of the samples' files.
    /// `inspect` sees all the rows, in order. All processes call this together.
    pub async fn calibrate<'e>(
        engine: &'e Engine<'e>,
        design: &Arc<Design>,
        counts: CountSource<'e>,
        lines: &'e RefCell<Records>,
        file: &str,
        inspect: Option<&mut dyn FnMut(&Table)>,
    ) -> Result<Self> {
        // The futures are boxed, so that WebAssembly is built without the one that it never makes.
        let read: LocalFuture<'_, _> = match counts {
            CountSource::Table(table, header) if engine.is_shared() && inspect.is_none() => {
                Box::pin(indexed_table::index(engine, design, *table, header))
            }
            _ => {
                let tables = counts.tables(engine, lines);
                Box::pin(stored_chunks::store(engine, design, tables, file, inspect))
            }
        };
        let mut chunks = read.await?;
        let calibration = Calibration::estimate(engine, design, &mut chunks).await?;
        Ok(Self { chunks, calibration })
    }

    pub fn span(&self) -> Range<u64> {
        0..self.chunks.count
    }

    /// Tests some chunks. `finish` gets each one's results while it is on its worker.
    pub fn test<'e, Output: Send + 'static>(
        &'e mut self,
        engine: &'e Engine<'e>,
        numbers: Range<u64>,
        finish: impl Fn(SiteResults) -> Output + Send + Sync + 'static,
    ) -> Stage<'e, Function<LazyChunk, Output>> {
        let calibration = Arc::clone(&self.calibration);
        self.chunks.map(engine, "testing", [numbers], move |table| finish(calibration.test(table)))
    }
}

/// Counts the rows that have the reads that a test needs.
fn usable_rows(design: &Design, table: &Table) -> u64 {
    let mut groups = vec![[0; 2]; design.contrast.labels.len()];
    let is_usable = |counts: &&[[u32; 2]]| {
        design.contrast.pool(counts, &mut groups);
        Status::untestable_reason(&groups).is_none()
    };
    table.counts.chunks(design.samples.len()).filter(is_usable).count() as u64
}

impl Calibration {
    fn test(&self, table: Table) -> SiteResults {
        let (mut results, scores) = self.test_sites(&table);
        self.test_windows(&table, &scores, &mut results.supports);
        SiteResults { sites: table.sites, ..results }
    }

    /// Tests the sites, but leaves `sites` of the results empty. The numbers are rounded as in a
    /// file, so that one run gives what the single steps give.
    fn test_sites(&self, table: &Table) -> (SiteResults, SiteScores) {
        let (design, mut results) = (&*self.design, SiteResults::default());
        let scores =
            SiteScores::new(table, design, &self.dispersions.site, |groups, untestable_reason| {
                results
                    .outcomes
                    .push(SiteTest::untested(groups, untestable_reason.unwrap_or(Status::Tested)));
                results.groups.extend(if design.contrast.has_many_groups() { groups } else { &[] });
            });
        for counts in table.counts.chunks(design.samples.len()) {
            results.supports.push(WindowSupport::new(design.contrast.covered_by_side(counts)));
        }
        let mut fitter = LinearFitter::new(design, &self.dispersions.regional);
        let fits = fitter
            .fit_sites(&scores, |site, status| results.outcomes[scores.rows[site]].status = status);
        let factors = self.usual_variances.local_factors(&site_variances(&fits, &scores));
        let usual = self.dispersions.site.iter().sum::<f64>() / design.samples.len() as f64;
        for (number, (site, fit)) in fits.into_iter().enumerate() {
            let (outcome, samples) =
                (&mut results.outcomes[scores.rows[site]], scores.observations(site));
            outcome.effect = to_six_digits(fitter.effect(&fit, samples)) as f32;
            if design.is_descriptive {
                outcome.status = Status::Descriptive;
                continue;
            }
            let factor = factors[number];
            let scaled = LinearFit {
                explained: fit.explained / factor,
                residual: fit.residual / factor,
                ..fit
            };
            let (variance, p) = self.site_priors.test(&scaled, scores.site_covariate(site));
            // The variance of n reads is (1 + phi (n - 1)) / n.
            let others = scores.levels_and_depths[site][1] - 1.0;
            let phi = (factor * variance * (1.0 + usual * others) - 1.0) / others.max(1.0);
            (outcome.p, outcome.dispersion) =
                (to_six_digits(p), to_six_digits(phi.clamp(0.0, 1.0)) as f32);
        }
        (results, scores)
    }

    fn test_windows(&self, table: &Table, scores: &SiteScores, supports: &mut [WindowSupport]) {
        let mut fitter = LinearFitter::new(&self.design, &self.dispersions.regional);
        // Each site keeps its lowest p / share so far, with that window's p and effect.
        let mut best = vec![[f64::INFINITY, 0.0, 0.0]; scores.rows.len()];
        for window in windows::windows(&table.sites, &scores.rows) {
            let Some(fit) = fitter.fit_window(scores, window.sites.clone()) else { continue };
            let (_, p) = self.window_priors[window.size].test(&fit, fitter.sums.covariate());
            let own = [p / window.share, p, fitter.effect(&fit, &fitter.window)];
            best[window.sites]
                .iter_mut()
                .filter(|best| own[0] < best[0])
                .for_each(|best| *best = own);
        }
        let mut rows = scores.rows.iter();
        for alike in best.chunk_by(|a, b| a == b) {
            let (own, [weighted_p, p, effect]) = (rows.by_ref().take(alike.len()), alike[0]);
            let numbers = match weighted_p.is_finite() {
                true => [weighted_p * self.false_regions, p, effect].map(to_six_digits),
                false => [f64::NAN; 3],
            };
            for &row in own {
                let WindowSupport { window_expect, window_p, window_effect, .. } =
                    &mut supports[row];
                (*window_expect, *window_effect) = (numbers[0], numbers[2] as f32);
                *window_p = if self.design.is_descriptive { f64::NAN } else { numbers[1] };
            }
        }
    }
}
