//! Ends the program on SIGINT, SIGTERM or SIGHUP, without leaving partial files.

use std::{fs, process};

use crate::files::Unfinished;

/// The shell's status for a command that was interrupted.
const INTERRUPTED: i32 = 130;

/// The handler ends the process itself, since the driver may be blocked on a pipe.
pub fn clean_up_on_termination(unfinished: Unfinished) {
    // Without a handler a signal still ends the run; it only leaves the temporary files.
    let _ = ctrlc::try_set_handler(move || {
        let paths = unfinished.lock();
        paths.iter().flat_map(|paths| paths.iter()).for_each(|path| _ = fs::remove_file(path));
        process::exit(INTERRUPTED);
    });
}
