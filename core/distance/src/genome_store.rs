//! Stores the genomes to compare. Their letters wait in scratch space until they are needed.

use std::ops::Range;

use bytes::Bytes;
use seqlark_engine::{
    Blocks, Engine, Reporter,
    error::{Error, Result, quoted},
    io::{Files, Scratch, ScratchReader},
};
use seqlark_formats::{
    names::{first_repeat, shorten_titles},
    number::{counted, grouped},
    sequences::{Alphabet, Inputs, Per, RecordText, letters::code},
};
use seqlark_homology::Settings;

use super::{Method, Molecule, Strands, compact, sort::Word};

const BLOCK_BYTES: usize = 1 << 20;
/// This many letters at a record's start decide its alphabet.
const SAMPLE_LETTERS: usize = 2000;
/// A pair's rows, on both strands, must be under 2^32.
const MAX_LETTERS: u64 = (1 << 30) - 1;
const NAMES_SHOWN: usize = 5;

pub struct GenomeStore {
    scratch: ScratchReader,
    pub genomes: Vec<Genome>,
    pub molecule: Molecule,
    pub strands: u64,
    pub has_gaps: bool,
    pub per: Per,
}

pub struct Genome {
    name: String,
    /// The records are stored in this range. `lengths` has the letters and the stored bytes of
    /// each.
    place: Range<u64>,
    lengths: Vec<[u32; 2]>,
    /// These count the usable letters, and the records that have any.
    pub letters: u64,
    pub records: u64,
}

/// This genome has been read back from scratch space.
pub struct LoadedGenome {
    pub genome: usize,
    pub letters: u64,
    bytes: Vec<u8>,
    lengths: Vec<[u32; 2]>,
}

pub struct EncodedRecord {
    bytes: Vec<u8>,
    length: u32,
    counts: LetterCounts,
}

/// Each array has a record's value if it is DNA, and if it is protein.
#[derive(Clone, Copy)]
struct LetterCounts {
    has_gaps: bool,
    letters: [u32; 2],
    is_ruled_out: [bool; 2],
    looks_like: Molecule,
}

pub struct GenomeStoreBuilder<'e> {
    scratch: Scratch<'e>,
    genomes: Vec<Genome>,
    /// There is one for each record, in the order of the genomes.
    letter_counts: Vec<LetterCounts>,
}

#[inline(always)]
fn is_base(letter: u8) -> bool {
    let code = letter & 31;
    b"ACGTU".iter().fold(false, |is_one, base| is_one | (code == base & 31))
}

fn is_gap(letter: u8) -> bool {
    (letter == b'-') | (letter == b'.')
}

/// Runs of X would make two proteins look alike, as runs of N would two genomes.
fn is_no_residue(letter: u8) -> bool {
    is_gap(letter) | (letter | 32 == b'x')
}

impl EncodedRecord {
    pub fn new(text: &[u8]) -> Self {
        Self {
            bytes: compact::encode(text),
            length: text.len() as u32,
            counts: LetterCounts::of(text),
        }
    }
}

fn texts(mut bytes: &[u8], lengths: &[[u32; 2]]) -> Vec<Vec<u8>> {
    lengths.iter().map(|&[letters, _]| compact::decode(&mut bytes, letters as usize)).collect()
}

impl LoadedGenome {
    /// Returns the records in upper case, with their gaps.
    pub fn texts(&self) -> Vec<Vec<u8>> {
        texts(&self.bytes, &self.lengths)
    }

    /// Returns the records as codes, without gaps. None is empty.
    pub fn records(&self) -> Vec<Bytes> {
        let codes = |mut text: Vec<u8>| {
            if memchr::memchr2(b'-', b'.', &text).is_some() {
                text.retain(|&letter| !is_gap(letter));
            }
            text.iter_mut().for_each(|letter| *letter = code(*letter));
            Bytes::from(text)
        };
        self.texts().into_iter().map(codes).filter(|codes| !codes.is_empty()).collect()
    }
}

