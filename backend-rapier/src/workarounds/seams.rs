//! Seams between fixed and kinematic colliders.
//!
//! - **Rapier** collides one pair at a time, so a body catches on the edge of the next tile.
//! - **The contract** has flush pieces act as one.
//! - **The adapter** keeps those colliders in a tree that the [dispatcher](super::dispatcher) can
//!   read during the step. A pair whose piece has neighbours gets core's manifolds.

use std::mem::replace;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use educe::Educe;
use physics_core::collide::{Neighbour, Placed, neighbourhood};
use physics_core::glam::Vec3;
use physics_core::query::closest_point;
use physics_core::{Aabb, ColliderIndex, ColliderSpec, Filter, Pose, Proxy, Shape, Slots, Tree};
use rapier3d::parry::shape::Shape as EngineShape;
use rapier3d::prelude::RigidBodyHandle;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::floors::Plan;
use crate::bodies;
use crate::convert::address;
use crate::scene::Scene;
use crate::tuning::SEAM_ITERATIONS;

/// Gives extra iterations to a body that moves by itself and `is_between_pieces`. Each has its own
/// manifold, which starts cold, and in a single pass they would rock the body between them.
pub fn set_iterations(scene: &mut Scene, handle: RigidBodyHandle, is_between_pieces: bool) {
    let has_island = scene.bodies[handle].substeps.step == scene.step_number;
    let is_free = |&own| scene.colliders[own].touching_dynamic == 0;
    let is_on_seams = is_between_pieces
        && !has_island
        && scene.world.bodies[handle].colliders().iter().all(is_free);
    // A body in an island with joints gets the iterations of that island.
    if replace(&mut scene.bodies[handle].is_on_seams, is_on_seams) != is_on_seams && !has_island {
        bodies::set_extra_work(scene, handle, 0, usize::from(is_on_seams) * SEAM_ITERATIONS);
    }
}

/// The [`Pieces`], as the scene and the dispatcher share them.
#[derive(Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SharedPieces(Arc<RwLock<Pieces>>);

impl SharedPieces {
    pub fn read(&self) -> RwLockReadGuard<'_, Pieces> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, Pieces> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Another reference to the same pieces, unlike a clone.
    pub fn share(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl Clone for SharedPieces {
    fn clone(&self) -> Self {
        Self(Arc::new(self.read().clone().into()))
    }

    fn clone_from(&mut self, source: &Self) {
        self.write().clone_from(&source.read());
    }
}

/// The fixed and kinematic colliders.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pieces {
    tree: Tree,
    all: Slots<ColliderIndex, Piece>,
    /// Rapier shows the dispatcher only shapes, so these go by a shape's address: each piece, and
    /// the filter of each dynamic collider that has one of its own.
    #[cfg_attr(feature = "serde", serde(skip))]
    indices: FxHashMap<usize, ColliderIndex>,
    #[cfg_attr(feature = "serde", serde(skip))]
    filters: FxHashMap<usize, Filter>,
    /// During a step, for the pairs of a piece and a collider that are on a floor or have just left one.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub plans: FxHashMap<[usize; 2], Plan>,
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Piece {
    shape: Shape,
    pose: Pose,
    filter: Filter,
    is_one_way: bool,
    proxy: Proxy,
}

impl Pieces {
    /// Notes a collider with this `shape` in Rapier. Only a piece has a `pose`.
    pub fn insert(
        &mut self,
        index: ColliderIndex,
        shape: &dyn EngineShape,
        spec: &ColliderSpec,
        pose: Option<Pose>,
    ) {
        if let Some(pose) = pose {
            let proxy = self.tree.insert(&spec.shape.bounds(&pose), index);
            self.all.insert(
                index,
                Piece {
                    shape: spec.shape.clone(),
                    pose,
                    filter: spec.filter,
                    is_one_way: spec.one_way.is_some(),
                    proxy,
                },
            );
        }
        self.note_address(index, shape, spec, pose.is_some());
    }

    /// Lets the dispatcher find a collider by its `shape`.
    pub fn note_address(
        &mut self,
        index: ColliderIndex,
        shape: &dyn EngineShape,
        spec: &ColliderSpec,
        is_piece: bool,
    ) {
        if is_piece {
            self.indices.insert(address(shape), index);
        } else if spec.filter != Filter::default() {
            self.filters.insert(address(shape), spec.filter);
        }
    }

    pub fn remove(&mut self, shape: &dyn EngineShape) {
        self.filters.remove(&address(shape));
        if let Some(index) = self.indices.remove(&address(shape)) {
            self.tree.remove(self.all.remove(index).proxy);
        }
    }

    /// The same for many pieces at once.
    pub fn remove_all<'a>(&mut self, shapes: impl Iterator<Item = &'a dyn EngineShape>) {
        let indices = shapes.filter_map(|shape| self.indices.remove(&address(shape)));
        let proxies = Vec::from_iter(indices.map(|index| self.all.remove(index).proxy));
        self.tree.remove_all(&proxies);
    }

    pub fn set_pose(&mut self, index: ColliderIndex, pose: Pose) {
        let piece = &mut self.all[index];
        piece.pose = pose;
        self.tree.update(piece.proxy, &piece.shape.bounds(&pose));
    }

    pub fn overlapping(&self, bounds: &Aabb, visit: impl FnMut(ColliderIndex)) {
        self.tree.overlapping(bounds, visit);
    }

    /// Whether any piece is within `distance` of `point`.
    pub fn is_near(&self, point: Vec3, distance: f32) -> bool {
        let mut is_near = false;
        self.tree.overlapping(&Aabb::around(point, Vec3::splat(distance)), |index| {
            let Piece { shape, pose, .. } = &self.all[index];
            is_near =
                is_near || closest_point(point, distance, &Placed { shape, pose: *pose }).is_some();
        });
        is_near
    }

    /// Which of two `shapes` is a piece, if any is.
    #[inline]
    pub fn side_of_piece(&self, shapes: [&dyn EngineShape; 2]) -> Option<usize> {
        (0..2).find(|&side| self.indices.contains_key(&address(shapes[side])))
    }

    pub fn are_several(&self) -> bool {
        self.indices.len() > 1
    }

    /// The first of the `shapes` is the piece.
    pub fn plan(&self, shapes: [&dyn EngineShape; 2]) -> Option<&Plan> {
        self.plans.get(&shapes.map(address))
    }

    /// The neighbours of the first of two `shapes`, which is a piece. They are in the space in which
    /// the two are `placed`, and in which the second moves by `travel` relative to the first.
    pub fn neighbours(
        &self,
        shapes: [&dyn EngineShape; 2],
        placed: [&Placed<'_>; 2],
        (travel, margin): (Vec3, f32),
    ) -> SmallVec<[Neighbour<'_>; 8]> {
        let (own, mut found) = (self.indices[&address(shapes[0])], SmallVec::new());
        let to_world = self.all[own].pose * Pose::IDENTITY.relative_to(&placed[0].pose);
        let [piece, convex] = placed.map(|it| Placed { pose: to_world * it.pose, ..*it });
        let near = neighbourhood(&piece, &convex, to_world.transform_vector(travel), margin);
        let filter = self.filters.get(&address(shapes[1])).copied().unwrap_or_default();
        self.tree.overlapping(&near, |index| {
            let other = &self.all[index];
            if index != own && other.filter.meets(filter) {
                let placed =
                    Placed { shape: &other.shape, pose: other.pose.relative_to(&to_world) };
                found.push(Neighbour { placed, is_one_way: other.is_one_way });
            }
        });
        found
    }
}
