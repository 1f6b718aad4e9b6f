//! Lights, in the frame's coordinates.

use crate::math::{ENDLESS, Frame, MISS, ROUNDING, Vector, each_axis};
use crate::sample;
use crate::scene::Light;
use crate::shape::{Contact, Values};
use crate::simd::{F32, Mask, Select, Simd, U32};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use std::f32::consts::{FRAC_1_PI, PI, TAU};

/// How a lamp is sampled.
pub mod form {
    pub const POINT: u32 = 0;
    /// A point light that fades with distance or with angle.
    pub const FADING: u32 = 1;
    pub const DISTANT: u32 = 2;
    pub const QUAD: u32 = 3;
    pub const TRIANGLE: u32 = 4;
    /// Any other glowing shape: a ray is aimed at a ball around it, and counts if it hits the shape.
    pub const BALL: u32 = 5;
}

/// Two registers' worth, so that eight different lamps can be gathered at once.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Lamp {
    pub form: u32,
    /// The position, the direction towards it, a corner or the centre.
    place: Vec3,
    /// Two edges; or the attenuation and a spot's axis.
    vectors: [Vec3; 2],
    colour: Vec3,
    /// A spot's share is `cosine * x + y`, clamped and eased. A ball's radius is `x`.
    scalars: [f32; 2],
    /// For a shape, its place in the order of declaration.
    pub order: u32,
}

/// A lamp as eight points see it.
#[derive(Clone, Copy)]
pub struct Beam<S: Simd> {
    pub towards: Vector<S>,
    /// How far a shadow ray must get.
    pub reach: F32<S>,
    /// What a white, matt surface that faces it would show.
    pub colour: Vector<S>,
    /// Of the chosen direction, for each steradian. Zero for a light that has no size.
    pub density: F32<S>,
    /// The `order` of the shape that the ray must hit, or [`MISS`] if it must hit nothing.
    pub target: U32<S>,
}

impl Lamp {
    pub fn new(light: &Light, frame: &Frame) -> Self {
        let lamp = Self { colour: light.colour(), scalars: [0.0, 1.0], order: MISS, ..Self::default() };
        match *light {
            Light::Point { position, colour, attenuation, spot: None }
                if attenuation.y == 0.0 && attenuation.z == 0.0 =>
            {
                Self {
                    form: form::POINT,
                    place: frame.point(position),
                    colour: colour / attenuation.x as f32,
                    ..lamp
                }
            }
            Light::Point { position, attenuation, spot, .. } => {
                let terms = (attenuation / DVec3::new(1.0, frame.scale, frame.scale * frame.scale)).as_vec3();
                let (axis, scalars) = spot.map_or((Vec3::ZERO, lamp.scalars), |spot| {
                    let [inner, outer] = spot.angles.map(|degrees| degrees.to_radians().cos());
                    let slope = (inner - outer).max(1e-6).recip();
                    ((spot.at - position).normalize().as_vec3(), [slope as f32, (-outer * slope) as f32])
                });
                Self {
                    form: form::FADING,
                    place: frame.point(position),
                    vectors: [terms, axis],
                    scalars,
                    ..lamp
                }
            }
            Light::Directional { towards, .. } => {
                Self { form: form::DISTANT, place: towards.normalize().as_vec3(), ..lamp }
            }
            Light::Quad { corner, edges: [first, second], .. } => Self {
                form: form::QUAD,
                place: frame.point(corner),
                vectors: [second, first].map(|edge| frame.vector(edge)),
                ..lamp
            },
        }
    }

    pub fn triangle([a, b, c]: [Vec3; 3], colour: Vec3, order: u32) -> Self {
        Self { form: form::TRIANGLE, place: a, vectors: [b - a, c - a], colour, order, ..Self::default() }
    }

    /// `colour` only guides how often it is chosen: what the ray finds is what counts.
    pub fn ball(centre: Vec3, radius: f32, colour: Vec3, order: u32) -> Self {
        Self { form: form::BALL, place: centre, colour, scalars: [radius, 0.0], order, ..Self::default() }
    }

    pub fn brightness(&self) -> f32 {
        self.colour.abs().max_element()
    }

    pub fn has_area(&self) -> bool {
        self.form >= form::QUAD
    }

    /// Roughly its light at `distance`.
    pub fn strength(&self, distance: f32) -> f64 {
        let share = match self.form {
            form::POINT | form::DISTANT => 1.0,
            form::FADING => self.vectors[0].dot(Vec3::new(1.0, distance, distance * distance)).recip(),
            form::BALL => (self.scalars[0] / distance).powi(2),
            _ => self.vectors[0].cross(self.vectors[1]).length() / (4.0 * PI * distance * distance),
        };
        f64::from(self.colour.abs().element_sum()) * f64::from(share.clamp(0.0, 1e30))
    }

