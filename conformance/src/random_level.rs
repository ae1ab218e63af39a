//! A generated game that reaches every pair of shapes, every joint and every system, for checks that
//! go bit for bit. It has no stable API.
//!
//! It is built with arithmetic that is the same on every platform. The tests in
//! `physics-api/tests/files` compile this file too.

use physics_api::backend::math;
use physics_api::prelude::*;
use physics_api::{Buoyancy, Drag, Error, Explosion, PointGravity, Thruster, WheelCast, Wing};

/// The side of a plot, in m. Each part of the level has one.
const PLOT: f32 = 6.0;

/// Adds the level with this `seed` to an empty world.
pub fn build(world: &mut dyn World, seed: u64) -> Result<(), Error> {
    let mut builder = Builder { world, random: fastrand::Rng::with_seed(seed).fork(), plots: 0 };
    builder.props_on_grounds()?;
    builder.joints()?;
    builder.vehicles()?;
    builder.characters()?;
    builder.actions()
}

/// Makes the calls of one frame, which depend on its number alone, and steps.
pub fn play(world: &mut dyn World, frame: u32) -> Result<(), Error> {
    let mut random = fastrand::Rng::with_seed(frame.into()).fork();
    if frame.is_multiple_of(20) {
        for id in Vec::from_iter(world.vehicles().map(|vehicle| vehicle.id())) {
            let controls = Controls::default().throttle(random.f32()).steering(random.f32() - 0.5);
            world.vehicle_mut(id)?.set_controls(controls)?;
        }
        for id in Vec::from_iter(world.characters().map(|character| character.id())) {
            let mut character = world.character_mut(id)?;
            character.set_walk(Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 6.0)?;
            character.jump(3.0 * random.f32())?;
        }
    }
    if frame % 50 == 45 {
        let ray = Ray::new(Vec3::new(PLOT * random.f32(), 9.0, 0.0), Vec3::NEG_Y);
        if let Some(hit) = world.cast_ray(ray, QueryFilter::default())? {
            world.explode(Explosion::new(hit.point + Vec3::Y, 8.0, 500.0))?;
        }
    }
    world.step(0.014 + 0.005 * random.f32())
}

struct Builder<'a> {
    world: &'a mut dyn World,
    random: fastrand::Rng,
    plots: u8,
}

