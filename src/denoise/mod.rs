//! Takes the grain out of linear pictures.

mod oidn;
mod wavelet;

pub use oidn::OpenImageDenoise;
pub use wavelet::{FILTER_REACH, filter};

use crate::image::Image;

/// What the camera rays first hit, which tells detail from noise. Each has three channels.
pub struct Guides {
    pub albedo: Image,
    pub normal: Image,
}
