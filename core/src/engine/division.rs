//! Divides a job into pieces that stand alone, for ranks, shards and checkpoints alike.
//!
//! An analysis names a span, such as a file's bytes, that may be cut anywhere. It computes each range
//! that it is given, writes to its output as usual, and sends the lead what has to be merged. In an
//! ordinary run the one piece is the whole span, and what is sent comes straight back.

use std::{collections::BTreeMap, mem, ops::Range};

use serde::{Serialize, de::DeserializeOwned};
use web_time::Instant;

use super::{
    Blocks, Engine, MOST_PIECES, Records, Shard, Team, pacer::Pacer, report::interned,
    shard::part_of,
};
use crate::{
    error::Result,
    io::scratch::{decode, encode},
};

/// What a note's last byte says that it is.
const FOR_THE_ANALYSIS: u8 = 0;
const FOR_THE_REPORT: u8 = 1;

/// A piece's records, its counts of work and its warnings.
type Account = (Records, BTreeMap<String, u64>, Vec<String>);

pub(crate) struct Division<'e> {
    engine: &'e Engine<'e>,
    /// `None` without a team, and within another division's piece.
    team: Option<&'e dyn Team>,
    span: Range<u64>,
    /// The steps that the team counts the span in. A stream's are its blocks.
    units: u64,
    is_stream: bool,
    pacer: Pacer,
    least_grain: u64,
    position: u64,
    piece: Option<Piece>,
    has_ended: bool,
}

struct Piece {
    units: Range<u64>,
    started: Instant,
    /// What the report held before. The piece's own must reach the lead as a note.
    set_aside: Option<(Records, BTreeMap<&'static str, u64>)>,
    warnings_before: usize,
}

/// Blocks that every process makes, of which each computes those that it has claimed.
pub(crate) struct Dealer<'a, Block> {
    source: Blocks<'a, Block>,
    dealt: u64,
    is_exhausted: bool,
}

impl<'h> Engine<'h> {
    /// Whether the job is done in pieces.
    pub fn is_divided(&self) -> bool {
        self.team.is_some() || self.is_shard()
    }

    pub fn is_shard(&self) -> bool {
        self.settings.shard != Shard::WHOLE
    }

    pub fn shard(&self) -> Shard {
        self.settings.shard
    }

    /// Whether this process gets what the pieces send. The others may stop after their last piece.
    pub fn leads(&self) -> bool {
        self.team.is_none_or(|team| team.rank() == 0)
    }

    /// What keeps the threads busy for long enough, where a block has this much.
    pub fn grain(&self, usual_block: usize) -> u64 {
        (self.scaled(usual_block) * if self.threads() == 1 { 1 } else { 8 * self.threads() }) as u64
    }

    /// `what` tells this division from any other. A piece shorter than `grain` is hardly worth its start.
    pub fn divide(&self, what: &str, span: Range<u64>, grain: u64) -> Result<Division<'_>> {
        let units = (span.end - span.start).clamp(1, MOST_PIECES);
        Division::new(self, what, span, Some(units), grain)
    }

    /// Divides a [`Dealer`]'s blocks of these numbers, which need not all exist.
    pub fn deal(&self, what: &str, numbers: Range<u64>) -> Result<Division<'_>> {
        Division::new(self, what, numbers, None, 8 * self.threads() as u64 - 7)
    }
}

impl<'e> Division<'e> {
    fn new(
        engine: &'e Engine<'e>,
        what: &str,
        span: Range<u64>,
        units: Option<u64>,
        grain: u64,
    ) -> Result<Self> {
        let team = engine.team.filter(|_| engine.piece_progress.get().is_none());
        let (ranks, is_timed) = team.map_or((1, false), |of| (of.ranks(), of.keeps_checkpoints()));
        let mut division = Self {
            engine,
            team,
            units: units.unwrap_or(span.end - span.start),
            is_stream: units.is_none(),
            pacer: Pacer::new(units, ranks as u64, 1, is_timed),
            position: team.map_or(Ok(0), |team| team.begin(&format!("{what} {span:?}")))?,
            span,
            least_grain: 1,
            piece: None,
            has_ended: false,
        };
        division.widen_grain(grain);
        division.least_grain = division.pacer.grain;
        if division.position > 0 {
            engine.note_once("Went on from the checkpoint");
        }
        engine.gate.set_open(true);
        Ok(division)
    }

