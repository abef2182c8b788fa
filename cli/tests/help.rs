//! Every command's `--help` ends with examples that work, and its man page has them too.
#![cfg(unix)]

use std::{
    env, fs,
    os::unix::fs::symlink,
    path::Path,
    process::{Command, Output},
};

use tempfile::TempDir;

/// Runs a line as a user types it.
fn shell(line: &str, folder: &Path) -> Output {
    let programs = Path::new(env!("CARGO_BIN_EXE_seqlark")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    Command::new("sh").args(["-c", line]).env("PATH", path).current_dir(folder).output().unwrap()
}

fn output_of(line: &str, folder: &Path) -> String {
    let output = shell(line, folder);
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn lines_under<'a>(heading: &str, help: &'a str) -> impl Iterator<Item = &'a str> {
    let section = help.lines().skip_while(move |line| *line != heading).skip(1);
    section.map_while(|line| line.strip_prefix("  ")).filter(|line| !line.trim().is_empty())
}

/// The full name and the examples of `command`, and of each command that its help lists.
fn examples_from(command: &str) -> Vec<(String, Vec<String>)> {
    let help = output_of(&format!("{command} --help"), Path::new("."));
    let examples = lines_under("Examples:", &help).map(String::from).collect();
    let names = lines_under("Commands:", &help).filter_map(|line| line.split(' ').next());
    let below = names
        .filter(|name| !["", "help"].contains(name))
        .flat_map(|name| examples_from(&format!("{command} {name}")));
    [(command.to_owned(), examples)].into_iter().chain(below).collect()
}

#[test]
fn every_command_has_an_example_of_itself_that_runs() {
    let commands = examples_from("seqlark");
    assert!(commands.iter().any(|(command, _)| command == "seqlark ld pairs"));
    for (command, examples) in commands {
        let has_own = examples.iter().any(|line| line.starts_with(&command));
        assert!(has_own, "`{command}` has no example: add one in cli/src/help.rs");
        let folder = TempDir::new().unwrap();
        let data = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");
        symlink(data, folder.path().join("examples")).unwrap();
        for line in examples {
            output_of(&line, folder.path());
        }
    }
}

#[test]
fn help_leaves_out_the_flags_that_a_command_refuses() {
    for (command, expected) in
        [("index", [false, false]), ("ld prune", [false, true]), ("tree", [true, false])]
    {
        let help = output_of(&format!("seqlark {command} --help"), Path::new("."));
        assert_eq!(
            ["--plot <", "--shard <"].map(|flag| help.contains(flag)),
            expected,
            "{command}"
        );
    }
}

#[test]
fn every_command_has_a_man_page_with_its_examples() {
    let folder = TempDir::new().unwrap();
    output_of("seqlark man pages", folder.path());
    for (command, examples) in examples_from("seqlark") {
        let path = folder.path().join(format!("pages/{}.1", command.replace(' ', "-")));
        let page = fs::read_to_string(path).unwrap().replace("\\-", "-");
        assert!(examples.iter().all(|line| page.contains(line)), "{command}:\n{page}");
    }
}

#[test]
fn a_folder_that_cannot_take_the_man_pages_is_named() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("taken"), "").unwrap();
    let output = shell("seqlark man taken", folder.path());
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stderr.starts_with(b"error[write]: cannot write to taken: "));
}
