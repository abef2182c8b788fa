//! A sample's calls, contig by contig: from its file, or back from scratch space.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    ops::Range,
};

use super::spill::SpillIndex;
use crate::{
    engine::{Blocks, Engine, Function, Records, Stage},
    error::Result,
    formats::{
        contigs::Contigs,
        lines::{LineFile, Text},
        methylation::{Call, Calls, Order, SampleFormat},
    },
    io::{Scratch, Stash, scratch},
};

/// The text of all files that is parsed at a time.
const TEXT_BYTES: usize = 1 << 20;
/// What the calls take at worst, which is with a new contig on every line.
const PARSED_BYTES_A_BYTE: usize = 8;

/// Where a contig's calls lie in scratch space.
pub type Pieces = VecDeque<Range<u64>>;

pub enum Feed<'f, 'e> {
    Live(&'f mut Live<'e>),
    Spilled(Pieces),
}

pub struct Live<'e> {
    parsed: Stage<'e, Function<Text, Calls>>,
    order: Order,
    ready: VecDeque<(Vec<u8>, Vec<Call>)>,
    lines: &'e RefCell<Records>,
}

impl Feed<'_, '_> {
    /// The contig's next calls.
    pub async fn more(&mut self, contig: &[u8], stash: &mut Stash) -> Result<Option<Vec<Call>>> {
        match self {
            Self::Live(live) => {
                let is_next = live.contig().await? == Some(contig);
                Ok(live.ready.pop_front_if(|_| is_next).map(|(_, calls)| calls))
            }
            Self::Spilled(pieces) => match pieces.pop_front() {
                Some(piece) => scratch::decode(&stash.read(piece).await?).map(Some),
                None => Ok(None),
            },
        }
    }
}

impl<'e> Live<'e> {
    /// It is one of `files`, which share `lines` and `progress`.
    pub fn new(
        engine: &'e Engine<'e>,
        mut file: LineFile,
        format: SampleFormat,
        order: Order,
        files: usize,
        lines: &'e RefCell<Records>,
        progress: &'e Cell<f64>,
    ) -> Self {
        let (name, bytes) = (file.name().to_owned(), (TEXT_BYTES / files).max(1 << 14));
        let texts = Blocks::new(async move |outlet| {
            let mut before = 0.0;
            while let Some(text) = file.next(engine.scaled(bytes)).await? {
                let fraction = file.fraction_read();
                progress.update(|all| all + (fraction.unwrap_or(0.0) - before) / files as f64);
                before = fraction.unwrap_or(0.0);
                engine.set_progress("reading samples", fraction.map(|_| progress.get()));
                outlet.send(text).await;
            }
            Ok(())
        });
        let block_bytes = PARSED_BYTES_A_BYTE * bytes * files;
        let parsed =
            engine.stage("samples", block_bytes, texts, move |text| format.parse(&text, &name));
        Self { parsed, order, ready: VecDeque::new(), lines }
    }

    /// That of the next calls.
    pub async fn contig(&mut self) -> Result<Option<&[u8]>> {
        while self.ready.is_empty()
            && let Some(calls) = self.parsed.next().await?
        {
            calls.check(&mut self.order)?;
            let mut lines = self.lines.borrow_mut();
            lines.count(0, calls.without_reads, "without reads");
            lines.count(0, calls.other_modifications, "of another modification");
            self.ready.extend(calls.contigs);
        }
        Ok(self.ready.front().map(|(contig, _)| &contig[..]))
    }

    /// Stores the rest of the file.
    pub async fn spill(
        mut self,
        scratch: &mut Scratch<'_>,
        contigs: &RefCell<Contigs>,
        index: &mut SpillIndex,
    ) -> Result<()> {
        while self.contig().await?.is_some() {
            for (contig, calls) in self.ready.drain(..) {
                let number = contigs.borrow_mut().number(&contig)?;
                index.push(number, scratch.push(&scratch::encode(&calls)?)?)?;
            }
        }
        index.end_sample();
        Ok(())
    }
}
