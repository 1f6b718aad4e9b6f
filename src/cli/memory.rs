//! Running out of memory ends the program with a message, where Rust would abort.

#[cfg(target_os = "linux")]
use super::huge_pages::HugePages as Heap;
use super::temporary;
#[cfg(not(target_os = "linux"))]
use std::alloc::System as Heap;
use std::alloc::{GlobalAlloc, Layout};
use std::fmt::Arguments;
use std::io::{Write, stderr};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const NO_THREADS: &str = "cannot start the threads; give fewer with --threads, or allow more memory";

/// What messages start with, made while there is memory to make it.
static SUBJECT: Mutex<String> = Mutex::new(String::new());

/// Names the file that the work is for from now on.
pub fn blame(path: &Path) {
    let name = format!("{}: ", path.display());
    if let Ok(mut subject) = SUBJECT.lock() {
        *subject = name;
    }
}

/// Allocates nothing, and may be called on any thread.
#[cold]
fn give_up(problem: Arguments) -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    while IS_ENDING.swap(true, SeqCst) {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    let subject = SUBJECT.try_lock();
    let _ = writeln!(stderr(), "error: {}{problem}", subject.as_ref().map_or("", |subject| subject));
    temporary::sweep();
    signal_hook::low_level::exit(1)
}

/// An allocator that never gives null.
pub struct Allocator;

#[inline(always)]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    #[cold]
    #[inline(never)]
    fn refused(size: usize) -> ! {
        give_up(format_args!("not enough memory: a request for {size} more bytes was refused"))
    }
    if block.is_null() { refused(size) } else { block }
}

// SAFETY: every call goes to `Heap`, and a failure exits without unwinding.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `Heap` needs.
        granted(unsafe { Heap.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        granted(unsafe { Heap.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`; the block came from `Heap`.
        granted(unsafe { Heap.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `realloc`.
        unsafe { Heap.dealloc(block, layout) }
    }
}

/// Runs `build`, which makes a pool and waits for its threads. One that gets a stack, but then no
/// room to set itself up, panics in Rust's runtime or aborts in C's, so both are caught meanwhile.
pub fn start_threads<T>(build: impl FnOnce() -> Result<T, rayon::ThreadPoolBuildError>) -> T {
    extern "C" fn fail(_: libc::c_int) {
        give_up(format_args!("{NO_THREADS}"))
    }
    // glibc would set aside 64 MiB of addresses for each thread, which a `ulimit -v` counts.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a limit, under the C allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| fail(0)));
    // SAFETY: the signal comes from a thread's own call of `abort` before it runs any of our code,
    // so that thread holds nothing that the handler needs, and the handler never returns.
    let handler = unsafe { libc::signal(libc::SIGABRT, fail as *const () as libc::sighandler_t) };
    let Ok(pool) = build() else { give_up(format_args!("{NO_THREADS}")) };
    // SAFETY: it puts back the handler that was there.
    unsafe { libc::signal(libc::SIGABRT, handler) };
    std::panic::set_hook(hook);
    pool
}
