//! Unions, intersections and differences, against a test of which points are inside.

use crate::oracle::{Crossing, Shape, assert_traces_like};
use crate::support::{assert_near, ball, differing, picture, point, rays, transform, typed};
use fastrand::Rng;
use octaray::Operation::{self, Difference, Intersection, Union};
use octaray::glam::{DAffine3, DVec3, dvec3};
use octaray::limits::OVERLAP;
use octaray::{InvalidScene, Material, Mesh, Scene, Solid, Source};

#[derive(Debug)]
enum Term {
    Leaf(Shape),
    Branch(Operation, Vec<Term>),
}

impl Term {
    fn random(random: &mut Rng, depth: u32) -> Self {
        if depth == 0 {
            let place = transform(random, 0.4);
            let solids = [Solid::Sphere, Solid::Box, Solid::Cylinder, Solid::Cone, Solid::Plane];
            return Self::Leaf(match random.usize(..7) {
                5 => Shape::Octahedron(place),
                6 => Shape::Sphere(point(random) * 0.5, 0.7),
                index => Shape::Solid(solids[index], place),
            });
        }
        let depths: Vec<_> = (0..random.u8(2..4)).map(|_| random.u32(..depth)).collect();
        let children = depths.into_iter().map(|depth| Self::random(random, depth)).collect();
        Self::Branch([Union, Intersection, Difference][random.usize(..3)], children)
    }

    fn add_to(&self, scene: &mut Scene) -> Result<(), InvalidScene> {
        match self {
            Self::Leaf(shape) => shape.add_to(scene),
            Self::Branch(operation, children) => {
                scene.combine(*operation, |scene| children.iter().try_for_each(|child| child.add_to(scene)))
            }
        }
    }

    fn contains(&self, point: DVec3) -> bool {
        let has = |term: &Self| term.contains(point);
        match self {
            Self::Leaf(shape) => shape.contains(point),
            Self::Branch(Union, children) => children.iter().any(has),
            Self::Branch(Intersection, children) => children.iter().all(has),
            Self::Branch(Difference, children) => has(&children[0]) && !children[1..].iter().any(has),
        }
    }

    fn crossings(&self, origin: DVec3, direction: DVec3) -> Vec<(f64, DVec3)> {
        match self {
            Self::Leaf(shape) => shape.crossings(origin, direction),
            Self::Branch(_, children) => {
                children.iter().flat_map(|child| child.crossings(origin, direction)).collect()
            }
        }
    }

    /// The first of the operands' surfaces that has the inside on only one side of it.
    fn hit(&self, origin: DVec3, direction: DVec3) -> Option<Crossing> {
        let mut crossings = self.crossings(origin, direction);
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        crossings.into_iter().filter(|crossing| crossing.0 > 0.0).find_map(|(distance, normal)| {
            let [behind, ahead] =
                [-1e-8, 1e-8].map(|step| self.contains(origin + direction * distance + normal * step));
            (behind != ahead).then_some(Crossing {
                distance,
                normal: if behind { normal } else { -normal },
                primitive: 0,
            })
        })
    }

    fn check(&self, reach: f64) {
        let mut scene = Scene::default();
        self.add_to(&mut scene).unwrap();
        let rays = rays(&mut Rng::with_seed(1), 12, reach);
        assert_traces_like(&scene, &rays, |origin, way| self.hit(origin, way), &format!("{self:?}"));
    }
}

fn solid(solid: Solid, centre: DVec3, halves: DVec3) -> Term {
    Term::Leaf(Shape::Solid(solid, DAffine3::from_translation(centre) * DAffine3::from_scale(halves)))
}

#[test]
fn random_nested_combinations_match_point_membership() {
    let (random, mut checked) = (&mut Rng::with_seed(2), 0);
    while checked < 60 {
        let term = Term::random(random, 1 + checked % 4);
        // An intersection can be empty, which would show nothing.
        if (0..200).filter(|_| term.contains(point(random))).count() > 5 {
            term.check(1.5);
            checked += 1;
        }
    }
}

#[test]
fn a_closed_mesh_is_an_operand_like_any_other() {
    for operation in [Union, Intersection, Difference] {
        let mesh = || Term::Leaf(Shape::Octahedron(DAffine3::IDENTITY));
        let ball = || Term::Leaf(Shape::Sphere(DVec3::X * 0.3, 0.7));
        Term::Branch(operation, vec![mesh(), ball()]).check(1.0);
        Term::Branch(operation, vec![ball(), mesh()]).check(1.0);
    }
}

#[test]
fn flush_faces_leave_no_skin() {
    let cube = || solid(Solid::Box, DVec3::ZERO, DVec3::ONE);
    Term::Branch(Difference, vec![cube(), solid(Solid::Cylinder, DVec3::ZERO, dvec3(0.5, 0.5, 1.0))])
        .check(1.5);
    Term::Branch(Difference, vec![cube(), solid(Solid::Box, DVec3::splat(0.5), DVec3::splat(0.5))])
        .check(1.5);
    Term::Branch(Union, vec![cube(), solid(Solid::Box, DVec3::X * 2.0, DVec3::ONE)]).check(1.5);
    Term::Branch(Intersection, vec![cube(), cube()]).check(1.5);
}

