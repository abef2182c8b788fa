//! Finds the one alignment of a query with the reference.

use std::{cmp::Reverse, collections::BTreeMap, ops::Range, sync::Arc};

use bytes::Bytes;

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
            packed::Packed,
            pair::{Pair, Point, diagonal},
            seeds::{
                shape::{LEAD, Shape},
                sites::Sites,
                table::{BYTES_PER_WORD, Table},
            },
            subjects::{self, Subjects},
            trace::Trace,
            unrelated,
        },
        rivals::Rival,
    },
};

/// An unread stretch may be long, and says nothing against a chain.
const REACH: Reach = Reach { shift: 1 << 28, stretch: 1 << 28, stretch_cost: 20 };

/// A query whose best alignment is not this significant does not align.
const EVALUE: f64 = 1e-6;

const LEAST_GAIN: i32 = 10;

/// About how many places of each strand are sampled to choose between them.
const VOTERS: usize = 200;

/// Within a segment, one seed in this many positions is looked up, in case another copy fits as
/// well. A short query has a shorter step, so that it gets about [`COVERED_LOOK_UPS`].
const COVERED_STEP: usize = 97;
const COVERED_LOOK_UPS: usize = 64;

/// Seeds with more places in the reference are left out. If that leaves no alignment, the first
/// [`MOST_COPIES`] places are used.
const FEW_COPIES: usize = 64;
const MOST_COPIES: usize = 1024;

/// A query of up to this length may lie wholly in a repeat, where its rare seeds are those with errors.
const MAX_READ: usize = 2000;

/// The chains that are aligned: the best few, if they score nearly as much as the first.
const TRIED_CHAINS: usize = 4;
/// A chain this far below the first is always near enough, since it may lower the mapping quality.
const NEAR_SCORE: i32 = 100;

/// Up to this many cells, a query that its seeds do not align closely gets full dynamic programming.
const SMALL_CELLS: u64 = 1 << 22;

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
    /// Its score with the bonus for each end that it reaches.
    merit: i32,
    /// The most merit that its bases may have at another place.
    rival_merit: i32,
}

impl Placement {
    /// The best is the least. Among equals, the plus strand and the earlier place win.
    fn rank(&self) -> impl Ord + use<> {
        (Reverse(self.merit), self.is_minus, self.subject, self.trace.start[1])
    }

    fn best(mut placements: Vec<Self>) -> Option<Self> {
        placements.sort_by_key(Self::rank);
        let mut placements = placements.into_iter();
        let best = placements.next()?;
        let is_elsewhere = |other: &Self| {
            (other.is_minus, other.subject) != (best.is_minus, best.subject)
                || (0..2).all(|end| other.ends()[end] != best.ends()[end])
        };
        let merit_elsewhere = |other: Self| {
            let is_rival =
                is_elsewhere(&other) && Rival::compete(&best.covered(), &other.covered());
            if is_rival { other.merit } else { other.rival_merit }
        };
        let rival_merit = placements.map(merit_elsewhere).fold(best.rival_merit, i32::max);
        Some(Self { rival_merit, ..best })
    }

    /// The score that is as far below this one's as its best rival is.
    pub fn runner_up(&self) -> i32 {
        self.trace.score - (self.merit - self.rival_merit)
    }

    /// The bases of the query, as it is written, that align.
    fn covered(&self) -> Range<u32> {
        let ([ours, _], length) = (self.trace.ranges(), self.strand.get(0).letters.len());
        let (start, end) = if self.is_minus {
            (length - ours.end, length - ours.start)
        } else {
            (ours.start, ours.end)
        };
        start as u32..end as u32
    }

    /// In the subject.
    fn ends(&self) -> [usize; 2] {
        [self.trace.start[1], self.trace.ranges()[1].end]
    }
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
        let shape = Shape::spaced((size + 4).clamp(10, 16), stride, 0);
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

    fn placement(
        &self,
        strand: &Arc<Packed>,
        is_minus: bool,
        subject: usize,
        trace: Trace,
    ) -> Placement {
        let (Pair { query, subject: record, .. }, [ours, theirs]) =
            (self.pair_of(strand, subject), trace.ranges());
        let reached = [
            ours.start == 0 || theirs.start == 0,
            ours.end == query.letters.len() || theirs.end == record.letters.len(),
        ];
        let merit =
            trace.score + self.scoring.end_bonus * reached.map(i32::from).iter().sum::<i32>();
        Placement { strand: Arc::clone(strand), is_minus, subject, trace, merit, rival_merit: 0 }
    }

