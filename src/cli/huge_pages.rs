//! Memory from huge pages, of which as few as possible are touched.
//!
//! Faulting in small pages can take longer than the render, and a huge one is zeroed whole at its first
//! touch. Allocators that set room aside for each size and each thread touch twice as many as this does.

use dlmalloc::Dlmalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

const HUGE_PAGE: usize = 2 << 20;
/// A multiple of any system's page.
const PAGE: usize = 64 << 10;
/// Less than this of a block's last huge page is cheaper in small ones.
const SHORT_TAIL: usize = HUGE_PAGE / 8;
const SEGMENT: usize = 4 * HUGE_PAGE;

/// A thread takes the first that is free, so the later ones cost nothing until threads contend.
static HEAPS: [Mutex<Dlmalloc<Segments>>; 16] = [const {
    let mut heap = Dlmalloc::new_with_allocator(Segments);
    heap.set_max_release_check_rate(32);
    Mutex::new(heap)
}; 16];

/// A large block is a mapping of its own, and goes back to the system when it is freed. The others
/// share heaps, and the byte after each names its heap.
pub struct HugePages;

fn is_large(size: usize) -> bool {
    size >= HUGE_PAGE
}

fn mapped_length(size: usize) -> usize {
    size.next_multiple_of(if size % HUGE_PAGE <= SHORT_TAIL { PAGE } else { HUGE_PAGE })
}

/// Zeros that begin on a huge page, or null.
fn map(length: usize) -> *mut u8 {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and the other calls stay inside it.
    unsafe {
        let room = libc::mmap(null_mut(), length + HUGE_PAGE, access, kind, -1, 0);
        if room == libc::MAP_FAILED {
            return null_mut();
        }
        let skipped = room.addr().next_multiple_of(HUGE_PAGE) - room.addr();
        libc::munmap(room, skipped);
        libc::munmap(room.add(skipped + length), HUGE_PAGE - skipped);
        libc::madvise(room.add(skipped), length, libc::MADV_HUGEPAGE);
        room.add(skipped).cast()
    }
}

/// A heap is held so briefly that going to sleep would take longer.
fn wait_for(heap: usize) -> MutexGuard<'static, Dlmalloc<Segments>> {
    for _ in 0..256 {
        if let Ok(heap) = HEAPS[heap].try_lock() {
            return heap;
        }
        std::thread::yield_now();
    }
    HEAPS[heap].lock().unwrap_or_else(PoisonError::into_inner)
}

// SAFETY: a block's size tells which kind it is, and it goes back to where it came from. Both kinds
// are aligned as asked, or refused. A heap is used only under its lock.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_large(layout.size()) {
            return if layout.align() <= PAGE { map(mapped_length(layout.size())) } else { null_mut() };
        }
        let free = HEAPS.iter().enumerate().find_map(|(index, heap)| Some((index, heap.try_lock().ok()?)));
        let (index, mut heap) = free.unwrap_or_else(|| (0, wait_for(0)));
        // SAFETY: the block has room for the byte.
        unsafe {
            let block = heap.malloc(layout.size() + 1, layout.align());
            drop(heap);
            if !block.is_null() {
                block.add(layout.size()).write(index as u8);
            }
            block
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those of `alloc`, and the block has that size.
        unsafe {
            let block = self.alloc(layout);
            if !block.is_null() && !is_large(layout.size()) {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block has that layout, and that the new one is valid.
        unsafe {
            if is_large(layout.size()) && is_large(size) {
                let [old, new] = [layout.size(), size].map(mapped_length);
                let moved = libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE);
                return if moved == libc::MAP_FAILED { null_mut() } else { moved.cast() };
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that `alloc` gave the block for that layout.
        unsafe {
            if is_large(layout.size()) {
                libc::munmap(block.cast(), mapped_length(layout.size()));
            } else {
                wait_for(block.add(layout.size()).read().into()).free(
                    block,
                    layout.size() + 1,
                    layout.align(),
                );
            }
        }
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
