//! Goes through the adjusted sites in order, for the regions, the figure and the summary.

use super::{
    regions::{Region, Rule, Scanner},
    results::Results,
};
use crate::{
    engine::Engine,
    error::Result,
    figure::{LevelChart, Skyline},
    formats::{
        self,
        number::{counted, grouped},
    },
    io::Output,
};

pub enum Figure {
    Genome(Skyline),
    Region(formats::region::Region, LevelChart),
}

pub struct Findings<'o> {
    rule: Rule,
    scanner: Scanner,
    contig: Vec<u8>,
    bed: Option<&'o mut Output>,
    text: Vec<u8>,
    figure: Option<Figure>,
    significant: u64,
    /// Those that are lower on side 1, and those that are higher.
    regions: [u64; 2],
}

impl<'o> Findings<'o> {
    pub fn new(rule: Rule, bed: Option<&'o mut Output>, figure: Option<Figure>) -> Self {
        let (scanner, text) = (Scanner::new(rule), rule.header());
        Self {
            rule,
            scanner,
            contig: Vec::new(),
            bed,
            text,
            figure,
            significant: 0,
            regions: [0; 2],
        }
    }

    pub fn add(&mut self, results: &Results) -> Result<()> {
        for (contig, rows) in results.sites.runs() {
            if contig != self.contig {
                let ended = self.scanner.close();
                self.emit(ended);
                self.contig = contig.to_vec();
                if let Some(Figure::Genome(skyline)) = &mut self.figure {
                    skyline.start_contig(
                        &String::from_utf8_lossy(contig),
                        results.sites.positions[rows.start],
                    );
                }
            }
            for row in rows {
                let (position, outcome) = (results.sites.positions[row], &results.outcomes[row]);
                let [combined, fdr] = results.adjusted[row];
                self.significant += u64::from(fdr < self.rule.fdr);
                if let Some(Figure::Genome(skyline)) = &mut self.figure {
                    skyline.add(position, outcome.effect > 0.0, combined, fdr < self.rule.fdr);
                }
                let ended = self.scanner.push(contig, position, outcome, fdr);
                self.emit(ended);
            }
        }
        if self.text.len() >= 1 << 16 { self.flush() } else { Ok(()) }
    }

    #[inline]
    fn emit(&mut self, region: Option<Region>) {
        let Some(region) = region else { return };
        self.regions[usize::from(region.is_higher())] += 1;
        region.print(&mut self.text, self.rule.layout);
        match &mut self.figure {
            Some(Figure::Genome(skyline)) => {
                skyline.mark(region.first..=region.last, region.is_higher())
            }
            Some(Figure::Region(shown, chart)) => {
                let positions = region.first + 1..=region.last + 1;
                if shown.overlaps(&region.contig, &positions) {
                    chart.mark(positions);
                }
            }
            None => {}
        }
    }

    fn flush(&mut self) -> Result<()> {
        let text = std::mem::take(&mut self.text);
        self.bed.as_mut().map_or(Ok(()), |bed| bed.write(text))
    }

    /// `sides` names side 0 and side 1.
    pub fn finish(
        mut self,
        engine: &Engine<'_>,
        sides: [&str; 2],
        plot: Option<&mut Output>,
    ) -> Result<()> {
        let ended = self.scanner.close();
        self.emit(ended);
        self.flush()?;
        let ([lower, higher], mut report) = (self.regions, engine.report());
        let sites = format!(
            "{} of {} have an FDR under {}",
            grouped(self.significant),
            counted(report.records.used, "tested site"),
            self.rule.fdr
        );
        report.results.insert("significantSites", self.significant.into());
        report.summary = sites;
        if self.bed.is_some() {
            report.results.insert("regions", (lower + higher).into());
            report.results.insert("higherRegions", higher.into());
            let (all, higher, lower) =
                (counted(lower + higher, "region"), grouped(higher), grouped(lower));
            report.summary = format!(
                "{all}, {higher} higher and {lower} lower in {}; {}",
                sides[1], report.summary
            );
        }
        let svg = match &self.figure {
            Some(Figure::Genome(skyline)) => skyline.draw(&report.summary, sides),
            Some(Figure::Region(shown, chart)) => chart.draw(&shown.to_string(), sides),
            None => return Ok(()),
        };
        plot.map_or(Ok(()), |plot| plot.write(svg.into()))
    }
}
