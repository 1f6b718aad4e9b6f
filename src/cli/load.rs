//! Reads a scene, and prints its warnings.

use super::arguments::Reading;
use super::failure::Reported;
use super::messages::{mention, say};
use anyhow::Result;
use octaray::{Diagnostic, Parsed, Severity, Source};
use std::path::Path;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn load(path: &Path, reading: &Reading) -> Result<Parsed> {
    let source =
        if is_standard_stream(path) { Source::read("stdin", std::io::stdin())? } else { Source::open(path)? };
    let parsed = source.parse()?;
    for warning in &parsed.warnings {
        if reading.strict {
            say(format_args!("{}", Diagnostic { severity: Severity::Error, ..warning.clone() }));
        } else {
            mention(format_args!("{warning}"));
        }
    }
    if reading.strict && !parsed.warnings.is_empty() { Err(Reported.into()) } else { Ok(parsed) }
}
