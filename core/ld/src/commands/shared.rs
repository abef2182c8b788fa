//! The options that several `ld` commands take.

use std::{iter, sync::Arc};

use seqlark_engine::{
    command::{Divisible, check_inputs, check_range},
    error::{Error, Result},
    io::Files,
};
use seqlark_formats::{
    genetic_map::GeneticMap,
    intervals::{Interval, IntervalIndex, read_bed},
    region::Region,
    summary_statistics::{
        NamedColumns, ReadOptions, RequiredColumn, VariantList, read_variant_list,
    },
    variants::{GenotypeValues, OpenOptions, VariantFiles, check_has_genotypes},
};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeAs, OneOrMany, Same};
use smart_default::SmartDefault;

use crate::{
    EstimatorChoice, ScanInput, VariantFilters, Window,
    filters::{ContigSet, VariantSet, list_numbering},
    needs_a_map,
};

/// The genotypes of an `ld` command, and the part of them to use.
#[derive(Clone, Debug, SmartDefault, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Input"))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct LdInput {
    /// VCF, BCF, PLINK .bed or .pgen, BGEN, aligned FASTA or a pack; - reads standard input. Several
    /// files, such as one for each chromosome, are one panel
    #[cfg_attr(feature = "typescript", ts(type = "Input | Input[]"))]
    #[serde(deserialize_with = "OneOrMany::<Same>::deserialize_as")]
    pub input: Vec<String>,

    /// Whether to read hard calls or imputed dosages
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub values: GenotypeValues,

    /// The .sample file of BGEN input, if it has another name
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub sample_file: Option<String>,

    /// Use only chrom or chrom:start-end, 1-based and inclusive
    #[cfg_attr(feature = "clap", arg(long))]
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub region: Option<Region>,

    /// Use only these contigs, as in 1-22,X
    #[cfg_attr(feature = "clap", arg(long, value_name = "LIST", value_delimiter = ','))]
    pub contigs: Vec<String>,

    /// Skip these contigs
    #[cfg_attr(feature = "clap", arg(long, value_name = "LIST", value_delimiter = ','))]
    pub exclude_contigs: Vec<String>,

    /// Use only the samples named in this file, one a line
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub samples: Option<String>,

    /// Also use the samples to which a .fam gives a parent
    #[cfg_attr(feature = "clap", arg(long))]
    pub nonfounders: bool,

    /// Use only the variants named in this file, by ID, chrom:pos or chrom:pos:ref:alt
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub extract: Option<String>,

    /// Skip the variants named in this file
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub exclude: Option<String>,

    /// Skip the variants in the regions of this BED file
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub exclude_regions: Option<String>,

    /// Skip variants whose minor allele frequency is lower; by default none, or 0.05 for blocks
    #[cfg_attr(feature = "clap", arg(long, value_name = "FREQ"))]
    pub min_maf: Option<f64>,

    /// Skip variants where a greater share of samples lacks a complete call
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().max_missing))]
    #[default(1.0)]
    pub max_missing: f64,

    /// Skip variants whose exact test of Hardy-Weinberg equilibrium has a lower p-value
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub hwe: Option<f64>,

    /// Skip variants whose quality of imputation is lower: R2, DR2 or INFO in the INFO column, or else
    /// that of the dosages
    #[cfg_attr(feature = "clap", arg(long, value_name = "R2"))]
    pub min_info: Option<f64>,

    /// Skip records whose FILTER is neither PASS nor a dot
    #[cfg_attr(feature = "clap", arg(long))]
    pub pass_only: bool,
}

impl LdInput {
    pub(super) fn files(&self) -> impl Iterator<Item = &String> {
        let lists =
            [&self.sample_file, &self.samples, &self.extract, &self.exclude, &self.exclude_regions];
        self.input.iter().chain(lists.into_iter().flatten())
    }

    pub(super) fn check(&self) -> Result<()> {
        check_inputs(&self.input)?;
        check_range("--min-info", self.min_info.unwrap_or(0.0), 0.0, 1.0)?;
        check_range("--min-maf", self.min_maf.unwrap_or(0.0), 0.0, 0.5)?;
        check_range("--hwe", self.hwe.unwrap_or(0.0), 0.0, 1.0)?;
        check_inputs(self.files())?;
        check_range("--max-missing", self.max_missing, 0.0, 1.0)
    }

    pub(super) async fn open(&self, files: &Files<'_>) -> Result<(VariantFiles, VariantFilters)> {
        let (mut file, filters) = self.open_with_children(files).await?;
        if !self.nonfounders {
            file.keep_founders(&files.reporter)?;
        }
        Ok((file, filters))
    }

