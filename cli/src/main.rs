//! The `seqlark` command: files, the terminal and signals around `seqlark-core`.

mod doctor;
mod files;
mod machine;
#[cfg(unix)]
mod signals;
mod terminal;

use std::{
    io::{IsTerminal, stdout},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use seqlark_core::{Code, Command, Error, Host, Result};

use crate::terminal::Terminal;

/// Fast genomics analyses with the same output on CPU, GPU and WebAssembly
#[derive(Parser)]
#[command(name = "seqlark", version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    #[command(flatten)]
    Analyse(Box<Command>),
    /// Show the CPU features, threads, memory and GPUs that seqlark finds
    Doctor {
        /// Also check every GPU kernel against the CPU, and print both rates
        #[arg(long)]
        benchmark: bool,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let result = match Arguments::parse().action {
        Action::Analyse(command) => analyse(&command),
        Action::Doctor { benchmark } => pollster::block_on(doctor::run(benchmark)),
        Action::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "seqlark", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())
        }
    };
    result.map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS)
}

fn analyse(command: &Command) -> Result<()> {
    let options = command.run_options();
    let terminal = Terminal::new(options);
    if command.is_binary() && options.output.is_none() && stdout().is_terminal() {
        return Err(Error::new(Code::Usage, "the output is not text").remedy("Name a file with -o"));
    }
    #[cfg(unix)]
    signals::clean_up_on_termination(terminal.files.unfinished());
    let report = pollster::block_on(command.run(&terminal)).inspect_err(|error| {
        if error.code() == Code::OutputClosed {
            for name in [&options.plot, &options.report].into_iter().flatten() {
                terminal.warn(&format!("the output was closed early, so {name} was not written"));
            }
        }
    })?;
    terminal.summarise(&report);
    Ok(())
}

fn fail(error: &Error) -> ExitCode {
    if error.code() == Code::OutputClosed {
        return ExitCode::SUCCESS;
    }
    terminal::note(&format!("error[{}]: {error}", error.code().as_str()));
    ExitCode::from(if error.code() == Code::Usage { 2 } else { 1 })
}
