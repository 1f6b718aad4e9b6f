//! Rays that share a source, and shadows that are judged with no rays, against brute force.

use crate::oracle::{Crossing, Shape, assert_traces_like, brute_force, litter, scene_of};
use crate::support::{
    LINEAR, ball, colours, cube, differing, nearest, occluded, parse, point, transform, worlds,
};
use fastrand::Rng;
use octaray::glam::{DAffine3, DQuat, DVec3, Vec3, dvec3};
use octaray::{Camera, Light, Material, Mesh, Ray, Scene};

fn triangles(mesh: &Mesh, place: DAffine3) -> impl Iterator<Item = Shape> {
    let corner = move |index: u32| place.transform_point3(mesh.positions[index as usize]);
    mesh.faces.iter().map(move |face| Shape::Triangle(face.map(corner)))
}

/// A closed room from -2 to 2, with boxes in it that are turned about the vertical.
fn room(random: &mut Rng, boxes: usize) -> Vec<Shape> {
    let mut shapes: Vec<_> = triangles(&cube(), DAffine3::from_scale(DVec3::splat(2.0))).collect();
    for _ in 0..boxes {
        let (size, turn) = (point(random) * 0.15 + 0.2, DQuat::from_rotation_y(random.f64() * 2.0));
        shapes.extend(triangles(
            &cube(),
            DAffine3::from_scale_rotation_translation(size, turn, point(random) * 1.4),
        ));
    }
    shapes
}

/// Squares of 16 by 16 rays, in blocks of 4 by 4. They leave a point, end at one, are parallel, or leave
/// a mirror's image of a point. Some are short, and some idle.
fn beams(random: &mut Rng, count: usize) -> Vec<Ray> {
    let mut rays = Vec::new();
    for beam in 0..count {
        let (source, middle) = (point(random) * 1.5, point(random));
        let source = if beam % 5 == 0 { middle + DVec3::AXES[beam % 3] } else { source };
        let width = [0.01, 0.15, 0.6][random.usize(..3)] * source.distance(middle) / 16.0;
        let ((right, up), slant) =
            ((middle - source).normalize().any_orthonormal_pair(), point(random) * 0.3);
        for index in 0..256 {
            let [x, y] =
                [index & 3 | index >> 2 & 12, index >> 2 & 3 | index >> 4 & 12].map(|at| f64::from(at) - 7.5);
            let on = middle + ((right + slant) * x + up * y) * width;
            let (origin, direction, far) = match beam % 4 {
                0 => (source, on - source, f32::INFINITY),
                1 => (on, source - on, 1.0),
                2 => (on, middle - source, f32::INFINITY),
                _ => (on, on - source, f32::INFINITY),
            };
            let far = [0.0, random.f32(), far][random.usize(..16).min(2)];
            rays.push(Ray { far, ..Ray::new(origin.as_vec3(), direction.as_vec3()) });
        }
    }
    rays
}

#[test]
fn beams_match_brute_force() {
    let random = &mut Rng::with_seed(1);
    let scenes =
        [room(random, 1), room(random, 25), litter(1, 9, 1.0), litter(2, 150, 1.0), litter(3, 1500, 1.0)];
    for shapes in scenes {
        let oracle = |origin, way| brute_force(&shapes, origin, way);
        assert_traces_like(
            &scene_of(&shapes),
            &beams(random, 16),
            oracle,
            &format!("{} shapes", shapes.len()),
        );
    }
}

#[test]
fn beams_pass_into_instances() {
    let random = &mut Rng::with_seed(2);
    let (mut scene, mut shapes) = (Scene::default(), Vec::new());
    let object =
        scene.define(|scene| scene.add_mesh(ball(2), DAffine3::IDENTITY, &Material::default())).unwrap();
    for _ in 0..12 {
        let place = transform(random, 1.2) * DAffine3::from_scale(DVec3::splat(0.4));
        scene.add_instance(object, place, None).unwrap();
        let sides = triangles(&ball(2), place).collect::<Vec<_>>();
        // A mirroring keeps the front outside.
        let turned = |shape| match shape {
            Shape::Triangle([a, b, c]) if place.matrix3.determinant() < 0.0 => Shape::Triangle([a, c, b]),
            shape => shape,
        };
        shapes.extend(sides.into_iter().map(turned));
    }
    let oracle = |origin, way| {
        brute_force(&shapes, origin, way).map(|hit| Crossing { primitive: hit.primitive / 128, ..hit })
    };
    assert_traces_like(&scene, &beams(random, 12), oracle, "instances");
}

