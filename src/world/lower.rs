//! From a scene to a world.

use super::World;
use super::body::{Body, bounds_of};
use super::cache::WorldCache;
use super::frame::{Viewpoint, choose_frame};
use super::instances::Instances;
use super::sources::Sources;
use crate::math::Bounds;
use crate::scene::{Form, InvalidScene, Light, Scene, limits};
use crate::shade::{Lamp, Materials, Prepared, Sky};
use crate::shape::{Soup, Source};
use crate::simd::{Backend, Kernel, Simd};
use rayon::prelude::*;

pub fn lower(
    scene: &Scene,
    backend: Backend,
    cache: Option<&WorldCache>,
    prepared: &mut Prepared,
) -> Result<World, InvalidScene> {
    scene.lights.iter().try_for_each(Light::validate)?;
    limits::check_magnitudes((scene.background.colour.as_dvec3() / 2.0).to_array())?;
    scene.background.map.iter().try_for_each(|map| limits::check_texture(map.size()))?;
    Ok(backend.dispatch(Lowering { scene, backend, cache, prepared }))
}

struct Lowering<'a> {
    scene: &'a Scene,
    backend: Backend,
    cache: Option<&'a WorldCache>,
    prepared: &'a mut Prepared,
}

impl Kernel for Lowering<'_> {
    type Output = World;

    fn run<S: Simd>(self) -> World {
        let Self { scene, backend, cache, prepared } = self;
        let geometry = &scene.geometry;
        let object_bounds = geometry.bounds_of_objects();
        let (viewpoint, viewpoints) = Viewpoint::in_each_object(scene);
        let bodies = geometry.objects.par_iter().zip(&object_bounds).zip(viewpoints).map(
            |((object, &bounds), viewpoint)| {
                let frame = choose_frame(geometry, (object, bounds), &object_bounds, viewpoint, 0.0);
                let sources = Sources::new(scene, object, frame, &[]);
                Body::new::<S>(scene, object, &sources, cache)
            },
        );
        let bodies: Vec<Body> = bodies.collect();

        let lights = Bounds::of(scene.lights.iter().filter_map(Light::position));
        let frame = choose_frame(
            geometry,
            (&geometry.root, Bounds::EMPTY),
            &object_bounds,
            Some(viewpoint),
            lights.reach(),
        );
        let quads: Vec<&Light> =
            scene.lights.iter().filter(|light| matches!(light, Light::Quad { .. })).collect();
        let sources = Sources::new(scene, &geometry.root, frame, &quads);
        let (root, materials) = rayon::join(
            || Body::new::<S>(scene, &geometry.root, &sources, cache),
            || {
                Materials::new(
                    &scene.materials,
                    &quads.iter().map(|quad| quad.colour()).collect::<Vec<_>>(),
                    scene.view.gamma,
                    &mut prepared.pyramids,
                )
            },
        );
        let placed = Instances::new(geometry, &frame, &bodies);
        let instances = (placed.count() > 0).then(|| Soup::of_instances::<S>(&placed));

        let mut lamps: Vec<Lamp> = scene.lights.iter().map(|light| Lamp::new(light, &frame)).collect();
        for (lamp, order) in
            lamps.iter_mut().filter(|lamp| lamp.has_area()).zip((sources.first_quad..).step_by(2))
        {
            lamp.order = order;
        }
        let sky = Sky::new(&scene.background, scene.view.gamma, &mut prepared.maps);
        let runs = Sources::in_order(geometry, &geometry.root)
            .filter(|(item, _)| matches!(item.form, Form::Faces(_)));
        let meshes = runs
            .filter(|(item, _)| item.range.len() > 1)
            .map(|(item, order)| order..order + item.range.len() as u32);
        let quad_meshes = lamps.iter().filter(|lamp| lamp.has_area()).map(|lamp| lamp.order..lamp.order + 2);
        World {
            has_coats: materials.uses.textures
                || geometry.meshes.iter().any(|mesh| !mesh.colours.values.is_empty()),
            has_smooth_meshes: geometry.meshes.iter().any(|mesh| !mesh.normals.values.is_empty()),
            brightest: materials.brightest()
                + sky.brightness()
                + lamps.iter().map(Lamp::brightness).sum::<f32>(),
            bounds: bounds_of(
                root.shapes.iter().map(|shapes| &shapes.soup).chain(&instances).map(|soup| &soup.tree),
            ),
            meshes: meshes.chain(quad_meshes).collect(),
            emitters: Default::default(),
            backend,
            frame,
            materials,
            lamps,
            sky,
            root,
            instances,
            bodies,
        }
    }
}
