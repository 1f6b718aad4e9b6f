//! Pearson's chi-square test of each sampler against the density that it claims.

use super::*;
use crate::scene::Material;
use crate::shade::{Materials, Media};
use crate::shape::Coat;
use crate::simd::{Backend, Kernel, LANES};
use glam::{Vec3, vec3};

/// Bins of equal area, along z and around it.
const SIDE: usize = 16;
/// Steps of the quadrature, along each side of a bin.
const STEPS: usize = 32;
const SAMPLES: usize = 40_000;

/// The samples seen in each bin, and those expected.
struct Histogram<'a>(&'a Material, BounceSampling, Vec3);

impl Kernel for Histogram<'_> {
    type Output = Vec<[f32; 2]>;

    fn run<S: Simd>(self) -> Self::Output {
        let Self(material, sampling, view) = self;
        let materials = Materials::new(std::slice::from_ref(material), &[], 1.0, &mut Default::default());
        let (mut look, mut scatter, zero) = (Look::<S>::default(), Scatter::default(), F32::default());
        let coat = Coat { coordinates: [zero; 2], density: zero, tint: Vec3::ONE.into() };
        materials.look(0.into(), &mut look);
        materials.finish(0.into(), !Mask::default(), &coat, zero, &mut look);
        scatter.set(&look, Vec3::Z.into(), view.into(), Mask::default(), sampling);
        if materials.uses.glass {
            scatter.set_interface(Media::default().meet(
                look.beyond.medium,
                look.beyond.refractive_index,
                Mask::default(),
                &materials.indices,
            ));
        }
        let (mut bins, mut random) = (vec![[0.0; 2]; SIDE * SIDE], fastrand::Rng::with_seed(1));
        for _ in 0..SAMPLES / LANES {
            let [choice, u, v] = [(); 3].map(|()| F32::new([(); LANES].map(|()| random.f32())));
            let bounce = scatter.sample(choice, [u, v]);
            for lane in (0..LANES).filter(|&lane| bounce.weight.lane(lane) != Vec3::ZERO) {
                let way = bounce.direction.lane(lane);
                let [row, column] = [way.z / 2.0 + 0.5, way.y.atan2(way.x).rem_euclid(TAU) / TAU]
                    .map(|share| ((share * SIDE as f32) as usize).min(SIDE - 1));
                bins[row * SIDE + column][0] += 1.0;
            }
        }
        let fine = SIDE * STEPS;
        for (row, column) in (0..fine * fine).map(|index| (index / fine, index % fine)) {
            let [height, turn] = [row, column].map(|step| (step as f32 + 0.5) / fine as f32);
            let (z, (sine, cosine)) = (2.0 * height - 1.0, (turn * TAU).sin_cos());
            let way = (vec3(cosine, sine, 0.0) * (1.0 - z * z).sqrt()).with_z(z);
            bins[row / STEPS * SIDE + column / STEPS][1] +=
                scatter.evaluate(way.into()).1[0] * SAMPLES as f32 * 2.0 * TAU / (fine * fine) as f32;
        }
        bins
    }
}

#[test]
fn each_sampler_follows_its_density() {
    let matt = Material::matt(Vec3::splat(0.4));
    let phong = Material { specular: Vec3::splat(0.5), shininess: 15.0, ..matt.clone() };
    let rough = |brdf| Material { brdf, roughness: Some(0.4), metallic: 0.5, ..phong.clone() };
    let facets = [Brdf::Ggx, Brdf::Metal, Brdf::MetallicRoughness, Brdf::Glass].map(rough);
    for material in [&matt, &phong].into_iter().chain(&facets) {
        for (sampling, z) in [
            (BounceSampling::Brdf, 0.8f32),
            (BounceSampling::Brdf, 0.3),
            (BounceSampling::Cosine, 0.6),
            (BounceSampling::Hemisphere, 0.6),
        ] {
            let view = vec3((1.0 - z * z).sqrt(), 0.0, z);
            let bins = Backend::default().dispatch(Histogram(material, sampling, view));
            // The statistic needs five expected in a bin, so thinner ones are pooled.
            let (mut bins, thin): (Vec<_>, Vec<_>) = bins.into_iter().partition(|bin| bin[1] >= 5.0);
            bins.push(thin.iter().fold([5.0; 2], |sum, bin| [sum[0] + bin[0], sum[1] + bin[1]]));
            let statistic: f32 =
                bins.iter().map(|[seen, expected]| (seen - expected).powi(2) / expected).sum();
            let most = bins.len() as f32 + 4.0 * (2.0 * bins.len() as f32).sqrt();
            assert!(statistic < most, "{}, {sampling}, cosine {z}: {statistic} > {most}", material.brdf);
        }
    }
}
