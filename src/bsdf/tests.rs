//! Pearson's chi-square test of each sampler against the pdf that it claims.

use super::*;
use crate::material::MaterialTable;
use crate::scene::{BounceSampling, Brdf, Material, MaterialExtras};
use crate::texture::TextureSite;
use glam::{Vec3, vec3};
use octaray_core::shape::{HitAttributes, SurfaceHit};
use octaray_core::simd::{Backend, F32, Kernel, Mask, Simd};
use std::f32::consts::TAU;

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
        let materials = MaterialTable::new(
            (std::slice::from_ref(material), &Default::default()),
            &[],
            (crate::scene::Curve::LINEAR, &mut Default::default()),
        );
        let (mut params, mut pbr, mut finish, mut bsdf) = <(_, _, _, Bsdf<S>)>::default();
        let (mut hit, mut attributes) = <(SurfaceHit<S>, HitAttributes<S>)>::default();
        (hit.shading_normal, attributes.colour) = (Vec3::Z.into(), 1.0.into());
        attributes.tangents = [Vec3::X.into(), Vec3::Y.into()];
        let site = TextureSite::exact(!Mask::default(), &attributes);
        materials.describe((materials.own_textures(), &site), &mut hit, (&mut params, &mut pbr, &mut finish));
        let interface = MediumStack::default().meet(pbr.medium, pbr.ior, Mask::default(), &materials.media);
        let input = BsdfInput {
            frame: ShadingFrame { normal: Vec3::Z.into(), wo: view.into() },
            matt_normal: Vec3::Z.into(),
            upward: Vec3::Z.into(),
            material: &params,
            pbr: &pbr,
            is_front: !Mask::default(),
            interface: Some(&interface),
            finish: Some(&finish),
            albedos: Albedos { ggx: Some(AlbedoTable::ggx::<S>()), sheen: Some(AlbedoTable::sheen::<S>()) },
        };
        bsdf.set(&input, sampling);
        let (mut bins, mut random) = (vec![[0.0; 2]; SIDE * SIDE], fastrand::Rng::with_seed(1));
        for _ in 0..SAMPLES / S::LANES {
            let [choice, u, v] = [(); 3].map(|()| F32::from_fn(|_| random.f32()));
            let bounce = bsdf.sample(choice, [u, v]);
            for lane in (0..S::LANES).filter(|&lane| bounce.weight.lane(lane) != Vec3::ZERO) {
                let way = bounce.wi.lane(lane);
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
                bsdf.eval_and_pdf(way.into()).1[0] * SAMPLES as f32 * 2.0 * TAU / (fine * fine) as f32;
        }
        bins
    }
}

#[test]
fn each_sampler_follows_its_pdf() {
    let matt = Material::matt(Vec3::splat(0.4));
    let phong = Material { specular: Vec3::splat(0.5), shininess: 15.0, ..matt.clone() };
    let rough = |brdf| Material { brdf, roughness: Some(0.4), metallic: 0.5, ..phong.clone() };
    let facets = [Brdf::Ggx, Brdf::Metal, Brdf::MetallicRoughness, Brdf::Glass].map(rough);
    let layers: [fn(&mut MaterialExtras); 6] = [
        |extras| (extras.clearcoat, extras.clearcoat_roughness) = (1.0, 0.2),
        |extras| (extras.sheen, extras.sheen_roughness) = (Vec3::ONE, 0.3),
        |extras| (extras.anisotropy, extras.anisotropy_rotation) = (0.8, 0.5),
        |extras| extras.iridescence = 1.0,
        |extras| extras.clearness = 0.7,
        |extras| (extras.clearness, extras.thin_walled) = (0.7, true),
    ];
    let layered = layers.map(|add| {
        let mut material = rough(Brdf::MetallicRoughness);
        add(material.extras_mut());
        material
    });
    for material in [&matt, &phong].into_iter().chain(&facets).chain(&layered) {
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
            assert!(statistic < most, "{material:?}, {sampling}, cosine {z}: {statistic} > {most}");
        }
    }
}
