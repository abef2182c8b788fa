//! A thin layer over wgpu: adapters, buffers, dispatches, and reading results back.
//!
//! Only the driver uses it, since wgpu's types cannot cross threads in WebAssembly.

mod adapters;
mod kept;
mod measurement;

use std::{
    cell::RefCell,
    collections::HashMap,
    ops::Range,
    rc::Rc,
    sync::{Arc, OnceLock},
};

pub use adapters::AdapterInfo;
pub(crate) use adapters::{Adapter, adapters};
use bytemuck::Pod;
use futures_channel::oneshot;
pub(crate) use kept::{Mirror, Scratch};
pub use measurement::Measurement;
use seqlark_shaders::Shader;
use wgpu::BufferUsages;
pub(crate) use wgpu::{Buffer, ComputePipeline as Pipeline};

use crate::error::{Code, Error, Result};

/// wgpu panics on the thread of this name when a device is lost. The run recovers and gives a
/// warning, so a shell need not print that panic.
pub const POLLING_THREAD: &str = "seqlark-gpu-poll";

#[derive(Clone)]
pub(crate) struct Gpu {
    info: AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first error that the device reported. No result is trusted after it.
    fault: Arc<OnceLock<String>>,
    /// By their shaders' names. A stage may run many times, and compiling is slow.
    pipelines: Rc<RefCell<HashMap<&'static str, Pipeline>>>,
}

/// One run of a pipeline. `buffers` are bound in order, from binding 0.
pub(crate) struct Dispatch<'a> {
    pub buffers: &'a [&'a Buffer],
    pub workgroups: [u32; 2],
}

impl Gpu {
    #[cfg(test)]
    pub async fn open_any() -> Result<Self> {
        Self::open_best(0).await
    }

    /// The best adapter, even if it is software. `turn` chooses among several of that kind.
    pub async fn open_best(turn: usize) -> Result<Self> {
        let adapter = adapters::best(turn).await.ok_or_else(|| {
            Error::new(Code::Gpu, "no GPU adapter was found")
                .remedy("Use --backend auto or cpu; `seqlark doctor` lists the adapters")
        })?;
        Self::open(&adapter).await
    }

    pub async fn open_hardware(turn: usize) -> Option<Self> {
        let adapter = adapters::best(turn).await.filter(|adapter| adapter.info.hardware)?;
        Self::open(&adapter).await.ok()
    }

    pub async fn open(adapter: &Adapter) -> Result<Self> {
        let limits = adapter.handle.limits();
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits {
                max_buffer_size: limits.max_buffer_size,
                max_storage_buffer_binding_size: limits.max_storage_buffer_binding_size,
                ..wgpu::Limits::defaults()
            },
            ..Default::default()
        };
        let (device, queue) =
            adapter.handle.request_device(&descriptor).await.map_err(|error| {
                Error::new(Code::Gpu, format!("cannot open {}: {error}", adapter.info.name))
                    .remedy("Use --backend cpu")
            })?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, reason| _ = on_loss.set(reason));
        Ok(Self { info: adapter.info.clone(), device, queue, fault, pipelines: Rc::default() })
    }

    pub fn name(&self) -> String {
        self.info.name.clone()
    }

    pub fn is_hardware(&self) -> bool {
        self.info.hardware
    }

    /// Runs `work` and fails if the device rejected any of it. WebGPU reports errors late, and a
    /// rejected dispatch would otherwise look like one that found nothing.
    pub async fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, OutOfMemory, Internal].map(|f| self.device.push_error_scope(f));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
        for error in errors {
            if let Some(error) = error.await {
                return Err(Error::new(Code::Gpu, error));
            }
        }
        result
    }

    pub fn pipeline(&self, shader: &Shader) -> Pipeline {
        self.pipelines
            .borrow_mut()
            .entry(shader.name)
            .or_insert_with(|| self.compile(shader))
            .clone()
    }

    fn compile(&self, shader: &Shader) -> Pipeline {
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(shader.name),
            source: wgpu::ShaderSource::Wgsl(shader.source.into()),
        });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(shader.name),
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// A zeroed buffer that a shader can bind.
    pub fn buffer(&self, bytes: u64) -> Result<Buffer> {
        let limit = self.device.limits().max_storage_buffer_binding_size;
        if bytes > limit {
            let cause = format!("a buffer of {bytes} bytes is over the device's limit of {limit}");
            return Err(Error::new(Code::Gpu, cause));
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(self.allocate(bytes, usage))
    }

    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer> {
        let buffer = self.buffer(size_of_val(values) as u64)?;
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
        Ok(buffer)
    }

    /// Queues a dispatch. Each is submitted alone, since drivers kill long submissions.
    pub fn submit(&self, pipeline: &Pipeline, dispatch: &Dispatch<'_>) {
        let entries: Vec<_> = (0..)
            .zip(dispatch.buffers)
            .map(|(binding, b)| wgpu::BindGroupEntry { binding, resource: b.as_entire_binding() })
            .collect();
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(dispatch.workgroups[0], dispatch.workgroups[1], 1);
        }
        self.queue.submit([encoder.finish()]);
    }

    /// Waits for all queued work, and returns these byte ranges joined end to end.
    pub async fn read<T: Pod>(&self, parts: &[(&Buffer, Range<u64>)]) -> Result<Vec<T>> {
        let bytes: u64 = parts.iter().map(|(_, range)| range.end - range.start).sum();
        let staging = self
            .checked(|| {
                let staging = self.allocate(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
                let mut encoder = self.device.create_command_encoder(&Default::default());
                let mut offset = 0;
                for (buffer, range) in parts.iter().filter(|(_, range)| !range.is_empty()) {
                    let length = range.end - range.start;
                    encoder.copy_buffer_to_buffer(buffer, range.start, &staging, offset, length);
                    offset += length;
                }
                self.queue.submit([encoder.finish()]);
                Ok(staging)
            })
            .await?;
        let (sender, mapped) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        let outcome = futures_lite::future::or(async { mapped.await.ok() }, self.poll()).await;
        if let Some(fault) = self.fault.get() {
            return Err(Error::new(Code::Gpu, fault));
        }
        let unreadable = || Error::new(Code::Gpu, "its results cannot be read");
        outcome.and_then(Result::ok).ok_or_else(unreadable)?;
        let view = staging.get_mapped_range(..).map_err(|_| unreadable())?;
        let values = bytemuck::pod_collect_to_vec(&view[..bytes as usize]);
        drop(view);
        staging.destroy();
        Ok(values)
    }

    fn allocate(&self, bytes: u64, usage: BufferUsages) -> Buffer {
        // Neither a binding nor a mapping may be empty.
        let size = bytes.max(16);
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// Makes the device run its callbacks, and returns only if it cannot. A browser does that by
    /// itself; natively a thread waits, so that the driver goes on reading and writing.
    async fn poll<T>(&self) -> Option<T> {
        #[cfg(not(target_arch = "wasm32"))]
        {
            let (device, (sender, polled)) = (self.device.clone(), oneshot::channel());
            let wait = move || _ = sender.send(device.poll(wgpu::PollType::wait_indefinitely()));
            std::thread::Builder::new().name(POLLING_THREAD.into()).spawn(wait).ok()?;
            polled.await.ok()?.ok()?;
        }
        std::future::pending().await
    }

    #[cfg(test)]
    pub fn lose(&self) {
        self.device.destroy();
    }
}
