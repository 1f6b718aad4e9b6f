//! Folders of models, as input.

use anyhow::{Result, ensure};
use octaray::Model;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The scenes that some arguments name.
#[derive(Default)]
pub struct Inputs {
    pub scenes: Vec<PathBuf>,
    /// For each that was found in a folder, the way from that folder to its own.
    branches: HashMap<PathBuf, PathBuf>,
}

/// Such as `.git`, and the `._model.obj` that macOS leaves in archives.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

impl Inputs {
    /// A folder stands for every model under it. Links to other folders are not followed.
    pub fn find(arguments: &[PathBuf]) -> Result<Self> {
        let mut inputs = Self::default();
        for argument in arguments {
            if !argument.is_dir() {
                inputs.scenes.push(argument.clone());
                continue;
            }
            let before = inputs.scenes.len();
            for entry in
                WalkDir::new(argument).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry))
            {
                let path = entry?.into_path();
                if Model::is_named_by(&path) && path.is_file() {
                    inputs.branches.insert(path.clone(), path.strip_prefix(argument)?.with_file_name(""));
                    inputs.scenes.push(path);
                }
            }
            ensure!(inputs.scenes.len() > before, "there are no models in {}", argument.display());
        }
        Ok(inputs)
    }

    pub fn has_folders(&self) -> bool {
        !self.branches.is_empty()
    }

    /// Where a scene's picture goes, within the folder of pictures.
    pub fn branch(&self, scene: &Path) -> &Path {
        self.branches.get(scene).map_or(Path::new(""), PathBuf::as_path)
    }
}
