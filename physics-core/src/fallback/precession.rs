//! The contacts of a cone that rolls, or of a cylinder on its rim.
//!
//! Such a body's axis precesses about the normal, and its points of contact go round with that. A
//! solver keeps them where the step began, so they lag, and the body gains energy in every step.
//! Points that are taken from the middle of the step lag as much as they lead.

use glam::Vec3;

use crate::collide::Placed;
use crate::{Geometry, math};

/// An axis whose sine to the normal is below this has no clear direction about it.
const MIN_SINE: f32 = 0.05;
/// The most that points are moved round, in radians.
const MAX_TURN: f32 = 0.1;

/// How far the contacts of a `collider` go round their `normal` in `time`, as a rotation about its
/// body's centre of mass. There is none unless it has a rim or a slanted side.
#[inline]
pub fn contact_turn(collider: &Placed<'_>, spin: Vec3, normal: Vec3, time: f32) -> Option<Vec3> {
    use Geometry::{Cone, Cylinder, TaperedCapsule};
    if !matches!(collider.shape.geometry(), Cylinder { .. } | Cone { .. } | TaperedCapsule { .. }) {
        return None;
    }
    let axis = math::rotate(collider.pose.rotation, Vec3::Y);
    let across = normal.cross(axis);
    let rate = spin.cross(axis).dot(across) / across.length_squared().max(MIN_SINE * MIN_SINE);
    Some(normal * (rate * time).clamp(-MAX_TURN, MAX_TURN))
}
