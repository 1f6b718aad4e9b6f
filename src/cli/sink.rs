//! Writes to files, whole or not at all, and to standard output.

use super::interrupt;
use super::load::is_standard_stream;
use super::temporary::TemporaryPath;
use anyhow::{Context, Result};
use octaray::part::PartFile;
use octaray::{Draft, check_writable};
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;

pub enum Sink {
    StandardOutput(BufWriter<StdoutLock<'static>>),
    File { draft: Draft, _temporary: Option<TemporaryPath> },
}

impl Sink {
    /// `-` is standard output.
    pub fn open(path: &Path) -> io::Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::StandardOutput(BufWriter::with_capacity(1 << 16, io::stdout().lock())));
        }
        let draft = Draft::create(path)?;
        Ok(Self::File { _temporary: draft.temporary_path().map(TemporaryPath::note), draft })
    }

    /// The file being written, unless the bytes go straight out.
    pub fn draft(&mut self) -> Option<&mut Draft> {
        match self {
            Self::File { draft, .. } if draft.temporary_path().is_some() => Some(draft),
            _ => None,
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::StandardOutput(mut stream) => stream.flush(),
            Self::File { draft, _temporary } => draft.finish(),
        }
    }

    fn stream(&mut self) -> &mut dyn Write {
        match self {
            Self::StandardOutput(stream) => stream,
            Self::File { draft, .. } => draft,
        }
    }
}

impl PartFile for Sink {
    fn create(path: &Path) -> io::Result<Self> {
        Self::open(path)
    }

    fn temporary_path(&self) -> Option<&Path> {
        if let Self::File { draft, .. } = self { draft.temporary_path() } else { None }
    }

    fn finish(self) -> io::Result<()> {
        self.finish()
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream().flush()
    }
}

/// Whether it is standard output, a pipe or a device.
pub fn is_stream(path: &Path) -> bool {
    is_standard_stream(path) || path.metadata().is_ok_and(|about| !about.is_file())
}

pub fn cannot_write(path: &Path) -> String {
    if is_standard_stream(path) {
        "cannot write to standard output".into()
    } else {
        format!("cannot write {}", path.display())
    }
}

/// Finds a missing or read-only folder before the work is done.
pub fn check_destination(path: &Path) -> Result<()> {
    if is_standard_stream(path) {
        return Ok(());
    }
    interrupt::deferred(|| check_writable(path).with_context(|| cannot_write(path)))
}

/// Writes a file whole, or standard output if `path` is `-`.
pub fn write_to(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    protected(path, || {
        let written = Sink::open(path).and_then(|mut sink| write(&mut sink).and_then(|()| sink.finish()));
        written.with_context(|| cannot_write(path))
    })
}

/// Puts Ctrl-C off during work that ends in a file. It does not wait for a pipe, which may never be read.
pub fn protected<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let is_file =
        if is_standard_stream(path) { Path::new("/dev/stdout").is_file() } else { !is_stream(path) };
    if is_file { interrupt::deferred(work) } else { work() }
}

/// Prints a result on standard output.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    write_to("-".as_ref(), |stream| writeln!(stream, "{text}"))
}
