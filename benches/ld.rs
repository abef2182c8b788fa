//! `ld pairs` in memory on one thread, by the stage and kernel that each input loads most.
//!
//! Variants come in identical twins that are otherwise independent, so the answer is known.

use divan::{Bencher, counter::ItemsCount};
use seqlark_core::{Command, MemoryStorage};
use serde_json::json;

fn main() {
    divan::main();
}

struct Panel {
    variants: u64,
    samples: u64,
    frequency: f64,
    missing: f64,
}

impl Panel {
    fn vcf(&self) -> String {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT".to_owned();
        text.extend((0..self.samples).map(|sample| format!("\ts{sample}")));
        for position in 0..self.variants / 2 {
            let mut call = |_| match [0; 2].map(|_| usize::from(rng.f64() < self.frequency)) {
                _ if rng.f64() < self.missing => "\t.|.",
                [first, second] => ["\t0|0", "\t0|1", "\t1|0", "\t1|1"][2 * first + second],
            };
            let calls: String = (0..self.samples).map(&mut call).collect();
            text += &format!("\n1\t{position}\t.\tA\tG\t.\t.\t.\tGT{calls}").repeat(2);
        }
        text
    }

    fn bench(&self, bencher: Bencher, estimator: &str, window: &str) {
        let storage = MemoryStorage::default();
        storage.insert("panel", self.vcf());
        let options = json!({
            "input": "panel", "estimator": estimator, "window": window, "minR2": 0.5, "backend": "cpu",
        });
        let command = Command::named("ld pairs", options).unwrap();
        let partners = if window == "all" { self.variants / 2 } else { 1 };
        let genotypes = ItemsCount::new(self.variants * partners * self.samples);
        bencher.counter(genotypes).bench_local(|| {
            let report = pollster::block_on(command.run(&storage)).unwrap();
            assert_eq!(report.results["pairs"], self.variants / 2);
        });
    }
}

const COMMON: Panel = Panel { variants: 8000, samples: 2500, frequency: 0.2, missing: 0.0 };

#[divan::bench(sample_count = 5)]
fn reading(bencher: Bencher) {
    COMMON.bench(bencher, "haplotype", "0bp");
}

#[divan::bench(args = ["haplotype", "dosage", "ml"], sample_count = 5)]
fn common(bencher: Bencher, estimator: &str) {
    COMMON.bench(bencher, estimator, "all");
}

#[divan::bench(args = ["haplotype", "dosage", "ml"], sample_count = 5)]
fn rare(bencher: Bencher, estimator: &str) {
    Panel { frequency: 0.005, ..COMMON }.bench(bencher, estimator, "all");
}

#[divan::bench(args = [0.02, 0.3], sample_count = 5)]
fn missing_calls(bencher: Bencher, missing: f64) {
    Panel { missing, ..COMMON }.bench(bencher, "dosage", "all");
}
