//! `align` on genomes as they come: rearranged, in contigs, in several files and with a mask.

use std::collections::BTreeSet;

use fastrand::Rng;
use seqlark_engine::{error::Result, io::MemoryStorage};
use serde_json::{Value, json};

use crate::{Run, bases, fasta, reverse_complement, run};

pub struct Aligned {
    pub run: Run,
    files: MemoryStorage,
}

impl Aligned {
    fn output(&self, name: &str) -> String {
        String::from_utf8(self.files.get(name).unwrap().to_vec()).unwrap()
    }

    /// Returns the positions, from 0, at which a sample has a substitution.
    fn substitutions(&self, sample: usize) -> BTreeSet<usize> {
        let rows = self.run.rows();
        let own = rows
            .iter()
            .filter(|row| row[3].len() == 1 && row[4].len() == 1 && row[9 + sample] == "1");
        own.map(|row| row[1].parse::<usize>().unwrap() - 1).collect()
    }
}

/// The first file is the reference, and those that end in `.fa` after it are the queries.
pub fn align_files(files: &[(&str, &str)], mut options: Value) -> Result<Aligned> {
    let storage = MemoryStorage::default();
    files.iter().for_each(|(name, text)| storage.insert(name, text));
    options["queries"] =
        files[1..].iter().map(|file| file.0).filter(|name| name.ends_with(".fa")).collect();
    (options["reference"], options["output"]) = (json!(files[0].0), json!("out"));
    options["format"] = options.get("format").cloned().unwrap_or(json!("vcf"));
    let report = run(&storage, "align", options)?;
    let text = String::from_utf8(storage.get("out").unwrap().to_vec()).unwrap();
    let text = Vec::from_iter(text.lines().filter(|line| !line.starts_with("#"))).join("\n");
    Ok(Aligned { run: Run { report, text }, files: storage })
}

fn one_genome(contigs: &[String], reference: &str, mut options: Value) -> Aligned {
    options["per"] = json!("file");
    align_files(&[("r.fa", &fasta("r", &[reference])), ("q.fa", &fasta("c", contigs))], options)
        .unwrap()
}

fn changed(genome: &str, places: impl IntoIterator<Item = usize>) -> String {
    let mut letters = genome.to_owned();
    for at in places {
        letters.replace_range(at..=at, &reverse_complement(&genome[at..=at]));
    }
    letters
}

/// Cuts at multiples of 500, and then shuffles the contigs and reverses some.
fn rearranged(rng: &mut Rng, genome: &str, cuts: usize) -> Vec<String> {
    let cuts = (0..cuts).map(|_| 500 * rng.usize(1..genome.len() / 500));
    let cuts = Vec::from_iter(BTreeSet::from_iter(cuts.chain([0, genome.len()])));
    let fragments = cuts.windows(2).map(|ends| &genome[ends[0]..ends[1]]);
    let mut fragments = Vec::from_iter(
        fragments.map(|contig| if rng.bool() { contig.into() } else { reverse_complement(contig) }),
    );
    rng.shuffle(&mut fragments);
    fragments
}

#[test]
fn any_rearrangement_and_any_cut_into_contigs_give_the_planted_substitutions_alone() {
    let mut rng = Rng::with_seed(1);
    for round in 0..24 {
        let genome = bases(&mut rng, 20_000);
        let planted =
            BTreeSet::from_iter((0..30).map(|_| 500 * rng.usize(..40) + 20 * rng.usize(2..23)));
        let fragments = rearranged(&mut rng, &changed(&genome, planted.clone()), 1 + round / 2);
        let contigs =
            Vec::from_iter(fragments.chunks([99, 3, 1][round % 3]).map(<[String]>::concat));
        let vcf = one_genome(&contigs, &genome, json!({}));
        assert_eq!(
            (vcf.substitutions(0), vcf.run.rows().len()),
            (planted.clone(), planted.len()),
            "{round}"
        );

        let paf = one_genome(&contigs, &genome, json!({ "format": "paf" })).run;
        let span = |row: &Vec<&str>, at: usize| {
            row[at].parse::<usize>().unwrap()..row[at + 1].parse().unwrap()
        };
        let rows = paf.rows();
        let in_query =
            Vec::from_iter(rows.iter().flat_map(|row| span(row, 2).map(|at| (row[0], at))));
        assert_eq!(in_query.len(), BTreeSet::from_iter(&in_query).len(), "no base is in two lines");
        assert!(in_query.len() > 19_950 && rows.iter().all(|row| row.last() == Some(&"RG:Z:q")));
    }
}

