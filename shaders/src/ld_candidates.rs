//! The dense AND-popcount product of linkage disequilibrium. The WGSL file describes the buffers.

use bytemuck::{Pod, Zeroable};

use crate::Shader;

/// The kernel.
pub const SHADER: Shader =
    Shader { name: "ld_candidates", source: include_str!("ld_candidates.wgsl") };

/// The rows and the columns of a workgroup.
pub const GROUP_SIDE: usize = 64;
/// The columns that share a pair of limits.
pub const STRIP_WIDTH: usize = 256;
/// The 64-bit words of each variant that a workgroup takes at a time.
pub const STEP_WORDS: usize = 8;

/// The shapes of the two matrices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// Planes of each row.
    pub row_levels: u32,
    /// Steps in each of them.
    pub row_steps: u32,
    /// Planes of each column.
    pub column_levels: u32,
    /// Steps in each of them.
    pub column_steps: u32,
    /// Pairs of limits for each row.
    pub strips: u32,
}

/// A candidate pair.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Found {
    /// The row's place in its matrix.
    pub row: u32,
    /// The column's number.
    pub column: u32,
    /// Their sum of products.
    pub products: u32,
}
