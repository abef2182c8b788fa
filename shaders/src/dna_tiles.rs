//! The banded extension of short DNA hits. The WGSL file has the recurrence.

use bytemuck::{Pod, Zeroable};

use crate::Shader;

/// The kernel.
pub const SHADER: Shader = Shader {
    name: "dna_tiles",
    source: concat!(
        include_str!("dna_tiles.wgsl"),
        include_str!("dna_pair.wgsl"),
        include_str!("dna_planes.wgsl")
    ),
};

/// The tiles of a workgroup.
pub const GROUP: usize = 64;
/// The width of the band.
pub const DIAGONALS: usize = 32;
/// The room for a path, at 16 steps a word.
pub const STEP_WORDS: usize = 44;
/// The step that takes a base of the query alone. One that takes both is 0.
pub const QUERY: usize = 1;
/// The step that takes a base of the subject alone.
pub const SUBJECT: usize = 2;
/// The scratch memory of a tile's row.
pub const ROW_BYTES: usize = 16;

/// The scoring.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// The tiles of this dispatch.
    pub count: u32,
    /// The score of a match.
    pub reward: i32,
    /// The score of a mismatch.
    pub penalty: i32,
    /// The cost of a gap of one base.
    pub gap_first: i32,
    /// The cost of each further base.
    pub gap_extend: i32,
}

/// A band to fill.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tile {
    /// The position of its first row in the packed queries.
    pub query: u32,
    /// That of its first cell in the packed subjects.
    pub subject: u32,
    /// Its height.
    pub rows: u32,
    /// From this score on, its path is wanted. At least 1.
    pub traced_from: i32,
}

/// A tile's best alignment.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Scored {
    /// Its score.
    pub score: i32,
    /// The row of its first cell.
    pub first_row: u32,
    /// The diagonal of that cell.
    pub first_diagonal: u32,
    /// The steps of its path.
    pub columns: u32,
    /// From the last step to the first.
    pub steps: [u32; STEP_WORDS],
}
