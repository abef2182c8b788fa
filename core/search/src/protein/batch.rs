//! This stage turns query text into what the filters need: translations, masks and thresholds.

use std::{collections::HashMap, ops::Range, sync::Arc};

use bytes::Bytes;
use seqlark_engine::{
    Kernel, Step,
    error::{Error, Result, quoted},
};
use seqlark_formats::{
    number::grouped,
    sequences::{self, Alphabet, RecordText, Records, Strings, StringsBuilder},
};

use super::{
    Composition, Method, Settings,
    bias::Biases,
    kmers::Kmers,
    proteins::{self, Proteins},
    query::Query,
    seeds::Seeds,
    seg,
    spaced::SpacedWords,
};
use crate::{Program, SHORT_QUERY, top_hits::TopHits, wrong_alphabet};

/// As in BLAST, an alignment is made again under a fitted matrix if its E-value is within this factor of the limit.
const REALIGNED_EVALUE_FACTOR: f64 = 5.0;

/// BLAST extends a gapless segment with gaps if lambda times its score is worth this many bits.
pub const GAP_TRIGGER_BITS: f64 = 18.8;
/// The like floor for the estimate from a band of diagonals.
const BAND_BITS: f64 = 24.0;

/// This limits a query protein, or a stretch of a frame without stops.
const MAX_QUERY_LENGTH: usize = 1_000_000;

/// These queries go through the database together, and are written together.
pub struct Batch {
    pub proteins: Proteins,
    /// These are the same sequences, with X for what SEG masks.
    pub masked: Strings,
    pub queries: Vec<Query>,
    pub groups: Vec<Group>,
    /// The batch starts and ends at these shares of the file.
    pub progress: Option<[f64; 2]>,
}

/// One block filters these sequences. A long translated query makes several groups.
pub struct Group {
    pub sequences: Range<usize>,
    pub lookup: Lookup,
}

pub enum Lookup {
    None,
    SpacedWords(Box<SpacedWords>),
    Seeds(Box<Seeds>),
    Kmers(Box<Kmers>),
}

pub struct Prepare {
    pub settings: Arc<Settings>,
    pub file: String,
    pub group_letters: usize,
}

impl Kernel for Prepare {
    type Block = (RecordText, Option<[f64; 2]>);
    type Output = Batch;
    const NAME: &'static str = "queries";

    fn block_bytes(&self) -> usize {
        2 * self.settings.method.bytes_per_letter() as usize * self.group_letters
    }

    fn compute(&self, (text, progress): Self::Block) -> Result<Step<Self>> {
        let batch = text.parse().and_then(|records| self.batch(records, progress));
        batch.map(Step::Done).map_err(|error| error.in_file(&self.file))
    }
}

impl Prepare {
    fn batch(&self, records: Records, progress: Option<[f64; 2]>) -> Result<Batch> {
        let proteins = self.proteins(records)?;
        let masked =
            if self.settings.seg { mask(&proteins.sequences) } else { proteins.sequences.clone() };
        let biases = (self.settings.composition == Composition::Local)
            .then(|| Biases::new(&self.settings.scoring).of_all(&masked));
        let mut by_length = HashMap::new();
        let query = |index: usize| {
            let lengths = [proteins.record_length(index), proteins.whole_length(index)];
            let alike = by_length.entry(lengths).or_insert_with(|| self.query(lengths));
            Query {
                bias_bytes: biases.as_ref().map_or(Bytes::new(), |biases| biases.shared(index)),
                top_hits: self.top_hits(),
                ..*alike
            }
        };
        let queries = (0..proteins.len()).map(query).collect();
        let mut batch = Batch { proteins, masked, queries, groups: Vec::new(), progress };
        let (mut start, mut letters) = (0, 0);
        for end in 1..=batch.queries.len() {
            letters += batch.masked.get(end - 1).len();
            if letters >= self.group_letters || end == batch.queries.len() {
                batch.groups.push(self.group(&batch, start..end));
                (start, letters) = (end, 0);
            }
        }
        if batch.groups.is_empty() {
            // Queries too short to translate are still written, as having no hits.
            batch.groups.push(self.group(&batch, 0..0));
        }
        Ok(batch)
    }

