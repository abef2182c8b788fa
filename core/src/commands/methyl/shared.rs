//! The options that several `methyl` commands take.

use serde::{Deserialize, Serialize};

use crate::{
    commands::check_range,
    error::{Error, Result},
    formats::methylation::{Context, SampleFormat},
    methyl::{Cohort, Filters, MethylLayout, Question, Rule, Samples, Study},
};

/// How the samples' files are read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Samples' files"))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct MethylSamples {
    /// The files' format; by default each one's is told from its content
    #[cfg_attr(feature = "clap", arg(long, value_enum, value_name = "FORMAT"))]
    pub input_format: Option<SampleFormat>,

    /// The samples' names, separated by commas; by default the sheet's, or from the files' names
    #[cfg_attr(feature = "clap", arg(long, value_delimiter = ','))]
    pub names: Vec<String>,

    /// Count a sample as having no reads at a site where it has fewer
    #[cfg_attr(feature = "clap", arg(long, value_name = "READS"))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().min_coverage))]
    pub min_coverage: u32,

    /// Keep only the cytosines in this context
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true))]
    pub context: Option<Context>,

    /// Add up the two strands of each CpG, at the place of its first C
    #[cfg_attr(feature = "clap", arg(long))]
    pub pool_strands: bool,

    /// FASTA, for the strands and contexts that the files leave out
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub genome: Option<String>,
}

impl Default for MethylSamples {
    fn default() -> Self {
        Self {
            input_format: None,
            names: Vec::new(),
            min_coverage: 1,
            context: None,
            pool_strands: false,
            genome: None,
        }
    }
}

impl MethylSamples {
    pub(super) fn check(&self, files: &[String]) -> Result<()> {
        if !self.names.is_empty() && self.names.len() != files.len() {
            let cause = format!("--names has {} names for {} files", self.names.len(), files.len());
            return Err(Error::usage(cause));
        }
        Ok(())
    }

    pub(super) fn cohort(&self, files: &[String]) -> Cohort<'_> {
        let filters = Filters {
            least_reads: self.min_coverage,
            context: self.context,
            pools_strands: self.pool_strands,
        };
        let samples = Samples {
            files: files.to_vec(),
            format: self.input_format,
            genome: self.genome.as_deref(),
            filters,
        };
        Cohort { samples, names: &self.names }
    }
}

/// What is tested.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Design"))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct MethylDesign {
    /// A sample sheet, or RADMeth's design matrix
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub design: Option<String>,

    /// The column to test, or COLUMN=LEVEL for one of several levels; by default the only one
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub factor: Option<String>,

    /// The tested column's baseline; by default its first level in the sheet
    #[cfg_attr(feature = "clap", arg(long, value_name = "LEVEL"))]
    pub reference_level: Option<String>,

    /// Columns that are no covariates, separated by commas
    #[cfg_attr(feature = "clap", arg(long, value_delimiter = ',', value_name = "COLUMNS"))]
    pub ignore_columns: Vec<String>,
}

impl MethylDesign {
    /// Without a design, the one input is the sheet.
    fn sheet_and_counts<'a>(&'a self, input: &'a [String]) -> (&'a str, &'a [String]) {
        match &self.design {
            Some(sheet) => (sheet, input),
            None => (input.first().map_or("", String::as_str), &[]),
        }
    }

    pub(super) fn check_study(&self, input: &[String], samples: &MethylSamples) -> Result<()> {
        let (_, counts) = self.sheet_and_counts(input);
        if self.design.is_none() && input.len() > 1 {
            return Err(Error::usage("several inputs need a --design"));
        }
        if counts.len() == 1 && *samples != MethylSamples::default() {
            let cause = "the options for samples' files do not apply to a proportion table";
            return Err(Error::usage(cause));
        }
        samples.check(counts)
    }

    pub(super) fn study<'a>(
        &'a self,
        input: &'a [String],
        samples: &'a MethylSamples,
    ) -> Study<'a> {
        let (sheet, counts) = self.sheet_and_counts(input);
        let table = (counts.len() == 1).then(|| &counts[0][..]);
        Study { sheet, table, cohort: samples.cohort(counts) }
    }

    pub(super) fn question(&self) -> Question<'_> {
        Question {
            factor: self.factor.as_deref(),
            reference_level: self.reference_level.as_deref(),
            ignored: &self.ignore_columns,
        }
    }
}

/// What makes a region.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Regions"))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct MethylCutoffs {
    /// A region's sites have a lower false discovery rate
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATE", default_value_t = Self::default().fdr))]
    pub fdr: f64,

    /// The most bases between two neighbouring sites of a region; --format radmeth has no limit
    #[cfg_attr(feature = "clap", arg(long, value_name = "BASES"))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().max_gap))]
    pub max_gap: u32,
}

impl Default for MethylCutoffs {
    fn default() -> Self {
        Self { fdr: 0.01, max_gap: 1000 }
    }
}

impl MethylCutoffs {
    pub(super) fn check(&self, layout: MethylLayout) -> Result<()> {
        if layout == MethylLayout::Radmeth && self.max_gap != Self::default().max_gap {
            return Err(
                Error::usage("--format radmeth has no --max-gap").remedy("Leave out one of them")
            );
        }
        check_range("--fdr", self.fdr, 0.0, 1.0)
    }

    pub(super) fn rule(&self, layout: MethylLayout) -> Rule {
        Rule { fdr: self.fdr, most_gap: self.max_gap.into(), layout }
    }
}
