//! The results of the tests at each site.

use seqlark_engine::Records;
use seqlark_formats::methylation::Sites;
use serde::{Deserialize, Serialize};

use crate::regions::TestedRegion;

/// Whether a site was tested, or why not.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Tested,
    Descriptive,
    NoReads,
    Unmethylated,
    Methylated,
    FewSamples,
    NotFitted,
}

/// A site's test. A number that is unknown is NaN.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SiteTest {
    pub p: f64,
    pub effect: f32,
    pub dispersion: f32,
    /// All reads and the methylated ones, on side 0 and on side 1.
    pub sides: [[u64; 2]; 2],
    pub status: Status,
}

/// The fields that the moderated method adds to a [`SiteTest`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct WindowSupport {
    /// The samples with reads, on side 0 and on side 1.
    pub samples: [u32; 2],
    /// These fields describe the most significant window that covers the site. `window_expect` is
    /// the number of regions as strong that the study would have by chance.
    pub window_expect: f64,
    pub window_p: f64,
    pub window_effect: f32,
}

/// The fields that `adjust` adds.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Adjustment {
    /// The p-value of the site together with its neighbours.
    pub combined_p: f64,
    pub fdr: f64,
    /// The lowest cut-off at which the site is part of a region.
    pub region_fdr: f64,
}

/// Each list has an item for every site, or is empty.
#[derive(Default, Serialize, Deserialize)]
pub struct SiteResults {
    pub sites: Sites,
    pub outcomes: Vec<SiteTest>,
    pub supports: Vec<WindowSupport>,
    /// With three or more groups, this has each group's reads and methylated reads, site after
    /// site.
    pub groups: Vec<[u64; 2]>,
    pub adjustments: Vec<Adjustment>,
    /// Regions that were called before most of their sites were dropped, and the row that they follow.
    pub called: Option<(usize, Vec<TestedRegion>)>,
}

/// Gives the pooled level on side 1 minus that on side 0.
pub fn difference(sides: [[u64; 2]; 2]) -> f64 {
    level(sides[1]) - level(sides[0])
}

pub fn level([reads, methylated]: [u64; 2]) -> f64 {
    methylated as f64 / reads as f64
}

impl Status {
    /// Each status has its name in a table, and the reason that the report gives for skipping the
    /// site.
    const ALL: [(Self, &str, Option<&str>); 7] = [
        (Self::Tested, "tested", None),
        (Self::Descriptive, "descriptive", None),
        (Self::NoReads, "no-reads", Some("without reads on one side")),
        (Self::Unmethylated, "unmethylated", Some("with no read methylated")),
        (Self::Methylated, "methylated", Some("with every read methylated")),
        (Self::FewSamples, "few-samples", Some("with reads in too few samples")),
        (Self::NotFitted, "not-fitted", Some("not fitted")),
    ];

    /// Says why the groups' pooled counts allow no test, if they do not.
    pub fn untestable_reason(groups: &[[u64; 2]]) -> Option<Self> {
        if groups.iter().any(|&[reads, _]| reads == 0) {
            Some(Self::NoReads)
        } else if groups.iter().all(|&[_, methylated]| methylated == 0) {
            Some(Self::Unmethylated)
        } else {
            groups.iter().all(|[reads, methylated]| reads == methylated).then_some(Self::Methylated)
        }
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn parse(name: &[u8]) -> Option<Self> {
        Self::ALL.iter().find(|(_, own, _)| own.as_bytes() == name).map(|&(status, ..)| status)
    }
}

impl SiteTest {
    /// Takes each group's pooled counts.
    pub fn untested(groups: &[[u64; 2]], status: Status) -> Self {
        let others = [0, 1].map(|kind| groups[1..].iter().map(|counts| counts[kind]).sum());
        Self {
            p: f64::NAN,
            effect: f32::NAN,
            dispersion: f32::NAN,
            sides: [groups[0], others],
            status,
        }
    }

    /// Whether it takes part in RADMeth's adjustment.
    pub fn is_kept(&self) -> bool {
        self.p < 1.0
    }
}

impl WindowSupport {
    /// The site is in no window yet.
    pub fn new(samples: [u32; 2]) -> Self {
        Self { samples, window_expect: f64::NAN, window_p: f64::NAN, window_effect: f32::NAN }
    }
}

impl SiteResults {
    /// Gives a site's counts in each group, or nothing if there are only two groups.
    pub fn groups_of(&self, row: usize) -> &[[u64; 2]] {
        let count =
            if self.groups.is_empty() { 0 } else { self.groups.len() / self.outcomes.len() };
        &self.groups[row * count..][..count]
    }

    /// `rows` ascend. The adjustments are left out.
    pub fn subset(&self, rows: &[usize]) -> Self {
        Self {
            sites: self.sites.subset(rows.iter().copied()),
            outcomes: rows.iter().map(|&row| self.outcomes[row]).collect(),
            supports: rows.iter().filter_map(|&row| self.supports.get(row).copied()).collect(),
            groups: rows.iter().flat_map(|&row| self.groups_of(row)).copied().collect(),
            ..Self::default()
        }
    }

    pub fn count(&self) -> Records {
        let (mut counts, mut records) = ([0; Status::ALL.len()], Records::default());
        self.outcomes.iter().for_each(|outcome| counts[outcome.status as usize] += 1);
        for (count, (_, _, reason)) in counts.into_iter().zip(Status::ALL) {
            match reason {
                Some(reason) => records.count(0, count, reason),
                None => records.count(count, 0, ""),
            }
        }
        records
    }
}
