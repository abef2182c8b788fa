//! Goes through the adjusted sites in order, to find the regions and make the figure and the summary.

use seqlark_engine::{Engine, Reporter, error::Result, io::Output};
use seqlark_figure::{Canvas, LevelChart, ManhattanPlot};
use seqlark_formats::{
    intervals::{Interval, IntervalIndex},
    number::{counted, grouped},
};

use super::{
    bed::BedWriter,
    columns::SiteColumns,
    region_caller::{RegionCaller, RegionRules},
    regions::TestedRegion,
    results::{SiteResults, Status},
};

pub enum Figure {
    Genome(ManhattanPlot),
    Region(seqlark_formats::region::Region, LevelChart),
}

pub struct RunSummary<'o> {
    rules: RegionRules,
    region_caller: RegionCaller,
    groups: usize,
    contig: Vec<u8>,
    bed: Option<BedWriter<'o>>,
    /// The regions that the user gave, with an index of the significant ones for the figure.
    given: Option<(Vec<TestedRegion>, IntervalIndex)>,
    figure: Option<Figure>,
    significant: u64,
    is_descriptive: bool,
    /// The numbers of significant regions that are lower on side 1, and higher.
    regions: [u64; 2],
}

impl<'o> RunSummary<'o> {
    pub fn new(
        rules: RegionRules,
        columns: &SiteColumns,
        bed: Option<BedWriter<'o>>,
        figure: Option<Figure>,
    ) -> Self {
        Self {
            rules,
            region_caller: RegionCaller::new(rules, columns.method),
            groups: columns.groups.len(),
            contig: Vec::new(),
            bed,
            given: None,
            figure,
            significant: 0,
            is_descriptive: false,
            regions: [0; 2],
        }
    }

    /// Reports these tested regions, and looks for no others.
    pub fn use_given(&mut self, regions: Vec<TestedRegion>) {
        let interval = |(number, region): (usize, &TestedRegion)| {
            let contig = String::from_utf8_lossy(&region.contig).into_owned();
            (region.fdr < self.rules.fdr)
                .then(|| (number, Interval { contig, span: region.span.clone() }))
        };
        let significant = Vec::from_iter(regions.iter().enumerate().filter_map(interval));
        let index =
            IntervalIndex::new(significant.iter().map(|(number, interval)| (*number, interval)));
        self.given = Some((regions, index));
    }

    pub fn add(&mut self, results: &SiteResults) -> Result<()> {
        for (contig, rows) in results.sites.runs() {
            if contig != self.contig {
                self.end_contig();
                self.contig = contig.to_vec();
                if let Some(Figure::Genome(manhattan)) = &mut self.figure {
                    manhattan.start_contig(
                        &String::from_utf8_lossy(contig),
                        results.sites.positions[rows.start],
                    );
                }
            }
            for row in rows {
                self.significant += u64::from(results.adjustments[row].fdr < self.rules.fdr);
                self.is_descriptive |= results.outcomes[row].status == Status::Descriptive;
                self.plot_site(results, row);
                if self.given.is_some() {
                    continue;
                }
                let ended =
                    self.region_caller.push(contig, results, row, &results.adjustments[row]);
                ended.into_iter().for_each(|region| self.emit_found(region));
                if let Some((_, called)) = results.called.as_ref().filter(|called| called.0 == row)
                {
                    called.iter().for_each(|region| self.emit_found(region.clone()));
                }
            }
        }
        self.bed.as_mut().map_or(Ok(()), BedWriter::write_if_full)
    }

    fn plot_site(&mut self, results: &SiteResults, row: usize) {
        let Some(Figure::Genome(manhattan)) = &mut self.figure else { return };
        let (position, adjustment) = (results.sites.positions[row], results.adjustments[row]);
        let effect = results
            .supports
            .get(row)
            .map_or(results.outcomes[row].effect, |support| support.window_effect);
        let Some((given, index)) = &self.given else {
            // A descriptive run has no p-values, so its regions' rates are plotted.
            let p = if self.is_descriptive { adjustment.region_fdr } else { adjustment.combined_p };
            return manhattan.add(
                position,
                effect > 0.0,
                p,
                adjustment.region_fdr < self.rules.fdr,
            );
        };
        manhattan.add(position, effect > 0.0, adjustment.combined_p, false);
        for number in index.overlapping(&self.contig, position..position + 1) {
            manhattan.mark(position..=position, given[number].is_higher());
        }
    }

    fn end_contig(&mut self) {
        if let Some(region) = self.region_caller.close() {
            self.emit_found(region);
        }
    }

    fn emit_found(&mut self, region: TestedRegion) {
        if let Some(Figure::Genome(manhattan)) = &mut self.figure {
            manhattan.mark(region.span.start..=region.span.end - 1, region.is_higher());
        }
        self.emit(region, true);
    }

    fn emit(&mut self, region: TestedRegion, is_significant: bool) {
        self.regions[usize::from(region.is_higher())] += u64::from(is_significant);
        let positions = region.span.start + 1..=region.span.end;
        if let Some(Figure::Region(shown, chart)) = &mut self.figure
            && is_significant
            && shown.overlaps(&region.contig, &positions)
        {
            chart.mark(positions);
        }
        if let Some(bed) = &mut self.bed {
            bed.push(region);
        }
    }

    /// `labels` names the groups.
    pub fn finish(
        mut self,
        engine: &Engine<'_>,
        labels: &[String],
        plot: Option<&mut Output>,
    ) -> Result<()> {
        self.end_contig();
        let given = self.given.take().map(|(regions, _)| regions);
        let given_count = given.as_ref().map(|regions| regions.len() as u64);
        for region in given.into_iter().flatten() {
            let is_significant = region.fdr < self.rules.fdr;
            self.emit(region, is_significant);
        }
        self.bed.as_mut().map_or(Ok(()), BedWriter::finish)?;
        let summary = self.summarise(&engine.reporter, labels, given_count);
        let svg = match &self.figure {
            Some(Figure::Genome(manhattan)) => manhattan.draw(
                Canvas::new(engine.plot_width()),
                &summary,
                labels,
                self.is_descriptive,
            ),
            Some(Figure::Region(shown, chart)) => chart.draw(&shown.to_string()),
            None => return Ok(()),
        };
        plot.map_or(Ok(()), |plot| plot.write(svg.into()))
    }

    fn summarise(&self, reporter: &Reporter<'_>, labels: &[String], given: Option<u64>) -> String {
        let ([lower, higher], mut report) = (self.regions, reporter.report());
        let mut summary = match self.is_descriptive {
            true => "the run is descriptive, so it has no p-values".to_owned(),
            false => format!(
                "{} of {} have an FDR under {}",
                grouped(self.significant),
                counted(report.records.used, "tested site"),
                self.rules.fdr
            ),
        };
        report.results.insert("significantSites", self.significant.into());
        if self.bed.is_some() {
            report.results.insert("regions", (lower + higher).into());
            report.results.insert("groups", labels.into());
            report.results.extend(given.map(|count| ("givenRegions", count.into())));
            let all = match given {
                Some(count) => {
                    format!("{} of {}", grouped(lower + higher), counted(count, "given region"))
                }
                None => counted(lower + higher, "region"),
            };
            let direction = if self.groups > 0 {
                format!(" with a difference among {} groups", self.groups)
            } else {
                report.results.insert("higherRegions", higher.into());
                format!(
                    ", {} higher and {} lower in {}",
                    grouped(higher),
                    grouped(lower),
                    labels[1]
                )
            };
            summary = format!("{all}{direction}; {summary}");
        }
        report.summary.clone_from(&summary);
        summary
    }
}
