//! The physical integrators, against scenes of known radiance.

use crate::support::{assert_near, mean, picture};
use octaray::glam::{DVec3, dvec3};
use std::f64::consts::{PI, TAU};

const FURNACE: &str = "integrator pathtracer\nmaxdepth -1\nbackground 1 1 1\nsize 8 8\nspp 512\n";

/// The mean radiance of a ball that fills the picture, under an even white sky.
fn furnace(material: &str) -> DVec3 {
    let view = "camera 0 0 5 0 0 0 0 1 0 45\nprojection orthographic 1.4";
    let seen = picture(&format!("{FURNACE}{view}\n{material}\nsphere 0 0 0 1"));
    assert!(seen.iter().all(|colour| colour.is_finite() && colour.min_element() >= 0.0), "{material}");
    mean(&seen)
}

#[test]
fn materials_that_absorb_nothing_vanish_in_a_furnace() {
    for material in [
        "diffuse 1 1 1",
        "mirror 1 1 1",
        "diffuse 0.3 0.5 0.9\nmirror 0.7 0.5 0.1",
        "brdf metal\nspecular 1 1 1",
        "brdf gltf\ndiffuse 1 1 1\nmetallic 1\nroughness 0",
        "brdf glass",
        "brdf glass\nior 2.4",
        "transmission 1 1 1",
        "diffuse 1 1 1\nsphere 0.7 0 1 0.5\nsphere -0.3 0 1.2 0.5",
    ] {
        assert_near(furnace(material), DVec3::ONE, 0.01, material);
    }
}

#[test]
fn rough_glass_neither_makes_nor_loses_light() {
    for alpha in [0.02, 0.2, 0.6, 1.0] {
        assert_near(furnace(&format!("brdf glass\nroughness {alpha}")), DVec3::ONE, 0.02, &alpha.to_string());
    }
}

#[test]
fn every_white_material_returns_all_light_at_every_roughness_and_angle() {
    for material in [
        "brdf metal",
        "brdf gltf",
        "brdf gltf\nmetallic 0.5",
        "brdf gltf\nmetallic 1",
        "brdf gltf\nior 2.4",
        "brdf gltf\nreflectance 0.5 1 0.2 0.1",
        "brdf gltf\nclearcoat 1",
        "brdf gltf\nmetallic 1\nclearcoat 1 0.3",
        "brdf gltf\nsheen 1 1 1 0.1",
        "brdf gltf\nsheen 1 1 1 0.8\nclearcoat 0.5 0.05",
        "brdf gltf\nmetallic 1\nanisotropy 0.9 30",
        "brdf gltf\nanisotropy 0.6",
        "brdf gltf\niridescence 1",
        "brdf gltf\nclearness 0.7\nthinwalled on",
        "brdf glass\nthinwalled on",
    ] {
        for (alpha, cosine) in [0.0, 0.01, 0.1, 0.4, 1.0]
            .into_iter()
            .flat_map(|alpha| [1.0, 0.5, 0.15, 0.03f64].map(|cosine| (alpha, cosine)))
        {
            let seen = mean(&picture(&format!(
                "{FURNACE}camera {} 0 {cosine} 0 0 0 0 1 0 0.01\ndiffuse 1 1 1\nroughness {alpha}\n{material}\nplane 0 0 0 0 0 1",
                (1.0 - cosine * cosine).sqrt()
            )));
            let is_conserved = seen.max_element() > 0.97 && seen.max_element() < 1.01;
            assert!(is_conserved, "{material}, alpha {alpha}, cosine {cosine}: {seen}");
        }
    }
}

fn ggx(view: DVec3, light: DVec3, alpha: f64, specular: f64) -> f64 {
    let (half, tangent_squared) = ((view + light).normalize(), |way: DVec3| way.z.powi(-2) - 1.0);
    let facets = alpha * alpha / (PI * half.z.powi(4) * (alpha * alpha + tangent_squared(half)).powi(2));
    let unmasked = |way| 2.0 / (1.0 + (1.0 + alpha * alpha * tangent_squared(way)).sqrt());
    let fresnel = specular + (1.0 - specular) * (1.0 - light.dot(half)).powi(5);
    fresnel * unmasked(view) * unmasked(light) * facets / (4.0 * view.z * light.z)
}

