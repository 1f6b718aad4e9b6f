//! Glass that touches another surface.

use crate::support::{assert_near, differing, mean, picture};
use octaray::glam::{DVec3, dvec3};

/// A box of twelve triangles, with its own vertices from number `first` on.
fn faceted_box([x, y, z]: [[f64; 2]; 3], first: usize) -> String {
    let corners =
        (0..8).map(|corner| format!("vertex {} {} {}\n", x[corner >> 2], y[corner >> 1 & 1], z[corner & 1]));
    let sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let faces = sides
        .map(|side| side.map(|corner| corner + first))
        .map(|[a, b, c, d]| format!("tri {a} {b} {c}\ntri {a} {c} {d}\n"));
    corners.chain(faces).collect()
}

/// The same slab, from height `bottom` to `top`, in each way that a scene can make one.
fn slabs(bottom: f64, top: f64, first_vertex: usize) -> [String; 4] {
    let solid = format!("box -1 {bottom} -1 1 {top} 1\n");
    [
        faceted_box([[-1.0, 1.0], [bottom, top], [-1.0, 1.0]], first_vertex),
        format!("object slab\n{solid}end\ninstance slab\n"),
        format!("intersection\n{solid}sphere 0 0 0 9\nend\n"),
        solid,
    ]
}

/// Tilts the shapes and the camera alike, so that no two surfaces round the same way.
const TILTED: &str = "camera .3 5 .2 0 0 0 0 0 -1 10\nrotate 1 2 3 4\ntranslate .01 .02 .03\n";

#[test]
fn the_floor_shows_under_glass_that_stands_on_it() {
    // Seen from straight above, (1 - R) / (1 - R^2) would add the light that bounces twice inside;
    // but the floor is no mirror, so only the first 96% counts.
    let (glass, floor) =
        ("emission 0 0 0\ntransmission 1 1 1\n", "emission 1 0 0\ntransmission 0 0 0\nplane 0 0 0 0 1 0\n");
    for slab in slabs(0.0, 1.0, 0) {
        for shapes in [format!("{glass}{slab}{floor}"), format!("{floor}{glass}{slab}")] {
            for whole in [shapes.clone(), format!("object all\n{shapes}end\ninstance all")] {
                let seen = picture(&format!("size 24 24\nbackground 0 0 1\nambient 0 0 0\n{TILTED}{whole}"));
                seen.iter().for_each(|&colour| assert_near(colour, dvec3(0.96, 0.0, 0.04), 1e-3, &whole));
            }
        }
    }
}

#[test]
fn light_reaches_the_floor_under_glass_and_goes_no_further() {
    for slab in slabs(0.0, 1.0, 0) {
        let shapes = format!(
            "transmission .5 .5 .5\nior 1\n{slab}transmission 0 0 0\ndiffuse 1 1 1\nplane 0 0 0 0 1 0\n"
        );
        for integrator in ["raytracer", "pathtracer"] {
            let start = format!(
                "size 24 24\nintegrator {integrator}\nmaxdepth 2\nambient 0 0 0\ndirectional 0 1 0 1 1 1\n"
            );
            // Once through the top on the way in, and once on the way out.
            let seen = mean(&picture(&format!("{start}russianroulette off\n{TILTED}{shapes}")));
            assert_near(seen, DVec3::splat(0.25), 2e-3, &format!("{integrator}: {slab}"));
            let cellar =
                format!("{start}camera 0 -1 0 0 -2 0 0 0 1 60\nrotate 1 2 3 4\n{shapes}plane 0 -2 0 0 1 0");
            assert_eq!(mean(&picture(&cellar)), DVec3::ZERO, "{integrator}: {slab}");
        }
    }
}

#[test]
fn a_ray_passes_straight_from_one_glass_into_another() {
    let passed = |first: f64, second: f64| 1.0 - ((first - second) / (first + second)).powi(2);
    for index in [1.33, 1.5, 2.4] {
        for (upper, lower) in slabs(0.5, 1.0, 0).into_iter().zip(slabs(0.0, 0.5, 8)) {
            // Two bounces leave no room for reflections inside.
            let seen = picture(&format!(
                "size 24 24\nmaxdepth 2\nambient 0 0 0\n{TILTED}transmission 1 1 1\n{upper}ior {index}\n{lower}
                transmission 0 0 0\nemission 1 1 1\nplane 0 0 0 0 1 0"
            ));
            let expected = DVec3::splat(passed(1.0, 1.5) * passed(1.5, index));
            seen.iter().for_each(|&colour| assert_near(colour, expected, 1e-3, &format!("{index}: {lower}")));
        }
    }
}

#[test]
fn water_that_fits_its_cup_is_like_water_that_overlaps_it() {
    for integrator in ["raytracer", "pathtracer\nspp 256"] {
        let cup = |overlap: f64| {
            picture(&format!(
                "size 32 24\nintegrator {integrator}\nbackground .2 .4 .9\ncamera 1.5 4 5 0 .6 0 0 1 0 18\nambient 0 0 0
                emission .9 .3 .1\nplane 0 0 0 0 1 0\nemission 0 0 0\ntransmission 1 1 1
                difference\ncylinder 0 0 0 0 1.4 0 .8\ncylinder 0 .2 0 0 2 0 .7\nend
                ior 1.33\ncylinder 0 {} 0 0 1 0 {}",
                0.2 - overlap,
                0.7 + overlap
            ))
        };
        let tolerance = if integrator == "raytracer" { 0.01 } else { 0.15 };
        let (fitting, overlapping) = (cup(0.0), cup(1e-4));
        assert!(differing(&fitting, &overlapping, tolerance) <= 4, "{integrator}");
        assert_near(mean(&fitting), mean(&overlapping), 3e-3, integrator);
    }
}
