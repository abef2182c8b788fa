//! The runs in each pair of colours' sorted rows. The WGSL file describes the buffers.

use bytemuck::{Pod, Zeroable};

use crate::Shader;

/// The kernel.
pub const SHADER: Shader = Shader { name: "pair_spans", source: include_str!("pair_spans.wgsl") };

/// The tasks of a workgroup.
pub const GROUP: usize = 64;
/// Runs of one letter.
pub const RHO: u32 = 0;
/// Runs of one colour.
pub const DELTA: u32 = 1;
/// Shared L-mers.
pub const KMER: u32 = 2;

/// The tasks of one dispatch. A task is a pair in a piece, and they go by piece and then by pair.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// [`RHO`], [`DELTA`] or [`KMER`].
    pub measure: u32,
    /// The colours.
    pub colours: u32,
    /// The first task's piece.
    pub first_piece: u32,
    /// The first task's pair.
    pub first_pair: u32,
    /// The tasks.
    pub count: u32,
}

/// What a pair's rows in one piece come to.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// As the measure defines it.
    pub score: u32,
    /// The runs.
    pub runs: u32,
    /// The first run's letter, or 1 if it is of the lower colour.
    pub first_class: u32,
    /// Its rows of the lower colour less those of the higher.
    pub first_balance: i32,
    /// The last run's class.
    pub last_class: u32,
    /// The last run's balance.
    pub last_balance: i32,
}
