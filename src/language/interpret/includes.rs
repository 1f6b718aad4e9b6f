//! Carries out other files in place.

use super::arguments::{Arguments, keyword_and_arguments};
use super::fault::Outcome;
use super::state::Interpreter;
use crate::input::source::FileId;
use crate::language::command::Command;
use crate::language::program::Program;
use crate::scene::limits;
use octaray_core::require;
use std::sync::Arc;

impl Interpreter<'_> {
    pub(super) fn include(&mut self, name: &str) -> Outcome {
        let (program, weight) = self.weigh(&self.program.clone(), name, &mut Vec::new())?;
        self.budget.foresee(weight, 0)?;
        let is_again = u32::from(!self.used.insert(program.source.file));
        self.budget.again += is_again;
        self.run(&program)?;
        self.budget.again -= is_again;
        Ok(())
    }

    /// Reads a file that `outer` includes, and all that it includes in turn, and counts the lines
    /// that they carry out before any `repeat`. So a cycle, or files that multiply, are found before
    /// any of their lines is carried out.
    fn weigh(
        &mut self,
        outer: &Program,
        name: &str,
        chain: &mut Vec<FileId>,
    ) -> Outcome<(Arc<Program>, u64)> {
        let file = self.files.find(&outer.source, name)?;
        let program = self.files.load(file, |source, _| Arc::new(Program::new(source)))?;
        if let Some(&weight) = self.weights.get(&file) {
            return Ok((program, weight));
        }
        let source = &program.source;
        require!(
            !chain.contains(&file),
            "this makes a cycle: {} is already being included",
            source.path().display()
        );
        require!(chain.len() + 1 < limits::NESTING, "files may be included at most {} deep", limits::NESTING);
        source.check_is_text()?;
        let mut weight = program.lines();
        self.budget.written += weight;
        chain.push(file);
        let statements = program.statements_from((0, 0)).map(|(statement, _)| statement);
        for statement in statements.filter(|statement| statement.command == Some(Command::Include)) {
            let line = source.line(statement.offset);
            let mut arguments = Arguments::new(Command::Include, keyword_and_arguments(&line).1);
            let inner = arguments.file_name().and_then(|name| self.weigh(&program, name, chain));
            weight = weight.saturating_add(inner.map_err(|fault| fault.at(source, statement.offset))?.1);
        }
        chain.pop();
        self.weights.insert(file, weight);
        Ok((program, weight))
    }
}
