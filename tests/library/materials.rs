//! The parameters and maps that models bring, against closed forms.

use crate::support::{LINEAR, assert_near, colours, mean, over_unit_square, render, words};
use octaray::glam::{DVec3, dvec3};
use octaray::{Scene, Source};

fn seen(scene: &Scene) -> DVec3 {
    mean(&colours(&render(scene, &LINEAR)))
}

fn square(lines: &str) -> Scene {
    over_unit_square(
        4,
        &format!(
            "ambient 0 0 0\n{lines}\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nvertex 0 1 0\ntextureCoord 0 0
            textureCoord 1 0\ntextureCoord 1 1\ntextureCoord 0 1\ntexturedTri 0 0 1 1 2 2\ntexturedTri 0 0 2 2 3 3"
        ),
    )
}

/// A pattern of one colour.
fn even(colour: DVec3) -> String {
    format!("checker 1 {0} {0}", words(colour))
}

#[test]
fn a_normal_map_tilts_along_u_and_v() {
    let light = dvec3(1.0, -2.0, 3.0).normalize();
    for (normal, strength) in
        [(dvec3(0.6, 0.0, 0.8), 1.0), (dvec3(0.0, 0.6, 0.8), 1.0), (dvec3(0.36, -0.48, 0.8), 0.5)]
    {
        let scene = square(&format!(
            "directional 1 -2 3 1 1 1\ndiffuse 1 1 1\nmap normal strength {strength} {}",
            even(normal * 0.5 + 0.5)
        ));
        let expected = (normal * dvec3(strength, strength, 1.0)).normalize().dot(light);
        assert_near(seen(&scene), DVec3::splat(expected), 1e-4, &normal.to_string());
    }
}

#[test]
fn a_solid_absorbs_by_beers_law_and_a_thin_wall_does_not() {
    for integrator in ["raytracer", "pathtracer"] {
        let through = |lines: &str| {
            seen(&over_unit_square(
                4,
                &format!(
                    "integrator {integrator}\nbackground 1 1 1\nambient 0 0 0\nbrdf glass\nior 1\nabsorption .5 .8 1 0.7
                    {lines}\nbox -1 -1 -1.4 2 2 0"
                ),
            ))
        };
        assert_near(through(""), dvec3(0.25, 0.64, 1.0), 1e-3, integrator);
        assert_near(through("thinwalled on"), DVec3::ONE, 1e-3, integrator);
    }
}

#[test]
fn an_unlit_surface_shows_its_colour_under_any_light() {
    for integrator in ["raytracer", "direct", "pathtracer"] {
        let scene = square(&format!(
            "integrator {integrator}\npoint 0 0 1 9 9 9\nbackground 3 3 3\nunlit on\ndiffuse .2 .4 .6"
        ));
        assert_near(seen(&scene), dvec3(0.2, 0.4, 0.6), 1e-6, integrator);
    }
}

#[test]
fn clear_glass_is_dark_in_the_dark() {
    let scene = square("ambient .2 .2 .2\nbrdf gltf\ndiffuse 1 1 1\nroughness 0\nclearness 1\nthinwalled on");
    assert_near(seen(&scene), DVec3::ZERO, 1e-6, "");
}

#[test]
fn a_map_equals_the_factor_that_it_multiplies() {
    let start = "integrator pathtracer\nspp 4\npoint 1 2 2 3 3 3\nbackground .2 .3 .4\nbrdf gltf\ndiffuse .8 .5 .3\nroughness .2";
    for (slot, whole, halved) in [
        ("metallic", "metallic 1", "metallic .5"),
        ("roughness", "roughness .8", "roughness .2"),
        ("reflectance", "reflectance 1", "reflectance .5"),
        ("specular", "reflectance 1 1 .8 .6", "reflectance 1 .5 .4 .3"),
        ("clearness", "clearness 1", "clearness .5"),
        ("clearcoat", "clearcoat 1 .1", "clearcoat .5 .1"),
        ("clearcoatroughness", "clearcoat 1 .8", "clearcoat 1 .2"),
        ("sheen", "sheen 1 1 .8", "sheen .5 .5 .4"),
        ("sheenroughness", "sheen 1 1 1 .8", "sheen 1 1 1 .2"),
        ("iridescence", "iridescence 1", "iridescence .5"),
        ("thickness", "iridescence 1 1.8 500 100", "iridescence 1 1.8 300"),
    ] {
        let [whole, mapped, halved] =
            [whole, &format!("{whole}\nmap {slot} {}", even(DVec3::splat(0.5))), halved]
                .map(|lines| seen(&square(&format!("{start}\n{lines}"))));
        assert_near(mapped, halved, 1e-4, slot);
        assert!(!whole.abs_diff_eq(halved, 1e-3), "{slot} changes nothing");
    }
}

