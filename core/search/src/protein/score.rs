//! This stage scores the filter's survivors by Smith-Waterman, and aligns the significant ones.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use seqlark_engine::{GpuKernel, Kernel, Step, error::Result, gpu::Gpu};

use super::{
    Settings,
    aligner::Aligner,
    batch::Batch,
    kernel::{
        Pair,
        gpu::{self, Product, Recurrence, Resources, SubjectCache},
        lanes::{self, Lanes},
    },
    settings::FirstAlignment,
    subjects::Subjects,
};
use crate::{
    alignment::Alignment,
    ranking::{Hit, PartialHits},
};

/// A subject that equals one of this many before it takes that one's alignments.
const RECENT_SUBJECTS: usize = 16;

pub struct Score {
    pub settings: Arc<Settings>,
    pub block_bytes: usize,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub pair: Pair,
    pub chunk: u32,
    /// This is the subject's length.
    pub length: u32,
}

pub struct CandidateBlock {
    pub batch: Arc<Batch>,
    pub chunks: Arc<[Arc<Subjects>]>,
    /// They are sorted by query, and then from the longest subject down.
    pub candidates: Vec<Candidate>,
    pub records_done: u64,
}

impl Candidate {
    /// Tests whether the filter's hint is so high that a first score in 8 bits would be wasted.
    pub fn is_likely(&self, batch: &Batch) -> bool {
        self.pair.score >= batch.queries[self.pair.query as usize].cutoff
    }
}

impl CandidateBlock {
    fn by_query(&self) -> impl Iterator<Item = (usize, &[Candidate])> {
        let runs = self.candidates.chunk_by(|a, b| a.pair.query == b.pair.query);
        runs.map(|run| (run[0].pair.query as usize, run))
    }

    fn letters(&self, candidate: &Candidate) -> &[u8] {
        self.chunks[candidate.chunk as usize]
            .proteins
            .sequences
            .get(candidate.pair.subject as usize)
    }
}

impl Score {
    /// Returns each candidate's score, or `None` if 8 bits overflow or are not worth trying.
    fn first_scores(
        &self,
        block: &CandidateBlock,
        query: usize,
        run: &[Candidate],
    ) -> Vec<Option<i32>> {
        let (level, scoring) = (Level::new(), &self.settings.scoring);
        if self.settings.first_alignment(block.batch.masked.get(query).len())
            != FirstAlignment::Optimum
        {
            return vec![None; run.len()];
        }
        let doubtful = run.iter().filter(|candidate| !candidate.is_likely(&block.batch));
        let lengths: Vec<_> = doubtful.map(|candidate| candidate.length as usize).collect();
        let longest = lanes::longest_worthwhile(level, &lengths);
        let is_tried = |c: &Candidate| !c.is_likely(&block.batch) && c.length as usize <= longest;
        let subjects = run.iter().map(|c| if is_tried(c) { block.letters(c) } else { &[] });
        let lanes = Lanes::new(level, &subjects.collect::<Vec<_>>());
        let scores = run.iter().zip(lanes.scores(scoring, block.batch.masked.get(query)));
        scores
            .map(|(c, score)| (is_tried(c) && score < lanes::limit(scoring)).then_some(score))
            .collect()
    }

