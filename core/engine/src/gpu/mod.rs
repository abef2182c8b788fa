//! What the kernels use of a GPU: buffers, dispatches, and reading results back.
//!
//! `seqlark-gpu` implements [`Device`] with wgpu. Only the driver uses it, since a browser's GPU
//! objects cannot cross threads.

mod cache;
mod measurement;

use std::{any::Any, ops::Range, rc::Rc};

use bytemuck::Pod;
pub use cache::GrowingBuffer;
use cache::Residents;
pub use measurement::Measurement;
pub use seqlark_shaders::Shader;

use crate::{
    error::{Code, Error, Result},
    io::LocalFuture,
};

/// Opens the adapter that suits a request, or gives `None` if there is none.
pub type OpenGpu = fn(GpuRequest) -> LocalFuture<'static, Result<Option<Gpu>>>;

#[derive(Clone, Copy, Default)]
pub struct GpuRequest {
    /// The process' number on its machine. Processes take turns among the best adapters.
    pub local_rank: usize,
    pub needs_hardware: bool,
    /// An adapter that a short test finds slower than one core is not taken.
    pub needs_speed: bool,
}

pub trait Device {
    fn name(&self) -> String;
    fn is_hardware(&self) -> bool;
    /// Starts collecting errors. The returned function stops that, and gives the first.
    fn error_scope(&self) -> Box<dyn FnOnce() -> LocalFuture<'static, Result<()>>>;
    fn pipeline(&self, shader: &Shader) -> Pipeline;
    fn buffer(&self, bytes: u64) -> Result<Buffer>;
    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]);
    /// Queues a copy of these byte ranges, joined end to end, to the start of `to`.
    fn copy(&self, parts: &[(&Buffer, Range<u64>)], to: &Buffer);
    fn submit(&self, pipeline: &Pipeline, dispatch: &Dispatch<'_>);
    fn read<'a>(
        &'a self,
        parts: &'a [(&Buffer, Range<u64>)],
        receive: &'a mut dyn FnMut(&[u8]),
    ) -> LocalFuture<'a, Result<()>>;
    fn destroy(&self);
}

/// Its memory is freed when it is dropped and the work that is queued on it has finished.
pub trait DeviceBuffer: Any {
    fn size(&self) -> u64;
}

pub type Buffer = Rc<dyn DeviceBuffer>;

/// A compiled shader, of the device's own type.
pub type Pipeline = Rc<dyn Any>;

/// One run of a pipeline. `buffers` are bound in order, from binding 0.
pub struct Dispatch<'a> {
    pub buffers: &'a [&'a Buffer],
    pub workgroups: [u32; 2],
}

#[derive(Clone)]
pub struct Gpu {
    pub device: Rc<dyn Device>,
    residents: Rc<Residents>,
}

impl Gpu {
    pub fn new(device: impl Device + 'static) -> Self {
        Self { device: Rc::new(device), residents: Rc::default() }
    }

    pub fn is_hardware(&self) -> bool {
        self.device.is_hardware()
    }

    /// Runs `work` and fails if the device rejected any of it. WebGPU reports errors late, and a
    /// rejected dispatch would otherwise look like one that found nothing.
    pub async fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let end_scope = self.device.error_scope();
        let result = work();
        end_scope().await?;
        result
    }

    pub fn pipeline(&self, shader: &Shader) -> Pipeline {
        self.device.pipeline(shader)
    }

    /// A zeroed buffer that a shader can bind.
    pub fn buffer(&self, bytes: u64) -> Result<Buffer> {
        self.device.buffer(bytes)
    }

    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer> {
        let buffer = self.buffer(size_of_val(values) as u64)?;
        self.device.write(&buffer, 0, bytemuck::cast_slice(values));
        Ok(buffer)
    }

    /// Queues a dispatch. Each is submitted alone, since drivers kill long submissions.
    pub fn submit(&self, pipeline: &Pipeline, dispatch: &Dispatch<'_>) {
        self.device.submit(pipeline, dispatch);
    }

    /// Waits for all queued work, and returns these byte ranges joined end to end.
    pub async fn read<T: Pod>(&self, parts: &[(&Buffer, Range<u64>)]) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.device.read(parts, &mut |bytes| values = bytemuck::pod_collect_to_vec(bytes)).await?;
        Ok(values)
    }
}

pub(crate) fn no_adapter() -> Error {
    Error::new(Code::Gpu, "no GPU adapter was found")
        .remedy("Use --backend auto or cpu; `seqlark doctor` lists the adapters")
}
