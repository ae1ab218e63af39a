//! Steering the wheels, and finding what they stand on.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use physics_core::{BodyKind, Pose, Ray, SLEEP_SPEED, Shape, contact, math};

use super::tuning::{LEAST_SLOPE_COSINE, WAKE_DISTANCE};
use super::{VehicleDef, VehicleRecord, WheelCast, WheelDef};
use crate::front::{FrontEnd, ShapeCast};
use crate::handle::Handle;
use crate::{Collider, ColliderRef, QueryFilter, QueryHit};

impl VehicleRecord {
    /// Returns whether a wheel has come onto something else, or a sleeping vehicle's road has moved.
    pub(super) fn find_road(&mut self, front: &FrontEnd) -> bool {
        let chassis = &front.bodies[self.chassis.dense()];
        let (frame, steering) = (self.frame(chassis), self.def.steering(self.controls.steering));
        let mut changed = false;
        for (wheel, def) in self.wheels.iter_mut().zip(&self.def.wheels) {
            let state = &mut wheel.state;
            state.steering = steering(def);
            let ground = self.def.probe(front, chassis.id, &frame, def, state.steering);
            let rise = ground.map_or(-def.suspension.droop, |(_, rise)| rise);
            let ground = ground.map(|(hit, _)| hit);
            let surface = |hit: QueryHit| (hit.collider, hit.material);
            changed |= ground.map(surface) != state.ground.map(surface);
            if chassis.asleep {
                changed |= (rise - state.rise).abs() > WAKE_DISTANCE
                    || ground.is_some_and(|hit| front.road_moves(&hit));
            }
            // A sleeper keeps what it knew, so that a slow change adds up.
            if changed || !chassis.asleep {
                (state.ground, state.rise) = (ground, rise);
            }
        }
        changed
    }

    /// Where a wheel is in the world. Its axle is its X axis.
    pub fn wheel_pose(&self, front: &FrontEnd, wheel: usize) -> Pose {
        let (def, state) = (&self.def.wheels[wheel], &self.wheels[wheel].state);
        let rise = state.rise.min(def.suspension.bump);
        let [steer, roll] = [Vec3::Y * -state.steering, Vec3::X * -state.angle].map(math::rotation);
        self.frame(&front.bodies[self.chassis.dense()])
            * Pose::new(def.position + Vec3::Y * rise, math::multiply(steer, roll))
    }
}

impl VehicleDef {
    /// Each wheel's angle. The vehicle turns about a point abreast of the wheels that do not steer.
    fn steering(&self, input: f32) -> impl Fn(&WheelDef) -> f32 + use<> {
        let all_steer = self.wheels.iter().all(|wheel| wheel.steers);
        let fixed = self.wheels.iter().filter(|wheel| all_steer || !wheel.steers);
        let pivot = fixed.clone().map(|wheel| wheel.position).sum::<Vec3>() / fixed.count() as f32;
        let steered = self.wheels.iter().filter(|wheel| wheel.steers);
        let wheelbase = steered.fold(1e-3, |most, it| (pivot.z - it.position.z).abs().max(most));
        let curvature = libm::tanf(input * self.max_steering) / wheelbase;
        let ackermann = self.ackermann;
        move |wheel| {
            if !wheel.steers || curvature == 0.0 {
                return 0.0;
            }
            let arm = (wheel.position - pivot) * curvature;
            libm::atan2f(-arm.z, 1.0 - ackermann * arm.x)
        }
    }

    /// What a wheel stands on, and how far it has risen for that. The cast starts a radius above
    /// the bump stop, so that it still finds the road after a hard landing.
    fn probe(
        &self,
        front: &FrontEnd,
        chassis: crate::BodyId,
        frame: &Pose,
        wheel: &WheelDef,
        steering: f32,
    ) -> Option<(QueryHit, f32)> {
        let (up, top) = (frame.transform_vector(Vec3::Y), wheel.suspension.bump + wheel.radius);
        let bears = |collider: ColliderRef<'_>| {
            let side = collider.one_way().map(|side| collider.pose().transform_vector(side));
            side.is_none_or(|side| contact::blocks(false, side.dot(up), 0.0))
        };
        let filter = QueryFilter::default().filter(self.filter).exclude(chassis).predicate(&bears);
        let path = |height: f32| {
            Ray::new(frame.transform_point(wheel.position + Vec3::Y * height), -up)
                .max_distance(top + wheel.suspension.droop)
        };
        let by_shape = || {
            let turns = [Vec3::Y * -steering, Vec3::Z * FRAC_PI_2].map(math::rotation);
            let rotation = turns.into_iter().fold(frame.rotation, math::multiply);
            let shape = Shape::cylinder(wheel.radius, wheel.width);
            front.first_hit(&ShapeCast::checked(&shape, rotation, path(top)).ok()?, &filter).ok()?
        };
        let is_road = |hit: &QueryHit| hit.normal.dot(up) > LEAST_SLOPE_COSINE;
        let by_ray = front.first_hit(&path(wheel.suspension.bump), &filter).ok()?.filter(is_road);
        let by_shape = (self.cast == WheelCast::Cylinder).then(by_shape).flatten();
        // The shape counts where it meets something first. It lends only its height: a rigid wheel
        // that took an edge's normal at speed would throw the car, where a real tyre gives.
        let is_sooner =
            |hit: &QueryHit| by_ray.is_none_or(|ray| hit.distance < ray.distance - WAKE_DISTANCE);
        let hit = match by_shape.filter(|hit| hit.distance > 0.0 && is_road(hit) && is_sooner(hit))
        {
            Some(hit) => {
                let point = path(wheel.suspension.bump).origin - up * hit.distance;
                QueryHit { point, normal: by_ray.map_or(up, |ray| ray.normal), ..hit }
            }
            None => by_ray?,
        };
        Some((hit, top - hit.distance))
    }
}

impl FrontEnd {
    /// How fast the surface moves at a spot, as a belt or with its body.
    pub(crate) fn surface_velocity(&self, hit: &QueryHit) -> Vec3 {
        self.bodies[hit.body.dense()].velocity_at(hit.point) + self.belt_velocity(hit)
    }

    pub(crate) fn belt_velocity(&self, hit: &QueryHit) -> Vec3 {
        if !hit.material.runs() {
            return Vec3::ZERO;
        }
        let pose = self.placed(&self.colliders[hit.collider.dense()]).pose;
        pose.transform_vector(hit.material.surface_velocity).reject_from_normalized(hit.normal)
    }

    fn road_moves(&self, hit: &QueryHit) -> bool {
        let is_dynamic = self.bodies[hit.body.dense()].spec.kind == BodyKind::Dynamic;
        self.surface_velocity(hit).length() > if is_dynamic { SLEEP_SPEED } else { 0.0 }
    }
}
