use std::io::Cursor;

use seqlark_core::Code;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

/// The rows of a tab-separated table, from the cell B3 on.
fn cells(table: &str) -> String {
    let row = |(number, line): (usize, &str)| {
        let cell = |(column, text): (char, &str)| match text.parse::<f64>() {
            _ if text.is_empty() => String::new(),
            Ok(_) => format!(r#"<c r="{column}{number}"><v>{text}</v></c>"#),
            Err(_) => {
                format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>"#)
            }
        };
        let cells = String::from_iter(('B'..).zip(line.split('\t')).map(cell));
        format!(r#"<row r="{number}">{cells}</row>"#)
    };
    (3..).zip(table.lines()).map(row).collect()
}

/// Of worksheets with these states and rows.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        let options =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, options).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut listed, mut related) = (String::new(), String::new());
    let relation = |id: &str, kind: &str, target: &str| {
        let types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="{id}" Type="{types}/{kind}" Target="{target}"/>"#)
    };
    for (n, (state, rows)) in (1..).zip(sheets) {
        listed += &format!(r#"<sheet name="Sheet{n}" sheetId="{n}" state="{state}" r:id="s{n}"/>"#);
        related += &relation(&format!("s{n}"), "worksheet", &format!("worksheets/sheet{n}.xml"));
        let xml = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        add(&format!("xl/worksheets/sheet{n}.xml"), xml);
    }
    let root = relation("w", "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    add("xl/workbook.xml", format!("<workbook><sheets>{listed}</sheets></workbook>"));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{related}</Relationships>"));
    archive.finish().unwrap().into_inner()
}

fn workbook_of(table: &str) -> Vec<u8> {
    workbook(&[("visible", &cells(table))])
}

#[test]
fn every_sheet_list_and_table_may_be_a_workbook() {
    let tables = ["counts.tsv", "c1.cov", "adjusted.tsv", "distances.csv"];
    for job in jobs::all().filter(|job| job.target == "sheets" || tables.contains(&job.sample)) {
        let output = job.output(workbook_of(&text(job.sample).replace(',', "\t")));
        assert_eq!(output.map_err(|error| error.to_string()), Ok(job.clean_output()), "{job:?}");
    }
    assert_eq!(job("design.xlsx").clean_output(), job("design.csv").clean_output());
}

#[test]
fn a_cell_may_hold_separators_and_quotes() {
    let job = Job { command: "methyl table", options: r#"{"design":"@"}"#, ..job("design.csv") };
    let table = job.output(workbook_of("sample\tfile\n\"a,1\tc1.cov\n7\tt2.counts\n"));
    assert!(table.unwrap().starts_with("\"a,1\t7\n"));
}

#[test]
fn the_first_visible_worksheet_with_cells_is_read_and_named_if_there_are_more() {
    let (job, list, other) = (job("keep.txt"), cells(text("keep.txt")), cells("nobody"));
    let warnings = |sheets: &[(&str, &str)]| {
        assert_eq!(job.output(workbook(sheets)).unwrap(), job.clean_output());
        job.run(&job.files(&SAMPLES, &workbook(sheets)), 1.0).unwrap().warnings
    };
    assert!(warnings(&[("hidden", &other), ("visible", ""), ("visible", &list)]).is_empty());
    assert!(warnings(&[("visible", &list), ("visible", &other)])[0].contains("\"Sheet1\""));
}

#[test]
fn an_errors_line_is_the_worksheets_row() {
    assert_eq!(job("keep.txt").refusal(workbook_of("ana\nnobody\n")).line(), Some(4));
}

#[test]
fn a_far_cell_does_not_fill_the_memory() {
    let far = r#"<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#;
    let error =
        job("keep.txt").refusal(workbook(&[("visible", &(cells(&"a\n".repeat(3000)) + far))]));
    assert_eq!((error.code(), error.file()), (Code::Memory, Some("keep.txt")));
}

#[test]
fn a_cut_or_changed_workbook_gives_no_other_result() {
    let (job, whole) = (job("design.xlsx"), sample("design.xlsx"));
    let clean = job.clean_output();
    for place in (4..whole.len()).step_by(199) {
        assert_eq!(job.refusal(&whole[..place]).code(), Code::Corrupt, "{place}");
        let mut changed = whole.to_vec();
        changed[place] ^= 4;
        assert!(!job.output(changed).is_ok_and(|output| output != clean), "{place}");
    }
}
