//! Speculative contacts for the bodies that need them.
//!
//! - **Rapier** lets a fast body sink in by a step's travel and stops it a step late, unless it has
//!   soft CCD. Soft CCD and the contact hook are costly, and the hook prevents manifold reuse. With
//!   soft CCD it drops a pair whose bounds are a hair apart, such as a crate and the deck that it rides.
//! - **The contract** stops a body at the surface, in the step of the hit.
//! - **The adapter** turns both on for each body by its speed, and predicts the motion of fast ones.
//!   A contact skin keeps their pairs, and the hook takes it off again.

use std::mem::{replace, take};
use std::sync::{Arc, PoisonError, RwLock};

use physics_core::collide::Placed;
use physics_core::fallback::prediction::{PredictedMotion, angular_bound, euler_translation};
use physics_core::glam::{Quat, Vec3};
use physics_core::math;
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::{RigidBody, RigidBodyHandle};
use rustc_hash::FxHashMap;

use super::rocking;
use crate::bodies::Body;
use crate::convert::address;
use crate::scene::Scene;
use crate::tuning::{HOOK_SPEED, MAX_SOFT_CCD, MODE_HYSTERESIS, PREDICTION_DISTANCE};
use crate::{colliders, queries};

/// How much care a body's contacts get.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ContactMode {
    /// The body is slow, or lies in a pile and is no bullet. Rapier reuses its manifolds.
    #[default]
    Reused,
    /// The [contact hook](super::contact_hook) edits its contacts.
    Hooked,
    /// It also has soft CCD: speculative contacts with all that it may reach in the step.
    Speculative,
}

impl ContactMode {
    /// What Rapier adds around the body's colliders, in m.
    pub fn skin(self) -> f32 {
        if self == Self::Speculative { PREDICTION_DISTANCE } else { 0.0 }
    }
}

pub fn update_contact_mode(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) {
    let body = &mut scene.bodies[handle];
    let needed = needed_mode(body, dt);
    // Rapier must not reuse what was made for one step: a floor's manifold, or a landing's anchors.
    let was_lively = take(&mut body.was_lively);
    body.is_lively = needed > ContactMode::Reused;
    // A body that rocks is slow at the end of each swing.
    let is_in_doubt = take(&mut body.has_new_contact) || body.contact_mode > needed;
    let keeps_hook = was_lively || is_in_doubt && rocking::may_rock(scene, handle);
    let least = if keeps_hook { ContactMode::Hooked } else { ContactMode::Reused };
    set_contact_mode(scene, handle, needed.max(least), dt);
}

pub fn set_contact_mode(scene: &mut Scene, handle: RigidBodyHandle, mode: ContactMode, dt: f32) {
    use ContactMode::Speculative;
    let body = &mut scene.bodies[handle];
    let last = replace(&mut body.contact_mode, mode);
    if !take(&mut body.has_stale_bounds) && mode == last {
        return;
    }
    let translation = (body.velocity.linear * dt).clamp_length_max(MAX_SOFT_CCD);
    if mode != last {
        colliders::update_hooks(scene, handle);
    }
    if (mode == Speculative) != (last == Speculative) {
        let distance = if mode == Speculative { MAX_SOFT_CCD } else { 0.0 };
        scene.world.bodies[handle].set_soft_ccd_prediction(distance);
    }
    // Rapier swept the bounds at the end of the last step, with the velocity that it knew then.
    if mode == Speculative && translation != Vec3::ZERO {
        queries::update_bounds(scene, handle, translation);
    }
}

fn needed_mode(body: &Body, dt: f32) -> ContactMode {
    use ContactMode::{Hooked, Reused, Speculative};
    let scale = |mode| if body.contact_mode >= mode { MODE_HYSTERESIS } else { 1.0 };
    if body.piled_colliders > 0 && !body.spec.bullet {
        Reused
    } else if body.velocity.linear.length() * dt > PREDICTION_DISTANCE * scale(Speculative) {
        Speculative
    } else if body.spec.fastest_speed(&body.velocity) > HOOK_SPEED * scale(Hooked) {
        Hooked
    } else {
        Reused
    }
}

