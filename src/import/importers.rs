//! The table of model formats.

use super::model::Model;
use super::{gltf, obj, ply, stl, three_mf};
use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::source::Source;
use std::path::Path;

/// Any other file that a model names must come through [`Files`], which reads it once and keeps
/// outputs from replacing it.
type Importer = fn(&Source, &mut Files) -> Result<Model, Diagnostic>;

/// By extension.
const IMPORTERS: &[(&str, Importer)] = &[
    ("obj", obj::read),
    ("ply", ply::read),
    ("stl", stl::read),
    ("3mf", three_mf::read),
    ("gltf", gltf::read),
    ("glb", gltf::read),
];

fn importer(path: &Path) -> Option<Importer> {
    let extension = path.extension()?;
    IMPORTERS.iter().find(|known| extension.eq_ignore_ascii_case(known.0)).map(|known| known.1)
}

impl Model {
    /// Whether a file's name is that of a format which can be read.
    pub fn is_named_by(path: &Path) -> bool {
        importer(path).is_some()
    }

    /// Reads a model in the format that its name says, with the materials and textures that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Self::read(&Source::open(path)?, &mut Files::default())
    }

    pub(crate) fn read(source: &Source, files: &mut Files) -> Result<Self, Diagnostic> {
        let refuse = |message: String| Diagnostic::about_file(source.path(), message);
        let import = importer(source.path()).ok_or_else(|| {
            let known: Vec<_> = IMPORTERS.iter().map(|known| known.0).collect();
            refuse(format!("a mesh's name must end in one of .{}", known.join(", .")))
        })?;
        let mut model = import(source, files)?;
        model.add_tangents();
        let has_faces = model.placed().any(|(submesh, _)| !submesh.faces.is_empty());
        let has_points = model.spheres.iter().any(|(_, spheres)| !spheres.is_empty());
        if has_faces || has_points { Ok(model) } else { Err(refuse("the file has no faces".into())) }
    }
}
