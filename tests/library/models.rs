//! What importers make of polygons, UVs, colours, materials and nodes, seen in the albedo pass.

use crate::support::{LINEAR, assert_near, centres, colours, over_unit_square, render};
use fastrand::Rng;
use octaray::glam::{DAffine3, DVec2, DVec3, Vec3, dvec3};
use octaray::{Image, Material, Model, Pass, Pixels};
use serde_json::json;
use std::f64::consts::TAU;

const SIDE: usize = 16;
/// Red rises along u and green along v, between the centres of the outer texels.
const RAMP: [u8; 12] = [0, 255, 0, 255, 255, 0, 0, 0, 0, 255, 0, 0];
/// The UVs of the unit square's corners, turned a quarter and kept between those centres.
const UVS: [[f32; 2]; 4] = [[0.75, 0.25], [0.75, 0.75], [0.25, 0.75], [0.25, 0.25]];
const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

/// The first file is the model. `ramp.png` lies beside it.
pub fn open(files: &[(&str, &[u8])]) -> Model {
    let folder = tempfile::tempdir().unwrap();
    Image::new([2, 2], Pixels::Bytes(RAMP.into())).unwrap().save(folder.path().join("ramp.png")).unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let model = Model::open(folder.path().join(files[0].0)).unwrap();
    assert_eq!(model.warnings(), []);
    model
}

fn seen(model: &Model, lines: &str, pass: Pass) -> Vec<DVec3> {
    let mut scene = over_unit_square(SIDE, lines);
    model.add_to(&mut scene, DAffine3::IDENTITY, &Material::matt(Vec3::ONE), false).unwrap();
    scene.view.pass = pass;
    colours(&render(&scene, &LINEAR))
}

#[track_caller]
pub fn assert_albedo(model: &Model, expected: impl Fn(DVec2) -> DVec3) {
    for (found, point) in seen(model, "", Pass::Albedo).into_iter().zip(centres(SIDE)) {
        assert_near(found, expected(point), 2e-3, &format!("at {point}"));
    }
}

fn ply(header: &str, properties: &[&str], vertices: &[String], face: &str) -> String {
    let properties: String = properties.iter().map(|property| format!("property {property}\n")).collect();
    format!(
        "ply\nformat ascii 1.0\n{header}element vertex {}\nproperty float x\nproperty float y\nproperty float z\n{properties}\
         element face 1\nproperty list uchar int vertex_indices\nend_header\n{}\n{face}\n",
        vertices.len(),
        vertices.join("\n")
    )
}

/// The unit square as mesh 0, with one more attribute.
fn gltf(attribute: &str, values: &[f32], material: serde_json::Value, nodes: serde_json::Value) -> Model {
    let floats = CORNERS.as_flattened().iter().chain(values);
    let buffer: Vec<u8> = floats.flat_map(|float| float.to_le_bytes()).collect();
    let file = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes, "materials": [material],
        "images": [{"uri": "ramp.png"}], "textures": [{"source": 0}],
        "buffers": [{"uri": "a.bin", "byteLength": buffer.len()}], "bufferViews": [{"buffer": 0, "byteLength": buffer.len()}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": format!("VEC{}", values.len() / 4)}],
        "meshes": [{"primitives": [{"mode": 6, "material": 0, "attributes": {"POSITION": 0, attribute: 1}}]}]
    });
    open(&[("a.gltf", file.to_string().as_bytes()), ("a.bin", &buffer)])
}

#[test]
fn every_format_puts_a_texture_the_same_way_up() {
    let turned_ramp = |point: DVec2| dvec3(1.0 - point.y, point.x, 0.0);
    let pairs = || CORNERS.iter().zip(UVS);
    let obj: String = pairs().map(|([x, y, z], [u, v])| format!("v {x} {y} {z}\nvt {u} {v}\n")).collect();
    let obj = format!("mtllib a.mtl\nusemtl m\n{obj}f 1/1 2/2 3/3 4/4");
    assert_albedo(
        &open(&[("a.obj", obj.as_bytes()), ("a.mtl", b"newmtl m\nKd 1 1 1\nmap_Kd ramp.png")]),
        turned_ramp,
    );

    let vertices: Vec<_> = pairs().map(|([x, y, z], [u, v])| format!("{x} {y} {z} {u} {v}")).collect();
    let ply = ply("comment TextureFile ramp.png\n", &["float s", "float t"], &vertices, "4 0 1 2 3");
    assert_albedo(&open(&[("a.ply", ply.as_bytes())]), turned_ramp);

    // glTF's v runs downwards.
    let material = json!({"pbrMetallicRoughness": {"metallicFactor": 0, "baseColorTexture": {"index": 0}}});
    let model =
        gltf("TEXCOORD_0", UVS.map(|[u, v]| [u, 1.0 - v]).as_flattened(), material, json!([{"mesh": 0}]));
    assert_albedo(&model, turned_ramp);
}

