//! A map of longitude and latitude, and the choice of places on it. A place runs from 0 to 1 across and down.

use crate::image::Image;
use crate::sampling::DiscreteDistribution;
use crate::scene::{Curve, Wrap};
use crate::texture::neighbours;
use glam::Vec3;
use octaray_core::math::{Vector, each_axis};
use octaray_core::simd::{F32, Mask, Simd, U32};
use std::f32::consts::PI;
use std::sync::OnceLock;

/// The widest grid of cells that directions are chosen from. Larger maps share cells.
const MOST_COLUMNS: usize = 1024;

pub struct EnvironmentMap {
    size: [usize; 2],
    /// Each row ends with its first again, and there is one to spare, so one gather reads two neighbours.
    texels: Vec<Vec3>,
    /// The largest channel of any texel, their mean over the sphere, and what they were decoded with.
    pub peak: f32,
    pub mean: Vec3,
    pub curve: Curve,
    /// For each [`Aim`].
    cells: [OnceLock<MapCells>; 4],
}

/// What directions are chosen for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// To find all of the light.
    Alone,
    /// Bounces find the dimmer parts well enough (Karlík and others, "MIS compensation", 2019).
    BesideBounces,
    /// The same, where they find all that is below the horizon.
    Upwards,
    /// To find what falls on the floor.
    FromFloor,
}

pub struct MapCells {
    size: [usize; 2],
    /// Among the rows, and among all the cells.
    rows: DiscreteDistribution,
    cells: DiscreteDistribution,
}

impl EnvironmentMap {
    pub fn new(image: &Image, curve: Curve) -> Self {
        let clean = |texel: Vec3| texel.map(|channel| if channel > 0.0 { channel.min(1e20) } else { 0.0 });
        let [width, height] = image.size().map(|side| side as usize);
        let decoded: [f32; 256] = std::array::from_fn(|byte| curve.decode(byte as f64 / 255.0) as f32);
        let mut colours = image.colours(false).map(|texel| {
            if curve == Curve::LINEAR {
                clean(texel)
            } else {
                texel.map(|value| decoded[(value * 255.0 + 0.5) as usize])
            }
        });
        let mut texels = Vec::with_capacity((width + 1) * height + 1);
        for _ in 0..height {
            texels.extend(colours.by_ref().take(width));
            texels.push(texels[texels.len() - width]);
        }
        texels.push(Vec3::ZERO);
        let peak = texels.iter().fold(Vec3::ZERO, |a, &b| a.max(b)).max_element();
        let row_share =
            |row: usize| ((row as f32 + 0.5) / height as f32 * PI).sin() * PI / (2 * width * height) as f32;
        let rows = texels.chunks_exact(width + 1).enumerate();
        let mean = rows.map(|(row, texels)| texels[..width].iter().sum::<Vec3>() * row_share(row)).sum();
        Self { size: [width, height], texels, peak, mean, curve, cells: Default::default() }
    }

    #[inline(always)]
    pub fn radiance<S: Simd>(&self, [u, v]: [F32<S>; 2]) -> Vector<S> {
        let [width, height] = self.size.map(|side| side as f32);
        let (mut sum, [(column, left_share), (_, right_share)]) =
            (Vector::default(), neighbours(u, width.into(), Wrap::Repeat, Mask::default()));
        for (row, row_share) in neighbours(
            v.clamp(0.5 / height, 1.0 - 0.5 / height),
            height.into(),
            Wrap::Repeat,
            Mask::default(),
        ) {
            let pair = F32::gather_unlike(
                bytemuck::cast_slice(&self.texels),
                row * (width as u32 + 1) + column,
                3,
                0,
            );
            let blend = each_axis!(i => pair[i].mul_add(left_share, pair[3 + i] * right_share));
            sum = blend.mul_add(row_share, sum);
        }
        sum
    }

