//! Goes through a file's statements.

use super::budget::{Budget, steps};
use super::fault::Outcome;
use super::graphics_state::GraphicsState;
use super::nesting::{Blocks, NO_END};
use super::state::Interpreter;
use super::vertices::VertexLists;
use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::lines::{at_line_end, next_line};
use crate::input::memory_check::MemoryCheck;
use crate::input::warnings::Warnings;
use crate::language::command::Command;
use crate::language::lex::{Chunk, Statement};
use crate::language::parsed::{AutoCamera, Parsed};
use crate::language::program::Program;
use crate::language::variables::Variables;
use glam::DVec3;
use octaray_core::geometry::flattens;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub fn interpret(
    program: &Arc<Program>,
    files: &mut Files,
    variables: Variables,
) -> Result<(Parsed, Option<AutoCamera>), Diagnostic> {
    let mut parsed = Parsed::default();
    let mut interpreter = Interpreter {
        files,
        variables,
        program: program.clone(),
        offset: 0,
        next: (0, 0),
        lists: VertexLists::new(&mut parsed.scene, program.chunks())
            .map_err(|error| Diagnostic::about_file(program.source.path(), error.0))?,
        parsed,
        warnings: Warnings::default(),
        blocks: Blocks::default(),
        budget: Budget { written: program.lines(), ..Budget::default() },
        memory: MemoryCheck::default(),
        listed: 0,
        lines: HashMap::new(),
        numbers: Vec::new(),
        weights: HashMap::new(),
        used: HashSet::new(),
        guises: HashMap::new(),
        graphics: GraphicsState::default(),
        attenuation: DVec3::X,
        output: None,
        given: Vec::new(),
        auto_camera: None,
    };
    interpreter.run(program)?;
    let auto_camera = interpreter.auto_camera;
    Ok((interpreter.finish()?, auto_camera))
}

impl Interpreter<'_> {
    /// Carries out a whole file.
    pub(super) fn run(&mut self, program: &Arc<Program>) -> Result<(), Diagnostic> {
        let outer = (std::mem::replace(&mut self.program, program.clone()), self.offset, self.next);
        self.blocks.enter_file();
        self.next = (0, 0);
        while let Some(chunk) = program.chunks().get(self.next.0) {
            let Some(statement) = chunk.statements.get(self.next.1) else {
                self.next = (self.next.0 + 1, 0);
                continue;
            };
            self.next.1 += 1;
            let done = self.carry_out(chunk, statement);
            done.and_then(|()| if self.budget.is_repeating() { self.check_room() } else { Ok(()) })
                .map_err(|fault| fault.at(&program.source, self.offset))?;
        }
        if let Some(offset) = self.blocks.leave_file() {
            return Err(Diagnostic::at(&program.source, offset, NO_END));
        }
        (self.program, self.offset, self.next) = outer;
        Ok(())
    }

    fn carry_out(&mut self, chunk: &Chunk, statement: &Statement) -> Outcome {
        self.offset = statement.offset;
        self.budget.count_lines(statement.lines())?;
        let Some(command) = statement.command.filter(|_| !statement.is_text) else { return self.read_line() };
        let range = statement.first as usize..(statement.first + statement.count) as usize;
        let is_combining = self.parsed.scene.builder.is_combining();
        let done = match command {
            // In a combination, any triangle may be the one that closes a mesh.
            Command::Tri => {
                !is_combining
                    && self.add_triangles(chunk.indices[range].as_chunks().0, statement.largest).is_ok()
            }
            Command::Vertex => {
                self.listed += size_of_val(&chunk.numbers[range.clone()]);
                self.lists
                    .add_vertices(&mut self.parsed.scene.builder, &chunk.numbers[range], statement.largest)
                    .is_ok()
            }
            // Each sphere that is flattened has a warning of its own.
            Command::Sphere => {
                !is_combining
                    && (range.len() == 4 || !flattens(&self.graphics.transform.matrix3))
                    && self.add_spheres(&chunk.numbers[range]).is_ok()
            }
            _ => return self.apply(command, &chunk.numbers[range]),
        };
        if done {
            return Ok(());
        }
        // A run fails as a whole. Going through it again line by line finds the one to blame.
        let (program, mut left) = (self.program.clone(), statement.lines());
        let text = program.source.text();
        while left > 0 && self.offset < text.len() {
            if !at_line_end(&mut &text[self.offset..]) {
                self.read_line()?;
                left -= 1;
            }
            let length = text.len() - next_line(&text[self.offset..]).len() - self.offset;
            self.budget.count_steps(steps::LINE + length as u64 / 2)?;
            self.offset += length;
        }
        Ok(())
    }

    fn finish(self) -> Result<Parsed, Diagnostic> {
        let Self { mut parsed, program, given, .. } = self;
        if let Some(missing) =
            [Command::Size, Command::Camera].iter().find(|command| !given.contains(command))
        {
            return Err(Diagnostic::about_file(
                program.source.path(),
                format!("the scene needs a line `{}`", missing.usage()),
            ));
        }
        let view = &mut parsed.scene.view;
        if let Some([columns, rows]) = view.grid.filter(|_| !given.contains(&Command::Spp)) {
            view.samples = columns * rows;
        }
        let finished = self.lists.finish(&mut parsed.scene.builder);
        finished.map_err(|error| Diagnostic::about_file(program.source.path(), error.0))?;
        let output =
            self.output.map(|(name, program, offset)| (name, Diagnostic::at(&program.source, offset, "")));
        Ok(Parsed { warnings: self.warnings.finish(), output, moves: self.variables.has_read_time, ..parsed })
    }
}
