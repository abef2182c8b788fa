//! Where a sweep's blocks come from, piece by piece.
//!
//! | Job | A piece | What a process reads |
//! |---|---|---|
//! | One task of many windows | The rows in a range of the file | That range, and one window past it |
//! | Several tasks, with an index | Some of the tasks | Their regions |
//! | Any other, and any with a heat map | Some of the blocks | All of the input |

use std::{collections::HashSet, ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    block::Block,
    panel::{Omissions, Panel},
    plan::{Casting, Planner, Task},
    shards::{self, Shards},
    sweep::Feed,
    window::{self, Window},
};
use crate::{
    engine::{Blocks, Dealer, Division, Engine, part_of},
    error::Result,
};

/// A range should hold this many windows, since it reads one more.
const WINDOWS_A_RANGE: u64 = 8;

/// An input of fewer would be read more often in ranges than whole.
const LEAST_WINDOWS: usize = 32;

/// What a job needs of its pieces.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// Rows and columns are numbered across all the input, as the heat map has them.
    pub has_heat_map: bool,
    pub shards: Shards,
}

pub enum Supply<'a> {
    Dealt(Dealer<'a, Block>),
    Read(Box<Reading<'a>>),
}

pub struct Reading<'a> {
    planner: Planner<'a>,
    panel: &'a mut Panel,
    tasks: &'a [Task],
    /// Where the file's span ends, if the pieces are ranges of it.
    end: Option<u64>,
    /// Of the last piece.
    seam: Option<Seam>,
    grain: Option<u64>,
}

/// What only the lead can judge of the pieces that were read apart.
#[derive(Default, Serialize, Deserialize)]
pub struct Seam {
    pub contigs: Vec<Arc<str>>,
    pub omissions: Omissions,
}

#[derive(Default)]
pub struct Seams {
    contigs: HashSet<Arc<str>>,
    last: Option<Arc<str>>,
    pub omissions: Omissions,
}

impl<'a> Supply<'a> {
    pub async fn new<'f: 'a>(
        mut planner: Planner<'a>,
        panel: &'a mut Panel,
        feed: Feed<'f>,
        needs: Needs,
    ) -> Result<(Self, Division<'a>)> {
        let (engine, mut numbers) = (planner.engine, 0..u64::MAX);
        if engine.is_divided() {
            shards::refuse_stream(panel)?;
        }
        if let (&Feed::Tasks(tasks), true) = (&feed, engine.is_divided() && !needs.has_heat_map) {
            let has_regions = tasks.iter().any(|task| !task.regions().is_empty());
            let is_indexed = has_regions && panel.file.use_index(engine).await?;
            let cut = match tasks {
                [task @ Task::Within(_)] if planner.window != Window::All => {
                    let (span, grain) = panel.file.divide(engine, task.regions()).await?;
                    let can_deal = !engine.is_shard() || needs.shards == Shards::Anywhere;
                    if can_deal && has_few_windows(engine, panel, &span, planner.window).await? {
                        None
                    } else {
                        let own = shards::range(engine, panel, &span, needs.shards).await?;
                        Some((engine.divide("variants", own, grain)?, Some(span.end)))
                    }
                }
                [_, _, ..] if is_indexed => {
                    let own = engine.shard().of(&(0..tasks.len() as u64));
                    Some((engine.divide("tasks", own, 1)?, None))
                }
                _ => None,
            };
            if let Some((division, end)) = cut {
                let reading = Reading { planner, panel, tasks, end, seam: None, grain: None };
                return Ok((Self::Read(Box::new(reading)), division));
            }
            if engine.is_shard() {
                numbers = shards::blocks(&mut planner, panel, tasks).await?;
            }
        }
        let dealer = Dealer::new(plan(planner, panel, feed));
        Ok((Self::Dealt(dealer), engine.deal("pairs", numbers)?))
    }

    pub fn claim(&mut self, division: &mut Division<'_>) -> Result<Option<Range<u64>>> {
        match self {
            Self::Dealt(dealer) if dealer.is_exhausted() => return Ok(None),
            Self::Dealt(_) => {}
            Self::Read(of) => of.grain.take().into_iter().for_each(|g| division.widen_grain(g)),
        }
        division.next()
    }

    pub fn blocks(&mut self, range: Range<u64>) -> Blocks<'_, Block> {
        let reading = match self {
            Self::Dealt(dealer) => return dealer.blocks(range),
            Self::Read(reading) => &mut **reading,
        };
        let Reading { planner, panel, tasks, end, seam, grain } = reading;
        Blocks::new(async move |outlet| {
            let mut found = Seam::default();
            if let Some(end) = *end {
                let (length, ranges) = (range.end - range.start, [range.clone(), range.end..end]);
                let overlap =
                    planner.run_range(panel, &tasks[0], ranges, &mut found, outlet).await?;
                *grain = Some((length as f64 * overlap * WINDOWS_A_RANGE as f64) as u64);
            } else {
                let places = range.start as usize..range.end as usize;
                planner.run_some(panel, tasks, places, None, &outlet).await?;
            }
            found.omissions = std::mem::take(&mut panel.omissions);
            *seam = Some(found);
            Ok(())
        })
    }

    /// Of the piece whose blocks have all been given.
    pub fn take_seam(&mut self) -> Option<Seam> {
        if let Self::Read(reading) = self { reading.seam.take() } else { None }
    }
}

/// Not generic, so that the readers are compiled once for all jobs.
#[inline(never)]
fn plan<'a, 'f: 'a>(
    planner: Planner<'a>,
    panel: &'a mut Panel,
    feed: Feed<'f>,
) -> Blocks<'a, Block> {
    Blocks::new(async move |outlet| {
        let (tasks, casting) = match feed {
            Feed::Tasks(tasks) => (tasks, None),
            Feed::Cast(task, casting) => {
                (std::slice::from_ref(task), Some(casting as Box<Casting<'a>>))
            }
            Feed::Square(entries) => return planner.run_square(entries, outlet).await,
        };
        Planner { casting, ..planner }.run(panel, tasks, outlet).await
    })
}

/// Judged at three places, and with a centimorgan taken for a megabase.
async fn has_few_windows(
    engine: &Engine<'_>,
    panel: &mut Panel,
    span: &Range<u64>,
    window: Window,
) -> Result<bool> {
    let (bases, windows) = match (window, engine.scaled(LEAST_WINDOWS).min(LEAST_WINDOWS) as u64) {
        (Window::Bases(bases), windows @ 4..) => (bases, windows),
        (Window::Centimorgans(length), windows @ 4..) => ((length * 1e6) as u64, windows),
        _ => return Ok(false),
    };
    let mut within = 0;
    for step in [1, 2, 3].map(|quarter| quarter * windows / 4 - 1) {
        let Range { start, end } = part_of(span, step..step + 1, windows);
        let first = panel.file.record_after(engine, start..span.end).await?;
        let both = first.zip(panel.file.record_after(engine, end..span.end).await?);
        within += u32::from(both.is_some_and(|(a, b)| a.0 == b.0 && b.1.abs_diff(a.1) < bases));
    }
    Ok(within >= 2)
}

impl Seams {
    pub fn add(&mut self, seam: Seam) -> Result<()> {
        for contig in seam.contigs {
            let is_new = self.last.replace(Arc::clone(&contig)).is_none_or(|last| last != contig);
            if is_new && !self.contigs.insert(Arc::clone(&contig)) {
                return Err(window::repeated(&contig));
            }
        }
        self.omissions.add(seam.omissions);
        Ok(())
    }
}
