//! Steering the wheels, casting them to find the road, and pushing back on it.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};
use physics_core::{DPose, Ray, RuleSide, SLEEP_SPEED, Shape, contact, math};

use super::tuning::*;
use super::wheel::Footprint;
use super::{VehicleDef, VehicleRecord, WheelCast, WheelDef, WheelState, bearing};
use crate::types::{Handle, Hit};
use crate::world::queries::{Query, ShapeCast};
use crate::world::{ColliderRecord, FrontEnd, Store};
use crate::{BodyId, QueryHit};

/// Returns whether a wheel has come onto something else, or a sleeping vehicle's road has moved.
pub(super) fn cast_wheels(vehicle: &mut VehicleRecord, front: &FrontEnd, angle: f32) -> bool {
    let chassis = &front.store.bodies[vehicle.chassis.dense()];
    let frame = vehicle.frame(chassis);
    let steering = steering_angles(&vehicle.def, angle);
    let mut changed = false;
    for (wheel, def) in vehicle.wheels.iter_mut().zip(&vehicle.def.wheels) {
        let foot = frame.transform_point(def.position - Vec3::Y * def.radius);
        let travel =
            wheel.footprint.and_then(|it| travel_since(&front.store, chassis.id, &it, foot));
        let state = &mut wheel.state;
        state.steering = steering(def);
        let ground = cast_wheel(front, (&vehicle.def, chassis.id, &frame), def, state, travel);
        let footprints = ground.zip(wheel.footprint).filter(|((hit, _), old)| hit.body == old.road);
        wheel.mean_velocity = footprints
            .zip(travel)
            .map(|(((hit, _), old), travel)| travel / old.dt - front.store.conveyor_velocity(&hit));
        wheel.footprint = ground.map(|(Hit { body: road, .. }, _)| {
            let road_pose = front.store.bodies[road.dense()].state.pose;
            Footprint { road, road_pose, position: foot, dt: front.store.dt }
        });
        let rise = ground.map_or(-def.suspension.droop, |(_, rise)| rise);
        let ground = ground.map(|(hit, _)| hit);
        let surface = |hit: Hit| (hit.collider, hit.material);
        changed |= ground.map(surface) != wheel.ground.map(surface);
        if chassis.asleep {
            changed |= (rise - state.rise).abs() > WAKE_DISTANCE
                || ground.is_some_and(|hit| is_moving(&front.store, &hit));
        }
        // A sleeping vehicle keeps its old values, so that a slow change adds up.
        if changed || !chassis.asleep {
            (wheel.ground, state.rise) = (ground, rise);
        }
    }
    changed
}

/// Sets the wheels down where they are.
pub(super) fn park_wheels(vehicle: &mut VehicleRecord, front: &FrontEnd) {
    let frame = vehicle.frame(&front.store.bodies[vehicle.chassis.dense()]);
    for (wheel, def) in vehicle.wheels.iter_mut().zip(&vehicle.def.wheels) {
        let mount = (&*vehicle.def, vehicle.chassis, &frame);
        let ground = cast_wheel(front, mount, def, &wheel.state, None);
        wheel.state.rise = ground.map_or(-def.suspension.droop, |(_, rise)| rise);
        (wheel.ground, wheel.footprint) = (ground.map(|(hit, _)| hit), None);
    }
}

/// Puts a wheel's force on its road, as far as a loose one can take it. Neither the load nor the
/// grip can drive that faster than the wheel itself goes.
pub(super) fn push_back(vehicle: &VehicleRecord, wheel: usize, front: &mut FrontEnd, wakes: bool) {
    let Some(ground) = vehicle.wheels[wheel].ground else { return };
    let WheelState { force, spin, .. } = vehicle.wheels[wheel].state;
    let [chassis, road] = [vehicle.chassis, ground.body].map(|it| &front.store.bodies[it.dense()]);
    if !road.is_dynamic() {
        return;
    }
    let axle = vehicle.wheel_pose(&front.store, wheel).transform_vector(Vec3::X);
    let rim = axle.cross(ground.normal) * (spin * vehicle.def.wheels[wheel].radius);
    let tread = (chassis.spec.mass.mass, chassis.velocity_at(ground.point) + rim);
    let borne = bearing::bearable(front, road, (-force, &ground), tread);
    front.forces.add_at(&mut front.store, ground.body.dense(), borne, ground.point);
    if wakes {
        front.store.wake(ground.body.dense());
    }
}

