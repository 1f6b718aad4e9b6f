//! Surfaces that some rays pass through: masks, blends, and the backs of single-sided triangles.

use crate::support::{
    LINEAR, assert_near, centres, colours, differing, mean, over_unit_square, parse, picture, render, worlds,
};
use octaray::glam::DVec3;

const SQUARE: &str = "vertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nvertex 0 1 0
    textureCoord 0 0\ntextureCoord 1 0\ntextureCoord 1 1\ntextureCoord 0 1\n";
const FACES: &str = "texturedTri 0 0 1 1 2 2\ntexturedTri 0 0 2 2 3 3\n";

/// A card with a checker's holes shows in every way as the two squares that are left do.
#[test]
fn a_mask_equals_the_geometry_that_it_stands_for() {
    let masked = format!("{SQUARE}opacity 1 0.5\nmap opacity checker 2\n{FACES}");
    let cut = "vertex 0 0 0\nvertex .5 0 0\nvertex .5 .5 0\nvertex 0 .5 0\nvertex 1 .5 0\nvertex 1 1 0\nvertex .5 1 0
        tri 0 1 2\ntri 0 2 3\ntri 2 4 5\ntri 2 5 6\n";
    for integrator in ["raytracer", "direct", "pathtracer"] {
        for (before, after) in [("", ""), ("object card\n", "end\ninstance card\n")] {
            let scene = |card: &str| {
                parse(&format!(
                    "size 64 64\ncamera 1.3 1.1 3 .5 .5 -.5 0 1 0 40\nintegrator {integrator}\npoint -1 2 4 1 1 1
                    directional 1 .3 2 .5 .5 .5\nquadLight 0 3 2 0 0 1 1 0 0 9 9 9\ndiffuse .5 .5 .5\nmirror .3 .3 .3
                    plane 0 0 -1 0 0 1\ndiffuse .8 .2 .1\n{before}{card}{after}"
                ))
            };
            let (masked, cut) = (scene(&masked), scene(cut));
            for (first, second) in worlds(&masked).zip(worlds(&cut)) {
                let [found, expected] =
                    [first, second].map(|world| colours(&world.render(&cut.view, &LINEAR).unwrap().image));
                assert!(differing(&found, &expected, 2e-3) <= 8, "{integrator}, {before}");
            }
        }
    }
}

#[test]
fn a_blend_lets_its_share_of_sight_and_of_light_through() {
    for integrator in ["raytracer", "pathtracer"] {
        let start = format!("size 16 16\nspp 64\nintegrator {integrator}\nambient 0 0 0\n{SQUARE}");
        let seen = picture(&format!(
            "{start}camera .5 .5 5 .5 .5 0 0 1 0 5\nbackground 1 1 1\nopacity 0.3\n{FACES}"
        ));
        assert_near(mean(&seen), DVec3::splat(0.7), 0.015, integrator);
        let floor = |card: &str| {
            mean(&picture(&format!(
                "{start}camera 3 .5 -.1 .5 .5 -1 0 0 1 2\ndirectional 0 0 1 1 1 1\nopacity 0.3\n{card}opacity 1
                diffuse 1 1 1\nplane 0 0 -1 0 0 1"
            )))
        };
        assert_near(floor(FACES), floor("") * 0.7, 0.015, integrator);
    }
}

#[test]
fn only_the_camera_sees_through_a_single_sided_back() {
    let picture = |lines: &str| {
        let scene =
            over_unit_square(4, &format!("background 0 0 1\nambient 1 0 0\n{SQUARE}singlesided on\n{lines}"));
        mean(&colours(&render(&scene, &LINEAR)))
    };
    assert_near(picture(FACES), DVec3::X, 1e-6, "the front");
    assert_near(picture("tri 0 2 1\ntri 0 3 2"), DVec3::Z, 1e-6, "the back");
    let floor =
        "singlesided off\ndirectional 0 0 1 1 1 1\nambient 0 .25 0\ndiffuse 1 1 1\nplane 0 0 -1 0 0 1";
    assert_near(picture(&format!("tri 0 2 1\ntri 0 3 2\n{floor}")), DVec3::Y * 0.25, 1e-6, "its shadow");
}

#[test]
fn a_glow_map_shows_where_it_is_painted() {
    let scene = over_unit_square(
        8,
        &format!("ambient 0 0 0\nemission 2 2 2\nmap emission checker 2\n{SQUARE}{FACES}"),
    );
    for (seen, at) in colours(&render(&scene, &LINEAR)).into_iter().zip(centres(8)) {
        assert_near(seen, DVec3::splat(if (at.x < 0.5) == (at.y < 0.5) { 2.0 } else { 0.0 }), 1e-5, "");
    }
}

