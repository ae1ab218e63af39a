//! Random edits of components give the same bits as the calls that a game would make by hand.

use fastrand::Rng;
use physics_api::{AnyWorld, BodyId, BodyKind, ColliderId, Error, JointId, JointKind, Pose};

use crate::game::*;
use crate::random_edits::{seeds, vector};

struct Mirror {
    game: Game,
    world: AnyWorld,
    rng: Rng,
    bodies: Vec<(Entity, BodyId)>,
    /// Those on child entities.
    colliders: Vec<(Entity, ColliderId, ColliderDef)>,
    joints: Vec<(Entity, JointId)>,
}

impl Mirror {
    fn shape(&mut self) -> Shape {
        match self.rng.u8(..3) {
            0 => Shape::sphere(0.2 + 0.4 * self.rng.f32()),
            1 => Shape::capsule(0.3, 0.2 + self.rng.f32()),
            _ => Shape::cuboid(vector(&mut self.rng, 0.3) + 0.7),
        }
    }

    fn add_body(&mut self) -> Result<(), Error> {
        let (shape, position) = (self.shape(), vector(&mut self.rng, 1.5) + Vec3::Y * 2.0);
        let rotation = Quat::from_scaled_axis(vector(&mut self.rng, 2.0));
        let transform = Transform::from_translation(position).with_rotation(rotation);
        let entity =
            self.game.spawn((RigidBody::Dynamic, Collider::from(shape.clone()), transform));
        let def = BodyDef::dynamic().collider(shape).position(position).rotation(rotation);
        self.bodies.push((entity, self.world.add_body(def)?));
        Ok(())
    }

    fn edit_body(&mut self, (entity, id): (Entity, BodyId)) -> Result<(), Error> {
        let (value, vector) = (0.1 + self.rng.f32(), vector(&mut self.rng, 1.5));
        let (mut view, mut body) = (self.game.entity(entity), self.world.body_mut(id)?);
        match self.rng.u8(..8) {
            0 => {
                view.get_mut::<Transform>().unwrap().translation = vector + Vec3::Y * 2.0;
                body.set_position(vector + Vec3::Y * 2.0)
            }
            1 if body.kind() == BodyKind::Dynamic => {
                view.insert(LinearVelocity(vector));
                body.set_linear_velocity(vector)
            }
            2 => {
                view.insert(Mass(500.0 * value));
                body.set_mass(500.0 * value)
            }
            3 => {
                view.insert(GravityScale(value));
                body.set_gravity_scale(value)
            }
            4 if body.kind() == BodyKind::Dynamic => {
                view.insert((
                    RigidBody::Static,
                    LinearVelocity::default(),
                    AngularVelocity::default(),
                ));
                body.set_kind(BodyKind::Fixed)
            }
            1 | 4 | 5 if body.kind() == BodyKind::Fixed => {
                view.insert(RigidBody::Dynamic);
                body.set_kind(BodyKind::Dynamic)
            }
            6 => {
                view.despawn();
                self.bodies.retain(|&(other, _)| other != entity);
                self.world.remove_bodies(&[id])
            }
            _ => {
                let def = ColliderDef::new(self.shape()).position(0.5 * vector);
                let place = Transform::from_translation(def.position);
                let child =
                    self.game.spawn((ChildOf(entity), Collider::from(def.shape.clone()), place));
                self.colliders.push((child, self.world.add_collider(id, def.clone())?, def));
                Ok(())
            }
        }
    }

    fn edit_collider(&mut self, at: usize, (parent, body): (Entity, BodyId)) -> Result<(), Error> {
        let (value, shape) = (self.rng.f32(), self.shape());
        let (entity, id, def) = &mut self.colliders[at];
        let (mut view, mut collider) = (self.game.entity(*entity), self.world.collider_mut(*id)?);
        match self.rng.u8(..5) {
            0 => {
                view.insert(Friction(value));
                def.material.friction = value;
                collider.set_material(def.material)
            }
            1 => {
                view.insert(Collider::from(shape.clone()));
                def.shape = shape.clone();
                collider.set_shape(shape)
            }
            2 => {
                def.position.x = value;
                view.get_mut::<Transform>().unwrap().translation.x = value;
                collider.set_local_pose(def.position.into())
            }
            3 if collider.body() != body => {
                view.insert(ChildOf(parent));
                self.world.remove_collider(*id)?;
                self.world.add_collider(body, def.clone()).map(|new| *id = new)
            }
            _ => {
                view.despawn();
                self.world.remove_collider(*id)
            }
        }
    }

    fn edit_joints(
        &mut self,
        first: (Entity, BodyId),
        second: (Entity, BodyId),
    ) -> Result<(), Error> {
        if first != second {
            let entity = self.game.spawn(Joint::distance(first.0, second.0).with_limits(0.0, 3.0));
            let def = JointDef::new(JointKind::Distance, first.1, second.1, [Pose::IDENTITY; 2]);
            self.joints.push((entity, self.world.add_joint(def.limits(0.0, 3.0))?));
        } else if let Some((entity, id)) = self.joints.pop() {
            self.game.entity(entity).remove::<Joint>();
            self.world.remove_joint(id)?;
        }
        Ok(())
    }

    fn edit(&mut self) -> Result<(), Error> {
        self.colliders.retain(|it| self.world.collider(it.1).is_ok());
        self.joints.retain(|it| self.world.joint(it.1).is_ok());
        let [Some(body), Some(other)] = [(); 2].map(|()| self.rng.choice(&self.bodies).copied())
        else {
            return self.add_body();
        };
        match self.rng.u8(..10) {
            0 | 1 if self.bodies.len() < 8 => self.add_body(),
            2..5 if !self.colliders.is_empty() => {
                let at = self.rng.usize(..self.colliders.len());
                self.edit_collider(at, body)
            }
            5 => self.edit_joints(body, other),
            _ => self.edit_body(body),
        }
    }
}

#[test]
fn random_edits_give_the_bits_of_the_bare_api() -> Result<(), Error> {
    for (backend, seed) in seeds() {
        let mut game = Game::new(plugin(backend).without_interpolation());
        let mut world = AnyWorld::new(WorldDef::default().backend(backend))?;
        game.spawn(Collider::half_space(Vec3::Y));
        world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
        let (bodies, colliders, joints) = Default::default();
        let mut mirror =
            Mirror { game, world, rng: Rng::with_seed(seed), bodies, colliders, joints };
        for step in 0..150 {
            mirror.edit()?;
            mirror.game.run(1);
            mirror.world.step(DT)?;
            assert_eq!(mirror.game.hash(), mirror.world.state_hash(), "step {step}");
            for &(entity, id) in &mirror.bodies {
                let body = mirror.world.body(id)?;
                assert_eq!(mirror.game.position(entity), body.position(), "step {step}");
                assert_eq!(mirror.game.get::<LinearVelocity>(entity).0, body.linear_velocity());
            }
        }
    }
    Ok(())
}
