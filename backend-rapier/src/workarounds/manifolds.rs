//! Core's manifolds in Rapier's form, for the pairs that the [dispatcher](super::dispatcher) picks.
//!
//! - **Rapier** warm starts a point by its feature ids, which core's points lack.
//! - **The contract** wants resting contacts steady, whoever makes them.
//! - **The adapter** matches old and new points by position.

use std::borrow::Cow;
use std::sync::LazyLock;

use physics_core::collide::{Neighbour, Placed, Region, has_flat_spot, predict_regions};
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
use super::speculative::RelativeMotion;
use crate::contacts::Point;
use crate::tuning::{SAME_NORMAL, SMOOTH_COSINE, SMOOTH_DISTANCE};

/// Two shapes as core sees them, in the local space of the first.
pub struct CorePair<'a> {
    shapes: [Cow<'a, physics_core::Shape>; 2],
    poses: [Pose; 2],
    /// Of the second collider, whatever stands in for it.
    pose: Pose,
    motion: RelativeMotion,
    /// The neighbours of whichever is a [piece](super::seams).
    neighbours: [SmallVec<[Neighbour<'a>; 8]>; 2],
}

impl<'a> CorePair<'a> {
    /// The second of the `shapes` is at `pose` relative to the first.
    pub fn new(shapes: [&'a dyn Shape; 2], pose: Pose, motion: RelativeMotion) -> Self {
        let (shapes, poses) = (shapes.map(ShapeWrapper::original), [Pose::IDENTITY, pose]);
        Self { shapes, poses, pose, motion, neighbours: Default::default() }
    }

    /// Gives the piece on this `side` of the same `shapes` its neighbours. Returns whether it has any.
    pub fn add_neighbours(
        &mut self,
        pieces: &'a Pieces,
        shapes: [&dyn Shape; 2],
        side: usize,
    ) -> bool {
        let (order, placed) = ([side, 1 - side], self.placed());
        let RelativeMotion { translation, margin, .. } = self.motion;
        self.neighbours[side] = pieces.neighbours(
            order.map(|it| shapes[it]),
            order.map(|it| &placed[it]),
            (if side == 0 { translation } else { -translation }, margin),
        );
        !self.neighbours[side].is_empty()
    }

    /// Lets a `slab` stand in for the piece on this `side`, at `pose` relative to that.
    pub fn replace_piece(&mut self, side: usize, slab: &'a physics_core::Shape, pose: Pose) {
        (self.shapes[side], self.poses[side]) = (Cow::Borrowed(slab), self.poses[side] * pose);
    }

    /// Whether one is small, and lies on a large round one. Rapier would stand it on a single point.
    pub fn has_flat_spot(&self) -> bool {
        has_flat_spot(self.shapes[0].geometry(), self.shapes[1].geometry())
    }

    fn placed(&self) -> [Placed<'_>; 2] {
        [0, 1].map(|side| Placed { shape: &self.shapes[side], pose: self.poses[side] })
    }
}

/// Replaces `manifolds` by core's.
pub fn generate(
    pair: &CorePair<'_>,
    manifolds: &mut Vec<ContactManifold>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) {
    let CorePair { ref shapes, pose, motion, neighbours: [ref one, ref other], .. } = *pair;
    let geometries = shapes.each_ref().map(|shape| shape.geometry());
    let has_surface = geometries.iter().any(|it| it.surface().is_some());
    // However slowly a shape rolls through a hollow, its normal follows its travel.
    let rolls = has_surface && geometries.iter().any(|it| it.rolling_radius() > 0.0);
    let (translation, margin) =
        (if rolls { motion.travel } else { motion.translation }, motion.margin);
    let regions = predict_regions(pair.placed().each_ref(), [one, other], translation, margin);

    let mut loads = Loads::new();
    for manifold in &mut *manifolds {
        let normal = manifold.local_n1;
        loads.extend(
            manifold.points.drain(..).filter(|it| it.data.impulse > 0.0).map(|it| (normal, it)),
        );
    }
    if workspace.is_none() && has_surface {
        workspace.clone_from(&EMPTY_WORKSPACE);
    }
    let mut count = 0;
    for region in &regions {
        let normal = region.manifold.normal;
        // Each facet of a smooth hollow would brake what rolls.
        let is_smooth = |it: &ContactManifold| rolls && it.local_n1.dot(normal) > SMOOTH_COSINE;
        let at = manifolds[..count].iter().position(is_smooth).unwrap_or(count);
        if at == count {
            count += 1;
            manifolds.resize_with(count.max(manifolds.len()), ContactManifold::new);
            manifolds[at].local_n1 = normal;
            manifolds[at].local_n2 = math::rotate(pose.rotation.conjugate(), -normal);
        }
        add_points(&mut manifolds[at], region, &pose, translation);
    }
    manifolds.resize_with(count.max(1), ContactManifold::new);
    warm_start(manifolds, &loads, 2.0 * motion.prediction());
}

/// The points that bore a load in the last step, each with its normal.
type Loads = SmallVec<[(Vec3, Point); 8]>;

fn add_points(manifold: &mut ContactManifold, region: &Region, pose: &Pose, translation: Vec3) {
    let (normal, advance) = (region.manifold.normal, translation * region.fraction);
    let earlier = manifold.points.len();
    for point in &region.manifold.points {
        let half_separation = normal * (0.5 * point.separation);
        let new = Point::new(
            point.position - half_separation,
            pose.inverse_transform_point(point.position + half_separation - advance),
            PackedFeatureId::UNKNOWN,
            PackedFeatureId::UNKNOWN,
            point.separation - advance.dot(normal),
        );
        // Two points that close would act as a flat spot.
        let is_near = |it: &&mut Point| it.local_p1.distance(new.local_p1) < SMOOTH_DISTANCE;
        match manifold.points[..earlier].iter_mut().find(is_near) {
            Some(twin) if new.dist < twin.dist => *twin = new,
            Some(_) => {}
            None => manifold.points.push(new),
        }
    }
}

/// Gives each of the `loads` to the nearest new point within `radius` that has about its normal.
fn warm_start(manifolds: &mut [ContactManifold], loads: &Loads, radius: f32) {
    for (normal, old) in loads {
        let distance = |new: &&mut Point| {
            new.local_p1.distance(old.local_p1).min(new.local_p2.distance(old.local_p2))
        };
        let alike = manifolds.iter_mut().filter(|it| it.local_n1.dot(*normal) > SAME_NORMAL);
        let cold = alike.flat_map(|it| &mut it.points).filter(|new| new.data.impulse == 0.0);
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
