//! The queries and subjects that the stages of a pass compare.

use super::{
    Settings, anchors::Anchor, packed::Packed, pair::Pair, queries::Queries, subjects::Subjects,
};
use std::sync::Arc;

/// Pairs some queries with a part of the database.
pub struct Operands {
    pub queries: Arc<Queries>,
    pub subjects: Arc<Subjects>,
    /// These anchors come from scans and not from the table: the exact mode's peaks, and the sites
    /// of degenerate queries.
    pub scanned: Vec<Anchor>,
}

impl Operands {
    pub fn sides(&self) -> [&Packed; 2] {
        [&self.queries.packed, &self.subjects.packed]
    }

    #[inline]
    pub fn pair<'a>(&'a self, settings: &'a Settings, query: usize, subject: usize) -> Pair<'a> {
        let scoring = match self.queries.strands[query].is_degenerate {
            true => &settings.degenerate_scoring,
            false => &settings.scoring,
        };
        Pair { query: self.sides()[0].get(query), subject: self.sides()[1].get(subject), scoring }
    }
}
