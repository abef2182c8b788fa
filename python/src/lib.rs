//! The native module of the Python package. It runs a command for `seqlark/_run.py`, and has the command line.

mod columns;
mod host;

use std::{collections::HashMap, ffi::OsString, path::PathBuf};

use pyo3::prelude::*;
use seqlark_core::{Code, Command, Error, Result};
use serde_json::{Map, Value};

use crate::host::PythonHost;

pyo3::import_exception!(seqlark._errors, SeqlarkError);

/// Runs a command without the GIL, and gives its report. The options and the report are JSON.
#[pyfunction]
fn run(
    py: Python<'_>,
    name: &str,
    options: &str,
    paths: HashMap<String, String>,
    tables: Vec<String>,
    listener: Py<PyAny>,
) -> PyResult<String> {
    let command = parse(name, options).map_err(to_exception)?;
    let report = py.detach(|| {
        let host = PythonHost::new(&command, paths, tables, listener);
        let result = pollster::block_on(command.run(&host));
        host.take_exception().map_or_else(|| result.map_err(to_exception), Err)
    })?;
    serde_json::to_string(&report).map_err(|error| to_exception(Error::new(Code::Internal, error)))
}

/// serde's errors name no option, so each is first parsed alone.
fn parse(name: &str, options: &str) -> Result<Command> {
    let options: Map<String, Value> =
        serde_json::from_str(options).map_err(|error| Error::new(Code::Usage, error))?;
    let camel_case = |key: &str| {
        let mut words = key.split('_').map(String::from);
        let first = words.next().unwrap_or_default();
        words.fold(first, |all, word| all + &word[..1].to_uppercase() + &word[1..])
    };
    let mut all = Map::new();
    for (key, value) in options {
        let one = Map::from_iter([(camel_case(&key), value)]);
        Command::named(name, &one).map_err(|error| {
            Error::new(error.code(), format!("{key}: {}", error.to_string().trim_end_matches('.')))
        })?;
        all.extend(one);
    }
    Command::named(name, all)
}

fn to_exception(error: Error) -> PyErr {
    let file = error.file().map(str::to_owned);
    SeqlarkError::new_err((error.to_string(), error.code().as_str(), file, error.line()))
}

/// Runs the `seqlark` command with the words of `sys.argv`, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>) -> PyResult<u8> {
    let words: Vec<OsString> = py.import("sys")?.getattr("argv")?.extract()?;
    let script = PathBuf::from(words.first().cloned().unwrap_or_default()).canonicalize();
    Ok(py.detach(|| seqlark_cli::main(words, script)))
}

#[pymodule]
#[pyo3(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
