//! A user's file, running on one backend.

use physics_api::prelude::*;
use physics_api::{BodyRef, Error, Refusal, Replay};

use crate::source::{Names, Source};

/// A [`Source`] that is being played.
pub struct Playback {
    /// The world that it plays in.
    pub world: AnyWorld,
    replay: Option<Replay>,
    names: Names,
    steps: u32,
    /// The simulated time so far, in s.
    pub time: f64,
}

impl Playback {
    /// Starts `source` in an empty `world`.
    pub fn new(source: &Source, mut world: AnyWorld) -> Result<Self, Error> {
        let (replay, names) = match source {
            Source::Save(save, names) => world.load(save).map(|()| (None, names.clone()))?,
            Source::Recording(recording) => (Some(recording.replay(&mut world)?), Names::new()),
        };
        Ok(Self { world, replay, names, steps: 0, time: 0.0 })
    }

    /// The engine's name.
    pub fn backend(&self) -> &'static str {
        self.world.backend_name()
    }

    /// The dynamic and kinematic bodies.
    pub fn moving_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.world.bodies().filter(|body| body.kind() != BodyKind::Fixed)
    }

    /// The scene's name for `body`, else `node<index>`.
    pub fn name(&self, body: BodyId) -> String {
        self.names.get(&body).cloned().unwrap_or_else(|| format!("node{}", body.index()))
    }

    /// The recorded calls that the world has refused so far.
    pub fn refusals(&self) -> &[Refusal] {
        self.replay.as_ref().map_or(&[], Replay::refusals)
    }

    /// Takes a step of `dt`, or a recording's next step. Returns a warning for each call that the
    /// world refused, and for each body that left its bounds or diverged.
    pub fn step(&mut self, dt: f32) -> Result<Vec<String>, Error> {
        let known = self.refusals().len();
        self.time += f64::from(match &mut self.replay {
            Some(replay) => replay.step(&mut self.world)?.unwrap_or(0.0),
            None => self.world.step(dt).map(|()| dt)?,
        });
        self.steps += 1;
        let (backend, step) = (self.backend(), self.steps);
        let refusals = self.refusals()[known..].iter().map(|Refusal { error, .. }| {
            format!("on {backend}, a call before step {step} was refused: {error}")
        });
        Ok(refusals.chain(self.world.body_events().iter().filter_map(|it| self.loss(it))).collect())
    }

    fn loss(&self, event: &BodyEvent) -> Option<String> {
        let fate = match event.kind {
            BodyEventKind::LeftBounds => "left the world's bounds",
            BodyEventKind::Diverged => "diverged",
            _ => return None,
        };
        let (name, backend, step) = (self.name(event.body), self.backend(), self.steps);
        Some(format!("on {backend}, {name:?} {fate} in step {step}, and moves no more"))
    }
}
