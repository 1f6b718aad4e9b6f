//! Shows points as spheres that are just large enough to close up into a surface.

use super::model::Model;
use super::not_numbers::is_traceable;
use crate::scene::Material;
use glam::{DVec3, Vec3};
use octaray_core::math::Bounds;
use rayon::prelude::*;

/// Colours that round to the same of this many levels in each channel share a material.
const LEVELS: usize = 32;
/// The points whose neighbours are looked for.
const PROBES: usize = 63;
/// On a square grid, this many neighbours are one step away.
const NEIGHBOURS: usize = 4;
/// In steps. It closes the middle of the grid's squares.
const RADIUS: f64 = 0.75;
/// As a share of the cloud's size, so that a few points are still points.
const LARGEST_RADIUS: f64 = 0.02;

/// `colours` has one for each position, or none. Scanners write NaN where they saw nothing.
pub fn add_to(model: &mut Model, positions: &[DVec3], colours: &[Vec3]) {
    let points: Vec<DVec3> = positions.iter().copied().filter(|&at| is_traceable(at)).collect();
    if points.is_empty() {
        return;
    }
    let radius = radius(&points);
    let sphere = |at: &DVec3| at.extend(radius).to_array();
    if colours.is_empty() {
        return model.spheres.push((None, points.iter().map(sphere).collect()));
    }
    let mut cells = vec![(DVec3::ZERO, Vec::new()); LEVELS.pow(3)];
    for (at, colour) in positions.iter().zip(colours).filter(|(at, _)| is_traceable(**at)) {
        let colour = if colour.is_finite() { colour.clamp(Vec3::ZERO, Vec3::ONE) } else { Vec3::ONE };
        let levels = colour.to_array().map(|value| (value * (LEVELS - 1) as f32).round() as usize);
        let (sum, spheres) = &mut cells[levels.iter().fold(0, |cell, level| cell * LEVELS + level)];
        *sum += colour.as_dvec3();
        spheres.push(sphere(at));
    }
    for (sum, spheres) in cells.into_iter().filter(|(_, spheres)| !spheres.is_empty()) {
        let material = model.add_material(Material::matt((sum / spheres.len() as f64).as_vec3()));
        model.spheres.push((Some(material), spheres));
    }
}

/// Goes by the median spacing, which stray points do not move.
fn radius(points: &[DVec3]) -> f64 {
    let size = Bounds::of(points.iter().copied()).size().max_element();
    let probes = points.par_iter().step_by(points.len().div_ceil(PROBES));
    let mut steps: Vec<f64> = probes.map(|&probe| step_at(probe, points)).collect();
    steps.sort_by(f64::total_cmp);
    (RADIUS * steps[steps.len() / 2]).min(LARGEST_RADIUS * if size > 0.0 { size } else { 1.0 })
}

/// The distance within which a point has its neighbours, not counting copies of itself.
fn step_at(probe: DVec3, points: &[DVec3]) -> f64 {
    let mut nearest = [f64::INFINITY; NEIGHBOURS];
    for square in points.iter().map(|point| point.distance_squared(probe)) {
        if square < nearest[NEIGHBOURS - 1] && square > 0.0 {
            nearest[NEIGHBOURS - 1] = square;
            nearest.sort_by(f64::total_cmp);
        }
    }
    nearest[NEIGHBOURS - 1].sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{files::Files, source::Source};

    #[test]
    fn a_grid_closes_up_whatever_strays_from_it() {
        let mut text = "ply\nformat ascii 1.0\nelement vertex 2502\nproperty float x\nproperty float y\n\
            property float z\nproperty uchar red\nend_header\nnan nan nan 0\n900 0 0 255\n"
            .to_owned();
        text.extend((0..2500).map(|index| format!("{} {} 0 0\n", index % 50 * 2, index / 50 * 2)));
        let model = Model::read(&Source::new("a.ply", text), &mut Files::default()).unwrap();
        let groups =
            model.spheres.iter().map(|(own, all)| (model.materials[own.unwrap()].diffuse, all.len(), all[0]));
        let expected = [(Vec3::ZERO, 2500, [0.0, 0.0, 0.0, 1.5]), (Vec3::X, 1, [900.0, 0.0, 0.0, 1.5])];
        assert_eq!(groups.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn one_point_has_a_size() {
        let mut model = Model::default();
        add_to(&mut model, &[DVec3::X], &[]);
        assert_eq!(model.spheres, [(None, vec![[1.0, 0.0, 0.0, 0.02]])]);
    }
}
