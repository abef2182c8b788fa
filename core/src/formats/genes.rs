//! Genes with their exons and transcription starts, from GFF3, GTF or BED.

use std::{collections::HashMap, ops::Range};

use percent_encoding::percent_decode;

use super::{
    intervals::{Interval, bed_cells, is_bed_header, position},
    lines::LineFile,
    methylation::Strand,
    names::tidy,
};
use crate::{
    engine::Engine,
    error::{Code, Error, Result},
};

const TEXT_BYTES: usize = 1 << 20;
/// What a gene or transcript takes with its names, and what an exon takes.
const FEATURE_BYTES: usize = 400;
const EXON_BYTES: usize = 32;
/// A deeper chain of parents is a loop.
const MAX_DEPTH: usize = 8;

#[derive(Clone)]
pub struct Gene {
    pub name: String,
    pub place: Interval,
    pub strand: Option<Strand>,
    /// The exons of all its transcripts, sorted and merged.
    pub exons: Vec<Range<u64>>,
    /// The first base of each transcript.
    pub transcription_starts: Vec<u64>,
}

/// A gene or a transcript. Its children may come before it, and so before it has a place.
#[derive(Default)]
struct Feature {
    name: String,
    place: Option<Interval>,
    strand: Option<Strand>,
    parent: Option<usize>,
    exons: Vec<Range<u64>>,
    /// They stand in for exons where a file has none, as for bacteria.
    coding: Vec<Range<u64>>,
}

#[derive(Default)]
struct Reader {
    features: Vec<Feature>,
    numbers: HashMap<Vec<u8>, usize>,
    exon_count: usize,
    /// GFF3 may end with the sequences.
    is_in_fasta: bool,
}

pub async fn read_genes(engine: &Engine<'_>, name: &str) -> Result<Vec<Gene>> {
    let (mut file, mut reader) = (LineFile::open(engine, name).await?, Reader::default());
    while !reader.is_in_fasta
        && let Some(text) = file.next(TEXT_BYTES).await?
    {
        text.parse(name, |number, line| reader.add_line(number, line))?;
        let bytes = FEATURE_BYTES as u64 * reader.features.len() as u64
            + EXON_BYTES as u64 * reader.exon_count as u64;
        engine.check_resident(bytes, "the genes", "Give fewer transcripts")?;
        engine.set_progress("reading the genes", file.fraction_read());
        engine.checkpoint().await?;
    }
    let genes = reader.into_genes();
    if genes.is_empty() {
        let error = Error::new(Code::UnsupportedFormat, "the file has no genes").in_file(name);
        return Err(error.remedy("Give --genes a GFF3, GTF or BED file"));
    }
    Ok(genes)
}

fn strand(cell: &[u8]) -> Option<Strand> {
    match cell {
        b"+" => Some(Strand::Plus),
        b"-" => Some(Strand::Minus),
        _ => None,
    }
}

/// The value of `key=value` in GFF3, or of `key "value"` in GTF.
fn attribute<'a>(attributes: &'a [u8], key: &str) -> Option<&'a [u8]> {
    attributes.split(|&byte| byte == b';').find_map(|pair| {
        let [b'=' | b' ', value @ ..] = pair.trim_ascii().strip_prefix(key.as_bytes())? else {
            return None;
        };
        let bare = value.strip_prefix(b"\"").and_then(|value| value.strip_suffix(b"\""));
        Some(bare.unwrap_or(value)).filter(|value| !value.is_empty())
    })
}

fn name_among(attributes: &[u8], keys: &[&str]) -> String {
    let name = keys.iter().find_map(|key| attribute(attributes, key)).unwrap_or_default();
    tidy(&percent_decode(name).decode_utf8_lossy())
}

impl Reader {
    fn add_line(&mut self, number: u64, line: &[u8]) -> Result<()> {
        self.is_in_fasta |= line.starts_with(b"##FASTA") || line.starts_with(b">");
        if self.is_in_fasta || line.starts_with(b"#") {
            return Ok(());
        }
        let cells = bed_cells(line);
        match cells[..] {
            [contig, _, kind, start, end, _, sign, _, attributes, ..]
                if position(kind).is_err() && !is_bed_header(0, line) =>
            {
                let [start, end] = [position(start)?, position(end)?];
                if start == 0 || start > end {
                    let error = Error::malformed("the start is 0, or after the end");
                    return Err(error.remedy("Correct the line"));
                }
                let contig = String::from_utf8_lossy(contig).into_owned();
                let place = Interval { contig, span: start - 1..end };
                match attributes.starts_with(b"gene_id ") || !attributes.contains(&b'=') {
                    true => self.add_gtf(kind, place, strand(sign), attributes),
                    false => self.add_gff(kind, place, strand(sign), attributes),
                }
                Ok(())
            }
            _ if is_bed_header(number, line) => Ok(()),
            _ => self.add_bed(&cells),
        }
    }

    /// An ID may be used again on another contig, as in the pseudoautosomal regions.
    fn number_of(&mut self, place: &Interval, id: &[&[u8]]) -> usize {
        let key = [place.contig.as_bytes(), &id.join(&b'\t')].join(&b'\t');
        *self.numbers.entry(key).or_insert_with(|| {
            self.features.push(Feature::default());
            self.features.len() - 1
        })
    }

