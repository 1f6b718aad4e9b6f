//! A small, valid file in each format that is read. Each mesh is the same unit square.

use base64::Engine;
use std::io::Write;
use tempfile::TempDir;

const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
const FACES: [[u8; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

const LANGUAGE: &str = "size 8 8\ncamera 0 1 5 0 0 0 0 1 0 45\noutput a.png\nmaxdepth 3\nattenuation 1 0.1 0
point 1 4 4 1 1 1\ndirectional 1 1 1 .5 .5 .5\nambient .1 .1 .1\ndiffuse 1 0 0\nspecular .2 .2 .2\nshininess 9
maxverts 3\nvertex 0 0 0\nvertex 1 0 0\nvertexcolor 0 1 0 1 0 1\ntri 0 1 2 # a comment
vertexnormal 0 0 1 0 0 1\nvertexnormal 1 0 1 0 1 1\nvertexnormal 0 1 1 0 0 0\ntrinormal 0 1 2
pushTransform\ntranslate 1 0 0\nrotate 0 1 0 30\nscale 1 2 1\nsphere 0 0 0 1\npopTransform
texture diffuse checker 4 1 1 1 0 0 0\ntextureCoord 0 0\ntextureCoord 1 1\ntexturedTri 0 0 1 1 2 0
texture mandelbrot 9\nplane 0 -1 0 0 1 0\ntexture dots.ppm\ndisk 0 0 0 0 0 1 2\nedges 1 0 0 0\ncartoon 4\n";

const PHYSICAL: &str = "size 8 8\ncamera 0 1 5 0 0 0 0 1 0 45\nintegrator pathtracer\nspp 2\nsampler jittered 2 1
lens 0.1 5\nprojection fisheye 90 90\ngamma 2.2\ntonemap ward 100\nenvironment dots.ppm\nlightsamples 2
quadLight -1 3 -1 0 0 2 2 0 0 5 5 5\nspot 0 4 0 0 0 0 1 1 1 10 30\nbrdf ggx\nroughness 0.3\nemission 1 1 0
object part\ndifference\nbox -1 -1 -1 1 1 1\nunion\ncylinder 0 -2 0 0 2 0 0.5\ncone 0 0 0 2 0 0 1\nend\nend\nend
instance part\nbrdf glass\nior 1.4\ntranslate 2 0 0\nintersection\ninstance part repaint\nsphere 0 0 0 1.2\nend
mesh square.obj\ninclude shapes.txt\n";

const EXPRESSIONS: &str = "size 8 8\nframes 4 24\nshutter 0.5 2\nlet r = 1 + 2 * -3^2 / (4 - 1e-1) % 5
camera (sin(t * tau)) 1 (max(5, r)) 0 0 0 0 1 0 (lerp(40, 50, ease(t)))\nrepeat 3 i\nrepeat (i + 1) j
sphere (i - 1) (keys(j, 0, 1, 2, 3)) (random(i, j)) (if(i >= 1 && !j, 0.5, clamp(r, 0, 1)))\nend\nend\n";

const VIEWPORT: &str = "eye 0 0 5\nviewport -1 -1 2 1 -1 2 1 1 2 -1 1 2\npointlight 1 4 4 1 1 1
directionallight 0 -1 -1 1 1 1\nsphere 0 0 0 1 1 1 1 9 .1 .1 .1 1 0 0 .2 .2 .2
ellipsoid 1 0 0 1 2 1 0 0 0 1 1 1 9 .1 .1 .1 1 0 0 0 0 0\ntriangle 0 0 1 1 0 1 0 1 1 1 1 1 9 0 0 0 1 1 1 0 0 0
v 0 0 0\nv 2 0 0\nv 1 0.5 0\nv 0 2 0\nf 1 2/1 3//1 -1\n";

const OBJ: &str = "mtllib square.mtl\no square\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\nvn 0 0 1
usemtl red\ns 1\nf 1/1/1 2/2/1 -2/1/1 -1/-1/-1\n";

const MTL: &str =
    "newmtl red\nKd 1 0 0\nKs .5 .5 .5\nKe 0 0 0\nNs 20\nNi 1.5\nd 0.9\nillum 4\nmap_Kd -s 1 dots.ppm
Tf 1 .5 1\nbump dots.ppm -bm 2\nnewmtl back\nPr .5\nPm 1\nPs .1\nPc 1\nPcr .2\naniso .3\nanisor .1\nTr .2
map_d -imfchan r -o 1 2 -clamp on dots.ppm\nmap_Ke -mm 0 2 dots.ppm\nmap_Pr dots.ppm\nnorm dots.ppm\n";

const SIDES: &str =
    "mtllib square.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\nv nan 0 0\nusemtl back\ns 1\nf 1 2 3 4
f 1 2\ns 2\nusemtl none\nf 4 3 2 1\nl 1 2\n";

const STRIPS: &str = "ply\nformat ascii 1.0\ncomment TextureFile dots.ppm\nelement vertex 4\nproperty float x
property float y\nelement tristrips 1\nproperty list int int64 vertex_indices\nelement face 2
property list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber\nproperty float red
property uchar alpha\nend_header\n0 0\n1 0\n0 1\n1 1\n8 0 1 2 3 -1 0 1 2\n3 0 1 2 6 0 0 1 0 1 1 1 200 9\n3 1 2 3 0 0 9 255\n";

const CLOUD: &str =
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z
property float red\nend_header\n0 0 0 1\n1 0 0 0.5\n0 1 2 0\n";

const THREE_MF: &str = r##"<?xml version="1.0" encoding="UTF-8"?>
<model unit="centimeter" xmlns:m="urn:m"><resources>
<basematerials id="1"><base name="red" displaycolor="#FF0000" /></basematerials>
<m:colorgroup id="2"><m:color color="#00FF00FF" /><m:color color="#0000FF" /></m:colorgroup>
<object id="3" pid="1" pindex="0"><mesh><vertices>
<vertex x="0" y="0" z="0" />
<vertex x="0.1" y="0" z="0" />
<vertex x="0.1" y="0.1" z="0" />
<vertex x="0" y="0.1" z="0" />
</vertices><triangles>
<triangle v1="0" v2="1" v3="2" pid="2" p1="0" p2="1" p3="1" />
<triangle v1="0" v2="2" v3="3" />
</triangles></mesh></object>
<object id="4"><components>
<component objectid="3" transform="0 1 0 -1 0 0 0 0 1 2 0 0" />
</components></object>
</resources><build>
<item objectid="4" transform="0 -1 0 1 0 0 0 0 1 0 2 0" />
</build></model>"##;

pub fn zip(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut file);
    for &(name, bytes) in parts {
        let (mut entry, config) =
            archive.new_file(name).compression_method(rawzip::CompressionMethod::DEFLATE).start().unwrap();
        let mut writer =
            config.wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::default()));
        writer.write_all(bytes).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    file
}

