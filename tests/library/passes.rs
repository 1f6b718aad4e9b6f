//! Each pass's values, and a film's channels, against closed forms.

use crate::support::{LINEAR, assert_near, centres, colours, mean, over_unit_square, worlds};
use octaray::glam::{DVec2, DVec3, dvec3};
use octaray::{Channels, Exposure, Pass, Scene, Share, View, World};

const SIDE: usize = 24;
/// A ball before a wall that covers the left half.
const BALL: &str =
    "diffuse .2 .4 .6\nsphere .5 .5 1 .3\ndiffuse .9 .8 .1\nbox -1 -1 -1 .5 2 0\npoint 2 2 6 1 1 1\n";

fn pass(world: &World, scene: &Scene, pass: Pass) -> Vec<DVec3> {
    colours(&world.render(&View { pass, ..scene.view.clone() }, &LINEAR).unwrap().image)
}

fn exposed(scene: &Scene, channels: &Channels) -> Exposure {
    let mut exposure = Exposure::with_channels(&scene.view, None, Share::WHOLE, channels).unwrap();
    exposure.complete(&World::new(scene).unwrap(), None).unwrap();
    exposure
}

#[test]
fn depth_normal_albedo_and_id_are_those_of_the_first_hit() {
    let scene = over_unit_square(SIDE, BALL);
    for world in worlds(&scene) {
        let found =
            [Pass::Depth, Pass::Normal, Pass::Albedo, Pass::ObjectId].map(|each| pass(&world, &scene, each));
        for (pixel, point) in centres(SIDE).enumerate() {
            let height = (0.09 - point.distance_squared(DVec2::splat(0.5))).sqrt();
            let (depth, normal, albedo, id) = match () {
                () if height > 0.0 => {
                    (4.0 - height, (point - 0.5).extend(height) / 0.3, dvec3(0.2, 0.4, 0.6), 1.0)
                }
                () if point.x < 0.5 => (5.0, DVec3::Z, dvec3(0.9, 0.8, 0.1), 2.0),
                () => (0.0, DVec3::ZERO, DVec3::ZERO, 0.0),
            };
            for (found, expected) in found.iter().zip([DVec3::splat(depth), normal, albedo, DVec3::splat(id)])
            {
                assert_near(found[pixel], expected, 1e-3, &format!("at {point}"));
            }
        }
    }
}

#[test]
fn cost_grows_with_the_depth_of_the_tree_and_not_with_its_size() {
    let cost = |side: u32| {
        let grid =
            format!("repeat {side} x\nrepeat {side} y\nsphere (x/{side}) (y/{side}) 0 (.5/{side})\nend\nend");
        let scene = over_unit_square(SIDE, &grid);
        let costs = pass(&World::new(&scene).unwrap(), &scene, Pass::Cost);
        assert!(costs.iter().all(|cost| cost.x.fract() == 0.0 && cost.x == cost.z));
        mean(&costs).x
    };
    let (few, many) = (cost(8), cost(128));
    assert!(1.0 < few && few < many && many < 5.0 * few, "{few} and {many}");
}

#[test]
fn smooth_normals_are_interpolated_and_carried_by_the_inverse_transpose() {
    let normals = [dvec3(-1.0, -1.0, 2.0), dvec3(2.0, 0.0, 1.0), dvec3(0.0, 3.0, 4.0)].map(DVec3::normalize);
    let corners = ["0 0 0", "1 0 0", "0 1 0"].iter().zip(normals);
    let vertices: String = corners
        .map(|(at, normal)| format!("vertexnormal {at} {}\n", crate::support::words(normal)))
        .collect();
    for scale in [dvec3(2.0, 2.0, 2.0), dvec3(2.0, 4.0, 0.5)] {
        let placed = format!("scale {}\n", crate::support::words(scale));
        // Normals are blended in the space that their mesh is stored in, which an instance does not change.
        let carry = |normal: DVec3| (normal / scale).normalize();
        let cases = [
            (format!("{placed}trinormal 0 1 2"), normals.map(carry)),
            (
                format!("object a\ntrinormal 0 1 2\nend\n{placed}instance a"),
                normals.map(|normal| normal / scale),
            ),
        ];
        for (lines, normals) in cases {
            let scene = over_unit_square(SIDE, &format!("{vertices}{lines}"));
            for world in worlds(&scene) {
                for (found, point) in pass(&world, &scene, Pass::Normal).into_iter().zip(centres(SIDE)) {
                    let weights = point / scale.truncate();
                    let blend = normals[0] * (1.0 - weights.x - weights.y)
                        + normals[1] * weights.x
                        + normals[2] * weights.y;
                    assert_near(found, blend.normalize(), 1e-3, &format!("{lines} at {point}"));
                }
            }
        }
    }
}

#[test]
fn a_films_channels_equal_the_passes_rendered_one_by_one() {
    for integrator in ["raytracer", "direct", "pathtracer"] {
        let scene =
            over_unit_square(SIDE, &format!("specular .3 .3 .3\n{BALL}spp 9\nintegrator {integrator}"));
        let aovs = vec![Pass::Normal, Pass::Albedo];
        let (exposure, world) =
            (exposed(&scene, &Channels { aovs, variance: true }), World::new(&scene).unwrap());
        assert_eq!(colours(&exposure.film().mean(Pass::Colour).unwrap()), pass(&world, &scene, Pass::Colour));
        for aov in [Pass::Normal, Pass::Albedo] {
            let (found, alone) = (colours(&exposure.film().mean(aov).unwrap()), pass(&world, &scene, aov));
            // Integrators spread their samples differently, which shows only at edges.
            assert_near(mean(&found), mean(&alone), 5e-3, &format!("{aov} under {integrator}"));
            assert_near(found[SIDE * 2 + 2], alone[SIDE * 2 + 2], 1e-5, "on the wall");
        }
        assert!(exposure.film().mean(Pass::Depth).is_none());
    }
}

#[test]
fn depth_and_id_channels_are_never_blended() {
    let scene = over_unit_square(SIDE, &format!("{BALL}spp 16\nintegrator pathtracer"));
    let exposure = exposed(&scene, &Channels { aovs: vec![Pass::Depth, Pass::ObjectId], variance: true });
    let [depths, ids] = [Pass::Depth, Pass::ObjectId].map(|aov| colours(&exposure.film().mean(aov).unwrap()));
    for (depth, id) in depths.iter().zip(&ids) {
        let expected = [(0.0, 0.0..=0.0), (1.0, 3.699..=4.0), (2.0, 4.999..=5.001)];
        assert!(
            expected.iter().any(|(number, range)| id.x == *number && range.contains(&depth.x)),
            "{id} at {depth}"
        );
    }
    assert!(ids.contains(&DVec3::ONE));
}

/// A sample is either 2 or 0, so with a share p of hits, the mean of n independent ones has the variance 4p(1 - p) / n.
#[test]
fn the_variance_of_independent_samples_is_that_of_a_coin() {
    for integrator in ["raytracer", "pathtracer"] {
        // Stripes far finer than a pixel, half of which glow.
        let scene = over_unit_square(
            SIDE,
            &format!(
                "ambient 0 0 0\nemission 2 2 2\nmap emission checker 997\nplane 0 0 0 0 0 1\nspp 100\nsampler random\nintegrator {integrator}"
            ),
        );
        let exposure = exposed(&scene, &Channels { variance: true, ..Channels::default() });
        assert_near(
            mean(&colours(&exposure.film().variance().unwrap())),
            DVec3::splat(0.01),
            0.001,
            integrator,
        );
    }
}
