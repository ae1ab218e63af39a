//! Splitting a node's transform, which may scale, mirror and shear, from the rigid pose of a body.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};

use super::{ImportErrorKind, Result, document};
use crate::Pose;
use crate::import::Node;

/// The fraction by which scales may differ, or axes lean, and still count as uniform or orthogonal.
/// Files hold rounded numbers.
pub const ROUNDING: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Transform {
    affine: DAffine3,
    /// −1 for each axis that is mirrored, else 1. The matrix alone tells only whether an odd number
    /// are, and a body should be turned as its node is.
    signs: DVec3,
}

impl Transform {
    pub const IDENTITY: Self = Self { affine: DAffine3::IDENTITY, signs: DVec3::ONE };

    /// The transform of `child`, whose parent has this one.
    pub fn then(&self, child: &document::Node, label: &Node) -> Result<Self> {
        let local = Self::local(child, label)?;
        let affine = self.affine * local.affine;
        // Within the range of an `f32`, no product of a few elements overflows an `f64`.
        if !(affine.is_finite() && affine.matrix3.as_mat3().is_finite()) {
            return Err(ImportErrorKind::at(label, "its transform overflows"));
        }
        Ok(Self { affine, signs: self.signs * local.signs })
    }

    fn local(node: &document::Node, label: &Node) -> Result<Self> {
        let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
        let parts = DAffine3::from_scale_rotation_translation(
            scale,
            quaternion(node.rotation, "rotation", label)?,
            node.translation.map_or(DVec3::ZERO, DVec3::from),
        );
        let matrix = node.matrix.as_ref().map_or(DMat4::IDENTITY, DMat4::from_cols_array);
        if matrix == DMat4::IDENTITY {
            return Ok(Self { affine: parts, signs: scale.signum() });
        }
        if parts != DAffine3::IDENTITY {
            let problem = "it has both a matrix and a translation, rotation or scale";
            return Err(ImportErrorKind::at(label, problem));
        }
        if !matrix.row(3).abs_diff_eq(DVec4::W, 1e-6) {
            let problem = "its matrix, read column by column, has a last row other than 0, 0, 0, 1";
            return Err(ImportErrorKind::at(label, problem));
        }
        let affine = DAffine3::from_mat4(matrix);
        Ok(Self { affine, signs: DVec3::ONE.with_x(affine.matrix3.determinant().signum()) })
    }

    /// The same transform, with its mirroring assigned to the same axes as that of `other`, if both
    /// have the same handedness. Two equal transforms then have one pose, however they were
    /// written.
    pub fn mirrored_as(&self, other: &Self) -> Self {
        let same_hand = self.signs.element_product() == other.signs.element_product();
        Self { signs: if same_hand { other.signs } else { self.signs }, ..*self }
    }

    pub fn affine(&self) -> DAffine3 {
        self.affine
    }

    /// Whether it shrinks everything to a point, which is how glTF switches a node off.
    pub fn is_collapsed(&self) -> bool {
        self.affine.matrix3 == DMat3::ZERO
    }

    pub fn is_identity(&self) -> bool {
        self.affine.abs_diff_eq(DAffine3::IDENTITY, 1e-6)
    }

    /// The images of X, Y and Z, with any mirroring undone.
    fn columns(&self) -> DMat3 {
        self.affine.matrix3 * DMat3::from_diagonal(self.signs)
    }

    /// Orthonormal axes, by Gram–Schmidt. Under shear, the longest column keeps its direction.
    pub fn axes(&self) -> DMat3 {
        let columns = self.columns();
        let mut order = [0, 1, 2];
        let length = |axis: &usize| columns.col(*axis).length();
        order.sort_by(|one, other| length(other).total_cmp(&length(one)));
        let [first, second, third] = order;

        let mut axes = [DVec3::ZERO; 3];
        axes[first] = columns.col(first).normalize_or(DVec3::AXES[first]);
        let across = columns.col(second).normalize_or_zero().reject_from_normalized(axes[first]);
        axes[second] = if across.length() > 1e-9 {
            across.normalize()
        } else {
            axes[first].any_orthonormal_vector()
        };
        axes[third] = axes[(third + 1) % 3].cross(axes[(third + 2) % 3]);
        DMat3::from_cols(axes[0], axes[1], axes[2])
    }

    /// What is left once the pose is taken out. It is diagonal unless there is shear.
    fn stretch(&self) -> DMat3 {
        self.axes().transpose() * self.columns()
    }

    /// The scale along each axis. Under shear, the product is still the change in volume.
    pub fn scale(&self) -> DVec3 {
        self.stretch().diagonal().abs()
    }

    /// Whether its axes lean, as they do for a turned child of an unevenly scaled parent.
    pub fn is_sheared(&self) -> bool {
        let stretch = self.stretch();
        (0..3).any(|axis| {
            let mut lean = stretch.col(axis);
            lean[axis] = 0.0;
            lean.length() > ROUNDING * stretch.col(axis).length()
        })
    }

    /// Its pose in the world.
    pub fn pose(&self) -> Pose {
        self.pose_in(&Self::IDENTITY)
    }

    /// Its pose, as seen from the pose of `body`.
    pub fn pose_in(&self, body: &Self) -> Pose {
        let to_body = body.axes().transpose();
        let position = to_body * (self.affine.translation - body.affine.translation);
        Pose::new(position.as_vec3(), DQuat::from_mat3(&(to_body * self.axes())).as_quat())
    }

    /// A point of the node's space, as seen from its pose.
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.stretch() * self.vector(point)
    }

    /// The transform to the node's pose from a space that is `below` the node.
    pub fn placement_of(&self, below: &Self) -> DAffine3 {
        DAffine3::from_mat3(self.stretch() * DMat3::from_diagonal(self.signs)) * below.affine
    }

    /// A vector of the node's space, as seen from its pose. It keeps its length.
    pub fn vector(&self, vector: DVec3) -> DVec3 {
        vector * self.signs
    }

    /// As [`vector`](Self::vector), for an axis of rotation, whose sense a mirror reverses.
    pub fn spin(&self, spin: DVec3) -> DVec3 {
        self.vector(spin) * self.signs.element_product()
    }
}

/// The unit quaternion in the property `name`.
pub fn quaternion(value: Option<[f64; 4]>, name: &str, label: &Node) -> Result<DQuat> {
    let value = value.map_or(DVec4::W, DVec4::from);
    let unit = value.try_normalize().map(DQuat::from_vec4);
    unit.ok_or_else(|| ImportErrorKind::at(label, format_args!("{name} {value} is no rotation")))
}
