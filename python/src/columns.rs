//! Lends the buffers of a batch to PyArrow without a copy.

use pyo3::prelude::*;
use seqlark_core::Batch;

/// Consecutive rows. `Listener.add_rows` keeps this alive while it uses the buffers' addresses.
#[pyclass(frozen)]
pub struct Columns {
    batch: Batch,
    /// Each column's bitmap has a bit for each row, which is set if the value is not missing.
    validity: Vec<Vec<u8>>,
}

impl Columns {
    pub fn new(batch: Batch) -> Self {
        let bitmaps = batch.buffers.iter().map(|column| {
            let mut bitmap = vec![u8::MAX; column.rows().div_ceil(8)];
            column.missing_rows.iter().for_each(|row| bitmap[row / 8] &= !(1 << (row % 8)));
            bitmap
        });
        Self { validity: bitmaps.collect(), batch }
    }
}

#[pymethods]
impl Columns {
    #[getter]
    fn rows(&self) -> usize {
        self.batch.buffers[0].rows()
    }

    /// The address and size of each column's buffers, in the order of `pyarrow.Array.from_buffers`.
    #[getter]
    fn buffers(&self) -> Vec<Vec<(usize, usize)>> {
        let place = |bytes: &[u8]| (bytes.as_ptr().expose_provenance(), bytes.len());
        let columns = self.batch.buffers.iter().zip(&self.validity).map(|(column, validity)| {
            let offsets =
                (!column.offsets.is_empty()).then(|| bytemuck::cast_slice(&column.offsets));
            [Some(&validity[..]), offsets, Some(&column.data[..])]
                .into_iter()
                .flatten()
                .map(place)
                .collect()
        });
        columns.collect()
    }
}
