//! The motion properties of a node. A mass or moment of inertia of zero stands for infinity.

use glam::{BVec3, DMat3, DQuat, DVec3};

use super::document::Motion;
use super::hierarchy::PhysicsNode;
use super::transform::{self, ROUNDING};
use super::{Diagnostics, Result};
use crate::{BodyDef, BodyKind, LockedAxes};

/// Stands in for an infinite moment that no lock can express, as a multiple of the greatest finite
/// one. Much more would leave an `f32` tensor no digits for the finite ones.
const NEARLY_INFINITE: f64 = 1e3;

const ROTATION_LOCKS: [LockedAxes; 3] =
    [LockedAxes::ROTATION_X, LockedAxes::ROTATION_Y, LockedAxes::ROTATION_Z];

/// The body that `motion` describes, without its pose and colliders.
pub fn body(
    motion: &Motion,
    node: &PhysicsNode<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<BodyDef> {
    let transform = &node.transform;
    let [mut linear, mut angular] =
        [motion.linear_velocity, motion.angular_velocity].map(DVec3::from);
    if !motion.has_world_velocities {
        linear = transform.axes() * transform.vector(linear);
        angular = transform.axes() * transform.spin(angular);
    }
    let mut def = BodyDef::dynamic()
        .linear_velocity(linear.as_vec3())
        .angular_velocity(angular.as_vec3())
        .gravity_scale(motion.gravity_factor.unwrap_or(1.0));
    def.mass.center = motion.center_of_mass.map(|center| transform.point(center.into()).as_vec3());
    def.mass.mass = motion.mass.filter(|&mass| mass != 0.0).map(|mass| mass as f32);

    let infinite_mass = motion.mass == Some(0.0);
    let moments = motion.inertia_diagonal.map(DVec3::from);
    // The inertia that would be worked out from an infinite mass is infinite too.
    let immovable = infinite_mass && moments.is_none_or(|moments| moments == DVec3::ZERO);
    if motion.is_kinematic || immovable {
        def.kind = BodyKind::Kinematic;
        return Ok(def);
    }

    if infinite_mass {
        def.locked_axes |= LockedAxes::TRANSLATION;
        if def.linear_velocity != glam::Vec3::ZERO {
            let message = "its infinite mass locks it in place, so its linear velocity is ignored";
            diagnostics.warn(&node.label, message);
        }
    }
    match moments {
        Some(moments) => set_inertia(&mut def, moments, motion, node, diagnostics)?,
        None if motion.inertia_orientation.is_some_and(|[x, y, z, _]| [x, y, z] != [0.0; 3]) => {
            let message = "its inertiaOrientation is ignored, as it has no inertiaDiagonal";
            diagnostics.warn(&node.label, message);
        }
        None => {}
    }
    Ok(def)
}

fn set_inertia(
    def: &mut BodyDef,
    moments: DVec3,
    motion: &Motion,
    node: &PhysicsNode<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let axes =
        transform::quaternion(motion.inertia_orientation, "inertiaOrientation", &node.label)?;
    let axes = DQuat::from_vec4(node.transform.spin(axes.xyz()).extend(axes.w));
    let infinite = moments.cmpeq(DVec3::ZERO);
    let locks = locks(infinite, node.transform.axes() * DMat3::from_quat(axes));

    if !infinite.all() {
        let stand_in = moments.max_element() * if locks.is_some() { 1.0 } else { NEARLY_INFINITE };
        def.mass.inertia = Some(DVec3::select(infinite, DVec3::splat(stand_in), moments).as_vec3());
        def.mass.inertia_axes = axes.as_quat();
    }
    let Some(locks) = locks else {
        let message = format!(
            "its infinite inertia is about no world axis, so it is not locked, \
             but made {NEARLY_INFINITE} times the greatest finite moment"
        );
        diagnostics.warn(&node.label, message);
        return Ok(());
    };

    def.locked_axes |= locks;
    if infinite.bitmask().count_ones() == 1 {
        let message = "its infinite inertia locks a world axis, which does not turn with it";
        diagnostics.warn(&node.label, message);
    }
    let spin = def.angular_velocity;
    let spins_about = |axis: usize| spin[axis].abs() > ROUNDING as f32 * spin.length();
    if (0..3).any(|axis| locks.contains(ROTATION_LOCKS[axis]) && spins_about(axis)) {
        let message = "its angular velocity about an axis of infinite inertia is ignored";
        diagnostics.warn(&node.label, message);
    }
    Ok(())
}

/// The world axes that span the same space as those of `axes` that are `infinite`, if some do.
fn locks(infinite: BVec3, axes: DMat3) -> Option<LockedAxes> {
    let mut locks = LockedAxes::empty();
    for (axis, lock) in ROTATION_LOCKS.into_iter().enumerate() {
        let along = DVec3::select(infinite, axes.row(axis), DVec3::ZERO);
        if along.distance(axes.row(axis)) <= ROUNDING {
            locks |= lock;
        } else if along.length() > ROUNDING {
            return None;
        }
    }
    Some(locks)
}
