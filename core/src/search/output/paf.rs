//! PAF, with the tags of [`sam`], and the CIGAR in `cg`.

use super::sam::{self, Placed};
use crate::{formats::sequences::id, search::ranking::Hit};

pub fn write(out: &mut Vec<u8>, title: &[u8], hits: &[Hit]) {
    for Placed { hit, alignment, is_alone, quality } in sam::placed(hits) {
        let [query, subject] = [&alignment.query, &alignment.subject].map(|span| {
            format!("\t{}\t{}\t{}\t", span.record_length, span.covered().start, span.covered().end)
        });
        let strand = if alignment.subject.frame < 0 { b"-\t" } else { b"+\t" };
        out.extend(
            [id(title), query.as_bytes(), strand, id(&hit.title), subject.as_bytes()].concat(),
        );
        let (matches, columns) = (alignment.identities, alignment.path.columns());
        out.extend(
            format!("{matches}\t{columns}\t{quality}\ttp:A:{}", if is_alone { 'P' } else { 'S' })
                .bytes(),
        );
        sam::push_tags(out, alignment);
        out.extend(b"\tcg:Z:");
        sam::push_cigar(out, alignment);
        out.push(b'\n');
    }
}

/// In the form that minimap2 gives such a query.
pub fn write_unaligned(out: &mut Vec<u8>, title: &[u8], length: usize) {
    out.extend(
        [id(title), format!("\t{length}\t0\t0\t*\t*\t0\t0\t0\t0\t0\t0\n").as_bytes()].concat(),
    );
}
