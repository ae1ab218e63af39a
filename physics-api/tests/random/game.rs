//! A game that makes random calls, and checks the world's answers against the reference model.

use physics_api::prelude::*;
use physics_api::{Error, Save, Snapshot};

use crate::model::Model;
use crate::operations::{self, RecordingBuffer};
use crate::rng::{CallRng, Fault};

/// The result of a call.
pub struct Answer {
    pub result: Result<(), Error>,
    /// Whether every engine must give this result, provided that all have agreed so far.
    pub must_agree: bool,
}

pub struct Game {
    pub world: AnyWorld,
    pub model: Model,
    pub extreme: bool,
    /// Whether a joint has broken or a body has been disabled, which engines may do in different
    /// steps.
    pub engines_may_differ: bool,
    pub snapshot: Option<(Snapshot, Model, u64)>,
    pub save: Option<(Save, Model)>,
    pub buffer: Option<RecordingBuffer>,
}

impl Game {
    /// Starts with a floor and a mound. In an `extreme` game, numbers go all the way to the limits.
    pub fn new(backend: &str, seed: u64, extreme: bool) -> Self {
        let def = WorldDef::default().backend(backend);
        let model = Model::new(AnyWorld::new(def.clone()).unwrap());
        let mut rng = CallRng::new(seed, extreme);
        let half_size = Vec3::splat(rng.choose(&[12.0, 5e4, 5e4, 1e7]));
        let def = def
            .threads(if rng.one_in(16) { 2 } else { 1 })
            .sleeping(!rng.one_in(8))
            .bounce_threshold(rng.choose(&[0.0, 1.0, 1.0]))
            .bounds(Aabb::new(-half_size, half_size));
        let (world, (snapshot, save, buffer)) = (AnyWorld::new(def).unwrap(), Default::default());
        let mut game =
            Self { world, model, extreme, engines_may_differ: false, snapshot, save, buffer };

        let floor = Shape::cuboid(Vec3::new(30.0, 1.0, 30.0));
        let heights = [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
        let mound = Shape::heightfield(3, 3, heights, Vec3::new(4.0, 0.5, 4.0)).unwrap();
        for (shape, height) in [(floor, -2.0), (mound, -1.6)] {
            game.add_body(BodyDef::fixed().collider(shape).position(Vec3::Y * height)).unwrap();
        }
        game
    }

    pub fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let body = self.world.add_body(def)?;
        self.model.add_body(&self.world, body);
        Ok(body)
    }

    /// Makes the call with this seed, and checks that it is refused exactly when the model says.
    pub fn play(&mut self, call: u64) -> Answer {
        let (name, operation) = operations::choose(call);
        let (before, mut rng) = (self.fingerprint(), CallRng::new(call, self.extreme));
        let result = operation(self, &mut rng);
        let CallRng { faults, may_be_refused, .. } = rng;
        match &result {
            Ok(()) => assert_eq!(faults, [], "{name} is accepted"),
            Err(error) => {
                let is_expected = match error {
                    Error::Invalid { .. } => may_be_refused || faults.contains(&Fault::Invalid),
                    Error::StaleHandle { .. } => faults.contains(&Fault::Stale),
                    Error::ForeignHandle { .. } => faults.contains(&Fault::Foreign),
                    _ => false,
                };
                assert!(is_expected, "{name} is refused: {error}");
                assert!(self.fingerprint() == before, "{name} is refused, and changes the world");
            }
        }
        self.check_handles();
        Answer { result, must_agree: !may_be_refused && !self.engines_may_differ }
    }

    /// Removes every body, which must end every contact and sensor overlap.
    pub fn finish(&mut self) {
        self.check_numbers();
        self.check_recording();
        for body in Vec::from_iter(self.model.bodies.live.keys().copied()) {
            self.world.remove_body(body).unwrap();
            self.model.remove_body(body);
        }
        self.step(0.01).unwrap();
        self.check_handles();
        assert_eq!((self.model.touching.len(), self.model.sensed.len()), (0, 0));
    }

    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        let centers = self.locked_centers();
        self.world.step(dt)?;
        self.check_locks(&centers);
        self.apply_events();
        Ok(())
    }

    /// All of the world's state that a game can observe.
    pub fn fingerprint(&self) -> (u64, Vec<u8>) {
        (self.world.state_hash(), self.world.save().to_bytes())
    }
}
