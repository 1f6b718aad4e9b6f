//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Writes through a temporary file and a rename, so that a failure leaves any old file as it was.
/// A symbolic link is followed, and a device or a pipe is written directly.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
    let buffered = |file: &File| {
        let mut stream = BufWriter::with_capacity(1 << 18, file);
        let result = write(&mut stream)?;
        stream.flush().map(|()| result)
    };
    let Some((temporary, target)) = temporary_for(path)? else { return buffered(&File::create(path)?) };
    let result = buffered(temporary.as_file())?;
    temporary.persist(target)?;
    Ok(result)
}

/// Fails now if [`write_whole`] could not even begin.
pub fn check_writable(path: &Path) -> io::Result<()> {
    temporary_for(path).map(drop)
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
    let target = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    // Made like any other file, so that it gets the usual permissions.
    let temporary =
        tempfile::Builder::new().prefix(".octaray-").make_in(folder, |path| File::create_new(path))?;
    if let Some(about) = existing {
        temporary.as_file().set_permissions(about.permissions())?;
    }
    Ok(Some((temporary, target)))
}
