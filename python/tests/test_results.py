import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import nbclient
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pytest

import seqlark


def long_search(**options):
    """It takes minutes."""
    return seqlark.search("proteins.fa.gz", ["ACDEFGHIKLMNPQRSTVWY" * 20] * 200_000, mode="exact", threads=1, **options)


def test_pandas_polars_and_duckdb_read_the_rows_of_the_file(tmp_path):
    pairs = seqlark.ld.pairs("chr20.vcf.gz", output=tmp_path / "pairs.tsv")
    expected = pd.read_csv(tmp_path / "pairs.tsv", sep="\t")
    assert len(list(pairs.batches())) > 0 and len(expected) > 10_000
    for frame in [pairs.to_pandas(), pl.DataFrame(pairs).to_pandas(), duckdb.sql("select * from pairs").df()]:
        assert list(frame["ID_B"]) == list(expected["ID_B"]) and list(frame["POS_A"]) == list(expected["POS_A"])
        assert np.allclose(frame["PHASED_R2"], expected["PHASED_R2"])


def test_a_large_table_comes_in_batches_and_holds_no_file(tmp_path):
    open_files = len(os.listdir("/dev/fd"))
    counts = np.random.default_rng(1).integers(3, size=(1000, 40))
    pairs = seqlark.ld.pairs(counts, min_r2=0, tmp_dir=tmp_path)
    assert not os.listdir(tmp_path) and len(os.listdir("/dev/fd")) <= open_files
    rows = [batch.num_rows for batch in pairs.batches()]
    assert len(rows) > 2 and sum(rows) == 1000 * 999 // 2


def test_missing_values_are_null_and_text_is_unicode():
    files = seqlark.identify(["spa.fa", b"\0\1", "chr20.vcf.gz"]).to_arrow()
    assert [files[name].is_null().to_pylist() for name in ["format", "problem"]] == [[0, 1, 0], [1, 0, 1]]
    vcf = b"##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\n"
    vcf += b"".join(b"1\t5\t%s\tA\tC\t.\t.\t.\tGT\t0|0\t1|1\n" % name for name in ["é".encode(), b"x\xff"])
    assert seqlark.ld.pairs(vcf).to_pandas()[["ID_A", "ID_B"]].values.tolist() == [["é", "x\ufffd"]]


def test_a_table_without_rows_has_its_columns():
    hits = seqlark.search("ACGGTCATTGCCGTAGGCTA" * 2, "n315.fa.gz")
    assert hits.to_pandas().shape == (0, 12) and hits.text() == ""


def test_what_is_no_table_says_so():
    with pytest.raises(seqlark.SeqlarkError, match="no table"):
        seqlark.search("spa.fa", "n315.fa.gz", outfmt="sam").to_pandas()


def test_what_is_no_text_says_so():
    with pytest.raises(seqlark.SeqlarkError, match="not text"):
        seqlark.ld.pack("chr20.vcf.gz").text()


def test_a_matrix_of_text_whose_rows_were_not_kept_gives_no_array(tmp_path):
    counts = np.random.default_rng(1).integers(3, size=(12, 50))
    with pytest.raises(seqlark.SeqlarkError, match="no table"):
        seqlark.ld.matrix(counts, output=tmp_path / "r.txt", keep_table=False).to_numpy()


def test_distances_are_a_matrix_with_names():
    letters = "".join(np.random.default_rng(1).choice(list("ACGT"), 3000))
    changed = letters[:1000] + ("A" if letters[1000] != "A" else "C") + letters[1001:]
    distances = seqlark.dist({"a": letters, "b": changed, "c": letters}, measure="snps")
    assert np.asarray(distances).tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert distances.names == ["a", "b", "c"] and distances.to_pandas().loc["b", "c"] == 1
    assert seqlark.dist({"a": letters, "b": changed}, format="phylip").names == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "format"), [(None, None), (None, "text"), ("r.txt", None), ("r.npy", "f32"), ("r.bin.bgz", None)]
)
def test_an_ld_matrix_is_the_same_in_each_format(tmp_path, name, format):
    counts = np.random.default_rng(1).integers(3, size=(12, 50))
    matrix = seqlark.ld.matrix(counts, format=format, output=name and tmp_path / name)
    assert np.allclose(matrix.to_numpy(), np.corrcoef(counts), atol=1e-6)
    assert list(matrix.variants["POS"]) == list(range(1, 13)) and matrix.to_arrow().shape == (12, 12)


