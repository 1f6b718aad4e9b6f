//! Files as other systems and editors leave them.

use crate::folder::{Folder, SCENE};
use image::{ImageFormat, Rgb, RgbImage};

fn with_windows_line_ends(text: &str) -> String {
    format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
}

/// Writes a scene with a mesh, its materials and a texture, and returns the picture. `asked` is how
/// the files refer to one another, which may not be quite how they are `named`.
fn render(named: [&str; 4], asked: [&str; 3], edit: fn(&str) -> String) -> Vec<u8> {
    let (folder, [scene, mesh, materials, texture]) = (Folder::new(), named);
    let square = "v -2 -1 1\nv 0 -1 1\nv 0 1 1\nv -2 1 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3 4/4\n";
    let lines = format!("{SCENE}mesh \"{}\"\ntexture \"{}\"\nsphere 1.5 0 1 0.5\n", asked[0], asked[2]);
    folder.write(&format!("dossier é/{scene}"), edit(&lines));
    folder.write(&format!("dossier é/{mesh}"), edit(&format!("mtllib {}\n{square}", asked[1])));
    folder.write(
        &format!("dossier é/{materials}"),
        edit(&format!("newmtl paint\nKd 1 1 1\nmap_Kd {}\n", asked[2])),
    );
    let green = RgbImage::from_pixel(2, 2, Rgb([0, 255, 0]));
    green.save_with_format(folder.path(&format!("dossier é/{texture}")), ImageFormat::Png).unwrap();
    folder.run(&format!("'dossier é/{scene}' --strict -o 'image ü.png'"));
    let [red, green, ..] = folder.image("image ü.png")[(20, 25)].0;
    assert!(red == 0 && green > 0, "the mesh has its texture");
    folder.read("image ü.png")
}

const PLAIN: [&str; 4] = ["a.txt", "b.obj", "c.mtl", "d.png"];
const ASKED: [&str; 3] = ["b.obj", "c.mtl", "d.png"];

fn plain() -> Vec<u8> {
    render(PLAIN, ASKED, str::to_owned)
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    assert!(render(PLAIN, ASKED, with_windows_line_ends) == plain());
}

#[test]
fn names_may_have_spaces_and_accents() {
    let named @ [_, asked @ ..] = ["ma scène.txt", "le carré.obj", "la matière.mtl", "緑 色.png"];
    assert!(render(named, asked, str::to_owned) == plain());
}

#[test]
fn extensions_may_be_capitals() {
    let named @ [_, asked @ ..] = ["A.TXT", "B.OBJ", "C.MTL", "D.PNG"];
    assert!(render(named, asked, str::to_owned) == plain());
}

#[test]
fn files_are_found_in_another_letter_case() {
    assert!(render(["a.txt", "B.OBJ", "C.Mtl", "D.PNG"], ASKED, str::to_owned) == plain());
}
