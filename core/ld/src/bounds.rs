//! Exact short cuts: from two variants' own counts, the sums of products that can reach a threshold.
//!
//! Over the n units called at both, with sums X and Y, sums of squared deviations V and W, and the
//! sum of products S: r = (S - XY/n) / sqrt(VW). So r2 >= t needs S at least sqrt(tVW) away from
//! XY/n. Missing calls make n, X, Y, V and W unknown until a pair is counted, so each is replaced by
//! its worst case. Where no possible S is far enough away, the pair needs no counting at all: that
//! is the frequency bound, and for `dosage` the bound from heterozygotes and homozygotes.
//!
//! Every bound errs toward keeping a pair. The CPU and the GPU use the same integer limits.

use seqlark_engine::bits;

use super::{estimator::Estimator, genotypes::Genotypes};

/// This is far above the rounding error of sums below 2^32.
const MARGIN: f64 = 1e-3;

/// The counts of one variant, or the minima and maxima of the counts of several.
#[derive(Clone, Copy, Debug)]
pub struct CountRange {
    min: MinCounts,
    max: MaxCounts,
}

#[derive(Clone, Copy, Debug)]
struct MinCounts {
    called: f64,
    sum: f64,
    /// The sum of squared deviations from the mean.
    spread: f64,
}

#[derive(Clone, Copy, Debug)]
struct MaxCounts {
    called: f64,
    sum: f64,
    /// Carriers are the units with a value of 1 or more, and multiples those with 2 or more.
    carriers: f64,
    multiples: f64,
    value: f64,
    /// `deviation` is the greatest squared deviation of a 0 or 1, and a higher value adds at most
    /// `extra_deviation` to it.
    deviation: f64,
    extra_deviation: f64,
    /// The heterozygotes whose phase may be unknown. Under `ml` haploid carriers count as such.
    heterozygotes: f64,
}

/// A pair is a candidate if its sum of products is below `below` or at least `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub below: u32,
    pub from: u32,
}

impl Limits {
    pub const NONE: Self = Self { below: 0, from: u32::MAX };
    const ALL: Self = Self { below: 0, from: 0 };
}

impl CountRange {
    pub fn new(genotypes: &Genotypes, estimator: Estimator) -> Self {
        let Genotypes { ref called_units, sum, squares, levels, .. } = *genotypes;
        let multiples = bits::count(genotypes.level(1));
        let counts = if estimator == Estimator::Ml {
            // The units are counted as their haplotypes, whose values are 0 or 1.
            [
                2 * called_units.count - called_units.later_count,
                sum,
                sum,
                sum,
                0,
                1,
                sum - 2 * multiples,
            ]
        } else {
            let carriers = if levels == 1 { sum } else { bits::count(genotypes.level(0)) };
            let ambiguous = genotypes.phase_sets.as_ref().map_or(0, |sets| sets.count());
            [called_units.count, sum, squares, carriers, multiples, levels as u32, ambiguous]
        };
        let [called, sum, squares, carriers, multiples, value, heterozygotes] =
            counts.map(f64::from);
        let mean = sum / called;
        let deviation = square(mean).max(square(1.0 - mean));
        let extra_deviation = (square(value - mean) - deviation).max(0.0);
        Self {
            min: MinCounts { called, sum, spread: squares - sum * mean },
            max: MaxCounts {
                called,
                sum,
                carriers,
                multiples,
                value,
                deviation,
                extra_deviation,
                heterozygotes,
            },
        }
    }

    /// Tells the counts of single variants apart. The rest of their fields follow from these.
    pub fn key(&self) -> [u64; 7] {
        let MaxCounts { called, sum, carriers, multiples, value, heterozygotes, .. } = self.max;
        [called, sum, self.min.spread, carriers, multiples, value, heterozygotes].map(f64::to_bits)
    }

