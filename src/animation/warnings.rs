//! The warnings of many moments, each told once.

use crate::input::diagnostic::Diagnostic;
use std::collections::HashSet;
use std::path::PathBuf;

/// A line's message may quote numbers that change with time, so the line alone tells it apart.
#[derive(PartialEq, Eq, Hash)]
enum WarningKey {
    Line(usize),
    Message(String),
}

#[derive(Default)]
pub struct FreshWarnings {
    seen: HashSet<(PathBuf, WarningKey)>,
    pub untold: Vec<Diagnostic>,
}

impl FreshWarnings {
    /// Keeps those of one moment's warnings that no earlier moment had.
    pub fn add(&mut self, mut warnings: Vec<Diagnostic>) {
        let key = |Diagnostic { path, line, message, .. }: &Diagnostic| {
            let whole_file = || WarningKey::Message(message.clone());
            (path.clone(), line.as_ref().map_or_else(whole_file, |line| WarningKey::Line(line.0)))
        };
        warnings.retain(|warning| !self.seen.contains(&key(warning)));
        self.seen.extend(warnings.iter().map(key));
        self.untold.append(&mut warnings);
    }
}
