//! What the glTF reader makes of a file, against values worked out by hand.

use crate::gltf_files::{self, BASIS, CORNERS, Gltf, UVS};
use crate::support::{LINEAR, assert_near, colours, render};
use fastrand::Rng;
use octaray::glam::{DAffine3, DVec3, Vec2, Vec3, Vec4, dvec3, vec2, vec3, vec4};
use octaray::{
    Channel, ColourSpace, Diagnostic, Filter, LightKind, Material, Mesh, Model, Outlook, Pass, Scene, Script,
    Source, Texture, TextureSlot as Slot, TextureSource, UvSet, Wrap,
};
use serde_json::{Value, json};
use tempfile::TempDir;

fn try_open(bytes: &[u8]) -> Result<Model, Diagnostic> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("a.glb"), bytes).unwrap();
    Model::open(folder.path().join("a.glb"))
}

#[track_caller]
fn open(file: &Gltf) -> Model {
    let model = try_open(&file.glb()).unwrap();
    assert_eq!(model.warnings(), []);
    model
}

fn mesh(model: &Model) -> &Mesh {
    model.parts().next().unwrap().mesh
}

fn material(model: &Model) -> &Material {
    model.parts().next().unwrap().material.unwrap()
}

fn texel(texture: &Texture) -> Vec<u8> {
    let TextureSource::Image(image) = &texture.source else { panic!("{texture:?}") };
    image.to_bytes()[..image.channels()].to_vec()
}

/// Those of all its parts, in the model's space.
#[track_caller]
fn assert_points(model: &Model, expected: &[f32]) {
    let points = model
        .parts()
        .flat_map(|part| part.mesh.positions.iter().map(move |&at| part.transform.transform_point3(at)));
    let points: Vec<_> = points.collect();
    assert_eq!(3 * points.len(), expected.len());
    for (found, expected) in points.into_iter().zip(expected.chunks(3)) {
        assert_near(found, Vec3::from_slice(expected).as_dvec3(), 1e-5, "a vertex");
    }
}

fn edited(mut file: Gltf, edit: impl FnOnce(&mut Gltf)) -> Gltf {
    edit(&mut file);
    file
}

#[test]
fn whole_numbers_are_read_as_they_are_or_as_fractions() {
    let cases: [(u32, &[u8], f32, f32); 5] = [
        (5120, &[0x80], -128.0, -1.0),
        (5121, &[51], 51.0, 0.2),
        (5122, &[0xff, 0x7f], 32767.0, 1.0),
        (5123, &[0x33, 0x33], 13107.0, 0.2),
        (5125, &[0, 0, 1, 0], 65536.0, 1.0 / 65536.0),
    ];
    for (component, one, whole, fraction) in cases {
        // A spare fourth number pads each element.
        let corner = |corner: &[f32]| {
            corner
                .iter()
                .chain(&[1.0])
                .flat_map(|&on| one.iter().map(move |byte| byte * on as u8))
                .collect::<Vec<_>>()
        };
        let mut file = Gltf::square();
        let index =
            file.accessor("VEC3", component, 4, &CORNERS.chunks(3).flat_map(corner).collect::<Vec<_>>());
        file.json["bufferViews"][index]["byteStride"] = (4 * one.len()).into();
        file.primitive()["attributes"]["POSITION"] = index.into();
        assert_points(&open(&file), &CORNERS.map(|on| on * whole));
        file.json["accessors"][index]["normalized"] = true.into();
        assert_points(&open(&file), &CORNERS.map(|on| on * fraction));
    }
}

