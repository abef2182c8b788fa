//! Ends the run with a message when the system refuses memory. Rust would abort, and leave the
//! temporary files.
#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    process,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use crate::{terminal, unfinished};

#[global_allocator]
static ALLOCATOR: Checked = Checked;

struct Checked;

// SAFETY: every call goes unchanged to the system's allocator, and none unwinds.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(block, layout) }
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { give_up() } else { block }
}

#[cold]
fn give_up() -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    if IS_ENDING.swap(true, Ordering::Relaxed) {
        // The first to fail tells of it.
        thread::sleep(Duration::from_secs(2));
        process::exit(1);
    }
    let _guard = unfinished::remove_without_waiting();
    terminal::note(
        "error[memory]: the system refused more memory. \
         Give a lower --max-memory or fewer --threads, or run it with more memory.",
    );
    process::exit(1)
}
