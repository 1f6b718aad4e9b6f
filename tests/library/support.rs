//! Scenes from text, pictures as numbers, and seeded random geometry.

use fastrand::Rng;
use octaray::glam::{DAffine3, DQuat, DVec2, DVec3, Vec3, dvec3};
use octaray::{Backend, Hit, Image, Mesh, Options, Ray, Scene, Source, Tracer, World};
use std::collections::HashMap;

pub const LINEAR: Options = Options { crop: None, linear: true, progress: None };

/// A misspelt command would quietly test something else, so warnings fail too.
pub fn parse(text: &str) -> Scene {
    let parsed = Source::new("test.txt", text).parse().unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(parsed.warnings, []);
    parsed.scene
}

/// The scene, once for each back end that this CPU has, the portable one first.
pub fn worlds(scene: &Scene) -> impl Iterator<Item = World> {
    Backend::available().into_iter().map(|backend| World::with_backend(scene, backend).unwrap())
}

pub fn render(scene: &Scene, options: &Options) -> Image {
    World::new(scene).unwrap().render(&scene.view, options).unwrap().image
}

/// Linear colours, row by row from the top.
pub fn colours(image: &Image) -> Vec<DVec3> {
    image.colours(false).map(Vec3::as_dvec3).collect()
}

pub fn picture(text: &str) -> Vec<DVec3> {
    colours(&render(&parse(text), &LINEAR))
}

pub fn mean(colours: &[DVec3]) -> DVec3 {
    colours.iter().sum::<DVec3>() / colours.len() as f64
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: DVec3, tolerance: f64, what: &str) {
    assert!(found.abs_diff_eq(expected, tolerance), "{what}: found {found}, expected {expected}");
}

/// How many pixels differ by more than `tolerance`. NaN differs from everything.
pub fn differing(first: &[DVec3], second: &[DVec3], tolerance: f64) -> usize {
    assert_eq!(first.len(), second.len());
    first.iter().zip(second).filter(|(first, second)| !first.abs_diff_eq(**second, tolerance)).count()
}

pub fn nearest(world: &World, rays: &[Ray]) -> Vec<Option<Hit>> {
    let mut hits = vec![None; rays.len()];
    world.nearest(rays, &mut hits);
    hits
}

pub fn occluded(world: &World, rays: &[Ray]) -> Vec<bool> {
    let mut blocked = vec![false; rays.len()];
    world.occluded(rays, &mut blocked);
    blocked
}

/// A point between -1 and 1 on each axis.
pub fn point(random: &mut Rng) -> DVec3 {
    dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

/// Moves, shears and, half of the time, mirrors.
pub fn transform(random: &mut Rng, spread: f64) -> DAffine3 {
    let [first, second] = [(); 2].map(|()| DQuat::from_scaled_axis(point(random) * 3.0));
    let scale = (point(random) * 0.4 + 0.8) * if random.bool() { 1.0 } else { -1.0 };
    DAffine3::from_scale_rotation_translation(scale, first, point(random) * spread)
        * DAffine3::from_quat(second)
}

/// Rays about the origin. Runs of 64 share an origin, share a direction or scatter, since each kind
/// walks the tree in its own way. Some lie along an axis, some are short, and the last run is not full.
pub fn rays(random: &mut Rng, runs: usize, reach: f64) -> Vec<Ray> {
    let mut rays = Vec::new();
    for run in 0..runs {
        let (eye, target) = (point(random) * 2.0, point(random) * 0.5);
        for _ in 0..64 {
            let (near, other) = (point(random) * 0.2, point(random));
            let (origin, direction) = match run % 4 {
                0 => (eye, target + near - eye),
                1 => (eye + near, target - eye),
                2 => (other, DVec3::AXES[random.usize(..3)] * near.x.signum()),
                _ => (other * 1.5, near * 3.0 - other),
            };
            let far = if random.u8(..4) == 0 { random.f32() } else { f32::INFINITY };
            rays.push(Ray { far, ..Ray::new((origin * reach).as_vec3(), (direction * reach).as_vec3()) });
        }
    }
    rays.truncate(rays.len() - 5);
    rays
}

/// A closed mesh on the unit sphere: an octahedron whose faces are quartered `levels` times.
pub fn ball(levels: u32) -> Mesh {
    let mut positions = vec![DVec3::X, DVec3::Y, DVec3::Z, -DVec3::X, -DVec3::Y, -DVec3::Z];
    let mut faces =
        vec![[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];
    for _ in 0..levels {
        let mut middles = HashMap::new();
        let mut middle = |a: u32, b: u32| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                positions.push((positions[a as usize] + positions[b as usize]).normalize());
                positions.len() as u32 - 1
            })
        };
        let quarter = |[a, b, c]: [u32; 3]| {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        faces = faces.into_iter().flat_map(quarter).collect();
    }
    Mesh { positions, faces, ..Mesh::default() }
}

/// A closed mesh from -1 to 1, whose faces come in pairs.
pub fn cube() -> Mesh {
    let corner = |index: u32| DVec3::from([4, 2, 1].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let faces = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Mesh { positions: (0..8).map(corner).collect(), faces, ..Mesh::default() }
}

pub fn words(vector: DVec3) -> String {
    format!("{:e} {:e} {:e}", vector.x, vector.y, vector.z)
}

/// A mesh in the scene language, for a scene that has no other vertices.
pub fn typed(mesh: &Mesh) -> String {
    let vertices = mesh.positions.iter().map(|&position| format!("vertex {}\n", words(position)));
    vertices.chain(mesh.faces.iter().map(|[a, b, c]| format!("tri {a} {b} {c}\n"))).collect()
}

/// A scene whose picture is just the unit square in the plane z = 0, seen from 5 away.
pub fn over_unit_square(side: usize, lines: &str) -> Scene {
    parse(&format!("size {side} {side}\ncamera .5 .5 5 .5 .5 0 0 1 0 30\nprojection orthographic 1\n{lines}"))
}

/// Where in that square each pixel's centre is.
pub fn centres(side: usize) -> impl Iterator<Item = DVec2> {
    let at = move |index: usize| (index as f64 + 0.5) / side as f64;
    (0..side * side).map(move |pixel| DVec2::new(at(pixel % side), 1.0 - at(pixel / side)))
}
