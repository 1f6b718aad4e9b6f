//! The graphics state.

use crate::scene::Material;
use glam::DAffine3;
use octaray_core::Placement;

/// What applies to the shapes that follow.
#[derive(Clone, Default)]
pub struct GraphicsState {
    pub transform: DAffine3,
    pub saved_transforms: Vec<DAffine3>,
    /// How many the objects around this one have saved.
    pub saved_outside: usize,
    pub material: Material,
    /// The transform and material as the scene stores them, until either changes.
    pub placement: Option<Placement>,
}
