//! A game that makes arbitrary calls, and holds the world's answers against its own books.

use physics_api::prelude::*;
use physics_api::{Error, Save, Snapshot};

use crate::books::Books;
use crate::dice::{Dice, Fault};
use crate::verbs::{self, Tape};

/// What became of a call.
pub struct Answer {
    pub result: Result<(), Error>,
    /// Whether every engine must give it, if all have agreed so far.
    pub is_certain: bool,
}

pub struct Game {
    pub world: AnyWorld,
    pub books: Books,
    pub wild: bool,
    /// Whether a joint has broken or a body been lost, which engines may do in different steps.
    pub has_parted: bool,
    pub snapshot: Option<(Snapshot, Books, u64)>,
    pub save: Option<(Save, Books)>,
    pub tape: Option<Tape>,
}

impl Game {
    /// Starts with a floor and a mound. In a `wild` game, numbers go all the way to the limits.
    pub fn new(backend: &str, seed: u64, wild: bool) -> Self {
        let def = WorldDef::default().backend(backend);
        let books = Books::new(AnyWorld::new(def.clone()).unwrap());
        let mut dice = Dice::new(seed, wild);
        let reach = Vec3::splat(dice.choose(&[12.0, 5e4, 5e4, 1e5]));
        let def = def
            .threads(if dice.one_in(16) { 2 } else { 1 })
            .sleeping(!dice.one_in(8))
            .bounce_threshold(dice.choose(&[0.0, 1.0, 1.0]))
            .bounds(Aabb::new(-reach, reach));
        let (world, (snapshot, save, tape)) = (AnyWorld::new(def).unwrap(), Default::default());
        let mut game = Self { world, books, wild, has_parted: false, snapshot, save, tape };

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
        self.books.add_body(&self.world, body);
        Ok(body)
    }

    /// Makes the call with this seed, and checks that it is refused just when it should be.
    pub fn play(&mut self, call: u64) -> Answer {
        let (name, verb) = verbs::choose(call);
        let (before, mut dice) = (self.fingerprint(), Dice::new(call, self.wild));
        let result = verb(self, &mut dice);
        let Dice { faults, doubtful, .. } = dice;
        match &result {
            Ok(()) => assert_eq!(faults, [], "{name} is accepted"),
            Err(error) => {
                let is_due = match error {
                    Error::Invalid { .. } => doubtful || faults.contains(&Fault::Invalid),
                    Error::StaleHandle { .. } => faults.contains(&Fault::Stale),
                    Error::ForeignHandle { .. } => faults.contains(&Fault::Foreign),
                    _ => false,
                };
                assert!(is_due, "{name} is refused: {error}");
                assert!(self.fingerprint() == before, "{name} is refused, and changes the world");
            }
        }
        self.audit_handles();
        Answer { result, is_certain: !doubtful && !self.has_parted }
    }

    /// Removes everything, which must end everything that began.
    pub fn finish(&mut self) {
        self.audit_numbers();
        self.check_tape();
        for body in Vec::from_iter(self.books.bodies.live.keys().copied()) {
            self.world.remove_body(body).unwrap();
            self.books.remove_body(body);
        }
        self.step(0.01).unwrap();
        self.audit_handles();
        assert_eq!((self.books.touching.len(), self.books.sensed.len()), (0, 0));
    }

    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.world.step(dt)?;
        self.follow_events();
        Ok(())
    }

    /// All that a game can learn of the world.
    pub fn fingerprint(&self) -> (u64, Vec<u8>) {
        (self.world.state_hash(), self.world.save().to_bytes())
    }
}
