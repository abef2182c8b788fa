//! The `ebwt`, `dist` and `tree` commands.

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeAs, OneOrMany, Same};

use super::{Analysis, Divisible, Outputs, RunOptions, check_inputs, check_range};
use crate::{
    ebwt::{
        MOST_SOLID_STRINGS, Measure, Method, Molecule, Per, Strands,
        jobs::{dist, inverse, transform, tree, weighted},
    },
    engine::Engine,
    error::{Error, Result},
    formats::distances::DistFormat,
};

/// The options of `ebwt`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Ebwt {
    /// FASTA or FASTQ, plain or compressed; - reads standard input
    #[cfg_attr(feature = "typescript", ts(type = "Input"))]
    pub input: String,

    /// Read a transform, and write its records as FASTA
    #[cfg_attr(feature = "clap", arg(long))]
    pub invert: bool,

    /// Read position matrices or IUPAC codes, and take their strings of probability 1/K or more
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub weighted: Option<u32>,

    /// Outputs and resources.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub run: RunOptions,
}

impl Analysis for Ebwt {
    const NAME: &'static str = "ebwt";
    const HAS_FIGURE: bool = false;

    fn run_options(&self) -> &RunOptions {
        &self.run
    }

    fn is_table(&self) -> bool {
        false
    }

    fn divisible(&self) -> Divisible {
        Divisible::No("the transform is one sort of all the letters")
    }

    fn check(&self) -> Result<()> {
        if self.invert && self.weighted.is_some() {
            return Err(Error::usage("--invert has no --weighted").remedy("Leave out one of them"));
        }
        check_weighted(self.weighted)?;
        check_inputs([&self.input])
    }

    async fn run(&self, engine: &Engine<'_>, outputs: &mut Outputs) -> Result<()> {
        match self.invert {
            true => inverse::run(engine, &self.input, &mut outputs.main).await,
            false => transform::run(engine, &self.input, self.weighted, &mut outputs.main).await,
        }
    }
}

/// How sequences are compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Distances"))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct DistMethod {
    /// The distance
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub measure: Measure,

    /// Give rho or delta as an integer, not divided by the pair's letters
    #[cfg_attr(feature = "clap", arg(long))]
    pub raw: bool,

    /// The strands to compare; by default both for DNA
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub strands: Option<Strands>,

    /// What one genome is
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub per: Per,

    /// What the letters are; by default that is told from them
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub alphabet: Option<Molecule>,
}

impl DistMethod {
    fn check(&self) -> Result<()> {
        if self.raw && self.measure == Measure::Kmer {
            return Err(Error::usage("the kmer distance is no integer").remedy("Leave out --raw"));
        }
        Ok(())
    }

    fn method(&self) -> Method {
        let Self { measure, raw, strands, per, alphabet } = *self;
        Method { measure, is_raw: raw, strands, per, molecule: alphabet }
    }
}

/// The options of `dist`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Dist {
    /// FASTA or FASTQ files, plain or compressed; - reads standard input
    #[cfg_attr(feature = "clap", arg(required = true))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | Input[]"))]
    #[serde(deserialize_with = "OneOrMany::<Same>::deserialize_as")]
    pub input: Vec<String>,

    /// The matrix's format; by default phylip if the output's name ends in .phy, or else tsv
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub format: Option<DistFormat>,

    /// Read a weighted sequence and a pattern, and compare their strings of probability 1/K or more
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub weighted: Option<u32>,

    /// How sequences are compared.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub method: DistMethod,

    /// Outputs and resources.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub run: RunOptions,
}

impl Dist {
    fn format(&self) -> DistFormat {
        self.format.unwrap_or(match &self.run.output_ending()[..] {
            "phy" | "phylip" => DistFormat::Phylip,
            _ => DistFormat::Tsv,
        })
    }
}

impl Analysis for Dist {
    const NAME: &'static str = "dist";

    fn run_options(&self) -> &RunOptions {
        &self.run
    }

    fn is_table(&self) -> bool {
        self.format() == DistFormat::Tsv
    }

    fn divisible(&self) -> Divisible {
        Divisible::IntoPieces("one sort gives the distances of all pairs")
    }

    fn check(&self) -> Result<()> {
        check_inputs(&self.input)?;
        check_weighted(self.weighted)?;
        self.method.check()?;
        if self.weighted.is_none() {
            return Ok(());
        }
        if self.input.len() != 2 {
            return Err(Error::usage("--weighted takes two inputs: a sequence and a pattern"));
        }
        if self.format() == DistFormat::Phylip || self.method.per == Per::File {
            let error =
                Error::usage("--weighted lists pairs of solid strings, and gives no matrix");
            return Err(error.remedy("Leave out --format phylip and --per file"));
        }
        Ok(())
    }

    async fn run(&self, engine: &Engine<'_>, outputs: &mut Outputs) -> Result<()> {
        let (method, main, plot) = (self.method.method(), &mut outputs.main, outputs.plot.as_mut());
        if let (Some(k), [sequence, pattern]) = (self.weighted, &self.input[..]) {
            return weighted::run(engine, [sequence, pattern], k, method, main, plot).await;
        }
        dist::run(engine, &self.input, method, self.format(), main, plot).await
    }
}

/// The options of `tree`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Tree {
    /// FASTA or FASTQ files, or one distance matrix as TSV, CSV or PHYLIP; - reads standard input
    #[cfg_attr(feature = "clap", arg(required = true))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | Input[]"))]
    #[serde(deserialize_with = "OneOrMany::<Same>::deserialize_as")]
    pub input: Vec<String>,

    /// Root the tree beside this leaf, or these, separated by commas; by default at its midpoint
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub outgroup: Option<String>,

    /// How sequences are compared.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub method: DistMethod,

    /// Outputs and resources.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub run: RunOptions,
}

impl Analysis for Tree {
    const NAME: &'static str = "tree";

    fn run_options(&self) -> &RunOptions {
        &self.run
    }

    fn is_table(&self) -> bool {
        false
    }

    fn divisible(&self) -> Divisible {
        Divisible::IntoPieces("the tree needs the distances of all pairs")
    }

    fn check(&self) -> Result<()> {
        check_inputs(&self.input)?;
        self.method.check()
    }

    async fn run(&self, engine: &Engine<'_>, outputs: &mut Outputs) -> Result<()> {
        let (method, outgroup) = (self.method.method(), self.outgroup.as_deref());
        let (main, plot) = (&mut outputs.main, outputs.plot.as_mut());
        tree::run(engine, &self.input, method, outgroup, main, plot).await
    }
}

fn check_weighted(k: Option<u32>) -> Result<()> {
    check_range("--weighted", k.unwrap_or(1).into(), 1.0, MOST_SOLID_STRINGS.into())
}
