//! The cameras and lights that a model's file describes.

use glam::Vec3;

/// A camera in a [`Model`](crate::Model). It looks along its node's -z, with y upwards.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelCamera {
    /// What the file calls it. Its node may have a name too.
    pub name: Option<String>,
    /// Among the model's nodes.
    pub node: usize,
    /// How much it sees.
    pub outlook: Outlook,
}

/// How much a [`ModelCamera`] sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlook {
    /// Rays from one point.
    Perspective {
        /// From top to bottom, in degrees.
        field_of_view: f64,
        /// The picture's width over its height, if the file says.
        aspect: Option<f64>,
    },
    /// Parallel rays.
    Orthographic {
        /// The whole width and height.
        size: [f64; 2],
    },
}

/// A light in a [`Model`](crate::Model). It stands at its node's origin and shines along its -z.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelLight {
    /// What the file calls it.
    pub name: Option<String>,
    /// Among the model's nodes.
    pub node: usize,
    /// How its light spreads.
    pub kind: LightKind,
    /// Linear. It multiplies the intensity.
    pub colour: Vec3,
    /// In lux for a directional light, and otherwise in candela.
    pub intensity: f32,
    /// The distance beyond which it may be taken to give no light.
    pub range: Option<f32>,
}

/// How a [`ModelLight`]'s light spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Not at all.
    Directional,
    /// In every direction.
    Point,
    /// In a cone.
    Spot {
        /// Degrees from the axis at which it starts to fade.
        inner: f32,
        /// And at which it is gone.
        outer: f32,
    },
}
