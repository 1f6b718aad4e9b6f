//! What goes to standard error: the log, the progress bar and plain messages.

use super::arguments::Common;
use super::interrupt;
use indicatif::ProgressStyle;
use log::LevelFilter;
use std::fmt::Arguments;
use std::io::{IsTerminal, Write, stderr};
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Shorter work shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);
const STEPS: f64 = 1000.0;

pub fn start(common: &Common) {
    let level = match common.verbose {
        _ if common.quiet => LevelFilter::Error,
        0 => LevelFilter::Warn,
        1 => LevelFilter::Info,
        2 => LevelFilter::Debug,
        _ => LevelFilter::Trace,
    };
    env_logger::Builder::new().filter_level(level).format_target(false).format_timestamp_micros().init();
}

/// Prints a line. A closed standard error is no reason to stop.
pub fn say(message: Arguments) {
    let _ = stderr().write_all(format!("{message}\n").as_bytes());
}

/// Prints a line, unless `--quiet` was given.
pub fn mention(message: Arguments) {
    if log::max_level() >= LevelFilter::Warn {
        say(message);
    }
}

/// Such as "1 light" or "2 lights".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A bar that appears on a terminal once the work has proved long, and goes when it is dropped.
pub struct ProgressBar {
    started: Option<Instant>,
    bar: OnceLock<indicatif::ProgressBar>,
}

impl ProgressBar {
    pub fn start() -> Self {
        let wanted = log::max_level() >= LevelFilter::Warn && stderr().is_terminal();
        Self { started: wanted.then(Instant::now), bar: OnceLock::new() }
    }

    /// Shows the share, and says whether to go on.
    pub fn report(&self, share: f64) -> ControlFlow<()> {
        self.show(share);
        if interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn show(&self, share: f64) {
        if self.started.is_some_and(|started| started.elapsed() > PATIENCE) {
            let bar = self.bar.get_or_init(|| {
                let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left");
                indicatif::ProgressBar::new(STEPS as u64).with_style(style.expect("a valid template"))
            });
            bar.set_position((share * STEPS) as u64);
        }
    }
}
