//! The environment light: what rays that hit nothing see.

use super::record::LightSample;
use crate::image::{Image, Pixels};
use crate::sampling::{self, Dimension, DiscreteDistribution, Sampler};
use crate::scene::{Background, Wrap};
use crate::texture::{PerImage, neighbours};
use glam::Vec3;
use octaray_core::math::{ENDLESS, Vector, each_axis};
use octaray_core::simd::{F32, Mask, Simd, U32};
use std::f32::consts::{FRAC_1_PI, PI};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The widest grid of cells that directions are chosen from. Larger maps share cells.
const MOST_COLUMNS: usize = 1024;

#[derive(Clone)]
pub struct Environment {
    colour: Vec3,
    map: Option<Arc<EnvironmentMap>>,
    /// Whether bounces that find it count too.
    pub has_bounces: bool,
}

pub struct EnvironmentMap {
    size: [usize; 2],
    /// Each row ends with its first again, and there is one to spare, so one gather reads two neighbours.
    texels: Vec<Vec3>,
    /// The largest channel of any texel, their mean over the sphere, and the power that they were decoded with.
    peak: f32,
    mean: Vec3,
    gamma: f32,
    /// For aiming alone, and for aiming beside bounces.
    cells: [OnceLock<MapCells>; 2],
}

struct MapCells {
    size: [usize; 2],
    /// Among the rows, and among all the cells.
    rows: DiscreteDistribution,
    choice: DiscreteDistribution,
}

/// The maps made so far, which the worlds of one animation share.
pub type EnvironmentMaps = Arc<Mutex<PerImage<EnvironmentMap>>>;

/// A world's background. An 8-bit map is decoded with the gamma of each view that shows it.
pub enum EnvironmentSource {
    Ready(Environment),
    Encoded(Vec3, Arc<Image>, EnvironmentMaps),
}

impl EnvironmentSource {
    pub fn new(&Background { colour, ref map }: &Background, maps: &EnvironmentMaps) -> Self {
        match map {
            Some(image) if matches!(image.pixels(), Pixels::Bytes(_)) => {
                Self::Encoded(colour, image.clone(), maps.clone())
            }
            _ => Self::Ready(Environment {
                colour,
                map: map.as_ref().map(|image| decode(image, 1.0, maps)),
                has_bounces: false,
            }),
        }
    }

    pub fn has_map(&self) -> bool {
        !matches!(self, Self::Ready(Environment { map: None, .. }))
    }

    pub fn decoded(&self, gamma: f32) -> Environment {
        match self {
            Self::Ready(environment) => environment.clone(),
            Self::Encoded(colour, image, maps) => {
                Environment { colour: *colour, map: Some(decode(image, gamma, maps)), has_bounces: false }
            }
        }
    }
}

fn decode(image: &Arc<Image>, gamma: f32, maps: &EnvironmentMaps) -> Arc<EnvironmentMap> {
    let mut maps = maps.lock().unwrap_or_else(PoisonError::into_inner);
    maps.get(image, (), |map| map.gamma == gamma, || EnvironmentMap::new(image, gamma))
}

impl Environment {
    pub fn is_black(&self) -> bool {
        self.colour == Vec3::ZERO
    }

    /// Whether it is worth aiming at. A plain colour is found best by the bounce alone.
    pub fn is_sampled(&self) -> bool {
        self.map.is_some() && !self.is_black()
    }

    pub fn brightness(&self) -> f32 {
        self.colour.abs().max_element() * self.map.as_ref().map_or(1.0, |map| map.peak)
    }

    /// Over all directions and channels.
    pub fn mean_radiance(&self) -> f32 {
        (self.colour * self.map.as_ref().map_or(Vec3::ONE, |map| map.mean)).element_sum() / 3.0
    }

    /// The radiance from each direction and, if `weighed`, the pdf that `sample` chooses it with.
    #[inline(always)]
    pub fn eval<S: Simd>(&self, direction: Vector<S>, weighed: bool) -> (Vector<S>, F32<S>) {
        let Some(map) = &self.map else { return (self.colour.into(), F32::default()) };
        let [x, y, z] = direction.0;
        let sine = x.mul_add(x, z * z).sqrt();
        let place = [x.turns_from(-z) + 0.5, sine.turns_from(y) * 2.0];
        let pdf = if weighed { map.cells(self.has_bounces).pdf(place, sine) } else { F32::default() };
        (map.radiance(place) * self.colour, pdf)
    }