    /// For when the pieces so far have shown what one costs to start.
    pub fn widen_grain(&mut self, grain: u64) {
        let length = (self.span.end - self.span.start).max(1);
        let units = u128::from(grain.min(length)) * u128::from(self.units) / u128::from(length);
        self.pacer.grain = self.least_grain.max(units as u64);
    }

    /// Hands in the last piece, and gives the next one's part of the span.
    pub fn next(&mut self) -> Result<Option<Range<u64>>> {
        let Some(team) = self.team else {
            return Ok((mem::replace(&mut self.position, 1) == 0).then(|| self.span.clone()));
        };
        self.close_piece(team)?;
        let (size, asked) = (self.pacer.size(self.position), Instant::now());
        let start = team.claim(size)?;
        self.engine.effort.borrow_mut().claiming_seconds += asked.elapsed().as_secs_f64();
        if start >= self.units {
            return Ok(None);
        }
        self.position = self.units.min(start + size);
        let mut report = self.engine.report();
        // All of a stream is read by the lead, which thus has its counts already.
        let set_aside = (!self.is_stream)
            .then(|| (mem::take(&mut report.records), mem::take(&mut report.counts)));
        let (units, warnings_before) = (start..self.position, report.warnings.len());
        let share = (!self.is_stream).then(|| start as f64 / self.units as f64);
        self.engine.piece_progress.set(Some(share));
        let range = part_of(&self.span, units.clone(), self.units);
        self.piece = Some(Piece { units, started: Instant::now(), set_aside, warnings_before });
        Ok(Some(range))
    }

    fn close_piece(&mut self, team: &dyn Team) -> Result<()> {
        let Some(Piece { units, started, set_aside, warnings_before }) = self.piece.take() else {
            return Ok(());
        };
        self.engine.piece_progress.set(None);
        self.pacer.observe(units.end - units.start, started.elapsed());
        let shares = [units.start, units.end].map(|unit| unit as f64 / self.units as f64);
        self.engine.effort.borrow_mut().count_piece(shares, started.elapsed(), self.is_stream);
        let mut report = self.engine.report();
        let (records, counts) = set_aside.map_or_else(Default::default, |(records, counts)| {
            (mem::replace(&mut report.records, records), mem::replace(&mut report.counts, counts))
        });
        keep(team, &(records, counts, &report.warnings[warnings_before..]), FOR_THE_REPORT)
    }

    /// Sends the lead a note of the open piece. Without a team it is given back, to be merged now.
    pub fn send<T: Serialize>(&self, note: T) -> Result<Option<T>> {
        match self.team {
            Some(team) => keep(team, &note, FOR_THE_ANALYSIS).map(|()| None),
            None => Ok(Some(note)),
        }
    }

    /// After the last piece: the next note that was not given back, in the order of the span. Every
    /// process must call this until it gives none.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        if let Some(team) = self.team {
            if !mem::replace(&mut self.has_ended, true) {
                self.close_piece(team)?;
                team.end()?;
            }
            while let Some(mut note) = team.next_note()? {
                self.engine.checkpoint().await?;
                if note.pop() == Some(FOR_THE_ANALYSIS) {
                    return decode(&note).map(Some);
                }
                self.add_to_report(decode(&note)?);
            }
        }
        // What follows is the footer.
        self.engine.gate.set_open(self.engine.shard().is_last());
        Ok(None)
    }

    fn add_to_report(&self, (records, counts, warnings): Account) {
        warnings.into_iter().for_each(|warning| self.engine.warn(warning));
        let mut report = self.engine.report();
        report.records.add(&records);
        counts.into_iter().for_each(|(name, count)| report.count(interned(name), count));
    }
}

fn keep(team: &dyn Team, note: &impl Serialize, kind: u8) -> Result<()> {
    let mut bytes = encode(note)?;
    bytes.push(kind);
    team.keep(&bytes)
}

impl<'a, Block: 'a> Dealer<'a, Block> {
    pub fn new(source: Blocks<'a, Block>) -> Self {
        Self { source, dealt: 0, is_exhausted: false }
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    /// The numbers must ascend from call to call.
    pub fn blocks(&mut self, numbers: Range<u64>) -> Blocks<'_, Block> {
        Blocks::new(async move |outlet| {
            while self.dealt < numbers.end {
                let Some(block) = self.source.next().await.transpose()? else {
                    self.is_exhausted = true;
                    break;
                };
                self.dealt += 1;
                if self.dealt > numbers.start {
                    outlet.send(block).await;
                }
            }
            Ok(())
        })
    }
}
