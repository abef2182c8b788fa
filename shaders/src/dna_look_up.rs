//! The look-up of DNA seeds in a table. The WGSL file describes the buffers.

use bytemuck::{Pod, Zeroable};

use crate::Shader;

/// The kernel.
pub const SHADER: Shader = Shader {
    name: "dna_look_up",
    source: concat!(include_str!("dna_look_up.wgsl"), include_str!("dna_planes.wgsl")),
};

/// The positions of a workgroup.
pub const GROUP: usize = 256;
/// The most entries of a bucket that one dispatch compares.
pub const ROUND_ENTRIES: usize = 4096;
/// The bases of each flank.
pub const FLANK: usize = 8;

/// One dispatch's share of the work.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// The first scanned position.
    pub start: u32,
    /// The one after the last.
    pub end: u32,
    /// A bit for each base of a seed that must match.
    pub care: u32,
    /// The bases that a seed spans.
    pub span: u32,
    /// The hash's factor for the first plane.
    pub low_multiplier: u32,
    /// And for the second.
    pub high_multiplier: u32,
    /// The low bits of a hash, which do not choose its bucket.
    pub bucket_shift: u32,
    /// Where the section starts in the table.
    pub first_bucket: u32,
    /// Its size.
    pub buckets: u32,
    /// The most that a seed may have.
    pub flank_mismatches: u32,
    /// Which of each bucket's entries are compared.
    pub round: u32,
    /// The seeds that the output holds.
    pub room: u32,
}

/// What the dispatches of a block add up.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Counts {
    /// The low word of the number of entries compared.
    pub returned_low: u32,
    /// Its high word.
    pub returned_high: u32,
    /// The seeds in the output.
    pub flanked: u32,
    /// 1 if there were more than it holds.
    pub overflows: u32,
    /// The longest bucket that needs more than one round.
    pub longest_bucket: u32,
}
