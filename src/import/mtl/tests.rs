//! What MTL's statements become, against values worked out by hand.

use crate::image::{Image, Pixels};
use crate::import::Model;
use crate::scene::{Brdf, Channel, ColourSpace, Material, TextureSlot, Wrap};
use glam::{Vec2, Vec3, vec3};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n";

fn open(obj: &str, mtl: &str) -> Model {
    let folder = tempfile::tempdir().unwrap();
    let pictures: [(&str, &[u8]); 4] = [
        ("grey 2.png", &[0, 0, 0, 200, 200, 200]),
        ("colour.png", &[200, 30, 30, 20, 90, 20]),
        ("normals.png", &[128, 128, 255, 218, 128, 218]),
        ("leaf.png", &[0, 99, 0, 255, 0, 99, 0, 0]),
    ];
    for (name, bytes) in pictures {
        Image::new([2, 1], Pixels::Bytes(bytes.into())).unwrap().save(folder.path().join(name)).unwrap();
    }
    std::fs::write(folder.path().join("my own.mtl"), mtl).unwrap();
    std::fs::write(folder.path().join("a.obj"), obj).unwrap();
    Model::open(folder.path().join("a.obj")).unwrap()
}

fn with_lines(lines: &str) -> Model {
    open(&format!("mtllib my own.mtl\n{TRIANGLE}"), &format!("newmtl m\n{lines}"))
}

#[track_caller]
fn material(lines: &str) -> Material {
    let model = with_lines(lines);
    assert_eq!(model.warnings(), []);
    model.materials[0].validate().unwrap();
    model.materials[0].clone()
}

#[test]
fn options_come_before_or_after_a_name_with_spaces() {
    for line in [
        "-blendu off -s 3 2 1 -o .25 -mm 0 1 -clamp on grey 2.png",
        "-s 3 2\t\"C:\\maps\\grey 2.png\" -clamp on -o 0.25 0 0 # a comment",
    ] {
        let material = material(&format!("map_Kd {line}"));
        let texture = material.texture(TextureSlot::BaseColour).unwrap();
        assert_eq!(texture.transform.transform_point2(Vec2::ONE), Vec2::new(3.25, 2.0));
        assert_eq!((texture.wrap, texture.colour_space), ([Wrap::Clamp; 2], ColourSpace::View));
        assert_eq!(material.diffuse, Vec3::ONE);
    }
}

#[test]
fn a_cut_out_goes_by_the_channel_that_has_it() {
    for (lines, channel) in [
        ("map_d grey 2.png", Some(Channel::Red)),
        ("map_d leaf.png", Some(Channel::Alpha)),
        ("map_d -imfchan b leaf.png", Some(Channel::Blue)),
        ("map_Kd leaf.png", Some(Channel::Alpha)),
        ("map_Kd colour.png\nmap_d colour.png", None),
    ] {
        let material = material(lines);
        let found = material.texture(TextureSlot::Opacity).map(|mask| (mask.channel, mask.colour_space));
        assert_eq!(found, channel.map(|channel| (channel, ColourSpace::Linear)), "{lines}");
    }
}

#[test]
fn a_bump_picture_may_be_a_normal_map() {
    let bumpy = material("bump -bm 2 grey 2.png");
    assert!(bumpy.texture(TextureSlot::Bump).is_some() && bumpy.texture(TextureSlot::Normal).is_none());
    assert_eq!(bumpy.extras().bump_height, 0.02);
    assert!(material("map_bump colour.png").texture(TextureSlot::Bump).is_some());
    for keyword in ["map_Bump", "norm", "map_Disp"] {
        let tilted = material(&format!("{keyword} normals.png -bm 0.5"));
        assert!(tilted.texture(TextureSlot::Bump).is_none() && tilted.texture(TextureSlot::Normal).is_some());
        assert_eq!(tilted.extras().normal_scale[0], 0.5);
    }
}

