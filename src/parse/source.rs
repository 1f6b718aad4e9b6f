//! The bytes of a scene file.

use super::diagnostic::Diagnostic;
use memmap2::Mmap;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Smaller files are quicker to read than to map.
const SMALLEST_MAPPED: u64 = 256 << 10;

const LARGEST_STREAM: u64 = 4 << 30;

enum Bytes {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

/// The text of a scene, and the name that messages call it by.
pub struct Source {
    path: PathBuf,
    bytes: Bytes,
    /// Whether the files that it names may be mapped.
    may_map: bool,
}

impl Source {
    /// A scene held in memory. `name` stands in messages.
    pub fn new(name: impl Into<PathBuf>, text: impl Into<Vec<u8>>) -> Self {
        Self { path: name.into(), bytes: Bytes::Owned(text.into()), may_map: true }
    }

    /// Opens a file, and maps it if it is large. A mapped file must not be shortened while it is
    /// open; where that may happen, use [`Source::copy`].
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
        Ok(Self { path: path.into(), bytes: Bytes::Mapped(map), may_map: true })
    }

    /// Reads a file into memory, as it will any that the scene names. That suits files being edited.
    pub fn copy(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let text = std::fs::read(&path).map_err(|error| unreadable(path.as_ref(), &error))?;
        Ok(Self { may_map: false, ..Self::new(path.as_ref(), text) })
    }

    /// Reads a pipe, or anything else, to its end.
    pub fn read(name: impl AsRef<Path>, reader: impl Read) -> Result<Self, Diagnostic> {
        let mut text = Vec::new();
        reader
            .take(LARGEST_STREAM + 1)
            .read_to_end(&mut text)
            .map_err(|error| unreadable(name.as_ref(), &error))?;
        if text.len() as u64 > LARGEST_STREAM {
            return Err(Diagnostic::about_file(name.as_ref(), "a scene from a pipe may be at most 4 GiB"));
        }
        Ok(Self::new(name.as_ref(), text))
    }

    /// The file's path, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn may_map(&self) -> bool {
        self.may_map
    }

    /// The line that starts at byte `offset`.
    pub(crate) fn line(&self, offset: usize) -> Cow<'_, str> {
        let text = &self.text()[offset..];
        String::from_utf8_lossy(&text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())])
    }

    pub(crate) fn check_is_text(&self) -> Result<(), Diagnostic> {
        let message = "this is not UTF-8 or ASCII text; if it was saved as UTF-16, save it as UTF-8";
        let has_zeros = self.text().iter().take(64).any(|&byte| byte == 0);
        if has_zeros { Err(Diagnostic::about_file(&self.path, message)) } else { Ok(()) }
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
