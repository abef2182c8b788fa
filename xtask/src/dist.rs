//! `cargo xtask dist`: the archives of a release.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{notices, release, wasm::Profile, web};

const LICENCES: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];

/// Where each shell looks for completions, below `share/`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/seqlark"),
    ("zsh", "zsh/site-functions/_seqlark"),
    ("fish", "fish/vendor_completions.d/seqlark.fish"),
];

#[derive(clap::Args)]
pub struct Options {
    /// Pack this binary, and do not build one
    #[arg(long, value_name = "FILE")]
    seqlark: Option<PathBuf>,
    /// Pack this site, as `cargo xtask web` made it, and do not build one
    #[arg(long, value_name = "FOLDER")]
    site: Option<PathBuf>,
    /// Where the archives go
    #[arg(long, value_name = "FOLDER", default_value = "target/dist")]
    into: PathBuf,
}

pub fn run(sh: &Shell, Options { seqlark, site, into }: Options) -> Result<()> {
    let binary = seqlark.map_or_else(|| release::build(sh, &[]), Ok)?;
    let site =
        site.map_or_else(|| web::build(sh, Profile::Release).map(|()| "web/site".into()), Ok)?;
    for file in ["index.html", notices::FILE] {
        ensure!(sh.path_exists(site.join(file)), "{} has no {file}", site.display());
    }
    let (version, target) =
        (env!("CARGO_PKG_VERSION"), cmd!(sh, "rustc --print host-tuple").read()?);
    let into = sh.create_dir(into)?;
    archive(sh, &into, &format!("seqlark-{version}-{target}"), |top| {
        lay_out_program(sh, &binary, &target, top)
    })?;
    archive(sh, &into, &format!("seqlark-{version}-site"), |top| {
        Ok(cmd!(sh, "cp -R {site}/. {LICENCES...} {top}").run()?)
    })
}

/// Writes `name`.tar.gz, which holds one folder of that name.
fn archive(sh: &Shell, into: &Path, name: &str, fill: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    let (parent, path) = (scratch.path(), into.join(format!("{name}.tar.gz")));
    fill(&sh.create_dir(parent.join(name))?)?;
    cmd!(sh, "tar -czf {path} -C {parent} {name}").run()?;
    println!("Wrote {}", path.display());
    Ok(())
}

/// The layout is that of a prefix such as `~/.local`, where `man` and the shells find their files.
fn lay_out_program(sh: &Shell, binary: &Path, target: &str, top: &Path) -> Result<()> {
    let (program, share) = (sh.create_dir(top.join("bin"))?.join("seqlark"), top.join("share"));
    sh.copy_file(binary, &program)?;
    cmd!(sh, "{program} man {share}/man/man1").run()?;
    for (shell, path) in COMPLETIONS {
        let script = cmd!(sh, "{program} completions {shell}").read()?;
        sh.write_file(share.join(path), script + "\n")?;
    }
    let manual = sh.create_dir(share.join("doc/seqlark"))?;
    sh.write_file(manual.join(notices::FILE), notices::of_program(sh, target)?)?;
    Ok(cmd!(
        sh,
        "cp -R {LICENCES...} README.md CHANGELOG.md CONTRIBUTING.md docs examples {manual}"
    )
    .run()?)
}
