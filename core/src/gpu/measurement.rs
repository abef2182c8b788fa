//! The result of running a WGSL kernel beside its CPU twin.

use serde::Serialize;

/// One kernel's check and rates on one adapter.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The simulated input that was timed.
    pub input: String,
    /// What the rates count.
    pub unit: &'static str,
    /// Units a second on one CPU thread.
    pub cpu_rate: f64,
    /// Units a second on the adapter, transfers included.
    pub gpu_rate: Option<f64>,
    /// How many results were compared.
    pub checked: usize,
    /// Whether the adapter's results equal the CPU's.
    pub agrees: bool,
}

impl Measurement {
    pub(crate) fn new(kernel: &'static str, unit: &'static str) -> Self {
        let input = String::new();
        Self { kernel, input, unit, cpu_rate: 0.0, gpu_rate: None, checked: 0, agrees: true }
    }
}
