//! Every mesh format gives the shape that was written into it.

use crate::oracle::{Crossing, Shape, assert_traces_like, brute_force};
use crate::specimens;
use crate::support::rays;
use fastrand::Rng;
use octaray::Source;
use octaray::glam::{DVec3, dvec3};

#[test]
fn every_format_gives_the_same_square() {
    let (folder, far) = (specimens::folder(), dvec3(1.0, 1.0, 0.0));
    let square =
        [Shape::Triangle([DVec3::ZERO, DVec3::X, far]), Shape::Triangle([DVec3::ZERO, far, DVec3::Y])];
    for (name, _) in specimens::meshes() {
        // An instance counts as one primitive, so either way of halving the square is right.
        let text = format!("size 1 1\ncamera 0 0 5 0 0 0 0 1 0 45\nobject a\nmesh {name}\nend\ninstance a");
        let parsed = Source::new(folder.path().join("scene.txt"), text).parse().unwrap();
        assert_eq!((parsed.scene.primitive_count(), parsed.warnings), (2, vec![]), "{name}");
        let oracle = |origin, way| Some(Crossing { primitive: 0, ..brute_force(&square, origin, way)? });
        assert_traces_like(&parsed.scene, &rays(&mut Rng::with_seed(1), 8, 1.0), oracle, name);
    }
}

#[test]
fn a_mesh_that_is_cut_short_is_refused_by_name() {
    let folder = specimens::folder();
    for (name, bytes) in specimens::meshes() {
        for length in [0, bytes.len() / 3, bytes.len() - 20] {
            let error = Source::new(folder.path().join(name), &bytes[..length]).parse().expect_err(name);
            assert!(error.to_string().contains(name), "{error}");
        }
    }
}
