//! Ctrl-C ends the program at once, except while it has something to finish or to clear away.

use super::failure::INTERRUPTED;
use octaray::RenderError;
use signal_hook::consts::SIGINT;
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

static AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn install() -> std::io::Result<()> {
    flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), AT_ONCE.clone())?;
    // A second Ctrl-C never waits.
    flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), REQUESTED.clone())?;
    flag::register(SIGINT, REQUESTED.clone()).map(drop)
}

pub fn requested() -> bool {
    REQUESTED.load(SeqCst)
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
