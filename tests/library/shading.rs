//! The classic formula, against a scalar tracer written from its definition.

use crate::oracle::{Shape, brute_force};
use crate::support::{LINEAR, assert_near, ball, colours, differing, parse, picture, typed, words, worlds};
use octaray::glam::{DVec3, dvec3};

const EYE: DVec3 = dvec3(0.3, 2.0, 6.0);
const LAMP: DVec3 = dvec3(3.0, 5.0, 4.0);
const SUN: DVec3 = dvec3(-1.0, 2.0, 0.5);
const FLOOR: [DVec3; 3] = [dvec3(-9.0, -1.0, 5.0), dvec3(9.0, -1.0, 5.0), dvec3(0.0, -1.0, -9.0)];
const SHAPES: [Shape; 3] = [
    Shape::Sphere(dvec3(-1.0, 0.0, 0.0), 1.0),
    Shape::Sphere(dvec3(1.2, 0.1, 0.5), 0.8),
    Shape::Triangle(FLOOR),
];
const DIFFUSE: [DVec3; 3] = [dvec3(0.7, 0.1, 0.1), dvec3(0.1, 0.6, 0.2), dvec3(0.4, 0.4, 0.5)];
const SPECULAR: DVec3 = dvec3(0.3, 0.4, 0.2);

fn whitted(origin: DVec3, direction: DVec3, bounces: u32, is_phong: bool) -> DVec3 {
    let Some(hit) = brute_force(&SHAPES, origin, direction) else { return DVec3::ZERO };
    let (normal, mirrored) = (hit.normal, direction.reflect(hit.normal));
    let point = origin + direction * hit.distance;
    let leaving = |way: DVec3| point + way * 1e-7;
    let distance = LAMP.distance(point);
    let lights = [
        (
            (LAMP - point) / distance,
            distance,
            DVec3::ONE / (0.5 + 0.1 * distance + 0.02 * distance * distance),
        ),
        (SUN.normalize(), f64::INFINITY, dvec3(0.5, 0.4, 0.3)),
    ];
    let mut colour = dvec3(0.1, 0.05, 0.02) + dvec3(0.0, 0.03, 0.06);
    for (way, reach, light) in lights {
        if brute_force(&SHAPES, leaving(way), way).is_none_or(|blocker| blocker.distance > reach) {
            let cosine = if is_phong { mirrored.dot(way) } else { normal.dot((way - direction).normalize()) };
            let matt = DIFFUSE[hit.primitive as usize] * normal.dot(way).max(0.0);
            colour += light * (matt + SPECULAR * cosine.max(0.0).powi(12));
        }
    }
    if bounces > 0 {
        colour += SPECULAR * whitted(leaving(mirrored), mirrored, bounces - 1, is_phong);
    }
    colour
}

#[test]
fn lights_shadows_and_mirrors_follow_the_formula() {
    for (bounces, highlight) in [(0, "blinn"), (1, "blinn"), (5, "blinn"), (2, "phong")] {
        let ([red, green, grey], [a, b, c]) = (DIFFUSE.map(words), FLOOR.map(words));
        let [eye, lamp, sun, specular] = [EYE, LAMP, SUN, SPECULAR].map(words);
        let scene = parse(&format!(
            "size 60 40\ncamera {eye} 0 0 0 0 1 0 40\nmaxdepth {bounces}\nhighlight {highlight}
            attenuation 0.5 0.1 0.02\npoint {lamp} 1 1 1\ndirectional {sun} 0.5 0.4 0.3
            ambient 0.1 0.05 0.02\nemission 0 0.03 0.06\nspecular {specular}\nshininess 12
            diffuse {red}\nsphere -1 0 0 1\ndiffuse {green}\nsphere 1.2 0.1 0.5 0.8
            diffuse {grey}\nvertex {a}\nvertex {b}\nvertex {c}\ntri 0 1 2"
        ));
        let (ahead, step) = (-EYE.normalize(), 20f64.to_radians().tan() / 20.0);
        let right = ahead.cross(DVec3::Y).normalize();
        let pixel = |index: u32| {
            let offset =
                right * (f64::from(index % 60) - 29.5) + right.cross(ahead) * (19.5 - f64::from(index / 60));
            whitted(EYE, (ahead + offset * step).normalize(), bounces, highlight == "phong")
        };
        let expected: Vec<_> = (0..60 * 40).map(pixel).collect();
        for world in worlds(&scene) {
            let found = colours(&world.render(&scene.view, &LINEAR).unwrap().image);
            // Paths too faint to change a byte may be dropped.
            let count = differing(&found, &expected, 0.5 / 255.0);
            assert!(count <= 2, "{}, {bounces} bounces, {highlight}: {count} pixels differ", world.backend());
        }
    }
}

