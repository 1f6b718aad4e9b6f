//! How many rays a render took.

/// Rays traced, by kind. A ray is one live lane in one query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayCounts {
    /// From the camera, counting those that look for edges.
    pub camera: u64,
    /// Towards a light that would add something if nothing were in the way.
    pub shadow: u64,
    /// Onwards from a surface.
    pub bounce: u64,
}

impl RayCounts {
    /// All kinds together.
    pub fn total(self) -> u64 {
        self.camera + self.shadow + self.bounce
    }
}

impl std::ops::Add for RayCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            camera: self.camera + other.camera,
            shadow: self.shadow + other.shadow,
            bounce: self.bounce + other.bounce,
        }
    }
}
