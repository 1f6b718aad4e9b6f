//! The materials that primitives ask for, and their completion with textures.

use super::buffers::Buffers;
use super::images::Images;
use super::layout::Layout;
use super::material::Recipe;
use super::schema::{Document, Primitive, find};
use crate::import::model::Model;
use crate::input::files::Files;
use crate::input::source::Source;
use crate::input::warnings::Concern;
use crate::scene::{Material, TextureSlot};
use glam::Vec3;
use std::collections::{BTreeSet, HashMap};

#[derive(Default)]
pub struct Palette {
    /// By the file's numbers.
    recipes: HashMap<usize, Recipe>,
    /// What each of the model's materials is to be. One of the file's may serve several layouts.
    orders: Vec<(usize, Layout)>,
    numbers: HashMap<(usize, Layout), usize>,
}

impl Palette {
    /// What suits its own material and those of its variants.
    pub fn layout(&mut self, document: &Document, primitive: &Primitive) -> Result<Layout, String> {
        let variants = primitive.extensions.variants.mappings.iter().map(|mapping| mapping.material);
        let materials = primitive.material.into_iter().chain(variants);
        for index in materials.clone() {
            let about = find(&document.materials, index, "material")?;
            self.recipes.entry(index).or_insert_with(|| Recipe::new(document, about));
        }
        let has_colours = primitive.attributes.contains_key("COLOR_0");
        Ok(Layout::new(materials.map(|index| &self.recipes[&index]), has_colours))
    }

    /// The model's number for a material that `layout` was made for.
    pub fn order(&mut self, material: usize, layout: Layout) -> usize {
        *self.numbers.entry((material, layout)).or_insert_with(|| {
            self.orders.push((material, layout));
            self.orders.len() - 1
        })
    }

    /// Gives a model that has no materials yet those that were ordered.
    pub fn deliver(
        self,
        model: &mut Model,
        buffers: &Buffers,
        source: &Source,
        files: &mut Files,
    ) -> Result<(), String> {
        let used = self.orders.iter().flat_map(|(index, layout)| {
            let maps = self.recipes[index].maps.iter();
            maps.filter(|map| layout.place_of(map.uv_set).is_some()).map(|map| map.image)
        });
        let mut images = Images::new(buffers, used.collect::<BTreeSet<_>>().into_iter(), source, files)?;
        for &(index, layout) in &self.orders {
            let mut warn = |concern, problem: &str| {
                model.warn(concern, source, format!("a texture is left out: {problem}"))
            };
            let mut material = complete(&self.recipes[&index], layout, &mut images, &mut warn)?;
            let has_glow_map = buffers.document.materials[index]["emissiveTexture"].is_object();
            if has_glow_map && material.texture(TextureSlot::Emission).is_none() {
                // A glow that a texture was to confine would cover the whole surface.
                material.emission = Vec3::ZERO;
            }
            model.add_material(material);
        }
        Ok(())
    }
}

fn complete(
    recipe: &Recipe,
    layout: Layout,
    images: &mut Images,
    warn: &mut dyn FnMut(Concern, &str),
) -> Result<Material, String> {
    let mut material = recipe.plain.clone();
    if recipe.is_opaque && layout.has_alpha {
        // The mesh has opacities for another variant's sake.
        material.extras_mut().alpha_cutoff = Some(0.0);
    }
    recipe.problems.iter().for_each(|problem| warn(Concern::MissingTexture, problem));
    for map in &recipe.maps {
        let Some(uv_set) = layout.place_of(map.uv_set) else {
            let problem = format!("it needs TEXCOORD_{}, and a mesh keeps only two sets of UVs", map.uv_set);
            warn(Concern::NotDrawn, &problem);
            continue;
        };
        let image = images.get(map.image).map_err(|problem| warn(Concern::MissingTexture, &problem));
        let Ok(mut image) = image else { continue };
        match map.slot {
            TextureSlot::Opacity | TextureSlot::Roughness if image.channels() < 4 => continue,
            TextureSlot::Roughness => {
                (image, material.roughness) = (images.roughness(&image, recipe.glossiness)?, Some(1.0));
            }
            _ => {}
        }
        material = material.with_texture(map.slot, map.texture(image, uv_set));
    }
    Ok(material)
}
