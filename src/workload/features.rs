//! The generated dragon with one feature turned on at a time, and path-traced scenes.

use super::families::Workload;
use crate::image::{Image, Pixels, write_whole};
use std::io;
use std::path::Path;

/// A generated scene with some lines added.
pub struct Feature {
    /// What the benchmark calls it.
    pub name: &'static str,
    workload: Workload,
    /// Lines that go before the scene's own, and after them.
    lines: [&'static str; 2],
}

const fn dragon(name: &'static str, before: &'static str, after: &'static str) -> Feature {
    Feature { name, workload: Workload::Dragon, lines: [before, after] }
}

/// The second part of the standard suite.
pub const FEATURES: &[Feature] = &[
    dragon("dragon+spp4", "", "spp 4"),
    dragon("dragon+glass", "transmission .7 .7 .7", ""),
    dragon("dragon+texture", "texture diffuse picture.png", ""),
    dragon("dragon+mandelbrot", "texture diffuse mandelbrot", ""),
    dragon("dragon+orthographic", "", "projection orthographic 14"),
    dragon("dragon+fisheye", "", "projection fisheye 60 45"),
    dragon("dragon+lens", "", "lens .2"),
    dragon("dragon+spot", "", "spot -6 16 10 0 4 0 1 1 1 15 25"),
    dragon("dragon+quadlight", "", "quadLight -2 20 8 0 0 4 4 0 0 30 30 30"),
    dragon("dragon+cartoon", "", "cartoon 4\nedges 2 0 0 0"),
    dragon("dragon+tonemap", "", "background .3 .4 .6\ntonemap reinhard\ngamma 2.2"),
    dragon("dragon+instance", "object all", "end\ninstance all"),
    dragon("dragon+paths", "", "integrator pathtracer\nspp 4\nbackground .3 .4 .6"),
    Feature {
        name: "interior+paths",
        workload: Workload::Interior,
        lines: ["", "integrator pathtracer\nspp 2"],
    },
];

impl Feature {
    /// Writes the scene, and beside it `picture.png`, which it may use as a texture.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        const SIDE: u32 = 512;
        let pixels = (0..SIDE * SIDE).flat_map(|index| {
            [index % SIDE, index / SIDE, (index % SIDE) ^ (index / SIDE)].map(|value| value as u8 | 64)
        });
        Image::of([SIDE; 2], Pixels::Bytes(pixels.collect())).save(path.with_file_name("picture.png"))?;
        let mut scene = Vec::new();
        self.workload.write(self.workload.standard_size(), &mut scene)?;
        // The added lines go around the shapes, which begin with the first material.
        let (head, shapes) = scene.split_at(memchr::memmem::find(&scene, b"ambient").unwrap_or(0));
        let [before, after] = self.lines.map(str::as_bytes);
        write_whole(path, |stream| {
            [head, before, b"\n", shapes, after].iter().try_for_each(|part| stream.write_all(part))
        })
    }
}
