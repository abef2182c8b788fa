//! PLINK 1's `.bed`, with its `.bim` and `.fam`. The first allele of the `.bim` is taken as ALT.

use std::ops::Range;

use super::{Calls, Consumer, Content, Decoder, Header, Samples, Site, Visitor, record::Decoded};
use crate::{
    bits,
    engine::{Blocks, Engine, Kernel, Stage, Step},
    error::{Code, Error, Place, Result},
    formats::{foreign, lines::BYTE_ORDER_MARK, list::List, number::parse_integer},
    io::{ChunkReader, Input},
};

pub const MAGIC: [u8; 3] = [0x6c, 0x1b, 0x01];

const MAX_BIM_LINE_BYTES: usize = 16 << 20;

pub struct Bim {
    chunks: ChunkReader,
    /// A row and its offset, from which a later one can be found.
    known: (u64, u64),
    /// The first line decides, so that a later one that lacks a column is still a fault.
    has_centimorgans: bool,
}

/// Of a plain `.bed`. A last row that is cut counts, so that a range finds the fault.
pub fn rows(bed: &ChunkReader, samples: usize) -> u64 {
    bed.size().saturating_sub(MAGIC.len() as u64).div_ceil(samples.div_ceil(4) as u64).max(1)
}

/// Opens the `.bim`, and reads the samples from the `.fam`.
pub async fn open_companions(engine: &Engine<'_>, bed: &str) -> Result<(Bim, Header)> {
    let stem = bed.strip_suffix(".gz").unwrap_or(bed);
    let stem = stem.rsplit_once('.').map_or(stem, |(stem, _)| stem);
    let (bim, fam) = (format!("{stem}.bim"), format!("{stem}.fam"));
    let companion = |name: &str| {
        Input::open_if_present(engine.storage(), name)?.ok_or_else(|| {
            Error::new(Code::Read, format!("its companion {name} is missing"))
                .remedy("A PLINK .bed file needs the .bim and .fam of the same name")
        })
    };
    let mut variants = ChunkReader::new(companion(&bim)?).await?;
    let start = take_lines(&mut variants, &mut Vec::new(), 64).await?;
    foreign::refuse(&start).map_err(|error| error.in_file(&bim))?;
    let first_line = split_lines(&start).find(|line| !line.is_empty());
    if first_line.is_some_and(|line| line.contains(&b'\r')) {
        return Err(Error::bare_carriage_returns().in_file(&bim));
    }
    let has_centimorgans = first_line.is_none_or(|line| split_fields(line).count() != 5);
    companion(&fam)?;
    let sample = |(place, line): (Place, &str)| {
        let fault = || Error::malformed("the line has no sample ID").in_file(&fam).at(place);
        let mut columns = line.split_whitespace().map(str::to_owned);
        columns.next().zip(columns.next()).ok_or_else(fault)
    };
    let list = List::read(engine, &fam).await?;
    let is_comment = |line: &str| ["#FID", "##", "# "].iter().any(|start| line.starts_with(start));
    let lines = list.lines().filter(|(_, line)| !is_comment(line));
    let (families, samples) = lines.map(sample).collect::<Result<_>>()?;
    let header = Header { samples, families, contigs: Vec::new() };
    Ok((Bim { chunks: variants, known: (0, 0), has_centimorgans }, header))
}

