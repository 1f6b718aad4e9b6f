//! How much light a rough lobe returns in all, by the viewer's cosine and the roughness. Layers are
//! scaled by it so that together they neither gain nor lose any (Kulla and Conty, "Revisiting physically
//! based shading at Imageworks", 2017).

use super::fresnel::grazing_share;
use super::ggx::Ggx;
use super::lobe::ShadingFrame;
use super::sheen::charlie;
use crate::sampling;
use glam::Vec3;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, RecordTable, Simd, U32, vectorized};
use std::any::TypeId;
use std::sync::{Mutex, PoisonError};

/// Entries along each side. They go by square roots, which puts most where the albedo changes fastest.
const SIDE: usize = 32;

/// Two numbers at each corner of each cell.
pub struct AlbedoTable(RecordTable<[[f32; 2]; 4]>);

impl AlbedoTable {
    /// Of GGX reflection: the parts that are multiplied by Schlick's reflectance face on, and at a graze.
    pub fn ggx<S: Simd>() -> &'static Self {
        Self::shared::<S, _>(
            256,
            #[inline(always)]
            |frame, alpha, point| {
                let ggx = Ggx::new(alpha, frame.normal);
                let facet = ggx.sample_visible(frame, point);
                let (kept, grazing) = (
                    ggx.unmasked(frame.normal, (-frame.wo).reflect(facet), ggx.hidden(frame)),
                    grazing_share(facet.dot(frame.wo)),
                );
                [kept * (-grazing + 1.0), kept * grazing]
            },
        )
    }

    /// Of white sheen, twice.
    pub fn sheen<S: Simd>() -> &'static Self {
        Self::shared::<S, _>(
            1024,
            #[inline(always)]
            |frame, alpha, [u, v]| [charlie(frame, sampling::cone(frame.normal, u, v), alpha) * 2.0; 2],
        )
    }

    /// Each integrand's table is made once for each back end.
    fn shared<S: Simd, F: Fn(&ShadingFrame<S>, F32<S>, [F32<S>; 2]) -> [F32<S>; 2] + 'static>(
        samples: usize,
        integrand: F,
    ) -> &'static Self {
        static MADE: Mutex<Vec<(TypeId, &'static AlbedoTable)>> = Mutex::new(Vec::new());
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, table)) = made.iter().find(|made| made.0 == TypeId::of::<F>()) {
            return table;
        }
        let mut means = [[0.0; 2]; SIDE * SIDE];
        vectorized!(S, {
            for (index, means) in means.iter_mut().enumerate() {
                let [cosine, alpha] =
                    [index % SIDE, index / SIDE].map(|step| (step as f32 / (SIDE - 1) as f32).powi(2));
                let wo = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine.max(1e-4));
                let (frame, mut sums) =
                    (ShadingFrame { normal: Vector::from(Vec3::Z), wo: wo.into() }, [F32::<S>::default(); 2]);
                for first in (0..samples).step_by(S::LANES) {
                    // A golden spiral.
                    let number = U32::<S>::lane_numbers() + first as u32;
                    let point =
                        [(number.to_float() + 0.5) / samples as f32, sampling::to_unit(number * 0x9e37_79b9)];
                    let [first, second] = integrand(&frame, alpha.into(), point);
                    sums = [sums[0] + first, sums[1] + second];
                }
                *means = sums.map(|sum| sum.lanes().iter().sum::<f32>() / samples as f32);
            }
        });
        let cell =
            |index: usize| [0, 1, SIDE, SIDE + 1].map(|step| means[(index + step).min(means.len() - 1)]);
        let table = Box::leak(Box::new(Self(RecordTable::new((0..means.len()).map(cell).collect()))));
        made.push((TypeId::of::<F>(), table));
        table
    }

    #[inline(always)]
    pub fn look_up<S: Simd>(&self, cosine: F32<S>, alpha: F32<S>) -> [F32<S>; 2] {
        const LAST: f32 = (SIDE - 1) as f32 * (1.0 - 1e-6);
        let (x, y) = (cosine.clamp(0.0, 1.0).sqrt() * LAST, alpha.clamp(0.0, 1.0).sqrt() * LAST);
        let [corners] = self.0.gather(y.to_integer() * SIDE as u32 + x.to_integer());
        let (across, up, mut means) = (x - x.floor(), y - y.floor(), [x; 2]);
        for (part, mean) in means.iter_mut().enumerate() {
            let lower = (corners[2 + part] - corners[part]).mul_add(across, corners[part]);
            let upper = (corners[6 + part] - corners[4 + part]).mul_add(across, corners[4 + part]);
            *mean = (upper - lower).mul_add(up, lower);
        }
        means
    }
}
