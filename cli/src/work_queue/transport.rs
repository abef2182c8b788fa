//! How a run's processes claim partitions and write them to the output.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    path::PathBuf,
};

use seqlark_core::{Error, Result, shell::Recipients};
use serde::{Deserialize, Serialize};

use super::{
    PartitionOutput,
    journal::{SharedJournal, lock},
};

/// What the coordinator tells every process when a map begins.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MapStart {
    pub identity: String,
    /// The units that are done already.
    pub done: u64,
    /// Where the next partition's text goes, unless the output is a stream.
    pub output: Option<OutputOffset>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OutputOffset {
    /// The unfinished file.
    pub path: PathBuf,
    /// The output's name as the user gave it.
    pub name: String,
    pub offset: u64,
}

pub struct Claim {
    #[cfg(feature = "mpi")]
    pub number: u64,
    pub first_unit: u64,
}

pub trait Transport {
    /// Only the coordinator passes a start, and every process gets that one.
    fn begin(&mut self, start: Option<MapStart>) -> Result<MapStart>;

    fn claim(&mut self, finished: Option<PartitionOutput>, units: u64) -> Result<Claim>;

    /// On the coordinator this returns when every partition is in the output and the journal.
    fn end(&mut self, finished: Option<PartitionOutput>) -> Result<()>;

    fn gather(&mut self, to: Recipients, message: Vec<u8>) -> Result<Vec<Vec<u8>>>;

    fn exchange(&mut self, parts: (Vec<usize>, Vec<u8>)) -> Result<(Vec<usize>, Vec<u8>)>;
}

pub struct SingleProcess {
    journal: SharedJournal,
    next_unit: u64,
    output: Option<(File, String)>,
}

impl SingleProcess {
    pub fn new(journal: SharedJournal) -> Self {
        Self { journal, next_unit: 0, output: None }
    }
}

impl Transport for SingleProcess {
    fn begin(&mut self, start: Option<MapStart>) -> Result<MapStart> {
        let start = start.unwrap_or_default();
        self.next_unit = start.done;
        if let Some(OutputOffset { path, name, offset }) = &start.output {
            let open = || -> io::Result<File> {
                let mut file = File::options().write(true).open(path)?;
                file.seek(SeekFrom::Start(*offset)).map(|_| file)
            };
            self.output = Some((open().map_err(|e| Error::from_write(&e, name))?, name.clone()));
        }
        Ok(start)
    }

    fn claim(&mut self, finished: Option<PartitionOutput>, units: u64) -> Result<Claim> {
        self.end(finished)?;
        self.next_unit += units;
        Ok(Claim {
            #[cfg(feature = "mpi")]
            number: 0,
            first_unit: self.next_unit - units,
        })
    }

    fn end(&mut self, finished: Option<PartitionOutput>) -> Result<()> {
        let Some(mut partition) = finished else { return Ok(()) };
        if let Some((file, name)) = &mut self.output {
            let written = partition.text.chunks().try_for_each(|chunk| file.write_all(&chunk?));
            written.map_err(|error| Error::from_write(&error, name))?;
        }
        lock(&self.journal).add(partition.record(), partition.messages.chunks())
    }

    fn gather(&mut self, _: Recipients, message: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        Ok(vec![message])
    }

    fn exchange(&mut self, parts: (Vec<usize>, Vec<u8>)) -> Result<(Vec<usize>, Vec<u8>)> {
        Ok(parts)
    }
}
