//! Smoothly shaded triangles: their shadows are those of exact geometry, but for a soft terminator.

use crate::support::{assert_near, ball, differing, mean, picture, words};
use octaray::Mesh;
use octaray::glam::DVec3;

/// A flat floor whose normals lean outwards, as if it were the top of a dome.
const FLOOR: &str = "vertexnormal -10 0 10 -.1 1 .1\nvertexnormal 10 0 10 .1 1 .1
    vertexnormal 10 0 -10 .1 1 -.1\nvertexnormal -10 0 -10 -.1 1 -.1\ntrinormal 0 1 2\ntrinormal 0 2 3\n";

/// A mesh on the unit sphere, with that sphere's normals times `sign`.
fn smooth(mesh: &Mesh, sign: f64) -> String {
    let vertices = mesh
        .positions
        .iter()
        .map(|&point| format!("vertexnormal {} {}\n", words(point), words(point * sign)));
    let faces = mesh.faces.iter().map(|&[a, b, c]| if sign > 0.0 { [a, b, c] } else { [a, c, b] });
    vertices.chain(faces.map(|[a, b, c]| format!("trinormal {a} {b} {c}\n"))).collect()
}

#[test]
fn a_smooth_floor_has_the_shadows_of_a_flat_one() {
    let is_lit = |text: String| {
        picture(&text).iter().map(|colour| DVec3::from(colour.cmpgt(DVec3::ZERO))).collect::<Vec<_>>()
    };
    for light in ["directional 1 2 0 1 1 1", "directional 1 .2 .1 1 1 1", "point 1.5 .4 0 1 1 1"] {
        for (before, after) in [("", ""), ("object floor\n", "end\ninstance floor\n")] {
            let scene = format!(
                "size 60 40\ncamera 0 3 4 0 0 0 0 1 0 30\n{light}\nambient 0 0 0\ndiffuse 1 1 1\nsphere 0 .4 0 .4\n"
            );
            let flat = is_lit(format!("{scene}plane 0 0 0 0 1 0"));
            assert!(mean(&flat).x < 0.98, "{light} casts no shadow");
            assert_eq!(
                differing(&is_lit(format!("{scene}{before}{FLOOR}{after}")), &flat, 0.0),
                0,
                "{light}"
            );
        }
    }
}

#[test]
fn no_light_gets_into_a_sealed_room() {
    let rooms = [format!("{FLOOR}box -1 -1 -1 1 1 1"), smooth(&ball(1), -1.0)];
    for room in rooms {
        for integrator in ["raytracer", "direct", "pathtracer"] {
            let background = if integrator == "raytracer" { "" } else { "background 1 1 1" };
            let seen = picture(&format!(
                "size 40 20\ncamera 0 .3 .5 0 0 0 0 1 0 60\nprojection fisheye 360 180\nintegrator {integrator}\nspp 4\n{background}
                directional 1 .01 .3 1 1 1\npoint 0 30 0 1 1 1\npoint 30 -.01 1 1 1 1\nambient 0 0 0\ndiffuse .7 .7 .7\ntwosided on\n{room}"
            ));
            assert_eq!(mean(&seen), DVec3::ZERO, "{integrator}");
        }
    }
}

#[test]
fn a_coarse_ball_is_lit_right_up_to_its_terminator() {
    let light = DVec3::new(1.0, 0.4, 0.3).normalize();
    let scene = format!(
        "size 64 64\ncamera 0 0 5 0 0 0 0 1 0 25\ndirectional {} 1 1 1\nambient 0 0 0\ndiffuse 1 1 1\n{}",
        words(light),
        smooth(&ball(2), 1.0)
    );
    let (shadowed, plain) = (picture(&scene), picture(&format!("{scene}shading diffuse")));
    assert!(mean(&plain).x > 0.1);
    assert_eq!(differing(&shadowed, &plain, 0.01), 0);
}

#[test]
fn a_coarse_white_ball_vanishes_in_a_furnace() {
    let seen = picture(&format!(
        "size 16 16\ncamera 0 0 5 0 0 0 0 1 0 15\nintegrator pathtracer\nspp 16\nbackground 1 1 1\ndiffuse 1 1 1\n{}",
        smooth(&ball(1), 1.0)
    ));
    assert_near(mean(&seen), DVec3::ONE, 1e-3, "the ball");
}
