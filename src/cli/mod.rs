//! Flags, messages and subcommands. Everything here goes through the library's public API.

mod arguments;
mod bench;
mod check;
mod cluster;
mod destination;
mod diff;
mod failure;
mod generate;
mod interrupt;
mod job;
mod load;
mod machine;
mod manual;
mod messages;
mod part;
mod progressive;
mod render;
mod view;

use anyhow::Result;
use arguments::{Arguments, Subcommand};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches};
use failure::Usage;
use std::process::ExitCode;

pub fn run() -> ExitCode {
    let matches = Arguments::command().get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    messages::start(&arguments.common);
    match dispatch(arguments, &matches) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error),
    }
}

/// A render's arguments mean nothing to a subcommand that follows them.
fn refuse_misplaced_flags(matches: &ArgMatches) -> Result<(), Usage> {
    let Some(subcommand) = matches.subcommand_name() else { return Ok(()) };
    let is_misplaced = |flag: &Arg| {
        !flag.is_global_set()
            && matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    if Arguments::command().get_arguments().any(is_misplaced) {
        return Err(Usage(format!("`{subcommand}` must come before its scenes and flags")));
    }
    Ok(())
}

fn dispatch(Arguments { subcommand, render, common }: Arguments, matches: &ArgMatches) -> Result<()> {
    refuse_misplaced_flags(matches)?;
    interrupt::install()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(common.threads.map_or(0, usize::from));
    // This thread works too, unless it has a window to look after.
    if matches!(subcommand, Some(Subcommand::View(_))) { pool } else { pool.use_current_thread() }
        .build_global()?;
    match subcommand {
        None => render.run(&common),
        Some(Subcommand::Check(check)) => check.run(),
        Some(Subcommand::View(view)) => view.run(&common),
        Some(Subcommand::Bench(bench)) => bench.run(&common),
        Some(Subcommand::Generate(generate)) => generate.run(),
        Some(Subcommand::Diff(diff)) => diff.run(),
        Some(Subcommand::Merge(merge)) => merge.run(),
        Some(Subcommand::Submit(submit)) => {
            submit.run(&common, matches.subcommand().map_or(matches, |found| found.1))
        }
        Some(Subcommand::Completions { shell }) => manual::completions(shell, Arguments::command()),
        Some(Subcommand::Man) => manual::man_page(Arguments::command()),
    }
}
