import gzip
import io
import shutil
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from Bio import SeqIO
from Bio.Seq import Seq

import seqlark

GENE = str(SeqIO.read(Path(__file__).parents[2] / "examples/spa.fa", "fasta").seq)


def r2_of(result, variants):
    table, r2 = result.to_pandas(), np.eye(variants)
    first, second = table["ID_A"].astype(int), table["ID_B"].astype(int)
    r2[first, second] = r2[second, first] = table.iloc[:, -1]
    return r2


@pytest.mark.parametrize(
    ("query", "names"),
    [
        (GENE, ["0"]),
        ([GENE, GENE[:300]], ["0", "1"]),
        ({"a": GENE, "b": GENE[:300]}, ["a", "b"]),
        ([("a", GENE)], ["a"]),
        (f">text\n{GENE}\n", ["text"]),
        (gzip.compress(f">packed\n{GENE}\n".encode()), ["packed"]),
        (Seq(GENE), ["0"]),
        ([Seq(GENE), Seq(GENE)], ["0", "1"]),
        (pd.Series({"a": GENE, "seq": GENE[:300]}), ["a", "seq"]),
        (io.StringIO(f">open\n{GENE}\n"), ["open"]),
        (io.BytesIO(gzip.compress(f">open\n{GENE}\n".encode())), ["open"]),
    ],
    ids=["letters", "list", "dict", "pairs", "fasta", "bytes", "Seq", "Seqs", "series", "text file", "binary file"],
)
def test_sequences_are_taken_in_each_usual_form(query, names):
    hits = seqlark.search(query, "n315.fa.gz", max_hsps=1).to_pandas()
    assert list(hits["qseqid"]) == names
    assert (hits["pident"] == 100).all()


@pytest.mark.parametrize("letters", [None, float("nan"), Path("spa.fa")])
def test_what_is_not_letters_is_no_sequence(letters):
    with pytest.raises(seqlark.SeqlarkError, match="'b' must be letters"):
        seqlark.search({"a": GENE, "b": letters}, "n315.fa.gz")


def test_biopythons_records_serve_on_both_sides():
    with gzip.open("n315.fa.gz", "rt") as genome:
        hits = seqlark.search(SeqIO.read("spa.fa", "fasta"), SeqIO.parse(genome, "fasta"))
    assert hits.text() == seqlark.search("spa.fa", "n315.fa.gz").text()


def test_a_result_is_the_next_steps_input():
    index = seqlark.index("n315.fa.gz")
    assert seqlark.search("spa.fa", index).text() == seqlark.search("spa.fa", "n315.fa.gz").text()
    tree = seqlark.tree(seqlark.dist("mammals.fa.gz"))
    assert tree.text() == seqlark.tree("mammals.fa.gz").text()


def test_a_frame_of_distances_gives_their_tree():
    distances = seqlark.dist("mammals.fa.gz", measure="snps")
    assert seqlark.tree(distances.to_pandas()).text() == seqlark.tree(distances).text()


def test_a_list_of_words_may_be_one_text_or_have_numbers():
    proxies = seqlark.ld.proxies("chr20.vcf.gz", variants="rs6104817,rs203529", contigs=[20]).to_pandas()
    assert set(proxies["QUERY"]) == {"rs6104817", "rs203529"}
    assert seqlark.ld.prune("chr20.vcf.gz", contigs=20).text() == seqlark.ld.prune("chr20.vcf.gz").text()


@pytest.mark.parametrize(("name", "value"), [("min_r2", "0.5"), ("min_r2", np.nan), ("window", 5), ("estimator", "x")])
def test_a_wrong_value_is_refused_under_its_options_name(name, value):
    with pytest.raises(seqlark.SeqlarkError, match=f"^{name}"):
        seqlark.ld.pairs("chr20.vcf.gz", **{name: value})


@pytest.mark.parametrize("ids", [np.array([b"1", b"2"]), pa.chunked_array([["1"], ["2"]]), io.StringIO("1\n2\n")])
def test_names_may_be_bytes_an_arrow_column_or_an_open_file(ids):
    assert seqlark.ld.matrix(seqlark.Genotypes([[0, 1, 2]] * 2, ids=["1", "2"]), extract=ids).names == ["1", "2"]


def test_tuples_and_dictionaries_are_rows_where_no_sequences_are_taken():
    counts = np.random.default_rng(1).integers(3, size=(6, 40))
    pairs = seqlark.ld.pairs(counts, min_r2=0, exclude_regions=[("1", 0, 4)]).to_pandas()
    assert pairs[["POS_A", "POS_B"]].values.tolist() == [[5, 6]]
    decay = seqlark.ld.decay(counts, populations={sample: "AB"[sample % 2] for sample in range(40)}).to_pandas()
    assert set(decay.iloc[:, 0]) == {"A", "B"}


def test_a_contig_may_be_a_number_and_an_id_missing():
    genotypes = seqlark.Genotypes([[0, 1, 2]] * 3, contigs=20, ids=["a", None, np.nan])
    variants = seqlark.ld.matrix(genotypes).variants
    assert list(variants["ID"]) == ["a", "20:2:A:C", "20:3:A:C"]


