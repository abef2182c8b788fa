//! Tests regions that the user gives, each as one window.

use std::sync::Arc;

use seqlark_engine::{
    Engine, SharedSort,
    error::{Code, Error, Result},
    io::Files,
};
use seqlark_formats::{
    intervals::{Interval, IntervalIndex, read_bed},
    methylation::Table,
};

use super::{
    Calibration, LinearFitter, Moderated,
    calibration::{WINDOW_STRATA, full_df},
    prior::{Priors, Variance},
    scores::WindowSums,
    windows::size_for,
};
use crate::regions::TestedRegion;

/// With fewer regions of a size than this, they borrow the priors of the windows.
const MIN_OWN_PRIOR: usize = 200;
/// Regions are classed by their sites, and each class is this many times as large as the one before.
const CLASS_RATIO: usize = 4;

pub struct GivenRegions {
    intervals: Vec<Interval>,
    names: Vec<String>,
    index: Arc<IntervalIndex>,
    file: String,
}

impl GivenRegions {
    pub async fn read(files: &Files<'_>, file: &str, samples: usize) -> Result<Self> {
        let (mut intervals, mut names) = (Vec::new(), Vec::new());
        let each = 500 + 24 * samples as u64;
        read_bed(files, file, |interval, name| {
            intervals.push(interval);
            names.push(String::from_utf8_lossy(name.unwrap_or(b".")).into_owned());
            files.budget.check(each * intervals.len() as u64, "the regions", "Give fewer regions")
        })
        .await?;
        let index = Arc::new(IntervalIndex::new(intervals.iter().enumerate()));
        Ok(Self { intervals, names, index, file: file.to_owned() })
    }

    /// Gives all the regions, in the file's order. A site is significant if its p-value is under
    /// `cutoff`.
    pub async fn test(
        self,
        engine: &Engine<'_>,
        study: &mut Moderated,
        cutoff: f64,
    ) -> Result<Vec<TestedRegion>> {
        let Self { intervals, names, index, file } = self;
        let (calibration, intervals) = (Arc::clone(&study.calibration), Arc::new(intervals));
        let empty = |(interval, name): (&Interval, String)| {
            let mut region = TestedRegion::new(interval.contig.as_bytes(), interval.span.clone());
            region.name = Some(name);
            (region, WindowSums::new(calibration.design.samples.len()))
        };
        let mut regions = Vec::from_iter(intervals.iter().zip(names).map(empty));
        let estimated = Arc::clone(&calibration);
        let chunk_parts = move |table: Table| estimated.parts(&table, &intervals, &index, cutoff);
        let mut parts = study.chunks.map(engine, "testing regions", [study.span()], chunk_parts);
        while let Some(parts) = parts.next().await? {
            for (number, part, sums) in parts {
                regions[number].0.add_part(&part);
                regions[number].1.add(&sums);
            }
        }
        if regions.iter().all(|(region, _)| region.sites == 0) {
            let error = Error::new(Code::NotFound, "none of its regions has a site").in_file(&file);
            return Err(error.remedy("Check its contigs' names and its genome build"));
        }
        calibration.test_regions(&mut regions);
        Ok(regions.into_iter().map(|(region, _)| region).collect())
    }
}

impl Calibration {
    /// Gives what a chunk adds to each region, with the region's number.
    fn parts(
        &self,
        table: &Table,
        intervals: &[Interval],
        index: &IntervalIndex,
        cutoff: f64,
    ) -> Vec<(usize, TestedRegion, WindowSums)> {
        let ((results, scores), mut parts) = (self.test_sites(table), Vec::new());
        for (contig, rows) in table.sites.runs() {
            let positions = &table.sites.positions[rows.clone()];
            for number in index.overlapping(contig, positions[0]..positions[rows.len() - 1] + 1) {
                let span = &intervals[number].span;
                let [first, end] = [span.start, span.end]
                    .map(|edge| rows.start + positions.partition_point(|&at| at < edge));
                let mut part = TestedRegion::new(&[], span.clone());
                (first..end).for_each(|row| {
                    part.add(&results.outcomes[row], results.groups_of(row), cutoff)
                });
                let [first, end] =
                    [first, end].map(|edge| scores.rows.partition_point(|&row| row < edge));
                let mut sums = WindowSums::new(self.design.samples.len());
                scores.sum(first..end, &mut sums);
                parts.push((number, part, sums));
            }
        }
        parts
    }

    fn test_regions(&self, regions: &mut [(TestedRegion, WindowSums)]) {
        if self.design.is_descriptive {
            return;
        }
        let mut fitter = LinearFitter::new(&self.design, &self.dispersions.regional);
        let mut classes = vec![Vec::new(); usize::BITS as usize];
        for (number, (_, sums)) in
            regions.iter().enumerate().filter(|(_, region)| region.1.sites() > 0)
        {
            fitter.sums.clone_from(sums);
            let class = sums.sites().ilog(CLASS_RATIO) as usize;
            classes[class].extend(fitter.fit_sums().map(|fit| (number, fit, sums.covariate())));
        }
        let mut tested = Vec::new();
        for class in classes {
            let variances =
                class.iter().filter_map(|(_, fit, covariate)| Variance::of(fit, *covariate));
            let own = (class.len() >= MIN_OWN_PRIOR).then(|| {
                Priors::fit(&Vec::from_iter(variances), WINDOW_STRATA, full_df(&self.design))
            });
            for (number, fit, covariate) in class {
                let (region, sums) = &mut regions[number];
                let priors = own.as_ref().unwrap_or(&self.window_priors[size_for(sums.sites())]);
                (region.p, region.sign) =
                    (priors.test(&fit, covariate).1, fit.slope.signum() as i8);
                tested.push(number);
            }
        }
        // This is Benjamini and Hochberg's rule.
        tested.shared_sort_by(|&a, &b| regions[a].0.p.total_cmp(&regions[b].0.p));
        let mut min_fdr = 1f64;
        for (below, &number) in tested.iter().enumerate().rev() {
            min_fdr = min_fdr.min(regions[number].0.p * tested.len() as f64 / (below + 1) as f64);
            regions[number].0.fdr = min_fdr;
        }
    }
}
