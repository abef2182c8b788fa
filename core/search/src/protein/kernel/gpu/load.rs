//! Lays products out in loads, with their queries sorted by length.

use std::{cmp::Reverse, iter, ops::Range, sync::Arc};

use seqlark_shaders::protein_strips::{Group, Query, STRIP_ROWS, WORD_LETTERS};

use super::subjects::{PackedSubjects, SubjectCache};

/// Pairs every query with every subject. A query comes with the lowest score to report for it.
pub struct Product<'a> {
    pub queries: Vec<(&'a [u8], i32)>,
    pub subjects: Vec<&'a [u8]>,
    /// Products with the same range of the database's records have the same subjects.
    pub records: Option<Range<u64>>,
}

const STRIP_WORDS: usize = STRIP_ROWS / WORD_LETTERS;

/// One buffer holds these sequences.
#[derive(Default)]
pub struct Load {
    /// The buffer starts with the resident subjects, which are copied there on the device.
    pub resident: Vec<Arc<PackedSubjects>>,
    pub resident_words: usize,
    /// These are uploaded, and follow them.
    pub letters: Vec<u32>,
    pub queries: Vec<Query>,
    pub groups: Vec<Group>,
    /// The tasks are too many to list one by one, so they are held as runs.
    pub runs: Vec<Run>,
    pub pairs: u64,
}

impl<'a> Product<'a> {
    pub fn new(queries: Vec<(&'a [u8], i32)>, subjects: Vec<&'a [u8]>) -> Self {
        Self { queries, subjects, records: None }
    }
}

/// Pairs one group with each of some queries that have the same number of strips.
#[derive(Clone)]
pub struct Run {
    pub queries: Range<u32>,
    pub group: u32,
}

/// Holds a product, or a part of one that is too large for a load. Queries are given by index.
struct Subproduct {
    product: usize,
    queries: Vec<usize>,
    subjects: Arc<PackedSubjects>,
    words: usize,
}

/// Packs loads of at most `capacity` words, unless one query or group takes more than half of that.
pub fn loads(products: &[Product<'_>], cache: &SubjectCache, capacity: usize) -> Vec<Load> {
    let subproducts =
        (0..products.len()).flat_map(|place| subproducts(products, place, cache, capacity));
    let load = |(subproducts, words): (Vec<Subproduct>, usize)| {
        let subjects = subproducts.iter().map(|subproduct| &subproduct.subjects);
        let resident_words = subjects.filter(|s| s.is_resident).map(|s| s.words).sum();
        let letters = Vec::with_capacity(words - resident_words);
        let mut load = Load { resident_words, letters, ..Load::default() };
        for subproduct in &subproducts {
            load.push(&products[subproduct.product], subproduct);
        }
        load
    };
    fill(subproducts, capacity, |subproduct| subproduct.words).map(load).collect()
}

fn subproducts(
    products: &[Product<'_>],
    product: usize,
    cache: &SubjectCache,
    capacity: usize,
) -> Vec<Subproduct> {
    let (queries, parts) =
        (&products[product].queries, cache.packed(&products[product], capacity / 2));
    let query_words = |&query: &usize| {
        queries[query].0.len().div_ceil(STRIP_ROWS) * STRIP_WORDS + size_of::<Query>() / 4
    };
    let sorted = longest_first(queries.iter().map(|(letters, _)| letters.len()));
    let mut subproducts = Vec::new();
    for (queries, query_words) in fill(sorted, capacity / 2, query_words) {
        subproducts.extend(parts.iter().map(|subjects| Subproduct {
            product,
            queries: queries.clone(),
            subjects: Arc::clone(subjects),
            words: query_words + subjects.words,
        }));
    }
    subproducts
}

pub fn longest_first(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let mut sorted: Vec<_> = lengths.map(Reverse).zip(0..).collect();
    sorted.sort_unstable();
    sorted.into_iter().map(|(_, place)| place)
}

/// Cuts items into lists that fit `capacity`, or have one item. Each list comes with its size.
pub fn fill<T>(
    items: impl Iterator<Item = T>,
    capacity: usize,
    size: impl Fn(&T) -> usize,
) -> impl Iterator<Item = (Vec<T>, usize)> {
    let mut items = items.peekable();
    iter::from_fn(move || {
        let mut list = vec![items.next()?];
        let mut used = size(&list[0]);
        while let Some(item) = items.next_if(|item| used + size(item) <= capacity) {
            used += size(&item);
            list.push(item);
        }
        Some((list, used))
    })
}

pub fn words(letters: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, rest) = letters.as_chunks::<WORD_LETTERS>();
    let last = rest.iter().rev().map(|&letter| u32::from(letter)).reduce(|word, l| word << 8 | l);
    whole.iter().map(|&word| u32::from_le_bytes(word)).chain(last)
}

impl Load {
    fn push(&mut self, product: &Product<'_>, subproduct: &Subproduct) {
        let (first_query, first_group) = (self.queries.len(), self.groups.len() as u32);
        for &place in &subproduct.queries {
            self.push_query(product.queries[place], subproduct.product, place);
        }
        self.push_subjects(&subproduct.subjects);
        let lanes = subproduct.subjects.groups.iter().map(|group| u64::from(group.lanes));
        self.pairs += lanes.sum::<u64>() * subproduct.queries.len() as u64;
        let mut start = first_query as u32;
        for alike in self.queries[first_query..].chunk_by(|a, b| a.strips == b.strips) {
            let (queries, groups) = (start..start + alike.len() as u32, self.groups.len() as u32);
            let run = |group| Run { queries: queries.clone(), group };
            self.runs.extend((first_group..groups).map(run));
            start = queries.end;
        }
    }

    fn push_query(&mut self, (letters, min_score): (&[u8], i32), product: usize, place: usize) {
        let (first_word, strips) = (self.letters.len(), letters.len().div_ceil(STRIP_ROWS));
        self.letters.extend(words(letters));
        self.letters.resize(first_word + strips * STRIP_WORDS, 0);
        let [first_word, strips, product, place] =
            [self.resident_words + first_word, strips, product, place].map(|number| number as u32);
        self.queries.push(Query { first_word, strips, min_score, product, place });
    }

    fn push_subjects(&mut self, subjects: &Arc<PackedSubjects>) {
        let start: usize = if subjects.is_resident {
            let before = self.resident.iter().map(|earlier| earlier.words).sum();
            self.resident.push(Arc::clone(subjects));
            before
        } else {
            subjects.append_to(&mut self.letters);
            self.resident_words + self.letters.len() - subjects.words
        };
        let moved = |&group: &Group| Group { first_word: group.first_word + start as u32, ..group };
        self.groups.extend(subjects.groups.iter().map(moved));
    }
}
