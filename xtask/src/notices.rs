//! The licences of the third-party code that a build holds, gathered from the packages themselves.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Context, Result};
use serde::Deserialize;
use xshell::{Shell, cmd};

pub const FILE: &str = "THIRD-PARTY-NOTICES.txt";

const PREFACE: &str = "This build of seqlark may hold code of the packages below, and of Rust's
standard library (MIT OR Apache-2.0). Each text follows the packages that ship it.\n";
const NO_TEXT: &str = "These packages name their licence, and ship no text of it.";
const LICENCE_FILE_PREFIXES: [&str; 5] = ["LICEN", "UNLICEN", "COPYING", "COPYRIGHT", "NOTICE"];

/// A crate as `cargo metadata` describes it, or a package as `npm query` does.
#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    /// This is absent for the workspace's own crates.
    source: Option<String>,
    /// A crate's Cargo.toml.
    manifest_path: Option<PathBuf>,
    /// An npm package's folder.
    location: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

pub fn of_program(sh: &Shell, target: &str) -> Result<String> {
    render(sh, &linked_crates(sh, "seqlark", target, "")?)
}

#[allow(dead_code, reason = "only `python/build.rs`, which includes this file, calls it")]
pub fn of_python(sh: &Shell, target: &str) -> Result<String> {
    render(sh, &linked_crates(sh, "seqlark-python", target, "")?)
}

/// Gives the notices of the npm package and the page, which hold the same wasm and JavaScript.
pub fn of_web(sh: &Shell) -> Result<String> {
    let mut packages =
        linked_crates(sh, "seqlark-wasm", "wasm32-unknown-unknown", "seqlark-wasm/threads")?;
    let bundled = cmd!(sh, "npm query '.workspace *'").read()?;
    packages.extend(serde_json::from_str::<Vec<Package>>(&bundled)?);
    render(sh, &packages)
}

/// `cargo tree` selects the crates, since the metadata's graph has the features of the whole workspace.
fn linked_crates(sh: &Shell, root: &str, target: &str, features: &str) -> Result<Vec<Package>> {
    let flags = ["--locked", "--features", features];
    let tree = cmd!(sh, "cargo tree {flags...} --package {root} --target {target}")
        .args(["--edges", "normal,no-proc-macro", "--prefix", "none"])
        .read()?;
    let linked: BTreeSet<_> = tree.lines().collect();
    let metadata =
        cmd!(sh, "cargo metadata {flags...} --format-version 1 --filter-platform {target}");
    let Metadata { mut packages } = serde_json::from_str(&metadata.read()?)?;
    packages.retain(|Package { name, version, source, .. }| {
        source.is_some() && linked.contains(format!("{name} v{version}").as_str())
    });
    Ok(packages)
}

fn render(sh: &Shell, packages: &[Package]) -> Result<String> {
    // The key is a text's words, since copies of one licence differ in their white space.
    let mut sections = BTreeMap::<String, (BTreeSet<String>, String)>::new();
    for package @ Package { name, version, license, .. } in packages {
        let license = license.as_ref().with_context(|| format!("{name} names no licence"))?;
        for text in licence_texts(sh, package)? {
            let words = text.split_whitespace().collect();
            let (titles, _) = sections.entry(words).or_insert((BTreeSet::new(), text));
            titles.insert(format!("{name} {version} ({license})\n"));
        }
    }
    let rule = "=".repeat(80);
    Ok(sections.into_values().fold(PREFACE.into(), |all, (titles, text)| {
        format!("{all}\n{rule}\n{}\n{}\n", String::from_iter(titles), text.trim_end())
    }))
}

fn licence_texts(sh: &Shell, package: &Package) -> Result<Vec<String>> {
    let crate_folder = package.manifest_path.as_deref().and_then(|manifest| manifest.parent());
    let folder = crate_folder.or(package.location.as_deref());
    let mut texts = Vec::new();
    for path in sh.read_dir(folder.with_context(|| format!("{} has no folder", package.name))?)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        if path.is_file() && LICENCE_FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            texts.push(String::from_utf8_lossy(&sh.read_binary_file(path)?).into_owned());
        }
    }
    Ok(if texts.is_empty() { vec![NO_TEXT.into()] } else { texts })
}
