//! Saved sums may be continued or merged only by a program that would have drawn the same samples.

use crate::support::{LINEAR, colours, mean, parse};
use octaray::{Backend, SAMPLE_REVISION, World};

const SCENE: &str = "size 24 16\ncamera .1 3 8 0 0 0 0 1 0 30\nlens .05\nspp 2\nbackground .1 .2 .3
    point 4 6 5 .5 .5 .5\nquadLight -1 4 -1 0 0 2 2 0 0 4 4 4\ndiffuse .6 .6 .6\ntexture diffuse checker .7\nplane 0 -1 0 0 1 0
    texture none\nspecular .3 .3 .3\nshininess 30\nvertexnormal -3 -1 0 -1 0 2\nvertexnormal -1 -1 0 1 0 2
    vertexnormal -2 1 0 0 1 2\ntrinormal 0 1 2\nbrdf ggx\nroughness .3
    difference\nbox 1.5 -1 0 3 .5 1.5\nsphere 2 .5 1.5 .7\nend\nbrdf glass\nroughness 0\nbox -.5 -1 1 .5 0 2
    brdf gltf\nroughness .3\nclearcoat .5 .1\nsheen .3 .3 .3\nsphere -1.5 -.4 2 .6\n";

/// With so few samples, a change to any of them moves these means far more than rounding does.
#[test]
fn the_revision_rises_when_samples_change() {
    let found = ["raytracer", "analyticdirect", "direct", "pathtracer"].map(|integrator| {
        let scene = parse(&format!("{SCENE}integrator {integrator}"));
        let world = World::with_backend(&scene, Backend::default()).unwrap();
        mean(&colours(&world.render(&scene.view, &LINEAR).unwrap().image)).element_sum()
    });
    let (revision, pinned) = (5, [0.794672, 0.323352, 0.507149, 0.606796]);
    assert!(
        SAMPLE_REVISION == revision
            && found.iter().zip(pinned).all(|(found, pinned)| (found - pinned).abs() < 2e-5),
        "raise SAMPLE_REVISION, and pin it here with {found:.6?}"
    );
}
