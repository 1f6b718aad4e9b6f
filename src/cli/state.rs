//! Where an unfinished render keeps its work. Only the render that finishes that work removes it.

use super::claims::Claims;
use super::destination::Destination;
use super::messages::mention;
use octaray::part::{Header, Part};
use std::io::Result;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use twox_hash::XxHash3_128;

const BETWEEN_SAVES: Duration = Duration::from_secs(20);
/// A large state is saved less often, so that rendering gets this many times as long as saving.
const WORK_PER_SAVE: u32 = 20;

pub struct State {
    pub header: Header,
    /// `NAME.png.state`, unless the run has another use for that.
    usual: Option<PathBuf>,
    /// For when something else has the usual name. No other render has this one.
    spare: Option<PathBuf>,
    due: Instant,
}

/// Marks a render that `--time` may end, or that only it can.
pub fn with_time(mut header: Header, time: Option<Duration>, is_open_ended: bool) -> Header {
    header.digest.extend(is_open_ended.then_some("-open"));
    header.digest.extend(time.map(|time| format!("+{}", time.as_secs_f64())));
    header
}

/// Whether two renders draw the same samples, though perhaps for different times.
fn has_same_samples(first: &Header, second: &Header) -> bool {
    let timeless =
        |header: &Header| Header { digest: header.digest.split('+').take(1).collect(), ..header.clone() };
    timeless(first) == timeless(second)
}

impl State {
    /// Nothing is saved beside a stream.
    pub fn beside(destination: &Destination, header: Header, claims: &Claims) -> Self {
        let mark = XxHash3_128::oneshot(format!("{header:?}").as_bytes()) as u64;
        let [usual, spare] = ["state".into(), format!("{mark:016x}.state")].map(|extension| {
            let path = destination.path.with_added_extension(extension);
            (!destination.is_stream() && destination.may_have_beside(&path, claims)).then_some(path)
        });
        Self { header, usual, spare, due: Instant::now() + BETWEEN_SAVES }
    }

    fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.spare, &self.usual].into_iter().flatten().map(PathBuf::as_path).filter(|path| path.is_file())
    }

    /// The saved work that this render can go on from.
    pub fn find(&self) -> Option<Part> {
        let mut problem = None;
        for path in self.files() {
            let why = match Header::of(path).map(|header| has_same_samples(&header, &self.header)) {
                Ok(false) => "is from another scene, other settings or another version",
                _ => match Part::open(path) {
                    Ok(part) => return Some(part),
                    Err(_) => "is not a saved state that can be read",
                },
            };
            problem = Some((path, why));
        }
        let (path, why) = problem?;
        mention(format_args!("{} {why}, so this render starts afresh", path.display()));
        None
    }

    /// Has `write` store the work. The place is chosen anew each time, since another render to the
    /// same output may be running.
    pub fn save(&mut self, write: impl FnOnce(&Path, &Header) -> Result<()>) -> Result<()> {
        let is_ours = |path: &&Path| {
            !path.exists() || (path.is_file() && Header::of(path).is_ok_and(|header| header == self.header))
        };
        let (start, usual, spare) = (Instant::now(), self.usual.as_deref(), self.spare.as_deref());
        let path = spare.filter(|path| path.exists()).or(usual.filter(is_ours)).or(spare);
        let written = path.map_or(Ok(()), |path| write(path, &self.header));
        self.due = Instant::now() + BETWEEN_SAVES.max(WORK_PER_SAVE * start.elapsed());
        written
    }

    pub fn save_if_due(&mut self, write: impl FnOnce(&Path, &Header) -> Result<()>) {
        if Instant::now() >= self.due {
            // A full disk now may have room by the end.
            self.save(write).unwrap_or_else(|error| log::warn!("{error:#}"));
        }
    }

    /// Removes the saved work, once the result is safely written. That of a render with another
    /// `--time` is finished only if no sample is left to take.
    pub fn forget(&self, has_every_sample: bool) {
        let is_finished = |header: Header| {
            header == self.header || (has_every_sample && has_same_samples(&header, &self.header))
        };
        for path in self.files() {
            if Some(path) == self.spare.as_deref() || Header::of(path).is_ok_and(is_finished) {
                let _ = path.canonicalize().and_then(std::fs::remove_file);
            }
        }
    }
}
