//! Decides which variants a run leaves out.

use std::{collections::HashSet, sync::Arc};

use seqlark_engine::{Reporter, bits};
use seqlark_formats::{
    annotations::Annotations,
    contig_names::{Numbering, bare_bytes, bare_contig},
    intervals::IntervalIndex,
    number::parse_integer,
    variants::{Calls, DosageTotals, Site, VariantFiles, ids},
};
use smart_default::SmartDefault;

use crate::hardy_weinberg;

const IN_EXCLUDE: &str = "in --exclude";
const IN_EXCLUDED_CONTIGS: &str = "in --exclude-contigs";
pub const NOT_ANNOTATED: &str = "not in --annot";
const UNDER_MIN_INFO: &str = "under --min-info";
/// Longer ranges in a list of contigs are taken for names.
const MAX_CONTIG_RANGE: u64 = 100_000;
const IN_EXCLUDED_REGIONS: &str = "in --exclude-regions";

#[derive(Clone, SmartDefault)]
pub struct VariantFilters {
    pub min_maf: f64,
    #[default(1.0)]
    pub max_missing: f64,
    /// The lowest p-value of the test of Hardy-Weinberg equilibrium.
    pub min_hwe_p: f64,
    /// The lowest quality of imputation.
    pub min_quality: f64,
    pub pass_only: bool,
    pub contigs: Option<Arc<ContigSet>>,
    pub excluded_contigs: Option<Arc<ContigSet>>,
    pub extracted: Option<Arc<VariantSet>>,
    pub excluded: Option<Arc<VariantSet>>,
    /// A variant needs a row among these.
    pub annotations: Option<Arc<Annotations>>,
    pub excluded_regions: Option<Arc<IntervalIndex>>,
}

/// Variants by their IDs, or as `chrom:pos` or `chrom:pos:ref:alt` with or without `chr`.
pub struct VariantSet {
    names: HashSet<String>,
    has_places: bool,
    /// Whether the panel does not tell which allele is REF, so that an indel fits in either order too.
    lacks_reference: bool,
}

/// Contigs by their names without `chr`.
pub struct ContigSet(HashSet<Vec<u8>>);

/// How the contigs' numbers are read in a list of places and in a panel. A VCF that declares no contigs
/// may turn out to have both 23 and X.
pub fn list_numbering<'c>(
    listed: impl Iterator<Item = &'c str>,
    panel: &VariantFiles,
) -> Numbering {
    match panel.contigs().next() {
        Some(_) => Numbering::of(listed).with(Numbering::of(panel.contigs())),
        None => Numbering::Plain,
    }
}

impl ContigSet {
    /// An entry is a name, or a range of numbers such as `1-22`. X, Y and MT are the same as the numbers
    /// that PLINK gives them, where the input's `numbering` is that.
    pub fn new(entries: &[String], numbering: Numbering) -> Self {
        let mut names = HashSet::new();
        for entry in entries.iter().map(|entry| entry.trim()) {
            let number = |end| parse_integer(bare_contig(end).as_bytes());
            let range =
                entry.split_once('-').and_then(|(start, end)| Some(number(start)?..=number(end)?));
            let numbers =
                range.filter(|range| *range.end() <= MAX_CONTIG_RANGE).into_iter().flatten();
            for name in numbers.map(|number| number.to_string()).chain([entry.into()]) {
                names.extend(numbering.spellings(&name).map(Vec::from));
            }
        }
        Self(names)
    }

    fn contains(&self, site: &Site<'_>) -> bool {
        self.0.contains(bare_bytes(site.contig))
    }
}

impl VariantSet {
    pub fn new(names: Vec<String>, panel: &VariantFiles) -> Self {
        let places = names.iter().filter_map(|name| name.split_once(':'));
        let numbering = list_numbering(places.clone().map(|(contig, _)| contig), panel);
        let places = Vec::from_iter(places.flat_map(|(contig, rest)| {
            numbering.spellings(contig).map(move |contig| format!("{contig}:{rest}"))
        }));
        Self {
            has_places: !places.is_empty(),
            lacks_reference: panel.conventions().lacks_reference,
            names: names.into_iter().chain(places).collect(),
        }
    }

    pub fn contains(&self, site: &Site<'_>) -> bool {
        let text = String::from_utf8_lossy;
        let has_place = || {
            let place = format!("{}:{}", bare_contig(&text(site.contig)), site.position);
            let has = |first, second| {
                self.names.contains(&format!("{place}:{}:{}", text(first), text(second)))
            };
            let may_swap = self.lacks_reference || site.reference.len() == site.alternates.len();
            self.names.contains(&place)
                || has(site.reference, site.alternates)
                || may_swap && has(site.alternates, site.reference)
        };
        ids(&text(site.id)).any(|id| self.names.contains(id)) || self.has_places && has_place()
    }
}

impl VariantFilters {
    /// Whether any filter depends on which samples are counted.
    pub fn count_samples(&self) -> bool {
        self.min_maf > 0.0
            || self.max_missing < 1.0
            || self.min_hwe_p > 0.0
            || self.min_quality > 0.0
    }

