//! What a film records.

use crate::scene::{Denoiser, Pass, View};
use octaray_core::{InvalidScene, require};

/// What a film records besides the view's own pass, and what the view needs. The default is nothing, which
/// costs nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channels {
    /// Arbitrary output variables (AOVs), gathered from the same camera rays. Any pass but `color`
    /// and `cost` will do. `depth` and `id` are those of each pixel's first sample.
    pub aovs: Vec<Pass>,
    /// Whether to keep what [`Film::variance`](crate::Film::variance) needs.
    pub variance: bool,
}

impl Channels {
    /// These, and those of the view's layers, its denoiser and its noise target.
    pub(crate) fn with_those_of(&self, view: &View) -> Result<Self, InvalidScene> {
        for (index, aov) in self.aovs.iter().enumerate() {
            require!(!matches!(aov, Pass::Colour | Pass::Cost), "`{aov}` can only be a view's own pass");
            require!(!self.aovs[..index].contains(aov), "`{aov}` is asked for twice");
        }
        let (mut aovs, guides) = (self.aovs.clone(), [Pass::Albedo, Pass::Normal]);
        for aov in view.layers.iter().chain(guides.iter().filter(|_| view.denoiser() != Denoiser::Off)) {
            aovs.extend((!aovs.contains(aov)).then_some(aov));
        }
        let variance = self.variance || view.noise_target().is_some() || view.denoiser() == Denoiser::Filter;
        Ok(Self { aovs, variance })
    }

    /// The view's own pass is channel 0, and the AOVs follow.
    pub(super) fn count(&self) -> usize {
        1 + self.aovs.len()
    }

    pub(super) fn number_of(&self, pass: Pass, view: &View) -> Option<usize> {
        [view.pass].iter().chain(&self.aovs).position(|&channel| channel == pass)
    }

    /// A tile has a plane of sums for each channel, and then perhaps one for the spread of the first.
    pub(crate) fn planes(&self) -> usize {
        self.count() + usize::from(self.variance)
    }
}
