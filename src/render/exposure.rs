//! A render that is under way: it can be looked at, stored, resumed, or shared among machines.

use super::workers::{Progress, RenderError, TileWork};
use crate::film::{BlockSums, Channels, Film, Share, end_of_pass};
use crate::image::{Image, Region};
use crate::integrator::RayCounts;
use crate::scene::{Denoiser, View};
use crate::world::World;
use octaray_core::InvalidScene;
use std::io::{self, Read, Write};

/// A [`Film`] that is being exposed, a pass at a time. Once complete, its image is exactly what
/// [`World::render`] gives, however the passes were broken up or the tiles shared out.
pub struct Exposure {
    film: Film,
    rays: RayCounts,
}

impl Exposure {
    /// Begins one share of a render's tiles, with no samples taken.
    pub fn new(view: &View, crop: Option<Region>, share: Share) -> Result<Self, InvalidScene> {
        Self::with_channels(view, crop, share, &Channels::default())
    }

    /// The same, on a film that records more than the view's own pass.
    pub fn with_channels(
        view: &View,
        crop: Option<Region>,
        share: Share,
        channels: &Channels,
    ) -> Result<Self, InvalidScene> {
        Ok(Self { film: Film::new(view, crop, share, channels)?, rays: RayCounts::default() })
    }

    /// The channels so far.
    pub fn film(&self) -> &Film {
        &self.film
    }

    /// The samples that every pixel of this share has had, unless it is clean enough already.
    pub fn samples(&self) -> u32 {
        self.film.samples()
    }

    /// Whether there are no more to take.
    pub fn is_complete(&self) -> bool {
        self.samples() >= self.film.view.samples_taken()
    }

    /// The rays traced since it was made.
    pub fn rays(&self) -> RayCounts {
        self.rays
    }

    /// Takes one more pass over the tiles that are furthest behind. `progress` hears of the whole
    /// render. If it cancels, the tiles that were finished keep their samples.
    pub fn advance(&mut self, world: &World, progress: Option<Progress>) -> Result<(), RenderError> {
        let film @ Film { view, layout, channels, .. } = &self.film;
        let (first, all) = (film.samples(), f64::from(view.samples_taken()));
        let end = end_of_pass(view, first);
        let behind = if first < end { film.tiles_with(first) } else { Vec::new() };
        let overall = progress.map(|progress| {
            move |share: f64| progress((f64::from(first) + share * f64::from(end - first)) / all)
        });
        let work = TileWork {
            world,
            view,
            layout,
            channels,
            tiles: behind.len(),
            task: &|number| (behind[number].1, first..end),
            finish: &|number, sums: &[BlockSums]| film.add(behind[number].0, sums, end),
        };
        let (rays, outcome) = work.run(overall.as_ref().map(|overall| overall as Progress));
        self.rays = self.rays + rays;
        outcome
    }

    /// Takes all the samples that are left.
    pub fn complete(&mut self, world: &World, progress: Option<Progress>) -> Result<(), RenderError> {
        while !self.is_complete() {
            self.advance(world, progress)?;
        }
        Ok(())
    }

    /// The picture so far, in bytes or as `linear` floats. Tiles with no samples are black.
    pub fn image(&self, linear: bool) -> Image {
        self.finish(self.linear_image(), linear)
    }

    /// The linear picture so far, of all the pixels that [`Exposure::finish`] needs. It has been through the
    /// view's denoiser, unless that failed.
    pub fn linear_image(&self) -> Image {
        self.denoised_image()
            .or_else(|_| self.film.uncropped(Denoiser::Off))
            .expect("only a denoiser can fail")
    }

    /// The same, but a denoiser's failure is an error.
    pub fn denoised_image(&self) -> Result<Image, InvalidScene> {
        self.film.uncropped(self.film.view.denoiser())
    }

    /// Crops a linear picture, such as a blend of several, and develops it unless it is to stay `linear`.
    /// One that is too small for the crop stays whole.
    pub fn finish(&self, image: Image, linear: bool) -> Image {
        self.film.finish(image, linear)
    }

    /// Stores the film's sums.
    pub fn write(&self, stream: &mut dyn Write) -> io::Result<()> {
        self.film.write(stream)
    }

    /// Takes in sums that [`Exposure::write`] stored for the same view, crop and channels. They must
    /// belong to this share.
    pub fn read(&mut self, stream: &mut dyn Read) -> io::Result<()> {
        self.film.read(stream)
    }
}
