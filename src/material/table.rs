//! The materials of a world.

use super::gaps::Gaps;
use super::records::{LayerRecord, MaterialParams, MaterialRecord, Medium, PbrParams, PbrRecord, brdf_of};
use crate::scene::{Brdf, Curve, Highlight, Material, TextureSlot};
use crate::texture::{PreparedImages, TextureIds, TextureTable};
use glam::Vec3;
use octaray_core::Geometry;
use octaray_core::simd::{RecordTable, Simd, U32};
use rayon::prelude::*;
use std::sync::{Arc, Mutex, PoisonError};

/// What any material in the table uses. The rest costs nothing.
#[derive(Clone, Copy, Default)]
pub struct MaterialFeatures {
    pub gloss: bool,
    pub sides: bool,
    pub phong_highlights: bool,
    pub glass: bool,
    /// Any clear material of glTF's kind, whose colours and textures decide what passes.
    pub tints: bool,
    pub absorption: bool,
    pub textures: bool,
    /// Whether there are any `PbrParams`.
    pub pbr: bool,
    /// Any lobe that needs a table of albedos.
    pub facets: bool,
    /// Any coat, sheen, film or anisotropy.
    pub layers: bool,
    pub anisotropy: bool,
    /// Any normal or bump map.
    pub bumps: bool,
}

pub struct MaterialTable {
    basic: RecordTable<MaterialRecord>,
    pbr: RecordTable<PbrRecord>,
    pub(super) layers: RecordTable<LayerRecord>,
    pub(super) texture_ids: RecordTable<TextureIds>,
    /// For the scene's own curve, and for the last other one that was asked for.
    pub(super) textures: Arc<TextureTable>,
    other_textures: Mutex<Arc<TextureTable>>,
    pub gaps: Gaps,
    /// Those in use, in order. A ray's media are numbered in this, from 1.
    pub media: Vec<Medium>,
    pub uses: MaterialFeatures,
}

/// A record for each material, and then `more`.
fn tabulate<T: bytemuck::Pod + Send>(
    materials: &[Material],
    record: impl Fn(&Material) -> T + Sync,
    more: impl ExactSizeIterator<Item = T>,
) -> RecordTable<T> {
    let mut records = Vec::with_capacity(materials.len() + more.len() + RecordTable::<T>::SPARE);
    records.par_extend(materials.par_iter().with_min_len(4096).map(&record));
    records.extend(more);
    RecordTable::new(records)
}

