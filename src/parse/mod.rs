//! Reads the scene language. The text is cut into chunks that are lexed in parallel, and the
//! resulting statements are then carried out in order.

mod command;
mod diagnostic;
mod interpret;
mod lex;
mod number;
mod source;

pub use command::command_reference;
pub use diagnostic::{Diagnostic, Severity};
pub use source::Source;

use crate::scene::Scene;
use std::path::PathBuf;

/// A scene, and the warnings that reading it raised.
#[derive(Debug)]
pub struct Parsed {
    /// The scene.
    pub scene: Scene,
    /// Things that were probably not meant, in the order of their lines.
    pub warnings: Vec<Diagnostic>,
    /// The image that the `output` line names, and an error at that line for the caller to word,
    /// should it refuse to write there.
    pub output: Option<(PathBuf, Diagnostic)>,
}

impl Source {
    /// Reads the scene, or stops at the first error.
    pub fn parse(&self) -> Result<Parsed, Diagnostic> {
        let chunks = lex::lex(self.text());
        log::debug!("lexed {} chunks", chunks.len());
        interpret::interpret(self, &chunks)
    }
}