#[test]
fn a_glow_map_and_a_glowing_mask_light_as_their_bright_parts_do() {
    let floor = |sampling: &str, lamp: &str| {
        mean(&picture(&format!(
            "size 16 16\nspp 512\nintegrator pathtracer\nmaxdepth 1\nnexteventestimation {sampling}
            camera 3 .2 .6 .2 .2 .7 0 0 1 1\n{SQUARE}emission 1 1 1\n{lamp}\ntexture none\nopacity 1\nemission 0 0 0
            diffuse 1 1 1\nplane 0 0 .7 0 0 -1"
        )))
    };
    let parts = "vertex .5 0 0\nvertex .5 .5 0\nvertex 0 .5 0\nvertex 1 .5 0\nvertex .5 1 0
        tri 0 4 5\ntri 0 5 6\ntri 5 7 2\ntri 5 2 8";
    let expected = floor("mis", parts);
    assert!(expected.x > 0.1);
    for lamp in ["map emission checker 2", "opacity 1 0.5\nmap opacity checker 2"] {
        for sampling in ["on", "off", "mis"] {
            assert_near(
                floor(sampling, &format!("{lamp}\n{FACES}")),
                expected,
                0.004,
                &format!("{lamp}, {sampling}"),
            );
        }
    }
}

#[test]
fn the_ray_tracer_blends_even_opacity_exactly_and_at_any_depth() {
    let layers = format!("repeat 8\n{FACES}translate 0 0 -.1\ntri 0 2 1\ntranslate 0 0 -.1\nend");
    let scene = over_unit_square(
        8,
        &format!("background 0 0 1\nambient 1 0 0\nopacity .25\nsinglesided on\n{SQUARE}{layers}"),
    );
    let left = 0.75f64.powi(8);
    for seen in colours(&render(&scene, &LINEAR)) {
        assert_near(seen, DVec3::new(1.0 - left, 0.0, left), 1e-4, "eight fronts, and no backs");
    }
}

#[test]
fn each_wall_of_a_solid_stops_its_own_share() {
    for solid in ["sphere .5 .5 0 2", "box -1 -1 -1 2 2 1", "cylinder .5 .5 -1 .5 .5 1 2"] {
        let scene = over_unit_square(
            16,
            &format!("integrator pathtracer\nspp 64\nbackground 1 1 1\nopacity .5\n{solid}"),
        );
        assert_near(mean(&colours(&render(&scene, &LINEAR))), DVec3::splat(0.25), 0.015, solid);
    }
}

#[test]
fn a_decal_is_blended_over_the_wall_that_it_lies_on() {
    for (integrator, tolerance) in [("pathtracer\nspp 64", 0.015), ("raytracer", 1e-4)] {
        for decal in ["opacity .5", "map opacity checker 1 .5 .5 .5 .5 .5 .5"] {
            let lines = format!(
                "integrator {integrator}\n{SQUARE}ambient 0 0 0\nemission 1 0 0\n{decal}\n{FACES}emission 0 1 0\nopacity 1\ntexture none\n{FACES}"
            );
            let seen = mean(&colours(&render(&over_unit_square(16, &lines), &LINEAR)));
            assert_near(seen, DVec3::new(0.5, 0.5, 0.0), tolerance, &format!("{integrator}, {decal}"));
        }
    }
}

#[test]
fn the_ray_tracer_blends_a_map_exactly_at_any_shading_and_into_alpha() {
    let card =
        format!("background 0 0 1\nambient 1 0 0\n{SQUARE}map opacity checker 2 .25 .25 .25 0 0 0\n{FACES}");
    for (more, behind) in [("", 1.0), ("shading flat", 1.0), ("", 0.0)] {
        let mut scene = over_unit_square(8, &format!("{card}{more}"));
        scene.view.transparent = behind == 0.0;
        let image = render(&scene, &LINEAR);
        for (pixel, at) in image.to_floats().chunks(image.channels()).zip(centres(8)) {
            let share = if (at.x < 0.5) == (at.y < 0.5) { 0.25 } else { 0.0 };
            let expected = [share, 0.0, behind * (1.0 - share), share];
            assert!(
                pixel.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4),
                "{more}: {pixel:?}"
            );
        }
    }
}

#[test]
fn a_repainted_instance_has_the_holes_of_its_paint() {
    let (holed, whole) =
        ("opacity 1 .5\nmap opacity checker 2\n", "opacity 1\nmap opacity none\nmap specular checker\n");
    for integrator in ["raytracer", "pathtracer"] {
        let seen = |lines: String| {
            colours(&render(
                &over_unit_square(8, &format!("integrator {integrator}\nbackground 1 1 1\n{SQUARE}{lines}")),
                &LINEAR,
            ))
        };
        for (own, paint) in [(holed, whole), (whole, holed)] {
            let repainted = seen(format!("{own}object card\n{FACES}end\n{paint}instance card repaint"));
            assert_eq!(
                differing(&repainted, &seen(format!("{paint}{FACES}")), 1e-4),
                0,
                "{integrator}, {paint}"
            );
        }
    }
}

#[test]
fn a_models_decal_shows_though_its_wall_comes_first() {
    let folder = tempfile::tempdir().unwrap();
    let square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nusemtl wall\nf 1 2 3 4\nusemtl decal\nf 1 2 3 4";
    std::fs::write(folder.path().join("a.obj"), format!("mtllib a.mtl\n{square}")).unwrap();
    std::fs::write(
        folder.path().join("a.mtl"),
        "newmtl wall\nKd 0 0 0\nKe 0 1 0\nnewmtl decal\nKd 0 0 0\nKe 1 0 0\nd .5",
    )
    .unwrap();
    let scene = over_unit_square(8, &format!("mesh {}", folder.path().join("a.obj").display()));
    assert_near(mean(&colours(&render(&scene, &LINEAR))), DVec3::new(0.5, 0.5, 0.0), 1e-4, "");
}
