//! A named sink, and the encoding that its name asks for.

use std::{cell::Cell, io::Write, rc::Rc};

use super::{Sink, Storage, bgzf, spreadsheet};
use crate::error::{Error, Result};

/// Encoded pieces can be joined end to end, so each worker encodes its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Plain,
    Bgzf,
    /// For a tab-separated table.
    Csv,
}

impl Encoding {
    pub fn of_name(name: &str) -> Self {
        match &name.rsplit_once('.').map_or("", |(_, ending)| ending).to_lowercase()[..] {
            "gz" | "bgz" => Self::Bgzf,
            "csv" => Self::Csv,
            _ => Self::Plain,
        }
    }

    pub fn encode(self, bytes: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Plain => bytes,
            Self::Bgzf => bgzf::compress(&bytes),
            Self::Csv => spreadsheet::from_tabs(&bytes),
        }
    }
}

/// While it is shut, outputs drop what they are given. That keeps headers to the first shard, and
/// footers to the last.
#[derive(Clone, Default)]
pub(crate) struct Gate {
    is_shut: Rc<Cell<bool>>,
}

impl Gate {
    pub fn set_open(&self, is_open: bool) {
        self.is_shut.set(!is_open);
    }
}

pub(crate) struct Output {
    name: String,
    sink: Box<dyn Sink>,
    encoding: Encoding,
    gate: Gate,
}

impl Output {
    pub fn create(storage: &dyn Storage, name: Option<&str>) -> Result<Self> {
        let shown = name.unwrap_or("standard output");
        let sink = storage.create(name).map_err(|error| Error::from_write(&error, shown))?;
        let encoding = Encoding::of_name(shown);
        Ok(Self { name: shown.to_owned(), sink, encoding, gate: Gate::default() })
    }

    pub fn put_behind(&mut self, gate: &Gate) {
        self.gate = gate.clone();
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn write(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.write_encoded(&self.encoding.encode(bytes))
    }

    /// Writes what [`Encoding::encode`] returned.
    pub fn write_encoded(&mut self, bytes: &[u8]) -> Result<()> {
        if self.gate.is_shut.get() {
            return Ok(());
        }
        self.sink.write_all(bytes).map_err(|error| Error::from_write(&error, &self.name))
    }

    /// None gets its name until all are complete. They get it in this order.
    pub fn commit_all(mut outputs: Vec<Self>) -> Result<()> {
        outputs.iter_mut().try_for_each(Self::finish)?;
        outputs.into_iter().try_for_each(|Self { sink, name, .. }| {
            sink.commit().map_err(|error| Error::from_write(&error, &name))
        })
    }

    fn finish(&mut self) -> Result<()> {
        if self.encoding == Encoding::Bgzf {
            self.gate = Gate::default();
            self.write_encoded(&bgzf::END_MARKER)?;
        }
        self.sink.flush().map_err(|error| Error::from_write(&error, &self.name))
    }
}
