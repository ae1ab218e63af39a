//! Core's contacts, in the form that Rapier's solver takes.

use physics_core::collide::{Placed, Region, meet};
use physics_core::glam::Vec3;
use physics_core::{Pose, math};
use rapier3d::parry::query::{ContactManifoldsWorkspace, TypedWorkspaceData, WorkspaceData};
use rapier3d::parry::shape::{PackedFeatureId, Shape};
use rapier3d::prelude::{self as rapier, ContactManifold};
use smallvec::SmallVec;

use crate::contacts::Point;
use crate::convert::from_pose;
use crate::course::Courses;
use crate::tuning::{PREDICTION_DISTANCE, SAME_NORMAL};
use crate::twin::Twin;

/// Replaces `manifolds` by core's for two shapes, the second at `pose` relative to the first.
pub(crate) fn take_from_core(
    courses: &Courses,
    shapes: [&dyn Shape; 2],
    pose: &rapier::Pose,
    prediction: f32,
    manifolds: &mut Vec<ContactManifold>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) {
    let is_fast = prediction > PREDICTION_DISTANCE;
    let [one, other] = if is_fast { courses.of(shapes) } else { Default::default() };
    let (originals, pose) = (shapes.map(Twin::original), from_pose(pose));
    let first = Placed { shape: &originals[0], pose: Pose::default() };
    let second = Placed { shape: &originals[1], pose };
    let travel = math::rotate(pose.rotation, other.travel) - one.travel;
    let regions = meet(&first, &second, travel, PREDICTION_DISTANCE + one.swing + other.swing);

    // Of several manifolds Rapier makes clusters, and carries the impulses over by itself.
    let count = regions.len().max(1);
    if count > 1 || manifolds.len() > 1 {
        manifolds.clear();
    }
    manifolds.resize_with(count, ContactManifold::new);
    if originals.iter().any(|shape| shape.geometry().surface().is_some()) {
        *workspace = Some(Renumbered.into());
    }
    if regions.is_empty() {
        manifolds[0].clear();
    }
    for (manifold, region) in manifolds.iter_mut().zip(&regions) {
        rewrite(manifold, region, &pose, travel, 2.0 * prediction);
    }
}

/// Gives `manifold` the points of `region`. Each old point hands its impulses to the nearest new
/// one within `reach`.
fn rewrite(manifold: &mut ContactManifold, region: &Region, pose: &Pose, travel: Vec3, reach: f32) {
    let (normal, advance) = (region.manifold.normal, travel * region.share);
    let is_same = manifold.local_n1.dot(normal) > SAME_NORMAL;
    let old: SmallVec<[Point; 4]> = manifold.points.drain(..).filter(|_| is_same).collect();
    manifold.local_n1 = normal;
    manifold.local_n2 = math::rotate(pose.rotation.conjugate(), -normal);
    manifold.points.extend(region.manifold.points.iter().map(|point| {
        let half_gap = normal * (0.5 * point.separation);
        Point::new(
            point.position - half_gap,
            pose.inverse_transform_point(point.position + half_gap - advance),
            PackedFeatureId::UNKNOWN,
            PackedFeatureId::UNKNOWN,
            point.separation - advance.dot(normal),
        )
    }));
    for old in old.iter().filter(|old| old.data.impulse > 0.0) {
        let distance = |new: &Point| {
            new.local_p1.distance(old.local_p1).min(new.local_p2.distance(old.local_p2))
        };
        let heirs = manifold.points.iter_mut().filter(|new| new.data.impulse == 0.0);
        if let Some(heir) = heirs.min_by(|one, other| distance(one).total_cmp(&distance(other)))
            && distance(heir) < reach
        {
            heir.data = old.data;
        }
    }
}

/// A pair with a workspace is one whose manifolds may come and go, so Rapier lists them afresh for
/// its solver. This one also makes it forget which triangles it had.
#[derive(Clone)]
struct Renumbered;

impl WorkspaceData for Renumbered {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(Self)
    }
}
