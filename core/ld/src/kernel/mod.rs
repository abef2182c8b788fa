//! The kernel that finds a block's candidate pairs, in three forms: `reference`, `simd` and `gpu`.
//!
//! For a row a and a column b it computes the sum over units of a's value times b's, and keeps the
//! pair if that sum is outside the limits that `bounds` gives for a against b's strip. A sum is at
//! most samples x ploidy^2, which `Units::new` keeps below 2^31. A block with an imputed variant goes
//! to the kernel in `dosage`, which gives the same sums.

mod carriers;
mod counter;
mod dosage;
pub mod gpu;
mod gpu_rows;
#[cfg(test)]
pub mod reference;
pub mod simd;
mod strip_filter;
pub mod transposed;
