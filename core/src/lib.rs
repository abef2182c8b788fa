//! The portable core of seqlark: every analysis, for native programs and for WebAssembly.
//!
//! A [`Command`] holds the options. A [`Host`] supplies inputs and outputs by name.
//!
//! ```
//! use seqlark_core::{Command, MemoryStorage};
//!
//! let files = MemoryStorage::default();
//! files.insert("aligned.fa", ">a\nAC\n>b\nAC\n>c\nGT\n");
//! let options = serde_json::json!({ "input": "aligned.fa", "output": "ld.tsv" });
//! let report = pollster::block_on(Command::named("ld pairs", options)?.run(&files))?;
//!
//! assert_eq!(report.records.used, 2);
//! assert!(files.get("ld.tsv").unwrap().ends_with(b"alignment\t1\t.\talignment\t2\t.\t1\n"));
//! # Ok::<(), seqlark_core::Error>(())
//! ```
#![warn(missing_docs)]

mod bits;
mod commands;
mod ebwt;
mod engine;
mod error;
mod figure;
mod formats;
mod gpu;
mod io;
mod ld;
mod methyl;
mod prefetch;
mod search;

pub use commands::{
    Align, Command, Dist, DistMethod, Ebwt, Index, LdBlocks, LdClump, LdCommand, LdDecay, LdInput,
    LdMatrix, LdPack, LdPairs, LdProxies, LdPrune, LdScores, LdWindow, MethylAdjust, MethylCommand,
    MethylCutoffs, MethylDesign, MethylDmr, MethylLevels, MethylRegions, MethylSamples,
    MethylTable, MethylTest, RunOptions, Search, Tree, doctor,
};
pub use ebwt::{Measure, Molecule, Per, Strands};
pub use engine::{
    Backend, FlowReport, Host, MOST_PIECES, Machine, Progress, RankReport, Records, Report, Shard,
    StageReport, Team, Work,
};
pub use error::{Code, Error, Result};
pub use formats::{
    distances::DistFormat,
    methylation::{Context as CytosineContext, SampleFormat},
    region::Region,
};
pub use io::{LocalFuture, MemoryStorage, Sink, Source, Spool, Storage};
pub use ld::{Column, EstimatorChoice, Layout, MatrixFormat, Window};
pub use methyl::{Bins, MethylLayout};
pub use search::{
    AlignFormat, Filter, HitRow, Matrix, Mode, OutputFormat, Program, QueryHits, ReducedAlphabet,
    Strand,
};
