//! Flags, messages and subcommands. Everything here goes through the library's public API.

mod arguments;
mod batch;
mod bench;
mod check;
mod claims;
mod cluster;
mod destination;
mod diff;
mod failure;
mod folders;
mod frame_pattern;
mod generate;
mod grammar;
#[cfg(target_os = "linux")]
mod huge_pages;
mod interrupt;
mod job;
mod load;
mod machine;
mod manual;
mod memory;
mod messages;
mod naming;
mod progressive;
mod render;
mod sequence;
mod sink;
mod stage;
mod state;
mod summary;
mod temporary;
mod view;

pub use memory::Allocator;

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches};
use failure::Usage;
use grammar::{CommandLine, Subcommand};
use octaray::Backend;
use std::path::PathBuf;
use std::process::ExitCode;

pub fn run() -> ExitCode {
    let matches = CommandLine::command().get_matches();
    let arguments = CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    messages::start(&arguments.common);
    let status =
        dispatch(arguments, &matches).map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS);
    interrupt::obey();
    status
}

/// The first file that the command is to read.
fn subject(matches: &ArgMatches) -> Option<&PathBuf> {
    let matches = matches.subcommand().map_or(matches, |found| found.1);
    ["scenes", "scene", "parts", "first"].into_iter().find_map(|name| matches.try_get_one(name).ok()?)
}

/// A render's arguments mean nothing to a subcommand that follows them.
fn refuse_misplaced_flags(matches: &ArgMatches) -> Result<(), Usage> {
    let Some(subcommand) = matches.subcommand_name() else { return Ok(()) };
    let is_misplaced = |flag: &Arg| {
        !flag.is_global_set()
            && matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    if CommandLine::command().get_arguments().any(is_misplaced) {
        return Err(Usage(format!("`{subcommand}` must come before its scenes and flags")));
    }
    Ok(())
}

fn dispatch(CommandLine { subcommand, render, common }: CommandLine, matches: &ArgMatches) -> Result<()> {
    refuse_misplaced_flags(matches)?;
    interrupt::install()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(common.threads.map_or(0, usize::from));
    // This thread works too, unless it has a window to look after.
    let pool = if matches!(subcommand, Some(Subcommand::View(_))) { pool } else { pool.use_current_thread() };
    subject(matches).inspect(|path| memory::blame(path));
    memory::start_threads(|| pool.build_global());
    let named = |name: &str| name.parse().map_err(|problem| Usage(format!("--simd {name}: {problem}")));
    let backend = || common.simd.map_or_else(|| Ok(Backend::default()), named);
    match subcommand {
        None => render.run(backend()?),
        Some(Subcommand::Check(check)) => check.run(),
        Some(Subcommand::View(view)) => view.run(backend()?),
        Some(Subcommand::Bench(bench)) => bench.run(backend()?),
        Some(Subcommand::Generate(generate)) => generate.run(),
        Some(Subcommand::Diff(diff)) => diff.run(),
        Some(Subcommand::Merge(merge)) => merge.run(),
        Some(Subcommand::Submit(submit)) => {
            submit.run(&common, matches.subcommand().map_or(matches, |found| found.1))
        }
        Some(Subcommand::Completions { shell }) => manual::completions(shell, CommandLine::command()),
        Some(Subcommand::Man) => manual::man_page(CommandLine::command()),
    }
}
