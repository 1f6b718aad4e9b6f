//! Mappings of huge pages.

use std::ptr::null_mut;

pub const HUGE_PAGE: usize = 2 << 20;
/// A multiple of any system's page.
pub const PAGE: usize = 64 << 10;

/// What to map for `size` bytes. A short tail is cheaper in small pages.
pub fn length_for(size: usize) -> usize {
    size.next_multiple_of(if size % HUGE_PAGE <= HUGE_PAGE / 8 { PAGE } else { HUGE_PAGE })
}

/// Zeros that begin on a huge page, or null. `length` is a multiple of [`PAGE`].
pub fn map(length: usize) -> *mut u8 {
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
