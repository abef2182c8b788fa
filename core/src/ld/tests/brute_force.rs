use serde_json::{Value, json};

use super::panels::{RandomPanel, Record};
use crate::{Command, MemoryStorage};

type Pair = (usize, usize, f64);

fn run(vcf: &str, mut options: Value) -> Vec<Pair> {
    let storage = MemoryStorage::default();
    storage.insert("panel", vcf);
    options["input"] = "panel".into();
    options["columns"] = json!(["r"]);
    pollster::block_on(Command::named("ld pairs", options).unwrap().run(&storage)).unwrap();
    let table = storage.get(MemoryStorage::STANDARD_OUTPUT).unwrap();
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        (cells[2].parse().unwrap(), cells[5].parse().unwrap(), cells[7].parse().unwrap())
    };
    str::from_utf8(&table).unwrap().lines().skip(1).map(row).collect()
}

/// Each unit's count of the counted alleles, straight from the definitions in `docs/ld.md`.
fn values(record: &Record, estimator: &str) -> Vec<Option<i64>> {
    let all = || record.calls.iter().flat_map(|call| call.alleles.iter().flatten());
    let copies = |allele: &u8| all().filter(|seen| *seen == allele).count();
    let base = if record.alleles == 2 { 0 } else { (0..3).rev().max_by_key(copies).unwrap() };
    let counted = |allele: &Option<u8>| allele.map(|allele| i64::from(allele != base));
    let mut values = Vec::new();
    for call in &record.calls {
        let has_phase = call.phased || call.alleles.iter().all(|allele| *allele == call.alleles[0]);
        let slot = |slot: usize| call.alleles.get(slot).and_then(counted).filter(|_| has_phase);
        match estimator {
            "haplotype" => values.extend((0..4).map(slot)),
            _ => values.push(call.alleles.iter().map(counted).sum()),
        }
    }
    values
}

/// r2 and r over the units called at both.
fn correlation(a: &[Option<i64>], b: &[Option<i64>]) -> Option<(f64, f64)> {
    let [mut n, mut x, mut y, mut xx, mut yy, mut xy] = [0; 6];
    for (a, b) in a.iter().zip(b).filter_map(|(a, b)| a.zip(*b)) {
        [n, x, y, xx, yy, xy] = [n + 1, x + a, y + b, xx + a * a, yy + b * b, xy + a * b];
    }
    let (covariance, variances) = ((n * xy - x * y) as f64, (n * xx - x * x) * (n * yy - y * y));
    let r2 = covariance * covariance / variances as f64;
    (variances > 0).then_some((r2, r2.sqrt().copysign(covariance)))
}

fn assert_same(found: &[Pair], expected: &[Pair], case: &str) {
    let keys = |pairs: &[Pair]| pairs.iter().map(|&(a, b, _)| (a, b)).collect::<Vec<_>>();
    assert!(keys(found) == keys(expected), "{case}: {} pairs, not {}", found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found.2 - expected.2).abs() < 1e-6, "{case}: {found:?}, not {expected:?}");
    }
}

#[test]
fn haplotype_and_dosage_equal_brute_force() {
    for seed in 0..60 {
        let (samples, variants) = [(3, 60), (37, 330), (130, 280), (517, 70), (4200, 30)][seed % 5];
        let panel = RandomPanel::new(100 + seed as u64, samples, variants);
        let (vcf, records) = (panel.vcf(), &panel.records);
        let estimator = ["haplotype", "dosage"][seed % 2];
        let values: Vec<_> = records.iter().map(|record| values(record, estimator)).collect();
        let pairs = (0..variants).flat_map(|a| (a + 1..variants).map(move |b| (a, b)));
        let all: Vec<_> =
            pairs.filter_map(|(a, b)| Some((a, b, correlation(&values[a], &values[b])?))).collect();
        for (round, min_r2) in [0.0, 0.02, 0.2, 0.5, 0.9, 1.0].into_iter().enumerate() {
            let window = ["all", "150bp", "17variants"][(seed + round) % 3];
            let is_near = |a: usize, b: usize| match window {
                "all" => true,
                _ if records[a].contig != records[b].contig => false,
                "150bp" => records[b].position - records[a].position <= 150,
                _ => b - a <= 17,
            };
            let strong = all.iter().filter(|&&(a, b, (r2, _))| r2 >= min_r2 && is_near(a, b));
            let expected: Vec<_> = strong.map(|&(a, b, (_, r))| (a, b, r)).collect();
            // A tile of one variant has the tightest limits, and so tests the bounds hardest.
            let scale = [1.0, 1e-4, 0.03][(seed / 3 + round) % 3];
            let options = json!({
                "estimator": estimator, "minR2": min_r2, "window": window, "blockScale": scale,
            });
            assert_same(&run(&vcf, options.clone()), &expected, &format!("seed {seed}, {options}"));
        }
    }
}

#[test]
fn the_short_cuts_of_ml_lose_no_pair() {
    for seed in 0..24 {
        let (samples, variants) = [(4, 60), (37, 280), (211, 120), (4200, 25)][seed % 4];
        let vcf = RandomPanel::new(200 + seed as u64, samples, variants).vcf();
        let options = |min_r2: f64, scale: f64| json!({ "estimator": "ml", "minR2": min_r2, "window": "all", "blockScale": scale });
        let all = run(&vcf, options(0.0, 1.0));
        // No r2 of these panels is so near these thresholds that six digits of r leave it open.
        for (min_r2, scale) in [(0.0213579, 1.0), (0.213579, 1e-4), (0.813579, 0.03)] {
            let expected: Vec<_> = all.iter().copied().filter(|(.., r)| r * r >= min_r2).collect();
            assert_same(&run(&vcf, options(min_r2, scale)), &expected, &format!("seed {seed}"));
        }
    }
}

#[test]
fn two_regions_give_each_pair_between_them_once() {
    for seed in 0..12 {
        let panel = RandomPanel::new(300 + seed, 21, 90);
        let [first, second] =
            [[100..=400, 300..=600], [300..=600, 100..=400], [0..=700, 200..=300]]
                [seed as usize % 3]
                .clone();
        let inside = |range: &std::ops::RangeInclusive<u64>, place: usize| {
            panel.records[place].contig == 1 && range.contains(&panel.records[place].position)
        };
        let values: Vec<_> = panel.records.iter().map(|record| values(record, "dosage")).collect();
        let expected: Vec<_> = (0..90)
            .flat_map(|a| (0..90).map(move |b| (a, b)))
            .filter(|&(a, b)| inside(&first, a) && inside(&second, b))
            .filter(|&(a, b)| a < b || !(inside(&first, b) && inside(&second, a)))
            .filter_map(|(a, b)| Some((a, b, correlation(&values[a], &values[b])?.1)))
            .collect();
        let [region, region2] = [first, second].map(|r| format!("1:{}-{}", r.start(), r.end()));
        let options = json!({
            "estimator": "dosage", "minR2": 0, "window": "1bp", "region": region, "region2": region2,
            "blockScale": if seed < 6 { 1.0 } else { 0.002 },
        });
        assert!(expected.len() > 50);
        assert_same(&run(&panel.vcf(), options), &expected, &format!("seed {seed}"));
    }
}