/// How fast the road's surface moves at `hit`, with its body and as a conveyor.
pub(super) fn velocity(store: &Store, hit: &Hit) -> Vec3 {
    store.bodies[hit.body.dense()].velocity_at(hit.point) + store.conveyor_velocity(hit)
}

/// How far `foot` has moved over its road, unless the game has put either somewhere else.
fn travel_since(store: &Store, chassis: BodyId, print: &Footprint, foot: DVec3) -> Option<Vec3> {
    let pose = store.bodies.get(print.road)?.state.pose;
    let spot = print.road_pose.inverse_transform_point(print.position);
    let travel = (foot - print.position).as_vec3() - print.road_pose.travel_of(spot, &pose);
    (!store.is_edited(chassis) && !store.is_edited(print.road)).then_some(travel)
}

fn is_moving(store: &Store, hit: &Hit) -> bool {
    let is_dynamic = store.bodies[hit.body.dense()].is_dynamic();
    velocity(store, hit).length() > if is_dynamic { SLEEP_SPEED } else { 0.0 }
}

/// Ackermann steering: the vehicle turns about a point abreast of the wheels that do not steer.
fn steering_angles(def: &VehicleDef, angle: f32) -> impl Fn(&WheelDef) -> f32 + use<> {
    let all_steer = def.wheels.iter().all(|wheel| wheel.steers);
    let fixed = def.wheels.iter().filter(|wheel| all_steer || !wheel.steers);
    let pivot = fixed.clone().map(|wheel| wheel.position).sum::<Vec3>() / fixed.count() as f32;
    let steered = def.wheels.iter().filter(|wheel| wheel.steers);
    let wheelbase = steered.fold(1e-3, |most, it| (pivot.z - it.position.z).abs().max(most));
    let curvature = libm::tanf(angle) / wheelbase;
    let ackermann = def.ackermann;
    move |wheel| {
        if !wheel.steers || curvature == 0.0 {
            return 0.0;
        }
        let arm = (wheel.position - pivot) * curvature;
        libm::atan2f(-arm.z, 1.0 - ackermann * arm.x)
    }
}

