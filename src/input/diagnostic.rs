//! Errors and warnings that name a file and a line.

use std::fmt;
use std::path::{Path, PathBuf};

/// Longer lines and words are cut short in messages.
const LONGEST_QUOTE: usize = 160;

/// Whether a problem stops the render.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The scene can be rendered, though perhaps not as it was meant.
    Warning,
    /// The scene cannot be rendered.
    Error,
}

/// A problem in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stops the render.
    pub severity: Severity,
    /// The file.
    pub path: PathBuf,
    /// The line's number, from 1, and its text. `None` if the whole file is meant.
    pub line: Option<(usize, String)>,
    /// What is wrong, and what was expected.
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn about_file(path: &Path, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, path: path.into(), line: None, message: message.into() }
    }
}

/// Users' bytes as text that is safe to print on a terminal.
pub fn quote(bytes: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_QUOTE)]);
    let ellipsis = if bytes.len() > LONGEST_QUOTE { "..." } else { "" };
    shown.replace('\t', " ").replace(char::is_control, "\u{fffd}") + ellipsis
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (path, message) = (self.path.display(), &self.message);
        let severity = match self.severity {
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        match &self.line {
            Some((number, text)) => {
                write!(formatter, "{path}:{number}: {severity}: {message}\n{number:>6} | {text}")
            }
            None => write!(formatter, "{path}: {severity}: {message}"),
        }
    }
}

impl std::error::Error for Diagnostic {}
