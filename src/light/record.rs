//! One light, in rendering space.

use crate::sampling;
use crate::scene::Light;
use glam::{DVec3, Vec3, Vec4};
use octaray_core::math::{ENDLESS, MISS, RenderSpace, UNIT_ROUNDOFF, Vector, each_axis};
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{F32, Mask, Select, Simd, U32, record};
use std::f32::consts::{FRAC_1_PI, PI, TAU};

/// A quad light looks large where the square of its distance is under this share of its diagonal's.
const NEAR: f32 = 0.5;

/// How a light is sampled.
pub mod kind {
    pub const POINT: u32 = 0;
    /// A point light that fades with distance or with angle.
    pub const FADING: u32 = 1;
    pub const DISTANT: u32 = 2;
    pub const QUAD: u32 = 3;
    pub const TRIANGLE: u32 = 4;
    /// Any other glowing shape: a ray is aimed at a sphere around it, and counts if it hits the shape.
    pub const SPHERE: u32 = 5;
    /// A triangle whose glow has a texture or holes. A ray is aimed at a point of it, and counts likewise.
    pub const UNEVEN_TRIANGLE: u32 = 6;
}

record! {
    /// A light, or a shape that gives off light.
    pub struct LightRecord / LightParams {
        /// From [`kind`].
        kind: u32,
        /// A point light's, a corner, or the centre; or the direction towards a distant light.
        position: Vec3,
        /// An area light's first edge, a point light's attenuation, or a sphere's radius.
        first: Vec3,
        /// An area light's second edge, or a spot's axis.
        second: Vec3,
        colour: Vec3,
        /// A spot's share is `cosine * spot_scale + spot_offset`, clamped and eased.
        spot_scale: f32,
        spot_offset: f32,
        /// For a shape, its place in the order of declaration.
        order: u32,
        /// Its share of its group's power.
        chance: f32,
    }
}

/// A direction towards a light, from each of a packet's points.
#[derive(Clone, Copy)]
pub struct LightSample<S: Simd> {
    pub wi: Vector<S>,
    /// How far a shadow ray must get.
    pub distance: F32<S>,
    /// What a white, matt surface that faces it would show.
    pub colour: Vector<S>,
    /// The pdf for MIS, for each steradian. Zero for a light that has no size. Any weights that add up to
    /// one are right, so it is that of the plainest way to sample, which a bounce can work out too.
    pub pdf: F32<S>,
    /// The `order` of the shape that the ray must hit, or [`MISS`] if it must hit nothing.
    pub target: U32<S>,
}

impl LightRecord {
    pub fn new(light: &Light, space: &RenderSpace) -> Self {
        let base = Self { colour: light.colour(), spot_offset: 1.0, order: MISS, ..Self::default() };
        match *light {
            Light::Point { position, colour, attenuation, spot: None }
                if attenuation.y == 0.0 && attenuation.z == 0.0 =>
            {
                Self {
                    kind: kind::POINT,
                    position: space.point(position),
                    colour: colour / attenuation.x as f32,
                    ..base
                }
            }
            Light::Point { position, attenuation, spot, .. } => {
                let terms = (attenuation / DVec3::new(1.0, space.scale, space.scale * space.scale)).as_vec3();
                let (axis, [spot_scale, spot_offset]) = spot.map_or((Vec3::ZERO, [0.0, 1.0]), |spot| {
                    let [inner, outer] = spot.angles.map(|degrees| degrees.to_radians().cos());
                    let slope = (inner - outer).max(1e-6).recip();
                    ((spot.at - position).normalize().as_vec3(), [slope as f32, (-outer * slope) as f32])
                });
                Self {
                    kind: kind::FADING,
                    position: space.point(position),
                    first: terms,
                    second: axis,
                    spot_scale,
                    spot_offset,
                    ..base
                }
            }
            Light::Directional { towards, .. } => {
                Self { kind: kind::DISTANT, position: towards.normalize().as_vec3(), ..base }
            }
            Light::Quad { corner, edges: [first, second], .. } => Self {
                kind: kind::QUAD,
                position: space.point(corner),
                first: space.vector(second),
                second: space.vector(first),
                ..base
            },
        }
    }

    pub fn triangle([a, b, c]: [Vec3; 3], colour: Vec3, order: u32, is_even: bool) -> Self {
        Self {
            kind: if is_even { kind::TRIANGLE } else { kind::UNEVEN_TRIANGLE },
            position: a,
            first: b - a,
            second: c - a,
            colour,
            order,
            ..Self::default()
        }
    }

