//! Programs from the operating system that some suites need.

use std::{collections::BTreeSet, fs};

use xshell::{Shell, cmd};

pub struct SystemDependency {
    /// Debian's packages that provide it.
    pub packages: &'static [&'static str],
    pub is_present: fn() -> bool,
}

pub const NODE: SystemDependency =
    SystemDependency { packages: &["nodejs", "npm"], is_present: || on_path(&["npm"]) };

pub const CHROMIUM: SystemDependency = SystemDependency {
    packages: &["chromium"],
    is_present: || std::env::var_os("CHROMIUM").is_some() || on_path(&["chromium"]),
};

pub const FIREFOX: SystemDependency = SystemDependency {
    packages: &["firefox-esr"],
    is_present: || std::env::var_os("FIREFOX").is_some() || on_path(&["firefox-esr"]),
};

pub const PEERS: SystemDependency = SystemDependency {
    packages: &[
        "plink1.9",
        "plink2",
        "vcftools",
        "bcftools",
        "samtools",
        "tabix",
        "ncbi-blast+",
        "kaptive",
        "kaptive-data",
        "python3-biopython",
        "python3-numpy",
        "xz-utils",
        "bedtools",
        "quicktree",
    ],
    is_present: || {
        // Debian's Python packages are for its own interpreter, which may not be first on the path.
        on_path(&[
            "plink1.9",
            "plink2",
            "vcftools",
            "bcftools",
            "samtools",
            "bgzip",
            "blastp",
            "kaptive.py",
            "xz",
            "bedtools",
            "quicktree",
        ]) && succeeds("/usr/bin/python3", &["-c", "import Bio, numpy"])
    },
};

/// The bindings to MPI are generated with libclang. iproute2 joins the tests' hosts, and strace delays their messages.
pub const MPI: SystemDependency = SystemDependency {
    packages: &["openmpi-bin", "libopenmpi-dev", "libclang-dev", "iproute2", "strace"],
    is_present: || {
        let lacks_libclang = on_path(&["dpkg"]) && !succeeds("dpkg", &["-s", "libclang-dev"]);
        on_path(&["mpirun", "mpicc", "ip", "strace"]) && !lacks_libclang
    },
};

pub const PYTHON: SystemDependency = SystemDependency {
    packages: &["python3-venv"],
    is_present: || succeeds("python3", &["-c", "import ensurepip"]),
};

/// Lavapipe is a Vulkan driver that runs on the CPU. Other systems have an adapter of their own.
pub const GPU_ADAPTER: SystemDependency = SystemDependency {
    packages: &["mesa-vulkan-drivers", "libvulkan1"],
    is_present: || {
        let drivers = fs::read_dir("/usr/share/vulkan/icd.d").into_iter().flatten().flatten();
        let mut names = drivers.map(|driver| driver.file_name());
        !cfg!(target_os = "linux") || names.any(|name| name.to_string_lossy().starts_with("lvp"))
    },
};

/// Installs what is absent, if this is root on a system with apt. A failure shows in `absent`.
pub fn install<'n>(sh: &Shell, needs: impl IntoIterator<Item = &'n SystemDependency>) {
    let packages = absent(needs);
    let is_root = || cmd!(sh, "id -u").quiet().read().is_ok_and(|user| user == "0");
    if !packages.is_empty() && on_path(&["apt-get"]) && is_root() {
        let install = cmd!(sh, "apt-get install -y -qq --no-install-recommends {packages...}");
        let _ = cmd!(sh, "apt-get update -qq").run();
        let _ = install.env("DEBIAN_FRONTEND", "noninteractive").run();
    }
}

/// The packages that would meet the needs that this system does not.
pub fn absent<'n>(needs: impl IntoIterator<Item = &'n SystemDependency>) -> Vec<&'static str> {
    let unmet = needs.into_iter().filter(|need| !(need.is_present)());
    Vec::from_iter(BTreeSet::from_iter(unmet.flat_map(|need| need.packages).copied()))
}

fn on_path(programs: &[&str]) -> bool {
    programs.iter().all(|program| which::which(program).is_ok())
}

fn succeeds(program: &str, arguments: &[&str]) -> bool {
    let output = std::process::Command::new(program).args(arguments).output();
    output.is_ok_and(|output| output.status.success())
}
