//! Finds what a name means on disk, looking at each folder once.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// A folder's names by their lower case. `None` where several have the same.
type Listing = HashMap<String, Option<OsString>>;

#[derive(Default)]
pub struct Folders {
    true_paths: HashMap<PathBuf, PathBuf>,
    /// By a folder's true path.
    listings: HashMap<PathBuf, Listing>,
}

impl Folders {
    /// Names written on Windows work too: their slashes lean the other way, and their letter case
    /// need not match.
    pub fn locate(&mut self, folder: &Path, name: &str) -> PathBuf {
        let exact = folder.join(name);
        if exact.exists() {
            return exact;
        }
        let name = PathBuf::from(name.replace('\\', "/"));
        let (mut path, mut parts) = (folder.to_owned(), name.iter());
        let mut here = self.true_path(folder);
        while let Some(part) = parts.next() {
            let Some(found) = self.entry(&here, part) else {
                path.push(part);
                path.extend(parts);
                break;
            };
            path.push(&found);
            here = self.true_path(&here.join(found));
        }
        path
    }

    /// The same for every way to a file. A link to it is another file, with other neighbours.
    pub fn identity(&mut self, path: &Path) -> PathBuf {
        let parts = path.parent().zip(path.file_name());
        parts.map_or_else(|| path.into(), |(folder, name)| self.true_path(folder).join(name))
    }

    fn true_path(&mut self, folder: &Path) -> PathBuf {
        let resolve = || Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.into());
        self.true_paths.entry(folder.into()).or_insert_with(resolve).clone()
    }

    fn entry(&mut self, folder: &Path, name: &OsStr) -> Option<OsString> {
        if folder.join(name).exists() {
            return Some(name.into());
        }
        self.listings.entry(folder.into()).or_insert_with(|| list(folder)).get(&lower_case(name))?.clone()
    }
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

fn list(folder: &Path) -> Listing {
    let mut listing = Listing::new();
    for name in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()) {
        listing.entry(lower_case(&name)).and_modify(|only| *only = None).or_insert(Some(name));
    }
    listing
}
