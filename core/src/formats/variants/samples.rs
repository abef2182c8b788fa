//! The samples of a file that take part.

use std::collections::HashMap;

use super::Header;
use crate::{
    error::{Code, Error, Result, quoted},
    formats::list::List,
    io::Storage,
};

pub struct Samples {
    /// Their columns in the file, ascending.
    columns: Vec<usize>,
    in_file: usize,
}

impl Samples {
    pub fn all(in_file: usize) -> Self {
        Self { columns: (0..in_file).collect(), in_file }
    }

    /// All lines of a list are read in one way: as a name, as PLINK's family and individual, or as
    /// columns of which just one holds names.
    pub(super) async fn listed(storage: &dyn Storage, name: &str, header: &Header) -> Result<Self> {
        let list = List::read(storage, name).await?;
        let entries: Vec<_> = list.entries().collect();
        if entries.is_empty() {
            return Err(Error::malformed("the list names no sample").in_file(name));
        }
        let mut known = HashMap::<_, Vec<_>>::new();
        for (column, sample) in header.samples.iter().enumerate() {
            let family = header.families.get(column).map(|family| (Some(&**family), &**sample));
            for key in family.into_iter().chain([(None, &**sample)]) {
                known.entry(key).or_default().push(column);
            }
        }
        // Gives the chosen columns, or the first entry that names no sample.
        let resolve = |reading: Reading| {
            let mut columns = Vec::<usize>::new();
            for (entry, (_, line)) in entries.iter().enumerate() {
                columns.extend(reading.key(line).and_then(|key| known.get(&key)).ok_or(entry)?);
            }
            columns.sort_unstable();
            columns.dedup();
            Ok::<_, usize>(columns)
        };
        let readings = [Reading::Line, Reading::InFamily, Reading::Column(0), Reading::Column(1)];
        let columns = match readings.map(resolve) {
            [Ok(columns), ..] | [_, Ok(columns), ..] => columns,
            [.., Ok(first), Ok(second)] if first != second => {
                return Err(Error::malformed("both of the first two columns hold sample names")
                    .remedy("Keep only the column that you mean")
                    .in_file(name));
            }
            [.., Ok(columns), _] | [.., Ok(columns)] => columns,
            [Err(a), Err(b), Err(c), Err(d)] => {
                let (place, line) = entries[a.max(b).max(c).max(d)];
                let cause = format!("the input has no sample {}", quoted(line));
                return Err(Error::new(Code::NotFound, cause)
                    .remedy(format!("List one name a line, such as {}", quoted(&header.samples[0])))
                    .in_file(name)
                    .at(place));
            }
        };
        Ok(Self { columns, in_file: header.samples.len() })
    }

    /// `columns` ascend.
    pub fn chosen(columns: Vec<usize>, in_file: usize) -> Self {
        Self { columns, in_file }
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    pub fn in_file(&self) -> usize {
        self.in_file
    }

    pub fn is_all(&self) -> bool {
        self.len() == self.in_file
    }

    pub fn columns(&self) -> &[usize] {
        &self.columns
    }
}

#[derive(Clone, Copy)]
enum Reading {
    Line,
    InFamily,
    Column(usize),
}

impl Reading {
    /// The family and the name that a line stands for.
    fn key(self, line: &str) -> Option<(Option<&str>, &str)> {
        let mut columns = line.split_whitespace();
        Some(match self {
            Self::Line => (None, line),
            Self::InFamily => (columns.next(), columns.next()?),
            Self::Column(column) => (None, columns.nth(column)?),
        })
    }
}
