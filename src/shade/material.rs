//! The table of materials.

use super::texture::{Paint, Paints, PerImage, Pyramid};
use crate::math::Vector;
use crate::scene::{Brdf, Highlight, Material};
use crate::shape::Coat;
use crate::simd::{F32, LANES, Mask, Simd, U32, set_bits};
use glam::Vec3;
use rayon::prelude::*;

const SIZE: usize = 2 * LANES;

/// Bits of [`Look::flags`]. The material's [`Brdf`] is in the bits from `BRDF` up.
mod flag {
    pub const TWO_SIDED: u32 = 1;
    pub const PHONG_HIGHLIGHT: u32 = 2;
    pub const AMBIENT_IS_MEANT: u32 = 4;
    pub const DARK_BEHIND: u32 = 8;
    pub const TEXTURED_DIFFUSE: u32 = 16;
    pub const HAS_MIRROR: u32 = 32;
    pub const BRDF: u32 = 8;
}

/// What any material in the table uses. The rest costs nothing.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub gloss: bool,
    pub sides: bool,
    pub phong_highlights: bool,
    pub glass: bool,
    pub textures: bool,
    /// Whether [`Look::beyond`] is filled in.
    pub beyond: bool,
}

pub struct Materials {
    classic: Vec<[f32; SIZE]>,
    beyond: Vec<[f32; SIZE]>,
    paints: Paints,
    /// The indices of refraction in use, rising. A ray's media are numbered in this, from 1.
    pub indices: Vec<f32>,
    pub uses: Uses,
}

/// The material at eight points.
#[derive(Clone, Copy, Default)]
pub struct Look<S: Simd> {
    pub ambient: Vector<S>,
    pub emission: Vector<S>,
    pub diffuse: Vector<S>,
    pub specular: Vector<S>,
    pub shininess: F32<S>,
    flags: U32<S>,
    pub beyond: Beyond<S>,
}

/// What the core language has no words for. All zero unless some material uses it.
#[derive(Clone, Copy, Default)]
pub struct Beyond<S: Simd> {
    pub mirror: Vector<S>,
    pub transmission: Vector<S>,
    pub refractive_index: F32<S>,
    pub medium: U32<S>,
    pub alpha: F32<S>,
}

fn transmission(material: &Material) -> Vec3 {
    material.transmission.unwrap_or(Vec3::splat(f32::from(material.brdf == Brdf::Glass)))
}

fn beyond_row(material: &Material, indices: &[f32]) -> [f32; SIZE] {
    let mut row = [0.0; SIZE];
    material.mirror.unwrap_or_default().write_to_slice(&mut row[0..]);
    transmission(material).write_to_slice(&mut row[3..]);
    row[6] = material.refractive_index;
    row[7] = f32::from_bits(
        1 + indices.partition_point(|&index| index < row[6]).min(indices.len().max(1) - 1) as u32,
    );
    row[8] =
        material.roughness.unwrap_or(f32::from(matches!(material.brdf, Brdf::Ggx | Brdf::MetallicRoughness)));
    row[9] = material.metallic;
    row
}

fn classic_row(material: &Material, paints: &Paints) -> [f32; SIZE] {
    let (mut diffuse, mut specular) = (material.diffuse, material.specular);
    match material.brdf {
        Brdf::Metal => {
            (diffuse, specular) = (Vec3::ZERO, if specular == Vec3::ZERO { diffuse } else { specular })
        }
        Brdf::Glass => diffuse = Vec3::ZERO,
        _ => {}
    }
    let textures = material.textures.as_deref();
    let flags = [
        (material.two_sided, flag::TWO_SIDED),
        (material.highlight == Highlight::Phong, flag::PHONG_HIGHLIGHT),
        (material.ambient_is_meant, flag::AMBIENT_IS_MEANT),
        (textures.is_none_or(|textures| textures.drives_diffuse), flag::TEXTURED_DIFFUSE),
        (material.mirror.is_some(), flag::HAS_MIRROR),
    ];
    let flags: u32 = flags.into_iter().map(|(holds, bit)| bit * u32::from(holds)).sum();
    let mut row = [0.0; SIZE];
    for (first, colour) in [(0, material.ambient), (3, diffuse), (8, specular), (11, material.emission)] {
        colour.write_to_slice(&mut row[first..]);
    }
    (row[6], row[7]) = (material.shininess, f32::from_bits(flags | (material.brdf as u32) << flag::BRDF));
    if let Some(textures) = textures {
        [row[14], row[15]] = paints.numbers(textures).map(f32::from_bits);
    }
    row
}

