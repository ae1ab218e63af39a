//! Which pairs touch, and with what forces.
//!
//! Rapier's own events begin across a gap, before any impulse, and end late. So the contract's
//! rule is applied to its contacts after each step.

use physics_core::collide::collide;
use physics_core::contact::touches;
use physics_core::glam::Vec3;
use physics_core::{ContactPoint, Pair, Report, Wrench};
use rapier3d::prelude::{
    ColliderHandle, ContactManifold, ContactPair, PhysicsWorld, RigidBodyHandle, TrackedContact,
};

use smallvec::SmallVec;

use crate::RapierBackend;
use crate::colliders::ColliderRecord;
use crate::convert::ByHandle;

type Point = TrackedContact<rapier3d::geometry::ContactData>;

/// What a dynamic collider touches. Each pair is kept by one side: the first that is dynamic.
#[derive(Default)]
pub(crate) struct Touches {
    /// In the order of the handles.
    kept: SmallVec<[Touch; 4]>,
    /// How many pairs, kept by either side, the present step has found so far.
    found: u32,
    /// How many the last step found.
    count: u32,
}

#[derive(Clone, Copy)]
struct Touch {
    other: ColliderHandle,
    /// The last step in which Rapier's contacts showed it, modulo 2³².
    seen: u32,
}

impl Touches {
    pub fn count(&self) -> u32 {
        self.count
    }

    fn search(&self, other: ColliderHandle) -> Result<usize, usize> {
        self.kept
            .binary_search_by_key(&other.into_raw_parts(), |touch| touch.other.into_raw_parts())
    }
}

impl RapierBackend {
    pub(crate) fn report_beginnings(&mut self, report: &mut Report) {
        let (world, records, now) = (&self.world, &mut self.colliders, self.step_number as u32);
        // Reading all pairs in the order of memory is quicker, as long as most are awake.
        if 2 * world.islands.num_active_bodies() >= world.bodies.len() {
            for pair in world.narrow_phase.contact_pairs() {
                note_touch(world, records, pair, now, report);
            }
            return;
        }
        for collider in awake_colliders(world) {
            for pair in world.narrow_phase.contact_pairs_with(collider) {
                if keeper_first(records, pair)[0] == collider {
                    note_touch(world, records, pair, now, report);
                }
            }
        }
    }

    pub(crate) fn report_ends(&mut self, report: &mut Report) {
        let now = self.step_number as u32;
        for collider in awake_colliders(&self.world) {
            let own = &mut self.colliders[collider].touches;
            own.count = std::mem::take(&mut own.found);
            if own.kept.iter().all(|touch| touch.seen == now) {
                continue;
            }
            let mut kept = std::mem::take(&mut own.kept);
            kept.retain(|&mut Touch { other, seen }| {
                if seen == now || !self.world.colliders.contains(other) {
                    return seen == now;
                }
                let lingers = self.lingers([collider, other]);
                let pair = Pair::new(self.colliders[collider].index, self.colliders[other].index);
                report.note(pair, true, lingers);
                lingers
            });
            self.colliders[collider].touches.kept = kept;
        }
    }

    /// Whether a pair still touches although Rapier's contacts do not show it. It drops those of
    /// a fast body as soon as there is any gap, and those that it reuses grow stale.
    fn lingers(&self, pair: [ColliderHandle; 2]) -> bool {
        let [first, second] = pair.map(|handle| self.placed(handle));
        let [one, other] = pair.map(|handle| self.colliders[handle].body);
        let mut joints = self.world.impulse_joints.joints_between(one, other);
        touches(true, collide(&first, &second, 0.0).gap, false)
            && joints.all(|(_, joint)| joint.data.contacts_enabled)
    }

    pub(crate) fn read_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        let [first, second] = [pair.first(), pair.second()].map(|side| self.collider_handles[side]);
        let Some(pair) = self.world.narrow_phase.contact_pair(first, second) else { return };
        let bodies = [pair.collider1, pair.collider2].map(|side| self.colliders[side].body);
        let [one, other] = bodies.map(|body| self.bodies[body].last_step);
        let (_, dt) = if one.0 > other.0 { one } else { other };

