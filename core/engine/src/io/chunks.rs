//! Cuts a plain, UTF-16 or compressed input into chunks. BGZF chunks stay compressed, for the workers.

use std::{collections::VecDeque, mem, ops::Range};

use noodles::bgzf::VirtualPosition;

use super::{
    Codec, Files, Input, Source,
    bgzf::{self, Span, no_end_marker},
    crc::crc32,
    decompress,
    inflate::{Inflater, SLACK_BYTES},
};
use crate::error::{Error, Result};

const READ_BYTES: usize = 256 << 10;
const MAX_DECODED_BYTES: usize = 16 << 20;

/// A place in the content: an offset, or in BGZF a virtual position.
pub(super) type ContentOffset = u64;

/// A piece of an input's content, which may start and end anywhere.
pub enum Chunk {
    Plain(Vec<u8>),
    Bgzf { blocks: Vec<u8>, wanted: Range<usize> },
}

impl Chunk {
    /// Shows the content to `consume` in pieces that stay in the cache. It gets the bytes that it
    /// has not consumed yet and how many of them it has seen before, and returns how many it
    /// consumes. What is left at the end is returned.
    pub fn scan(self, mut consume: impl FnMut(&[u8], usize) -> usize) -> Result<Vec<u8>> {
        let (blocks, wanted) = match self {
            Self::Plain(mut bytes) => {
                return Ok(match consume(&bytes, 0) {
                    0 => bytes,
                    consumed => bytes.split_off(consumed),
                });
            }
            Self::Bgzf { blocks, wanted } => (blocks, wanted),
        };
        let mut inflater = Inflater::default();
        let (mut window, mut held) = (Vec::new(), 0);
        let (mut rest, mut offset) = (&blocks[..], 0);
        while let Some(length) = bgzf::block_length(rest) {
            let block = bgzf::Block::new(rest.get(..length).ok_or_else(bgzf::damaged)?)?;
            rest = &rest[length..];
            let size = block.inflated_length;
            window.resize(window.len().max(held + size + SLACK_BYTES), 0);
            let room = &mut window[held..held + size + SLACK_BYTES];
            if inflater.inflate(block.deflated, room) != Some(size)
                || crc32(&room[..size]) != block.checksum
            {
                return Err(bgzf::damaged());
            }
            let end = wanted.end.saturating_sub(offset).min(size);
            let start = wanted.start.saturating_sub(offset).min(end);
            offset += size;
            if start > 0 {
                room.copy_within(start..end, 0);
            }
            let filled = held + end - start;
            let consumed = consume(&window[..filled], held);
            if consumed > 0 {
                window.copy_within(consumed..filled, 0);
            }
            held = filled - consumed;
        }
        window.truncate(held);
        Ok(window)
    }

    /// The length of the content, once inflated.
    pub fn len(&self) -> usize {
        match self {
            Self::Plain(bytes) => bytes.len(),
            Self::Bgzf { wanted, .. } => wanted.len(),
        }
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        self.scan(|_, _| 0)
    }
}

enum Compression {
    None,
    /// The function reads a code unit in the file's byte order.
    Utf16(fn([u8; 2]) -> u16),
    Stream(Box<decompress::Decoder>),
    Bgzf {
        at_end_marker: bool,
    },
}

impl Compression {
    fn stream(codec: Codec, input: &Input) -> Self {
        Self::Stream(Box::new(decompress::Decoder::new(codec, &input.budget)))
    }

    async fn of(input: &mut Input) -> Result<Self> {
        let start = input.read(bgzf::HEADER_BYTES).await?;
        if let Some(codec) = Codec::of_name(input.name()).filter(|_| start.len() < 2) {
            return Err(codec.cut_short());
        }
        match start[..] {
            [0xff, 0xfe, ..] => return Ok(Self::Utf16(u16::from_le_bytes)),
            [0xfe, 0xff, ..] => return Ok(Self::Utf16(u16::from_be_bytes)),
            _ => {}
        }
        if bgzf::block_length(&start).is_none() {
            return Ok(Codec::of(&start).map_or(Self::None, |codec| Self::stream(codec, input)));
        }
        // This is checked now, since a region may never reach the end, and a scan may take an hour.
        let Some(size) = input.size() else { return Ok(Self::Bgzf { at_end_marker: false }) };
        let mut last = async |bytes: usize| {
            input.seek(size.saturating_sub(bytes as u64));
            input.read(bytes).await
        };
        if last(bgzf::END_MARKER.len()).await? == bgzf::END_MARKER {
            Ok(Self::Bgzf { at_end_marker: false })
        } else if bgzf::ends_in_plain_gzip(&last(2 * bgzf::MAX_BLOCK_BYTES).await?) {
            Ok(Self::stream(Codec::Gzip, input))
        } else {
            Err(no_end_marker())
        }
    }
}

