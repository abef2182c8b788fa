//! A region with the summed counts of its sites.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::results::{SiteTest, difference, level};

#[derive(Clone, Serialize, Deserialize)]
pub struct TestedRegion {
    pub contig: Vec<u8>,
    /// The span counts from 0, and its end is exclusive.
    pub span: Range<u64>,
    /// The name of a region that the user gave.
    pub name: Option<String>,
    pub sites: u64,
    /// The sites whose own p-value is under the cut-off.
    pub significant: u64,
    pub sides: [[u64; 2]; 2],
    /// With three or more groups, this has each one's reads and methylated reads.
    pub groups: Vec<[u64; 2]>,
    /// The sign of the effect, or 0 while it is unknown.
    pub sign: i8,
    pub p: f64,
    pub fdr: f64,
}

fn add_counts(sums: &mut [[u64; 2]], more: &[[u64; 2]]) {
    let pairs = sums.as_flattened_mut().iter_mut().zip(more.as_flattened());
    pairs.for_each(|(sum, &count)| *sum = sum.saturating_add(count));
}

impl TestedRegion {
    /// Makes a region with no sites.
    pub fn new(contig: &[u8], span: Range<u64>) -> Self {
        let (name, sites, significant, sides, groups, sign) = Default::default();
        let (contig, p, fdr) = (contig.to_vec(), f64::NAN, f64::NAN);
        Self { contig, span, name, sites, significant, sides, groups, sign, p, fdr }
    }

    /// Adds a site's counts, and leaves the span as it is.
    pub fn add(&mut self, outcome: &SiteTest, groups: &[[u64; 2]], cutoff: f64) {
        self.add_sums([1, u64::from(outcome.p < cutoff)], &outcome.sides, groups);
    }

    /// Adds all the sites of another part of the same region.
    pub fn add_part(&mut self, part: &Self) {
        self.add_sums([part.sites, part.significant], &part.sides, &part.groups);
    }

    fn add_sums(&mut self, sites: [u64; 2], sides: &[[u64; 2]], groups: &[[u64; 2]]) {
        (self.sites, self.significant) = (self.sites + sites[0], self.significant + sites[1]);
        self.groups.resize(self.groups.len().max(groups.len()), [0; 2]);
        add_counts(&mut self.sides, sides);
        add_counts(&mut self.groups, groups);
    }

    /// Among three or more groups, finds the one with the lowest level and the one with the
    /// highest.
    pub fn extreme_groups(&self) -> Option<[usize; 2]> {
        let by_level =
            |a: &usize, b: &usize| level(self.groups[*a]).total_cmp(&level(self.groups[*b]));
        let covered = || (0..self.groups.len()).filter(|&group| self.groups[group][0] > 0);
        Some([covered().min_by(by_level)?, covered().max_by(by_level)?])
    }

    pub fn difference(&self) -> f64 {
        difference(
            self.extreme_groups().map_or(self.sides, |pair| pair.map(|group| self.groups[group])),
        )
    }

    /// A difference among three or more groups has no direction, and counts as higher.
    pub fn is_higher(&self) -> bool {
        !self.groups.is_empty()
            || if self.sign == 0 { self.difference() > 0.0 } else { self.sign > 0 }
    }
}
