//! The bytes of a scene file.

use super::diagnostic::Diagnostic;
use memmap2::Mmap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Smaller files are quicker to read than to map.
const SMALLEST_MAPPED: u64 = 256 << 10;

enum Bytes {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

/// The text of a scene, and the name that messages call it by.
pub struct Source {
    path: PathBuf,
    bytes: Bytes,
}

impl Source {
    /// A scene held in memory. `name` stands in messages.
    pub fn new(name: impl Into<PathBuf>, text: impl Into<Vec<u8>>) -> Self {
        Self { path: name.into(), bytes: Bytes::Owned(text.into()) }
    }

    /// Opens a file, and maps it if it is large. A mapped file must not be shortened while it is
    /// open; where that may happen, use [`Source::read`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| unreadable(path, &error))?;
        if !file.metadata().is_ok_and(|about| about.is_file() && about.len() >= SMALLEST_MAPPED) {
            return Self::read(path, file);
        }
        // SAFETY: the map is only read, and the readers check every index, so a concurrent write
        // can garble the scene and a truncation can end the process, but neither corrupts memory.
        // Mapping spares a copy and lets every thread fault in its own part.
        let map = unsafe { Mmap::map(&file) }.map_err(|error| unreadable(path, &error))?;
        Ok(Self { path: path.into(), bytes: Bytes::Mapped(map) })
    }

    /// Reads a pipe, or anything else, to its end.
    pub fn read(name: impl AsRef<Path>, mut reader: impl Read) -> Result<Self, Diagnostic> {
        let mut text = Vec::new();
        reader.read_to_end(&mut text).map_err(|error| unreadable(name.as_ref(), &error))?;
        Ok(Self::new(name.as_ref(), text))
    }

    /// The file's path, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The bytes after any byte order mark.
    pub(crate) fn text(&self) -> &[u8] {
        let bytes: &[u8] = match &self.bytes {
            Bytes::Mapped(map) => map,
            Bytes::Owned(bytes) => bytes,
        };
        bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::about_file(path, format!("cannot read the file: {error}"))
}