impl LetterCounts {
    fn of(text: &[u8]) -> Self {
        // The sums are bytes, so that the loops are vectorised.
        let (mut bases, mut no_residues) = (0, 0);
        for run in text.chunks(128) {
            bases += u32::from(run.iter().map(|&letter| u8::from(is_base(letter))).sum::<u8>());
            no_residues +=
                u32::from(run.iter().map(|&letter| u8::from(is_no_residue(letter))).sum::<u8>());
        }
        let letters = text.iter().filter(|&&letter| !is_gap(letter));
        let sample: Vec<_> = letters.take(SAMPLE_LETTERS).map(|&letter| code(letter)).collect();
        let is_dna = Alphabet::of(&sample) == Alphabet::Nucleotide;
        Self {
            has_gaps: no_residues > 0 && memchr::memchr2(b'-', b'.', text).is_some(),
            letters: [bases, text.len() as u32 - no_residues],
            is_ruled_out: [Alphabet::Nucleotide, Alphabet::Protein].map(|a| a.rules_out(&sample)),
            looks_like: if is_dna { Molecule::Dna } else { Molecule::Protein },
        }
    }
}

impl Molecule {
    fn noun(self) -> &'static str {
        ["DNA", "protein"][self as usize]
    }

    /// Encodes the usable letters. Codes ascend in alphabetical order.
    fn encode(self, text: &[u8]) -> Vec<u8> {
        if self == Self::Protein {
            return text
                .iter()
                .filter(|&&letter| !is_no_residue(letter))
                .map(|&letter| code(letter))
                .collect();
        }
        let base =
            |letter: &u8| b"CGT".iter().map(|&base| u8::from(letter & 31 >= base & 31)).sum::<u8>();
        let mut codes = Vec::with_capacity(text.len());
        for run in text.chunks(1024) {
            match run.iter().fold(true, |all, &letter| all & is_base(letter)) {
                true => codes.extend(run.iter().map(base)),
                false => codes.extend(run.iter().filter(|&&letter| is_base(letter)).map(base)),
            }
        }
        codes
    }
}

impl<'e> GenomeStoreBuilder<'e> {
    pub fn new(files: &'e Files<'e>) -> Self {
        Self { scratch: files.scratch(), genomes: Vec::new(), letter_counts: Vec::new() }
    }

    pub fn start_genome(&mut self, name: &str) {
        let (name, end) = (
            name.replace(char::is_control, " "),
            self.genomes.last().map_or(0, |last| last.place.end),
        );
        self.genomes.push(Genome {
            name,
            place: end..end,
            lengths: Vec::new(),
            letters: 0,
            records: 0,
        });
    }

    /// Adds a record to the last genome.
    pub fn push(&mut self, EncodedRecord { bytes, length, counts }: EncodedRecord) -> Result<()> {
        let genome = self.genomes.last_mut().expect("a genome is started first");
        genome.place.end = self.scratch.push(&bytes)?.end;
        genome.lengths.push([length, bytes.len() as u32]);
        self.letter_counts.push(counts);
        Ok(())
    }

    /// This keeps genomes that have no usable letters.
    pub fn finish(self, reporter: &Reporter<'_>, method: Method) -> Result<GenomeStore> {
        let Self { scratch, mut genomes, letter_counts } = self;
        let votes = |molecule| -> u64 {
            let voters = letter_counts.iter().filter(|counts| counts.looks_like == molecule);
            voters.map(|counts| u64::from(counts.letters[Molecule::Protein as usize])).sum()
        };
        let is_dna = votes(Molecule::Dna) >= votes(Molecule::Protein);
        let molecule =
            method.molecule.unwrap_or(if is_dna { Molecule::Dna } else { Molecule::Protein });
        let strands = match (molecule, method.strands) {
            (Molecule::Protein, Some(Strands::Both)) => {
                let error =
                    Error::usage("the sequences are taken for protein, which has one strand");
                return Err(error.remedy("Leave out --strands, or give --alphabet dna"));
            }
            (Molecule::Protein, _) | (_, Some(Strands::Forward)) => 1,
            (Molecule::Dna, _) => 2,
        };
        let has_gaps = letter_counts.iter().any(|counts| counts.has_gaps);
        let (mut letter_counts, mut removed) = (letter_counts.iter(), 0);
        for genome in &mut genomes {
            for counts in letter_counts.by_ref().take(genome.lengths.len()) {
                if method.molecule.is_none() && counts.is_ruled_out[molecule as usize] {
                    let (name, noun) = (quoted(&genome.name), molecule.noun());
                    let cause = format!("{name} has a sequence that is not {noun}, as most are");
                    return Err(Error::malformed(cause).remedy("Leave it out, or give --alphabet"));
                }
                let letters = counts.letters[molecule as usize];
                genome.letters += u64::from(letters);
                genome.records += u64::from(letters > 0);
            }
            let written: u64 = genome.lengths.iter().map(|&[letters, _]| u64::from(letters)).sum();
            removed += written - genome.letters;
            if written > MAX_LETTERS {
                let cause =
                    format!("{} has over {} letters", quoted(&genome.name), grouped(MAX_LETTERS));
                return Err(Error::too_large(cause).remedy("Compare it by sketches, as mash does"));
            }
        }
        reporter.report().results.insert("removedLetters", removed.into());
        if removed > 0 {
            let kind = ["N, another ambiguous base or a gap", "X or a gap"][molecule as usize];
            reporter.note(format!(
                "The sequences have {kind} at {}. Such a position counts as neither a match nor a difference",
                counted(removed, "position")
            ));
        }
        Ok(GenomeStore {
            scratch: scratch.finish()?,
            genomes,
            molecule,
            strands,
            has_gaps,
            per: Per::Record,
        })
    }
}

