//! Counts what one thread allocates. A binary that wants counts makes [`Counting`] its global allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The system's allocator, which counts only inside [`measure`].
pub struct Counting;

/// What some work allocated.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// Blocks made or resized.
    pub allocations: usize,
    /// The most bytes that it held at once.
    pub peak: isize,
    /// The bytes that its result holds.
    pub held: isize,
}

thread_local! {
    static USAGE: Cell<Option<Usage>> = const { Cell::new(None) };
}

pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.set(Some(Usage::default()));
    let result = work();
    (result, USAGE.take().expect("it was set"))
}

fn record(allocations: usize, change: isize) {
    if let Some(usage) = USAGE.get() {
        let held = usage.held + change;
        USAGE.set(Some(Usage {
            allocations: usage.allocations + allocations,
            peak: usage.peak.max(held),
            held,
        }));
    }
}

// SAFETY: each method passes its arguments on to `System`, under the same contract.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(1, layout.size().cast_signed());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(0, -layout.size().cast_signed());
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(1, size.cast_signed() - layout.size().cast_signed());
        unsafe { System.realloc(block, layout, size) }
    }
}
