//! Objects, combinations and `repeat`.

use super::budget::{WorkDone, steps};
use super::fault::Outcome;
use super::graphics_state::GraphicsState;
use super::nesting::{Block, Blocks, NO_END, Repeat};
use super::state::Interpreter;
use crate::input::diagnostic::quote;
use crate::language::command::Command;
use crate::language::expression::Slot;
use crate::language::program::{Place, Program};
use crate::scene::limits;
use octaray_core::{Operation, require};
use std::collections::hash_map::Entry;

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
        self.parsed.scene.builder.begin_object()?;
        let saved_outside = self.graphics.saved_outside + self.graphics.saved_transforms.len();
        let inner = GraphicsState {
            material: self.graphics.material.clone(),
            guise: self.graphics.guise.clone(),
            saved_outside,
            ..GraphicsState::default()
        };
        let outer = std::mem::replace(&mut self.graphics, inner);
        self.open(Block::Object(name.into(), Box::new(outer)))
    }

    pub(super) fn add_instance(&mut self, name: &str, repaint: bool) -> Outcome {
        let unknown = || format!("no object called `{}` has ended before this line", quote(name.as_bytes()));
        let object = *self.blocks.objects.get(name).ok_or_else(unknown)?;
        if let Some(placement) = self.place_unless_flat(glam::DAffine3::IDENTITY)? {
            self.builder().add_instance(object, placement, repaint)?;
        }
        self.check_room()
    }

    pub(super) fn begin_operation(&mut self, operation: Operation) -> Outcome {
        self.budget.count_steps(if self.parsed.scene.builder.is_combining() {
            steps::SLOW_LINE
        } else {
            steps::OBJECT
        })?;
        self.parsed.scene.builder.begin_operation(operation)?;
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
            spent: WorkDone::default(),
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
            Some(Block::Object(name, graphics)) => {
                self.blocks.objects.insert(name, self.parsed.scene.builder.end_object()?);
                self.graphics = *graphics;
            }
            Some(Block::Operation) => self.parsed.scene.builder.end_operation()?,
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
