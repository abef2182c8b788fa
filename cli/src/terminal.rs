//! The host of a run in a terminal: a progress bar, warnings and a summary on standard error.

use std::io::{self, Write};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use seqlark_core::{Error, Host, Machine, Progress, Report, Result, RunOptions, Storage};

use crate::{files::Files, machine};

const BAR_STEPS: u64 = 1000;

pub struct Terminal {
    pub files: Files,
    /// Draws nothing unless standard error is a terminal.
    bar: ProgressBar,
    quiet: bool,
}

impl Terminal {
    pub fn new(options: &RunOptions) -> Self {
        let (quiet, files) = (options.quiet, Files::new(options.tmp_dir.as_deref()));
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(BAR_STEPS) };
        Self { files, bar: bar.with_finish(ProgressFinish::AndClear), quiet }
    }

    pub fn summarise(&self, report: &Report) {
        self.bar.finish_and_clear();
        if self.quiet {
            return;
        }
        report.notes.iter().for_each(|choice| note(&format!("{choice}.")));
        note(&format!("{}: {}.", report.command, report.summary));
        let skipped = report.records.skipped.iter();
        let skipped: Vec<_> = skipped.map(|(why, &n)| format!("{} {why}", HumanCount(n))).collect();
        let skipped = if skipped.is_empty() { "none".to_owned() } else { skipped.join(", ") };
        note(&format!("Records read: {}. Skipped: {skipped}.", HumanCount(report.records.read)));
        let threads = report.work.threads.len();
        let plural = if threads == 1 { "" } else { "s" };
        let gpu = report.gpu.as_ref().map(|name| format!(" and {name}")).unwrap_or_default();
        note(&format!("Took {:.2} s on {threads} thread{plural}{gpu}.", report.seconds));
    }
}

impl Host for Terminal {
    fn storage(&self) -> &dyn Storage {
        &self.files
    }

    fn machine(&self) -> Machine {
        machine::detect()
    }

    fn may_have_gpu(&self) -> bool {
        machine::may_have_gpu()
    }

    fn progress(&self, progress: Progress) {
        if self.bar.message() != progress.stage {
            self.bar.reset_eta();
        }
        let template = match progress.fraction {
            Some(_) => "{msg:9} {bar:40} {percent:>3}%  {eta} left",
            None => "{msg:9} {spinner} {elapsed}",
        };
        self.bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        self.bar.set_position((progress.fraction.unwrap_or(0.0) * BAR_STEPS as f64) as u64);
        self.bar.set_message(progress.stage);
        self.bar.tick();
    }

    fn warn(&self, message: &str) {
        self.bar.suspend(|| note(&format!("warning: {message}.")));
    }
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Writes a line to standard output.
pub fn print(line: &str) -> Result<()> {
    writeln!(io::stdout(), "{line}").map_err(|error| Error::from_write(&error, "standard output"))
}
