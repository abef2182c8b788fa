//! An open wgpu device.

use std::{
    any::Any,
    cell::RefCell,
    collections::HashMap,
    ops::Range,
    rc::Rc,
    sync::{Arc, OnceLock},
};

use futures_channel::oneshot;
use seqlark_engine::{
    error::{Code, Error, Result},
    gpu::{Buffer, Device, DeviceBuffer, Dispatch, Gpu, Pipeline},
    io::LocalFuture,
};
use seqlark_shaders::Shader;
use wgpu::BufferUsages;

use crate::{Adapter, AdapterInfo, poller::Poller};

struct WgpuDevice {
    info: AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first error that the device reported. No result is trusted after it.
    fault: Arc<OnceLock<String>>,
    /// Compiled shaders by name. A stage may run many times, and compiling is slow.
    pipelines: RefCell<HashMap<&'static str, Pipeline>>,
    poller: Poller,
}

struct WgpuBuffer(wgpu::Buffer);

impl DeviceBuffer for WgpuBuffer {
    fn size(&self) -> u64 {
        self.0.size()
    }
}

impl Drop for WgpuBuffer {
    /// A browser would keep the memory until it collects garbage.
    fn drop(&mut self) {
        self.0.destroy();
    }
}

fn handle(buffer: &Buffer) -> &wgpu::Buffer {
    &(&**buffer as &dyn Any).downcast_ref::<WgpuBuffer>().expect("this device made the buffer").0
}

impl Adapter {
    pub async fn open(&self) -> Result<Gpu> {
        let limits = self.handle.limits();
        let descriptor = wgpu::DeviceDescriptor {
            // Browsers' subgroups follow stricter rules than wgpu's.
            required_features: match cfg!(target_arch = "wasm32") {
                true => wgpu::Features::empty(),
                false => self.handle.features() & wgpu::Features::SUBGROUP,
            },
            required_limits: wgpu::Limits {
                max_buffer_size: limits.max_buffer_size,
                max_storage_buffer_binding_size: limits.max_storage_buffer_binding_size,
                ..wgpu::Limits::defaults()
            },
            ..Default::default()
        };
        let (device, queue) = self.handle.request_device(&descriptor).await.map_err(|error| {
            Error::new(Code::Gpu, format!("cannot open {}: {error}", self.info.name))
                .remedy("Use --backend cpu")
        })?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, reason| _ = on_loss.set(reason));
        let (info, pipelines) = (self.info.clone(), RefCell::default());
        let poller = Poller::new(&device)?;
        Ok(Gpu::new(WgpuDevice { info, device, queue, fault, pipelines, poller }))
    }
}

impl Device for WgpuDevice {
    fn name(&self) -> String {
        self.info.name.clone()
    }

    fn is_hardware(&self) -> bool {
        self.info.hardware
    }

    fn error_scope(&self) -> Box<dyn FnOnce() -> LocalFuture<'static, Result<()>>> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, OutOfMemory, Internal].map(|f| self.device.push_error_scope(f));
        Box::new(|| {
            let errors: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
            Box::pin(async {
                for error in errors {
                    if let Some(error) = error.await {
                        return Err(Error::new(Code::Gpu, error));
                    }
                }
                Ok(())
            })
        })
    }

    fn pipeline(&self, shader: &Shader) -> Pipeline {
        let mut pipelines = self.pipelines.borrow_mut();
        Rc::clone(pipelines.entry(shader.name).or_insert_with(|| Rc::new(self.compile(shader))))
    }

    fn buffer(&self, bytes: u64) -> Result<Buffer> {
        let limit = self.device.limits().max_storage_buffer_binding_size;
        if bytes > limit {
            let cause = format!("a buffer of {bytes} bytes is over the device's limit of {limit}");
            return Err(Error::new(Code::Gpu, cause));
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Rc::new(WgpuBuffer(self.allocate(bytes, usage))))
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) {
        self.queue.write_buffer(handle(buffer), offset, bytes);
    }

    fn copy(&self, parts: &[(&Buffer, Range<u64>)], to: &Buffer) {
        self.join(parts, handle(to));
    }

    fn submit(&self, pipeline: &Pipeline, dispatch: &Dispatch<'_>) {
        let pipeline: &wgpu::ComputePipeline =
            pipeline.downcast_ref().expect("this device made the pipeline");
        let entries: Vec<_> = (0..)
            .zip(dispatch.buffers)
            .map(|(binding, b)| wgpu::BindGroupEntry {
                binding,
                resource: handle(b).as_entire_binding(),
            })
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

    fn read<'a>(
        &'a self,
        parts: &'a [(&Buffer, Range<u64>)],
        receive: &'a mut dyn FnMut(&[u8]),
    ) -> LocalFuture<'a, Result<()>> {
        Box::pin(self.read_back(parts, receive))
    }

    fn destroy(&self) {
        self.device.destroy();
    }
}

impl WgpuDevice {
    fn compile(&self, shader: &Shader) -> wgpu::ComputePipeline {
        let has_subgroups = self.device.features().contains(wgpu::Features::SUBGROUP);
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(shader.name),
            source: wgpu::ShaderSource::Wgsl(shader.source_for(has_subgroups).into()),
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

    fn join(
        &self,
        parts: &[(&Buffer, Range<u64>)],
        to: &wgpu::Buffer,
    ) -> Option<wgpu::SubmissionIndex> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut offset = 0;
        for (buffer, range) in parts.iter().filter(|(_, range)| !range.is_empty()) {
            let length = range.end - range.start;
            encoder.copy_buffer_to_buffer(handle(buffer), range.start, to, offset, length);
            offset += length;
        }
        self.queue.submit([encoder.finish()])
    }

    async fn read_back(
        &self,
        parts: &[(&Buffer, Range<u64>)],
        receive: &mut dyn FnMut(&[u8]),
    ) -> Result<()> {
        let bytes: u64 = parts.iter().map(|(_, range)| range.end - range.start).sum();
        let end_scope = self.error_scope();
        let staging = self.allocate(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let submission = self.join(parts, &staging);
        end_scope().await?;
        let (sender, mapped) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        let outcome =
            futures_lite::future::or(async { mapped.await.ok() }, self.poller.fails_at(submission))
                .await;
        if let Some(fault) = self.fault.get() {
            return Err(Error::new(Code::Gpu, fault));
        }
        let unreadable = || Error::new(Code::Gpu, "its results cannot be read");
        outcome.and_then(Result::ok).ok_or_else(unreadable)?;
        let view = staging.get_mapped_range(..).map_err(|_| unreadable())?;
        receive(&view[..bytes as usize]);
        drop(view);
        staging.destroy();
        Ok(())
    }

    fn allocate(&self, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        // Neither a binding nor a mapping may be empty.
        let size = bytes.max(16);
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }
}