def test_a_matrix_warns_if_it_lacks_rows_of_its_array():
    with pytest.warns(seqlark.SeqlarkWarning, match="1 without variance") as caught:
        matrix = seqlark.ld.matrix(np.array([[0, 1, 2], [1, 1, 1], [2, 1, 1]]))
    assert matrix.names == ["0", "2"] and caught[0].filename == __file__


def test_counts_give_numpys_correlations():
    counts = np.random.default_rng(1).integers(3, size=(30, 200), dtype=np.int8)
    assert np.allclose(r2_of(seqlark.ld.pairs(counts, min_r2=0), 30), np.corrcoef(counts) ** 2)
    assert np.allclose(np.asarray(seqlark.ld.matrix(counts)), np.corrcoef(counts))


def test_fractions_are_dosages():
    dosages = np.random.default_rng(2).uniform(0, 2, size=(30, 200))
    assert np.allclose(np.asarray(seqlark.ld.matrix(dosages)), np.corrcoef(dosages), atol=1e-3)


@pytest.mark.parametrize("phased", [False, True])
def test_two_alleles_are_haplotypes_only_if_they_are_said_to_be(phased):
    alleles = np.random.default_rng(3).integers(2, size=(20, 100, 2))
    expected = np.corrcoef(alleles.reshape(20, -1) if phased else alleles.sum(axis=2)) ** 2
    assert np.allclose(r2_of(seqlark.ld.pairs(seqlark.Genotypes(alleles, phased=phased), min_r2=0), 20), expected)


def test_negative_nan_and_masked_values_are_all_missing():
    counts = np.random.default_rng(4).integers(3, size=(2, 100))
    is_missing = np.arange(200).reshape(2, 100) < 20
    for values in [
        np.where(is_missing, -9, counts),
        np.where(is_missing, np.nan, counts),
        np.ma.array(counts, mask=is_missing),
    ]:
        assert np.allclose(r2_of(seqlark.ld.pairs(values, min_r2=0), 2), np.corrcoef(counts[:, 20:]) ** 2)


def test_positions_decide_the_window_and_names_choose_samples():
    row = [0, 1, 2, 1, 0, 2]
    genotypes = seqlark.Genotypes(
        [row] * 3, [100, 200, 90_000], contigs="chr2", ids=["a", "b", "c"], samples=list("uvwxyz")
    )
    pairs = seqlark.ld.pairs(genotypes, window="1kb", samples=["u", "v", "w"], columns=["n"]).to_pandas()
    assert pairs[["CHROM_A", "ID_A", "ID_B"]].values.tolist() == [["chr2", "a", "b"]]
    assert pairs.iloc[0, -1] == 3


@pytest.mark.parametrize(
    ("genotypes", "cause"),
    [
        (np.full((3, 4), 9), "over two ALT alleles"),
        (np.array([[-0.75, 0.25, 0.25, 0.25]]), "centred"),
        (np.zeros((3, 4, 3)), "shape"),
        (seqlark.Genotypes(np.zeros((3, 4)), [1, 2, 3, 4]), "a row for each variant"),
        (seqlark.Genotypes(np.zeros((1, 4)), ids=["a\tb"]), "a tab"),
    ],
)
def test_wrong_genotypes_are_refused(genotypes, cause):
    with pytest.raises(seqlark.SeqlarkError, match=cause):
        seqlark.ld.pairs(genotypes)


def test_a_sheet_may_be_a_frame_whose_files_are_found_from_the_working_folder():
    expected, sheet = seqlark.methyl.dmr("methylation.csv").text(), pd.read_csv("methylation.csv")
    indexed = [sheet.set_index("sample"), sheet.set_axis(list("abcdef"))]
    for frame in [sheet, *indexed, sheet.assign(file=sheet["file"].map(Path)), pl.from_pandas(sheet)]:
        assert seqlark.methyl.dmr(frame).text() == expected


def test_summary_statistics_may_be_a_frame():
    stats = pd.read_csv("trait.tsv.gz", sep="\t")
    clumps = seqlark.ld.clump("chr20.vcf.gz", stats=stats).to_pandas()
    pd.testing.assert_frame_equal(clumps, seqlark.ld.clump("chr20.vcf.gz", stats="trait.tsv.gz").to_pandas())


def test_regions_may_be_a_frame_and_names_a_series():
    regions = pd.read_csv(
        "planted.bed", sep="\t", comment="#", header=None, usecols=[0, 1, 2], names=["chrom", "start", "end"]
    )
    assert len(seqlark.methyl.dmr("methylation.csv", regions=regions).to_pandas()) == len(regions)
    ids = seqlark.ld.scores("chr20.vcf.gz", window="1kb").to_pandas()["SNP"][:5]
    assert list(seqlark.ld.scores("chr20.vcf.gz", extract=ids).to_pandas()["SNP"]) == list(ids)


