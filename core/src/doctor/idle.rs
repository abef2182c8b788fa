//! A GPU whose kernels return at once, which shows how fast the host can feed one.

use std::ops::Range;

use seqlark_engine::{
    error::Result,
    gpu::{Buffer, Device, Dispatch, Gpu, GpuRequest, Pipeline, Shader},
    io::LocalFuture,
};

/// Uploads, submissions and read-backs are the real device's, but a dispatch has no workgroups.
struct Idle(Gpu);

pub fn open(request: GpuRequest) -> LocalFuture<'static, Result<Option<Gpu>>> {
    Box::pin(async move { Ok(seqlark_gpu::open(request).await?.map(|gpu| Gpu::new(Idle(gpu)))) })
}

impl Device for Idle {
    fn name(&self) -> String {
        self.0.device.name()
    }

    fn is_hardware(&self) -> bool {
        true
    }

    fn error_scope(&self) -> Box<dyn FnOnce() -> LocalFuture<'static, Result<()>>> {
        self.0.device.error_scope()
    }

    fn pipeline(&self, shader: &Shader) -> Pipeline {
        self.0.pipeline(shader)
    }

    fn buffer(&self, bytes: u64) -> Result<Buffer> {
        self.0.buffer(bytes)
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) {
        self.0.device.write(buffer, offset, bytes);
    }

    fn copy(&self, parts: &[(&Buffer, Range<u64>)], to: &Buffer) {
        self.0.device.copy(parts, to);
    }

    fn submit(&self, pipeline: &Pipeline, dispatch: &Dispatch<'_>) {
        self.0.submit(pipeline, &Dispatch { workgroups: [0, 1], ..*dispatch });
    }

    fn read<'a>(
        &'a self,
        parts: &'a [(&Buffer, Range<u64>)],
        receive: &'a mut dyn FnMut(&[u8]),
    ) -> LocalFuture<'a, Result<()>> {
        self.0.device.read(parts, receive)
    }

    fn destroy(&self) {
        self.0.device.destroy();
    }
}
