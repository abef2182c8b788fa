//! Tests every kernel against the reference, on every instruction set.

use fastrand::Rng;
use fearless_simd::Level;
use seqlark_engine::bits;
use seqlark_formats::sequences::letters::encode;

use super::{
    gpu, peaks,
    reference::{highest, matrix, smith_waterman},
    simulate::{packed, random, relative},
    sweep::{BandAligner, Direction},
    tiles::{self, DIAGONALS, Tile},
};
use crate::{
    alignment::Path,
    nucleotide::{Scoring, benchmark::Workload, pair::Pair, trace::Trace},
};

fn levels() -> impl Iterator<Item = Level> {
    bits::instruction_sets().into_iter().map(|(_, level)| level)
}

/// Simulates two relatives with one longer gap, and with some IUPAC codes if `is_ambiguous`.
fn relatives(rng: &mut Rng, length: usize, is_ambiguous: bool) -> Vec<Vec<u8>> {
    let ancestor = random(rng, length);
    let mut both = [0.05, rng.f64() * 0.3].map(|divergence| relative(rng, &ancestor, divergence));
    let (side, gap) = (rng.usize(..2), rng.usize(..length / 3));
    let at = rng.usize(..both[side].len());
    both[side].splice(at..at, random(rng, gap));
    for letters in both.iter_mut().filter(|_| is_ambiguous) {
        for code in encode("NNRYBU") {
            let at = rng.usize(..letters.len());
            letters[at] = code;
        }
    }
    both.into()
}

fn sum(pair: &Pair<'_>, start: [usize; 2], path: Path) -> i32 {
    Trace { start, path, score: 0 }.ops(pair).iter().map(|op| op.score).sum()
}

#[test]
fn a_filled_corridor_gives_the_best_global_path_with_much_or_little_memory() {
    let mut rng = Rng::with_seed(1);
    for scoring in &Scoring::all() {
        for length in [9, 40, 200] {
            let both = packed(&relatives(&mut rng, length, true));
            let pair = Pair { query: both.get(0), subject: both.get(1), scoring };
            let letters = [pair.query.letters, pair.subject.letters];
            let [rows, columns] = letters.map(<[u8]>::len);
            let best = matrix(scoring, letters, |at| (at == [0, 0]).then_some(0), |_| true);
            for (level, held_chunks) in levels().zip([40, 1 << 20].into_iter().cycle()) {
                let mut band_aligner = BandAligner::with_capacity(level, held_chunks);
                let path = band_aligner.fill(&pair, [0, 0], &vec![0..columns + 1; rows + 1]);
                assert_eq!(path.lengths(), [rows, columns]);
                assert_eq!(sum(&pair, [0, 0], path), best[rows][columns]);
            }
        }
    }
}

#[test]
fn an_extension_that_drops_nothing_finds_the_best_cell_in_either_direction() {
    let mut rng = Rng::with_seed(2);
    for scoring in Scoring::all().iter().filter(|scoring| scoring.end_bonus == 0) {
        let mut letters = relatives(&mut rng, 300, true);
        letters.iter_mut().for_each(|letters| letters.extend(random(&mut rng, 50)));
        let start = |at| (at == [0, 0]).then_some(0);
        let best = highest(&matrix(scoring, [&letters[0], &letters[1]], start, |_| true));
        for direction in [Direction::Forward, Direction::Backward] {
            let both = packed(&letters);
            let pair = Pair { query: both.get(0), subject: both.get(1), scoring };
            let from = [0, 1]
                .map(|side| letters[side].len() * usize::from(direction == Direction::Backward));
            let mut paths = Vec::new();
            for (level, held_chunks) in levels().zip([1 << 20, 100].into_iter().cycle()) {
                let mut band_aligner = BandAligner::with_capacity(level, held_chunks);
                let (path, score) = band_aligner.extend(&pair, from, direction, 1000);
                let start = [0, 1].map(|side| from[side].saturating_sub(path.lengths()[side]));
                assert_eq!([score, sum(&pair, start, path)], [best; 2]);
                paths.push(band_aligner.extend(&pair, from, direction, 60));
            }
            assert!(paths.iter().all(|path| *path == paths[0]));
            letters.iter_mut().for_each(|letters| letters.reverse());
        }
    }
}

#[test]
fn sweeps_are_right_on_both_sides_of_the_16_bit_limits() {
    let (mut rng, scoring) = (Rng::with_seed(7), Scoring::new([Some(5), None], [None; 2]).unwrap());
    let mut band_aligner = BandAligner::new(Level::new());
    for length in [3200, 3201, 7000] {
        let letters = random(&mut rng, length);
        let all = packed(&[letters.clone(), letters.clone(), letters[..20].to_vec()]);
        let identical = Pair { query: all.get(0), subject: all.get(1), scoring: &scoring };
        let (path, score) = band_aligner.extend(&identical, [0, 0], Direction::Forward, 60);
        assert_eq!((path.lengths(), score), ([length; 2], 5 * length as i32));
        let diagonal: Vec<_> = (0..=length).map(|row| row..row + 1).collect();
        assert_eq!(band_aligner.fill(&identical, [0, 0], &diagonal), path);
        // At 7,000 letters, this pair's gap costs more than 16 bits are trusted with.
        let uneven = Pair { query: all.get(2), ..identical };
        let path = band_aligner.fill(&uneven, [0, 0], &vec![0..length + 1; 21]);
        assert_eq!(sum(&uneven, [0, 0], path), 100 - scoring.gap(length - 20));
    }
}

