use std::{collections::HashSet, io::Read};

use seqlark_core::Code;

use super::*;

#[test]
fn a_small_file_that_unpacks_past_the_budget_is_refused() {
    let filler = gzip(&[b'A'; 1 << 20]).repeat(1 << 10);
    let mut faults = Vec::new();
    let mut seen = HashSet::new();
    let texts = jobs::all().filter(|job| !["stored", "compression", "bcf"].contains(&job.target));
    for job in texts.filter(|job| seen.insert((job.target, job.command))) {
        let start = sample(job.sample).split_inclusive(|&byte| byte == b'\n').next().unwrap();
        let error = job.refusal([&gzip(start)[..], &filler].concat());
        if error.file().is_none() || error.code() == Code::Internal {
            faults.push(format!("{job:?}: {error}"));
        }
    }
    assert_none(faults);
}

#[test]
fn no_count_in_a_binary_file_is_taken_on_trust() {
    for name in ["calls.bcf", "calls.vcf.gz.tbi", "indexed.bcf.csi"] {
        let (job, mut content) = (job(name), Vec::new());
        let is_packed = name != "calls.bcf";
        match is_packed {
            true => {
                _ = noodles::bgzf::io::Reader::new(sample(name)).read_to_end(&mut content).unwrap()
            }
            false => content.extend(sample(name)),
        }
        let is_refused = |&place: &usize| {
            let mut content = content.clone();
            content[place..place + 4].copy_from_slice(&i32::MAX.to_le_bytes());
            job.output(if is_packed { bgzf(&content) } else { content }).is_err()
        };
        assert!((0..content.len() - 3).filter(is_refused).count() > 20);
    }
}

#[test]
fn a_matrix_that_claims_too_many_genomes_is_refused() {
    let error = job("distances.phy").refusal("4000000000\na\nb 0.5\n");
    assert_eq!(error.file(), Some("distances.phy"));
}
