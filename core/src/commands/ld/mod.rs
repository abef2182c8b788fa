//! The `ld` commands.

mod choices;
mod pairs;
mod shared;
mod stores;
mod summaries;

pub use choices::{LdClump, LdProxies, LdPrune};
pub use pairs::LdPairs;
use shared::{LdInput, LdWindow};
pub use stores::{LdMatrix, LdPack};
pub use summaries::{LdBlocks, LdDecay, LdScores};

/// A linkage disequilibrium command.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "clap", derive(clap::Subcommand))]
pub enum LdCommand {
    /// List the pairs of variants whose r2 reaches a threshold
    Pairs(LdPairs),
    /// Keep variants that are not in LD with one another
    Prune(LdPrune),
    /// Group GWAS results into clumps around index variants
    Clump(LdClump),
    /// Find the best partners of some variants
    Proxies(LdProxies),
    /// Write the signed r of all pairs, for fine-mapping
    Matrix(LdMatrix),
    /// The mean r2 by distance, for each population
    Decay(LdDecay),
    /// LD scores, as ldsc defines them
    Scores(LdScores),
    /// Gabriel's haplotype blocks
    Blocks(LdBlocks),
    /// Store genotypes so that later runs read them faster
    Pack(LdPack),
}
