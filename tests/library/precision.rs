//! Pictures that single precision could spoil: vast shapes, distant ones and thin ones.

use crate::oracle::{Shape, assert_traces_like, brute_force, scene_of};
use crate::support::{differing, mean, picture, point, rays};
use fastrand::Rng;
use octaray::Solid;
use octaray::glam::{DAffine3, DQuat, DVec3, dvec3};

const VIEW: &str = "size 80 60\ncamera 0 2 6 0 .5 0 0 1 0 20\npoint 3 5 4 1 1 1\ndiffuse .7 .5 .3\n";
const BALLS: &str = "sphere -.7 .5 0 .5\nsphere .7 .5 0 .5\n";
const FLOOR: &str = "plane 0 0 0 0 1 0\n";

#[track_caller]
fn assert_alike(found: &str, expected: &str) {
    let expected = picture(expected);
    assert!(differing(&expected, &vec![mean(&expected); expected.len()], 0.02) > 100, "the twin is blank");
    let count = differing(&picture(found), &expected, 0.01);
    assert!(count <= 4, "{count} pixels differ:\n{found}");
}

#[test]
fn a_vast_shape_is_as_good_a_floor_as_a_plane() {
    for size in ["1e5", "1e6", "1e9"] {
        for ground in [
            "sphere 0 -r 0 r",
            "pushTransform\nscale (3*r) r (2*r)\nsphere 0 -1 0 1\npopTransform",
            "box -r -r -r r 0 r",
            "cylinder -r -r 0 r -r 0 r",
            "cylinder 0 -r 0 0 0 0 r",
            "difference\nsphere 0 -r 0 r\nsphere 0 -9 0 1\nend",
            "plane r 0 r 0 1 0",
        ] {
            assert_alike(&format!("{VIEW}let r {size}\n{ground}\n{BALLS}"), &format!("{VIEW}{FLOOR}{BALLS}"));
        }
    }
}

#[test]
fn vast_shapes_match_brute_force() {
    let random = &mut Rng::with_seed(7);
    for solid in [Solid::Sphere, Solid::Box, Solid::Cylinder] {
        for _ in 0..6 {
            let (scale, turn) =
                ((point(random) * 0.5 + 1.0) * 1e5, DQuat::from_scaled_axis(point(random) * 3.0));
            let place = DAffine3::from_scale_rotation_translation(scale, turn, point(random) * 0.3);
            // The origin is on a side, a cap, or a box's edge.
            let on_surface =
                [DVec3::X, DVec3::Z, if solid == Solid::Sphere { DVec3::Y } else { dvec3(1.0, 0.0, 1.0) }];
            let vast = place * DAffine3::from_translation(on_surface[random.usize(..3)]);
            let shapes = [Shape::Sphere(DVec3::ZERO, 0.5), Shape::Solid(solid, vast)];
            let short: Vec<_> = rays(random, 8, 1.0)
                .into_iter()
                .map(|ray| octaray::Ray { far: ray.far.min(20.0), ..ray })
                .collect();
            let oracle = |origin, way| brute_force(&shapes, origin, way);
            assert_traces_like(&scene_of(&shapes), &short, oracle, &format!("{solid:?}"));
        }
    }
}

#[test]
fn a_far_point_on_a_plane_keeps_its_texture_in_place() {
    let floor = |x: &str| format!("{VIEW}{BALLS}texture diffuse checker 2\nplane {x} 0 0 0 1 0");
    assert_alike(&floor("1000000.25"), &floor(".25"));
}

#[test]
fn unseen_distant_shapes_change_nothing() {
    let near = format!("{FLOOR}specular .3 .3 .3\nshininess 30\n{BALLS}");
    for far in [
        "repeat 20 i\nsphere (1e6 + i) 1e6 -1e6 .1\nend",
        "repeat 5000 i\nsphere (1e9 + i) 1e8 1e9 .1\nend",
        "repeat 20 i\nbox (1e8 * i) 1e8 1e9 (1e8 * i + 1e4) 1.0001e8 1.0001e9\nend",
    ] {
        assert_alike(&format!("{VIEW}{near}{far}"), &format!("{VIEW}{near}"));
        assert_alike(&format!("{VIEW}object all\n{near}{far}\nend\ninstance all"), &format!("{VIEW}{near}"));
    }
}

#[test]
fn a_gem_of_planes_looks_the_same_anywhere() {
    let gem = |x: f64| {
        format!(
            "size 60 45\ncamera {} 2 6 {x} 0 0 0 1 0 30\ndirectional 1 2 3 1 1 1\ndiffuse .8 .3 .2\nintersection\nrepeat 8 i
            let a mod(i, 2) - .5\nlet b mod(floor(i / 2), 2) - .5\nlet c floor(i / 4) - .5\nplane ({x} + a) b c a b c\nend\nend",
            x + 1.0
        )
    };
    assert_alike(&gem(1e5), &gem(0.0));
    assert_alike(&gem(-1e9), &gem(0.0));
    let bounds = crate::support::parse(&gem(1e5)).bounds();
    assert!(bounds.size().abs_diff_eq(DVec3::splat(3.0), 1e-3), "{bounds:?}");
}

#[test]
fn thin_combined_solids_show_from_any_distance() {
    let many_holes = "repeat 20 i\nsphere 5 i 0 .1\nend\n";
    for plate in [
        "difference\nbox -1 -1 0 1 1 d\nsphere 0 0 0 .2\nend".to_owned(),
        "difference\nbox -1 -1 0 1 1 d\ncylinder 0 0 0 0 0 d .2\nend".to_owned(),
        format!("difference\nbox -1 -1 0 1 1 d\nsphere 0 0 0 .2\n{many_holes}end"),
        "intersection\nbox -1 -1 0 1 1 d\nsphere 0 0 0 .9\nend".to_owned(),
        "union\nbox -1 -1 0 0 1 d\nbox .2 -1 0 1 1 d\nend".to_owned(),
        "difference\nbox -1 -1 -1 1 1 max(d, .001)\nbox -2 -2 -2 2 2 0\nsphere 0 0 0 .2\nend".to_owned(),
        "intersection\nbox -1 -1 -1 1 1 1\nplane 0 0 0 0 0 -1\nplane 0 0 max(d, .001) 0 0 1\nend".to_owned(),
    ] {
        for (distance, thickness) in [(100.0, 1e-3), (1e4, 1e-3), (5.0, 1e-6)] {
            let seen = |thickness: f64| {
                format!(
                    "size 40 30\ncamera 0 0 {distance} 0 0 0 0 1 0 {}\nambient 1 0 0\nlet d {thickness}\n{plate}",
                    150.0 / distance
                )
            };
            assert_alike(&seen(thickness), &seen(0.01));
        }
    }
}