#[test]
fn vertex_colours_are_interpolated() {
    let (ramp, coloured) = (|point: DVec2| point.extend(1.0), CORNERS.map(|[x, y, _]| [x, y, 1.0]));
    let lines = |keyword: &str, full: f32| {
        coloured.map(|[x, y, _]| format!("{keyword}{x} {y} 0 {} {} {full}", x * full, y * full))
    };
    assert_albedo(&open(&[("a.obj", (lines("v ", 1.0).join("\n") + "\nf 1 2 3 4").as_bytes())]), ramp);
    let ply = ply("", &["uchar red", "uchar green", "uchar blue"], &lines("", 255.0), "4 0 1 2 3");
    assert_albedo(&open(&[("a.ply", ply.as_bytes())]), ramp);
    let material = json!({"pbrMetallicRoughness": {"metallicFactor": 0}});
    assert_albedo(&gltf("COLOR_0", coloured.as_flattened(), material, json!([{"mesh": 0}])), ramp);
}

#[test]
fn materials_go_to_their_own_faces() {
    let obj = b"mtllib a.mtl\nv 0 0 0\nv .25 0 0\nv .5 0 0\nv 1 0 0\nv 0 1 0\nv .25 1 0\nv .5 1 0\nv 1 1 0
        f 1 2 6 5\nusemtl glow\nf 2 3 7 6\nusemtl shiny\nf 3 4 8 7";
    let mtl = b"newmtl shiny\nKd .1 .2 .3\nKs .4 0 0\nNs 10\nnewmtl glow\nKd 0 0 0\nKe 0 .7 0";
    // Head on, a lit face shows its diffuse colour, 0.15 of that as ambient, and its whole highlight.
    let found = seen(&open(&[("a.obj", obj), ("a.mtl", mtl)]), "directional 0 0 1 1 1 1", Pass::Colour);
    let expected = [DVec3::splat(1.15), dvec3(0.0, 0.7, 0.0), dvec3(0.515, 0.23, 0.345)];
    for (found, point) in found.into_iter().zip(centres(SIDE)) {
        assert_near(found, expected[((point.x * 4.0) as usize).min(2)], 1e-3, &format!("at {point}"));
    }

    let material = json!({"pbrMetallicRoughness": {"metallicFactor": 0, "baseColorFactor": [0.2, 0.4, 0.6, 1]},
        "emissiveFactor": [0.5, 0, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}});
    let model = gltf("TEXCOORD_0", &[0.0; 8], material, json!([{"mesh": 0}]));
    assert_albedo(&model, |_| dvec3(0.2, 0.4, 0.6));
    assert_near(seen(&model, "integrator direct", Pass::Colour)[0], dvec3(2.0, 0.0, 0.0), 1e-4, "the glow");
}

#[test]
fn a_node_moves_its_children() {
    let nodes = json!([{"name": "arm", "translation": [0.5, 0, 0], "children": [1]}, {"name": "hand", "scale": [0.25, 0.5, 1], "mesh": 0}]);
    let mut model =
        gltf("TEXCOORD_0", &[0.0; 8], json!({"pbrMetallicRoughness": {"metallicFactor": 0}}), nodes);
    let graph: Vec<_> = model.nodes.iter().map(|node| (node.name.as_deref(), node.parent)).collect();
    assert_eq!(graph, [(Some("arm"), None), (Some("hand"), Some(0))]);
    let from = |low: DVec2| {
        move |point: DVec2| {
            DVec3::splat(f64::from(point.cmpgt(low).all() && point.cmplt(low + DVec2::new(0.25, 0.5)).all()))
        }
    };
    assert_albedo(&model, from(DVec2::new(0.5, 0.0)));
    model.nodes[0].transform = DAffine3::from_translation(dvec3(0.25, 0.5, 0.0));
    assert_albedo(&model, from(DVec2::new(0.25, 0.5)));
}

#[test]
fn concave_polygons_cover_just_their_insides() {
    let mut random = Rng::with_seed(5);
    for round in 0..40 {
        // A star, begun at any corner and wound either way.
        let (count, start, way) = (random.usize(4..14), random.f64(), if random.bool() { 1.0 } else { -1.0 });
        let corner = |index| {
            DVec2::from_angle(way * TAU * (start + index as f64 / count as f64)) * (0.08 + 0.4 * random.f64())
                + 0.5
        };
        let corners: Vec<DVec2> = (0..count).map(corner).collect();
        let lines = |keyword: &str| {
            corners.iter().map(|at| format!("{keyword}{} {} 0", at.x, at.y)).collect::<Vec<_>>()
        };
        let face = |first: usize| (first..first + count).map(|index| format!(" {index}")).collect::<String>();
        let (name, text) = match round % 2 {
            0 => ("a.obj", format!("{}\nf{}", lines("v ").join("\n"), face(1))),
            _ => ("a.ply", ply("", &[], &lines(""), &format!("{count}{}", face(0)))),
        };
        assert_albedo(&open(&[(name, text.as_bytes())]), |point| {
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let winding: f64 = edges.map(|(from, to)| (*from - point).angle_to(*to - point)).sum();
            DVec3::splat((winding / TAU).round().abs())
        });
    }
}
