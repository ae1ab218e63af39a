//! Which pairs begin and cease to touch.
//!
//! - **Rapier** begins its events at the speculative distance, before any impulse, and ends them late.
//! - **The contract** has a pair touch when it overlaps or pushes.
//! - **The adapter** applies that rule to Rapier's manifolds after each step.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use educe::Educe;
use physics_core::collide::collide;
use physics_core::contact::touches;
use physics_core::{ColliderIndex, DenseIndex, Pair, Report};
use rapier3d::prelude::{ColliderHandle, ContactManifold, ContactPair};
use smallvec::SmallVec;

use super::floors::Member;
use super::threads::Threads;
use crate::colliders::Collider;
use crate::contacts::{Point, all_points, solved_points, witness_points};
use crate::convert::ArenaIndex;
use crate::scene::Scene;
use crate::tuning::SCAN_CHUNK;

/// The touching pairs. The first dynamic collider of each owns it, in a list sorted by handle.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactEvents(Vec<Option<Touches>>);

/// Scans write to these through `&self`, which a snapshot of [`Slots`](physics_core::Slots) would miss.
type Touches = SmallVec<[Touch; 4]>;

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Touch {
    other: ColliderHandle,
    is_dynamic: bool,
    /// The last step in which Rapier's manifolds confirmed it, modulo 2³².
    confirmed: AtomicU32,
}

impl Clone for Touch {
    fn clone(&self) -> Self {
        Self { confirmed: self.confirmed.load(Relaxed).into(), ..*self }
    }
}

/// The collider that owns a pair, and the other.
type Sides = [ColliderHandle; 2];

impl ContactEvents {
    pub fn insert(&mut self, scene: &Scene, collider: ColliderHandle) {
        if scene.colliders[collider].dynamic {
            self.0.resize(self.0.len().max(slot(collider) + 1), None);
            self.0[slot(collider)] = Some(Touches::new());
        }
    }

    /// Forgets the pairs that a collider owns. Those that others own go when they are unconfirmed.
    pub fn remove(&mut self, scene: &mut Scene, index: ColliderIndex) {
        let own = scene.collider_handles[index];
        if let Some(touches) = self.0.get_mut(slot(own)).and_then(Option::take) {
            touches.iter().for_each(|touch| count(scene, own, touch, -1));
            let record = &scene.colliders[own];
            scene.bodies[record.body].piled_colliders -= u32::from(record.is_piled());
        }
    }

    pub fn report(&mut self, scene: &mut Scene, threads: &Threads, report: &mut Report) {
        let most_are_awake =
            2 * scene.world.islands.num_active_bodies() >= scene.world.bodies.len();
        let began_on_floors = self.confirm_floors(scene);
        let [began, unconfirmed] =
            if most_are_awake { self.scan_all(scene, threads) } else { self.scan_awake(scene) };
        for [owner, other] in began_on_floors.into_iter().chain(began) {
            let (Ok(at) | Err(at)) = search(self.of(owner), other);
            let confirmed = (scene.step_number as u32).into();
            let touch = Touch { other, is_dynamic: scene.colliders[other].dynamic, confirmed };
            count(scene, owner, &touch, 1);
            self.of_mut(owner).insert(at, touch);
            report
                .began
                .push(Pair::new(scene.colliders[owner].index, scene.colliders[other].index));
        }
        for sides @ [owner, other] in unconfirmed {
            if scene.world.colliders.contains(other) {
                // Rapier drops a fast body's manifolds at any separation, and reused ones grow stale.
                let separation =
                    collide(&scene.placed(owner), &scene.placed(other), 0.0).separation;
                let is_crushed =
                    Collider::is_crushed(sides.map(|it| &scene.colliders[it]), || separation);
                if touches(true, separation, false) && scene.may_collide(sides) && !is_crushed {
                    continue;
                }
                let [owner, other] = sides.map(|side| scene.colliders[side].index);
                report.ended.push(Pair::new(owner, other));
            }
            if let Ok(at) = search(self.of(owner), other) {
                count(scene, owner, &self.of_mut(owner).remove(at), -1);
            }
        }
    }

    /// Reads all pairs in memory order. Returns those that begin, and those left unconfirmed.
    fn scan_all(&self, scene: &Scene, threads: &Threads) -> [Vec<Sides>; 2] {
        let edges = scene.world.narrow_phase.contact_graph().raw_graph().raw_edges();
        let began = threads.flat_map_chunks(edges, SCAN_CHUNK, |chunk| {
            self.confirm(scene, chunk.iter().map(|edge| &edge.weight))
        });
        let unconfirmed = self.0.iter().enumerate().flat_map(|(at, touches)| {
            let owner =
                move || scene.collider_handles[scene.colliders[ArenaIndex::from_slot(at)].index];
            unconfirmed(scene, touches.as_deref().unwrap_or_default())
                .map(move |other| [owner(), other])
        });
        [began, unconfirmed.collect()]
    }

    /// The same for the pairs of awake bodies alone.
    fn scan_awake(&self, scene: &Scene) -> [Vec<Sides>; 2] {
        let awake = || {
            let bodies = scene.world.islands.active_bodies().map(|body| &scene.world.bodies[body]);
            bodies.filter(|body| body.is_dynamic()).flat_map(|body| body.colliders()).copied()
        };
        let pairs = awake().flat_map(|own| {
            let pairs = scene.world.narrow_phase.contact_pairs_with(own);
            pairs.filter(move |pair| self.sides_of(pair)[0] == own)
        });
        let began = self.confirm(scene, pairs);
        let of_owner = |own| unconfirmed(scene, self.of(own)).map(move |other| [own, other]);
        [began, awake().flat_map(of_owner).collect()]
    }

