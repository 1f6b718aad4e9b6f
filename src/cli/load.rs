//! Reads a scene, and prints its warnings.

use super::arguments::Reading;
use super::failure::{Reported, Usage};
use super::memory;
use super::messages::{mention, say};
use anyhow::Result;
use octaray::{Diagnostic, Script, Severity, Source, Staging};
use std::path::Path;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn open(path: &Path, reading: &Reading, staging: Staging) -> Result<Script> {
    memory::blame(path);
    let source =
        if is_standard_stream(path) { Source::read("stdin", std::io::stdin())? } else { Source::open(path)? };
    script(source, reading, staging)
}

pub fn script(source: Source, reading: &Reading, staging: Staging) -> Result<Script> {
    let mut script = Script::with_staging(source, staging);
    reading.definitions.iter().try_for_each(|(name, value)| script.define(name, *value)).map_err(Usage)?;
    Ok(script)
}

pub fn report_warnings(warnings: &[Diagnostic], reading: &Reading) -> Result<()> {
    for warning in warnings {
        if reading.strict {
            say(format_args!("{}", Diagnostic { severity: Severity::Error, ..warning.clone() }));
        } else {
            mention(format_args!("{warning}"));
        }
    }
    if reading.strict && !warnings.is_empty() { Err(Reported.into()) } else { Ok(()) }
}
