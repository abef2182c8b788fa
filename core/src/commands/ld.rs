//! The `ld` commands.

use serde::{Deserialize, Serialize};

use super::{Analysis, Outputs, RunOptions, check_range};
use crate::{
    engine::Engine,
    error::{Error, Result},
    formats::{
        genetic_map::GeneticMap,
        region::{self, Region},
        variants::VariantFile,
    },
    ld::{self, Column, EstimatorChoice, Filters, Layout, PairsJob, Table, Task, Window},
};

/// A linkage disequilibrium command.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "clap", derive(clap::Subcommand))]
#[non_exhaustive]
pub enum LdCommand {
    /// List the pairs of variants whose r2 reaches a threshold
    Pairs(LdPairs),
}

/// The genotypes of an `ld` command, and the part of them to use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Input"))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct LdInput {
    /// VCF, BCF, PLINK .bed or aligned FASTA, plain or gzip; - reads standard input
    #[cfg_attr(feature = "typescript", ts(type = "Input"))]
    pub input: String,

    /// Use only the samples named in this file, one a line
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub samples: Option<String>,

    /// Skip variants whose minor allele frequency is lower
    #[cfg_attr(feature = "clap", arg(long, value_name = "FREQ"))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().min_maf))]
    pub min_maf: f64,

    /// Skip variants where a greater share of samples lacks a complete call
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().max_missing))]
    pub max_missing: f64,

    /// Skip records whose FILTER is neither PASS nor a dot
    #[cfg_attr(feature = "clap", arg(long))]
    pub pass_only: bool,
}

impl Default for LdInput {
    fn default() -> Self {
        Self {
            input: String::new(),
            samples: None,
            min_maf: 0.0,
            max_missing: 1.0,
            pass_only: false,
        }
    }
}

impl LdInput {
    fn check(&self) -> Result<()> {
        if self.input.is_empty() {
            return Err(Error::usage("no input is given"));
        }
        check_range("--min-maf", self.min_maf, 0.0, 0.5)?;
        check_range("--max-missing", self.max_missing, 0.0, 1.0)
    }

    async fn open(&self, engine: &Engine<'_>) -> Result<(VariantFile, Filters)> {
        let Self { min_maf, max_missing, pass_only, .. } = *self;
        let file = VariantFile::open(engine, &self.input, self.samples.as_deref()).await?;
        Ok((file, Filters { min_maf, max_missing, pass_only }))
    }
}

/// The options of `ld pairs`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct LdPairs {
    /// How r2 is estimated
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub estimator: EstimatorChoice,

    /// The greatest distance within a pair, inclusive: 1Mb, 500kb, 50variants, 1cM or all
    #[cfg_attr(feature = "clap", arg(long, default_value_t))]
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub window: Window,

    /// Centimorgans by position, for a window in cM
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub genetic_map: Option<String>,

    /// The lowest r2 to list, inclusive
    #[cfg_attr(feature = "clap", arg(long, value_name = "R2"))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().min_r2))]
    pub min_r2: f64,

    /// Use only chrom or chrom:start-end, 1-based and inclusive
    #[cfg_attr(feature = "clap", arg(long))]
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub region: Option<Region>,

    /// Pair every variant of --region with every one of this region, whatever the window
    #[cfg_attr(feature = "clap", arg(long, value_name = "REGION"))]
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub region2: Option<Region>,

    /// Run many regions: each line has a region, two regions, or a BED or BEDPE entry
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub tasks: Option<String>,

    /// The table's layout
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub format: Layout,

    /// Columns to add after r2, separated by commas
    #[cfg_attr(feature = "clap", arg(long, value_enum, value_delimiter = ',', ignore_case = true))]
    pub columns: Vec<Column>,

    /// The genotypes.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub genotypes: LdInput,

    /// Outputs and resources.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub run: RunOptions,
}

impl Default for LdPairs {
    fn default() -> Self {
        Self {
            estimator: EstimatorChoice::default(),
            window: Window::default(),
            genetic_map: None,
            min_r2: 0.2,
            region: None,
            region2: None,
            tasks: None,
            format: Layout::default(),
            columns: Vec::new(),
            genotypes: LdInput::default(),
            run: RunOptions::default(),
        }
    }
}

impl Analysis for LdPairs {
    const NAME: &'static str = "ld pairs";

    fn run_options(&self) -> &RunOptions {
        &self.run
    }

    fn check(&self) -> Result<()> {
        self.genotypes.check()?;
        check_range("--min-r2", self.min_r2, 0.0, 1.0)?;
        let in_centimorgans = matches!(self.window, Window::Centimorgans(_));
        let conflicts = [
            (self.region2.is_some() && self.region.is_none(), "--region2 needs --region"),
            (self.tasks.is_some() && self.region.is_some(), "--tasks takes the place of --region"),
            (self.genetic_map.is_some() && !in_centimorgans, "--genetic-map needs a window in cM"),
        ];
        let conflict = conflicts.into_iter().find(|(arises, _)| *arises);
        conflict.map_or(Ok(()), |(_, cause)| Err(Error::usage(cause)))
    }

    async fn run(&self, engine: &Engine<'_>, outputs: &mut Outputs) -> Result<()> {
        let task = |first: Option<Region>, second| match (first, second) {
            (Some(first), Some(second)) => Task::Between(first, second),
            (first, _) => Task::Within(first),
        };
        let tasks = match &self.tasks {
            Some(list) => {
                let listed = region::read_list(engine.storage(), list).await?;
                listed.into_iter().map(|(first, second)| task(Some(first), second)).collect()
            }
            None => vec![task(self.region.clone(), self.region2.clone())],
        };
        let map = match &self.genetic_map {
            Some(map) => Some(GeneticMap::read(engine.storage(), map).await?),
            None => None,
        };
        let (file, filters) = self.genotypes.open(engine).await?;
        let Self { estimator, window, min_r2, .. } = *self;
        let table = Table { layout: self.format, columns: self.columns.clone() };
        let job = PairsJob { file, estimator, filters, tasks, window, map, min_r2, table };
        ld::run_pairs(engine, job, &mut outputs.main, outputs.plot.as_mut()).await
    }
}
