//! Turns text into statements, in parallel. Only well-formed lines of plain numbers are read here.
//! Any other line is left as text for the interpreter, which has the context to explain it.

use super::command::Command;
use crate::input::lines::{at_line_end, next_line, pieces, take_word};
use crate::input::number::{take_index, take_number};
use octaray_core::parallel::map_with_scratch;

/// One line, or a run of like lines.
#[derive(Clone, Copy)]
pub struct Statement {
    /// `None` if the first word is not a keyword.
    pub command: Option<Command>,
    /// Whether the arguments are left as text.
    pub is_text: bool,
    /// Where the first line starts in the whole text.
    pub offset: usize,
    /// Where the arguments are in the chunk's `indices` (for `tri`) or `numbers`.
    pub first: u32,
    pub count: u32,
    /// The largest magnitude among the arguments.
    pub largest: f64,
}

impl Statement {
    #[inline]
    pub fn lines(&self) -> u64 {
        let each = self.command.and_then(|command| command.description().numbers).unwrap_or(0);
        u64::from(self.count / each.max(1) as u32).max(1)
    }
}

#[derive(Default)]
pub struct Chunk {
    pub statements: Vec<Statement>,
    pub numbers: Vec<f64>,
    pub indices: Vec<u32>,
}

pub fn lex(text: &[u8]) -> Vec<Chunk> {
    map_with_scratch(pieces(text), |scratch: &mut Chunk, (offset, piece)| scratch.lex(offset, piece))
}

#[inline(always)]
fn read_triples<'a, T: Copy + Into<f64>, const N: usize>(
    mut text: &'a [u8],
    keyword: &[u8; N],
    take: impl Fn(&mut &[u8]) -> Option<T>,
    values: &mut Vec<T>,
    run: &mut Statement,
) -> &'a [u8] {
    let (before, mut largest) = (values.len(), run.largest);
    while let Some(mut rest) = text.strip_prefix(keyword)
        && let (Some(a), Some(b), Some(c)) = (take(&mut rest), take(&mut rest), take(&mut rest))
        && at_line_end(&mut rest)
    {
        values.extend_from_slice(&[a, b, c]);
        largest = larger(largest, larger(larger(a.into().abs(), b.into().abs()), c.into().abs()));
        text = next_line(rest);
    }
    (run.count, run.largest) = (run.count + (values.len() - before) as u32, largest);
    text
}

/// Quicker than `f64::max`, which must look out for NaN.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl Chunk {
    /// Lexes into this chunk's spare room, and returns a copy of just the right size.
    fn lex(&mut self, offset: usize, piece: &[u8]) -> Self {
        self.statements.clear();
        self.numbers.clear();
        self.indices.clear();
        let mut text = piece;
        while !text.is_empty() {
            let offset = offset + piece.len() - text.len();
            if !at_line_end(&mut text) {
                let command = Command::named(take_word(&mut text));
                if command.and_then(|command| self.read_line(command, &mut text, offset)).is_none() {
                    self.statements.push(Statement {
                        command,
                        is_text: true,
                        offset,
                        first: 0,
                        count: 0,
                        largest: 0.0,
                    });
                }
            }
            text = next_line(text);
            text = self.continue_run(text);
        }
        Self {
            statements: self.statements.clone(),
            numbers: self.numbers.clone(),
            indices: self.indices.clone(),
        }
    }

    /// Reads on for as long as lines repeat the last statement's `tri` or `vertex`.
    #[inline]
    #[expect(clippy::redundant_closure, reason = "only a closure can be marked for inlining here")]
    fn continue_run<'a>(&mut self, text: &'a [u8]) -> &'a [u8] {
        let Some(last) = self.statements.last_mut() else { return text };
        match last.command.filter(|_| !last.is_text) {
            Some(Command::Tri) => read_triples(
                text,
                b"tri ",
                #[inline(always)]
                |text| take_index(text),
                &mut self.indices,
                last,
            ),
            Some(Command::Vertex) => read_triples(
                text,
                b"vertex ",
                #[inline(always)]
                |text| take_number(text),
                &mut self.numbers,
                last,
            ),
            _ => text,
        }
    }

    fn read_line(&mut self, command: Command, text: &mut &[u8], offset: usize) -> Option<()> {
        let (first, count, largest);
        if command == Command::Tri {
            let corners = [take_index(text)?, take_index(text)?, take_index(text)?];
            at_line_end(text).then_some(())?;
            (first, count) = (self.indices.len(), corners.len());
            largest = f64::from(corners[0].max(corners[1]).max(corners[2]));
            self.indices.extend_from_slice(&corners);
        } else {
            (first, count) = (self.numbers.len(), command.description().numbers?);
            let mut most = 0.0;
            for _ in 0..count {
                let number = take_number(text)?;
                most = larger(most, number.abs());
                self.numbers.push(number);
            }
            at_line_end(text).then_some(())?;
            largest = most;
        }
        let runs = matches!(command, Command::Tri | Command::Vertex | Command::Sphere);
        match self.statements.last_mut() {
            Some(last) if runs && last.command == Some(command) && !last.is_text => {
                last.count += count as u32;
                last.largest = larger(last.largest, largest);
            }
            _ => {
                let (first, count) = (first as u32, count as u32);
                self.statements.push(Statement {
                    command: Some(command),
                    is_text: false,
                    offset,
                    first,
                    count,
                    largest,
                });
            }
        }
        Some(())
    }
}
