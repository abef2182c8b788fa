//! The names of samples and genomes.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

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
    fn split(name: &str) -> (&str, &str) {
        name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
    }
    match split(last_part(file)) {
        (plain, ending) if ["gz", "bgz"].contains(&&*ending.to_lowercase()) => split(plain).0,
        (stem, _) => stem,
    }
}
