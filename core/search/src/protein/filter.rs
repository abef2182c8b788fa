//! This stage compares a group of queries with a chunk of the database, and keeps the pairs that
//! may be significant.

use std::{ops::Range, sync::Arc};

use fearless_simd::Level;
use seqlark_engine::{GpuKernel, Kernel, Step, error::Result, gpu::Gpu};

use super::{
    Method, Settings,
    batch::{Batch, Lookup},
    kernel::{
        Pair,
        gapless::{self, Thresholds},
        gpu::{self, Product, Recurrence, Resources, SubjectCache},
        lanes::{self, Lanes},
    },
    query::Query,
    subjects::Subjects,
};
use crate::database::CHUNK_BYTES;

/// The exhaustive method takes this many queries through the lanes at once.
const QUERIES_TOGETHER: usize = 6;

pub struct Filter {
    pub settings: Arc<Settings>,
    /// A block with more survivors is split.
    pub max_pairs: usize,
    pub on_gpu: SubjectCache,
}

#[derive(Clone)]
pub struct FilterBlock {
    pub batch: Arc<Batch>,
    pub group: usize,
    pub subjects: Arc<Subjects>,
    pub range: Range<usize>,
}

pub struct Survivors {
    pub batch: Arc<Batch>,
    pub subjects: Arc<Subjects>,
    /// The pairs index `batch` and `subjects`. A score is a hint, on which no result depends.
    pub pairs: Vec<Pair>,
}

impl FilterBlock {
    fn sequences(&self) -> Range<usize> {
        self.batch.groups[self.group].sequences.clone()
    }

    fn queries(&self) -> Vec<&[u8]> {
        self.sequences().map(|index| self.batch.masked.get(index)).collect()
    }

    /// Returns the subjects whose length is wanted, and their indices.
    fn subjects(&self, wanted: impl Fn(usize) -> bool) -> (Vec<&[u8]>, Vec<u32>) {
        let all = self.range.clone().map(|s| (self.subjects.proteins.sequences.get(s), s as u32));
        all.filter(|(letters, _)| wanted(letters.len())).unzip()
    }
}

impl Filter {
    /// Returns the share of random pairs that the gapless scan is set to pass. Sampling makes it
    /// about half that. In a smaller database weaker pairs are significant, so more must pass.
    fn passing_share(&self) -> f64 {
        (0.01 * (1.6e8 / self.settings.database_letters.max(1) as f64).sqrt()).clamp(0.01, 0.05)
    }

    /// A gapless score that a share P of random pairs reach is ln(K m n / P) / lambda.
    fn thresholds(
        &self,
        batch: &Batch,
        queries: impl Iterator<Item = usize>,
        subjects: &[&[u8]],
    ) -> Thresholds {
        let ungapped = self.settings.scoring.ungapped;
        let score = |odds: f64| libm::round(libm::log(odds) / ungapped.lambda) as i32;
        let of_query = |index: usize| {
            let length = batch.masked.get(index).len() as f64;
            let cap = batch.queries[index].gapless_cap;
            [score(ungapped.k * length / self.passing_share()), cap]
        };
        let shifts = subjects.iter().map(|subject| score(subject.len() as f64)).collect();
        Thresholds { queries: queries.map(of_query).collect(), shifts }
    }

    /// Returns the score from which the exhaustive method scores a pair again in more than 8 bits.
    fn min_score(&self, block: &FilterBlock, query: usize) -> i32 {
        let min_score = block.batch.queries[block.sequences().start + query].min_score;
        min_score.min(lanes::limit(&self.settings.scoring))
    }

    fn on_cpu(&self, block: &FilterBlock, subjects: &[&[u8]], places: &[u32]) -> Vec<Pair> {
        let (level, scoring) = (Level::new(), &self.settings.scoring);
        match (&block.batch.groups[block.group].lookup, self.settings.method) {
            _ if subjects.is_empty() => Vec::new(),
            (Lookup::SpacedWords(words), _) => words.pairs(scoring, subjects),
            (Lookup::Seeds(seeds), _) => [
                seeds.pairs(level, scoring, subjects),
                self.scan(block, subjects, |query| query.is_short),
            ]
            .concat(),
            (Lookup::Kmers(kmers), _) => kmers.pairs(subjects),
            (Lookup::None, Method::Gapless) => self.scan(block, subjects, |_| true),
            (Lookup::None, _) => self.exhaustive(block, subjects, places),
        }
    }

    fn scan(
        &self,
        block: &FilterBlock,
        subjects: &[&[u8]],
        is_wanted: fn(&Query) -> bool,
    ) -> Vec<Pair> {
        let wanted = Vec::from_iter(
            block.sequences().filter(|&index| is_wanted(&block.batch.queries[index])),
        );
        if wanted.is_empty() {
            return Vec::new();
        }
        let queries = Vec::from_iter(wanted.iter().map(|&index| block.batch.masked.get(index)));
        let thresholds = self.thresholds(&block.batch, wanted.iter().copied(), subjects);
        let pairs =
            gapless::scan(Level::new(), &self.settings.scoring, &queries, subjects, &thresholds);
        let in_group = |query: u32| (wanted[query as usize] - block.sequences().start) as u32;
        pairs.into_iter().map(|pair| Pair { query: in_group(pair.query), ..pair }).collect()
    }

