//! The part of the memory budget for what stays resident, which readers and analyses share.

use std::{cell::Cell, ops::Deref, rc::Rc};

use bytesize::ByteSize;

use super::Storage;
use crate::error::{Code, Error, Result};

#[derive(Clone)]
pub(crate) struct Budget {
    total: u64,
    reserved: Rc<Cell<u64>>,
}

/// Memory that counts against the budget until this is dropped. It is for things of which a run
/// may hold several at once, such as a decoder for each sample.
pub(crate) struct Reservation {
    budget: Budget,
    bytes: u64,
    what: &'static str,
    advice: &'static str,
}

/// The host's storage, with the budget that its inputs' decoders count against.
pub(crate) struct BudgetedStorage<'h> {
    storage: &'h dyn Storage,
    pub budget: Budget,
}

impl Budget {
    /// Half of the budget is for what stays resident, a quarter for blocks in flight, and the rest
    /// for the workers' scratch space and the allocator.
    pub fn resident(&self) -> u64 {
        self.total / 2
    }

    /// What is left beside all reservations.
    pub fn available(&self) -> u64 {
        self.resident() - self.reserved.get()
    }

    /// `what` is a plural, and `advice` a remedy other than a larger budget.
    pub fn check(&self, bytes: u64, what: &str, advice: &str) -> Result<()> {
        self.check_with(0, bytes, what, advice)
    }

    /// `own` bytes of the same thing are reserved already.
    fn check_with(&self, own: u64, more: u64, what: &str, advice: &str) -> Result<()> {
        if more <= self.available() {
            return Ok(());
        }
        let budget = ByteSize(self.total);
        let mut cause = format!("{what} need more than half of the memory budget of {budget}");
        if own.saturating_add(more) <= self.resident() {
            cause += ", together with the open files' buffers and the contigs' names";
        }
        Err(Error::new(Code::Memory, cause).remedy(format!("{advice}, or raise --max-memory")))
    }

    /// An empty one. The arguments are those of [`Self::check`].
    pub fn reservation(&self, what: &'static str, advice: &'static str) -> Reservation {
        Reservation { budget: self.clone(), bytes: 0, what, advice }
    }
}

impl Reservation {
    pub fn grow(&mut self, bytes: u64) -> Result<()> {
        self.budget.check_with(self.bytes, bytes, self.what, self.advice)?;
        self.budget.reserved.update(|all| all + bytes);
        self.bytes += bytes;
        Ok(())
    }

    pub fn grow_to(&mut self, bytes: u64) -> Result<()> {
        self.grow(bytes.saturating_sub(self.bytes))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.reserved.update(|all| all - self.bytes);
    }
}

impl<'h> BudgetedStorage<'h> {
    pub fn new(storage: &'h dyn Storage, memory: u64) -> Self {
        Self { storage, budget: Budget { total: memory, reserved: Rc::default() } }
    }
}

impl<'h> Deref for BudgetedStorage<'h> {
    type Target = dyn Storage + 'h;

    fn deref(&self) -> &Self::Target {
        self.storage
    }
}
