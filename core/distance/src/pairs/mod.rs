//! Computes the distances of all pairs of genomes from one sort of their sequences' rotations.
//!
//! A *row* is a sorted rotation, and its *colour* is its genome's number.
//! Leaving out the other colours gives a pair's own order.

mod colours;
mod edges;
pub mod gpu;
pub mod simd;
mod span;

pub use colours::{ColouredRow, PairScorer, pair_number, pairs};
use fearless_simd::Level;
use seqlark_engine::{
    Blocks, Budget, Engine, GpuKernel, Kernel, SharedSort, Step,
    error::{Error, Result},
    gpu::{Gpu, Pipeline},
};
use serde::{Deserialize, Serialize};
use span::Span;

use super::{
    SortMeasure,
    sort::{Depth, Order, Row, Word, boxed},
};

/// A slab's output grows with the square of the colours, so it needs enough rows to pay for that.
const MIN_ROWS_PER_COLOUR: usize = 256;
/// This is the k-mer length L of a pair with 2^32 rows.
const MAX_KMER_LENGTH: usize = 19;

/// Holds the integers from which a pair's distance follows.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum PairCounts {
    /// The integer of rho or delta, and the number of rows that it is divided by.
    Count { value: u32, rows: u32 },
    /// The k-mers that both have, the smaller of their numbers of distinct k-mers, and k.
    Words { shared: u32, fewer: u32, length: u8 },
}

struct Slab {
    rows: Vec<ColouredRow>,
    repeats: Vec<Repeats>,
}

/// For kmer, this counts a colour's rows by the number of letters that they share with its previous
/// row.
type Repeats = [u32; MAX_KMER_LENGTH + 1];

/// Holds the sums over consecutive slabs.
#[derive(Serialize, Deserialize)]
struct Sums {
    spans: Vec<Span>,
    repeats: Vec<Repeats>,
}

/// Returns the most genomes that one sort can take.
pub fn max_colours(budget: &Budget) -> usize {
    (2 * budget.max_block_bytes() / size_of::<Span>()).isqrt()
}

/// Returns the counts of all [`pairs`] of two or more colours. Each word comes with its colour, in
/// the order that breaks ties between words of one length.
pub async fn compare(
    engine: &Engine<'_>,
    mut words: Vec<(u16, Word)>,
    bits: usize,
    measure: SortMeasure,
) -> Result<impl Iterator<Item = PairCounts>> {
    words.shared_sort_by_key(|(_, word)| word.len());
    let (colour_of, words): (Vec<_>, Vec<_>) = words.into_iter().unzip();
    let colours = colour_of.iter().max().map_or(0, |&last| usize::from(last) + 1);
    let mut scorer = PairScorer { measure, rows: vec![0; colours] };
    for (&colour, word) in colour_of.iter().zip(&words) {
        scorer.rows[usize::from(colour)] += word.len() as u32;
    }
    let depth = if measure == SortMeasure::Kmer { Depth::Prefixes } else { Depth::Whole };
    let mut order = boxed(Order::new(engine, words, bits, depth));
    if engine.may_divide_data() {
        order = boxed(engine.as_own_share(order));
    }
    let order = order.await?;
    let process = move |_, rows: &[Row]| match depth {
        Depth::Whole => with_letters(rows, &colour_of, colours),
        Depth::Prefixes => with_shared_letters(rows, &colour_of, colours, bits),
    };
    let slab_rows =
        order.slab_rows(&engine.budget, engine.budget.scaled(MIN_ROWS_PER_COLOUR * colours));
    let score = async |rows| {
        let mut sums = Sums::new(colours);
        let slabs = Blocks::new(async |sender| {
            let send = async |slab: Slab| {
                add_repeats(&mut sums.repeats, &slab.repeats);
                sender.send(slab.rows).await;
                Ok(())
            };
            order.list(engine, rows, slab_rows, process.clone(), send).await
        });
        let join = async |spans: Vec<Span>| {
            append_spans(&mut sums.spans, &spans, measure);
            Ok(())
        };
        engine.run(scorer.clone(), slabs, join).await?;
        Ok::<_, Error>(sums)
    };
    let mut whole = None::<Sums>;
    let add = |more: Sums| {
        match &mut whole {
            Some(whole) => {
                append_spans(&mut whole.spans, &more.spans, measure);
                add_repeats(&mut whole.repeats, &more.repeats);
            }
            None => whole = Some(more),
        }
        Ok(())
    };
    if order.is_divided() {
        engine.gather_in_turn(boxed(engine.as_own_share(score(0..order.rows()))).await?, add)?;
    } else {
        let grain = (slab_rows * (4 * engine.threads() - 3)) as u64;
        let partitioning = engine.partition("rows", &(0..order.rows()), grain);
        let partial_sums = engine.map(partitioning, async |partition| {
            partition.emit(score(partition.range.clone()).await?).await
        });
        partial_sums.reduce(add).await?;
    }
    let Sums { spans: totals, repeats } = whole.unwrap_or_else(|| Sums::new(colours));
    Ok(pairs(colours).zip(totals).map(move |(pair, Span { score, .. })| {
        let rows = scorer.rows[pair[0]] + scorer.rows[pair[1]];
        match measure {
            SortMeasure::Rho => PairCounts::Count { value: rows - 2 * score, rows },
            SortMeasure::Delta => PairCounts::Count { value: rows - score - 1, rows },
            SortMeasure::Kmer => {
                let length = scorer.word_length(pair);
                let [low, high] = pair.map(|colour| repeats[colour][..length.into()].iter().sum());
                PairCounts::Words { shared: score, fewer: u32::min(low, high), length }
            }
        }
    }))
}

