//! Where an image goes.

use super::claims::Claims;
use super::failure::Usage;
use super::frame_pattern::frame_pattern;
use super::load::is_standard_stream;
use super::sink::{cannot_write, is_stream};
use anyhow::{Result, ensure};
use octaray::{Diagnostic, Format, real_path};
use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

/// Who chose a destination's name.
#[derive(Clone)]
pub enum Origin {
    User,
    /// This `output` line.
    Scene(Diagnostic),
    Default,
}

#[derive(Clone)]
pub struct Destination {
    pub path: PathBuf,
    pub format: Format,
    pub origin: Origin,
}

fn refusal(line: &Diagnostic, problem: &str) -> Diagnostic {
    Diagnostic { message: format!("{problem}; -o FILE writes anywhere"), ..line.clone() }
}

impl Destination {
    /// The file that `-o` names, which may be anywhere.
    pub fn given(path: &Path, format: Option<Format>) -> Result<Self> {
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!names_folder || path.is_dir(), "{}: there is no such folder", cannot_write(path));
        let mut path = path.to_owned();
        if path.extension().is_none() && format.is_none() && !is_stream(&path) && !path.is_symlink() {
            path.set_extension("png");
        }
        let format = match format {
            Some(format) => format,
            None if path.extension().is_none() => {
                real_path(&path).ok().and_then(|target| Format::of(&target).ok()).unwrap_or(Format::Png)
            }
            None => Format::of(&path).map_err(|problem| Usage(format!("{}: {problem}", path.display())))?,
        };
        Ok(Self { path, format, origin: Origin::User })
    }

    /// The file that a scene asks for. A scene is data, so it gets only an image, and only inside
    /// the working directory.
    pub fn named_by(
        scene: &Path,
        output: Option<&(PathBuf, Diagnostic)>,
        format: Option<Format>,
    ) -> Result<Self> {
        let extension = format.unwrap_or(Format::Png).extension();
        let Some((name, line)) = output else {
            let stem = scene.file_stem().filter(|_| !is_standard_stream(scene));
            let mut name = stem.unwrap_or("scene".as_ref()).to_owned();
            name.push(format!(".{extension}"));
            return Ok(Self { origin: Origin::Default, ..Self::given(name.as_ref(), format)? });
        };
        let keep = name.extension().is_some() && format.is_none();
        let path = if keep { name.clone() } else { name.with_extension(extension) };
        let format = Format::of(&path).map_err(|problem| refusal(line, &problem))?;
        let destination = Self { path, format, origin: Origin::Scene(line.clone()) };
        destination.check_reach(&destination.path).map(|()| destination)
    }

    pub fn within(self, folder: &Path) -> Self {
        Self { path: folder.join(self.path), ..self }
    }

    /// Refuses one of its files if a scene named it and may not write there.
    pub fn check_reach(&self, path: &Path) -> Result<()> {
        match &self.origin {
            Origin::Scene(line) if !stays_inside(path)? => {
                Err(refusal(line, "a scene may write only an image inside the working directory").into())
            }
            _ => Ok(()),
        }
    }

    /// Whether a render may keep unfinished work in this file. Beside a scene's own choice of name,
    /// a link could lead anywhere.
    pub fn may_have_beside(&self, path: &Path, claims: &Claims) -> bool {
        let is_confined = matches!(self.origin, Origin::Scene(_));
        claims.is_free(path) && !is_stream(path) && !(is_confined && path.is_symlink())
    }

    /// The first that is accepted of `NAME{suffix}.png`, `NAME{suffix}-2.png` and so on.
    pub fn first_variant(&self, suffix: &str, mut accepts: impl FnMut(&Path) -> bool) -> PathBuf {
        let (mut path, mut number) = (self.with_suffix(suffix), 1);
        while !accepts(&path) {
            number += 1;
            path = self.with_suffix(&format!("{suffix}-{number}"));
        }
        path
    }

    /// Where one frame of several goes. A run of `#`, or `%04d`, in the name stands for its number.
    pub fn for_frame(&self, frame: u32) -> PathBuf {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        // A name that comes from the scene's own is no pattern.
        match frame_pattern(&name).filter(|_| !matches!(self.origin, Origin::Default)) {
            Some((before, width, after)) => {
                self.path.with_file_name(format!("{before}{frame:0width$}{after}"))
            }
            None => self.with_suffix(&format!("_{frame:04}")),
        }
    }

    /// The path with something put before its extension.
    fn with_suffix(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(suffix);
        self.with_stem(&name)
    }

    /// The path with another name before its extension.
    pub fn with_stem(&self, stem: &OsStr) -> PathBuf {
        self.path.with_file_name(stem).with_added_extension(self.path.extension().unwrap_or_default())
    }

    /// Whether it is standard output, a pipe or a device.
    pub fn is_stream(&self) -> bool {
        is_stream(&self.path)
    }

    pub fn is_standard_output(&self) -> bool {
        is_standard_stream(&self.path)
    }
}

/// Whether a path names an image in the working directory, even after symbolic links are followed.
fn stays_inside(path: &Path) -> io::Result<bool> {
    if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Ok(false);
    }
    let here = Path::new(".").canonicalize()?;
    // A path that leads nowhere cannot be written either.
    Ok(real_path(path).ok().is_none_or(|real| real.starts_with(here) && Format::of(&real).is_ok()))
}
