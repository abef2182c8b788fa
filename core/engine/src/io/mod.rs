//! Bytes in and out. The shell supplies [`Storage`]; everything else here is portable.

mod bgzf;
mod chunks;
mod crc;
mod decompress;
mod files;
mod inflate;
mod input;
mod mapped;
mod memory;
mod output;
mod ranges;
pub mod scratch;
mod storage;
pub mod stored;

pub use bgzf::Span;
pub use chunks::{Chunk, ChunkReader};
pub use decompress::{Codec, from_zlib, from_zstd};
pub use files::Files;
pub use inflate::{Inflater, SLACK_BYTES};
pub use input::Input;
pub use mapped::MappedInput;
pub use memory::MemorySource;
pub use memory::MemoryStorage;
pub use output::{Encoding, Output, OutputSwitch};
pub use ranges::{FindStart, Start};
pub use scratch::{Scratch, ScratchReader};
pub use storage::{LocalFuture, Sink, Source, Spool, Storage};
