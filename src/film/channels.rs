//! What a film records.

use crate::scene::{Pass, View};
use octaray_core::{InvalidScene, require};

/// What a film records besides the view's own pass. The default is nothing, which costs nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channels {
    /// Arbitrary output variables (AOVs), gathered from the same camera rays. Any pass but `color`
    /// and `cost` will do. `depth` and `id` are those of each pixel's first sample.
    pub aovs: Vec<Pass>,
    /// Whether to keep the squares of the samples too, for [`Film::variance`](crate::Film::variance).
    pub variance: bool,
}

impl Channels {
    pub(super) fn validate(&self) -> Result<(), InvalidScene> {
        for (index, aov) in self.aovs.iter().enumerate() {
            require!(!matches!(aov, Pass::Colour | Pass::Cost), "`{aov}` can only be a view's own pass");
            require!(!self.aovs[..index].contains(aov), "`{aov}` is asked for twice");
        }
        Ok(())
    }

    /// The view's own pass is channel 0, and the AOVs follow.
    pub(super) fn count(&self) -> usize {
        1 + self.aovs.len()
    }

    pub(super) fn number_of(&self, pass: Pass, view: &View) -> Option<usize> {
        [view.pass].iter().chain(&self.aovs).position(|&channel| channel == pass)
    }

    /// A tile has a plane of sums for each channel, and then perhaps one of squares for each.
    pub(crate) fn planes(&self) -> usize {
        self.count() * (1 + usize::from(self.variance))
    }
}
