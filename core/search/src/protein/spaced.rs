//! The filter of `--mode fastest`: an exact spaced word over ten classes, and a gapless score around it.
//!
//! Whether a pair passes depends on its two sequences alone.

use std::{hint::select_unpredictable, ops::Range};

use seqlark_engine::{bits::ones, prefetch::prefetch};
use seqlark_formats::sequences::letters::code;

use super::{
    joined::{FLANK, JoinedSequences},
    kernel::Pair,
    query::Query,
    scoring::Scoring,
    word_table::WordTable,
};

/// These are the classes of Murphy and others (2000).
const CLASSES: [&[u8]; 10] =
    [b"LVIMJ", b"CU", b"A", b"G", b"ST", b"P", b"FYW", b"EDNQBZ", b"KR", b"H"];
const OTHER: u8 = 15;

/// Each digit F is a letter whose class must match. The last digit is the word's last letter.
const SHAPES: [u64; 2] = [0xF_FF0F_F0F0_0FFF, 0xFF0F_00FF_000F_0FFF];
/// Short queries have room only for this one.
const SHORT_SHAPES: [u64; 1] = [0xFFF_FFFF];
/// No query needs a higher gapless score.
const MAX_BITS: f64 = 25.0;
/// Look-ups are prepared this far ahead.
const AHEAD: usize = 8;
/// Hits wait until there are this many, so that their letters have time to load.
const SCORED_TOGETHER: usize = 64;
/// The table's bits for this many words fit the L1 cache.
const PREFETCHED: usize = 256;

pub struct SpacedWords {
    queries: JoinedSequences,
    /// There is one bias for each position of the joined queries.
    biases: Vec<i8>,
    min_scores: Vec<i32>,
    /// A word's number is the position of its last letter, times 16, plus its span less one.
    table: WordTable,
    shapes: Vec<u64>,
    classes: [u8; 32],
}

fn span(shape: u64) -> usize {
    shape.ilog2() as usize / 4 + 1
}

/// Gives the positions of a numbered word and its flanks.
#[inline(always)]
fn flanked(number: u32) -> Range<usize> {
    let (last, before) = (number as usize / 16, number as usize % 16);
    last - before - FLANK..last + 1 + FLANK
}

