//! Reads a line that the lexer left as text: one with words in it, or a mistake.

use super::warnings::Concern;
use super::{Fault, Interpreter, Outcome};
use crate::parse::command::Command;
use crate::parse::diagnostic::quote;
use crate::parse::expression::Variables;
use crate::parse::number::take_number;
use crate::scene::limits::MAGNITUDE;
use crate::scene::require;
use std::str::FromStr;

/// What is left of a line after its keyword.
pub struct Arguments<'a> {
    command: Command,
    rest: &'a str,
}

/// Any kind of space separates words: text pasted from a page has no-break ones.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || letter == '\u{feff}'
}

/// A word ends at a blank or a comment, but not inside parentheses.
fn next_word<'a>(text: &mut &'a str) -> Option<&'a str> {
    let (start, mut depth) = (text.trim_start_matches(is_blank), 0i64);
    let ends = |letter: char| {
        depth += i64::from(letter == '(') - i64::from(letter == ')');
        letter == '#' || (is_blank(letter) && depth <= 0)
    };
    let (word, rest) = start.split_at(start.find(ends).unwrap_or(start.len()));
    *text = rest;
    (!word.is_empty()).then_some(word)
}

pub fn keyword_and_arguments(mut line: &str) -> (Option<&str>, &str) {
    (next_word(&mut line), line)
}

impl<'a> Arguments<'a> {
    pub fn new(command: Command, rest: &'a str) -> Self {
        Self { command, rest }
    }

    fn with_usage(&self, problem: &str) -> String {
        format!("{problem}; expected `{}`", self.command.usage())
    }

    pub fn expected(&self, problem: &str) -> Fault {
        self.with_usage(problem).into()
    }

    pub fn is_empty(&self) -> bool {
        next_word(&mut { self.rest }).is_none()
    }

    pub fn word(&mut self) -> Outcome<&'a str> {
        next_word(&mut self.rest).ok_or_else(|| self.expected("too few arguments"))
    }

    /// Takes the next word if it is this one.
    pub fn take(&mut self, word: &str) -> bool {
        let mut rest = self.rest;
        let found = next_word(&mut rest).is_some_and(|next| next.eq_ignore_ascii_case(word));
        self.rest = if found { rest } else { self.rest };
        found
    }

    /// Takes the last word if it is this one.
    pub fn take_last(&mut self, word: &str) -> bool {
        let parts =
            Self { ..*self }.all().rsplit_once(is_blank).filter(|(_, last)| last.eq_ignore_ascii_case(word));
        self.rest = parts.map_or(self.rest, |(before, _)| before);
        parts.is_some()
    }

    /// Takes everything up to a comment.
    pub fn all(&mut self) -> &'a str {
        std::mem::take(&mut self.rest).split('#').next().unwrap_or_default().trim_matches(is_blank)
    }

    pub fn choice<T: FromStr<Err = String>>(&mut self) -> Outcome<T> {
        let word = self.word()?;
        word.parse()
            .map_err(|choices| format!("`{}` is not a choice here; {choices}", quote(word.as_bytes())).into())
    }

    pub fn switch(&mut self) -> Outcome<bool> {
        match (self.take("on"), self.take("off")) {
            (true, _) => Ok(true),
            (_, true) => Ok(false),
            _ => Err(self.expected("this is neither on nor off")),
        }
    }

    /// The rest of the line up to a comment, or the text between quotes: names may have spaces.
    pub fn file_name(&mut self) -> Outcome<&'a str> {
        let text = self.rest.trim_matches(is_blank);
        let comment = text.match_indices('#').find(|&(at, _)| at == 0 || text[..at].ends_with(is_blank));
        let (name, rest) = match text.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
            Some(parts) => parts,
            None => (text[..comment.map_or(text.len(), |found| found.0)].trim_end_matches(is_blank), ""),
        };
        self.rest = rest;
        if name.is_empty() { Err(self.expected("no file is named")) } else { Ok(name) }
    }
}

impl Interpreter<'_> {
    /// Takes a number, a name or an expression in parentheses.
    pub(super) fn number(&mut self, arguments: &mut Arguments) -> Outcome<f64> {
        let word = arguments.word()?;
        if let Some(number) = take_number(&mut word.as_bytes()) {
            return Ok(number);
        }
        let problem = match word.parse::<f64>() {
            Ok(_) => format!("is not a finite number within {MAGNITUDE:e}"),
            Err(_) if word.contains('(') || Variables::is_name(word.trim_start_matches('-')) => {
                return self.evaluate(word, arguments);
            }
            Err(_) if word.contains(',') => {
                "is not a number: write decimals with a point, and separate numbers with spaces".into()
            }
            Err(_) => "is not a number".into(),
        };
        Err(arguments.expected(&format!("`{}` {problem}", quote(word.as_bytes()))))
    }

    pub(super) fn optional_number(&mut self, arguments: &mut Arguments) -> Outcome<Option<f64>> {
        if arguments.is_empty() { Ok(None) } else { self.number(arguments).map(Some) }
    }

    pub(super) fn evaluate(&mut self, text: &str, arguments: &Arguments) -> Outcome<f64> {
        let problem = match self.variables.evaluate(text) {
            Ok(value) if value.abs() <= MAGNITUDE => return Ok(value),
            Ok(value) => format!("is {value:e}, not a finite number within {MAGNITUDE:e}"),
            Err(_) if Variables::is_name(text) => "is not a number, nor a name from `let`".into(),
            Err(problem) => problem,
        };
        Err(arguments.expected(&format!("`{}` {problem}", quote(text.as_bytes()))))
    }

    pub(super) fn read_line(&mut self) -> Outcome {
        let program = self.program.clone();
        let line = program.source.line(self.offset);
        let (Some(keyword), rest) = keyword_and_arguments(&line) else { return Ok(()) };
        let Some(command) = Command::named(keyword.as_bytes()) else {
            // Skipping such a line would silently drop a shape or a setting.
            let head = keyword.split([',', ';', '(', '\u{fffd}']).next().unwrap_or_default();
            require!(
                Command::named(head.as_bytes()).is_none(),
                "`{head}` must be followed by a space or a tab, in UTF-8 or ASCII text"
            );
            self.warn(Concern::UnknownCommand, || {
                let keyword = quote(keyword.as_bytes());
                let hint =
                    Command::nearest_keyword(&keyword).map(|known| format!("; did you mean `{known}`?"));
                format!("unknown command `{keyword}` is skipped{}", hint.unwrap_or_default())
            });
            return Ok(());
        };
        let mut arguments = Arguments { command, rest };
        match command.description().numbers {
            Some(count) => {
                let numbers: Outcome<Vec<f64>> = (0..count).map(|_| self.number(&mut arguments)).collect();
                self.apply(command, &numbers?)?;
            }
            None => self.apply_words(command, &mut arguments)?,
        }
        if !arguments.is_empty() {
            self.warn(Concern::ExtraArguments, || arguments.with_usage("extra arguments are ignored"));
        }
        Ok(())
    }
}
