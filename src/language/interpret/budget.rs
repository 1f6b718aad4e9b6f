//! Counts the work that `repeat` and `include` add, and stops a loop that is heading past a limit.

use super::fault::Outcome;
use crate::scene::limits;
use octaray_core::require;

/// The steps that these count as, where an addition is one.
pub mod steps {
    pub const LINE: u64 = 8;
    /// One that calls for a sine or a square root, or checks the view.
    pub const SLOW_LINE: u64 = 30;
    /// A byte of a name or other word, and a byte of an expression that is compiled anew.
    pub const WORD_BYTE: u64 = 4;
    pub const EXPRESSION_BYTE: u64 = 16;
    /// An object or a combination, which will need a tree of its own.
    pub const OBJECT: u64 = 200;
    /// A part of a model.
    pub const PART: u64 = 60;
    /// The map of a `sky`.
    pub const SKY: u64 = 4_000_000;
}

/// A loop's pace is trusted once it has used this share of a limit. Until then it has been quick.
const TRIAL_SHARE: u64 = 32;

#[derive(Clone, Copy, Default)]
pub struct WorkDone {
    lines: u64,
    steps: u64,
}

#[derive(Default)]
pub struct Budget {
    pub spent: WorkDone,
    /// The lines of all the different files.
    pub written: u64,
    /// How many of the open loops and files are past their first time through.
    pub again: u32,
}

impl Budget {
    pub fn is_repeating(&self) -> bool {
        self.again > 0
    }

    #[inline]
    pub fn count_lines(&mut self, lines: u64) -> Outcome {
        self.spent.lines += lines;
        self.count_steps(lines * steps::LINE)
    }

    /// Work that is done for the first time is free, since it is in proportion to the files.
    #[inline]
    pub fn count_steps(&mut self, steps: u64) -> Outcome {
        self.count_copy(if self.is_repeating() { steps } else { 0 })
    }

    /// Counts work that has been done before, even if by another line.
    #[inline]
    pub fn count_copy(&mut self, steps: u64) -> Outcome {
        self.spent.steps += steps;
        self.foresee(0, 0)
    }

    /// Refuses now if this much more would be too much.
    #[inline]
    pub fn foresee(&self, lines: u64, steps: u64) -> Outcome {
        require!(
            self.spent.lines.saturating_add(lines) <= self.written + limits::REPEATED_LINES,
            "`repeat` and `include` may add at most {} lines to a scene",
            limits::REPEATED_LINES
        );
        require!(
            self.spent.steps.saturating_add(steps) <= limits::REPEATED_STEPS,
            "this repeats too much work: at most {} steps are allowed, where a line is about {} and an operator 1",
            limits::REPEATED_STEPS,
            steps::LINE
        );
        Ok(())
    }

    /// Foresees a loop's `left` rounds from the `done` since `start`. They are taken to cost half as
    /// much, which is right for a loop whose body shrinks steadily.
    #[inline]
    pub fn foresee_rounds(&self, start: WorkDone, done: u32, left: u32) -> Outcome {
        let to_come = |used: u64, limit: u64| {
            if used < limit / TRIAL_SHARE {
                0
            } else {
                used.saturating_mul(left.into()) / (2 * u64::from(done))
            }
        };
        self.foresee(
            to_come(self.spent.lines - start.lines, limits::REPEATED_LINES),
            to_come(self.spent.steps - start.steps, limits::REPEATED_STEPS),
        )
    }
}
