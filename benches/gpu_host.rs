//! The host's side of GPU work: how fast it can feed a device, and what a slow one costs under `auto`.

use std::{
    iter::repeat_with,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use seqlark_core::{Machine, MemoryStorage, doctor};
use seqlark_engine::{
    Host, command,
    gpu::{GpuRequest, OpenGpu},
    io::Storage,
};
use serde_json::json;

static OPENINGS: AtomicUsize = AtomicUsize::new(0);

struct AllCores(MemoryStorage);

impl Host for AllCores {
    fn storage(&self) -> &dyn Storage {
        &self.0
    }

    fn machine(&self) -> Machine {
        Machine::new(std::thread::available_parallelism().unwrap().get(), 4 << 30)
    }
}

fn proteins(count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(count as u64);
    let mut letter = || char::from(b"ACDEFGHIKLMNPQRSTVWY"[rng.usize(..20)]);
    (0..count)
        .map(|number| {
            format!(">p{number}\n{}\n", String::from_iter(repeat_with(&mut letter).take(350)))
        })
        .collect()
}

fn main() {
    let host = AllCores(MemoryStorage::default());
    for (job, ceiling) in pollster::block_on(doctor::host_ceilings(host.machine().threads)).unwrap()
    {
        println!("{job}: the host feeds {ceiling:.0} times one core's rate");
    }
    // `auto` tries a GPU only in a job of over seven seconds.
    host.0.insert("queries", proteins(1600));
    host.0.insert("database", proteins(12_000));
    // A software adapter is passed off as hardware.
    let passed_off: OpenGpu = |request| {
        OPENINGS.fetch_add(1, Relaxed);
        seqlark_gpu::open(GpuRequest { needs_hardware: false, ..request })
    };
    let runs = ["cpu", "auto", "auto", "cpu"].map(|backend| {
        let options = json!({ "query": "queries", "database": "database", "mode": "exact", "backend": backend, "output": "out" });
        let search = command::parse(&seqlark_search::commands::commands(), "search", options).unwrap();
        let report = pollster::block_on(search.run(&host, Some(passed_off))).unwrap();
        println!("{backend}: {:.2} s, {} blocks on the GPU", report.seconds, report.work.gpu);
        host.0.get("out")
    });
    assert!(runs.iter().all(|output| *output == runs[0]));
    assert_eq!(OPENINGS.load(Relaxed), 2, "a job was too short to try the GPU");
}