    /// Says why a record is left out, if its site tells.
    pub fn site_skip_reason(&self, site: &Site<'_>) -> Option<&'static str> {
        let holds_site = |regions: &Arc<IntervalIndex>| {
            regions
                .overlapping(site.contig, site.position.saturating_sub(1)..site.position)
                .next()
                .is_some()
        };
        Some(match () {
            _ if self.excluded_contigs.as_ref().is_some_and(|set| set.contains(site)) => {
                IN_EXCLUDED_CONTIGS
            }
            _ if self.contigs.as_ref().is_some_and(|set| !set.contains(site)) => "not in --contigs",
            _ if self.excluded.as_ref().is_some_and(|set| set.contains(site)) => IN_EXCLUDE,
            _ if self.excluded_regions.as_ref().is_some_and(holds_site) => IN_EXCLUDED_REGIONS,
            _ if self.extracted.as_ref().is_some_and(|set| !set.contains(site)) => {
                "not in --extract"
            }
            _ if self.annotations.as_ref().is_some_and(|all| all.row_of(site).is_none()) => {
                NOT_ANNOTATED
            }
            // The limit is rounded as the file's value was, so that an equal one passes.
            _ if self.min_quality > 0.0
                && site.quality.is_some_and(|own| own < self.min_quality as f32) =>
            {
                UNDER_MIN_INFO
            }
            _ => return None,
        })
    }

    /// Says why a record is left out, if its genotypes tell. Only the samples of the plane `among` count,
    /// if it is given.
    pub fn skip_reason(
        &self,
        site: &Site<'_>,
        calls: &Calls,
        among: Option<&[u64]>,
    ) -> Option<&'static str> {
        if !self.count_samples() {
            return None;
        }
        let samples = among.map_or(calls.samples as u32, bits::count);
        let totals = calls.dosages.as_ref().map(|dosages| dosages.totals(calls.ploidy(), among));
        let missing = totals.map_or_else(
            || count(&calls.incomplete, among),
            |totals| samples - totals.samples as u32,
        );
        let frequencies =
            || totals.map_or_else(|| called_frequencies(calls, among), DosageTotals::frequencies);
        let quality = totals.filter(|_| site.quality.is_none()).map(DosageTotals::quality);
        match () {
            _ if f64::from(missing) / f64::from(samples) > self.max_missing => {
                Some("over --max-missing")
            }
            _ if self.min_maf > 0.0 && frequencies()[1] < self.min_maf => Some("under --min-maf"),
            _ if self.min_quality > 0.0 && quality.is_some_and(|own| own < self.min_quality) => {
                Some(UNDER_MIN_INFO)
            }
            _ if self.min_hwe_p > 0.0
                && hardy_weinberg::p_value(diploid_counts(calls, among)) < self.min_hwe_p =>
            {
                Some("under --hwe")
            }
            _ => None,
        }
    }

    /// A list in another style of IDs, or for other contigs, or a file without qualities, would otherwise go unnoticed.
    pub fn warn_of_idle_lists(&self, reporter: &Reporter<'_>) {
        let lists = [
            (self.excluded.is_some(), IN_EXCLUDE),
            (self.excluded_contigs.is_some(), IN_EXCLUDED_CONTIGS),
            (self.min_quality > 0.0, UNDER_MIN_INFO),
            (self.excluded_regions.is_some(), IN_EXCLUDED_REGIONS),
        ];
        for (_, reason) in lists.into_iter().filter(|(is_given, _)| *is_given) {
            if !reporter.report().records.skipped.contains_key(reason) {
                let note = if reason == UNDER_MIN_INFO {
                    "; one passes if it has no quality in INFO and its dosages are not read"
                } else {
                    ""
                };
                reporter.warn(format!("no variant that was read is {reason}{note}"));
            }
        }
        if (self.contigs.is_some() || self.extracted.is_some())
            && reporter.report().records.used == 0
        {
            reporter.warn(
                "no usable variant is left; check the names in --contigs or --extract".into(),
            );
        }
    }
}

/// Gives the frequency of the alleles other than this one, and the minor allele frequency.
pub fn frequencies(calls: &Calls, base_allele: usize) -> [f64; 2] {
    match calls.dosages.as_ref().filter(|_| base_allele == 0) {
        Some(dosages) => dosages.totals(calls.ploidy(), None).frequencies(),
        None => called_frequencies(calls, None),
    }
}

fn count(planes: &[u64], among: Option<&[u64]>) -> u32 {
    match among {
        Some(among) => planes.chunks(among.len()).map(|plane| bits::count_both(plane, among)).sum(),
        None => bits::count(planes),
    }
}

fn called_frequencies(calls: &Calls, among: Option<&[u64]>) -> [f64; 2] {
    let (copies, alleles) = (count(&calls.counted, among), count(&calls.called, among));
    [copies, copies.min(alleles - copies)]
        .map(|copies| f64::from(copies) / f64::from(alleles.max(1)))
}

/// Counts the complete diploid calls that have no counted allele, one, and two.
fn diploid_counts(calls: &Calls, among: Option<&[u64]>) -> [u32; 3] {
    let (words, mut counts) = (calls.words(), [0; 3]);
    for word in 0..words {
        let slot =
            |planes: &[u64], slot: usize| planes.get(slot * words + word).copied().unwrap_or(0);
        let is_diploid = slot(&calls.called, 1) & !slot(&calls.called, 2) & !calls.incomplete[word];
        let used = is_diploid & among.map_or(u64::MAX, |among| among[word]);
        let (first, second) = (slot(&calls.counted, 0), slot(&calls.counted, 1));
        for (count, samples) in
            counts.iter_mut().zip([!(first | second), first ^ second, first & second])
        {
            *count += (samples & used).count_ones();
        }
    }
    counts
}
