//! Times whole commands on each back end.

use fastrand::Rng;
use seqlark_engine::{error::Result, gpu::OpenGpu, io::MemoryStorage};
use serde::Serialize;
use serde_json::{Value, json};

use super::{idle, simulate};
use crate::Command;

/// An input grows through these scales until a run takes this long.
const SCALES: [usize; 6] = [1, 4, 16, 64, 256, 1024];
const LONG_ENOUGH_SECONDS: f64 = 1.0;

/// One command's elapsed seconds on a simulated input. They include starting the GPU.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CommandTimes {
    /// The command and its input.
    pub job: &'static str,
    /// The size of its input files.
    pub bytes: usize,
    /// On one thread.
    pub one_thread: f64,
    /// On all threads.
    pub cpu: f64,
    /// On the back end `gpu`, if there is an adapter.
    pub gpu: Option<f64>,
    /// On the back end `hybrid`.
    pub hybrid: Option<f64>,
    /// Whether all of them wrote the same bytes.
    pub agrees: bool,
}

struct Job {
    name: &'static str,
    command: &'static str,
    /// The inputs are named `0` and `1`.
    options: Value,
    inputs: fn(&mut Rng, usize) -> Vec<Vec<u8>>,
}

fn jobs() -> [Job; 4] {
    let job = |name, command, options, inputs| Job { name, command, options, inputs };
    [
        job(
            "search --mode exact of proteins",
            "search",
            json!({ "query": "0", "database": "1", "mode": "exact" }),
            simulate::proteins,
        ),
        job(
            "search of DNA reads",
            "search",
            json!({ "query": "0", "database": "1" }),
            simulate::reads,
        ),
        job(
            "ld pairs --window all",
            "ld pairs",
            json!({ "input": "0", "window": "all" }),
            simulate::genotypes,
        ),
        job(
            "dist --measure rho",
            "dist",
            json!({ "input": "0", "measure": "rho" }),
            simulate::genomes,
        ),
    ]
}

impl Job {
    fn files(&self, scale: usize) -> (MemoryStorage, usize) {
        let (files, inputs) =
            (MemoryStorage::default(), (self.inputs)(&mut Rng::with_seed(1), scale));
        inputs
            .iter()
            .enumerate()
            .for_each(|(number, input)| files.insert(&number.to_string(), input));
        (files, inputs.iter().map(Vec::len).sum())
    }

    /// Gives the seconds and the output.
    async fn run(
        &self,
        files: &MemoryStorage,
        backend: &str,
        threads: usize,
        open: OpenGpu,
    ) -> Result<(f64, Vec<u8>)> {
        let mut options = self.options.clone();
        (options["output"], options["backend"], options["threads"]) =
            ("out".into(), backend.into(), threads.into());
        let report =
            Box::pin(Command::named(self.command, options)?.0.run(files, Some(open))).await?;
        Ok((report.seconds, files.get("out").unwrap_or_default().to_vec()))
    }

    async fn time(&self, scale: usize, threads: usize, has_gpu: bool) -> Result<CommandTimes> {
        let (files, bytes) = self.files(scale);
        let runs = [("cpu", 1), ("cpu", threads), ("gpu", threads), ("hybrid", threads)];
        let (mut seconds, mut outputs) = (Vec::new(), Vec::new());
        for (backend, threads) in runs.into_iter().take(if has_gpu { 4 } else { 2 }) {
            let (taken, output) = self.run(&files, backend, threads, seqlark_gpu::open).await?;
            seconds.push(taken);
            outputs.push(output);
        }
        Ok(CommandTimes {
            job: self.name,
            bytes,
            one_thread: seconds[0],
            cpu: seconds[1],
            gpu: seconds.get(2).copied(),
            hybrid: seconds.get(3).copied(),
            agrees: outputs.iter().all(|output| *output == outputs[0]),
        })
    }
}

/// Times a command of each analysis that has GPU kernels, on the adapter that a run would use.
pub async fn time_commands(threads: usize) -> Result<Vec<CommandTimes>> {
    let (has_gpu, mut all) = (!super::adapters().await.is_empty(), Vec::new());
    for job in jobs() {
        for scale in SCALES {
            let times = job.time(scale, threads, has_gpu).await?;
            let longest = times.one_thread.max(times.gpu.unwrap_or(0.0));
            if longest >= LONG_ENOUGH_SECONDS || !times.agrees || Some(&scale) == SCALES.last() {
                all.push(times);
                break;
            }
        }
    }
    Ok(all)
}

/// Gives how many times one core's rate the host can feed to a GPU whose kernels return at once, in
/// each job that is mostly one kernel. The job would take one core about two minutes, so that
/// core's rate is measured on a sixteenth of the work.
#[doc(hidden)]
pub async fn host_ceilings(threads: usize) -> Result<Vec<(&'static str, f64)>> {
    const PARTS: usize = 16;
    let ([proteins, _, genotypes, _], mut ceilings) = (jobs(), Vec::new());
    for (mut job, scale) in [(proteins, 10_000), (genotypes, 40_000)] {
        // A smaller budget would keep fewer blocks in flight than a machine with a GPU does.
        job.options["maxMemory"] = "16GiB".into();
        let (one_part, _) = job.run(&job.files(scale).0, "cpu", 1, idle::open).await?;
        let ((files, _), mut fed) = (job.files(PARTS * scale), [0.0; 3]);
        for fed in &mut fed {
            *fed = job.run(&files, "gpu", threads, idle::open).await?.0;
        }
        fed.sort_by(f64::total_cmp);
        ceilings.push((job.name, PARTS as f64 * one_part / fed[1]));
    }
    Ok(ceilings)
}
