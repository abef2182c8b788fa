//! The genomes to compare. Their letters wait in scratch space until a sort needs them.

use std::ops::Range;

use bytes::Bytes;

use super::{Method, Molecule, Per, Strands, sort::Word};
use crate::{
    engine::{Blocks, Engine},
    error::{Code, Error, Result, quoted},
    formats::{
        names::{first_repeat, stem},
        number::{counted, grouped},
        sequences::{Alphabet, Records, SequenceFile, Text, id, letters::code},
    },
    io::{ChunkReader, Scratch, Stash},
};

const BLOCK_BYTES: usize = 1 << 20;
/// How much of a record's start tells its alphabet.
const SAMPLE_LETTERS: usize = 2000;
/// A pair's rows, on both strands, must be under 2^32.
const MOST_LETTERS: u64 = (1 << 30) - 1;
const NAMES_SHOWN: usize = 5;

pub struct Library {
    stash: Stash,
    pub genomes: Vec<Genome>,
    molecule: Molecule,
    pub strands: u64,
}

pub struct Genome {
    name: String,
    /// Its records as they were written, and the length of each.
    place: Range<u64>,
    lengths: Vec<u32>,
    /// The letters that count, and the records that have any.
    pub letters: u64,
    pub records: u64,
}

/// What a record holds, if it is DNA and if it is protein.
#[derive(Clone, Copy)]
pub struct Census {
    letters: [u32; 2],
    is_ruled_out: [bool; 2],
    looks_like: Molecule,
}

/// A [`Library`] that is being filled.
pub struct Shelves<'e> {
    scratch: Scratch<'e>,
    genomes: Vec<Genome>,
    /// In the order of the genomes.
    censuses: Vec<Census>,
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

