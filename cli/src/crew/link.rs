//! How a crew's processes claim pieces and place them. One that is alone needs no messages.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    path::PathBuf,
};

use seqlark_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Piece, SharedJournal, lock};

/// What the lead tells every process when a division begins.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Start {
    pub identity: String,
    /// The units that are done already.
    pub done: u64,
    /// Where the next piece's text goes, unless the output is a stream.
    pub place: Option<Place>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    /// Of the unfinished file, and the name that the user gave it.
    pub path: PathBuf,
    pub name: String,
    pub offset: u64,
}

pub struct Claim {
    #[cfg(feature = "mpi")]
    pub number: u64,
    pub first_unit: u64,
}

pub trait Link {
    /// Only the lead gives one.
    fn begin(&mut self, start: Option<Start>) -> Result<Start>;

    fn claim(&mut self, finished: Option<Piece>, units: u64) -> Result<Claim>;

    /// The lead's returns when every piece is in the output and the journal.
    fn end(&mut self, finished: Option<Piece>) -> Result<()>;

    fn gather(&mut self, message: Vec<u8>) -> Result<Vec<Vec<u8>>>;
}

pub struct Alone {
    journal: SharedJournal,
    next_unit: u64,
    output: Option<(File, String)>,
}

impl Alone {
    pub fn new(journal: SharedJournal) -> Self {
        Self { journal, next_unit: 0, output: None }
    }
}

impl Link for Alone {
    fn begin(&mut self, start: Option<Start>) -> Result<Start> {
        let start = start.unwrap_or_default();
        self.next_unit = start.done;
        if let Some(Place { path, name, offset }) = &start.place {
            let open = || -> io::Result<File> {
                let mut file = File::options().write(true).open(path)?;
                file.seek(SeekFrom::Start(*offset)).map(|_| file)
            };
            self.output = Some((open().map_err(|e| Error::from_write(&e, name))?, name.clone()));
        }
        Ok(start)
    }

    fn claim(&mut self, finished: Option<Piece>, units: u64) -> Result<Claim> {
        self.end(finished)?;
        self.next_unit += units;
        Ok(Claim {
            #[cfg(feature = "mpi")]
            number: 0,
            first_unit: self.next_unit - units,
        })
    }

    fn end(&mut self, finished: Option<Piece>) -> Result<()> {
        let Some(mut piece) = finished else { return Ok(()) };
        if let Some((file, name)) = &mut self.output {
            let written = piece.text.chunks().try_for_each(|chunk| file.write_all(&chunk?));
            written.map_err(|error| Error::from_write(&error, name))?;
        }
        lock(&self.journal).add(piece.receipt(), piece.notes.chunks())
    }

    fn gather(&mut self, message: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        Ok(vec![message])
    }
}
