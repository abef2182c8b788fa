//! Bytes in and out. The shell supplies [`Storage`]; everything else here is portable.

mod bgzf;
mod chunks;
mod inflate;
mod input;
mod memory;
mod output;

use std::{future::Future, io, pin::Pin};

pub(crate) use bgzf::Span;
pub(crate) use chunks::{Chunk, ChunkReader};
pub(crate) use input::Input;
pub use memory::MemoryStorage;
pub(crate) use output::{Encoding, Output};

/// A future that stays on the driver's thread, as JavaScript promises must.
pub type LocalFuture<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// An input: a file, a blob or a pipe.
pub trait Source {
    /// The size in bytes, or `None` for a stream, which is only read in order.
    fn size(&self) -> Option<u64>;

    /// Reads `length` bytes at `offset`, or fewer at the end.
    fn read(&mut self, offset: u64, length: usize) -> LocalFuture<'_, io::Result<Vec<u8>>>;
}

/// An output. One that is dropped without [`Sink::commit`] should leave nothing behind.
pub trait Sink: io::Write {
    /// Makes the complete output visible under its name.
    fn commit(self: Box<Self>) -> io::Result<()>;
}

/// Finds inputs and makes outputs by the names that the options hold.
pub trait Storage {
    /// Opens an input. An absent one gives [`io::ErrorKind::NotFound`].
    fn open(&self, name: &str) -> io::Result<Box<dyn Source>>;

    /// Starts the output of this name, or the standard output.
    fn create(&self, name: Option<&str>) -> io::Result<Box<dyn Sink>>;
}
