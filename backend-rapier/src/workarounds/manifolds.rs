//! Core's manifolds in Rapier's form, for the pairs that the [dispatcher](super::dispatcher) picks.
//!
//! - **Rapier** warm starts a point by its feature ids, which core's points lack.
//! - **The contract** wants resting contacts steady, whoever makes them.
//! - **The adapter** matches old and new points by position.

use std::borrow::Cow;
use std::sync::LazyLock;

use physics_core::collide::{Neighbour, Placed, Region, predict_regions};
use physics_core::fallback::warm_start::nearest_point;
use physics_core::glam::Vec3;
use physics_core::{Pose, math};
use rapier3d::parry::query::{
    ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher,
};
use rapier3d::parry::shape::{Compound, PackedFeatureId, Shape};
use rapier3d::prelude::{self as rapier, ContactManifold};
use smallvec::SmallVec;

use super::seams::Pieces;
use super::shape_wrapper::ShapeWrapper;
use super::speculative::Predictions;
use crate::contacts::Point;
use crate::convert::from_pose;
use crate::tuning::{PREDICTION_DISTANCE, SAME_NORMAL};

/// Two shapes as core sees them, in the local space of the first.
pub struct CorePair<'a> {
    originals: [Cow<'a, physics_core::Shape>; 2],
    pose: Pose,
    translation: Vec3,
    margin: f32,
    /// The neighbours of whichever is a [piece](super::seams).
    neighbours: [SmallVec<[Neighbour<'a>; 8]>; 2],
}

impl<'a> CorePair<'a> {
    /// The second of the `shapes` is at `pose` relative to the first.
    pub fn new(
        (predictions, pieces): (&Predictions, &'a Pieces),
        shapes: [&'a dyn Shape; 2],
        pose: &rapier::Pose,
        prediction: f32,
    ) -> Self {
        let is_fast = prediction > PREDICTION_DISTANCE;
        let [one, other] = if is_fast { predictions.get(shapes) } else { Default::default() };
        let pose = from_pose(pose);
        let translation = math::rotate(pose.rotation, other.translation) - one.translation;
        let arc = one.angular_bound + other.angular_bound;
        let mut pair = Self {
            originals: shapes.map(ShapeWrapper::original),
            pose,
            translation,
            // A body that pivots on one end brings the other down by its translation too.
            margin: PREDICTION_DISTANCE + arc + arc.min(translation.length()),
            neighbours: Default::default(),
        };
        if let Some(side) = pieces.side_of_piece(shapes) {
            let (order, placed) = ([side, 1 - side], pair.placed());
            let travel = if side == 0 { pair.translation } else { -pair.translation };
            pair.neighbours[side] = pieces.neighbours(
                order.map(|it| shapes[it]),
                order.map(|it| &placed[it]),
                (travel, pair.margin),
            );
        }
        pair
    }

    pub fn is_at_seam(&self) -> bool {
        self.neighbours.iter().any(|pieces| !pieces.is_empty())
    }

    fn placed(&self) -> [Placed<'_>; 2] {
        [
            Placed { shape: &self.originals[0], pose: Pose::IDENTITY },
            Placed { shape: &self.originals[1], pose: self.pose },
        ]
    }
}

/// Replaces `manifolds` by core's.
pub fn generate(
    pair: &CorePair<'_>,
    prediction: f32,
    manifolds: &mut Vec<ContactManifold>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) {
    let CorePair { ref originals, pose, translation, margin, neighbours: [ref one, ref other] } =
        *pair;
    let regions = predict_regions(pair.placed().each_ref(), [one, other], translation, margin);

    // Rapier clusters several manifolds, and then warm starts them by itself.
    let count = regions.len().max(1);
    if count > 1 || manifolds.len() > 1 {
        manifolds.clear();
    }
    manifolds.resize_with(count, ContactManifold::new);
    if workspace.is_none() && originals.iter().any(|shape| shape.geometry().surface().is_some()) {
        workspace.clone_from(&EMPTY_WORKSPACE);
    }
    if regions.is_empty() {
        manifolds[0].clear();
    }
    for (manifold, region) in manifolds.iter_mut().zip(&regions) {
        rewrite(manifold, region, &pose, translation, 2.0 * prediction);
    }
}

/// Gives `manifold` the points of `region`. Each old point warm starts the nearest new one within
/// `radius`.
fn rewrite(
    manifold: &mut ContactManifold,
    region: &Region,
    pose: &Pose,
    translation: Vec3,
    radius: f32,
) {
    let (normal, advance) = (region.manifold.normal, translation * region.fraction);
    let is_same = manifold.local_n1.dot(normal) > SAME_NORMAL;
    let old: SmallVec<[Point; 4]> = manifold.points.drain(..).filter(|_| is_same).collect();
    manifold.local_n1 = normal;
    manifold.local_n2 = math::rotate(pose.rotation.conjugate(), -normal);
    manifold.points.extend(region.manifold.points.iter().map(|point| {
        let half_separation = normal * (0.5 * point.separation);
        Point::new(
            point.position - half_separation,
            pose.inverse_transform_point(point.position + half_separation - advance),
            PackedFeatureId::UNKNOWN,
            PackedFeatureId::UNKNOWN,
            point.separation - advance.dot(normal),
        )
    }));
    for old in old.iter().filter(|old| old.data.impulse > 0.0) {
        let distance = |new: &&mut Point| {
            new.local_p1.distance(old.local_p1).min(new.local_p2.distance(old.local_p2))
        };
        let cold = manifold.points.iter_mut().filter(|new| new.data.impulse == 0.0);
        if let Some((_, new)) = nearest_point(cold, distance).filter(|found| found.0 < radius) {
            new.data = old.data;
        }
    }
}

/// A pair with a workspace is one whose manifolds may come and go, so Rapier lists them afresh for
/// its solver. Any will do, but only Rapier's own can be read back from a file, and it has no public
/// way to make one.
static EMPTY_WORKSPACE: LazyLock<Option<ContactManifoldsWorkspace>> = LazyLock::new(|| {
    let compound = Compound::new(vec![(rapier::Pose::IDENTITY, rapier::SharedShape::ball(1.0))]);
    let (far, ball) = (rapier::Pose::from_translation(Vec3::splat(10.0)), rapier::Ball::new(1.0));
    let (mut none, mut workspace) = (Vec::<ContactManifold>::new(), None);
    DefaultQueryDispatcher
        .contact_manifolds(&far, &compound, &ball, 0.0, &mut none, &mut workspace)
        .expect("Rapier collides compounds");
    workspace
});
