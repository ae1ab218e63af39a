//! Continuous collision detection (CCD) for sensors: fast bodies that pass through one within a step.

use educe::Educe;
use glam::DVec3;
use physics_core::fallback::ccd::{BodySweep, SweptShape};
use physics_core::{
    Aabb, BodyIndex, ColliderIndex, DPose, Pair, Pose, Report, Tree, Velocity, math,
};

use crate::types::Handle;
use crate::world::pair_map::PairMap;
use crate::world::{Kinematics, Store};

#[derive(Default, Educe)]
#[educe(Clone)]
pub(super) struct Crossings {
    /// The poses of the moving bodies before the step, sorted by body.
    start_poses: Vec<(BodyIndex, DPose)>,
    /// The fast colliders, with the bounds of their paths.
    fast: Vec<(ColliderIndex, Aabb)>,
}

impl Crossings {
    pub fn note_start_poses(&mut self, store: &Store, kinematics: &Kinematics, report: &Report) {
        // A body whose target is too far to drive to has no velocity. It jumps, and crosses nothing.
        let has_velocity = |&body: &BodyIndex| store.bodies[body].state.velocity != Velocity::ZERO;
        let driven = kinematics.driven.iter().copied().filter(has_velocity);
        let bodies = report.motions.iter().map(|motion| motion.body).chain(driven);
        self.start_poses.extend(bodies.map(|body| (body, store.bodies[body].state.pose)));
        self.start_poses.sort_unstable_by_key(|&(body, _)| body);
    }

    /// Lists the pairs of a sensor and a solid collider that met on their paths, and are not among
    /// the `overlaps` already. It leaves the proxies of fast sensors enlarged.
    pub fn find(
        &mut self,
        store: &Store,
        sensors: &mut Tree,
        overlaps: &PairMap<()>,
        pairs: &mut Vec<Pair>,
    ) {
        let path = |collider, origin| swept(store, collider, origin, &self.start_poses);
        let bodies = self.start_poses.iter().map(|&(body, _)| &store.bodies[body]);
        let colliders = bodies.filter(|body| body.enabled).flat_map(|body| &body.colliders);
        self.fast.extend(colliders.filter_map(|collider| {
            let origin = store.body_of(collider.dense()).center();
            let path = path(collider.dense(), origin);
            path.is_fast().then(|| (collider.dense(), path.bounds().at(origin)))
        }));
        // A fast collider must find a fast sensor anywhere along that sensor's path.
        for (index, bounds) in &self.fast {
            if let Some(proxy) = store.colliders[*index].proxy {
                sensors.update(proxy, bounds);
            }
        }

        for (index, bounds) in self.fast.drain(..) {
            let mut add = |other| pairs.push(Pair::new(index, other));
            if store.colliders[index].def.sensor {
                store.backend.colliders_in(&bounds, &mut add);
            } else {
                sensors.overlapping(&bounds, add);
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs.retain(|&pair| {
            let (_, origin) = store.placed_pair(store.colliders_of(pair));
            store.may_meet(pair)
                && !overlaps.contains(pair)
                && path(pair.first(), origin).hits(&path(pair.second(), origin))
        });
        self.start_poses.clear();
    }
}

/// A collider's motion in the last step, seen from `origin`.
fn swept<'a>(
    store: &'a Store,
    index: ColliderIndex,
    origin: DVec3,
    start_poses: &[(BodyIndex, DPose)],
) -> SweptShape<'a> {
    let (def, body) = (&store.colliders[index].def, store.body_of(index));
    let found = start_poses.binary_search_by_key(&body.id.dense(), |&(body, _)| body);
    let (center, end) = (body.spec.mass.center, body.state.pose);
    let start = found.map_or(end, |at| start_poses[at].1) * Pose::from(center);
    let sweep = BodySweep {
        center: start.seen_from(origin).position,
        rotation: start.rotation,
        translation: (body.center() - start.position).as_vec3(),
        turn: math::turn(math::multiply(end.rotation, start.rotation.conjugate())),
        twist: physics_core::glam::Vec3::ZERO,
    };
    SweptShape { shape: &def.shape, offset: Pose::from(-center) * def.pose(), sweep }
}