impl Materials {
    /// Each of `lamps` adds a black material that gives off that light from its front. Pictures are
    /// taken to be encoded with `gamma`.
    pub fn new(materials: &[Material], lamps: &[Vec3], gamma: f32, pyramids: &mut PerImage<Pyramid>) -> Self {
        let (mut uses, mut paints, mut indices) = (Uses::default(), Paints::new(gamma), Vec::new());
        for material in materials {
            uses.gloss |= material.specular != Vec3::ZERO;
            uses.sides |= material.two_sided;
            uses.phong_highlights |= material.highlight == Highlight::Phong;
            uses.beyond |=
                material.mirror.is_some() || material.transmission.is_some() || material.brdf != Brdf::Phong;
            indices.extend((transmission(material) != Vec3::ZERO).then_some(material.refractive_index));
            material.textures.iter().for_each(|textures| paints.add(textures, pyramids));
        }
        (uses.glass, uses.textures, uses.sides) =
            (!indices.is_empty(), !paints.is_empty(), uses.sides || !lamps.is_empty());
        indices.sort_by(f32::total_cmp);
        indices.dedup();
        // A byte numbers them. Past that, glass inside glass sees a near neighbour's index.
        let indices: Vec<f32> = indices.iter().copied().step_by(indices.len().div_ceil(255).max(1)).collect();

        let each = || materials.par_iter().with_min_len(4096);
        let mut classic = Vec::with_capacity(materials.len() + lamps.len());
        classic.par_extend(each().map(|material| classic_row(material, &paints)));
        classic.extend(lamps.iter().map(|&emission| {
            let mut row =
                classic_row(&Material { emission, ambient: Vec3::ZERO, ..Material::default() }, &paints);
            row[7] = f32::from_bits(row[7].to_bits() | flag::DARK_BEHIND);
            row
        }));
        let mut beyond = Vec::new();
        if uses.beyond {
            beyond.par_extend(each().map(|material| beyond_row(material, &indices)));
            beyond.resize(classic.len(), beyond_row(&Material::default(), &indices));
        }
        Self { classic, beyond, paints, indices, uses }
    }

    /// The most light that any surface gives off.
    pub fn brightest(&self) -> f32 {
        let glow =
            |row: &[f32; SIZE]| (Vec3::from_slice(row) + Vec3::from_slice(&row[11..])).abs().max_element();
        self.classic.par_iter().with_min_len(1 << 16).map(glow).reduce(|| 0.0, f32::max)
    }

    pub fn emission(&self, id: u32) -> Vec3 {
        Vec3::from_slice(&self.classic[id as usize][11..])
    }

    /// A clear material's medium and index of refraction.
    pub fn medium(&self, id: u32) -> (u32, f32) {
        let row = &self.beyond[id as usize];
        (row[7].to_bits(), row[6])
    }

    #[inline(always)]
    pub fn look<S: Simd>(&self, ids: U32<S>, look: &mut Look<S>) {
        let rows = gather(&self.classic, ids);
        let rows = rows.as_flattened();
        (look.ambient, look.diffuse) = (Vector::at(rows, 0), Vector::at(rows, 3));
        (look.shininess, look.flags) = (rows[6], rows[7].to_bits());
        (look.specular, look.emission) = (Vector::at(rows, 8), Vector::at(rows, 11));
    }

