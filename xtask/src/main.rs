//! `cargo xtask`: the builds and checks that cargo alone cannot do.

mod bench;
mod clippy;
mod dist;
mod notices;
mod release;
mod suites;
mod system;
mod wasm;
mod web;

use std::path::Path;

use anyhow::{Context, Result};
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every linter and test, installing what they need
    Test {
        /// Run only these suites
        #[arg(value_enum)]
        suites: Vec<suites::Suite>,
    },
    /// Build the npm package into web/dist and the static page into web/site
    Web,
    /// Build the page, and serve it on 127.0.0.1
    Serve {
        #[arg(long, default_value_t = 4173)]
        port: u16,
    },
    /// Build the edge handler, and serve its example on workerd at 127.0.0.1
    Edge {
        #[arg(long, default_value_t = 8787)]
        port: u16,
    },
    /// Rewrite the TypeScript types from the options structs
    Types,
    /// Measure the tables of docs/performance.md, beside the peers that are installed
    Bench(bench::Options),
    /// Build the archives of the binary and of the static site
    Dist(dist::Options),
}

fn main() -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no parent")?);
    match Task::parse() {
        Task::Test { suites } => suites::run(&sh, &suites),
        Task::Bench(options) => bench::run(&sh, &options),
        Task::Dist(options) => dist::run(&sh, options),
        Task::Web => web::build(&sh, wasm::Profile::Release),
        Task::Serve { port } => web::serve(&sh, port),
        Task::Edge { port } => web::edge(&sh, port),
        Task::Types => {
            Ok(cmd!(sh, "cargo test --features=seqlark-core/typescript --lib typescript")
                .env("SEQLARK_WRITE_TYPES", "1")
                .run()?)
        }
    }
}