#[test]
fn a_tile_gives_smith_watermans_score_within_its_band() {
    let mut rng = Rng::with_seed(3);
    for scoring in Scoring::all().iter().filter(|scoring| scoring.long_gap.is_none()) {
        let pairs: Vec<_> = (0..37).map(|n| relatives(&mut rng, 10 + 6 * n, false)).collect();
        let sides =
            [0, 1].map(|side| packed(&pairs.iter().map(|p| p[side].clone()).collect::<Vec<_>>()));
        let shift = DIAGONALS / 2;
        let tile = |place: usize| Tile {
            origin: [sides[0].get(place).start as u32, (sides[1].get(place).start - shift) as u32],
            rows: pairs[place][0].len().min(pairs[place][1].len() + shift) as u32,
            traced_from: 1,
        };
        let all: Vec<_> = (0..pairs.len()).map(tile).collect();
        let scored: Vec<_> =
            levels().map(|level| tiles::score(level, scoring, sides.each_ref(), &all)).collect();
        assert!(scored.iter().all(|of_level| *of_level == scored[0]));
        for (place, found) in scored[0].iter().enumerate() {
            let pair = Pair { query: sides[0].get(place), subject: sides[1].get(place), scoring };
            let letters = [&pair.query.letters[..all[place].rows as usize], pair.subject.letters];
            let is_open = |[i, j]: [usize; 2]| (i..i + DIAGONALS).contains(&(j + shift));
            assert_eq!(found.score, highest(&matrix(scoring, letters, |_| Some(0), is_open)));
            let start = [found.start[0], found.start[1] - shift];
            assert_eq!(sum(&pair, start, found.path.clone()), found.score);
        }
    }
}

/// Scans the whole subject, with a pause after so many cells.
fn find_peaks(
    level: Level,
    scoring: &Scoring,
    [query, subject]: [&[u8]; 2],
    min_score: i32,
    cells: usize,
) -> Vec<peaks::Peak> {
    let mut scan = peaks::start(level, scoring, query.len(), 0..subject.len(), min_score);
    (0..subject.len()).find_map(|_| scan.advance(query, subject, cells)).unwrap()
}

#[test]
fn the_highest_peak_is_smith_watermans_best_cell() {
    let mut rng = Rng::with_seed(4);
    for scoring in Scoring::all().iter().filter(|scoring| scoring.long_gap.is_none()) {
        for length in [12, 33, 100, 400] {
            let letters = relatives(&mut rng, length, true);
            let (query, subject) =
                (&letters[0][..], [random(&mut rng, 900), letters[1].clone()].concat());
            let h = matrix(scoring, [query, &subject], |_| Some(0), |_| true);
            let find = |level| {
                [usize::MAX, 1, 1000]
                    .map(|cells| find_peaks(level, scoring, [query, &subject], 8, cells))
            };
            let found: Vec<_> = levels().flat_map(find).collect();
            assert!(found.iter().all(|peaks| *peaks == found[0]));
            assert!(found[0].iter().all(|peak| h[peak.end[0]][peak.end[1]] == peak.score));
            let best = Some(highest(&h)).filter(|&best| best >= 8);
            assert_eq!(found[0].iter().map(|peak| peak.score).max(), best);
        }
    }
}

#[test]
fn peaks_are_right_on_both_sides_of_the_16_bit_limit() {
    let (mut rng, scoring) = (Rng::with_seed(5), Scoring::new([Some(5), None], [None; 2]).unwrap());
    for length in [6000, 7000] {
        let query = random(&mut rng, length);
        let peaks = find_peaks(Level::new(), &scoring, [&query, &query], 1000, 1 << 20);
        assert_eq!(peaks, [peaks::Peak { score: 5 * length as i32, end: [length; 2] }]);
        let subject = relative(&mut rng, &query[3000..3200], 0.2);
        let peaks = find_peaks(Level::new(), &scoring, [&query, &subject], 100, 1 << 20);
        assert_eq!(
            peaks.iter().map(|p| p.score).max(),
            Some(smith_waterman(&scoring, [&query, &subject]))
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_gives_the_cpus_scores_and_paths_for_tiles() {
    pollster::block_on(async {
        let device = seqlark_gpu::open_any().await;
        let mut rng = Rng::with_seed(6);
        // Few letters and unknown ones make many paths of equal score.
        let mut genome = random(&mut rng, 2000);
        genome.extend((0..2000).map(|_| *rng.choice(&encode("AAAAAAAAATTTTTTCN")).unwrap()));
        let Workload { sides, mut tiles } = Workload::new(300, &genome);
        tiles
            .iter_mut()
            .step_by(3)
            .for_each(|tile| (tile.rows, tile.traced_from) = (rng.u32(1..=tile.rows), 0));
        for scoring in Scoring::all().into_iter().filter(|scoring| scoring.long_gap.is_none()) {
            let mut resources = gpu::Resources::new(&device, scoring).await.unwrap();
            let found = resources.score(&device, sides.each_ref(), &tiles).await.unwrap();
            let found: Vec<_> = found.iter().map(gpu::unpack).collect();
            assert_eq!(found, tiles::score(Level::new(), &scoring, [&sides[0], &sides[1]], &tiles));
            assert!(found.iter().filter(|scored| scored.path.gap_openings() > 0).count() > 20);
        }
    });
}
