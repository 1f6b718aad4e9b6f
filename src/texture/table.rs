//! The textures of a world.

use super::mip_map::MipMap;
use super::patterns::{checker, mandelbrot};
use super::per_image::PerImage;
use crate::scene::{ColourSpace, Filter, Texture, TextureSlot, TextureSource, Textures, UvSet, Wrap};
use glam::Vec3;
use octaray_core::math::{Vector, each_axis};
use octaray_core::shape::{HitAttributes, Uv};
use octaray_core::simd::{F32, Mask, Simd, U32, set_bits, vectorized};
use std::collections::HashMap;
use std::sync::Arc;

/// For each slot, its texture's number in the table from 1, or 0 for none.
pub type TextureIds = [u32; TextureSlot::COUNT];

#[derive(Default)]
pub struct TextureTable {
    textures: Vec<(PreparedTexture, UvSet)>,
    /// By the address of a material's textures.
    ids: HashMap<usize, TextureIds>,
}

enum PreparedTexture {
    Image { mip_map: Arc<MipMap>, colour_space: ColourSpace, wrap: [Wrap; 2], filter: Filter },
    Checker(f32, [Vec3; 2]),
    Mandelbrot(u32),
}

impl TextureTable {
    pub fn is_empty(&self) -> bool {
        self.textures.is_empty()
    }

    /// Adds a material's textures, unless another material has shared them already.
    pub fn add(&mut self, textures: &Arc<Textures>, mip_maps: &mut PerImage<MipMap>) -> TextureIds {
        let mut add = |&Texture { ref source, colour_space, wrap, filter, uv_set, .. }: &Texture| {
            let prepared = match *source {
                TextureSource::Image(ref image) => {
                    let mip_map = mip_maps.get(image, |_| true, || MipMap::new(image));
                    PreparedTexture::Image { mip_map, colour_space, wrap, filter }
                }
                TextureSource::Checker { count, colours } => PreparedTexture::Checker(count, colours),
                TextureSource::Mandelbrot { iterations } => PreparedTexture::Mandelbrot(iterations),
            };
            self.textures.push((prepared, uv_set));
            self.textures.len() as u32
        };
        let ids = self.ids.entry(Arc::as_ptr(textures).addr());
        *ids.or_insert_with(|| textures.slots().each_ref().map(|slot| slot.as_ref().map_or(0, &mut add)))
    }

    /// The colour of each live lane's texture, and white where it has none. `width` is that of a
    /// sample on the surface, and `gamma` the view's.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        ids: U32<S>,
        live: Mask<S>,
        attributes: &HitAttributes<S>,
        width: F32<S>,
        gamma: f32,
    ) -> Vector<S> {
        let (mut colour, mut left) = (Vector::from(1.0), (live & !ids.equals(0)).bits());
        while let Some(lane) = set_bits(left).next() {
            let ((texture, uv_set), same) = (&self.textures[ids[lane] as usize - 1], ids.equals(ids[lane]));
            (same & live).set(&mut colour, texture.colour(&attributes.uvs[*uv_set as usize], width, gamma));
            left &= !same.bits();
        }
        colour
    }
}

impl PreparedTexture {
    #[inline(never)]
    fn colour<S: Simd>(&self, &Uv { u, v, scale }: &Uv<S>, width: F32<S>, gamma: f32) -> Vector<S> {
        vectorized!(S, {
            match *self {
                Self::Image { ref mip_map, colour_space, wrap, filter } => {
                    let encoded = mip_map.look_up([u, v], scale * width, wrap, filter);
                    match colour_space {
                        ColourSpace::View if gamma != 1.0 => each_axis!(i => encoded[i].power(gamma.into())),
                        ColourSpace::View | ColourSpace::Linear => encoded,
                        ColourSpace::Srgb => each_axis!(i => from_srgb(encoded[i])),
                    }
                }
                Self::Checker(count, colours) => checker(u, v, count, colours),
                Self::Mandelbrot(iterations) => mandelbrot(u, v, iterations),
            }
        })
    }
}

/// IEC 61966-2-1.
#[inline(always)]
fn from_srgb<S: Simd>(encoded: F32<S>) -> F32<S> {
    encoded.at_most(0.04045).select(encoded / 12.92, ((encoded + 0.055) / 1.055).power(2.4.into()))
}
