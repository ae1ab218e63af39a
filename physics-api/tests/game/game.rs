//! The rules, the loop, checkpoints and save files.

use std::fs;
use std::path::Path;

use physics_api::prelude::*;
use physics_api::{Error, Explosion, Save, Snapshot};
use serde::{Deserialize, Serialize};

use crate::Fallible;
use crate::level::Level;

const DT: f32 = 1.0 / 60.0;

/// In m/s.
const WALKING_SPEED: f32 = 4.0;
const SHOT_SPEED: f32 = 60.0;

/// How near the car the hero must be to get in, in m.
pub const REACH: f32 = 1.0;

/// What the player does in one frame.
#[derive(Clone, Copy)]
pub enum Input {
    Wait,
    Walk(Vec3),
    /// The only shot, in this direction.
    Fire(Vec3),
    /// The only charge, at this point.
    Blast(Vec3),
    Board,
    Drive(Controls),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Deed {
    PressedSwitch,
    Fired,
    FelledGuard,
    Blasted,
    Boarded,
    BrokeBarrier,
    Escaped,
}

/// All that the game knows beside the world.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub level: Level,
    pub deeds: Vec<Deed>,
    pub frames: usize,
    /// The guard, once he is knocked out.
    pub fallen: Option<Ragdoll>,
    shot: Option<BodyId>,
}

pub struct Game {
    pub world: AnyWorld,
    pub clock: FixedStep,
    pub state: State,
}

pub struct Checkpoint(Snapshot, FixedStep, State);

impl Game {
    pub fn new(backend: &str) -> Result<Self, Error> {
        let mut world = AnyWorld::new(WorldDef::default().backend(backend))?;
        let level = Level::build(&mut world)?;
        let state = State { level, deeds: Vec::new(), frames: 0, fallen: None, shot: None };
        Ok(Self { world, clock: FixedStep::new(DT)?, state })
    }

    pub fn has(&self, deed: Deed) -> bool {
        self.state.deeds.contains(&deed)
    }

    pub fn eye(&self) -> Result<Vec3, Error> {
        Ok(self.world.character(self.state.level.hero)?.position() + Vec3::Y * 1.5)
    }

    pub fn chassis(&self) -> Result<BodyId, Error> {
        Ok(self.world.vehicle(self.state.level.car)?.chassis())
    }

    /// Whether the hero is within `distance` of the car.
    pub fn is_by_car(&self, distance: f32) -> Result<bool, Error> {
        let (hip, mut near) = (self.eye()? - Vec3::Y * 0.7, Vec::new());
        let reach = Shape::sphere(distance);
        self.world.overlap_shape(&reach, hip.into(), QueryFilter::default(), &mut near)?;
        let chassis = self.chassis()?;
        Ok(near.iter().any(|party| party.body == chassis))
    }

    pub fn frame(&mut self, input: Input, frame_time: f32) -> Result<(), Error> {
        self.obey(input)?;
        self.clock.advance(&mut self.world, frame_time)?;
        self.state.frames += 1;
        self.answer_sensors()?;
        self.answer_contacts()?;
        let bolt = self.state.level.bolt;
        let broke = |event: &JointEvent| event.kind == JointEventKind::Broke && event.joint == bolt;
        if self.clock.joint_events().iter().any(broke) {
            self.state.deeds.push(Deed::BrokeBarrier);
        }
        Ok(())
    }

    fn obey(&mut self, input: Input) -> Result<(), Error> {
        let Level { hero, car, .. } = self.state.level;
        if self.has(Deed::Boarded) {
            let controls = if let Input::Drive(it) = input { it } else { Controls::default() };
            return self.world.vehicle_mut(car)?.set_controls(controls);
        }
        let heading = if let Input::Walk(it) = input { it } else { Vec3::ZERO };
        self.world.character_mut(hero)?.set_walk(heading * WALKING_SPEED)?;
        match input {
            Input::Fire(aim) if !self.has(Deed::Fired) => {
                let ball = BodyDef::dynamic().collider(Shape::sphere(0.05)).bullet(true);
                let ball = ball.position(self.eye()? + aim * 0.6).linear_velocity(aim * SHOT_SPEED);
                self.state.shot = Some(self.world.add_body(ball)?);
                self.state.deeds.push(Deed::Fired);
            }
            Input::Blast(point) if !self.has(Deed::Blasted) => {
                self.world.explode(Explosion::new(point, 4.0, 900.0))?;
                self.state.deeds.push(Deed::Blasted);
            }
            Input::Board if self.has(Deed::FelledGuard) && self.is_by_car(REACH)? => {
                self.world.remove_character(hero)?;
                self.state.deeds.push(Deed::Boarded);
            }
            _ => {}
        }
        Ok(())
    }

    fn answer_sensors(&mut self) -> Result<(), Error> {
        let Level { switch, gate, exit, .. } = self.state.level;
        for event in self.clock.sensor_events() {
            if event.kind != SensorEventKind::Entered {
                continue;
            }
            if event.sensor.body == switch && !self.has(Deed::PressedSwitch) {
                self.world.joint_mut(gate)?.set_motor(Some(Motor::velocity(1.0, 2000.0)))?;
                self.state.deeds.push(Deed::PressedSwitch);
            } else if event.sensor.body == exit && event.visitor.body == self.chassis()? {
                self.state.deeds.push(Deed::Escaped);
            }
        }
        Ok(())
    }

    /// The shot is spent on what it meets first. If that is the guard, he becomes a ragdoll.
    fn answer_contacts(&mut self) -> Result<(), Error> {
        let Some(shot) = self.state.shot else { return Ok(()) };
        let mut events = self.clock.contact_events().iter();
        let hit = events.find_map(|event| event.other(shot).zip(event.impact()));
        let Some((target, impact)) = hit else { return Ok(()) };
        self.world.remove_body(shot)?;
        self.state.shot = None;

        let guard = self.world.character(self.state.level.guard)?;
        if target.body == guard.body() && impact.approach_speed > SHOT_SPEED / 4.0 {
            let pose = guard.pose();
            let push = (pose.position - self.eye()?).with_y(0.0).normalize() * 80.0;
            self.world.remove_character(self.state.level.guard)?;
            let ragdoll = Ragdoll::new(&mut self.world, &Skeleton::humanoid(1.8, 75.0), pose)?;
            self.world.body_mut(ragdoll.bodies()[0])?.apply_impulse(push)?;
            self.state.fallen = Some(ragdoll);
            self.state.deeds.push(Deed::FelledGuard);
        }
        Ok(())
    }

    pub fn checkpoint(&self) -> Result<Checkpoint, Error> {
        Ok(Checkpoint(self.world.snapshot()?, self.clock.clone(), self.state.clone()))
    }

    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        let Checkpoint(snapshot, clock, state) = checkpoint;
        self.world.restore(snapshot)?;
        (self.clock, self.state) = (clock.clone(), state.clone());
        Ok(())
    }

    pub fn save(&self, slot: &Path) -> Fallible {
        self.world.save().write(slot.join("world.save"))?;
        Ok(fs::write(slot.join("state.json"), serde_json::to_vec(&self.state)?)?)
    }

    pub fn load(slot: &Path, backend: &str) -> Fallible<Self> {
        let mut world = AnyWorld::new(WorldDef::default().backend(backend))?;
        world.load(&Save::read(slot.join("world.save"))?)?;
        let state = serde_json::from_slice(&fs::read(slot.join("state.json"))?)?;
        Ok(Self { world, clock: FixedStep::new(DT)?, state })
    }
}
