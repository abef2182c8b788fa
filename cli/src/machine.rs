//! The threads and memory that this process may use.

use std::{env, path::Path, thread};

use seqlark_core::Machine;
use sysinfo::{MemoryRefreshKind, System};

pub fn detect() -> Machine {
    let available = thread::available_parallelism().map_or(1, usize::from);
    let threads = setting("SLURM_CPUS_PER_TASK").map_or(available, |cpus| cpus as usize);

    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let cgroup = system.cgroup_limits().map(|limits| limits.total_memory);
    let per_cpu = setting("SLURM_MEM_PER_CPU").map(|megabytes| megabytes * threads as u64);
    let slurm = setting("SLURM_MEM_PER_NODE").or(per_cpu).map(|megabytes| megabytes << 20);
    let limits = [Some(system.total_memory()), cgroup, slurm];
    let limit = limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(4 << 30);
    Machine { threads, memory: limit / 10 * 9 }
}

/// Linux reaches a GPU through one of these: any open driver, NVIDIA's own, or WSL's.
pub fn may_have_gpu() -> bool {
    let devices = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];
    !cfg!(target_os = "linux") || devices.iter().any(|device| Path::new(device).exists())
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok()?.parse::<u32>().ok().filter(|&value| value > 0).map(u64::from)
}
