//! A named sink, and the encoding that its name asks for.

use std::{cell::Cell, io, rc::Rc};

use super::{Sink, Storage, bgzf, spreadsheet};
use crate::error::{Error, Result};

/// Encoded pieces can be joined end to end, so each worker encodes its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Plain,
    Bgzf,
    /// For a tab-separated table.
    Csv,
    CsvInBgzf,
}

impl Encoding {
    pub fn of_name(name: &str) -> Self {
        let name = name.to_lowercase();
        match name.rsplit_once('.') {
            Some((inner, "gz" | "bgz")) if inner.ends_with(".csv") => Self::CsvInBgzf,
            Some((_, "gz" | "bgz")) => Self::Bgzf,
            Some((_, "csv")) => Self::Csv,
            _ => Self::Plain,
        }
    }

    pub fn encode(self, bytes: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Plain => bytes,
            Self::Bgzf => bgzf::compress(&bytes),
            Self::Csv => spreadsheet::from_tabs(&bytes),
            Self::CsvInBgzf => bgzf::compress(&spreadsheet::from_tabs(&bytes)),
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
    ignores_closed_pipe: bool,
    is_closed: bool,
}

impl Output {
    pub fn create(storage: &dyn Storage, name: Option<&str>) -> Result<Self> {
        let shown = name.unwrap_or("standard output");
        let sink = storage.create(name).map_err(|error| Error::from_write(&error, shown))?;
        let encoding = Encoding::of_name(shown);
        let (name, gate) = (shown.to_owned(), Gate::default());
        Ok(Self { name, sink, encoding, gate, ignores_closed_pipe: false, is_closed: false })
    }

    /// Lets the run go on for its other outputs when the reader of this one has gone, as `head` does.
    pub fn ignore_closed_pipe(&mut self) {
        self.ignores_closed_pipe = true;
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
        self.use_sink(|sink| sink.write_all(bytes))
    }

    fn use_sink(&mut self, call: impl FnOnce(&mut dyn Sink) -> io::Result<()>) -> Result<()> {
        if self.is_closed {
            return Ok(());
        }
        let Err(error) = call(&mut *self.sink) else { return Ok(()) };
        self.is_closed = self.ignores_closed_pipe && error.kind() == io::ErrorKind::BrokenPipe;
        if self.is_closed { Ok(()) } else { Err(Error::from_write(&error, &self.name)) }
    }

    /// None gets its name until all are complete. They get it in this order.
    pub fn commit_all(mut outputs: Vec<Self>) -> Result<()> {
        outputs.iter_mut().try_for_each(Self::finish)?;
        outputs.into_iter().filter(|output| !output.is_closed).try_for_each(
            |Self { sink, name, .. }| {
                sink.commit().map_err(|error| Error::from_write(&error, &name))
            },
        )
    }

    fn finish(&mut self) -> Result<()> {
        if matches!(self.encoding, Encoding::Bgzf | Encoding::CsvInBgzf) {
            self.gate = Gate::default();
            self.write_encoded(&bgzf::END_MARKER)?;
        }
        self.use_sink(|sink| sink.flush())
    }
}