#[test]
fn a_sparse_accessor_replaces_elements_even_where_only_some_are_used() {
    let mut file = Gltf::square();
    let (indices, values) =
        (file.view(&[1, 3]), file.view(bytemuck::cast_slice(&[5f32, 5.0, 5.0, 7.0, 8.0, 9.0])));
    file.json["accessors"][0]["sparse"] = json!({"count": 2,
        "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    assert_points(&open(&file), &[0., 0., 0., 5., 5., 5., 1., 1., 0., 7., 8., 9.]);
    file.primitive()["indices"] = file.accessor("SCALAR", 5121, 3, &[3, 0, 2]).into();
    assert_points(&open(&file), &[0., 0., 0., 1., 1., 0., 7., 8., 9.]);
    assert_eq!(mesh(&open(&file)).faces, [[2, 0, 1]]);
    file.json["accessors"][0]["bufferView"] = Value::Null;
    assert_points(&open(&file), &[0., 0., 0., 0., 0., 0., 7., 8., 9.]);
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, faces) in [(4, &[[0, 1, 2]][..]), (5, &[[0, 1, 2], [2, 1, 3]]), (6, &[[0, 1, 2], [0, 2, 3]])] {
        let file = edited(Gltf::square(), |file| file.primitive()["mode"] = mode.into());
        assert_eq!(mesh(&open(&file)).faces, faces);
    }
}

#[test]
fn the_default_scene_comes_in_the_files_order() {
    let mut file = Gltf::square();
    file.json["nodes"] = json!([{"name": "a", "children": [3, 1]}, {"name": "c", "mesh": 0}, {"name": "d"},
        {"name": "b", "mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}}, {"name": "other", "mesh": 0}]);
    (file.json["scene"], file.json["scenes"]) =
        (1.into(), json!([{"nodes": [4]}, {"nodes": [1, 0, 2, 0]}, {}]));
    let model = open(&file);
    let graph: Vec<_> = model.nodes.iter().map(|node| (node.name.as_deref().unwrap(), node.parent)).collect();
    assert_eq!(graph, [("a", None), ("b", Some(0)), ("c", Some(0)), ("d", None)]);
    assert_eq!(model.parts().count(), 1);
    file.json["scenes"] = json!([]);
    assert_eq!(open(&file).parts().count(), 2);
}

#[test]
fn harmless_slips_are_forgiven() {
    let slips: [fn(&mut Gltf); 6] = [
        |file| file.json["accessors"][0]["count"] = 4.0.into(),
        |file| file.json["nodes"][0]["children"] = Value::Null,
        |file| file.json["nodes"][0]["rotation"] = json!([0, 0, 0, 0]),
        |file| file.json["meshes"][0]["primitives"] = json!([{}, file.primitive().clone()]),
        |file| file.primitive()["attributes"]["_OWN"] = 99.into(),
        |file| file.attribute("TEXCOORD_0", "VEC2", &[f32::NAN; 8]),
    ];
    for slip in slips {
        assert_points(&open(&edited(Gltf::square(), slip)), &CORNERS);
    }
}

#[test]
fn damage_is_named() {
    let refused = |mention: &str, file: Gltf, damage: fn(&mut Gltf)| {
        let error = try_open(&edited(file, damage).glb()).expect_err(mention);
        assert!(error.message.contains(mention), "{error}");
    };
    let square = Gltf::square;
    refused("version is 1.0", square(), |file| file.json["asset"]["version"] = "1.0".into());
    refused(r#""count":-1"#, square(), |file| file.json["accessors"][0]["count"] = (-1).into());
    refused("does not fit", square(), |file| file.json["accessors"][0]["count"] = 5.into());
    refused("cut short", square(), |file| file.buffer.truncate(44));
    refused("no material 3", square(), |file| file.primitive()["material"] = 3.into());
    refused("own ancestor", square(), |file| file.json["nodes"][0]["children"] = json!([0]));
    refused("vertex 4", square(), |file| {
        file.primitive()["indices"] = file.accessor("SCALAR", 5121, 3, &[0, 1, 4]).into()
    });
    refused("Draco", gltf_files::draco(), |file| file.json["bufferViews"][1]["byteLength"] = 40.into());
    refused("at most", gltf_files::meshopt("EXT_meshopt_compression"), |file| {
        file.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["count"] =
            4_000_000_000u64.into();
    });
    refused("at most", square(), |file| {
        let zeros =
            file.push("accessors", json!({"componentType": 5126, "count": 5_000_000, "type": "VEC3"}));
        file.json["nodes"][0]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros}}});
    });
    refused("at most", square(), |file| {
        file.json["accessors"][0] = json!({"componentType": 5126, "count": 100_000, "type": "VEC3"});
        file.primitive()["targets"] = json!([{}]);
        (file.json["nodes"], file.json["scenes"]) = (vec![json!({"mesh": 0}); 1000].into(), json!([]));
    });
}

#[test]
fn what_is_left_out_is_named() {
    let warned = |mention: &str, change: fn(&mut Gltf)| {
        let warnings = try_open(&edited(gltf_files::layered(), change).glb()).unwrap().warnings();
        assert!(warnings.len() == 1 && warnings[0].message.contains(mention), "{mention}: {warnings:?}");
    };
    warned("ACME_fur", |file| file.json["extensionsRequired"] = json!(["ACME_fur", "KHR_xmp_json_ld"]));
    warned("dispersion", |file| {
        file.json["materials"][0]["extensions"]["KHR_materials_dispersion"] = json!({})
    });
    warned("lines", |file| {
        file.json["meshes"][0]["primitives"] = json!([{"mode": 3}, file.primitive().clone()])
    });
    warned("not finite", |file| file.buffer[12..16].fill(255));
    warned("NORMAL", |file| file.attribute("NORMAL", "VEC3", &[1.0; 9]));
    warned("image 0", |file| file.json["bufferViews"][3]["byteLength"] = 90.into());
    warned("`colour`", |file| file.animate("a", (0, "colour"), "STEP", &[0.0; 6]));
    warned("too few", |file| file.animate("a", (0, "scale"), "CUBICSPLINE", &[0.0; 6]));
    warned("TEXCOORD_2", |file| {
        file.json["materials"][0]["normalTexture"]["texCoord"] = 1.into();
        file.json["materials"][0]["emissiveTexture"]["texCoord"] = 2.into();
    });
}

#[test]
fn compressed_meshes_are_the_same_square() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        assert_points(&open(&gltf_files::meshopt(extension)), &CORNERS);
    }
    let model = open(&gltf_files::draco());
    let square = mesh(&model);
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a) / 2.0;
    assert_near(area(square.corners(0)) + area(square.corners(1)), DVec3::Z, 1e-3, "the area");
    assert_eq!(square.colours.values, [vec3(1.0, 0.2, 0.0); 4]);
}