pub struct ChunkReader {
    pub(super) input: Input,
    compression: Compression,
    /// Bytes of the file that are read but not yet used, from `used` on.
    raw: Vec<u8>,
    used: usize,
    /// The size of a read follows that of the chunks, which is small where many files are open.
    read_ahead: usize,
    /// Content that was handed back, which comes before the next chunk.
    unread: Vec<u8>,
    /// What is left to read, if an index chose it.
    spans: Option<VecDeque<Span>>,
    /// In a file that is read in ranges, the offsets of all its records and of those in the current range.
    pub(super) divided: Option<Range<ContentOffset>>,
    pub(super) selected: Option<Range<ContentOffset>>,
}

impl ChunkReader {
    pub async fn open(storage: &Files<'_>, name: &str) -> Result<Self> {
        Self::new(Input::open(storage, name)?).await
    }

    pub async fn new(mut input: Input) -> Result<Self> {
        let compression = Compression::of(&mut input).await.map_err(|e| e.in_file(input.name()))?;
        let mut reader = Self { compression, ..Self::plain(input) };
        reader.rewind();
        Ok(reader)
    }

    /// From now on reads this plain content, under the same name.
    pub fn replace_content(&mut self, content: Box<dyn Source>) {
        *self = Self::plain(Input::new(self.name(), content, self.input.budget.clone()));
    }

