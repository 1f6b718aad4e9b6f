//! Finds everything that gives off light, when a physical integrator first asks.

use super::World;
use super::nested::BODY;
use crate::math::MISS;
use crate::scene::Integrator;
use crate::shade::{Emitters, Lamp};
use crate::shape::{HEADER, Kind, Shapes, Triangle, Vast};
use glam::{Mat3, Vec3};

/// Anything larger has a plane in it, and cannot be aimed at.
const LARGEST_BALL: f32 = 1e12;

impl World {
    /// The lamps and, for the path tracer, every shape that glows.
    pub(crate) fn emitters(&self, integrator: Integrator) -> &Emitters {
        // Up to this many lights are each taken at every hit. A closed form never chooses among them.
        let (slot, most_groups) = match integrator {
            Integrator::PathTracer => (0, 6),
            Integrator::AnalyticDirect => (1, usize::MAX),
            _ => (2, 64),
        };
        self.emitters[slot].get_or_init(|| {
            let mut lamps = self.lamps.clone();
            if integrator == Integrator::PathTracer {
                self.root.shapes.iter().for_each(|shapes| self.add_glowing(shapes, &mut lamps));
                self.add_glowing_instances(&mut lamps);
            }
            lamps.retain(|lamp| lamp.brightness() > 0.0);
            let sizes = self.soups().map(|soup| soup.tree.bounds[0].distance(soup.tree.bounds[1]));
            let size = sizes.filter(|&size| size < LARGEST_BALL).fold(1.0, f32::max);
            Emitters::new(lamps, most_groups, size)
        })
    }

    fn add_glowing(&self, shapes: &Shapes, lamps: &mut Vec<Lamp>) {
        let first_quad = self.lamps.iter().map(|lamp| lamp.order).min().unwrap_or(MISS);
        for (leaf, _) in shapes.soup.tree.leaves() {
            for lane in 0..leaf.count {
                let record = shapes.soup.record(leaf.first + lane);
                let (order, colour) = (record[0].to_bits(), self.materials.emission(record[1].to_bits()));
                if colour == Vec3::ZERO || order >= first_quad {
                    continue;
                }
                let mut centre = Vec3::from_slice(&record[HEADER..]);
                let axes = || {
                    Mat3::from_cols_slice(&record[HEADER + 3..]).as_dmat3().transpose().inverse().as_mat3()
                };
                let radius = match shapes.kind {
                    Kind::Plane => continue,
                    // One with no area has no normal.
                    Kind::Triangle if centre == Vec3::ZERO => continue,
                    Kind::Triangle => {
                        lamps.push(Lamp::triangle(
                            Triangle::corners(&shapes.soup, leaf, lane),
                            colour,
                            order,
                        ));
                        continue;
                    }
                    Kind::Sphere => record[HEADER + 3],
                    Kind::Vast => {
                        let (anchor, kind) = Vast::anchor_and_kind(&record[HEADER..]);
                        centre -= axes() * anchor;
                        ball_around(kind, axes())
                    }
                    kind => ball_around(kind, axes()),
                };
                lamps.extend((radius > 0.0).then(|| Lamp::ball(centre, radius * 1.0001, colour, order)));
            }
        }
    }

    fn add_glowing_instances(&self, lamps: &mut Vec<Lamp>) {
        let Some(instances) = &self.instances else { return };
        for (leaf, [low, high]) in instances.tree.leaves() {
            let record = instances.record(leaf.first);
            let own = self.bodies[record[BODY].to_bits() as usize].brightest_material;
            let colour =
                self.materials.emission(if record[1].to_bits() == MISS { own } else { record[1].to_bits() });
            let radius = low.distance(high) / 2.0;
            if colour != Vec3::ZERO && radius < LARGEST_BALL {
                lamps.push(Lamp::ball(low.midpoint(high), radius, colour, record[0].to_bits()));
            }
        }
    }
}

/// The radius of a ball around a unit shape with these axes.
fn ball_around(kind: Kind, axes: Mat3) -> f32 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = axes;
    let z = if kind == Kind::Disk { Vec3::ZERO } else { z };
    let corner =
        [x + y + z, x + y - z, x - y + z, x - y - z].map(Vec3::length).into_iter().fold(0.0, f32::max);
    // Gershgorin's bound on the longest stretch, which is exact where the axes are square.
    let stretch = [x, y, z]
        .map(|a| a.dot(x).abs() + a.dot(y).abs() + a.dot(z).abs())
        .into_iter()
        .fold(0.0, f32::max)
        .sqrt();
    if matches!(kind, Kind::Ellipsoid | Kind::Disk) { stretch } else { corner }
}
