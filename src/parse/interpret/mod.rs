//! Carries out statements, in order, to make a scene.

mod commands;
mod line;
mod shapes;
mod warnings;

use super::command::Command;
use super::diagnostic::Diagnostic;
use super::lex::{Chunk, Statement, at_line_end, next_line};
use super::{Parsed, Source};
use crate::scene::{InvalidScene, Material, Placement, Scene};
use glam::{DAffine3, DVec3};
use shapes::Lists;
use std::path::PathBuf;
use warnings::Warnings;

/// What went wrong in the present line.
type Outcome<T = ()> = Result<T, InvalidScene>;

struct Interpreter<'a> {
    source: &'a Source,
    /// Where the present line starts.
    offset: usize,
    scene: Scene,
    warnings: Warnings,
    lists: Lists,
    transform: DAffine3,
    saved_transforms: Vec<DAffine3>,
    material: Material,
    /// The transform and material as the scene stores them, until either changes.
    placement: Option<Placement>,
    attenuation: DVec3,
    /// The name on the `output` line, and where that line starts.
    output: Option<(PathBuf, usize)>,
    has_size: bool,
    has_camera: bool,
}

pub fn interpret(source: &Source, chunks: &[Chunk]) -> Result<Parsed, Diagnostic> {
    if memchr::memchr(0, &source.text()[..source.text().len().min(64)]).is_some() {
        let message = "this is not UTF-8 or ASCII text; if it was saved as UTF-16, save it as UTF-8";
        return Err(Diagnostic::about_file(source.path(), message));
    }
    let mut scene = Scene::default();
    let mut interpreter = Interpreter {
        source,
        offset: 0,
        lists: Lists::new(&mut scene.geometry, chunks),
        scene,
        warnings: Warnings::default(),
        transform: DAffine3::IDENTITY,
        saved_transforms: Vec::new(),
        material: Material::default(),
        placement: None,
        attenuation: DVec3::X,
        output: None,
        has_size: false,
        has_camera: false,
    };
    for chunk in chunks {
        for statement in &chunk.statements {
            let outcome = interpreter.carry_out(chunk, statement);
            outcome.map_err(|error| Diagnostic::at(source, interpreter.offset, error.0))?;
        }
    }
    interpreter.finish()
}

impl Interpreter<'_> {
    fn carry_out(&mut self, chunk: &Chunk, statement: &Statement) -> Outcome {
        self.offset = statement.offset;
        let Some(command) = statement.command else { return self.read_line() };
        let range = statement.first as usize..(statement.first + statement.count) as usize;
        let outcome = match command {
            Command::Tri => self.add_triangles(chunk.indices[range].as_chunks().0, statement.largest),
            Command::Vertex => self.add_vertices(&chunk.numbers[range], statement.largest),
            Command::Sphere => self.add_spheres(&chunk.numbers[range]),
            _ => return self.apply(command, &chunk.numbers[range]),
        };
        if outcome.is_err() {
            // A run fails as a whole. Going through it again line by line finds the one to blame.
            let lines = statement.count as usize / command.description().numbers.unwrap_or(1);
            let (text, mut done) = (self.source.text(), 0);
            while done < lines && self.offset < text.len() {
                if !at_line_end(&mut &text[self.offset..]) {
                    self.read_line()?;
                    done += 1;
                }
                self.offset = text.len() - next_line(&text[self.offset..]).len();
            }
        }
        Ok(())
    }

    fn placement(&mut self) -> Outcome<Placement> {
        let placement = match self.placement {
            Some(placement) => placement,
            None => self.scene.place(self.transform, &self.material)?,
        };
        Ok(*self.placement.insert(placement))
    }

    fn finish(mut self) -> Result<Parsed, Diagnostic> {
        for (given, command) in [(self.has_size, Command::Size), (self.has_camera, Command::Camera)] {
            if !given {
                let message = format!("the scene needs a line `{}`", command.usage());
                return Err(Diagnostic::about_file(self.source.path(), message));
            }
        }
        self.lists.finish(&mut self.scene.geometry);
        let output = self.output.map(|(name, offset)| (name, Diagnostic::at(self.source, offset, "")));
        Ok(Parsed { scene: self.scene, warnings: self.warnings.finish(), output })
    }
}
