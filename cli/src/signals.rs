//! Ends the program on SIGINT, SIGTERM or SIGHUP, without leaving partial files.

use std::{fs, process, sync::Arc, thread};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ},
    iterator::Signals,
};

use crate::{terminal, unfinished};

/// The handler ends the process itself, since the driver may be blocked on a pipe.
pub fn clean_up_on_termination(last_words: Option<&'static str>) {
    // Once it is handled, a write past `ulimit -f` fails as on a full disk.
    _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
    let ignored = ignored_signals().unwrap_or(1 << (SIGHUP - 1));
    let wanted = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|n| ignored >> (n - 1) & 1 == 0);
    // Without a handler a signal still ends the run; it only leaves the temporary files.
    let Ok(mut signals) = Signals::new(wanted) else { return };
    _ = thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _guard = unfinished::remove();
            last_words.into_iter().for_each(terminal::note);
            process::exit(128 + signal);
        }
    });
}

/// What `nohup` or a shell has set to be ignored must stay so. Only Linux tells this without
/// unsafe code, so elsewhere a hang-up is left alone.
fn ignored_signals() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
