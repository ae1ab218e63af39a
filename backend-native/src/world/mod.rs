//! The state of a world: a set for each kind of thing, and the changes that span several sets.

pub mod bodies;
pub mod colliders;
pub mod graph;
mod ids;
pub mod joint_rows;
pub mod joints;
pub mod manifold;
pub mod manifolds;
pub mod pairs;
pub mod proxies;
pub mod substep_history;
#[cfg(feature = "serde")]
mod validate;

use educe::Educe;
use glam::DVec3;
use physics_core::fallback::prediction::Extent;
use physics_core::prefetch::AHEAD;
use physics_core::{
    BodyIndex, BodyKind, BodySpec, ColliderIndex, ColliderSpec, ContactPoint, ContactRules,
    DBodyState, DPose, DenseIndex, JointIndex, JointSpec, Pair, Shape, Velocity,
};

use crate::parallel::Queue;
use bodies::{Activity, Bodies};
use colliders::{Collider, Colliders};
use graph::{ConstraintGraph, EdgeKind};
pub use ids::{ManifoldId, PairId, TriangleCacheId};
use joints::Joints;
use manifold::ContactManifold;
use manifolds::Manifolds;
use pairs::{ContactPair, ContactPairs};
use proxies::Proxies;

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct World {
    pub bodies: Bodies,
    pub colliders: Colliders,
    pub proxies: Proxies,
    pub pairs: ContactPairs,
    pub manifolds: Manifolds,
    pub joints: Joints,
    pub rules: ContactRules,
    pub graph: ConstraintGraph,
    /// The manifolds that began or ceased to touch in this step, and the shared ones.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub touch_changes: Queue<ManifoldId>,
    #[cfg_attr(feature = "serde", serde(skip))]
    fell_asleep: Vec<BodyIndex>,
}

impl World {
    pub fn insert_body(&mut self, index: BodyIndex, spec: &BodySpec, state: &DBodyState) {
        self.bodies.insert(index, spec, state);
        if spec.kind == BodyKind::Dynamic {
            self.graph.islands.insert(index);
        }
        self.set_velocity(index, state.velocity);
    }

    pub fn update_body(&mut self, index: BodyIndex, spec: &BodySpec) {
        self.bodies.jerk(index);
        let (body, center) = (&mut self.bodies.all[index], spec.mass.center);
        if std::mem::replace(&mut body.spec, *spec).mass.center != center {
            let extents = body.colliders.iter().map(|&it| self.colliders[it].measure(center));
            body.extent = extents.fold(Extent::default(), Extent::union);
            body.colliders.iter().for_each(|&it| self.pairs.invalidate(&self.colliders[it]));
            let pose = body.state.pose;
            self.set_pose(index, pose);
        }
    }

    pub fn remove_body(&mut self, index: BodyIndex) {
        if self.bodies.all[index].is_dynamic() {
            self.graph.islands.remove(index);
        }
        self.bodies.remove(index);
    }

    pub fn set_pose(&mut self, index: BodyIndex, pose: DPose) {
        self.bodies.jerk(index);
        let (body, next) = (&mut self.bodies.all[index], &self.bodies.motions[index.slot()].next);
        (body.state.pose, body.center) = (pose, pose.transform_point(body.spec.mass.center));
        // A kinematic body is placed after every step, which need not cost its riders their manifolds.
        let is_kinematic = body.spec.kind == BodyKind::Kinematic;
        if is_kinematic {
            self.bodies.disturbed.push(index);
        } else {
            self.bodies.checked_poses[index.slot()] = pose;
        }
        for &index in &body.colliders {
            let collider = &mut self.colliders[index];
            collider.sync_pose(body);
            self.proxies.refit(index, collider, next);
            if !is_kinematic {
                self.pairs.invalidate(collider);
            }
        }
    }