#[test]
fn the_formulas_corner_cases_hold() {
    let cases = [
        ("the default ambient", "tri 0 1 2", 0.2),
        ("a lit front", "diffuse 0.5 0.5 0.5\ntri 0 1 2", 0.7),
        ("normals are not turned", "diffuse 0.5 0.5 0.5\ntri 0 2 1", 0.2),
        ("unless two-sided", "twosided on\ndiffuse 0.5 0.5 0.5\ntri 0 2 1", 0.7),
        ("a mirroring keeps the front", "scale -1 1 1\ndiffuse 0.5 0.5 0.5\ntri 0 1 2", 0.7),
        ("zero to the zero is one", "specular 0.3 0.3 0.3\ntri 0 2 1", 0.5),
        ("the first declared wins", "tri 0 1 2\nambient 1 1 1\ntri 0 1 2", 0.2),
        ("flat shading", "shading flat\ndiffuse 0.5 0.5 0.5\ntri 0 1 2", 0.2),
    ];
    for (what, lines, expected) in cases {
        let seen = picture(&format!(
            "size 1 1\ncamera 0 0 5 0 0 0 0 1 0 45\ndirectional 0 0 2 1 1 1
            vertex -1 -1 0\nvertex 1 -1 0\nvertex 0 1 0\n{lines}"
        ));
        assert_near(seen[0], DVec3::splat(expected), 1e-5, what);
    }
}

/// A convex shape cannot shadow or mirror itself, so turning shadows and mirrors off changes nothing.
#[test]
fn there_is_no_acne_at_any_scale_or_distance() {
    let mesh = typed(&ball(2));
    let shapes = [
        "sphere 0 0 0 1",
        "scale 1 0.3 1.5\nsphere 0 0 0 1",
        "box -1 -1 -1 1 1 1",
        "cylinder 0 -1 0 0 1 0 1",
        "cone 0 -1 0 0 1 0 1",
        "plane 0 0 0 0 0 1",
        "sphere 0 0 -1000 1000",
        "intersection\nsphere 0.4 0 0 1\nsphere -0.4 0 0 1\nend",
        &mesh,
        &format!("object ball\n{mesh}end\ninstance ball"),
    ];
    for (scale, offset) in [(1.0, 0.0), (1e-9, 0.0), (1e12, 0.0), (1.0, 1e7), (1e-3, 1e4)] {
        let centre = dvec3(1.0, -0.7, 0.3) * offset;
        let [at, eye, lamp] = [DVec3::ZERO, dvec3(0.5, 1.0, 4.0), dvec3(5.0, 3.0, 4.0)]
            .map(|point| words(centre + point * scale));
        for shape in shapes {
            let [full, plain] = ["refraction", "specular"].map(|shading| {
                picture(&format!(
                    "size 40 40\ncamera {eye} {at} 0 1 0 45\nshading {shading}\npoint {lamp} 1 1 1
                    diffuse 0.7 0.7 0.7\nmirror 0.5 0.5 0.5\ntranslate {at}\nscale {scale:e} {scale:e} {scale:e}
                    rotate 1 2 3 25\n{shape}"
                ))
            });
            let what = format!("scale {scale:e}, offset {offset:e}, {shape:.30}");
            assert!(plain.iter().filter(|colour| colour.x > 0.25).count() > 50, "{what}: nothing is lit");
            assert_eq!(differing(&full, &plain, 0.01), 0, "{what}");
        }
    }
}

#[test]
fn no_light_leaks_into_a_closed_room() {
    let seen = picture(
        "size 128 64\ncamera 0.9 0.9 0.9 1 1 1 0 1 0 45\nprojection fisheye 360 180\nambient 0 0 0
        diffuse 1 1 1\ntwosided on\npoint 1.01 0.5 0.5 1 1 1\ndirectional 1 2 3 1 1 1\nbox -1 -1 -1 1 1 1",
    );
    assert!(seen.iter().all(|&colour| colour == DVec3::ZERO));
}
