use super::*;

#[test]
fn a_file_of_another_kind_is_named_by_every_reader() {
    let kinds: [(&[u8], _); 6] = [
        (&bgzf(b"BAM\x01\x0b\0\0\0@HD\tVN:1.6\n\0\0\0\0"), "this is BAM"),
        (b"@HD\tVN:1.6\n@SQ\tSN:1\tLN:9\n", "this is SAM"),
        (b"\xfd7zXZ\0\0\x04\xe6\xd6", "compressed with xz"),
        (b"PK\x03\x04\x14\0\x06\0", "a workbook"),
        (b"<!DOCTYPE html>\n<title>404</title>\n", "a web page"),
        (&gzip(&gzip(b">a\nACGT\n")), "gzip inside gzip"),
    ];
    let mut faults = Vec::new();
    for job in jobs::all().filter(|job| job.target != "compression") {
        for (content, cause) in kinds {
            let error = job.refusal(content);
            if !error.to_string().contains(cause) || error.file() != Some(job.sample) {
                faults.push(format!("{} for {}: {error}", cause, job.sample));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn a_vcf_of_sites_alone_has_no_genotypes() {
    let sites = text("calls.vcf")
        .lines()
        .map(|line| Vec::from_iter(line.split('\t').take(8)).join("\t") + "\n");
    let message = job("calls.vcf").refusal(String::from_iter(sites)).to_string();
    assert_eq!(message, "calls.vcf: the file has no genotypes. Give a file with sample columns.");
}

#[test]
fn a_region_with_chr_on_a_file_without_says_so() {
    for sample in ["calls.vcf", "calls.vcf.gz", "calls.bed", "indexed.bcf", "version-1.pack"] {
        let job = Job { sample, options: r#"{"input":"@","region":"chr1"}"#, ..job("calls.vcf") };
        let message = job.refusal(super::sample(sample)).to_string();
        assert!(message.contains("\"chr1\"") && message.contains("\"1\""), "{message}");
    }
}

#[test]
fn a_sheet_in_a_windows_code_page_is_refused_at_its_line() {
    let sheet = [sample("populations.csv"), b"gus,Malm\xf6\n"].concat();
    let message = job("populations.csv").refusal(sheet).to_string();
    assert!(
        message.starts_with("populations.csv, line 8: the line is not UTF-8 text"),
        "{message}"
    );
}

#[test]
fn levels_that_only_look_alike_are_refused() {
    let sheet =
        text("design.csv").replace("control", "caf\u{e9}").replacen('\u{e9}', "e\u{301}", 1);
    let message = job("design.csv").refusal(sheet).to_string();
    assert!(message.starts_with("design.csv, line 3"), "{message}");
}