    fn proteins(&self, records: Records) -> Result<Proteins> {
        let records = Arc::new(records);
        let name = |record: usize| quoted(sequences::id(records.titles.get(record)));
        let translation = self.settings.query_translation.as_ref();
        let alphabet = if translation.is_some() { Alphabet::Nucleotide } else { Alphabet::Protein };
        if let Some(record) = records.sequences.iter().position(|s| alphabet.rules_out(s)) {
            return Err(wrong_alphabet(&name(record), &self.settings.program.name(), alphabet));
        }
        let proteins = match translation {
            Some(translation) => {
                let cuts = proteins::cuts(&records, usize::MAX).pop().unwrap_or_default();
                Proteins::translate(Arc::clone(&records), &cuts, translation)
            }
            None => Proteins::of(Arc::clone(&records)),
        };
        if let Some(index) = proteins.sequences.iter().position(|s| s.len() > MAX_QUERY_LENGTH) {
            let cause =
                format!("it has over {} residues in a row", grouped(MAX_QUERY_LENGTH as u64));
            let error = Error::too_large(cause).about(name(proteins.record(index)));
            return Err(error.remedy("Split it"));
        }
        Ok(proteins)
    }

    /// The thresholds depend only on the lengths of the record and of its protein or frame.
    fn query(&self, [record_length, whole_length]: [usize; 2]) -> Query {
        let evalue = self.settings.evalue.of(record_length);
        let realigns = self.settings.adjuster.is_some();
        let first_evalue = if realigns { REALIGNED_EVALUE_FACTOR * evalue } else { evalue };
        let statistics = self.settings.statistics(whole_length);
        let cutoff = statistics.usual_cutoff(first_evalue);
        // At BLAST's usual E-value of 10, lower thresholds would pass most pairs, only to realign chance hits.
        let floor =
            |bits| cutoff.min(if realigns { self.settings.scoring.gapless_score(bits) } else { 0 });
        // A window of a translation is several times as long as a protein, and so reaches more by chance.
        let band_percent = if self.settings.subject_translation.is_some() { 122 } else { 100 };
        Query {
            evalue,
            first_evalue,
            cutoff,
            gapless_cap: (cutoff * 55 / 100).max(floor(GAP_TRIGGER_BITS)),
            band_cap: (cutoff * 7 / 10).max(floor(BAND_BITS) * band_percent / 100),
            min_score: statistics.min_cutoff(first_evalue),
            is_short: record_length < SHORT_QUERY,
            top_hits: self.top_hits(),
            bias_bytes: Bytes::new(),
        }
    }

    /// A translated subject's ranking depends on its other frames too, and a fitted matrix may raise a score.
    fn top_hits(&self) -> TopHits {
        let Settings { program, adjuster, selection, .. } = &*self.settings;
        TopHits::new(Some(*selection).filter(|_| *program == Program::Blastp && adjuster.is_none()))
    }

    fn group(&self, batch: &Batch, sequences: Range<usize>) -> Group {
        let letters: Vec<_> = sequences.clone().map(|index| batch.masked.get(index)).collect();
        let (scoring, queries) = (&self.settings.scoring, &batch.queries[sequences.clone()]);
        let lookup = match self.settings.method {
            Method::SpacedWords => {
                Lookup::SpacedWords(Box::new(SpacedWords::new(scoring, &letters, queries)))
            }
            Method::Seeds(rule) => {
                Lookup::Seeds(Box::new(Seeds::new(rule, scoring, &letters, queries)))
            }
            Method::Kmers(rule) => Lookup::Kmers(Box::new(Kmers::new(rule, &letters))),
            Method::Gapless | Method::Exhaustive => Lookup::None,
        };
        Group { sequences, lookup }
    }
}

fn mask(sequences: &Strings) -> Strings {
    let mut masked = StringsBuilder::default();
    for sequence in sequences.iter() {
        masked.bytes.extend(seg::QUERIES.masked(sequence));
        masked.end_string();
    }
    masked.finish()
}
