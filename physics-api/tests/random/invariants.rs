//! The invariants of a world, which hold after any calls.

use std::collections::BTreeSet;

use physics_api::BodyRef;
use physics_api::JointRef;
use physics_api::limits::{MAX_SPEED, MAX_WORLD_DISTANCE};
use physics_api::prelude::*;

use crate::game::Game;

#[track_caller]
pub fn assert_valid_hit(hit: &QueryHit) {
    let is_unit = (hit.normal.length() - 1.0).abs() < 1e-2;
    assert!(is_unit && (hit.point + hit.distance).is_finite(), "a hit is invalid: {hit:?}");
}

/// Whether mechanics lets a body pass the speed limit, though none of the game's numbers is
/// extreme.
fn may_diverge(world: &AnyWorld) -> bool {
    // A plane is infinite, so one that rotates has points of any speed.
    let is_plane = |it: &ColliderId| *world.collider(*it).unwrap().shape() == Shape::plane();
    let mut movers = world.bodies().filter(|body| body.kind() == BodyKind::Kinematic);
    movers.any(|body| body.colliders().iter().any(is_plane))
        || world.joints().any(|joint| is_unbounded_slider(world, joint))
}

/// Whether `joint` is like a bead on an infinite rod. The bead can reach any speed if a kinematic
/// body swings the rod, or if locked axes turn it into a wedge.
fn is_unbounded_slider(world: &AnyWorld, joint: JointRef<'_>) -> bool {
    let is_free = |axis| joint.freedom(axis).limits.is_none();
    let mut bodies = joint.attachments().into_iter().filter_map(|it| world.body(it.body()?).ok());
    JointAxis::LINEAR.into_iter().any(is_free)
        && is_free(JointAxis::Distance)
        && bodies.any(|body| body.kind() == BodyKind::Kinematic || !body.locked_axes().is_empty())
}

impl Game {
    pub fn check_handles(&self) {
        let (world, model) = (&self.world, &self.model);
        model.bodies.assert_lists(world.bodies().map(|body| body.id()));
        model.joints.assert_lists(world.joints().map(|joint| joint.id()));
        model.vehicles.assert_lists(world.vehicles().map(|vehicle| vehicle.id()));
        model.characters.assert_lists(world.characters().map(|character| character.id()));
        model.actions.assert_lists(world.actions().map(|(action, _)| action));
        assert_eq!(world.body_count(), model.bodies.live.len());
    }

