//! Framing, the floor, the skies, and a model by itself.

use crate::support::{LINEAR, assert_near, ball, colours, cube, mean, parse, picture, point, render, typed};
use fastrand::Rng;
use octaray::glam::{DVec3, dvec3};
use octaray::{
    Animation, Backend, Camera, Mesh, Options, Parsed, Scene, Script, Source, Staging, UpAxis, World,
};

fn obj(mesh: &Mesh) -> String {
    let vertices = mesh.positions.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    vertices.chain(mesh.faces.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1))).collect()
}

fn script(name: &str, text: &str, stage: impl FnOnce(&mut Staging)) -> Script {
    let mut staging = Staging::default();
    stage(&mut staging);
    Script::with_staging(Source::new(name, text), staging)
}

fn staged(name: &str, text: &str, stage: impl FnOnce(&mut Staging)) -> Parsed {
    script(name, text, stage).at(0.0).unwrap()
}

/// How far the points reach towards the picture's sides, which are at 1.
fn reach(camera: &Camera, [width, height]: [u32; 2], points: &[DVec3]) -> f64 {
    let ([right, up, ahead], slope) = (camera.axes(), (camera.field_of_view / 2.0).to_radians().tan());
    let each = points.iter().map(|point| point - camera.from).map(|offset| {
        assert!(offset.dot(ahead) > 0.0);
        (offset.dot(right).abs() * f64::from(height) / f64::from(width)).max(offset.dot(up).abs())
            / offset.dot(ahead)
            / slope
    });
    each.fold(0.0, f64::max)
}

#[test]
fn every_vertex_is_in_frame_and_some_near_its_edge() {
    let mut random = Rng::with_seed(17);
    for _ in 0..60 {
        let (stretch, offset) = (point(&mut random).abs().powf(3.0) * 50.0, point(&mut random) * 1e3);
        let mut mesh = ball(1);
        mesh.positions.iter_mut().for_each(|at| *at = (*at + point(&mut random)) * stretch + offset);
        let size = [random.u32(20..900), random.u32(20..900)];
        let angles = random.bool().then(|| [random.f64() * 360.0, random.f64() * 180.0 - 90.0]);
        for (name, text) in
            [("a.obj", obj(&mesh)), ("a.txt", format!("size 9 9\ncamera auto\n{}", typed(&mesh)))]
        {
            let stage = |staging: &mut Staging| (staging.size, staging.angles) = (Some(size), angles);
            let found = reach(&staged(name, &text, stage).scene.view.camera, size, &mesh.positions);
            assert!((0.5..0.9).contains(&found), "{name} at {size:?} from {angles:?}: {found}");

            let mut script = script(name, &text, |staging| (stage(staging), staging.circles = true).0);
            let first = script.at(0.0).unwrap();
            let mut animation = Animation::new(script, first, Backend::default());
            animation.turntable(12);
            let each = (0..12)
                .map(|frame| reach(&animation.stage(frame.into()).unwrap().1.camera, size, &mesh.positions));
            assert!(each.fold(0.0, f64::max) < 0.9, "{name} going around");
        }
    }
}

#[test]
fn camera_auto_frames_spheres_solids_and_instances_but_not_planes() {
    for projection in ["", "projection orthographic 1"] {
        let scene = parse(&format!(
            "size 60 60\ncamera auto 70 15\n{projection}\nambient 0 0 0\nplane 0 -9 0 0 1 0\nambient 1 1 1\nobject a\nsphere 0 0 0 1\nend
            cone 0 0 0 0 3 0 1\nscale 1 1 3\ntranslate 5 0 2\ninstance a"
        ));
        let seen = colours(&render(&scene, &LINEAR));
        let lit = || (0..60 * 60).filter(|&at| seen[at].x > 0.0);
        assert!(lit().all(|at| (1..59).contains(&(at % 60)) && (1..59).contains(&(at / 60))), "{projection}");
        assert!(lit().any(|at| at % 60 < 10) && lit().any(|at| at % 60 > 50), "{projection}");
    }
}

fn small(mut scene: Scene) -> Scene {
    scene.view.size = [48, 36];
    scene
}

