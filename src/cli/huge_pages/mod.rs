//! Memory from huge pages, of which as few as possible are touched.
//!
//! Faulting in small pages can take longer than the render, and a huge one is zeroed whole at its first
//! touch. Allocators that set room aside for each size and each thread touch twice as many as this does.

mod heaps;
mod pages;

use pages::{HUGE_PAGE, length_for, map};
use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

/// Small blocks' sizes are multiples of this, and all have this alignment.
const GRAIN: usize = 32;
const SMALL_SIZES: usize = 32;
const MOST_SPARE: u8 = 16;
/// All the alignment that a mapping is sure to keep when it grows.
const SMALLEST_PAGE: usize = 4096;

thread_local! {
    /// For each small size, some freed blocks that need no lock, and their number. Each points to the next.
    static SPARE: [Cell<(*mut u8, u8)>; SMALL_SIZES] = const { [const { Cell::new((null_mut(), 0)) }; _] };
}

pub struct HugePages;

enum Kind {
    /// With its place in [`SPARE`], and its rounded layout.
    Small(usize, Layout),
    Medium,
    /// A mapping of this length, which goes back to the system when it is freed.
    Large(usize),
}

impl Kind {
    #[inline]
    fn of(layout: Layout) -> Self {
        let place = (layout.size() - 1) / GRAIN;
        match Layout::from_size_align((place + 1) * GRAIN, GRAIN) {
            Ok(rounded) if place < SMALL_SIZES && layout.align() <= GRAIN => Self::Small(place, rounded),
            _ if layout.size() >= HUGE_PAGE && layout.align() <= SMALLEST_PAGE => {
                Self::Large(length_for(layout.size()))
            }
            _ => Self::Medium,
        }
    }
}

// SAFETY: a block's layout tells which kind it is, each kind is at least as large and as aligned as asked,
// and a block goes back to where its kind comes from.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Kind::of(layout) {
            Kind::Small(place, rounded) => SPARE.with(|spare| {
                let (block, count @ 1..) = spare[place].get() else { return heaps::take(rounded) };
                // SAFETY: `dealloc` wrote the pointer there.
                spare[place].set((unsafe { block.cast::<*mut u8>().read() }, count - 1));
                block
            }),
            Kind::Medium => heaps::take(layout),
            Kind::Large(length) => map(length),
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those of `alloc`, and the block has that size.
        unsafe {
            let block = self.alloc(layout);
            if !block.is_null() && !matches!(Kind::of(layout), Kind::Large(_)) {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block has that layout, and that the new one is valid.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            if let (Kind::Large(old), Kind::Large(new)) = (Kind::of(layout), Kind::of(wanted)) {
                let moved = libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE);
                return if moved == libc::MAP_FAILED { null_mut() } else { moved.cast() };
            }
            let moved = self.alloc(wanted);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that `alloc` gave the block for that layout. A small one has room
        // for a pointer.
        unsafe {
            match Kind::of(layout) {
                Kind::Small(place, rounded) => SPARE.with(|spare| {
                    let (next, count @ ..MOST_SPARE) = spare[place].get() else {
                        return heaps::give_back(block, rounded);
                    };
                    block.cast::<*mut u8>().write(next);
                    spare[place].set((block, count + 1));
                }),
                Kind::Medium => heaps::give_back(block, layout),
                Kind::Large(length) => _ = libc::munmap(block.cast(), length),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rayon::prelude::*;

    #[repr(align(128))]
    #[derive(Clone, PartialEq)]
    struct Aligned(u8);

    /// The test program has this allocator too.
    #[test]
    fn blocks_keep_their_contents_across_sizes_and_threads() {
        let size = |random: &mut fastrand::Rng| match random.u8(..40) {
            0 => HUGE_PAGE * random.usize(1..3) + [0, 1, HUGE_PAGE / 8, HUGE_PAGE / 8 + 1][random.usize(..4)],
            1 => HUGE_PAGE - random.usize(1..3),
            shift => random.usize(1..=1 << (shift % 14)),
        };
        let made = (0..1000u32).into_par_iter().with_max_len(1).map(|seed| {
            let mut random = fastrand::Rng::with_seed(seed.into());
            let mut block = vec![0u8; size(&mut random)];
            assert_eq!(block.iter().max(), Some(&0));
            block.fill(seed as u8);
            block.resize(size(&mut random), seed as u8);
            block.shrink_to_fit();
            (block, vec![Aligned(seed as u8); size(&mut random) / 128 + 1])
        });
        let made: Vec<_> = made.collect();
        made.into_par_iter().enumerate().rev().for_each(|(seed, (block, aligned))| {
            assert!(block.iter().all(|&byte| byte == seed as u8));
            assert!(
                aligned.as_ptr().is_aligned() && aligned.iter().all(|value| *value == Aligned(seed as u8))
            );
        });
    }
}
