//! Image filtering, against sums over the texels themselves.

use crate::support::{LINEAR, assert_near, centres, colours, mean, over_unit_square, render, worlds};
use fastrand::Rng;
use octaray::glam::{DAffine3, DVec2, DVec3, Vec2, dvec3};
use octaray::{
    Attribute, ColourSpace, Filter, Image, Material, Mesh, Pixels, Scene, Texture, TextureSlot, UvSet, View,
    World, Wrap,
};
use std::sync::Arc;

const CORNERS: [DVec2; 4] = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];

fn image(size: [u32; 2], byte: impl FnMut(u32) -> u8) -> Arc<Image> {
    Arc::new(Image::new(size, Pixels::Bytes((0..size[0] * size[1] * 3).map(byte).collect())).unwrap())
}

/// The unit square, unlit, with these two sets of UVs.
fn square(side: usize, texture: Texture, sets: [&dyn Fn(DVec2) -> DVec2; 2]) -> Scene {
    let [uvs, second_uvs] =
        sets.map(|set| Attribute::<Vec2>::per_vertex(CORNERS.map(|corner| set(corner).as_vec2()).into()));
    let (positions, faces) = (CORNERS.map(|corner| corner.extend(0.0)).into(), vec![[0, 1, 2], [0, 2, 3]]);
    let mut scene = over_unit_square(side, "");
    let material = Material::default().with_texture(TextureSlot::Ambient, texture);
    scene
        .add_mesh(
            Mesh { positions, faces, uvs, second_uvs, ..Mesh::default() },
            DAffine3::IDENTITY,
            &material,
        )
        .unwrap();
    scene
}

/// Weighs every texel of the image, laid out over the plane, by its distance from `uv`.
fn filtered(image: &Image, uv: DVec2, wrap: [Wrap; 2], filter: Filter) -> DVec3 {
    let (size, texels) = (image.size().map(i64::from), colours(image));
    let place = [uv.x * size[0] as f64, (1.0 - uv.y) * size[1] as f64];
    let [columns, rows] = [0, 1].map(|axis| {
        let count = size[axis];
        let weighed = (-4 * count..4 * count).map(|index| {
            let away = (index as f64 + 0.5 - place[axis]).abs();
            let weight =
                if filter == Filter::Nearest { f64::from(away < 0.5) } else { (1.0 - away).max(0.0) };
            let texel = match wrap[axis] {
                Wrap::Clamp => index.clamp(0, count - 1),
                Wrap::Mirror if index.div_euclid(count) % 2 != 0 => count - 1 - index.rem_euclid(count),
                _ => index.rem_euclid(count),
            };
            (texel, weight)
        });
        weighed.filter(|&(_, weight)| weight > 0.0).collect::<Vec<_>>()
    });
    let pairs = rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)));
    pairs.map(|(row, column)| texels[(row.0 * size[0] + column.0) as usize] * row.1 * column.1).sum()
}

#[test]
fn each_wrap_and_filter_gives_the_weighted_texels() {
    let mut random = Rng::with_seed(1);
    let (image, spread) = (image([5, 3], |_| random.u8(..)), |point: DVec2| point * 4.0 - 1.513);
    let wraps = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp];
    for filter in [Filter::Nearest, Filter::Bilinear, Filter::Trilinear] {
        for wrap in wraps.into_iter().flat_map(|across| wraps.map(|up| [across, up])) {
            let scene = square(32, Texture { wrap, filter, ..image.clone().into() }, [&spread; 2]);
            for world in worlds(&scene) {
                let found = colours(&world.render(&scene.view, &LINEAR).unwrap().image);
                for (found, point) in found.into_iter().zip(centres(32)) {
                    let what = format!("{filter:?} {wrap:?} at {point}");
                    assert_near(found, filtered(&image, spread(point), wrap, filter), 1e-3, &what);
                }
            }
        }
    }
}

#[test]
fn only_the_trilinear_filter_averages_what_a_pixel_cannot_resolve() {
    let stripes = image([64, 64], |index| if index / 3 % 2 == 0 { 255 } else { 0 });
    let furthest_from_grey = |filter| {
        let scene = square(16, Texture { filter, ..stripes.clone().into() }, [&|point| point * 3.1; 2]);
        colours(&render(&scene, &LINEAR)).iter().map(|colour| (colour.x - 0.5).abs()).fold(0.0, f64::max)
    };
    assert!(furthest_from_grey(Filter::Trilinear) < 0.005);
    assert!(furthest_from_grey(Filter::Bilinear) > 0.3);
}

#[test]
fn a_shrunken_image_keeps_its_mean_and_its_layout() {
    let mut random = Rng::with_seed(2);
    let noisy_ramp = image([128, 128], |index| (index / 3 % 128) as u8 + random.u8(..128));
    let texture = Texture { wrap: [Wrap::Clamp; 2], ..noisy_ramp.clone().into() };
    let (found, texels) =
        (colours(&render(&square(8, texture, [&|point| point; 2]), &LINEAR)), colours(&noisy_ramp));
    for (pixel, found) in found.into_iter().enumerate() {
        let block: Vec<_> = (0..256)
            .map(|index| texels[(pixel / 8 * 16 + index / 16) * 128 + pixel % 8 * 16 + index % 16])
            .collect();
        assert_near(found, mean(&block), 0.006, "the mean of the texels under a pixel");
    }
}

#[test]
fn a_texture_goes_by_its_own_uv_set() {
    let halves = image([2, 1], |index| if index < 3 { 0 } else { 255 });
    for (uv_set, expected) in [(UvSet::First, [0.0, 1.0, 0.0, 1.0]), (UvSet::Second, [1.0, 1.0, 0.0, 0.0])] {
        let texture = Texture { uv_set, filter: Filter::Nearest, ..halves.clone().into() };
        let scene = square(2, texture, [&|point| point, &|point| DVec2::new(point.y, point.x)]);
        for (found, expected) in colours(&render(&scene, &LINEAR)).into_iter().zip(expected) {
            assert_near(found, DVec3::splat(expected), 1e-5, &format!("{uv_set:?}"));
        }
    }
}

#[test]
fn one_world_decodes_its_textures_for_each_views_gamma() {
    let plain = image([1, 1], |index| [5, 128, 188][index as usize]);
    let stored = dvec3(5.0, 128.0, 188.0) / 255.0;
    // From a table of the sRGB curve.
    let srgb = dvec3(0.001518, 0.215861, 0.502886);
    for colour_space in [ColourSpace::View, ColourSpace::Linear, ColourSpace::Srgb] {
        let scene = square(1, Texture { colour_space, ..plain.clone().into() }, [&|point| point; 2]);
        let world = World::new(&scene).unwrap();
        for (gamma, decoded) in [(1.0, stored), (2.0, stored * stored)] {
            let expected = match colour_space {
                ColourSpace::View => decoded,
                ColourSpace::Linear => stored,
                ColourSpace::Srgb => srgb,
            };
            let image = world.render(&View { gamma, ..scene.view.clone() }, &LINEAR).unwrap().image;
            // A curve other than a square is kept to ten bits.
            let tolerance = if colour_space == ColourSpace::Srgb { 1.0 / 1020.0 } else { 1e-4 };
            assert_near(
                colours(&image)[0],
                expected,
                tolerance,
                &format!("{colour_space:?} at gamma {gamma}"),
            );
        }
    }
}
