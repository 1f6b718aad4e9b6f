//! Instances, against the same shapes written out.

use crate::oracle::{Crossing, Shape, assert_traces_like, brute_force};
use crate::support::{ball, differing, picture, rays, transform, typed};
use fastrand::Rng;
use octaray::{Scene, Solid};

#[test]
fn nested_instances_match_brute_force_on_the_flattened_scene() {
    let (random, mut scene) = (&mut Rng::with_seed(1), Scene::default());
    let parts = [(); 3].map(|()| transform(random, 1.0));
    let shapes = |place| {
        let [mesh, sphere, cone] = parts.map(|part| place * part);
        [Shape::Octahedron(mesh), Shape::Solid(Solid::Sphere, sphere), Shape::Solid(Solid::Cone, cone)]
    };
    let (inner, outer) =
        ([(); 3].map(|()| transform(random, 2.0)), [(); 12].map(|()| transform(random, 6.0)));
    let own = shapes(octaray::glam::DAffine3::IDENTITY);
    let thing = scene.define(|scene| own.iter().try_for_each(|shape| shape.add_to(scene))).unwrap();
    let group =
        scene.define(|scene| inner.iter().try_for_each(|&place| scene.add_instance(thing, place, None)));
    let (group, mut flattened) = (group.unwrap(), Vec::new());
    for outer in outer {
        scene.add_instance(group, outer, None).unwrap();
        flattened.extend(inner.into_iter().flat_map(|inner| shapes(outer * inner)));
    }
    assert_eq!(scene.primitive_count(), 12 * 3 * 10);
    let oracle = |origin, direction| {
        let found = brute_force(&flattened, origin, direction)?;
        // A group takes one number for itself, and then one for each instance inside it.
        Some(Crossing { primitive: found.primitive / 9 * 4 + 1 + found.primitive % 9 / 3, ..found })
    };
    assert_traces_like(&scene, &rays(random, 24, 6.0), oracle, "instances");
}

#[test]
fn instances_are_shaded_like_the_flattened_scene() {
    let start = "size 64 48\ncamera 0 4 9 0 0 0 0 1 0 45\npoint 3 8 5 1 1 1\ndiffuse 0.5 0.5 0.5
        plane 0 -1.5 0 0 1 0\n";
    let body = format!(
        "diffuse 0.7 0.2 0.1\nspecular 0.3 0.3 0.3\nshininess 20\n{}diffuse 0 0.4 0.8\nsphere 1 1 0 0.6
        difference\nbox -1 -1 1 0 0 2\nsphere 0 0 2 0.6\nend\n",
        typed(&ball(1))
    );
    let places = ["translate -3 0 0\nscale -1 1.3 1", "rotate 1 2 3 50", "translate 3 0 0\nscale 0.5 1 2"];
    let placed =
        |what: &str| places.map(|place| format!("pushTransform\n{place}\n{what}\npopTransform\n")).concat();
    let instanced = picture(&format!("{start}object thing\n{body}end\n{}", placed("instance thing")));
    // A few pixels lie on silhouettes, where rounding decides.
    assert!(differing(&instanced, &picture(&format!("{start}{}", placed(&body))), 2e-3) <= 3);
}
