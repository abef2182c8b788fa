//! Vectors of scores, in the widths of integer that kernels compute in.

use fearless_simd::prelude::*;

/// Scores up to this are computed in 16 bits. The rest of the range is left for gap costs.
pub const MAX_IN_16_BITS: i64 = 30_000;

pub trait Score: Copy + Ord + From<i8> + Into<i32> {
    /// Returns the nearest value that fits.
    fn clamped(value: i32) -> Self;
}

impl Score for i8 {
    #[inline(always)]
    fn clamped(value: i32) -> Self {
        value.clamp(Self::MIN.into(), Self::MAX.into()) as Self
    }
}

impl Score for i16 {
    #[inline(always)]
    fn clamped(value: i32) -> Self {
        value.clamp(Self::MIN.into(), Self::MAX.into()) as Self
    }
}

impl Score for i32 {
    #[inline(always)]
    fn clamped(value: i32) -> Self {
        value
    }
}

pub trait Scores<S: Simd>: SimdInt<S, Element: Score> {
    #[inline(always)]
    fn all(simd: S, value: i32) -> Self {
        Self::splat(simd, Score::clamped(value))
    }

    /// Moves the lanes up by `count`, a power of two, and fills from the top of `below`. With
    /// constants, one arm is left.
    #[inline(always)]
    fn raised(self, count: usize, below: Self) -> Self {
        match Self::LEN.saturating_sub(count) {
            2 => below.slide::<2>(self),
            3 => below.slide::<3>(self),
            4 => below.slide::<4>(self),
            6 => below.slide::<6>(self),
            7 => below.slide::<7>(self),
            8 => below.slide::<8>(self),
            12 => below.slide::<12>(self),
            14 => below.slide::<14>(self),
            15 => below.slide::<15>(self),
            16 => below.slide::<16>(self),
            24 => below.slide::<24>(self),
            28 => below.slide::<28>(self),
            30 => below.slide::<30>(self),
            31 => below.slide::<31>(self),
            _ => below,
        }
    }

    /// Gives each lane the maximum of itself and the lanes below it. No lane is under `floor`.
    /// Moving lanes between blocks of 16 bytes is slow, so each block is finished first.
    #[inline(always)]
    fn running_max(self, floor: Self) -> Self {
        let block = 16 / size_of::<Self::Element>();
        let mut all = self;
        if block == 8 {
            all = all.max(floor.slide_within_blocks::<7>(all));
            all = all.max(floor.slide_within_blocks::<6>(all));
            all = all.max(floor.slide_within_blocks::<4>(all));
        } else {
            all = all.max(floor.slide_within_blocks::<3>(all));
            all = all.max(floor.slide_within_blocks::<2>(all));
        }
        let size = size_of::<Self::Element>();
        let last = Self::ByteVector::from_fn(self.token(), |byte| (16 - size + byte % size) as u8);
        for power in block.ilog2()..Self::LEN.ilog2() {
            all = all.max(all.swizzle_dyn_within_blocks(last).raised(1 << power, floor));
        }
        all
    }

    /// Computes max(0, self - cost) in one instruction. Neither may be negative.
    #[inline(always)]
    fn less(self, cost: Self) -> Self {
        let difference = self.cast_unsigned().saturating_sub(cost.cast_unsigned());
        Self::from_bytes(fearless_simd::Bytes::to_bytes(difference))
    }
}

impl<S: Simd, V: SimdInt<S, Element: Score>> Scores<S> for V {}
