//! Figures as SVG. Their size does not grow with the data, and their bytes depend only on it.

mod axis;
mod grid;
mod heat_map;

pub use axis::Axis;
pub use grid::Grid;
pub use heat_map::{HeatMap, Shape};