/// What a wheel stands on, and how far it has risen for that. The cast starts a radius above the
/// bump stop, so that it still finds the road after a hard landing.
fn cast_wheel(
    front: &FrontEnd,
    (vehicle, chassis, frame): (&VehicleDef, BodyId, &DPose),
    wheel: &WheelDef,
    state: &WheelState,
    travel: Option<Vec3>,
) -> Option<(Hit, f32)> {
    // All is seen from the top of the wheel's travel.
    let start = wheel.position + Vec3::Y * (wheel.suspension.bump + wheel.radius);
    let origin = frame.transform_point(start);
    let (up, top) = (frame.transform_vector(Vec3::Y), wheel.suspension.bump + wheel.radius);
    let roads = Query::solids(front, origin, |collider| {
        let faces_up = |side| {
            let side = front.store.pose_of(collider).transform_vector(side);
            contact::blocks(false, side.dot(up), 0.0)
        };
        vehicle.filter.meets(collider.def.filter)
            && collider.body != chassis
            && !front.store.bodies[collider.body.dense()]
                .yields_to(&front.store.bodies[chassis.dense()])
            && !front
                .store
                .rules
                .ignores_any(&[RuleSide::Body(chassis.dense())], &collider.rule_sides())
            && collider.def.one_way.is_none_or(faces_up)
    });
    let path =
        |height: f32| Ray::new(up * (height - top), -up).max_distance(top + wheel.suspension.droop);
    let by_shape = || {
        let turns = [Vec3::Y * -state.steering, Vec3::Z * FRAC_PI_2].map(math::rotation);
        let rotation = turns.into_iter().fold(frame.rotation, math::multiply);
        let shape = Shape::cylinder(wheel.radius, wheel.width);
        roads.first_hit(&ShapeCast::checked(&shape, rotation, path(top)).ok()?)
    };
    let is_road = |hit: &QueryHit| hit.normal.dot(up) > LEAST_SLOPE_COSINE;
    let ray = path(wheel.suspension.bump);
    let mut by_ray = roads.first_hit(&ray).filter(is_road);
    // Where the road seems to drop, the ray may have gone down a crack that a tyre bridges.
    let depth = by_ray.map_or(f32::MAX, |hit| hit.distance);
    if depth > top - state.rise + CRACK_DEPTH {
        let aside = Ray::new(ray.origin + frame.transform_vector(CRACK_OFFSET), -up)
            .max_distance(ray.max_distance);
        let higher = |hit: &QueryHit| is_road(hit) && hit.distance < depth - CRACK_DEPTH;
        by_ray = roads.first_hit(&aside).filter(higher).or(by_ray);
    }
    if let Some((road, travel)) = by_ray.zip(travel) {
        let lower = road.distance.min(top - state.rise) - LEAST_KERB * wheel.radius;
        let kerb = skipped_kerb(&roads, &ray.max_distance(lower), &road, travel, wheel.radius);
        by_ray = kerb.filter(|it| !front.store.bodies[it.body.dense()].is_dynamic()).or(by_ray);
    }
    let by_shape = (vehicle.cast == WheelCast::Cylinder).then(by_shape).flatten();
    // The shape cast counts where it hits first, and gives only the height. A rigid wheel that took
    // an edge's normal at speed would throw the car, where a real tyre deforms.
    let is_sooner =
        |hit: &QueryHit| by_ray.is_none_or(|ray| hit.distance < ray.distance - WAKE_DISTANCE);
    let hit = match by_shape.filter(|hit| hit.distance > 0.0 && is_road(hit) && is_sooner(hit)) {
        Some(hit) => {
            // A loose body must be pushed where it is, or the lever would fire it away.
            let is_loose = front.store.bodies[hit.body.dense()].is_dynamic();
            let point = if is_loose { hit.point } else { ray.origin - up * hit.distance };
            QueryHit { point, normal: by_ray.map_or(up, |ray| ray.normal), ..hit }
        }
        None => by_ray?,
    };
    Some((hit.at(origin), top - hit.distance))
}

/// The top of a kerb that a wheel has passed on its `travel` to `road`, if that is within reach of
/// its `ray`. It is given as if it were under the wheel, which then feels it for a step.
fn skipped_kerb<'a>(
    roads: &Query<'a, impl Fn(&'a ColliderRecord) -> bool>,
    ray: &Ray,
    road: &QueryHit,
    travel: Vec3,
    radius: f32,
) -> Option<QueryHit> {
    let (back, length) = (-travel.reject_from_normalized(road.normal)).normalize_and_length();
    if length < SKIPPING_TRAVEL * radius || ray.max_distance <= 0.0 {
        return None;
    }
    let clearance = LEAST_KERB * radius;
    let side = roads
        .first_hit(&Ray::new(road.point + road.normal * clearance, back).max_distance(length))?;
    // Just behind a sheer side, and farther on for a rounded one.
    let tops = [0.5, 2.0, 6.0, 15.0].into_iter().filter_map(|beyond| {
        let offset = back * (side.distance + beyond * clearance).min(length);
        roads
            .first_hit(&Ray::new(ray.origin + offset, ray.direction).max_distance(ray.max_distance))
    });
    let top = tops.min_by(|one, other| one.distance.total_cmp(&other.distance))?;
    Some(QueryHit { point: ray.origin + ray.direction * top.distance, normal: road.normal, ..top })
}
