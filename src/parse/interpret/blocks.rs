//! Objects, combinations and `repeat`.

use super::budget::{Spent, steps};
use super::{Brush, Interpreter, Outcome};
use crate::parse::command::Command;
use crate::parse::diagnostic::quote;
use crate::parse::expression::Slot;
use crate::parse::program::{Place, Program};
use crate::scene::{Form, Operation, limits, require};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

pub const NO_END: &str = "this block has no `end` in its file";

enum Block {
    /// With the brush from before it.
    Object(String, Box<Brush>),
    Operation,
    Repeat(Repeat),
}

struct Repeat {
    /// The body's first statement.
    start: Place,
    round: u32,
    rounds: u32,
    /// The counter's name, and what that meant before.
    counter: Option<(Slot, Option<f64>)>,
    /// What had been spent when the first round ended. That one may do things that no other does.
    spent: Spent,
}

#[derive(Default)]
pub struct Blocks {
    /// Each with where its line starts.
    open: Vec<(Block, usize)>,
    /// For each file that is being carried out, how many blocks were open when it began.
    files: Vec<usize>,
    objects: HashMap<String, u32>,
    /// By the address of a `repeat` that has been skipped, the place after its `end`.
    ends: HashMap<usize, Place>,
}

/// The place after the `end` of the block whose body starts at `start`.
fn find_end(program: &Program, start: Place) -> Option<Place> {
    let mut depth = 1;
    let mut statements = program.statements_from(start);
    let end = statements.find(|(statement, _)| {
        use Command::{Difference, End, Intersection, Object, Repeat, Union};
        match statement.command {
            Some(Object | Repeat | Union | Intersection | Difference) => depth += 1,
            Some(End) => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    end.map(|(_, after)| after)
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

impl Interpreter<'_> {
    fn open(&mut self, block: Block) -> Outcome {
        require!(
            self.blocks.open.len() < limits::NESTING,
            "blocks may be nested at most {} deep",
            limits::NESTING
        );
        self.blocks.open.push((block, self.offset));
        Ok(())
    }

    pub(super) fn begin_object(&mut self, name: &str) -> Outcome {
        self.budget.count_steps(steps::OBJECT)?;
        self.parsed.scene.geometry.begin_object()?;
        let saved_outside = self.brush.saved_outside + self.brush.saved_transforms.len();
        let inner = Brush { material: self.brush.material.clone(), saved_outside, ..Brush::default() };
        let outer = std::mem::replace(&mut self.brush, inner);
        self.open(Block::Object(name.into(), Box::new(outer)))
    }

    pub(super) fn add_instance(&mut self, name: &str, repaint: bool) -> Outcome {
        let unknown = || format!("no object called `{}` has ended before this line", quote(name.as_bytes()));
        let object = *self.blocks.objects.get(name).ok_or_else(unknown)?;
        self.add_single(Form::Instance { object, repaint }, glam::DAffine3::IDENTITY)?;
        self.check_room()
    }

    pub(super) fn begin_operation(&mut self, operation: Operation) -> Outcome {
        self.budget.count_steps(if self.parsed.scene.geometry.is_combining() {
            steps::SLOW_LINE
        } else {
            steps::OBJECT
        })?;
        self.parsed.scene.geometry.begin_operation(operation)?;
        self.open(Block::Operation)
    }

    pub(super) fn begin_repeat(&mut self, rounds: f64, name: Option<Slot>) -> Outcome {
        let rounds = limits::check_count("the count", rounds, 0, limits::REPEATED_LINES as u32)?;
        self.budget.count_steps(steps::LINE)?;
        if rounds == 0 {
            self.next = match self.blocks.ends.entry(self.address()) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(unknown) => {
                    *unknown.insert(find_end(&self.program, self.next).ok_or_else(|| NO_END.to_owned())?)
                }
            };
            return Ok(());
        }
        let counter = name.map(|name| (name, self.variables.set(name, Some(0.0))));
        self.open(Block::Repeat(Repeat {
            start: self.next,
            round: 0,
            rounds,
            counter,
            spent: Spent::default(),
        }))
    }

    pub(super) fn end_block(&mut self) -> Outcome {
        let Blocks { open, files, .. } = &mut self.blocks;
        require!(
            open.len() > files.last().copied().unwrap_or(0),
            "there is no block for this `end` to close"
        );
        if let Some((Block::Repeat(repeat), offset)) = open.last_mut()
            && repeat.round + 1 < repeat.rounds
        {
            repeat.round += 1;
            (self.next, self.offset) = (repeat.start, *offset);
            if let Some((name, _)) = repeat.counter {
                self.variables.set(name, Some(repeat.round.into()));
            }
            if repeat.round == 1 {
                repeat.spent = self.budget.spent;
                self.budget.again += 1;
            }
            return self.budget.foresee_rounds(repeat.spent, repeat.round - 1, repeat.rounds - repeat.round);
        }
        match open.pop().map(|open| open.0) {
            Some(Block::Object(name, brush)) => {
                self.blocks.objects.insert(name, self.parsed.scene.geometry.end_object());
                self.brush = *brush;
            }
            Some(Block::Operation) => self.parsed.scene.geometry.end_operation()?,
            Some(Block::Repeat(repeat)) => {
                self.budget.again -= u32::from(repeat.round > 0);
                if let Some((name, before)) = repeat.counter {
                    self.variables.set(name, before);
                }
            }
            None => {}
        }
        Ok(())
    }
}
