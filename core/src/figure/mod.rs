//! Figures as SVG. Their size does not grow with the data, and their bytes depend only on it.

mod axis;
mod canvas;
mod change_map;
mod grid;
mod heat_map;
mod level_chart;
mod skyline;
mod tracks;

pub use axis::Axis;
pub use change_map::{ChangeMap, Mark};
pub use grid::Grid;
pub use heat_map::{HeatMap, Shape};
pub use level_chart::LevelChart;
pub use skyline::Skyline;
pub use tracks::{Bar, Panel, Track, Tracks};
