use seqlark_engine::error::Code;
use serde_json::json;

use super::*;

const SITES: [&str; 5] = ["1 0 a", "1 1000 b", "1 1001 c", "1 5000 d", "2 1 e"];

fn pairs(options: Value) -> String {
    run(linked(&SITES), options).unwrap().pairs().join(" ")
}

fn with_file(content: &str, options: Value) -> Result<Run> {
    run_files(&[("in.vcf", linked(&SITES).as_bytes()), ("extra", content.as_bytes())], options)
}

#[test]
fn windows_are_inclusive_and_stay_within_a_contig() {
    assert_eq!(pairs(json!({ "window": "1kb", "minR2": 1 })), "ab bc");
    assert_eq!(pairs(json!({ "window": "2variants" })), "ab ac bc bd cd");
    assert_eq!(pairs(json!({ "window": "all" })), "ab ac ad ae bc bd be cd ce de");
}

#[test]
fn a_window_in_centimorgans_follows_the_map() {
    let map = "pos chr cM\n0 1 0\n1000 1 2\n5000 1 2.5\n1 2 0\n";
    let run = with_file(map, json!({ "window": "0.5cM", "geneticMap": "extra" })).unwrap();
    assert_eq!(run.pairs(), ["bc", "bd", "cd"]);
    let files =
        [("in", linked(&SITES)), ("map", "pos cM\n1 0\n9 1\n".into()), ("tasks", "1\n2\n".into())];
    let options = json!({ "window": "1cM", "geneticMap": "map", "tasks": "tasks" });
    let unnamed =
        run_files(&files.each_ref().map(|(name, text)| (*name, text.as_bytes())), options);
    assert_eq!(unnamed.err().unwrap().code(), Code::NotFound);
    assert_eq!(with_file("", json!({ "window": "1cM" })).err().unwrap().code(), Code::Usage);
}

#[test]
fn regions_choose_the_variants() {
    assert_eq!(pairs(json!({ "region": "1:1000-5000" })), "bc bd cd");
    assert_eq!(pairs(json!({ "region": "2", "region2": "1:1-1001" })), "eb ec");
    assert_eq!(pairs(json!({ "region": "1:2000-3000" })), "");
}

#[test]
fn tasks_come_out_in_the_order_of_their_list() {
    let tasks = "track name=x\r# regions\r\n2 1:0-1000\r\n\r\n1:1000-\r\n1\t999\t1001\r\n";
    let run = with_file(tasks, json!({ "tasks": "extra", "columns": ["task"] })).unwrap();
    assert_eq!(run.pairs(), ["ea", "eb", "bc", "bd", "cd", "bc"]);
    assert_eq!(run.column("TASK").concat(), "112223");
}

#[test]
fn a_sample_list_equals_a_file_of_those_samples() {
    let input = vcf(&["1 1 x 0|0 0|1 1|1 1|0", "1 2 y 0|0 1|1 1|1 0|0"]);
    for list in [
        "b\na\nc\n",
        "\u{feff}a\r\nb\r\n\r\nc",
        "F a\nF b\nF c\n",
        "a\rb\rc\r",
        "a EUR\nb EUR\nc AFR\n",
    ] {
        let files = [("in.vcf", input.as_bytes()), ("list", list.as_bytes())];
        // Among 6 haplotypes, 3 and 4 carry the alleles and 3 carry both, so r2 = 6^2 / (9 x 8).
        assert_eq!(
            run_files(&files, json!({ "samples": "list" })).unwrap().column("PHASED_R2"),
            ["0.5"]
        );
    }
    let ambiguous = with_file("a d\nb d\n", json!({ "samples": "extra" })).err().unwrap();
    assert!(ambiguous.to_string().contains("both of the first two columns"));
    let error = with_file("a\nz\n", json!({ "samples": "extra" })).err().unwrap();
    assert_eq!(
        (error.code(), error.file(), error.line()),
        (Code::NotFound, Some("extra"), Some(2))
    );
}

