//! The bytes of a scene file.

use super::diagnostic::{Diagnostic, quote};
use super::lines::is_line_end;
use rayon::prelude::*;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use twox_hash::XxHash3_128;

/// What one thread reads or hashes at a time.
const BLOCK: usize = 512 << 10;

const LARGEST_STREAM: u64 = 4 << 30;

/// A file's place among those of a script. The default is the scene's own.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FileId(pub usize);

/// The text of a scene, and the name that messages call it by.
pub struct Source {
    path: PathBuf,
    bytes: Vec<u8>,
    pub(crate) file: FileId,
}

impl Source {
    /// A scene held in memory. `name` stands in messages.
    pub fn new(name: impl Into<PathBuf>, text: impl Into<Vec<u8>>) -> Self {
        Self { path: name.into(), bytes: text.into(), file: FileId::default() }
    }

    /// Reads a file into memory, so that it may be edited or removed afterwards.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| unreadable(path, &error))?;
        #[cfg(unix)]
        if let Some(about) =
            file.metadata().ok().filter(|about| about.is_file() && about.len() > BLOCK as u64)
        {
            let bytes = read_in_parallel(&file, about.len()).map_err(|error| unreadable(path, &error))?;
            return Ok(Self::new(path, bytes));
        }
        Self::read(path, file)
    }

    /// The same as [`Source::open`].
    pub fn copy(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Self::open(path)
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

    pub(crate) fn digest(&self) -> u128 {
        let hash = |block| XxHash3_128::oneshot(block).to_le_bytes();
        XxHash3_128::oneshot(self.bytes.par_chunks(BLOCK).map(hash).collect::<Vec<_>>().as_flattened())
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
        self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Where a bad line starts, and what was expected. Pieces that are read side by side give these,
/// since finding the number of a line takes a pass over the file, and only the first is shown.
pub type Mistake = (usize, &'static str);

impl Diagnostic {
    /// The pieces, or the first of their mistakes.
    pub(crate) fn first_of<T>(source: &Source, pieces: Vec<Result<T, Mistake>>) -> Result<Vec<T>, Self> {
        let pieces = pieces.into_iter().collect::<Result<_, _>>();
        pieces.map_err(|(offset, message)| Self::at(source, offset, message))
    }

    /// An error in the line that starts at byte `offset`.
    pub(crate) fn at(source: &Source, offset: usize, message: impl Into<String>) -> Self {
        let (before, after) = source.text().split_at(offset);
        let lone_returns =
            memchr::memchr_iter(b'\r', before).filter(|&at| before.get(at + 1) != Some(&b'\n'));
        let number = 1 + memchr::memchr_iter(b'\n', before).count() + lone_returns.count();
        let text = after.split(|&byte| is_line_end(byte)).next().unwrap_or_default();
        Self { line: Some((number, quote(text.trim_ascii()))), ..Self::about_file(source.path(), message) }
    }
}

/// Fresh pages are zero already, so each is first touched by the thread that fills it.
#[cfg(unix)]
fn read_in_parallel(file: &File, length: u64) -> io::Result<Vec<u8>> {
    use std::os::unix::fs::FileExt;
    let room = usize::try_from(length).ok().and_then(|length| bytemuck::try_zeroed_vec(length).ok());
    let mut bytes = room.ok_or(io::ErrorKind::OutOfMemory)?;
    let blocks = bytes.par_chunks_mut(BLOCK).enumerate();
    match blocks.try_for_each(|(index, block)| file.read_exact_at(block, (index * BLOCK) as u64)) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Err(io::Error::other("it was shortened while it was being read"))
        }
        read => read.map(|()| bytes),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::about_file(path, format!("cannot read the file: {error}"))
}
