//! Approximates the adjustment for composition from the query alone.

use fearless_simd::{Level, dispatch, i16x32, prelude::*};
use seqlark_formats::sequences::{Strings, StringsBuilder, letters::code};

use super::{composition::BACKGROUND, scoring::Scoring};

const REACH: usize = 20;

pub struct Biases<'a> {
    scoring: &'a Scoring,
    /// Each letter's mean score against the usual composition.
    by_chance: [f64; 32],
    rows: [[i16; 32]; 32],
}

impl<'a> Biases<'a> {
    pub fn new(scoring: &'a Scoring) -> Self {
        let by_chance = scoring.scores.map(|row| {
            let weighted =
                BACKGROUND.map(|(other, share)| share * f64::from(row[usize::from(code(other))]));
            weighted.iter().sum::<f64>() / 1000.0
        });
        Self { scoring, by_chance, rows: scoring.scores.map(|row| row.map(i16::from)) }
    }

    /// Returns, for each position, how much better than by chance its letter scores against its
    /// neighbours, but at most half of what it scores against itself. Heuristics take this off their
    /// scores, so that they pass on little that the adjustment would then discard.
    fn of(&self, query: &[u8]) -> Vec<i8> {
        dispatch!(Level::new(), simd => self.biases(simd, query))
    }

    /// Gives each query's biases as bytes.
    pub fn of_all(&self, queries: &Strings) -> Strings {
        let mut all = StringsBuilder::default();
        for query in queries.iter() {
            all.bytes.extend_from_slice(bytemuck::cast_slice(&self.of(query)));
            all.end_string();
        }
        all.finish()
    }

    #[inline(always)]
    fn biases<S: Simd>(&self, simd: S, query: &[u8]) -> Vec<i8> {
        let Self { scoring, by_chance, rows } = self;
        let row = |letter: Option<&u8>| {
            i16x32::from_slice(
                simd,
                letter.map_or(&[0; 32], |&letter| &rows[usize::from(letter & 31)]),
            )
        };
        // This has each letter's summed score against the window.
        let (mut sums, mut biases) = (row(None), vec![0; query.len()]);
        for letter in query.iter().take(REACH) {
            sums += row(Some(letter));
        }
        for (place, (&letter, bias)) in query.iter().zip(&mut biases).enumerate() {
            sums += row(query.get(place + REACH)) - row(query.get(place.wrapping_sub(REACH + 1)));
            let neighbours = query.len().min(place + REACH + 1) - place.saturating_sub(REACH) - 1;
            let own = scoring.score(letter, letter);
            let excess = f64::from(i32::from(sums[usize::from(letter & 31)]) - own)
                - f64::from(neighbours as u32) * by_chance[usize::from(letter)];
            // Rounding up only from 0.7 leaves ordinary proteins almost alone.
            *bias = ((excess / (2 * REACH) as f64 + 0.3) as i32).min(own / 2).max(0) as i8;
        }
        biases
    }
}