#[test]
fn a_cubes_three_faces_differ_from_any_side_and_show_no_grain() {
    let mut pictures = Vec::new();
    for azimuth in [32.0, 122.0, -148.0] {
        let scene =
            small(staged("a.obj", &obj(&cube()), |staging| staging.angles = Some([azimuth, 30.0])).scene);
        let seen = colours(&render(&scene, &Options::default()));
        let patch = |x: usize, y: usize| [0, 1, 48, 49].map(|step| seen[y * 48 + x + step].y * 255.0);
        let [top, left, right] = [patch(23, 7), patch(18, 20), patch(31, 19)];
        assert!(top[0] > left[0] + 15.0 && left[0] > right[0] + 15.0, "{top:?} {left:?} {right:?}");
        assert!([top, left].iter().all(|patch| patch.iter().all(|value| (value - patch[0]).abs() < 4.0)));
        pictures.push(mean(&seen));
    }
    pictures.iter().for_each(|&each| assert_near(each, pictures[0], 0.003, "the lights follow the camera"));
}

#[test]
fn the_up_axis_stands_the_model_up() {
    let rod = "v 0 0 0\nv 9 0 0\nv 0 5 0\nv 0 0 2\nf 1 2 3\nf 1 2 4";
    for (up, height) in [(UpAxis::X, 9.0), (UpAxis::Y, 5.0), (UpAxis::Z, 2.0)] {
        let bounds = staged("a.obj", rod, |staging| staging.up = Some(up)).scene.bounds();
        assert!((bounds.high.y - height).abs() < 1e-9 && bounds.low.y.abs() < 1e-9);
    }
}

/// A disk of radius r at height h hides r^2 / (r^2 + h^2) of an even sky's light from the point below it.
#[test]
fn the_floor_is_as_dark_as_the_sky_is_hidden() {
    let under = |lines: &str| {
        picture(&format!(
            "size 4 4\nspp 1024\nintegrator pathtracer\ncamera 9 .5 0 0 0 0 0 1 0 .01\nbackground 2 2 2\nbackdrop .5 .5 .5\nfloor 0\n{lines}"
        ))
    };
    assert!(under("").iter().all(|&seen| seen == DVec3::splat(0.5)));
    let loss = |radius: f64| 1.0 - mean(&under(&format!("disk 0 1 0 0 1 0 {radius}"))).x / 0.5;
    assert!((loss(1.0) / loss(3.0) - 0.5 / 0.9).abs() < 0.01 && loss(3.0) > 0.7);
}

#[test]
fn a_transparent_model_has_only_itself_and_its_shadow() {
    let alphas = |no_floor: bool| {
        let mut scene = small(staged("a.obj", &obj(&ball(2)), |staging| staging.no_floor = no_floor).scene);
        scene.view.transparent = true;
        render(&scene, &LINEAR).to_floats().as_chunks::<4>().0.to_vec()
    };
    let (with, without) = (alphas(false), alphas(true));
    assert!(
        with.iter().step_by(48).chain(&with[35 * 48..]).all(|pixel| pixel[3] < 0.01)
            && with[18 * 48 + 24][3] == 1.0
    );
    assert!(without.iter().all(|pixel| pixel[3] == 1.0 || pixel[3] < 0.9999));
    let shadow: Vec<_> =
        with.iter().zip(&without).filter(|(with, without)| without[3] == 0.0 && with[3] > 0.1).collect();
    assert!(
        shadow.len() > 30 && shadow.iter().all(|(with, _)| with[0] < 0.02 && with[3] < 0.7),
        "{shadow:?}"
    );
}

#[test]
fn the_sun_stands_where_it_is_put_and_turns_with_the_environment() {
    let facing = |integrator: &str, sky: &str, azimuth: f64| {
        let (x, z) = azimuth.to_radians().sin_cos();
        mean(&picture(&format!(
            "size 8 8\nspp 64\nintegrator {integrator}\ncamera {x} 0 {z} 0 0 0 0 1 0 20\n{sky}\nambient 0 0 0\ndiffuse 1 1 1\ndisk 0 0 0 {x} 0 {z} 1"
        )))
    };
    for integrator in ["pathtracer", "raytracer"] {
        let lit = facing(integrator, "sky 70 30", 70.0);
        assert!(
            lit.x > 1.0 && lit.x > 3.0 * facing(integrator, "sky 70 30", -110.0).x,
            "{integrator}: {lit}"
        );
        assert_near(facing(integrator, "turnenvironment 100\nsky -30 30", 70.0), lit, 0.02, integrator);
    }
    let zenith = mean(&picture("size 2 2\ncamera 0 0 0 0 1 0 1 0 0 9\nsky 0 30"));
    let [noon, dusk] = [60, 4].map(|elevation| facing("raytracer", &format!("sky 0 {elevation}"), 0.0));
    assert!(zenith.z > 1.5 * zenith.x && dusk.x / dusk.z > 2.0 * noon.x / noon.z);
}

