//! Colliders.

use physics_core::contact::is_crushed;
use physics_core::glam::{BVec3, Vec3};
use physics_core::{
    ColliderIndex, ColliderSpec, ContactRules, Geometry, Material, RuleSide, Shape,
};
use rapier3d::prelude::{ActiveHooks, ColliderBuilder, ColliderHandle, RigidBodyHandle};

use crate::bodies::Body;
use crate::convert::{to_groups, to_pose};
use crate::queries;
use crate::scene::Scene;
use crate::shapes;
use crate::tuning::PILE_CONTACTS;
use crate::workarounds::locked_axes::plane_normal;
use crate::workarounds::origin;
use crate::workarounds::speculative::ContactMode;

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Collider {
    pub index: ColliderIndex,
    pub body: RigidBodyHandle,
    pub dynamic: bool,
    /// That of its body.
    pub dominance: i8,
    /// The [normal](plane_normal) of the plane that its body is locked to.
    pub plane_normal: BVec3,
    pub spec: ColliderSpec,
    /// How many colliders it touches, if it is dynamic, and how many of those are.
    pub touching: u32,
    pub touching_dynamic: u32,
    /// The angular velocity that is [hidden](crate::workarounds::fast_spin) from Rapier in this step.
    pub hidden_spin: Vec3,
    /// How many of its [overlaps](crate::workarounds::overlaps) Rapier sees only in part.
    pub hidden_overlaps: u32,
}

impl Collider {
    /// The radius by which it is rounded around a point or a segment, and that on which it rolls.
    #[inline]
    #[warn(clippy::wildcard_enum_match_arm)]
    pub fn radii(&self) -> (f32, f32) {
        match *self.spec.shape.geometry() {
            Geometry::Sphere { radius, .. } | Geometry::Capsule { radius, .. } => (radius, radius),
            Geometry::Cylinder { radius, .. } => (0.0, radius),
            // No one radius serves for hiding a taper's spin.
            Geometry::TaperedCapsule { radii: [bottom, top], .. } => (bottom.min(top), 0.0),
            Geometry::Cone { .. } => (0.0, 0.0),
            Geometry::Cuboid { .. } | Geometry::Hull(_) | Geometry::Plane => (0.0, 0.0),
            Geometry::Mesh(_) | Geometry::Heightfield(_) => (0.0, 0.0),
            _ => unreachable!("the front end refuses shapes whose ability is missing"),
        }
    }

    /// Whether it lies in a pile. However many tiles it rests on, they count as one floor.
    pub fn is_piled(&self) -> bool {
        self.touching.min(self.touching_dynamic + 1) >= PILE_CONTACTS
    }

    pub fn resists_rolling(&self) -> bool {
        self.spec.materials().iter().any(|material| material.rolling_resistance > 0.0)
    }

    /// Whether it has anything that Rapier's own contacts cannot do.
    pub fn needs_contact_joints(&self) -> bool {
        let is_special = |it: &Material| it.softness.is_some() || it.axial_friction.is_some();
        self.dynamic && self.dominance != 0 || self.spec.materials().iter().any(is_special)
    }

    pub fn dominates(&self, other: &Self) -> bool {
        self.dynamic && other.dynamic && self.dominance > other.dominance
    }

    /// Whether one of two colliders at this `separation` dominates the other, and has crushed it.
    pub fn is_crushed([one, other]: [&Self; 2], separation: impl Fn() -> f32) -> bool {
        let crushes = |own: &Self, lesser: &Self| {
            own.dominates(lesser) && is_crushed(lesser.spec.shape.geometry(), separation())
        };
        crushes(one, other) || crushes(other, one)
    }

    /// A hook stops Rapier from reusing manifolds, so only colliders that need one have it. Rapier
    /// averages friction by itself, but has no bounce threshold and ranks the mixing rules otherwise.
    fn hooks(&self, body: &Body, rules: &ContactRules) -> ActiveHooks {
        let ColliderSpec { material, palette, one_way, .. } = &self.spec;
        let mut hooks = ActiveHooks::empty();
        let has_rule = |&side: &RuleSide| rules.naming(side).next().is_some();
        let has_rules = !rules.is_empty() && RuleSide::of(&self.spec).iter().any(has_rule);
        hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, one_way.is_some() || has_rules);
        hooks.set(
            ActiveHooks::MODIFY_SOLVER_CONTACTS,
            body.contact_mode > ContactMode::Reused
                || self.dynamic && body.spec.locked_axes.translation().any()
                || !self.dynamic && body.velocity.angular != Vec3::ZERO
                || self.hidden_overlaps > 0
                || material.restitution > 0.0
                || material.friction_rule.is_some()
                || material.runs()
                || !material.is_plain()
                || material.id != 0
                || self.dynamic && self.dominance != 0
                || has_rules
                || !palette.is_empty()
                || one_way.is_some(),
        );
        hooks
    }
}