#[test]
fn every_record_is_used_or_skipped_with_its_reason() {
    let input = vcf(&[
        "1 1 a 0|0 0|1 0|1 0|0",
        "1 2 rare 0|0 0|1 0|0 0|0",
        "1 3 gappy .|. 0|. 1|1 0|0",
        "1 4 failed A G . q10 . GT 0|0 0|1 0|1 0|0",
        "1 5 bare A G . PASS . DP 1 2 3 4",
        "1 6 flat 0|1 0|1 0|1 0|1",
        "1 7 b A G . PASS . GT .|. 0|1 0|1 0|0",
        "1 99 far 0|0 0|1 0|1 0|0",
    ]);
    let options = json!({
        "estimator": "dosage", "minMaf": 0.25, "maxMissing": 0.25, "passOnly": true, "region": "1:1-9",
    });
    let run = run(input, options).unwrap();
    assert_eq!(run.pairs(), ["ab"]);
    assert_eq!(
        json!(run.report.records),
        json!({ "read": 8, "used": 2, "skipped": {
            "under --min-maf": 1, "over --max-missing": 1, "not PASS": 1, "without GT, DS or GP": 1,
            "without variance": 1, "outside the regions": 1,
        }})
    );
}

#[test]
fn a_window_runs_in_a_budget_that_all_pairs_do_not_fit() {
    let sites: Vec<_> = (0..40_000).map(|position| format!("1 {position} .")).collect();
    let input = linked(&sites.iter().map(String::as_str).collect::<Vec<_>>());
    let with =
        |window| run(&input, json!({ "window": window, "maxMemory": "16M", "blockScale": 0.2 }));
    assert_eq!(with("2bp").unwrap().report.results["pairs"], 2 * 40_000 - 3);
    assert_eq!(with("all").err().unwrap().code(), Code::Memory);
}

#[test]
fn wrong_options_are_usage_errors() {
    for options in [
        json!({ "minr2": 0.5 }),
        json!({ "minR2": 20 }),
        json!({ "window": "1000" }),
        json!({ "region2": "1" }),
        json!({ "threads": 0 }),
        json!({ "maxMemory": 4 }),
        json!({ "plot": "ld.png" }),
        json!({ "report": "out" }),
    ] {
        assert_eq!(
            run(linked(&SITES), options.clone()).err().unwrap().code(),
            Code::Usage,
            "{options}"
        );
    }
}

#[test]
fn names_stay_text_in_the_figure() {
    let input = linked(&["<b>&\u{1} 1 a", "<b>&\u{1} 2 b"]);
    let run =
        run_files(&[("<script>.vcf", input.as_bytes())], json!({ "plot": "ld.svg" })).unwrap();
    let figure = String::from_utf8(run.files.get("ld.svg").unwrap().to_vec()).unwrap();
    assert!(figure.contains("&lt;script&gt;.vcf") && figure.contains("&lt;b&gt;&amp;\u{fffd}:2"));
    assert!(!figure.contains("<script") && !figure.contains("<b>"));
}

#[test]
fn too_few_variants_give_a_header_and_a_figure_that_says_so() {
    for sites in [&[][..], &["1 1 a"]] {
        let run = run(linked(sites), json!({ "plot": "ld.svg" })).unwrap();
        assert_eq!(run.table.lines().count(), 1);
        assert!(String::from_utf8_lossy(&run.files.get("ld.svg").unwrap()).contains("No pairs"));
    }
}

#[test]
fn a_plot_region_shows_a_part_of_the_runs_own_pairs() {
    let figure = |mut options: Value| {
        options["plot"] = "ld.svg".into();
        let run = run(linked(&SITES), options).unwrap();
        (run.pairs().join(" "), run.file("ld.svg"))
    };
    let (pairs, part) = figure(json!({ "window": "1kb", "plotRegion": "1:1000-5000" }));
    assert_eq!(pairs, "ab bc");
    assert_eq!(part, figure(json!({ "window": "1kb", "region": "1:1000-5000" })).1);

    for [rows, columns] in [["1:0-1000", "1:1001-5000"], ["1:1001-5000", "1:0-1001"]] {
        let cut = |window| {
            figure(json!({ "window": window, "plotRegion": rows, "plotRegion2": columns })).1
        };
        let between = figure(json!({ "region": rows, "region2": columns })).1;
        assert_eq!(cut("all"), between);
        assert_ne!(cut("1kb"), between);
    }
}

