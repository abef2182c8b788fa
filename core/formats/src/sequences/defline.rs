//! The parts of a record's title.
//!
//! NCBI's nr joins the *deflines* of identical sequences with Ctrl-A. A BLAST database or a map of
//! taxa knows more of a defline than its text. Those facts follow it, each after a line feed, which
//! no title from a text file can hold.

use crate::number::parse_integer;

pub(super) const DEFLINE_SEPARATOR: u8 = 1;
const FIELD_SEPARATOR: u8 = b'\n';
/// A BLAST database that was made without `-parse_seqids` numbers its records under this name.
const ORDINAL_PREFIX: &[u8] = b"gnl|BL_ORD_ID|";

/// A field that is not known is empty.
#[derive(Clone, Copy, Default)]
pub struct Defline<'a> {
    /// The ID and the description, as FASTA has them.
    pub title: &'a [u8],
    /// They have semicolons between them.
    pub taxids: &'a [u8],
    /// All of NCBI's identifiers in their long form, as in `gi|123|ref|NP_000001.1|`.
    pub seq_id: &'a [u8],
    pub accession: &'a [u8],
    pub version: &'a [u8],
}

pub fn deflines(title: &[u8]) -> impl Iterator<Item = Defline<'_>> + Clone {
    title.split(|&byte| byte == DEFLINE_SEPARATOR).map(|defline| {
        let mut fields = defline.split(|&byte| byte == FIELD_SEPARATOR);
        let [title, taxids, seq_id, accession, version] =
            std::array::from_fn(|_| fields.next().unwrap_or_default());
        Defline { title, taxids, seq_id, accession, version }
    })
}

/// The titles that are joined in a record's title. Most have one.
pub fn titles(title: &[u8]) -> impl Iterator<Item = &[u8]> {
    deflines(title).map(|defline| defline.title)
}

/// A title's first word.
pub fn id(title: &[u8]) -> &[u8] {
    let is_end = |byte: &u8| matches!(*byte, b' ' | DEFLINE_SEPARATOR | FIELD_SEPARATOR);
    &title[..title.iter().position(is_end).unwrap_or(title.len())]
}

impl<'a> Defline<'a> {
    pub fn first(title: &'a [u8]) -> Self {
        match memchr::memchr2(DEFLINE_SEPARATOR, FIELD_SEPARATOR, title) {
            Some(_) => deflines(title).next().unwrap_or_default(),
            None => Self { title, ..Self::default() },
        }
    }

    /// Appends it to a record's title.
    pub fn push_to(self, out: &mut Vec<u8>, is_first: bool) {
        let fields = [self.taxids, self.seq_id, self.accession, self.version];
        let used = fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
        out.extend((!is_first).then_some(DEFLINE_SEPARATOR));
        out.extend_from_slice(self.title);
        for field in &fields[..used] {
            out.push(FIELD_SEPARATOR);
            out.extend_from_slice(field);
        }
    }

    pub fn id(self) -> &'a [u8] {
        id(self.title)
    }

    pub fn description(self) -> &'a [u8] {
        self.title[self.id().len()..].trim_ascii_start()
    }

    /// Whether its ID was taken apart into an accession and a version.
    pub fn is_parsed(self) -> bool {
        !self.seq_id.is_empty() && !self.seq_id.starts_with(ORDINAL_PREFIX)
    }

    pub fn accession_or_id(self) -> &'a [u8] {
        if self.is_parsed() { self.accession } else { self.id() }
    }

    pub fn versioned_accession(self) -> Vec<u8> {
        let point: &[u8] = if self.version.is_empty() { b"" } else { b"." };
        [self.accession_or_id(), point, self.version].concat()
    }

    pub fn gi(self) -> Option<&'a [u8]> {
        self.seq_id.strip_prefix(b"gi|")?.split(|&byte| byte == b'|').next()
    }

    pub fn taxids(self) -> impl Iterator<Item = u32> + Clone + 'a {
        self.taxids
            .split(|&byte| byte == b';')
            .filter_map(|text| parse_integer(text)?.try_into().ok())
    }
}

/// The distinct taxa of all a record's deflines, in ascending order.
pub fn taxids(title: &[u8]) -> Vec<u32> {
    let mut all = Vec::from_iter(deflines(title).flat_map(Defline::taxids));
    all.sort_unstable();
    all.dedup();
    all
}
