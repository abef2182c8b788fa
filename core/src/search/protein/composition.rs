//! Discounts scores that two sequences owe to a shared bias in their letters.
//!
//! Random sequences of given compositions have their own gapless lambda. Scaling the matrix by its
//! ratio to the standard lambda restores the standard statistics (Schaffer and others 2001).

use super::scoring::Scoring;
use crate::formats::sequences::letters::{CODES, code};

/// The amino acids, and their frequencies in thousandths (Robinson and Robinson 1991).
#[rustfmt::skip]
pub const BACKGROUND: [(u8, f64); 20] = [
    (b'A', 78.05), (b'C', 19.25), (b'D', 53.64), (b'E', 62.95), (b'F', 38.56), (b'G', 73.77),
    (b'H', 21.99), (b'I', 51.42), (b'K', 57.44), (b'L', 90.19), (b'M', 22.43), (b'N', 44.87),
    (b'P', 52.03), (b'Q', 42.64), (b'R', 51.29), (b'S', 71.20), (b'T', 58.41), (b'V', 64.41),
    (b'W', 13.30), (b'Y', 32.16),
];

/// As in BLAST, scores are never raised, and at most halved.
const LEAST_RATIO: f64 = 0.5;

/// No matrix has a score beyond this, either way.
const EXTREME: i32 = 20;

/// The factor for the matrix's scores, given the letters around an alignment on both sides.
pub fn ratio(scoring: &Scoring, query: &[u8], subject: &[u8]) -> f64 {
    let (query, subject) = (frequencies(query), frequencies(subject));
    let mut chances = [0.0; 2 * EXTREME as usize + 1];
    for (&(a, _), &in_query) in BACKGROUND.iter().zip(&query) {
        for (&(b, _), &in_subject) in BACKGROUND.iter().zip(&subject) {
            chances[(scoring.score(code(a), code(b)) + EXTREME) as usize] += in_query * in_subject;
        }
    }
    // Lambda is the positive root of the mean of exp(lambda * score), less 1. That is convex, so
    // Newton's method descends to it from above.
    let (standard, mut ratio) = (scoring.ungapped.lambda, 1.0);
    loop {
        let step = libm::exp(ratio * standard);
        let mut power = libm::exp(-ratio * standard * f64::from(EXTREME));
        let (mut excess, mut slope) = (-1.0, 0.0);
        for (score, chance) in (-EXTREME..).zip(chances) {
            excess += chance * power;
            slope += chance * power * f64::from(score) * standard;
            power *= step;
        }
        if excess < 1e-5 {
            return ratio;
        }
        ratio -= excess / slope;
        if ratio <= LEAST_RATIO {
            return LEAST_RATIO;
        }
    }
}

/// For each position, how much better than by chance its letter scores against its neighbours, but
/// at most half of what it scores against itself. Heuristics take this off their scores, so that
/// they pass on little that [`ratio`] would then discard.
pub fn biases(scoring: &Scoring, query: &[u8]) -> Vec<i8> {
    const REACH: usize = 20;
    let by_chance = scoring.scores.map(|row| {
        let weighted =
            BACKGROUND.map(|(other, share)| share * f64::from(row[usize::from(code(other))]));
        weighted.iter().sum::<f64>() / 1000.0
    });
    // Each letter's summed score against the window.
    let mut sums = [0i16; 32];
    let count = |sums: &mut [i16; 32], letter: Option<&u8>, sign: i16| {
        let scores = letter.map_or(&[0; 32], |&letter| scoring.row(letter));
        sums.iter_mut().zip(scores).for_each(|(sum, &score)| *sum += sign * i16::from(score));
    };
    query.iter().take(REACH).for_each(|letter| count(&mut sums, Some(letter), 1));
    let round = crate::search::tune("ROUND", 0.3);
    let bias = |(place, &letter): (usize, &u8)| {
        count(&mut sums, query.get(place + REACH), 1);
        count(&mut sums, place.checked_sub(REACH + 1).map(|gone| &query[gone]), -1);
        let neighbours = query.len().min(place + REACH + 1) - place.saturating_sub(REACH) - 1;
        let own = scoring.score(letter, letter);
        let excess = f64::from(i32::from(sums[usize::from(letter)]) - own)
            - neighbours as f64 * by_chance[usize::from(letter)];
        ((excess / (2 * REACH) as f64 + round) as i32).min(own / 2).max(0) as i8
    };
    query.iter().enumerate().map(bias).collect()
}

fn frequencies(letters: &[u8]) -> [f64; 20] {
    /// Letters of the usual composition, which keep a peptide from looking biased.
    const PSEUDOCOUNTS: f64 = 20.0;
    let mut counts = [0u32; CODES];
    letters.iter().for_each(|&letter| counts[usize::from(letter)] += 1);
    let counts = BACKGROUND.map(|(letter, usual)| {
        f64::from(counts[usize::from(code(letter))]) + PSEUDOCOUNTS * usual / 1000.0
    });
    let total: f64 = counts.iter().sum();
    counts.map(|count| count / total)
}