    /// A direction chosen in proportion to its light. A plain colour's is chosen by its cosine with
    /// `normal`, on either side where the surface `is_clear`.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        sampler: Sampler<S>,
        group: usize,
        normal: Vector<S>,
        is_clear: Mask<S>,
    ) -> LightSample<S> {
        let Some(map) = &self.map else {
            let axis = (is_clear & sampler.bits(Dimension::Choice(group))[0].less(0)).select(-normal, normal);
            let wi = sampling::cosine_hemisphere(axis, sampler.pair(Dimension::Light(group))).renormalized();
            let share = wi.dot(axis).max(1e-6) * is_clear.select(F32::splat(0.5), 1.0.into());
            let (colour, pdf) = (Vector::from(self.colour) * share.reciprocal(), share * FRAC_1_PI);
            return LightSample { wi, distance: ENDLESS.into(), colour, pdf, ..LightSample::default() };
        };
        let (cells, [columns, rows]) =
            (map.cells(self.has_bounces), map.cells(self.has_bounces).size.map(|side| side as f32));
        // A row, and then a cell in it, so that samples are spread evenly both ways.
        let [first, second] = sampler.bits(Dimension::Light(group));
        let row = cells.rows.sample(first, [U32::default(), (rows as u32).into()]);
        let start = row.index * columns as u32;
        let cell = cells.choice.sample(second, [start, start + columns as u32]);
        let place = [
            ((cell.index - start).to_float() + cell.remainder) / columns,
            (row.index.to_float() + row.remainder) / rows,
        ];
        let ((east, north), (sine, height)) =
            ((place[0] - 0.5).sine_cosine(), (place[1] * 0.5).sine_cosine());
        let pdf = cells.density(row.chance * cell.chance, sine);
        LightSample {
            wi: Vector([east * sine, height, -north * sine]).renormalized(),
            distance: ENDLESS.into(),
            colour: map.radiance(place) * self.colour * (pdf.reciprocal() * FRAC_1_PI),
            pdf,
            ..LightSample::default()
        }
    }
}

impl EnvironmentMap {
    fn new(image: &Image, gamma: f32) -> Self {
        let clean = |texel: Vec3| texel.map(|channel| if channel > 0.0 { channel.min(1e20) } else { 0.0 });
        let [width, height] = image.size().map(|side| side as usize);
        let mut colours =
            image.colours(false).map(|texel| if gamma == 1.0 { clean(texel) } else { texel.powf(gamma) });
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
        Self { size: [width, height], texels, peak, mean, gamma, cells: Default::default() }
    }

    #[inline(always)]
    fn radiance<S: Simd>(&self, [u, v]: [F32<S>; 2]) -> Vector<S> {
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

    fn cells(&self, has_bounces: bool) -> &MapCells {
        self.cells[usize::from(has_bounces)].get_or_init(|| {
            let [width, height] = self.size;
            let [columns, rows] = [width.min(MOST_COLUMNS), height.min(MOST_COLUMNS / 2)];
            let mut weights = vec![0.0; columns * rows];
            for (index, texel) in
                self.texels.chunks_exact(width + 1).flat_map(|row| &row[..width]).enumerate()
            {
                // Filtering spreads a texel over its neighbours, so it spreads its weight too.
                let spread = [(-1, 0.125), (0, 0.75), (1, 0.125)];
                for (down, row_share) in spread {
                    let row = (index / width).saturating_add_signed(down).min(height - 1) * rows / height;
                    for (right, share) in spread {
                        let column =
                            (index % width + width).wrapping_add_signed(right) % width * columns / width;
                        weights[row * columns + column] += f64::from(texel.element_sum()) * row_share * share;
                    }
                }
            }
            // Bounces find the dimmer parts well enough (Karlik and others, "MIS compensation", 2019).
            let common = if has_bounces {
                0.75 * f64::from(self.mean.element_sum()) * (width * height) as f64 / weights.len() as f64
            } else {
                0.0
            };
            let floor = weights.iter().sum::<f64>() / weights.len() as f64 / 100.0 + 1e-30;
            for (row, weights) in weights.chunks_mut(columns).enumerate() {
                let sine = f64::from(((row as f32 + 0.5) / rows as f32 * PI).sin());
                weights.iter_mut().for_each(|weight| *weight = ((*weight - common).max(0.0) + floor) * sine);
            }
            let sums: Vec<f64> = weights.chunks(columns).map(|row| row.iter().sum()).collect();
            MapCells {
                size: [columns, rows],
                rows: DiscreteDistribution::new(&sums),
                choice: DiscreteDistribution::new(&weights),
            }
        })
    }
}

impl MapCells {
    #[inline(always)]
    fn pdf<S: Simd>(&self, [u, v]: [F32<S>; 2], sine: F32<S>) -> F32<S> {
        let [columns, rows] = self.size.map(|side| side as f32);
        let (column, row) = ((u * columns).clamp(0.0, columns - 1.0), (v * rows).clamp(0.0, rows - 1.0));
        let (cells, mut chances) = (row.to_integer() * columns as u32 + column.to_integer(), F32::default());
        for lane in 0..S::LANES {
            chances[lane] = self.choice.pmf(cells[lane] as usize);
        }
        self.density(chances, sine)
    }

    /// For each steradian, in a cell that is picked with this `chance`.
    #[inline(always)]
    fn density<S: Simd>(&self, chance: F32<S>, sine: F32<S>) -> F32<S> {
        chance * ((self.size[0] * self.size[1]) as f32 / (2.0 * PI * PI)) / sine.max(1e-7)
    }
}
