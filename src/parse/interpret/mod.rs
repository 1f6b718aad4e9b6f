//! Carries out statements, in order, to make a scene.

mod arguments;
mod blocks;
mod budget;
mod commands;
mod includes;
mod line;
mod shapes;
mod words;

use super::command::Command;
use super::diagnostic::Diagnostic;
use super::files::Files;
use super::lex::{Chunk, Statement, at_line_end, next_line};
use super::program::{Place, Program};
use super::room::Room;
use super::script::Parsed;
use super::source::{FileId, Source};
use super::variables::Variables;
use super::warnings::{self, Concern, Warnings};
use crate::scene::{Geometry, InvalidScene, Material, Placement};
use blocks::{Blocks, NO_END};
use budget::{Budget, steps};
use glam::{DAffine3, DVec3};
use line::Line;
use shapes::Lists;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

/// What went wrong.
enum Fault {
    /// In the present line.
    Here(String),
    Elsewhere(Diagnostic),
}

type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    fn at(self, source: &Source, offset: usize) -> Diagnostic {
        match self {
            Self::Here(message) => Diagnostic::at(source, offset, message),
            Self::Elsewhere(diagnostic) => diagnostic,
        }
    }
}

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
    /// How many the objects around this one have saved.
    saved_outside: usize,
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
    next: Place,
    parsed: Parsed,
    warnings: Warnings,
    lists: Lists,
    blocks: Blocks,
    budget: Budget,
    room: Room,
    /// Bytes in the lists of vertices, and in the like that the scene does not tell of.
    listed: usize,
    /// The lines of text that have been repeated, by their addresses.
    lines: HashMap<usize, Rc<Line>>,
    /// Spare room for a line's arguments.
    numbers: Vec<f64>,
    /// For an included file, the lines that it carries out before any `repeat`.
    weights: HashMap<FileId, u64>,
    /// The files that have been included or placed.
    used: HashSet<FileId>,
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
        budget: Budget { written: program.lines(), ..Budget::default() },
        room: Room::default(),
        listed: 0,
        lines: HashMap::new(),
        numbers: Vec::new(),
        weights: HashMap::new(),
        used: HashSet::new(),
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
        let is_combining = self.parsed.scene.geometry.is_combining();
        let done = match command {
            // In a combination, any triangle may be the one that closes a mesh.
            Command::Tri => {
                !is_combining
                    && self.add_triangles(chunk.indices[range].as_chunks().0, statement.largest).is_ok()
            }
            Command::Vertex => {
                self.listed += size_of_val(&chunk.numbers[range.clone()]);
                self.add_vertices(&chunk.numbers[range], statement.largest).is_ok()
            }
            // Each sphere that is flattened has a warning of its own.
            Command::Sphere => {
                !is_combining
                    && (range.len() == 4 || !Geometry::flattens(&self.brush.transform.matrix3))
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

    /// Tells the present line from those of every file.
    fn address(&self) -> usize {
        self.program.source.text().as_ptr().addr() + self.offset
    }

    fn warn(&mut self, concern: Concern, message: impl FnOnce() -> String) {
        self.warnings.add(concern, || Diagnostic::at(&self.program.source, self.offset, message()));
    }

    #[inline]
    fn check_room(&mut self) -> Outcome {
        let saved = self.brush.saved_outside + self.brush.saved_transforms.len();
        Ok(self.room.check(&self.parsed.scene, self.listed + saved * size_of::<DAffine3>())?)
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
