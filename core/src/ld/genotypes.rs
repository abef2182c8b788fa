//! A variant as the kernels see it: a small whole number for each *unit*, in bit planes.
//!
//! A unit is a haplotype (value 0 or 1) or a sample (value 0 to its ploidy). Plane p, its *level*,
//! marks the units whose value exceeds p, so a sum of products is a sum of AND-popcounts over pairs
//! of levels, for any ploidy. A missing unit has the value 0 and so drops out of every product.
//! Values count the rarer allele, since the kernel's cost follows the set bits.

use fearless_simd::Simd;

use super::{bounds::Profile, estimator::Estimator};
use crate::{
    bits::{self, Both, count_combined},
    error::{Error, Result},
    formats::variants::Calls,
};

/// The units that are called.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// `None` if every unit is.
    plane: Option<Box<[u64]>>,
    /// A plane's length. Under `haplotype` it follows the record's ploidy, and the units that a
    /// shorter plane lacks are missing.
    pub words: usize,
    pub count: u32,
    units: u32,
    samples: usize,
}

impl Coverage {
    fn new(plane: Vec<u64>, samples: usize) -> Self {
        let (words, count) = (plane.len(), bits::count(&plane));
        let units = (words / bits::words_for(samples) * samples) as u32;
        Self { plane: (count != units).then(|| plane.into()), words, count, units, samples }
    }

