//! Keeps the npm package's types equal to the options structs. `cargo xtask types` rewrites them.

use std::{env, fs, path::Path};

use ts_rs::{Config, TS};

use super::{Analysis, LdPairs};
use crate::{
    Backend, Column, EstimatorChoice, Layout, Progress, Records, Report, StageReport, Work,
};

fn declaration<T: TS>() -> String {
    let config = Config::new().with_large_int("number");
    format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config))
}

/// A command's line in the table of commands. Only its positional inputs are required.
fn command<A: Analysis + TS>(inputs: &str) -> String {
    let options = A::ident(&Config::new());
    format!("  {:?}: Partial<{options}> & Pick<{options}, {inputs:?}>;\n", A::NAME)
}

fn declarations() -> String {
    [
        "// Generated from the options structs by `cargo xtask types`. Do not edit.\n".to_owned(),
        "import type { Input } from \"./input.js\";\n".to_owned(),
        declaration::<LdPairs>(),
        declaration::<EstimatorChoice>(),
        declaration::<Layout>(),
        declaration::<Column>(),
        declaration::<Backend>(),
        declaration::<Progress>(),
        declaration::<Report>(),
        declaration::<Records>(),
        declaration::<StageReport>(),
        declaration::<Work>(),
        format!("export interface Commands {{\n{}}}\n", command::<LdPairs>("input")),
    ]
    .join("\n")
}

#[test]
fn the_typescript_types_are_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../web/src/generated.ts");
    if env::var_os("SEQLARK_WRITE_TYPES").is_some() {
        fs::write(&path, declarations()).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == declarations(), "run `cargo xtask types`");
}
