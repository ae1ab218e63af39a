//! Fast bodies that pass through a sensor between the ends of two steps.

use physics_core::collide::Placed;
use physics_core::{Aabb, BodyIndex, ColliderIndex, Pair, Pose, Report, Velocity, math, query};

use super::{ColliderRecord, FrontEnd};
use crate::handle::Handle;

/// The most straight pieces that the path of a turning collider is cut into.
const MAX_PIECES: f32 = 32.0;

/// Where the bodies that a step moves were before it, in the order of their indices.
pub(super) type Starts = Vec<(BodyIndex, Pose)>;

/// A collider's way through a step: its body's centre goes straight, and the body turns evenly.
struct Path<'a> {
    collider: &'a ColliderRecord,
    /// The body's rotation, at its centre of mass.
    start: Pose,
    /// The collider, as seen from there.
    arm: Pose,
    /// For the whole step.
    motion: Velocity,
}

impl<'a> Path<'a> {
    fn at(&self, share: f32) -> Placed<'a> {
        let rotation =
            math::multiply(math::rotation(self.motion.angular * share), self.start.rotation);
        let center = Pose::new(self.start.position + self.motion.linear * share, rotation);
        Placed { shape: &self.collider.def.shape, pose: center * self.arm }
    }

    /// How far turning can advance its surface.
    fn swing(&self) -> f32 {
        let center = self.arm.inverse_transform_point(glam::Vec3::ZERO);
        self.motion.angular.length() * self.collider.def.shape.geometry().swing_about(center)
    }

    fn half_thickness(&self) -> f32 {
        self.collider.def.shape.geometry().half_thickness()
    }

    /// Whether it may skip over something, and not just clip a corner.
    fn is_fast(&self) -> bool {
        self.motion.linear.length() + self.swing() > self.half_thickness()
    }

    fn bounds(&self) -> Aabb {
        self.at(0.0).bounds().grown(self.swing()).swept(self.motion.linear)
    }

    /// Enough that turning within a piece skips over nothing.
    fn pieces(&self) -> f32 {
        (self.swing() / self.half_thickness().max(f32::MIN_POSITIVE)).ceil().clamp(1.0, MAX_PIECES)
    }

    fn meets(&self, other: &Self) -> bool {
        let pieces = self.pieces().max(other.pieces());
        (0..pieces as u32).any(|piece| {
            let [from, to] = [piece, piece + 1].map(|end| end as f32 / pieces);
            let (one, other, next) = (self.at(from), other.at(from), [self.at(to), other.at(to)]);
            let travel = (next[0].pose.position - one.pose.position)
                - (next[1].pose.position - other.pose.position);
            let (direction, length) = travel.normalize_and_length();
            let hit = if one.shape.geometry().has_volume() {
                query::cast_shape(&one, direction, length, &other)
            } else {
                query::cast_shape(&other, -direction, length, &one)
            };
            hit.is_some() || query::overlaps(&one, &other, 0.0)
        })
    }
}

impl FrontEnd {
    /// Call it before the step's motions are accepted. Without sensors there is nothing to note.
    pub(super) fn note_starts(&mut self, report: &Report) -> Starts {
        let mut starts = std::mem::take(&mut self.scratch.starts);
        starts.clear();
        if self.sensors.is_empty() {
            return starts;
        }
        // A body whose target is too far to drive to has no velocity. It jumps, and crosses nothing.
        let drives = |&body: &BodyIndex| self.bodies[body].state.velocity != Velocity::ZERO;
        let driven = self.driven.iter().copied().filter(drives);
        let bodies = report.motions.iter().map(|motion| motion.body).chain(driven);
        starts.extend(bodies.map(|body| (body, self.bodies[body].state.pose)));
        starts.sort_unstable_by_key(|&(body, _)| body);
        starts
    }

    /// The pairs of a sensor and a solid collider that met on their way and were not in each other
    /// already. It leaves the moved sensors to be placed anew.
    pub(super) fn find_crossings(&mut self, starts: &Starts, pairs: &mut Vec<Pair>) {
        let mut fast = std::mem::take(&mut self.scratch.fast);
        let bodies = starts.iter().map(|&(body, _)| &self.bodies[body]).filter(|body| body.enabled);
        fast.extend(bodies.flat_map(|body| &body.colliders).filter_map(|collider| {
            let path = self.path(collider.dense(), starts);
            path.is_fast().then(|| (collider.dense(), path.bounds()))
        }));
        // So that a fast collider finds a fast sensor anywhere along the way.
        for (index, bounds) in &fast {
            if let Some(proxy) = self.colliders[*index].proxy {
                self.sensors.update(proxy, bounds);
            }
        }

        for (index, bounds) in fast.drain(..) {
            let mut add = |other| pairs.push(Pair::new(index, other));
            if self.colliders[index].def.sensor {
                self.backend.colliders_in(&bounds, &mut add);
            } else {
                self.sensors.overlapping(&bounds, add);
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs.retain(|&pair| {
            self.may_meet(pair)
                && !self.sensed.contains(pair)
                && self.path(pair.first(), starts).meets(&self.path(pair.second(), starts))
        });
        self.scratch.fast = fast;
    }

    fn path(&self, index: ColliderIndex, starts: &Starts) -> Path<'_> {
        let (collider, body) = (&self.colliders[index], self.body_of(index));
        let place = starts.binary_search_by_key(&body.id.dense(), |&(body, _)| body);
        let (center, end) = (body.spec.mass.center, body.state.pose);
        let start = place.map_or(end, |place| starts[place].1) * center.into();
        let motion = Velocity {
            linear: body.center() - start.position,
            angular: math::turn(math::multiply(end.rotation, start.rotation.conjugate())),
        };
        Path { collider, start, arm: Pose::from(-center) * collider.def.pose(), motion }
    }
}