impl MaterialTable {
    /// Each of `quad_lights` adds a material, after the others, that gives off that radiance. `curve` is the scene's.
    pub fn new(
        (materials, geometry): (&[Material], &Geometry),
        quad_lights: &[Vec3],
        (curve, images): (Curve, &mut PreparedImages),
    ) -> Self {
        let (mut uses, mut media) =
            (MaterialFeatures { sides: !quad_lights.is_empty(), ..Default::default() }, Vec::new());
        let (mut textures, mut texture_ids) = (TextureTable::new(curve), Vec::new());
        for (index, material) in materials.iter().enumerate() {
            uses.gloss |= material.specular != Vec3::ZERO;
            uses.sides |= material.two_sided;
            uses.phong_highlights |= material.highlight == Highlight::Phong;
            if PbrRecord::is_needed_for(material) {
                (uses.pbr, uses.glass) = (true, uses.glass | material.is_clear());
                uses.facets |= matches!(material.brdf, Brdf::Metal | Brdf::MetallicRoughness)
                    || material.extras().thin_walled;
                uses.tints |= material.is_clear() && brdf_of(material) == Brdf::MetallicRoughness;
                media.extend(Medium::inside(material));
            }
            if let Some(extras) = &material.extras {
                uses.layers |= LayerRecord::has_layers(material);
                uses.anisotropy |= extras.anisotropy > 0.0;
            }
            if let Some(own) = &material.textures {
                texture_ids.resize(materials.len() + quad_lights.len(), TextureIds::default());
                texture_ids[index] = textures.add(own, images);
                uses.textures |= own.iter().next().is_some();
                uses.bumps |= [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Bump]
                    .iter()
                    .any(|&slot| own[slot].is_some());
            }
        }
        let gaps = Gaps::new(materials, geometry, (&texture_ids, materials.len() + quad_lights.len()));
        uses.pbr |= gaps.has_veils();
        media.sort_by(|a, b| a.partial_cmp(b).expect("validated"));
        media.dedup();
        // A byte numbers them. Past that, glass inside glass sees a near neighbour's index.
        let media: Vec<_> = media.iter().copied().step_by(media.len().div_ceil(255).max(1)).collect();
        uses.absorption = media.iter().any(|medium| medium.absorption != [0.0; 3]);

        let basic = tabulate(
            materials,
            MaterialRecord::new,
            quad_lights.iter().copied().map(MaterialRecord::of_light),
        );
        let plain = || quad_lights.iter().map(|_| Material::default());
        let pbr = |material: &Material| PbrRecord::new(material, &media);
        let pbr = uses.pbr.then(|| tabulate(materials, pbr, plain().map(|material| pbr(&material))));
        let layers = (uses.layers || uses.bumps).then(|| {
            tabulate(materials, LayerRecord::new, plain().map(|material| LayerRecord::new(&material)))
        });
        let textures = Arc::new(textures);
        Self {
            basic,
            pbr: pbr.unwrap_or_default(),
            layers: layers.unwrap_or_default(),
            texture_ids: RecordTable::new(texture_ids),
            other_textures: textures.clone().into(),
            textures,
            gaps,
            media,
            uses,
        }
    }

    /// Its textures, for the scene's own curve.
    pub fn own_textures(&self) -> &TextureTable {
        &self.textures
    }

    /// Its textures, decoded for a view with this curve. They are made on the pool, with no lock held.
    pub fn textures(&self, curve: Curve) -> Arc<TextureTable> {
        if self.textures.suits(curve) {
            return self.textures.clone();
        }
        let kept = || self.other_textures.lock().unwrap_or_else(PoisonError::into_inner);
        let mut other = kept().clone();
        if !other.suits(curve) {
            other = Arc::new(self.textures.with_curve(curve));
            *kept() = other.clone();
        }
        other
    }

    /// The most light that any surface gives off.
    pub fn brightest(&self) -> f32 {
        let glow = |record: &MaterialRecord| (record.ambient + record.emission).abs().max_element();
        self.basic.par_iter().with_min_len(1 << 16).map(glow).reduce(|| 0.0, f32::max)
    }

    /// What it lights other things with, before any texture.
    pub fn emission(&self, id: u32) -> Vec3 {
        self.basic.get(id as usize).map_or(Vec3::ZERO, MaterialRecord::glow)
    }

    /// Whether its glow may anywhere be above `radiance`.
    pub fn may_outshine(&self, id: u32, radiance: f32) -> bool {
        let map = self.texture_ids.get(id as usize).map_or(0, |ids| ids[TextureSlot::Emission as usize]);
        !self.gaps.is_camera_only(id)
            && self.emission(id).abs().max_element()
                > if self.textures.may_pass_one(map) { 0.0 } else { radiance }
    }

    /// Whether its glow differs from place to place.
    pub fn glows_unevenly(&self, id: u32) -> bool {
        self.texture_ids.get(id as usize).is_some_and(|ids| ids[TextureSlot::Emission as usize] != 0)
            || self.gaps.has_holes(id)
    }

    /// Only for a table that has glass or veils.
    pub fn pbr(&self, id: u32) -> &PbrRecord {
        &self.pbr[id as usize]
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, ids: U32<S>) -> MaterialParams<S> {
        MaterialParams::gather(&self.basic, ids)
    }

    #[inline(always)]
    pub fn gather_pbr<S: Simd>(&self, ids: U32<S>) -> PbrParams<S> {
        PbrParams::gather(&self.pbr, ids)
    }
}