#[test]
fn a_map_is_not_multiplied_by_zero() {
    let material = material("Ns 9\nKe 0 0 0\nmap_Ke colour.png\nKs .5\nmap_Ks colour.png");
    assert_eq!((material.emission, material.specular), (Vec3::ONE, Vec3::splat(0.5)));
    assert!(material.texture(TextureSlot::Emission).and(material.texture(TextureSlot::Specular)).is_some());
}

#[test]
fn glass_is_told_from_what_is_faint_or_opaque() {
    for (lines, opacity, transmission, index) in [
        ("d .75\nTr .75", 0.75, None, 1.0),
        ("Tr .75\nNi 1.5", 0.25, None, 1.0),
        ("Tr 1", 1.0, None, 1.0),
        ("illum 4\nTf 1 1 1\nNi 1", 1.0, None, 1.0),
        ("illum 4\nd .5\nTf 1 .5 0\nNi 1.25", 1.0, Some(vec3(0.5, 0.25, 0.0)), 1.25),
        ("d .5\nTf 1 .5 0\nNi 1.25", 1.0, Some(vec3(0.5, 0.25, 0.0)), 1.0),
        ("illum 7", 1.0, Some(Vec3::ONE), 1.5),
        ("illum 7\nTf .25 .25 .25\nNi 2", 1.0, Some(Vec3::splat(0.75)), 2.0),
    ] {
        let found = material(lines);
        let found = (found.extras().opacity, found.transmission, found.refractive_index);
        assert_eq!(found, (opacity, transmission, index), "{lines}");
    }
}

#[test]
fn the_physical_keys_choose_the_physical_model() {
    let found =
        material("Pr .5\nmap_Pm grey 2.png\nPs .5\nPc 1\nPcr .25\naniso .5\nanisor .5\nTf .75 .75 .75");
    assert_eq!((found.brdf, found.roughness, found.metallic), (Brdf::MetallicRoughness, Some(0.25), 1.0));
    let extras = found.extras();
    assert_eq!((extras.sheen, extras.clearcoat, extras.clearcoat_roughness), (Vec3::splat(0.5), 1.0, 0.0625));
    assert_eq!((extras.anisotropy, extras.anisotropy_rotation), (0.5, std::f32::consts::PI));
    assert_eq!((extras.clearness, found.transmission), (0.75, None));
}

#[test]
fn what_is_left_out_is_named_with_its_line() {
    let warnings = with_lines("decal colour.png\nKd 0,5 0,5 0,5\nmap_Kd -t 1 colour.png").warnings();
    assert_eq!(warnings.len(), 3);
    for (warning, (line, word)) in warnings.iter().zip([(2, "`decal`"), (3, "`kd`"), (4, "`-t`")]) {
        assert!(warning.message.contains(word) && warning.line.as_ref().unwrap().0 == line, "{warning}");
    }
    let warnings = open(&format!("mtllib my own.mtl\n{TRIANGLE}"), "newmtl other").warnings();
    assert!(warnings[0].message.contains("`m`"));
}

#[test]
fn a_missing_library_does_not_cost_the_others() {
    let model = open(&format!("mtllib gone.mtl my own.mtl\n{TRIANGLE}"), "newmtl m\nKd 0 1 0");
    assert_eq!((model.materials[0].diffuse, model.warnings().len()), (Vec3::Y, 1));
}

#[test]
fn polygons_that_are_back_to_back_show_only_their_fronts() {
    // The back has its own vertices, and is cut along the other diagonal.
    let square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
    let faces = "usemtl a\nf 1 2 9\nf 1 2 3 4\nusemtl b\nf 8 7 6 5\nf 1 2 9";
    let model = open(&format!("mtllib my own.mtl\n{square}{square}v 0 0 1\n{faces}"), "newmtl a\nnewmtl b");
    let runs = model
        .submeshes
        .iter()
        .map(|run| (run.faces.clone(), model.materials[run.material.unwrap()].extras().single_sided));
    assert_eq!(runs.collect::<Vec<_>>(), [(0..1, false), (1..3, true), (3..5, true), (5..6, false)]);
}