#[test]
fn an_inversion_is_a_supplementary_record_and_one_sample_gets_a_dot_plot() {
    let genome = bases(&mut Rng::with_seed(13), 9000);
    let query =
        [&genome[..4000], &reverse_complement(&genome[4000..6000]), &genome[6000..]].concat();
    let aligned = one_genome(&[query], &genome, json!({ "format": "sam", "plot": "a.svg" }));
    let rows = aligned.run.rows();
    assert!(rows.contains(&vec!["@RG", "ID:q", "SM:q"]) && aligned.run.report.warnings.is_empty());
    let records = rows.iter().filter(|row| row[0] == "c0");
    let places =
        Vec::from_iter(records.map(|row| (row[1], (row[3].parse::<u32>().unwrap() + 50) / 100)));
    assert_eq!(places, [("0", 0), ("2048", 60), ("2064", 40)]);
    let links = rows.last().unwrap().iter().find_map(|cell| cell.strip_prefix("SA:Z:")).unwrap();
    assert!(links.starts_with("r0,1,+,") && links.matches(';').count() == 2, "{links}");
    // Each of the two strands has a line in the legend too.
    let lines = aligned
        .output("a.svg")
        .lines()
        .filter(|line| line.contains("linecap"))
        .map(|line| line.matches('M').count())
        .collect::<Vec<_>>();
    assert_eq!(lines, [3, 2]);
}

#[test]
fn a_base_that_is_uncovered_covered_twice_or_masked_is_missing() {
    let genome = bases(&mut Rng::with_seed(2), 10_000);
    let (strain, other) =
        (changed(&genome, [1000, 3000, 5000, 7000, 9000]), changed(&genome, [5000]));
    let draft = fasta("c", &[&other[..2500], &other[3500..], &strain[6500..7500]]);
    let doubled = fasta("c", &[[&other, &strain[6500..7500]].concat()]);
    let files = [
        ("r.fa", &fasta("chr", &[&genome])[..]),
        ("strain.fa", &fasta("c", &[&strain])),
        ("draft.fa", &draft),
        ("doubled.fa", &doubled),
        ("mask.bed", "chr0\t9000\t9001\n"),
    ];
    let aligned =
        align_files(&files, json!({ "mask": "mask.bed", "summary": "summary.tsv" })).unwrap();
    let calls = Vec::from_iter(
        aligned.run.rows().iter().map(|row| [&row[1..2], &row[9..]].concat().join(" ")),
    );
    assert_eq!(calls, ["1001 1 0 0", "3001 1 . 0", "5001 1 1 1", "7001 1 . ."]);
    let summary = aligned.output("summary.tsv");
    assert_eq!(summary.lines().nth(2), Some("draft\t10000\t3\t0\t1\t0.7999\t1000\t1\t0"));

    let elsewhere = [&files[..2], &[("mask.bed", "plasmid\t1\t5\n")]].concat();
    let error = align_files(&elsewhere, json!({ "mask": "mask.bed" })).err().unwrap();
    assert!(
        error.to_string().contains("lie on \"plasmid\", but the reference has \"chr0\""),
        "{error}"
    );
}

#[test]
fn a_further_copy_of_a_mobile_element_is_an_insertion_even_in_a_draft() {
    let genome = bases(&mut Rng::with_seed(3), 20_000);
    let query = [&genome[..15_000], &genome[3000..4200], &genome[15_000..]].concat();
    for contigs in [vec![query.clone()], vec![query[..9000].into(), query[9000..].into()]] {
        let vcf = one_genome(&contigs, &genome, json!({})).run;
        assert_eq!(
            Vec::from_iter(vcf.rows().iter().map(|row| (row[3].len(), row[4].len()))),
            [(1, 1201)]
        );
    }
}