impl GenomeStore {
    /// Fails unless there are two genomes or more, with distinct names.
    pub async fn read(engine: &Engine<'_>, mut inputs: Inputs, method: Method) -> Result<Self> {
        let (per, files) = (method.per.unwrap_or(inputs.usual_per()), inputs.files.clone());
        let (count, file_names) =
            (files.len(), (per == Per::File).then(|| inputs.genome_names()).transpose()?);
        let texts = Blocks::new(async move |sender| {
            for number in 0..count {
                let mut file = inputs.open(&engine.files, number).await?;
                while let Some(text) =
                    file.next(&engine.files, engine.budget.scaled(BLOCK_BYTES)).await?
                {
                    let done =
                        file.fraction_read().map(|part| (number as f64 + part) / count as f64);
                    engine.reporter.set_progress("reading", done);
                    sender.send((number, file.name().to_owned(), text)).await;
                }
            }
            Ok(())
        });
        let parse = |(number, name, text): (usize, String, RecordText)| {
            let records = text.parse_verbatim().map_err(|error| error.in_file(&name))?;
            Ok((
                number,
                Vec::from_iter(records.sequences.iter().map(EncodedRecord::new)),
                records.titles,
            ))
        };
        let mut stage = engine.stage("parse", 8 * BLOCK_BYTES, texts, parse);
        let (mut builder, mut records_per_file) =
            (GenomeStoreBuilder::new(&engine.files), vec![0; count]);
        while let Some((number, records, titles)) = stage.next().await? {
            for (title, record) in titles.iter().zip(records) {
                match &file_names {
                    None => builder.start_genome(&String::from_utf8_lossy(title)),
                    Some(names) if records_per_file[number] == 0 => {
                        builder.start_genome(&names[number])
                    }
                    Some(_) => {}
                }
                builder.push(record)?;
                records_per_file[number] += 1;
            }
            let held = 300 * builder.genomes.len() as u64 + 40 * builder.letter_counts.len() as u64;
            engine.budget.check(held, "the records' names and lengths", "Give fewer records")?;
        }
        let empty_files = files.iter().zip(&records_per_file).filter(|(_, records)| **records == 0);
        warn_of_empty(&engine.reporter, "file", empty_files.map(|(name, _)| name).collect());
        if per == Per::Record {
            shorten_titles(builder.genomes.iter_mut().map(|genome| &mut genome.name));
        }
        let mut store = Self { per, ..builder.finish(&engine.reporter, method)? };
        store.leave_out_empty(&engine.reporter, per);
        store.check_names(per, count > 1 && records_per_file.iter().any(|&records| records > 1))?;
        Ok(store)
    }

    fn leave_out_empty(&mut self, reporter: &Reporter<'_>, per: Per) {
        let (all, used) = self.genomes.iter().fold((0, 0), |(all, used), genome| {
            (all + genome.lengths.len() as u64, used + genome.records)
        });
        reporter.report().records.count(used, all - used, "empty");
        let empty: Vec<_> = self.genomes.extract_if(.., |genome| genome.letters == 0).collect();
        let noun = if per == Per::File { "file" } else { "record" };
        warn_of_empty(reporter, noun, empty.iter().map(|genome| &genome.name).collect());
    }

    fn check_names(&self, per: Per, has_contigs: bool) -> Result<()> {
        let names = self.names();
        if names.len() < 2 {
            let cause = names.first().map_or("there is no sequence to compare".into(), |only| {
                format!("{} is the only genome, and a distance needs two", quoted(only))
            });
            let other_way = if per == Per::File { ", or --per record" } else { "" };
            return Err(Error::usage(cause).remedy(format!("Give more sequences{other_way}")));
        }
        let Some(repeat) = first_repeat(&names) else { return Ok(()) };
        let remedy = match per {
            Per::File => "Rename one of the files",
            Per::Record if has_contigs => {
                "Give --per file if each file is one genome, or rename one"
            }
            Per::Record => "Make their titles differ",
        };
        Err(Error::malformed(format!("two genomes are named {}", quoted(&names[repeat])))
            .remedy(remedy))
    }

