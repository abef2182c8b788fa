//! Small text files with one entry a line, such as sample lists and task lists.

use super::lines::refuse_other_encodings;
use crate::{
    error::{Error, Place, Result},
    io::{ChunkReader, Storage},
};

pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct List {
    text: String,
}

impl List {
    pub async fn read(storage: &dyn Storage, name: &str) -> Result<Self> {
        let bytes = ChunkReader::open(storage, name).await?.read_to_end().await?;
        refuse_other_encodings(&bytes).map_err(|error| error.in_file(name))?;
        let text = String::from_utf8(bytes).map_err(|_| {
            Error::malformed("the file is not UTF-8 text").in_file(name).remedy("Save it as UTF-8")
        })?;
        Ok(Self { text: text.replace("\r\n", "\n").replace('\r', "\n") })
    }

    /// The lines that are not blank, trimmed.
    pub fn lines(&self) -> impl Iterator<Item = (Place, &str)> {
        let lines = self.text.trim_start_matches('\u{feff}').lines().map(str::trim);
        (1..).map(Place::Line).zip(lines).filter(|(_, line)| !line.is_empty())
    }

    /// The lines that are neither blank nor comments.
    pub fn entries(&self) -> impl Iterator<Item = (Place, &str)> {
        self.lines().filter(|(_, line)| !line.starts_with('#'))
    }
}
