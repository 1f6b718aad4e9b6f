//! Flags, messages and subcommands. Everything here goes through the library's public API.

mod arguments;
mod bench;
mod check;
mod destination;
mod diff;
mod failure;
mod generate;
mod interrupt;
mod load;
mod machine;
mod messages;
mod render;

use anyhow::Result;
use arguments::{Arguments, Subcommand};
use clap::Parser;
use std::process::ExitCode;

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    messages::start(&arguments.common);
    match dispatch(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error),
    }
}

fn dispatch(arguments: Arguments) -> Result<()> {
    interrupt::install()?;
    let threads = arguments.common.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    match arguments.subcommand {
        None => render::run(&arguments.render, &arguments.common),
        Some(Subcommand::Check(check)) => check::run(&check),
        Some(Subcommand::Bench(bench)) => bench.run(&arguments.common),
        Some(Subcommand::Generate(generate)) => generate.run(),
        Some(Subcommand::Diff(diff)) => diff.run(),
    }
}
