//! Showing bodies between their last two steps. In the fixed loop, a `Transform` is the true pose.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use physics_api::Pose;

use crate::tracked::Tracked;

#[derive(Resource)]
pub(crate) struct Interpolation {
    is_enabled: bool,
    /// The entities that the last step moved.
    moving: Vec<Entity>,
    /// Whether their `Transform`s are now between two steps.
    is_shown: bool,
    /// When the fixed loop began, while it runs.
    loop_start: Option<Tick>,
    poses: QueryState<(&'static mut Tracked, &'static mut Transform), Allow<Disabled>>,
}

impl Interpolation {
    pub fn new(ecs: &mut World, is_enabled: bool) -> Self {
        let poses = ecs.query_filtered();
        Self { is_enabled, moving: Vec::new(), is_shown: false, loop_start: None, poses }
    }

    /// Whether a change at `tick` was made in the fixed loop that is running.
    pub fn is_in_loop(&self, tick: Tick, now: Tick) -> bool {
        self.loop_start.is_some_and(|start| tick.is_newer_than(start, now))
    }

    /// A step outside the fixed loop has no fraction to interpolate by.
    pub fn set_moving(&mut self, mut moving: Vec<Entity>) {
        if !self.is_enabled || self.loop_start.is_none() {
            moving.clear();
        }
        self.moving = moving;
    }

    fn show(&mut self, ecs: &mut World, pose: impl Fn(&mut Tracked, &Transform) -> Pose) {
        let mut poses = self.poses.query_mut(ecs);
        for &entity in &self.moving {
            if let Ok((mut tracked, mut transform)) = poses.get_mut(entity) {
                let pose = pose(&mut tracked, &transform);
                tracked.show(pose, &mut transform);
            }
        }
    }

    fn show_true_poses(&mut self, ecs: &mut World) {
        if std::mem::take(&mut self.is_shown) {
            self.show(ecs, |tracked, transform| {
                tracked.note_nudge(transform);
                tracked.current
            });
        }
    }
}

/// Ends the interpolation of the last step, and returns its list emptied, for its memory.
pub(crate) fn take_moving(ecs: &mut World) -> Vec<Entity> {
    ecs.resource_scope(|ecs, mut state: Mut<Interpolation>| {
        state.show_true_poses(ecs);
        state.moving.clear();
        std::mem::take(&mut state.moving)
    })
}

pub(crate) fn before_fixed_loop(ecs: &mut World) {
    ecs.resource_scope(|ecs, mut state: Mut<Interpolation>| {
        state.show_true_poses(ecs);
        state.loop_start = Some(ecs.increment_change_tick());
    });
}

#[allow(clippy::disallowed_methods, reason = "the simulation never sees an interpolated pose")]
pub(crate) fn after_fixed_loop(ecs: &mut World) {
    let fraction = ecs.resource::<Time<Fixed>>().overstep_fraction().min(1.0);
    ecs.resource_scope(|ecs, mut state: Mut<Interpolation>| {
        (state.loop_start, state.is_shown) = (None, true);
        state.show(ecs, |&mut Tracked { previous, current, .. }, _| {
            // What has not changed must keep its bits, or a game that edits it would drift.
            let is_turning = previous.rotation != current.rotation;
            let turned = is_turning.then(|| previous.rotation.lerp(current.rotation, fraction));
            let position = previous.position + (current.position - previous.position) * fraction;
            Pose::new(position, turned.unwrap_or(current.rotation))
        });
    });
}