#[test]
fn the_edges_of_a_replaced_stretch_give_no_substitutions() {
    let mut rng = Rng::with_seed(9);
    let genome = bases(&mut rng, 4000);
    for _ in 0..30 {
        let query = [&genome[..2000], &bases(&mut rng, 500), &genome[2500..]].concat();
        assert_eq!(one_genome(&[query], &genome, json!({})).substitutions(0), [].into());
    }
}

#[test]
fn a_contig_of_collapsed_repeats_gives_no_substitutions() {
    let mut rng = Rng::with_seed(4);
    let (unit, [a, b, c]) = (bases(&mut rng, 1500), [(); 3].map(|()| bases(&mut rng, 3000)));
    let genome =
        [&a[..], &changed(&unit, [200, 700]), &b, &changed(&unit, [400, 900, 1200]), &c].concat();
    assert_eq!(one_genome(&[a, b, c, unit], &genome, json!({})).run.text, "");
}

#[test]
fn an_iupac_code_in_the_reference_is_no_substitution() {
    let genome = bases(&mut Rng::with_seed(5), 2000);
    let reference = [&genome[..500], "RYNK", &genome[504..]].concat();
    let query = [changed(&genome, [900])];
    let vcf = one_genome(&query, &reference, json!({}));
    assert_eq!(
        (vcf.substitutions(0), &vcf.run.report.results["substitutions"]),
        ([900].into(), &json!(1))
    );
    assert_eq!(one_genome(&query, &reference, json!({ "format": "fasta" })).run.rows()[1], query);
}

#[test]
fn the_core_has_the_columns_that_every_sample_calls() {
    let genome = bases(&mut Rng::with_seed(6), 3000);
    let (a, b) = (changed(&genome, [100, 900, 1500, 2500]), changed(&genome, [900, 2000]));
    let b = [&b[200..2450], &"N".repeat(100), &b[2550..]].concat();
    let files = [
        ("r.fa", &fasta("r", &[&genome])[..]),
        ("a.fa", &fasta("c", &[&a])),
        ("b.fa", &fasta("c", &[&b])),
    ];
    let options = json!({ "core": "core.fa", "coreSnps": "snps.fa", "format": "sam" });
    let aligned = align_files(&files, options.clone()).unwrap();
    let (core_a, core_b) = ([&a[200..2450], &a[2550..]].concat(), b.replace('N', ""));
    assert_eq!(aligned.output("core.fa"), format!(">a\n{core_a}\n>b\n{core_b}\n"));
    let [snps_a, snps_b] =
        [core_a, core_b].map(|core| [&core[1300..1301], &core[1800..1801]].concat());
    assert_eq!(aligned.output("snps.fa"), format!(">a\n{snps_a}\n>b\n{snps_b}\n"));

    let error =
        align_files(&[&files[..], &[("failed.fa", ">c\nACGT\n")]].concat(), options).err().unwrap();
    assert!(error.to_string().contains("\"failed\" calls the fewest bases"), "{error}");
}

#[test]
fn records_that_may_be_one_draft_need_a_choice_of_per() {
    let genome = bases(&mut Rng::with_seed(8), 2000);
    let files = [
        ("r.fa", &fasta("r", &[&genome])[..]),
        ("q.fa", &fasta("c", &[&genome[..900], &genome[900..]])),
    ];
    for format in ["vcf", "fasta"] {
        let error = align_files(&files, json!({ "format": format })).err().unwrap();
        assert!(error.to_string().contains("Give --per file"), "{error}");
    }
    for (options, samples) in [
        (json!({ "per": "file" }), 1),
        (json!({ "per": "record" }), 2),
        (json!({ "format": "sam" }), 2),
    ] {
        let report = align_files(&files, options).unwrap().run.report;
        assert_eq!(report.results["aligned"], samples);
        assert!(report.warnings.is_empty());
    }
}

#[test]
fn a_file_of_several_genomes_among_others_gets_a_warning() {
    let genome = bases(&mut Rng::with_seed(7), 2000);
    let (one, two) = (fasta("r", &[&genome]), fasta("g", &[&genome, &genome]));
    let files = [("r.fa", &one[..]), ("one.fa", &one), ("two.fa", &two)];
    assert!(
        align_files(&files, json!({})).unwrap().run.report.warnings[0]
            .contains("give --per record")
    );
    assert_eq!(
        align_files(&files, json!({ "per": "record" })).unwrap().run.report.results["aligned"],
        3
    );
}
