//! Which pairs touch.
//!
//! Rapier's own events begin across a gap, before any impulse, and end late. So the contract's
//! rule is applied to its contacts after each step.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use physics_core::collide::collide;
use physics_core::contact::touches;
use physics_core::{Pair, Report};
use rapier3d::prelude::{ColliderHandle, ContactManifold, ContactPair, PhysicsWorld};
use smallvec::SmallVec;

use crate::RapierBackend;
use crate::contacts::{Point, solved_points, surfaces};
use crate::one_way::Passage;
use crate::tuning::{HEAP_CONTACTS, SCAN_RUN};

/// What a dynamic collider touches. Each pair is kept by one side: the first that is dynamic.
#[derive(Clone, Default)]
pub(crate) struct Touches {
    /// In the order of the handles.
    kept: SmallVec<[Touch; 4]>,
    /// Of the pairs kept by either side.
    count: u32,
}

struct Touch {
    other: ColliderHandle,
    /// The last step in which Rapier's contacts showed it, modulo 2³².
    seen: AtomicU32,
}

impl Clone for Touch {
    fn clone(&self) -> Self {
        Self { seen: self.seen.load(Relaxed).into(), ..*self }
    }
}

/// The collider that keeps a pair, and the other.
type Sides = [ColliderHandle; 2];

impl Touches {
    pub fn count(&self) -> u32 {
        self.count
    }

    #[inline]
    fn search(&self, other: ColliderHandle) -> Result<usize, usize> {
        self.kept
            .binary_search_by_key(&other.into_raw_parts(), |touch| touch.other.into_raw_parts())
    }
}

impl RapierBackend {
    pub(crate) fn report_touches(&mut self, report: &mut Report) {
        let most_are_awake = 2 * self.world.islands.num_active_bodies() >= self.world.bodies.len();
        let [began, unseen] = if most_are_awake { self.scan_all() } else { self.scan_awake() };
        began.into_iter().for_each(|sides| self.begin_touch(sides, report));
        unseen.into_iter().for_each(|sides| self.doubt_touch(sides, report));
    }

    /// Reads all pairs in the order of memory. Returns those that begin and those gone unseen.
    fn scan_all(&self) -> [Vec<Sides>; 2] {
        let edges = self.world.narrow_phase.contact_graph().raw_graph().raw_edges();
        let began = self
            .threads
            .gather(edges, SCAN_RUN, |run| self.beginnings(run.iter().map(|edge| &edge.weight)));
        let keepers = self.touches.iter().filter(|(_, touches)| self.lost_sight(touches));
        [began, keepers.flat_map(|(place, _)| self.unseen(self.handle_at(place))).collect()]
    }

    /// The same for the pairs of awake bodies alone.
    fn scan_awake(&self) -> [Vec<Sides>; 2] {
        let began = self.beginnings(awake_colliders(&self.world).flat_map(|own| {
            let pairs = self.world.narrow_phase.contact_pairs_with(own);
            pairs.filter(move |pair| self.sides_of(pair)[0] == own)
        }));
        [began, awake_colliders(&self.world).flat_map(|keeper| self.unseen(keeper)).collect()]
    }

    /// Forgets the pairs that a collider keeps. Those that others keep go when they are missed.
    pub(crate) fn forget_touches(&mut self, collider: ColliderHandle) {
        while let Some(touch) = self.touches[collider].kept.pop() {
            self.count_touch([collider, touch.other], -1);
        }
        let Touches { count, .. } = self.touches.remove(collider);
        self.bodies[self.colliders[collider].body].heaped -= u32::from(count >= HEAP_CONTACTS);
    }

