//! Reads files and pipes for the core.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    path::PathBuf,
    rc::Rc,
};

use seqlark_core::{LocalFuture, Source};

/// Keeps the open inputs within the system's limit, however many samples are read side by side.
pub struct Descriptors {
    /// Each input that stays open holds a clone.
    in_use: Rc<()>,
    limit: u64,
}

impl Descriptors {
    /// Half of the limit is left for outputs, scratch space, pipes, MPI and GPU drivers.
    pub fn new(max_open_files: u64) -> Self {
        Self { in_use: Rc::default(), limit: max_open_files / 2 }
    }

    pub fn source(&self, path: &str, file: File) -> io::Result<Box<dyn Source>> {
        if Rc::strong_count(&self.in_use) as u64 > self.limit {
            return Ok(Box::new(ClosedFile { path: path.into(), metadata: file.metadata()? }));
        }
        Ok(Box::new(OpenFile { _slot: Some(Rc::clone(&self.in_use)), ..OpenFile::new(file)? }))
    }
}

pub struct OpenFile {
    file: File,
    size: u64,
    _slot: Option<Rc<()>>,
}

impl OpenFile {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { size: file.metadata()?.len(), file, _slot: None })
    }
}

impl Source for OpenFile {
    fn size(&self) -> Option<u64> {
        Some(self.size)
    }

    fn read(&mut self, offset: u64, length: usize) -> LocalFuture<'_, io::Result<Vec<u8>>> {
        Box::pin(async move { read_at(&self.file, offset, length) })
    }

    #[allow(unsafe_code)]
    fn map(&self) -> Option<Box<dyn AsRef<[u8]> + Send>> {
        // SAFETY: the file must not change while it is mapped. Only stored files are mapped, and
        // seqlark replaces those by renaming, which leaves a mapping whole.
        Some(Box::new(unsafe { memmap2::Mmap::map(&self.file) }.ok()?))
    }
}

/// A file that is opened anew for each read.
struct ClosedFile {
    path: PathBuf,
    metadata: Metadata,
}

impl Source for ClosedFile {
    fn size(&self) -> Option<u64> {
        Some(self.metadata.len())
    }

    fn read(&mut self, offset: u64, length: usize) -> LocalFuture<'_, io::Result<Vec<u8>>> {
        Box::pin(async move {
            let file = File::open(&self.path)?;
            let stamp = |of: &Metadata| (of.len(), of.modified().ok());
            if stamp(&file.metadata()?) != stamp(&self.metadata) {
                return Err(io::Error::other("it was changed during the run"));
            }
            read_at(&file, offset, length)
        })
    }
}

pub struct Stream<R>(pub R);

impl<R: Read> Source for Stream<R> {
    fn size(&self) -> Option<u64> {
        None
    }

    fn read(&mut self, _: u64, length: usize) -> LocalFuture<'_, io::Result<Vec<u8>>> {
        Box::pin(async move { read_up_to(&mut self.0, length) })
    }
}

fn read_at(mut file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(offset))?;
    read_up_to(file, length)
}

fn read_up_to(reader: impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    reader.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
