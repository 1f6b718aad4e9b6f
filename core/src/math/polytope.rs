//! The box around an intersection of half-spaces: one linear programme for each side, by Seidel's
//! incremental method ("Small-dimensional linear programming and convex hulls made easy", 1991).
//!
//! If a half-space cuts off the furthest point so far, the new furthest point lies on its plane,
//! which leaves the same problem in one dimension fewer. In a shuffled order that takes linear time.

use super::bounds::Bounds;
use glam::DVec3;

/// Relative to the coordinates, what is too small to be told from rounding.
const TOLERANCE: f64 = 1e-12;

/// The points `p` with `normal . p <= offset`, for a unit normal.
#[derive(Clone, Copy, Debug)]
pub struct HalfSpace {
    pub normal: DVec3,
    pub offset: f64,
}

impl HalfSpace {
    /// How far outside a point is.
    pub fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The other half.
    pub fn complement(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    fn excludes(self, point: DVec3) -> bool {
        self.height(point) > TOLERANCE * (self.normal.abs().dot(point.abs()) + self.offset.abs())
    }
}

/// A box around the part of `bounds` that lies in all the half-spaces. Sides of `bounds` that are
/// `radius` or more from the origin count as open, and so do those of the result.
pub fn bound_polytope(bounds: Bounds, mut half_spaces: Vec<HalfSpace>, radius: f64) -> Bounds {
    if half_spaces.is_empty() || bounds.is_empty() {
        return bounds;
    }
    for normal in DVec3::AXES {
        let sides = [(normal, bounds.high.dot(normal)), (-normal, -bounds.low.dot(normal))];
        half_spaces.extend(
            sides
                .into_iter()
                .filter(|side| side.1 < radius)
                .map(|(normal, offset)| HalfSpace { normal, offset }),
        );
    }
    fastrand::Rng::with_seed(1).shuffle(&mut half_spaces);
    let extent = |goal: DVec3| {
        let mut point = goal * 4.0 * radius;
        for (index, half_space) in half_spaces.iter().enumerate() {
            if half_space.excludes(point) {
                // With no point left, any bound will do; and the last one is safe if rounding misled us.
                let Some(better) = furthest_on_plane(goal, *half_space, &half_spaces[..index], 4.0 * radius)
                else {
                    break;
                };
                point = better;
            }
        }
        let extent = point.dot(goal);
        extent + extent.abs() * 1e3 * TOLERANCE
    };
    let [low, high] = [-1.0, 1.0].map(|sign| DVec3::from(DVec3::AXES.map(|axis| sign * extent(axis * sign))));
    bounds.intersection(Bounds { low, high })
}

/// The point that is furthest along `goal`, on the plane of `plane`, inside `others` and within
/// about `radius` of the origin.
fn furthest_on_plane(goal: DVec3, plane: HalfSpace, others: &[HalfSpace], radius: f64) -> Option<DVec3> {
    let foot = plane.normal * plane.offset;
    let uphill = goal.reject_from_normalized(plane.normal);
    let mut point = if uphill.length() > TOLERANCE { foot + uphill.normalize() * radius } else { foot };
    for (index, other) in others.iter().enumerate() {
        if !other.excludes(point) {
            continue;
        }
        let along = plane.normal.cross(other.normal);
        (along.length() > TOLERANCE).then_some(())?;
        let (along, across) = (along.normalize(), along.cross(plane.normal).normalize());
        let start = foot - across * (other.height(foot) / other.normal.dot(across));
        let (mut first, mut last) = (-radius, radius);
        for earlier in &others[..index] {
            let slope = earlier.normal.dot(along);
            if slope > TOLERANCE {
                last = last.min(-earlier.height(start) / slope);
            } else if slope < -TOLERANCE {
                first = first.max(-earlier.height(start) / slope);
            }
        }
        // On a level line, the point nearest the origin has the least rounding.
        let slope = goal.dot(along);
        let step = if slope > TOLERANCE {
            last
        } else if slope < -TOLERANCE {
            first
        } else {
            first.max(0.0).min(last)
        };
        point = start + along * step;
    }
    Some(point)
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DMat3;

    #[test]
    fn the_box_is_that_of_the_vertices() {
        let (mut random, everywhere) =
            (fastrand::Rng::with_seed(5), Bounds::around(DVec3::ZERO, DVec3::splat(1e31)));
        for round in 0..200 {
            let centre = DVec3::splat(if round % 2 == 0 { 0.0 } else { 1e5 });
            // Whole numbers give many parallel planes, and many that meet at one vertex.
            let mut normal = || DVec3::from([(); 3].map(|()| f64::from(random.i8(-2..=2))));
            let tetrahedron =
                [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(DVec3::from);
            let normals = tetrahedron
                .into_iter()
                .chain((0..round % 17).map(|_| normal()))
                .filter_map(DVec3::try_normalize);
            let planes: Vec<_> =
                normals.map(|normal| HalfSpace { normal, offset: 1.0 + normal.dot(centre) }).collect();
            let mut expected = Bounds::EMPTY;
            for (a, b, c) in planes
                .iter()
                .flat_map(|a| planes.iter().map(move |b| (a, b)))
                .flat_map(|(a, b)| planes.iter().map(move |c| (a, b, c)))
            {
                let matrix = DMat3::from_cols(a.normal, b.normal, c.normal).transpose();
                if matrix.determinant().abs() > 1e-6 {
                    let vertex = matrix.inverse() * DVec3::new(a.offset, b.offset, c.offset);
                    if planes.iter().all(|plane| plane.height(vertex) < 1e-6) {
                        expected = expected.union(Bounds::of([vertex]));
                    }
                }
            }
            let found = bound_polytope(everywhere, planes, 1e31);
            assert!(
                found.low.abs_diff_eq(expected.low, 1e-3) && found.high.abs_diff_eq(expected.high, 1e-3),
                "{round}: {found:?}, not {expected:?}"
            );
        }
    }
}