impl Census {
    pub fn of(text: &[u8]) -> Self {
        // Counted in bytes, so that the loops are vectorised.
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

    /// Gives the letters that count their codes, in the alphabet's order.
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

impl<'e> Shelves<'e> {
    pub fn new(engine: &'e Engine<'e>) -> Self {
        Self { scratch: engine.scratch(), genomes: Vec::new(), censuses: Vec::new() }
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
    pub fn push(&mut self, text: &[u8], census: Census) -> Result<()> {
        let genome = self.genomes.last_mut().expect("a genome is started first");
        genome.place.end = self.scratch.push(text)?.end;
        genome.lengths.push(text.len() as u32);
        self.censuses.push(census);
        Ok(())
    }

    /// A genome with no letters that count is still there.
    pub fn finish(self, engine: &Engine<'_>, method: Method) -> Result<Library> {
        let Self { scratch, mut genomes, censuses } = self;
        let votes = |molecule| -> u64 {
            let voters = censuses.iter().filter(|census| census.looks_like == molecule);
            voters.map(|census| u64::from(census.letters[Molecule::Protein as usize])).sum()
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
        let (mut censuses, mut removed) = (censuses.iter(), 0);
        for genome in &mut genomes {
            for census in censuses.by_ref().take(genome.lengths.len()) {
                if method.molecule.is_none() && census.is_ruled_out[molecule as usize] {
                    let (name, noun) = (quoted(&genome.name), molecule.noun());
                    let cause = format!("{name} has a sequence that is not {noun}, as most are");
                    return Err(Error::malformed(cause).remedy("Leave it out, or give --alphabet"));
                }
                let letters = census.letters[molecule as usize];
                genome.letters += u64::from(letters);
                genome.records += u64::from(letters > 0);
            }
            removed += genome.place.end - genome.place.start - genome.letters;
            if genome.letters > MOST_LETTERS {
                let cause =
                    format!("{} has over {} letters", quoted(&genome.name), grouped(MOST_LETTERS));
                return Err(
                    Error::new(Code::Memory, cause).remedy("Compare it by sketches, as mash does")
                );
            }
        }
        engine.report().results.insert("removedLetters", removed.into());
        if removed > 0 {
            let kind = ["other than A, C, G, T and U", "for gaps and X"][molecule as usize];
            engine.note(format!("Left out {} {kind}", counted(removed, "character")));
        }
        Ok(Library { stash: scratch.finish()?, genomes, molecule, strands })
    }
}

impl Library {
    /// Two genomes or more, with names of their own. `first` is the first input, if that is open.
    pub async fn read(
        engine: &Engine<'_>,
        inputs: &[String],
        mut first: Option<ChunkReader>,
        method: Method,
    ) -> Result<Self> {
        let texts = Blocks::new(async move |outlet| {
            for (number, name) in inputs.iter().enumerate() {
                let chunks = match first.take() {
                    Some(chunks) => chunks,
                    None => ChunkReader::open(engine.storage(), name).await?,
                };
                let mut file = SequenceFile::new(chunks).await?;
                while let Some(text) = file.next(engine, engine.scaled(BLOCK_BYTES)).await? {
                    let done = file
                        .fraction_read()
                        .map(|part| (number as f64 + part) / inputs.len() as f64);
                    engine.set_progress("reading", done);
                    outlet.send((number, file.name().to_owned(), text)).await;
                }
            }
            Ok(())
        });
        let parse = |(number, name, text): (usize, String, Text)| {
            let records = text.parse_verbatim().map_err(|error| error.in_file(&name))?;
            let censuses: Vec<_> = records.sequences.iter().map(Census::of).collect();
            Ok((number, records, censuses))
        };
        let mut stage = engine.stage("parse", 8 * BLOCK_BYTES, texts, parse);
        let (mut shelves, mut records_a_file) = (Shelves::new(engine), vec![0; inputs.len()]);
        while let Some((number, Records { titles, sequences, .. }, censuses)) = stage.next().await?
        {
            for ((title, text), census) in titles.iter().zip(sequences.iter()).zip(censuses) {
                match method.per {
                    Per::Record => shelves.start_genome(&String::from_utf8_lossy(id(title))),
                    Per::File if records_a_file[number] == 0 => {
                        shelves.start_genome(stem(&inputs[number]))
                    }
                    Per::File => {}
                }
                shelves.push(text, census)?;
                records_a_file[number] += 1;
            }
            let held = 200 * shelves.genomes.len() as u64 + 40 * shelves.censuses.len() as u64;
            engine.check_resident(held, "the records' names and lengths", "Give fewer records")?;
        }
        let empty_files = inputs.iter().zip(&records_a_file).filter(|(_, records)| **records == 0);
        warn_of_empty(engine, "file", empty_files.map(|(name, _)| name).collect());
        let has_contigs = inputs.len() > 1 && records_a_file.iter().any(|&records| records > 1);
        let mut library = shelves.finish(engine, method)?;
        library.leave_out_empty(engine, method.per);
        library.check_names(method.per, has_contigs)?;
        if has_contigs && method.per == Per::Record {
            engine.note("Took each record for a genome; --per file joins a file's contigs".into());
        }
        Ok(library)
    }

    fn leave_out_empty(&mut self, engine: &Engine<'_>, per: Per) {
        let (all, used) = self.genomes.iter().fold((0, 0), |(all, used), genome| {
            (all + genome.lengths.len() as u64, used + genome.records)
        });
        engine.report().records.count(used, all - used, "empty");
        let empty: Vec<_> = self.genomes.extract_if(.., |genome| genome.letters == 0).collect();
        let noun = if per == Per::File { "file" } else { "record" };
        warn_of_empty(engine, noun, empty.iter().map(|genome| &genome.name).collect());
    }

    fn check_names(&self, per: Per, has_contigs: bool) -> Result<()> {
        let names = self.names();
        if names.len() < 2 {
            let cause = names.first().map_or("there is no sequence to compare".into(), |only| {
                format!("{} is the only genome, and a distance needs two", quoted(only))
            });
            let other_way = if per == Per::File { ", or leave out --per file" } else { "" };
            return Err(Error::usage(cause).remedy(format!("Give more sequences{other_way}")));
        }
        let Some(repeat) = first_repeat(&names) else { return Ok(()) };
        let remedy = match per {
            Per::File => "Rename one of the files",
            Per::Record if has_contigs => {
                "Give --per file if each file is one genome, or rename one"
            }
            Per::Record => "A name is the first word of a title, so make those differ",
        };
        Err(Error::malformed(format!("two genomes are named {}", quoted(&names[repeat])))
            .remedy(remedy))
    }

    pub fn names(&self) -> Vec<String> {
        self.genomes.iter().map(|genome| genome.name.clone()).collect()
    }

    /// The bits of a letter's code.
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
            (self.genomes.len() as u64, if method.per == Per::File { "file" } else { "sequence" });
        let strands = self.describe_strands();
        format!(
            "{} of {}, by {}{strands}",
            counted(count, noun),
            self.molecule.noun(),
            method.quantity()
        )
    }

    /// The words of some genomes, each with its genome's place among them.
    pub async fn words(
        &mut self,
        engine: &Engine<'_>,
        chosen: &[usize],
    ) -> Result<Vec<(u16, Word)>> {
        let Self { stash, genomes, molecule, strands } = self;
        let records = Blocks::new(async move |outlet| {
            for (colour, &genome) in (0..).zip(chosen) {
                let (mut lengths, mut start) =
                    (&genomes[genome].lengths[..], genomes[genome].place.start);
                while !lengths.is_empty() {
                    let (mut count, mut bytes) = (0, 0);
                    while count < lengths.len() && bytes < BLOCK_BYTES as u64 {
                        (bytes, count) = (bytes + u64::from(lengths[count]), count + 1);
                    }
                    let text = stash.read(start..start + bytes).await?;
                    outlet.send((colour, text, lengths[..count].to_vec())).await;
                    (lengths, start) = (&lengths[count..], start + bytes);
                }
            }
            Ok(())
        });
        let (molecule, strands) = (*molecule, *strands as usize);
        let encode = move |(colour, text, lengths): (u16, Vec<u8>, Vec<u32>)| {
            let (mut words, mut start) = (Vec::new(), 0);
            for length in lengths {
                let codes = Bytes::from(molecule.encode(&text[start..][..length as usize]));
                let word = |&is_reversed| (colour, Word { codes: codes.clone(), is_reversed });
                words.extend(
                    [false, true][..strands].iter().filter(|_| !codes.is_empty()).map(word),
                );
                start += length as usize;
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

fn warn_of_empty(engine: &Engine<'_>, noun: &str, names: Vec<&String>) {
    if !names.is_empty() {
        let shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(quoted).collect();
        let more = if names.len() > NAMES_SHOWN { " and more" } else { "" };
        let count = counted(names.len() as u64, noun);
        engine.warn(format!(
            "left out {count} with no letters to compare: {}{more}",
            shown.join(", ")
        ));
    }
}
