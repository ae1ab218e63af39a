//! The points of a touching pair, and their forces.

use physics_core::contact::touches;
use physics_core::glam::{DVec3, Vec3};
use physics_core::{ContactPoint, Pair, Pose};
use rapier3d::prelude::{self as rapier, ColliderHandle, ContactManifold, ContactPair};

use crate::colliders::Collider;
use crate::convert::from_pose;
use crate::scene::Scene;
use crate::tuning::PREDICTION_DISTANCE;
use crate::workarounds::floors::Member;

pub type Point = rapier::TrackedContact<rapier::ContactData>;

/// One side of a contact pair.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub record: &'a Collider,
    pub pose: Pose,
    pub body: &'a rapier::RigidBody,
}

impl<'a> Side<'a> {
    pub fn new(record: &'a Collider, at: &rapier::Collider, all: &'a rapier::RigidBodySet) -> Self {
        Self { record, pose: from_pose(at.position()), body: &all[record.body] }
    }
}

pub fn read_points(scene: &Scene, pair: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
    let [first, second] = [pair.first(), pair.second()].map(|side| scene.collider_handles[side]);
    // Rapier searches the pairs of the side that it is given first, and a floor has very many.
    let key =
        |side: ColliderHandle| (!scene.colliders[side].dynamic, scene.colliders[side].touching);
    let [near, far] = if key(first) <= key(second) { [first, second] } else { [second, first] };
    let orient = |from, point: ContactPoint| if from == first { point } else { point.flipped() };
    if let Some(member @ Member { part, .. }) = scene.floors.get(near, far) {
        let whole = floor_points(scene, member, origin).into_iter().flatten();
        return points.extend(
            part.as_ref()
                .map(|it| it.select(whole))
                .into_iter()
                .flatten()
                .map(|it| orient(far, it)),
        );
    }
    let Some(pair) = scene.world.narrow_phase.contact_pair(near, far) else { return };
    let (start, by_joints) = (points.len(), scene.contact_joints.get([first, second]));
    let is_pushed_by_joints = by_joints.is_some_and(|it| it.normal_force > 0.0);
    for (manifold, point) in solved_points(pair) {
        let contact = read_point(scene, pair, (manifold, point), origin);
        if touches(true, contact.separation, point.data.impulse > 0.0 || is_pushed_by_joints) {
            points.push(orient(pair.collider1, contact));
        }
    }
    if let Some(by_joints) = by_joints {
        let each = by_joints.force_on(second) / (points.len() - start) as f32;
        points[start..].iter_mut().for_each(|point| point.force += each);
    }
}

/// All the points of the manifold that a `member` of a floor has a part in, from the floor to the collider.
fn floor_points(
    scene: &Scene,
    &Member { collider, owner, .. }: &Member,
    origin: DVec3,
) -> Option<impl Iterator<Item = ContactPoint>> {
    let pair = scene.world.narrow_phase.contact_pair(collider, owner);
    let pair = pair.filter(|pair| scene.is_live(pair))?;
    Some(all_points(pair).map(move |(manifold, point, impulse)| {
        let mut contact = read_point(scene, pair, (manifold, point), origin);
        if impulse == 0.0 {
            (contact.force, contact.approach_speed) = Default::default();
        }
        if pair.collider1 == owner { contact } else { contact.flipped() }
    }))
}

/// From the first collider of `pair` to the second.
fn read_point(
    scene: &Scene,
    pair: &ContactPair,
    (manifold, point): (&ContactManifold, &Point),
    origin: DVec3,
) -> ContactPoint {
    let colliders = [pair.collider1, pair.collider2].map(|side| &scene.colliders[side]);
    let bodies = colliders.map(|collider| collider.body);
    let dt = scene.last_dt(bodies);
    let (normal, surfaces) = (manifold.data.normal, witness_points(scene, pair, manifold, point));
    let separation = (surfaces[1] - surfaces[0]).dot(normal);
    let arms = [point.data.solver_dp1, point.data.solver_dp2];
    let [one, other] = [0, 1].map(|it| scene.bodies[bodies[it]].previous_velocity.at(arms[it]));
    let approach_speed = (one - other).dot(normal).max(0.0);
    // A body may have slid on since an impact, so that is located on the other surface.
    let is_impact = approach_speed * dt > PREDICTION_DISTANCE;
    let position = match colliders.map(|collider| collider.dynamic) {
        [true, true] => surfaces[0].midpoint(surfaces[1]),
        [dynamic, _] if is_impact => surfaces[usize::from(dynamic)],
        [true, _] => surfaces[0] + normal * (0.5 * separation),
        [false, _] => surfaces[1] - normal * (0.5 * separation),
    };
    let position = (scene.origin - origin + position.as_dvec3()).as_vec3();
    let mut contact = ContactPoint::new(position, normal, separation);
    contact.force = impulse_on_second(manifold, point) / dt;
    contact.approach_speed = approach_speed;
    contact
}

/// The points of a pair with one manifold, in order, each with its impulse in the last step.
pub fn all_points(pair: &ContactPair) -> impl Iterator<Item = (&ContactManifold, &Point, f32)> {
    pair.solver_manifolds().iter().take(1).flat_map(|manifold| {
        manifold.points.iter().map(move |point| {
            let is_solved = points_of(manifold).any(|solved| std::ptr::eq(solved, point));
            (manifold, point, if is_solved { point.data.impulse } else { 0.0 })
        })
    })
}

/// The points that the solver saw. The others keep impulses from earlier steps.
#[inline]
pub fn solved_points(pair: &ContactPair) -> impl Iterator<Item = (&ContactManifold, &Point)> {
    let manifolds = pair.solver_manifolds().iter();
    manifolds.flat_map(|manifold| points_of(manifold).map(move |point| (manifold, point)))
}

#[inline]
fn points_of(manifold: &ContactManifold) -> impl Iterator<Item = &Point> {
    let contacts = manifold.data.solver_contacts.iter();
    contacts.map(|contact| &manifold.points[contact.contact_indices()[0] as usize])
}

/// Where a point lies on each surface after the step. Rapier's own distances are older. A rounded
/// surface turns under its point, so that is found from the shape's inner point or segment.
pub fn witness_points(
    scene: &Scene,
    pair: &ContactPair,
    manifold: &ContactManifold,
    point: &Point,
) -> [Vec3; 2] {
    let witness = |collider: ColliderHandle, point: Vec3, local_normal: Vec3, normal: Vec3| {
        let (radius, _) = scene.colliders[collider].radii();
        scene.world.colliders[collider].position() * (point - local_normal * radius)
            + normal * radius
    };
    [
        witness(pair.collider1, point.local_p1, manifold.local_n1, manifold.data.normal),
        witness(pair.collider2, point.local_p2, manifold.local_n2, -manifold.data.normal),
    ]
}

/// Rapier sums the normal impulses over the step, but keeps only the last substep's friction, as it
/// acted on the first collider. So friction is taken to have kept its ratio to the normal impulse.
pub fn impulse_on_second(manifold: &ContactManifold, point: &Point) -> Vec3 {
    let last: f32 = points_of(manifold).map(|point| point.data.warmstart_impulse).sum();
    let friction = if last > 0.0 { point.data.warmstart_tangent_world / last } else { Vec3::ZERO };
    (manifold.data.normal - friction.clamp_length_max(manifold.data.friction)) * point.data.impulse
}