pub fn insert(scene: &mut Scene, index: ColliderIndex, spec: &ColliderSpec) -> ColliderHandle {
    let body = scene.body_handles[spec.body];
    let record = Collider {
        index,
        body,
        dynamic: scene.is_dynamic(body),
        dominance: scene.bodies[body].spec.dominance,
        plane_normal: plane_normal(&scene.bodies[body].spec),
        spec: spec.clone(),
        touching: 0,
        touching_dynamic: 0,
        hidden_spin: Vec3::ZERO,
        hidden_overlaps: 0,
    };
    scene.rolling_resistors += usize::from(record.resists_rolling());
    scene.contact_joint_users += usize::from(record.needs_contact_joints());
    let collider = ColliderBuilder::new(shapes::convert(&spec.shape))
        .position(to_pose(&spec.pose))
        .density(0.0)
        .friction(spec.material.friction)
        .collision_groups(to_groups(spec.filter))
        .contact_skin(scene.bodies[body].contact_mode.skin())
        .active_hooks(record.hooks(&scene.bodies[body], &scene.rules));
    let handle = scene.world.insert_collider(collider, Some(body));
    scene.collider_handles.insert(index, handle);
    scene.teleported.extend(record.dynamic.then_some(handle));
    let pose = (!record.dynamic).then(|| scene.pose(body) * spec.pose);
    scene.pieces.write().insert(index, scene.world.colliders[handle].shape(), spec, pose);
    let half_thickness = &mut scene.bodies[body].half_thickness;
    *half_thickness = half_thickness.min(spec.shape.geometry().half_thickness());
    scene.colliders.insert(handle, record);
    scene.mass_changed.push(body);
    origin::center_plane(scene, handle);
    queries::insert_bounds(scene, handle);
    handle
}

pub fn set_material(scene: &mut Scene, index: ColliderIndex, material: Material) {
    let handle = scene.collider_handles[index];
    let (record, collider) = (&mut scene.colliders[handle], &mut scene.world.colliders[handle]);
    scene.rolling_resistors -= usize::from(record.resists_rolling());
    scene.contact_joint_users -= usize::from(record.needs_contact_joints());
    record.spec.material = material;
    scene.rolling_resistors += usize::from(record.resists_rolling());
    scene.contact_joint_users += usize::from(record.needs_contact_joints());
    collider.set_friction(material.friction);
    collider.set_active_hooks(record.hooks(&scene.bodies[record.body], &scene.rules));
    invalidate_contacts(scene, handle);
}

pub fn set_terrain(scene: &mut Scene, index: ColliderIndex, shape: &Shape) {
    let handle = scene.collider_handles[index];
    let (record, collider) = (&mut scene.colliders[handle], &mut scene.world.colliders[handle]);
    record.spec.shape = shape.clone();
    scene.pieces.write().remove(collider.shape());
    collider.set_shape(shapes::convert(shape));
    let (record, pose) = (&scene.colliders[handle], Some(scene.placed(handle).pose));
    scene.pieces.write().insert(index, scene.world.colliders[handle].shape(), &record.spec, pose);
    scene.mass_changed.push(record.body);
    queries::insert_bounds(scene, handle);
}

pub fn remove(scene: &mut Scene, index: ColliderIndex) {
    let handle = scene.collider_handles.remove(index);
    let record = scene.colliders.remove(handle);
    scene.bodies[record.body].momentum = None;
    scene.mass_changed.push(record.body);
    scene.rolling_resistors -= usize::from(record.resists_rolling());
    scene.contact_joint_users -= usize::from(record.needs_contact_joints());
    scene.pieces.write().remove(scene.world.colliders[handle].shape());
    scene.world.remove_collider(handle);
}

/// Decides anew which of a body's colliders need the contact hook, and a skin.
pub fn update_hooks(scene: &mut Scene, body: RigidBodyHandle) {
    for &handle in scene.world.bodies[body].colliders() {
        let (collider, body) = (&mut scene.colliders[handle], &scene.bodies[body]);
        collider.plane_normal = plane_normal(&body.spec);
        let engine = &mut scene.world.colliders[handle];
        engine.set_active_hooks(collider.hooks(body, &scene.rules));
        engine.set_contact_skin(body.contact_mode.skin());
    }
}

/// Rapier reuses the manifolds of a pair that stays put, with their old friction and in spite of a
/// new joint, unless a shape changes.
pub fn invalidate_contacts(scene: &mut Scene, handle: ColliderHandle) {
    let collider = &mut scene.world.colliders[handle];
    collider.set_shape(collider.shared_shape().clone());
    scene.mass_changed.push(scene.colliders[handle].body);
}
