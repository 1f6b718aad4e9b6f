//! Carries out statements, in order, to make a scene.

mod blocks;
mod commands;
mod line;
mod shapes;
mod warnings;
mod words;

use super::command::Command;
use super::diagnostic::Diagnostic;
use super::expression::Variables;
use super::files::{Files, Program};
use super::lex::{Chunk, Statement, at_line_end, next_line};
use super::script::Parsed;
use crate::scene::{InvalidScene, Material, Placement};
use blocks::Blocks;
use glam::{DAffine3, DVec3};
use shapes::Lists;
use std::path::PathBuf;
use std::sync::Arc;
use warnings::Warnings;

/// What went wrong.
enum Fault {
    /// In the present line.
    Here(String),
    Elsewhere(Diagnostic),
}

type Outcome<T = ()> = Result<T, Fault>;

impl From<InvalidScene> for Fault {
    fn from(invalid: InvalidScene) -> Self {
        Self::Here(invalid.0)
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::Here(message)
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Elsewhere(diagnostic)
    }
}

/// What applies to the shapes that follow.
#[derive(Clone, Default)]
struct Brush {
    transform: DAffine3,
    saved_transforms: Vec<DAffine3>,
    material: Material,
    /// The transform and material as the scene stores them, until either changes.
    placement: Option<Placement>,
}

struct Interpreter<'a> {
    files: &'a mut Files,
    variables: Variables<'a>,
    /// The present file, where its present line starts, and its next chunk and statement.
    program: Arc<Program>,
    offset: usize,
    next: (usize, usize),
    parsed: Parsed,
    warnings: Warnings,
    lists: Lists,
    blocks: Blocks,
    brush: Brush,
    attenuation: DVec3,
    /// The name on the `output` line, and where that line is.
    output: Option<(PathBuf, Arc<Program>, usize)>,
    /// Those given so far of the commands that should come once.
    given: Vec<Command>,
}

pub fn interpret(
    program: &Arc<Program>,
    files: &mut Files,
    variables: Variables,
) -> Result<Parsed, Diagnostic> {
    let mut parsed = Parsed::default();
    let mut interpreter = Interpreter {
        files,
        variables,
        program: program.clone(),
        offset: 0,
        next: (0, 0),
        lists: Lists::new(&mut parsed.scene.geometry, program.chunks()),
        parsed,
        warnings: Warnings::default(),
        blocks: Blocks::default(),
        brush: Brush::default(),
        attenuation: DVec3::X,
        output: None,
        given: Vec::new(),
    };
    interpreter.run(program)?;
    interpreter.finish()
}

impl Interpreter<'_> {
    /// Carries out a whole file.
    fn run(&mut self, program: &Arc<Program>) -> Result<(), Diagnostic> {
        let outer = (std::mem::replace(&mut self.program, program.clone()), self.offset, self.next);
        self.blocks.enter_file(program);
        self.next = (0, 0);
        while let Some(chunk) = program.chunks().get(self.next.0) {
            let Some(statement) = chunk.statements.get(self.next.1) else {
                self.next = (self.next.0 + 1, 0);
                continue;
            };
            self.next.1 += 1;
            self.carry_out(chunk, statement).map_err(|fault| match fault {
                Fault::Here(message) => Diagnostic::at(&program.source, self.offset, message),
                Fault::Elsewhere(diagnostic) => diagnostic,
            })?;
        }
        if let Some(offset) = self.blocks.leave_file() {
            return Err(Diagnostic::at(&program.source, offset, "this block has no `end` in its file"));
        }
        (self.program, self.offset, self.next) = outer;
        Ok(())
    }

    fn carry_out(&mut self, chunk: &Chunk, statement: &Statement) -> Outcome {
        self.offset = statement.offset;
        self.blocks.count(statement.lines())?;
        let Some(command) = statement.command.filter(|_| !statement.is_text) else { return self.read_line() };
        let range = statement.first as usize..(statement.first + statement.count) as usize;
        let is_combining = self.parsed.scene.geometry.is_combining();
        let done = match command {
            // In a combination, any triangle may be the one that closes a mesh.
            Command::Tri => {
                !is_combining
                    && self.add_triangles(chunk.indices[range].as_chunks().0, statement.largest).is_ok()
            }
            Command::Vertex => self.add_vertices(&chunk.numbers[range], statement.largest).is_ok(),
            Command::Sphere => !is_combining && self.add_spheres(&chunk.numbers[range]).is_ok(),
            _ => return self.apply(command, &chunk.numbers[range]),
        };
        // A run fails as a whole. Going through it again line by line finds the one to blame.
        let (program, mut left) = (self.program.clone(), if done { 0 } else { statement.lines() });
        let text = program.source.text();
        while left > 0 && self.offset < text.len() {
            if !at_line_end(&mut &text[self.offset..]) {
                self.read_line()?;
                left -= 1;
            }
            self.offset = text.len() - next_line(&text[self.offset..]).len();
        }
        Ok(())
    }

    fn placement(&mut self) -> Outcome<Placement> {
        let placement = match self.brush.placement {
            Some(placement) => placement,
            None => self.parsed.scene.place(self.brush.transform, &self.brush.material)?,
        };
        Ok(*self.brush.placement.insert(placement))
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
        self.lists.finish(&mut parsed.scene.geometry);
        let output =
            self.output.map(|(name, program, offset)| (name, Diagnostic::at(&program.source, offset, "")));
        Ok(Parsed { warnings: self.warnings.finish(), output, moves: self.variables.has_read_time, ..parsed })
    }
}
