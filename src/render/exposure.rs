//! A render that is under way: it can be looked at, stored, resumed, or shared among machines.

use super::canvas::Canvas;
use super::layout::{Layout, end_of_pass};
use super::{Progress, RenderError, Work};
use crate::film::{Image, Region, read_words, write_words};
use crate::integrator::RayCounts;
use crate::scene::{InvalidScene, View, require};
use crate::simd::{Backend, Row};
use crate::world::World;
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use rayon::prelude::*;
use std::io::{self, Read, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// One of several equal shares of some work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Which, from 0.
    pub index: u32,
    /// Of how many.
    pub count: u32,
}

impl Share {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

#[derive(Default)]
struct Tile {
    /// Its number in the layout.
    index: usize,
    samples: u32,
    /// Empty while they are all zero.
    sums: Vec<[Row; 4]>,
}

/// The sums of the samples taken so far. Once complete, its image is exactly what
/// [`World::render`] gives, however the passes were broken up or the tiles shared out.
pub struct Exposure {
    view: View,
    layout: Layout,
    tiles: Vec<Mutex<Tile>>,
    rays: RayCounts,
}

fn lock(tile: &Mutex<Tile>) -> MutexGuard<'_, Tile> {
    tile.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Exposure {
    /// Begins one share of a render's tiles, with no samples taken.
    pub fn new(view: &View, crop: Option<Region>, share: Share) -> Result<Self, InvalidScene> {
        require!(share.index < share.count, "a share's number must be below the number of shares");
        let layout = Layout::new(view, crop, false)?;
        // Roberts's R2 sequence spreads a share evenly over the image.
        let is_ours = |&index: &usize| {
            let [column, row] = layout.corner(index).map(|pixel| pixel / layout.side);
            let phase = column.wrapping_mul(0xc13f_a9a9).wrapping_add(row.wrapping_mul(0x91e1_0da5));
            (u64::from(phase) * u64::from(share.count)) >> 32 == u64::from(share.index)
        };
        let tiles = (0..layout.count())
            .filter(is_ours)
            .map(|index| Mutex::new(Tile { index, ..Tile::default() }))
            .collect();
        Ok(Self { view: view.clone(), layout, tiles, rays: RayCounts::default() })
    }

    /// The samples that every pixel of this share has had.
    pub fn samples(&self) -> u32 {
        self.tiles.iter().map(|tile| lock(tile).samples).min().unwrap_or(self.view.samples_taken())
    }

    /// Whether there are no more to take.
    pub fn is_complete(&self) -> bool {
        self.samples() >= self.view.samples_taken()
    }

    /// The rays traced since it was made.
    pub fn rays(&self) -> RayCounts {
        self.rays
    }

    /// Takes one more pass over the tiles that are furthest behind. `progress` hears of the whole
    /// render. If it cancels, the tiles that were finished keep their samples.
    pub fn advance(&mut self, world: &World, progress: Option<Progress>) -> Result<(), RenderError> {
        let (first, all) = (self.samples(), f64::from(self.view.samples_taken()));
        let end = end_of_pass(&self.view, first);
        let behind: Vec<_> =
            self.tiles.iter().filter(|tile| first < end && lock(tile).samples == first).collect();
        let finish = |number: usize, sums: &[[Row; 4]]| {
            let mut tile = lock(behind[number]);
            let length = tile.sums.len().max(sums.len());
            tile.sums.resize(length, Zeroable::zeroed());
            cast_slice_mut::<_, f32>(&mut tile.sums)
                .iter_mut()
                .zip(cast_slice::<_, f32>(sums))
                .for_each(|(total, sum)| *total += sum);
            tile.samples = end;
        };
        let overall = progress.map(|progress| {
            move |share: f64| progress((f64::from(first) + share * f64::from(end - first)) / all)
        });
        let task = |number: usize| (lock(behind[number]).index, first..end);
        let work = Work {
            world,
            view: &self.view,
            layout: &self.layout,
            tiles: behind.len(),
            task: &task,
            finish: &finish,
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

    /// The linear picture so far, of all the pixels that [`Exposure::finish`] needs.
    pub fn linear_image(&self) -> Image {
        let mut image = Canvas::blank(self.layout.region, self.view.transparent, true);
        let canvas = Canvas::new(&mut image, &self.layout);
        self.tiles.par_iter().with_min_len(64).for_each(|tile| {
            let tile = lock(tile);
            canvas.paint(Backend::PORTABLE, self.layout.corner(tile.index), &tile.sums, tile.samples);
        });
        drop(canvas);
        image
    }

    /// Crops a linear picture, such as a blend of several, and develops it unless it is to stay `linear`.
    pub fn finish(&self, image: Image, linear: bool) -> Image {
        if linear { image } else { image.develop(&self.view) }.cropped(self.layout.wanted())
    }

    /// Stores the tiles. All numbers are little-endian: how many tiles, then for each its number,
    /// its samples, how many floats follow, and those sums.
    pub fn write(&self, stream: &mut dyn Write) -> io::Result<()> {
        write_words(&[self.tiles.len() as u32], stream)?;
        self.tiles.iter().map(lock).try_for_each(|tile| {
            let sums: &[u32] = cast_slice(&tile.sums);
            write_words(&[tile.index as u32, tile.samples, sums.len() as u32], stream)?;
            write_words(sums, stream)
        })
    }

    /// The fewest bytes in which all the shares of a render can be stored. A claim that stored
    /// tiles make a vast picture can be checked against this, before room is made for it.
    pub fn least_stored(view: &View, crop: Option<Region>) -> Result<u64, InvalidScene> {
        Ok((Layout::new(view, crop, false)?.count() * size_of::<[u32; 3]>()) as u64)
    }

    /// Takes in tiles that [`Exposure::write`] stored for the same view and crop. They must
    /// belong to this share.
    pub fn read(&mut self, stream: &mut dyn Read) -> io::Result<()> {
        let floats = self.layout.packets() * size_of::<[Row; 4]>() / size_of::<f32>();
        let (mut count, mut head) = ([0], [0; 3]);
        read_words(&mut count, stream)?;
        for _ in 0..count[0] {
            read_words(&mut head, stream)?;
            let (index, samples, length) = (head[0] as usize, head[1], head[2] as usize);
            let place = self.tiles.binary_search_by_key(&index, |tile| lock(tile).index).ok();
            let place =
                place.filter(|_| samples <= self.view.samples_taken() && (length == 0 || length == floats));
            let place = place.ok_or_else(|| io::Error::other("it holds tiles of another render"))?;
            let mut sums = vec![Zeroable::zeroed(); length / floats * self.layout.packets()];
            read_words(cast_slice_mut(&mut sums), stream)?;
            *lock(&self.tiles[place]) = Tile { index, samples, sums };
        }
        Ok(())
    }
}
