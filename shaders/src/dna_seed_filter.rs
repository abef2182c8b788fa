//! The gapless test of DNA seeds. The WGSL file describes the buffers.

use bytemuck::{Pod, Zeroable};

use crate::Shader;

/// The kernel.
pub const SHADER: Shader = Shader {
    name: "dna_seed_filter",
    source: concat!(
        include_str!("dna_seed_filter.wgsl"),
        include_str!("dna_pair.wgsl"),
        include_str!("dna_planes.wgsl")
    ),
};

/// The seeds of a workgroup.
pub const GROUP: usize = 256;
/// The columns that the test sees before a seed.
pub const LEAD: usize = 24;

/// The seeds and their shape.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// The seeds to test.
    pub count: u32,
    /// A bit for each base of a seed that must match.
    pub care: u32,
    /// The bases that a seed spans.
    pub span: u32,
    /// 1 if a seed's first position is in the queries.
    pub scans_queries: u32,
    /// The seeds that the output holds.
    pub room: u32,
}