@pytest.mark.filterwarnings("ignore:the matrix lacks")
def test_a_frame_without_a_header_gets_none():
    options = {"sep": "\t", "comment": "#", "header": None}
    expected = seqlark.methyl.dmr("methylation.csv", regions="planted.bed").text()
    assert seqlark.methyl.dmr("methylation.csv", regions=pd.read_csv("planted.bed", **options)).text() == expected
    counts = np.random.default_rng(1).integers(3, size=(6, 40))
    for ids in [pd.DataFrame([3, 4]), pl.DataFrame([[3, 4]])]:
        assert seqlark.ld.matrix(counts, extract=ids).names == ["3", "4"]


def test_a_missing_file_is_not_taken_for_a_sequence():
    for call in [
        lambda: seqlark.search("spa.fa", "UniProtSwissProt"),
        lambda: seqlark.search("spa.fa", "refseq-bacteria"),
        lambda: seqlark.dist("outbreak-genomes"),
        lambda: seqlark.ld.pairs("chr20.vcf.gz", exclude="EXCLUDEDVARIANTS"),
    ]:
        with pytest.raises(seqlark.SeqlarkError, match="no such file"):
            call()


def test_a_series_may_have_short_wrapped_and_padded_sequences_and_names_with_spaces():
    queries = {"short": GENE[:12], "gene a": f"{GENE[:60]}\n{GENE[60:120]}", "gene b": GENE[:90] + " "}
    hits = seqlark.search(pd.Series(queries), "spa.fa", max_hsps=1).to_pandas()
    assert dict(hits[["qseqid", "length"]].values) == {"short": 12, "gene_a": 120, "gene_b": 90}
    with pytest.raises(seqlark.SeqlarkError, match="'b' must be letters"):
        seqlark.search(pd.Series({"a": GENE, "b": None}), "spa.fa")


def test_a_dictionary_of_dictionaries_names_drafts():
    drafts = {name: {"one": GENE[:700], "two": GENE[700:]} for name in ["first", "v1.2"]}
    assert seqlark.dist(drafts).names == ["first", "v1.2"]


def test_a_dictionary_or_series_of_paths_names_drafts(tmp_path):
    paths = {"ward A": "outbreak/P01.fa.gz", "b": Path(shutil.copy("outbreak/P02.fa.gz", tmp_path))}
    for drafts in [paths, pd.Series(paths)]:
        assert seqlark.dist(drafts, measure="snps").to_pandas().loc["ward_A", "b"] == 1
    with pytest.raises(seqlark.SeqlarkError, match="no file 'absent.fa'"):
        seqlark.dist({**paths, "c": "absent.fa"})
    with pytest.raises(seqlark.SeqlarkError, match="overwrite"):
        seqlark.align(paths, "outbreak-reference.gbk.gz", format="fasta", output=paths["b"])


def test_a_sheet_may_be_tuples_after_their_headings():
    sheet = pd.read_csv("methylation.csv")
    rows = [tuple(sheet.columns), *sheet.itertuples(index=False)]
    assert seqlark.methyl.dmr(rows).text() == seqlark.methyl.dmr("methylation.csv").text()


def test_a_temporary_file_is_read_and_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with tempfile.NamedTemporaryFile("w+", dir=tmp_path) as file:
        file.write(f">open\n{GENE}\n")
        file.seek(0)
        hits = seqlark.search(file, f"~/{Path(file.name).name}", output="~/hits.tsv")
    assert (tmp_path / "hits.tsv").read_text() == hits.text() and hits.text().startswith("open\topen\t100")


def test_genotypes_may_be_nullable_integers_at_positions_that_are_floats():
    counts = pd.DataFrame([[0, 1, 2, None], [0, 1, 2, 2]], dtype="Int8")
    pairs = seqlark.ld.pairs(seqlark.Genotypes(counts, np.array([10.0, 20.0])), columns="n").to_pandas()
    assert pairs[["POS_A", "POS_B", "N"]].values.tolist() == [[10, 20, 3]]


def test_an_input_of_the_wrong_kind_is_told_what_to_be():
    for call, remedy in [
        (lambda: seqlark.tree(np.zeros((3, 3))), "data frame"),
        (lambda: seqlark.ld.matrix(pd.DataFrame([[0, 1, 2]])), "Genotypes"),
        (lambda: seqlark.ld.matrix([[0, 1, 2], [2, 1, 0]]), "Genotypes"),
        (lambda: seqlark.search(pd.DataFrame({"id": ["a"], "seq": [GENE]}), "spa.fa"), "series"),
    ]:
        with pytest.raises(seqlark.SeqlarkError, match=remedy):
            call()


def test_the_kept_variants_are_extracted_without_a_warning_though_some_have_two_ids():
    kept = seqlark.ld.prune("chr20.vcf.gz")
    with warnings.catch_warnings():
        warnings.simplefilter("error", seqlark.SeqlarkWarning)
        names = seqlark.ld.matrix("chr20.vcf.gz", extract=kept).names
    assert names == kept.text().split() and any(";" in name for name in names)
