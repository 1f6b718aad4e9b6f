//! Turns the properties of a 3MF object's triangles into materials, colours and UVs.

use super::document::{Document, Group, Paint};
use super::package::Package;
use crate::image::Image;
use crate::import::allowance::Allowance;
use crate::import::faces::{ABSENT, group_by_key};
use crate::import::model::Model;
use crate::input::diagnostic::quote;
use crate::input::files::decode_texture;
use crate::input::source::Source;
use crate::input::warnings::Concern;
use crate::scene::{Material, Texture, TextureSlot};
use glam::Vec3;
use octaray_core::{Attribute, Mesh};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Finish {
    /// Whatever the model is placed with.
    Unpainted,
    /// A base material's colour and alpha, as the bits of floats.
    Plain([u32; 4]),
    /// White, under the corners' colours.
    Coloured,
    /// The number of a part, and the id of a picture in it.
    Textured(usize, u32),
}

/// Makes each of a file's materials and pictures once.
pub struct Painter<'a> {
    source: &'a Source,
    materials: HashMap<Finish, Option<usize>>,
    images: HashMap<String, Result<Arc<Image>, String>>,
    texels: Allowance,
}

/// Gives a face its own three values.
fn set_corners<T>(attribute: &mut Attribute<T>, face: usize, values: [T; 3]) {
    let first = attribute.values.len() as u32;
    attribute.values.extend(values);
    attribute.faces.resize(face, [ABSENT; 3]);
    attribute.faces.push([first, first + 1, first + 2]);
}

fn pick<T: Copy>(list: &[T], indices: [u32; 3]) -> Option<[T; 3]> {
    let [a, b, c] = indices.map(|index| list.get(index as usize).copied());
    Some([a?, b?, c?])
}

/// `None` if there is no such property.
fn paint_face(
    mesh: &mut Mesh,
    face: usize,
    (group, indices): Paint,
    part: usize,
    document: &Document,
) -> Option<Finish> {
    Some(match document.groups.get(&group)? {
        Group::Materials(list) => Finish::Plain(list.get(indices[0] as usize)?.to_array().map(f32::to_bits)),
        Group::Colours(list) => {
            set_corners(&mut mesh.colours, face, pick(list, indices)?.map(|colour| colour.truncate()));
            Finish::Coloured
        }
        Group::Coordinates(picture, list) => {
            document.pictures.get(picture)?;
            set_corners(&mut mesh.uvs, face, pick(list, indices)?);
            Finish::Textured(part, *picture)
        }
        Group::NotDrawn => Finish::Unpainted,
    })
}

impl<'a> Painter<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            source,
            materials: HashMap::new(),
            images: HashMap::new(),
            texels: Allowance::of_texels(source.bytes().len()),
        }
    }

    /// Returns the runs of the mesh's faces, which it reorders, each after its material.
    pub fn paint(
        &mut self,
        mesh: &mut Mesh,
        paints: &[Option<Paint>],
        (part, document): (usize, &Document),
        package: &mut Package,
        model: &mut Model,
    ) -> Vec<(Option<usize>, Range<usize>)> {
        let (mut finishes, mut is_whole) = (Vec::with_capacity(paints.len()), true);
        for (face, paint) in paints.iter().enumerate() {
            let finish =
                paint.map_or(Some(Finish::Unpainted), |paint| paint_face(mesh, face, paint, part, document));
            is_whole &= finish.is_some();
            finishes.push(finish.unwrap_or(Finish::Unpainted));
        }
        if !is_whole {
            let message = "some triangles name a colour or material that the file does not have";
            model.warn(Concern::MissingMaterials, self.source, message.into());
        }
        for faces in
            [&mut mesh.colours.faces, &mut mesh.uvs.faces].into_iter().filter(|faces| !faces.is_empty())
        {
            faces.resize(paints.len(), [ABSENT; 3]);
        }
        let runs = group_by_key(mesh, &finishes).into_iter().map(|(finish, faces)| {
            if !self.materials.contains_key(&finish) {
                let material = self.material(finish, document, package).unwrap_or_else(|problem| {
                    model.warn(
                        Concern::MissingTexture,
                        self.source,
                        format!("a texture is left out: {problem}"),
                    );
                    None
                });
                self.materials.insert(finish, material.map(|material| model.add_material(material)));
            }
            (self.materials[&finish], faces)
        });
        runs.collect()
    }

    fn material(
        &mut self,
        finish: Finish,
        document: &Document,
        package: &mut Package,
    ) -> Result<Option<Material>, String> {
        Ok(match finish {
            Finish::Unpainted => None,
            Finish::Coloured => Some(Material::matt(Vec3::ONE)),
            Finish::Plain(bits) => {
                let [red, green, blue, alpha] = bits.map(f32::from_bits);
                let mut material = Material::matt(Vec3::new(red, green, blue));
                // Some programs write 0 for an alpha that they do not use.
                if alpha > 0.0 && alpha < 1.0 {
                    material.extras_mut().opacity = alpha;
                }
                Some(material)
            }
            Finish::Textured(_, id) => {
                let picture = &document.pictures[&id];
                let image = self.image(&picture.part, package)?;
                let texture = Texture { wrap: picture.wrap, filter: picture.filter, ..image.into() };
                Some(Material::matt(Vec3::ONE).with_texture(TextureSlot::BaseColour, texture))
            }
        })
    }

    fn image(&mut self, part: &str, package: &mut Package) -> Result<Arc<Image>, String> {
        let decode = || {
            self.texels.check()?;
            let image = decode_texture(&package.unpack(part)?);
            let image =
                image.map_err(|error| format!("cannot read `{}`: {error}", quote(part.as_bytes())))?;
            self.texels.spend(image.area()).map(|()| image)
        };
        self.images.entry(part.into()).or_insert_with(decode).clone()
    }
}
