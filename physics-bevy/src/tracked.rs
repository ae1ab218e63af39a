//! What the plugin remembers on each entity that matters to it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy_ecs::prelude::*;
use bevy_math::{BVec3, Mat3, Quat, Vec3};
use bevy_transform::components::Transform;
use physics_api::Pose;
use physics_api::backend::math;

use crate::placement::Placement;

/// Differs from every pose, so that the first `Transform` counts as an edit.
const UNSEEN: Pose = Pose::new(Vec3::NAN, Quat::NAN);

/// It is on bodies, colliders, joints, wheels and all their ancestors.
///
/// The game and the plugin both write `Transform` and the velocities. An *edit* is a field that
/// differs from what the plugin last saw there. Poses are relative to the entity's parent.
#[derive(Component, Clone, Debug)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Tracked {
    /// Rises with each entity that gets this component. Changes reach the world in this order, which
    /// depends on neither entity ids nor archetypes.
    pub order: u64,
    /// Its pose before the last step.
    pub previous: Pose,
    /// Its pose after the last step, or as the game has set it since.
    pub current: Pose,
    /// The pose in its `Transform`, which may be interpolated between those two.
    shown: Pose,
    scale: Vec3,
    /// Whether the edit that waits is a [nudge](Self::note_nudge).
    is_nudged: bool,
    /// Whether the game has set `current` as the target of the coming step.
    pub has_target: bool,
    /// The values in its `LinearVelocity` and `AngularVelocity`.
    pub velocities: [Vec3; 2],
    /// Whether it stood for a body when it last changed.
    pub is_body: bool,
    /// Where a body's parent was when `current` was last right.
    pub parent: Option<Box<Placement>>,
    /// A body's stretch when the game last placed it. Its shape does not change as it turns.
    pub stretch: Mat3,
    /// Whether there have been bodies below it.
    pub has_nested_bodies: bool,
}

impl Default for Tracked {
    fn default() -> Self {
        // Only the order within one app matters, so all can share the counter.
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            order: COUNT.fetch_add(1, Relaxed),
            previous: UNSEEN,
            current: UNSEEN,
            shown: UNSEEN,
            scale: Vec3::NAN,
            is_nudged: false,
            has_target: false,
            velocities: [Vec3::NAN; 2],
            is_body: false,
            parent: None,
            stretch: Mat3::IDENTITY,
            has_nested_bodies: false,
        }
    }
}

/// Which fields of a `Transform` the game has edited.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Edits {
    /// By axis, or an edit of one would put the interpolated values of the others in the world.
    pub translation: BVec3,
    pub rotation: bool,
    pub scale: bool,
}

impl Edits {
    pub const ALL: Self = Self { translation: BVec3::TRUE, rotation: true, scale: true };

    pub fn any(self) -> bool {
        self.translation.any() || self.rotation || self.scale
    }

    /// The edited fields of `edited`, and the others of `rest`.
    fn merge(self, edited: Pose, rest: Pose) -> Pose {
        Pose::new(
            Vec3::select(self.translation, edited.position, rest.position),
            if self.rotation { edited.rotation } else { rest.rotation },
        )
    }
}

impl Tracked {
    #[inline]
    pub fn edits(&self, transform: &Transform) -> Edits {
        Edits {
            translation: transform.translation.cmpne(self.shown.position),
            rotation: transform.rotation != self.shown.rotation,
            scale: transform.scale != self.scale,
        }
    }

    /// `transform` with the game's edits, but without interpolation.
    pub fn uninterpolated(&self, transform: &Transform) -> Transform {
        let pose = self.edits(transform).merge(pose_of(transform), self.current);
        Transform { translation: pose.position, rotation: pose.rotation, scale: transform.scale }
    }

    /// Takes the game's edits as they are, with nothing to interpolate.
    pub fn accept(&mut self, transform: &Transform) -> Edits {
        let edits = self.edits(transform);
        self.previous = edits.merge(pose_of(transform), self.previous);
        self.current = edits.merge(pose_of(transform), self.current);
        (self.shown, self.scale) = (pose_of(transform), transform.scale);
        self.is_nudged = false;
        edits
    }

    /// Notes whether the game has *nudged* the interpolated pose: moved it by less than the last step
    /// did. Taken for a teleport, that would undo the part of the step which is yet to be shown.
    #[inline]
    pub fn note_nudge(&mut self, transform: &Transform) {
        self.is_nudged = pose_of(transform) != self.shown && self.is_edit_a_nudge(transform);
    }

    #[cold]
    fn is_edit_a_nudge(&self, transform: &Transform) -> bool {
        let edits = self.edits(transform);
        let size = |from: Pose, to: Pose| match edits.translation.any() {
            true => edits.merge(to, from).position.distance(from.position),
            false => math::multiply(to.rotation, from.rotation.conjugate()).xyz().length(),
        };
        (self.is_nudged || edits.merge(self.shown, self.current) != self.current)
            && size(self.shown, pose_of(transform)) < size(self.previous, self.current)
    }

    /// Puts `pose` in `transform`, except where an edit still waits to be accepted. A nudge is
    /// carried along.
    #[inline]
    pub fn show(&mut self, pose: Pose, transform: &mut Mut<Transform>) {
        if pose_of(transform) != self.shown {
            self.show_around_edits(pose, transform);
        } else if pose != self.shown {
            let transform = &mut **transform;
            (transform.translation, transform.rotation) = (pose.position, pose.rotation);
            self.shown = pose;
        }
    }

    #[cold]
    fn show_around_edits(&mut self, pose: Pose, transform: &mut Mut<Transform>) {
        let (edits, old) = (self.edits(transform), pose_of(transform));
        let mut edited = old;
        if self.is_nudged {
            let turn = math::multiply(old.rotation, self.shown.rotation.conjugate());
            edited.position = pose.position + (old.position - self.shown.position);
            edited.rotation = math::normalize(math::multiply(turn, pose.rotation));
            self.shown = pose;
        }
        self.shown = edits.merge(self.shown, pose);
        let new = edits.merge(edited, pose);
        if new != old {
            (transform.translation, transform.rotation) = (new.position, new.rotation);
        }
    }

    /// Moves on to the `pose` that a step has led to. Returns whether there is a way to interpolate.
    #[inline]
    pub fn advance(&mut self, pose: Pose, transform: &mut Mut<Transform>) -> bool {
        if !std::mem::take(&mut self.has_target) {
            self.previous = self.current;
        }
        self.current = pose;
        self.show(pose, transform);
        self.previous != pose
    }

    /// Puts its true pose in `transform`.
    pub fn stop_interpolating(&mut self, transform: &mut Transform) {
        *transform = self.uninterpolated(transform);
        self.shown = self.current;
    }

    /// Jumps to `pose`, whatever is in `transform`.
    pub fn reset(&mut self, pose: Pose, transform: &mut Transform) {
        (transform.translation, transform.rotation) = (pose.position, pose.rotation);
        (self.previous, self.current, self.shown) = (pose, pose, pose);
    }
}

#[inline]
fn pose_of(transform: &Transform) -> Pose {
    Pose::new(transform.translation, transform.rotation)
}