    pub fn enclose(self, other: Self) -> Self {
        let (a, b) = (self.min, other.min);
        let min = MinCounts {
            called: a.called.min(b.called),
            sum: a.sum.min(b.sum),
            spread: a.spread.min(b.spread),
        };
        let (a, b) = (self.max, other.max);
        let max = MaxCounts {
            called: a.called.max(b.called),
            sum: a.sum.max(b.sum),
            carriers: a.carriers.max(b.carriers),
            multiples: a.multiples.max(b.multiples),
            value: a.value.max(b.value),
            deviation: a.deviation.max(b.deviation),
            extra_deviation: a.extra_deviation.max(b.extra_deviation),
            heterozygotes: a.heterozygotes.max(b.heterozygotes),
        };
        Self { min, max }
    }

    /// Gives the minimum sum and spread after `lost` units are taken away, leaving at least `left`.
    ///
    /// Taking away k units whose squared deviations add up to L lowers the spread by at most L +
    /// kL/left. The second term is for the shift of the mean.
    #[inline(always)]
    fn after_losing(&self, lost: f64, left: f64) -> (f64, f64) {
        let Self { min, max } = self;
        let lost_multiples = lesser(lost, max.multiples);
        let sum = min.sum - lost - lost_multiples * (max.value - 1.0);
        let deviations = lost * max.deviation + lost_multiples * max.extra_deviation;
        let spread = min.spread - deviations * (1.0 + lost / left) - MARGIN;
        (greater(sum, 0.0), greater(spread, 0.0))
    }
}

/// The threshold on r2, with the estimator that it is for.
#[derive(Clone, Copy, Debug)]
pub struct Threshold {
    pub estimator: Estimator,
    pub min_r2: f64,
}

impl Threshold {
    /// Gives limits that hold for any pair of an `a` and a `b`, if at most `units` are called at
    /// either. Under `ml` the units are haplotypes here.
    #[inline(always)]
    pub fn limits(&self, a: &CountRange, b: &CountRange, units: u32) -> Limits {
        let units = f64::from(units);
        let (t, min_shared) = (self.min_r2, a.min.called + b.min.called - units);
        if t <= 0.0 || min_shared < 1.0 {
            return Limits::ALL;
        }
        let (x, v) = a.after_losing(units - b.min.called, min_shared);
        let (y, w) = b.after_losing(units - a.min.called, min_shared);
        let (a, b) = (&a.max, &b.max);
        let distance = (t * v * w).sqrt();

        // A rare variant may lose all its spread to missing calls. But its spread is at least
        // S (1 - carriers/n) / (the other's highest value), and r2 <= S^2 / VW.
        let (a_others, b_others) = (min_shared - a.carriers, min_shared - b.carriers);
        let shared = t / min_shared * greater(a_others * w / b.value, b_others * v / a.value);
        let from = greater(x * y / lesser(a.called, b.called) + distance, shared) - MARGIN;
        let from = greater(from, MARGIN);
        let greatest = lesser(a.carriers, b.carriers)
            + (b.value - 1.0) * lesser(a.carriers, b.multiples)
            + (a.value - 1.0) * lesser(a.multiples, b.carriers)
            + (a.value - 1.0) * (b.value - 1.0) * lesser(a.multiples, b.multiples);

        // Even with no shared carrier, r2 is at most the product of the odds of being a carrier.
        let until = a.sum * b.sum / min_shared - distance + MARGIN;
        let can_oppose = until >= 0.0
            && a.carriers * b.carriers + MARGIN >= t * greater(a_others, 0.0) * b_others;

        // Those limits are on the shared haplotypes h. With e double heterozygotes of unknown phase,
        // h lies within e of S. Under `ml` it is 2h that does, and h <= S.
        let (lowest, highest) = if self.estimator == Estimator::Ml {
            let ambiguous = lesser(a.heterozygotes, b.heterozygotes);
            (greater(from, 2.0 * from - ambiguous), 2.0 * until + ambiguous)
        } else {
            let ambiguous =
                lesser(a.heterozygotes + b.heterozygotes, lesser(a.carriers, b.carriers));
            (from - ambiguous, until + ambiguous)
        };
        Limits {
            below: if can_oppose { (highest + 1.0) as u32 } else { 0 },
            from: if from <= greatest { (lowest + 1.0) as u32 } else { u32::MAX },
        }
    }
}

fn square(value: f64) -> f64 {
    value * value
}

// `f64::min` and `max` pay for handling NaN, which cannot occur here.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
