//! Finds everything that gives off light, when a physical integrator first asks.

use crate::light::{Grouping, LightRecord, LightSampler};
use crate::material::MaterialTable;
use crate::scene::{Integrator, View};
use glam::Vec3;
use octaray_core::accel::{Extent, PrimitiveExtent};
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
    pub fn sampler(
        &self,
        view: &View,
        accel: &Accel,
        materials: &MaterialTable,
        lights: &[LightRecord],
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
                let glowing = accel.extents(
                    &|material| materials.emission(material) != Vec3::ZERO,
                    &self.brightest_materials,
                );
                lights.extend(glowing.into_iter().filter_map(
                    |PrimitiveExtent { order, material, extent }| {
                        let colour = materials.emission(material);
                        match extent {
                            Extent::Triangle(corners) => Some(LightRecord::triangle(corners, colour, order)),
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
