//! File formats, and the text that options and tables are made of. No analysis lives here.

pub mod genetic_map;
pub mod lines;
mod list;
pub mod methylation;
pub mod number;
pub mod region;
pub mod sequences;
pub mod sheet;
pub mod variants;
