//! Ctrl-C ends the program at once, except while it has something to finish or to save. SIGTERM,
//! which is how a scheduler ends a job, and SIGHUP, from a terminal that has gone, do the same.

use super::temporary;
use anyhow::Result;
use octaray::{AnimationError, RenderError};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::SeqCst};
use std::time::Instant;

/// Signals this close together are one request: `timeout` signals a process and then its group.
const ECHO_MILLISECONDS: u64 = 250;

static AT_ONCE: AtomicBool = AtomicBool::new(true);
/// The signal that has come, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
/// When the first signal came, in milliseconds.
static FIRST: AtomicU64 = AtomicU64::new(u64::MAX);

pub fn install() -> std::io::Result<()> {
    let start = Instant::now();
    [SIGINT, SIGTERM].into_iter().chain(hang_up()).try_for_each(|signal| {
        let handler = move || {
            let now = start.elapsed().as_millis() as u64;
            SIGNAL.store(signal, SeqCst);
            // A second Ctrl-C never waits. A second hang-up is no one's wish: shells pass theirs on.
            let is_second = now.saturating_sub(FIRST.fetch_min(now, SeqCst)) > ECHO_MILLISECONDS;
            if (is_second && matches!(signal, SIGINT | SIGTERM)) || AT_ONCE.load(SeqCst) {
                obey();
            }
        };
        // SAFETY: the handler uses atomics, the clock and `obey`, which neither allocates nor waits
        // for a lock, and makes only async-signal-safe calls.
        unsafe { low_level::register(signal, handler) }.map(drop)
    })
}

/// SIGHUP, unless it is being ignored, as under `nohup`.
#[cfg(unix)]
fn hang_up() -> Option<i32> {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    let inherited = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction
    };
    (inherited != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}

pub fn requested() -> bool {
    SIGNAL.load(SeqCst) != 0
}

/// Dies of the signal that has come, if one has. A shell's loop goes on after a mere exit status.
pub fn obey() {
    let signal @ 1.. = SIGNAL.load(SeqCst) else { return };
    temporary::sweep();
    // A container's first process cannot be killed from within.
    if cfg!(unix) && std::process::id() != 1 {
        let _ = low_level::emulate_default_handler(signal);
    }
    low_level::exit(128 + signal)
}

/// Fails if Ctrl-C has been pressed.
pub fn check() -> Result<(), RenderError> {
    if requested() { Err(RenderError::Cancelled) } else { Ok(()) }
}

pub fn is_interruption(error: &anyhow::Error) -> bool {
    error.downcast_ref() == Some(&RenderError::Cancelled)
        || matches!(error.downcast_ref(), Some(AnimationError::Render(RenderError::Cancelled)))
}

/// Runs `work` with Ctrl-C put off until it returns.
pub fn deferred<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let before = AT_ONCE.swap(false, SeqCst);
    let result = work();
    AT_ONCE.store(before, SeqCst);
    if before && requested() && result.is_ok() { Err(RenderError::Cancelled.into()) } else { result }
}

/// Lets Ctrl-C end a part of some deferred work that has nothing to lose.
pub fn at_once<T>(work: impl FnOnce() -> T) -> T {
    let before = AT_ONCE.swap(true, SeqCst);
    obey();
    let result = work();
    AT_ONCE.store(before, SeqCst);
    result
}
