//! Rays of each kind, so that tracers can be timed on identical ones.

use crate::scene::{Light, Scene};
use glam::{DVec3, Vec3};
use octaray_core::{Hit, Ray, Tracer};
use std::f32::consts::TAU;

/// The side of a block of pixels whose rays are consecutive.
const BLOCK: u32 = 8;
/// How far rays start above a surface, relative to the coordinates: enough for any f32 tracer.
const LIFT: f32 = 1e-5;

/// What a ray is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayKind {
    /// From the eye through a pixel's centre.
    Camera,
    /// From a camera ray's hit to the first light. An occlusion query.
    Shadow,
    /// From a camera ray's hit, in the mirror direction.
    Mirror,
    /// From a camera ray's hit, in a random cosine-weighted direction.
    Diffuse,
}

impl RayKind {
    /// The name in lower case.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Rays of one kind, in 8x8 blocks of pixels. Pixels with no such ray hold an idle one, and blocks
/// with none are left out.
pub struct RaySet {
    /// Their kind.
    pub kind: RayKind,
    /// The rays.
    pub rays: Vec<Ray>,
}

impl RaySet {
    /// The rays of each kind that a pinhole view of the scene gives. `tracer` finds the first hits.
    pub fn all(scene: &Scene, tracer: &dyn Tracer) -> [Self; 4] {
        let camera = camera_rays(scene);
        let mut hits = vec![None; camera.len()];
        tracer.nearest(&camera, &mut hits);
        let mut random = fastrand::Rng::with_seed(1);
        let mut onwards = |kind| {
            let rays =
                camera.iter().zip(&hits).map(|(ray, hit)| onward(scene, kind, ray, (*hit)?, &mut random));
            let rays: Vec<Ray> = rays.map(Option::unwrap_or_default).collect();
            let blocks =
                rays.chunks((BLOCK * BLOCK) as usize).filter(|block| block.iter().any(|ray| ray.far > 0.0));
            Self { kind, rays: blocks.flatten().copied().collect() }
        };
        let [shadow, mirror, diffuse] =
            [RayKind::Shadow, RayKind::Mirror, RayKind::Diffuse].map(&mut onwards);
        [Self { kind: RayKind::Camera, rays: camera }, shadow, mirror, diffuse]
    }

    /// How many of the rays are not idle.
    pub fn count(&self) -> usize {
        self.rays.iter().filter(|ray| ray.far > 0.0).count()
    }

    /// The share of the rays that two tracers answer differently. Distances must agree within 0.1%.
    pub fn disagreement(&self, first: &dyn Tracer, second: &dyn Tracer) -> f64 {
        let [ours, theirs] = [first, second].map(|tracer| {
            let (mut hits, mut blocked) = (Vec::new(), Vec::new());
            self.trace(tracer, &mut hits, &mut blocked);
            let distances = hits.iter().map(|hit| hit.map_or(0.0, |hit| hit.distance));
            distances.chain(blocked.into_iter().map(f32::from)).collect::<Vec<f32>>()
        });
        let differing = ours.iter().zip(theirs).filter(|&(ours, theirs)| (ours - theirs).abs() > 1e-3 * ours);
        differing.count() as f64 / self.count().max(1) as f64
    }

    /// Runs the query that suits the kind, into buffers that can be reused.
    pub fn trace(&self, tracer: &dyn Tracer, hits: &mut Vec<Option<Hit>>, blocked: &mut Vec<bool>) {
        if self.kind == RayKind::Shadow {
            blocked.resize(self.rays.len(), false);
            tracer.occluded(&self.rays, blocked);
        } else {
            hits.resize(self.rays.len(), None);
            tracer.nearest(&self.rays, hits);
        }
    }
}

fn camera_rays(scene: &Scene) -> Vec<Ray> {
    let (camera, [width, height]) = (&scene.view.camera, scene.view.size);
    let [right, up, ahead] = camera.axes();
    let pixel = 2.0 * (camera.field_of_view.to_radians() / 2.0).tan() / f64::from(height);
    let across = width.div_ceil(BLOCK);
    let rays = (0..across * height.div_ceil(BLOCK) * BLOCK * BLOCK).map(|index| {
        // Within a block, eight consecutive rays are 4x2 pixels.
        let (block, i) = (index / (BLOCK * BLOCK), index % (BLOCK * BLOCK));
        let (x, y) = (
            block % across * BLOCK + (i & 3 | i >> 2 & 4),
            block / across * BLOCK + (i >> 2 & 3 | i >> 3 & 4),
        );
        let offset = |at: u32, size: u32| (f64::from(at) + 0.5 - f64::from(size) / 2.0) * pixel;
        let direction = (ahead + right * offset(x, width) - up * offset(y, height)).normalize();
        if x < width && y < height {
            Ray::new(camera.from.as_vec3(), direction.as_vec3())
        } else {
            Ray::default()
        }
    });
    rays.collect()
}

fn onward(scene: &Scene, kind: RayKind, ray: &Ray, hit: Hit, random: &mut fastrand::Rng) -> Option<Ray> {
    let normal = hit.normal * -hit.normal.dot(ray.direction).signum();
    let point = ray.origin + ray.direction * hit.distance;
    let origin = point + normal * LIFT * (point.abs().max_element() + hit.distance);
    Some(match kind {
        RayKind::Camera | RayKind::Mirror => Ray::new(origin, ray.direction.reflect(normal)),
        RayKind::Diffuse => {
            let (height, (sine, cosine)) = (2.0 * random.f32() - 1.0, (TAU * random.f32()).sin_cos());
            let ring = (1.0 - height * height).sqrt();
            Ray::new(origin, (normal + Vec3::new(ring * cosine, ring * sine, height)).normalize_or(normal))
        }
        RayKind::Shadow => match scene.lights.first().cloned().or_else(|| scene.background.key_light())? {
            Light::Directional { towards, .. } => Ray::new(origin, towards.normalize().as_vec3()),
            ref light => {
                let (direction, far) =
                    (light.position().unwrap_or(DVec3::ZERO).as_vec3() - origin).normalize_and_length();
                Ray { origin, direction, far: far * (1.0 - LIFT) }
            }
        },
    })
}
