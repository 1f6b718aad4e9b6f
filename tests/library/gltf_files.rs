//! Small glTF files for the tests and the fuzzer. All begin as the unit square.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use meshoptimizer_rs::{Workspace, codec};
use serde_json::{Value, json};

pub const CORNERS: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
/// With v downwards, so that a picture stands upright on the square.
pub const UVS: [f32; 8] = [0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0];
pub const PRIMITIVE: &str = "/meshes/0/primitives/0";

/// The square in the colour (255, 51, 0), from Draco's own encoder. Attribute 0 is the colour.
const DRACO: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/ARECAAAA/wAAAQICAwEAAQEACQMAAQIBAQEBAmdZNVUF/49VBQS7yI2AAAAAAP8AAAABAQEAAwMBMAEQAwAogpgAAAAAAP8/AAAAAAAAAAAAAAAAAAAAAIA/Dg==";

/// ETC1S, and UASTC under Zstandard, from Basis Universal's encoder. The top left is half-clear red.
pub const BASIS: [&str; 2] = [
    "q0tUWCAyMLsNChoKAAAAAAEAAAAIAAAACAAAAAAAAAAAAAAAAQAAAAEAAAABAAAAaAAAADwAAACkAAAAJAAAAMgAAAAAAAAAjwAA\
    AAAAAABXAQAAAAAAAAMAAAAAAAAAAAAAAAAAAAA8AAAAAAAAAAIAOACjAQIAAwMAAAgIAAAAAAAAAAA/AAAAAAAAAAAA/////0AA\
    Pw8AAAAAAAAAAP////8fAAAAS1RYd3JpdGVyAEJhc2lzIFVuaXZlcnNhbCAyLjEwAAAEAAIAMAAAAAkAAAAuAAAAAAAAAAAAAAAA\
    AAAAAQAAAAEAAAACAAAAIMBEAAAAAAAQtEEIRwATAQAAAAAASAIRwIQAAQAAAACSBxCAKQAAAAAAECgLpuMHrKqqqlJVVVUFQMBE\
    AAAAAAAAkmYAmAAAAAAAAEE8BEQJGAAAAAbt9pIIREEAmAAQAAAAAEAEAiRe4g==",
    "q0tUWCAyMLsNChoKAAAAAAEAAAAIAAAACAAAAAAAAAAAAAAAAQAAAAEAAAACAAAAaAAAACwAAACUAAAAJAAAAAAAAAAAAAAAAAAA\
    AAAAAAC4AAAAAAAAACAAAAAAAAAAQAAAAAAAAAAsAAAAAAAAAAIAKACmAQIAAwMAABAAAAAAAAAAAAB/AwAAAAAAAAAA/////x8A\
    AABLVFh3cml0ZXIAQmFzaXMgVW5pdmVyc2FsIDIuMTAAACi1L/0gQL0AAHj3HwAAEHoAFwDg/x8C4AECAGcWrgEj",
];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"mode": 6}]}], "accessors": [], "bufferViews": [], "images": [], "textures": []
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.attribute("POSITION", "VEC3", &CORNERS);
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        self.json.pointer_mut(PRIMITIVE).unwrap()
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape}),
        )
    }

    pub fn floats(&mut self, shape: &str, values: &[f32]) -> usize {
        let width =
            shape.strip_prefix("VEC").map_or(if shape == "MAT4" { 16 } else { 1 }, |n| n.parse().unwrap());
        self.accessor(shape, 5126, values.len() / width, bytemuck::cast_slice(values))
    }

    pub fn attribute(&mut self, name: &str, shape: &str, values: &[f32]) {
        self.primitive()["attributes"][name] = self.floats(shape, values).into();
    }

    /// A texture of one colour, which has alpha unless that is 255.
    pub fn texture(&mut self, colour: [u8; 4]) -> usize {
        self.picture(&ktx2(colour))
    }

    fn picture(&mut self, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let image = self.push("images", json!({"bufferView": view, "mimeType": "image/ktx2"}));
        self.push("textures", json!({"extensions": {"KHR_texture_basisu": {"source": image}}}))
    }

    pub fn with_material(mut self, material: Value) -> Self {
        (self.json["materials"], self.primitive()["material"]) = (json!([material]), 0.into());
        self
    }

    /// Adds a clip of one channel, with keys at 1 and 3 seconds.
    pub fn animate(&mut self, name: &str, target: (usize, &str), interpolation: &str, values: &[f32]) {
        let shape = match target.1 {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", &[1.0, 3.0]), self.floats(shape, values));
        self.json.as_object_mut().unwrap().entry("animations").or_insert(json!([]));
        let samplers = json!([{"input": input, "output": output, "interpolation": interpolation}]);
        let channels = json!([{"sampler": 0, "target": {"node": target.0, "path": target.1}}]);
        self.push("animations", json!({"name": name, "samplers": samplers, "channels": channels}));
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut json = json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header =
            [*b"glTF", word(2), word(28 + json.len() + self.buffer.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    /// With a line for each value, which suits the fuzzer.
    pub fn text(&self) -> Vec<u8> {
        let (mut json, data) = (self.json.clone(), BASE64_STANDARD.encode(&self.buffer));
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": format!("data:;base64,{data}")}]);
        format!("{json:#}").into()
    }
}

/// One UASTC block in the mode for a solid colour.
fn ktx2(colour: [u8; 4]) -> Vec<u8> {
    let channels = if colour[3] == 255 { 0 } else { 3 << 24 };
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    let format = [44, 0, 0x28_0002, 0x1_01a6, 0x303, 16, 0, 0x7f_0000 | channels, 0, 0, u32::MAX, 0, 0, 0];
    let block = 0x17 | u128::from(u32::from_le_bytes(colour)) << 5;
    let words = header.into_iter().chain(level).chain(format).flat_map(u32::to_le_bytes);
    b"\xabKTX 20\xbb\r\n\x1a\n".iter().copied().chain(words).chain(block.to_le_bytes()).collect()
}

pub fn textured(picture: &str) -> Gltf {
    let mut file = Gltf::square();
    let index = file.picture(&BASE64_STANDARD.decode(picture).unwrap());
    file.with_material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": index}}}))
}

pub fn draco() -> Gltf {
    let mut file = Gltf::square();
    let view = file.view(&BASE64_STANDARD.decode(DRACO).unwrap());
    file.json["accessors"] = json!([{"componentType": 5126, "count": 4, "type": "VEC3"},
        {"componentType": 5121, "normalized": true, "count": 4, "type": "VEC3"}]);
    *file.primitive() = json!({"attributes": {"POSITION": 0, "COLOR_0": 1}, "extensions":
        {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 1, "COLOR_0": 0}}}});
    file
}

/// Its positions have the exponential filter: 2 times 2 to the power of -1 is 1.
pub fn meshopt(extension: &str) -> Gltf {
    let (mut file, workspace) = (Gltf::square(), &mut Workspace::default());
    let corners = CORNERS.map(|value| 0xff00_0000 | (2 * value as u32));
    let vertices =
        codec::encode_vertex_buffer(bytemuck::cast_slice(&corners), 4, 12, Default::default(), workspace);
    let indices = codec::encode_index_buffer(&[0, 1, 2, 0, 2, 3], Default::default(), workspace);
    let streams = [
        (file.accessor("VEC3", 5126, 4, &vertices.unwrap()), 4, 12, "ATTRIBUTES", "EXPONENTIAL"),
        (file.accessor("SCALAR", 5123, 6, &indices.unwrap()), 6, 2, "TRIANGLES", "NONE"),
    ];
    for (view, count, stride, mode, filter) in streams {
        let plain = &file.json["bufferViews"][view];
        let packed = json!({"buffer": 0, "byteOffset": plain["byteOffset"], "byteLength": plain["byteLength"],
            "count": count, "byteStride": stride, "mode": mode, "filter": filter});
        file.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": count * stride, "extensions": {extension: packed}});
    }
    *file.primitive() = json!({"attributes": {"POSITION": 1}, "indices": 2});
    file
}

/// The lower corners follow node 1, the upper right one node 2, and the upper left one both.
/// Node 2 was bound 1 above the origin, where it still is. The morph target lifts corner 0 along z.
pub fn rigged() -> Gltf {
    let mut file = Gltf::square();
    file.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(4));
    file.attribute("TANGENT", "VEC4", &[1.0, 0.0, 0.0, -1.0].repeat(4));
    file.primitive()["attributes"]["JOINTS_0"] =
        file.accessor("VEC4", 5121, 4, &[0, 1, 0, 0].repeat(4)).into();
    let weights = [255, 0, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 127, 127, 0, 0];
    file.primitive()["attributes"]["WEIGHTS_0"] = file.accessor("VEC4", 5121, 4, &weights).into();
    let lift = file.floats("VEC3", &[&[0.0, 0.0, 1.0][..], &[0.0; 9]].concat());
    file.primitive()["targets"] = json!([{"POSITION": lift}]);
    let unbinds =
        [0.0, -1.0].map(|y| octaray::glam::Mat4::from_translation([0.0, y, 0.0].into()).to_cols_array());
    file.json["skins"] =
        json!([{"joints": [1, 2], "inverseBindMatrices": file.floats("MAT4", unbinds.as_flattened())}]);
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, {"translation": [0, 1, 0]}]);
    file.json["scenes"] = json!([{"nodes": [0, 1]}]);
    file.animate("rise", (2, "translation"), "LINEAR", &[0.0, 1.0, 0.0, 0.0, 5.0, 0.0]);
    file.animate("turn round", (1, "rotation"), "LINEAR", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.6, 0.0, 0.8]);
    file.animate("", (0, "weights"), "CUBICSPLINE", &[9.0, 0.0, 1.0, 2.0, 1.0, 9.0]);
    file
}

