//! Lets clap parse a [`Command`], whose options structs are private.

use clap::{ArgMatches, FromArgMatches, Subcommand};

use super::{Analysis, Choice, Command, Divisible, LdCommand, MethylCommand, with_analysis};

impl FromArgMatches for Command {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Choice::from_arg_matches(matches).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.update_from_arg_matches(matches)
    }
}

impl Subcommand for Command {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        Choice::augment_subcommands(command).mut_subcommands(|command| hide_refused(command, ""))
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Choice::augment_subcommands_for_update(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Choice::has_subcommand(name)
    }
}

/// Keeps the shared flags that a command always refuses out of its help.
fn hide_refused(flags: clap::Command, parents: &str) -> clap::Command {
    fn refused<A: Analysis>(analysis: &A) -> [(&'static str, bool); 2] {
        [
            ("plot", !A::HAS_FIGURE),
            ("shard", !matches!(analysis.divisible(), Divisible::IntoShards)),
        ]
    }
    let name = format!("{parents}{}", flags.get_name());
    let Ok(command) = Command::named(&name, serde_json::json!({})) else {
        return flags.mut_subcommands(|command| hide_refused(command, &format!("{name} ")));
    };
    let refused = with_analysis!(command, analysis => refused(analysis));
    flags.mut_args(|flag| match refused.contains(&(flag.get_id().as_str(), true)) {
        true => flag.hide(true),
        false => flag,
    })
}
