//! Objects, combinations, `repeat` and `include`.

use super::line::{Arguments, keyword_and_arguments};
use super::{Brush, Interpreter, Outcome};
use crate::parse::command::Command;
use crate::parse::diagnostic::{Diagnostic, quote};
use crate::parse::expression::Variables;
use crate::parse::files::{Program, identity};
use crate::parse::lex::Statement;
use crate::scene::{Form, Operation, limits, require};
use std::collections::HashMap;
use std::sync::Arc;

enum Block {
    /// With the brush from before it.
    Object(String, Brush),
    Operation,
    Repeat(Repeat),
}

struct Repeat {
    /// The body's first statement.
    start: (usize, usize),
    round: u32,
    rounds: u32,
    /// The counter's name, and what that meant before.
    counter: Option<(String, Option<f64>)>,
    /// The lines that had been carried out when this round began.
    lines_before: u64,
}

#[derive(Default)]
pub struct Blocks {
    /// Each with where its line starts.
    open: Vec<(Block, usize)>,
    /// The files being carried out, and how many blocks were open when each began.
    files: Vec<(Arc<Program>, usize)>,
    objects: HashMap<String, u32>,
    /// By a file's address: the lines that including it carries out, before any `repeat`.
    weights: HashMap<usize, u64>,
    /// The lines of all the different files, and the lines carried out so far.
    written: u64,
    done: u64,
}

fn address(program: &Arc<Program>) -> usize {
    Arc::as_ptr(program).addr()
}

/// The statements from one on, each with the place after it.
fn statements_from(
    program: &Program,
    (first, skip): (usize, usize),
) -> impl Iterator<Item = (&Statement, (usize, usize))> {
    let chunks = program.chunks().iter().enumerate().skip(first);
    chunks.flat_map(move |(index, chunk)| {
        let statements = chunk.statements.iter().enumerate().skip(if index == first { skip } else { 0 });
        statements.map(move |(place, statement)| (statement, (index, place + 1)))
    })
}

fn own_lines(program: &Program) -> u64 {
    statements_from(program, (0, 0)).map(|(statement, _)| statement.lines()).sum()
}

impl Blocks {
    pub fn enter_file(&mut self, program: &Arc<Program>) {
        if self.files.is_empty() {
            self.written = own_lines(program);
        }
        self.files.push((program.clone(), self.open.len()));
    }

    /// Returns where a block that the file has left open begins.
    pub fn leave_file(&mut self) -> Option<usize> {
        self.open.get(self.files.pop()?.1).map(|block| block.1)
    }

    #[inline]
    pub fn count(&mut self, lines: u64) -> Outcome {
        self.done += lines;
        self.foresee(0)
    }

    /// Refuses now if this many more lines would be too many.
    #[inline]
    fn foresee(&self, lines: u64) -> Outcome {
        let most = limits::REPEATED_LINES;
        require!(
            self.done.saturating_add(lines) <= self.written + most,
            "`repeat` and `include` may add at most {most} lines to a scene"
        );
        Ok(())
    }

    pub fn is_in_object(&self) -> bool {
        self.open.iter().any(|open| matches!(open.0, Block::Object(..)))
    }

    /// How many more times the present line will be reached, counting this one.
    fn rounds_left(&self) -> u64 {
        let left = self
            .open
            .iter()
            .map(|open| if let Block::Repeat(repeat) = &open.0 { repeat.rounds - repeat.round } else { 1 });
        left.fold(1, |product, left| product.saturating_mul(left.into()))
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
        self.parsed.scene.geometry.begin_object()?;
        let inner = Brush { material: self.brush.material.clone(), ..Brush::default() };
        let outer = std::mem::replace(&mut self.brush, inner);
        self.open(Block::Object(name.into(), outer))
    }

    pub(super) fn add_instance(&mut self, name: &str, repaint: bool) -> Outcome {
        let unknown = || format!("no object called `{}` has ended before this line", quote(name.as_bytes()));
        let object = *self.blocks.objects.get(name).ok_or_else(unknown)?;
        self.add_single(Form::Instance { object, repaint }, glam::DAffine3::IDENTITY)
    }

    pub(super) fn begin_operation(&mut self, operation: Operation) -> Outcome {
        self.parsed.scene.geometry.begin_operation(operation)?;
        self.open(Block::Operation)
    }

