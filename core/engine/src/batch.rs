//! Rows of a result as typed columns.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use serde::Serialize;

/// The type of a column's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DataType {
    /// Names, alleles and other text.
    Text,
    /// Positions and counts.
    Integer,
    /// Statistics.
    Float,
}

/// The declaration of one column of a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Field {
    /// The column's name, as a header line has it.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub name: Cow<'static, str>,
    /// The type of its values.
    #[serde(rename = "type")]
    pub data_type: DataType,
    /// What they mean.
    pub description: &'static str,
}

#[doc(hidden)]
impl Field {
    pub const fn text(name: &'static str, description: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), data_type: DataType::Text, description }
    }

    pub const fn integer(name: &'static str, description: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), data_type: DataType::Integer, description }
    }

    pub const fn float(name: &'static str, description: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), data_type: DataType::Float, description }
    }

    /// The same column under another name, such as a sample's.
    pub fn named(&self, name: impl Into<String>) -> Self {
        Self { name: name.into().into(), ..*self }
    }
}

/// One column of a [`Batch`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// `None` is a missing value.
    Text(Vec<Option<String>>),
    /// `None` is a missing value.
    Integer(Vec<Option<i64>>),
    /// NaN is a missing value. The others are not rounded as the text is.
    Float(Vec<f64>),
}

/// Consecutive rows of a table. Where a batch ends depends on how the job was run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// The table's columns.
    pub fields: Arc<[Field]>,
    /// The values of each field.
    pub columns: Vec<Values>,
    /// These have the values in place of `columns`, if the sink has asked for them.
    #[doc(hidden)]
    pub buffers: Vec<ColumnBuffers>,
    /// A sink sets this in a table's first batch, which has no rows, to get `buffers` in the others.
    #[doc(hidden)]
    pub wants_buffers: Arc<OnceLock<()>>,
}

impl Batch {
    /// A batch with no rows.
    pub fn new(fields: Arc<[Field]>) -> Self {
        let empty = |field: &Field| match field.data_type {
            DataType::Text => Values::Text(Vec::new()),
            DataType::Integer => Values::Integer(Vec::new()),
            DataType::Float => Values::Float(Vec::new()),
        };
        let columns = fields.iter().map(empty).collect();
        Self { fields, columns, buffers: Vec::new(), wants_buffers: Arc::default() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| match column {
            Values::Text(values) => values.len(),
            Values::Integer(values) => values.len(),
            Values::Float(values) => values.len(),
        })
    }

    /// The values of the column of this name.
    pub fn column(&self, name: &str) -> Option<&Values> {
        self.columns.get(self.fields.iter().position(|field| field.name == name)?)
    }

    /// Adds the rows of a later batch of the same table.
    pub fn append(&mut self, later: Self) {
        assert_eq!(self.fields, later.fields, "the batches are of different tables");
        for pair in self.columns.iter_mut().zip(later.columns) {
            match pair {
                (Values::Text(all), Values::Text(more)) => all.extend(more),
                (Values::Integer(all), Values::Integer(more)) => all.extend(more),
                (Values::Float(all), Values::Float(more)) => all.extend(more),
                _ => unreachable!("equal fields have equal types"),
            }
        }
    }
}

/// One column as Arrow lays it out. Unlike [`Values`], it needs no allocation for each text.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnBuffers {
    data_type: DataType,
    /// The texts end to end in UTF-8, or eight bytes for each number.
    pub data: Vec<u8>,
    /// Where each text starts in `data`, and where the last ends. Numbers have no offsets.
    pub offsets: Vec<i64>,
    /// The rows whose value is missing, in ascending order.
    pub missing_rows: Vec<usize>,
}

const NUMBER_BYTES: usize = 8;
const WRONG_TYPE: &str = "a cell does not have the type of its field";

impl ColumnBuffers {
    pub fn with_capacity(data_type: DataType, bytes: usize) -> Self {
        let mut offsets = Vec::new();
        if data_type == DataType::Text {
            offsets.reserve(bytes / NUMBER_BYTES);
            offsets.push(0);
        }
        Self { data_type, data: Vec::with_capacity(bytes), offsets, missing_rows: Vec::new() }
    }

    pub fn rows(&self) -> usize {
        self.offsets.len().checked_sub(1).unwrap_or(self.data.len() / NUMBER_BYTES)
    }

    #[inline]
    pub fn push_text(&mut self, value: &str) {
        assert!(self.data_type == DataType::Text, "{WRONG_TYPE}");
        self.data.extend_from_slice(value.as_bytes());
        self.offsets.push(self.data.len() as i64);
    }

    #[inline]
    pub fn push_integer(&mut self, value: i64) {
        assert!(self.data_type == DataType::Integer, "{WRONG_TYPE}");
        self.data.extend_from_slice(&value.to_ne_bytes());
    }

    #[inline]
    pub fn push_float(&mut self, value: f64) {
        assert!(self.data_type == DataType::Float, "{WRONG_TYPE}");
        if value.is_nan() {
            self.missing_rows.push(self.rows());
        }
        self.data.extend_from_slice(&value.to_ne_bytes());
    }

    pub fn push_missing(&mut self) {
        self.missing_rows.push(self.rows());
        match self.data_type {
            DataType::Text => self.offsets.push(self.data.len() as i64),
            _ => self.data.extend_from_slice(&f64::NAN.to_ne_bytes()),
        }
    }

    pub fn append(&mut self, later: &Self) {
        let (rows, bytes) = (self.rows(), self.data.len() as i64);
        self.missing_rows.extend(later.missing_rows.iter().map(|row| rows + row));
        self.offsets.extend(later.offsets.iter().skip(1).map(|offset| bytes + offset));
        self.data.extend_from_slice(&later.data);
    }

    pub fn to_values(&self) -> Values {
        let numbers = self.data.as_chunks::<NUMBER_BYTES>().0.iter().copied();
        let text = |ends: &[i64]| {
            String::from_utf8_lossy(&self.data[ends[0] as usize..ends[1] as usize]).into_owned()
        };
        match self.data_type {
            DataType::Text => Values::Text(self.with_missing(self.offsets.windows(2).map(text))),
            DataType::Integer => {
                Values::Integer(self.with_missing(numbers.map(i64::from_ne_bytes)))
            }
            DataType::Float => Values::Float(numbers.map(f64::from_ne_bytes).collect()),
        }
    }

    fn with_missing<T>(&self, values: impl Iterator<Item = T>) -> Vec<Option<T>> {
        let mut values = Vec::from_iter(values.map(Some));
        self.missing_rows.iter().for_each(|&row| values[row] = None);
        values
    }
}
