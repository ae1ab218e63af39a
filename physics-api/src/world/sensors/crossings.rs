//! Continuous collision detection (CCD) for sensors: fast bodies that pass through one within a step.

use physics_core::collide::Placed;
use physics_core::{
    Aabb, BodyIndex, ColliderIndex, Pair, Pose, Report, Tree, Velocity, math, query,
};

use crate::types::Handle;
use crate::world::pair_map::PairMap;
use crate::world::{ColliderRecord, Kinematics, Store};

/// The most straight segments that the path of a turning collider is cut into.
const MAX_SEGMENTS: f32 = 32.0;

#[derive(Clone, Default)]
pub(super) struct Crossings {
    /// The poses of the moving bodies before the step, sorted by body.
    start_poses: Vec<(BodyIndex, Pose)>,
    /// The fast colliders, with the bounds of their paths.
    fast: Vec<(ColliderIndex, Aabb)>,
}

impl Crossings {
    pub fn note_start_poses(&mut self, store: &Store, kinematics: &Kinematics, report: &Report) {
        // A body whose target is too far to drive to has no velocity. It jumps, and crosses nothing.
        let has_velocity = |&body: &BodyIndex| store.bodies[body].state.velocity != Velocity::ZERO;
        let driven = kinematics.driven().iter().copied().filter(has_velocity);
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
        let path = |collider| Path::new(store, collider, &self.start_poses);
        let bodies = self.start_poses.iter().map(|&(body, _)| &store.bodies[body]);
        let colliders = bodies.filter(|body| body.enabled).flat_map(|body| &body.colliders);
        self.fast.extend(colliders.filter_map(|collider| {
            let path = path(collider.dense());
            path.is_fast().then(|| (collider.dense(), path.bounds()))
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
            store.may_meet(pair)
                && !overlaps.contains(pair)
                && path(pair.first()).meets(&path(pair.second()))
        });
        self.start_poses.clear();
    }
}

/// A collider's motion in a step: its body's centre of mass goes straight, and the body turns evenly.
struct Path<'a> {
    collider: &'a ColliderRecord,
    /// The body's centre of mass and rotation before the step.
    start: Pose,
    /// The collider's pose relative to those.
    offset: Pose,
    /// The translation and the rotation vector of the whole step.
    motion: Velocity,
}

impl<'a> Path<'a> {
    fn new(store: &'a Store, index: ColliderIndex, start_poses: &[(BodyIndex, Pose)]) -> Self {
        let (collider, body) = (&store.colliders[index], store.body_of(index));
        let found = start_poses.binary_search_by_key(&body.id.dense(), |&(body, _)| body);
        let (center, end) = (body.spec.mass.center, body.state.pose);
        let start = found.map_or(end, |at| start_poses[at].1) * center.into();
        let motion = Velocity {
            linear: body.center() - start.position,
            angular: math::turn(math::multiply(end.rotation, start.rotation.conjugate())),
        };
        Self { collider, start, offset: Pose::from(-center) * collider.def.pose(), motion }
    }

    fn at(&self, fraction: f32) -> Placed<'a> {
        let rotation =
            math::multiply(math::rotation(self.motion.angular * fraction), self.start.rotation);
        let center = Pose::new(self.start.position + self.motion.linear * fraction, rotation);
        Placed { shape: &self.collider.def.shape, pose: center * self.offset }
    }

    /// How far the rotation can advance the collider's surface.
    fn angular_travel(&self) -> f32 {
        let center = self.offset.inverse_transform_point(glam::Vec3::ZERO);
        self.motion.angular.length() * self.collider.def.shape.geometry().swing_about(center)
    }

    fn half_thickness(&self) -> f32 {
        self.collider.def.shape.geometry().half_thickness()
    }

    /// Whether it may tunnel through something, and not just clip a corner.
    fn is_fast(&self) -> bool {
        self.motion.linear.length() + self.angular_travel() > self.half_thickness()
    }

    fn bounds(&self) -> Aabb {
        self.at(0.0).bounds().grown(self.angular_travel()).swept(self.motion.linear)
    }

    /// Enough segments that the rotation within one skips over nothing.
    fn segments(&self) -> f32 {
        let needed = self.angular_travel() / self.half_thickness().max(f32::MIN_POSITIVE);
        needed.ceil().clamp(1.0, MAX_SEGMENTS)
    }

    /// Casts one shape against the other along each segment.
    fn meets(&self, other: &Self) -> bool {
        let segments = self.segments().max(other.segments());
        (0..segments as u32).any(|segment| {
            let [from, to] = [segment, segment + 1].map(|end| end as f32 / segments);
            let (one, other, next) = (self.at(from), other.at(from), [self.at(to), other.at(to)]);
            let translation = (next[0].pose.position - one.pose.position)
                - (next[1].pose.position - other.pose.position);
            let (direction, length) = translation.normalize_and_length();
            let hit = if one.shape.geometry().has_volume() {
                query::cast_shape(&one, direction, length, &other)
            } else {
                query::cast_shape(&other, -direction, length, &one)
            };
            hit.is_some() || query::overlaps(&one, &other, 0.0)
        })
    }
}
