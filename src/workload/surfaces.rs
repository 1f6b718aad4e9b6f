//! Scenes of tessellated surfaces.

use super::writer::{Writer, cells};
use glam::{DVec2, DVec3};
use std::f64::consts::{PI, TAU};
use std::io::Result;

/// A number in 0..1 that depends only on the keys.
fn random(keys: [i64; 3]) -> f64 {
    let mixed = keys.iter().fold(0x9e37_79b9_7f4a_7c15u64, |state, &key| {
        let state = (state ^ key as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        state ^ state >> 29
    });
    (mixed.wrapping_mul(0x94d0_49bb_1331_11eb) >> 11) as f64 / (1u64 << 53) as f64
}

pub fn dragon(writer: &mut Writer, primitives: usize) -> Result<()> {
    writer.line(
        "camera 3 7.5 18.5 0 5.2 0 0 1 0 40\npoint 9 22 18 .85 .8 .7\ndirectional -1 .5 .4 .2 .25 .35",
    )?;
    writer.floor(120.0)?;
    writer.line("ambient .01 .04 .03\ndiffuse .08 .5 .32\nspecular .3 .3 .3\nshininess 40")?;
    let ring = |turn: f64| DVec3::new((2.0 * turn).sin(), (2.0 * turn).cos(), 0.0);
    let spine = |turn: f64| {
        ring(turn) * (3.1 + 1.35 * (3.0 * turn).cos()) + DVec3::new(0.0, 4.9, 1.7 * (3.0 * turn).sin())
    };
    writer.surface(cells(primitives - 2, 12.0, 3), |along, around| {
        let turn = along * TAU;
        let ahead = (spine(turn + 1e-4) - spine(turn - 1e-4)).normalize();
        let back = ring(turn).reject_from(ahead).normalize();
        let outwards = back * (around * TAU).cos() + back.cross(ahead) * (around * TAU).sin();
        // Overlapping scales on a diagonal lattice, and a crest of spikes along the back.
        let lattice = DVec2::new(along * 96.0 + around * 7.0, along * 96.0 - around * 7.0).fract_gl();
        let scales =
            0.13 * (lattice * PI).map(f64::sin).element_product().sqrt() * lattice.element_sum() / 2.0;
        let from_back = around.min(1.0 - around);
        let crest = 0.75 * (-(from_back / 0.028).powi(2)).exp() * (along * 48.0 * PI).sin().abs().powi(3);
        spine(turn) + outwards * (0.72 + 0.12 * (3.0 * turn).cos() + scales + crest)
    })
}

pub fn hairball(writer: &mut Writer, primitives: usize) -> Result<()> {
    writer.line("camera 0 2 28 0 0 0 0 1 0 42\npoint 20 30 40 .9 .85 .8\ndirectional -1 -.2 .5 .3 .3 .4")?;
    writer.line("ambient .08 .06 .04\ndiffuse .8 .65 .45\nspecular .1 .1 .1\nshininess 20")?;
    let strands = primitives.div_ceil(100);
    let width = (3.0 / (strands as f64).sqrt()).min(0.6);
    (0..strands).try_for_each(|strand| {
        let vector = |key| DVec3::from([0, 1, 2].map(|axis| 2.0 * random([strand as i64, key, axis]) - 1.0));
        let (outwards, bend, curl, phase) = (vector(0).normalize(), vector(1), vector(2), vector(3) * PI);
        writer.surface([primitives / strands / 2, 1], |along, across| {
            let wave = (phase + 11.0 * along).map(f64::sin) * curl;
            let side = outwards.cross(bend + wave).normalize_or_zero();
            (outwards + bend * along * 0.7).normalize() * 9.0 * along.sqrt() + wave + side * width * across
        })
    })
}

/// Smooth noise in 0..1, with features about a unit across.
fn noise(point: DVec2, octave: i64) -> f64 {
    let (cell, blend) = (point.floor().as_i64vec2(), point.fract_gl().map(|t| t * t * (3.0 - 2.0 * t)));
    let row = |y| random([cell.x, y, octave]) * (1.0 - blend.x) + random([cell.x + 1, y, octave]) * blend.x;
    row(cell.y) * (1.0 - blend.y) + row(cell.y + 1) * blend.y
}

pub fn terrain(writer: &mut Writer, primitives: usize) -> Result<()> {
    writer.line("camera 0 17 56 0 2 10 0 1 0 38\ndirectional 1 .75 .35 1.1 .95 .75")?;
    writer.line("ambient .07 .09 .13\ndiffuse .6 .55 .42")?;
    writer.surface(cells(primitives, 1.0, 1), |u, v| {
        let place = DVec2::new(v, u) * 100.0 - 50.0;
        let ridge = |octave: i64| {
            let frequency = f64::from(1 << octave);
            (1.0 - (2.0 * noise(place * frequency / 24.0, octave) - 1.0).abs()).powi(2) / frequency
        };
        DVec3::new(place.x, 6.5 * (0..8).map(ridge).sum::<f64>(), place.y)
    })
}

pub fn interior(writer: &mut Writer, primitives: usize) -> Result<()> {
    const ROOM: f64 = 10.0;
    const HEIGHT: f64 = 5.0;
    writer.line("camera 8.6 1.9 1 3 1.8 9 0 1 0 60\npoint 5 4.2 4 .75 .7 .6\npoint 2 3.5 15 .35 .4 .5")?;
    let rooms = ((primitives as f64 / 4000.0).sqrt() as usize).max(1);
    let (across, along, up) =
        (DVec3::X * ROOM * rooms as f64, DVec3::Z * ROOM * rooms as f64, DVec3::Y * HEIGHT);
    writer.line("ambient .05 .05 .05\ndiffuse .3 .28 .3\nspecular .3 .3 .3\nshininess 200")?;
    writer.panel(DVec3::ZERO, along, across)?;
    writer.line("ambient .12 .11 .1\ndiffuse .7 .66 .58\nspecular 0 0 0")?;
    let mut panels =
        vec![(up, across, along), (DVec3::ZERO, up, along), (along, up, across), (across, along, up)];
    let corners =
        (0..rooms * rooms).map(|room| DVec3::new((room / rooms) as f64, 0.0, (room % rooms) as f64) * ROOM);
    for corner in corners.clone().filter(|_| rooms > 1) {
        // Each wall stops short, which leaves a doorway.
        panels.push((corner + DVec3::new(3.0, 0.0, ROOM - 0.1), up, DVec3::X * (ROOM - 3.0)));
        panels.push((corner + DVec3::new(ROOM - 0.1, 0.0, 3.0), DVec3::Z * (ROOM - 3.0), up));
    }
    panels.iter().try_for_each(|&(corner, first, second)| writer.panel(corner, first, second))?;

    let spare = primitives.saturating_sub(2 + 2 * panels.len());
    let pieces = (spare / (rooms * rooms) / 12).min(8);
    for (corner, piece) in corners.flat_map(|corner| (0..pieces).map(move |piece| (corner, piece))) {
        let is_column = piece % 2 == 0;
        let angle = piece as f64 / 8.0 * TAU + PI / 4.0;
        let foot = corner + DVec3::new(5.0 + 3.0 * angle.cos(), 0.0, 5.5 + 3.0 * angle.sin());
        writer.line(if is_column {
            "diffuse .7 .68 .62\nspecular 0 0 0"
        } else {
            "diffuse .15 .25 .6\nspecular .3 .3 .3"
        })?;
        writer.surface(cells(spare / (rooms * rooms * pieces), 0.6, 3), |rise, around| {
            let (radius, height) = match is_column {
                true => (0.3 + 0.25 * (2.0 * rise - 1.0).powi(8), HEIGHT),
                false => (0.35 + 0.22 * (rise * 6.0).sin(), 1.6),
            };
            foot + DVec3::new((around * TAU).cos() * radius, rise * height, (around * TAU).sin() * radius)
        })?;
    }
    Ok(())
}