    pub fn names(&self) -> Vec<String> {
        self.genomes.iter().map(|genome| genome.name.clone()).collect()
    }

    pub fn settings(&self) -> Settings {
        let alphabet = [Alphabet::Nucleotide, Alphabet::Protein][self.molecule as usize];
        Settings { alphabet, has_both_strands: self.strands == 2, has_close_relatives: false }
    }

    /// Returns the length, with gaps, if every genome is one record of the same length.
    pub fn common_length(&self) -> Option<u32> {
        let [[length, _]] = self.genomes.first()?.lengths[..] else { return None };
        let has_it = |genome: &Genome| matches!(genome.lengths[..], [[own, _]] if own == length);
        self.genomes.iter().all(has_it).then_some(length)
    }

    pub async fn load(&mut self, genome: usize) -> Result<LoadedGenome> {
        let Genome { place, lengths, letters, .. } = &self.genomes[genome];
        let bytes = self.scratch.read(place.clone()).await?;
        Ok(LoadedGenome { genome, letters: *letters, bytes, lengths: lengths.clone() })
    }

    /// Returns the width of a letter's code.
    pub fn bits(&self) -> usize {
        [2, 5][self.molecule as usize]
    }

    pub fn describe_strands(&self) -> &'static str {
        match (self.molecule, self.strands) {
            (Molecule::Protein, _) => "",
            (_, 1) => " on one strand",
            _ => " on both strands",
        }
    }

    pub fn describe(&self, method: Method) -> String {
        let (count, noun) =
            (self.genomes.len() as u64, if self.per == Per::File { "file" } else { "sequence" });
        let strands = method.measure.sort_measure().map_or("", |_| self.describe_strands());
        format!(
            "{} of {}, by {}{strands}",
            counted(count, noun),
            self.molecule.noun(),
            method.quantity()
        )
    }

    /// Returns the words of some genomes, each with its genome's index in `chosen`.
    pub async fn words(
        &mut self,
        engine: &Engine<'_>,
        chosen: &[usize],
    ) -> Result<Vec<(u16, Word)>> {
        let Self { scratch, genomes, molecule, strands, .. } = self;
        let records = Blocks::new(async move |sender| {
            for (colour, &genome) in (0..).zip(chosen) {
                let (mut lengths, mut start) =
                    (&genomes[genome].lengths[..], genomes[genome].place.start);
                while !lengths.is_empty() {
                    let (mut count, mut bytes) = (0, 0);
                    while count < lengths.len() && 4 * bytes < BLOCK_BYTES as u64 {
                        (bytes, count) = (bytes + u64::from(lengths[count][1]), count + 1);
                    }
                    let text = scratch.read(start..start + bytes).await?;
                    sender.send((colour, text, lengths[..count].to_vec())).await;
                    (lengths, start) = (&lengths[count..], start + bytes);
                }
            }
            Ok(())
        });
        let (molecule, strands) = (*molecule, *strands as usize);
        let encode = move |(colour, bytes, lengths): (u16, Vec<u8>, Vec<[u32; 2]>)| {
            let mut words = Vec::new();
            for text in texts(&bytes, &lengths) {
                let codes = Bytes::from(molecule.encode(&text));
                let word = |&is_reversed| (colour, Word { codes: codes.clone(), is_reversed });
                words.extend(
                    [false, true][..strands].iter().filter(|_| !codes.is_empty()).map(word),
                );
            }
            Ok(words)
        };
        let (mut stage, mut words) =
            (engine.stage("encode", 8 * BLOCK_BYTES, records, encode), Vec::new());
        while let Some(more) = stage.next().await? {
            words.extend(more);
        }
        Ok(words)
    }
}

fn warn_of_empty(reporter: &Reporter<'_>, noun: &str, names: Vec<&String>) {
    if !names.is_empty() {
        let shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(quoted).collect();
        let more = if names.len() > NAMES_SHOWN { " and more" } else { "" };
        let count = counted(names.len() as u64, noun);
        reporter.warn(format!(
            "left out {count} with no letters to compare: {}{more}",
            shown.join(", ")
        ));
    }
}
