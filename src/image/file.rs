//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempPath};

/// A file that is written under a temporary name. Dropping it leaves any old file as it was.
/// A symbolic link is followed, and a device or a pipe is written directly.
pub struct Draft {
    stream: BufWriter<File>,
    /// The temporary name, and the final one.
    names: Option<(TempPath, PathBuf)>,
}

impl Draft {
    /// Begins the file that is to become `path`.
    pub fn create(path: &Path) -> io::Result<Self> {
        let (file, names) = match temporary_for(path)? {
            Some((temporary, target)) => {
                let (file, name) = temporary.into_parts();
                (file, Some((name, target)))
            }
            None => (File::create(path)?, None),
        };
        Ok(Self { stream: BufWriter::with_capacity(1 << 18, file), names })
    }

    /// Where its bytes are for now. `None` for a device or a pipe.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.names.as_ref().map(|(temporary, _)| &**temporary)
    }

    /// Chooses another final name, which must be on the same file system.
    pub fn redirect(&mut self, path: &Path) {
        if let Some((_, target)) = &mut self.names {
            *target = path.into();
        }
    }

    /// Gives it its final name.
    pub fn finish(mut self) -> io::Result<()> {
        self.stream.flush()?;
        self.names.map_or(Ok(()), |(temporary, target)| Ok(temporary.persist(target)?))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

impl Seek for Draft {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.stream.seek(position)
    }
}

/// Writes a file through a [`Draft`].
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
    let mut draft = Draft::create(path)?;
    let result = write(&mut draft)?;
    draft.finish().map(|()| result)
}

/// Fails now if [`write_whole`] could not even begin.
pub fn check_writable(path: &Path) -> io::Result<()> {
    temporary_for(path).map(drop)
}

/// The absolute path, with no symbolic links, of the file that writing to `path` makes or replaces.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    // A circle of links is another kind of error, so this ends.
    loop {
        match path.canonicalize() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
                let Ok(target) = path.read_link() else { return Ok(folder.canonicalize()?.join(name)) };
                path = folder.join(target);
            }
            settled => return settled,
        }
    }
}

/// A new file beside the one that `path` leads to, and that one's path. `None` for a device or pipe.
fn temporary_for(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = fs::metadata(path).ok();
    match &existing {
        Some(about) if about.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(about) if !about.is_file() => return Ok(None),
        Some(about) if about.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let target = real_path(path)?;
    let folder = target.parent().unwrap_or(&target);
    // Made like any other file, so that it gets the usual permissions.
    let temporary =
        tempfile::Builder::new().prefix(".octaray-").make_in(folder, |path| File::create_new(path))?;
    if let Some(about) = existing {
        temporary.as_file().set_permissions(about.permissions())?;
    }
    Ok(Some((temporary, target)))
}
