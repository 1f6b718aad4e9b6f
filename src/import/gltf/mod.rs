//! glTF 2 and GLB: the default scene, with its materials, skins and animations.

mod accessor;
mod animations;
mod buffers;
mod container;
mod draco;
mod extensions;
mod fittings;
mod hierarchy;
mod images;
mod instances;
mod ktx2;
mod layout;
mod map;
mod material;
mod meshes;
mod meshopt;
mod nodes;
mod palette;
mod parameters;
mod primitive;
mod schema;
mod uri;

use super::model::Model;
use super::rig::Rig;
use crate::input::diagnostic::{Diagnostic, quote};
use crate::input::files::Files;
use crate::input::source::Source;
use crate::input::warnings::Concern;
use buffers::Buffers;
use hierarchy::Hierarchy;
use palette::Palette;
use std::sync::Arc;

pub fn read(source: &Source, files: &mut Files) -> Result<Model, Diagnostic> {
    assemble(source, files).map_err(|message| Diagnostic::about_file(source.path(), message))
}

fn assemble(source: &Source, files: &mut Files) -> Result<Model, String> {
    let (mut document, chunk) = container::open(source.text())?;
    if document.scenes.is_empty() && document.nodes.is_empty() {
        // A library of meshes shows them all.
        let show = |mesh| schema::Node { mesh: Some(mesh), ..schema::Node::default() };
        document.nodes = (0..document.meshes.len()).map(show).collect();
    }
    let buffers = Buffers::new(&document, chunk, source, files);
    // Some are not drawn, but no output may replace those either.
    for uri in document.images.iter().filter_map(|image| image.uri.as_ref()) {
        if !uri::is_embedded(uri) {
            _ = uri::file(uri, source, files);
        }
    }
    let (mut model, mut rig, mut palette) = (Model::default(), Rig::default(), Palette::default());
    (model.has_linear_vertices, model.has_linear_materials) = (true, true);
    for name in extensions::left_out(&document) {
        model.warn(
            Concern::NotDrawn,
            source,
            format!("the extension {} is not drawn", quote(name.as_bytes())),
        );
    }
    let hierarchy = Hierarchy::new(&document)?;
    let shown = hierarchy.visits.iter().filter(|visit| visit.is_shown);
    let used = shown.filter_map(|visit| document.nodes[visit.node].mesh).collect();
    let meshes = meshes::read(&mut model, &buffers, used, &mut palette, source)?;
    nodes::add(&mut model, &mut rig, &buffers, &hierarchy, &meshes)?;
    fittings::add(&mut model, &document, &hierarchy);
    animations::add(&mut model, &mut rig, &buffers, &hierarchy, source);
    buffers.allowance.check()?;
    palette.deliver(&mut model, &buffers, source, files)?;
    model.rig = Arc::new(rig);
    model.bend_meshes().map_err(|error| error.0)?;
    Ok(model)
}
