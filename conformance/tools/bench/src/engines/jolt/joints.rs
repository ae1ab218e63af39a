//! Jolt's constraints, and the filter that keeps jointed bodies from colliding.

use std::mem::zeroed;
use std::ptr::null_mut;

use oxijolt_sys::*;
use physics_bench_scenes::{AngularLimits, Joint, Scene};
use physics_core::glam::Vec3;

use super::{Jolt, vector};

/// A table with a bit for each pair of bodies, or null if the scene has no joints.
pub struct Filter(*mut JPH_GroupFilterTable);

impl Filter {
    pub fn new(scene: &Scene) -> Self {
        if scene.joints.is_empty() {
            return Self(null_mut());
        }
        // SAFETY: the table has a place for each body.
        unsafe {
            let table = JPH_GroupFilterTable_Create(scene.bodies.len() as u32);
            for &Joint { bodies: [one, other], .. } in &scene.joints {
                JPH_GroupFilterTable_DisableCollision(table, one as u32, other as u32);
            }
            Self(table)
        }
    }

    pub fn group(&self, body: usize) -> JPH_CollisionGroup {
        JPH_CollisionGroup { groupFilter: self.0.cast(), groupID: 0, subGroupID: body as u32 }
    }
}

impl Drop for Filter {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: it gives back its own reference, and the bodies keep theirs.
            unsafe { JPH_GroupFilter_Destroy(self.0.cast()) };
        }
    }
}

/// Anchors and axes are in the world, which is Jolt's default.
pub fn add(engine: &Jolt, joint: &Joint) {
    let ([one, other], anchor) = (joint.bodies.map(|it| engine.bodies[it]), vector(joint.anchor));
    // SAFETY: the settings are plain numbers, both bodies are live, and the system keeps its own
    // reference to the constraint.
    unsafe {
        let constraint: *mut JPH_Constraint = match joint.angular_limits {
            None => {
                let mut def: JPH_PointConstraintSettings = zeroed();
                JPH_PointConstraintSettings_Init(&mut def);
                (def.point1, def.point2) = (anchor, anchor);
                JPH_PointConstraint_Create(&def, one, other).cast()
            }
            Some(AngularLimits { axes, cone: None, twist, friction }) => {
                let mut def: JPH_HingeConstraintSettings = zeroed();
                JPH_HingeConstraintSettings_Init(&mut def);
                (def.point1, def.point2, def.maxFrictionTorque) = (anchor, anchor, friction);
                [def.hingeAxis1, def.hingeAxis2] = axes.map(|it| vector(it * Vec3::X));
                [def.normalAxis1, def.normalAxis2] = axes.map(|it| vector(it * Vec3::Y));
                [def.limitsMin, def.limitsMax] = twist;
                JPH_HingeConstraint_Create(&def, one, other).cast()
            }
            Some(AngularLimits { axes, cone: Some(cone), twist, friction }) => {
                let mut def: JPH_SwingTwistConstraintSettings = zeroed();
                JPH_SwingTwistConstraintSettings_Init(&mut def);
                (def.position1, def.position2, def.maxFrictionTorque) = (anchor, anchor, friction);
                [def.twistAxis1, def.twistAxis2] = axes.map(|it| vector(it * Vec3::X));
                [def.planeAxis1, def.planeAxis2] = axes.map(|it| vector(it * Vec3::Y));
                (def.normalHalfConeAngle, def.planeHalfConeAngle) = (cone, cone);
                [def.twistMinAngle, def.twistMaxAngle] = twist;
                JPH_SwingTwistConstraint_Create(&def, one, other).cast()
            }
        };
        JPH_PhysicsSystem_AddConstraint(engine.system, constraint);
        JPH_Constraint_Destroy(constraint);
    }
}
