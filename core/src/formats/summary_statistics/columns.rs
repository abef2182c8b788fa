//! Finds the columns of summary statistics by the names that PLINK, REGENIE, BOLT-LMM, SAIGE, METAL
//! and the GWAS Catalog give them.

use super::{Mention, Need};
use crate::{
    error::{Code, Error, Result, quoted},
    formats::{
        cells::{cells, is_comment, is_empty_row, is_missing, plain_heading, separator_of, split},
        number::{counted, parse_whole},
    },
};

// In lower case and without punctuation. Where a file has several, the earlier one is taken.
const ID: &str = "snp rsid id variantid markername snps snpid markerid marker rsids";
const CONTIG: &str = "chr chrom chromosome chrid";
const POSITION: &str = "bp pos basepairlocation position chrpos genpos";
const EFFECT: &str = "a1 effectallele allele1 ea testedallele alt";
const OTHER: &str = "a2 otherallele allele0 allele2 nea oa noneffectallele omitted ax a0 ref";
const LOG_P: &str = "log10p neglog10p neglog10pvalue mlogp lp";
const P: &str = "p pvalue pval pboltlmm pboltlmminf";

pub struct Columns {
    headings: Vec<String>,
    separator: Option<u8>,
    id: Option<usize>,
    locus: Option<[usize; 2]>,
    effect: Option<usize>,
    other: Option<usize>,
    /// PLINK 2 names REF and ALT, and then the one that it tested.
    alternate: Option<usize>,
    reference: Option<usize>,
    p: Option<usize>,
    is_logarithm: bool,
    test: Option<usize>,
}

impl Columns {
    pub fn not_found() -> Error {
        Error::new(Code::UnsupportedFormat, "no header of summary statistics was found")
            .remedy("Name the columns SNP, or CHR and BP; and P, A1 and A2")
    }

    /// `None` if the line is no header.
    pub fn of_header(line: &str, need: Need) -> Result<Option<Self>> {
        let separator = separator_of(line);
        let headings = cells(line, separator);
        let plain = Vec::from_iter(headings.iter().map(|heading| plain_heading(heading)));
        let find = |names: &str| {
            names.split(' ').find_map(|name| plain.iter().position(|heading| heading == name))
        };
        let (id, locus) = (find(ID), find(CONTIG).zip(find(POSITION)).map(Into::into));
        let (mut effect, mut other, p) = (find(EFFECT), find(OTHER), find(P).or(find(LOG_P)));
        if line.starts_with("##")
            || line.starts_with("# ") && !line.contains('\t')
            || id.is_none() && locus.is_none()
        {
            return Ok(None);
        }
        // SAIGE's effect is that of its second allele.
        if find("acallele2 afallele2").is_some() {
            (effect, other) = (other, effect);
        }
        let (needed, names) = match need {
            Need::PValues => (p, "P, p_value or LOG10P"),
            Need::EffectAllele => (effect, "A1, ALLELE1 or effect_allele"),
        };
        if needed.is_none() {
            // A title may hold such a word as SNP.
            let error =
                Error::new(Code::NotFound, format!("the header has no column such as {names}"));
            return if separator.is_none() && locus.is_none() {
                Ok(None)
            } else {
                Err(error.remedy("Rename it"))
            };
        }
        let (is_logarithm, alternate, test) = (find(P).is_none(), find("alt"), find("test"));
        let p = p.filter(|_| need == Need::PValues);
        Ok(Some(Self {
            headings,
            separator,
            id,
            locus,
            effect,
            other,
            alternate,
            reference: find("ref"),
            p,
            is_logarithm,
            test,
        }))
    }

    fn used(&self) -> impl Iterator<Item = usize> {
        let locus = self.locus.into_iter().flatten();
        self.id
            .into_iter()
            .chain(locus)
            .chain([self.effect, self.other, self.p].into_iter().flatten())
    }

    pub fn describe(&self) -> String {
        let role = |place| if Some(place) == self.effect { " (the effect allele)" } else { "" };
        Vec::from_iter(self.used().map(|place| format!("{}{}", self.headings[place], role(place))))
            .join(", ")
    }

    /// Passes on a line's row with its test, unless the line is empty.
    pub fn parse(&self, line: &str, take: impl FnOnce(Mention<'_>, &str)) -> Result<()> {
        let cells = split(line, self.separator);
        if is_empty_row(line) || is_comment(line) || cells == self.headings {
            return Ok(());
        }
        let is_shifted = cells.iter().skip(self.headings.len()).any(|cell| !cell.is_empty());
        if is_shifted || cells.len() < self.headings.len() {
            let cause = format!(
                "the line has {}, and the header {}",
                counted(cells.len() as u64, "cell"),
                self.headings.len()
            );
            return Err(Error::malformed(cause)
                .remedy("Give every line its cells and every column a heading, row names too"));
        }
        let cell = |place: Option<usize>| {
            let cell = place.map_or("", |place| &cells[place]);
            if is_missing(cell) { "" } else { cell }
        };
        let (id, effect) = (cell(self.id), cell(self.effect));
        let other =
            Some(cell(self.other)).filter(|other| *other != effect).unwrap_or(cell(self.alternate));
        let [contig, position] =
            self.locus.map_or([""; 2], |locus| locus.map(|place| cell(Some(place))));
        // The Catalog has lists of positions for haplotypes, which match by ID.
        let mut mention = match parse_whole(position).filter(|_| !contig.is_empty()) {
            position @ Some(_) => Mention { contig, position, ..Mention::default() },
            None => Mention::of_locus(id).unwrap_or_default(),
        };
        // An ID's alleles tell the variant, but not which one has the effect.
        if self.effect.is_some() {
            (mention.effect, mention.other) = (effect, if other == effect { "" } else { other });
        }
        let reference =
            Some(cell(self.reference)).filter(|allele| !allele.is_empty() && !effect.is_empty());
        mention.is_effect_reference = reference.map(|allele| allele == effect);
        take(
            Mention { id, significance: self.significance(cell(self.p))?, ..mention },
            cell(self.test),
        );
        Ok(())
    }

    fn significance(&self, text: &str) -> Result<f64> {
        if text.is_empty() {
            return Ok(f64::NAN);
        }
        let pointed = text.replace(',', ".");
        let significance = pointed.parse().ok().and_then(|value: f64| {
            if self.is_logarithm || value.is_nan() {
                return Some(value.abs());
            }
            let (digits, power) = pointed
                .split_once(['e', 'E'])
                .filter(|_| value < 1e-300)
                .unwrap_or((&pointed, "0"));
            let logarithm = libm::log10(digits.parse().ok()?) + power.parse::<f64>().ok()?;
            (logarithm <= 0.0).then_some(0.0 - logarithm)
        });
        significance.ok_or_else(|| {
            Error::malformed(format!("{} is no p-value", quoted(text)))
                .remedy("Give a number from 0 to 1, or NA")
        })
    }
}