impl Builder<'_> {
    fn plot(&mut self) -> Vec3 {
        self.plots += 1;
        Vec3::X * PLOT * f32::from(self.plots - 1)
    }

    fn vector(&mut self, most: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| most * (2.0 * self.random.f32() - 1.0)))
    }

    fn convex(&mut self, kind: usize, size: f32) -> Result<Shape, Error> {
        let sides = (self.vector(0.3) + 0.7) * size;
        Ok(match kind % 5 {
            0 => Shape::sphere(0.5 * sides.x),
            1 => Shape::cuboid(sides),
            2 => Shape::capsule(0.3 * sides.x, sides.y),
            3 => Shape::cylinder(0.5 * sides.x, sides.y),
            _ => Shape::convex_hull([(); 14].map(|()| self.vector(0.6 * size)))?,
        })
    }

    fn prop(&mut self, kind: usize, position: Vec3) -> Result<BodyDef, Error> {
        let material = Material::default().friction(self.random.f32());
        let material = match self.random.u8(..4) {
            0 => material.restitution(self.random.f32()),
            1 => material.rolling_resistance(0.05),
            _ => material,
        };
        let collider = ColliderDef::new(self.convex(kind, 0.6)?).material(material);
        let body = BodyDef::dynamic().collider(collider.hit_threshold(20.0)).position(position);
        Ok(body.rotation(math::rotation(self.vector(2.0))).angular_velocity(self.vector(4.0)))
    }

    /// Rough ground, as a heightfield and as a mesh whose vertices are off the grid.
    fn surfaces(&mut self) -> Result<[Shape; 2], Error> {
        let heights = [(); 49].map(|()| self.random.f32());
        let corner = |at: u32| Vec3::new((at % 7) as f32 - 3.0, 0.0, (at / 7) as f32 - 3.0);
        let vertices = Vec::from_iter((0..49).map(|at| corner(at) + self.vector(0.2)));
        let cells = (0..42).filter(|at| at % 7 < 6);
        let triangles = cells.flat_map(|at| [[at, at + 7, at + 1], [at + 1, at + 7, at + 8]]);
        let field = Shape::heightfield(7, 7, heights, Vec3::new(PLOT, 0.4, PLOT))?;
        Ok([field, Shape::mesh(vertices, Vec::from_iter(triangles))?])
    }

    /// Each convex shape falls on each kind of ground, and is thrown at each convex shape.
    fn props_on_grounds(&mut self) -> Result<(), Error> {
        self.world.add_body(BodyDef::fixed().collider(Shape::plane()).position(Vec3::NEG_Y))?;
        let mut grounds = Vec::from(self.surfaces()?.map(|it| BodyDef::fixed().collider(it)));
        for kind in 0..5 {
            let shape = self.convex(kind, 4.0)?;
            grounds
                .push(BodyDef::fixed().collider(ColliderDef::new(shape).position(Vec3::Y * -2.0)));
        }
        let slab = |x: f32| {
            ColliderDef::new(Shape::cuboid(Vec3::new(2.0, 0.2, 4.0))).position(Vec3::X * x)
        };
        let belt = slab(1.0).material(Material::default().surface_velocity(Vec3::Z));
        grounds.push(BodyDef::fixed().collider(slab(-1.0).one_way(Vec3::Y)).collider(belt));
        grounds.push(
            BodyDef::kinematic().colliders([slab(-1.0), slab(1.0)]).angular_velocity(Vec3::Y),
        );
        for (place, ground) in grounds.into_iter().enumerate() {
            let plot = self.plot();
            self.world.add_body(ground.position(plot))?;
            for kind in 0..5 {
                let above = plot + Vec3::new(0.7 * kind as f32 - 1.4, 2.0, 0.0) + self.vector(0.1);
                let prop = self.prop(kind, above)?;
                self.world.add_body(prop)?;
                if place <= kind {
                    let thrown = self.prop(place, above + Vec3::Y)?.bullet(kind == 4);
                    self.world
                        .add_body(thrown.linear_velocity(Vec3::Y * (-3.0 - 9.0 * place as f32)))?;
                }
            }
        }
        let gate = ColliderDef::new(Shape::cuboid(Vec3::new(40.0, 0.2, 4.0))).sensor(true);
        self.world.add_body(BodyDef::fixed().collider(gate).position(Vec3::Y)).map(drop)
    }

    fn joints(&mut self) -> Result<(), Error> {
        let (top, mut above) = (self.plot() + Vec3::Y * 6.0, Attachment::World);
        for kind in 0..8 {
            let pivot = top + Vec3::Z * kind as f32;
            let link = self.prop(kind, pivot + Vec3::Z * 0.5)?;
            let (link, soft) = (self.world.add_body(link)?, Spring::frequency(3.0, 0.4));
            let axis = self.vector(1.0).with_x(1.0);
            let def = match kind {
                0 => JointDef::hinge(above, link, pivot, axis).motor(Motor::velocity(2.0, 900.0)),
                1 => JointDef::ball(above, link, pivot),
                2 => JointDef::slider(above, link, pivot, axis).limits(-0.2, 0.2),
                3 => JointDef::fixed(above, link),
                4 => JointDef::rod(above, link, [pivot - Vec3::Z * 0.3, pivot + Vec3::Z * 0.3]),
                5 => JointDef::wheel(above, link, pivot, Vec3::X, Vec3::Y),
                6 => JointDef::six_axis(above, link, pivot.into())
                    .axis(JointAxis::AboutY, Freedom::default().motor(Motor::spring(0.5, soft)))
                    .axis(
                        JointAxis::X,
                        Freedom::default().limits(Limits::new(-0.1, 0.1)).friction(5.0),
                    ),
                _ => {
                    JointDef::hinge(above, link, pivot, axis).limits(-0.5, 0.5).break_force(1500.0)
                }
            };
            self.world.add_joint(def)?;
            above = link.into();
        }
        let pose = Pose::new(self.plot(), math::rotation(self.vector(0.4)));
        Ragdoll::new(self.world, &Skeleton::humanoid(1.8, 75.0), pose).map(drop)
    }

    fn vehicles(&mut self) -> Result<(), Error> {
        let defs = [
            (VehicleDef::car(2.6, 1.5, 0.32), 1.7, 1200.0),
            (
                VehicleDef::car(2.6, 1.5, 0.32).cast(WheelCast::Cylinder).mode(VehicleMode::Arcade),
                1.7,
                900.0,
            ),
            (VehicleDef::motorcycle(1.4, 0.3, 250.0), 0.4, 250.0),
            (VehicleDef::tracked(3.0, 2.0, 0.3, 4000.0), 1.7, 4000.0),
        ];
        for (at, (def, width, mass)) in defs.into_iter().enumerate() {
            let (plot, ground) = (self.plot(), self.surfaces()?[at % 2].clone());
            self.world.add_body(BodyDef::fixed().collider(ground).position(plot + Vec3::NEG_Y))?;
            let shell =
                ColliderDef::new(Shape::cuboid(Vec3::new(width, 0.5, 2.4))).position(Vec3::Y * 0.7);
            let chassis =
                BodyDef::dynamic().collider(shell).mass(mass).position(plot + Vec3::Y * -0.5);
            let chassis = self.world.add_body(chassis)?;
            self.world.add_vehicle(chassis, def)?;
        }
        Ok(())
    }

    /// They start among the props on the rough grounds and the turntable, and one swims.
    fn characters(&mut self) -> Result<(), Error> {
        for plot in [0.0, 1.0, 1.1, 8.0] {
            let position = Vec3::new(PLOT * plot, 0.6, 0.9);
            self.world.add_character(CharacterDef::default().position(position))?;
        }
        let swimmer = CharacterDef::default().position(self.plot());
        let swimmer = self.world.add_character(swimmer)?;
        self.world.character_mut(swimmer)?.set_water(Some(Buoyancy::new(1.0).current(Vec3::Z)))
    }

    fn actions(&mut self) -> Result<(), Error> {
        let plot = self.plot();
        let actions: [Action; 5] = [
            Thruster::new(self.vector(900.0)).into(),
            PointGravity::new(plot, 2.0, 5.0).into(),
            Drag::new(0.5).wind(self.vector(9.0)).into(),
            Wing::new(0.5, self.vector(0.2)).wind(Vec3::Z * 20.0).into(),
            Buoyancy::new(2.0).density(1500.0).into(),
        ];
        for (at, action) in actions.into_iter().enumerate() {
            let kind = usize::from(self.random.u8(..5));
            let body = self.prop(kind, plot + Vec3::new(0.0, 2.0, 2.0 * at as f32))?;
            let body = self.world.add_body(body.linear_damping(0.2).angular_damping(0.3))?;
            self.world.add_action(body, action)?;
        }
        Ok(())
    }
}
