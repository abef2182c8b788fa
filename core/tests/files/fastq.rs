use super::*;

const READS: usize = 40;

/// Reads of the reference whose lines of qualities mostly start as a title or a + line does.
fn reads(width: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(3);
    let reference = String::from_iter(text("reference.fa").lines().skip(1));
    let wrapped = |text: &str| {
        let lines = text.as_bytes().chunks(width).map(|line| str::from_utf8(line).unwrap());
        Vec::from_iter(lines).join("\n")
    };
    let record = |number: usize| {
        let bases = &reference[rng.usize(..20)..][..[80, 100, 101, 113][rng.usize(..4)]];
        let quality = |place| if place % 10 == 0 { ['@', '+', 'I'][rng.usize(..3)] } else { 'I' };
        let qualities = String::from_iter((0..bases.len()).map(quality));
        format!("@r{number}\n{}\n+\n{}\n", wrapped(bases), wrapped(&qualities))
    };
    (0..READS).map(record).collect()
}

#[test]
fn wrapped_fastq_equals_unwrapped_in_any_blocks_and_shards() {
    let job = job("reads.fq");
    let whole = job.output(reads(1000)).unwrap();
    assert_eq!(whole.lines().filter(|line| line.starts_with('r')).count(), READS);
    for content in
        [reads(10).into(), reads(20).replace('\n', "\r\n").into(), bgzf(reads(10).as_bytes())]
    {
        assert_eq!(job.output_in_blocks(&content, 1e-4).unwrap(), whole);
        let shards = job.shards(&content, 11);
        assert_eq!(shards.concat(), whole);
        assert!(shards.iter().filter(|shard| !shard.is_empty()).count() > 7);
    }
}

#[test]
fn too_few_qualities_are_reported_where_they_stand() {
    let error = job("reads.fq").refusal("@a\nACGTACGT\n+\nIII\n@b\nACGTACGT\n+\nIIIIIIII\n");
    assert!(error.to_string().contains("line 4: the qualities are not as many"), "{error}");
}
