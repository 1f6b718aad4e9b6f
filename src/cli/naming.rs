//! Settles each scene's output. A default name that is taken steps aside, and any other is refused.

use super::claims::{Claimant, Claims};
use super::destination::{Destination, Origin};
use super::job::Job;
use super::messages::mention;
use super::sequence::SequenceOutput;
use anyhow::Result;
use octaray::part::Sequence;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

/// The files that a scene would like to write.
pub struct OutputRequest {
    pub destination: Destination,
    pub sequence: Sequence,
}

impl OutputRequest {
    /// Takes them just as they are named, or fails.
    pub fn take(&self, owner: &Claimant, claims: &mut Claims) -> Result<()> {
        self.take_at(&self.destination, owner, claims)
    }

    fn take_at(&self, destination: &Destination, owner: &Claimant, claims: &mut Claims) -> Result<()> {
        self.sequence.paths(destination).try_for_each(|path| destination.check_reach(&path))?;
        claims.write(owner, self.sequence.paths(destination))
    }

    /// Takes them or, if it may, other names. It then gives the reason too.
    pub fn settle(
        &self,
        owner: &Claimant,
        claims: &mut Claims,
    ) -> Result<(Destination, Option<anyhow::Error>)> {
        let at = |path: &Path| Destination { path: path.into(), ..self.destination.clone() };
        match self.take(owner, claims) {
            Ok(()) => Ok((self.destination.clone(), None)),
            Err(reason) if matches!(self.destination.origin, Origin::Default) => {
                let is_ours = |path: &Path| self.take_at(&at(path), owner, claims).is_ok();
                Ok((at(&self.destination.first_variant("-render", is_ours)), Some(reason)))
            }
            Err(error) => Err(error),
        }
    }

    /// Settles where a job's output goes, and tells the user of any change.
    pub fn grant(&self, job: &mut Job, owner: &Claimant, claims: &mut Claims) -> Result<Destination> {
        // Finding the later frames' files takes time, and only a file that exists can be lost.
        if self.sequence.paths(&self.destination).any(|path| path.is_file()) {
            job.survey(claims);
        }
        let (destination, reason) = self.settle(owner, claims)?;
        if let Some(reason) = reason {
            mention(format_args!(
                "{owner}: {reason:#}; writing {} instead",
                self.sequence.name(&destination)
            ));
        }
        Ok(destination)
    }
}

/// For each scene that shares its name with another, a longer one that tells them apart:
/// `a/scene.txt` and `b/scene.txt` get `a-scene` and `b-scene`. Each comes after the folder that its picture goes in.
pub fn aliases<'a>(scenes: impl Iterator<Item = (&'a Path, &'a Path)>) -> HashMap<&'a Path, OsString> {
    let mut namesakes: HashMap<_, Vec<&Path>> = HashMap::new();
    scenes.for_each(|(branch, scene)| namesakes.entry((branch, scene.file_stem())).or_default().push(scene));
    namesakes.into_values().filter(|scenes| scenes.len() > 1).flat_map(tell_apart).collect()
}

fn tell_apart(scenes: Vec<&Path>) -> Vec<(&Path, OsString)> {
    let folder = |scene: &&Path| -> PathBuf {
        let folder = Path::new(".").join(scene).with_file_name("");
        folder.canonicalize().unwrap_or(folder)
    };
    let folders: Vec<_> = scenes.iter().map(folder).collect();
    let is_name = |part: &Component| matches!(part, Component::Normal(_));
    let mut names: Vec<Vec<&OsStr>> = folders
        .iter()
        .map(|folder| folder.components().filter(is_name).map(Component::as_os_str).collect())
        .collect();
    // The folders that all of them share, at either end, tell nothing.
    for _ in 0..2 {
        names.iter_mut().for_each(|names| names.reverse());
        while !names[0].is_empty() && names.iter().all(|other| other.last() == names[0].last()) {
            names.iter_mut().for_each(|names| names.truncate(names.len() - 1));
        }
    }
    let are_of_one_kind = scenes.iter().all(|scene| scene.extension() == scenes[0].extension());
    let alias = |(scene, names): (&Path, Vec<&OsStr>)| {
        let own = [scene.file_stem(), scene.extension().filter(|_| !are_of_one_kind)];
        names.iter().copied().chain(own.into_iter().flatten()).collect::<Vec<_>>().join("-".as_ref())
    };
    scenes.iter().copied().zip(scenes.iter().copied().zip(names).map(alias)).collect()
}