    pub fn set_velocity(&mut self, index: BodyIndex, velocity: Velocity) {
        self.bodies.jerk(index);
        let body = &mut self.bodies.all[index];
        body.state.velocity = velocity;
        if body.spec.kind != BodyKind::Fixed {
            self.bodies.disturbed.push(index);
        }
        if body.spec.kind != BodyKind::Kinematic {
            return;
        }
        if velocity == Velocity::ZERO {
            self.bodies.activity[index.slot()] = Activity::Stationary;
        } else if self.bodies.activity[index.slot()] != Activity::Kinematic {
            self.activate(index, Activity::Kinematic);
        }
    }

    /// Catches up with the islands that have woken.
    pub fn activate_woken_bodies(&mut self) {
        while let Some(body) = self.graph.islands.pop_woken() {
            self.activate(body, Activity::Awake);
        }
    }

    /// Gives the narrow phase the pairs of a body that begins to move.
    fn activate(&mut self, body: BodyIndex, activity: Activity) {
        self.bodies.activity[body.slot()] = activity;
        for &collider in &self.bodies.all[body].colliders {
            self.colliders[collider].pairs.iter().for_each(|&(id, _)| self.pairs.activate(id));
        }
    }

    /// Splits the islands that came apart, and puts to sleep those that have rested long enough.
    pub fn update_sleep(&mut self, dt: f32, allow_sleep: bool) {
        let at_rest = |body: BodyIndex| allow_sleep && self.bodies.is_resting[body.slot()];
        self.graph.islands.settle(dt, at_rest, &mut self.fell_asleep);
        self.fell_asleep.drain(..).for_each(|body| self.bodies.sleep(body));
    }

    pub fn put_to_sleep(&mut self, bodies: &[BodyIndex]) {
        self.graph.islands.put_to_sleep(bodies, &mut self.fell_asleep);
        self.fell_asleep.drain(..).for_each(|body| self.bodies.sleep(body));
    }

    pub fn insert_collider(&mut self, index: ColliderIndex, spec: &ColliderSpec) {
        let collider = Collider::insert(&mut self.colliders, index, spec.clone(), &mut self.bodies);
        self.proxies.refit(index, collider, &self.bodies.motions[spec.body.slot()].next);
    }

    /// The colliders become one subtree. The dynamic colliders near them look for the new pairs,
    /// as they are usually far fewer.
    pub fn insert_fixed_colliders(
        &mut self,
        indices: &[ColliderIndex],
        spec: &dyn Fn(usize) -> ColliderSpec,
    ) {
        let (trees, mut near) = (&mut self.proxies.trees, Vec::new());
        let bounds = trees.fixed.insert_all(indices.len(), |at, proxy| {
            indices.get(at + AHEAD).inspect(|&&later| self.colliders.prefetch(later));
            let collider =
                Collider::insert(&mut self.colliders, indices[at], spec(at), &mut self.bodies);
            (collider.fat_bounds, collider.proxy) =
                (proxies::resting_bounds(collider), Some(proxy));
            (collider.fat_bounds, indices[at])
        });
        bounds.inspect(|bounds| trees.movable.overlapping(bounds, |index| near.push(index)));
        near.into_iter().for_each(|it| self.proxies.buffer_move(it, &mut self.colliders[it]));
    }

    pub fn set_terrain(&mut self, index: ColliderIndex, shape: &Shape) {
        let collider = &mut self.colliders[index];
        collider.spec.shape = shape.clone();
        let body = &mut self.bodies.all[collider.spec.body];
        body.extent = body.extent.union(collider.measure(body.spec.mass.center));
        self.proxies.refit(index, collider, &self.bodies.motions[collider.spec.body.slot()].next);
        self.pairs.invalidate(collider);
        self.pairs.clear_triangle_caches(collider);
    }

    pub fn remove_collider(&mut self, index: ColliderIndex) {
        self.remove_pairs_of(index);
        let collider = self.colliders.remove(index);
        let siblings = &mut self.bodies.all[collider.spec.body].colliders;
        siblings.swap_remove(collider.place as usize);
        if let Some(&moved) = siblings.get(collider.place as usize) {
            self.colliders[moved].place = collider.place;
        }
        self.proxies.remove(&collider);
    }

