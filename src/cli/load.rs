//! Reads a scene, and prints its warnings.

use super::arguments::Reading;
use super::failure::{Reported, Usage};
use super::messages::{mention, say};
use anyhow::Result;
use octaray::{Diagnostic, Parsed, Script, Severity, Source};
use std::path::Path;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn load(path: &Path, reading: &Reading) -> Result<(Script, Parsed)> {
    let source =
        if is_standard_stream(path) { Source::read("stdin", std::io::stdin())? } else { Source::open(path)? };
    evaluate(source, reading)
}

pub fn script(source: Source, reading: &Reading) -> Result<Script> {
    let mut script = Script::new(source);
    reading.definitions.iter().try_for_each(|(name, value)| script.define(name, *value)).map_err(Usage)?;
    Ok(script)
}

fn evaluate(source: Source, reading: &Reading) -> Result<(Script, Parsed)> {
    let mut script = script(source, reading)?;
    let parsed = script.at(0.0)?;
    report_warnings(&parsed, reading).map(|()| (script, parsed))
}

pub fn report_warnings(parsed: &Parsed, reading: &Reading) -> Result<()> {
    for warning in &parsed.warnings {
        if reading.strict {
            say(format_args!("{}", Diagnostic { severity: Severity::Error, ..warning.clone() }));
        } else {
            mention(format_args!("{warning}"));
        }
    }
    if reading.strict && !parsed.warnings.is_empty() { Err(Reported.into()) } else { Ok(()) }
}
