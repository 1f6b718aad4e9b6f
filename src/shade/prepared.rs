//! Pictures in the forms that shading reads, kept from one world to the next.

use super::sky::Map;
use super::texture::{PerImage, Pyramid};

#[derive(Default)]
pub struct Prepared {
    pub pyramids: PerImage<Pyramid>,
    pub maps: PerImage<Map>,
}

impl Prepared {
    /// Lets go of what was made from pictures that no longer exist.
    pub fn forget_unused(&mut self) {
        self.pyramids.forget_unused();
        self.maps.forget_unused();
    }
}