    /// `colour` only guides how often it is chosen: what the ray finds is what counts.
    pub fn sphere(centre: Vec3, radius: f32, colour: Vec3, order: u32) -> Self {
        Self {
            kind: kind::SPHERE,
            position: centre,
            colour,
            first: Vec3::splat(radius),
            order,
            ..Self::default()
        }
    }

    pub fn brightness(&self) -> f32 {
        self.colour.abs().max_element()
    }

    /// Whether its light is what a shadow ray finds on it.
    pub fn is_target(&self) -> bool {
        self.kind >= kind::SPHERE
    }

    pub fn has_area(&self) -> bool {
        self.kind >= kind::QUAD
    }

    /// Roughly its light at `distance`.
    pub fn strength(&self, distance: f32) -> f64 {
        let share = match self.kind {
            kind::POINT | kind::DISTANT => 1.0,
            kind::FADING => self.first.dot(Vec3::new(1.0, distance, distance * distance)).recip(),
            kind::SPHERE => (self.first.x / distance).powi(2),
            _ => self.first.cross(self.second).length() / (4.0 * PI * distance * distance),
        };
        f64::from(self.colour.abs().element_sum()) * f64::from(share.clamp(0.0, 1e30))
    }

    /// The pdf that [`LightParams::sample`] gives for a ray from `origin` that hits it at `distance`.
    pub fn pdf(&self, origin: Vec3, direction: Vec3, distance: f32) -> f32 {
        if self.kind == kind::SPHERE {
            let sine_squared = self.first.x.powi(2) / origin.distance_squared(self.position);
            return if sine_squared < 1.0 {
                (1.0 + (1.0 - sine_squared).sqrt()) / (TAU * sine_squared)
            } else {
                0.25 / PI
            };
        }
        let facing = self.first.cross(self.second).dot(direction).abs();
        distance * distance / (facing * if self.kind == kind::QUAD { 1.0 } else { 0.5 }).max(1e-30)
    }

    /// If it has no size: its position and 1, or its direction and 0.
    pub fn source(&self) -> Option<Vec4> {
        (!self.has_area()).then(|| self.position.extend(f32::from(self.kind != kind::DISTANT)))
    }

    /// What a white, matt surface shows under a quad light, by Lambert's formula.
    #[inline(always)]
    pub fn unshadowed<S: Simd>(&self, position: Vector<S>, normal: Vector<S>) -> Vector<S> {
        let Self { first, second, .. } = *self;
        let corners = [Vec3::ZERO, second, first + second, first];
        let (mut previous, mut sum) =
            ((Vector::from(self.position + corners[3]) - position).unit(), F32::default());
        for corner in corners {
            let next = (Vector::from(self.position + corner) - position).unit();
            let axis = previous.cross(next);
            sum += axis.length().turns_from(previous.dot(next)) * axis.unit().dot(normal);
            previous = next;
        }
        let in_front = (position - self.position).dot(first.cross(second)).greater(0.0);
        each_axis!(i => sum.max(0.0).only(in_front) * self.colour[i])
    }
}

