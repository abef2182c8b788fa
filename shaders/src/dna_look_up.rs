//! The look-up of DNA seeds in a table. The WGSL file describes the buffers.

use bytemuck::{Pod, Zeroable};

use crate::Shader;

pub const SHADER: Shader = Shader {
    name: "dna_look_up",
    source: concat!(include_str!("dna_look_up.wgsl"), include_str!("dna_planes.wgsl")),
};

/// A workgroup takes this many positions.
pub const GROUP: usize = 256;
/// One dispatch compares at most this many entries of a bucket.
pub const ROUND_ENTRIES: usize = 4096;
/// Each flank has this many bases.
pub const FLANK: usize = 8;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// The scanned positions run from `start` up to `end`.
    pub start: u32,
    pub end: u32,
    /// Each bit is a base of the seed that must match.
    pub care: u32,
    /// A seed spans this many bases.
    pub span: u32,
    /// Step i of the hash moves these bits of a plane down by 2 to the power i.
    pub moved: [u32; 4],
    /// It multiplies the two planes' gathered bits by this.
    pub multiplier: u32,
    /// This many low bits of a hash do not choose its bucket.
    pub bucket_shift: u32,
    /// The table's section starts at this bucket, and has `buckets` of them.
    pub first_bucket: u32,
    pub buckets: u32,
    /// A seed's flanks may have at most this many mismatches.
    pub flank_mismatches: u32,
    /// Round n compares the nth [`ROUND_ENTRIES`] entries of each bucket.
    pub round: u32,
    /// The output can hold this many seeds.
    pub capacity: u32,
}

/// The dispatches of a block add to these.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Counts {
    /// These two words count the entries that were compared.
    pub returned_low: u32,
    pub returned_high: u32,
    /// This counts the seeds in the output.
    pub flanked: u32,
    /// This is 1 if the output was too small.
    pub overflows: u32,
    /// This is the length of the longest bucket that needs more than one round.
    pub longest_bucket: u32,
}
