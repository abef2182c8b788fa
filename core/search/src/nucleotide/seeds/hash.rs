//! Hashes a seed's bases, so that no two words share the top bits, two for each base.

use std::ops::{BitAnd, BitOr, BitXor, Shr};

/// A pattern has fewer than 2 to this power of free bases.
pub const STEPS: usize = 4;

#[derive(Clone, Copy)]
pub struct Hasher {
    care: u32,
    pub weight: u32,
    /// Step i moves these bits down by 2 to the power i. Together the steps close the pattern's gaps.
    pub moved: [u32; STEPS],
    /// It is odd in the bits that a word takes, and so permutes the words.
    pub multiplier: u32,
}

impl Hasher {
    pub fn new(care: u32) -> Self {
        let (weight, mut moved) = (care.count_ones(), [0; STEPS]);
        for (rank, place) in (0..).zip((0..32u32).filter(|place| care >> place & 1 == 1)) {
            let distance = place - rank;
            for (step, moved) in moved.iter_mut().enumerate() {
                *moved |= (distance >> step & 1) << (place - distance % (1 << step));
            }
        }
        let spare = 32 - 2 * weight;
        Self { care, weight, moved, multiplier: (0x9e37_79b1 >> spare | 1) << spare }
    }

    /// Gathers the seed's bits of a plane, in a number or in each lane of a vector.
    #[inline(always)]
    pub fn gather<T>(&self, plane: T) -> T
    where
        T: Copy + BitAnd<u32, Output = T> + Shr<u32, Output = T>,
        T: BitXor<Output = T> + BitOr<Output = T>,
    {
        let mut bits = plane & self.care;
        for (step, moved) in self.moved.into_iter().enumerate() {
            let moved = bits & moved;
            bits = bits ^ moved | moved >> (1u32 << step);
        }
        bits
    }

    #[inline(always)]
    pub fn hash(&self, [low, high]: [u32; 2]) -> u32 {
        // Most sampled seeds have no gaps, and their words are made one by one.
        let [low, high] = match self.moved == [0; STEPS] {
            true => [low & self.care, high & self.care],
            false => [self.gather(low), self.gather(high)],
        };
        (high << self.weight | low).wrapping_mul(self.multiplier)
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::shape::{Shape, WEIGHTS},
        *,
    };

    #[test]
    fn gathering_keeps_each_base_of_a_pattern_in_order() {
        for care in WEIGHTS.map(|weight| Shape::spaced(weight, 1, 0).care) {
            let hasher = Hasher::new(care);
            let gathered =
                (0..32).map(|place| hasher.gather(1u32 << place)).filter(|&bits| bits > 0);
            assert!(gathered.eq((0..care.count_ones()).map(|rank| 1 << rank)));
        }
    }

    #[test]
    fn no_two_words_share_a_bucket() {
        let hasher = Hasher::new(0x7f);
        let words = (0..1 << 14).map(|word| hasher.hash([word & 0x7f, word >> 7]) >> 18);
        assert_eq!(std::collections::BTreeSet::from_iter(words).len(), 1 << 14);
    }
}