    /// Aligns the candidates whose score is significant or unknown.
    fn align<S: Simd>(
        &self,
        simd: S,
        block: &CandidateBlock,
        scores: &[Option<i32>],
    ) -> PartialHits {
        let (mut hits, mut scores) = (Vec::new(), scores.iter());
        for (query, run) in block.by_query() {
            let aligner = Aligner::new(simd, &self.settings, &block.batch, query);
            let mut recent = Vec::<(&[u8], Vec<Alignment>)>::new();
            for (place, (candidate, score)) in run.iter().zip(scores.by_ref()).enumerate() {
                let (chunk, subject) =
                    (&block.chunks[candidate.chunk as usize], candidate.pair.subject as usize);
                let subjects = &chunk.proteins;
                if score.is_some_and(|score| !aligner.is_promising(score, subjects, subject)) {
                    continue;
                }
                let letters = block.letters(candidate);
                let alignments = match recent.iter().find(|(earlier, _)| *earlier == letters) {
                    Some((_, alignments)) => alignments.clone(),
                    None => {
                        let alignments = aligner.align(subjects, subject);
                        // A translation's coordinates depend on where it lies.
                        if self.settings.subject_translation.is_none()
                            && run
                                .get(place + 1)
                                .is_some_and(|next| next.length == candidate.length)
                        {
                            recent.truncate(RECENT_SUBJECTS - 1);
                            recent.insert(0, (letters, alignments.clone()));
                        }
                        alignments
                    }
                };
                block.batch.queries[query].top_hits.enter(&alignments);
                if !alignments.is_empty() {
                    let record = subjects.record(subject);
                    hits.push(Hit {
                        query: block.batch.proteins.record(query),
                        subject: chunk.first_record + record as u64,
                        title: subjects.records.titles.get(record).into(),
                        alignments,
                    });
                }
            }
        }
        let queries = Arc::clone(&block.batch.proteins.records);
        PartialHits { queries, hits, records_done: block.records_done }
    }
}

impl Kernel for Score {
    type Block = CandidateBlock;
    type Output = PartialHits;
    const NAME: &'static str = "align";

    fn block_bytes(&self) -> usize {
        self.block_bytes
    }

    fn compute(&self, block: CandidateBlock) -> Result<Step<Self>> {
        let scores =
            block.by_query().flat_map(|(query, run)| self.first_scores(&block, query, run));
        let scores = scores.collect();
        self.finish(block, scores)
    }
}

/// Counts the first candidates of a query, which stay on the CPU.
fn too_long(run: &[Candidate]) -> usize {
    run.partition_point(|c| c.length as usize > gpu::MAX_SUBJECT_LENGTH)
}

impl GpuKernel for Score {
    type Resources = Resources;
    type Packed = Result<gpu::Packed>;
    /// Holds the candidates' scores, where they are known. One that is too low to matter may be 0.
    type Partial = Vec<Option<i32>>;

    async fn prepare(&self, gpu: &Gpu) -> Result<Resources> {
        Resources::new(gpu, Recurrence::SmithWaterman, &self.settings.scoring).await
    }

    fn pack(&self, blocks: &[&CandidateBlock]) -> Self::Packed {
        let mut products = Vec::new();
        for block in blocks {
            products.extend(block.by_query().map(|(query, run)| {
                Product::new(
                    vec![(block.batch.masked.get(query), block.batch.queries[query].min_score)],
                    run[too_long(run)..].iter().map(|c| block.letters(c)).collect(),
                )
            }));
        }
        gpu::pack(&products, &SubjectCache::default())
    }

    async fn dispatch(
        &self,
        gpu: &Gpu,
        resources: &mut Resources,
        blocks: &[&CandidateBlock],
        packed: Self::Packed,
    ) -> Result<Vec<Self::Partial>> {
        let mut found = gpu::packed_scores(gpu, resources, packed?).await?.into_iter();
        let mut scores_of = |block: &&CandidateBlock| {
            let mut scores = Vec::new();
            for ((_, run), pairs) in block.by_query().zip(found.by_ref()) {
                let first = scores.len() + too_long(run);
                scores.resize(first, None);
                scores.resize(first - too_long(run) + run.len(), Some(0));
                pairs.iter().for_each(|p| scores[first + p.subject as usize] = Some(p.score));
            }
            scores
        };
        Ok(blocks.iter().map(&mut scores_of).collect())
    }

    fn finish(&self, block: CandidateBlock, scores: Self::Partial) -> Result<Step<Self>> {
        Ok(Step::Done(dispatch!(Level::new(), simd => self.align(simd, &block, &scores))))
    }
}
