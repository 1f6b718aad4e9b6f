//! What changed between two records.

use super::record::Record;
use super::report::{plain, table};

/// Shorter times are mostly the scheduler's.
const SHORTEST_MS: f64 = 1.0;

struct Change {
    names: [String; 3],
    old: f64,
    new: f64,
    /// Half the width of the ratio's 95% interval.
    uncertainty: f64,
    /// Whether a failure may rest on it. Only octaray's own figures count.
    counts: bool,
}

impl Change {
    fn share(&self) -> f64 {
        self.new / self.old - 1.0
    }
}

/// What changed between two records.
pub struct Comparison {
    changes: Vec<Change>,
    notes: Vec<String>,
}

impl Comparison {
    /// Pairs the figures that both have.
    pub fn new(old: &Record, new: &Record) -> Self {
        let (mut changes, mut notes) = (Vec::new(), Vec::new());
        if old.cpu != new.cpu {
            notes.push(format!("The old record is from another CPU: {}", old.cpu));
        }
        if old.suite_version.zip(new.suite_version).is_some_and(|(old, new)| old != new) {
            notes.push("The old record is of another version of the suite".into());
        }
        for entry in &new.results {
            let (scene, label) = (&entry.scene, entry.label());
            let Some(before) =
                old.results.iter().find(|before| before.scene == *scene && before.label() == label)
            else {
                notes.push(format!("{scene}, {label}: not in the old record"));
                continue;
            };
            if before.image_hash != entry.image_hash {
                notes.push(format!("{scene}, {label}: the image has changed"));
            }
            for timing in &entry.timings {
                let Some(earlier) = before.timing(&timing.name).filter(|earlier| earlier.median() > 0.0)
                else {
                    continue;
                };
                let (old, new) = (earlier.median(), timing.median());
                changes.push(Change {
                    names: [scene, &label, &timing.name].map(|name| plain(name, false)),
                    old,
                    new,
                    uncertainty: 1.96 * earlier.uncertainty().hypot(timing.uncertainty()) * new / old,
                    counts: entry.tracer == "octaray" && new >= SHORTEST_MS,
                });
            }
        }
        Self { changes, notes }
    }

    /// Whether they have none in common.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// How many figures are slower by more than `share`, even at the kind end of their interval.
    pub fn regressions(&self, share: f64) -> usize {
        self.changes
            .iter()
            .filter(|change| change.counts && change.share() - change.uncertainty > share)
            .count()
    }

    /// The changes, as text.
    pub fn table(&self) -> String {
        let rows = self.changes.iter().map(|change| {
            let verdict = match change.share() {
                share if share > change.uncertainty => "slower",
                share if share < -change.uncertainty => "faster",
                _ => "",
            };
            let share = format!("{:+.1}% ±{:.1}%", 100.0 * change.share(), 100.0 * change.uncertainty);
            [
                &change.names[..],
                &[format!("{:.2}", change.old), format!("{:.2}", change.new), share, verdict.into()],
            ]
            .concat()
        });
        let table = table(&["scene", "tracer", "figure", "old ms", "new ms", "change", ""], 3, rows);
        let notes: String = self.notes.iter().map(|note| plain(note, false) + "\n").collect();
        format!("Changes, with their 95% intervals\n\n{table}{notes}")
    }
}
