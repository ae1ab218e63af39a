//! Finding colliders by place. ODE's spaces visit every geom in each search, so these are core's trees.

use physics_core::{Aabb, ColliderIndex, Sweep, Tree};

/// The colliders' boxes. The two kinds are apart because obstacles never meet each other.
#[derive(Clone, Default)]
pub struct Trees {
    /// Those on dynamic bodies.
    pub dynamic: Tree,
    /// Those on fixed and kinematic bodies.
    pub obstacles: Tree,
}

impl Trees {
    pub fn of_kind(&mut self, dynamic: bool) -> &mut Tree {
        if dynamic { &mut self.dynamic } else { &mut self.obstacles }
    }

    pub fn overlapping(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        self.obstacles.overlapping(bounds, &mut *visit);
        self.dynamic.overlapping(bounds, visit);
    }

    pub fn along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        let mut rest = *sweep;
        self.obstacles.along(sweep, |collider| {
            rest.ray.max_distance = rest.ray.max_distance.min(visit(collider));
            rest.ray.max_distance
        });
        self.dynamic.along(&rest, visit);
    }
}
