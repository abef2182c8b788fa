//! Device memory that outlasts one dispatch.

use std::{any::Any, cell::RefCell, rc::Rc, sync::Arc};

use super::{Buffer, Gpu};
use crate::error::Result;

/// A buffer that grows to the largest need. The shaders write each part before they read it.
#[derive(Default)]
pub struct GrowingBuffer(Option<Buffer>);

impl GrowingBuffer {
    pub fn at_least(&mut self, gpu: &Gpu, bytes: usize) -> Result<&Buffer> {
        self.0.take_if(|buffer| buffer.size() < bytes as u64);
        let buffer = self.0.take().map_or_else(|| gpu.buffer(bytes.next_power_of_two() as u64), Ok);
        Ok(self.0.insert(buffer?))
    }

    /// Gives it with its first word set to 0, for a shader that counts there what it appends. A new
    /// buffer for each dispatch would be cleared whole, which takes far longer than filling it.
    pub fn with_zero_count(&mut self, gpu: &Gpu, bytes: u64) -> Result<Buffer> {
        let buffer = self.at_least(gpu, bytes as usize)?;
        gpu.device.write(buffer, 0, &[0; size_of::<u32>()]);
        Ok(Rc::clone(buffer))
    }
}

/// What was uploaded of the values that are still in use. All stages and claims share it.
#[derive(Default)]
pub(super) struct Residents(RefCell<Vec<Resident>>);

struct Resident {
    address: *const (),
    /// It holds a weak reference, so no other value can get the address.
    is_used: Box<dyn Fn() -> bool>,
    uploaded: Rc<dyn Any>,
}

impl Gpu {
    /// Uploads a value unless it is on the device already as a `U`. It stays until the value is dropped.
    pub fn resident<T: ?Sized + 'static, U: 'static>(
        &self,
        value: &Arc<T>,
        upload: impl FnOnce(&T) -> Result<U>,
    ) -> Result<Rc<U>> {
        let (mut residents, address) = (self.residents.0.borrow_mut(), Arc::as_ptr(value).cast());
        residents.retain(|resident| (resident.is_used)());
        let mut known = residents.iter().filter(|resident| resident.address == address);
        if let Some(uploaded) =
            known.find_map(|resident| Rc::clone(&resident.uploaded).downcast().ok())
        {
            return Ok(uploaded);
        }
        let (uploaded, weak) = (Rc::new(upload(value)?), Arc::downgrade(value));
        let is_used = Box::new(move || weak.strong_count() > 0);
        residents.push(Resident { address, is_used, uploaded: Rc::clone(&uploaded) as _ });
        Ok(uploaded)
    }
}
