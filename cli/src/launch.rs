//! Tells from the environment whether `mpirun` or `srun` has started several of this process.

use std::env;

use seqlark_core::{Code, Error};

/// The rank and the number of ranks, as Open MPI, MPICH and Slurm give them. Slurm's are those of a
/// step, since a batch script's own process sees the tasks of the whole job.
const VARIABLES: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub rank: usize,
    pub ranks: usize,
}

impl Launch {
    /// `None` for a process that is alone.
    pub fn detect() -> Option<Self> {
        Self::of(|name| env::var(name).ok())
    }

    fn of(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let number = |name| variable(name)?.parse().ok();
        let given =
            |[rank, ranks]: [_; 2]| Some(Self { rank: number(rank)?, ranks: number(ranks)? });
        VARIABLES.into_iter().find_map(given).filter(|launch| launch.ranks > 1)
    }

    /// For when the processes cannot reach each other.
    pub fn refusal(self, why: &str, remedy: &str) -> Error {
        let cause = format!(
            "{} processes were started, but {why}, so each would do all the work",
            self.ranks
        );
        Error::new(Code::Usage, cause).remedy(format!(
            "{remedy}, or give each its own --shard I/N (1/1 for a job of its own)"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(variables: &[(&str, &str)]) -> Option<Launch> {
        Launch::of(|name| variables.iter().find(|of| of.0 == name).map(|of| of.1.to_owned()))
    }

    #[test]
    fn a_step_of_several_tasks_counts_but_a_batch_script_does_not() {
        let script = [("SLURM_PROCID", "0"), ("SLURM_NTASKS", "8")];
        assert_eq!(launch(&script), None);
        let step = [("SLURM_PROCID", "3"), ("SLURM_STEP_NUM_TASKS", "8")];
        assert_eq!(launch(&step), Some(Launch { rank: 3, ranks: 8 }));
        let one_rank = [("OMPI_COMM_WORLD_RANK", "0"), ("OMPI_COMM_WORLD_SIZE", "1")];
        assert_eq!(launch(&[one_rank, step].concat()), None);
    }
}
