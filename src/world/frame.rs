//! Chooses the coordinates that an object is traced in.

use crate::math::{Bounds, Frame};
use crate::scene::{Geometry, Object};
use glam::DVec3;

/// No coordinate in a frame exceeds this, so that squares stay finite. Planes end here.
pub const REACH: f64 = (1u64 << 50) as f64;

/// Centres the frame on the median of the smaller shapes: they are the ones that need the digits.
/// `objects` are the boxes around the scene's objects, and `reach` covers anything else to be held.
pub fn choose_frame(geometry: &Geometry, object: &Object, objects: &[Bounds], reach: f64) -> Frame {
    let mut sample = geometry.sample_bounds(object, objects);
    let size = |bounds: &Bounds| bounds.size().max_element();
    sample.sort_by(|a, b| size(a).total_cmp(&size(b)));
    sample.truncate(sample.len().div_ceil(2));
    // Both are rounded coarsely, so that one shape's moving seldom changes every other's numbers.
    let power_below = |value: f64| (4.0 * (value.log2() / 4.0).floor()).exp2();
    let typical = sample.last().map_or(1.0, |bounds| power_below(size(bounds)));
    let origin = DVec3::from([0, 1, 2].map(|axis| {
        let mut centres: Vec<f64> = sample.iter().map(|bounds| bounds.centre()[axis]).collect();
        centres.sort_by(f64::total_cmp);
        centres
            .get(centres.len() / 2)
            .map_or(0.0, |median| (median / (64.0 * typical)).round() * 64.0 * typical + 0.0)
    }));
    Frame {
        origin,
        scale: typical.recip().min(power_below(REACH / 4.0 / object.reach.max(reach).max(1e-200))),
    }
}