    /// Marks the `pairs` that go on touching as seen, and returns those that begin to.
    fn beginnings<'a>(&self, pairs: impl Iterator<Item = &'a ContactPair>) -> Vec<Sides> {
        // The time goes on waiting for memory. Short loops let the processor wait for many
        // pairs at once.
        let mut active = SmallVec::<[_; SCAN_RUN]>::new();
        active.extend(pairs.filter(|pair| pair.has_any_active_contact()).map(|pair| (pair, 0.0)));
        for (pair, impulse) in &mut active {
            *impulse = solved_points(pair).next().map_or(0.0, |(_, point)| point.data.impulse);
        }
        let begins = |&(pair, impulse): &(&ContactPair, f32)| {
            let [keeper, other] = self.sides_of(pair);
            let own = &self.touches[keeper];
            let touch = own.search(other).ok().map(|place| &own.kept[place]);
            if impulse <= 0.0 && !self.is_shown(pair, touch.is_some()) {
                return None;
            }
            let Some(touch) = touch else { return Some([keeper, other]) };
            touch.seen.store(self.step_number as u32, Relaxed);
            None
        };
        active.iter().filter_map(begins).collect()
    }

    fn is_shown(&self, pair: &ContactPair, touched: bool) -> bool {
        let near = |(manifold, point): (&ContactManifold, &Point)| {
            let [first, second] = surfaces(&self.world, &self.colliders, pair, manifold, point);
            touches(touched, (second - first).dot(manifold.data.normal), false)
        };
        solved_points(pair).any(|(_, point)| point.data.impulse > 0.0)
            || solved_points(pair).any(near)
    }

    #[inline]
    fn sides_of(&self, pair: &ContactPair) -> Sides {
        if self.touches.get(pair.collider1).is_some() {
            [pair.collider1, pair.collider2]
        } else {
            [pair.collider2, pair.collider1]
        }
    }

    #[inline]
    fn lost_sight(&self, touches: &Touches) -> bool {
        touches.kept.iter().any(|touch| touch.seen.load(Relaxed) != self.step_number as u32)
    }

    fn unseen(&self, keeper: ColliderHandle) -> impl Iterator<Item = Sides> {
        let kept = self.touches[keeper].kept.iter();
        let unseen = kept.filter(|touch| touch.seen.load(Relaxed) != self.step_number as u32);
        unseen.map(move |touch| [keeper, touch.other])
    }

    fn begin_touch(&mut self, sides @ [keeper, other]: Sides, report: &mut Report) {
        let own = &mut self.touches[keeper];
        let (Ok(place) | Err(place)) = own.search(other);
        own.kept.insert(place, Touch { other, seen: AtomicU32::new(self.step_number as u32) });
        self.count_touch(sides, 1);
        report.began.push(Pair::new(self.colliders[keeper].index, self.colliders[other].index));
    }

    /// Ends a pair that Rapier's contacts no longer show, unless it lingers.
    fn doubt_touch(&mut self, sides @ [keeper, other]: Sides, report: &mut Report) {
        if self.world.colliders.contains(other) {
            if self.lingers(sides) {
                return;
            }
            report.ended.push(Pair::new(self.colliders[keeper].index, self.colliders[other].index));
        }
        self.touches[keeper].kept.retain(|touch| touch.other != other);
        self.count_touch(sides, -1);
    }

    /// Whether a pair still touches although Rapier's contacts do not show it. It drops those of
    /// a fast body as soon as there is any gap, and those that it reuses grow stale.
    fn lingers(&self, sides: Sides) -> bool {
        let [first, second] = sides.map(|handle| self.placed(handle));
        touches(true, collide(&first, &second, 0.0).gap, false) && self.may_touch(sides)
    }

    /// Whether neither a joint nor a one-way collider keeps a pair from touching.
    pub(crate) fn may_touch(&self, sides: Sides) -> bool {
        let [one, other] = sides.map(|handle| self.colliders[handle].body);
        let mut joints = self.world.impulse_joints.joints_between(one, other);
        self.passages.get(sides) != Passage::Passing
            && joints.all(|(_, joint)| joint.data.contacts_enabled)
    }

    fn count_touch(&mut self, sides: Sides, change: i32) {
        for side in sides {
            if self.world.colliders.contains(side) && self.colliders[side].dynamic {
                let count = &mut self.touches[side].count;
                let heaped = &mut self.bodies[self.colliders[side].body].heaped;
                *heaped -= u32::from(*count >= HEAP_CONTACTS);
                *count = count.wrapping_add_signed(change);
                *heaped += u32::from(*count >= HEAP_CONTACTS);
            }
        }
    }
}

fn awake_colliders(world: &PhysicsWorld) -> impl Iterator<Item = ColliderHandle> {
    let bodies = world.islands.active_bodies().map(|body| &world.bodies[body]);
    bodies.filter(|body| body.is_dynamic()).flat_map(|body| body.colliders()).copied()
}