#[test]
fn the_figure_tells_apart_variants_at_one_place() {
    let calls = ". . . GT 0|0 0|1 1|1 0|0";
    let input = vcf(&[&format!("1 5 . A G {calls}"), &format!("1 5 . A <DEL> {calls}")]);
    let figure = run(&input, json!({ "plot": "ld.svg" })).unwrap().file("ld.svg");
    assert!(figure.replace("&quot;", "").contains("[[.,A,G],[.,A,&lt;DEL&gt;]]"));

    let options = json!({ "variants": ["1:5:A:<DEL>"] });
    let proxies = run_job("proxies", &[("in.vcf", input.as_bytes())], options).unwrap();
    assert_eq!(proxies.column("ID"), ["1:5:A:G"]);
}

#[test]
fn lists_and_regions_choose_variants() {
    for (option, list, expected) in [
        ("extract", "a\nchr1:1001\n1:5000:A:G\n2:1:A:T\n", "ac ad cd"),
        ("exclude", "SNP\nb\nc\ne\n", "ad"),
        ("excludeRegions", "chr1\t1000\t5000\n", "ab ae be"),
    ] {
        let run = with_file(list, json!({ option: "extra", "window": "all" })).unwrap();
        assert_eq!((run.pairs().join(" "), run.report.warnings.len()), (expected.into(), 0));
    }
    let idle = with_file("rs1\n", json!({ "exclude": "extra" })).unwrap().report.warnings;
    assert!(idle.contains(&"no variant that was read is in --exclude".into()), "{idle:?}");
}

#[test]
fn lists_and_regions_take_23_for_x_unless_it_is_an_autosome() {
    for (contigs, option, list, expected) in [
        (["23", "24"], "excludeRegions", "chrX\t0\t9\n", "b"),
        (["chrX", "chrY"], "excludeRegions", "24\t0\t9\n", "a"),
        (["23", "24"], "exclude", "chrY:5\n", "a"),
        (["X", "MT"], "extract", "26:5\n", "b"),
        (["23", "X"], "excludeRegions", "X\t0\t9\n", "a"),
        (["23", "1"], "exclude", "X:5\n23:7\n1:5\n", "a"),
        (["23", "25"], "excludeRegions", "23\t0\t9\n", "b"),
    ] {
        let input = linked(&[&format!("{} 5 a", contigs[0]), &format!("{} 5 b", contigs[1])]);
        let declared = contigs.map(|contig| format!("##contig=<ID={contig}>\n")).concat();
        let input = input.replace("#CHROM", &(declared + "#CHROM"));
        let files = [("in.vcf", input.as_bytes()), ("extra", list.as_bytes())];
        let kept = run_job("prune", &files, json!({ option: "extra" })).unwrap().table;
        assert_eq!(kept.trim(), expected, "{contigs:?} {list}");
    }
    let undeclared = linked(&["23 5 a", "X 5 b"]);
    let kept = run_job("prune", &[("in.vcf", undeclared.as_bytes())], json!({ "contigs": ["X"] }));
    assert_eq!(kept.unwrap().table, "b\n");
}

#[test]
fn the_test_of_equilibrium_counts_only_complete_diploid_calls() {
    // Without heterozygotes, two samples of each homozygote have p = 3/35, and one of each has 1/3.
    let input =
        vcf(&["1 1 four 0|0 0|0 1|1 1|1", "1 2 two 0 0|0 1|1 1|.", "1 3 even 0|0 0|1 1|0 1|1"]);
    let kept = |hwe: f64| {
        run_job("prune", &[("in", input.as_bytes())], json!({ "hwe": hwe, "maxR2": 1 }))
            .unwrap()
            .table
    };
    assert_eq!([0.085, 0.086, 0.34].map(kept), ["four\ntwo\neven\n", "two\neven\n", "even\n"]);
}
