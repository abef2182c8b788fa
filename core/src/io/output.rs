//! A named sink, and the compression that its name asks for.

use std::io::Write;

use super::{Sink, Storage, bgzf};
use crate::error::{Error, Result};

/// Encoded pieces can be joined end to end, so each worker encodes its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Plain,
    Bgzf,
}

impl Encoding {
    pub fn encode(self, bytes: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Plain => bytes,
            Self::Bgzf => bgzf::compress(&bytes),
        }
    }
}

pub(crate) struct Output {
    name: String,
    sink: Box<dyn Sink>,
    encoding: Encoding,
}

impl Output {
    pub fn create(storage: &dyn Storage, name: Option<&str>) -> Result<Self> {
        let shown = name.unwrap_or("standard output");
        let sink = storage.create(name).map_err(|error| Error::from_write(&error, shown))?;
        let compressed = shown.ends_with(".gz") || shown.ends_with(".bgz");
        let encoding = if compressed { Encoding::Bgzf } else { Encoding::Plain };
        Ok(Self { name: shown.to_owned(), sink, encoding })
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn write(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.write_encoded(&self.encoding.encode(bytes))
    }

    /// Writes what [`Encoding::encode`] returned.
    pub fn write_encoded(&mut self, bytes: &[u8]) -> Result<()> {
        self.sink.write_all(bytes).map_err(|error| Error::from_write(&error, &self.name))
    }

    pub fn commit(mut self) -> Result<()> {
        if self.encoding == Encoding::Bgzf {
            self.write_encoded(&bgzf::END_MARKER)?;
        }
        self.sink.commit().map_err(|error| Error::from_write(&error, &self.name))
    }
}
