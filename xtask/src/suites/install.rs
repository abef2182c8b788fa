//! The suite `install`: the last commit as its users get it, built outside the checkout.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

/// The libraries, and last the program.
const CRATES: [&str; 13] = [
    "seqlark-shaders",
    "seqlark-engine",
    "seqlark-formats",
    "seqlark-figure",
    "seqlark-fs",
    "seqlark-gpu",
    "seqlark-homology",
    "seqlark-search",
    "seqlark-ld",
    "seqlark-methyl",
    "seqlark-distance",
    "seqlark-core",
    "seqlark",
];

pub fn run(sh: &Shell) -> Result<()> {
    let (checkout, scratch) = (sh.current_dir(), sh.create_temp_dir()?);
    let (outside, version) = (scratch.path(), env!("CARGO_PKG_VERSION"));
    let target = checkout.join("target/install");
    let _target = sh.push_env("CARGO_TARGET_DIR", &target);
    // A packaged crate has none of the workspace's profiles. With these settings, all builds share dependencies.
    let _debug = sh.push_env("CARGO_PROFILE_DEV_DEBUG", "false");
    let _outside = sh.push_dir(outside);
    let install = || cmd!(sh, "cargo install --debug --force --root {outside}");

    let url = format!("file://{}", checkout.display());
    analyse_with(sh, install().args(["--locked", "--git", &url, "seqlark"]), outside, &checkout)?;

    cmd!(sh, "git clone --quiet {url} clone").run()?;
    install_python(sh, &url, &checkout)?;
    let mut from_crates = install().args(["--path", &format!("seqlark-{version}")]);
    {
        let _clone = sh.push_dir("clone");
        analyse_with(sh, install().args(["--locked", "--path", "cli"]), outside, &checkout)?;
        cmd!(sh, "cargo doc --locked --no-deps -p seqlark-core")
            .env("RUSTDOCFLAGS", "--deny warnings")
            .run()?;
        let packages = CRATES.map(|name| format!("--package={name}"));
        // The last step builds these crates. cargo's own check would reuse the sources that it
        // unpacked in an earlier run, since the version is the same.
        cmd!(sh, "cargo package --locked --no-verify {packages...}").run()?;
    }
    for name in CRATES {
        // With the crate's own times, cargo would take an earlier run's build for fresh.
        cmd!(sh, "tar -xmzf {target}/package/{name}-{version}.crate").run()?;
    }
    // No registry has this version of the libraries yet.
    for library in &CRATES[..CRATES.len() - 1] {
        let folder = outside.join(format!("{library}-{version}"));
        let patch = format!("patch.crates-io.{library}.path='{}'", folder.display());
        from_crates = from_crates.args(["--config", &patch]);
    }
    analyse_with(sh, from_crates, outside, &checkout)
}

/// Installs the package from git and from its wheel, each into a new environment, and runs a job of each analysis.
fn install_python(sh: &Shell, url: &str, checkout: &Path) -> Result<()> {
    let _profile = sh.push_env("MATURIN_PEP517_ARGS", "--profile=dev");
    let (from_git, jobs) =
        (format!("git+{url}#subdirectory=python"), checkout.join("python/tests/installed.py"));
    let sources =
        [vec![&from_git[..]], vec!["--find-links=wheels", "--only-binary=seqlark", "seqlark"]];
    for (folder, source) in ["from-git", "from-wheel"].into_iter().zip(sources) {
        let python = sh.current_dir().join(folder).join("bin/python");
        cmd!(sh, "python3 -m venv {folder}").run()?;
        if folder == "from-wheel" {
            cmd!(sh, "{python} -m pip wheel --no-deps --wheel-dir wheels clone/python").run()?;
        }
        cmd!(sh, "{python} -m pip install {source...}").run()?;
        cmd!(sh, "{python} {jobs} {checkout}/examples").run()?;
    }
    Ok(())
}

fn analyse_with(sh: &Shell, install: Cmd<'_>, root: &Path, checkout: &Path) -> Result<()> {
    install.run()?;
    let (program, examples) = (root.join("bin/seqlark"), checkout.join("examples"));
    let hits = cmd!(sh, "{program} search {examples}/spa.fa {examples}/n315.fa.gz").read()?;
    // The gene was cut from that sequence.
    ensure!(hits.starts_with("spa\tN315\t100.000\t1353\t"), "the installed program found: {hits}");
    Ok(sh.remove_path(program)?)
}