#[test]
fn glossy_materials_reflect_the_integral_of_their_formula() {
    type Formula = fn(DVec3, DVec3) -> f64;
    let materials: [(&str, Formula); 3] = [
        ("diffuse 0.3 0.3 0.3\nspecular 0.6 0.6 0.6\nshininess 20", |view, light| {
            0.3 / PI + 0.6 * 22.0 / TAU * (-view).reflect(DVec3::Z).dot(light).max(0.0).powi(20)
        }),
        ("brdf ggx\ndiffuse 0.3 0.3 0.3\nspecular 0.2 0.2 0.2\nroughness 0.25", |view, light| {
            0.3 / PI + ggx(view, light, 0.25, 0.2)
        }),
        ("brdf ggx\nspecular 1 1 1", |view, light| ggx(view, light, 1.0, 1.0)),
    ];
    for ((material, formula), angle) in materials.into_iter().flat_map(|each| [(each, 0.2), (each, 1.2)]) {
        let view = dvec3(f64::sin(angle), 0.0, f64::cos(angle));
        let cell = |index: u32| {
            let (z, turn) = ((f64::from(index / 200) + 0.5) / 400.0, f64::from(index % 200) / 200.0 * TAU);
            let radius = (1.0 - z * z).sqrt();
            formula(view, dvec3(radius * turn.cos(), radius * turn.sin(), z)) * z * TAU / 80_000.0
        };
        let expected = DVec3::splat((0..80_000).map(cell).sum());
        for sampling in ["hemisphere", "cosine", "brdf"] {
            let seen = picture(&format!(
                "{FURNACE}importancesampling {sampling}\ncamera {} 0 {} 0 0 0 0 1 0 0.01\n{material}
                plane 0 0 0 0 0 1",
                view.x, view.z
            ));
            assert_near(mean(&seen), expected, 0.01, &format!("{material}, {sampling}, angle {angle}"));
        }
    }
}

#[test]
fn a_glowing_room_sums_a_geometric_series() {
    let rooms =
        ["sphere 0 0 0 1", "box -1 -1 -1 1 2 1", "scale 1 2 1\nsphere 0 0 0 1", "cone 0 -1 0 0 2 0 2"];
    for (room, (depth, expected)) in
        rooms.into_iter().flat_map(|room| [(room, (1, 1.5)), (room, (3, 1.875)), (room, (-1, 2.0))])
    {
        let seen = picture(&format!(
            "integrator pathtracer\nmaxdepth {depth}\nsize 8 8\nspp 128\ncamera 0 0 0.2 0 0 -1 0 1 0 90
            twosided on\nemission 1 1 1\ndiffuse 0.5 0.5 0.5\n{room}"
        ));
        assert_near(mean(&seen), DVec3::splat(expected), 0.02, &format!("{room}, maxdepth {depth}"));
    }
}

/// The radiance of a white floor at the origin.
fn floor_under(integrator: &str, lights: &str) -> DVec3 {
    mean(&picture(&format!(
        "integrator {integrator}\nsize 4 4\nspp 512\ncamera 0.3 0 0.3 0 0 0 0 0 1 0.01\nambient 0 0 0
        diffuse 1 1 1\nplane 0 0 0 0 0 1\ndiffuse 0 0 0\n{lights}"
    )))
}

#[test]
fn lights_give_the_irradiance_of_their_closed_forms() {
    // The form factor of a square of side 2, one unit above the point.
    let square = 4.0 / PI * 0.5f64.sqrt() * 0.5f64.sqrt().atan();
    for integrator in ["raytracer", "analyticdirect", "direct", "pathtracer"] {
        for (lights, expected) in [
            ("quadLight -1 -1 1 2 0 0 0 2 0 1 1 1", square),
            ("quadLight -1 -1 1 0 2 0 2 0 0 1 1 1", 0.0),
            ("attenuation 0 0 1\npoint 0 3 4 25 25 25", 0.8),
            ("spot 0 3 4 0 0 0 1 1 1 10 20\nspot 0 3 4 0 3 0 1 1 1 10 20", 0.8),
            ("directional 0 4 3 1 1 1", 0.6),
            ("repeat 100 i\npoint (3 * cos(i)) (3 * sin(i)) 4 (i / 4950) (i / 4950) (i / 4950)\nend", 0.8),
        ] {
            assert_near(
                floor_under(integrator, lights),
                DVec3::splat(expected),
                0.005,
                &format!("{integrator}, {lights}"),
            );
        }
    }
    for (shape, expected) in
        [("sphere 0 0 2 1", 0.25), ("disk 0 0 1 0 0 -1 1", 0.5), ("box -1 -1 1 1 1 2", square)]
    {
        let found = floor_under("pathtracer", &format!("emission 1 1 1\n{shape}"));
        assert_near(found, DVec3::splat(expected), 0.005, shape);
    }
}