    /// The density with which [`Lamp::beam`] chooses a ray from `origin` that hits it at `distance`.
    pub fn density(&self, origin: Vec3, direction: Vec3, distance: f32) -> f32 {
        if self.form == form::BALL {
            let sine_squared = self.scalars[0].powi(2) / origin.distance_squared(self.place);
            return if sine_squared < 1.0 {
                (1.0 + (1.0 - sine_squared).sqrt()) / (TAU * sine_squared)
            } else {
                0.25 / PI
            };
        }
        let facing = self.vectors[0].cross(self.vectors[1]).dot(direction).abs();
        distance * distance / (facing * if self.form == form::TRIANGLE { 0.5 } else { 1.0 }).max(1e-30)
    }

    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    /// Where shadow rays start, and the light that comes along them from lamps of one `form`.
    #[inline(always)]
    pub fn beam<S: Simd>(
        form: u32,
        lamp: impl Values<S>,
        contact: &Contact<S>,
        numbers: [F32<S>; 2],
    ) -> (Vector<S>, Beam<S>) {
        let (mut place, first, second) = (lamp.vector(1), lamp.vector(4), lamp.vector(7));
        let mut beam = Beam { colour: lamp.vector(10), reach: ENDLESS.into(), ..Beam::default() };
        match form {
            form::DISTANT => return (contact.start_towards(place), Beam { towards: place, ..beam }),
            form::BALL => {
                let (drop, axis) = ball_cone(place - contact.position, lamp.get(13));
                beam.towards = sample::cone(axis, drop * numbers[0], numbers[1]).renormalized();
                (beam.colour, beam.density) = ((drop * 2.0).into(), (drop * TAU).reciprocal());
                return (
                    contact.start_towards(beam.towards),
                    Beam { target: lamp.get(15).to_bits(), ..beam },
                );
            }
            form::QUAD => place = first.mul_add(numbers[0], second.mul_add(numbers[1], place)),
            form::TRIANGLE => {
                let root = numbers[0].sqrt();
                place = (second - first).mul_add(numbers[1], first).mul_add(root, place);
            }
            _ => {}
        }
        let origin = contact.start_towards(place - contact.position);
        let distance = (place - origin).length().max(1e-30);
        beam.towards = (place - origin) * distance.reciprocal();
        // Stops short, so that a surface that the lamp lies on does not block it.
        let mut short = (distance + place.abs().largest()) * (64.0 * ROUNDING);
        if form == form::FADING {
            let share = (-beam.towards.dot(second)).mul_add(lamp.get(13), lamp.get(14)).clamp(0.0, 1.0);
            let falloff = distance.mul_add(distance.mul_add(first[2], first[1]), first[0]);
            beam.colour *= share * share * share.mul_add(-2.0, 3.0) / falloff;
        } else if form != form::POINT {
            let normal = first.cross(second);
            let facing = -normal.dot(beam.towards);
            let seen_area = if form == form::QUAD { facing.max(0.0) } else { facing.abs() * 0.5 };
            let solid_angle = seen_area / (distance * distance).max(1e-30);
            (beam.colour, beam.density) =
                (beam.colour * (solid_angle * FRAC_1_PI), solid_angle.max(1e-30).reciprocal());
            // The lamp's own plane is met less exactly at a slant.
            short *= (normal.length() / facing.abs() * 0.25).clamp(1.0, 1e4);
        }
        (origin, Beam { reach: (distance - short).max(1e-30), ..beam })
    }

    /// What a white, matt surface shows under a quad light, by Lambert's formula.
    #[inline(always)]
    pub fn unshadowed<S: Simd>(&self, position: Vector<S>, normal: Vector<S>) -> Vector<S> {
        let [first, second] = self.vectors;
        let corners = [Vec3::ZERO, second, first + second, first];
        let (mut previous, mut sum) =
            ((Vector::from(self.place + corners[3]) - position).unit(), F32::default());
        for corner in corners {
            let next = (Vector::from(self.place + corner) - position).unit();
            let axis = previous.cross(next);
            sum += axis.length().turns_from(previous.dot(next)) * axis.unit().dot(normal);
            previous = next;
        }
        let in_front = (position - self.place).dot(first.cross(second)).greater(0.0);
        each_axis!(i => sum.max(0.0).only(in_front) * self.colour[i])
    }
}

/// One minus the cosine of the cone that a ball fills, and its axis. From inside, it is every way.
#[inline(always)]
fn ball_cone<S: Simd>(to_centre: Vector<S>, radius: F32<S>) -> (F32<S>, Vector<S>) {
    let sine_squared = radius * radius / to_centre.dot(to_centre);
    let outside = sine_squared.less(1.0);
    let drop = (sine_squared / ((-sine_squared + 1.0).sqrt() + 1.0)).max(1e-20);
    (outside.select(drop, 2.0.into()), outside.select(to_centre.unit(), Vec3::Y.into()))
}

impl<S: Simd> Default for Beam<S> {
    #[inline(always)]
    fn default() -> Self {
        let (zero, nothing) = (F32::default(), Vector::default());
        Self { towards: nothing, reach: zero, colour: nothing, density: zero, target: U32::new([MISS; 8]) }
    }
}

impl<S: Simd> Select<S> for Beam<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            towards: mask.select(yes.towards, no.towards),
            reach: mask.select(yes.reach, no.reach),
            colour: mask.select(yes.colour, no.colour),
            density: mask.select(yes.density, no.density),
            target: mask.select(yes.target, no.target),
        }
    }
}
