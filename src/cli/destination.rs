//! Where an image goes.

use super::failure::Usage;
use super::interrupt;
use super::load::is_standard_stream;
use anyhow::{Context, Result, ensure};
use octaray::{Diagnostic, Format, Parsed, check_writable, write_whole};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

#[derive(Clone)]
pub struct Destination {
    pub path: PathBuf,
    pub format: Format,
}

impl Destination {
    /// The file that `-o` names, which may be anywhere.
    pub fn given(path: &Path, format: Option<Format>) -> Result<Self> {
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!names_folder || path.is_dir(), "{}: there is no such folder", cannot_write(path));
        let mut path = path.to_owned();
        if path.extension().is_none() && format.is_none() && !is_stream(&path) {
            path.set_extension("png");
        }
        let format = match format {
            Some(format) => format,
            None if path.extension().is_none() => Format::Png,
            None => Format::of(&path).map_err(|problem| Usage(format!("{}: {problem}", path.display())))?,
        };
        Ok(Self { path, format })
    }

    /// The file that a scene asks for. A scene is data, so it gets only an image, and only inside
    /// the working directory.
    pub fn named_by(scene: &Path, parsed: &Parsed, format: Option<Format>) -> Result<Self> {
        let extension = format.unwrap_or(Format::Png).extension();
        let Some((name, line)) = &parsed.output else {
            let stem = scene.file_stem().filter(|_| !is_standard_stream(scene));
            let mut name = stem.unwrap_or("scene".as_ref()).to_owned();
            name.push(format!(".{extension}"));
            return Self::given(name.as_ref(), format);
        };
        let refuse = |problem: &str| Diagnostic {
            message: format!("{problem}; -o FILE writes anywhere"),
            ..line.clone()
        };
        let keep = name.extension().is_some() && format.is_none();
        let path = if keep { name.clone() } else { name.with_extension(extension) };
        let format = Format::of(&path).map_err(|problem| refuse(&problem))?;
        if !stays_inside(&path)? {
            return Err(refuse("a scene may write only an image inside the working directory").into());
        }
        Ok(Self { path, format })
    }

    /// Where one frame of several goes. A run of `#`, or `%04d`, in the name stands for its number.
    pub fn for_frame(&self, frame: u32) -> PathBuf {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let hashes = name.split_once('#').map(|(before, rest)| {
            let after = rest.trim_start_matches('#');
            (before, 1 + rest.len() - after.len(), after)
        });
        let printf = name.split_once('%').and_then(|(before, rest)| {
            let (width, after) = rest.split_once('d')?;
            Some((before, if width.is_empty() { 1 } else { width.parse::<u8>().ok()?.into() }, after))
        });
        match hashes.or(printf) {
            Some((before, width, after)) => {
                self.path.with_file_name(format!("{before}{frame:0width$}{after}"))
            }
            None => self.with_suffix(&format!("_{frame:04}")),
        }
    }

    /// The path with something put before its extension.
    pub fn with_suffix(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(suffix);
        self.path.with_file_name(name).with_added_extension(self.path.extension().unwrap_or_default())
    }

    /// Whether it is standard output, a pipe or a device.
    pub fn is_stream(&self) -> bool {
        is_stream(&self.path)
    }

    pub fn is_standard_output(&self) -> bool {
        is_standard_stream(&self.path)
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
    if is_standard_stream(path) {
        let mut stream = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        return write(&mut stream).and_then(|()| stream.flush()).context("cannot write to standard output");
    }
    interrupt::deferred(|| write_whole(path, write).with_context(|| cannot_write(path)))
}

/// Prints a result on standard output.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    write_to("-".as_ref(), |stream| writeln!(stream, "{text}"))
}

fn is_stream(path: &Path) -> bool {
    is_standard_stream(path) || path.metadata().is_ok_and(|about| !about.is_file())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Whether a path names an image in the working directory, even after symbolic links are followed.
fn stays_inside(path: &Path) -> io::Result<bool> {
    if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Ok(false);
    }
    if let Ok(real) = path.canonicalize()
        && Format::of(&real).is_err()
    {
        return Ok(false);
    }
    let here = Path::new(".").canonicalize()?;
    let existing = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    Ok(existing.is_none_or(|real| real.starts_with(here)))
}
