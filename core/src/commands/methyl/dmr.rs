//! The `methyl dmr` command.

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeAs, OneOrMany, Same};

use super::{MethylCutoffs, MethylDesign, MethylSamples};
use crate::{
    commands::{Analysis, Divisible, Outputs, RunOptions, check_inputs},
    engine::Engine,
    error::{Error, Result},
    formats::region::Region,
    methyl::{Bins, MethylLayout, jobs::dmr},
};

/// The options of `methyl dmr`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct MethylDmr {
    /// A sample sheet with a column named file; or, with --design, a proportion table or the samples' files
    #[cfg_attr(feature = "typescript", ts(type = "Input | Input[]"))]
    #[serde(deserialize_with = "OneOrMany::<Same>::deserialize_as")]
    pub input: Vec<String>,

    /// Also write every site's result here, as `methyl adjust` does
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub sites: Option<String>,

    /// Make --plot show each sample's levels in chrom:start-end, 1-based and inclusive
    #[cfg_attr(feature = "clap", arg(long, value_name = "REGION"))]
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub plot_region: Option<Region>,

    /// The gaps between sites whose correlation is estimated: low:high:width
    #[cfg_attr(feature = "clap", arg(long, default_value_t))]
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub bins: Bins,

    /// The columns and rules
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub format: MethylLayout,

    /// What is tested.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub test: MethylDesign,

    /// How the samples' files are read.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub samples: MethylSamples,

    /// What makes a region.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub cutoffs: MethylCutoffs,

    /// Outputs and resources.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub run: RunOptions,
}

impl Analysis for MethylDmr {
    const NAME: &'static str = "methyl dmr";
    const NEEDS_F64: bool = true;

    fn run_options(&self) -> &RunOptions {
        &self.run
    }

    fn extra_outputs(&self) -> [Option<String>; 2] {
        [self.sites.clone(), None]
    }

    fn divisible(&self) -> Divisible {
        Divisible::IntoPieces("the FDR ranks all the sites (`methyl test` has shards)")
    }

    fn check(&self) -> Result<()> {
        check_inputs(self.input.iter().chain(&self.test.design))?;
        if self.plot_region.is_some() && self.run.plot.is_none() {
            return Err(Error::usage("--plot-region needs --plot"));
        }
        self.test.check_study(&self.input, &self.samples)?;
        self.cutoffs.check(self.format)
    }

    async fn run(&self, engine: &Engine<'_>, outputs: &mut Outputs) -> Result<()> {
        let job = dmr::Job {
            study: self.test.study(&self.input, &self.samples),
            question: self.test.question(),
            bins: self.bins,
            rule: self.cutoffs.rule(self.format),
            plot_region: self.plot_region.as_ref(),
        };
        let Outputs { main, extras: [sites, _], plot } = outputs;
        dmr::run(
            engine,
            job,
            dmr::Outputs { regions: main, sites: sites.as_mut(), plot: plot.as_mut() },
        )
        .await
    }
}
