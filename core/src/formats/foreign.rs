//! Names the kinds of file that people often give by mistake, and that nothing here reads.

use crate::error::{Code, Error, Result};

const UNPACK: &str = "Unpack it first; only gzip is read as it is";
const FROM_READS: &str =
    "`samtools fasta` gives its sequences; genotypes and methylation must be called first";

/// `start` is of the content, inside any gzip.
pub fn refuse(start: &[u8]) -> Result<()> {
    let text = start.trim_ascii_start();
    let opens_with =
        |tag: &[u8]| text.get(..tag.len()).is_some_and(|t| t.eq_ignore_ascii_case(tag));
    let (kind, remedy) = match start {
        [b'B', b'A', b'M', 1, ..] => ("BAM, which holds aligned reads", FROM_READS),
        [b'C', b'R', b'A', b'M', 1..=4, ..] => ("CRAM, which holds aligned reads", FROM_READS),
        [b'@', b'H', b'D', b'\t', ..] | [b'@', b'S', b'Q', b'\t', ..] => {
            ("SAM, which holds aligned reads", FROM_READS)
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("UTF-16 text inside gzip", "Unpack it first"),
        [0x1f, 0x8b, ..] => ("gzip inside gzip", "Unpack it once"),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => ("compressed with bzip2", UNPACK),
        [0xfd, b'7', b'z', ..] => ("compressed with xz", UNPACK),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("compressed with zstd", UNPACK),
        [b'P', b'K', 3, 4, ..] => ("a zip archive or a workbook", "Unpack it, or save it as text"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("an Excel or Word document", "Save it as text"),
        _ if matches!(start.get(257..263), Some(b"ustar\0" | b"ustar ")) && start[99] == 0 => {
            ("a tar archive", UNPACK)
        }
        _ if opens_with(b"{\\rtf") => ("rich text", "Save it as plain text"),
        _ if opens_with(b"<!doctype html") || opens_with(b"<html") => {
            ("a web page", "A download may have failed; fetch the file again")
        }
        _ if opens_with(b"version https://git-lfs") => ("a Git LFS pointer", "Run `git lfs pull`"),
        _ => return Ok(()),
    };
    Err(Error::new(Code::UnsupportedFormat, format!("this is {kind}")).remedy(remedy))
}
