//! The files that a run reads and writes, so that no output replaces an input or another output.

use super::load::is_standard_stream;
use super::sink::{cannot_write, is_stream};
use anyhow::{Context, Result, bail, ensure};
use file_id::{FileId, get_file_id};
use octaray::real_path;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use twox_hash::XxHash3_128;

/// A hash of a real path, since an animation may have a million.
type FileIdentity = [u8; 16];

#[derive(PartialEq, Eq, Hash)]
enum ClaimedInput {
    /// By any of its names.
    Present(FileId),
    /// An output put here would be read by the same command next time.
    Absent(FileIdentity),
}

/// What some outputs belong to, for messages. Two of one name are still two owners.
pub type Claimant = Rc<str>;

#[derive(Default)]
pub struct Claims {
    /// With what messages call each.
    inputs: HashMap<ClaimedInput, String>,
    outputs: HashMap<FileIdentity, Claimant>,
}

fn place(path: &Path) -> FileIdentity {
    let real = real_path(path).unwrap_or_else(|_| path.into()).into_os_string();
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    let real = if ignores_case { real.to_ascii_lowercase() } else { real };
    XxHash3_128::oneshot(real.as_encoded_bytes()).to_le_bytes()
}

fn input(path: &Path) -> ClaimedInput {
    get_file_id(path).map_or_else(|_| ClaimedInput::Absent(place(path)), ClaimedInput::Present)
}

impl Claims {
    pub fn read(&mut self, path: &Path) {
        self.inputs.entry(input(path)).or_insert_with(|| path.display().to_string());
    }

    pub fn read_scene(&mut self, path: &Path) {
        // Standard input may be a file.
        let file = if is_standard_stream(path) { "/dev/stdin".as_ref() } else { path };
        self.inputs.insert(input(file), format!("the scene itself, {}", path.display()));
    }

    /// Takes all of these paths for `owner`, or none. An owner may ask for its own again.
    pub fn write(&mut self, owner: &Claimant, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut places = HashSet::new();
        for path in paths.into_iter().filter(|path| !is_stream(path)) {
            let place = self.check(&path, Some(owner)).with_context(|| cannot_write(&path))?;
            ensure!(places.insert(place), "{}: it leads to the same file as another", cannot_write(&path));
        }
        self.outputs.extend(places.into_iter().map(|place| (place, owner.clone())));
        Ok(())
    }

    pub fn is_free(&self, path: &Path) -> bool {
        self.check(path, None).is_ok()
    }

    fn check(&self, path: &Path, owner: Option<&Claimant>) -> Result<FileIdentity> {
        let place = place(path);
        if let Some(name) =
            self.inputs.get(&get_file_id(path).map_or(ClaimedInput::Absent(place), ClaimedInput::Present))
        {
            bail!("that would replace {name}, which this run reads");
        }
        match self.outputs.get(&place) {
            Some(other) if !owner.is_some_and(|owner| Rc::ptr_eq(owner, other)) => {
                bail!("it is also the output of {other}")
            }
            _ => Ok(place),
        }
    }
}