#[test]
fn both_kinds_of_basis_texture_are_decoded() {
    for picture in BASIS {
        let found = texel(material(&open(&gltf_files::textured(picture))).texture(Slot::BaseColour).unwrap());
        let is_near =
            found.iter().zip([255, 0, 0, 128]).all(|(found, expected)| found.abs_diff(expected) < 9);
        assert!(found.len() == 4 && is_near, "{found:?}");
    }
}

#[test]
fn a_material_keeps_all_of_its_extensions() {
    let model = open(&gltf_files::layered());
    let (found, extras) = (material(&model), material(&model).extras());
    assert_eq!((found.diffuse, found.metallic, found.roughness), (Vec3::X, 0.25, Some(0.25)));
    assert_eq!(
        (found.emission, found.refractive_index, found.transmission),
        (vec3(4.0, 2.0, 0.0), 1.25, None)
    );
    assert_eq!((extras.opacity, extras.alpha_cutoff, extras.normal_scale), (0.75, Some(0.01), [2.0; 2]));
    assert_eq!((extras.specular_factor, extras.specular_tint), (0.5, vec3(2.0, 1.0, 0.0)));
    assert_eq!((extras.clearcoat, extras.clearcoat_roughness), (1.0, 0.0625));
    assert_eq!((extras.sheen, extras.sheen_roughness), (Vec3::Z, 0.5625));
    assert_eq!((extras.clearness, extras.thin_walled, extras.single_sided), (0.5, false, false));
    assert!((-2.0 * extras.absorption).exp().abs_diff_eq(vec3(1.0, 0.5, 0.25), 1e-6));
    assert_eq!((extras.anisotropy, extras.anisotropy_rotation), (0.5, 1.0));
    assert_eq!(
        (extras.iridescence, extras.iridescence_ior, extras.iridescence_thickness),
        (1.0, 2.0, [100.0, 800.0])
    );
    assert_eq!(mesh(&model).opacities.values, [0.25; 4]);

    let texture = |slot| found.texture(slot).unwrap_or_else(|| panic!("{slot:?}"));
    assert_eq!(texel(texture(Slot::BaseColour)), [10, 20, 30, 40]);
    for slot in [Slot::BaseColour, Slot::Emission, Slot::Specular, Slot::Sheen] {
        assert_eq!(texture(slot).colour_space, ColourSpace::Srgb);
    }
    let data = [
        (Channel::Red, &[Slot::MetallicRoughness, Slot::Normal, Slot::ClearcoatNormal, Slot::Anisotropy][..]),
        (Channel::Red, &[Slot::Clearcoat, Slot::Clearness, Slot::Iridescence]),
        (Channel::Green, &[Slot::ClearcoatRoughness, Slot::IridescenceThickness]),
        (Channel::Alpha, &[Slot::SpecularFactor, Slot::SheenRoughness]),
    ];
    for (channel, slots) in data {
        for &slot in slots {
            assert_eq!(
                (texture(slot).channel, texture(slot).colour_space),
                (channel, ColourSpace::Linear),
                "{slot:?}"
            );
        }
    }
    assert_eq!(texture(Slot::Opacity).channel, Channel::Alpha);
}

