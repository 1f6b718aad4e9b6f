//! What real OBJ, PLY, STL and 3MF files and pictures hold, and the slips that they have.

use crate::models::{assert_albedo, open};
use crate::specimens::{binary_stl, three_mf, zip};
use image::ImageFormat;
use octaray::glam::{DVec3, Vec3, dvec3};
use octaray::{Image, Mesh, Parsed, Source};
use std::io::Cursor;

const SQUARE: &str = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";

#[track_caller]
fn parse(name: &str, bytes: impl Into<Vec<u8>>) -> Parsed {
    Source::new(name, bytes).parse().unwrap()
}

#[track_caller]
fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    Source::new(name, bytes).parse().expect_err(name).to_string()
}

/// The first mesh, and the warnings.
#[track_caller]
fn read(name: &str, bytes: impl Into<Vec<u8>>) -> (Mesh, String) {
    let Parsed { scene, warnings, .. } = parse(name, bytes);
    ((*scene.geometry().meshes[0]).clone(), warnings.iter().map(ToString::to_string).collect())
}

fn ply(header: &str, body: &str) -> String {
    let vertices = "element vertex 4\nproperty float x\nproperty float y\nproperty float z";
    format!("ply\nformat ascii 1.0\n{vertices}\n{header}\nend_header\n{body}")
}

#[test]
fn smoothing_stops_between_groups() {
    let roof = |second: &str| {
        let text = format!("v 0 0 1\nv 0 1 1\nv -4 0 0\nv 4 0 0\ns 1\nf 1 2 3\ns {second}\nf 2 1 4");
        let mesh = read("a.obj", text).0;
        mesh.normals.at(&mesh, 0).unwrap()[0]
    };
    assert!(roof("1 # again").abs_diff_eq(Vec3::Z, 1e-6));
    for apart in ["2", "off"] {
        assert!(roof(apart).abs_diff_eq(Vec3::new(-1.0, 0.0, 4.0).normalize(), 1e-6));
    }
}

#[test]
fn what_is_not_a_number_costs_only_the_faces_that_need_it() {
    for bad in ["nan", "-nan(ind)", "1.#QNAN", "-1.#IND00", "inf", "1e39"] {
        let text = format!(
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 {bad}\nvn {bad} {bad} 0\nvt {bad} 0\nf 1/1/1 2/1/1 3/1/1\nf 1 2\n"
        );
        let (mesh, warnings) = read("a.obj", &*text);
        assert_eq!((mesh.faces, &*warnings), (vec![[0, 1, 2]], ""), "{bad}");
        assert!(read("a.obj", text + "f 1 2 4").1.contains("1 of 2"), "{bad}");
    }
    assert!(refusal("a.obj", "v 0 0 0\nv 1 0 0\nv nan 0 0\nf 1 2 3").contains("not a number"));
    assert!(refusal("a.obj", "v 0 0 0\nv 1 0 zero").starts_with("a.obj:2:"));
}

#[test]
fn lines_and_edges_are_named_as_left_out() {
    assert!(read("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2").1.contains("lines"));
    let header = "element face 1\nproperty list uchar int vertex_index\nelement edge 1\nproperty int vertex1";
    assert!(read("a.ply", ply(header, &format!("{SQUARE}3 0 1 2\n0"))).1.contains("edges"));
}

#[test]
fn strips_keep_their_winding_and_restart() {
    let header = "element tristrips 1\nproperty list int int64 vertex_indices";
    let mesh = read("a.ply", ply(header, &format!("{SQUARE}10 0 1 3 2 2 -1 3 2 1 -1"))).0;
    assert_eq!(mesh.faces, [[0, 1, 3], [3, 1, 2], [3, 2, 1]]);
}