    pub fn cells(&self, aim: Aim) -> &MapCells {
        self.cells[aim as usize].get_or_init(|| {
            let size @ [columns, rows] = [self.size[0].min(MOST_COLUMNS), self.size[1].min(MOST_COLUMNS / 2)];
            let mut weights = self.light_in_cells(size);
            let mean = f64::from(self.mean.element_sum()) * (self.size[0] * self.size[1]) as f64
                / weights.len() as f64;
            let common = if matches!(aim, Aim::BesideBounces | Aim::Upwards) { 0.75 * mean } else { 0.0 };
            for (row, weights) in weights.chunks_mut(columns).enumerate() {
                let (sine, height) = ((row as f64 + 0.5) / rows as f64 * f64::from(PI)).sin_cos();
                let share = match aim {
                    Aim::FromFloor => height.max(0.0),
                    Aim::Upwards if height < 0.0 => 1e-9,
                    _ => 1.0,
                };
                for weight in weights {
                    *weight = ((*weight - common).max(0.0) + mean / 100.0 + 1e-30) * sine * share;
                }
            }
            let sums: Vec<f64> = weights.chunks(columns).map(|row| row.iter().sum()).collect();
            MapCells {
                size,
                rows: DiscreteDistribution::new(&sums),
                cells: DiscreteDistribution::new(&weights),
            }
        })
    }

    /// Filtering spreads a texel over its neighbours, so its light counts there too.
    fn light_in_cells(&self, [columns, rows]: [usize; 2]) -> Vec<f64> {
        let ([width, height], mut light) = (self.size, vec![0.0; columns * rows]);
        let (cells, mut across): (Vec<_>, _) =
            ((0..width).map(|column| column * columns / width).collect(), vec![0.0; columns]);
        for (row, texels) in self.texels.chunks_exact(width + 1).enumerate() {
            across.fill(0.0);
            for (column, &cell) in cells.iter().enumerate() {
                let beside = texels[column.checked_sub(1).unwrap_or(width - 1)] + texels[column + 1];
                across[cell] += f64::from((texels[column] * 0.75 + beside * 0.125).element_sum());
            }
            for (down, share) in [(-1, 0.125), (0, 0.75), (1, 0.125)] {
                let first = row.saturating_add_signed(down).min(height - 1) * rows / height * columns;
                light[first..].iter_mut().zip(&across).for_each(|(light, own)| *light += own * share);
            }
        }
        light
    }
}

impl MapCells {
    /// A place, and the chance of its cell. A row is picked first, so that samples are spread evenly both ways.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, [first, second]: [U32<S>; 2]) -> ([F32<S>; 2], F32<S>) {
        let [columns, rows] = self.size.map(|side| side as u32);
        let row = self.rows.sample(first, [U32::default(), rows.into()]);
        let start = row.index * columns;
        let cell = self.cells.sample(second, [start, start + columns]);
        let place = [
            ((cell.index - start).to_float() + cell.remainder) / columns as f32,
            (row.index.to_float() + row.remainder) / rows as f32,
        ];
        (place, row.chance * cell.chance)
    }

    #[inline(always)]
    pub fn chance<S: Simd>(&self, [u, v]: [F32<S>; 2]) -> F32<S> {
        let [columns, rows] = self.size.map(|side| side as f32);
        let (column, row) =
            (((u - u.floor()) * columns).clamp(0.0, columns - 1.0), (v * rows).clamp(0.0, rows - 1.0));
        let (cells, mut chances) = (row.to_integer() * columns as u32 + column.to_integer(), F32::default());
        for lane in 0..S::LANES {
            chances[lane] = self.cells.pmf(cells[lane] as usize);
        }
        chances
    }

    /// For each steradian, in a cell that is picked with this `chance`. `sine` is that of the angle from y.
    #[inline(always)]
    pub fn pdf<S: Simd>(&self, chance: F32<S>, sine: F32<S>) -> F32<S> {
        chance * ((self.size[0] * self.size[1]) as f32 / (2.0 * PI * PI)) / sine.max(1e-7)
    }
}
