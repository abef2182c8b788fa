//! A small table with a header, as a spreadsheet, R or a text editor saves it.

use super::list::List;
use crate::{
    error::{Error, Place, Result, quoted},
    io::Storage,
};

pub struct Sheet {
    pub name: String,
    /// The first is empty if the rows start with a name that has no heading.
    pub headings: Vec<String>,
    header_place: Place,
    /// Each has a cell for every heading.
    pub rows: Vec<(Place, Vec<String>)>,
}

impl Sheet {
    pub async fn read(storage: &dyn Storage, name: &str) -> Result<Self> {
        let sheet = Self::read_with_any_headings(storage, name).await?;
        let headings = &sheet.headings;
        let is_repeated =
            |&i: &usize| !headings[i].is_empty() && headings[..i].contains(&headings[i]);
        if let Some(repeated) = (0..headings.len()).find(is_repeated) {
            let cause = format!("two columns are named {}", quoted(&headings[repeated]));
            return Err(Error::malformed(cause)
                .at(sheet.header_place)
                .in_file(name)
                .remedy("Rename one"));
        }
        Ok(sheet)
    }

    /// For a sheet whose first line may be no header.
    pub async fn read_with_any_headings(storage: &dyn Storage, name: &str) -> Result<Self> {
        let list = List::read(storage, name).await?;
        let mut lines = Vec::<(Place, String)>::new();
        for (place, line) in list.lines() {
            // A quoted cell may hold line breaks.
            let opens_cell = |last: &str| {
                last.matches('"').count() % 2 == 1
                    && last.rsplit('"').nth(1).is_some_and(|before| {
                        before.is_empty() || before.ends_with([',', ';', '\t'])
                    })
            };
            match lines.last_mut().filter(|(_, last)| last.len() < 1 << 16 && opens_cell(last)) {
                Some((_, last)) => last.extend([" ", line]),
                None => lines.push((place, line.to_owned())),
            }
        }
        Self::parse(name, lines.iter().map(|(place, line)| (*place, &line[..])).collect())
            .map_err(|error| error.in_file(name))
    }

    fn parse(name: &str, mut lines: Vec<(Place, &str)>) -> Result<Self> {
        lines.retain(|(_, line)| !line.starts_with("# ") && !line.starts_with("sep="));
        let [(header_place, header), body @ ..] = &lines[..] else {
            return Err(Error::malformed("the file is empty"));
        };
        let body = || body.iter().filter(|(_, line)| !line.starts_with('#'));
        let has_tabs = body().filter(|(_, line)| line.contains('\t')).count() * 2 > body().count();
        let separator = match b"\t;,".iter().find(|&&mark| header.contains(char::from(mark))) {
            Some(b'\t') if !has_tabs => None,
            None if has_tabs && !header.contains(' ') => Some(b'\t'),
            mark => mark.copied(),
        };
        let mut headings = cells(header.trim_start_matches('#'), separator);
        let mut rows: Vec<_> =
            body().map(|&(place, line)| (place, cells(line, separator))).collect();
        rows.retain(|(_, cells)| !cells.is_empty());
        if rows.iter().filter(|(_, cells)| cells.len() > headings.len()).count() * 2 > rows.len() {
            headings.insert(0, String::new());
        }
        for (place, cells) in &mut rows {
            if cells.len() > headings.len() {
                let error = Error::malformed("the line has more cells than the header").at(*place);
                return Err(
                    error.remedy("Give every column a heading, and quote cells with commas")
                );
            }
            cells.resize(headings.len(), String::new());
        }
        Ok(Self { name: name.to_owned(), headings, header_place: *header_place, rows })
    }
}

/// Without the empty ones at the end. No separator means white space.
pub(super) fn cells(line: &str, separator: Option<u8>) -> Vec<String> {
    let spaced = line.replace('\t', " ");
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(separator.unwrap_or(b' '))
        .from_reader(if separator.is_some() { line } else { &spaced }.as_bytes());
    let record = reader.records().flatten().next().unwrap_or_default();
    let kept = record
        .iter()
        .map(|cell| cell.trim().trim_matches('"'))
        .filter(|cell| separator.is_some() || !cell.is_empty());
    let mut cells: Vec<_> = kept.map(str::to_owned).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}