#[test]
fn alpha_counts_only_where_it_is_asked_for_and_there() {
    for (mode, alpha, has_map) in [("OPAQUE", 9, false), ("BLEND", 9, true), ("BLEND", 255, false)] {
        let mut file = Gltf::square();
        file.attribute("COLOR_0", "VEC4", &[0.5; 16]);
        let base = json!({"baseColorFactor": [1, 1, 1, 0.5], "baseColorTexture": {"index": file.texture([alpha; 4])}});
        let clear = json!({"KHR_materials_transmission": {"transmissionFactor": 1}});
        let model = open(
            &file
                .with_material(json!({"alphaMode": mode, "pbrMetallicRoughness": base, "extensions": clear})),
        );
        let (extras, is_opaque) = (material(&model).extras(), mode == "OPAQUE");
        assert_eq!(material(&model).texture(Slot::Opacity).is_some(), has_map);
        assert_eq!((extras.opacity == 1.0, mesh(&model).opacities.values.is_empty()), (is_opaque, is_opaque));
        assert!(extras.alpha_cutoff.is_none() && extras.single_sided && extras.thin_walled);
    }
}

#[test]
fn glossiness_becomes_a_picture_of_roughness() {
    let mut file = Gltf::square();
    let older = json!({"diffuseFactor": [0, 1, 0, 1], "specularFactor": [0.48, 0.96, 0], "glossinessFactor": 0.5,
        "specularGlossinessTexture": {"index": file.texture([1, 2, 3, 200])}});
    let model =
        open(&file.with_material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": older}})));
    let found = material(&model);
    assert_eq!((found.diffuse, found.metallic, found.refractive_index), (Vec3::Y, 0.0, 100.0));
    assert_eq!((found.extras().specular_tint, found.roughness), (vec3(0.5, 1.0, 0.0), Some(1.0)));
    assert_eq!(texel(found.texture(Slot::Roughness).unwrap()), [155; 3]);
}

#[test]
fn each_texture_has_its_own_sampler_set_and_transform() {
    let mut file = Gltf::square();
    file.attribute("TEXCOORD_1", "VEC2", &[0.25; 8]);
    file.attribute("TEXCOORD_3", "VEC2", &[0.125; 8]);
    let (first, second) = (file.texture([255; 4]), file.texture([255; 4]));
    file.json["textures"][second]["sampler"] = 0.into();
    file.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}]);
    let moved =
        json!({"scale": [2, 3], "rotation": std::f32::consts::FRAC_PI_2, "offset": [10, 20], "texCoord": 1});
    let model = open(&file.with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": first, "texCoord": 3}}, "emissiveFactor": [1, 1, 1],
        "emissiveTexture": {"index": second, "extensions": {"KHR_texture_transform": moved}}})));
    let [base, glow] = [Slot::BaseColour, Slot::Emission].map(|slot| material(&model).texture(slot).unwrap());
    assert_eq!((base.uv_set, base.wrap, base.filter), (UvSet::First, [Wrap::Repeat; 2], Filter::Trilinear));
    assert_eq!(
        (glow.uv_set, glow.wrap, glow.filter),
        (UvSet::Second, [Wrap::Clamp, Wrap::Mirror], Filter::Nearest)
    );
    assert_eq!(
        (mesh(&model).uvs.values[0], mesh(&model).second_uvs.values[0]),
        (vec2(0.125, 0.875), vec2(0.25, 0.75))
    );
    // In the file's terms, (1, 1) is scaled, turned and moved to (13, 18).
    assert!(glow.transform.transform_point2(Vec2::X).abs_diff_eq(vec2(13.0, -17.0), 1e-5));
    assert_eq!(base.transform, Default::default());
}

