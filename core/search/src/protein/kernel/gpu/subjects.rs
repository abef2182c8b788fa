//! Packs subjects as the shaders read them, and keeps those that are searched again on the device.

use std::{
    collections::HashMap,
    iter, mem,
    ops::Range,
    rc::Rc,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use seqlark_engine::{
    error::Result,
    gpu::{Buffer, Gpu},
};
use seqlark_shaders::protein_strips::{Group, LANES, WORD_LETTERS};

use super::load::{Product, fill, longest_first, words};

/// A group with fewer letters than this, including padding, takes subjects of any length.
const SMALL_GROUP: usize = LANES * 512;

/// This many letters stay on the device at most, which a small GPU can spare.
const MAX_RESIDENT_LETTERS: usize = 1 << 30;

/// Holds groups of subjects that fit one load. Their words count from the first group's.
pub struct PackedSubjects {
    pub groups: Vec<Group>,
    pub words: usize,
    pub is_resident: bool,
    /// Those of resident subjects are freed once they are uploaded.
    letters: Mutex<Vec<u32>>,
}

/// Remembers subjects by their range of the database's records.
#[derive(Default)]
pub struct SubjectCache(Mutex<Cached>);

#[derive(Default)]
struct Cached {
    /// Subjects that have been searched only once have `None`.
    by_records: HashMap<Range<u64>, Option<Vec<Arc<PackedSubjects>>>>,
    letters: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SubjectCache {
    /// Gives a product's subjects in parts of at most `capacity` words, or of one group. From their
    /// second search on they are resident.
    pub fn packed(&self, product: &Product<'_>, capacity: usize) -> Vec<Arc<PackedSubjects>> {
        let Some(records) = product.records.clone() else {
            return pack(&product.subjects, capacity, false);
        };
        let mut cached = lock(&self.0);
        let is_resident = match cached.by_records.get(&records) {
            Some(Some(parts)) => return parts.clone(),
            Some(None) => cached.letters < MAX_RESIDENT_LETTERS,
            None => cached.by_records.insert(records.clone(), None).is_some(),
        };
        drop(cached);
        let parts = pack(&product.subjects, capacity, is_resident);
        if is_resident {
            let mut cached = lock(&self.0);
            cached.letters += parts.iter().map(|part| part.words * WORD_LETTERS).sum::<usize>();
            cached.by_records.insert(records, Some(parts.clone()));
        }
        parts
    }
}

fn pack(subjects: &[&[u8]], capacity: usize, is_resident: bool) -> Vec<Arc<PackedSubjects>> {
    let group_words =
        |group: &Vec<usize>| (subjects[group[0]].len().div_ceil(WORD_LETTERS) + 1) * group.len();
    let of_part = |(members, words): (Vec<Vec<usize>>, usize)| {
        let mut letters = Vec::with_capacity(words);
        let groups = members.iter().map(|places| push_group(&mut letters, subjects, places));
        let groups = groups.collect();
        Arc::new(PackedSubjects { groups, words, is_resident, letters: letters.into() })
    };
    fill(groups(subjects), capacity, group_words).map(of_part).collect()
}

/// Groups subjects of similar length, the longest first. A few very long ones get a narrow group,
/// since padding takes scratch memory and that bounds how many tasks run at once.
fn groups(subjects: &[&[u8]]) -> impl Iterator<Item = Vec<usize>> {
    let mut sorted = longest_first(subjects.iter().map(|subject| subject.len())).peekable();
    iter::from_fn(move || {
        let mut group = vec![sorted.next()?];
        let longest = subjects[group[0]].len();
        while group.len() < LANES {
            let small = group.len() * longest < SMALL_GROUP;
            match sorted.next_if(|&next| small || 2 * subjects[next].len() >= longest) {
                Some(next) => group.push(next),
                None => break,
            }
        }
        Some(group)
    })
}

fn push_group(letters: &mut Vec<u32>, subjects: &[&[u8]], places: &[usize]) -> Group {
    let (first_word, lanes) = (letters.len(), places.len());
    let longest = subjects[places[0]].len().div_ceil(WORD_LETTERS);
    letters.resize(first_word + longest * lanes, 0);
    let interleaved = &mut letters[first_word..];
    for (lane, &place) in places.iter().enumerate() {
        let numbered = words(subjects[place]).enumerate();
        numbered.for_each(|(number, word)| interleaved[number * lanes + lane] = word);
    }
    letters.extend(places.iter().map(|&place| place as u32));
    let [first_word, words, lanes] = [first_word, longest, lanes].map(|number| number as u32);
    Group { first_word, words, lanes }
}

impl PackedSubjects {
    pub fn append_to(&self, letters: &mut Vec<u32>) {
        letters.extend_from_slice(&lock(&self.letters));
    }

    pub fn on_device(self: &Arc<Self>, gpu: &Gpu) -> Result<Rc<Buffer>> {
        gpu.resident(self, |subjects| gpu.upload(&mem::take(&mut *lock(&subjects.letters))))
    }
}
