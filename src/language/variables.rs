//! The names that expressions read, and their values at one moment.

use super::expression::{Expression, Slot};
use super::parsed::Timing;
use std::collections::HashMap;
use std::f64::consts::{E, PI, TAU};

/// Those of the time come first.
const BUILT_IN: [&str; 6] = ["t", "frame", "seconds", "pi", "tau", "e"];

pub struct Variables<'a> {
    /// Those of the names from outside the scene that nothing has read yet.
    unused: &'a mut Vec<String>,
    slots: HashMap<String, Slot>,
    values: Vec<Option<f64>>,
    /// So many of the first slots are built in or come from outside the scene, and win.
    fixed: usize,
    stack: Vec<f64>,
    pub has_read_time: bool,
}

impl<'a> Variables<'a> {
    pub fn new(given: &[(String, f64)], unused: &'a mut Vec<String>, frame: f64, timing: Timing) -> Self {
        let built_in = [frame / f64::from(timing.frames), frame, frame / timing.rate, PI, TAU, E];
        let given = given.iter().map(|(name, value)| (name.as_str(), *value));
        let (slots, values): (_, Vec<_>) = (BUILT_IN.into_iter().zip(built_in).chain(given).enumerate())
            .map(|(slot, (name, value))| ((name.to_owned(), slot), Some(value)))
            .unzip();
        Self { unused, slots, fixed: values.len(), values, stack: Vec::new(), has_read_time: false }
    }

    pub fn is_name(word: &str) -> bool {
        word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    }

    pub fn check_name(name: &str) -> Result<(), String> {
        if BUILT_IN.contains(&name) || name.parse::<f64>().is_ok() {
            return Err(format!("`{name}` is built in; choose another name"));
        }
        let problem = || "a name is a letter, then letters, digits and underscores".to_owned();
        Self::is_name(name).then_some(()).ok_or_else(problem)
    }

    /// The slot of a name that is about to be set.
    pub fn declare(&mut self, name: &str) -> Result<Slot, String> {
        Self::check_name(name)?;
        Ok(*self.slots.entry(name.into()).or_insert_with(|| {
            self.values.push(None);
            self.values.len() - 1
        }))
    }

    /// Sets a name or, with `None`, forgets it. Returns what it was.
    pub fn set(&mut self, slot: Slot, value: Option<f64>) -> Option<f64> {
        if slot < self.fixed { None } else { std::mem::replace(&mut self.values[slot], value) }
    }

    /// Its names count as read, since it is about to be worked out and has no branch that skips any.
    pub fn compile(&mut self, text: &str) -> Result<Expression, String> {
        Expression::compile(text, &mut |name| {
            let slot = *self.slots.get(name)?;
            self.has_read_time |= slot < 3;
            if slot < self.fixed {
                self.unused.retain(|unused| unused != name);
            }
            self.values[slot].map(|_| slot)
        })
    }

    /// An error completes a sentence that begins with the expression.
    #[inline]
    pub fn evaluate(&mut self, expression: &Expression) -> Result<f64, String> {
        expression.evaluate(&self.values, &mut self.stack).map_err(|slot| {
            let name = self.slots.iter().find(|named| *named.1 == slot).map_or("", |named| named.0);
            Expression::unnamed(name)
        })
    }
}
