//! A line of text, taken apart.

use crate::language::command::Command;
use crate::language::expression::{Expression, Slot};

/// An argument that stands for a number.
pub enum Value {
    Number(f64),
    /// With its text, for messages.
    Expression(Expression, Box<str>),
}

pub enum Line {
    Blank,
    Unknown(String),
    /// A command with a fixed number of values.
    Values {
        command: Command,
        values: Vec<Value>,
        /// The name that `let` or `repeat` sets.
        name: Option<Slot>,
        has_extra: bool,
    },
    Words(Command, String),
}
