//! The wasm builds, and the toolchain that they need.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;
use xshell::{Cmd, Shell, cmd};

use crate::clippy;

const TARGET: &str = "wasm32-unknown-unknown";

/// Without the link arguments the module builds, but its memory cannot be sent to the pool.
const THREAD_FLAGS: &str = "-Ctarget-feature=+atomics,+bulk-memory,+simd128 \
    -Clink-arg=--shared-memory -Clink-arg=--import-memory -Clink-arg=--max-memory=4294967296 \
    -Clink-arg=--export=__wasm_init_tls -Clink-arg=--export=__tls_size \
    -Clink-arg=--export=__tls_align -Clink-arg=--export=__tls_base";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// SIMD on one thread, without wgpu: for Node and the edge.
    Cpu,
    /// The same with WebGPU: for pages that are not cross-origin isolated.
    Plain,
    /// SIMD and shared memory. The standard library is rebuilt with atomics.
    Threads,
}

impl Build {
    pub const ALL: [Self; 3] = [Self::Cpu, Self::Plain, Self::Threads];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Plain => "plain",
            Self::Threads => "threads",
        }
    }

    fn features(self) -> &'static str {
        match self {
            Self::Cpu => "analyses",
            Self::Plain => "page",
            Self::Threads => "threads",
        }
    }

    /// The threaded build has other compiler flags, and would evict the others from a shared folder.
    fn target_folder(self) -> &'static str {
        if self == Self::Threads { "target/wasm-threads" } else { "target/wasm-plain" }
    }

    /// Builds that share a folder write one file, which must stay until it has been read.
    fn lock_folder(self) -> impl Sized {
        static FOLDERS: [Mutex<()>; 2] = [const { Mutex::new(()) }; 2];
        FOLDERS[usize::from(self == Self::Threads)].lock()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Release,
    /// Optimised for size, and so slower.
    Small,
    /// Builds in a fraction of the time, and traps where an integer overflows.
    Test,
}

impl Profile {
    fn name(self) -> &'static str {
        match self {
            Self::Release => "wasm",
            Self::Small => "wasm-small",
            Self::Test => "wasm-test",
        }
    }
}

pub struct Toolchain<'a> {
    sh: &'a Shell,
    /// The standard library's source, where rustup could not supply it and the target.
    fetched_source: Option<PathBuf>,
}

impl<'a> Toolchain<'a> {
    pub fn install(sh: &'a Shell) -> Result<Self> {
        static INSTALLING: Mutex<()> = Mutex::new(());
        let _one_at_a_time = INSTALLING.lock();
        let root = PathBuf::from(cmd!(sh, "rustc --print sysroot").read()?).join("lib/rustlib");
        let is_complete = || root.join(TARGET).exists() && root.join("src/rust/library").exists();
        if !is_complete() {
            // A failure shows in what is absent afterwards.
            let _ = cmd!(sh, "rustup target add {TARGET}").run();
            let _ = cmd!(sh, "rustup component add rust-src").run();
        }
        let fetched_source = if is_complete() { None } else { Some(fetch_source(sh)?) };
        Ok(Self { sh, fetched_source })
    }

    /// Compiles the module of the tests, and gives the number of clippy's warnings.
    pub fn lint(&self, build: Build) -> Result<usize> {
        let _lock = build.lock_folder();
        clippy::count_warnings(self.cargo(build, Profile::Test, build.features()))
    }

    /// Writes the module and its JavaScript glue to the build's own folder within `folder`.
    /// `features` replace the usual ones of the wasm crate.
    pub fn build(
        &self,
        build: Build,
        profile: Profile,
        features: Option<&str>,
        folder: &Path,
    ) -> Result<()> {
        let (sh, features) = (self.sh, features.unwrap_or(build.features()));
        let _lock = build.lock_folder();
        self.cargo(build, profile, features).run()?;
        let built = sh.current_dir().join(build.target_folder()).join(TARGET).join(profile.name());
        let (built, folder) = (built.join("seqlark_wasm.wasm"), folder.join(build.name()));
        // This file is written last, and records which module the folder holds.
        let stamp = folder.join(format!("{}.stamp", profile.name()));
        let checksum = crc32fast::hash(&sh.read_binary_file(&built)?).to_string();
        if sh.read_file(&stamp).is_ok_and(|stored| stored == checksum) {
            return Ok(());
        }
        sh.remove_path(&folder)?;
        Bindgen::new()
            .input_path(built)
            .out_name("seqlark")
            .web(true)?
            .remove_name_section(profile == Profile::Test)
            .generate(&folder)?;
        if profile != Profile::Test {
            let passes: &[&str] = match profile {
                Profile::Small => &["-Oz"],
                // These passes remove unused arguments and repeated stores, which `-O1` leaves.
                _ => &["-O1", "--dae-optimizing", "--rse", "--vacuum"],
            };
            let module = folder.join("seqlark_bg.wasm");
            // In the order of their names, similar functions are neighbours, and compress better.
            let last = ["--reorder-functions-by-name", "--strip-debug"];
            cmd!(sh, "npx --no -- wasm-opt {passes...} {last...} {module} -o {module}").run()?;
        }
        Ok(sh.write_file(stamp, checksum)?)
    }

    fn cargo(&self, build: Build, profile: Profile, features: &str) -> Cmd<'a> {
        let folder = build.target_folder();
        // With seqlark-gpu named, the builds with and without it share their dependencies' features,
        // and so the analyses are compiled once for both.
        let mut cargo =
            cmd!(self.sh, "cargo build --locked --package seqlark-wasm --package seqlark-gpu");
        cargo = cargo.arg(format!(
            "--features={}",
            Vec::from_iter(features.split(',').map(|name| format!("seqlark-wasm/{name}")))
                .join(",")
        ));
        cargo =
            cargo.args(["--target", TARGET, "--target-dir", folder, "--profile", profile.name()]);
        if profile == Profile::Test {
            cargo = clippy::as_compiler(cargo);
        }
        if build == Build::Threads {
            cargo = cargo.env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", THREAD_FLAGS);
        }
        if build == Build::Threads || self.fetched_source.is_some() {
            cargo = cargo.arg("-Zbuild-std=std,panic_abort").env("RUSTC_BOOTSTRAP", "1");
        }
        if let Some(source) = &self.fetched_source {
            // Cargo has no public way to name the source's folder.
            cargo = cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
        }
        cargo
    }
}

/// Fetches the standard library's source from conda-forge, for a toolchain that rustup cannot extend.
fn fetch_source(sh: &Shell) -> Result<PathBuf> {
    let version = cmd!(sh, "rustc --version").read()?;
    let version = version.split(' ').nth(1).context("rustc printed no version")?;
    let prefix = sh.current_dir().join(format!("target/rust-src-{version}"));
    let source = prefix.join("lib/rustlib/src/rust/library");
    if !source.exists() {
        cmd!(sh, "micromamba create -y -p {prefix} -c conda-forge --no-deps rust-src={version}")
            .run()
            .context(
                "run: rustup target add wasm32-unknown-unknown; rustup component add rust-src",
            )?;
    }
    Ok(source)
}
