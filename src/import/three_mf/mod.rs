//! 3MF, with the colours and textures of its materials extension, and the several model parts of its
//! production extension. The model is in millimetres.

mod document;
mod package;
mod paint;
mod slicer;
mod xml;

use super::model::{Model, Node};
use super::not_numbers::add_mesh;
use crate::input::diagnostic::{Diagnostic, quote};
use crate::input::files::Files;
use crate::input::source::Source;
use crate::scene::limits;
use document::{Document, Reference};
use glam::{DAffine3, DVec3};
use octaray_core::Mesh;
use package::{Package, part_key};
use paint::Painter;
use slicer::SlicerSettings;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

const RELATIONSHIPS: &str = "_rels/.rels";
const USUAL_ROOT: &str = "3d/3dmodel.model";

/// Components multiply, so a small file could make any number of nodes and submeshes.
const MOST_PLACED: usize = 1_000_000;
const DEEPEST: usize = 64;

/// An object, by the number of its part and its id there.
type ObjectKey = (usize, u32);

/// An object whose mesh the model has.
struct Shape {
    name: Option<String>,
    submeshes: Range<usize>,
    faces: usize,
    components: Vec<(ObjectKey, DAffine3)>,
}

struct Assembly<'a> {
    source: &'a Source,
    package: Package<'a>,
    painter: Painter<'a>,
    slicer: SlicerSettings,
    model: Model,
    /// The model parts that have been read, and their numbers by name.
    documents: Vec<(String, Document)>,
    numbers: HashMap<String, usize>,
    shapes: HashMap<ObjectKey, Rc<Shape>>,
    /// The nodes and submeshes that have been placed, and their faces.
    placed: usize,
    faces: usize,
}

pub fn read(source: &Source, _: &mut Files) -> Result<Model, Diagnostic> {
    assemble(source).map_err(|message| Diagnostic::about_file(source.path(), message))
}

fn assemble(source: &Source) -> Result<Model, String> {
    let mut package = Package::open(source.bytes())?;
    let root = root_part(&mut package)?;
    let (model, documents, numbers, shapes) = Default::default();
    let (painter, slicer) = (Painter::new(source), SlicerSettings::read(&mut package));
    let mut assembly =
        Assembly { source, package, painter, slicer, model, documents, numbers, shapes, placed: 0, faces: 0 };
    let root = assembly.document(&root)?;
    for what in &assembly.slicer.left_out {
        assembly.model.warn_not_drawn(source, what);
    }
    let document = &mut assembly.documents[root].1;
    let to_millimetres = DAffine3::from_scale(DVec3::splat(document.millimetres_per_unit));
    for item in std::mem::take(&mut document.build) {
        let (object, transform) = assembly.resolve(root, &item)?;
        assembly.place(object, to_millimetres * transform, None, 0)?;
    }
    assembly.model.is_z_up = true;
    Ok(assembly.model)
}

fn root_part(package: &mut Package) -> Result<String, String> {
    let mut root = None;
    if package.has(RELATIONSHIPS) {
        xml::walk(RELATIONSHIPS, &package.unpack(RELATIONSHIPS)?, |tag| {
            if root.is_none() && tag.text("Type").is_some_and(|kind| kind.ends_with("/3dmodel")) {
                root = tag.text("Target").map(|name| part_key(name.as_bytes()));
            }
            Ok(())
        })?;
    }
    Ok(root.unwrap_or_else(|| USUAL_ROOT.into()))
}

impl Assembly<'_> {
    fn document(&mut self, part: &str) -> Result<usize, String> {
        if !self.numbers.contains_key(part) {
            let document = Document::read(part, &self.package.unpack(part)?)?;
            for what in &document.left_out {
                self.model.warn_not_drawn(self.source, what);
            }
            self.numbers.insert(part.into(), self.documents.len());
            self.documents.push((quote(part.as_bytes()), document));
        }
        Ok(self.numbers[part])
    }

    fn resolve(&mut self, within: usize, reference: &Reference) -> Result<(ObjectKey, DAffine3), String> {
        let part = reference.part.as_ref().map_or(Ok(within), |part| self.document(part))?;
        Ok(((part, reference.object), reference.transform))
    }

    fn shape(&mut self, key @ (part, id): ObjectKey) -> Result<Rc<Shape>, String> {
        if let Some(shape) = self.shapes.get(&key) {
            return Ok(shape.clone());
        }
        let (name, document) = &mut self.documents[part];
        let mut object =
            document.objects.remove(&id).ok_or_else(|| format!("`{name}` has no object {id}"))?;
        // The root is the first part to be read.
        if part == 0 {
            self.slicer.drop_triangles(id, &mut object.faces);
            self.slicer.drop_triangles(id, &mut object.paints);
            object.components.retain(|component| !self.slicer.components.contains(&(id, component.object)));
        }
        let mut mesh = Mesh { positions: object.positions, faces: object.faces, ..Mesh::default() };
        let runs = self.painter.paint(
            &mut mesh,
            &object.paints,
            (part, document),
            &mut self.package,
            &mut self.model,
        );
        let submeshes = add_mesh(self.source, mesh, runs, &mut self.model)
            .map_err(|error| format!("in `{name}`, object {id}: {}", error.message))?;
        let components = object.components.iter().map(|component| self.resolve(part, component));
        let components = components.collect::<Result<_, _>>()?;
        let shape = Rc::new(Shape { name: object.name, submeshes, faces: object.paints.len(), components });
        self.shapes.insert(key, shape.clone());
        Ok(shape)
    }

    fn place(
        &mut self,
        key: ObjectKey,
        transform: DAffine3,
        parent: Option<usize>,
        depth: usize,
    ) -> Result<(), String> {
        let shape = self.shape(key)?;
        self.placed += shape.submeshes.len().max(1);
        self.faces += shape.faces;
        if depth > DEEPEST {
            return Err(format!(
                "object {} contains itself, or is more than {DEEPEST} components deep",
                key.1
            ));
        } else if self.placed > MOST_PLACED || self.faces > limits::PRIMITIVES {
            return Err(format!(
                "its components make more than {MOST_PLACED} objects or {} triangles",
                limits::PRIMITIVES
            ));
        }
        let (name, submeshes, node) = (shape.name.clone(), shape.submeshes.clone(), self.model.nodes.len());
        self.model.nodes.push(Node { name, parent, transform, submeshes, ..Node::default() });
        shape
            .components
            .iter()
            .try_for_each(|&(inner, transform)| self.place(inner, transform, Some(node), depth + 1))
    }
}