    pub fn place(&self, aligner: &mut Aligner, letters: &Bytes) -> Option<Placement> {
        let cutoff = self.statistics(letters.len()).cutoff(EVALUE);
        let strands = self.likely_strands(letters);
        let is_in_repeat = |copies: usize| {
            letters.len() <= MAX_READ && strands.iter().any(|of| self.is_repetitive(&of.0, copies))
        };
        let limits = &[FEW_COPIES, MOST_COPIES][usize::from(is_in_repeat(FEW_COPIES))..];
        let has_unseen_copies = limits.len() == 1 && is_in_repeat(MOST_COPIES);
        let mut best = self.search(aligner, strands, limits, cutoff)?;
        // An alignment that is not significant would not have been seen either.
        let unseen = if has_unseen_copies { best.merit } else { cutoff - 1 };
        best.rival_merit = best.rival_merit.max(unseen);
        let mut pieces = best.trace.pieces(&self.pair(&best));
        let revised =
            aligner.in_register(&self.pair(&best), &pieces, i32::MAX).into_iter().flatten();
        if let Some(trace) = revised.max_by_key(|trace| trace.score) {
            // It may score less for having fewer differences, which brings no rival nearer.
            let new = self.placement(&best.strand, best.is_minus, best.subject, trace);
            best = Placement {
                rival_merit: best.rival_merit + (new.merit - best.merit).min(0),
                ..new
            };
            pieces = best.trace.pieces(&self.pair(&best));
        }
        if let Some(path) = unrelated::without_false_substitutions(&self.pair(&best), &pieces) {
            best.trace.path = path;
        }
        Some(best)
    }

    /// Whether over a third of a sample of the strand's seeds have more places than this.
    fn is_repetitive(&self, sites: &Sites, copies: usize) -> bool {
        let strand = sites.packed.get(0);
        let sample = (0..strand.letters.len()).step_by(strand.letters.len() / 32 + 1);
        let words = sample.filter_map(|at| sites.word_at(strand.start + at));
        3 * words.clone().filter(|&word| self.table.positions(word).len() > copies).count()
            > words.count()
    }

    /// Tries each limit on a seed's places until one gives a significant alignment.
    fn search(
        &self,
        aligner: &mut Aligner,
        strands: Vec<(Sites, bool)>,
        limits: &[usize],
        cutoff: i32,
    ) -> Option<Placement> {
        let length = strands.first()?.0.packed.get(0).letters.len();
        let seeded = limits.iter().find_map(|&most_copies| {
            let candidates = strands.iter().flat_map(|(sites, is_minus)| {
                let chains = self.chains(sites, most_copies).into_iter();
                chains
                    .map(|(subject, chain)| (chain, subject, *is_minus, Arc::clone(&sites.packed)))
            });
            self.best(aligner, candidates.collect()).filter(|best| best.trace.score >= cutoff)
        });
        let perfect = length as i32 * self.scoring.reward;
        let is_sure = seeded.as_ref().is_some_and(|Placement { trace, .. }| {
            trace.score >= perfect - perfect / 8 && trace.ranges()[0].len() == length
        });
        if is_sure || (length as u64 + 64) * self.records.packed.positions() as u64 > SMALL_CELLS {
            return seeded;
        }
        let mut placements = Vec::new();
        for (Sites { packed: strand, .. }, is_minus) in strands {
            for subject in 0..self.records.packed.len() {
                let trace = aligner.anywhere(&self.pair_of(&strand, subject));
                placements.push(self.placement(&strand, is_minus, subject, trace));
            }
        }
        placements.extend(seeded);
        Placement::best(placements).filter(|best| best.trace.score >= cutoff)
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

    fn best(
        &self,
        aligner: &mut Aligner,
        mut candidates: Vec<(Chain, usize, bool, Arc<Packed>)>,
    ) -> Option<Placement> {
        candidates.sort_by_key(|(chain, ..)| Reverse(chain.score));
        let first = candidates.first()?.0.score;
        let least = first - (first / 4).max(NEAR_SCORE);
        let tried =
            candidates.into_iter().take(TRIED_CHAINS).filter(|(chain, ..)| chain.score >= least);
        let placements = tried.flat_map(|(chain, subject, is_minus, strand)| {
            let traces =
                aligner.align(&self.pair_of(&strand, subject), &chain, i32::MAX).into_iter();
            traces.map(move |trace| self.placement(&strand, is_minus, subject, trace))
        });
        Placement::best(placements.collect())
    }

    /// The best of each record.
    fn chains(&self, sites: &Sites, most_copies: usize) -> Vec<(usize, Chain)> {
        let mut segments = BTreeMap::<_, Vec<_>>::new();
        // Where the last segment on each diagonal ends, and the last of all.
        let (mut ends, mut covered, mut at) = (BTreeMap::new(), 0, 0);
        let length = sites.packed.get(0).letters.len();
        // An odd step meets every phase of the reference's stride.
        let step = ((length / COVERED_LOOK_UPS) | 1).min(COVERED_STEP);
        while at < length {
            for (subject, start) in self.seeds(sites, at, most_copies) {
                let end = ends.entry((subject, diagonal(start))).or_insert(0);
                if at >= *end {
                    let segment = self.pair_of(&sites.packed, subject).segment(start, 1);
                    (*end, covered) = (segment.end()[0], covered.max(segment.end()[0]));
                    segments.entry(subject).or_default().push(segment);
                }
            }
            at = (at + step).min(covered.saturating_sub(sites.shape.span())).max(at + 1);
        }
        let of_record = |(subject, segments)| {
            let best =
                chaining::chains(&self.scoring, REACH, segments).into_iter().take(TRIED_CHAINS);
            best.map(move |chain| (subject, chain))
        };
        segments.into_iter().flat_map(of_record).collect()
    }
}
