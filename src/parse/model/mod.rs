//! Mesh files.

mod gltf;
mod mtl;
mod obj;
mod ply;
mod polygons;
mod stl;

pub use obj::take_reference;
pub use polygons::Polygons;

use super::diagnostic::Diagnostic;
use super::files::Files;
use super::room::Room;
use super::source::Source;
use super::warnings::{Concern, Omission, Warnings};
use crate::scene::{InvalidScene, Material, Mesh, Scene};
use glam::DAffine3;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

type Reader = fn(&Source, &mut Files) -> Result<Model, Diagnostic>;

const READERS: [(&str, Reader); 5] =
    [("obj", obj::read), ("ply", ply::read), ("stl", stl::read), ("gltf", gltf::read), ("glb", gltf::read)];

/// Faces with one material, in one place.
pub struct Part {
    pub mesh: Arc<Mesh>,
    /// No coordinate of the mesh is larger than this.
    reach: f64,
    pub faces: Range<usize>,
    pub transform: DAffine3,
    material: Option<Material>,
}

#[derive(Default)]
pub struct Model {
    pub parts: Vec<Part>,
    omissions: Vec<Omission>,
    libraries: Vec<Arc<mtl::Library>>,
    /// What the format's users expect: which way is up, and whether colours are linear.
    pub is_z_up: bool,
    pub is_linear: bool,
}

fn reader(path: &Path) -> Option<Reader> {
    READERS
        .iter()
        .find(|known| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(known.0)))
        .map(|known| known.1)
}

pub fn is_model(path: &Path) -> bool {
    reader(path).is_some()
}

impl Part {
    fn whole(source: &Source, mesh: Mesh) -> Result<Self, Diagnostic> {
        let reach = mesh.validate().map_err(|error| Diagnostic::about_file(source.path(), error.0))?;
        Ok(Self {
            faces: 0..mesh.faces.len(),
            mesh: mesh.into(),
            reach,
            transform: DAffine3::IDENTITY,
            material: None,
        })
    }

    fn like(&self) -> Self {
        Self { mesh: self.mesh.clone(), faces: self.faces.clone(), material: self.material.clone(), ..*self }
    }
}

impl Model {
    pub fn read(source: &Source, files: &mut Files) -> Result<Self, Diagnostic> {
        let refuse = |message| Diagnostic::about_file(source.path(), message);
        let read = reader(source.path())
            .ok_or_else(|| refuse("a mesh's name must end in .obj, .ply, .stl, .gltf or .glb"))?;
        let model = read(source, files)?;
        if model.parts.iter().all(|part| part.faces.is_empty()) {
            Err(refuse("the file has no faces"))
        } else {
            Ok(model)
        }
    }

    fn of(part: Part) -> Self {
        Self { parts: vec![part], ..Self::default() }
    }

    fn warn(&mut self, concern: Concern, source: &Source, message: String) {
        self.omissions.push((concern, Diagnostic::about_file(source.path(), message)));
    }

    pub fn report(&self, warnings: &mut Warnings) {
        warnings.add_once(&self.omissions);
        self.libraries.iter().for_each(|library| warnings.add_once(&library.omissions));
    }

    /// Parts with no material of their own take `material`, and with `repaint` all do.
    pub fn add_to(
        &self,
        scene: &mut Scene,
        transform: DAffine3,
        material: &Material,
        repaint: bool,
        room: &mut Room,
    ) -> Result<(), InvalidScene> {
        scene.geometry.end_shell()?;
        for (index, part) in self.parts.iter().enumerate() {
            let material = part.material.as_ref().filter(|_| !repaint).unwrap_or(material);
            let placement =
                scene.place(transform * part.transform, &Material { two_sided: true, ..material.clone() })?;
            let mesh = scene.geometry.add_mesh(part.mesh.clone());
            scene.geometry.add_faces(mesh, part.faces.clone(), part.reach, placement)?;
            // Parts may share their faces, so a small file can make any number of them.
            if index > 0 {
                room.check(scene, 0)?;
            }
        }
        scene.geometry.end_shell()
    }
}
