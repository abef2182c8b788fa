//! Combines neighbouring sites' p-values, and gives each site its false discovery rate.
//!
//! The correlations and the ranks each need all the sites, so the results wait in scratch space.
//! Only one number a site is held in memory.

mod bins;
mod fdr;
mod window;

use std::{ops::Range, sync::Arc};

pub use bins::Bins;
use fdr::{Fdr, PValues};
use window::{Moments, Score, Window};

use super::{
    MethylLayout,
    results::{Columns, Results},
};
use crate::{
    engine::{Blocks, Engine},
    error::Result,
    formats::{
        methylation::{Order, POSITION_BITS},
        number::as_printed,
    },
    io::{Encoding, Stash, scratch},
};

const BLOCK_SITES: usize = 1 << 15;
const BLOCK_BYTES: usize = 2 << 20;

/// Each block of results in scratch space, with the number of its sites that are kept.
type Pieces = Vec<(Range<u64>, u64)>;

/// All the results, with what gives their combined p-values and FDR.
pub struct Adjusted {
    results: Stash,
    pieces: Pieces,
    combined: Stash,
    fdr: Arc<Fdr>,
}

/// `file` is where the results came from.
pub async fn adjust(
    engine: &Engine<'_>,
    source: Blocks<'_, Results>,
    file: &str,
    bins: Bins,
    layout: MethylLayout,
) -> Result<Adjusted> {
    let (results, pieces, mut scores) = store(engine, source, file).await?;
    let kept = pieces.iter().map(|(_, kept)| kept).sum();

    let mut moments = vec![Moments::default(); bins.count()];
    let add = async |more: Vec<Moments>| {
        moments
            .as_flattened_mut()
            .iter_mut()
            .zip(more.as_flattened())
            .for_each(|(sum, m)| *sum += m);
        Ok(())
    };
    let source = windows(engine, "correlating", &mut scores, kept, bins);
    engine
        .stage("correlate", BLOCK_BYTES, source, move |window| Ok(window.moments(bins)))
        .for_each(add)
        .await?;

    let correlations = window::correlations(bins, &moments);
    let (mut combined, mut p_values) = (engine.scratch(), PValues::new());
    let keep = async |more: Vec<f64>| {
        p_values.extend(&more);
        combined.push(bytemuck::cast_slice(&more)).map(drop)
    };
    let source = windows(engine, "combining", &mut scores, kept, bins);
    let combine = move |window: Window| Ok(window.combine(bins, &correlations, layout));
    engine.drive(engine.stage("combine", BLOCK_BYTES, source, combine), keep).await?;
    drop(scores);
    let fdr = Arc::new(p_values.rank(engine).await?);
    Ok(Adjusted { results, pieces, combined: combined.finish()?, fdr })
}

/// Also stores the scores of the sites that are kept.
async fn store(
    engine: &Engine<'_>,
    source: Blocks<'_, Results>,
    file: &str,
) -> Result<(Stash, Pieces, Stash)> {
    let encode = |mut results: Results| {
        results.adjusted.clear();
        let mut scores = Vec::<Score>::new();
        for (contig, (_, rows)) in (0..).zip(results.sites.runs()) {
            for row in rows.filter(|&row| results.outcomes[row].is_kept()) {
                let place = contig << (POSITION_BITS + 1) | results.sites.positions[row] as i64;
                scores.push([place, window::score(results.outcomes[row].p)]);
            }
        }
        Ok((scratch::encode(&results)?, scores, results.count(), results.sites))
    };
    let (mut all_results, mut all_scores) = (engine.scratch(), engine.scratch());
    let (mut order, mut pieces, mut kept) = (Order::new(file, engine.budget()), Pieces::new(), 0);
    let mut stage = engine.stage("store", BLOCK_BYTES, source, encode);
    while let Some((bytes, mut scores, records, sites)) = stage.next().await? {
        // The numbers may wrap, since only differences count.
        let first_contig = (order.check(&sites)? << (POSITION_BITS + 1)) as i64;
        scores.iter_mut().for_each(|[place, _]| *place = place.wrapping_add(first_contig));
        all_scores.push(bytemuck::cast_slice(&scores))?;
        pieces.push((all_results.push(&bytes)?, scores.len() as u64));
        engine.report().records.add(&records);
        kept += scores.len() as u64;
        engine.check_resident(
            10 * kept + size_of_val(&pieces[..]) as u64,
            "the sites' p-values",
            "Keep fewer sites, as with --context or --min-coverage",
        )?;
    }
    Ok((all_results.finish()?, pieces, all_scores.finish()?))
}

fn windows<'e>(
    engine: &'e Engine<'e>,
    stage: &'static str,
    scores: &'e mut Stash,
    all: u64,
    bins: Bins,
) -> Blocks<'e, Window> {
    let (step, margin) = (engine.scaled(BLOCK_SITES), Order::SITES_A_POSITION * (bins.reach() + 1));
    Blocks::new(async move |outlet| {
        for start in (0..all).step_by(step) {
            engine.set_progress(stage, Some(start as f64 / all as f64));
            let end = all.min(start + step as u64);
            let (first, last) = (start.saturating_sub(margin), all.min(end + margin));
            let bytes = scores
                .read(first * size_of::<Score>() as u64..last * size_of::<Score>() as u64)
                .await?;
            let own = (start - first) as usize..(end - first) as usize;
            outlet.send(Window { scores: bytemuck::pod_collect_to_vec(&bytes), own }).await;
        }
        Ok(())
    })
}

impl Adjusted {
    /// Passes on each block of results, with its text if `print` asks for that.
    pub async fn for_each(
        self,
        engine: &Engine<'_>,
        print: Option<(Columns, Encoding)>,
        consume: impl AsyncFnMut((Results, Vec<u8>)) -> Result<()>,
    ) -> Result<()> {
        let Self { mut results, pieces, mut combined, fdr } = self;
        let stored = Blocks::new(async |outlet| {
            let (mut start, all) = (0, pieces.len() as f64);
            for (done, (piece, kept)) in pieces.into_iter().enumerate() {
                engine.set_progress("writing", Some(done as f64 / all));
                let end = start + kept * size_of::<f64>() as u64;
                outlet.send([results.read(piece).await?, combined.read(start..end).await?]).await;
                start = end;
            }
            Ok(())
        });
        let finish = move |[results, combined]: [Vec<u8>; 2]| {
            let mut results: Results = scratch::decode(&results)?;
            let mut combined = bytemuck::pod_collect_to_vec::<_, f64>(&combined).into_iter();
            for outcome in &results.outcomes {
                let p = outcome.is_kept().then(|| combined.next()).flatten();
                results.adjusted.push(p.map_or([outcome.p; 2], |p| [p, fdr.of(p)]));
            }
            let text = print.map(|(columns, encoding)| encoding.encode(columns.print(&results)));
            Ok((results, text.unwrap_or_default()))
        };
        engine.stage("print", BLOCK_BYTES, stored, finish).for_each(consume).await
    }
}

/// Rounds the p-values as a file would, so that one run gives what the single steps give.
pub fn round(results: &mut Results) {
    let mut text = Vec::new();
    for outcome in results.outcomes.iter_mut().filter(|outcome| outcome.is_kept()) {
        outcome.p = as_printed(outcome.p, &mut text);
    }
}
