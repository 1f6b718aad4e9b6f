//! The files that a scene names. Each is looked for once and read once, and a failure is kept like
//! a success, so that nothing which happens on disk afterwards can change a frame.

use super::folders::Folders;
use super::source::{FileId, Source};
use crate::image::Image;
use crate::scene::limits;
use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use twox_hash::XxHash3_128;

#[derive(Default)]
struct FileEntry {
    /// As it was first named.
    path: PathBuf,
    /// Why it cannot be read.
    problem: Option<String>,
    /// What each name in it was found to mean.
    names: BTreeMap<String, FileId>,
    /// What has been made of it, at most one of each type.
    contents: Vec<Box<dyn Any + Send + Sync>>,
    /// Of the bytes that were read.
    digest: u128,
}

pub struct Files {
    folders: Folders,
    /// The scene's own file comes first.
    entries: Vec<FileEntry>,
    by_identity: HashMap<PathBuf, FileId>,
}

impl Default for Files {
    fn default() -> Self {
        Self { folders: Folders::default(), entries: vec![FileEntry::default()], by_identity: HashMap::new() }
    }
}

impl Files {
    /// The ordinary file that `name` means in the file `beside`.
    pub fn find(&mut self, beside: &Source, name: &str) -> Result<FileId, String> {
        let file = match self.entries[beside.file.0].names.get(name) {
            Some(&file) => file,
            None => {
                self.check_count()?;
                let path = self.folders.locate(beside.path().parent().unwrap_or(Path::new("")), name);
                let file = self.enter(path);
                self.entries[beside.file.0].names.insert(name.into(), file);
                self.check_count()?;
                file
            }
        };
        self.entries[file.0].problem.clone().map_or(Ok(file), Err)
    }

    fn enter(&mut self, path: PathBuf) -> FileId {
        *self.by_identity.entry(self.folders.identity(&path)).or_insert_with(|| {
            let problem = match path.metadata() {
                Ok(about) if about.is_file() => None,
                Ok(_) => Some(format!("{} is not an ordinary file", path.display())),
                Err(error) => Some(format!("cannot read {}: {error}", path.display())),
            };
            self.entries.push(FileEntry { path, problem, ..FileEntry::default() });
            FileId(self.entries.len() - 1)
        })
    }

    fn check_count(&self) -> Result<(), String> {
        let problem = || format!("a scene may name at most {} files", limits::FILES);
        (self.named().len() <= limits::FILES).then_some(()).ok_or_else(problem)
    }

    /// What `make` makes of a file, the first time that it is asked for as a `T`.
    pub fn load<T: Any + Clone + Send + Sync>(
        &mut self,
        file: FileId,
        make: impl FnOnce(Source, &mut Self) -> T,
    ) -> Result<T, String> {
        let entry = &mut self.entries[file.0];
        if let Some(made) = entry.contents.iter().find_map(|made| made.downcast_ref::<T>()) {
            return Ok(made.clone());
        }
        let mut source = Source::open(&entry.path).map_err(|error| {
            entry.problem.insert(format!("{}: {}", entry.path.display(), error.message)).clone()
        })?;
        (source.file, entry.digest) = (file, source.digest());
        let made = make(source, self);
        // A model forgives a missing texture, but must not forgive one that is past the limit.
        self.check_count()?;
        self.entries[file.0].contents.push(Box::new(made.clone()));
        Ok(made)
    }

    pub fn image(&mut self, beside: &Source, name: &str) -> Result<Arc<Image>, String> {
        let file = self.find(beside, name)?;
        self.load(file, |source, _| {
            decode_texture(source.bytes())
                .map_err(|error| format!("cannot read {}: {error}", source.path().display()))
        })?
    }

    /// Frees what has been made of the files, once none of them can be asked for again.
    pub fn close(&mut self) -> Result<(), String> {
        self.entries.iter_mut().for_each(|entry| entry.contents.clear());
        self.check_count()
    }

    pub fn named(&self) -> impl ExactSizeIterator<Item = &PathBuf> {
        self.entries[1..].iter().map(|entry| &entry.path)
    }

    /// Numbers the files in the order of a walk along their sorted names, which depends neither on
    /// where they are nor on when each was read.
    pub fn digest(&self) -> u128 {
        let (mut order, mut places, mut hasher) = (vec![0], HashMap::new(), XxHash3_128::new());
        let mut next = 0;
        while let Some(entry) = order.get(next).map(|&file| &self.entries[file]) {
            hasher.write(&entry.digest.to_le_bytes());
            for (name, file) in &entry.names {
                let place = *places.entry(file.0).or_insert_with(|| {
                    order.push(file.0);
                    order.len()
                });
                hasher.write(format!("{name:?}{place}").as_bytes());
            }
            next += 1;
        }
        hasher.finish_128()
    }
}

pub fn decode_texture(bytes: &[u8]) -> std::io::Result<Arc<Image>> {
    Image::decode_within(bytes, limits::TEXTURE_SIDE).map(Arc::new)
}