pub fn three_mf(model: &[u8]) -> Vec<u8> {
    let links =
        br#"<Relationships><Relationship Target="/3D/a%20b.model" Type="urn:a/3dmodel"/></Relationships>"#;
    zip(&[("_rels/.rels", links), ("3D/a b.model", model)])
}

pub fn ply_header(format: &str, vertices: u64, faces: u64) -> String {
    format!(
        "ply\nformat {format} 1.0\ncomment a square\nelement vertex {vertices}\nproperty float x\nproperty float y\n\
        property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nelement face {faces}\n\
        property list uchar int vertex_indices\nend_header\n"
    )
}

fn binary_ply(format: &str, bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = ply_header(format, 4, 1).into_bytes();
    for corner in CORNERS {
        file.extend(corner.into_iter().flat_map(|value| bytes(value.to_bits())).chain([255, 128, 0]));
    }
    file.extend([4].into_iter().chain((0..4).flat_map(bytes)));
    file
}

fn text_stl() -> String {
    let vertex = |index: u8| {
        let [x, y, z] = CORNERS[usize::from(index)];
        format!("vertex {x} {y} {z}\n")
    };
    let facet = |face: [u8; 3]| {
        format!("facet normal 0 0 1\nouter loop\n{}endloop\nendfacet\n", face.map(vertex).concat())
    };
    format!("solid square\n{}endsolid square\n", FACES.map(facet).concat())
}

