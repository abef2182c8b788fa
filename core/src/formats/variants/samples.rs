//! The samples of a file that take part.

use std::collections::HashSet;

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

    /// A line is a sample's name. If it has several columns, the name is the second (PLINK's
    /// family and individual) or else the first (a sample and its population).
    pub async fn listed(storage: &dyn Storage, list_name: &str, names: &[String]) -> Result<Self> {
        let list = List::read(storage, list_name).await?;
        let known: HashSet<&str> = names.iter().map(String::as_str).collect();
        let mut chosen = HashSet::new();
        for (place, line) in list.entries() {
            let mut fields = line.split_whitespace();
            let (first, second) = (fields.next(), fields.next());
            let name =
                [Some(line), second, first].into_iter().flatten().find(|n| known.contains(n));
            chosen.insert(name.ok_or_else(|| {
                Error::new(Code::NotFound, format!("the input has no sample {}", quoted(line)))
                    .remedy(format!("List one name a line, such as {}", quoted(&names[0])))
                    .in_file(list_name)
                    .at(place)
            })?);
        }
        if chosen.is_empty() {
            return Err(Error::malformed("the list names no sample").in_file(list_name));
        }
        let columns = (0..names.len()).filter(|&i| chosen.contains(&*names[i])).collect();
        Ok(Self { columns, in_file: names.len() })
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
