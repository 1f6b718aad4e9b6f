//! The blocks that are open, and the objects that have ended.

use super::budget::WorkDone;
use super::graphics_state::GraphicsState;
use crate::language::expression::Slot;
use crate::language::program::Place;
use octaray_core::ObjectId;
use std::collections::HashMap;

pub const NO_END: &str = "this block has no `end` in its file";

pub enum Block {
    /// With the graphics state from before it.
    Object(String, Box<GraphicsState>),
    Operation,
    Repeat(Repeat),
}

pub struct Repeat {
    /// The body's first statement.
    pub start: Place,
    pub round: u32,
    pub rounds: u32,
    /// The counter's name, and what that meant before.
    pub counter: Option<(Slot, Option<f64>)>,
    /// What had been spent when the first round ended. That one may do things that no other does.
    pub spent: WorkDone,
}

#[derive(Default)]
pub struct Blocks {
    /// Each with where its line starts.
    pub open: Vec<(Block, usize)>,
    /// For each file that is being carried out, how many blocks were open when it began.
    pub files: Vec<usize>,
    pub objects: HashMap<String, ObjectId>,
    /// By the address of a `repeat` that has been skipped, the place after its `end`.
    pub ends: HashMap<usize, Place>,
}

impl Blocks {
    pub fn enter_file(&mut self) {
        self.files.push(self.open.len());
    }

    /// Returns where a block that the file has left open begins.
    pub fn leave_file(&mut self) -> Option<usize> {
        self.open.get(self.files.pop()?).map(|block| block.1)
    }

    pub fn is_in_object(&self) -> bool {
        self.open.iter().any(|open| matches!(open.0, Block::Object(..)))
    }
}
