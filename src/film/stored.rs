//! A film's saved form. `docs/formats.md` describes it.

use super::layout::TileLayout;
use super::sums::{Film, lock};
use super::tile::BlockSums;
use super::tile_sums::TileSums;
use super::words::{read_words, write_words};
use crate::image::Region;
use crate::scene::View;
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use octaray_core::InvalidScene;
use std::io::{self, Read, Write};

impl Film {
    /// Stores the tiles. All numbers are little-endian: how many tiles, then for each its number,
    /// its samples, how many floats follow, and those sums.
    pub(crate) fn write(&self, stream: &mut dyn Write) -> io::Result<()> {
        write_words(&[self.tiles.len() as u32], stream)?;
        self.tiles.iter().map(lock).try_for_each(|tile| {
            let sums: &[u32] = cast_slice(&tile.sums);
            write_words(&[tile.index as u32, tile.samples, sums.len() as u32], stream)?;
            write_words(sums, stream)
        })
    }

    /// The fewest bytes in which all the shares of a render can be stored. A claim that stored
    /// tiles make a vast picture can be checked against this, before room is made for it.
    pub(super) fn least_stored(view: &View, crop: Option<Region>) -> Result<u64, InvalidScene> {
        Ok((TileLayout::new(view, crop, false)?.count() * size_of::<[u32; 3]>()) as u64)
    }

    /// Takes in tiles that [`Film::write`] stored for the same view and crop. They must
    /// belong to this share.
    pub(crate) fn read(&mut self, stream: &mut dyn Read) -> io::Result<()> {
        let blocks = self.channels.planes() * self.layout.blocks();
        let floats = blocks * size_of::<BlockSums>() / size_of::<f32>();
        let (mut count, mut head) = ([0], [0; 3]);
        read_words(&mut count, stream)?;
        for _ in 0..count[0] {
            read_words(&mut head, stream)?;
            let (index, samples, length) = (head[0] as usize, head[1], head[2] as usize);
            let place = self.tiles.binary_search_by_key(&index, |tile| lock(tile).index).ok();
            let place =
                place.filter(|_| samples <= self.view.samples_taken() && (length == 0 || length == floats));
            let place = place.ok_or_else(|| io::Error::other("it holds tiles of another render"))?;
            let mut sums = vec![Zeroable::zeroed(); length / floats * blocks];
            read_words(cast_slice_mut(&mut sums), stream)?;
            *lock(&self.tiles[place]) = TileSums::new(index, samples, sums, (&self.view, &self.layout));
        }
        Ok(())
    }
}
