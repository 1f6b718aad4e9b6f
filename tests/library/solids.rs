//! Exact shapes, against their closed forms.

use crate::oracle::{Shape, assert_traces_like, brute_force, scene_of};
use crate::support::{parse, rays, transform};
use fastrand::Rng;
use octaray::Solid;
use octaray::glam::{DAffine3, DQuat, DVec3, dvec3};
use std::f64::consts::FRAC_PI_2;

const SOLIDS: [Solid; 6] =
    [Solid::Sphere, Solid::Plane, Solid::Disk, Solid::Box, Solid::Cylinder, Solid::Cone];

#[test]
fn each_solid_matches_its_closed_form_under_any_transform() {
    let random = &mut Rng::with_seed(1);
    for (solid, round) in SOLIDS.into_iter().flat_map(|solid| (0..6).map(move |round| (solid, round))) {
        let shapes =
            [Shape::Solid(solid, if round == 0 { DAffine3::IDENTITY } else { transform(random, 0.5) })];
        let oracle = |origin, direction| brute_force(&shapes, origin, direction);
        assert_traces_like(&scene_of(&shapes), &rays(random, 24, 1.5), oracle, &format!("{shapes:?}"));
    }
}

#[test]
fn a_crowd_of_solids_matches_brute_force() {
    let random = &mut Rng::with_seed(2);
    let shapes: Vec<_> =
        (0..90).map(|index| Shape::Solid(SOLIDS[index % SOLIDS.len()], transform(random, 5.0))).collect();
    let oracle = |origin, direction| brute_force(&shapes, origin, direction);
    assert_traces_like(&scene_of(&shapes), &rays(random, 32, 5.0), oracle, "a crowd");
}

#[test]
fn commands_put_solids_where_their_numbers_say() {
    let (upright, level) = (DQuat::from_rotation_x(-FRAC_PI_2), DQuat::IDENTITY);
    let cases = [
        ("plane 0 0.5 0  0 3 0", Solid::Plane, DVec3::ONE, upright),
        ("disk 0 0.5 0  0 3 0  2", Solid::Disk, DVec3::splat(2.0), upright),
        ("box 1 -1 2  -1 2 -2", Solid::Box, dvec3(1.0, 1.5, 2.0), level),
        ("cylinder 0 -1 0  0 2 0  0.5", Solid::Cylinder, dvec3(0.5, 0.5, 1.5), upright),
        ("cone 0 -1 0  0 2 0  0.5", Solid::Cone, dvec3(0.5, 0.5, 1.5), upright),
        ("sphere 0 0.5 0  -2", Solid::Sphere, DVec3::splat(2.0), level),
    ];
    let outer = DAffine3::from_translation(DVec3::X * 0.25)
        * DAffine3::from_axis_angle(dvec3(1.0, 2.0, 3.0).normalize(), 40f64.to_radians())
        * DAffine3::from_scale(dvec3(-1.0, 0.5, 1.25));
    for (line, solid, scale, turn) in cases {
        let scene = parse(&format!(
            "size 1 1\ncamera 0 0 5 0 0 0 0 1 0 45\ntranslate 0.25 0 0\nrotate 1 2 3 40\nscale -1 0.5 1.25\n{line}"
        ));
        let shapes = [Shape::Solid(
            solid,
            outer * DAffine3::from_scale_rotation_translation(scale, turn, DVec3::Y * 0.5),
        )];
        let oracle = |origin, direction| brute_force(&shapes, origin, direction);
        assert_traces_like(&scene, &rays(&mut Rng::with_seed(3), 12, 2.0), oracle, line);
    }
}
