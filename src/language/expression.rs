//! Expressions, with the precedence of C and with `^` for powers. Each is compiled to a list of
//! operations on a stack, so that a loop can work it out again quickly.

use super::functions::{self, Function};
use crate::input::diagnostic::quote;
use std::mem::replace;

/// Brackets, calls and signs nest no deeper than this.
const DEEPEST: usize = 64;
/// Signs bind more tightly than products and less than powers, so `-2^2` is -4.
const SIGN: u8 = 7;
/// The steps that a call, a power or a remainder counts as. Any other operation is one.
const SLOW_STEPS: u64 = 12;

type Operator = (&'static str, u8, fn(f64, f64) -> f64);

/// Spellings that begin with another come before it.
const OPERATORS: [Operator; 16] = [
    ("||", 1, either),
    ("or", 1, either),
    ("&&", 2, both),
    ("and", 2, both),
    ("==", 3, |left, right| (left == right).into()),
    ("!=", 3, |left, right| (left != right).into()),
    ("<=", 4, |left, right| (left <= right).into()),
    (">=", 4, |left, right| (left >= right).into()),
    ("<", 4, |left, right| (left < right).into()),
    (">", 4, |left, right| (left > right).into()),
    ("+", 5, |left, right| left + right),
    ("-", 5, |left, right| left - right),
    ("*", 6, |left, right| left * right),
    ("/", 6, |left, right| left / right),
    ("%", 6, |left, right| left % right),
    ("^", 8, f64::powf),
];

fn either(left: f64, right: f64) -> f64 {
    if left != 0.0 { left } else { right }
}

fn both(left: f64, right: f64) -> f64 {
    if left != 0.0 { right } else { left }
}

/// Where a name's value is kept.
pub type Slot = usize;

/// Gives the slot of a name that has a value.
pub type LookUp<'a> = dyn FnMut(&str) -> Option<Slot> + 'a;

#[derive(Clone, Copy)]
enum Instruction {
    Number(f64),
    Name(Slot),
    Negate,
    Not,
    Binary(fn(f64, f64) -> f64),
    /// With the number of its arguments.
    Call(Function, u32),
}

#[derive(Default)]
pub struct Expression {
    operations: Vec<Instruction>,
    /// The work of one evaluation.
    pub steps: u64,
}

impl Expression {
    /// An error completes a sentence that begins with the expression.
    pub fn compile(text: &str, look_up: &mut LookUp) -> Result<Self, String> {
        let mut reader = ExpressionParser { rest: text, look_up, compiled: Self::default() };
        reader.expression(0, 0)?;
        if reader.rest.trim().is_empty() { Ok(reader.compiled) } else { Err(malformed()) }
    }

    pub fn unnamed(name: &str) -> String {
        format!("uses `{}`, which no `let` has named", quote(name.as_bytes()))
    }

    /// Fails with the slot of a name that has lost its value. `stack` is spare room.
    #[inline]
    pub fn evaluate(&self, values: &[Option<f64>], stack: &mut Vec<f64>) -> Result<f64, Slot> {
        stack.clear();
        // The top of the stack stays in a register.
        let mut top = 0.0;
        for &operation in &self.operations {
            match operation {
                Instruction::Number(number) => stack.push(replace(&mut top, number)),
                Instruction::Name(slot) => stack.push(replace(&mut top, values[slot].ok_or(slot)?)),
                Instruction::Negate => top = -top,
                Instruction::Not => top = (top == 0.0).into(),
                Instruction::Binary(apply) => top = apply(stack.pop().unwrap_or_default(), top),
                Instruction::Call(function, count) => {
                    stack.push(top);
                    let first = stack.len() - count as usize;
                    top = function(&mut stack[first..]);
                    stack.truncate(first);
                }
            }
        }
        Ok(top)
    }
}

fn malformed() -> String {
    "is not a well-formed expression".into()
}

struct ExpressionParser<'a, 'names> {
    rest: &'a str,
    look_up: &'a mut LookUp<'names>,
    compiled: Expression,
}

impl ExpressionParser<'_, '_> {
    fn emit(&mut self, operation: Instruction, steps: u64) {
        self.compiled.operations.push(operation);
        self.compiled.steps += steps;
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn close(&mut self) -> Result<(), String> {
        self.take(")").then_some(()).ok_or_else(malformed)
    }

    /// Reads on until an operator that binds less than `weakest`.
    fn expression(&mut self, weakest: u8, depth: usize) -> Result<(), String> {
        if depth > DEEPEST {
            return Err(format!("is nested more than {DEEPEST} deep"));
        }
        self.operand(depth + 1)?;
        while let Some(&(symbol, strength, apply)) =
            OPERATORS.iter().find(|operator| self.rest.trim_start().starts_with(operator.0))
            && strength >= weakest
        {
            self.take(symbol);
            // Only powers group from the right.
            self.expression(strength + u8::from(symbol != "^"), depth + 1)?;
            self.emit(Instruction::Binary(apply), if matches!(symbol, "^" | "%") { SLOW_STEPS } else { 1 });
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        if self.take("(") {
            self.expression(0, depth)?;
            return self.close();
        } else if self.take("-") {
            return self.expression(SIGN, depth).map(|()| self.emit(Instruction::Negate, 1));
        } else if self.take("+") {
            return self.expression(SIGN, depth);
        } else if self.take("!") {
            return self.expression(SIGN, depth).map(|()| self.emit(Instruction::Not, 1));
        }
        let text = self.rest.trim_start();
        if !text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            let (value, length) = fast_float2::parse_partial(text).map_err(|_| malformed())?;
            self.rest = &text[length..];
            self.emit(Instruction::Number(value), 1);
            return Ok(());
        }
        let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        self.rest = rest;
        if !self.take("(") || self.take(")") {
            let slot = (self.look_up)(name).ok_or_else(|| Expression::unnamed(name))?;
            self.emit(Instruction::Name(slot), 1);
            return Ok(());
        }
        let mut count = 0;
        while count == 0 || self.take(",") {
            self.expression(0, depth)?;
            count += 1;
        }
        self.close()?;
        let function = functions::named(name, count as usize).ok_or_else(|| {
            format!("calls `{}`, which is unknown or takes other arguments", quote(name.as_bytes()))
        })?;
        self.emit(Instruction::Call(function, count), SLOW_STEPS);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Expression;

    fn value(text: &str) -> Result<f64, String> {
        Ok(Expression::compile(text, &mut |_| None)?.evaluate(&[], &mut Vec::new()).unwrap())
    }

    #[test]
    fn operators_bind_as_is_customary() {
        for (text, expected) in [
            ("2*3%4", 2.0),
            ("8/-2^2", -2.0),
            ("2^3^2", 512.0),
            ("2^-1*4", 2.0),
            ("8/4/2", 1.0),
            ("1-2-3", -4.0),
            ("12/2*3", 18.0),
            ("1+1 == 2 && !(3 < 2)", 1.0),
            ("max(1, (2 + .5e1) * 2) - -1", 15.0),
        ] {
            assert_eq!(value(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn mistakes_are_refused() {
        for text in ["", "2m", "(1", "1)", "1 +", "max(1,)", "other", "1 2", "é", &"(".repeat(100_000)] {
            assert!(value(text).is_err(), "{text}");
        }
    }
}
