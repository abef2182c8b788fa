//! A short test of an adapter's speed. A slow one must get no real work, which cannot be called back.

use seqlark_engine::{
    error::Result,
    gpu::{Dispatch, Gpu},
};
use seqlark_shaders::probe::{GROUP_OPERATIONS, SHADER};
use web_time::Instant;

/// One core with AVX2 does about this many integer operations a second in Smith-Waterman.
const MIN_RATE: f64 = 4e11;
/// A run of this length tells the rate, since starting it takes far less.
const LONG_ENOUGH_SECONDS: f64 = 0.01;

pub async fn is_faster_than_a_core(gpu: &Gpu) -> Result<bool> {
    let (pipeline, output) = gpu.checked(|| Ok((gpu.pipeline(&SHADER), gpu.buffer(4)?))).await?;
    // The first run compiles the shader.
    for workgroups in [1, 16, 64, 256, 1024] {
        let started = Instant::now();
        gpu.submit(&pipeline, &Dispatch { buffers: &[&output], workgroups: [workgroups, 1] });
        gpu.read::<u32>(&[(&output, 0..4)]).await?;
        let seconds = started.elapsed().as_secs_f64();
        let rate = f64::from(workgroups) * GROUP_OPERATIONS as f64 / seconds;
        if workgroups > 1 && (rate >= MIN_RATE || workgroups > 16 && seconds >= LONG_ENOUGH_SECONDS)
        {
            return Ok(rate >= MIN_RATE);
        }
    }
    Ok(false)
}
