//! What is wrong with a part.

use std::io::{Error, ErrorKind, Result};
use std::path::Path;

pub const DAMAGED: &str = "the part is cut short or damaged";

pub fn invalid(problem: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidData, problem.to_string())
}

pub fn ensure(holds: bool, problem: impl ToString) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(problem)) }
}

/// Puts the file's name before an error's message.
pub fn in_file(path: &Path) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.kind(), format!("{}: {error}", path.display()))
}
