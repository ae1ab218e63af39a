//! Speculative contacts: a pair's manifold is taken where its colliders will meet in this step, so
//! that the solver can stop them there.

use glam::Vec3;
use physics_core::collide::Manifold;
use physics_core::fallback::one_way;
use physics_core::{DenseIndex, Face, MixedSurface};

use crate::tuning::{MANIFOLD_REUSE, MAX_SPIN_MARGIN};
use crate::world::bodies::Bodies;
use crate::world::colliders::Collider;
use crate::world::manifold::{ContactManifold, TimeOfImpact};

/// Two colliders, with their predicted motion in this step.
pub struct SpeculativePair<'a> {
    pub colliders: [&'a Collider; 2],
    /// The translation of the second collider relative to the first.
    pub translation: Vec3,
    /// The speculative distance: the contact margin, widened for spin. Points within it are solved.
    pub distance: f32,
    margin: f32,
    first_translation: Vec3,
}

impl<'a> SpeculativePair<'a> {
    #[inline]
    pub fn new(colliders: [&'a Collider; 2], bodies: &Bodies) -> Self {
        let motions = colliders.map(|collider| bodies.motions[collider.spec.body.slot()].next);
        let margin = colliders[0].margin.min(colliders[1].margin);
        Self {
            colliders,
            translation: motions[1].translation - motions[0].translation,
            distance: margin
                + (motions[0].angular_bound + motions[1].angular_bound).min(MAX_SPIN_MARGIN),
            margin,
            first_translation: motions[0].translation,
        }
    }

    /// How far the colliders may move relative to each other before they are collided again.
    #[inline]
    pub fn reuse_distance(&self, has_manifold: bool, separation: f32) -> f32 {
        if has_manifold { MANIFOLD_REUSE * self.margin } else { separation - 0.5 * self.margin }
    }

    /// Whether `manifold` is to be solved, which on a one-way collider it may not be.
    #[inline]
    pub fn is_solid(&self, manifold: &Manifold, was_solid: bool) -> bool {
        let sides = self.colliders.map(Collider::one_way_side);
        one_way::is_solid(sides, manifold.normal, manifold.separation, was_solid)
    }

    /// The solver's form of a manifold that was `found` at a `fraction` of the translation.
    #[inline]
    pub fn manifold(&self, found: &Manifold, fraction: f32, material_index: u8) -> ContactManifold {
        let centers = self.colliders.map(|collider| collider.center);
        let impact = TimeOfImpact {
            centers: [centers[0], centers[1] + self.translation * fraction],
            translation: self.translation * fraction,
            first_translation: self.first_translation * fraction,
        };
        let faces = self.colliders.map(|it| Face::new(&it.spec, it.pose.rotation, material_index));
        ContactManifold::new(found, &impact, &MixedSurface::between(faces))
    }
}