    /// The centre of mass of each dynamic body that has locked axes.
    pub fn locked_centers(&self) -> Vec<(BodyId, DVec3)> {
        let center = |body: BodyRef<'_>| {
            let offset = body.rotation() * body.mass_properties().center;
            (body.id(), body.exact_position() + offset.as_dvec3())
        };
        let is_locked =
            |it: &BodyRef<'_>| it.kind() == BodyKind::Dynamic && !it.locked_axes().is_empty();
        self.world.bodies().filter(is_locked).map(center).collect()
    }

    /// No step moves a body along or about a locked axis. `before` is from [`Self::locked_centers`].
    pub fn check_locks(&self, before: &[(BodyId, DVec3)]) {
        for (id, center) in self.locked_centers().into_iter().filter(|_| !self.extreme) {
            let Some(&(_, start)) = before.iter().find(|it| it.0 == id) else { continue };
            let body = self.world.body(id).unwrap();
            let (along, about) = (body.locked_axes().translation(), body.locked_axes().rotation());
            let way = DVec3::select(along, center - start, DVec3::ZERO);
            let speeds = [(along, body.linear_velocity()), (about, body.angular_velocity())]
                .map(|(locked, velocity)| Vec3::select(locked, velocity, Vec3::ZERO));
            let rounding = 1e-4 + 1e-6 * center.length();
            assert!(
                way.length() <= rounding || !body.is_enabled(),
                "{id:?} moves by {way} past its locks"
            );
            assert_eq!(speeds, [Vec3::ZERO; 2], "the velocity of {id:?} on its locked axes");
        }
    }

    /// Nothing that can be read is NaN or infinite.
    pub fn check_numbers(&self) {
        let (world, mut colliders) = (&self.world, BTreeSet::new());
        for body in world.bodies() {
            let speed = body.linear_velocity().abs().max(body.angular_velocity().abs());
            let is_valid =
                body.exact_position().abs().cmple(DVec3::splat(MAX_WORLD_DISTANCE.into())).all()
                    && speed.cmple(Vec3::splat(MAX_SPEED)).all()
                    && body.rotation().is_normalized()
                    && (body.center_of_mass() + body.velocity_at(Vec3::ONE) + body.mass())
                        .is_finite();
            assert!(is_valid, "a body is invalid: {:?} {speed}", body.pose());
            assert!(!body.is_sleeping() || speed == Vec3::ZERO, "a sleeper moves");
            colliders.extend(body.colliders());
        }
        self.model.colliders.assert_lists(colliders.into_iter());
        for contact in world.contacts() {
            let sum = contact.point() + contact.normal() + contact.force();
            assert!(sum.is_finite(), "a contact is not finite: {contact:?}");
        }
        for joint in world.joints() {
            let Wrench { force, torque } = joint.reaction().unwrap();
            assert!((force + torque).is_finite(), "a reaction is not finite");
            let sum = joint.angle() + joint.travel() + joint.angular_speed() + joint.linear_speed();
            let motions = JointAxis::ALL.iter().map(|&it| joint.position(it) + joint.speed(it));
            assert!((sum + motions.sum::<f32>()).is_finite(), "a joint is not finite");
        }
        for vehicle in world.vehicles() {
            assert!((vehicle.speed() + vehicle.engine_speed()).is_finite(), "a car is not finite");
            for (wheel, pose) in vehicle.wheels().zip(vehicle.wheel_poses()) {
                let sum = wheel.force + wheel.load + wheel.slip_ratio + wheel.slip_angle;
                let sum = sum + wheel.spin + pose.position + pose.rotation.xyz();
                assert!(sum.is_finite(), "a wheel is not finite: {wheel:?}");
            }
        }
        for character in world.characters() {
            assert!(character.velocity().is_finite(), "a character is not finite");
            character.hits().iter().chain(&character.ground()).for_each(assert_valid_hit);
        }
    }

    /// Applies the last step's events to the model. Beginnings and ends must alternate, and add up
    /// to the contacts and sleeping bodies that the world lists.
    pub fn apply_events(&mut self) {
        self.forget_self_removed_bodies();
        let (world, model) = (&self.world, &mut self.model);
        for event in world.contact_events() {
            let pair = [event.first.collider, event.second.collider];
            let in_order = match event.kind {
                ContactEventKind::Began(_) => model.touching.insert(pair),
                ContactEventKind::Ended => model.touching.remove(&pair),
                _ => model.touching.contains(&pair),
            };
            assert!(in_order, "out of order: {event:?}");
            if let Some(Impact { point, normal, approach_speed, impulse, .. }) = event.impact() {
                let sum = point + normal + approach_speed + impulse;
                assert!(sum.is_finite(), "an impact is not finite: {event:?}");
            }
        }
        for event in world.sensor_events() {
            let pair = [event.sensor.collider, event.visitor.collider];
            let in_order = match event.kind {
                SensorEventKind::Entered => model.sensed.insert(pair),
                _ => model.sensed.remove(&pair),
            };
            assert!(in_order, "out of order: {event:?}");
        }
        for event in world.joint_events() {
            let Wrench { force, torque } = event.reaction;
            assert!((force + torque).is_finite(), "a break is not finite");
            model.joints.remove(event.joint);
            self.engines_may_differ = true;
        }
        for event in world.body_events() {
            let in_order = match event.kind {
                BodyEventKind::FellAsleep => model.asleep.insert(event.body),
                BodyEventKind::Woke => model.asleep.remove(&event.body) || !model.has(event.body),
                kind => {
                    self.engines_may_differ = true;
                    let is_expected =
                        kind != BodyEventKind::Diverged || self.extreme || may_diverge(world);
                    assert!(is_expected, "a body diverged: {event:?}");
                    !world.body(event.body).unwrap().is_enabled()
                }
            };
            assert!(in_order, "out of order: {event:?}");
        }
        self.check_pairs();
    }

    pub fn forget_self_removed_bodies(&mut self) {
        for body in self.model.self_removing.clone() {
            if self.model.has(body) && self.world.body(body).is_err() {
                self.model.remove_body(body);
            }
        }
    }

    fn check_pairs(&self) {
        let (world, model) = (&self.world, &self.model);
        let contacts = world.contacts().map(|now| [now.first.collider, now.second.collider]);
        assert_eq!(BTreeSet::from_iter(contacts), model.touching, "contacts");
        let sleepers = world.bodies().filter(Body::is_sleeping).map(|body| body.id());
        assert_eq!(BTreeSet::from_iter(sleepers), model.asleep, "sleepers");
        for (pairs, sensing) in [(&model.touching, false), (&model.sensed, true)] {
            for pair in pairs {
                let [first, second] = pair.map(|collider| world.collider(collider).unwrap());
                let is_enabled = |body| world.body(body).unwrap().is_enabled();
                let may_meet = first.filter().meets(second.filter())
                    && (first.is_sensor(), second.is_sensor()) == (sensing, false)
                    && is_enabled(first.body())
                    && is_enabled(second.body())
                    && (!sensing || first.overlaps().any(|it| it.collider == pair[1]));
                assert!(may_meet, "should have parted: {pair:?}");
            }
        }
    }
}
