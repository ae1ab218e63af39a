//! Any spawns, edits, reparenting and despawns, many in a tick. `SEEDS=100` tries more of them.

use std::collections::HashSet;

use bevy_ecs::entity_disabling::Disabled;
use bevy_math::Mat3;
use fastrand::Rng;
use physics_api::{AnyWorld, BodyKind};

use crate::game::*;

/// In these, a restore moved a body below a bad `Transform`, and changed the order of two removals.
const ONCE_FAILED: [u64; 2] = [9, 15];

pub fn seeds() -> impl Iterator<Item = (&'static str, u64)> {
    let count = std::env::var("SEEDS").map_or(2, |count| count.parse().unwrap());
    let cases = (0..count)
        .chain(ONCE_FAILED)
        .flat_map(|seed| AnyWorld::BACKENDS.iter().map(move |&it| (it, seed)));
    cases.inspect(|(backend, seed)| println!("seed {seed} on {backend}"))
}

pub fn vector(rng: &mut Rng, range: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| range * (2.0 * rng.f32() - 1.0)))
}

/// It only changes an entity's archetype.
#[derive(Component)]
struct Decoration;

struct Editor {
    game: Game,
    rng: Rng,
    entities: Vec<Entity>,
    makes_mistakes: bool,
}

impl Editor {
    fn new(mut game: Game, seed: u64, makes_mistakes: bool) -> Self {
        game.floor();
        Self { game, rng: Rng::with_seed(seed), entities: Vec::new(), makes_mistakes }
    }

    fn edit_some(&mut self) {
        for _ in 0..self.rng.u8(..6) {
            self.entities.retain(|&entity| self.game.0.world().get_entity(entity).is_ok());
            match [(); 2].map(|()| self.rng.choice(&self.entities).copied()) {
                [Some(entity), Some(other)] if self.rng.usize(..14) < self.entities.len() + 2 => {
                    self.edit(entity, other);
                }
                _ => {
                    let place =
                        Transform::from_translation(vector(&mut self.rng, 3.0) + Vec3::Y * 3.0);
                    let entity = match self.rng.u8(..3) {
                        0 => self.game.spawn(place),
                        1 => self.game.spawn((place, cube())),
                        _ => self.game.spawn(dynamic_cube(place)),
                    };
                    self.entities.push(entity);
                }
            }
        }
    }

    fn edit(&mut self, entity: Entity, other: Entity) {
        let rng = &mut self.rng;
        let is_mistake = self.makes_mistakes && rng.u8(..5) == 0;
        let bad = is_mistake.then(|| rng.choice([f32::NAN, f32::INFINITY, 0.0, -1e30]).unwrap());
        let (value, vector) = (bad.unwrap_or(0.7 + 0.6 * rng.f32()), vector(rng, 1.0));
        let is_ancestor = lineage(self.game.0.world(), other).any(|it| it.id() == entity);
        let mut view = self.game.entity(entity);
        let (choice, transform) = (rng.u8(..27), view.get_mut::<Transform>());
        match (choice, transform) {
            (0 | 1, Some(mut it)) => it.translation = 2.0 * value * vector + Vec3::Y,
            (2, Some(mut it)) => it.rotation = Quat::from_scaled_axis(vector) * bad.unwrap_or(1.0),
            (3, Some(mut it)) => it.scale = Vec3::splat(value),
            (4, Some(mut it)) => it.scale = value * vector.signum() + 0.2 * vector,
            (5..9, _) if !is_ancestor => _ = view.insert(ChildOf(other)),
            (9, _) => _ = view.remove::<ChildOf>(),
            (10, _) => _ = view.insert(RigidBody::Dynamic),
            (11, _) => {
                _ = view.insert(rng.choice([RigidBody::Static, RigidBody::Kinematic]).unwrap())
            }
            (12, _) => _ = view.remove::<RigidBody>(),
            (13, _) => _ = view.insert(Collider::cuboid(value, 0.5, 1.0)),
            (14, _) => _ = view.insert(Collider::sphere(0.5 * value)),
            (15, _) => _ = view.remove::<Collider>(),
            (16, _) => toggle(&mut view, Friction(value)),
            (17, _) => toggle(&mut view, Mass(500.0 * value)),
            (18, _) => toggle(&mut view, Sensor),
            (19, _) => toggle(&mut view, ColliderDisabled),
            (20, _) => toggle(&mut view, RigidBodyDisabled),
            (21, _) => _ = view.insert((LinearVelocity(value * vector), AngularVelocity(vector))),
            (22, _) if entity != other => {
                toggle(&mut view, Joint::distance(entity, other).with_limits(0.0, 20.0 * value));
            }
            (23, _) => view.despawn(),
            (24, _) if self.makes_mistakes => {
                toggle(&mut view, CharacterController::capsule(0.3, 1.8 * value))
            }
            (25, _) if self.makes_mistakes => toggle(&mut view, Disabled),
            (26, _) if self.makes_mistakes => _ = view.remove_with_requires::<Collider>(),
            _ => {}
        }
    }

