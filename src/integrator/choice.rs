//! Which integrator a view asks for.

use super::aov::AovIntegrator;
use super::path::PathIntegrator;
use super::wavefront::WavefrontIntegrator;
use super::whitted::WhittedIntegrator;
use crate::scene::{Integrator, Pass, View};
use octaray_core::simd::Simd;

pub fn integrator<S: Simd>(view: &View) -> Box<dyn WavefrontIntegrator<S>> {
    match view.integrator {
        _ if view.pass != Pass::Colour => Box::new(AovIntegrator),
        Integrator::RayTracer => Box::<WhittedIntegrator<S>>::default(),
        _ => Box::<PathIntegrator<S>>::default(),
    }
}
