//! Each mode finds the relatives that were planted within its reach.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{bases, diverged, fasta, mutated, protein, reverse_complement, search, substituted};

/// Counts the queries that have a hit on the subject of their own number.
fn found(queries: &str, database: &str, options: Value) -> usize {
    let run = search(queries, database, options).unwrap();
    let own = run.rows().into_iter().filter(|row| row[0][1..] == row[1][1..]);
    BTreeSet::from_iter(own.map(|row| row[0].to_owned())).len()
}

/// It is too large for the sensitive mode to scan.
fn proteins(rng: &mut Rng) -> Vec<String> {
    Vec::from_iter((0..1300).map(|_| protein(rng, 200)))
}

#[test]
fn the_seeded_default_finds_the_distant_proteins_that_the_scan_does() {
    let mut rng = Rng::with_seed(1);
    let subjects = proteins(&mut rng);
    let queries = Vec::from_iter(subjects[..30].iter().map(|own| mutated(&mut rng, own, 60)));
    let (queries, database) = (fasta("q", &queries), fasta("s", &subjects));
    let scanned = found(&queries, &database, json!({ "filter": "gapless" }));
    assert!(scanned >= 28 && found(&queries, &database, json!({})) >= scanned, "{scanned}");
}

#[test]
fn every_mode_finds_near_proteins_and_exact_peptides() {
    let mut rng = Rng::with_seed(2);
    let subjects = proteins(&mut rng);
    let query = |(number, own): (usize, &String)| match number % 2 {
        0 => mutated(&mut rng, own, 20),
        _ => own[50..58 + number].to_owned(),
    };
    let queries = fasta("q", &Vec::from_iter(subjects[..20].iter().enumerate().map(query)));
    for mode in ["fastest", "fast", "sensitive"] {
        assert_eq!(found(&queries, &fasta("s", &subjects), json!({ "mode": mode })), 20, "{mode}");
    }
}

#[test]
fn a_peptide_of_biased_composition_finds_its_source() {
    let peptides = [
        "TASIAAVMSADSSAAASGAASAASGAKSGA",
        "SKTTSSSSTSSIATTSTTSSKPKPTTVSTS",
        "KAEEAKKAKQAEIERKRAEVRKRMEEASKA",
    ];
    let mut subjects = proteins(&mut Rng::with_seed(6));
    subjects.iter_mut().zip(peptides).for_each(|(own, peptide)| own.insert_str(100, peptide));
    let options = json!({ "evalue": 1e-6 });
    assert_eq!(found(&fasta("q", &peptides), &fasta("s", &subjects), options), 3);
}

#[test]
fn copies_of_a_subject_get_the_rows_that_each_would_alone() {
    let mut rng = Rng::with_seed(3);
    let query = protein(&mut rng, 150);
    let [a, b] = [&query[..100], &query[50..]];
    let (queries, options) = (fasta("q", &[&query]), json!({ "outfmt": "6 qstart qend score" }));
    let run = search(&queries, fasta("s", &[a, b, a, b, a]), options).unwrap();
    let mut starts = run.column::<u32>(0);
    starts.sort_unstable();
    assert_eq!(starts, [1, 1, 1, 51, 51]);
}

#[test]
fn the_fastest_mode_places_reads_of_every_length() {
    let mut rng = Rng::with_seed(4);
    let subjects = Vec::from_iter((0..120).map(|_| bases(&mut rng, 600)));
    let read = |(number, own): (usize, &String)| {
        let read = diverged(&mut rng, &own[100..100 + [45, 90, 150, 400][number % 4]], 1);
        if number % 3 == 0 { reverse_complement(&read) } else { read }
    };
    let reads = fasta("q", &Vec::from_iter(subjects.iter().enumerate().map(read)));
    assert_eq!(found(&reads, &fasta("s", &subjects), json!({ "mode": "fastest" })), 120);
}

#[test]
fn strict_limits_lose_no_gene_that_meets_them() {
    let mut rng = Rng::with_seed(5);
    let genes = Vec::from_iter((0..200).map(|_| bases(&mut rng, 140)));
    let queries =
        fasta("q", &Vec::from_iter(genes.iter().map(|own| substituted(&mut rng, own, 70))));
    let rows = |options| search(&queries, fasta("s", &genes), options).unwrap();
    let all = rows(json!({ "evalue": 1e-20 })).column::<f64>(2);
    let expected = all.iter().filter(|&&identity| identity >= 90.0).count();
    assert!(expected > 150);
    assert_eq!(rows(json!({ "evalue": 1e-20, "percIdentity": 90 })).rows().len(), expected);
}