/// How a `collider` on `body` moves in a step, if nothing but gravity acts.
pub fn predict_motion(
    body: &RigidBody,
    collider: &Placed<'_>,
    gravity: Vec3,
    dt: f32,
) -> PredictedMotion {
    // The bound for a mesh or a plane that turns would reach everywhere.
    let angle =
        if collider.shape.geometry().has_volume() { body.angvel().length() * dt } else { 0.0 };
    PredictedMotion {
        translation: euler_translation(body.linvel(), free_acceleration(body, gravity), dt),
        angular_bound: angular_bound(collider, body.center_of_mass(), angle),
    }
}

/// The acceleration that `gravity` gives a body.
pub fn free_acceleration(body: &RigidBody, gravity: Vec3) -> Vec3 {
    let free = body.mass_properties().effective_inv_mass.cmpgt(Vec3::ZERO);
    Vec3::select(free, gravity * body.gravity_scale(), Vec3::ZERO)
}

/// What the narrow phase allows for when one collider moves against another.
#[derive(Clone, Copy)]
pub struct RelativeMotion {
    /// Of the second. It is zero unless that goes beyond Rapier's speculative distance.
    pub translation: Vec3,
    /// The same, however short it is.
    pub travel: Vec3,
    /// The greatest separation of a contact point, in m.
    pub margin: f32,
}

impl RelativeMotion {
    pub const SLOW: Self =
        Self { translation: Vec3::ZERO, travel: Vec3::ZERO, margin: PREDICTION_DISTANCE };

    /// The two motions are in the same axes.
    pub fn new([one, other]: [PredictedMotion; 2]) -> Self {
        let translation = other.translation - one.translation;
        let (distance, arc) = (translation.length(), one.angular_bound + other.angular_bound);
        Self {
            translation: if distance > PREDICTION_DISTANCE { translation } else { Vec3::ZERO },
            travel: translation,
            // A body that pivots on one end brings the other down by its translation too.
            margin: PREDICTION_DISTANCE + arc + arc.min(distance),
        }
    }

    pub fn is_fast(&self) -> bool {
        self.translation != Vec3::ZERO
    }

    /// The speculative distance for the pair, in m.
    pub fn prediction(&self) -> f32 {
        self.translation.length().max(PREDICTION_DISTANCE)
    }
}

/// During a step, the predicted motion of each collider that moves, in its own axes. Rapier shows the
/// [dispatcher](super::dispatcher) only a collider's shape, so the key is the shape's address.
#[derive(Clone, Default)]
pub struct Predictions(Arc<RwLock<FxHashMap<usize, PredictedMotion>>>);

impl Predictions {
    pub fn update(&self, scene: &Scene, gravity: Vec3, dt: f32) {
        let mut motions = self.0.write().unwrap_or_else(PoisonError::into_inner);
        // A pile has no hook, and yet may ride on a fast deck.
        let moves = |&&handle: &&_| {
            let Body { contact_mode, velocity, .. } = &scene.bodies[handle];
            *contact_mode > ContactMode::Reused
                || velocity.linear.length() * dt > PREDICTION_DISTANCE
        };
        for body in scene.awake.iter().filter(moves).map(|&body| &scene.world.bodies[body]) {
            for &collider in body.colliders() {
                let placed = scene.placed(collider);
                let mut motion = predict_motion(body, &placed, gravity, dt);
                motion.translation = placed.pose.inverse_transform_vector(motion.translation);
                motions.insert(address(scene.world.colliders[collider].shape()), motion);
            }
        }
    }

    pub fn clear(&self) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// In the axes of the first of the `shapes`, in which the second has this `rotation`. `None` if
    /// neither moves.
    pub fn get(&self, shapes: [&dyn Shape; 2], rotation: Quat) -> Option<RelativeMotion> {
        let motions = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let found = shapes.map(|shape| motions.get(&address(shape)).copied());
        found[0].or(found[1])?;
        let [one, mut other] = found.map(Option::unwrap_or_default);
        other.translation = math::rotate(rotation, other.translation);
        Some(RelativeMotion::new([one, other]))
    }
}
