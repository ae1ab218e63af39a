//! A scripted scene that uses a little of everything, for the tests of rollback, saving and replay.
//! It has no stable API.
//!
//! The tests in `physics-api/tests/files` compile this file too, so it uses `physics_api` alone.

use physics_api::prelude::*;
use physics_api::{Buoyancy, Error};

/// The length of a frame, in s.
pub const DT: f32 = 1.0 / 60.0;

/// The handles that the script uses.
#[derive(Clone, Debug)]
pub struct SampleScene {
    /// Three cubes that soon fall asleep.
    pub stack: Vec<BodyId>,
    /// A motorised hinge.
    pub hinge: JointId,
    /// A car that drives in circles.
    pub car: VehicleId,
    /// A character that walks and jumps.
    pub hero: CharacterId,
    blade: BodyId,
    bullet: Option<BodyId>,
}

impl SampleScene {
    /// Adds the scene to an empty world. It uses no trigonometry, whose results differ between
    /// platforms.
    pub fn new(world: &mut dyn World) -> Result<Self, Error> {
        let at = |x: f32, y: f32, z: f32| BodyDef::dynamic().position(Vec3::new(x, y, z));
        let cube = || Shape::cuboid(Vec3::splat(0.5));
        let ground = Shape::heightfield(9, 9, [0.0; 81], Vec3::new(120.0, 1.0, 120.0))?;
        world.add_body(BodyDef::fixed().collider(ground))?;
        let [a, b, c, d] = [Vec3::X, Vec3::Z, Vec3::NEG_ONE, Vec3::Y].map(|corner| corner * 0.3);
        let wall = Shape::mesh([a, b, c, d].map(|it| it * 9.0), [[0, 1, 3], [1, 2, 3]])?;
        world.add_body(BodyDef::fixed().collider(wall).position(Vec3::NEG_Z * 6.0))?;
        let gate = ColliderDef::new(Shape::cuboid(Vec3::splat(3.0))).sensor(true);
        world.add_body(BodyDef::fixed().collider(gate).position(Vec3::X * 2.0))?;

        let stack = [0.25, 0.75, 1.25]
            .map(|y| world.add_body(at(-20.0, y, 0.0).collider(cube()).user_data(7)));
        let rock = Shape::convex_hull([a, b, c, d])?;
        let shapes = [
            cube(),
            Shape::sphere(0.25),
            rock,
            Shape::capsule(0.2, 0.3),
            Shape::cylinder(0.25, 0.4),
        ];
        for (place, shape) in (0..20_u8).zip(shapes.iter().cycle()) {
            let [x, y] = [place % 4, place / 4].map(f32::from);
            let collider = ColliderDef::new(shape.clone()).restitution(0.2).hit_threshold(20.0);
            world.add_body(at(0.7 * x + 0.05 * y, 0.4 + 0.8 * y, 0.1 * x).collider(collider))?;
        }
        let blade = BodyDef::kinematic().collider(Shape::cuboid(Vec3::new(0.2, 1.0, 4.0)));
        let blade = world.add_body(blade.position(Vec3::new(-2.0, 0.5, 0.0)))?;

        let wheel = world.add_body(at(0.0, 3.0, 10.0).collider(cube()))?;
        let hinge = JointDef::hinge(Attachment::World, wheel, Vec3::new(0.0, 3.0, 10.0), Vec3::Z);
        let hinge = world.add_joint(hinge.motor(Motor::velocity(8.0, 500.0)))?;
        let load = world.add_body(at(5.0, 3.0, 10.0).collider(cube()))?;
        let rope = JointDef::rope(
            Attachment::World,
            load,
            [Vec3::new(5.0, 4.0, 10.0), Vec3::new(5.0, 3.0, 10.0)],
            3.0,
        );
        world.add_joint(rope.break_force(2000.0))?;
        let float = world.add_body(at(10.0, 5.2, 10.0).collider(cube()).mass(60.0))?;
        world.add_action(float, Buoyancy::new(5.0).into())?;

        let shell =
            ColliderDef::new(Shape::cuboid(Vec3::new(1.6, 0.5, 3.5))).position(Vec3::Y * 0.6);
        let chassis = world.add_body(at(25.0, 0.0, 20.0).collider(shell).mass(1100.0))?;
        let car = world.add_vehicle(chassis, VehicleDef::car(2.5, 1.5, 0.3))?;
        let hero =
            world.add_character(CharacterDef::default().position(Vec3::new(-10.0, 0.0, 10.0)))?;
        Ok(Self {
            stack: stack.into_iter().collect::<Result<_, _>>()?,
            hinge,
            car,
            hero,
            blade,
            bullet: None,
        })
    }

    /// Makes the calls of this `frame`, and steps.
    pub fn play(&mut self, world: &mut dyn World, frame: u16) -> Result<(), Error> {
        self.command(world, frame)?;
        world.step(DT)
    }

    /// Makes the calls of this `frame`.
    pub fn command(&mut self, world: &mut dyn World, frame: u16) -> Result<(), Error> {
        let time = f32::from(frame) * DT;
        world.body_mut(self.blade)?.move_to(Vec3::new(1.5 * time - 2.0, 0.5, 0.0).into())?;
        world
            .vehicle_mut(self.car)?
            .set_controls(Controls::default().throttle(0.5).steering(0.2 * time.min(4.0)))?;
        world.character_mut(self.hero)?.set_walk(Vec3::new(-1.0, 0.0, 0.3 * time))?;
        if frame % 25 == 24 {
            world.character_mut(self.hero)?.jump(3.0)?;
            self.bullet.map(|bullet| world.remove_body(bullet)).transpose()?;
            let bullet = BodyDef::dynamic().collider(Shape::sphere(0.05)).bullet(true);
            let bullet =
                bullet.position(Vec3::new(1.5, 0.3, 5.0)).linear_velocity(Vec3::NEG_Z * 80.0);
            self.bullet = Some(world.add_body(bullet)?);
        }
        Ok(())
    }

    /// Plays `frames`, and returns the hash and the events after each.
    pub fn play_frames(
        &mut self,
        world: &mut dyn World,
        frames: std::ops::Range<u16>,
    ) -> Result<Vec<Frame>, Error> {
        frames.map(|frame| self.play(world, frame).map(|()| Frame::of(world))).collect()
    }
}

/// The state hash and the events after a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The world's state hash.
    pub hash: u64,
    events: (Vec<ContactEvent>, Vec<SensorEvent>, Vec<BodyEvent>, Vec<JointEvent>),
}

impl Frame {
    /// Reads the results of the last step.
    pub fn of(world: &dyn World) -> Self {
        let (contacts, sensors) = (world.contact_events().into(), world.sensor_events().into());
        let events = (contacts, sensors, world.body_events().into(), world.joint_events().into());
        Self { hash: world.state_hash(), events }
    }
}
