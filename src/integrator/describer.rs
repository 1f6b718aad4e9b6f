//! From hits to textured materials.

use super::points::ShadingPoints;
use crate::camera::RayGenerator;
use crate::material::Veils;
use crate::scene::{Pattern, View};
use crate::texture::{TextureSite, TextureTable};
use crate::world::World;
use glam::Vec3;
use octaray_core::accel::Junctions;
use octaray_core::math::RayPacket;
use octaray_core::shape::HitAttributes;
use octaray_core::simd::{F32, Mask, Simd, vectorized};

/// More samples each stand for less of the pixel, up to this many.
const NARROWING_SAMPLES: u32 = 16;
/// From this many, they filter a texture well enough by themselves.
const DENSE_SAMPLES: u32 = 64;

#[derive(Clone, Copy)]
pub struct Describer<'a> {
    world: &'a World,
    textures: &'a TextureTable,
    veils: Veils,
    eye: Vec3,
    /// A sample's width at the eye, and its growth with distance.
    footprint: [f32; 2],
    is_dense: bool,
}

impl<'a> Describer<'a> {
    pub fn new(
        world: &'a World,
        (view, camera): (&View, &RayGenerator),
        textures: &'a TextureTable,
        veils: Veils,
    ) -> Self {
        let samples = if view.pattern == Some(Pattern::Center) { 1 } else { view.samples_taken() };
        let share = (samples.min(NARROWING_SAMPLES) as f32).sqrt().recip();
        let (footprint, is_dense) = (camera.footprint().map(|width| width * share), samples >= DENSE_SAMPLES);
        Self { world, textures, veils, eye: camera.eye(), footprint, is_dense }
    }

    /// Fills in the `live` lanes of `points` from the hits of `packet`. Where a ray `is_scattered`, its neighbours go
    /// elsewhere, and detail would only cost cache misses.
    #[inline(never)]
    pub fn describe<S: Simd>(
        &self,
        (packet, is_scattered): (&RayPacket<S>, Mask<S>),
        points: &mut ShadingPoints<S>,
    ) {
        let (
            Self { world, footprint: [at_eye, growth], .. },
            ShadingPoints { live, hit, material, pbr, finish, .. },
        ) = (*self, points);
        vectorized!(S, {
            let mut attributes = HitAttributes::default();
            world.accel.surface_hit(packet, *live, hit, world.has_attributes.then_some(&mut attributes));
            let width = (hit.position - self.eye).length().max(packet.far).mul_add(growth, at_eye)
                * is_scattered.select(F32::splat(4.0), 1.0.into());
            let slant = hit.normal.dot(packet.direction).abs().max(1e-3).sqrt();
            let site = TextureSite {
                live: *live,
                attributes: &attributes,
                width: width / slant,
                is_dense: self.is_dense,
            };
            world.materials.describe((self.textures, &site), hit, (material, pbr, finish));
            if self.veils.are_drawn() {
                world.materials.draw_veils((self.veils, &hit.material, &site), (material, pbr, finish));
            }
        });
    }

    /// Where a veil lies just on an opaque surface that was declared after it, paints that with it.
    pub fn lay_decals<S: Simd>(
        &self,
        junctions: &Junctions<S>,
        packets: &[RayPacket<S>],
        all: &mut [ShadingPoints<S>],
    ) {
        for points in all.iter_mut().filter(|points| !junctions.in_packet(points.packet).is_empty()) {
            vectorized!(S, {
                let (mut rays, mut decal) = (packets[points.packet], ShadingPoints::default());
                for junction in junctions.in_packet(points.packet) {
                    let (first, lane) = (&junctions.layers(junction)[0], junction.lane);
                    if self.world.materials.gaps.is_veil(first.material)
                        && !self.world.materials.gaps.is_veil(points.hit.material[lane])
                    {
                        first.put_in(&mut rays, lane);
                        decal.live |= Mask::lane(lane);
                    }
                }
                decal.live &= !points.is_clear();
                if decal.live.any() {
                    self.describe((&rays, Mask::default()), &mut decal);
                    let (over, under) = (&decal.material, &mut points.material);
                    for (over, under) in [
                        (over.ambient, &mut under.ambient),
                        (over.diffuse, &mut under.diffuse),
                        (over.specular, &mut under.specular),
                        (over.emission, &mut under.emission),
                    ] {
                        decal.live.set(under, under.mul_add(decal.pbr.transmission, over));
                    }
                }
            });
        }
    }
}
