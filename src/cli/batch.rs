//! Several scenes in one run. All are read before any is rendered, since the first one's picture
//! must not replace a file of the last.

use super::claims::{Claimant, Claims};
use super::destination::Origin;
use super::failure::report;
use super::folders::Inputs;
use super::job::Job;
use super::load::is_standard_stream;
use super::naming::{OutputRequest, aliases};
use anyhow::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A scene that is waiting for its turn.
pub struct Ticket {
    pub owner: Claimant,
    /// What its picture is named after, if other scenes share its own name.
    pub alias: Option<OsString>,
    /// Kept only if it came through a pipe, so that memory does not grow with the scenes.
    pub job: Option<Job>,
}

impl Ticket {
    pub fn new(scene: &Path) -> Self {
        Self { owner: scene.display().to_string().into(), alias: None, job: None }
    }
}

/// Claims every scene's inputs and outputs. One that cannot be rendered is reported, and gets `None`.
pub fn plan(
    inputs @ Inputs { scenes, .. }: &Inputs,
    claims: &mut Claims,
    read: impl Fn(&Path, &mut Claims) -> Result<(Job, OutputRequest)>,
) -> Vec<Option<Ticket>> {
    let look_at = |scene: &PathBuf| {
        let (mut job, request) = read(scene, claims).inspect_err(|error| _ = report(error)).ok()?;
        job.survey(claims);
        let job = (is_standard_stream(scene) || !scene.is_file()).then_some(job);
        Some((Ticket { job, ..Ticket::new(scene) }, request))
    };
    let mut entries: Vec<_> = scenes.iter().map(look_at).collect();
    let is_default = |request: &OutputRequest| matches!(request.destination.origin, Origin::Default);
    // A broken scene counts too, so that mending it renames no other's picture.
    let unnamed = scenes
        .iter()
        .zip(&entries)
        .filter(|(_, entry)| entry.as_ref().is_none_or(|entry| is_default(&entry.1)));
    let aliases = aliases(unnamed.map(|(scene, _)| (inputs.branch(scene), scene.as_path())));

    // Names that cannot change come first, then those that need not, and then the rest.
    for entry in &mut entries {
        entry.take_if(|(ticket, request)| {
            !is_default(request)
                && request.take(&ticket.owner, claims).inspect_err(|error| _ = report(error)).is_err()
        });
    }
    for (scene, entry) in scenes.iter().zip(&mut entries) {
        let Some((ticket, request)) = entry else { continue };
        ticket.alias = aliases.get(scene.as_path()).cloned();
        match &ticket.alias {
            Some(alias) => request.destination.path = request.destination.with_stem(alias),
            None => _ = request.take(&ticket.owner, claims),
        }
    }
    let mut settled = |(ticket, request): (Ticket, OutputRequest)| {
        request.settle(&ticket.owner, claims).is_ok().then_some(ticket)
    };
    entries.into_iter().map(|entry| entry.and_then(&mut settled)).collect()
}
