//! From a pair's integer counts to r2, r, D and D'. Every back end ends here, in f64.

use fearless_simd::Simd;

use super::{bounds::Threshold, estimator::Estimator, genotypes::Genotypes, likelihood};
use crate::bits::{Both, count_combined};

/// A pair's moments over the units called at both, each multiplied by the number of those squared.
#[derive(Clone, Copy, Debug)]
pub struct Linkage {
    pub units: u32,
    sums: [f64; 2],
    variances: [f64; 2],
    covariance: f64,
    /// Whether just one of the two is stored flipped.
    opposed: bool,
}

impl Linkage {
    /// Completes a pair from its sum of products. `None` if it has no variance or is too weak.
    #[inline(always)]
    pub fn measure<S: Simd>(
        simd: S,
        threshold: Threshold,
        [a, b]: [&Genotypes; 2],
        products: u32,
    ) -> Option<Self> {
        let mut units = a.coverage.overlap(simd, &b.coverage);
        let ((x, mut xx), (y, mut yy)) = (sums(simd, a, b, units), sums(simd, b, a, units));
        if threshold.estimator == Estimator::Ml {
            (units, xx, yy) = (2 * units, x, y);
        }
        let n = i64::from(units);
        let variances = [(n * xx - x * x) as f64, (n * yy - y * y) as f64];
        if variances[0] == 0.0 || variances[1] == 0.0 {
            return None;
        }
        let (sums, opposed) = ([x as f64, y as f64], a.flipped != b.flipped);
        let with = |covariance| Self { units, sums, variances, covariance, opposed };
        let is_strong = |linkage: &Self| linkage.r2() >= threshold.min_r2;
        if threshold.estimator != Estimator::Ml {
            return Some(with((n * i64::from(products) - x * y) as f64)).filter(is_strong);
        }
        let with_homozygote = count_combined(simd, a.level(0), b.level(1), Both)
            + count_combined(simd, a.level(1), b.level(0), Both);
        let unsure = i64::from(products - 2 * with_homozygote);
        let both = (i64::from(products) - unsure) / 2;
        let sharing = |shared: f64| with((n * both - x * y) as f64 + n as f64 * shared);
        // r2 is convex in the share of double heterozygotes that are in phase.
        if !is_strong(&sharing(0.0)) && !is_strong(&sharing(unsure as f64)) {
            return None;
        }
        let known = [both, x - both - unsure, y - both - unsure, n - x - y + both];
        let in_phase = likelihood::in_phase(known.map(|count| count as f64), unsure as f64);
        Some(sharing(in_phase)).filter(is_strong)
    }

    /// One division of exact integers, so that a perfect pair gives exactly 1.
    #[inline(always)]
    pub fn r2(&self) -> f64 {
        self.covariance * self.covariance / (self.variances[0] * self.variances[1])
    }

    pub fn r(&self) -> f64 {
        self.r2().sqrt().copysign(self.signed(self.covariance))
    }

    /// D and D'. Dosages give no haplotype frequency, so there D is r scaled by the variants'
    /// allele `frequencies` (Rogers and Huff's estimate), and D' is capped at 1.
    pub fn d_and_d_prime(&self, estimator: Estimator, frequencies: [f64; 2]) -> [f64; 2] {
        let relative = |d: f64, [p, q]: [f64; 2], total: f64| {
            let (rest_p, rest_q) = (total - p, total - q);
            let limit =
                if d > 0.0 { (p * rest_q).min(q * rest_p) } else { (p * q).min(rest_p * rest_q) };
            if d == 0.0 { 0.0 } else { (d / limit).clamp(-1.0, 1.0) }
        };
        if estimator == Estimator::Dosage {
            let [p, q] = frequencies;
            let d = self.r() * (p * (1.0 - p) * q * (1.0 - q)).sqrt();
            return [d, relative(d, frequencies, 1.0)];
        }
        let n = f64::from(self.units);
        [self.covariance / (n * n), relative(self.covariance, self.sums, n)].map(|v| self.signed(v))
    }

    fn signed(&self, value: f64) -> f64 {
        if self.opposed { -value } else { value }
    }
}

/// The sums of `own`'s values and their squares over the `shared` units that `other` covers too.
#[inline(always)]
fn sums<S: Simd>(simd: S, own: &Genotypes, other: &Genotypes, shared: u32) -> (i64, i64) {
    if shared == own.coverage.count {
        return (own.sum.into(), own.squares.into());
    }
    let (mut sum, mut squares) = (0, 0);
    for level in 0..own.levels {
        let count = i64::from(other.coverage.within(simd, own.level(level)));
        sum += count;
        squares += (2 * level as i64 + 1) * count;
    }
    (sum, squares)
}
