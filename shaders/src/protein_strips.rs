//! What both protein kernels share with the host. The WGSL file describes the buffers.

use bytemuck::{Pod, Zeroable};

/// The invocations of a workgroup, and so the most subjects in a group.
pub const LANES: usize = 64;
/// The letters of a query that an invocation keeps in registers.
pub const STRIP_ROWS: usize = 32;
/// The letters in a 32-bit word.
pub const WORD_LETTERS: usize = 4;
/// The side of the table of scores.
pub const CODES: usize = 32;

/// One dispatch's part of the work, and the scoring system.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    /// Which round this is, from 0.
    pub round: u32,
    /// A round does a task's strips divided by this, rounded up.
    pub rounds: u32,
    /// The cost of a gap's first letter.
    pub gap_first: i32,
    /// The cost of each further one.
    pub gap_extend: i32,
    /// By the query's letter and then the subject's. Code 0 is padding.
    pub scores: [[i32; CODES]; CODES],
}

/// A workgroup's work: a query against a group.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Task {
    /// The query's place in its buffer.
    pub query: u32,
    /// The group's place in its buffer.
    pub group: u32,
    /// Where its own edges start, if the query has several strips.
    pub first_edge: u32,
}

/// A sequence whose letters are the rows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Query {
    /// Where its letters start.
    pub first_word: u32,
    /// Its length.
    pub strips: u32,
    /// The least score to report.
    pub least: i32,
    /// Copied to [`Found::product`].
    pub product: u32,
    /// Copied to [`Found::query`].
    pub place: u32,
}

/// Subjects side by side.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    /// Where its letters start.
    pub first_word: u32,
    /// The length of the longest.
    pub words: u32,
    /// How many they are.
    pub lanes: u32,
}

/// A pair that reaches its query's least score.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Found {
    /// The product that both belong to.
    pub product: u32,
    /// The query's place in it.
    pub query: u32,
    /// The subject's place in it.
    pub subject: u32,
    /// Their score.
    pub score: i32,
}