#[test]
fn tangents_are_made_where_they_are_needed() {
    let tangents = |uvs: [f32; 8], about: Value| {
        let file = edited(Gltf::square(), |file| file.attribute("TEXCOORD_0", "VEC2", &uvs));
        let model = open(&file.with_material(about));
        mesh(&model).tangents.at(mesh(&model), 1)
    };
    let brushed = || json!({"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}});
    assert_eq!(tangents(UVS, json!({})), None);
    assert_eq!(tangents(UVS, brushed()), Some([vec4(1.0, 0.0, 0.0, 1.0); 3]));
    // Here u runs along y and v along x, which is a mirror image.
    assert_eq!(tangents([0., 1., 0., 0., 1., 0., 1., 1.], brushed()), Some([vec4(0.0, 1.0, 0.0, -1.0); 3]));
}

/// Done all at once, these would take many minutes.
#[test]
fn a_crowd_of_faces_around_one_point_gets_tangents() {
    let mut file = Gltf::square();
    file.attribute("TEXCOORD_0", "VEC2", &UVS);
    file.primitive()["mode"] = 4.into();
    file.primitive()["indices"] = file.accessor("SCALAR", 5121, 300_000, &[0, 1, 2].repeat(100_000)).into();
    file.json["materials"] = json!([{"normalTexture": {"index": file.texture([255; 4])}}]);
    file.primitive()["material"] = 0.into();
    let model = open(&file);
    assert_eq!(mesh(&model).tangents.at(mesh(&model), 99_999), Some([vec4(1.0, 0.0, 0.0, 1.0); 3]));
}

#[test]
fn instances_cameras_and_lights_go_with_their_node() {
    let model = open(&gltf_files::instanced());
    assert_points(
        &model,
        &[0., 0., 2., 2., 0., 2., 2., 2., 2., 0., 2., 2., 0., 0., 4., -6., 0., 4., -6., -6., 4., 0., -6., 4.],
    );
    let (camera, light) = (&model.cameras[0], &model.lights[0]);
    assert_eq!((camera.name.as_deref(), camera.node), (Some("eye"), 0));
    assert_eq!(camera.outlook, Outlook::Perspective { field_of_view: 0.5f64.to_degrees(), aspect: None });
    assert_eq!(
        (light.kind, light.colour, light.intensity),
        (LightKind::Spot { inner: 0.0, outer: 45.0 }, Vec3::ONE, 7.0)
    );
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let mut model = open(&gltf_files::rigged());
    assert_eq!(model.clips().collect::<Vec<_>>(), [("rise", 3.0), ("turn round", 3.0), ("2", 3.0)]);
    assert_points(&model, &CORNERS);
    for (seconds, rise) in [(-5.0, 0.0), (1.5, 1.0), (99.0, 4.0)] {
        model.set_pose(seconds, None).unwrap();
        assert_points(&model, &[0., 0., 0., 1., 0., 0., 1., 1. + rise, 0., 0., 1. + rise / 2.0, 0.]);
    }
    // A quarter of the way along the arc, and no longer risen.
    model.set_pose(1.5, Some("turn round")).unwrap();
    let (sin, cos) = (0.6f32.asin() / 2.0).sin_cos();
    assert_points(&model, &[0., 0., 0., cos, 0., -sin, cos, 1., -sin, 0., 1., 0.]);
    assert!(mesh(&model).normals.values[2].abs_diff_eq(vec3(sin, 0.0, cos), 1e-6));
    assert!(mesh(&model).tangents.values[2].abs_diff_eq(vec4(cos, 0.0, -sin, -1.0), 1e-6));

    model.nodes[1].transform = DAffine3::from_scale(dvec3(-1.0, 1.0, 1.0));
    model.bend_meshes().unwrap();
    let mirrored = mesh(&model);
    assert_eq!((mirrored.faces[0], mirrored.normals.values[0]), ([0, 2, 1], Vec3::Z));
    assert_eq!(mirrored.tangents.values[0], Vec4::W - Vec4::X);
    assert!(model.set_pose(0.0, Some("walk")).unwrap_err().0.contains("`rise`"));
}

#[test]
fn weights_come_from_the_clip_or_the_node_or_the_mesh() {
    let lift = |model: &Model| mesh(model).positions[0].z;
    let mut file = gltf_files::rigged();
    file.json["meshes"][0]["weights"] = json!([0.25]);
    assert_eq!(lift(&open(&file)), 0.25);
    file.json["nodes"][0]["weights"] = json!([0.5]);
    file.animate("jump", (0, "weights"), "STEP", &[2.0, 4.0]);
    let mut model = open(&file);
    // The spline is halfway from 0 to 1, plus an eighth of 2 seconds times its slope of 1 less that of 2.
    for (seconds, clip, expected) in
        [(2.0, "2", 0.25), (2.9, "jump", 2.0), (3.0, "jump", 4.0), (0.0, "rise", 0.5)]
    {
        model.set_pose(seconds, Some(clip)).unwrap();
        assert_eq!(lift(&model), expected, "{clip}");
    }
}

fn script(folder: &TempDir, lines: &str) -> Script {
    for (name, bytes) in gltf_files::specimens() {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    Script::new(Source::new(
        folder.path().join("a.txt"),
        format!("size 1 1\ncamera .6 .4 5 .6 .4 0 0 1 0 1\n{lines}"),
    ))
}

#[test]
fn a_pose_animates_without_reading_the_file_again() {
    let folder = TempDir::new().unwrap();
    let mut moving = script(
        &folder,
        "frames 4 1\npose (frame) rise\nobject a\nmesh rigged.gltf\nend\ninstance a\nmesh draco.glb",
    );
    assert!(moving.at(0.0).unwrap().moves);
    std::fs::remove_file(folder.path().join("rigged.gltf")).unwrap();
    let top = |script: &mut Script, frame| script.at(frame).unwrap().scene.bounds().high.y.round();
    assert_eq!([1.0, 2.0, 3.0].map(|frame| top(&mut moving, frame)), [1.0, 3.0, 5.0]);
    assert_eq!(top(&mut script(&folder, "pose 3\npose none\nmesh rigged.gltf"), 0.0), 1.0);
    assert_eq!(top(&mut script(&folder, "repeat 3 i\npose (i)\nmesh rigged.gltf\nend"), 0.0), 3.0);
    let error = script(&folder, "pose 0 walk\nmesh rigged.gltf").at(0.0).unwrap_err();
    assert!(error.message.contains("no animation `walk`") && error.line.is_some(), "{error}");
}

#[test]
fn a_variant_changes_the_materials() {
    let mut model = open(&gltf_files::layered());
    assert_eq!(model.variants().collect::<Vec<_>>(), ["usual", "leaf green"]);
    for (name, colour) in [(Some("leaf green"), Vec3::Y), (Some("usual"), Vec3::X), (None, Vec3::X)] {
        model.set_variant(name).unwrap();
        assert_eq!(material(&model).diffuse, colour);
    }
    let folder = TempDir::new().unwrap();
    let mut scene = script(&folder, "variant leaf green\nmesh layered.glb").at(0.0).unwrap().scene;
    scene.view.pass = Pass::Albedo;
    assert_near(colours(&render(&scene, &LINEAR))[0], DVec3::Y, 0.05, "the variant");
    assert!(
        script(&folder, "variant red\nmesh layered.glb").at(0.0).unwrap_err().message.contains("`usual`")
    );
    assert!(script(&folder, "variant red\nmesh draco.glb\nvariant none\nmesh layered.glb").at(0.0).is_ok());
}

/// The general fuzzer mostly hits the JSON, and does not pose what it reads.
#[test]
fn damaged_binary_data_never_panics() {
    let inputs = std::env::var("OCTARAY_FUZZ_INPUTS").map_or(1000, |count| count.parse().unwrap());
    let files = [
        gltf_files::draco(),
        gltf_files::meshopt("KHR_meshopt_compression"),
        gltf_files::rigged(),
        gltf_files::layered(),
        gltf_files::instanced(),
        gltf_files::textured(BASIS[0]),
        gltf_files::textured(BASIS[1]),
    ];
    for number in 0..inputs {
        let (mut random, mut file) = (Rng::with_seed(number), files[number as usize % files.len()].clone());
        for _ in 0..random.u8(1..4) {
            let at = random.usize(..file.buffer.len());
            file.buffer[at] = [0, 1, 0x7f, 0xff, random.u8(..), random.u8(..)][random.usize(..6)];
        }
        let attempt = || {
            let Ok(mut model) = try_open(&file.glb()) else { return };
            for clip in ["rise", "turn round", "2"] {
                _ = model.set_pose(2.0, Some(clip));
                _ = model.add_to(&mut Scene::default(), DAffine3::IDENTITY, &Material::default(), false);
            }
        };
        assert!(std::panic::catch_unwind(attempt).is_ok(), "input {number}");
    }
}
