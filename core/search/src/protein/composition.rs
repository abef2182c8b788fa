//! Discounts scores that two sequences owe to a shared bias in their letters.
//!
//! Random sequences of given compositions have their own gapless lambda. Scaling the matrix by its
//! ratio to the standard lambda restores the standard statistics (Schaffer and others 2001).

use seqlark_engine::counting;
use seqlark_formats::sequences::letters::{CODES, code};

use super::scoring::Scoring;
use crate::alignment::{ScoredPath, Step};

/// These are the amino acids' frequencies in thousandths (Robinson and Robinson 1991).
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
/// the share of the shorter sequence that is identical. Near a whole copy, such as a peptide's
/// source, it rises further.
pub fn min_ratio(identities: u32, shorter_length: usize) -> f64 {
    let share = f64::from(identities) / shorter_length as f64;
    let eighth_power = (0..3).fold(share, |power, _| power * power);
    0.2 + 0.3 * share + 0.3 * eighth_power
}

/// This many letters of the usual composition are added to each side, so that a peptide does not
/// look biased.
const PSEUDOCOUNTS: f64 = 20.0;

/// This many letters on each side of the aligned ones count toward their composition. Whole
/// sequences would hide a biased region.
const AROUND: usize = 20;

/// If an alignment's ratio is below this, each stretch of `STRETCH` pairs gets its own ratio, where
/// that is ordinary. A biased tail then does not lower the score of the domain beside it.
const ORDINARY: f64 = 0.8;
const STRETCH: usize = 16;

/// Returns the score of the best part of a path under the scaled matrix. No ratio is below `floor`.
pub fn adjusted_score(
    scoring: &Scoring,
    sequences: [&[u8]; 2],
    local: &ScoredPath,
    floor: f64,
) -> f64 {
    // Each pair of positions comes with the cost of the gaps before it.
    let (mut pairs, mut gaps) = (Vec::with_capacity(local.path.columns()), 0);
    for (step, count, [i, j]) in local.path.runs() {
        match step {
            Step::Both => pairs.extend((0..count).map(|k| {
                ([local.start[0] + i + k, local.start[1] + j + k], std::mem::take(&mut gaps))
            })),
            _ => gaps += scoring.gap(count),
        }
    }
    let letters = |[i, j]: [usize; 2]| (sequences[0][i], sequences[1][j]);
    let ratio_of = |pairs: &[([usize; 2], i32)]| {
        let Some((first, last)) = pairs.first().zip(pairs.last()) else { return 1.0 };
        let [query, subject] = [0, 1].map(|side| {
            let end = sequences[side].len().min(last.0[side] + 1 + AROUND);
            &sequences[side][first.0[side].saturating_sub(AROUND)..end]
        });
        ratio(scoring, query, subject, pairs.iter().map(|pair| letters(pair.0)), floor)
    };
    let whole = ratio_of(&pairs);
    if whole == 1.0 {
        return local.score.into();
    }
    // Scores are in thousandths, so that the sums are exact.
    let (mut sum, mut best) = (0, 0);
    for stretch in pairs.chunks(STRETCH) {
        let own = (whole < ORDINARY).then(|| ratio_of(stretch)).filter(|&own| own >= ORDINARY);
        let scale = (1000.0 * own.unwrap_or(whole)) as i64;
        for &(places, gaps) in stretch {
            let (a, b) = letters(places);
            sum = (sum - 1000 * i64::from(gaps)).max(0) + scale * i64::from(scoring.score(a, b));
            best = best.max(sum);
        }
    }
    // Unequal scales could otherwise favour the gains over the losses between them.
    (best as f64 / 1000.0).min(local.score.into())
}

/// Returns the factor for the matrix's scores, from `floor` to 1. The `aligned` pairs are left out
/// of all pairs of the two regions, or true identities would look like bias.
fn ratio(
    scoring: &Scoring,
    query: &[u8],
    subject: &[u8],
    aligned: impl Iterator<Item = (u8, u8)>,
    floor: f64,
) -> f64 {
    let place = |a: u8, b: u8| (scoring.score(a, b) + EXTREME) as usize;
    let (query, subject) = (counts(query), counts(subject));
    let mut chances = [0.0; 2 * EXTREME as usize + 1];
    for (score, pairs) in &scoring.pairs_by_score {
        let both_ways = |&[a, b]: &[u8; 2]| {
            let (a, b) = (usize::from(a & 31), usize::from(b & 31));
            query[a] * subject[b] + if a == b { 0.0 } else { query[b] * subject[a] }
        };
        chances[(score + EXTREME) as usize] = pairs.iter().map(both_ways).sum();
    }
    let standard = BACKGROUND.iter().fold(0u32, |set, &(letter, _)| set | 1 << code(letter));
    let mut taken = [0u32; 2 * EXTREME as usize + 2];
    // A pair with an unusual letter is counted in the last place, which no score has.
    let is_standard = |a: u8, b: u8| standard >> a & standard >> b & 1 == 1;
    let places =
        aligned.map(|(a, b)| if is_standard(a, b) { place(a, b) } else { chances.len() } as u8);
    counting::count(&Vec::from_iter(places), usize::from, &mut taken);
    chances.iter_mut().zip(taken).for_each(|(pairs, taken)| *pairs -= f64::from(taken));
    let pairs: f64 = chances.iter().sum();
    let chances = chances.map(|count| count / pairs);
    // Lambda is the positive root of the mean of exp(lambda * score), less 1. That is convex, so
    // Newton's method descends to it from above.
    let (standard, mut ratio, lowest) = (scoring.ungapped.lambda, 1.0, scoring.pairs_by_score[0].0);
    loop {
        let step = libm::exp(ratio * standard);
        let mut power = libm::exp(ratio * standard * f64::from(lowest));
        let (mut excess, mut slope) = (-1.0, 0.0);
        for (score, chance) in (lowest..=scoring.best).zip(&chances[(lowest + EXTREME) as usize..])
        {
            excess += chance * power;
            slope += chance * power * f64::from(score) * standard;
            power *= step;
        }
        if excess < 1e-5 {
            return ratio;
        }
        ratio -= excess / slope;
        if ratio <= floor {
            return floor;
        }
    }
}

/// The counts are in the background's order, and then zeros.
fn counts(letters: &[u8]) -> [f64; 32] {
    let mut counts = [0u32; CODES];
    counting::count(letters, usize::from, &mut counts);
    let mut smoothed = [0.0; 32];
    for (own, (letter, usual)) in smoothed.iter_mut().zip(BACKGROUND) {
        *own = f64::from(counts[usize::from(code(letter))]) + PSEUDOCOUNTS / 1000.0 * usual;
    }
    smoothed
}
