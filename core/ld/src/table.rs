//! The table of pairs, in PLINK 2's or PLINK 1.9's layout.

use seqlark_engine::{error::Result, io::Output};
use seqlark_formats::{
    table::{ColumnBuffers, EncodedRows, Field, Rows, TableWriter},
    variants::Site,
};
use serde::{Deserialize, Serialize};

use super::{
    block::PairBlock,
    bounds::Threshold,
    estimator::Estimator,
    hits::Hits,
    statistics::Linkage,
    variant::{SiteValues, Variant, VariantCells},
};

/// The layout of a table of pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// PLINK 2's .vcor, separated by tabs
    #[default]
    Plink2,
    /// PLINK 1.9's .ld, aligned with spaces
    Plink1,
}

/// What can follow r2 in a table of pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Column {
    /// The correlation of the counted alleles
    R,
    /// The coefficient of disequilibrium
    D,
    /// D relative to its greatest possible size, with its sign
    Dprime,
    /// The haplotypes called at both variants, or under dosage the samples
    N,
    /// Each variant's other allele and counted alleles
    Alleles,
    /// The frequency of each variant's counted alleles
    Freqs,
    /// The pair's entry in --tasks, from 1
    Task,
}

const SITES: [Field; 6] = [
    Field::text("CHROM_A", "The first variant's contig."),
    Field::integer("POS_A", "The first variant's position, from 1."),
    Field::text("ID_A", "The first variant's ID, or a dot."),
    Field::text("CHROM_B", "The second variant's contig."),
    Field::integer("POS_B", "The second variant's position, from 1."),
    Field::text("ID_B", "The second variant's ID, or a dot."),
];
const PLINK1_SITE_NAMES: [&str; 6] = ["CHR_A", "BP_A", "SNP_A", "CHR_B", "BP_B", "SNP_B"];
/// PLINK 2 puts `PHASED_` or `UNPHASED_` before the names of these two.
const R2: Field = Field::float("R2", "The squared correlation of the two variants.");
const R: Field = Field::float("R", "The correlation of the counted alleles.");
const D: Field = Field::float("D", "The coefficient of disequilibrium of the counted alleles.");
const D_PRIME: Field =
    Field::float("DPRIME", "D relative to its greatest possible size, with its sign.");
const N: Field =
    Field::integer("N", "The haplotypes called at both variants, or under dosage the samples.");
const ALLELES: [Field; 4] = [
    Field::text("OTHER_A", "The first variant's allele that is not counted."),
    Field::text("COUNTED_A", "The first variant's counted alleles, separated by commas."),
    Field::text("OTHER_B", "The second variant's allele that is not counted."),
    Field::text("COUNTED_B", "The second variant's counted alleles, separated by commas."),
];
const FREQUENCIES: [Field; 2] = [
    Field::float("FREQ_A", "The frequency of the first variant's counted alleles."),
    Field::float("FREQ_B", "The frequency of the second variant's counted alleles."),
];
const TASK: Field = Field::integer("TASK", "The pair's entry in the list of tasks, from 1.");

/// These are PLINK 1.9's widths. It fits the ID column to the longest ID, which a stream cannot know.
const CONTIG_WIDTH: usize = 6;
const WIDTH: usize = 12;

pub struct PairTable {
    writer: TableWriter,
    columns: Vec<Column>,
    threshold: Threshold,
    has_batches: bool,
}

fn fields(layout: Layout, columns: &[Column], estimator: Estimator) -> Vec<Field> {
    let (mut fields, mut d_prime) = (Vec::from(SITES), D_PRIME);
    if layout == Layout::Plink1 {
        fields =
            fields.iter().zip(PLINK1_SITE_NAMES).map(|(field, name)| field.named(name)).collect();
        d_prime = d_prime.named("DP");
    }
    let prefix = match (layout, estimator) {
        (Layout::Plink1, _) => "",
        (Layout::Plink2, Estimator::Dosage) => "UNPHASED_",
        (Layout::Plink2, Estimator::Haplotype | Estimator::Ml) => "PHASED_",
    };
    let prefixed = |field: Field| field.named([prefix, &field.name].concat());
    fields.push(prefixed(R2));
    for column in columns {
        match column {
            Column::R => fields.push(prefixed(R)),
            Column::D => fields.push(D),
            Column::Dprime => fields.push(d_prime.clone()),
            Column::N => fields.push(N),
            Column::Alleles => fields.extend(ALLELES),
            Column::Freqs => fields.extend(FREQUENCIES),
            Column::Task => fields.push(TASK),
        }
    }
    fields
}