#[test]
fn scattered_rays_match_brute_force_among_parallelograms() {
    let random = &mut Rng::with_seed(3);
    for boxes in [0, 1, 5, 40] {
        let shapes = room(random, boxes);
        let ray = |_| Ray {
            far: random.f32() * 9.0,
            ..Ray::new((point(random) * 1.9).as_vec3(), point(random).as_vec3())
        };
        let rays: Vec<_> = (0..2000).map(ray).collect();
        assert_traces_like(
            &scene_of(&shapes),
            &rays,
            |origin, way| brute_force(&shapes, origin, way),
            &format!("{boxes} boxes"),
        );
    }
}

#[test]
fn no_beam_or_scattered_ray_escapes_a_closed_mesh() {
    let random = &mut Rng::with_seed(4);
    for (mesh, spread) in [(cube(), 0.0), (cube(), 1.0), (cube(), 300.0), (ball(1), 1.0), (ball(3), 30.0)] {
        let place = if spread > 0.0 { transform(random, spread) } else { DAffine3::IDENTITY };
        let (mut scene, mut rays) = (Scene::default(), Vec::new());
        scene.add_mesh(mesh.clone(), place, &Material::default()).unwrap();
        for (round, face) in mesh.faces.iter().cycle().step_by(7).take(48).enumerate() {
            let ([a, b, _], eye) = (face.map(|index| mesh.positions[index as usize]), point(random) * 0.5);
            let (length, blur) = ([0.0, 1e-3, 0.3][round % 3], [0.0, 1e-7, 1e-5, 1e-7][round / 3 % 4]);
            for index in 0..256 {
                let target = a.lerp(b, length * f64::from(index) / 256.0) + point(random) * blur;
                let inside = if round % 5 == 0 { point(random) * 0.5 } else { eye };
                let [inside, target] = [inside, target].map(|point| place.transform_point3(point));
                let origin = if round % 2 == 0 { inside } else { target * 2.0 - inside }.as_vec3();
                rays.push(Ray::new(origin, (target - origin.as_dvec3()).as_vec3()));
            }
        }
        for world in worlds(&scene) {
            let escapes = nearest(&world, &rays).iter().filter(|hit| hit.is_none()).count();
            let leaks = occluded(&world, &rays).iter().filter(|&&blocked| !blocked).count();
            assert_eq!((escapes, leaks), (0, 0), "{}, {place}", world.backend());
        }
    }
}

