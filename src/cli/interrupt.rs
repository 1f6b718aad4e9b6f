//! Ctrl-C ends the program at once, except while it has something to finish or to clear away.
//! SIGTERM, which is how a scheduler ends a job, does the same.

use octaray::RenderError;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::SeqCst};
use std::time::Instant;

/// Signals this close together are one request: `timeout` signals a process and then its group.
const ECHO_MILLISECONDS: u64 = 250;

static AT_ONCE: AtomicBool = AtomicBool::new(true);
/// The exit status that a signal has asked for, or 0.
static STATUS: AtomicU8 = AtomicU8::new(0);
/// When the first signal came, in milliseconds.
static FIRST: AtomicU64 = AtomicU64::new(u64::MAX);

pub fn install() -> std::io::Result<()> {
    let start = Instant::now();
    [SIGINT, SIGTERM].into_iter().try_for_each(|signal| {
        let handler = move || {
            let (now, status) = (start.elapsed().as_millis() as u64, 128 + signal);
            STATUS.store(status as u8, SeqCst);
            // A second Ctrl-C never waits.
            let is_second = now.saturating_sub(FIRST.fetch_min(now, SeqCst)) > ECHO_MILLISECONDS;
            if is_second || AT_ONCE.load(SeqCst) {
                low_level::exit(status);
            }
        };
        // SAFETY: the handler uses only atomics, the clock and `_exit`, which are async-signal-safe.
        unsafe { low_level::register(signal, handler) }.map(drop)
    })
}

pub fn requested() -> bool {
    exit_status() != 0
}

/// What shells report for the signal that came: 130 for Ctrl-C.
pub fn exit_status() -> u8 {
    STATUS.load(SeqCst)
}

/// Fails if Ctrl-C has been pressed.
pub fn check() -> Result<(), RenderError> {
    if requested() { Err(RenderError::Cancelled) } else { Ok(()) }
}

/// Runs `work` with Ctrl-C put off until it returns.
pub fn deferred<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let before = AT_ONCE.swap(false, SeqCst);
    let result = work();
    AT_ONCE.store(before, SeqCst);
    if before && requested() && result.is_ok() { Err(RenderError::Cancelled.into()) } else { result }
}

/// Passes over a Ctrl-C that is already being dealt with.
pub fn expected(error: anyhow::Error) -> anyhow::Result<()> {
    if super::failure::is_interruption(&error) { Ok(()) } else { Err(error) }
}
