//! Finds the one alignment of a query with the reference.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use bytes::Bytes;
use fearless_simd::Level;

use crate::{
    engine::Engine,
    error::{Code, Error, Result},
    search::{
        database::{Database, Totals},
        nucleotide::{
            Scoring, Statistics,
            aligner::Aligner,
            bases,
            chaining::{self, Chain, Reach},
            kernel::peaks,
            packed::Packed,
            pair::{Pair, Point, Segment, diagonal},
            seeds::{
                shape::{LEAD, Shape},
                sites::Sites,
                table::{BYTES_PER_WORD, Table},
            },
            subjects::{self, Subjects},
            trace::Trace,
        },
    },
};

/// An unread stretch may be long, and says nothing against a chain.
const REACH: Reach = Reach { shift: 50_000, stretch: 50_000, stretch_cost: 20 };

/// A query whose best alignment is not this significant does not align.
const EVALUE: f64 = 1e-6;

const LEAST_GAIN: i32 = 10;

/// About how many places of each strand are sampled to choose between them.
const VOTERS: usize = 200;

/// Within a segment, one seed in this many positions is looked up, in case another copy fits better.
const COVERED_STEP: usize = 97;

/// Seeds with more places in the reference are left out. If that leaves no alignment, the first
/// [`MOST_COPIES`] places are used.
const FEW_COPIES: usize = 64;
const MOST_COPIES: usize = 1024;

/// The chains that are aligned: the best few, if they score nearly as much as the first.
const TRIED_CHAINS: usize = 4;

/// Up to this many cells, Smith-Waterman adds to the seeds.
const SMALL_CELLS: u64 = 1 << 20;

pub struct Reference {
    pub records: Subjects,
    pub scoring: Scoring,
    totals: Totals,
    table: Table,
}

pub struct Placement {
    /// The strand that aligns, as its only sequence.
    strand: Arc<Packed>,
    pub is_minus: bool,
    pub subject: usize,
    pub trace: Trace,
}

impl Reference {
    pub async fn new(engine: &Engine<'_>, database: &mut Database) -> Result<Self> {
        let totals = database.totals;
        let positions = totals.letters + 128 * totals.sequences;
        if positions >= 4_000_000_000 {
            let error = Error::new(Code::Memory, "the reference has over 4 G bases");
            return Err(error.remedy("Align to a part of it, or use `seqlark search`"));
        }
        let size = totals.letters.ilog(4) as u8;
        let stride = 1 << size.saturating_sub(11).min(3);
        let bytes = 2 * positions + totals.letters / stride as u64 * BYTES_PER_WORD;
        engine.check_resident(bytes, "the reference and its seeds", "Align to a part of it")?;
        let records = subjects::whole(engine, database).await?;
        let shape = Shape::spaced((size + 4).clamp(10, 16), [1, stride], 0);
        let table =
            Table::build(engine, Sites::new(Arc::clone(&records.packed), shape, stride, []))
                .await?;
        Ok(Self { records, scoring: Scoring::end_to_end(), totals, table })
    }

    pub fn memory(&self) -> u64 {
        self.table.memory() + self.records.packed.memory()
    }

    pub fn statistics(&self, query_length: usize) -> Statistics {
        Statistics::new(&self.scoring, query_length, &self.totals)
    }

    pub fn pair<'a>(&'a self, placement: &'a Placement) -> Pair<'a> {
        self.pair_of(&placement.strand, placement.subject)
    }

    fn pair_of<'a>(&'a self, strand: &'a Packed, subject: usize) -> Pair<'a> {
        Pair {
            query: strand.get(0),
            subject: self.records.packed.get(subject),
            scoring: &self.scoring,
        }
    }

    pub fn place(&self, aligner: &mut Aligner, letters: &Bytes) -> Option<Placement> {
        let cutoff = self.statistics(letters.len()).cutoff(EVALUE);
        let strands = self.likely_strands(letters);
        let is_small = letters.len() as u64 * self.totals.letters <= SMALL_CELLS;
        [FEW_COPIES, MOST_COPIES].into_iter().find_map(|most_copies| {
            let mut candidates = Vec::new();
            for (sites, is_minus) in &strands {
                let peaks =
                    if is_small { self.peaks(&sites.packed, cutoff) } else { BTreeMap::new() };
                let chains = self.chains(sites, most_copies, peaks).into_iter();
                candidates.extend(chains.map(|(subject, chain)| {
                    (chain, subject, *is_minus, Arc::clone(&sites.packed))
                }));
            }
            self.best(aligner, candidates).filter(|best| best.trace.score >= cutoff)
        })
    }

