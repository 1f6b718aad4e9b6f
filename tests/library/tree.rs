//! The tree and the triangle and sphere tests, against brute force.

use crate::oracle::{Shape, assert_traces_like, brute_force, litter, scene_of};
use crate::support::{
    LINEAR, ball, centres, colours, differing, nearest, occluded, over_unit_square, point, rays, render,
    transform, typed, words, worlds,
};
use fastrand::Rng;
use octaray::glam::{DAffine3, DVec3, Vec3, dvec3};
use octaray::{Animation, Backend, Material, Ray, Scene, Script, Source};

fn check(shapes: &[Shape], reach: f64, what: &str) {
    let rays = rays(&mut Rng::with_seed(1), 24, reach);
    assert_traces_like(&scene_of(shapes), &rays, |origin, way| brute_force(shapes, origin, way), what);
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

/// A `World` made by itself always has the best tree, and a brief job's has a quick one.
#[test]
fn a_quick_tree_gives_the_same_picture() {
    let random = &mut Rng::with_seed(7);
    let mut text = format!(
        "size 64 48\ncamera .3 1 3 0 0 0 0 1 0 50\npoint 3 4 5 1 1 1\ndiffuse .5 .4 .3\nspecular .4 .4 .4\n{}",
        typed(&ball(5))
    );
    // Half of them are too close together for a Morton code to tell apart.
    for index in 0..9000 {
        text += &format!(
            "sphere {} .02\n",
            words(point(random) * if index % 2 == 0 { 1.5 } else { 1e-3 } + DVec3::X)
        );
    }
    for backend in Backend::available() {
        let mut script = Script::new(Source::new("test.txt", text.as_str()));
        let parsed = script.at(0.0).unwrap();
        let best = octaray::World::with_backend(&parsed.scene, backend).unwrap();
        let mut animation = Animation::new(script, parsed, backend);
        let (quick, view) = animation.stage(0.0).unwrap();
        assert!(quick.tree_cost() > best.tree_cost());
        let [quick, best] = [quick, &best].map(|world| colours(&world.render(&view, &LINEAR).unwrap().image));
        assert_eq!(differing(&quick, &best, 1e-6), 0, "{backend}");
    }
}

#[test]
fn each_face_keeps_its_own_material() {
    let (mut lines, shade) =
        (
            String::new(),
            |square: usize, half: usize| if square < 20 { 0.0 } else { (2 * square + half) as f64 / 128.0 },
        );
    for square in 0..64 {
        let (x, y, first) = ((square % 8) as f64 / 8.0, (square / 8) as f64 / 8.0, 4 * square);
        for [right, up] in [[0.0, 0.0], [0.125, 0.0], [0.125, 0.125], [0.0, 0.125]] {
            lines += &format!("vertex {} {} 0\n", x + right, y + up);
        }
        for half in 0..2 {
            lines += &format!(
                "ambient {} 0 0\ntri {first} {} {}\n",
                shade(square, half),
                first + 1 + half,
                first + 2 + half
            );
        }
    }
    for (colour, centre) in colours(&render(&over_unit_square(32, &lines), &LINEAR)).iter().zip(centres(32)) {
        let (cell, within) = ((centre * 8.0).floor(), (centre * 8.0).fract());
        if within.x != within.y {
            assert_eq!(
                colour.x,
                shade((cell.y * 8.0 + cell.x) as usize, usize::from(within.y > within.x)),
                "at {centre}"
            );
        }
    }
}
