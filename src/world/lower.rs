//! From a scene to a world.

use super::World;
use super::sources::Sources;
use crate::math::{Bounds, Frame};
use crate::scene::{Geometry, InvalidScene, Light, Scene};
use crate::shade::{Lamp, Materials};
use crate::shape::{Kind, Soup};
use crate::simd::{Backend, Kernel, Simd};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// Primitives that are looked at to choose the frame.
const FRAME_SAMPLE: usize = 256;
/// No coordinate in the frame exceeds this, so that squares stay finite.
const FRAME_REACH: f64 = (1u64 << 50) as f64;
/// A sixty-fourth of one step of an 8-bit channel.
const FAINTEST_LIGHT: f32 = 1.0 / 16384.0;

pub fn lower(scene: &Scene, backend: Backend) -> Result<World, InvalidScene> {
    scene.lights.iter().try_for_each(Light::validate)?;
    let frame = choose_frame(scene);
    let soups = backend.dispatch(BuildSoups(&Sources::new(&scene.geometry, &frame)));
    let bounds = soups.iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], soup| {
        [low.min(soup.tree.bounds[0]), high.max(soup.tree.bounds[1])]
    });
    let materials = Materials::new(&scene.materials);
    let lamps: Vec<Lamp> = scene.lights.iter().map(|light| Lamp::new(light, &frame)).collect();
    let brightest = materials.brightest() + lamps.iter().map(Lamp::brightness).sum::<f32>();
    let faintest_weight = FAINTEST_LIGHT / brightest.max(1.0);
    Ok(World { backend, frame, materials, lamps, faintest_weight, soups, bounds })
}

struct BuildSoups<'a>(&'a Sources<'a>);

impl Kernel for BuildSoups<'_> {
    type Output = Vec<Soup>;

    fn run<S: Simd>(self) -> Vec<Soup> {
        let sources: Vec<_> = Kind::ALL.into_iter().filter_map(|kind| self.0.of(kind)).collect();
        sources.par_iter().map(|source| Soup::new::<S>(source.kind, source, source.details())).collect()
    }
}

/// Centres the frame on the median of the smaller shapes: they are the ones that need the digits.
fn choose_frame(scene: &Scene) -> Frame {
    let mut sample = sample_bounds(&scene.geometry);
    let size = |bounds: &Bounds| bounds.size().max_element();
    sample.retain(|bounds| size(bounds) > 0.0);
    sample.sort_by(|a, b| size(a).total_cmp(&size(b)));
    sample.truncate(sample.len().div_ceil(2));
    let Some(typical) = sample.last().map(size) else { return Frame { origin: DVec3::ZERO, scale: 1.0 } };
    let origin = DVec3::from([0, 1, 2].map(|axis| {
        let mut centres: Vec<f64> = sample.iter().map(|bounds| bounds.centre()[axis]).collect();
        *centres.select_nth_unstable_by(sample.len() / 2, f64::total_cmp).1
    }));
    let lights = Bounds::of(scene.lights.iter().filter_map(Light::position));
    let reach = scene.geometry.reach.max(lights.reach());
    let scale = typical.recip().min(FRAME_REACH / reach);
    Frame { origin, scale: scale.log2().floor().exp2() }
}

fn sample_bounds(geometry: &Geometry) -> Vec<Bounds> {
    let step = geometry.primitive_count.div_ceil(FRAME_SAMPLE).max(1);
    let (mut sample, mut skip) = (Vec::new(), 0);
    for item in &geometry.items {
        while skip < item.range.len() {
            sample.push(geometry.primitive_bounds(item, item.range.start + skip as u32));
            skip += step;
        }
        skip -= item.range.len();
    }
    sample
}
