//! Records a world's motion as a [`Film`]. When the film exceeds its budget, the frame rate is
//! halved.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use physics_api::prelude::*;
use physics_api::{BodyRef, JointRef, ShapeId};

use super::film::{Actor, Appearance, Film, Link, Part, ShapeData, Span, numbers};

/// Whatever the budget, a film may have this many frames.
const LEAST_FRAMES: usize = 120;

pub struct Camera {
    film: Film,
    /// How many poses of moving bodies the film may hold.
    budget: usize,
    /// One in this many calls of [`Self::capture`] becomes a frame.
    stride: usize,
    captures: usize,
    /// The indices in the film of the shapes, and of the last frame's actors and joints.
    shapes: HashMap<ShapeKey, usize>,
    actors: HashMap<ActorKey, usize>,
    links: HashMap<JointId, usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum ShapeKey {
    Shared(ShapeId),
    Simple(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ActorKey {
    Body(BodyId),
    Wheel(VehicleId, usize),
}

impl Camera {
    pub fn new(budget: usize) -> Self {
        let (film, shapes, actors, links) = Default::default();
        Self { film, budget, stride: 1, captures: 0, shapes, actors, links }
    }

    /// Call this before the first step, and after each.
    pub fn capture(&mut self, world: &AnyWorld, time: f64) {
        if self.captures.is_multiple_of(self.stride) {
            self.add_frame(world, time);
            let moving = self.film.actors.iter().filter(|actor| actor.appearance.role != "fixed");
            let poses: usize = moving.map(|actor| actor.span.values.len()).sum();
            if poses > self.budget && self.film.times.len() > LEAST_FRAMES {
                self.thin_out();
            }
        }
        self.captures += 1;
    }

    /// Ends the film with a frame of the world as it is now.
    pub fn finish(mut self, world: &AnyWorld, time: f64) -> Film {
        if self.film.times.last() != Some(&(time as f32)) {
            self.add_frame(world, time);
        }
        self.film
    }

    fn add_frame(&mut self, world: &AnyWorld, time: f64) {
        for body in world.bodies().filter(Body::is_enabled) {
            let appearance = self.appearance(world, &body);
            self.add_pose(ActorKey::Body(body.id()), appearance, body.pose());
        }
        for vehicle in world.vehicles() {
            for (index, (pose, wheel)) in
                vehicle.wheel_poses().zip(&vehicle.def().wheels).enumerate()
            {
                let shape = self.shape(&Shape::cylinder(wheel.radius, wheel.width.max(0.05)));
                let lying = numbers(Pose::new(Vec3::ZERO, Quat::from_rotation_z(FRAC_PI_2)));
                let parts = vec![Part { shape, pose: lying, sensor: false }];
                let appearance =
                    Appearance { body: vehicle.chassis().index(), role: "wheel", parts };
                self.add_pose(ActorKey::Wheel(vehicle.id(), index), appearance, pose);
            }
        }
        world.joints().for_each(|joint| self.add_joint(world, &joint));
        self.film.times.push(time as f32);
    }

    fn appearance(&mut self, world: &AnyWorld, body: &BodyRef<'_>) -> Appearance {
        let colliders = body.colliders().iter().filter_map(|&id| world.collider(id).ok());
        let parts = colliders.map(|collider| Part {
            shape: self.shape(collider.shape()),
            pose: numbers(collider.local_pose()),
            sensor: collider.is_sensor(),
        });
        let role = match body.kind() {
            BodyKind::Dynamic => "dynamic",
            BodyKind::Kinematic => "kinematic",
            _ => "fixed",
        };
        Appearance { body: body.id().index(), role, parts: parts.collect() }
    }

    fn shape(&mut self, shape: &Shape) -> usize {
        let key =
            shape.id().map_or_else(|| ShapeKey::Simple(format!("{shape:?}")), ShapeKey::Shared);
        *self.shapes.entry(key).or_insert_with(|| {
            self.film.shapes.push(ShapeData::of(shape));
            self.film.shapes.len() - 1
        })
    }

    /// Appends `pose` to the actor for `key`. If that was missing from the last frame or has
    /// changed its appearance, a new actor starts.
    fn add_pose(&mut self, key: ActorKey, appearance: Appearance, pose: Pose) {
        let (frame, actors) = (self.film.times.len(), &mut self.film.actors);
        let continues = |&index: &usize| {
            ends_at(&actors[index].span, frame) && actors[index].appearance == appearance
        };
        let index = self.actors.get(&key).copied().filter(continues).unwrap_or(actors.len());
        if index == actors.len() {
            actors.push(Actor { appearance, span: Span { first: frame, values: Vec::new() } });
            self.actors.insert(key, index);
        }
        actors[index].span.values.push(numbers(pose));
    }

    fn add_joint(&mut self, world: &AnyWorld, joint: &JointRef<'_>) {
        let (frame, links) = (self.film.times.len(), &mut self.film.links);
        let continues = |&index: &usize| ends_at(&links[index], frame);
        let index = self.links.get(&joint.id()).copied().filter(continues).unwrap_or(links.len());
        if index == links.len() {
            links.push(Link { first: frame, values: Vec::new() });
            self.links.insert(joint.id(), index);
        }
        let anchors = joint.frames().map(|frame| frame.position);
        let origin = |side: usize| {
            let body = joint.attachments()[side].body().and_then(|id| world.body(id).ok());
            body.filter(|body| body.kind() != BodyKind::Fixed)
                .map_or(anchors[side], |it| it.position())
        };
        let points = [origin(0), anchors[0], anchors[1], origin(1)];
        links[index].values.push(std::array::from_fn(|number| points[number / 3][number % 3]));
    }

    fn thin_out(&mut self) {
        self.film.times = self.film.times.iter().copied().step_by(2).collect();
        self.film.actors.iter_mut().for_each(|actor| actor.span.thin_out());
        self.film.links.iter_mut().for_each(Span::thin_out);
        self.stride *= 2;
    }
}

fn ends_at<const N: usize>(span: &Span<N>, frame: usize) -> bool {
    span.first + span.values.len() == frame
}

#[cfg(all(test, feature = "native"))]
mod tests {
    use super::*;

    #[test]
    fn a_long_film_keeps_its_budget_and_each_pose_stays_with_its_time() {
        let mut world = AnyWorld::new(WorldDef::default().gravity(Vec3::ZERO)).unwrap();
        let ball = BodyDef::kinematic().collider(Shape::sphere(0.5)).linear_velocity(Vec3::X);
        let (mut camera, mut balls) = (Camera::new(300), Vec::new());
        for step in 0..1001 {
            let time = f64::from(step) / 64.0;
            if step % 333 == 0 {
                balls.push(world.add_body(ball.clone().position(Vec3::X * time as f32)).unwrap());
            }
            if step == 501 {
                world.remove_body(balls[1]).unwrap();
            }
            camera.capture(&world, time);
            world.step(1.0 / 64.0).unwrap();
        }
        let film = camera.finish(&world, 1001.0 / 64.0);
        assert_eq!((film.actors.len(), film.shapes.len()), (4, 1));
        assert!(film.times.len() < 200 && film.times.last() == Some(&(1001.0 / 64.0)));
        for Actor { span, .. } in &film.actors {
            for (pose, time) in span.values.iter().zip(&film.times[span.first..]) {
                assert!((pose[0] - time).abs() < 1e-3, "{pose:?} at {time}");
            }
        }
        assert!(!ends_at(&film.actors[1].span, film.times.len()));
    }
}
