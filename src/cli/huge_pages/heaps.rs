//! Blocks that are smaller than a huge page, packed tightly by `dlmalloc`. The byte after each names its heap.

use super::pages::{HUGE_PAGE, PAGE, map};
use dlmalloc::Dlmalloc;
use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

const SEGMENT: usize = 4 * HUGE_PAGE;
/// After waiting this often for its heap, a thread moves to the next one in turn.
const MOST_WAITS: u32 = 64;

/// All threads begin in the first, so the others cost nothing until threads contend.
static HEAPS: [Heap; 16] = [const {
    let mut heap = Dlmalloc::new_with_allocator(Segments);
    heap.set_max_release_check_rate(32);
    Heap(Mutex::new(heap))
}; _];

#[repr(align(128))]
struct Heap(Mutex<Dlmalloc<Segments>>);

impl Heap {
    /// It is held so briefly that going to sleep would take longer.
    fn lock(&self) -> MutexGuard<'_, Dlmalloc<Segments>> {
        for _ in 0..256 {
            if let Ok(heap) = self.0.try_lock() {
                return heap;
            }
            std::thread::yield_now();
        }
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A block, or null.
pub fn take(layout: Layout) -> *mut u8 {
    static MOVES: AtomicUsize = AtomicUsize::new(1);
    thread_local! {
        /// This thread's heap, and how often it has waited there.
        static HOME: Cell<(usize, u32)> = const { Cell::new((0, 0)) };
    }
    let (index, waits) = HOME.get();
    let mut heap = HEAPS[index].0.try_lock().unwrap_or_else(|_| {
        HOME.set(if waits < MOST_WAITS {
            (index, waits + 1)
        } else {
            (MOVES.fetch_add(1, Relaxed) % HEAPS.len(), 0)
        });
        HEAPS[index].lock()
    });
    // SAFETY: a layout's alignment is valid, and the block has room for the byte.
    unsafe {
        let block = heap.malloc(layout.size() + 1, layout.align());
        if !block.is_null() {
            block.add(layout.size()).write(index as u8);
        }
        block
    }
}

/// # Safety
/// [`take`] must have given the block for this layout, and it must not be used again.
pub unsafe fn give_back(block: *mut u8, layout: Layout) {
    // SAFETY: the byte after it names the heap that it came from.
    unsafe {
        HEAPS[usize::from(block.add(layout.size()).read())].lock().free(
            block,
            layout.size() + 1,
            layout.align(),
        )
    }
}

/// What the heaps grow by.
struct Segments;

// SAFETY: each segment is a new mapping of at least the size asked, and is unmapped only whole.
unsafe impl dlmalloc::Allocator for Segments {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        // The heap marks a segment's end at once, which is then not in a huge page.
        let length = size.next_multiple_of(SEGMENT) + PAGE;
        (map(length), length, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, segment: *mut u8, length: usize) -> bool {
        // SAFETY: the heap has nothing left in it.
        unsafe { libc::munmap(segment.cast(), length) == 0 }
    }

    fn can_release_part(&self, _: u32) -> bool {
        true
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}
