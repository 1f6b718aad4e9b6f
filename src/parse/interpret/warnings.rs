//! Collects warnings, and sums up floods of like ones.

use super::Interpreter;
use crate::parse::diagnostic::{Diagnostic, Severity};

/// Warnings of one kind that are shown in full.
const MOST_SHOWN: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Concern {
    UnknownCommand,
    ExtraArguments,
    Repeated,
    NothingToPop,
    FlatShape,
    IgnoredTransform,
}

#[derive(Default)]
pub struct Warnings {
    shown: Vec<Diagnostic>,
    /// For each concern: how often it came up, and where its last warning is in `shown`.
    tallies: Vec<(Concern, usize, usize)>,
}

impl Warnings {
    pub fn extend(&mut self, warnings: &[Diagnostic]) {
        self.shown.extend_from_slice(warnings);
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        for (_, count, last) in self.tallies {
            if count > MOST_SHOWN {
                self.shown[last].message += &format!(" (and {} more like this)", count - MOST_SHOWN);
            }
        }
        self.shown
    }
}

impl Interpreter<'_> {
    pub(super) fn warn(&mut self, concern: Concern, message: impl FnOnce() -> String) {
        let Warnings { shown, tallies } = &mut self.warnings;
        let index = tallies.iter().position(|tally| tally.0 == concern).unwrap_or_else(|| {
            tallies.push((concern, 0, 0));
            tallies.len() - 1
        });
        let (_, count, last) = &mut tallies[index];
        *count += 1;
        if *count <= MOST_SHOWN {
            *last = shown.len();
            let warning = Diagnostic::at(&self.program.source, self.offset, message());
            shown.push(Diagnostic { severity: Severity::Warning, ..warning });
        }
    }
}