    pub(super) async fn open_with_children(
        &self,
        files: &Files<'_>,
    ) -> Result<(VariantFiles, VariantFilters)> {
        files.reporter.check_records_at_end(check_has_genotypes);
        let (sample_list, sample_file) = (self.samples.as_deref(), self.sample_file.as_deref());
        let options = OpenOptions { sample_list, sample_file, values: self.values };
        let file = VariantFiles::open(files, &self.input, options).await?;
        if self.values == GenotypeValues::Dosages && !file.may_have_dosages() {
            files.reporter.warn("the input has no dosages, so its hard calls are used".into());
        }
        let contig_set = |entries: &[String]| {
            (!entries.is_empty())
                .then(|| Arc::new(ContigSet::new(entries, list_numbering(iter::empty(), &file))))
        };
        let filters = VariantFilters {
            min_quality: self.min_info.unwrap_or(0.0),
            annotations: None,
            contigs: contig_set(&self.contigs),
            excluded_contigs: contig_set(&self.exclude_contigs),
            min_maf: self.min_maf.unwrap_or(0.0),
            max_missing: self.max_missing,
            min_hwe_p: self.hwe.unwrap_or(0.0),
            pass_only: self.pass_only,
            extracted: read_set(files, self.extract.as_deref(), &file).await?,
            excluded: read_set(files, self.exclude.as_deref(), &file).await?,
            excluded_regions: read_regions(files, self.exclude_regions.as_deref(), &file).await?,
        };
        Ok((file, filters))
    }
}

async fn read_set(
    files: &Files<'_>,
    name: Option<&str>,
    panel: &VariantFiles,
) -> Result<Option<Arc<VariantSet>>> {
    let Some(name) = name else { return Ok(None) };
    Ok(Some(Arc::new(VariantSet::new(read_variant_list(files, name).await?, panel))))
}

async fn read_regions(
    files: &Files<'_>,
    name: Option<&str>,
    panel: &VariantFiles,
) -> Result<Option<Arc<IntervalIndex>>> {
    let (mut regions, Some(name)) = (Vec::new(), name) else { return Ok(None) };
    let keep = |region, _: Option<&[u8]>| {
        regions.push(region);
        Ok(())
    };
    read_bed(files, name, keep).await?;
    let numbering =
        list_numbering(regions.iter().map(|region: &Interval| &region.contig[..]), panel);
    let regions = Vec::from_iter(regions.iter().flat_map(|Interval { contig, span }| {
        numbering.spellings(contig).map(|name| Interval { contig: name.into(), span: span.clone() })
    }));
    Ok(Some(Arc::new(IntervalIndex::new(regions.iter().enumerate()))))
}

/// How summary statistics are read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct LdStatistics {
    /// Name columns of the statistics, as in id=marker,log10p=neglog10_pval_EUR,trait=gene. The other
    /// roles are chr, pos, effect, other, p, z, beta, or, se, n and freq
    #[cfg_attr(feature = "clap", arg(long, value_name = "ROLE=HEADING"))]
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub stats_columns: Option<NamedColumns>,

    /// Use only this one of the statistics' traits
    #[cfg_attr(feature = "clap", arg(long = "trait", value_name = "NAME"))]
    #[serde(rename = "trait")]
    pub only_trait: Option<String>,
}

impl LdStatistics {
    pub(super) async fn read(
        &self,
        files: &Files<'_>,
        name: &str,
        required: RequiredColumn,
        region: Option<&Region>,
    ) -> Result<VariantList> {
        let (named, only_trait) = (self.stats_columns.as_ref(), self.only_trait.as_deref());
        VariantList::read(files, name, ReadOptions { required, named, region, only_trait }).await
    }
}

/// How far apart the variants of a pair may be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct LdWindow {
    /// The greatest distance within a pair, inclusive: 500kb, 50variants, 1cM or all; by default
    /// 1Mb, but 250kb for clump and 200kb for blocks. Decay takes only bases, and blocks and split not all
    #[cfg_attr(feature = "clap", arg(long))]
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub window: Option<Window>,

    /// Centimorgans by position, for a window in cM
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", ts(type = "Input | null"))]
    pub genetic_map: Option<String>,
}

impl LdWindow {
    pub(super) fn check(&self) -> Result<()> {
        if self.genetic_map.is_some() && !matches!(self.window, Some(Window::Centimorgans(_))) {
            return Err(Error::usage("--genetic-map needs a window in cM"));
        }
        Ok(())
    }

    /// Says how a job can be divided if its results depend on each other within a window.
    pub(super) fn divisible(&self) -> Divisible {
        match self.window {
            Some(Window::All) => {
                Divisible::IntoPartitions("--window all ties the contigs together")
            }
            _ => Divisible::IntoShards,
        }
    }

    /// Opens the genotypes and the genetic map.
    pub(super) async fn open(
        &self,
        files: &Files<'_>,
        genotypes: &LdInput,
        estimator: EstimatorChoice,
        default_window: Window,
    ) -> Result<ScanInput> {
        let map = match &self.genetic_map {
            Some(map) => Some(GeneticMap::read(files, map).await?),
            None => None,
        };
        let (file, filters) = genotypes.open(files).await?;
        let is_genetic = matches!(self.window, Some(Window::Centimorgans(_)));
        if is_genetic && map.is_none() && file.conventions().lacks_centimorgans {
            return Err(file.locate_error(needs_a_map("every variant is at 0 cM")));
        }
        Ok(ScanInput {
            file,
            estimator,
            filters,
            window: self.window.unwrap_or(default_window),
            map,
        })
    }
}
