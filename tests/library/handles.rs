//! A scene that is edited through its handles equals one that was built that way.

use crate::support::{LINEAR, ball, colours, differing, parse, render};
use octaray::glam::{DAffine3, DVec3, Vec3, dvec3};
use octaray::{Material, Scene, SharedMesh};
use octaray_core::{Accel, GeometryBuilder, Ray, Tracer};

fn empty() -> Scene {
    parse("size 32 32\ncamera 0 1 8 0 0 0 0 1 0 25\npoint 4 5 6 1 1 1")
}

fn picture(scene: &Scene) -> Vec<DVec3> {
    colours(&render(scene, &LINEAR))
}

#[test]
fn a_change_reaches_its_own_shapes_and_no_others() {
    let [red, blue] = [Vec3::X, Vec3::Z].map(Material::matt);
    let [left, right, above] =
        [dvec3(-2.0, 0.0, 0.0), dvec3(2.0, 0.0, 0.0), dvec3(0.0, 2.0, 0.0)].map(DAffine3::from_translation);
    let (mut edited, mut built) = (empty(), empty());

    let (mesh, paint) = (
        edited.insert_mesh(&SharedMesh::new(ball(2)).unwrap()),
        edited.insert_material(red.clone()).unwrap(),
    );
    // The same values as the stored material, and then as the instance's transform.
    edited.add_sphere(dvec3(0.0, -2.0, 0.0), 1.0, &red).unwrap();
    let faces = 0..edited.mesh(mesh).unwrap().faces.len();
    let object = edited.define(|scene| scene.add_faces([(mesh, faces, DAffine3::IDENTITY, paint)])).unwrap();
    let instance = edited.insert_instance(object, left, None).unwrap();
    edited.add_instance(object, left, None).unwrap();
    let before = picture(&edited);
    edited.set_material(paint, blue.clone()).unwrap();
    edited.set_transform(instance, right).unwrap();
    edited.set_transform(instance, above).unwrap();
    assert_eq!((edited.material(paint).unwrap(), edited.transform(instance).unwrap()), (&blue, above));

    built.add_sphere(dvec3(0.0, -2.0, 0.0), 1.0, &red).unwrap();
    built.add_mesh(ball(2), above, &blue).unwrap();
    built.add_mesh(ball(2), left, &blue).unwrap();
    assert!(differing(&picture(&edited), &picture(&built), 1e-3) <= 1);
    assert!(differing(&picture(&edited), &before, 1e-3) > 50);
}

#[test]
fn another_scenes_handles_and_impossible_edits_are_refused() {
    let (mut own, mut other) = (empty(), empty());
    let [(mesh, material, object, instance), _] = [&mut own, &mut other].map(|scene| {
        let object = scene.define(|scene| scene.add_sphere(DVec3::ZERO, 1.0, &Material::default())).unwrap();
        let (mesh, material) = (
            scene.insert_mesh(&SharedMesh::new(ball(0)).unwrap()),
            scene.insert_material(Material::default()).unwrap(),
        );
        (mesh, material, object, scene.insert_instance(object, DAffine3::IDENTITY, None).unwrap())
    });
    assert!(
        other.mesh(mesh).is_err() && other.material(material).is_err() && other.transform(instance).is_err()
    );
    assert!(other.add_instance(object, DAffine3::IDENTITY, None).is_err());

    let before = picture(&own);
    assert!(own.set_transform(instance, DAffine3::NAN).is_err());
    assert!(own.set_material(material, Material::matt(Vec3::NAN)).is_err());
    assert!(own.add_faces([(mesh, 0..9, DAffine3::IDENTITY, material)]).is_err());
    assert_eq!(picture(&own), before);
    own.set_transform(instance, DAffine3::ZERO).unwrap();
    assert!(picture(&own).iter().all(|&colour| colour == DVec3::ZERO));
}

#[test]
fn a_clone_shares_only_the_handles_made_before_it() {
    let insert = |scene: &mut Scene| {
        let object = scene.define(|scene| scene.add_sphere(DVec3::ZERO, 1.0, &Material::default())).unwrap();
        let mesh = scene.insert_mesh(&SharedMesh::new(ball(0)).unwrap());
        let material = scene.insert_material(Material::default()).unwrap();
        (mesh, material, object, scene.insert_instance(object, DAffine3::IDENTITY, None).unwrap())
    };
    let mut first = empty();
    let oldest = insert(&mut first);
    let (mut second, mut fixed) = (first.clone(), first.clone());
    let older = insert(&mut second);
    let mut third = second.clone();
    let [of_first, of_second, of_third] = [&mut first, &mut second, &mut third].map(insert);
    fixed.add_instance(oldest.2, DAffine3::IDENTITY, None).unwrap();

    for (mut scene, own) in [
        (first, vec![oldest, of_first]),
        (second, vec![oldest, older, of_second]),
        (third, vec![oldest, older, of_third]),
        (fixed, vec![oldest]),
    ] {
        for handles @ (mesh, material, object, instance) in [oldest, older, of_first, of_second, of_third] {
            let accepted = [
                scene.mesh(mesh).is_ok(),
                scene.material(material).is_ok(),
                scene.set_transform(instance, DAffine3::IDENTITY).is_ok(),
                scene.add_instance(object, DAffine3::IDENTITY, None).is_ok(),
            ];
            assert_eq!(accepted, [own.contains(&handles); 4]);
        }
    }
}

#[test]
fn another_builders_placement_is_refused_or_stays_fixed() {
    let (mut own, mut other) = (GeometryBuilder::default(), GeometryBuilder::default());
    let [fixed, movable, missing] =
        [1.0, 2.0, 3.0].map(|x| other.place(DAffine3::from_translation(DVec3::X * x), u32::MAX).unwrap());
    own.place(DAffine3::IDENTITY, 0).unwrap();
    let object = own.begin_object().and_then(|()| own.end_object()).unwrap();
    own.add_movable(object, DAffine3::IDENTITY, None).unwrap();
    let accepted = [fixed, movable, missing]
        .map(|placement| own.add_spheres(&[[0.0, 0.0, 0.0, 1.0]], placement).is_ok());
    assert_eq!(accepted, [true, false, false]);
    let mut hits = [None];
    Accel::new(own.geometry()).nearest(&[Ray::new(Vec3::Z * 5.0, Vec3::NEG_Z)], &mut hits);
    assert!(hits[0].is_some());
}

#[test]
fn one_bad_run_of_faces_keeps_out_the_rest() {
    let mut scene = empty();
    let mesh = scene.insert_mesh(&SharedMesh::new(ball(1)).unwrap());
    let [own, foreign] =
        [&mut scene, &mut empty()].map(|scene| scene.insert_material(Material::default()).unwrap());
    for bad in [
        (mesh, 0..9999, DAffine3::IDENTITY, own),
        (mesh, 0..4, DAffine3::NAN, own),
        (mesh, 0..4, DAffine3::IDENTITY, foreign),
    ] {
        assert!(scene.add_faces([(mesh, 0..4, DAffine3::IDENTITY, own), bad]).is_err());
        assert_eq!(scene.primitive_count(), 0);
    }
}
