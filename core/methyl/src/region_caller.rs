//! Joins runs of significant sites into regions.
//!
//! A significant window may reach past the sites that differ, so the moderated method trims each
//! run. A site gains if its effect is over half of the window's and loses if it is under, and the
//! ends go where the sum of the gains is greatest.

use std::mem;

use super::{
    MethylLayout, MethylMethod,
    moderated::MAX_WINDOW_SITES,
    regions::TestedRegion,
    results::{Adjustment, SiteResults, SiteTest, WindowSupport, difference},
};

/// The windows of this many sites at each end of a run decide where that end is trimmed.
const END_SITES: usize = 2 * MAX_WINDOW_SITES;
/// The variance of a difference, beyond that of the reads. It keeps deep sites from outweighing all.
const SITE_VARIANCE: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct RegionRules {
    pub fdr: f64,
    pub max_gap: u64,
    pub layout: MethylLayout,
}

struct RunSite {
    position: u64,
    outcome: SiteTest,
    groups: Vec<[u64; 2]>,
    support: WindowSupport,
}

struct Run {
    /// The region has the sums of the sites that are no longer among the members.
    region: TestedRegion,
    /// The sites that may yet be trimmed: all of a short run, and the ends of a long one.
    members: Vec<RunSite>,
    min_expect: f64,
}

pub struct RegionCaller {
    rules: RegionRules,
    method: MethylMethod,
    open: Option<Run>,
}

impl RegionCaller {
    pub fn new(rules: RegionRules, method: MethylMethod) -> Self {
        Self { rules, method, open: None }
    }

    /// Takes the next site of the same contig, and gives the region that it ends.
    pub fn push(
        &mut self,
        contig: &[u8],
        results: &SiteResults,
        row: usize,
        adjustment: &Adjustment,
    ) -> Option<TestedRegion> {
        let is_radmeth = self.rules.layout == MethylLayout::Radmeth;
        let (position, outcome) = (results.sites.positions[row], results.outcomes[row]);
        let support = results.supports.get(row).filter(|_| self.method == MethylMethod::Moderated);
        let (evidence, effect, fdr) = match support {
            Some(support) => (support.window_expect, support.window_effect, adjustment.region_fdr),
            None => (outcome.p, outcome.effect, adjustment.fdr),
        };
        if evidence.is_nan() && !is_radmeth {
            return None;
        }
        if fdr >= self.rules.fdr || fdr.is_nan() {
            return self.close();
        }
        let sign = if is_radmeth { 0 } else { i8::from(effect > 0.0) - i8::from(effect < 0.0) };
        let breaks = |Run { region, .. }: &Run| {
            (position + 1).saturating_sub(region.span.end) > self.rules.max_gap + 1
                || region.sign * sign < 0
        };
        let ended =
            if !is_radmeth && self.open.as_ref().is_some_and(breaks) { self.close() } else { None };
        let Run { region, members, min_expect } = self.open.get_or_insert_with(|| Run {
            region: TestedRegion::new(contig, position..position),
            members: Vec::new(),
            min_expect: f64::INFINITY,
        });
        (region.span.end, region.sign) = (position + 1, (region.sign + sign).signum());
        let Some(&support) = support else {
            region.add(&outcome, &[], self.rules.fdr);
            return ended;
        };
        if support.window_expect < *min_expect {
            *min_expect = support.window_expect;
            // A descriptive run has no p-values, and so no rates.
            (region.p, region.fdr) =
                (support.window_p, if support.window_p.is_nan() { f64::NAN } else { fdr });
        }
        members.push(RunSite {
            position,
            outcome,
            groups: results.groups_of(row).to_vec(),
            support,
        });
        if members.len() == 4 * END_SITES {
            let middle = members.drain(END_SITES..3 * END_SITES);
            middle.for_each(|member| region.add(&member.outcome, &member.groups, self.rules.fdr));
        }
        ended
    }

    /// Ends the open region, as the end of a contig does.
    pub fn close(&mut self) -> Option<TestedRegion> {
        let run = mem::take(&mut self.open)?;
        match self.method {
            MethylMethod::Moderated => run.trimmed(self.rules.fdr),
            MethylMethod::Radmeth => Some(run.region).filter(|region| region.significant > 0),
        }
    }
}

impl Run {
    /// Gives `None` if no part of the run differs, as when a short `--max-gap` has cut it off a
    /// region.
    fn trimmed(self, cutoff: f64) -> Option<TestedRegion> {
        let Self { mut region, members, .. } = self;
        let mut whole = TestedRegion::new(&[], 0..0);
        members.iter().for_each(|member| whole.add(&member.outcome, &member.groups, cutoff));
        let count = members.len();
        let ends = [&members[..count.min(END_SITES)], &members[count.saturating_sub(END_SITES)..]];
        let window_effects = ends.map(|end| {
            let supports = end.iter().map(|member| member.support);
            let strongest = supports.min_by(|a, b| a.window_expect.total_cmp(&b.window_expect));
            strongest.map_or(0.0, |support| f64::from(support.window_effect))
        });
        let mut sums = vec![0.0];
        for (index, member) in members.iter().enumerate() {
            let gain = member
                .gain(window_effects[usize::from(2 * index >= count)], whole.extreme_groups());
            sums.push(sums[index] + gain);
        }
        let gain = |[first, end]: [usize; 2]| sums[end] - sums[first];
        // Each end goes with the start before it at which the sum is lowest.
        let cuts = (1..=count).scan(0, |first, end| {
            if end <= MAX_WINDOW_SITES + 1 && sums[end - 1] <= sums[*first] {
                *first = end - 1;
            }
            Some([*first, end])
        });
        let cuts = cuts.filter(|[_, end]| end + MAX_WINDOW_SITES >= count);
        let [first, end] = cuts.max_by(|a, b| gain(*a).total_cmp(&gain(*b)))?;
        if gain([first, end]) <= 0.0 && count <= MAX_WINDOW_SITES {
            return None;
        }
        members[first..end]
            .iter()
            .for_each(|member| region.add(&member.outcome, &member.groups, cutoff));
        region.span = members[first].position..members[end - 1].position + 1;
        Some(region)
    }
}

impl RunSite {
    /// Among three or more groups, the effect is between the region's `extremes`.
    fn gain(&self, window_effect: f64, extremes: Option<[usize; 2]>) -> f64 {
        let sides =
            extremes.map_or(self.outcome.sides, |pair| pair.map(|group| self.groups[group]));
        let is_fitted = extremes.is_none() && !self.outcome.effect.is_nan();
        let effect = if is_fitted { self.outcome.effect.into() } else { difference(sides) };
        let variance = 1.0 / sides[0][0] as f64 + 1.0 / sides[1][0] as f64 + SITE_VARIANCE;
        let gain = (effect * window_effect.signum() - window_effect.abs() / 2.0) / variance;
        if gain.is_nan() { 0.0 } else { gain }
    }
}
