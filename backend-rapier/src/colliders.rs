//! Colliders.

use physics_core::collide::Placed;
use physics_core::glam::Vec3;
use physics_core::{BodyKind, ColliderIndex, ColliderSpec, Geometry, Material, Pose, Shape};
use rapier3d::prelude::{ActiveHooks, Collider, ColliderBuilder, ColliderHandle, RigidBodyHandle};

use crate::RapierBackend;
use crate::convert::{Place, from_pose, to_groups, to_pose, to_shape};
use crate::pace::Pace;
use crate::touches::Touches;

pub(crate) struct ColliderRecord {
    pub index: ColliderIndex,
    pub body: RigidBodyHandle,
    pub dynamic: bool,
    pub shape: Shape,
    /// Relative to its body's origin.
    pub pose: Pose,
    pub material: Material,
    /// The angular velocity that Rapier does not know of during the present step.
    pub hidden_spin: Vec3,
}

impl ColliderRecord {
    /// By how much it is rounded.
    #[inline]
    pub fn radius(&self) -> f32 {
        match *self.shape.geometry() {
            Geometry::Sphere { radius, .. } | Geometry::Capsule { radius, .. } => radius,
            _ => 0.0,
        }
    }

    /// A hook stops Rapier from reusing contacts, so only colliders that need one have it. Rapier
    /// averages friction by itself, but has no bounce threshold and ranks the rules differently.
    pub fn hooks(&self, pace: Pace) -> ActiveHooks {
        if pace > Pace::Calm
            || self.material.restitution > 0.0
            || self.material.friction_rule.is_some()
        {
            ActiveHooks::MODIFY_SOLVER_CONTACTS
        } else {
            ActiveHooks::empty()
        }
    }
}

impl RapierBackend {
    pub(crate) fn create_collider(&mut self, index: ColliderIndex, spec: &ColliderSpec) {
        let body = self.body_handles[spec.body];
        let record = ColliderRecord {
            index,
            body,
            dynamic: self.bodies[body].spec.kind == BodyKind::Dynamic,
            shape: spec.shape.clone(),
            pose: spec.pose,
            material: spec.material,
            hidden_spin: Vec3::ZERO,
        };
        let collider = ColliderBuilder::new(to_shape(&spec.shape))
            .position(to_pose(&spec.pose))
            .density(0.0)
            .friction(spec.material.friction)
            .collision_groups(to_groups(spec.filter))
            .active_hooks(record.hooks(self.bodies[body].pace));
        let handle = self.world.insert_collider(collider, Some(body));
        self.collider_handles.insert(index, handle);
        if record.dynamic {
            self.touches.insert(handle, Touches::default());
        }
        self.colliders.insert(handle, record);
        self.announce_collider(handle);
    }

    pub(crate) fn coat_collider(&mut self, handle: ColliderHandle, material: Material) {
        let (record, collider) = (&mut self.colliders[handle], &mut self.world.colliders[handle]);
        record.material = material;
        collider.set_friction(material.friction);
        collider.set_active_hooks(record.hooks(self.bodies[record.body].pace));
        renew_contacts(collider);
    }

    /// A collider where its body is now. Rapier's own follows a body that was put somewhere only
    /// in the next step.
    pub(crate) fn placed(&self, handle: ColliderHandle) -> Placed<'_> {
        let record = &self.colliders[handle];
        let pose = from_pose(self.world.bodies[record.body].position()) * record.pose;
        Placed { shape: &record.shape, pose }
    }

    pub(crate) fn handle_at(&self, place: Place) -> ColliderHandle {
        self.collider_handles[self.colliders[place].index]
    }

    pub(crate) fn destroy_collider(&mut self, index: ColliderIndex) {
        let handle = self.collider_handles.remove(index);
        if self.colliders[handle].dynamic {
            self.forget_touches(handle);
        }
        self.colliders.remove(handle);
        self.world.remove_collider(handle);
    }
}

/// Rapier reuses the contacts of a pair that stays put, with their old friction and whatever
/// joint has come between, unless a shape changes.
pub(crate) fn renew_contacts(collider: &mut Collider) {
    collider.set_shape(collider.shared_shape().clone());
}
