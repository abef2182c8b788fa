//! What one piece of a job has given, until it has its place.

use std::{
    io::{self, Read, Seek, Write},
    ops::Range,
    path::Path,
};

use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

const CHUNK_BYTES: u64 = 4 << 20;

pub struct Piece {
    /// Its place among the pieces that this run has claimed of the division.
    #[cfg(feature = "mpi")]
    pub number: u64,
    pub units: Range<u64>,
    /// Its part of the main output.
    pub text: Parcel,
    pub notes: Parcel,
}

/// Bytes in memory, or past a bound in scratch space.
pub struct Parcel {
    bytes: SpooledTempFile,
    length: u64,
    checksum: crc32fast::Hasher,
}

/// A length and a CRC-32.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seal {
    pub length: u64,
    checksum: u32,
}

/// Says that a piece's text is in the output.
#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub units: Range<u64>,
    pub text: Seal,
    pub notes: Seal,
}

impl Piece {
    pub fn receipt(&self) -> Receipt {
        Receipt { units: self.units.clone(), text: self.text.seal(), notes: self.notes.seal() }
    }
}

impl Parcel {
    pub fn new(most_held: usize, scratch_folder: &Path) -> Self {
        let bytes = SpooledTempFile::new_in(most_held, scratch_folder);
        Self { bytes, length: 0, checksum: crc32fast::Hasher::new() }
    }

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len() as u64;
        self.checksum.update(bytes);
        self.bytes.write_all(bytes).map_err(in_scratch_space)
    }

    pub fn seal(&self) -> Seal {
        Seal { length: self.length, checksum: self.checksum.clone().finalize() }
    }

    /// Frees its memory.
    #[cfg(feature = "mpi")]
    pub fn put_aside(&mut self) -> io::Result<()> {
        self.bytes.roll().map_err(in_scratch_space)
    }

    pub fn chunks(&mut self) -> impl Iterator<Item = io::Result<Vec<u8>>> {
        (0..self.length).step_by(CHUNK_BYTES as usize).map(|start| {
            let mut chunk = vec![0; CHUNK_BYTES.min(self.length - start) as usize];
            self.bytes.seek(io::SeekFrom::Start(start))?;
            self.bytes.read_exact(&mut chunk).map(|()| chunk).map_err(in_scratch_space)
        })
    }
}

impl Seal {
    /// Whether the next bytes are those that were sealed.
    pub fn fits(self, reader: impl Read) -> bool {
        let (mut reader, mut buffer) = (reader.take(self.length), vec![0; 1 << 16]);
        let mut checksum = crc32fast::Hasher::new();
        while let Ok(count @ 1..) = reader.read(&mut buffer) {
            checksum.update(&buffer[..count]);
        }
        reader.limit() == 0 && checksum.finalize() == self.checksum
    }
}

fn in_scratch_space(error: io::Error) -> io::Error {
    io::Error::other(format!("{error}, in the scratch space of --tmp-dir"))
}
