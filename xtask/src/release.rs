//! The optimised binary, for the archive and the benchmarks.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn build(sh: &Shell, flags: &[&str]) -> Result<PathBuf> {
    cmd!(sh, "cargo build --locked --release --package seqlark --target-dir target {flags...}")
        .run()?;
    Ok(sh.current_dir().join("target/release/seqlark"))
}