pub fn binary_stl(declared: u32) -> Vec<u8> {
    let mut file = [&[b' '; 80][..], &declared.to_le_bytes()].concat();
    for face in FACES {
        let numbers =
            [0.0, 0.0, 1.0].into_iter().chain(face.into_iter().flat_map(|index| CORNERS[usize::from(index)]));
        file.extend(numbers.flat_map(f32::to_le_bytes).chain([0, 0]));
    }
    file
}

pub fn gltf_buffer() -> Vec<u8> {
    let positions = CORNERS.into_iter().flatten().flat_map(f32::to_le_bytes);
    positions.chain(FACES.into_iter().flatten()).chain([0, 0]).collect()
}

pub const GLTF_PRIMITIVE: &str = r#"{"attributes": {"POSITION": 0}, "indices": 1, "material": 0, "mode": 4}"#;

pub fn gltf_json(uri: &str) -> String {
    let json = r#"{"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
"nodes": [{"children": [1], "translation": [2, 0, 0]}, {"mesh": 0, "translation": [-2, 0, 0]}],
"meshes": [{"primitives": [PRIMITIVE]}],
"materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": {"index": 0}}}],
"textures": [{"source": 0}], "images": [{"uri": "dots.ppm"}],
"accessors": [{"bufferView": 0, "count": 4, "componentType": 5126, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0],
"sparse": {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0}}},
{"bufferView": 1, "byteOffset": 0, "componentType": 5121, "count": 6, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 12}, {"buffer": 0, "byteOffset": 48, "byteLength": 6}],
"buffers": [{URI"byteLength": 56}]}"#;
    json.replace("PRIMITIVE", GLTF_PRIMITIVE).replace("URI", uri)
}

pub fn gltf() -> String {
    let data = base64::prelude::BASE64_STANDARD.encode(gltf_buffer());
    gltf_json(&format!(r#""uri": "data:application/octet-stream;base64,{data}", "#))
}

fn glb() -> Vec<u8> {
    let (mut json, buffer) = (gltf_json("").into_bytes(), gltf_buffer());
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + buffer.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(buffer.len()), b"BIN\0", &buffer].concat()
}

pub fn meshes() -> Vec<(&'static str, Vec<u8>)> {
    let rows = "0 0 0 255 0 0\n1 0 0 0 255 0\n1 1 0 0 0 255\n0 1 0 9 9 9\n4 0 1 2 3\n";
    vec![
        ("square.obj", OBJ.into()),
        ("text.ply", (ply_header("ascii", 4, 1) + rows).into()),
        ("little.ply", binary_ply("binary_little_endian", u32::to_le_bytes)),
        ("big.ply", binary_ply("binary_big_endian", u32::to_be_bytes)),
        ("text.stl", text_stl().into()),
        ("binary.stl", binary_stl(2)),
        ("square.3mf", three_mf(THREE_MF.as_bytes())),
        ("square.gltf", gltf().into()),
        ("square.glb", glb()),
    ]
}

pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    let texts = [
        ("classic.txt", LANGUAGE),
        ("physical.txt", PHYSICAL),
        ("expressions.txt", EXPRESSIONS),
        ("viewport.scene", VIEWPORT),
        ("square.mtl", MTL),
        ("sides.obj", SIDES),
        ("strips.ply", STRIPS),
        ("cloud.ply", CLOUD),
        ("square.model", THREE_MF),
    ];
    texts
        .into_iter()
        .map(|(name, text)| (name, text.into()))
        .chain(meshes())
        .chain(crate::gltf_files::specimens())
        .collect()
}

/// A folder with every specimen, and the files that they name.
pub fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let named = [("dots.ppm", b"P6 2 1 255 abcxyz".to_vec()), ("shapes.txt", b"sphere 0 2 0 1\n".to_vec())];
    for (name, bytes) in all().into_iter().chain(named) {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}
