//! Scenes of repeated shapes, after Haines's Standard Procedural Databases (1987).

use super::writer::Writer;
use glam::{DQuat, DVec3};
use std::f64::consts::TAU;
use std::io::Result;

/// Child `index`'s part of `total`, when `children` share it as evenly as they can.
fn share(total: usize, children: usize, index: usize) -> usize {
    total / children + usize::from(index < total % children)
}

pub fn sphereflake(writer: &mut Writer, primitives: usize) -> Result<()> {
    writer.line("camera 3.4 3.2 4.2 0 1.25 0 0 1 0 40\npoint 6 9 4 .6 .55 .5\npoint -5 7 6 .3 .35 .45")?;
    writer.floor(40.0)?;
    writer.line("ambient .02 .02 .02\ndiffuse .45 .33 .15\nspecular .5 .5 .5\nshininess 60")?;
    flake(writer, DVec3::Y, DVec3::Y, 1.0, primitives - 2)
}

fn flake(writer: &mut Writer, centre: DVec3, axis: DVec3, radius: f64, spheres: usize) -> Result<()> {
    if spheres == 0 {
        return Ok(());
    }
    writer.sphere(centre, radius)?;
    (0..9).try_for_each(|child| {
        // Six around the equator, and three above.
        let (turn, rise) =
            if child < 6 { (child as f64 / 6.0, 0.0) } else { (child as f64 / 3.0 + 1.0 / 12.0, 0.955f64) };
        let local = DQuat::from_rotation_y(turn * TAU) * DVec3::new(rise.cos(), rise.sin(), 0.0);
        let outwards = DQuat::from_rotation_arc(DVec3::Y, axis) * local;
        flake(
            writer,
            centre + outwards * radius * 4.0 / 3.0,
            outwards,
            radius / 3.0,
            share(spheres - 1, 9, child),
        )
    })
}

pub fn tetrahedron(writer: &mut Writer, primitives: usize) -> Result<()> {
    writer
        .line("camera 11 9 27 0 5.8 0 0 1 0 38\npoint 10 30 30 .8 .75 .7\ndirectional -1 .6 .4 .25 .3 .4")?;
    writer.floor(200.0)?;
    writer.line("ambient .06 .03 .02\ndiffuse .8 .35 .15\nspecular .15 .15 .15\nshininess 30")?;
    let base = |third: f64| DQuat::from_rotation_y(third * TAU / 3.0) * DVec3::new(0.0, 0.01, 10.0);
    subdivide(writer, [base(0.0), base(1.0), base(2.0), DVec3::Y * 200f64.sqrt()], (primitives - 6) / 12)
}

fn subdivide(writer: &mut Writer, corners: [DVec3; 4], divisions: usize) -> Result<()> {
    if divisions > 0 {
        return (0..4).try_for_each(|child| {
            subdivide(
                writer,
                corners.map(|corner| corner.midpoint(corners[child])),
                share(divisions - 1, 4, child),
            )
        });
    }
    let first = writer.vertex_count();
    corners.into_iter().try_for_each(|corner| writer.vertex(corner).map(drop))?;
    let faces = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
    faces.into_iter().try_for_each(|face| writer.triangle(face.map(|corner| first + corner)))
}

pub fn grid(writer: &mut Writer, primitives: usize) -> Result<()> {
    writer
        .line("camera 15 11 19 0 -.6 0 0 1 0 36\npoint 30 40 20 .7 .7 .65\ndirectional -.3 .4 1 .3 .3 .4")?;
    writer.line("ambient .03 .03 .04\ndiffuse .2 .35 .5\nspecular .55 .55 .55\nshininess 80")?;
    let side = (1..).find(|side: &usize| side.pow(3) >= primitives).unwrap_or(1);
    let spacing = 10.0 / side as f64;
    (0..primitives).try_for_each(|index| {
        let cell =
            DVec3::from([index % side, index / (side * side), index / side % side].map(|cell| cell as f64));
        writer.sphere((cell + 0.5) * spacing - 5.0, 0.36 * spacing)
    })
}
