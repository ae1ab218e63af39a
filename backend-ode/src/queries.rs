//! Finding colliders by place. ODE's spaces visit every geom in each search, so core's trees do it.

use physics_core::{Aabb, ColliderIndex, Sweep};

use crate::scene::Scene;

pub fn overlapping(scene: &Scene, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
    scene.trees.overlapping(bounds, visit);
}

pub fn along(scene: &Scene, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
    scene.trees.along(sweep, visit);
}
