//! Lints code as it is built for the tests. `cargo clippy` would check every dependency once more,
//! which takes longer than all the linting.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde::{Deserialize, de::IgnoredAny};
use xshell::Cmd;

/// A line of cargo's JSON output.
#[derive(Deserialize)]
struct Line {
    message: Option<Diagnostic>,
}

#[derive(Deserialize)]
struct Diagnostic {
    rendered: String,
    spans: Vec<IgnoredAny>,
}

/// Makes cargo compile the workspace's own crates with clippy's driver.
pub fn as_compiler(cargo: Cmd<'_>) -> Cmd<'_> {
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver")
}

/// Runs a build, and gives the number of its warnings. Cargo repeats those of what is already built.
pub fn count_warnings(cargo: Cmd<'_>) -> Result<usize> {
    eprintln!("$ {cargo}");
    let mut cargo = Command::from(cargo.arg("--message-format=json"));
    let output = cargo.stderr(Stdio::inherit()).output()?;
    let mut warnings = 0;
    for line in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Line>() {
        // A warning without a place in the code is about a flag, such as the unstable `atomics`.
        if let Some(message) = line?.message {
            eprint!("{}", message.rendered);
            warnings += usize::from(!message.spans.is_empty());
        }
    }
    ensure!(output.status.success(), "the build failed");
    Ok(warnings)
}
