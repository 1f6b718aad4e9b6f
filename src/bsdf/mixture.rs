//! The sum of the lobes. One is chosen to sample by its weight, and the direction is then valued by
//! them all. A lobe that no lane of a packet has is skipped.

use super::diffuse::DiffuseLobe;
use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, ShadingFrame};
use crate::scene::BounceSampling;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd, vectorized};
use std::f32::consts::PI;

/// Declares the lobes beside the diffuse one, and `each_lobe!`, which runs a block for each with its
/// number.
macro_rules! lobes {
    ($($name:ident: $module:ident::$type:ident,)*) => {
        const LOBES: usize = [$(stringify!($name)),*].len();

        #[derive(Clone, Copy, Default)]
        struct OtherLobes<S: Simd> { $($name: super::$module::$type<S>,)* }

        macro_rules! each_lobe {
            ($lobes:expr, |$index:ident, $lobe:pat_param| $body:block) => {
                let mut numbers = 0..;
                $({
                    let ($index, $lobe) = (numbers.next().unwrap_or_default(), &$lobes.$name);
                    $body
                })*
            };
        }

        impl<S: Simd> OtherLobes<S> {
            const ARE_GLOSSY: [bool; LOBES] = [$(super::$module::$type::<S>::IS_GLOSSY),*];

            #[inline(always)]
            fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
                $(super::$module::$type::may_be_present(input))|*
            }

            /// Makes those that some lane has, and says which they are.
            #[inline(always)]
            fn set(&mut self, input: &BsdfInput<S>, layers: &Layers<S>) -> [bool; LOBES] {
                [$({
                    let lanes = super::$module::$type::may_be_present(input);
                    lanes.any() && {
                        let lobe = super::$module::$type::new(input, layers);
                        let is_present = lobe.weight().greater(0.0).any();
                        if is_present {
                            self.$name = lobe;
                        }
                        is_present
                    }
                }),*]
            }
        }
    };
}

lobes! {
    phong: phong::PhongLobe,
    microfacet: microfacet::MicrofacetLobe,
    mirror: mirror::MirrorLobe,
    dielectric: dielectric::DielectricLobe,
    thin_wall: folded::ThinWallLobe,
    anisotropic: folded::AnisotropicLobe,
    sheen: sheen::SheenLobe,
    clearcoat: clearcoat::ClearcoatLobe,
}

/// How a packet's points scatter light.
#[derive(Clone, Copy, Default)]
pub struct Bsdf<S: Simd> {
    matt_frame: ShadingFrame<S>,
    diffuse: DiffuseLobe<S>,
    /// Whether no lane has any other lobe. If so, the rest is not filled in.
    is_diffuse: bool,
    frame: ShadingFrame<S>,
    others: OtherLobes<S>,
    /// Whether any lane has each of them.
    has: [bool; LOBES],
    /// The chance of sampling each.
    diffuse_chance: F32<S>,
    chances: [F32<S>; LOBES],
}

/// Directions chosen for a packet's paths.
pub struct BsdfSample<S: Simd> {
    pub wi: Vector<S>,
    /// `f cos / pdf`.
    pub weight: Vector<S>,
    /// For each steradian. Zero where the direction was the only possible one.
    pub pdf: F32<S>,
    pub is_transmitted: Mask<S>,
}

impl<S: Simd> Bsdf<S> {
    #[inline(always)]
    pub fn set(&mut self, input: &BsdfInput<S>, sampling: BounceSampling) {
        self.matt_frame = ShadingFrame { normal: input.matt_normal, ..input.frame };
        self.diffuse =
            DiffuseLobe { is_uniform: sampling == BounceSampling::Hemisphere, ..DiffuseLobe::bare(input) };
        self.is_diffuse = !OtherLobes::may_be_present(input).any();
        if !self.is_diffuse {
            self.set_others(input, sampling);
        }
    }