pub fn instanced() -> Gltf {
    let mut file = Gltf::square();
    let turns = file.accessor("VEC4", 5120, 2, &[0, 0, 0, 127, 0, 0, 127, 0]);
    let attributes = json!({"ROTATION": turns, "TRANSLATION": file.floats("VEC3", &[0.0, 0.0, 1.0, 0.0, 0.0, 2.0]),
        "SCALE": file.floats("VEC3", &[1.0, 1.0, 1.0, 3.0, 3.0, 3.0])});
    file.json["nodes"] = json!([{"mesh": 0, "scale": [2, 2, 2], "camera": 0, "extensions": {
        "EXT_mesh_gpu_instancing": {"attributes": attributes}, "KHR_lights_punctual": {"light": 0}}}]);
    file.json["cameras"] =
        json!([{"name": "eye", "type": "perspective", "perspective": {"yfov": 0.5, "znear": 1}}]);
    file.json["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7, "spot": {}}]}});
    file
}

/// Every extension of the material at once, and a green variant.
pub fn layered() -> Gltf {
    let mut file = Gltf::square();
    file.attribute("TEXCOORD_0", "VEC2", &UVS);
    file.attribute("COLOR_0", "VEC4", &[1.0, 1.0, 1.0, 0.25].repeat(4));
    let map = json!({"index": file.texture([10, 20, 30, 40]), "scale": 2});
    let mut file = file.with_material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.75], "baseColorTexture": map, "metallicFactor": 0.25,
            "roughnessFactor": 0.5, "metallicRoughnessTexture": map},
        "alphaMode": "MASK", "alphaCutoff": 0.01, "normalTexture": map, "emissiveFactor": [1, 0.5, 0], "emissiveTexture": map,
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4}, "KHR_materials_ior": {"ior": 1.25},
            "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0],
                "specularTexture": map, "specularColorTexture": map},
            "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.25, "clearcoatTexture": map,
                "clearcoatRoughnessTexture": map, "clearcoatNormalTexture": map},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.75,
                "sheenColorTexture": map, "sheenRoughnessTexture": map},
            "KHR_materials_transmission": {"transmissionFactor": 0.5, "transmissionTexture": map},
            "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0.25]},
            "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 1, "anisotropyTexture": map},
            "KHR_materials_iridescence": {"iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessMaximum": 800,
                "iridescenceTexture": map, "iridescenceThicknessTexture": map}}}));
    file.push(
        "materials",
        json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 0], "metallicFactor": 0}}),
    );
    file.json["extensions"] =
        json!({"KHR_materials_variants": {"variants": [{"name": "usual"}, {"name": "leaf green"}]}});
    file.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
    file
}

pub fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let scene = "size 8 8\ncamera 0 0 5 0 0 0 0 1 0 45\npose (t + 2) turn round\nmesh rigged.gltf
variant \"leaf green\"\npose 2 2\nmesh layered.glb\nmesh rigged.gltf\npose none\nvariant none\n";
    vec![
        ("draco.glb", draco().glb()),
        ("meshopt.glb", meshopt("KHR_meshopt_compression").glb()),
        ("rigged.gltf", rigged().text()),
        ("instanced.gltf", instanced().text()),
        ("layered.glb", layered().glb()),
        ("layered.gltf", layered().text()),
        ("posed.txt", scene.into()),
    ]
}
