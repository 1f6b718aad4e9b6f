//! A file in the scene language, lexed when it is first needed.

use super::lex::{self, Chunk, Statement};
use crate::input::source::Source;
use std::sync::OnceLock;

/// A chunk, and a statement in it.
pub type Place = (usize, usize);

pub struct Program {
    pub source: Source,
    chunks: OnceLock<Vec<Chunk>>,
}

impl Program {
    pub fn new(source: Source) -> Self {
        Self { source, chunks: OnceLock::new() }
    }

    pub fn chunks(&self) -> &[Chunk] {
        self.chunks.get_or_init(|| lex::lex(self.source.text()))
    }

    /// The statements from one on, each with the place after it.
    pub fn statements_from(&self, (first, skip): Place) -> impl Iterator<Item = (&Statement, Place)> {
        self.chunks().iter().enumerate().skip(first).flat_map(move |(index, chunk)| {
            let statements = chunk.statements.iter().enumerate().skip(if index == first { skip } else { 0 });
            statements.map(move |(place, statement)| (statement, (index, place + 1)))
        })
    }

    pub fn lines(&self) -> u64 {
        self.statements_from((0, 0)).map(|(statement, _)| statement.lines()).sum()
    }
}