    /// They are all the colliders of their bodies.
    pub fn remove_fixed_colliders(&mut self, indices: &[ColliderIndex]) {
        let mut proxies = Vec::with_capacity(indices.len());
        for (at, &index) in indices.iter().enumerate() {
            indices.get(at + AHEAD).inspect(|&&later| self.colliders.prefetch(later));
            self.remove_pairs_of(index);
            proxies.extend(self.colliders[index].proxy);
            self.bodies.all[self.colliders[index].spec.body].colliders.clear();
            self.colliders.discard(index);
        }
        self.proxies.trees.fixed.remove_all(&proxies);
    }

    #[inline]
    fn remove_pairs_of(&mut self, index: ColliderIndex) {
        while let Some(&(pair, _)) = self.colliders[index].pairs.last() {
            self.remove_pair(pair);
        }
        self.pairs.ended.retain(|pair| pair.first() != index && pair.second() != index);
    }

    /// Also ends the contacts that the joint forbids.
    pub fn insert_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        let filtered = self.joints.insert(index, spec, &mut self.bodies, &mut self.graph);
        let Some([one, other]) = filtered.map(|it| self.bodies.dynamic_first(it)) else { return };
        let colliders = self.bodies.all[one].colliders.iter();
        let ids = colliders.flat_map(|&it| &self.colliders[it].pairs).map(|&(id, _)| id);
        for id in Vec::from_iter(ids.filter(|&id| self.pairs.all[id].bodies.contains(&other))) {
            self.pairs.end_touch(id);
            self.remove_pair(id);
        }
    }

    /// Also has the broad phase look for the pairs that the joint forbade.
    pub fn remove_joint(&mut self, index: JointIndex) {
        if let Some(bodies) = self.joints.remove(index, &mut self.bodies, &mut self.graph) {
            for &collider in &self.bodies.all[self.bodies.dynamic_first(bodies)[0]].colliders {
                self.proxies.buffer_move(collider, &mut self.colliders[collider]);
            }
        }
    }

    /// Removes a contact pair without reporting the end of its touch.
    pub fn remove_pair(&mut self, id: PairId) {
        self.truncate_manifolds(id, 0);
        if let ContactPair { floor_part: Some(_), colliders: [_, convex], .. } = self.pairs.all[id]
        {
            self.pairs.invalidate(&self.colliders[convex]);
        }
        self.pairs.remove(id, &mut self.colliders);
    }

    /// Appends a manifold to a pair's list, and links it into the constraint graph.
    pub fn add_manifold(&mut self, id: PairId, manifold: ContactManifold) {
        let pair = &mut self.pairs.all[id];
        let bodies = pair.bodies.map(Some);
        let link =
            |new: ManifoldId| self.graph.link(EdgeKind::Contact, new.0, bodies, &self.bodies);
        self.manifolds.push(id, pair, manifold, link);
    }

    /// Removes all but the first `count` manifolds of a pair.
    pub fn truncate_manifolds(&mut self, id: PairId, count: usize) {
        let unlink = |link| self.graph.unlink(link, &self.bodies);
        self.manifolds.truncate(&mut self.pairs.all[id], count, unlink);
    }

    pub fn contact_points(&self, key: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
        let exists = [key.first(), key.second()].iter().all(|&it| self.colliders.get(it).is_some());
        if exists && let Some(id) = pairs::find(&self.colliders, key.second(), key.first()) {
            let pair = &self.pairs.all[id];
            let in_order = pair.colliders[0] == key.first();
            let orient = |point: ContactPoint| if in_order { point } else { point.flipped() };
            if let Some((part, manifold)) = pair.shared_manifold(&self.pairs, &self.manifolds) {
                return points.extend(part.select(manifold.points(origin)).map(orient));
            }
            let found = self.manifolds.of(pair).flat_map(|(_, node)| node.manifold.points(origin));
            points.extend(found.map(orient));
        }
    }
}
