//! Writes the licences that maturin puts into the wheel, so that a wheel has them however it is built.

#[path = "../xtask/src/notices.rs"]
#[expect(dead_code, reason = "the notices of the other builds are for xtask")]
mod notices;

use std::{env, path::PathBuf};

fn main() -> anyhow::Result<()> {
    let (sh, folder) = (xshell::Shell::new()?, PathBuf::from(env::var("OUT_DIR")?));
    sh.write_file(folder.join(notices::FILE), notices::of_python(&sh, &env::var("TARGET")?)?)?;
    for licence in ["../LICENSE-MIT", "../LICENSE-APACHE"] {
        sh.copy_file(licence, &folder)?;
        println!("cargo::rerun-if-changed={licence}");
    }
    println!("cargo::rerun-if-changed=../Cargo.lock");
    Ok(())
}