#[test]
fn every_sampling_strategy_converges_to_one_picture() {
    let quarters = |settings: &str| {
        let seen = picture(&format!(
            "integrator pathtracer\nmaxdepth 4\nsize 8 8\nspp 8192\ncamera 0 1.5 4 0 0.3 0 0 1 0 35\n{settings}
            background 0.1 0.1 0.2\nquadLight -1.5 2.5 -1.5 0 0 3 3 0 0 1.5 1.5 1.5
            diffuse 0.6 0.5 0.3\nplane 0 0 0 0 1 0\nspecular 0.3 0.3 0.3\nshininess 8\nbox -2 0 -2 2 2 -1.5
            brdf ggx\nroughness 0.4\nsphere -0.6 0.5 0 0.5\nbrdf glass\nroughness 0.3\nsphere 0.6 0.51 0.3 0.5
            brdf phong\nemission 1 0.5 0.2\nsphere 1.6 0.7 -0.7 0.6"
        ));
        seen.chunks(16).map(mean).collect::<Vec<_>>()
    };
    let reference = quarters("");
    for lights in ["off", "on", "mis"] {
        for (bounces, roulette) in [("hemisphere", "off"), ("cosine", "on"), ("brdf", "on"), ("brdf", "off")]
        {
            let settings = format!(
                "nexteventestimation {lights}\nimportancesampling {bounces}\nrussianroulette {roulette}"
            );
            for (found, &expected) in quarters(&settings).into_iter().zip(&reference) {
                assert_near(found / expected, DVec3::ONE, 0.03, &settings);
            }
        }
    }
}

#[test]
fn floats_keep_faint_light() {
    let start = "size 1 1\ncamera 0 1 0 0 0 0 0 0 1 1\nambient 0 0 0\n";
    for height in [150.0, 1e5] {
        let seen = picture(&format!(
            "{start}attenuation 0 0 1\npoint 0 {height} 0 1 1 1\ndiffuse 1 1 1\nplane 0 0 0 0 1 0"
        ));
        assert_near(seen[0] * height * height, DVec3::ONE, 1e-4, "a far lamp");
    }
    for surface in ["specular 1e-6 1e-6 1e-6", "mirror 1e-6 1e-6 1e-6\ntransmission 1 1 1\nior 1"] {
        let seen = picture(&format!(
            "{start}emission 1 1 1\nsphere 0 3 0 1\nemission 0 0 0\n{surface}\nplane 0 0 0 0 1 0"
        ));
        assert_near(seen[0] * 1e6, DVec3::ONE, 1e-4, surface);
    }
}

#[test]
fn a_plain_background_lights_the_direct_integrator() {
    // Seen from the floor, a ball that subtends 30 degrees hides a quarter of the sky's light.
    let seen = picture(
        "size 1 1\ncamera 5 1 0 0 0 0 0 1 0 .01\nintegrator direct\nlightsamples 1024\nbackground .2 .4 .8
        sphere 0 2 0 1\ndiffuse .5 .5 .5\nplane 0 0 0 0 1 0",
    );
    assert_near(seen[0], DVec3::new(0.2, 0.4, 0.8) * 0.5 * 0.75, 1e-3, "the floor");
}

#[test]
fn the_closed_form_holds_for_any_number_of_lights() {
    let lit_by = |count: u32| {
        picture(&format!(
            "size 12 8\nintegrator analyticdirect\ncamera 0 2 6 0 0 0 0 1 0 30\nrepeat {count} i
            quadLight (2 * i / {count} - 1) 4 -1 0 0 2 (2 / {count}) 0 0 10 10 10\nend\ndiffuse .7 .7 .7\nplane 0 0 0 0 1 0\ndisk 0 1 0 0 1 0 .6"
        ))
    };
    for (found, expected) in lit_by(200).into_iter().zip(lit_by(1)) {
        assert_near(found, expected, 2e-3, "a light in strips");
    }
}
