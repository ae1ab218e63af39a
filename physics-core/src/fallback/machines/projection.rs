//! The least changes that close a mechanism after the engine's step.
//!
//! Motors take part, with the effort that the prediction has left them. Otherwise each correction
//! would slow them down.

use arrayvec::ArrayVec;

use super::mechanism::{Link, Mechanism};
use super::rigidities::Rigidities;
use super::row::{Aim, MAX_ROWS, Row, Rows, split};
use super::solver::{Interval, added};
use crate::fallback::direct::{Equation, Vector6};
use crate::{Freedom, Motor};

/// A machine is closed at most this much faster than it was running, in m/s...
const MAX_CLOSING_SPEED: f64 = 15.0;
/// ...and this turns a body by at most so much at once, in radians.
const MAX_CLOSING_TURN: f64 = 0.3;

/// What was predicted for a row in the interval that is under way.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    /// Its position and speed when the interval began.
    pub start: f64,
    pub speed: f64,
    /// What the engine got.
    pub impulse: f64,
    pub uncapped: Option<Uncapped>,
}

impl Prediction {
    /// The bounds on the row's mean speed, given that at the `end`. Where the engine got only a part
    /// of the force, its own travel says nothing.
    fn mean_speeds(&self, end: f64, Interval { duration, substep, .. }: Interval) -> [f64; 2] {
        let steady = self.speed + (end - self.speed) * (0.5 + 0.5 * substep / duration);
        if self.uncapped.is_some() { [steady; 2] } else { [self.speed, end] }
    }
}

/// What a motor would have done, had the engine got all its force. The projection knows no friction,
/// so it aims at this speed and not at the motor's own.
#[derive(Clone, Copy, Debug)]
pub struct Uncapped {
    pub speed: f64,
    pub impulse: f64,
}

/// One for each row of a joint that acts.
pub type Predictions = ArrayVec<Prediction, MAX_ROWS>;

/// Each list has an entry for each link of the mechanism.
pub struct Projection {
    /// The rows as they are, and as they were half a substep ago.
    pub now: Vec<Rows>,
    pub behind: Vec<Rows>,
    /// Empty for a contact, and for a joint that the step woke.
    pub predictions: Vec<Predictions>,
    pub interval: Interval,
}

impl Projection {
    /// The velocities nearest to these that the rows allow. The mechanism is left with the impulses
    /// that this takes.
    pub fn velocities(
        &self,
        mechanism: &mut Mechanism,
        velocities: &[Vector6],
    ) -> Option<Vec<Vector6>> {
        let Interval { duration, substep, .. } = self.interval;
        let [passive, driven] =
            [substep, duration].map(|h| Rigidities::for_projection(mechanism, duration, h));
        let mut applied = Vec::new();
        let changes = mechanism.solve(|at, link, equations| {
            let velocities = link.velocities(velocities);
            let is_driven = (0..self.now[at].len()).any(|row| self.drive(link, at, row).is_some());
            let rigidity = if is_driven { driven.of(link) } else { passive.of(link) };
            for (index, (row, now)) in self.behind[at].iter().zip(&self.now[at]).enumerate() {
                let drive = self.drive(link, at, index);
                let aim = Aim {
                    bias: 0.0,
                    position: now.position,
                    spring_position: drive.map(|it| it.start),
                    impulse: drive.map_or(0.0, |it| it.impulse),
                };
                let (mut row, uncapped) = (*row, drive.and_then(|it| it.uncapped));
                if let Some((motor, uncapped)) = row.freedom.motor.as_mut().zip(uncapped) {
                    *motor = Motor::velocity(uncapped.speed as f32, motor.max_effort);
                }
                let mut equation = row.equation(rigidity, aim);
                equation.speed = row.speed(&velocities);
                equations.push(equation);
                applied.push((aim.impulse, uncapped.map_or(0.0, |it| it.impulse)));
            }
        })?;
        for (Equation { impulse, .. }, (given, uncapped)) in
            mechanism.system.equations.iter_mut().zip(applied)
        {
            // A motor that is stalled still pushes, though it changes no velocity.
            *impulse = if uncapped.abs() > impulse.abs() { uncapped } else { *impulse } - given;
        }
        Some(added(velocities, changes))
    }

    /// The displacements that close the joints, and take back the [overruns](Row::overrun) of
    /// machines that end at these `velocities`. They are found as the velocities that would make them
    /// in a second.
    pub fn displacements(
        &self,
        mechanism: &mut Mechanism,
        velocities: &[Vector6],
    ) -> Option<Vec<Vector6>> {
        let (rigidities, duration) = (Rigidities::for_positions(mechanism), self.interval.duration);
        let max_shift = (MAX_CLOSING_SPEED + self.fastest_start()) * duration;
        let mut displacements = mechanism.solve(|at, link, equations| {
            for (index, row) in self.now[at].iter().enumerate() {
                let drive = self.drive(link, at, index).filter(|_| link.is_machine);
                let overrun = drive.map_or(0.0, |drive| {
                    let end = row.speed(&link.velocities(velocities));
                    row.overrun(drive.start, drive.mean_speeds(end, self.interval), duration)
                });
                let row = match overrun {
                    0.0 => *row,
                    position => Row { position, freedom: Freedom::LOCKED, ..*row },
                };
                let error = row.error(row.position);
                let max = if row.is_angular { MAX_CLOSING_TURN } else { max_shift };
                // Overlaps are left to the engine.
                let bias = link.joint().map_or(0.0, |_| error.clamp(-max, max));
                let aim = Aim { bias, position: row.position - error, ..Aim::default() };
                equations.push(row.equation(rigidities.of(link), aim));
            }
        })?;
        let excesses = displacements.iter().map(split).map(|[translation, turn]| {
            (translation.length() / (2.0 * max_shift)).max(turn.length() / MAX_CLOSING_TURN)
        });
        let excess = excesses.fold(1.0, f64::max);
        displacements.as_flattened_mut().iter_mut().for_each(|part| *part /= excess);
        Some(displacements)
    }

    /// The prediction for a row of the link `at`, if that row is solved again. The engine has had its
    /// own way with the springs and friction of ordinary joints.
    fn drive(&self, link: &Link, at: usize, index: usize) -> Option<Prediction> {
        let row = &self.now[at][index];
        let has_rigid_motor = row.freedom.motor.is_some_and(|motor| motor.spring.is_none());
        let takes_part = if link.is_machine { row.is_driven() } else { has_rigid_motor };
        self.predictions[at].get(index).copied().filter(|_| takes_part)
    }

    /// The greatest speed of a linear row when the interval began.
    fn fastest_start(&self) -> f64 {
        let rows = self.now.iter().zip(&self.predictions).flat_map(|it| it.0.iter().zip(it.1));
        rows.filter(|(row, _)| !row.is_angular).map(|(_, it)| it.speed.abs()).fold(0.0, f64::max)
    }
}
