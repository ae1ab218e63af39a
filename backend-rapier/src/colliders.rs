//! Colliders.

use physics_core::collide::Placed;
use physics_core::glam::{BVec3, Vec3};
use physics_core::{BodyKind, ColliderIndex, ColliderSpec, Geometry, Material};
use rapier3d::prelude::{ActiveHooks, ColliderBuilder, ColliderHandle, RigidBodyHandle};

use crate::RapierBackend;
use crate::bodies::BodyRecord;
use crate::convert::{Place, from_pose, to_groups, to_pose};
use crate::locks::idle_axes;
use crate::pace::Pace;
use crate::touches::Touches;

#[derive(Clone)]
pub(crate) struct ColliderRecord {
    pub index: ColliderIndex,
    pub body: RigidBodyHandle,
    pub dynamic: bool,
    /// Its body's [idle axes](crate::locks::idle_axes).
    pub idle_axes: BVec3,
    pub spec: ColliderSpec,
    /// The angular velocity that Rapier does not know of during the present step.
    pub hidden_spin: Vec3,
    /// How many of its [overlaps](crate::overlaps) Rapier sees only in part.
    pub hidden_overlaps: u32,
}

impl ColliderRecord {
    /// By how much it is rounded.
    #[inline]
    pub fn radius(&self) -> f32 {
        match *self.spec.shape.geometry() {
            Geometry::Sphere { radius, .. } | Geometry::Capsule { radius, .. } => radius,
            _ => 0.0,
        }
    }

    /// The radius on which it rolls, if it is round.
    #[inline]
    pub fn rolling_radius(&self) -> f32 {
        match *self.spec.shape.geometry() {
            Geometry::Cylinder { radius, .. } => radius,
            _ => self.radius(),
        }
    }

    pub fn resists_rolling(&self) -> bool {
        self.spec.materials().iter().any(|material| material.rolling_resistance > 0.0)
    }

    /// A hook stops Rapier from reusing contacts, so only colliders that need one have it. Rapier
    /// averages friction by itself, but has no bounce threshold and ranks the rules differently.
    pub fn hooks(&self, body: &BodyRecord) -> ActiveHooks {
        let ColliderSpec { material, palette, one_way, .. } = &self.spec;
        let mut hooks = ActiveHooks::empty();
        hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, one_way.is_some());
        hooks.set(
            ActiveHooks::MODIFY_SOLVER_CONTACTS,
            body.pace > Pace::Calm
                || self.dynamic && body.spec.locked_axes.translation().any()
                || self.hidden_overlaps > 0
                || material.restitution > 0.0
                || material.friction_rule.is_some()
                || material.runs()
                || !palette.is_empty()
                || one_way.is_some(),
        );
        hooks
    }
}

impl RapierBackend {
    pub(crate) fn create_collider(&mut self, index: ColliderIndex, spec: &ColliderSpec) {
        let body = self.body_handles[spec.body];
        let record = ColliderRecord {
            index,
            body,
            dynamic: self.bodies[body].spec.kind == BodyKind::Dynamic,
            idle_axes: idle_axes(&self.bodies[body].spec),
            spec: spec.clone(),
            hidden_spin: Vec3::ZERO,
            hidden_overlaps: 0,
        };
        self.rolling.resisting += usize::from(record.resists_rolling());
        let collider = ColliderBuilder::new(self.shapes.acquire(&spec.shape))
            .position(to_pose(&spec.pose))
            .density(0.0)
            .friction(spec.material.friction)
            .collision_groups(to_groups(spec.filter))
            .active_hooks(record.hooks(&self.bodies[body]));
        let handle = self.world.insert_collider(collider, Some(body));
        self.collider_handles.insert(index, handle);
        if record.dynamic {
            self.touches.insert(handle, Touches::default());
            self.overlaps.placed.push(handle);
        }
        self.colliders.insert(handle, record);
        self.reweighed.push(body);
        self.announce_collider(handle);
    }

    pub(crate) fn coat_collider(&mut self, handle: ColliderHandle, material: Material) {
        let (record, collider) = (&mut self.colliders[handle], &mut self.world.colliders[handle]);
        self.rolling.resisting -= usize::from(record.resists_rolling());
        record.spec.material = material;
        self.rolling.resisting += usize::from(record.resists_rolling());
        collider.set_friction(material.friction);
        collider.set_active_hooks(record.hooks(&self.bodies[record.body]));
        self.renew_contacts(handle);
    }

    pub(crate) fn renew_hooks(&mut self, body: RigidBodyHandle) {
        for &collider in self.world.bodies[body].colliders() {
            self.colliders[collider].idle_axes = idle_axes(&self.bodies[body].spec);
            let hooks = self.colliders[collider].hooks(&self.bodies[body]);
            self.world.colliders[collider].set_active_hooks(hooks);
        }
    }

    /// A collider where its body is now. Rapier's own follows a body that was put somewhere only
    /// in the next step.
    pub(crate) fn placed(&self, handle: ColliderHandle) -> Placed<'_> {
        let record = &self.colliders[handle];
        let pose = from_pose(self.world.bodies[record.body].position()) * record.spec.pose;
        Placed { shape: &record.spec.shape, pose }
    }

    pub(crate) fn handle_at(&self, place: Place) -> ColliderHandle {
        self.collider_handles[self.colliders[place].index]
    }

    pub(crate) fn destroy_collider(&mut self, index: ColliderIndex) {
        let handle = self.collider_handles.remove(index);
        if self.colliders[handle].dynamic {
            self.forget_touches(handle);
        }
        let record = self.colliders.remove(handle);
        self.bodies[record.body].ledger.is_current = false;
        self.reweighed.push(record.body);
        self.rolling.resisting -= usize::from(record.resists_rolling());
        self.shapes.release(&record.spec.shape);
        self.world.remove_collider(handle);
    }

    /// Rapier reuses the contacts of a pair that stays put, with their old friction and whatever
    /// joint has come between, unless a shape changes.
    pub(crate) fn renew_contacts(&mut self, handle: ColliderHandle) {
        let collider = &mut self.world.colliders[handle];
        collider.set_shape(collider.shared_shape().clone());
        self.reweighed.push(self.colliders[handle].body);
    }
}
