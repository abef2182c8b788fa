//! Position matrices: JASPAR's, or tables with the letters across the top or down the side.

use super::{lines::LineFile, names::stem, sequences::id};
use crate::{
    engine::Engine,
    error::{Error, Place, Result, quoted},
};

pub struct PositionMatrix {
    pub name: String,
    /// In upper case.
    pub letters: Vec<u8>,
    /// For each position, each letter's probability.
    pub positions: Vec<Vec<f64>>,
}

/// The letters, and their weights at each position.
type Table = (Vec<u8>, Vec<Vec<f64>>);

/// A matrix's lines, cut into cells.
struct Lines {
    name: String,
    place: Place,
    rows: Vec<(Place, Vec<String>)>,
}

/// Whether the first record of a file that starts like FASTA has numbers in place of letters.
pub fn is_matrix<'a>(lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let body = lines.filter(|line| !matches!(line.trim_ascii_start(), [b'>' | b';', ..])).take(2);
    let mut body = body.map(|line| cells(&String::from_utf8_lossy(line)));
    body.any(|cells| cells.len() > 1 && cells[1..].iter().all(|cell| number(cell).is_some()))
}

pub async fn read(engine: &Engine<'_>, mut file: LineFile) -> Result<Vec<PositionMatrix>> {
    let (name, mut all, mut cell_count) = (file.name().to_owned(), Vec::<Lines>::new(), 0);
    while let Some(text) = file.next(1 << 20).await? {
        for (number, line) in text.lines() {
            let (place, line) = (Place::Line(number), String::from_utf8_lossy(line));
            let title = line.trim().strip_prefix('>').map(|title| title.replace('\t', " "));
            if line.starts_with('#') {
                continue;
            }
            if title.is_some() || all.is_empty() {
                let own = title
                    .as_ref()
                    .map(|title| id(title.trim().as_bytes()))
                    .filter(|id| !id.is_empty());
                let name = own.map_or(stem(&name).into(), String::from_utf8_lossy).into_owned();
                all.push(Lines { name, place, rows: Vec::new() });
            }
            let row = Some(cells(&line)).filter(|cells| title.is_none() && !cells.is_empty());
            if let Some((lines, row)) = all.last_mut().zip(row) {
                cell_count += row.len() as u64;
                lines.rows.push((place, row));
            }
        }
        engine.check_resident(100 * cell_count, "the position matrices", "Give fewer")?;
        engine.checkpoint().await?;
    }
    all.into_iter().map(|lines| lines.parse().map_err(|error| error.in_file(&name))).collect()
}

/// A comma separates only where no tab or semicolon does, since it may be a decimal one.
fn cells(line: &str) -> Vec<String> {
    let comma = if line.contains(['\t', ';']) { ';' } else { ',' };
    let cells = line.split(|c: char| c.is_whitespace() || c == comma || "[]|:;\"".contains(c));
    cells.filter(|cell| !cell.is_empty()).map(str::to_owned).collect()
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok()
}

fn letter(cell: &str) -> Option<u8> {
    match cell.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(letter.to_ascii_uppercase()),
        _ => None,
    }
}

/// The last `count` cells. One more may stand before them.
fn weights((place, cells): &(Place, Vec<String>), count: usize) -> Result<Vec<f64>> {
    let weight = |cell: &String| {
        number(cell).filter(|weight| (0.0..1e15).contains(weight)).ok_or_else(|| {
            let cause = format!("{} is no count or probability", quoted(cell));
            Error::malformed(cause).at(*place).remedy("Give those, and not log-odds scores")
        })
    };
    if !(count..=count + 1).contains(&cells.len()) {
        return Err(Error::malformed(format!("the line should have {count} numbers")).at(*place));
    }
    cells[cells.len() - count..].iter().map(weight).collect()
}

impl Lines {
    fn parse(self) -> Result<PositionMatrix> {
        let refuse = |cause: &str| {
            let error = Error::malformed(format!("the matrix {} {cause}", quoted(&self.name)));
            error.at(self.place)
        };
        let (letters, mut positions) =
            self.table()?.filter(|(_, table)| !table.is_empty()).ok_or_else(|| {
                refuse("has no clear letters and positions")
                    .remedy("Start each row with its letter, or put the letters above the columns")
            })?;
        if (1..letters.len()).any(|later| letters[..later].contains(&letters[later])) {
            return Err(refuse("has a letter twice"));
        }
        for (number, position) in (1..).zip(&mut positions) {
            let sum: f64 = position.iter().sum();
            if sum == 0.0 {
                return Err(refuse(&format!("has only zeros at position {number}")));
            }
            position.iter_mut().for_each(|weight| *weight /= sum);
        }
        Ok(PositionMatrix { name: self.name, letters, positions })
    }

    fn table(&self) -> Result<Option<Table>> {
        let [(_, header), body @ ..] = &self.rows[..] else { return Ok(None) };
        let by_position = |rows: &[_], count| rows.iter().map(|row| weights(row, count)).collect();
        let across: Option<Vec<_>> = header[usize::from(letter(&header[0]).is_none())..]
            .iter()
            .map(|cell| letter(cell))
            .collect();
        if let Some(letters) = across.filter(|letters| !letters.is_empty()) {
            let positions: Result<_> = by_position(body, letters.len());
            return Ok(Some((letters, positions?)));
        }
        // Position numbers may head rows that have their letters.
        let rows = if letter(&header[0]).is_some() { &self.rows[..] } else { body };
        let down: Option<Vec<_>> = rows.iter().map(|(_, cells)| letter(&cells[0])).collect();
        let (letters, rows, labels) =
            match (down.filter(|down| !down.is_empty()), self.rows.len(), header.len()) {
                (Some(letters), ..) => (letters, rows, 1),
                (None, 4, 4) => return Ok(None),
                (None, 4, _) => (b"ACGT".to_vec(), &self.rows[..], 0),
                (None, _, 4) => return Ok(Some((b"ACGT".to_vec(), by_position(&self.rows, 4)?))),
                _ => return Ok(None),
            };
        let length = rows[0].1.len() - labels;
        if let Some((place, _)) = rows.iter().find(|(_, cells)| cells.len() != length + labels) {
            return Err(
                Error::malformed(format!("the line should have {length} numbers")).at(*place)
            );
        }
        let by_letter: Vec<Vec<_>> = by_position(rows, length)?;
        let position = |place: usize| by_letter.iter().map(|row| row[place]).collect();
        Ok(Some((letters, (0..length).map(position).collect())))
    }
}
