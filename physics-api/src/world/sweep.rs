//! Where colliders will meet if they move in straight lines.

use glam::{DVec3, Vec3};
use physics_core::{ColliderIndex, Pair, query};

use super::{BodyRecord, Region, Store};
use crate::BodyId;
use crate::types::Handle;

/// How one collider will hit another.
pub(super) struct Forecast {
    /// From now, in s.
    pub time: f32,
    /// Where each of the two now has the point that will touch.
    pub points: [DVec3; 2],
    /// Out of the one that is hit.
    pub normal: Vec3,
}

/// What a collider passes through in one step at `velocity`.
pub(super) fn path(store: &Store, collider: ColliderIndex, velocity: Vec3) -> Region {
    store.region_of(collider).swept(velocity * store.dt)
}

/// How the second collider will hit the first within one step at this relative `velocity`, if it will.
pub(super) fn forecast(
    store: &Store,
    sides: [ColliderIndex; 2],
    velocity: Vec3,
) -> Option<Forecast> {
    forecast_from(store, sides, Vec3::ZERO, velocity)
}

/// The same for a second collider that starts at this `offset` from where it is.
pub(super) fn forecast_from(
    store: &Store,
    sides: [ColliderIndex; 2],
    offset: Vec3,
    velocity: Vec3,
) -> Option<Forecast> {
    let (pair, colliders) = (Pair::new(sides[0], sides[1]), sides.map(|it| &store.colliders[it]));
    let are_solid = colliders.iter().all(|collider| !collider.def.sensor);
    (are_solid && store.may_meet(pair) && !store.joint_forbids(store.bodies_of(pair)))
        .then_some(())?;
    let here = store.pose_of(colliders[1]).position;
    let origin = here + offset.as_dvec3();
    let (direction, speed) = Some(velocity.normalize_and_length()).filter(|it| it.1 > 0.0)?;
    let (target, moving) = (store.placed(colliders[0], origin), store.placed(colliders[1], here));
    let hit = query::cast_shape(&moving, direction, speed * store.dt, &target)?;
    let points = [hit.point, hit.point - direction * hit.distance].map(|it| origin + it.as_dvec3());
    Some(Forecast { time: hit.distance / speed, points, normal: hit.normal })
}

/// Whether anything but its `rider` may stop `body` from keeping this `velocity` for one step. A dynamic
/// body may itself be stopped, and so counts as still.
pub fn may_be_stopped(store: &Store, body: &BodyRecord, velocity: Vec3, rider: BodyId) -> bool {
    body.colliders.iter().map(|id| id.dense()).any(|own| {
        store.any_in(path(store, own, velocity), |other| {
            let obstacle = store.body_of(other);
            let away =
                if obstacle.is_dynamic() { Vec3::ZERO } else { obstacle.state.velocity.linear };
            obstacle.id != rider && forecast(store, [other, own], velocity - away).is_some()
        })
    })
}