    pub(super) fn begin_repeat(&mut self, arguments: &mut Arguments) -> Outcome {
        let rounds = self.number(arguments)?;
        let rounds = limits::check_count("the count", rounds, 0, limits::REPEATED_LINES as u32)?;
        let name = if arguments.is_empty() { None } else { Some(arguments.word()?) };
        name.map_or(Ok(()), Variables::check_name)?;
        let (program, mut depth, mut body, mut after) = (self.program.clone(), 1, 0, None);
        for (statement, next) in statements_from(&program, self.next) {
            body += statement.lines();
            match statement.command {
                Some(
                    Command::Object
                    | Command::Repeat
                    | Command::Union
                    | Command::Intersection
                    | Command::Difference,
                ) => depth += 1,
                Some(Command::End) => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                after = Some(next);
                break;
            }
        }
        let after = after.ok_or_else(|| "this block has no `end` in its file".to_owned())?;
        if rounds == 0 {
            self.next = after;
            return self.blocks.count(body / 16);
        }
        // A count that changes from round to round is not foreseen exactly, so this allows for that.
        let foreseen = body.saturating_mul(rounds.into());
        self.blocks.foresee(foreseen.max(foreseen.saturating_mul(self.blocks.rounds_left()) / 4))?;
        let counter = name.map(|name| (name.to_owned(), self.variables.set(name, Some(0.0))));
        self.open(Block::Repeat(Repeat {
            start: self.next,
            round: 0,
            rounds,
            counter,
            lines_before: self.blocks.done,
        }))
    }

    pub(super) fn end_block(&mut self) -> Outcome {
        let opened_before = self.blocks.files.last().map_or(0, |file| file.1);
        require!(self.blocks.open.len() > opened_before, "there is no block for this `end` to close");
        let Some((block, offset)) = self.blocks.open.pop() else { return Ok(()) };
        match block {
            Block::Object(name, brush) => {
                self.blocks.objects.insert(name, self.parsed.scene.geometry.end_object());
                self.brush = brush;
            }
            Block::Operation => self.parsed.scene.geometry.end_operation()?,
            Block::Repeat(mut repeat) => {
                repeat.round += 1;
                let goes_on = repeat.round < repeat.rounds;
                if let Some((name, before)) = &repeat.counter {
                    self.variables.set(name, if goes_on { Some(repeat.round.into()) } else { *before });
                }
                if goes_on {
                    (self.next, self.offset) = (repeat.start, offset);
                    let last_round =
                        self.blocks.done - std::mem::replace(&mut repeat.lines_before, self.blocks.done);
                    self.blocks
                        .foresee(last_round.saturating_mul((repeat.rounds - repeat.round).into()) / 4)?;
                    self.blocks.open.push((Block::Repeat(repeat), offset));
                }
            }
        }
        Ok(())
    }

    pub(super) fn include(&mut self, name: &str) -> Outcome {
        let mut chain = self.blocks.files.iter().map(|file| file.0.clone()).collect();
        let (program, weight) = self.weigh(name, &mut chain)?;
        self.blocks.foresee(weight.saturating_mul(self.blocks.rounds_left()))?;
        Ok(self.run(&program)?)
    }

    /// Reads a file that the last of `chain` includes, and all that it includes in turn. So a cycle,
    /// or files that multiply, are found before any of their lines is carried out.
    fn weigh(&mut self, name: &str, chain: &mut Vec<Arc<Program>>) -> Outcome<(Arc<Program>, u64)> {
        let path = self.files.find(chain[chain.len() - 1].source.path(), name)?;
        let program = self.files.program(&path)?;
        if let Some(&weight) = self.blocks.weights.get(&address(&program)) {
            return Ok((program, weight));
        }
        let real = identity(&path);
        require!(
            chain.iter().all(|outer| identity(outer.source.path()) != real),
            "this makes a cycle: {} is already being included",
            path.display()
        );
        require!(chain.len() < limits::NESTING, "files may be included at most {} deep", limits::NESTING);
        program.source.check_is_text()?;
        let mut weight = own_lines(&program);
        self.blocks.written += weight;
        chain.push(program.clone());
        for (statement, _) in statements_from(&program, (0, 0))
            .filter(|(statement, _)| statement.command == Some(Command::Include))
        {
            let line = program.source.line(statement.offset);
            let mut arguments = Arguments::new(Command::Include, keyword_and_arguments(&line).1);
            let inner =
                arguments.file_name().and_then(|name| self.weigh(name, chain)).map_err(|fault| match fault {
                    super::Fault::Here(message) => Diagnostic::at(&program.source, statement.offset, message),
                    super::Fault::Elsewhere(diagnostic) => diagnostic,
                });
            weight = weight.saturating_add(inner?.1);
        }
        chain.pop();
        self.blocks.weights.insert(address(&program), weight);
        Ok((program, weight))
    }
}
