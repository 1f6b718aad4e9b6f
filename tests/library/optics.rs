//! Glass, soft shadows and lenses, against geometry done by hand.

use crate::support::{assert_near, differing, mean, picture};
use octaray::glam::{DVec3, dvec3};
use std::f64::consts::PI;

/// Fresnel's equations in their trigonometric form.
fn reflectance(outer: f64, inner: f64) -> f64 {
    let (less, more) = (outer - inner, outer + inner);
    ((less.sin() / more.sin()).powi(2) + (less.tan() / more.tan()).powi(2)) / 2.0
}

/// One ray, which meets z = 0 at the origin at this angle from the normal.
fn probe(angle: f64) -> String {
    format!("size 1 1\ncamera {} 0 {} 0 0 0 0 1 0 1\nambient 0 0 0\n", -angle.sin(), angle.cos())
}

#[test]
fn a_ray_bends_by_snells_law_and_dims_by_fresnels() {
    for (degrees, index) in [(10.0, 1.5), (45.0, 1.33), (60.0, 2.4), (80.0, 1.5)] {
        let outer = f64::to_radians(degrees);
        let inner = (outer.sin() / index).asin();
        // The target is a thousandth of a radian wide.
        let seen = picture(&format!(
            "{}emission 1 1 1\nsphere {} 0 -1 0.001\nemission 0 0 0
            transmission 1 1 1\nior {index}\nbox -9 -9 -2 9 9 0",
            probe(outer),
            inner.tan()
        ));
        assert_near(
            seen[0],
            DVec3::splat(1.0 - reflectance(outer, inner)),
            1e-3,
            &format!("{degrees} degrees"),
        );
    }
}

#[test]
fn glass_inside_glass_bends_by_the_ratio_of_their_indices() {
    let air = 50f64.to_radians();
    let [water, gem] = [1.33, 2.0].map(|index| (air.sin() / index).asin());
    let seen = picture(&format!(
        "{}emission 1 1 1\nsphere {} 0 -2 0.002\nemission 0 0 0\ntransmission 1 1 1
        ior 1.33\nbox -9 -9 -4 9 9 0\nior 2\nbox -8 -8 -3 8 8 -1",
        probe(air),
        water.tan() + gem.tan()
    ));
    let expected = (1.0 - reflectance(air, water)) * (1.0 - reflectance(water, gem));
    assert_near(seen[0], DVec3::splat(expected), 1e-3, "two interfaces");
}

#[test]
fn past_the_critical_angle_everything_is_reflected() {
    for degrees in [40.0, 43.0] {
        let inner = f64::to_radians(degrees);
        let seen = picture(&format!(
            "{}emission 1 1 1\nsphere {} 0 1 0.001\nemission 0 0 0\ntransmission 1 1 1\nbox -9 -9 0 9 9 2",
            probe(inner),
            inner.tan()
        ));
        let expected = if degrees > 41.82 { 1.0 } else { reflectance(inner, (inner.sin() * 1.5).asin()) };
        assert_near(seen[0], DVec3::splat(expected), 1e-3, &format!("{degrees} degrees"));
    }
}

#[test]
fn a_glass_ball_of_index_one_is_invisible() {
    let classic = "point 1 5 2 1 1 1\ndiffuse 0.5 0.5 0.5";
    for setting in [classic, "integrator pathtracer"] {
        let scene = format!(
            "size 48 48\ncamera 0.1 2 5 0 0 0 0 1 0 40\nbackground 0.2 0.3 0.4\n{setting}
            texture checker 0.9\nplane 0 -1.2 0 0 1 0\ntexture none\nemission 0 0 0\nambient 0 0 0\ndiffuse 0 0 0\n"
        );
        // The path tracer shows ambient light only to the camera, so its floor is a lamp.
        let scene =
            if setting == classic { scene } else { scene.replace("texture checker 0.9", "emission 1 0.5 0") };
        let with_ball = picture(&format!("{scene}brdf glass\nior 1\nsphere 0 0 0 1"));
        assert_eq!(differing(&with_ball, &picture(&scene), 2e-3), 0, "{setting}");
    }
}

