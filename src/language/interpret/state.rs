//! What the interpreter knows between two statements.

use super::budget::Budget;
use super::compiled::Line;
use super::fault::Outcome;
use super::graphics_state::{GraphicsState, Guise};
use super::nesting::Blocks;
use super::vertices::VertexLists;
use crate::import::Model;
use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::memory_check::MemoryCheck;
use crate::input::source::FileId;
use crate::input::warnings::{Concern, Warnings};
use crate::language::command::Command;
use crate::language::parsed::{AutoCamera, Parsed};
use crate::language::program::{Place, Program};
use crate::language::variables::Variables;
use glam::{DAffine3, DVec3};
use octaray_core::{GeometryBuilder, Placement};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub struct Interpreter<'a> {
    pub files: &'a mut Files,
    pub variables: Variables<'a>,
    /// The present file, where its present line starts, and its next chunk and statement.
    pub program: Arc<Program>,
    pub offset: usize,
    pub next: Place,
    pub parsed: Parsed,
    pub warnings: Warnings,
    pub lists: VertexLists,
    pub blocks: Blocks,
    pub budget: Budget,
    pub memory: MemoryCheck,
    /// Bytes in the lists of vertices, and in the like that the scene does not tell of.
    pub listed: usize,
    /// The lines of text that have been repeated, by their addresses.
    pub lines: HashMap<usize, Rc<Line>>,
    /// Spare room for a line's arguments.
    pub numbers: Vec<f64>,
    /// For an included file, the lines that it carries out before any `repeat`.
    pub weights: HashMap<FileId, u64>,
    /// The files that have been included or placed.
    pub used: HashSet<FileId>,
    /// Each model as it was last posed or varied.
    pub guises: HashMap<FileId, (Guise, Arc<Model>)>,
    pub graphics: GraphicsState,
    pub attenuation: DVec3,
    /// The name on the `output` line, and where that line is.
    pub output: Option<(PathBuf, Arc<Program>, usize)>,
    /// Those given so far of the commands that should come once.
    pub given: Vec<Command>,
    pub auto_camera: Option<AutoCamera>,
}

impl Interpreter<'_> {
    /// Tells the present line from those of every file.
    pub fn address(&self) -> usize {
        self.program.source.text().as_ptr().addr() + self.offset
    }

    pub fn warn(&mut self, concern: Concern, message: impl FnOnce() -> String) {
        self.warnings.add(concern, || Diagnostic::at(&self.program.source, self.offset, message()));
    }

    #[inline]
    pub fn check_room(&mut self) -> Outcome {
        let saved = self.graphics.saved_outside + self.graphics.saved_transforms.len();
        Ok(self.memory.check(&self.parsed.scene, self.listed + saved * size_of::<DAffine3>())?)
    }

    pub fn placement(&mut self) -> Outcome<Placement> {
        let placement = match self.graphics.placement {
            Some(placement) => placement,
            None => {
                if let Some(keyword) = self.graphics.material.needs_gltf() {
                    self.warn(Concern::IgnoredMaterial, || {
                        format!("`{keyword}` shows only under `brdf gltf`")
                    });
                }
                self.parsed.scene.placement(self.graphics.transform, &self.graphics.material)?
            }
        };
        Ok(*self.graphics.placement.insert(placement))
    }

    pub fn builder(&mut self) -> &mut GeometryBuilder {
        &mut self.parsed.scene.builder
    }
}