        for (manifold, point) in solved_points(pair) {
            let normal = manifold.data.normal;
            let surfaces = surfaces(&self.world, &self.colliders, pair, manifold, point);
            let separation = (surfaces[1] - surfaces[0]).dot(normal);
            if !touches(true, separation, point.data.impulse > 0.0) {
                continue;
            }
            let arms = [point.data.solver_dp1, point.data.solver_dp2];
            let [one, other] =
                [0, 1].map(|side| self.bodies[bodies[side]].earlier_velocity.at(arms[side]));
            // A body that slid has left the point on the other surface behind.
            let position =
                match [pair.collider1, pair.collider2].map(|side| self.colliders[side].dynamic) {
                    [true, false] => surfaces[0] + normal * (0.5 * separation),
                    [false, true] => surfaces[1] - normal * (0.5 * separation),
                    _ => surfaces[0].midpoint(surfaces[1]),
                };
            let mut contact = ContactPoint::new(position, normal, separation);
            contact.force = impulse_on_second(manifold, point) / dt;
            contact.approach_speed = (one - other).dot(normal).max(0.0);
            points.push(if pair.collider1 == first { contact } else { contact.flipped() });
        }
    }

    /// The mean load of all contacts on a body in its last step, about `center`.
    pub(crate) fn contact_load(&self, body: RigidBodyHandle, center: Vec3) -> Wrench {
        let mut total = Wrench::ZERO;
        for &collider in self.world.bodies[body].colliders() {
            let pairs = self.world.narrow_phase.contact_pairs_with(collider);
            for pair in pairs.filter(|pair| pair.has_any_active_contact()) {
                let (side, sign) = if pair.collider2 == collider { (1, 1.0) } else { (0, -1.0) };
                for (manifold, point) in solved_points(pair) {
                    let at = surfaces(&self.world, &self.colliders, pair, manifold, point)[side];
                    let force = impulse_on_second(manifold, point) * sign;
                    total = total + Wrench { force, ..Wrench::ZERO }.at(at - center);
                }
            }
        }
        total * (1.0 / self.bodies[body].last_step.1)
    }
}

fn awake_colliders(world: &PhysicsWorld) -> impl Iterator<Item = ColliderHandle> {
    let bodies = world.islands.active_bodies().map(|body| &world.bodies[body]);
    bodies.filter(|body| body.is_dynamic()).flat_map(|body| body.colliders()).copied()
}

#[inline]
fn keeper_first(records: &ByHandle<ColliderRecord>, pair: &ContactPair) -> [ColliderHandle; 2] {
    if records[pair.collider1].dynamic {
        [pair.collider1, pair.collider2]
    } else {
        [pair.collider2, pair.collider1]
    }
}

/// Marks `pair` as seen if it touches, and reports it if it did not before.
#[inline]
fn note_touch(
    world: &PhysicsWorld,
    records: &mut ByHandle<ColliderRecord>,
    pair: &ContactPair,
    now: u32,
    report: &mut Report,
) {
    if !pair.has_any_active_contact() {
        return;
    }
    let [keeper, other] = keeper_first(records, pair);
    let place = records[keeper].touches.search(other);
    let near = |(manifold, point): (&ContactManifold, &Point)| {
        let [first, second] = surfaces(world, records, pair, manifold, point);
        touches(place.is_ok(), (second - first).dot(manifold.data.normal), false)
    };
    if !(solved_points(pair).any(|(_, point)| point.data.impulse > 0.0)
        || solved_points(pair).any(near))
    {
        return;
    }
    match place {
        Ok(place) => records[keeper].touches.kept[place].seen = now,
        Err(place) => {
            records[keeper].touches.kept.insert(place, Touch { other, seen: now });
            report.began.push(Pair::new(records[keeper].index, records[other].index));
        }
    }
    for side in [keeper, other] {
        let found = &mut records[side].touches.found;
        *found = found.saturating_add(1);
    }
}

#[inline]
fn solved_points(pair: &ContactPair) -> impl Iterator<Item = (&ContactManifold, &Point)> {
    let manifolds = pair.solver_manifolds().iter();
    manifolds.flat_map(|manifold| points_of(manifold).map(move |point| (manifold, point)))
}

/// The points that the solver saw. The others keep impulses from earlier steps.
#[inline]
fn points_of(manifold: &ContactManifold) -> impl Iterator<Item = &Point> {
    let contacts = manifold.data.solver_contacts.iter();
    contacts.map(|contact| &manifold.points[contact.contact_indices()[0] as usize])
}

/// Where a point lies on each surface after the step. Rapier's own distances date from before it,
/// or from longer ago. A round surface turns under its point, so that is found from the core.
fn surfaces(
    world: &PhysicsWorld,
    records: &ByHandle<ColliderRecord>,
    pair: &ContactPair,
    manifold: &ContactManifold,
    point: &Point,
) -> [Vec3; 2] {
    let surface = |collider: ColliderHandle, point: Vec3, local_normal: Vec3, normal: Vec3| {
        let radius = records[collider].radius();
        world.colliders[collider].position() * (point - local_normal * radius) + normal * radius
    };
    [
        surface(pair.collider1, point.local_p1, manifold.local_n1, manifold.data.normal),
        surface(pair.collider2, point.local_p2, manifold.local_n2, -manifold.data.normal),
    ]
}

/// Rapier sums the normal impulses over the step, but of friction keeps only what acted on the
/// first collider in the last substep. So friction is taken to have kept its ratio to the load.
fn impulse_on_second(manifold: &ContactManifold, point: &Point) -> Vec3 {
    let last_load: f32 = points_of(manifold).map(|point| point.data.warmstart_impulse).sum();
    let friction =
        if last_load > 0.0 { point.data.warmstart_tangent_world / last_load } else { Vec3::ZERO };
    (manifold.data.normal - friction.clamp_length_max(manifold.data.friction)) * point.data.impulse
}