    /// Takes out every mistake, and all that [`check`](Self::check) does not know.
    fn mend(&mut self) {
        for (&entity, x) in self.entities.iter().zip(0_u8..) {
            let Ok(mut view) = self.game.ecs().get_entity_mut(entity) else { continue };
            view.remove::<(Friction, Mass, Joint, CharacterController, Disabled)>();
            view.insert((
                at(x.into(), 1.0, 0.0),
                LinearVelocity::default(),
                AngularVelocity::default(),
            ));
            if view.contains::<Collider>() {
                view.insert(cube());
            }
        }
    }

    /// Compares the world with what Bevy would draw.
    fn check(&mut self) {
        let (ecs, physics) = (self.game.0.world(), self.game.physics());
        let world = physics.world();
        let owner = |entity| lineage(ecs, entity).find(EntityRef::contains::<RigidBody>);
        // The floor has one of each.
        let (mut bodies, mut colliders, mut joints) = (1, 1, 0);
        for view in self.entities.iter().filter_map(|&entity| ecs.get_entity(entity).ok()) {
            let (entity, owner) = (view.id(), owner(view.id()).unwrap_or(view));
            let drawn = view.get::<GlobalTransform>().unwrap().affine();
            if view.contains::<RigidBody>() || view.contains::<Collider>() && owner.id() == entity {
                bodies += 1;
                let body = physics.body(entity).unwrap();
                assert_near(body.position(), drawn.translation.into(), 2e-3);
                assert_eq!(
                    body.kind(),
                    view.get::<RigidBody>().map_or(BodyKind::Fixed, |&it| it.into())
                );
                assert_eq!(body.is_enabled(), !view.contains::<RigidBodyDisabled>());
                assert_eq!(body.mass_def().mass, view.get::<Mass>().map(|mass| mass.0));
            }
            if let Some(joint) = view.get::<Joint>() {
                let is_possible =
                    [joint.body1, joint.body2].iter().flatten().all(|&it| physics.body(it).is_ok());
                assert_eq!(physics.joint(entity).is_ok(), is_possible);
                joints += usize::from(is_possible);
            }
            let Some(source) =
                view.get::<Collider>().filter(|_| !view.contains::<ColliderDisabled>())
            else {
                continue;
            };
            colliders += 1;
            let collider = world.collider(physics.colliders(entity).next().unwrap()).unwrap();
            assert_eq!(physics.body_entity(collider.body()), Some(owner.id()));
            assert_eq!(collider.is_sensor(), view.contains::<Sensor>());
            let friction = lineage(ecs, entity)
                .find(|it| it.contains::<Friction>() || it.contains::<RigidBody>());
            assert_eq!(
                collider.material().friction,
                friction.and_then(|it| it.get::<Friction>()).map_or(0.5, |it| it.0)
            );

            // A body that turns under an uneven scale is drawn sheared, but keeps its shape.
            let is_even = |it: EntityRef| {
                it.get::<Transform>().is_some_and(|it| it.scale == Vec3::splat(it.scale.x))
            };
            if lineage(ecs, owner.id()).skip(1).all(is_even) {
                let (shape, linear) = (&source.parts()[0].shape, Mat3::from(drawn.matrix3));
                let size = shape.bounds(&physics_api::Pose::IDENTITY).max;
                let rows = linear.transpose();
                let (reach, error) = match shape.geometry() {
                    physics_api::Geometry::Cuboid { .. } => (linear.abs() * size, 1e-3),
                    _ => (size * Vec3::from([0, 1, 2].map(|row| rows.col(row).length())), 0.04),
                };
                let expected = Vec3::from(drawn.translation) + reach;
                assert_near(collider.bounds().max, expected, 2e-3 + error * reach.max_element());
            }
        }
        let in_world = world.bodies().map(|body| body.colliders().len()).sum();
        assert_eq!(
            [world.body_count(), in_world, world.joints().count()],
            [bodies, colliders, joints]
        );
    }

