//! A plain list of variants, or a table with a column of them.

use seqlark_engine::{
    error::{Result, quoted},
    io::Files,
};

use crate::{
    cells::{cells, plain_heading, separator_of},
    list::{Line, List, VECTOR_HEADING},
    names::last_part,
};

const HEADINGS: [&str; 8] =
    ["variant", "variants", "variantid", "snp", "snps", "rsid", "id", VECTOR_HEADING];

/// Without a header, each line's first word is the name.
pub async fn read_variant_list(files: &Files<'_>, name: &str) -> Result<Vec<String>> {
    let list = List::read(files, name).await?;
    // A header's words may have digits too, as S05 has among the columns of clumps.
    let is_heading = |word: &str| word.len() > 1 && HEADINGS.contains(&&plain_heading(word)[..]);
    let is_data = |line: &str| {
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let is_header = words(line).any(is_heading) && !words(line).any(is_number);
        line.contains(|c: char| c.is_ascii_digit()) && !is_header
    };
    let entries = list.entries(files, &HEADINGS, is_data)?;
    if let Some(column) = entries.column(&HEADINGS) {
        let cell = |(_, line): &Line| cells(line, separator_of(line)).into_iter().nth(column);
        return Ok(entries.lines.iter().filter_map(cell).collect());
    }
    // VCF joins a variant's several IDs with semicolons, and the first is enough to find it.
    let has_more = |line: &str| words(&line.replace(';', "")).count() > 1;
    if let Some((_, line)) = entries.lines.iter().find(|(_, line)| has_more(line)) {
        let (file, line) = (last_part(name), quoted(line));
        files
            .reporter
            .warn(format!("only a line's first word is read from {file}, which has {line}"));
    }
    Ok(entries.lines.iter().filter_map(|(_, line)| words(line).next()).map(str::to_owned).collect())
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',', ';', '"']).filter(|word| !word.is_empty())
}