    /// Each with whether it is the minus strand. One is left out if a sample of seeds is plainly
    /// for the other.
    fn likely_strands(&self, letters: &Bytes) -> Vec<(Sites, bool)> {
        let strands =
            [letters.clone(), bases::reverse_complement(letters).collect()].map(|letters| {
                Sites::new(Arc::new(Packed::new(vec![letters])), self.table.sites.shape, 1, [])
            });
        let votes = strands.each_ref().map(|sites| {
            let sample = (0..letters.len()).step_by((letters.len() / VOTERS) | 1);
            sample.filter(|&at| self.seeds(sites, at, FEW_COPIES).next().is_some()).count()
        });
        let is_likely =
            |is_minus: bool| votes[usize::from(!is_minus)] < 32 + 8 * votes[usize::from(is_minus)];
        strands
            .into_iter()
            .zip([false, true])
            .filter(|&(_, is_minus)| is_likely(is_minus))
            .collect()
    }

    /// The records and points of the seeds at a place of the strand that pass the gapless test.
    fn seeds(
        &self,
        sites: &Sites,
        at: usize,
        most_copies: usize,
    ) -> impl Iterator<Item = (usize, Point)> {
        let word = sites.word_at(sites.packed.get(0).start + at);
        let places = word.map_or(&[][..], |word| self.table.positions(word));
        let is_used = places.len() <= most_copies || most_copies == MOST_COPIES;
        places.iter().take(if is_used { most_copies } else { 0 }).filter_map(move |&place| {
            let (subject, along) = self.records.packed.locate(place);
            let (subject, start) = (subject as usize, [at, along as usize]);
            let gain =
                sites.shape.gain(self.pair_of(&sites.packed, subject).window(start, LEAD))?;
            (gain >= LEAST_GAIN).then_some((subject, start))
        })
    }

    /// Among equals, the plus strand and the earlier record win.
    fn best(
        &self,
        aligner: &mut Aligner,
        mut candidates: Vec<(Chain, usize, bool, Arc<Packed>)>,
    ) -> Option<Placement> {
        candidates.sort_by_key(|(chain, ..)| Reverse(chain.score));
        let least = candidates.first()?.0.score / 4 * 3;
        let tried =
            candidates.into_iter().take(TRIED_CHAINS).filter(|(chain, ..)| chain.score >= least);
        let placements = tried.flat_map(|(chain, subject, is_minus, strand)| {
            let traces =
                aligner.align(&self.pair_of(&strand, subject), &chain, i32::MAX).into_iter();
            traces.map(move |trace| Placement {
                strand: Arc::clone(&strand),
                is_minus,
                subject,
                trace,
            })
        });
        placements.min_by_key(|p| (Reverse(p.trace.score), p.is_minus, p.subject, p.trace.start[1]))
    }

    /// The gapless ends of Smith-Waterman's alignments, by record.
    fn peaks(&self, strand: &Packed, least: i32) -> BTreeMap<usize, Vec<Segment>> {
        let of_record = |subject| {
            let pair = self.pair_of(strand, subject);
            let (ours, theirs) = (pair.query.letters, pair.subject.letters);
            let peaks =
                peaks::find(Level::new(), &self.scoring, ours, theirs, 0..theirs.len(), least);
            (subject, peaks.iter().map(|peak| pair.segment(peak.end.map(|at| at - 1), 1)).collect())
        };
        (0..self.records.packed.len()).map(of_record).collect()
    }

    /// Of the strand's seeds, and of the segments that are given.
    fn chains(
        &self,
        sites: &Sites,
        most_copies: usize,
        mut segments: BTreeMap<usize, Vec<Segment>>,
    ) -> Vec<(usize, Chain)> {
        // Where the last segment on each diagonal ends, and the last of all.
        let (mut ends, mut covered, mut at) = (BTreeMap::new(), 0, 0);
        while at < sites.packed.get(0).letters.len() {
            for (subject, start) in self.seeds(sites, at, most_copies) {
                let end = ends.entry((subject, diagonal(start))).or_insert(0);
                if at >= *end {
                    let segment = self.pair_of(&sites.packed, subject).segment(start, 1);
                    (*end, covered) = (segment.end()[0], covered.max(segment.end()[0]));
                    segments.entry(subject).or_default().push(segment);
                }
            }
            at = (at + COVERED_STEP).min(covered.saturating_sub(sites.shape.span())).max(at + 1);
        }
        let of_record = |(subject, segments)| {
            let best =
                chaining::chains(&self.scoring, REACH, segments).into_iter().take(TRIED_CHAINS);
            best.map(move |chain| (subject, chain))
        };
        segments.into_iter().flat_map(of_record).collect()
    }
}
