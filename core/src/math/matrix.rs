//! What a transform does to spheres and to normals.

use glam::DMat3;

/// The scale, if a matrix keeps spheres round.
pub fn uniform_scale(matrix: &DMat3) -> Option<f64> {
    let squares = matrix.transpose() * *matrix;
    squares
        .abs_diff_eq(DMat3::IDENTITY * squares.x_axis.x, squares.x_axis.x * 1e-9)
        .then(|| squares.x_axis.x.sqrt())
}

/// The inverse transpose times the determinant, which exists even under a zero scale.
#[inline]
pub fn cofactors(&DMat3 { x_axis: x, y_axis: y, z_axis: z }: &DMat3) -> DMat3 {
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}
