//! The files that a scene names, each read once.

use super::lex::{self, Chunk};
use super::model::Model;
use super::source::Source;
use crate::film::Image;
use crate::scene::limits;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A file in the scene language.
pub struct Program {
    pub source: Source,
    chunks: OnceLock<Vec<Chunk>>,
}

impl Program {
    pub fn new(source: Source) -> Self {
        Self { source, chunks: OnceLock::new() }
    }

    pub fn chunks(&self) -> &[Chunk] {
        self.chunks.get_or_init(|| lex::lex(self.source.text()))
    }
}

/// Each map's key is a file's true path.
#[derive(Default)]
pub struct Files {
    may_map: bool,
    pub named: Vec<PathBuf>,
    found: HashMap<(PathBuf, String), PathBuf>,
    pub programs: HashMap<PathBuf, Arc<Program>>,
    pub models: HashMap<PathBuf, Arc<Model>>,
    images: HashMap<PathBuf, Arc<Image>>,
}

impl Files {
    pub fn new(may_map: bool) -> Self {
        Self { may_map, ..Self::default() }
    }

    /// The ordinary file that `name` means in the file `beside`. Names written on Windows work too:
    /// their slashes lean the other way, and their letter case need not match.
    pub fn find(&mut self, beside: &Path, name: &str) -> Result<PathBuf, String> {
        let key = (beside.to_owned(), name.to_owned());
        if let Some(found) = self.found.get(&key) {
            return Ok(found.clone());
        }
        let folder = beside.parent().unwrap_or(Path::new(""));
        let mut path = folder.join(name);
        if !path.exists() {
            path = Path::new(&name.replace('\\', "/")).components().fold(folder.into(), step_ignoring_case);
        }
        if self.named.len() < limits::FILES && !self.named.contains(&path) {
            self.named.push(path.clone());
        }
        let about = path.metadata().map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if !about.is_file() || self.named.len() >= limits::FILES {
            return Err(format!(
                "{} is not an ordinary file, or is past the {}th",
                path.display(),
                limits::FILES
            ));
        }
        self.found.insert(key, path.clone());
        Ok(path)
    }

    pub fn open(&self, path: &Path) -> Result<Source, String> {
        let source = if self.may_map { Source::open(path) } else { Source::copy(path) };
        source.map_err(|error| format!("{}: {}", path.display(), error.message))
    }

    pub fn program(&mut self, path: &Path) -> Result<Arc<Program>, String> {
        if let Some(program) = self.programs.get(&identity(path)) {
            return Ok(program.clone());
        }
        let program = Arc::new(Program::new(self.open(path)?));
        self.programs.insert(identity(path), program.clone());
        Ok(program)
    }

    pub fn image(&mut self, beside: &Path, name: &str) -> Result<Arc<Image>, String> {
        let path = self.find(beside, name)?;
        if let Some(image) = self.images.get(&path) {
            return Ok(image.clone());
        }
        let image = decode_texture(self.open(&path)?.text())
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        self.images.insert(path, image.clone());
        Ok(image)
    }
}

pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

pub fn decode_texture(bytes: &[u8]) -> std::io::Result<Arc<Image>> {
    Image::decode_within(bytes, limits::TEXTURE_SIDE).map(Arc::new)
}

fn step_ignoring_case(folder: PathBuf, part: Component) -> PathBuf {
    let (exact, wanted) = (folder.join(part), part.as_os_str().to_string_lossy().to_lowercase());
    if exact.exists() {
        return exact;
    }
    let names = folder.join(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    match &names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).collect::<Vec<_>>()[..] {
        [only] => folder.join(only),
        _ => exact,
    }
}