    fn plain(input: Input) -> Self {
        let (raw, unread, spans, divided, selected) = Default::default();
        Self {
            input,
            compression: Compression::None,
            raw,
            used: 0,
            read_ahead: READ_BYTES,
            unread,
            spans,
            divided,
            selected,
        }
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// The file's size, or 0 for a stream.
    pub fn size(&self) -> u64 {
        self.input.size().unwrap_or(0)
    }

    /// Whether [`Self::select`] can be used.
    pub fn is_indexable(&self) -> bool {
        matches!(self.compression, Compression::Bgzf { .. }) && self.input.size().is_some()
    }

    /// Whether it has a size and is not compressed.
    pub fn is_plain_file(&self) -> bool {
        matches!(self.compression, Compression::None) && self.input.size().is_some()
    }

    /// Whether the file can be read only once.
    pub fn is_stream(&self) -> bool {
        self.input.size().is_none()
    }

    /// The share of the file before the cursor, unless it is a stream.
    pub fn fraction_read(&self) -> Option<f64> {
        Some(self.offset() as f64 / self.input.size()?.max(1) as f64)
    }

    pub fn rewind(&mut self) {
        self.seek(0);
        self.unread.clear();
        (self.spans, self.selected) = (None, None);
        if let Compression::Stream(decoder) = &mut self.compression {
            decoder.restart();
        }
    }

    /// Whether a BGZF file's content ends exactly at this position. It moves the cursor.
    pub async fn ends_at(&mut self, end: VirtualPosition) -> Result<bool> {
        let left = self.input.size().and_then(|size| size.checked_sub(end.compressed()));
        let Some(left) = left.filter(|&left| left <= 2 * bgzf::MAX_BLOCK_BYTES as u64) else {
            return Ok(false);
        };
        self.seek(end.compressed());
        let blocks = self.input.read(left as usize).await?;
        let is_aligned = blocks.is_empty() || bgzf::block_length(&blocks).is_some();
        let content = Chunk::Bgzf { blocks, wanted: 0..usize::MAX }.into_bytes();
        Ok(is_aligned && content.is_ok_and(|bytes| bytes.len() == usize::from(end.uncompressed())))
    }

    /// Stops keeping a stream's bytes. It cannot be rewound after this.
    pub fn stop_recording(&mut self) {
        self.input.stop_recording();
    }

    /// A stream is refused if more than this is read before [`Self::stop_recording`].
    pub fn limit_recording(&mut self, bytes: u64) {
        self.input.limit_recording(bytes);
    }

    /// From now on, reads only these spans, which must ascend.
    pub fn select(&mut self, spans: Vec<Span>) {
        self.rewind();
        self.spans = Some(spans.into());
    }

    pub(super) fn select_marks(&mut self, offsets: Range<ContentOffset>) {
        if self.is_indexable() {
            self.select(Vec::from_iter(
                (!offsets.is_empty()).then(|| offsets.start.into()..offsets.end.into()),
            ));
        } else {
            self.rewind();
            self.seek(offsets.start);
        }
        self.selected = Some(offsets);
    }

    /// From now on, reads a plain file from this offset.
    pub fn skip_to(&mut self, offset: u64) {
        self.select_marks(offset..u64::MAX);
    }

    /// The offsets that [`Self::narrow`] chose.
    pub fn selected(&self) -> Option<Range<u64>> {
        self.selected.clone()
    }

    /// Reads these bytes of a plain file, and no others. It moves the cursor.
    pub async fn read_range(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        let length = range.end.checked_sub(range.start).filter(|_| range.end <= self.size());
        let length = length.and_then(|length| usize::try_from(length).ok());
        let cut = || Error::truncated("the file is cut short").in_file(self.input.name());
        let length = length.ok_or_else(cut)?;
        self.seek(range.start);
        self.input.read(length).await
    }

    /// Hands content back, to be read again next.
    pub fn unread(&mut self, mut bytes: Vec<u8>) {
        bytes.append(&mut self.unread);
        self.unread = bytes;
    }

    /// The next chunk, with about `target` bytes of content.
    pub async fn next(&mut self, target: usize) -> Result<Option<Chunk>> {
        if !self.unread.is_empty() {
            return Ok(Some(Chunk::Plain(mem::take(&mut self.unread))));
        }
        self.read_ahead = target.clamp(bgzf::MAX_BLOCK_BYTES, READ_BYTES);
        let chunk = match self.compression {
            Compression::None => {
                let left = self.selected.as_ref().map_or(u64::MAX, |span| span.end - self.offset());
                self.input.read(left.min(target as u64) as usize).await.map(plain_chunk)
            }
            Compression::Utf16(unit) => self.decode_utf16(unit, target).await.map(plain_chunk),
            Compression::Stream(_) => self.decompress(target).await.map(plain_chunk),
            Compression::Bgzf { .. } => self.gather_blocks(target).await,
        };
        chunk.map_err(|error| error.in_file(self.name()))
    }

    /// Appends content to `bytes` until they number `length`; false if the input ends first.
    /// This inflates on the driver, so it is for headers and small files.
    pub async fn fill(&mut self, bytes: &mut Vec<u8>, length: usize) -> Result<bool> {
        while bytes.len() < length {
            let target = (length - bytes.len()).clamp(1 << 12, 1 << 24);
            let Some(chunk) = self.next(target).await? else { return Ok(false) };
            bytes.extend(chunk.into_bytes().map_err(|error| error.in_file(self.name()))?);
        }
        Ok(true)
    }

    fn offset(&self) -> u64 {
        self.input.position() - (self.raw.len() - self.used) as u64
    }

    pub(super) fn seek(&mut self, offset: u64) {
        self.input.seek(offset);
        self.raw.clear();
        self.used = 0;
    }

    /// The unused bytes of the file: at least `length`, unless it ends first.
    async fn peek(&mut self, length: usize) -> Result<&[u8]> {
        if self.raw.len() - self.used < length {
            self.raw.drain(..self.used);
            self.used = 0;
            let ahead = if self.spans.is_some() { bgzf::MAX_BLOCK_BYTES } else { self.read_ahead };
            self.raw.extend(self.input.read(ahead.max(length)).await?);
        }
        Ok(&self.raw[self.used..])
    }

    async fn decode_utf16(&mut self, unit: fn([u8; 2]) -> u16, target: usize) -> Result<Vec<u8>> {
        let mark = if self.input.position() == 0 { 2 } else { 0 };
        let mut bytes = self.input.read(2 * target + 8).await?;
        // A surrogate pair must stay in one chunk.
        if bytes.last_chunk().is_some_and(|&last| (0xd800..0xdc00).contains(&unit(last))) {
            bytes.extend(self.input.read(2).await?);
        }
        let (units, odd) = bytes.get(mark..).unwrap_or_default().as_chunks();
        let text = String::from_utf16(&Vec::from_iter(units.iter().copied().map(unit))).ok();
        let text = text.filter(|_| odd.is_empty()).map(String::into_bytes);
        text.ok_or_else(|| Error::corrupt("the UTF-16 text is damaged or cut short"))
    }

    async fn decompress(&mut self, target: usize) -> Result<Vec<u8>> {
        let (mut content, mut filled) = (vec![0; target.clamp(1, MAX_DECODED_BYTES)], 0);
        while filled < content.len()
            && let Compression::Stream(decoder) = &self.compression
        {
            self.peek(decoder.input_needed()).await?;
            let Compression::Stream(decoder) = &mut self.compression else { break };
            let Some(step) = decoder.decode(&self.raw[self.used..], &mut content[filled..])? else {
                break;
            };
            self.used += step.consumed;
            filled += step.produced;
        }
        content.truncate(filled);
        Ok(content)
    }

    async fn gather_blocks(&mut self, target: usize) -> Result<Option<Chunk>> {
        let span = match &mut self.spans {
            Some(spans) if spans.is_empty() => return Ok(None),
            Some(spans) => spans.pop_front(),
            None => None,
        };
        let mut wanted = 0..0;
        if let Some(span) = &span {
            wanted.start = span.start.uncompressed().into();
            if span.start.compressed() != self.offset() {
                self.seek(span.start.compressed());
            }
        }
        let mut blocks = Vec::new();
        while wanted.end < target {
            let ending = span.as_ref().filter(|span| self.offset() >= span.end.compressed());
            let last_bytes = ending.map(|span| usize::from(span.end.uncompressed()));
            if last_bytes == Some(0) {
                return Ok(Some(Chunk::Bgzf { blocks, wanted }));
            }
            if span.is_none() && bgzf::is_plain_gzip(self.peek(bgzf::HEADER_BYTES).await?) {
                self.compression = Compression::stream(Codec::Gzip, &self.input);
                return Ok(Some(Chunk::Bgzf { blocks, wanted }));
            }
            let Some(size) = self.append_block(&mut blocks).await? else {
                return Ok((!blocks.is_empty()).then_some(Chunk::Bgzf { blocks, wanted }));
            };
            wanted.end += last_bytes.unwrap_or(size);
            if last_bytes.is_some() {
                return Ok(Some(Chunk::Bgzf { blocks, wanted }));
            }
        }
        let resume = (self.offset(), 0).try_into().map_err(|_| bgzf::damaged())?;
        if let (Some(span), Some(spans)) = (span, &mut self.spans) {
            spans.push_front(resume..span.end);
        }
        Ok(Some(Chunk::Bgzf { blocks, wanted }))
    }

    /// Copies the next block and returns its inflated length, or `None` at the end of the file.
    async fn append_block(&mut self, blocks: &mut Vec<u8>) -> Result<Option<usize>> {
        let header = self.peek(bgzf::HEADER_BYTES).await?;
        let (available, length) = (header.len(), bgzf::block_length(header));
        let length = match length {
            Some(length) => length,
            None if available < bgzf::HEADER_BYTES => {
                let ended = matches!(self.compression, Compression::Bgzf { at_end_marker: true });
                let complete = ended && available == 0 && self.spans.is_none();
                return if complete { Ok(None) } else { Err(no_end_marker()) };
            }
            None if bgzf::is_plain_gzip(header) => {
                let error = Error::malformed("the file mixes BGZF with plain gzip");
                return Err(error.remedy("Unpack it, and compress all of it with bgzip"));
            }
            None => return Err(bgzf::damaged()),
        };
        let block = self.peek(length).await?.get(..length).ok_or_else(no_end_marker)?;
        let size = bgzf::Block::new(block)?.inflated_length;
        blocks.extend_from_slice(block);
        self.used += length;
        self.compression = Compression::Bgzf { at_end_marker: size == 0 };
        Ok(Some(size))
    }
}

fn plain_chunk(bytes: Vec<u8>) -> Option<Chunk> {
    (!bytes.is_empty()).then_some(Chunk::Plain(bytes))
}
