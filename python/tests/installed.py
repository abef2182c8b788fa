"""Runs a job of each analysis with an installed package. Its argument is the folder of the examples."""

import subprocess
import sys
import tempfile
from pathlib import Path

import seqlark

examples, scripts = Path(sys.argv[1]), Path(sys.executable).parent
assert Path(sys.prefix) in Path(seqlark.__file__).parents
notices = Path(seqlark.__file__).with_name("THIRD-PARTY-NOTICES.txt")
assert all(f"\n{crate} " in notices.read_text("utf-8") for crate in ["pyo3", "noodles-vcf", "wgpu"])
assert notices.with_name("LICENSE-MIT").exists() and notices.with_name("LICENSE-APACHE").exists()

# The gene was cut from that sequence.
hits = seqlark.search(examples / "spa.fa", examples / "n315.fa.gz")
assert hits.to_arrow().to_pylist()[0]["pident"] == 100
variants = seqlark.align(examples / "outbreak", examples / "outbreak-reference.gbk.gz", format="vcf")
assert variants.text().startswith("##fileformat=VCF")
assert min(seqlark.ld.pairs(examples / "chr20.vcf.gz", min_r2=0.9).to_arrow()["PHASED_R2"].to_pylist()) >= 0.9
assert seqlark.methyl.dmr(examples / "methylation.csv").report["results"]["regions"] > 0
assert "platypus" in seqlark.tree(examples / "mammals.fa.gz").text()

words = [scripts / "seqlark", "search", examples / "spa.fa", examples / "n315.fa.gz"]
assert subprocess.check_output(words, text=True) == hits.text()
with tempfile.TemporaryDirectory() as folder:
    subprocess.check_call([scripts / "seqlark", "blast-links", folder])
    assert subprocess.check_output([f"{folder}/blastn", "-version"], text=True).startswith("blastn: 2.")