    /// Keeps every pair whose bound is significant, so it loses nothing.
    fn exhaustive(&self, block: &FilterBlock, subjects: &[&[u8]], places: &[u32]) -> Vec<Pair> {
        let (level, scoring) = (Level::new(), &self.settings.scoring);
        let lengths: Vec<_> = subjects.iter().map(|subject| subject.len()).collect();
        let longest = lanes::longest_worthwhile(level, &lengths);
        // Subjects that would leave most lanes idle pass unscored, and are scored pair by pair
        // later.
        let in_lanes: Vec<_> =
            subjects.iter().map(|&s| if s.len() <= longest { s } else { &[] }).collect();
        let (lanes, mut pairs) = (Lanes::new(level, &in_lanes), Vec::new());
        let queries = block.queries();
        let bounds = queries.chunks(QUERIES_TOGETHER).flat_map(|few| lanes.bounds(scoring, few));
        for (query, bounds) in (0..).zip(bounds) {
            let min_score = self.min_score(block, query as usize);
            let index = block.sequences().start + query as usize;
            let statistics = self.settings.statistics(block.batch.proteins.whole_length(index));
            let may_matter = |score: i32, subject: usize| {
                let length = block.subjects.proteins.whole_length(places[subject] as usize);
                score >= lanes::limit(scoring)
                    || statistics.evalue(score.into(), length)
                        <= block.batch.queries[index].first_evalue
            };
            for (subject, score) in (0..).zip(bounds) {
                if score >= min_score && may_matter(score, subject as usize)
                    || lengths[subject as usize] > longest
                {
                    pairs.push(Pair { query, subject, score });
                }
            }
        }
        pairs
    }

    fn done(&self, block: FilterBlock, mut pairs: Vec<Pair>) -> Step<Self> {
        let Range { start, end } = block.range;
        if pairs.len() > self.max_pairs && end - start > 1 {
            let halves = [start..start.midpoint(end), start.midpoint(end)..end];
            return Step::Split(halves.map(|range| FilterBlock { range, ..block.clone() }).into());
        }
        pairs.iter_mut().for_each(|pair| pair.query += block.sequences().start as u32);
        Step::Done(Survivors { batch: block.batch, subjects: block.subjects, pairs })
    }
}

/// Converts indices in a list of subjects to indices in their chunk.
fn renumbered(pairs: Vec<Pair>, places: &[u32]) -> impl Iterator<Item = Pair> {
    pairs.into_iter().map(|pair| Pair { subject: places[pair.subject as usize], ..pair })
}

impl Kernel for Filter {
    type Block = FilterBlock;
    type Output = Survivors;
    const NAME: &'static str = "filter";

    fn block_bytes(&self) -> usize {
        CHUNK_BYTES + self.max_pairs * size_of::<Pair>()
    }

    fn compute(&self, block: FilterBlock) -> Result<Step<Self>> {
        let (subjects, places) = block.subjects(|_| true);
        let pairs = renumbered(self.on_cpu(&block, &subjects, &places), &places).collect();
        Ok(self.done(block, pairs))
    }
}

/// Only the gapless and the exhaustive method use the GPU.
impl GpuKernel for Filter {
    type Resources = Resources;
    type Packed = Result<gpu::Packed>;
    type Partial = Vec<Pair>;

    async fn prepare(&self, gpu: &Gpu) -> Result<Resources> {
        let is_gapless = matches!(self.settings.method, Method::Gapless);
        let recurrence = if is_gapless { Recurrence::Gapless } else { Recurrence::SmithWaterman };
        Resources::new(gpu, recurrence, &self.settings.scoring).await
    }

    fn pack(&self, blocks: &[&FilterBlock]) -> Self::Packed {
        let products = blocks.iter().map(|block| {
            let (subjects, _) = block.subjects(|length| length <= gpu::MAX_SUBJECT_LENGTH);
            let shortest = subjects.iter().copied().min_by_key(|subject| subject.len());
            let lowest =
                self.thresholds(&block.batch, block.sequences(), &[shortest.unwrap_or(&[0])]);
            let min_score = (0..).map(|query| match self.settings.method {
                Method::Gapless => lowest.of(query, 0),
                _ => self.min_score(block, query),
            });
            // A translation's sequences are not records, and are made anew for each batch.
            let record = |place: usize| block.subjects.first_record + place as u64;
            let records = (self.settings.subject_translation.is_none())
                .then(|| record(block.range.start)..record(block.range.end));
            let queries = block.queries().into_iter().zip(min_score).collect();
            Product { queries, subjects, records }
        });
        gpu::pack(&products.collect::<Vec<_>>(), &self.on_gpu)
    }

    async fn dispatch(
        &self,
        gpu: &Gpu,
        resources: &mut Resources,
        _: &[&FilterBlock],
        packed: Self::Packed,
    ) -> Result<Vec<Vec<Pair>>> {
        gpu::packed_scores(gpu, resources, packed?).await
    }

    fn finish(&self, block: FilterBlock, mut found: Vec<Pair>) -> Result<Step<Self>> {
        let (subjects, places) = block.subjects(|length| length <= gpu::MAX_SUBJECT_LENGTH);
        if matches!(self.settings.method, Method::Gapless) {
            let thresholds = self.thresholds(&block.batch, block.sequences(), &subjects);
            found.retain(|p| p.score >= thresholds.of(p.query as usize, p.subject as usize));
        }
        let (long, long_places) = block.subjects(|length| length > gpu::MAX_SUBJECT_LENGTH);
        let of_long = renumbered(self.on_cpu(&block, &long, &long_places), &long_places);
        let pairs = renumbered(found, &places).chain(of_long).collect();
        Ok(self.done(block, pairs))
    }
}
