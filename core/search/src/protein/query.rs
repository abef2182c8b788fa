//! The thresholds of one protein query.

use bytes::Bytes;

use crate::top_hits::TopHits;

pub struct Query {
    pub evalue: f64,
    /// The limit under the standard matrix.
    pub first_evalue: f64,
    /// A subject of the usual length needs this score.
    pub cutoff: i32,
    /// No subject is significant below this.
    pub min_score: i32,
    /// No gapless threshold is higher, so that a lenient cutoff opens the filters too.
    pub gapless_cap: i32,
    /// The same for the estimate from a band of diagonals.
    pub band_cap: i32,
    pub is_short: bool,
    /// A batch's queries share one buffer, since another thread would be slow to free one for each.
    pub bias_bytes: Bytes,
    pub top_hits: TopHits,
}

impl Query {
    /// There is one bias for each position, or none if scores are not adjusted for composition.
    pub fn biases(&self) -> &[i8] {
        bytemuck::cast_slice(&self.bias_bytes)
    }
}
