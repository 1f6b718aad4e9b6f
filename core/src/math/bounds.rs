//! Axis-aligned boxes in double precision.

use glam::{DAffine3, DVec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the smallest coordinates.
    pub low: DVec3,
    /// The corner with the largest coordinates.
    pub high: DVec3,
}

impl Bounds {
    /// The box around nothing.
    pub const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };

    /// The box that reaches `reach` from `centre` along each axis.
    #[inline]
    pub fn around(centre: DVec3, reach: DVec3) -> Self {
        Self { low: centre - reach, high: centre + reach }
    }

    /// The box around some points.
    #[inline]
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let boxes = points.into_iter().map(|point| Self { low: point, high: point });
        boxes.fold(Self::EMPTY, Self::union)
    }

    /// Whether the box holds no point.
    #[inline]
    pub fn is_empty(self) -> bool {
        !self.low.cmple(self.high).all()
    }

    /// The box around both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The part that lies in both.
    pub fn intersection(self, other: Self) -> Self {
        let shared = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if shared.is_empty() { Self::EMPTY } else { shared }
    }

    /// The middle of the box.
    #[inline]
    pub fn centre(self) -> DVec3 {
        (self.low + self.high) / 2.0
    }

    /// The length of each side.
    #[inline]
    pub fn size(self) -> DVec3 {
        self.high - self.low
    }

    /// How far `point` is from the box; zero inside it.
    #[inline]
    pub fn distance_to(self, point: DVec3) -> f64 {
        (self.low - point).max(point - self.high).max(DVec3::ZERO).length()
    }

    /// The largest magnitude of any coordinate inside.
    #[inline]
    pub fn reach(self) -> f64 {
        if self.is_empty() { 0.0 } else { self.low.abs().max(self.high.abs()).max_element() }
    }

    /// The box around this one after `transform`.
    pub fn transformed(self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return self;
        }
        let reach = transform.matrix3.abs() * (self.size() / 2.0);
        Self::around(transform.transform_point3(self.centre()), reach)
    }
}
