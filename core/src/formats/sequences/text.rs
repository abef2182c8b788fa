//! Turns whole FASTA or FASTQ records into letter codes, checking every character.

use super::{JOINER, Omitted, Records, StringsBuilder, letters::code};
use crate::{
    error::{Error, Place, Result, quoted},
    formats::lines::{BYTE_ORDER_MARK, Lines},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Fasta,
    Fastq,
}

/// A piece of a file that starts with a record and ends with one.
pub struct Text {
    pub(super) bytes: Vec<u8>,
    pub(super) format: Format,
    pub(super) first_line: u64,
}

#[derive(Default)]
struct Builder {
    titles: StringsBuilder,
    sequences: StringsBuilder,
    qualities: Option<StringsBuilder>,
    omitted: Omitted,
    is_verbatim: bool,
}

impl Text {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn parse(&self) -> Result<Records> {
        self.parse_keeping(false)
    }

    pub fn parse_keeping(&self, qualities: bool) -> Result<Records> {
        self.build(Builder { qualities: qualities.then(Default::default), ..Default::default() })
    }

    /// With the letters and gaps as they are written, and with the empty records.
    pub fn parse_verbatim(&self) -> Result<Records> {
        self.build(Builder { is_verbatim: true, ..Default::default() })
    }

    fn build(&self, mut builder: Builder) -> Result<Records> {
        builder.sequences.bytes.reserve(self.bytes.len());
        let mut number = self.first_line - 1;
        let lines = Lines { rest: &self.bytes }.inspect(|_| number += 1);
        let parsed = match self.format {
            Format::Fasta => builder.read_fasta(lines),
            Format::Fastq => builder.read_fastq(lines),
        };
        parsed.map_err(|error| error.at(Place::Line(number)))?;
        let Builder { titles, sequences, qualities, omitted, .. } = builder;
        let qualities = qualities.unwrap_or_default().finish();
        Ok(Records { titles: titles.finish(), sequences: sequences.finish(), qualities, omitted })
    }
}

impl Builder {
    fn read_fasta<'a>(&mut self, lines: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let mut title = None;
        for line in lines {
            // Files that were joined may each have brought a byte-order mark.
            let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
            match line.trim_ascii_start() {
                [b'>', next @ ..] => title.replace(next).into_iter().for_each(|t| self.end(t)),
                [] | [b';', ..] => {}
                letters => self.push(letters)?,
            }
        }
        title.into_iter().for_each(|title| self.end(title));
        Ok(())
    }

    fn read_fastq<'a>(&mut self, mut lines: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let misshapen = |what: &str| {
            Error::malformed(what)
                .remedy("A FASTQ record is four lines: @name, bases, +, qualities")
        };
        while let Some(first) = lines.find(|line| !line.trim_ascii().is_empty()) {
            let first = first.strip_prefix(BYTE_ORDER_MARK).unwrap_or(first);
            let title = first.strip_prefix(b"@").ok_or_else(|| misshapen("@ was expected"))?;
            let cut = || Error::truncated("the last record is cut short");
            let letters = lines.next().ok_or_else(cut)?.trim_ascii();
            self.push(letters)?;
            if !lines.next().ok_or_else(cut)?.starts_with(b"+") {
                return Err(misshapen("+ was expected"));
            }
            let qualities = lines.next().unwrap_or_default().trim_ascii();
            if qualities.len() != letters.len() {
                return Err(misshapen("the qualities are not as many as the bases"));
            }
            if let Some(kept) = &mut self.qualities
                && !self.sequences.open_string().is_empty()
            {
                if !qualities.iter().all(u8::is_ascii_graphic) {
                    return Err(misshapen("a quality is not a character from ! to ~"));
                }
                let is_base = |letter: u8| letter.is_ascii_alphabetic() || letter == b'*';
                let of_bases =
                    letters.iter().zip(qualities).filter(|(letter, _)| is_base(**letter));
                kept.bytes.extend(of_bases.map(|(_, quality)| quality));
                kept.end_string();
            }
            self.end(title);
        }
        Ok(())
    }

    fn push(&mut self, line: &[u8]) -> Result<()> {
        let letters = &mut self.sequences.bytes;
        // Without an early exit, both loops are vectorised.
        if line.iter().fold(true, |all, byte| all & byte.is_ascii_alphabetic()) {
            let kept_bits = if self.is_verbatim { u8::MAX } else { 31 };
            letters.extend(line.iter().map(|byte| byte & kept_bits));
            return Ok(());
        }
        for (place, &byte) in line.iter().enumerate() {
            match byte {
                b'A'..=b'Z' | b'a'..=b'z' | b'*' | b'-' | b'.' if self.is_verbatim => {
                    letters.push(byte);
                }
                b'A'..=b'Z' | b'a'..=b'z' | b'*' => letters.push(code(byte)),
                b'-' | b'.' => self.omitted.gap_characters += 1,
                // Sequences copied from GenBank entries are spaced and numbered.
                b' ' | b'\t' | b'0'..=b'9' => {}
                _ => {
                    let cause = format!("{} is not a sequence's letters", quoted(&line[place..]));
                    let remedy = "Remove it, or start a line with > if a record begins there";
                    return Err(Error::malformed(cause).remedy(remedy));
                }
            }
        }
        Ok(())
    }

    fn end(&mut self, title: &[u8]) {
        if self.sequences.open_string().is_empty() && !self.is_verbatim {
            self.omitted.empty_records += 1;
            return;
        }
        self.sequences.end_string();
        // A tab in a title would add a column to a table.
        let (mut parts, bytes) = (0, &mut self.titles.bytes);
        let is_joiner = |&byte: &u8| byte == JOINER && !self.is_verbatim;
        for part in title.split(is_joiner) {
            let spaced = part.iter().map(|&byte| if byte.is_ascii_control() { b' ' } else { byte });
            if let part @ [_, ..] = spaced.collect::<Vec<_>>().trim_ascii() {
                bytes.extend((parts > 0).then_some(JOINER));
                bytes.extend_from_slice(part);
                parts += 1;
            }
        }
        if parts == 0 {
            bytes.extend_from_slice(b"unnamed");
        }
        self.titles.end_string();
    }
}
