//! Where lines meet shapes, by the textbook formulas in double precision.

use crate::support::{ball, nearest, occluded, point, worlds};
use fastrand::Rng;
use octaray::glam::{DAffine3, DVec3, dvec3};
use octaray::{Hit, Material, Mesh, Ray, Scene, Solid};

#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub distance: f64,
    pub normal: DVec3,
    pub primitive: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Triangle([DVec3; 3]),
    Sphere(DVec3, f64),
    Solid(Solid, DAffine3),
    /// A closed mesh whose inside has a closed form.
    Octahedron(DAffine3),
}

impl Shape {
    pub fn add_to(&self, scene: &mut Scene) -> Result<(), octaray::InvalidScene> {
        self.add_with(scene, &Material::default())
    }

    pub fn add_with(&self, scene: &mut Scene, material: &Material) -> Result<(), octaray::InvalidScene> {
        match *self {
            Self::Triangle(corners) => {
                let mesh = Mesh { positions: corners.into(), faces: vec![[0, 1, 2]], ..Mesh::default() };
                scene.add_mesh(mesh, DAffine3::IDENTITY, material)
            }
            Self::Sphere(centre, radius) => scene.add_sphere(centre, radius, material),
            Self::Solid(solid, transform) => scene.add_solid(solid, transform, material),
            Self::Octahedron(transform) => scene.add_mesh(ball(0), transform, material),
        }
    }

    pub fn contains(&self, point: DVec3) -> bool {
        match *self {
            Self::Triangle(_) => false,
            Self::Sphere(centre, radius) => point.distance(centre) < radius,
            Self::Octahedron(transform) => {
                transform.inverse().transform_point3(point).abs().element_sum() < 1.0
            }
            Self::Solid(solid, transform) => {
                let point = transform.inverse().transform_point3(point);
                let (radius, z) = (point.truncate().length(), point.z);
                match solid {
                    Solid::Sphere => point.length() < 1.0,
                    Solid::Plane => z < 0.0,
                    Solid::Disk => false,
                    Solid::Box => point.abs().max_element() < 1.0,
                    Solid::Cylinder => radius < 1.0 && z.abs() < 1.0,
                    Solid::Cone => radius < (1.0 - z) / 2.0 && z > -1.0,
                }
            }
        }
    }

    /// Each distance along the whole line at which it crosses the surface, with the outward normal.
    pub fn crossings(&self, origin: DVec3, direction: DVec3) -> Vec<(f64, DVec3)> {
        let placed = |transform: DAffine3, local: &dyn Fn(DVec3, DVec3) -> Vec<(f64, DVec3)>| {
            let inverse = transform.inverse();
            let found = local(inverse.transform_point3(origin), inverse.transform_vector3(direction));
            let outwards = |(distance, normal): (f64, DVec3)| {
                (distance, (inverse.matrix3.transpose() * normal).normalize())
            };
            found.into_iter().map(outwards).collect()
        };
        match *self {
            Self::Triangle(corners) => triangle(corners, origin, direction).into_iter().collect(),
            Self::Sphere(centre, radius) => {
                unit_solid(Solid::Sphere, (origin - centre) / radius, direction / radius)
            }
            Self::Solid(solid, transform) => {
                placed(transform, &|origin, direction| unit_solid(solid, origin, direction))
            }
            Self::Octahedron(transform) => placed(transform, &|origin, direction| {
                let Mesh { positions, faces, .. } = ball(0);
                let corners = faces.iter().map(|face| face.map(|index| positions[index as usize]));
                corners.filter_map(|corners| triangle(corners, origin, direction)).collect()
            }),
        }
    }
}

fn triangle([a, b, c]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
    let normal = (b - a).cross(c - a).try_normalize()?;
    let distance = (a - origin).dot(normal) / direction.dot(normal);
    let point = origin + direction * distance;
    let is_inside =
        [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0);
    is_inside.then_some((distance, normal))
}