#[test]
fn only_the_camera_sees_what_is_camera_only() {
    for integrator in ["raytracer", "pathtracer"] {
        let seen = |dome: &str| {
            picture(&format!(
                "size 8 8\nintegrator {integrator}\ncamera 0 1 3 0 1 0 0 1 0 60\ndirectional 1 2 1 1 1 1\nambient 0 0 0
                diffuse .5 .5 .5\ndisk 0 0 0 0 1 0 4\ncameraonly on\nunlit on\ndiffuse 0 0 1\n{dome}"
            ))
        };
        let (with, without) = (seen("sphere 0 0 0 9"), seen(""));
        assert_eq!((with[0], without[0]), (DVec3::Z, DVec3::ZERO));
        assert!(with[60].x > 0.3 && with[60].abs_diff_eq(without[60], 1e-5), "{integrator}");
    }
}

/// A triangle that slides 4 along x in a second, a camera, and a red lamp.
const FITTED: &str = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0,1,2]}],
    "nodes":[{"mesh":0},{"camera":0,"name":"Close","translation":[0,0,7]},
        {"translation":[0,0,2],"extensions":{"KHR_lights_punctual":{"light":0}}}],
    "cameras":[{"type":"perspective","perspective":{"yfov":0.5,"aspectRatio":2,"znear":1}}],
    "extensions":{"KHR_lights_punctual":{"lights":[{"type":"point","color":[1,0,0],"intensity":5000}]}},
    "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "animations":[{"channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}],"samplers":[{"input":1,"output":2}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
        {"bufferView":0,"byteOffset":36,"componentType":5126,"count":2,"type":"SCALAR"},
        {"bufferView":0,"byteOffset":44,"componentType":5126,"count":2,"type":"VEC3"}],
    "bufferViews":[{"buffer":0,"byteLength":68}],"buffers":[{"byteLength":68,"uri":"data:application/octet-stream;base64,DATA"}]}"#;

fn fitted() -> String {
    use base64::Engine;
    let values = [-1f32, -1., 0., 1., -1., 0., 0., 1., 0., 0., 1., 0., 0., 0., 4., 0., 0.];
    FITTED.replace(
        "DATA",
        &base64::prelude::BASE64_STANDARD.encode(values.map(f32::to_le_bytes).as_flattened()),
    )
}

#[test]
fn a_model_can_use_its_own_camera_and_lights() {
    for name in ["Close", "0"] {
        let view = staged("a.gltf", &fitted(), |staging| staging.camera = Some(name.into())).scene.view;
        assert_eq!(
            (view.camera.from, view.camera.axes()[2], view.size),
            (DVec3::Z * 7.0, -DVec3::Z, [800, 400])
        );
        assert!((view.camera.field_of_view - 0.5f64.to_degrees()).abs() < 1e-4);
    }
    let circling =
        staged("a.gltf", &fitted().replace("[0,0,7]", r#"[0,0,7],"rotation":[0.1,0,0,0.995]"#), |staging| {
            (staging.camera, staging.circles) = (Some("0".into()), true)
        });
    assert_eq!(circling.scene.view.camera.up, DVec3::Y);
    let refusal =
        script("a.gltf", &fitted(), |staging| staging.camera = Some("Far".into())).at(0.0).unwrap_err();
    assert!(refusal.to_string().contains("no camera `Far`; it has `Close`"));
    let lit = small(staged("a.gltf", &fitted(), |staging| staging.own_lights = true).scene);
    let middle = colours(&render(&lit, &LINEAR))[20 * 48 + 24];
    assert!((0.2..1.0).contains(&middle.x) && middle.y < 0.05, "{middle}");
}