    #[inline(never)]
    fn set_others(&mut self, input: &BsdfInput<S>, sampling: BounceSampling) {
        vectorized!(S, {
            self.frame = input.frame;
            let layers = Layers::new(input);
            self.diffuse.albedo = DiffuseLobe::new(input, &layers).albedo;
            self.has = self.others.set(input, &layers);
            self.diffuse_chance = self.diffuse.weight();
            let mut total = self.diffuse_chance;
            each_lobe!(self.others, |index, lobe| {
                let weight = if self.has[index] { lobe.weight() } else { F32::default() };
                (self.chances[index], total) = (weight, total + weight);
                if OtherLobes::<S>::ARE_GLOSSY[index] && sampling != BounceSampling::Brdf {
                    self.diffuse_chance += std::mem::take(&mut self.chances[index]);
                }
            });
            let scale = total.max(1e-30).reciprocal();
            self.diffuse_chance *= scale;
            for chance in &mut self.chances {
                *chance *= scale;
            }
        });
    }

    /// What [`Lobe::eval`] gives for all the lobes, and the pdf with which `sample` chooses `wi`.
    #[inline(always)]
    pub fn eval_and_pdf(&self, wi: Vector<S>) -> (Vector<S>, F32<S>) {
        let (value, pdf) = (self.diffuse.eval(&self.matt_frame, wi), self.diffuse.pdf(&self.matt_frame, wi));
        if self.is_diffuse {
            return (value, pdf);
        }
        let mut sums = (value, pdf * self.diffuse_chance);
        self.add_others(&wi, &mut sums);
        sums
    }

    #[inline(never)]
    fn add_others(&self, wi: &Vector<S>, (value, pdf): &mut (Vector<S>, F32<S>)) {
        vectorized!(S, {
            each_lobe!(self.others, |index, lobe| {
                if self.has[index] {
                    let own = (lobe.eval(&self.frame, *wi), lobe.pdf(&self.frame, *wi));
                    (*value, *pdf) = (*value + own.0, own.1.mul_add(self.chances[index], *pdf));
                }
            });
        });
    }

    /// `choice` picks the lobe, and `point` the direction in it.
    #[inline(always)]
    pub fn sample(&self, choice: F32<S>, point: [F32<S>; 2]) -> BsdfSample<S> {
        let mut chosen = self.diffuse.sample(&self.matt_frame, !Mask::default(), choice, point);
        if self.is_diffuse {
            let (value, pdf) = self.eval_and_pdf(chosen.wi);
            let weight = if self.diffuse.is_uniform { value * 2.0 } else { self.diffuse.albedo };
            return BsdfSample {
                wi: chosen.wi.renormalized(),
                weight,
                pdf: pdf.max(1e-12),
                is_transmitted: Mask::default(),
            };
        }
        // A lane takes the last lobe whose stretch of the unit interval its choice has reached.
        let (mut reached, mut start) = ([Mask::default(); LOBES], self.diffuse_chance);
        for (reached, &chance) in reached.iter_mut().zip(&self.chances) {
            (*reached, start) = (chance.greater(0.0) & choice.at_least(start), start + chance);
        }
        let mut rest = choice - self.diffuse_chance;
        each_lobe!(self.others, |index, lobe| {
            let (mut lanes, chance) = (reached[index], self.chances[index]);
            for &later in &reached[index + 1..] {
                lanes &= !later;
            }
            if lanes.any() {
                let own: LobeSample<S> = lobe.sample(&self.frame, lanes, rest / chance, point);
                lanes.set(&mut chosen.wi, own.wi);
                lanes.set(&mut chosen.delta_weight, own.delta_weight * chance.reciprocal());
                chosen.is_delta |= lanes & own.is_delta;
                chosen.is_transmitted |= lanes & own.is_transmitted;
            }
            rest -= chance;
        });
        let (wi, LobeSample { is_delta, delta_weight, is_transmitted, .. }) =
            (chosen.wi.renormalized(), chosen);
        let (value, pdf) = self.eval_and_pdf(wi);
        // A rough facet can send a ray to the wrong side, where it is lost.
        let is_kept = pdf.greater(1e-20)
            & (choice.less(self.diffuse_chance) | (self.frame.normal.dot(wi).greater(0.0) ^ is_transmitted));
        let weight = is_delta.select(delta_weight, (value * (pdf * PI).reciprocal()).only(is_kept));
        BsdfSample { wi, weight, pdf: pdf.only(!is_delta), is_transmitted }
    }
}