pub async fn read<V: Visitor>(
    engine: &Engine<'_>,
    bed: &mut ChunkReader,
    Bim { chunks: bim, known, has_centimorgans }: &mut Bim,
    numbers: Range<u64>,
    decoder: Decoder<V>,
    mut consume: impl Consumer<V::Item>,
) -> Result<()> {
    let row_bytes = decoder.samples.in_file().div_ceil(4);
    let padding = 0xff_u8.unbounded_shl(2 * (decoder.samples.in_file() + 4 - 4 * row_bytes) as u32);
    let rows_wanted = (decoder.chunk_bytes(engine) / (4 * row_bytes + 64)).max(1);
    let (bim_name, has_centimorgans) = (bim.name().to_owned(), *has_centimorgans);
    if numbers.is_empty() {
        return Ok(());
    }
    // The last range goes on to the end of both files, which must come together.
    let is_last = bed.is_plain_file() && numbers.end >= rows(bed, decoder.samples.in_file());
    let (first, end) = (numbers.start, if is_last { u64::MAX } else { numbers.end });
    let source = Blocks::new(async move |outlet| {
        let (mut text, mut rows) = (skip_rows(bim, known, first).await?, Vec::new());
        if first > 0 {
            bed.skip_to(MAGIC.len() as u64 + first * row_bytes as u64);
        } else {
            bed.fill(&mut rows, MAGIC.len()).await?;
            rows.drain(..MAGIC.len().min(rows.len()));
        }
        let mut left = end - first;
        while left > 0 {
            let lines = take_lines(bim, &mut text, left.min(rows_wanted as u64) as usize).await?;
            if lines.is_empty() {
                let longer = bed.fill(&mut rows, 1).await?;
                return if longer { Err(mismatch("longer")) } else { Ok(()) };
            }
            let count = count_rows(&lines);
            left -= count;
            let length = count as usize * row_bytes;
            if !bed.fill(&mut rows, length).await? {
                return Err(mismatch("shorter"));
            }
            let later = rows.split_off(length);
            let rows = std::mem::replace(&mut rows, later);
            if rows.chunks(row_bytes).any(|row| row[row_bytes - 1] & padding != 0) {
                engine.warn("the .bed seems to have more samples than its .fam lists".into());
            }
            outlet.send(Block { lines, rows, fraction_read: bed.fraction_read() }).await;
        }
        Ok(())
    });
    let parser = Parser { decoder, bim_name, has_centimorgans, row_bytes, rows_wanted };
    let mut stage = Stage::new(engine, parser, source);
    let mut place = Some(Place::Record(first + 1));
    while let Some((records, fraction_read)) = stage.next().await? {
        if records.deliver(&mut place, fraction_read, &mut consume).await?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Goes to a row of the `.bim`, and gives what has been read past it.
async fn skip_rows(bim: &mut ChunkReader, known: &mut (u64, u64), row: u64) -> Result<Vec<u8>> {
    bim.rewind();
    match bim.is_plain_file() && known.0 <= row {
        true => bim.skip_to(known.1),
        false => *known = (0, 0),
    }
    let mut text = Vec::new();
    while known.0 < row {
        let lines = take_lines(bim, &mut text, (row - known.0).min(1 << 14) as usize).await?;
        if lines.is_empty() {
            return Err(mismatch("longer"));
        }
        *known = (known.0 + count_rows(&lines), known.1 + lines.len() as u64);
    }
    Ok(text)
}

fn count_rows(lines: &[u8]) -> u64 {
    split_lines(lines).filter(|line| !line.is_empty()).count() as u64
}

fn mismatch(how: &str) -> Error {
    Error::new(Code::Truncated, format!("the file is {how} than its .bim and .fam call for"))
        .remedy("Check that the three files are complete and belong together")
}

/// Removes up to `wanted` whole lines from `text`, which it refills. Empty at the end.
async fn take_lines(bim: &mut ChunkReader, text: &mut Vec<u8>, wanted: usize) -> Result<Vec<u8>> {
    let mut length = 32 * wanted;
    loop {
        let more = bim.fill(text, length).await?;
        let end = memchr::memchr_iter(b'\n', text).take(wanted).last().map(|end| end + 1);
        if let Some(end) = end.or((!more).then_some(text.len())) {
            return Ok(text.drain(..end).collect());
        }
        if text.len() > MAX_BIM_LINE_BYTES {
            return Err(Error::too_large("a line has over 16 MiB")
                .in_file(bim.name())
                .remedy("Check that it is the right file, and that its lines end in LF or CRLF"));
        }
        length = 2 * text.len();
    }
}

fn split_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    text.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::trim_ascii)
}

fn split_fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

struct Block {
    lines: Vec<u8>,
    rows: Vec<u8>,
    fraction_read: Option<f64>,
}

struct Parser<V> {
    decoder: Decoder<V>,
    bim_name: String,
    has_centimorgans: bool,
    row_bytes: usize,
    rows_wanted: usize,
}

