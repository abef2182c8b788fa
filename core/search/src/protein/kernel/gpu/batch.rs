//! Cuts a load's tasks into batches that fit the scratch memory, and batches into rounds.

use std::{cmp::Reverse, iter};

use seqlark_shaders::protein_strips::{LANES, STRIP_ROWS, Task, WORD_LETTERS};

use super::load::Load;

/// Longer subjects would hold up their whole workgroup, so callers keep them on the CPU.
pub const MAX_SUBJECT_LENGTH: usize = 8192;

/// These limits decide where work is cut. No result depends on them.
#[derive(Clone, Copy)]
pub struct Limits {
    /// A load has at most this many 32-bit words.
    pub load_words: usize,
    /// A batch has at most this many tasks.
    pub tasks: usize,
    /// A batch's scratch memory holds this many edges.
    pub edges: usize,
    /// A dispatch has about this many cells, including those of idle lanes.
    pub cells: u64,
    /// This many pairs are scored between two read-backs.
    pub pairs: u64,
}

/// Work is counted in steps, which are turns of a shader's loops. Most take a word in every lane.
const STEP_CELLS: u64 = (STRIP_ROWS * WORD_LETTERS * LANES) as u64;

/// A strip takes this many steps besides its words, mostly to stage its profile.
const STRIP_STEPS: u32 = 8;

/// An invocation takes at most this many steps in one dispatch, since llvmpipe silently stops loops
/// at 65,535.
const MAX_STEPS: u32 = 1 << 14;

const _: () = assert!((MAX_SUBJECT_LENGTH / WORD_LETTERS) as u32 + STRIP_STEPS <= MAX_STEPS);

/// These tasks run side by side.
#[derive(Default)]
pub struct Batch {
    pub tasks: Vec<Task>,
    /// Each round runs this many of the first tasks. The later ones have finished.
    pub workgroups: Vec<u32>,
    pub edges: usize,
    pub pairs: u64,
}

#[derive(Clone, Copy)]
struct Shape {
    strips: u32,
    strip_steps: u32,
    lanes: u32,
    edges: usize,
}

impl Shape {
    fn new(load: &Load, query: u32, group: u32) -> Self {
        let (strips, group) = (load.queries[query as usize].strips, load.groups[group as usize]);
        let edges = if strips > 1 { (group.words * group.lanes) as usize } else { 0 };
        Self { strips, strip_steps: group.words + STRIP_STEPS, lanes: group.lanes, edges }
    }

    fn steps(self) -> u64 {
        u64::from(self.strips) * u64::from(self.strip_steps)
    }

    fn fewest_rounds(self) -> u32 {
        self.strips.div_ceil(MAX_STEPS / self.strip_steps)
    }

    /// Tests whether the shader has any strips left for this round.
    fn runs_in(self, round: u32, rounds: u32) -> bool {
        round == 0 || round * self.strips.div_ceil(rounds) < self.strips
    }
}

/// The costliest tasks come first, so that those of a batch end at about the same time.
pub fn batches(load: &Load, limits: Limits) -> impl Iterator<Item = Batch> {
    let shaped = load.runs.iter().map(|run| (run, Shape::new(load, run.queries.start, run.group)));
    let mut runs: Vec<_> = shaped.collect();
    runs.sort_unstable_by_key(|(_, shape)| Reverse(shape.steps()));
    let mut tasks = runs
        .into_iter()
        .flat_map(|(run, shape)| run.queries.clone().map(move |query| (query, run.group, shape)))
        .peekable();
    let max_steps = limits.cells / STEP_CELLS;
    iter::from_fn(move || {
        tasks.peek()?;
        // However many rounds there are, the first does a strip of every task.
        let (mut batch, mut shapes, mut first_steps) = (Batch::default(), Vec::new(), 0);
        while let Some((query, group, shape)) = tasks.next_if(|(.., shape)| {
            let fits = batch.tasks.len() < limits.tasks
                && batch.edges + shape.edges <= limits.edges
                && first_steps + u64::from(shape.strip_steps) <= max_steps;
            fits || batch.tasks.is_empty()
        }) {
            batch.tasks.push(Task { query, group, first_edge: batch.edges as u32 });
            batch.edges += shape.edges;
            batch.pairs += u64::from(shape.lanes);
            first_steps += u64::from(shape.strip_steps);
            shapes.push(shape);
        }
        Some(Batch { workgroups: workgroups(&shapes, max_steps), ..batch })
    })
}

/// Divides tasks into rounds of about `max_steps`. Shares are rounded up, which can double that.
fn workgroups(shapes: &[Shape], max_steps: u64) -> Vec<u32> {
    let steps: u64 = shapes.iter().map(|shape| shape.steps()).sum();
    let for_time = steps.div_ceil(max_steps) as u32;
    let rounds = shapes.iter().map(|shape| shape.fewest_rounds()).fold(for_time.max(1), u32::max);
    let mut running = shapes.len();
    let count = |round| {
        let last = shapes[..running].iter().rposition(|shape| shape.runs_in(round, rounds));
        running = last.map_or(0, |last| last + 1);
        running as u32
    };
    (0..rounds).map(count).collect()
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_with;

    use super::{
        super::{
            SubjectCache,
            load::{Product, loads},
        },
        *,
    };

    #[test]
    fn batches_cover_every_cell_within_the_limits() {
        let (mut rng, letters) = (fastrand::Rng::with_seed(1), vec![1; 20_000]);
        let mut sequence = |longest: usize| &letters[..rng.usize(..=longest) >> rng.u8(..8)];
        let product = Product::new(
            repeat_with(|| (sequence(letters.len()), 0)).take(100).collect(),
            repeat_with(|| sequence(MAX_SUBJECT_LENGTH)).take(700).collect(),
        );
        let limits =
            Limits { load_words: 300_000, tasks: 50, edges: 1 << 20, cells: 1 << 30, pairs: 1 };
        let query_strips: usize =
            product.queries.iter().map(|(query, _)| query.len().div_ceil(STRIP_ROWS)).sum();
        let (mut pairs, mut pair_strips) = (0, 0);
        for load in loads(&[product], &SubjectCache::default(), limits.load_words) {
            assert!(load.letters.len() <= limits.load_words);
            for batch in batches(&load, limits) {
                assert!(batch.tasks.len() <= limits.tasks && batch.edges <= limits.edges);
                pairs += batch.pairs;
                let rounds = batch.workgroups.len() as u32;
                for (round, &workgroups) in (0..).zip(&batch.workgroups) {
                    let mut cells = 0;
                    for task in &batch.tasks[..workgroups as usize] {
                        let shape = Shape::new(&load, task.query, task.group);
                        let share = shape.strips.div_ceil(rounds);
                        let strips = share.min(shape.strips.saturating_sub(round * share));
                        assert!(strips * shape.strip_steps <= MAX_STEPS);
                        cells += u64::from(strips * shape.strip_steps) * STEP_CELLS;
                        pair_strips += (strips * shape.lanes) as usize;
                    }
                    assert!(cells <= 2 * limits.cells);
                }
            }
        }
        assert_eq!((pairs, pair_strips), (100 * 700, query_strips * 700));
    }
}
