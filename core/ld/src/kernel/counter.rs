//! 256 counters at once, sliced by bit: plane i holds bit i of every counter.
//!
//! Sixteen vectors are added with fifteen carry-save adders (Harley and Seal's method), at five
//! logic operations a vector. Arithmetic wraps at the number of planes, of which there are at least
//! [`MIN_PLANES`].

use fearless_simd::{prelude::*, u32x8, u64x2, u64x4};

use super::transposed::Lanes;

pub const MIN_PLANES: usize = 4;

/// Adds the listed vectors of `table`. Its last one must be zero, and stands for any past its end.
#[inline(always)]
pub fn add_listed<S: Simd>(simd: S, counter: &mut [Lanes], table: &[Lanes], list: &[u16]) {
    // In WebAssembly's narrow registers there is room for only half of each plane.
    if cfg!(target_family = "wasm") {
        for first_word in [0, 2] {
            Part::<S, u64x2<S>>::new(simd, table, first_word).add_listed(counter, list);
        }
    } else {
        Part::<S, u64x4<S>>::new(simd, table, 0).add_listed(counter, list);
    }
}

/// Reads as many words of each of a table's vectors as `V` holds.
struct Part<'t, S, V> {
    simd: S,
    table: &'t [Lanes],
    first_word: usize,
    zero: V,
}

impl<'t, S: Simd, V: SimdInt<S, Element = u64>> Part<'t, S, V> {
    #[inline(always)]
    fn new(simd: S, table: &'t [Lanes], first_word: usize) -> Self {
        Self { simd, table, first_word, zero: V::splat(simd, 0) }
    }

    #[inline(always)]
    fn add_listed(&self, counter: &mut [Lanes], list: &[u16]) {
        let Some((lowest, higher)) = counter.split_first_chunk_mut::<MIN_PLANES>() else { return };
        if self.table.is_empty() {
            return;
        }
        let zero = self.zero;
        let mut low = [zero; MIN_PLANES];
        for (vector, plane) in low.iter_mut().zip(&*lowest) {
            *vector = self.load(plane);
        }
        // Fifteen carries of weight 16 fit in four more planes, which stay in registers.
        for batch in list.chunks(15 * 16) {
            let mut high = [zero; 4];
            let (groups, rest) = batch.as_chunks::<16>();
            for group in groups {
                let first = self.add_eight(&mut low, &group[..8]);
                let second = self.add_eight(&mut low, &group[8..]);
                ripple(&mut high, carry_save(&mut low[3], first, second));
            }
            let (pairs, single) = rest.as_chunks::<2>();
            let mut sixteen = zero;
            for pair in pairs {
                let two = self.add_two(&mut low[0], pair);
                sixteen |= ripple(&mut low[1..], two);
            }
            for &unit in single {
                sixteen |= ripple(&mut low, self.fetch(unit));
            }
            ripple(&mut high, sixteen);
            let mut carry = zero;
            for (index, plane) in higher.iter_mut().enumerate() {
                let mut sum = self.load(plane);
                carry = carry_save(&mut sum, if index < 4 { high[index] } else { zero }, carry);
                self.store(sum, plane);
            }
        }
        for (vector, plane) in low.into_iter().zip(lowest) {
            self.store(vector, plane);
        }
    }

    #[inline(always)]
    fn load(&self, lanes: &Lanes) -> V {
        V::from_slice(self.simd, &lanes.0[self.first_word..][..V::LEN])
    }

    #[inline(always)]
    fn store(&self, vector: V, lanes: &mut Lanes) {
        vector.store_slice(&mut lanes.0[self.first_word..][..V::LEN]);
    }

    /// Clamping instead of a bounds check keeps the inner loop free of branches.
    #[inline(always)]
    fn fetch(&self, index: u16) -> V {
        self.load(&self.table[usize::from(index).min(self.table.len() - 1)])
    }

    #[inline(always)]
    fn add_two(&self, ones: &mut V, units: &[u16]) -> V {
        carry_save(ones, self.fetch(units[0]), self.fetch(units[1]))
    }

    #[inline(always)]
    fn add_four(&self, low: &mut [V; 4], units: &[u16]) -> V {
        let first = self.add_two(&mut low[0], &units[..2]);
        let second = self.add_two(&mut low[0], &units[2..]);
        carry_save(&mut low[1], first, second)
    }

    #[inline(always)]
    fn add_eight(&self, low: &mut [V; 4], units: &[u16]) -> V {
        let first = self.add_four(low, &units[..4]);
        let second = self.add_four(low, &units[4..]);
        carry_save(&mut low[2], first, second)
    }
}

/// Adds another counter, of any number of planes.
#[inline(always)]
pub fn add<S: Simd>(simd: S, counter: &mut [Lanes], other: &[Lanes]) {
    let mut carry = u64x4::splat(simd, 0);
    for (index, plane) in counter.iter_mut().enumerate() {
        let mut sum = plane.load(simd);
        carry =
            carry_save(&mut sum, other.get(index).unwrap_or(&Lanes::default()).load(simd), carry);
        plane.store(sum);
    }
}

/// Turns c into -1 - c. Adding between two of these subtracts.
#[inline(always)]
pub fn invert<S: Simd>(simd: S, counter: &mut [Lanes]) {
    for plane in counter {
        plane.store(!plane.load(simd));
    }
}

/// Marks the lanes whose counter is at least `limit`.
#[inline(always)]
pub fn at_least<S: Simd>(simd: S, counter: &[Lanes], limit: u32) -> u64x4<S> {
    if u64::from(limit) >> counter.len() != 0 {
        return u64x4::splat(simd, 0);
    }
    let mut reached = u64x4::splat(simd, u64::MAX);
    for (bit, plane) in counter.iter().enumerate() {
        // Where the limit has a 1 the plane must too; where it has a 0, a 1 decides.
        let (plane, has_zero) = (plane.load(simd), u64::from(limit >> bit & 1).wrapping_sub(1));
        reached = (plane & reached) | ((plane | reached) & has_zero);
    }
    reached
}

#[inline(always)]
pub fn value(counter: &[Lanes], lane: usize) -> u32 {
    let bit = |plane: &Lanes| (plane.0[lane / 64 % 4] >> (lane % 64)) as u32 & 1;
    counter.iter().rev().fold(0, |value, plane| value << 1 | bit(plane))
}

/// Gives the values of the lanes `bit`, 32 + `bit`, and so on.
#[inline(always)]
pub fn lanes<S: Simd>(simd: S, counter: &[Lanes], bit: usize) -> u32x8<S> {
    let mut values = u32x8::splat(simd, 0);
    for plane in counter.iter().rev() {
        values = values + values + ((plane.load(simd).bitcast::<u32x8<S>>() >> bit as u32) & 1);
    }
    values
}

/// Adds two vectors to `sum`, and returns the carry.
#[inline(always)]
fn carry_save<S: Simd, V: SimdInt<S>>(sum: &mut V, a: V, b: V) -> V {
    let odd = a ^ b;
    let carry = (a & b) | (odd & *sum);
    *sum ^= odd;
    carry
}

/// Adds one vector to the lowest of `planes`, and returns the carry out of the highest.
#[inline(always)]
fn ripple<S: Simd, V: SimdInt<S>>(planes: &mut [V], mut carry: V) -> V {
    for plane in planes {
        (*plane, carry) = (*plane ^ carry, *plane & carry);
    }
    carry
}