#[test]
fn a_solid_with_many_holes_matches_point_membership() {
    let random = &mut Rng::with_seed(3);
    let holes = (0..300).map(|_| Term::Leaf(Shape::Sphere(point(random), 0.2)));
    let terms = std::iter::once(solid(Solid::Box, DVec3::ZERO, DVec3::ONE)).chain(holes);
    Term::Branch(Difference, terms.collect()).check(1.0);
}

#[test]
fn a_cut_face_has_the_cutters_material_and_light_reaches_it() {
    let seen = picture(
        "size 3 1\ncamera 0 0 5 0 0 0 0 1 0 45\nprojection orthographic 0.8\ndirectional 0 0 1 1 1 1
        ambient 0 0 0\ndifference\ndiffuse 1 0 0\nbox -1 -1 -1 1 1 1\ndiffuse 0 1 0\nsphere 0 0 1 0.5\nend",
    );
    for (found, expected) in seen.into_iter().zip([DVec3::X, DVec3::Y, DVec3::X]) {
        assert_near(found, expected, 1e-5, "a dimple");
    }
}

const START: &str = "size 40 30\ncamera 3 3 5 0 0 0 0 1 0 35\npoint 2 8 6 1 1 1\ndiffuse .8 .4 .2\n";

fn refusal(lines: &str) -> Option<String> {
    Source::new("test.txt", format!("{START}{lines}")).parse().err().map(|error| error.message)
}

#[test]
fn an_object_of_triangles_is_an_operand() {
    let cut = |operand: &str| {
        picture(&format!(
            "{START}object gem\n{}end\ndifference\n{operand}\nsphere 1 0 0 .5\nend",
            typed(&ball(0))
        ))
    };
    let planes = "intersection\nrepeat 8 i\nlet a 2 * mod(i, 2) - 1\nplane a 0 0 a (2 * mod(floor(i / 2), 2) - 1) (2 * floor(i / 4) - 1)\nend\nend";
    assert_eq!(differing(&cut("instance gem"), &cut(planes), 1e-4), 0);
}

#[test]
fn a_mesh_with_any_hole_is_refused() {
    let (random, whole) = (&mut Rng::with_seed(4), ball(3));
    for round in 0..40 {
        // A face and the one opposite it leave holes whose areas cancel as vectors.
        let corner =
            |face: &[u32; 3]| face.iter().map(|&index| whole.positions[index as usize]).sum::<DVec3>();
        let (gone, mut mesh) = (corner(&whole.faces[random.usize(..whole.faces.len())]), whole.clone());
        mesh.faces.retain(|face| {
            corner(face).distance(gone) > 1e-9 && (round % 2 == 0 || corner(face).distance(-gone) > 1e-9)
        });
        let (mut scene, place) = (Scene::default(), transform(random, 5.0));
        let added = scene.combine(Union, |scene| scene.add_mesh(mesh.clone(), place, &Material::default()));
        assert!(added.is_err_and(|error| error.to_string().contains("closed")), "round {round}");
        assert!(
            refusal(&format!("union\n{}end", typed(&mesh))).is_some_and(|message| message.contains("closed"))
        );
    }
}

#[test]
fn seams_and_t_junctions_are_not_holes() {
    let (random, mut mesh) = (&mut Rng::with_seed(5), ball(2));
    // Some faces are halved, and their neighbours are not.
    for face in (0..mesh.faces.len()).step_by(3) {
        let ([a, b, c], middle) = (mesh.faces[face], mesh.positions.len() as u32);
        mesh.positions.push(mesh.positions[a as usize].lerp(mesh.positions[b as usize], 0.3));
        mesh.faces[face] = [a, middle, c];
        mesh.faces.push([middle, b, c]);
    }
    // Each face has its own corners, rounded in their own way.
    let positions: Vec<_> = mesh
        .faces
        .as_flattened()
        .iter()
        .map(|&index| mesh.positions[index as usize] + point(random) * 1e-7)
        .collect();
    let faces = (0..mesh.faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
    for mesh in [mesh, Mesh { positions, faces, ..Mesh::default() }] {
        let place = transform(random, 5.0);
        Scene::default().combine(Union, |scene| scene.add_mesh(mesh, place, &Material::default())).unwrap();
    }
    let half = "tri 0 1 2\ntri 0 2 3\ntri 0 3 1\n";
    let mirrored = format!(
        "vertex 0 0 1\nvertex 1 0 0\nvertex 0 1 0\nvertex -1 -1 0\nunion\n{half}scale 1 1 -1\n{half}end"
    );
    assert_eq!(refusal(&mirrored), None);
}

#[test]
fn operands_may_overlap_up_to_the_limit() {
    let nested = |operation: &str, count: usize| {
        format!("{operation}\nrepeat {count} i\nsphere 0 0 0 (1 + i * 1e-4)\nend\nend")
    };
    assert!(
        refusal(&nested("union", OVERLAP + 1)).is_some_and(|message| message.contains(&OVERLAP.to_string()))
    );
    assert_eq!(refusal(&nested("intersection", OVERLAP + 1)), None);
    assert_eq!(refusal(&format!("union\nrepeat {} i\nsphere i 0 0 1\nend\nend", 2 * OVERLAP)), None);
    // These rays have more crossings than are sorted at once.
    let (union, outermost) =
        (nested("union", OVERLAP), format!("sphere 0 0 0 {}", 1.0 + (OVERLAP - 1) as f64 * 1e-4));
    assert_eq!(
        differing(&picture(&format!("{START}{union}")), &picture(&format!("{START}{outermost}")), 1e-2),
        0
    );
}