    /// Applies vertex colours and textures to a look, and fills in the rest of it. `width` is that
    /// of a sample on the surface.
    #[inline(always)]
    pub fn finish<S: Simd>(
        &self,
        ids: U32<S>,
        live: Mask<S>,
        coat: &Coat<S>,
        width: F32<S>,
        look: &mut Look<S>,
    ) {
        let mut texels = [Vector::from(1.0); 2];
        if self.uses.textures {
            let numbers = F32::gather(self.classic.as_flattened(), ids, SIZE, LANES);
            for (texel, numbers) in texels.iter_mut().zip(&numbers[6..]) {
                let numbers = numbers.to_bits();
                let mut left = (live & !numbers.equals(0)).bits();
                while let Some(lane) = set_bits(left).next() {
                    let (paint, same): (&Paint, _) =
                        (self.paints.get(numbers[lane]), numbers.equals(numbers[lane]));
                    (same & live).set(texel, paint.colour(coat.coordinates, coat.density * width));
                    left &= !same.bits();
                }
            }
        }
        let (multiplies, colour) = (look.has(flag::TEXTURED_DIFFUSE), texels[0] * coat.tint);
        look.ambient = multiplies.select(look.ambient * colour, colour);
        look.diffuse *= multiplies.select(colour, coat.tint);
        look.flags |= U32::splat(flag::AMBIENT_IS_MEANT).only(!multiplies);
        if !self.uses.beyond {
            return;
        }
        let rows = gather(&self.beyond, ids);
        let rows = rows.as_flattened();
        let (metallic, is_gltf) = (rows[9] * texels[1][2], look.is(Brdf::MetallicRoughness));
        look.specular *= (look.is(Brdf::Metal) & multiplies).select(colour, 1.0.into());
        is_gltf.set(&mut look.specular, (look.diffuse - 0.04).mul_add(metallic, 0.04));
        look.beyond = Beyond {
            mirror: Vector::at(rows, 0),
            transmission: Vector::at(rows, 3),
            refractive_index: rows[6],
            medium: rows[7].to_bits(),
            alpha: rows[8] * texels[1][1] * texels[1][1],
        };
        let matt = (-metallic + 1.0) * (-look.beyond.transmission.largest() + 1.0);
        look.diffuse *= is_gltf.select(matt, 1.0.into());
    }

    /// The light that each surface gives off, and what it lets through.
    #[inline(always)]
    pub fn as_shadow_rays_see<S: Simd>(&self, ids: U32<S>) -> (Vector<S>, Vector<S>) {
        let emission = Vector::at(&F32::gather(self.classic.as_flattened(), ids, SIZE, LANES), 3);
        let clear = if self.uses.glass {
            Vector::at(&F32::gather(self.beyond.as_flattened(), ids, SIZE, 0), 3)
        } else {
            Vector::default()
        };
        (emission, clear)
    }
}

#[inline(always)]
fn gather<S: Simd>(table: &[[f32; SIZE]], ids: U32<S>) -> [[F32<S>; LANES]; 2] {
    [F32::gather(table.as_flattened(), ids, SIZE, 0), F32::gather(table.as_flattened(), ids, SIZE, LANES)]
}

impl<S: Simd> Look<S> {
    #[inline(always)]
    fn has(&self, bit: u32) -> Mask<S> {
        (self.flags & bit).equals(bit)
    }

    #[inline(always)]
    pub fn is(&self, brdf: Brdf) -> Mask<S> {
        (self.flags >> flag::BRDF).equals(brdf as u32)
    }

    #[inline(always)]
    pub fn is_two_sided(&self) -> Mask<S> {
        self.has(flag::TWO_SIDED)
    }

    #[inline(always)]
    pub fn is_dark_behind(&self) -> Mask<S> {
        self.has(flag::DARK_BEHIND)
    }

    #[inline(always)]
    pub fn ambient_is_meant(&self) -> Mask<S> {
        self.has(flag::AMBIENT_IS_MEANT)
    }

    /// What the classic ray tracer mirrors. A rough glTF surface would look wrong as a mirror.
    #[inline(always)]
    pub fn classic_mirror(&self) -> Vector<S> {
        let polish = self
            .is(Brdf::MetallicRoughness)
            .select(self.beyond.alpha.mul_add(-4.0, 1.0).max(0.0), 1.0.into());
        self.has(flag::HAS_MIRROR).select(self.beyond.mirror, self.specular * polish)
    }

    /// The cosine that a classic highlight is a power of.
    #[inline(always)]
    pub fn alignment(
        &self,
        normal: Vector<S>,
        incoming: Vector<S>,
        to_light: Vector<S>,
        any_phong: bool,
    ) -> F32<S> {
        let half = to_light - incoming;
        let mut cosine = normal.dot(half) / half.length();
        if any_phong {
            self.has(flag::PHONG_HIGHLIGHT).set(&mut cosine, incoming.reflect(normal).dot(to_light));
        }
        cosine.clamp(0.0, 1.0)
    }
}