#[test]
fn an_animated_model_plays_and_stays_in_frame() {
    assert_eq!(staged("a.gltf", &fitted(), |_| {}).timing.frames, 1);
    let mut script = script("a.gltf", &fitted(), |staging| staging.plays = true);
    let first = script.at(0.0).unwrap();
    assert_eq!(first.timing.frames, 30);
    for frame in [15.0, 29.0] {
        let (scene, shift) = (script.at(frame).unwrap().scene, 4.0 * frame / 30.0);
        assert!((scene.bounds().low.x - (shift - 1.0)).abs() < 1e-5);
        assert_eq!(scene.view.camera, first.scene.view.camera);
        assert!(
            reach(&scene.view.camera, [800, 600], &[dvec3(shift + 1.0, -1.0, 0.0), dvec3(-1.0, -1.0, 0.0)])
                < 0.9
        );
    }
}

#[test]
fn a_box_with_an_open_side_is_seen_from_there() {
    let mut room = cube();
    let positions = room.positions.clone();
    let left = positions.iter().map(|at| at.x).fold(0.0, f64::min);
    room.faces.retain(|face| face.iter().any(|&corner| positions[corner as usize].x > left));
    for _ in 0..2 {
        room.faces.iter_mut().for_each(|face| face.swap(0, 1));
        let scene = staged("a.obj", &obj(&room), |_| {}).scene;
        assert!(scene.view.camera.axes()[2].x > 0.95);
        assert!(World::new(&scene).is_ok());
    }
}

/// A red, single-sided model.
fn one_sided(mesh: &Mesh) -> String {
    use base64::Engine;
    let corners: Vec<u8> = mesh
        .faces
        .iter()
        .flatten()
        .flat_map(|&at| mesh.positions[at as usize].as_vec3().to_array())
        .flat_map(f32::to_le_bytes)
        .collect();
    serde_json::json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": corners.len() / 12, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": corners.len()}],
        "buffers": [{"byteLength": corners.len(), "uri": format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(&corners))}],
    })
    .to_string()
}

#[test]
fn sheets_at_any_slant_and_inside_out_models_are_seen_and_lit() {
    let mut random = Rng::with_seed(5);
    let mut inside_out = cube();
    inside_out.faces.iter_mut().for_each(|face| face.swap(0, 1));
    let card = |normal: DVec3| {
        let (u, v) = normal.normalize().any_orthonormal_pair();
        Mesh { positions: vec![u, v, -u, -v], faces: vec![[0, 1, 2], [0, 2, 3]], ..Mesh::default() }
    };
    let slants = [-DVec3::X, -DVec3::Y, -DVec3::Z].into_iter().chain((0..9).map(|_| point(&mut random)));
    for mesh in slants.map(card).chain([inside_out]) {
        let seen = colours(&render(&small(staged("a.gltf", &one_sided(&mesh), |_| {}).scene), &LINEAR));
        let red = seen.iter().filter(|seen| seen.x > 0.15 && seen.y < 0.1).count();
        assert!(red > seen.len() / 10, "{red} at {:?}", mesh.positions);
    }
}

#[test]
fn a_small_thing_under_a_dome_is_framed_and_lit() {
    let mut dome = ball(1);
    dome.faces.iter_mut().for_each(|face| face.swap(0, 1));
    dome.positions.iter_mut().for_each(|at| *at *= 50.0);
    let mut inner = cube();
    inner.faces.iter_mut().flatten().for_each(|corner| *corner += dome.positions.len() as u32);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.mtl"), "newmtl sky\nKd 0 0 1\nnewmtl red\nKd 1 0 0").unwrap();
    let text = format!("mtllib a.mtl\nusemtl sky\n{}usemtl red\n{}", obj(&dome), obj(&inner));
    let seen = colours(&render(
        &small(Source::new(folder.path().join("a.obj"), text).parse().unwrap().scene),
        &LINEAR,
    ));
    assert!(
        seen.iter().filter(|seen| seen.x > 0.15).count() > seen.len() / 5
            && seen[0].z > 0.1
            && seen[0].x < 0.1
    );
}

#[test]
fn every_way_of_finding_the_studios_light_gives_one_picture() {
    let seen = |sampling: &str| {
        mean(&picture(&format!(
            "size 16 16\nspp 1024\nintegrator pathtracer\nnexteventestimation {sampling}\ncamera 0 1 4 0 1 0 0 1 0 20
            environment studio\nfloor 0\nbrdf metal\nspecular 1 1 1\nroughness .1\nsphere 0 1 0 1"
        )))
    };
    ["on", "mis"].into_iter().for_each(|sampling| assert_near(seen(sampling), seen("off"), 0.01, sampling));
}
