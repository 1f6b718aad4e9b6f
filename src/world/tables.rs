//! What a world holds, and how it is made from a scene.

use super::emitters::Emitters;
use crate::light::{EnvironmentMaps, EnvironmentSource, LightRecord, LightSampler};
use crate::material::{MaterialTable, Veils};
use crate::scene::{Camera, Light, Scene, View};
use crate::texture::PreparedImages;
use octaray_core::accel::{BuildOptions, PacketTracer, Quad, SoupCache, Viewpoint};
use octaray_core::math::RayPacket;
use octaray_core::simd::Simd;
use octaray_core::{Accel, Backend, Bounds, Effort, Hit, InvalidScene, Ray, Tracer};

/// A scene's shapes, materials and lights, ready to be traced any number of times, from any number
/// of threads, and rendered with any view.
pub struct World {
    pub(crate) accel: Accel,
    pub(crate) materials: MaterialTable,
    pub(crate) lights: Vec<LightRecord>,
    pub(crate) environment: EnvironmentSource,
    /// Whether any shape has a texture or vertex colours.
    pub(crate) has_attributes: bool,
    /// Whether any shading normal differs from its surface's.
    pub(crate) has_smooth_meshes: bool,
    /// The most light that any surface gives off.
    pub(crate) brightest_material: f32,
    emitters: Emitters,
}

impl World {
    /// Lowers a scene and builds its BVHs on the current `rayon` pool, for the best back end.
    pub fn new(scene: &Scene) -> Result<Self, InvalidScene> {
        Self::with_backend(scene, Backend::default())
    }

    /// Like [`World::new`], for a chosen back end.
    pub fn with_backend(scene: &Scene, backend: Backend) -> Result<Self, InvalidScene> {
        Self::for_rays(scene, backend, None)
    }

    /// The same, for a job of roughly this many rays in all.
    pub(crate) fn for_rays(scene: &Scene, backend: Backend, rays: Option<f64>) -> Result<Self, InvalidScene> {
        Self::build(scene, backend, rays, None, &mut PreparedImages::default(), &EnvironmentMaps::default())
    }

    /// The back end that traces this world.
    pub fn backend(&self) -> Backend {
        self.accel.backend()
    }

    /// The surface area heuristic's cost: see [`Accel::tree_cost`].
    pub fn tree_cost(&self) -> f64 {
        self.accel.tree_cost()
    }

    /// Runs [`Tracer::occluded`] if `occlusion`, else [`Tracer::nearest`], and counts its work.
    pub fn effort(&self, rays: &[Ray], occlusion: bool) -> Effort {
        self.accel.effort(rays, occlusion)
    }

    /// One that lets rays through the materials' gaps.
    pub(crate) fn tracer<S: Simd>(&self, veils: Veils) -> PacketTracer<'_, S> {
        let mut tracer = PacketTracer::new(&self.accel);
        tracer.filter = self.materials.filter(veils);
        tracer
    }

    /// Finds each live ray's closest hit or, where glass touches something, the surface that shows.
    pub(crate) fn intersect_visible<S: Simd>(
        &self,
        tracer: &mut PacketTracer<S>,
        packets: &mut [RayPacket<S>],
        veils: Veils,
    ) {
        if veils.are_drawn() {
            tracer.intersect_visible(packets, &|material| self.materials.veiled_transmission(material));
        } else if self.materials.uses.glass {
            tracer.intersect_visible(packets, &|material| self.materials.pbr(material).transmission);
        } else {
            tracer.intersect(packets);
        }
    }

    pub(crate) fn light_sampler<S: Simd>(&self, view: &View) -> &LightSampler {
        self.emitters.sampler::<S>(view, &self.accel, &self.materials, (&self.lights, &self.environment))
    }

    pub(super) fn build(
        scene: &Scene,
        backend: Backend,
        rays: Option<f64>,
        cache: Option<&SoupCache>,
        images: &mut PreparedImages,
        maps: &EnvironmentMaps,
    ) -> Result<Self, InvalidScene> {
        scene.lights.iter().try_for_each(Light::validate)?;
        scene.background.validate()?;

        // A quad light is a shape too, with a material that follows the scene's own.
        let (geometry, camera, described) = (scene.geometry(), &scene.view.camera, scene.materials());
        let (mut quads, mut radiances) = (Vec::new(), Vec::new());
        for light in &scene.lights {
            if let Light::Quad { corner, edges, colour } = *light {
                quads.push(Quad { corner, edges, material: (described.len() + quads.len()) as u32 });
                radiances.push(colour);
            }
        }
        let period = |material: u32| described[material as usize].uv_period();
        let options = BuildOptions {
            viewpoint: Some(Viewpoint {
                eye: camera.from,
                target: camera.at,
                heeds_planes: *camera != Camera::default(),
            }),
            reach: Bounds::of(scene.lights.iter().filter_map(Light::position)).reach(),
            quads: &quads,
            textures: described.iter().any(|material| material.uv_period().is_some()).then_some(&period),
            cache,
            rays,
        };
        let (accel, materials) = rayon::join(
            || Accel::build(geometry, backend, &options),
            || MaterialTable::new((described, geometry), &radiances, (scene.view.curve(), images)),
        );

        let mut lights: Vec<_> =
            scene.lights.iter().map(|light| LightRecord::new(light, &accel.space)).collect();
        for (light, order) in
            lights.iter_mut().filter(|light| light.has_area()).zip((accel.first_quad..).step_by(2))
        {
            light.order = order;
        }
        Ok(Self {
            environment: EnvironmentSource::new(&scene.background, &accel.space, maps),
            has_attributes: materials.uses.textures
                || materials.uses.anisotropy
                || geometry
                    .meshes
                    .iter()
                    .any(|mesh| mesh.colours.values.len() + mesh.opacities.values.len() > 0),
            has_smooth_meshes: materials.uses.bumps
                || geometry.meshes.iter().any(|mesh| !mesh.normals.values.is_empty()),
            brightest_material: materials.brightest(),
            emitters: Emitters::new(geometry, &materials),
            accel,
            materials,
            lights,
        })
    }
}

/// Both queries run on the current `rayon` pool.
impl Tracer for World {
    fn nearest(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        self.accel.nearest(rays, hits);
    }

    fn occluded(&self, rays: &[Ray], blocked: &mut [bool]) {
        self.accel.occluded(rays, blocked);
    }
}