    /// Confirms the `pairs` that go on touching, and returns those that begin to.
    fn confirm<'a>(
        &self,
        scene: &Scene,
        pairs: impl Iterator<Item = &'a ContactPair>,
    ) -> Vec<Sides> {
        // Cache misses take the time. Short loops let the processor wait for many pairs at once.
        let mut active = SmallVec::<[_; SCAN_CHUNK]>::new();
        active.extend(pairs.filter(|pair| pair.has_any_active_contact()).map(|pair| (pair, 0.0)));
        for (pair, impulse) in &mut active {
            *impulse = solved_points(pair).next().map_or(0.0, |(_, point)| point.data.impulse);
        }
        let begins = |&(pair, impulse): &(&ContactPair, f32)| {
            let sides @ [owner, other] = self.sides_of(pair);
            let touches = |touched| impulse > 0.0 || is_touching(scene, pair, touched);
            (scene.floors.get(owner, other).is_none() && self.begins(scene, sides, touches))
                .then_some(sides)
        };
        active.iter().filter_map(begins).collect()
    }

    /// The same for the pairs that share a manifold on a [floor](super::floors).
    fn confirm_floors(&self, scene: &Scene) -> Vec<Sides> {
        let begins = |&Member { collider, piece, owner, part }: &Member| {
            let (part, pair) = (part?, scene.world.narrow_phase.contact_pair(collider, owner)?);
            let separations = solved_points(pair).map(|it| separation(scene, pair, it));
            let least = separations.reduce(f32::min)?;
            let loads = all_points(pair).map(|(_, _, impulse)| impulse);
            let touches = |touched| part.touches(touched, least, loads);
            self.begins(scene, [collider, piece], touches).then_some([collider, piece])
        };
        scene.floors.members().iter().filter_map(begins).collect()
    }

    /// Whether a pair begins to touch. It `touches` or not, given whether it did. If it goes on
    /// touching, it is confirmed.
    #[inline]
    fn begins(
        &self,
        scene: &Scene,
        [owner, other]: Sides,
        touches: impl FnOnce(bool) -> bool,
    ) -> bool {
        let touch = search(self.of(owner), other).ok().map(|at| &self.of(owner)[at]);
        if !touches(touch.is_some()) {
            return false;
        }
        touch.inspect(|touch| touch.confirmed.store(scene.step_number as u32, Relaxed)).is_none()
    }

    #[inline]
    fn sides_of(&self, pair: &ContactPair) -> Sides {
        let (first, second) = (pair.collider1, pair.collider2);
        if let Some(Some(_)) = self.0.get(slot(first)) { [first, second] } else { [second, first] }
    }

    #[inline]
    fn of(&self, owner: ColliderHandle) -> &[Touch] {
        self.0[slot(owner)].as_ref().expect("an owner is dynamic")
    }

    fn of_mut(&mut self, owner: ColliderHandle) -> &mut Touches {
        self.0[slot(owner)].as_mut().expect("an owner is dynamic")
    }
}

#[inline]
fn slot(collider: ColliderHandle) -> usize {
    ArenaIndex::from(collider).slot()
}

#[inline]
fn search(touches: &[Touch], other: ColliderHandle) -> Result<usize, usize> {
    touches.binary_search_by_key(&other.into_raw_parts(), |touch| touch.other.into_raw_parts())
}

#[inline]
fn unconfirmed(scene: &Scene, touches: &[Touch]) -> impl Iterator<Item = ColliderHandle> {
    let stale = touches.iter().filter(|it| it.confirmed.load(Relaxed) != scene.step_number as u32);
    stale.map(|touch| touch.other)
}

fn is_touching(scene: &Scene, pair: &ContactPair, touched: bool) -> bool {
    let is_near = |point| touches(touched, separation(scene, pair, point), false);
    solved_points(pair).any(|(_, point)| point.data.impulse > 0.0)
        || solved_points(pair).any(is_near)
        || scene
            .contact_joints
            .get([pair.collider1, pair.collider2])
            .is_some_and(|it| it.normal_force > 0.0)
}

fn separation(
    scene: &Scene,
    pair: &ContactPair,
    (manifold, point): (&ContactManifold, &Point),
) -> f32 {
    let [first, second] = witness_points(scene, pair, manifold, point);
    (second - first).dot(manifold.data.normal)
}

/// Adds `change` to how many colliders each side touches.
fn count(scene: &mut Scene, owner: ColliderHandle, touch: &Touch, change: i32) {
    for side in [owner, touch.other] {
        if scene.world.colliders.contains(side) && scene.colliders[side].dynamic {
            let record = &mut scene.colliders[side];
            scene.bodies[record.body].has_new_contact |= change > 0;
            let piled = &mut scene.bodies[record.body].piled_colliders;
            *piled -= u32::from(record.is_piled());
            record.touching = record.touching.wrapping_add_signed(change);
            record.touching_dynamic =
                record.touching_dynamic.wrapping_add_signed(change * i32::from(touch.is_dynamic));
            *piled += u32::from(record.is_piled());
        }
    }
}
