//! A game that makes arbitrary calls, and holds the world against its own books.

use std::collections::{BTreeMap, BTreeSet};

use physics_api::Error;
use physics_api::prelude::*;

use crate::call::{Call, Verb, adjust, edit, push, tune};

/// A world with the handles that it has ever issued, and what the game knows of them.
pub struct Game {
    world: AnyWorld,
    issued: (Vec<BodyId>, Vec<ColliderId>, Vec<JointId>),
    bodies: BTreeMap<BodyId, BodyKind>,
    colliders: BTreeMap<ColliderId, BodyId>,
    joints: BTreeMap<JointId, JointDef>,
    touching: BTreeSet<[ColliderId; 2]>,
    sensed: BTreeSet<[ColliderId; 2]>,
    asleep: BTreeSet<BodyId>,
}

impl Game {
    /// Starts with a floor, a mound, and a cube that is hinged above them.
    pub fn new(backend: &str) -> Self {
        let world = AnyWorld::new(WorldDef::default().backend(backend)).unwrap();
        let (issued, bodies, colliders, joints, touching, sensed, asleep) = Default::default();
        let mut game = Self { world, issued, bodies, colliders, joints, touching, sensed, asleep };
        let floor = Shape::cuboid(Vec3::new(30.0, 1.0, 30.0));
        game.add_body(BodyDef::fixed().collider(floor).position(Vec3::Y * -2.0)).unwrap();
        game.add_body(BodyDef::dynamic().collider(Shape::cuboid(Vec3::ONE))).unwrap();
        let cube = game.issued.0[1];
        game.add_joint(JointDef::hinge(Attachment::World, cube, Vec3::Y, Vec3::Z)).unwrap();
        let heights = [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
        let mound = Shape::heightfield(3, 3, heights, Vec3::new(4.0, 0.5, 4.0)).unwrap();
        let mound = BodyDef::fixed().collider(mound).position(Vec3::new(1.0, -1.6, 0.0));
        // It is not among the issued handles, because it could not be made dynamic.
        game.bodies.insert(game.world.add_body(mound).unwrap(), BodyKind::Fixed);
        game
    }

    /// Makes a call, checks that it is refused just when it should be, and returns its answer.
    pub fn play(&mut self, call: &Call) -> Result<(), Error> {
        let before = self.states();
        let (valid, answer) = self.attempt(call);
        let backend = self.world.backend_name();
        assert_eq!(answer.is_ok(), valid, "{backend} answers {call:?} with {answer:?}");
        if let Err(error) = &answer {
            assert!(matches!(error, Error::Invalid { .. } | Error::StaleHandle { .. }), "{error}");
            assert_eq!(self.states(), before, "{backend} is changed by the refused {call:?}");
        }
        assert!(self.world.bodies().map(|body| body.id()).eq(self.bodies.keys().copied()));
        assert!(self.world.joints().map(|joint| joint.id()).eq(self.joints.keys().copied()));
        let finite = |contact: Contact| (contact.point() + contact.force()).is_finite();
        assert!(self.world.contacts().all(finite), "{backend} has a contact that is not finite");
        for joint in self.world.joints() {
            let Wrench { force, torque } = joint.reaction().unwrap();
            let finite = (force + torque + joint.angle() + joint.travel()).is_finite();
            assert!(finite, "{backend} has a joint that is not finite");
        }
        answer
    }

    /// Removes everything, which must end everything that began.
    pub fn finish(mut self) {
        for body in std::mem::take(&mut self.bodies).into_keys() {
            self.world.remove_body(body).unwrap();
        }
        self.asleep.clear();
        self.step(0.01).unwrap();
        assert_eq!((self.touching.len(), self.sensed.len()), (0, 0));
    }

    /// Returns whether the call is valid by the books, and what the world said.
    fn attempt(&mut self, call: &Call) -> (bool, Result<(), Error>) {
        let (body, other) = (call.choose(0, &self.issued.0), call.choose(1, &self.issued.0));
        let (collider, joint) = (call.choose(0, &self.issued.1), call.choose(0, &self.issued.2));
        let (clean, kind) = (call.poison.is_none(), self.bodies.get(&body).copied());
        let (live, world) = (kind.is_some(), &mut self.world);
        match call.verb {
            Verb::Step => {
                let steps = call.choose(0, &[1, 1, 1, 3, 40]);
                (clean, (0..steps).try_for_each(|_| self.step(call.number(0.004, 0.03))))
            }
            Verb::AddBody => {
                let def = BodyDef::new(call.kind()).collider(call.collider()).pose(call.pose());
                (clean, self.add_body(def))
            }
            Verb::RemoveBody => {
                self.bodies.remove(&body);
                self.asleep.remove(&body);
                self.colliders.retain(|_, owner| *owner != body);
                self.joints.retain(|_, def| !def.attachments.contains(&body.into()));
                (live, world.remove_body(body))
            }
            Verb::SetKind => {
                self.bodies.entry(body).and_modify(|kind| *kind = call.kind());
                (live, world.body_mut(body).and_then(|mut body| body.set_kind(call.kind())))
            }
            Verb::SetEnabled => {
                (live, world.body_mut(body).map(|mut body| body.set_enabled(call.share > 0.4)))
            }
            Verb::Move => {
                let form = call.picks[1] % 4;
                let moves = kind != Some(BodyKind::Fixed);
                let allowed = [true, moves, moves, kind == Some(BodyKind::Kinematic)];
                let answer = world.body_mut(body).and_then(|mut body| match form {
                    0 => body.set_pose(call.pose()),
                    1 => body.set_linear_velocity(call.vector(5.0)),
                    2 => body.set_angular_velocity(call.vector(5.0)),
                    _ if clean => body.move_to(body.pose() * Pose::from(call.vector(0.1))),
                    _ => body.move_to(call.pose()),
                });
                (live && clean && allowed[usize::from(form)], answer)
            }
            Verb::Push => (live && clean, world.body_mut(body).and_then(|body| push(body, call))),
            Verb::Tune => (live && clean, world.body_mut(body).and_then(|body| tune(body, call))),
            Verb::AddCollider => {
                let answer = world.add_collider(body, call.collider().position(call.vector));
                (live && clean, answer.map(|collider| self.note_collider(collider, body)))
            }
            Verb::RemoveCollider => {
                (self.colliders.remove(&collider).is_some(), world.remove_collider(collider))
            }
            Verb::EditCollider => {
                let answer = world.collider_mut(collider).and_then(|view| edit(view, call));
                (clean && self.colliders.contains_key(&collider), answer)
            }
            Verb::AddJoint => {
                let first = if call.share < 0.2 { Attachment::World } else { other.into() };
                let first_lives = first.body().is_none_or(|body| self.bodies.contains_key(&body));
                let def = call.joint(first, body);
                let sound = clean || def.kind == JointKind::Fixed;
                (live && first_lives && first != body.into() && sound, self.add_joint(def))
            }
            Verb::RemoveJoint => (self.joints.remove(&joint).is_some(), world.remove_joint(joint)),
            Verb::EditJoint => {
                let allows = |def: &JointDef| {
                    call.picks[1].is_multiple_of(8)
                        || def.kind.adjustable_axes().contains(&call.axis())
                };
                let answer = world.joint_mut(joint).and_then(|joint| adjust(joint, call));
                (clean && self.joints.get(&joint).is_some_and(allows), answer)
            }
            Verb::SetGravity => (clean, world.set_gravity(call.vector(1.0) - Vec3::Y * 9.0)),
            Verb::CastRay => {
                let ray = Ray::new(call.vector(3.0), Vec3::NEG_Y);
                let hit = world.cast_ray(ray, QueryFilter::default().sensors(true));
                if let Ok(Some(hit)) = hit {
                    assert_eq!(world.collider(hit.collider).unwrap().body(), hit.body);
                    assert!(world.body(hit.body).unwrap().is_enabled());
                }
                (clean, hit.map(drop))
            }
        }
    }

    fn add_body(&mut self, def: BodyDef) -> Result<(), Error> {
        let kind = def.kind;
        let body = self.world.add_body(def)?;
        self.issued.0.push(body);
        self.bodies.insert(body, kind);
        self.note_collider(self.world.body(body)?.colliders()[0], body);
        Ok(())
    }

    fn note_collider(&mut self, collider: ColliderId, body: BodyId) {
        self.issued.1.push(collider);
        self.colliders.insert(collider, body);
    }

    fn add_joint(&mut self, def: JointDef) -> Result<(), Error> {
        let joint = self.world.add_joint(def.clone())?;
        self.issued.2.push(joint);
        self.joints.insert(joint, def);
        Ok(())
    }

    fn states(&self) -> Vec<(Pose, Vec3, Vec3, f32, bool)> {
        let states = self.world.bodies().map(|body| {
            let (linear, angular) = (body.linear_velocity(), body.angular_velocity());
            (body.pose(), linear, angular, body.mass(), body.is_sleeping())
        });
        states.collect()
    }

    /// Steps, and checks that the events alternate and add up to what the world says of itself.
    fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.world.step(dt)?;
        let (world, backend) = (&self.world, self.world.backend_name());
        for event in world.contact_events() {
            let pair = [event.first.collider, event.second.collider];
            let in_turn = match event.kind {
                ContactEventKind::Began(_) => self.touching.insert(pair),
                ContactEventKind::Ended => self.touching.remove(&pair),
                _ => self.touching.contains(&pair),
            };
            assert!(in_turn, "{backend}: {event:?}");
        }
        for event in world.sensor_events() {
            let pair = [event.sensor.collider, event.visitor.collider];
            let in_turn = match event.kind {
                SensorEventKind::Entered => self.sensed.insert(pair),
                _ => self.sensed.remove(&pair),
            };
            assert!(in_turn, "{backend}: {event:?}");
        }
        assert_eq!(world.joint_events(), [], "{backend}");
        for event in world.body_events() {
            let in_turn = match event.kind {
                BodyEventKind::FellAsleep => self.asleep.insert(event.body),
                BodyEventKind::Woke => {
                    self.asleep.remove(&event.body) || !self.bodies.contains_key(&event.body)
                }
                // Joints that contradict each other can blow another engine up. Ours must bear them.
                BodyEventKind::Diverged => backend != "native",
                kind => kind == BodyEventKind::LeftBounds,
            };
            assert!(in_turn, "{backend}: {event:?}");
        }

        let contacts = world.contacts().map(|now| [now.first.collider, now.second.collider]);
        assert_eq!(contacts.collect::<BTreeSet<_>>(), self.touching, "{backend}");
        let sleepers = world.bodies().filter(Body::is_sleeping).map(|body| body.id());
        assert_eq!(sleepers.collect::<BTreeSet<_>>(), self.asleep, "{backend}");
        for (pairs, sensing) in [(&self.touching, false), (&self.sensed, true)] {
            for pair in pairs {
                let [first, second] = pair.map(|collider| world.collider(collider).unwrap());
                let enabled = |body| world.body(body).unwrap().is_enabled();
                let may_meet = first.filter().meets(second.filter())
                    && (first.is_sensor(), second.is_sensor()) == (sensing, false)
                    && enabled(first.body())
                    && enabled(second.body());
                assert!(may_meet, "{backend}: {pair:?} should have parted");
            }
        }
        Ok(())
    }
}
