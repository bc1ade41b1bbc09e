//! Matrices into the transforms that joints hold.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use legwork_skeleton::Transform;

/// The cosine between two axes above which a matrix shears rather than rounds.
const SHEAR_COSINE: f64 = 1e-3;

/// The transform nearest a matrix, which may mirror or flatten, and whether shear was lost.
pub(crate) fn decompose(matrix: DAffine3) -> (Transform, bool) {
    let mut columns = [matrix.matrix3.x_axis, matrix.matrix3.y_axis, matrix.matrix3.z_axis];
    let mut scale = DVec3::from(columns.map(DVec3::length));
    if matrix.matrix3.determinant() < 0.0 {
        (scale.x, columns[0]) = (-scale.x, -columns[0]);
    }
    let [x, y, z] = columns.map(DVec3::normalize_or_zero);
    let sheared = x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs()) > SHEAR_COSINE;
    // Y first: most files run their bones along it.
    let other = x.normalize_or(z.normalize_or(DVec3::X));
    let y = y.normalize_or(z.cross(x).normalize_or(other.any_orthonormal_vector()));
    let z = x.cross(y).normalize_or(z.reject_from_normalized(y).normalize_or(y.any_orthonormal_vector()));
    let rotation = DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z)).normalize().as_quat();
    (Transform { translation: matrix.translation.as_vec3(), rotation, scale: scale.as_vec3() }, sheared)
}
