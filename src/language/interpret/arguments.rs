//! The words of a line.

use super::fault::{Fault, Outcome};
use crate::input::diagnostic::quote;
use crate::language::command::Command;
use std::str::FromStr;

/// What is left of a line after its keyword.
#[derive(Clone)]
pub struct Arguments<'a> {
    pub command: Command,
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

/// Where a comment starts that cannot be part of a bare file name.
fn comment_start(text: &str) -> usize {
    let found = text.match_indices('#').find(|&(at, _)| at == 0 || text[..at].ends_with(is_blank));
    found.map_or(text.len(), |found| found.0)
}

/// Leaves out what no command reads: a comment after any quotes, and the outer blanks.
pub fn without_comment(text: &str) -> &str {
    let quoted = text.match_indices('"').nth(1).filter(|_| text[..comment_start(text)].contains('"'));
    let first = quoted.map_or(0, |closing| closing.0);
    text[..first + comment_start(&text[first..])].trim_matches(is_blank)
}

impl<'a> Arguments<'a> {
    pub fn new(command: Command, rest: &'a str) -> Self {
        Self { command, rest }
    }

    pub fn with_usage(&self, problem: &str) -> String {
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

    /// Takes the next word if it is one of these choices.
    pub fn take_choice<T: FromStr>(&mut self) -> Option<T> {
        let mut rest = self.rest;
        let choice = next_word(&mut rest)?.parse().ok()?;
        self.rest = rest;
        Some(choice)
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
        let (name, rest) = match text.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
            Some(parts) => parts,
            None => (text[..comment_start(text)].trim_end_matches(is_blank), ""),
        };
        self.rest = rest;
        if name.is_empty() { Err(self.expected("no file is named")) } else { Ok(name) }
    }
}
