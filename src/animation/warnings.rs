//! The warnings of many moments, each told once.

use crate::input::diagnostic::Diagnostic;
use crate::input::warnings::hidden_count;
use std::collections::HashMap;
use std::path::PathBuf;

/// A line's message may quote numbers that change with time, so the line alone tells it apart.
#[derive(PartialEq, Eq, Hash)]
enum WarningKey {
    Line(usize),
    Message(String),
}

#[derive(Default)]
pub struct FreshWarnings {
    /// With the most others that each has stood for.
    seen: HashMap<(PathBuf, WarningKey), usize>,
    pub untold: Vec<Diagnostic>,
}

impl FreshWarnings {
    /// Keeps those of one moment's warnings that no earlier moment had, or that now stand for more.
    pub fn add(&mut self, mut warnings: Vec<Diagnostic>) {
        let key = |Diagnostic { path, line, message, .. }: &Diagnostic| {
            let whole_file = || WarningKey::Message(message.clone());
            (path.clone(), line.as_ref().map_or_else(whole_file, |line| WarningKey::Line(line.0)))
        };
        warnings
            .retain(|warning| self.seen.get(&key(warning)).is_none_or(|&most| hidden_count(warning) > most));
        for warning in &warnings {
            if self.seen.insert(key(warning), hidden_count(warning)).is_some() {
                self.untold.retain(|earlier| key(earlier) != key(warning));
            }
        }
        self.untold.append(&mut warnings);
    }
}