#[test]
fn ply_faces_have_their_own_colours_and_textures() {
    let faces = "element face 2\nproperty list uchar int vertex_indices";
    let halves = |lower: DVec3, upper: DVec3| {
        move |at: octaray::glam::DVec2| if at.x + at.y < 1.01 { lower } else { upper }
    };
    // The diagonal is moved off the pixels' centres.
    let square = "0 0 0\n1.02 0 0\n1 1 0\n0 1.02 0\n";
    let header = format!("{faces}\nproperty float red\nproperty float green\nproperty float blue");
    let text = ply(&header, &format!("{square}3 0 1 3 255 0 51\n3 1 2 3 0 102 0"));
    assert_albedo(&open(&[("a.ply", text.as_bytes())]), halves(dvec3(1.0, 0.0, 0.2), dvec3(0.0, 0.4, 0.0)));

    let header =
        format!("comment TextureFile r.ppm\ncomment TextureFile g.ppm\n{faces}\nproperty int texnumber");
    let text = ply(&header, &format!("{square}3 0 1 3 1\n3 1 2 3 0"));
    let files =
        [("a.ply", text.as_bytes()), ("r.ppm", b"P3 1 1 255 255 0 0 "), ("g.ppm", b"P3 1 1 255 0 255 0 ")];
    assert_albedo(&open(&files), halves(DVec3::Y, DVec3::X));
}

#[test]
fn an_stl_file_is_believed_over_its_count() {
    for (count, padding, warns) in
        [(0, 0, false), (1, 0, false), (1, 1, false), (2, 100, false), (6, 0, true)]
    {
        let (mesh, warnings) = read("a.stl", [binary_stl(count), vec![0; padding]].concat());
        assert_eq!((mesh.faces.len(), !warnings.is_empty()), (2, warns), "{count}");
    }
}

#[test]
fn stl_facets_may_have_colours() {
    let mut file = binary_stl(2);
    file[132..134].copy_from_slice(&0xfc00u16.to_le_bytes());
    assert_eq!(read("a.stl", file).0.colours.values, [Vec3::X, Vec3::ONE]);
}

#[test]
fn stl_text_may_end_in_many_ways() {
    let corners: String = SQUARE.lines().map(|line| format!("vertex {line}\n")).collect();
    for (end, warns) in [("end solid a", false), ("ENDSOLIDa\n; by hand", false), ("", true)] {
        let (mesh, warnings) = read(
            "a.stl",
            format!("solid\nfacet normal nan 0 0\nouter loop\n{corners}end loop\nend facet\n{end}"),
        );
        assert_eq!((mesh.faces.len(), !warnings.is_empty()), (2, warns), "{end}");
    }
}

fn model(resources: &str, item: &str) -> String {
    format!("<model><resources>{resources}</resources><build><item {item}/></build></model>")
}

/// Object 1, a triangle that covers the unit square.
fn triangle(paint: &str) -> String {
    format!(
        r#"<object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/>
        <vertex x="0" y="2" z="0"/></vertices><triangles><triangle v1="0" v2="1" v3="2" {paint}/></triangles></mesh></object>"#
    )
}

