//! Drops the sites that cannot change a region or the count of significant sites, and brings the
//! others to the coordinator. By the default method, a region that lies within one block is called
//! here, so that the coordinator gets it in place of its sites.

use seqlark_engine::{Blocks, Engine, SharedSort, error::Result, io::scratch};
use seqlark_formats::methylation::{Order, Sites};

use super::{
    region_fdr::RegionFdr,
    stored::{Block, Stored},
};
use crate::{
    MethylMethod, RegionRules,
    region_caller::RegionCaller,
    regions::TestedRegion,
    results::{Adjustment, SiteResults, Status, WindowSupport},
};

#[derive(Clone)]
pub struct Rule {
    pub method: MethylMethod,
    pub rules: RegionRules,
    /// No site with a p-value from this on is significant.
    pub max_p: f64,
    pub region_fdr: RegionFdr,
}

/// A block's partition, the sites at its contigs' ends, and its combined p-values. The bytes of its
/// results follow these.
type Head = (u64, Sites, Vec<f64>);

impl Rule {
    /// All processes call this together. `file` is where the sites came from.
    pub async fn gather(self, engine: &Engine<'_>, own: Stored, file: &str) -> Result<Stored> {
        let select = move |partition, results: SiteResults, combined: Vec<f64>| {
            let (selected, combined) = self.select(&results, &combined);
            let head = scratch::encode(&(partition, results.sites.ends(), combined))?;
            let length = (head.len() as u64).to_le_bytes();
            Ok([&length[..], &head, &scratch::encode(&selected)?].concat())
        };
        let own: Blocks<'_, Vec<u8>> = own.map(engine, "select", "selecting", select).into_blocks();
        let (mut results, mut combined) = (engine.files.scratch(), engine.files.scratch());
        let (mut blocks, mut count) = (Vec::new(), 0);
        let store = |bytes: Vec<u8>| {
            let (length, rest) = bytes.split_at(size_of::<u64>());
            let (head, rest) = rest.split_at(bytemuck::pod_read_unaligned::<u64>(length) as usize);
            let (partition, ends, p_values): Head = scratch::decode(head)?;
            combined.push(bytemuck::cast_slice(&p_values))?;
            let numbers = count..count + p_values.len() as u64;
            count = numbers.end;
            let block = Block { partition, results_bytes: results.push(rest)?, combined: numbers };
            blocks.push((block, ends));
            Ok(())
        };
        engine.gather_blocks(own).reduce(store).await?;
        blocks.shared_sort_by_key(|(block, _)| block.partition);
        // Each process has checked only the order of its own partitions.
        let mut order = Order::new(file, &engine.budget);
        blocks.iter().try_for_each(|(_, ends)| order.check(ends).map(drop))?;
        let blocks = blocks.into_iter().map(|(block, _)| block).collect();
        Ok(Stored { results: results.finish()?, combined: combined.finish()?, blocks })
    }

    /// Keeps the sites that may be significant, and after each run of them those up to one that
    /// surely ends a region. The block before may have ended within a region.
    fn select(&self, results: &SiteResults, combined: &[f64]) -> (SiteResults, Vec<f64>) {
        let (mut combined, mut may_be_open) = (combined.iter().copied(), true);
        let (mut rows, mut selected_combined) = (Vec::new(), Vec::new());
        // These are the places in `rows` of the first and the last site that surely end a region.
        let mut ends = None;
        for (row, outcome) in results.outcomes.iter().enumerate() {
            let combined_p = outcome.is_kept().then(|| combined.next()).flatten();
            let (may_be_significant, evidence) = match self.method {
                MethylMethod::Radmeth => {
                    (combined_p.map_or(outcome.p < self.rules.fdr, |p| p < self.max_p), outcome.p)
                }
                MethylMethod::Moderated => {
                    let support = &results.supports[row];
                    let is_in_region = self.region_fdr.of(support) < self.rules.fdr;
                    (is_in_region || outcome.p < self.max_p, support.window_expect)
                }
            };
            if may_be_significant || may_be_open {
                rows.push(row);
                selected_combined.extend(combined_p);
                // A site's status also tells the summary whether the run is descriptive.
                let is_tested = matches!(outcome.status, Status::Tested | Status::Descriptive);
                may_be_open = may_be_significant || evidence.is_nan() || !is_tested;
                if !may_be_open {
                    ends.get_or_insert([rows.len() - 1; 2])[1] = rows.len() - 1;
                }
            }
        }
        let Some([first, last]) = ends.filter(|_| self.method == MethylMethod::Moderated) else {
            return (results.subset(&rows), selected_combined);
        };
        let regions = self.call(results, &rows[first + 1..=last]);
        // Of the sites between, only the significant ones are left, to be counted.
        let later = rows.split_off(last + 1);
        let between = rows.split_off(first + 1);
        rows.extend(between.into_iter().filter(|&row| results.outcomes[row].p < self.max_p));
        let counted = first + 1..rows.len();
        rows.extend(later);
        let mut selected = results.subset(&rows);
        selected.supports[counted].fill(WindowSupport::new([0; 2]));
        (SiteResults { called: Some((first, regions)), ..selected }, selected_combined)
    }

    /// No region is open before these rows, or after them.
    fn call(&self, results: &SiteResults, rows: &[usize]) -> Vec<TestedRegion> {
        let (mut caller, mut regions) = (RegionCaller::new(self.rules, self.method), Vec::new());
        let mut rows = rows.iter().copied().peekable();
        for (contig, own) in results.sites.runs() {
            while let Some(row) = rows.next_if(|&row| row < own.end) {
                let region_fdr = self.region_fdr.of(&results.supports[row]);
                let adjustment = Adjustment { combined_p: f64::NAN, fdr: f64::NAN, region_fdr };
                regions.extend(caller.push(contig, results, row, &adjustment));
            }
            regions.extend(caller.close());
        }
        regions
    }
}