impl Sums {
    fn new(colours: usize) -> Self {
        let spans = vec![Span::default(); pair_number([0, colours])];
        Self { spans, repeats: vec![[0; MAX_KMER_LENGTH + 1]; colours] }
    }
}

fn append_spans(totals: &mut [Span], next: &[Span], measure: SortMeasure) {
    totals.iter_mut().zip(next).for_each(|(total, span)| total.append(span, measure));
}

fn add_repeats(sums: &mut [Repeats], more: &[Repeats]) {
    sums.as_flattened_mut()
        .iter_mut()
        .zip(more.as_flattened())
        .for_each(|(sum, more)| *sum += more);
}

fn with_letters(rows: &[Row], colour_of: &[u16], colours: usize) -> Slab {
    let mut last_letters = vec![0; colours];
    let coloured = |row: &Row| {
        let (colour, mark) = (colour_of[row.word()], row.last_letter());
        let own_mark = std::mem::replace(&mut last_letters[usize::from(colour)], mark);
        ColouredRow { colour, mark, own_mark }
    };
    Slab { rows: rows.iter().map(coloured).collect(), repeats: Vec::new() }
}

fn with_shared_letters(rows: &[Row], colour_of: &[u16], colours: usize, bits: usize) -> Slab {
    let letters_in: Vec<_> =
        (0..=96).map(|shared| (shared / bits).min(MAX_KMER_LENGTH) as u8).collect();
    let (mut previous, mut own_previous) = (None, vec![None; colours]);
    let mut repeats = vec![[0; MAX_KMER_LENGTH + 1]; colours];
    let coloured = |&row: &Row| {
        let colour = colour_of[row.word()];
        let [mark, own_mark] =
            [&mut previous, &mut own_previous[usize::from(colour)]].map(|last| {
                last.replace(row).map_or(0, |last| letters_in[row.shared_bits(last) as usize])
            });
        repeats[usize::from(colour)][usize::from(own_mark)] += 1;
        ColouredRow { colour, mark, own_mark }
    };
    Slab { rows: rows.iter().map(coloured).collect(), repeats }
}

impl Kernel for PairScorer {
    type Block = Vec<ColouredRow>;
    type Output = Vec<Span>;
    const NAME: &'static str = "pairs";

    fn block_bytes(&self) -> usize {
        let rows: usize = self.rows.iter().map(|&rows| rows as usize).sum();
        rows / 16 + pair_number([0, self.colours()]) * size_of::<Span>()
    }

    fn compute(&self, rows: Vec<ColouredRow>) -> Result<Step<Self>> {
        Ok(Step::Done(simd::spans(Level::new(), self, &rows)))
    }
}

impl GpuKernel for PairScorer {
    type Resources = Pipeline;
    type Packed = ();
    type Partial = Vec<Span>;
    const IS_AUTOMATIC: bool = false;

    async fn prepare(&self, gpu: &Gpu) -> Result<Pipeline> {
        gpu::pipeline(gpu).await
    }

    fn pack(&self, _: &[&Self::Block]) {}

    async fn dispatch(
        &self,
        gpu: &Gpu,
        pipeline: &mut Pipeline,
        slabs: &[&Vec<ColouredRow>],
        (): (),
    ) -> Result<Vec<Vec<Span>>> {
        let mut spans = Vec::new();
        for rows in slabs {
            spans.push(gpu::spans(gpu, pipeline, self, rows).await?);
        }
        Ok(spans)
    }

    fn finish(&self, _: Vec<ColouredRow>, spans: Vec<Span>) -> Result<Step<Self>> {
        Ok(Step::Done(spans))
    }
}