#[test]
fn shadows_match_brute_force() {
    const SIZE: [u32; 2] = [128, 96];
    let (eye, random) = (dvec3(0.31, 0.9, 1.93), &mut Rng::with_seed(5));
    // In the open, on a wall, in a corner, just above the floor, and along the boxes' sides.
    let lamps = [dvec3(0.2, 1.8, 0.1), dvec3(-2.0, 0.4, 0.3), DVec3::splat(2.0), dvec3(0.5, -1.999, 0.2)];
    let suns = [DVec3::Y, dvec3(0.0, 1.0, 1.0), dvec3(0.3, 0.8, -0.2)];
    for (boxes, is_open) in [(2, false), (14, false), (6, true)] {
        let mut shapes = room(random, boxes);
        shapes.retain(|shape| {
            !(is_open
                && matches!(shape, Shape::Triangle(corners) if corners.iter().all(|corner| corner.y == 2.0)))
        });
        shapes.push(Shape::Sphere(dvec3(0.8, -1.0, -1.0), 0.3));
        let mut scene = Scene::default();
        let material =
            Material { ambient: Vec3::ZERO, diffuse: Vec3::ONE, two_sided: true, ..Material::default() };
        shapes.iter().for_each(|shape| shape.add_with(&mut scene, &material).unwrap());
        (scene.view.size, scene.view.camera) =
            (SIZE, Camera { from: eye, at: DVec3::ZERO, field_of_view: 70.0, ..Camera::default() });
        let colour = Vec3::ONE;
        scene.lights.extend(lamps.map(|position| Light::Point {
            position,
            colour,
            attenuation: DVec3::X,
            spot: None,
        }));
        scene.lights.extend(suns.map(|towards| Light::Directional { towards, colour }));

        let (ahead, step) = (-eye.normalize(), 35f64.to_radians().tan() / 48.0);
        let right = ahead.cross(DVec3::Y).normalize();
        let pixel = |index: u32| {
            let offset = right * (f64::from(index % SIZE[0]) - 63.5)
                + right.cross(ahead) * (47.5 - f64::from(index / SIZE[0]));
            let way = (ahead + offset * step).normalize();
            let Some(hit) = brute_force(&shapes, eye, way) else { return DVec3::ZERO };
            let normal = hit.normal * -hit.normal.dot(way).signum();
            let point = eye + way * hit.distance + normal * 1e-9;
            let ways = lamps
                .map(|lamp| (lamp - point, 1.0 - 1e-7))
                .into_iter()
                .chain(suns.map(|sun| (sun, f64::INFINITY)));
            let seen = ways.filter(|&(way, reach)| {
                normal.dot(way) > 0.0
                    && brute_force(&shapes, point, way).is_none_or(|hit| hit.distance > reach)
            });
            DVec3::splat(seen.map(|(way, _)| normal.dot(way.normalize())).sum())
        };
        let expected: Vec<_> = (0..SIZE[0] * SIZE[1]).map(pixel).collect();
        for world in worlds(&scene) {
            let count =
                differing(&colours(&world.render(&scene.view, &LINEAR).unwrap().image), &expected, 1e-3);
            assert!(count <= 2, "{}, {boxes} boxes: {count} pixels differ", world.backend());
        }
    }
}

#[test]
fn a_light_just_under_a_vast_floor_stays_hidden() {
    // Shadow rays stop about 4e-4 short here, so a nearer light lies on the floor.
    for (size, gap) in [(4e3, 5e-4), (1e4, 2e-3), (1e6, 0.1), (1e6, 2e-3)] {
        let scene = parse(&format!(
            "size 96 64\ncamera 0 30 80 0 10 0 0 1 0 40\npoint 0 -{gap} 40 1 1 1\nambient 0 0 0\ndiffuse .8 .8 .8
            vertex -1 0 -1\nvertex -1 0 1\nvertex 1 0 1\nvertex 1 0 -1\npushTransform\nscale {size} 1 {size}\ntri 0 1 2\ntri 0 2 3\npopTransform
            translate 0 30 0\nscale 30 30 30\nrotate 1 0 0 90\ntri 0 1 2\ntri 0 2 3"
        ));
        for world in worlds(&scene) {
            let found = colours(&world.render(&scene.view, &LINEAR).unwrap().image);
            assert_eq!(
                differing(&found, &vec![DVec3::ZERO; found.len()], 0.0),
                0,
                "{}, {size}, {gap}",
                world.backend()
            );
        }
    }
}

#[test]
fn a_speck_is_not_hit_from_afar() {
    let random = &mut Rng::with_seed(6);
    let mut shapes = room(random, 0);
    shapes.extend([1e-6, 3e-7, 1e-7].map(|size| Shape::Triangle([(); 3].map(|()| point(random) * size))));
    shapes.push(Shape::Triangle([(); 3].map(|()| DVec3::splat(2e5) + point(random) * 1e4)));
    let mut rays = beams(random, 40);
    rays.extend((0..4000).map(|_| Ray::new((point(random) * 1.9).as_vec3(), point(random).as_vec3())));
    assert_traces_like(&scene_of(&shapes), &rays, |origin, way| brute_force(&shapes, origin, way), "specks");
}