fn unit_solid(solid: Solid, origin: DVec3, direction: DVec3) -> Vec<(f64, DVec3)> {
    let at = |distance: f64| origin + direction * distance;
    let flat = |normal: DVec3, offset: f64| ((offset - origin.dot(normal)) / direction.dot(normal), normal);
    let cap = |normal, offset| Some(flat(normal, offset)).filter(|cap| at(cap.0).truncate().length() <= 1.0);
    // The surface on which the weighted squares of the offsets from `centre` sum to `level`.
    let quadric = |weights: DVec3, centre: DVec3, level: f64| {
        let start = origin - centre;
        let (a, b) = (direction.dot(direction * weights), direction.dot(start * weights));
        let root = (b * b - a * (start.dot(start * weights) - level)).sqrt();
        let distances = [(-b - root) / a, (-b + root) / a].into_iter();
        let within = distances.filter(move |&distance| at(distance).z.abs() <= 1.0);
        within.map(move |distance| (distance, ((at(distance) - centre) * weights).normalize()))
    };
    match solid {
        Solid::Sphere => quadric(DVec3::ONE, DVec3::ZERO, 1.0).collect(),
        Solid::Plane => Some(flat(DVec3::Z, 0.0)).into_iter().filter(|plane| plane.0.is_finite()).collect(),
        Solid::Disk => cap(DVec3::Z, 0.0).into_iter().collect(),
        Solid::Box => {
            let faces = DVec3::AXES.into_iter().flat_map(|axis| [flat(axis, 1.0), flat(-axis, 1.0)]);
            faces.filter(|face| face.0.is_finite() && at(face.0).abs().max_element() <= 1.0 + 1e-12).collect()
        }
        Solid::Cylinder => quadric(dvec3(1.0, 1.0, 0.0), DVec3::ZERO, 1.0)
            .chain(cap(DVec3::Z, 1.0))
            .chain(cap(-DVec3::Z, 1.0))
            .collect(),
        Solid::Cone => quadric(dvec3(1.0, 1.0, -0.25), DVec3::Z, 0.0).chain(cap(-DVec3::Z, 1.0)).collect(),
    }
}

/// Of shapes at the same distance, the first wins.
pub fn brute_force(shapes: &[Shape], origin: DVec3, direction: DVec3) -> Option<Crossing> {
    let all = shapes.iter().zip(0..).flat_map(|(shape, primitive)| {
        let crossings = shape.crossings(origin, direction).into_iter();
        crossings.map(move |(distance, normal)| Crossing { distance, normal, primitive })
    });
    all.filter(|crossing| crossing.distance > 0.0).min_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// Triangles and spheres at random.
pub fn litter(seed: u64, count: usize, scale: f64) -> Vec<Shape> {
    let (random, size) = (&mut Rng::with_seed(seed), scale / (count as f64).cbrt());
    let shape = |index| {
        let centre = point(random) * scale;
        match index % 3 {
            0 => Shape::Sphere(centre, size * (0.2 + 0.4 * random.f64())),
            _ => Shape::Triangle([(); 3].map(|()| centre + point(random) * size)),
        }
    };
    (0..count).map(shape).collect()
}

pub fn scene_of(shapes: &[Shape]) -> Scene {
    let mut scene = Scene::default();
    shapes.iter().for_each(|shape| shape.add_to(&mut scene).unwrap());
    scene
}

fn agrees(ray: &Ray, found: Option<Hit>, expected: Option<Crossing>) -> bool {
    found.zip(expected).map_or(found.is_none() && expected.is_none(), |(found, expected)| {
        // A distance is divided by this cosine, which single precision holds to a few roundings of 1.
        let cosine = ray.direction.as_dvec3().normalize().dot(expected.normal).abs();
        let error = 1e-4 + 4.0 * f64::from(f32::EPSILON) / cosine;
        found.primitive == expected.primitive
            && (f64::from(found.distance) - expected.distance).abs() < error * (1.0 + expected.distance)
            && found.normal.as_dvec3().abs_diff_eq(expected.normal, 5e-3)
    })
}

/// Checks both queries on every back end. Single precision cannot decide a ray that grazes an edge,
/// so an answer may also be that of a ray a hair's breadth away.
#[track_caller]
pub fn assert_traces_like(
    scene: &Scene,
    rays: &[Ray],
    oracle: impl Fn(DVec3, DVec3) -> Option<Crossing>,
    what: &str,
) {
    let answer = |ray: &Ray, nudge: DVec3| {
        let direction = ray.direction.as_dvec3();
        let found = oracle(ray.origin.as_dvec3() + nudge * direction.length(), direction);
        found.filter(|crossing| crossing.distance < ray.far.into())
    };
    let expected: Vec<_> = rays.iter().map(|ray| answer(ray, DVec3::ZERO)).collect();
    assert!(expected.iter().any(Option::is_some), "{what}: no ray hits anything");
    for world in worlds(scene) {
        let answers = nearest(&world, rays).into_iter().zip(occluded(&world, rays));
        for ((ray, &expected), (hit, blocked)) in rays.iter().zip(&expected).zip(answers) {
            let nudges = DVec3::AXES.into_iter().flat_map(|axis| [axis * 1e-5, axis * -1e-5]);
            let allowed = || std::iter::once(expected).chain(nudges.clone().map(|nudge| answer(ray, nudge)));
            assert!(
                allowed().any(|allowed| agrees(ray, hit, allowed))
                    && allowed().any(|allowed| allowed.is_some() == blocked),
                "{what}, {}: {ray:?} gave {hit:?} and blocked = {blocked}, not {expected:?}",
                world.backend()
            );
        }
    }
}
