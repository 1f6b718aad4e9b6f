//! From errors to messages and exit statuses.

use super::messages::say;
use octaray::{Diagnostic, RenderError};
use std::process::ExitCode;

pub const INTERRUPTED: u8 = 130;

/// Flags that cannot work together, or with this scene.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// A failure whose messages have been printed already.
#[derive(Debug, thiserror::Error)]
#[error("see the messages above")]
pub struct Reported;

pub fn report(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref() == Some(&RenderError::Cancelled) {
        return INTERRUPTED.into();
    }
    if error.is::<Diagnostic>() {
        say(format_args!("{error}"));
    } else if !error.is::<Reported>() {
        say(format_args!("error: {error:#}"));
    }
    if error.is::<Usage>() { 2.into() } else { ExitCode::FAILURE }
}