#[test]
fn three_mf_triangles_take_materials_colours_and_textures_from_their_own_part() {
    let groups = r##"<basematerials id="5"><base displaycolor="#000000"/><base displaycolor="#FF3300"/></basematerials>
        <m:colorgroup id="6"><m:color color="#000000"/><m:color color="#ff0000"/><m:color color="#00ff00"/></m:colorgroup>
        <m:texture2d id="7" path="/b.ppm"/><m:texture2dgroup id="8" texid="7"><m:tex2coord u="0" v="0"/></m:texture2dgroup>"##;
    let painted = |paint: &str| {
        let root = model("", r#"objectid="1" p:path="/3D/Objects/Part.model""#);
        let part = model(&format!("{groups}{}", triangle(paint)), r#"objectid="99""#);
        let parts = [
            ("3D/3dmodel.model", root.as_bytes()),
            ("3D/Objects/part.model", part.as_bytes()),
            ("b.ppm", b"P3 1 1 255 0 0 255 "),
        ];
        open(&[("a.3mf", &zip(&parts))])
    };
    assert_albedo(&painted(r#"pid="5" p1="1""#), |_| dvec3(1.0, 0.2, 0.0));
    assert_albedo(&painted(r#"pid="6" p1="0" p2="1" p3="2""#), |at| (at / 2.0).extend(0.0));
    assert_albedo(&painted(r#"pid="8" p1="0""#), |_| DVec3::Z);
}

#[test]
fn three_mf_names_what_is_wrong_or_left_out() {
    let file = |resources: &str| three_mf(model(resources, r#"objectid="1""#).as_bytes());
    assert!(
        refusal("a.3mf", file(&triangle("").replace(r#"v3="2""#, r#"v3="3""#)))
            .contains("line 2: there is no vertex 3")
    );
    assert!(refusal("a.3mf", file("")).contains("no object 1"));
    assert!(read("a.3mf", file(&triangle(r#"paint_color="4""#))).1.contains("painted"));
    assert!(read("a.3mf", file(&triangle(r#"pid="4" p1="0""#))).1.contains("does not have"));
}

#[test]
fn three_mf_cannot_expand_without_bound() {
    let holder = |id: u32, inner: u32| {
        format!(
            r#"<object id="{id}"><components>{}</components></object>"#,
            format!(r#"<component objectid="{inner}"/>"#).repeat(2)
        )
    };
    assert!(
        refusal("a.3mf", three_mf(model(&holder(1, 1), r#"objectid="1""#).as_bytes()))
            .contains("contains itself")
    );
    let doublings: String = (1..40).map(|id| holder(id + 1, id)).collect();
    let text = model(&(triangle("") + &doublings), r#"objectid="40""#);
    assert!(refusal("a.3mf", three_mf(text.as_bytes())).contains("components make more"));
    assert!(refusal("a.3mf", three_mf(&vec![b' '; 80 << 20])).contains("unpacks to more"));
}

#[test]
fn each_kind_of_picture_gives_its_pixels() {
    let pixels = [10, 20, 30, 255, 40, 50, 60, 0];
    for format in [ImageFormat::Tga, ImageFormat::Tiff, ImageFormat::WebP, ImageFormat::Bmp] {
        let mut file = Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut file, &pixels, 2, 1, image::ColorType::Rgba8, format).unwrap();
        assert_eq!(*Image::decode(file.get_ref()).unwrap().to_bytes(), pixels, "{format:?}");
    }
    let vast = [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 32, 0];
    assert!(Image::decode(&vast).is_err());
}

#[test]
fn grey_float_pictures_and_any_hdr_signature_are_read() {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, WritableImage};
    let mut exr = Cursor::new(Vec::new());
    let channels =
        AnyChannels::sort([AnyChannel::new("Y", FlatSamples::F32(vec![0.5, 4.0]))].into_iter().collect());
    exr::prelude::Image::from_channels((2, 1), channels).write().to_buffered(&mut exr).unwrap();
    let pfm = [&b"Pf\n2 1\n-1\n"[..], &0.5f32.to_le_bytes(), &4f32.to_le_bytes()].concat();
    let hdr =
        [&b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n"[..], &[128; 4], &[128, 128, 128, 131]].concat();
    for file in [exr.into_inner(), pfm, hdr] {
        assert_eq!(*Image::decode(&file).unwrap().to_floats(), [0.5, 0.5, 0.5, 4.0, 4.0, 4.0]);
    }
}

#[test]
fn ply_faces_with_no_properties_are_not_taken_for_a_point_cloud() {
    let text = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nelement face 1\nend_header\n0 0\n";
    let error = octaray::Source::new("bare.ply", text).parse().expect_err("the face has no corners");
    assert!(error.to_string().contains("vertex_indices"), "{error}");
}

#[test]
fn smoothing_keeps_a_prisms_caps_flat_and_its_sides_round() {
    for sides in [4, 12] {
        let point =
            |at: usize| octaray::glam::DVec2::from_angle(std::f64::consts::TAU * at as f64 / sides as f64);
        let ring = |z: u32| {
            (0..sides).map(|at| format!("v {} {} {z}\n", point(at).x, point(at).y)).collect::<String>()
        };
        let walls: String = (0..sides)
            .map(|at| (at + 1, (at + 1) % sides + 1))
            .map(|(a, b)| format!("f {a} {b} {} {}\n", b + sides, a + sides))
            .collect();
        let cap: String = (1..=sides).map(|at| format!(" {}", at + sides)).collect();
        let mesh = read("a.obj", format!("{}{}s 1\n{walls}f{cap}", ring(0), ring(9))).0;
        for face in 0..mesh.faces.len() {
            let corners @ [a, b, c] = mesh.corners(face);
            let flat = (b - a).cross(c - a).normalize();
            for (normal, corner) in mesh.normals.at(&mesh, face).unwrap().into_iter().zip(corners) {
                let expected = if sides == 4 || flat.z > 0.5 { flat } else { corner.with_z(0.0) };
                assert!(normal.as_dvec3().abs_diff_eq(expected, 1e-4), "{sides}: {normal} at {corner}");
            }
        }
    }
}

#[test]
fn stl_text_may_have_a_facet_on_each_line_and_zeros_in_its_name() {
    let facet = "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet\n";
    let (mesh, warnings) = read("a.stl", format!("solid vertex\0\0\n{facet}{facet}endsolid"));
    assert_eq!((mesh.faces.len(), mesh.corners(1)[2], &*warnings), (2, DVec3::Y, ""));
}

#[test]
fn a_slicers_modifiers_are_not_shown() {
    let faces = |resources: &str, name: &str, settings: &str| {
        let (root, settings) = (
            model(resources, r#"objectid="3""#),
            format!(r#"<config><object id="3">{settings}</object></config>"#),
        );
        let Parsed { scene, warnings, .. } =
            parse("a.3mf", zip(&[("3D/3dmodel.model", root.as_bytes()), (name, settings.as_bytes())]));
        let meshes = scene.geometry().meshes.iter();
        (meshes.flat_map(|mesh| &mesh.faces).filter(|face| **face == [0, 1, 2]).count(), warnings.len())
    };
    let doubled = triangle("")
        .replace(r#"id="1""#, r#"id="3""#)
        .replace("</triangles>", r#"<triangle v1="0" v2="1" v3="2"/></triangles>"#);
    let parts = triangle("")
        + &triangle("").replace(r#"id="1""#, r#"id="2""#)
        + r#"<object id="3"><components><component objectid="1"/><component objectid="2"/></components></object>"#;
    for ([prusa, bambu], fewer, warnings) in [
        (["ModelPart", "normal_part"], 0, 0),
        (["SupportBlocker", "modifier_part"], 1, 0),
        (["NegativeVolume", "negative_part"], 1, 1),
    ] {
        let expected = (faces(&doubled, "none", "").0 - fewer, warnings);
        let volume = format!(
            r#"<volume firstid="1" lastid="1"><metadata key="volume_type" value="{prusa}"/></volume>"#
        );
        assert_eq!(faces(&doubled, "Metadata/Slic3r_PE_model.config", &volume), expected);
        assert_eq!(
            faces(&parts, "Metadata/model_settings.config", &format!(r#"<part id="2" subtype="{bambu}"/>"#)),
            expected
        );
    }
}

#[test]
fn a_tiff_file_is_turned_upright_and_its_alpha_divided_out() {
    use tiff::tags::Tag;
    let mut file = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::RGBA8>(1, 2).unwrap();
    image.encoder().write_tag(Tag::Orientation, 4u16).unwrap();
    image.encoder().write_tag(Tag::ExtraSamples, 1u16).unwrap();
    image.write_data(&[51, 0, 17, 51, 1, 2, 3, 255]).unwrap();
    assert_eq!(*Image::decode(file.get_ref()).unwrap().to_bytes(), [1, 2, 3, 255, 255, 0, 85, 51]);
}
