//! The dense AND-popcount product of linkage disequilibrium. The WGSL file describes the buffers.

use bytemuck::{Pod, Zeroable};

use crate::Shader;

pub const SHADER: Shader =
    Shader { name: "ld_candidates", source: include_str!("ld_candidates.wgsl") };

/// A workgroup takes this many rows and this many columns.
pub const GROUP_SIDE: usize = 64;
/// This many columns share a pair of limits.
pub const STRIP_WIDTH: usize = 256;
/// A workgroup takes this many 64-bit words of each variant at a time.
pub const STEP_WORDS: usize = 8;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// Each row has this many planes, of `row_steps` steps each.
    pub row_levels: u32,
    pub row_steps: u32,
    /// Each column has this many planes, of `column_steps` steps each.
    pub column_levels: u32,
    pub column_steps: u32,
    /// Each class of rows has this many pairs of limits, and the first class has them from `first_limit` on.
    pub strips: u32,
    pub first_limit: u32,
    /// The dispatch starts at this group of rows.
    pub first_group: u32,
    /// The columns' numbers run from `first_column` up to `end_column`.
    pub first_column: u32,
    pub end_column: u32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// The row is paired with the column numbers from `partners_start` up to `partners_end`.
    pub partners_start: u32,
    pub partners_end: u32,
    /// It has the limits of this class.
    pub limits: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Found {
    /// `row` indexes its matrix, and `column` is a value of `column_numbers`.
    pub row: u32,
    pub column: u32,
    pub products: u32,
    /// Only a sum over dosages has bits past the first 32.
    pub high_products: u32,
}
