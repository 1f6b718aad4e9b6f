//! Finds everything that gives off light, when a physical integrator first asks.

use crate::light::{EnvironmentSource, Grouping, LightRecord, LightSampler};
use crate::material::MaterialTable;
use crate::scene::{Integrator, View};
use crate::texture::TextureSite;
use glam::Vec3;
use octaray_core::accel::{Extent, PrimitiveExtent};
use octaray_core::math::{RayPacket, Vector};
use octaray_core::shape::{HitAttributes, SurfaceHit};
use octaray_core::simd::{F32, Mask, Simd, U32, vectorized};
use octaray_core::{Accel, Geometry};
use std::sync::OnceLock;

/// Anything larger has a plane in it, and cannot be aimed at.
const LARGEST_SIZE: f32 = 1e12;

pub struct Emitters {
    /// For each object, the material in it that gives off most light.
    brightest_materials: Vec<u32>,
    /// For each way of grouping the lights.
    samplers: [OnceLock<LightSampler>; 4],
}

impl Emitters {
    pub fn new(geometry: &Geometry, materials: &MaterialTable) -> Self {
        let emission = |&material: &u32| materials.emission(material).max_element();
        let brightest = geometry.objects.iter().map(|object| {
            object
                .items
                .iter()
                .map(|item| item.placement.material)
                .max_by(|a, b| emission(a).total_cmp(&emission(b)))
                .unwrap_or(0)
        });
        Self { brightest_materials: brightest.collect(), samplers: Default::default() }
    }

    /// Chooses among `lights` and, for the path tracer, every shape that glows.
    pub fn sampler<S: Simd>(
        &self,
        view: &View,
        accel: &Accel,
        materials: &MaterialTable,
        (lights, environment): (&[LightRecord], &EnvironmentSource),
    ) -> &LightSampler {
        // `lightsamples` asks for samples of each light, and a closed form never chooses among them.
        let integrator = view.integrator;
        let (slot, most_alone) = match integrator {
            Integrator::PathTracer => (usize::from(view.light_samples > 1), 6),
            Integrator::AnalyticDirect => (2, usize::MAX),
            _ => (3, 64),
        };
        self.samplers[slot].get_or_init(|| {
            let (mut lights, mut is_complete) = (lights.to_vec(), true);
            if integrator == Integrator::PathTracer {
                // A glow that is no brighter than white, or than what the sky lights, adds no more noise than that does.
                let faint = (4.0 * environment.mean_radiance()).min(1.0);
                is_complete = faint <= 0.0;
                let is_bright = |material: u32| materials.may_outshine(material, faint.max(0.0));
                let glowing = accel.extents(&is_bright, &self.brightest_materials);
                lights.extend(glowing.into_iter().filter_map(
                    |PrimitiveExtent { order, material, primitive, extent }| {
                        let colour = materials.emission(material);
                        match extent {
                            Extent::Triangle(corners) if materials.glows_unevenly(material) => {
                                let colour = mean_glow::<S>(accel, materials, primitive, corners);
                                is_complete &= colour != Vec3::ZERO;
                                Some(LightRecord::triangle(corners, colour, order, false))
                            }
                            Extent::Triangle(corners) => {
                                Some(LightRecord::triangle(corners, colour, order, true))
                            }
                            Extent::Sphere(centre, radius) => {
                                is_complete &= radius < LARGEST_SIZE;
                                (radius < LARGEST_SIZE)
                                    .then(|| LightRecord::sphere(centre, radius, colour, order))
                            }
                        }
                    },
                ));
            }
            lights.retain(|light| light.brightness() > 0.0);
            LightSampler::new(
                lights,
                is_complete,
                Grouping { most_alone, chooses_after_bounce: slot == 0 },
                accel.sizes().filter(|&size| size < LARGEST_SIZE).fold(1.0, f32::max),
            )
        })
    }
}

/// Roughly a triangle's mean emission, from a packet of wide samples. It only guides how often the triangle
/// is aimed at: one that seems dark is left for bounces to find.
fn mean_glow<S: Simd>(
    accel: &Accel,
    materials: &MaterialTable,
    primitive: u32,
    [a, b, c]: [Vec3; 3],
) -> Vec3 {
    vectorized!(S, {
        let (numbers, mut packet, live) =
            (U32::<S>::lane_numbers().to_float() + 0.5, RayPacket::<S>::idle(), !Mask::default());
        let (reach, turn) =
            ((numbers / S::LANES as f32).sqrt(), numbers * 0.618_034 - (numbers * 0.618_034).floor());
        (packet.origin, packet.far, packet.primitive) =
            (Vector::from(c - b).mul_add(turn, b - a).mul_add(reach, a), F32::default(), primitive.into());
        let (mut hit, mut attributes) = (SurfaceHit::default(), HitAttributes::default());
        accel.surface_hit(&packet, live, &mut hit, Some(&mut attributes));
        let width = ((b - a).cross(c - a).length() / S::LANES as f32).sqrt().into();
        let site = TextureSite { width, ..TextureSite::exact(live, &attributes) };
        let glow = materials.glow((materials.own_textures(), &site), hit.material);
        (0..S::LANES).map(|lane| glow.lane(lane)).sum::<Vec3>() / S::LANES as f32
    })
}