    fn play(&mut self, ticks: usize) -> Vec<u64> {
        let hashes = (0..ticks).map(|_| {
            self.edit_some();
            self.game.run(1);
            self.game.take::<PhysicsError>();
            self.game.hash()
        });
        hashes.collect()
    }
}

fn toggle<C: Component>(view: &mut EntityWorldMut, component: C) {
    if view.contains::<C>() {
        view.remove::<C>()
    } else {
        view.insert(component)
    };
}

fn lineage(ecs: &World, entity: Entity) -> impl Iterator<Item = EntityRef<'_>> {
    std::iter::successors(Some(ecs.entity(entity)), |it| Some(ecs.entity(it.get::<ChildOf>()?.0)))
}

#[test]
fn the_world_is_always_what_the_components_say() {
    for (backend, seed) in seeds() {
        let mut editor =
            Editor::new(Game::new(plugin(backend).without_interpolation()), seed, false);
        editor.game.record::<CollisionStart>();
        editor.game.record::<CollisionEnd>();
        let mut touching = HashSet::new();
        let mut follow_events = |game: &mut Game| {
            let pair = |one: Entity, other: Entity| (one.min(other), one.max(other));
            let (starts, ends) = (game.take::<CollisionStart>(), game.take::<CollisionEnd>());
            assert!(starts.iter().all(|it| touching.insert(pair(it.collider1, it.collider2))));
            assert!(ends.iter().all(|it| touching.remove(&pair(it.collider1, it.collider2))));
            touching.len()
        };
        for _ in 0..120 {
            editor.edit_some();
            editor.game.run(1);
            editor.check();
            follow_events(&mut editor.game);
            // Only a joint can be amiss, as it may name an entity without a body.
            assert!(
                editor
                    .game
                    .take::<PhysicsError>()
                    .iter()
                    .all(|it| it.to_string().starts_with("the joint"))
            );
        }
        editor
            .entities
            .iter()
            .for_each(|&entity| _ = editor.game.0.world_mut().try_despawn(entity));
        editor.game.run(1);
        editor.check();
        assert_eq!(follow_events(&mut editor.game), 0);
    }
}

#[test]
fn mistakes_leave_nothing_behind_once_they_are_mended() {
    for (backend, seed) in seeds() {
        let mut editor =
            Editor::new(Game::new(plugin(backend).without_interpolation()), seed, true);
        for _ in 0..3 {
            editor.play(40);
            editor.mend();
            editor.game.run(1);
            editor.check();
        }
    }
}

#[test]
fn apps_agree_whatever_their_entity_ids_archetypes_and_rollbacks() {
    for (backend, seed) in seeds() {
        let [mut one, mut other] = [(); 2]
            .map(|()| Editor::new(Game::new(plugin(backend).without_interpolation()), seed, true));
        // Bevy hands out freed ids again, and so in another order.
        let mut rng = Rng::with_seed(seed);
        let mut spare = Vec::from_iter((0..300).map(|_| other.game.spawn(())));
        rng.shuffle(&mut spare);
        spare.into_iter().for_each(|entity| _ = other.game.ecs().despawn(entity));

        for round in 0..48 {
            assert_eq!(one.play(2), other.play(2), "round {round}");
            let decorated = rng.choice(&other.entities).copied();
            if let Some(mut view) =
                decorated.and_then(|it| other.game.ecs().get_entity_mut(it).ok())
            {
                toggle(&mut view, Decoration);
            }
            let snapshot = PhysicsSnapshot::take(other.game.ecs()).unwrap();
            other.game.run(1);
            snapshot.restore(other.game.ecs()).unwrap();
        }
    }
}