    fn add_part(&mut self, number: usize, kind: &[u8], span: &Range<u64>) {
        let feature = &mut self.features[number];
        match kind {
            b"exon" => feature.exons.push(span.clone()),
            b"CDS" if feature.exons.is_empty() => feature.coding.push(span.clone()),
            _ => return,
        }
        self.exon_count += 1;
    }

    /// A GTF need not have lines for genes and transcripts, so every line widens both.
    fn add_gtf(&mut self, kind: &[u8], place: Interval, strand: Option<Strand>, attributes: &[u8]) {
        let Some(id) = attribute(attributes, "gene_id") else { return };
        let gene = self.number_of(&place, &[id]);
        if self.features[gene].place.is_none() {
            self.features[gene].name = name_among(attributes, &["gene_name", "gene", "gene_id"]);
        }
        self.features[gene].widen(&place, strand);
        let transcript = attribute(attributes, "transcript_id").map(|transcript| {
            let number = self.number_of(&place, &[id, transcript]);
            self.features[number].parent = Some(gene);
            self.features[number].widen(&place, strand);
            number
        });
        self.add_part(transcript.unwrap_or(gene), kind, &place.span);
    }

    fn add_gff(&mut self, kind: &[u8], place: Interval, strand: Option<Strand>, attributes: &[u8]) {
        let parents = attribute(attributes, "Parent").into_iter();
        let parents = parents.flat_map(|list| list.split(|&byte| byte == b','));
        let parents = Vec::from_iter(parents.map(|id| self.number_of(&place, &[id])));
        parents.iter().for_each(|&parent| self.add_part(parent, kind, &place.span));
        let is_transcribed = ["gene", "RNA", "transcript", "gene_segment"]
            .iter()
            .any(|ending| kind.ends_with(ending.as_bytes()));
        if !(is_transcribed || kind == b"CDS" && parents.is_empty()) {
            return;
        }
        let unnamed = self.features.len().to_le_bytes();
        let number = self.number_of(&place, &[attribute(attributes, "ID").unwrap_or(&unnamed)]);
        if parents.is_empty() {
            let keys = ["gene_name", "Name", "gene", "locus_tag", "gene_id", "ID"];
            self.features[number].name = name_among(attributes, &keys);
            self.add_part(number, kind, &place.span);
        }
        self.features[number].parent = parents.first().copied();
        self.features[number].widen(&place, strand);
    }

    fn add_bed(&mut self, cells: &[&[u8]]) -> Result<()> {
        let place = Interval::of_bed(cells)?;
        let name = cells.get(3).filter(|name| **name != b".");
        let name = name.map(|name| tidy(&String::from_utf8_lossy(name))).unwrap_or_default();
        let list = |column: usize| {
            let items = cells.get(column)?.split(|&byte| byte == b',');
            let numbers = items.filter(|item| !item.is_empty()).map(position);
            numbers.collect::<Result<Vec<_>>>().ok()
        };
        // Further columns of other kinds are no blocks.
        let blocks = list(10).zip(list(11)).filter(|(_, starts)| starts.first() == Some(&0));
        let blocks = blocks.into_iter().flat_map(|(sizes, starts)| sizes.into_iter().zip(starts));
        let origin = place.span.start;
        let exons = Vec::from_iter(blocks.map(|(size, at)| origin + at..origin + at + size));
        self.exon_count += exons.len();
        let strand = cells.get(5).and_then(|sign| strand(sign));
        self.features.push(Feature {
            name,
            place: Some(place),
            strand,
            exons,
            ..Feature::default()
        });
        Ok(())
    }

    fn into_genes(self) -> Vec<Gene> {
        let features = self.features;
        let parent_of = |&number: &usize| {
            features[number].parent.filter(|&parent| features[parent].place.is_some())
        };
        let gene_of = |(number, feature): (usize, &Feature)| {
            let place = feature.place.clone().filter(|_| parent_of(&number).is_none())?;
            let Interval { contig, span } = &place;
            let name = match feature.name.is_empty() {
                true => format!("{contig}:{}-{}", span.start + 1, span.end),
                false => feature.name.clone(),
            };
            let (exons, transcription_starts) = (Vec::new(), Vec::new());
            Some(Gene { name, place, strand: feature.strand, exons, transcription_starts })
        };
        let mut genes = Vec::from_iter(features.iter().enumerate().map(gene_of));
        for (number, feature) in features.iter().enumerate() {
            let root = std::iter::successors(Some(number), parent_of).take(MAX_DEPTH).last();
            let Some(gene) = root.and_then(|root| genes[root].as_mut()) else { continue };
            let parts = if feature.exons.is_empty() { &feature.coding } else { &feature.exons };
            gene.exons.extend(parts.iter().cloned());
            let start = feature.place.as_ref().zip(feature.strand).map(|(place, strand)| {
                if strand == Strand::Plus { place.span.start } else { place.span.end.max(1) - 1 }
            });
            gene.transcription_starts.extend(start);
        }
        let mut genes = Vec::from_iter(genes.into_iter().flatten());
        for Gene { exons, .. } in &mut genes {
            exons.sort_by_key(|exon| exon.start);
            exons.dedup_by(|next, kept| {
                let overlaps = next.start <= kept.end;
                kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
                overlaps
            });
        }
        genes
    }
}

impl Feature {
    fn widen(&mut self, more: &Interval, strand: Option<Strand>) {
        let span = &mut self.place.get_or_insert_with(|| more.clone()).span;
        *span = span.start.min(more.span.start)..span.end.max(more.span.end);
        self.strand = strand;
    }
}
