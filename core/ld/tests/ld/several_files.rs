//! Several files as one panel, and the choice of contigs.

use serde_json::json;

use super::*;

const SITES: [&str; 8] = ["1 5 a", "1 6 b", "2 5 c", "2 6 d", "2 7 e", "2 8 f", "23 5 g", "23 6 h"];

#[test]
fn files_that_follow_each_other_give_what_one_does() {
    let texts = [&SITES[..], &SITES[..2], &SITES[2..4], &SITES[4..]].map(linked);
    let pack = run_job("pack", &[("in", texts[2].as_bytes())], json!({}))
        .unwrap()
        .files
        .get("out")
        .unwrap();
    let files = [
        ("all", texts[0].as_bytes()),
        ("x", texts[1].as_bytes()),
        ("y", &pack),
        ("z", &bgzf(texts[3].as_bytes())),
    ];
    for (job, options) in [
        ("pairs", json!({})),
        ("pairs", json!({ "window": "all" })),
        ("pairs", json!({ "region": "2:6-7" })),
        ("proxies", json!({ "variants": ["d", "23:5"] })),
        ("prune", json!({})),
        ("scores", json!({})),
        ("matrix", json!({ "region": "2" })),
        ("split", json!({})),
    ] {
        let mut several = options.clone();
        several["input"] = json!(["x", "y", "z"]);
        let (one, several) =
            (run_job(job, &files, options).unwrap(), run_job(job, &files, several).unwrap());
        assert_eq!(several.table, one.table, "{job}");
        assert!(one.table.lines().count() > 1);
    }
}

#[test]
fn files_must_have_the_same_samples_unless_a_list_chooses_them() {
    let (first, second) =
        (linked(&SITES[..2]), vcf(&["2 5 c 1|1 0|0 0|1 1|1", "2 6 d 0|0 0|0 0|1 1|1"]));
    let second = second.replace("a\tb\tc\td", "e\ta\tb\tc");
    let files = [("x", first.as_bytes()), ("y", second.as_bytes()), ("shared", b"a\nb\nc\n")];
    let error = run_files(&files, json!({ "input": ["x", "y"] })).err().unwrap();
    assert!(
        error.to_string().starts_with("y: it has the sample \"e\", where x has \"a\"."),
        "{error}"
    );
    let run =
        run_files(&files, json!({ "input": ["x", "y"], "samples": "shared", "window": "all" }))
            .unwrap();
    assert_eq!(run.column("PHASED_R2"), ["1"; 6]);
    assert!(
        run_files(&files, json!({ "input": ["x", "x"] }))
            .err()
            .unwrap()
            .to_string()
            .contains("twice")
    );
}

#[test]
fn an_error_names_the_file_that_has_it() {
    let texts = [&SITES[..4], &SITES[..2]].map(linked);
    let files = [("x", texts[0].as_bytes()), ("y", texts[1].as_bytes())];
    let error = run_files(&files, json!({ "input": ["x", "y"] })).err().unwrap();
    assert_eq!(
        (error.code().as_str(), error.file(), error.line()),
        ("unsorted", Some("y"), Some(3))
    );
}

#[test]
fn a_list_of_contigs_has_names_and_ranges() {
    let input = linked(&SITES).replace("#CHROM", "##contig=<ID=23>\n#CHROM");
    let kept = |options: Value| {
        let run = run_job("prune", &[("in", input.as_bytes())], options).unwrap();
        run.table.replace('\n', "")
    };
    assert_eq!(kept(json!({ "contigs": ["1-22"] })), "ac");
    assert_eq!(kept(json!({ "contigs": ["chr2", "X"] })), "cg");
    assert_eq!(kept(json!({ "excludeContigs": ["chr1-chr2"] })), "g");
}
