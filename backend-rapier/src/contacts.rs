//! The points of a touching pair, and their forces.

use physics_core::contact::touches;
use physics_core::glam::Vec3;
use physics_core::{ContactPoint, Pair, Wrench};
use rapier3d::prelude::{
    ColliderHandle, ContactManifold, ContactPair, PhysicsWorld, RigidBodyHandle, TrackedContact,
};

use crate::RapierBackend;
use crate::colliders::ColliderRecord;
use crate::convert::ByHandle;
use crate::tuning::PREDICTION_DISTANCE;

pub(crate) type Point = TrackedContact<rapier3d::geometry::ContactData>;

impl RapierBackend {
    pub(crate) fn read_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        let [first, second] = [pair.first(), pair.second()].map(|side| self.collider_handles[side]);
        let Some(pair) = self.world.narrow_phase.contact_pair(first, second) else { return };
        let bodies = [pair.collider1, pair.collider2].map(|side| self.colliders[side].body);
        let dt = self.last_dt(bodies);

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
            let approach_speed = (one - other).dot(normal).max(0.0);
            // A body that slid has left the point on the other surface behind. That is where a
            // hit fell.
            let is_hit = approach_speed * dt > PREDICTION_DISTANCE;
            let position =
                match [pair.collider1, pair.collider2].map(|side| self.colliders[side].dynamic) {
                    [true, true] => surfaces[0].midpoint(surfaces[1]),
                    [dynamic, _] if is_hit => surfaces[usize::from(dynamic)],
                    [true, _] => surfaces[0] + normal * (0.5 * separation),
                    [false, _] => surfaces[1] - normal * (0.5 * separation),
                };
            let mut contact = ContactPoint::new(position, normal, separation);
            contact.force = impulse_on_second(manifold, point) / dt;
            contact.approach_speed = approach_speed;
            points.push(if pair.collider1 == first { contact } else { contact.flipped() });
        }
    }

    /// The pairs of a removed collider stay until the next step.
    pub(crate) fn is_live(&self, pair: &ContactPair) -> bool {
        [pair.collider1, pair.collider2].iter().all(|&side| self.world.colliders.contains(side))
    }

    /// The length of the last step in which either of two bodies was awake.
    pub(crate) fn last_dt(&self, bodies: [RigidBodyHandle; 2]) -> f32 {
        let [one, other] = bodies.map(|body| self.bodies[body].last_step);
        if one.0 > other.0 { one.1 } else { other.1 }
    }

    /// The mean load of all contacts on a body in its last step, about `center`.
    pub(crate) fn contact_load(&self, body: RigidBodyHandle, center: Vec3) -> Wrench {
        let mut total = Wrench::ZERO;
        for &collider in self.world.bodies[body].colliders() {
            let pairs = self.world.narrow_phase.contact_pairs_with(collider);
            for pair in pairs.filter(|pair| pair.has_any_active_contact() && self.is_live(pair)) {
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

#[inline]
pub(crate) fn solved_points(
    pair: &ContactPair,
) -> impl Iterator<Item = (&ContactManifold, &Point)> {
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
pub(crate) fn surfaces(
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
