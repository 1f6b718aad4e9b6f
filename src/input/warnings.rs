//! Collects warnings, and sums up floods of like ones.

use super::diagnostic::{Diagnostic, Severity};
use std::collections::HashSet;

/// Warnings of one kind that are shown in full.
const MOST_SHOWN: usize = 5;
/// Around the number of the others, at the end of the last one that is.
const MORE: [&str; 2] = [" (and ", " more like this)"];

/// How many others a warning stands for.
pub fn hidden_count(warning: &Diagnostic) -> usize {
    let counted = warning.message.strip_suffix(MORE[1]).and_then(|rest| rest.rsplit_once(MORE[0]));
    counted.and_then(|(_, count)| count.parse().ok()).unwrap_or(0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    UnknownCommand,
    ExtraArguments,
    Repeated,
    NothingToPop,
    FlatShape,
    IgnoredTransform,
    IgnoredMaterial,
    MissingMaterials,
    MissingTexture,
    /// Part of a model that would change the picture, and is not drawn.
    NotDrawn,
}

/// Something that a model does without.
pub type Omission = (Concern, Diagnostic);

#[derive(Default)]
pub struct Warnings {
    shown: Vec<Diagnostic>,
    /// For each concern: how often it came up, and where its last warning is in `shown`.
    counts: Vec<(Concern, usize, usize)>,
    /// The addresses of the lists of omissions that have been added.
    lists: HashSet<usize>,
}

impl Warnings {
    pub fn add(&mut self, concern: Concern, warning: impl FnOnce() -> Diagnostic) {
        let index = self.counts.iter().position(|counted| counted.0 == concern).unwrap_or_else(|| {
            self.counts.push((concern, 0, 0));
            self.counts.len() - 1
        });
        let (_, count, last) = &mut self.counts[index];
        *count += 1;
        if *count <= MOST_SHOWN {
            *last = self.shown.len();
            self.shown.push(Diagnostic { severity: Severity::Warning, ..warning() });
        }
    }

    /// Adds one file's omissions. Each counts once, however often it or the file is named.
    pub fn add_once(&mut self, omissions: &[Omission]) {
        if self.lists.insert(omissions.as_ptr().addr()) {
            let mut seen = HashSet::new();
            for (concern, warning) in omissions.iter().filter(|omission| seen.insert(&omission.1.message)) {
                self.add(*concern, || warning.clone());
            }
        }
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        for (_, count, last) in self.counts {
            if count > MOST_SHOWN {
                self.shown[last].message += &format!("{}{}{}", MORE[0], count - MOST_SHOWN, MORE[1]);
            }
        }
        self.shown
    }
}
