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

/// No matrix has a score beyond this, either way.
const EXTREME: i32 = 20;

/// Where even random letters score above zero there is no lambda, and a score means next to
/// nothing. But a repeat is still a hit to its own copy, so the floor rises to BLAST's one half with
/// the share of the shorter sequence that is identical.
pub fn least_ratio(identities: u32, shorter_length: usize) -> f64 {
    0.2 + 0.3 * f64::from(identities) / shorter_length as f64
}

/// Letters of the usual composition, added to each side so that a peptide does not look biased.
const PSEUDOCOUNTS: f64 = 20.0;

/// The factor for the matrix's scores, from `least` to 1, given the letters in and around an alignment on both sides.
/// The `aligned` pairs are left out of all pairs, or true identities would look like bias.
pub fn ratio(
    scoring: &Scoring,
    query: &[u8],
    subject: &[u8],
    aligned: impl Iterator<Item = (u8, u8)>,
    least: f64,
) -> f64 {
    let place = |a: u8, b: u8| (scoring.score(a, b) + EXTREME) as usize;
    let (query, subject) = (counts(query), counts(subject));
    let mut chances = [0.0; 2 * EXTREME as usize + 1];
    for (&(a, _), &in_query) in BACKGROUND.iter().zip(&query) {
        for (&(b, _), &in_subject) in BACKGROUND.iter().zip(&subject) {
            chances[place(code(a), code(b))] += in_query * in_subject;
        }
    }
    let standard = BACKGROUND.iter().fold(0u32, |set, &(letter, _)| set | 1 << code(letter));
    let mut taken = [0u32; 2 * EXTREME as usize + 1];
    aligned.for_each(|(a, b)| taken[place(a, b)] += standard >> a & standard >> b & 1);
    chances.iter_mut().zip(taken).for_each(|(pairs, taken)| *pairs -= f64::from(taken));
    let pairs: f64 = chances.iter().sum();
    let chances = chances.map(|count| count / pairs);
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
        if ratio <= least {
            return least;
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
    let bias = |(place, &letter): (usize, &u8)| {
        count(&mut sums, query.get(place + REACH), 1);
        count(&mut sums, place.checked_sub(REACH + 1).map(|gone| &query[gone]), -1);
        let neighbours = query.len().min(place + REACH + 1) - place.saturating_sub(REACH) - 1;
        let own = scoring.score(letter, letter);
        let excess = f64::from(i32::from(sums[usize::from(letter)]) - own)
            - neighbours as f64 * by_chance[usize::from(letter)];
        // Rounding up only from 0.7 leaves ordinary proteins almost alone.
        ((excess / (2 * REACH) as f64 + 0.3) as i32).min(own / 2).max(0) as i8
    };
    query.iter().enumerate().map(bias).collect()
}

fn counts(letters: &[u8]) -> [f64; 20] {
    let mut counts = [0u32; CODES];
    letters.iter().for_each(|&letter| counts[usize::from(letter)] += 1);
    BACKGROUND.map(|(letter, usual)| {
        f64::from(counts[usize::from(code(letter))]) + PSEUDOCOUNTS * usual / 1000.0
    })
}
