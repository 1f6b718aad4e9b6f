//! Tone maps that treat each colour by itself. Both give linear light from 0 to 1.

use glam::{Mat3, Vec3};

/// Khronos' PBR Neutral. It takes away what a dielectric's gloss adds, and compresses only the brightest colours.
pub fn neutral(colour: Vec3) -> Vec3 {
    const SHOULDER: f32 = 0.76;
    const DESATURATION: f32 = 0.15;
    let least = colour.min_element().max(0.0);
    let colour = colour - if least < 0.08 { least - 6.25 * least * least } else { 0.04 };
    let (peak, room) = (colour.max_element(), 1.0 - SHOULDER);
    if peak < SHOULDER {
        return colour;
    }
    let compressed = 1.0 - room * room / (peak + room - SHOULDER);
    Vec3::splat(compressed)
        .lerp(colour * (compressed / peak), (DESATURATION * (peak - compressed) + 1.0).recip())
}

/// Sobotka's AgX: primaries that are drawn in, and a sigmoid over 16.5 stops in Wrensch's polynomial fit.
pub fn agx(colour: Vec3) -> Vec3 {
    const INSET: Mat3 = Mat3::from_cols_array(&[
        0.842_479, 0.042_328, 0.042_376, 0.078_434, 0.878_469, 0.078_434, 0.079_224, 0.079_166, 0.879_143,
    ]);
    const OUTSET: Mat3 = Mat3::from_cols_array(&[
        1.196_879, -0.052_897, -0.052_972, -0.098_021, 1.151_903, -0.098_043, -0.099_030, -0.098_961,
        1.151_074,
    ]);
    const SIGMOID: [f32; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];
    let stops = (INSET * colour).map(|value| value.max(1e-10).log2());
    let place = ((stops + 12.473_93) / 16.5).clamp(Vec3::ZERO, Vec3::ONE);
    (OUTSET * SIGMOID.iter().fold(Vec3::ZERO, |sum, term| sum * place + term)).max(Vec3::ZERO).powf(2.2)
}