impl PairTable {
    /// Writes the header.
    pub fn start(
        output: &mut Output,
        layout: Layout,
        columns: Vec<Column>,
        threshold: Threshold,
    ) -> Result<Self> {
        let fields = fields(layout, &columns, threshold.estimator);
        let width =
            |field: &Field| if field.name.starts_with("CHR_") { CONTIG_WIDTH } else { WIDTH };
        let widths = Vec::from_iter(fields.iter().map(width));
        let (writer, prefix) = match layout {
            Layout::Plink2 => (TableWriter::new(output, fields)?, "#"),
            Layout::Plink1 => (TableWriter::new(output, fields)?.aligned(widths), ""),
        };
        writer.write_header(output, prefix)?;
        Ok(Self { writer, columns, threshold, has_batches: output.wants_batches() })
    }

    pub fn cells(&self, site: &Site<'_>, base_allele: usize) -> VariantCells {
        let Site { contig, position, id, .. } = *site;
        let (mut cells, mut alleles) = (VariantCells::default(), <[Vec<u8>; 2]>::default());
        cells.site =
            self.writer.print_cells(0, |rows| _ = rows.text(contig).integer(position).text(id));
        if self.columns.contains(&Column::Alleles) {
            let mut counted: Vec<_> = site.alleles().collect();
            let other = counted.remove(base_allele).to_vec();
            alleles = [other, if counted.is_empty() { b".".to_vec() } else { counted.join(&b',') }];
            // All columns after the sites have one width, so the first stands for any of them.
            cells.alleles = self
                .writer
                .print_cells(SITES.len(), |rows| _ = rows.text(&alleles[0]).text(&alleles[1]));
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let values = || {
            let alleles = alleles.map(|allele| text(&allele));
            SiteValues { contig: text(contig), position, id: text(id), alleles }
        };
        VariantCells { values: self.has_batches.then(values).map(Box::new), ..cells }
    }

    pub fn encode(&self, block: &PairBlock, hits: &Hits) -> EncodedRows {
        let mut rows = self.writer.rows_with_capacity(64 * hits.count);
        for (row, hits) in block.rows.iter().zip(&hits.rows) {
            for hit in hits {
                let pair = [&*row.variant, block.column(hit.column)];
                for Variant { cells, .. } in pair {
                    rows.copy(&cells.site, |columns| keep_site(columns, cells));
                }
                rows.float(hit.r2);
                if !self.columns.is_empty() {
                    self.write_columns(
                        &mut rows,
                        pair,
                        hit.linkage(self.threshold, pair),
                        block.task,
                    );
                }
            }
        }
        rows.encode()
    }

    #[inline(always)]
    fn write_columns(
        &self,
        rows: &mut Rows<'_>,
        pair: [&Variant; 2],
        linkage: Linkage,
        task: usize,
    ) {
        let frequencies = pair.map(|variant| variant.frequency);
        let [d, d_prime] = linkage.d_and_d_prime(self.threshold.estimator, frequencies);
        for column in &self.columns {
            match column {
                Column::R => rows.float(linkage.r()),
                Column::D => rows.float(d),
                Column::Dprime => rows.float(d_prime),
                Column::N => rows.integer(linkage.units.into()),
                Column::Alleles => pair.iter().fold(&mut *rows, |rows, Variant { cells, .. }| {
                    rows.copy(&cells.alleles, |columns| keep_alleles(columns, cells))
                }),
                Column::Freqs => rows.float(frequencies[0]).float(frequencies[1]),
                Column::Task => rows.integer(task as u64),
            };
        }
    }
}

#[inline(never)]
fn keep_site(columns: &mut [ColumnBuffers], cells: &VariantCells) {
    let SiteValues { contig, position, id, .. } = values(cells);
    columns[0].push_text(contig);
    columns[1].push_integer(*position as i64);
    columns[2].push_text(id);
}

#[inline(never)]
fn keep_alleles(columns: &mut [ColumnBuffers], cells: &VariantCells) {
    for (column, allele) in columns.iter_mut().zip(&values(cells).alleles) {
        column.push_text(allele);
    }
}

fn values(cells: &VariantCells) -> &SiteValues {
    cells.values.as_deref().expect("a table with batches keeps the values")
}