#[test]
fn a_maps_options_apply_in_order() {
    let colour =
        |options: &str| seen(&square(&format!("ambient 1 1 1\nmap ambient {options} checker 1 1 0 0 0 0 1")));
    assert_near(colour(""), DVec3::X, 1e-5, "plain");
    assert_near(colour("offset 1 0"), DVec3::Z, 1e-5, "offset");
    assert_near(colour("rotate 90"), DVec3::Z, 1e-5, "turned");
    assert_near(colour("scale .5 .5 offset 1 0"), DVec3::Z, 1e-5, "scaled, then offset");
    assert_near(colour("offset 1 0 scale .5 .5"), DVec3::X, 1e-5, "offset, then scaled");
}

#[test]
fn bad_values_are_refused_at_their_line() {
    for line in [
        "opacity 2",
        "clearcoat -1",
        "sheen 1 1",
        "absorption 1 1 1 0",
        "map shine checker",
        "map sheen strength 2 checker",
    ] {
        let error = Source::new("test.txt", format!("size 4 4\ncamera 0 0 1 0 0 0 0 1 0 30\n{line}"))
            .parse()
            .expect_err(line);
        assert!(error.to_string().starts_with("test.txt:3"), "{error}");
    }
}

#[test]
fn the_ray_tracers_pane_neither_makes_nor_loses_light() {
    assert_near(
        seen(&square("background 1 1 1\nbrdf glass\nroughness 0\nthinwalled on")),
        DVec3::ONE,
        1e-4,
        "",
    );
}

#[test]
fn the_ray_tracers_highlight_follows_the_roughness() {
    for brdf in ["metal", "gltf\nmetallic 1"] {
        let lit = |towards| {
            seen(&square(&format!("directional {towards} 1 1 1\ndiffuse 1 1 1\nroughness .1\nbrdf {brdf}"))).x
        };
        assert!(lit("0 0 1") > 0.99 && lit("1 0 1") < 0.01, "{brdf}");
    }
}

#[test]
fn a_turned_normal_map_turns_its_directions_too() {
    // Its u is then the surface's -v.
    let scene = square(&format!(
        "directional 1 -2 3 1 1 1\ndiffuse 1 1 1\nmap normal rotate 90 {}",
        even(dvec3(0.8, 0.5, 0.9))
    ));
    assert_near(
        seen(&scene),
        DVec3::splat(dvec3(0.0, -0.6, 0.8).dot(dvec3(1.0, -2.0, 3.0).normalize())),
        1e-4,
        "",
    );
}

#[test]
fn a_height_map_of_sixteen_bits_has_no_terraces() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ramp.png");
    image::ImageBuffer::from_fn(64, 1, |x, _| image::Luma([x as u16 * 16])).save(&path).unwrap();
    let lines =
        format!("directional 1 0 1 1 1 1\ndiffuse 1 1 1\nmap bump clamp strength 32 \"{}\"", path.display());
    for seen in colours(&render(&square(&lines), &LINEAR)).into_iter().step_by(4) {
        let expected = dvec3(-0.5, 0.0, 1.0).normalize().dot(dvec3(1.0, 0.0, 1.0).normalize());
        assert_near(seen, DVec3::splat(expected), 1e-3, "");
    }
}

#[test]
fn typed_glass_does_not_shine_by_the_default_ambient() {
    assert_near(seen(&over_unit_square(4, "brdf glass\nsphere .5 .5 0 2")), DVec3::ZERO, 1e-6, "");
}

#[test]
fn glass_with_holes_or_bumps_keeps_the_light() {
    for lines in
        ["opacity .5", "opacity 1 .5\nmap opacity checker 6", "map normal checker 16 .8 .5 .9 .2 .5 .9"]
    {
        let scene = over_unit_square(
            16,
            &format!(
                "integrator pathtracer\nspp 64\nmaxdepth -1\nbackground 1 1 1\nbrdf glass\n{lines}\nsphere .5 .5 0 .71"
            ),
        );
        assert_near(seen(&scene), DVec3::splat(0.99), 0.02, lines);
    }
}

#[test]
fn a_layer_that_would_not_show_draws_a_warning() {
    let warnings = |brdf: &str| {
        let text = format!("size 1 1\ncamera 0 0 3 0 0 0 0 1 0 30\nclearcoat 1\nbrdf {brdf}\nsphere 0 0 0 1");
        Source::new("a.txt", text).parse().unwrap().warnings.len()
    };
    assert_eq!([warnings("phong"), warnings("gltf")], [1, 0]);
}