impl<S: Simd> LightParams<S> {
    /// Where shadow rays start, and the light that comes along them from the lanes that are of one
    /// `kind`. `point` is uniform on the unit square.
    #[inline(always)]
    pub fn sample(&self, kind: u32, hit: &SurfaceHit<S>, point: [F32<S>; 2]) -> (Vector<S>, LightSample<S>) {
        let Self { mut position, first, second, .. } = *self;
        let mut sample =
            LightSample { colour: self.colour, distance: ENDLESS.into(), ..LightSample::default() };
        let mut whole_angle = F32::default();
        match kind {
            kind::DISTANT => return (hit.spawn_origin(position), LightSample { wi: position, ..sample }),
            kind::SPHERE => {
                let (drop, axis) = sphere_cone(position - hit.position, first[0]);
                sample.wi = sampling::cone(axis, drop * point[0], point[1]).renormalized();
                (sample.colour, sample.pdf) = ((drop * 2.0).into(), (drop * TAU).reciprocal());
                return (hit.spawn_origin(sample.wi), LightSample { target: self.order, ..sample });
            }
            kind::QUAD => {
                let point = self.by_solid_angle(hit.position, point, &mut whole_angle);
                position = first.mul_add(point[0], second.mul_add(point[1], position));
            }
            kind::TRIANGLE | kind::UNEVEN_TRIANGLE => {
                let root = point[0].sqrt();
                position = (second - first).mul_add(point[1], first).mul_add(root, position);
            }
            _ => {}
        }
        let origin = hit.spawn_origin(position - hit.position);
        let distance = (position - origin).length().max(1e-30);
        sample.wi = (position - origin) * distance.reciprocal();
        // Stops short, so that a surface that the light lies on does not block it.
        let mut short = (distance + position.abs().largest()) * (64.0 * UNIT_ROUNDOFF);
        if kind == kind::FADING {
            let share = (-sample.wi.dot(second)).mul_add(self.spot_scale, self.spot_offset).clamp(0.0, 1.0);
            let falloff = distance.mul_add(distance.mul_add(first[2], first[1]), first[0]);
            sample.colour *= share * share * share.mul_add(-2.0, 3.0) / falloff;
        } else if kind != kind::POINT {
            let normal = first.cross(second);
            let facing = -normal.dot(sample.wi);
            let seen_area = if kind == kind::QUAD { facing.max(0.0) } else { facing.abs() * 0.5 };
            let solid_angle = seen_area / (distance * distance).max(1e-30);
            sample.colour *= whole_angle.greater(0.0).select(whole_angle, solid_angle) * FRAC_1_PI;
            sample.pdf = solid_angle.max(1e-30).reciprocal();
            // The light's own plane is met less exactly at a slant.
            short *= (normal.length() / facing.abs() * 0.25).clamp(1.0, 1e4);
            if kind == kind::UNEVEN_TRIANGLE {
                (sample.colour, sample.target, short) =
                    ((solid_angle * FRAC_1_PI).into(), self.order, -short);
            }
        }
        (origin, LightSample { distance: (distance - short).max(1e-30), ..sample })
    }

    /// Where a rectangular light looks large, moves `point` to be uniform by solid angle, and sets
    /// that `solid_angle`. From further off, area does as well and costs less.
    #[inline(always)]
    fn by_solid_angle(&self, from: Vector<S>, point: [F32<S>; 2], solid_angle: &mut F32<S>) -> [F32<S>; 2] {
        let (Self { first, second, .. }, corner) = (*self, self.position - from);
        let (middle, squares) =
            ((first + second).mul_add(0.5, corner), [first.dot(first), second.dot(second)]);
        let is_near = middle.dot(middle).less((squares[0] + squares[1]) * NEAR)
            & first.cross(second).dot(corner).less(0.0);
        if !is_near.any() {
            return point;
        }
        let sides = [squares[0].sqrt(), squares[1].sqrt()];
        let (across, along) = (first * sides[0].reciprocal(), second * sides[1].reciprocal());
        let (x, y, height) = (corner.dot(across), corner.dot(along), -corner.dot(across.cross(along)));
        let ([at_x, at_y], whole) =
            sampling::spherical_rectangle([x, x + sides[0]], [y, y + sides[1]], height, point);
        // Its digits cancel where the solid angle is small, or the point is almost in the light's plane.
        let is_sound = whole.greater(0.01)
            & height.greater((sides[0] + sides[1]) * 0.005)
            & across.dot(along).abs().less(1e-5);
        let lanes = is_near & is_sound;
        *solid_angle = whole.only(lanes);
        [lanes.select((at_x - x) / sides[0], point[0]), lanes.select((at_y - y) / sides[1], point[1])]
    }
}

/// One minus the cosine of the cone that a sphere fills, and its axis. From inside, it is every way.
#[inline(always)]
fn sphere_cone<S: Simd>(to_centre: Vector<S>, radius: F32<S>) -> (F32<S>, Vector<S>) {
    let sine_squared = radius * radius / to_centre.dot(to_centre);
    let outside = sine_squared.less(1.0);
    let drop = (sine_squared / ((-sine_squared + 1.0).sqrt() + 1.0)).max(1e-20);
    (outside.select(drop, 2.0.into()), outside.select(to_centre.unit(), Vec3::Y.into()))
}

impl<S: Simd> Default for LightSample<S> {
    #[inline(always)]
    fn default() -> Self {
        let (zero, nothing) = (F32::default(), Vector::default());
        Self { wi: nothing, distance: zero, colour: nothing, pdf: zero, target: U32::new([MISS; 8]) }
    }
}

impl<S: Simd> Select<S> for LightSample<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            wi: mask.select(yes.wi, no.wi),
            distance: mask.select(yes.distance, no.distance),
            colour: mask.select(yes.colour, no.colour),
            pdf: mask.select(yes.pdf, no.pdf),
            target: mask.select(yes.target, no.target),
        }
    }
}