    /// The units that any of these cover.
    pub fn union<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let words = all.clone().map(|coverage| coverage.words).max().unwrap_or(0);
        if let Some(complete) = all.clone().find(|c| c.plane.is_none() && c.words == words) {
            return complete.clone();
        }
        let samples = all.clone().next().map_or(0, |coverage| coverage.samples);
        let mut plane = vec![0; words];
        for coverage in all {
            for (word, any) in plane[..coverage.words].iter_mut().enumerate() {
                *any |= match &coverage.plane {
                    Some(called) => called[word],
                    None => coverage.real_units(word),
                };
            }
        }
        Self::new(plane, samples)
    }

    /// How many units are missing.
    pub fn missing(&self) -> u32 {
        self.units - self.count
    }

    /// The missing units. Empty if there are none.
    pub fn missing_plane(&self) -> Vec<u64> {
        let mut missing = self.plane.as_deref().unwrap_or_default().to_vec();
        for slot in missing.chunks_mut(bits::words_for(self.samples)) {
            slot.iter_mut().for_each(|word| *word = !*word);
            slot[slot.len() - 1] &= self.real_units(slot.len() - 1);
        }
        missing
    }

    /// The bits of a word that are not padding.
    fn real_units(&self, word: usize) -> u64 {
        bits::word_mask(self.samples, word % bits::words_for(self.samples))
    }

    /// How many of a plane's set bits are covered.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, plane: &[u64]) -> u32 {
        match &self.plane {
            Some(called) => count_combined(simd, plane, called, Both),
            None => bits::count(&plane[..self.words.min(plane.len())]),
        }
    }

    /// The units that both cover.
    #[inline(always)]
    pub fn overlap<S: Simd>(&self, simd: S, other: &Self) -> u32 {
        match (&self.plane, &other.plane) {
            (_, None) if other.words >= self.words => self.count,
            (None, _) if self.words >= other.words => other.count,
            (Some(called), _) => other.within(simd, called),
            (None, called) => self.within(simd, called.as_deref().unwrap_or_default()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Genotypes {
    pub coverage: Coverage,
    /// The sum of the values, and of their squares.
    pub sum: u32,
    pub squares: u32,
    /// Whether values count the base allele and not the counted ones.
    pub flipped: bool,
    pub levels: usize,
    planes: Box<[u64]>,
}

impl Genotypes {
    /// `None` for a variant without variance.
    pub fn new(calls: &Calls, estimator: Estimator) -> Result<Option<Self>> {
        let (words, ploidy) = (calls.words(), calls.ploidy());
        if calls.samples as u64 * (ploidy * ploidy) as u64 >= 1 << 31 {
            return Err(Error::malformed("samples times ploidy squared reaches 2^31")
                .remedy("Choose fewer samples with --samples"));
        }
        let (called, mut planes) = match estimator {
            Estimator::Haplotype => {
                let phased = |plane: &[u64]| without(plane, &calls.unphased);
                (phased(&calls.called), phased(&calls.counted))
            }
            Estimator::Dosage | Estimator::Ml => {
                let called = whole_calls(calls, estimator);
                let levels = dosage_levels(&calls.counted, &called);
                (called, levels)
            }
        };
        if estimator == Estimator::Ml {
            planes.resize(2 * words, 0);
        }
        let (width, covered) = (called.len(), u64::from(bits::count(&called)));
        let most = covered * (planes.len() / width) as u64;
        let flipped = 2 * u64::from(bits::count(&planes)) > most;
        if flipped {
            let complements = planes.chunks(width).rev().map(|plane| without(&called, plane));
            planes = complements.collect::<Vec<_>>().concat();
        }
        let (mut levels, mut sum, mut squares) = (0, 0, 0);
        for count in planes.chunks(width).map(bits::count).take_while(|&count| count > 0) {
            sum += count;
            squares += (2 * levels + 1) * count;
            levels += 1;
        }
        // Heterozygotes alone have no variance in dosage, but their haplotypes do.
        let varies = match estimator {
            Estimator::Dosage => covered * u64::from(squares) != u64::from(sum).pow(2),
            Estimator::Haplotype | Estimator::Ml => sum > 0,
        };
        let levels = levels as usize;
        planes.truncate(levels * width);
        Ok(varies.then(|| {
            let coverage = Coverage::new(called, calls.samples);
            Self { coverage, sum, squares, flipped, levels, planes: planes.into() }
        }))
    }

    /// The units whose value exceeds `level`. Empty above the highest value.
    #[inline(always)]
    pub fn level(&self, level: usize) -> &[u64] {
        let words = self.coverage.words;
        self.planes.get(level * words..(level + 1) * words).unwrap_or_default()
    }

    /// The units called at both, and each one's two levels within those. It is for short planes with
    /// missing calls, where five loops would cost more than their counting, and `None` for others.
    #[inline(always)]
    pub fn count_short_overlap(&self, other: &Self) -> Option<(u32, [[u32; 2]; 2])> {
        const EMPTY: [u64; 15] = [0; 15];
        let (own, others) = (self.coverage.plane.as_deref()?, other.coverage.plane.as_deref()?);
        let empty = EMPTY.get(..own.len())?;
        if others.len() != own.len() || self.levels.max(other.levels) > 2 {
            return None;
        }
        let (a, b) = (self.planes.split_at(own.len()), other.planes.split_at(own.len()));
        let a = [a.0, a.1.get(..own.len()).unwrap_or(empty)];
        let b = [b.0, b.1.get(..own.len()).unwrap_or(empty)];
        let (mut units, mut counts) = (0, [[0; 2]; 2]);
        for (word, (own, others)) in own.iter().zip(others).enumerate() {
            // The early exit keeps the compiler from vectorising this loop of a few words.
            units = (own & others).count_ones().checked_add(units)?;
            for level in 0..2 {
                counts[0][level] += (a[level][word] & others).count_ones();
                counts[1][level] += (b[level][word] & own).count_ones();
            }
        }
        Some((units, counts))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.planes) + self.coverage.plane.as_deref().map_or(0, size_of_val)
    }

    pub fn profile(&self, estimator: Estimator) -> Profile {
        let multiples = bits::count(self.level(1));
        let carriers = if self.levels == 1 { self.sum } else { bits::count(self.level(0)) };
        match estimator {
            Estimator::Ml => Profile::of_alleles(2 * self.coverage.count, self.sum, multiples),
            Estimator::Haplotype | Estimator::Dosage => {
                Profile::of_values(self.coverage.count, self, carriers, multiples)
            }
        }
    }
}

/// Known calls that the estimator cannot use, and so takes as missing.
pub fn unusable_calls(calls: &Calls, estimator: Estimator) -> u32 {
    match estimator {
        Estimator::Haplotype => bits::count(&calls.unphased),
        Estimator::Dosage => 0,
        Estimator::Ml => {
            let complete = calls.samples as u32 - bits::count(&calls.incomplete);
            complete - bits::count(&whole_calls(calls, estimator))
        }
    }
}

/// Each of `planes` less the bits of `removed`.
fn without(planes: &[u64], removed: &[u64]) -> Vec<u64> {
    let mut left = planes.to_vec();
    for plane in left.chunks_mut(removed.len()) {
        plane.iter_mut().zip(removed).for_each(|(word, removed)| *word &= !removed);
    }
    left
}

/// The samples with every allele known, and under `ml` with exactly two.
fn whole_calls(calls: &Calls, estimator: Estimator) -> Vec<u64> {
    let slot = |slot| calls.called.chunks(calls.words()).nth(slot);
    let (needed, excluded) =
        if estimator == Estimator::Ml { (slot(1), slot(2)) } else { (slot(0), None) };
    let Some(needed) = needed else { return vec![0; calls.words()] };
    let whole = without(needed, &calls.incomplete);
    match excluded {
        Some(excluded) => without(&whole, excluded),
        None => whole,
    }
}

/// Adds up the slots. Each one raises its carriers from the level that they had reached.
fn dosage_levels(slots: &[u64], called: &[u64]) -> Vec<u64> {
    let words = called.len();
    let mut levels = vec![0; slots.len()];
    for (seen, slot) in slots.chunks(words).enumerate() {
        for level in (0..=seen).rev() {
            let (lower, upper) = levels.split_at_mut(level * words);
            let reached = if level == 0 { called } else { &lower[(level - 1) * words..] };
            for ((word, reached), carriers) in upper.iter_mut().zip(reached).zip(slot) {
                *word |= reached & carriers;
            }
        }
    }
    levels
}