#[test]
fn a_shadow_behind_glass_takes_its_tint() {
    let seen = picture(&format!(
        "{}directional 0 0 1 1 1 1\ndiffuse 1 1 1\nplane 0 0 0 0 0 1
        diffuse 0 0 0\ntransmission 0.9 0.5 0.1\nior 1\ndisk 0 0 3 0 0 1 1",
        probe(0.5)
    ));
    assert_near(seen[0], dvec3(0.9, 0.5, 0.1), 1e-4, "one pane");
}

#[test]
fn a_penumbra_is_as_wide_as_similar_triangles_say() {
    // A light 2 wide at height 100 and an edge at height 20 give a penumbra 0.5 wide.
    for integrator in ["raytracer", "direct", "pathtracer"] {
        let scene = format!(
            "size 40 1\ncamera 0 0 1 0 0 0 0 1 0 45\nprojection orthographic 0.025\nintegrator {integrator}
            lightsamples 256\nquadLight -1 -1 100 2 0 0 0 2 0 5000 5000 5000
            ambient 0 0 0\ndiffuse 1 1 1\nplane 0 0 0 0 0 1\ndiffuse 0 0 0\n"
        );
        let shadowed = picture(&format!("{scene}box -9 -9 19.999 0 9 20"));
        for (column, (shadowed, open)) in shadowed.into_iter().zip(picture(&scene)).enumerate() {
            let share = ((column as f64 - 19.5) * 0.025 / 0.5 + 0.5).clamp(0.0, 1.0);
            assert_near(
                shadowed / open,
                DVec3::splat(share),
                0.01,
                &format!("{integrator}, column {column}"),
            );
        }
    }
}

#[test]
fn a_point_out_of_focus_becomes_the_lenss_circle() {
    // The film spans 2 units at the focus, 10 away. A point at 5 is spread over the lens's own radius.
    let seen = |distance: f64| {
        picture(&format!(
            "size 32 32\ncamera 0 0 0 0 0 -1 0 1 0 {}\nlens 0.625 10\nspp 1024
            ambient 1 1 1\ndisk 0 0 {} 0 0 1 {}",
            2.0 * 0.1f64.atan().to_degrees(),
            -distance,
            0.0125 * distance
        ))
    };
    for (distance, blur) in [(10.0, 0.0), (5.0, 10.0), (20.0, 5.0)] {
        let (seen, spot) = (seen(distance), 2.0f64);
        let radius = |index: usize| ((index % 32) as f64 - 15.5).hypot((index / 32) as f64 - 15.5);
        let ring = |range: std::ops::Range<f64>| {
            mean(
                &(0..seen.len())
                    .filter(|&index| range.contains(&radius(index)))
                    .map(|index| seen[index])
                    .collect::<Vec<_>>(),
            )
        };
        let level = (spot / spot.max(blur)).powi(2);
        assert_near(ring(0.0..(blur - spot).abs() - 0.71) / level, DVec3::ONE, 0.03, "inside the circle");
        assert_eq!(ring(blur + spot + 0.71..99.0), DVec3::ZERO);
        assert_near(mean(&seen) * 1024.0, DVec3::splat(PI * spot * spot), 0.2, "all the light");
    }
}

#[test]
fn a_fisheye_maps_longitude_and_latitude_evenly() {
    let (longitude, latitude) = (125f64.to_radians(), 35f64.to_radians());
    let seen = picture(&format!(
        "size 36 18\ncamera 0 0 0 0 0 -1 0 1 0 45\nprojection fisheye 360 180\nsphere {} {} {} 0.001",
        longitude.sin() * latitude.cos(),
        latitude.sin(),
        -longitude.cos() * latitude.cos()
    ));
    assert_eq!((0..seen.len()).filter(|&index| seen[index].x > 0.0).collect::<Vec<_>>(), [5 * 36 + 30]);
}
