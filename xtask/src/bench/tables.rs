//! The tables and rows of docs/performance.md: the script that measures each, and what that needs.

use Prerequisite::{Data, Folder, Mpi, NamedBy, Package, Program};

#[derive(Clone, Copy, PartialEq)]
pub enum Prerequisite {
    Program(&'static str),
    /// The program that this variable names, or else this one.
    NamedBy(&'static str, &'static str),
    /// A Debian package, which is unpacked into the cache and not installed.
    Data(&'static str),
    /// The folder that this variable names.
    Folder(&'static str),
    /// The binary with MPI.
    Mpi,
    /// The npm package.
    Package,
}

pub struct Table {
    pub name: &'static str,
    /// A script of `benches/peers`, with its arguments.
    pub script: &'static str,
    pub needs: &'static [Prerequisite],
}

const UNIPROT: Prerequisite = Data("mmseqs2-examples");
const SWISS_PROT: Prerequisite = Data("metastudent-data");
const BACTERIA: Prerequisite = Data("ragout-examples");
const SIBELIA: Prerequisite = Data("sibelia-examples");
const KAPTIVE: Prerequisite = Data("kaptive-example");
const KLEBORATE: Prerequisite = Data("kleborate-examples");
const RESFINDER: Prerequisite = Data("resfinder-db");
const PANEL: Prerequisite = Data("shapeit4-example");
const VIRUSES: Prerequisite = Folder("SARS_COV_2");

const BLAST: Prerequisite = Program("blastp");
const DIAMOND: Prerequisite = Program("diamond");
const MMSEQS: Prerequisite = Program("mmseqs");
const DNADIFF: Prerequisite = Program("dnadiff");
const ART: Prerequisite = Program("art_illumina");
const BGZIP: Prerequisite = Program("bgzip");
const PLINK: Prerequisite = NamedBy("PLINK2", "plink1.9");
const PLINK_2: Prerequisite = Program("plink2");
const DNMTOOLS: Prerequisite = NamedBy("DNMTOOLS", "dnmtools");
const CHROMIUM: Prerequisite = NamedBy("CHROMIUM", "chromium");

/// A row that has a bar to clear, under its name in `run.py`.
macro_rules! row {
    ($name:literal, $needs:expr) => {
        table($name, concat!("run.py --scaling --allow-short ", $name), $needs)
    };
}

const fn table(name: &'static str, script: &'static str, needs: &'static [Prerequisite]) -> Table {
    Table { name, script, needs }
}

pub const ALL: &[Table] = &[
    row!("protein-exact", &[DIAMOND, UNIPROT]),
    row!("protein-sensitive", &[BLAST, UNIPROT, SWISS_PROT]),
    row!("protein-fast", &[BLAST, UNIPROT, SWISS_PROT]),
    row!("protein-many", &[BLAST, DIAMOND, UNIPROT, SWISS_PROT]),
    table("protein-bands", "compare.py bands", &[UNIPROT, SWISS_PROT]),
    row!("translated-genome", &[BLAST, BACTERIA, SWISS_PROT]),
    row!("translated-reads", &[BLAST, DIAMOND, UNIPROT]),
    table("others-fastest", "compare.py fastest", &[BLAST, DIAMOND, UNIPROT, SWISS_PROT]),
    table("others-few", "compare.py few_queries", &[BLAST, DIAMOND, MMSEQS, UNIPROT, SWISS_PROT]),
    table("others-many", "compare.py many_queries", &[BLAST, DIAMOND, MMSEQS, UNIPROT, SWISS_PROT]),
    table("others-reads", "compare.py reads", &[BLAST, DIAMOND, UNIPROT]),
    table("filters", "compare.py filters", &[BLAST, UNIPROT, SWISS_PROT]),
    table("one-query", "compare.py wasm", &[BLAST, Package, SWISS_PROT]),
    row!("reads-fast", &[BLAST, ART, BACTERIA]),
    row!("reads-sensitive", &[BLAST, ART, BACTERIA]),
    row!("reads-map", &[Program("minimap2"), ART, BACTERIA]),
    row!("genes-screen", &[BLAST, KLEBORATE, RESFINDER]),
    row!("genome-pair", &[BLAST, BACTERIA]),
    row!("genome-align", &[Program("minimap2"), VIRUSES]),
    table(
        "blast-kaptive",
        "stand_in.py kaptive",
        &[Program("kaptive.py"), SIBELIA, KAPTIVE, KLEBORATE],
    ),
    table(
        "blast-kleborate",
        "stand_in.py kleborate",
        &[Program("kleborate"), SIBELIA, KAPTIVE, KLEBORATE],
    ),
    table(
        "blast-lines",
        "stand_in.py lines",
        &[Program("kleborate"), RESFINDER, SIBELIA, KAPTIVE, KLEBORATE],
    ),
    table("blast-evalues", "stand_in.py evalues", &[BLAST, UNIPROT]),
    table("flow", "flow.py", &[ART, BACTERIA]),
    table("gigabase", "gigabase.py", &[BLAST, BACTERIA]),
    row!("ld-real", &[PLINK, BGZIP, PANEL]),
    row!("ld-missing", &[PLINK, BGZIP, PANEL]),
    row!("ld-rare", &[PLINK, BGZIP]),
    row!("ld-common", &[PLINK, BGZIP]),
    row!("ld-pgen-called", &[PLINK, PLINK_2]),
    row!("ld-pgen-imputed", &[PLINK, PLINK_2]),
    row!("ld-prune", &[PLINK, BGZIP]),
    table("ld-jobs", "ld_jobs.py peers", &[Program("plink1.9"), BGZIP, PANEL]),
    table("ld-memory", "ld_jobs.py memory", &[BGZIP, PANEL]),
    table("ld-look-ups", "ld_jobs.py look-ups", &[BGZIP, PANEL]),
    table("ld-biobank", "ld_jobs.py biobank", &[PLINK, PLINK_2]),
    row!("methyl-groups", &[DNMTOOLS]),
    row!("methyl-covariate", &[DNMTOOLS]),
    row!("methyl-dmr", &[DNMTOOLS]),
    table("methyl-errors", "error_rates.py", &[Program("Rscript")]),
    table("methylome-native", "methylome.py native", &[]),
    table("methylome-wasm", "methylome.py native wasm", &[Package]),
    table("methylome-peer", "methylome.py peer", &[DNMTOOLS]),
    row!("dist-bacteria", &[Program("andi"), Program("mash"), BACTERIA]),
    row!("dist-species", &[Program("mash"), BACTERIA]),
    row!("dist-outbreak", &[Program("mash"), BACTERIA]),
    table("genomes-variants", "genomes.py variants", &[DNADIFF, SIBELIA, KAPTIVE, KLEBORATE]),
    table(
        "genomes-identity",
        "genomes.py identity",
        &[DNADIFF, SIBELIA, KAPTIVE, KLEBORATE, BACTERIA],
    ),
    table("genomes-bacteria", "genomes.py bacteria", &[BACTERIA]),
    table("genomes-viruses", "genomes.py viruses", &[]),
    table("dist-twins", "ebwt.py twins", &[VIRUSES]),
    table("tree", "ebwt.py tree", &[Program("quicktree")]),
    table("ranks-methyl", "cluster.py scaling skew", &[Mpi]),
    table("ranks-search", "cluster.py search", &[Mpi, UNIPROT]),
    table("ranks-simulated", "cluster.py replay", &[Mpi]),
    table(
        "ranks-analyses",
        "cluster.py analyses",
        &[Mpi, BGZIP, UNIPROT, SWISS_PROT, PANEL, BACTERIA],
    ),
    table("python", "to_pandas.py", &[BGZIP, PANEL]),
    table("wasm-ld", "wasm.py ld", &[Package, PLINK_2, BGZIP, PANEL]),
    table("wasm-protein", "wasm.py protein translated", &[Package, UNIPROT, SWISS_PROT, BACTERIA]),
    table(
        "wasm-dna",
        "wasm.py reads genes genome-pair",
        &[Package, ART, BACTERIA, KLEBORATE, RESFINDER],
    ),
    table("wasm-align", "wasm.py genome-align", &[Package, VIRUSES]),
    table("wasm-methyl", "wasm.py methyl", &[Package]),
    table("wasm-dist", "wasm.py dist", &[Package, BACTERIA]),
    table("wasm-tab", "wasm.py ld-real --chromium 1 2", &[Package, CHROMIUM, BGZIP, PANEL]),
];
