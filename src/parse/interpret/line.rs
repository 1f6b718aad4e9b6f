//! Reads a line that the lexer left as text: one with words in it, or a mistake.

use super::warnings::Concern;
use super::{Interpreter, Outcome};
use crate::parse::command::Command;
use crate::parse::diagnostic::quote;
use crate::parse::lex::next_line;
use crate::parse::number::take_number;
use crate::scene::limits::MAGNITUDE;
use crate::scene::{InvalidScene, require};

/// What is left of a line after its keyword.
pub struct Arguments<'a> {
    command: Command,
    rest: &'a str,
}

/// Any kind of space separates words: text pasted from a page has no-break ones.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || letter == '\u{feff}'
}

fn next_word<'a>(text: &mut &'a str) -> Option<&'a str> {
    let start = text.trim_start_matches(is_blank);
    let (word, rest) = start.split_at(start.find(|c| is_blank(c) || c == '#').unwrap_or(start.len()));
    *text = rest;
    (!word.is_empty()).then_some(word)
}

impl<'a> Arguments<'a> {
    pub fn expected(&self, problem: &str) -> InvalidScene {
        InvalidScene(format!("{problem}; expected `{}`", self.command.usage()))
    }

    pub fn is_empty(&self) -> bool {
        next_word(&mut { self.rest }).is_none()
    }

    pub fn word(&mut self) -> Outcome<&'a str> {
        next_word(&mut self.rest).ok_or_else(|| self.expected("too few arguments"))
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

    pub fn number(&mut self) -> Outcome<f64> {
        let word = self.word()?;
        take_number(&mut word.as_bytes()).ok_or_else(|| {
            let problem = match word.parse::<f64>() {
                Ok(_) => format!("is not a finite number within {MAGNITUDE:e}"),
                Err(_) if word.contains(',') => {
                    "is not a number: write decimals with a point, and separate numbers with spaces".into()
                }
                Err(_) => "is not a number".into(),
            };
            self.expected(&format!("`{}` {problem}", quote(word.as_bytes())))
        })
    }
}

impl Interpreter<'_> {
    pub(super) fn read_line(&mut self) -> Outcome {
        let text = &self.source.text()[self.offset..];
        let line = String::from_utf8_lossy(&text[..text.len() - next_line(text).len()]);
        let mut rest = &*line;
        let Some(keyword) = next_word(&mut rest) else { return Ok(()) };
        let Some(command) = Command::named(keyword.as_bytes()) else {
            // Skipping such a line would silently drop a shape or a setting.
            let head = keyword.split([',', ';', '\u{fffd}']).next().unwrap_or_default();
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
                let numbers: Outcome<Vec<f64>> = (0..count).map(|_| arguments.number()).collect();
                self.apply(command, &numbers?)?;
            }
            None => self.apply_words(command, &mut arguments)?,
        }
        if !arguments.is_empty() {
            self.warn(Concern::ExtraArguments, || arguments.expected("extra arguments are ignored").0);
        }
        Ok(())
    }
}
