//! The names of samples and genomes.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use crate::io::Codec;

/// For a format that cannot hold white space in a name.
pub fn tidy(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join("_")
}

/// The same for labels that look alike, or differ only in case or by a last full stop.
pub fn as_it_reads(label: &str) -> String {
    String::from_iter(label.nfkc()).trim_end_matches('.').to_lowercase()
}

pub fn first_repeat(names: &[String]) -> Option<usize> {
    let mut seen = HashSet::new();
    names.iter().position(|name| !seen.insert(name))
}

/// A file's name without its folder.
pub fn last_part(file: &str) -> &str {
    file.rsplit(['/', '\\']).next().unwrap_or(file)
}

/// A file's name without its folder, its compression's ending and one more ending.
pub fn stem(file: &str) -> &str {
    let name = without_compression(last_part(file));
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(stem, _)| stem)
}

/// A file's name without an ending such as `.gz`.
pub fn without_compression(file: &str) -> &str {
    match file.rsplit_once('.') {
        Some((plain, _)) if !plain.is_empty() && Codec::of_name(file).is_some() => plain,
        _ => file,
    }
}
