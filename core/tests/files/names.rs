use seqlark_core::{Command, MemoryStorage};
use serde_json::{Value, json};

use super::*;

const MARKUP: &str = "<b>&'\"(x):;,[y]";

fn run(command: &str, options: Value, files: &[(&str, &str)]) -> Result<MemoryStorage> {
    let storage = MemoryStorage::default();
    SAMPLES.iter().for_each(|(name, content)| storage.insert(name, content));
    files.iter().for_each(|(name, content)| storage.insert(name, content));
    pollster::block_on(Command::named(command, options)?.run(&storage)).map(|_| storage)
}

fn read(files: &MemoryStorage, name: &str) -> String {
    String::from_utf8(files.get(name).unwrap().to_vec()).unwrap()
}

#[test]
fn a_name_is_text_in_every_figure() {
    let mut shown = 0;
    for job in jobs::all().filter(|job| job.options.contains("a.svg")) {
        let names = [(">g1", ">"), (">p1", ">"), ("north", ""), ("treated", "")];
        let files = job.files(&SAMPLES, sample(job.sample));
        for name in ["genomes.fa", "proteins.fa", "populations.csv", "design.csv"] {
            let rename = |text: String, (old, start)| text.replace(old, &format!("{start}<b>&x"));
            files.insert(name, names.into_iter().fold(text(name).to_owned(), rename));
        }
        files.insert("calls.vcf", text("calls.vcf").replace("rs1", "<b>&x"));
        job.run(&files, 1.0).unwrap();
        let figure = read(&files, "a.svg");
        assert!(!figure.contains("<b>") && !figure.contains("&x"), "{job:?}");
        shown += usize::from(figure.contains("&lt;b&gt;&amp;x"));
    }
    assert!(shown >= 5, "{shown}");
}

#[test]
fn newick_quotes_a_name_that_has_its_marks() {
    let genomes = text("genomes.fa").replace("g1", MARKUP);
    let files = run("tree", json!({ "input": "in" }), &[("in", &genomes)]).unwrap();
    assert!(read(&files, "-").contains("'<b>&''\"(x):;,[y]':"));
}

#[test]
fn csv_keeps_names_from_being_formulas_and_is_read_back() {
    let genomes =
        text("genomes.fa").replace("g1", "=1+2").replace("g2", "a,\";b").replace("g3", "-x");
    let files = run("dist", json!({ "input": "in", "output": "d.csv" }), &[("in", &genomes)]);
    let table = read(&files.unwrap(), "d.csv");
    assert!(table.starts_with(",'=1+2,\"a,\"\";b\",'-x,g4\n'=1+2,0"), "{table}");
    let tree = read(&run("tree", json!({ "input": "in" }), &[("in", &table)]).unwrap(), "-");
    assert!(["=1+2", "'a,\";b'", "-x:"].iter().all(|name| tree.contains(name)), "{tree}");
    assert!(!tree.contains("''"), "{tree}");
}

#[test]
fn csv_has_the_cells_of_the_table_and_keeps_negative_numbers() {
    let output = |name: &str| {
        let options = json!({ "input": "calls.vcf", "minR2": 0, "columns": ["r"], "output": name });
        let calls = text("calls.vcf").replacen("0|0", "1|1", 4);
        read(&run("ld pairs", options, &[("calls.vcf", &calls)]).unwrap(), name)
    };
    assert!(output("a.tsv").contains("\t-0."));
    assert_eq!(output("a.csv"), output("a.tsv").replace('\t', ","));
}

#[test]
fn what_is_no_table_is_not_written_as_csv() {
    let error =
        run("tree", json!({ "input": "genomes.fa", "output": "a.csv" }), &[]).err().unwrap();
    assert_eq!(error.code().as_str(), "usage");
}

#[test]
fn an_outputs_format_is_told_from_its_name_before_either_ending_of_bgzf() {
    for name in ["a.vcf.gz", "a.VCF.bgz"] {
        let options =
            json!({ "queries": "genomes.fa", "reference": "reference.fa", "output": name });
        let packed = run("align", options, &[]).unwrap().get(name).unwrap();
        let text = std::io::read_to_string(flate2::read::MultiGzDecoder::new(&packed[..]));
        assert!(text.unwrap().starts_with("##fileformat=VCF"), "{name}");
    }
}

#[test]
fn the_report_does_not_share_standard_output_with_the_result() {
    let error = run("ld pairs", json!({ "input": "calls.vcf", "report": "-" }), &[]).err().unwrap();
    assert_eq!(error.to_string(), "two outputs have the same name.");
}
