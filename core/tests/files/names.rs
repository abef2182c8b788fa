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

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let refused = ["r.rds", "r.npz", "r.H5", "calls.vcf.gz.tbi", "calls.bim", "r.tar.gz", "r.npy"];
    for name in refused.into_iter().chain(["r.vcf.gz", "r.svg", "r.json"]) {
        for option in ["output", "removed"] {
            let error = run("ld prune", json!({ "input": "calls.vcf", option: name }), &[]);
            assert!(error.err().unwrap().to_string().starts_with("an output is named"), "{name}");
        }
    }
    let options = json!({ "input": "calls.vcf", "output": "r.npy", "report": "r.json" });
    assert!(run("ld matrix", options, &[]).is_ok());
}

#[test]
fn compressed_csv_is_csv() {
    let output = |name: &str| {
        let files = run("dist", json!({ "input": "genomes.fa", "output": name }), &[]);
        files.unwrap().get(name).unwrap()
    };
    let text = std::io::read_to_string(noodles::bgzf::io::Reader::new(&output("d.csv.gz")[..]));
    assert_eq!(text.unwrap().as_bytes(), &output("d.csv")[..]);
}

#[test]
fn names_with_commas_survive_a_table_of_counts_as_csv() {
    let sheet =
        text("design.csv").replace("c1,c", "\"Müller,1\",c").replace("t1,t", "\"a;b;\"\"\",t");
    let sheet = sheet.replace("c2,c", "1.5,c");
    let samples = ["c1.cov", "c2.bedGraph", "c3.CpG_report.txt", "t1.bedmethyl", "t2.counts"];
    let renamed = samples.map(|name| (name, text(name).replace("ref", "r,1;2;3")));
    let last = text("t3.methylkit").replace("ref", "r,1;2;3");
    let mut files = Vec::from_iter(renamed.iter().map(|(name, text)| (*name, &text[..])));
    files.extend([("t3.methylkit", &last[..]), ("design.csv", &sheet)]);
    let table = |name: &str| {
        let options = json!({ "design": "design.csv", "output": name });
        read(&run("methyl table", options, &files).unwrap(), name)
    };
    let tested = |table: &str| {
        let options = json!({ "input": "in", "design": "design.csv", "covariates": "age" });
        read(&run("methyl test", options, &[("in", table), ("design.csv", &sheet)]).unwrap(), "-")
    };
    let (tabs, commas) = (table("t.tsv"), table("t.csv"));
    assert!(commas.starts_with("\"Müller,1\",1.5,c3,") && tested(&tabs).contains("\nr,1;2;3\t"));
    assert_eq!(tested(&commas), tested(&tabs));
}