impl<V: Visitor> Kernel for Parser<V> {
    type Block = Block;
    type Output = (Decoded<V::Item>, Option<f64>);

    const NAME: &'static str = "reading";

    fn block_bytes(&self) -> usize {
        self.rows_wanted * (3 * self.row_bytes + 256)
    }

    fn compute(&self, block: Block) -> Result<Step<Self>> {
        let mut records = self.decoder.start();
        let lines = split_lines(&block.lines).filter(|line| !line.is_empty());
        for (line, row) in lines.zip(block.rows.chunks(self.row_bytes)) {
            records.step(|records| {
                let parsed = parse_site(line, self.has_centimorgans);
                let (site, is_negative) = parsed.ok_or_else(|| {
                    let map = if self.has_centimorgans { "cM, " } else { "" };
                    let cause = format!("expected chromosome, ID, {map}position, and two alleles");
                    Error::malformed(cause)
                        .remedy("Mend the line, or write the files again with plink --make-bed")
                        .in_file(&self.bim_name)
                })?;
                if is_negative {
                    records.push(&site, Content::Skipped("at a negative position"));
                    return Ok(());
                }
                self.decoder.add(records, &site, |calls| {
                    decode(row, &self.decoder.samples, calls);
                    Ok(true)
                })
            });
        }
        Ok(Step::Done((records, block.fraction_read)))
    }
}

/// Also whether the position has a minus sign, which marks a variant to leave out.
fn parse_site(line: &[u8], has_centimorgans: bool) -> Option<(Site<'_>, bool)> {
    let mut fields = split_fields(line);
    let (contig, id) = (fields.next()?, fields.next()?);
    let centimorgans = match has_centimorgans {
        true => Some(str::from_utf8(fields.next()?).ok()?.parse::<f64>().ok()?),
        false => None,
    };
    let centimorgans = centimorgans.filter(|value| value.is_finite());
    let (signed, alternates, reference) = (fields.next()?, fields.next()?, fields.next()?);
    let negated = signed.strip_prefix(b"-");
    let position = parse_integer(negated.unwrap_or(signed))?;
    let site = Site { contig, position, id, reference, alternates, passed: true, centimorgans };
    (has_centimorgans || fields.next().is_none()).then_some((site, negated.is_some()))
}

/// Two bits a sample, low bit first: 00 two ALT, 10 missing, 01 heterozygous, 11 two REF.
fn decode(row: &[u8], samples: &Samples, calls: &mut Calls) {
    calls.reset(2, 0);
    let words = calls.words();
    for word in 0..words {
        let codes = if samples.is_all() {
            let (bytes, mut padded) = (&row[16 * word..], [0; 16]);
            padded[..bytes.len().min(16)].copy_from_slice(&bytes[..bytes.len().min(16)]);
            u128::from_le_bytes(padded)
        } else {
            let columns = samples.columns()[64 * word..].iter().take(64).rev();
            columns.fold(0, |codes, c| codes << 2 | u128::from(row[c / 4] >> (c % 4 * 2) & 3))
        };
        let (low, high) = (even_bits(codes), even_bits(codes >> 1));
        let present = bits::word_mask(calls.samples, word);
        let (missing, heterozygous) = (low & !high & present, high & !low & present);
        calls.called[word] = present & !missing;
        calls.called[words + word] = present & !missing;
        calls.counted[word] = present & !low;
        calls.counted[words + word] = present & !low & !high;
        calls.incomplete[word] = missing;
        calls.mixed[word] = heterozygous;
        calls.unphased[word] = heterozygous;
    }
}

fn even_bits(value: u128) -> u64 {
    let pack = |half: u64| {
        let mut bits = half & 0x5555_5555_5555_5555;
        bits = (bits | bits >> 1) & 0x3333_3333_3333_3333;
        bits = (bits | bits >> 2) & 0x0f0f_0f0f_0f0f_0f0f;
        bits = (bits | bits >> 4) & 0x00ff_00ff_00ff_00ff;
        bits = (bits | bits >> 8) & 0x0000_ffff_0000_ffff;
        (bits | bits >> 16) & 0xffff_ffff
    };
    pack(value as u64) | pack((value >> 64) as u64) << 32
}
