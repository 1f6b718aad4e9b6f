//! Casts rays down at a ball on a floor, and from their hits at the sun, and draws the result as text.

use octaray::glam::{DVec3, Vec3, vec3};
use octaray::{Hit, InvalidScene, Material, Ray, Scene, Solid, Tracer, World};

const COLUMNS: usize = 64;
const ROWS: usize = 24;
const SHADES: &[u8] = b".:-=+*#%@";
/// Keeps a shadow ray from hitting the surface that it starts on.
const LIFT: f32 = 1e-4;

fn main() -> Result<(), InvalidScene> {
    let mut scene = Scene::default();
    scene.add_solid(Solid::Plane, Solid::along(DVec3::ZERO, DVec3::Y, 1.0)?, &Material::default())?;
    scene.add_sphere(DVec3::Y, 1.0, &Material::default())?;
    let world = World::new(&scene)?;

    let downwards = |index: usize| {
        let (column, row) = ((index % COLUMNS) as f32, (index / COLUMNS) as f32);
        Ray::new(vec3(column / 12.0 - 1.7, 5.0, row / 6.0 - 1.6), Vec3::NEG_Y)
    };
    let rays: Vec<Ray> = (0..COLUMNS * ROWS).map(downwards).collect();
    let mut hits = vec![None; rays.len()];
    world.nearest(&rays, &mut hits);

    let sun = vec3(-1.0, 0.7, -0.3).normalize();
    let to_sun =
        |ray: &Ray, hit: Hit| Ray::new(ray.origin + ray.direction * hit.distance + hit.normal * LIFT, sun);
    // The default ray is idle, which keeps each answer at its pixel's index.
    let shadow_rays: Vec<Ray> =
        rays.iter().zip(&hits).map(|(ray, hit)| hit.map_or(Ray::default(), |hit| to_sun(ray, hit))).collect();
    let mut blocked = vec![false; rays.len()];
    world.occluded(&shadow_rays, &mut blocked);

    let letter = |(hit, &is_blocked): (&Option<Hit>, &bool)| match hit {
        Some(hit) if !is_blocked => {
            char::from(SHADES[(hit.normal.dot(sun) * (SHADES.len() - 1) as f32).round() as usize])
        }
        _ => ' ',
    };
    for (hits, blocked) in hits.chunks(COLUMNS).zip(blocked.chunks(COLUMNS)) {
        println!("{}", hits.iter().zip(blocked).map(letter).collect::<String>());
    }
    Ok(())
}
