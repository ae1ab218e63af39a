//! Where colliders are going in the present step.

use std::sync::{Arc, PoisonError, RwLock};

use physics_core::collide::Placed;
use physics_core::glam::Vec3;
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::RigidBody;
use rustc_hash::FxHashMap;

/// How a collider moves in a step, if nothing but gravity acts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Course {
    pub travel: Vec3,
    /// How far its surface can advance because it turns.
    pub swing: f32,
}

impl Course {
    pub fn of(body: &RigidBody, placed: &Placed<'_>, gravity: Vec3, dt: f32) -> Self {
        let (geometry, center) = (placed.shape.geometry(), body.center_of_mass());
        // No turn moves a point by more than twice its distance from the axis. By that measure a
        // level that turns would reach everywhere, so it is left to Rapier's sweep.
        let turn = if geometry.has_volume() { (body.angvel().length() * dt).min(2.0) } else { 0.0 };
        Self {
            // With a single substep it falls this far, and with more a little less.
            travel: (body.linvel() + fall(body, gravity) * dt) * dt,
            swing: geometry.swing_about(placed.pose.inverse_transform_point(center)) * turn,
        }
    }
}

/// The acceleration that `gravity` gives a body.
pub(crate) fn fall(body: &RigidBody, gravity: Vec3) -> Vec3 {
    let free = body.mass_properties().effective_inv_mass.cmpgt(Vec3::ZERO);
    Vec3::select(free, gravity * body.gravity_scale(), Vec3::ZERO)
}

/// The courses of the fast colliders, each in its own axes. Rapier shows a dispatcher nothing of a
/// collider but its shape, so they are found by the address of that.
#[derive(Clone, Default)]
pub(crate) struct Courses(Arc<RwLock<FxHashMap<usize, Course>>>);

impl Courses {
    pub fn replace<'a>(&self, new: impl Iterator<Item = (&'a dyn Shape, Course)>) {
        let mut courses = self.0.write().unwrap_or_else(PoisonError::into_inner);
        courses.clear();
        courses.extend(new.map(|(shape, course)| (address(shape), course)));
    }

    pub fn of(&self, shapes: [&dyn Shape; 2]) -> [Course; 2] {
        let courses = self.0.read().unwrap_or_else(PoisonError::into_inner);
        shapes.map(|shape| courses.get(&address(shape)).copied().unwrap_or_default())
    }
}

fn address(shape: &dyn Shape) -> usize {
    std::ptr::from_ref(shape).addr()
}