/// `window` has the classes of the last 16 letters.
#[inline(always)]
fn word(window: u64, shape: u64) -> u32 {
    ((window | !shape).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl SpacedWords {
    pub fn new(scoring: &Scoring, sequences: &[&[u8]], queries: &[Query]) -> Self {
        let mut classes = [OTHER; 32];
        for (class, members) in (0..).zip(CLASSES) {
            members.iter().for_each(|&letter| classes[usize::from(code(letter))] = class);
        }
        let joined = JoinedSequences::new(sequences);
        let (mut entries, mut shapes) = (Vec::with_capacity(joined.letters.len()), Vec::new());
        for (query, range) in queries.iter().zip(&joined.ranges) {
            let own = if query.is_short { &SHORT_SHAPES[..] } else { &SHAPES };
            for &shape in own {
                shapes.extend((!shapes.contains(&shape)).then_some(shape));
                let (mut window, mut run) = (0, 0);
                for (position, &letter) in (range.start..).zip(&joined.letters[range.clone()]) {
                    let class = classes[usize::from(letter & 31)];
                    (window, run) =
                        (window << 4 | u64::from(class), if class == OTHER { 0 } else { run + 1 });
                    if run >= span(shape) && is_complex(window, span(shape)) {
                        entries
                            .push([word(window, shape), (16 * position + span(shape) - 1) as u32]);
                    }
                }
            }
        }
        let min_score = |query: &Query| match query.is_short {
            true => query.min_score.max(query.cutoff * 9 / 10),
            false => scoring.gapless_score(MAX_BITS).min(query.band_cap),
        };
        Self {
            biases: joined.biases(queries),
            queries: joined,
            min_scores: queries.iter().map(min_score).collect(),
            table: WordTable::new(&entries),
            shapes,
            classes,
        }
    }

    /// Returns the pairs that pass, each with an estimate of its score.
    pub fn pairs(&self, scoring: &Scoring, subjects: &[&[u8]]) -> Vec<Pair> {
        let joined = JoinedSequences::new(subjects);
        let (words, mut pairs) = (self.likely_words(&joined), Vec::new());
        // The words are in the order of the subjects.
        let mut last_passed = vec![u32::MAX; self.min_scores.len()];
        let mut hits = Vec::new();
        for (index, &[word, place]) in words.iter().enumerate() {
            if let Some(ahead) = words.get(index + AHEAD..=index + 2 * AHEAD) {
                self.table.prefetch([ahead[0][0], ahead[AHEAD][0]]);
            }
            for entry in self.table.get(word).filter(|entry| entry % 16 == place % 16) {
                self.prefetch(entry);
                hits.push([entry, place]);
            }
            if hits.len() < SCORED_TOGETHER && index + 1 < words.len() {
                continue;
            }
            for [entry, place] in hits.drain(..) {
                let (query, subject) = (self.queries.owner(entry / 16), joined.owner(place / 16));
                if last_passed[query as usize] == subject {
                    continue;
                }
                let min_score = self.min_scores[query as usize];
                let score = self.gapless(scoring, &joined, [entry, place]);
                if score >= min_score {
                    last_passed[query as usize] = subject;
                    pairs.push(Pair { query, subject, score: 2 * score });
                }
            }
        }
        pairs
    }

    /// Lists the subjects' words that the table may have, numbered as its own are.
    fn likely_words(&self, subjects: &JoinedSequences) -> Vec<[u32; 2]> {
        let (mut words, mut windows, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for range in &subjects.ranges {
            let mut window = u64::MAX;
            windows.clear();
            windows.extend(subjects.letters[range.clone()].iter().map(|&letter| {
                window = window << 4 | u64::from(self.classes[usize::from(letter & 31)]);
                window
            }));
            for &shape in &self.shapes {
                let first = span(shape) - 1;
                let parts = windows.get(first..).unwrap_or_default().chunks(PREFETCHED);
                for (start, part) in (range.start + first..).step_by(PREFETCHED).zip(parts) {
                    all.clear();
                    all.extend(part.iter().map(|&window| word(window, shape)));
                    all.iter().for_each(|&word| self.table.prefetch_presence(word));
                    for (start, group) in (start..).step_by(64).zip(all.chunks(64)) {
                        let found = group.iter().rfold(0, |found, &word| {
                            found << 1 | u64::from(self.table.may_have(word))
                        });
                        let numbered = |at| [group[at], (16 * (start + at) + first) as u32];
                        words.extend(ones(found).map(numbered));
                    }
                }
            }
        }
        words
    }

    /// Loads what is needed to score a word of the queries.
    #[inline(always)]
    fn prefetch(&self, entry: u32) {
        self.queries.prefetch_owner(entry / 16);
        let flanked = flanked(entry);
        for place in [flanked.start, flanked.end - 1] {
            prefetch(&self.queries.letters, place);
            prefetch(&self.biases, place);
        }
    }

    /// Gives the best gapless score within a word and its flanks.
    #[inline]
    fn gapless(&self, scoring: &Scoring, subjects: &JoinedSequences, numbers: [u32; 2]) -> i32 {
        let [in_query, in_subject] = numbers.map(flanked);
        let query = self.queries.letters[in_query.clone()].iter().zip(&self.biases[in_query]);
        let (mut sum, mut lowest, mut best) = (0, 0, 0);
        for ((&a, &bias), &b) in query.zip(&subjects.letters[in_subject]) {
            sum += scoring.score(a, b) - i32::from(bias);
            lowest = select_unpredictable(sum < lowest, sum, lowest);
            best = select_unpredictable(sum - lowest > best, sum - lowest, best);
        }
        best
    }
}

/// Tests whether the last letters have three classes or more. Fewer would match in most repeats.
fn is_complex(window: u64, span: usize) -> bool {
    const LOWEST_BITS: u64 = u64::MAX / 15;
    let differing = |class: u64| {
        let changed = window ^ (LOWEST_BITS * (class & 15));
        (changed | changed >> 1 | changed >> 2 | changed >> 3) & LOWEST_BITS >> (64 - 4 * span)
    };
    let others = differing(window);
    others != 0 && others & differing(window >> others.trailing_zeros()) != 0
}
