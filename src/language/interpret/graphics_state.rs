//! The graphics state.

use crate::scene::Material;
use glam::DAffine3;
use octaray_core::Placement;
use std::rc::Rc;

/// How models are taken.
#[derive(Clone, Default, PartialEq)]
pub struct Guise {
    /// A time, and perhaps the name of its clip.
    pub pose: Option<(f64, Option<Rc<str>>)>,
    pub variant: Option<Rc<str>>,
}

/// What applies to the shapes that follow.
#[derive(Clone, Default)]
pub struct GraphicsState {
    pub transform: DAffine3,
    pub saved_transforms: Vec<DAffine3>,
    /// How many the objects around this one have saved.
    pub saved_outside: usize,
    pub material: Material,
    pub guise: Guise,
    /// The transform and material as the scene stores them, until either changes.
    pub placement: Option<Placement>,
}