def test_a_result_never_reads_the_output_of_a_later_run(tmp_path):
    counts, output = np.random.default_rng(1).integers(3, size=(12, 50)), tmp_path / "r.npy"
    first, _ = (seqlark.ld.matrix(values, output=output) for values in [counts[:5], counts])
    for use in [first.to_numpy, lambda: seqlark.identify(first)]:
        with pytest.raises(seqlark.SeqlarkError, match="has changed"):
            use()


def test_the_figure_is_svg_that_jupyter_finds():
    tree = seqlark.tree("mammals.fa.gz")
    assert ElementTree.fromstring(tree._repr_svg_()).tag.endswith("svg") and "platypus" in tree.figure._repr_svg_()


def test_an_error_has_its_code_file_and_line_also_in_another_process(tmp_path):
    path = tmp_path / "bad.vcf"
    path.write_text(
        "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\n1\tx\t.\tA\tC\t.\t.\t.\tGT\t0/1\n"
    )
    with pytest.raises(seqlark.SeqlarkError) as raised:
        seqlark.ld.pairs(path)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.file, error.line) == ("malformed", str(path), 3)


def test_a_warning_points_at_the_call():
    with pytest.warns(seqlark.SeqlarkWarning, match="no seed fits") as caught:
        seqlark.search("A" * 100, "n315.fa.gz")
    assert caught[0].filename == __file__


def test_an_output_never_replaces_an_input(tmp_path):
    path = tmp_path / "query.txt"
    path.write_text(">q\nACGT\n")
    with pytest.raises(seqlark.SeqlarkError, match="overwrite"):
        seqlark.search(path, "n315.fa.gz", output=path)
    assert path.read_text() == ">q\nACGT\n"


def test_other_threads_run_meanwhile_and_ctrl_c_leaves_no_file(tmp_path):
    started, stages = threading.Event(), []

    def interrupt():
        started.wait()
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    def progress(stage, fraction):
        stages.append(stage)
        started.set()

    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        long_search(output=tmp_path / "hits.tsv", tmp_dir=tmp_path, progress=progress)
    assert stages and not os.listdir(tmp_path)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_run_stops_within_one_long_alignment(threads):
    """Its 10^12 cells are one block."""
    genome = "".join(np.random.default_rng(1).choice(list("ACGT"), 1_000_000))
    calls = []

    def progress(stage, fraction):
        calls.append(stage)
        if len(calls) == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        seqlark.search(genome, genome, mode="exact", threads=threads, progress=progress)


def test_the_command_starts_without_numpy_and_has_the_programs_exit_status():
    script = "import sys; from seqlark._native import main; s = main(); assert 'numpy' not in sys.modules; sys.exit(s)"
    done = subprocess.run([sys.executable, "-c", script, "search", "spa.fa", "n315.fa.gz"], capture_output=True)
    assert (done.returncode, done.stdout) == (0, bytes(seqlark.search("spa.fa", "n315.fa.gz")))
    assert subprocess.run([sys.executable, "-c", script, "ld", "pairs", "absent.vcf"]).returncode == 1


def test_the_manuals_code_runs(tmp_path, monkeypatch):
    blocks = re.findall(r"```python run\n(.*?)```", Path("../docs/python.md").read_text(), re.DOTALL)
    (tmp_path / "examples").symlink_to(Path.cwd())
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(blocks), names)
    assert len(names["hits"].to_pandas()) > 0 and len(names["clumps"].to_pandas()) == 2 and names["r"].shape == (3, 3)


def test_the_notebook_runs_and_shows_a_figure_of_each_analysis():
    notebook = nbclient.execute(nbformat.read("tour.ipynb", as_version=4))
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/svg+xml" in data for data in shown) == 5
