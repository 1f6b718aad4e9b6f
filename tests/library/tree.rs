//! The tree and the triangle and sphere tests, against brute force.

use crate::oracle::{Shape, assert_traces_like, brute_force, scene_of};
use crate::support::{ball, nearest, occluded, point, rays, transform, worlds};
use fastrand::Rng;
use octaray::glam::{DAffine3, DVec3, Vec3, dvec3};
use octaray::{Material, Ray, Scene};

fn check(shapes: &[Shape], reach: f64, what: &str) {
    let rays = rays(&mut Rng::with_seed(1), 24, reach);
    assert_traces_like(&scene_of(shapes), &rays, |origin, way| brute_force(shapes, origin, way), what);
}

fn litter(seed: u64, count: usize, scale: f64) -> Vec<Shape> {
    let (random, size) = (&mut Rng::with_seed(seed), scale / (count as f64).cbrt());
    let shape = |index| {
        let centre = point(random) * scale;
        match index % 3 {
            0 => Shape::Sphere(centre, size * (0.2 + 0.4 * random.f64())),
            _ => Shape::Triangle([(); 3].map(|()| centre + point(random) * size)),
        }
    };
    (0..count).map(shape).collect()
}

#[test]
fn random_scenes_match_brute_force() {
    for count in [1, 2, 8, 9, 25, 200, 3000] {
        check(&litter(count as u64, count, 1.0), 1.0, &format!("{count} shapes"));
    }
}

#[test]
fn tiny_and_huge_scenes_match_brute_force() {
    for scale in [1e-12, 1e-4, 1e5, 1e14] {
        check(&litter(2, 100, scale), scale, &format!("scale {scale:e}"));
    }
}

#[test]
fn of_identical_shapes_the_first_wins() {
    check(&[Shape::Triangle([DVec3::X, DVec3::Y, -DVec3::ONE]); 300], 1.0, "triangles");
    check(&[Shape::Sphere(DVec3::ZERO, 0.7); 300], 1.0, "spheres");
}

#[test]
fn scenes_that_cannot_be_split_well_match_brute_force() {
    let random = &mut Rng::with_seed(3);
    let shells: Vec<_> = (1..200).map(|size| Shape::Sphere(DVec3::ZERO, f64::from(size) / 100.0)).collect();
    check(&shells, 1.0, "one centre");
    let tile = |index: i32| {
        let corner = dvec3(f64::from(index % 20), f64::from(index / 20), 10.0) / 10.0 - 1.0;
        Shape::Triangle([corner, corner + DVec3::X * 0.1, corner + DVec3::Y * 0.1])
    };
    check(&(0..400).map(tile).collect::<Vec<_>>(), 1.0, "one plane");
    let needle = |_| {
        let end = point(random);
        Shape::Triangle([end, point(random) * 0.1 - end, end + point(random) * 0.02])
    };
    check(&(0..300).map(needle).collect::<Vec<_>>(), 1.0, "needles");
    let step = |power| {
        let size = 1.3f64.powi(power);
        Shape::Triangle(DVec3::AXES.map(|axis| axis * size))
    };
    // Any larger, and single precision could not tell these rays from ones that touch a corner.
    check(&(-40..20).map(step).collect::<Vec<_>>(), 1.0, "sizes that grow geometrically");
}

#[test]
fn shapes_with_no_area_hide_nothing() {
    let (random, mut shapes) = (&mut Rng::with_seed(4), litter(4, 50, 1.0));
    for _ in 0..50 {
        let (a, b) = (point(random), point(random));
        shapes.extend([Shape::Triangle([a; 3]), Shape::Triangle([a, b, b]), Shape::Sphere(a, 0.0)]);
    }
    check(&shapes, 1.0, "points and lines");
}

#[test]
fn an_empty_scene_is_never_hit() {
    let rays = rays(&mut Rng::with_seed(5), 4, 1.0);
    for world in worlds(&Scene::default()) {
        assert!(nearest(&world, &rays).iter().all(Option::is_none));
        assert!(!occluded(&world, &rays).contains(&true));
    }
}

#[test]
fn idle_and_broken_rays_hit_nothing_and_leave_their_neighbours_alone() {
    let good = Ray::new(Vec3::Z * 3.0, -Vec3::Z);
    let bad = [
        Ray { far: 0.0, ..good },
        Ray { far: -1.0, ..good },
        Ray { far: f32::NAN, ..good },
        Ray { direction: Vec3::ZERO, ..good },
        Ray { direction: Vec3::NAN, ..good },
        Ray { direction: Vec3::NEG_INFINITY, ..good },
        Ray { origin: Vec3::NAN, ..good },
        Ray { origin: Vec3::INFINITY, ..good },
    ];
    let rays = bad.map(|bad| [good, bad]).as_flattened().repeat(9);
    for world in worlds(&scene_of(&[Shape::Sphere(DVec3::ZERO, 1.0)])) {
        let is_right = |hit: &Option<octaray::Hit>| hit.map(|hit| (hit.distance - 2.0).abs() < 1e-5);
        assert_eq!(
            nearest(&world, &rays).iter().map(is_right).collect::<Vec<_>>(),
            [Some(true), None].repeat(72)
        );
        assert_eq!(occluded(&world, &rays), [true, false].repeat(72));
    }
}

#[test]
fn no_ray_escapes_through_a_closed_meshs_vertices_or_edges() {
    let (random, mesh, material) = (&mut Rng::with_seed(6), ball(3), Material::default());
    let places = [
        DAffine3::IDENTITY,
        transform(random, 1.0),
        transform(random, 3000.0),
        DAffine3::from_scale(DVec3::splat(1e-6)) * transform(random, 1.0),
    ];
    for (place, is_instanced) in places.into_iter().flat_map(|place| [(place, false), (place, true)]) {
        let mut scene = Scene::default();
        if is_instanced {
            let object = scene.define(|scene| scene.add_mesh(mesh.clone(), DAffine3::IDENTITY, &material));
            scene.add_instance(object.unwrap(), place, None).unwrap();
        } else {
            scene.add_mesh(mesh.clone(), place, &material).unwrap();
        }
        let mut rays = Vec::new();
        for eye in [Some(DVec3::ZERO), Some(point(random) * 0.5), None] {
            for [a, b, c] in mesh.faces.iter().map(|face| face.map(|index| mesh.positions[index as usize])) {
                for target in [a, b, c, a.midpoint(b), b.lerp(c, random.f64()), c.lerp(a, random.f64())] {
                    let origin = place.transform_point3(eye.unwrap_or_else(|| point(random) * 0.5)).as_vec3();
                    rays.push(Ray::new(
                        origin,
                        (place.transform_point3(target) - origin.as_dvec3()).as_vec3(),
                    ));
                }
            }
        }
        for world in worlds(&scene) {
            let escapes = nearest(&world, &rays).iter().filter(|hit| hit.is_none()).count();
            let leaks = occluded(&world, &rays).iter().filter(|&&blocked| !blocked).count();
            assert_eq!((escapes, leaks), (0, 0), "{}, instanced: {is_instanced}, {place}", world.backend());
        }
    }
}
