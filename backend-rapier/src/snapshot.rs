//! Copying a world.

use rapier3d::prelude::PhysicsWorld;

use crate::RapierBackend;
use crate::course::Courses;
use crate::dispatcher::Dispatcher;

impl RapierBackend {
    /// Rapier's pipelines hold only scratch memory, and are made anew.
    pub(crate) fn copy(&self) -> Self {
        let mut world = PhysicsWorld {
            gravity: self.world.gravity,
            integration_parameters: self.world.integration_parameters,
            islands: self.world.islands.clone(),
            broad_phase: self.world.broad_phase.clone(),
            narrow_phase: self.world.narrow_phase.clone(),
            bodies: self.world.bodies.clone(),
            colliders: self.world.colliders.clone(),
            impulse_joints: self.world.impulse_joints.clone(),
            ccd_solver: self.world.ccd_solver.clone(),
            ..Default::default()
        };
        let courses = Courses::default();
        world.narrow_phase.set_query_dispatcher(Dispatcher { courses: courses.clone() });
        Self {
            world,
            courses,
            threads: self.threads.clone(),
            body_handles: self.body_handles.clone(),
            collider_handles: self.collider_handles.clone(),
            bodies: self.bodies.clone(),
            colliders: self.colliders.clone(),
            touches: self.touches.clone(),
            joints: self.joints.clone(),
            awake: self.awake.clone(),
            lulled: self.lulled.clone(),
            reweighed: self.reweighed.clone(),
            bullets: self.bullets.clone(),
            shapes: self.shapes.clone(),
            passages: self.passages.clone(),
            overlaps: self.overlaps.clone(),
            rolling: self.rolling.clone(),
            spinning: self.spinning.clone(),
            ..*self
        }
    }
}
