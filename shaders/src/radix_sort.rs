//! A pass of a radix sort of 128-bit records. The WGSL file describes the buffers.

use bytemuck::{Pod, Zeroable};

use crate::Shader;

/// The kernel.
pub const SHADER: Shader = Shader { name: "radix_sort", source: include_str!("radix_sort.wgsl") };

/// The values of a digit, and the lanes of a workgroup.
pub const DIGITS: usize = 256;
/// The records of a workgroup.
pub const TILE: usize = 4096;
/// The phase that takes one workgroup. The others take one for each tile.
pub const SCAN: u32 = 1;
/// The dispatches of a pass, in order.
pub const PHASES: [u32; 3] = [0, SCAN, 2];

/// One dispatch.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// One of [`PHASES`].
    pub phase: u32,
    /// The byte to sort by, from the lowest.
    pub byte: u32,
    /// The records.
    pub count: u32,
    /// The tiles that they fill.
    pub tiles: u32,
}
