//! Reads a line that the lexer left as text: one with words in it, or a mistake. A line that is
//! repeated is taken apart only once.

use super::arguments::{Arguments, keyword_and_arguments, without_comment};
use super::budget::steps;
use super::compiled::{Line, Value};
use super::fault::{Fault, Outcome};
use super::state::Interpreter;
use crate::input::diagnostic::quote;
use crate::input::number::take_number;
use crate::input::warnings::Concern;
use crate::language::command::Command;
use crate::language::variables::Variables;
use crate::scene::limits::MAGNITUDE;
use octaray_core::require;
use std::rc::Rc;

/// An expression's `problem` completes a sentence that begins with it.
fn refuse(command: Command, text: &str, problem: &str) -> Fault {
    Arguments::new(command, "").expected(&format!("`{}` {problem}", quote(text.as_bytes())))
}

fn explain(command: Command, text: &str, problem: &str) -> Fault {
    refuse(
        command,
        text,
        if Variables::is_name(text) { "is not a number, nor a name from `let`" } else { problem },
    )
}

impl Interpreter<'_> {
    /// Takes a number, a name or an expression in parentheses.
    fn value(&mut self, arguments: &mut Arguments) -> Outcome<Value> {
        let word = arguments.word()?;
        if let Some(number) = take_number(&mut word.as_bytes()) {
            return Ok(Value::Number(number));
        }
        let problem = match word.parse::<f64>() {
            Ok(_) => &format!("is not a finite number within {MAGNITUDE:e}"),
            Err(_) if word.contains('(') || Variables::is_name(word.trim_start_matches('-')) => {
                return self.compile(arguments.command, word);
            }
            Err(_) if word.contains(',') => {
                "is not a number: write decimals with a point, and separate numbers with spaces"
            }
            Err(_) => "is not a number",
        };
        Err(refuse(arguments.command, word, problem))
    }

    fn compile(&mut self, command: Command, text: &str) -> Outcome<Value> {
        let expression = self.variables.compile(text).map_err(|problem| explain(command, text, &problem))?;
        Ok(Value::Expression(expression, text.into()))
    }

    #[inline]
    fn evaluate(&mut self, command: Command, value: &Value) -> Outcome<f64> {
        let (expression, text) = match value {
            Value::Number(number) => return Ok(*number),
            Value::Expression(expression, text) => (expression, text),
        };
        self.budget.count_steps(expression.steps)?;
        match self.variables.evaluate(expression) {
            Ok(number) if number.abs() <= MAGNITUDE => Ok(number),
            Ok(number) => Err(refuse(
                command,
                text,
                &format!("is {number:e}, not a finite number within {MAGNITUDE:e}"),
            )),
            Err(problem) => Err(explain(command, text, &problem)),
        }
    }

    /// Takes a value from among a command's words.
    pub(super) fn number(&mut self, arguments: &mut Arguments) -> Outcome<f64> {
        let value = self.value(arguments)?;
        if let Value::Expression(_, text) = &value {
            self.budget.count_steps(steps::SLOW_LINE + steps::EXPRESSION_BYTE * text.len() as u64)?;
        }
        self.evaluate(arguments.command, &value)
    }

    pub(super) fn optional_number(&mut self, arguments: &mut Arguments) -> Outcome<Option<f64>> {
        if arguments.is_empty() { Ok(None) } else { self.number(arguments).map(Some) }
    }

    pub(super) fn read_line(&mut self) -> Outcome {
        if !self.budget.is_repeating() {
            let line = self.take_apart()?;
            return self.carry_out_line(&line);
        }
        let line = match self.lines.get(&self.address()) {
            Some(line) => line.clone(),
            None => {
                let line = Rc::new(self.take_apart()?);
                self.lines.insert(self.address(), line.clone());
                line
            }
        };
        self.carry_out_line(&line)
    }

    fn take_apart(&mut self) -> Outcome<Line> {
        let program = self.program.clone();
        let line = program.source.line(self.offset);
        let (Some(keyword), rest) = keyword_and_arguments(&line) else { return Ok(Line::Blank) };
        let Some(command) = Command::named(keyword.as_bytes()) else {
            // Skipping such a line would silently drop a shape or a setting.
            let head = keyword.split([',', ';', '(', '\u{fffd}']).next().unwrap_or_default();
            require!(
                Command::named(head.as_bytes()).is_none(),
                "`{head}` must be followed by a space or a tab, in UTF-8 or ASCII text"
            );
            return Ok(Line::Unknown(quote(keyword.as_bytes())));
        };
        let mut arguments = Arguments::new(command, rest);
        let is_worded = match command {
            Command::Camera => arguments.clone().take("auto"),
            Command::Gamma => arguments.clone().take("srgb"),
            _ => false,
        };
        let (values, name) = match (command, command.description().numbers.filter(|_| !is_worded)) {
            (_, Some(count)) => {
                ((0..count).map(|_| self.value(&mut arguments)).collect::<Outcome<_>>()?, None)
            }
            (Command::Let, _) => {
                let name = self.variables.declare(arguments.word()?)?;
                arguments.take("=");
                (vec![self.compile(command, arguments.all())?], Some(name))
            }
            (Command::Repeat, _) => {
                let rounds = self.value(&mut arguments)?;
                (vec![rounds], arguments.word().ok().map(|name| self.variables.declare(name)).transpose()?)
            }
            _ => return Ok(Line::Words(command, without_comment(rest).into())),
        };
        Ok(Line::Values { command, values, name, has_extra: !arguments.is_empty() })
    }

    fn carry_out_line(&mut self, line: &Line) -> Outcome {
        let (command, has_extra) = match *line {
            Line::Blank => return Ok(()),
            Line::Unknown(ref keyword) => {
                self.warn(Concern::UnknownCommand, || {
                    let hint =
                        Command::nearest_keyword(keyword).map(|known| format!("; did you mean `{known}`?"));
                    format!("unknown command `{keyword}` is skipped{}", hint.unwrap_or_default())
                });
                return Ok(());
            }
            Line::Values { command, ref values, name, has_extra } => {
                let mut numbers = std::mem::take(&mut self.numbers);
                numbers.clear();
                for value in values {
                    numbers.push(self.evaluate(command, value)?);
                }
                match (command, name) {
                    (Command::Repeat, _) => self.begin_repeat(numbers[0], name)?,
                    (_, Some(name)) => drop(self.variables.set(name, Some(numbers[0]))),
                    (_, None) => self.apply(command, &numbers)?,
                }
                self.numbers = numbers;
                (command, has_extra)
            }
            Line::Words(command, ref words) => {
                self.budget.count_steps(steps::SLOW_LINE + steps::WORD_BYTE * words.len() as u64)?;
                let mut arguments = Arguments::new(command, words);
                self.apply_words(command, &mut arguments)?;
                (command, !arguments.is_empty())
            }
        };
        if has_extra {
            let message = || Arguments::new(command, "").with_usage("extra arguments are ignored");
            self.warn(Concern::ExtraArguments, message);
        }
        Ok(())
    }
}
