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

/// A pair's haplotypes, by the two stored alleles that they carry: both, the first, the second and
/// neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Haplotypes {
    pub known: [u32; 4],
    /// The double heterozygotes, whose phase `ml` does not know.
    pub unsure: u32,
}

impl Haplotypes {
    /// Not for `dosage`.
    #[inline(always)]
    pub fn count<S: Simd>(
        simd: S,
        estimator: Estimator,
        [a, b]: [&Genotypes; 2],
        products: u32,
    ) -> Self {
        let (units, [(x, _), (y, _)]) = overlap(simd, a, b);
        let (x, y) = (x as u32, y as u32);
        match estimator {
            Estimator::Ml => Self::of_diploids(simd, [a, b], [2 * units, x, y], products),
            _ => Self {
                known: [products, x - products, y - products, units + products - x - y],
                unsure: 0,
            },
        }
    }

    #[inline(always)]
    fn of_diploids<S: Simd>(
        simd: S,
        [a, b]: [&Genotypes; 2],
        [n, x, y]: [u32; 3],
        products: u32,
    ) -> Self {
        let both = count_combined(simd, a.level(0), b.level(1), Both)
            + count_combined(simd, a.level(1), b.level(0), Both);
        let unsure = products - 2 * both;
        Self { known: [both, x - both - unsure, y - both - unsure, n + both - x - y], unsure }
    }

    /// How many of the unsure are most likely in phase.
    pub fn in_phase(&self) -> f64 {
        likelihood::in_phase(self.known.map(f64::from), self.unsure.into())
    }
}

/// The correlation of the values, where a missing one is its variant's mean. It is the same bits
/// for either order of the pair.
#[inline(always)]
pub fn imputed_r<S: Simd>(simd: S, [a, b]: [&Genotypes; 2], products: u32) -> f64 {
    let (shared, [(x_shared, _), (y_shared, _)]) = overlap(simd, a, b);
    let (x_shared, y_shared) = (x_shared as f64, y_shared as f64);
    let (m, x, xx) = (f64::from(a.coverage.count), f64::from(a.sum), f64::from(a.squares));
    let (n, y, yy) = (f64::from(b.coverage.count), f64::from(b.sum), f64::from(b.squares));
    let covariance = f64::from(products) * (m * n) + f64::from(shared) * (x * y)
        - (y * (x_shared * m) + x * (y_shared * n));
    let r = covariance / (((m * xx - x * x) * m) * ((n * yy - y * y) * n)).sqrt();
    (if a.flipped == b.flipped { r } else { 0.0 - r }).clamp(-1.0, 1.0)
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
        let (mut units, [(x, mut xx), (y, mut yy)]) = overlap(simd, a, b);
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
        let haplotypes =
            Haplotypes::of_diploids(simd, [a, b], [units, x as u32, y as u32], products);
        let (both, unsure) = (i64::from(haplotypes.known[0]), haplotypes.unsure);
        let sharing = |shared: f64| with((n * both - x * y) as f64 + n as f64 * shared);
        // r2 is convex in the share of double heterozygotes that are in phase.
        if !is_strong(&sharing(0.0)) && !is_strong(&sharing(unsure.into())) {
            return None;
        }
        Some(sharing(haplotypes.in_phase())).filter(is_strong)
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

/// The units called at both, and each variant's [`sums`] over them.
#[inline(always)]
fn overlap<S: Simd>(simd: S, a: &Genotypes, b: &Genotypes) -> (u32, [(i64, i64); 2]) {
    if let Some((units, [first, second])) = a.count_short_overlap(b) {
        let sums = |[one, two]: [u32; 2]| (i64::from(one + two), i64::from(one + 3 * two));
        return (units, [sums(first), sums(second)]);
    }
    let units = a.coverage.overlap(simd, &b.coverage);
    (units, [sums(simd, a, b, units), sums(simd, b, a, units)])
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
