//! Sums of a matrix's values in square bins, for a matrix whose size is not known beforehand.
//!
//! A bin's side is a power of two that doubles as the matrix grows, and sums are whole numbers. So
//! grids merge to the same result in any order, however the matrix was cut into blocks.

use serde::{Deserialize, Serialize};

/// A side has at most this many bins.
const MAX_BINS: usize = 512;

/// Values are held in fixed point.
const FIXED_POINT_ONE: f64 = 65_536.0;

#[derive(Default, Serialize, Deserialize)]
pub struct Grid {
    shift: u32,
    /// Rows of bins, each empty until it is used.
    rows: Vec<Vec<u64>>,
}

impl Grid {
    /// Adds a value from 0 to 1.
    #[inline]
    pub fn add(&mut self, row: u32, column: u32, value: f64) {
        self.add_fixed_point(row, column, (value * FIXED_POINT_ONE + 0.5) as u64);
    }

    /// Bins coarser than this grid's keep their sum at their first row and column. That is exact
    /// once the grid has been fitted to the whole matrix, whose bins are at least as coarse.
    pub fn merge(&mut self, other: &Self) {
        for (row, sums) in (0..).zip(&other.rows) {
            for (column, &sum) in (0..).zip(sums).filter(|(_, sum)| **sum > 0) {
                self.add_fixed_point(row << other.shift, column << other.shift, sum);
            }
        }
    }

    /// Widens the bins until this row or column has one.
    pub(super) fn fit(&mut self, index: u32) {
        while (index >> self.shift) as usize >= MAX_BINS {
            let finer = std::mem::replace(self, Self { shift: self.shift + 1, rows: Vec::new() });
            self.merge(&finer);
        }
    }

    pub(super) fn bin_side(&self) -> u32 {
        1 << self.shift
    }

    pub(super) fn sum(&self, row: usize, column: usize) -> f64 {
        self.rows
            .get(row)
            .and_then(|sums| sums.get(column))
            .map_or(0.0, |&sum| sum as f64 / FIXED_POINT_ONE)
    }

    #[inline]
    fn add_fixed_point(&mut self, row: u32, column: u32, amount: u64) {
        let sums = self.rows.get_mut((row >> self.shift) as usize);
        match sums.and_then(|sums| sums.get_mut((column >> self.shift) as usize)) {
            Some(sum) => *sum += amount,
            None => self.add_to_new_bin(row, column, amount),
        }
    }

    #[cold]
    fn add_to_new_bin(&mut self, row: u32, column: u32, amount: u64) {
        self.fit(row.max(column));
        let (row, column) = ((row >> self.shift) as usize, (column >> self.shift) as usize);
        if self.rows.len() <= row {
            self.rows.resize(row + 1, Vec::new());
        }
        self.rows[row].resize(MAX_BINS, 0);
        self.rows[row][column] += amount;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_parts_equal_the_whole() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut whole, mut merged) = (Grid::default(), Grid::default());
        for size in [40, 9000, 700, 3] {
            let mut part = Grid::default();
            for _ in 0..200 {
                let (row, column, value) = (rng.u32(..size), rng.u32(..size), rng.f64());
                whole.add(row, column, value);
                part.add(row, column, value);
            }
            merged.merge(&part);
        }
        assert_eq!((merged.bin_side(), &merged.rows), (32, &whole.rows));
    }
}
