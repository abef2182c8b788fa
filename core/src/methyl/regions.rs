//! Joins runs of significant sites into regions, and prints them as BED.

use super::{
    MethylLayout,
    results::{Outcome, difference},
};
use crate::formats::number::{push_general, push_integer};

#[derive(Clone, Copy)]
pub struct Rule {
    pub fdr: f64,
    pub most_gap: u64,
    pub layout: MethylLayout,
}

pub struct Region {
    pub contig: Vec<u8>,
    pub first: u64,
    pub last: u64,
    /// The sites whose own p-value is under the cut-off too.
    significant: u64,
    pub sides: [[u64; 2]; 2],
    /// That of its sites, or 0 while none has one.
    sign: i8,
}

pub struct Scanner {
    rule: Rule,
    open: Option<Region>,
}

impl Rule {
    /// Genome browsers take nine columns for these, and fail on other ones after them.
    pub fn header(self) -> Vec<u8> {
        match self.layout {
            MethylLayout::Radmeth => Vec::new(),
            MethylLayout::Seqlark => {
                "#chrom\tstart\tend\tdifference\tsignificant_sites\tstrand\tthick_start\tthick_end\tcolour\n".into()
            }
        }
    }
}

impl Region {
    pub fn is_higher(&self) -> bool {
        if self.sign == 0 { difference(self.sides) > 0.0 } else { self.sign > 0 }
    }

    pub fn print(&self, out: &mut Vec<u8>, layout: MethylLayout) {
        let integers = |out: &mut Vec<u8>, values: &[u64]| {
            for &value in values {
                out.push(b'\t');
                push_integer(out, value);
            }
        };
        let difference = Some(difference(self.sides)).filter(|d| d.is_finite()).unwrap_or(0.0);
        out.extend(&self.contig);
        integers(out, &[self.first, self.last + 1]);
        if layout == MethylLayout::Radmeth {
            out.extend(b"\tdmr");
            integers(out, &[self.significant]);
            out.push(b'\t');
            push_general(out, difference);
        } else {
            out.push(b'\t');
            push_general(out, difference);
            // BED's score ends at 1000.
            integers(out, &[self.significant.min(1000)]);
            out.extend(b"\t.");
            integers(out, &[self.first, self.last + 1]);
            out.extend(if self.is_higher() { &b"\t213,94,0"[..] } else { b"\t0,114,178" });
        }
        out.push(b'\n');
    }
}

impl Scanner {
    pub fn new(rule: Rule) -> Self {
        Self { rule, open: None }
    }

    /// Takes the next site of the same contig, and gives the region that it ends.
    pub fn push(
        &mut self,
        contig: &[u8],
        position: u64,
        outcome: &Outcome,
        fdr: f64,
    ) -> Option<Region> {
        let is_radmeth = self.rule.layout == MethylLayout::Radmeth;
        if outcome.p.is_nan() && !is_radmeth {
            return None;
        }
        if fdr >= self.rule.fdr || fdr.is_nan() {
            return self.close();
        }
        let sign = if is_radmeth {
            0
        } else {
            i8::from(outcome.effect > 0.0) - i8::from(outcome.effect < 0.0)
        };
        let breaks = |open: &Region| {
            position - open.last > self.rule.most_gap.saturating_add(1) || open.sign * sign < 0
        };
        let ended =
            if !is_radmeth && self.open.as_ref().is_some_and(breaks) { self.close() } else { None };
        let open = self.open.get_or_insert_with(|| Region {
            contig: contig.to_vec(),
            first: position,
            last: position,
            significant: 0,
            sides: [[0; 2]; 2],
            sign,
        });
        (open.last, open.sign) = (position, (open.sign + sign).signum());
        open.significant += u64::from(outcome.p < self.rule.fdr);
        let sums = open.sides.as_flattened_mut().iter_mut().zip(outcome.sides.as_flattened());
        sums.for_each(|(sum, &count)| *sum = sum.saturating_add(count));
        ended
    }

    /// Ends the open region, as the end of a contig does.
    pub fn close(&mut self) -> Option<Region> {
        self.open.take().filter(|region| region.significant > 0)
    }
}
