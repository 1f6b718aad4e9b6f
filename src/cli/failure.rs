//! From errors to messages and exit statuses.

use super::interrupt::{self, is_interruption};
use super::messages::say;
use octaray::{AnimationError, Diagnostic};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Flags that cannot work together, or with this scene.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// A failure whose messages have been printed already.
#[derive(Debug, thiserror::Error)]
#[error("see the messages above")]
pub struct Reported;

pub fn report(error: &anyhow::Error) -> ExitCode {
    if is_interruption(error) {
        return ExitCode::FAILURE;
    }
    if error.is::<Diagnostic>() || matches!(error.downcast_ref(), Some(AnimationError::Script(_))) {
        say(format_args!("{error}"));
    } else if !error.is::<Reported>() {
        say(format_args!("error: {error:#}"));
    }
    if error.is::<Usage>() { 2.into() } else { ExitCode::FAILURE }
}

/// Does the work for each scene. One that fails is reported, and does not stop the others.
pub fn each_scene(
    scenes: &[PathBuf],
    mut work: impl FnMut(&Path) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut failed = 0;
    for scene in scenes {
        match work(scene) {
            Err(error) if scenes.len() == 1 || interrupt::requested() => return Err(error),
            Err(error) => {
                report(&error);
                failed += 1;
            }
            Ok(()) => {}
        }
    }
    anyhow::ensure!(failed == 0, "{failed} of {} scenes failed", scenes.len());
    Ok(())
}
