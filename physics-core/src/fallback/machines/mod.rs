//! Gear, rack-and-pinion, pulley and path joints.
//!
//! [`MachineJoint`] turns each into [`Row`]s between its two bodies. The front end reads those, and
//! native solves them. For an engine that cannot take such rows, [`Machines`] solves them around
//! the engine's step.

mod geometry;
mod mechanism;
mod projection;
mod rigidities;
mod row;
mod solver;
mod work;

use glam::DVec3;

use super::direct::{Vector6, add_scaled};
use super::substeps::{MAX_PHASE, MAX_SWING};
use crate::{BodyIndex, BodyKind, BodySpec, DBodyState, Machine, MachineSpec, Wrench};
pub use geometry::{Progress, Side};
pub use mechanism::{Host, Touch};
pub use row::{Aim, MAX_ROWS, Rigidity, Row, Rows, join, split};
pub use solver::{Correction, Interval, Machines};

/// Teeth that are forced farther than this out of mesh skip, in radians or m.
const MAX_SLIP: f64 = 0.5;
/// How far ahead a machine is measured to find how fast its rows turn, in s.
const PROBE_TIME: f64 = 1e-3;

/// A machine, and what its bodies' poses do not tell of it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MachineJoint {
    pub spec: MachineSpec,
    pub progress: Progress,
    /// Its mean load on the second body, in the last step in which it was awake.
    pub reaction: Wrench,
    /// The force of that load, in the step before.
    last_force: f32,
    work: work::Work,
}

impl MachineJoint {
    pub fn new(spec: &MachineSpec) -> Self {
        Self {
            spec: spec.clone(),
            progress: Progress::of(spec),
            reaction: Wrench::ZERO,
            last_force: 0.0,
            work: Default::default(),
        }
    }

    /// Takes a new `spec`. Its teeth stay in mesh as they are.
    pub fn update(&mut self, spec: &MachineSpec) {
        self.spec = spec.clone();
        let slip = std::mem::replace(&mut self.progress, Progress::of(spec)).slip;
        self.progress.slip = slip;
    }

    /// The substeps in 1/60 s that resolve its motion: how its rows turn, how a body swings about its
    /// anchor, and how that body oscillates under the last load.
    pub fn motion_rate<'a>(&self, body: impl Fn(BodyIndex) -> (&'a BodySpec, DBodyState)) -> f32 {
        let (sides, mut progress) = (Side::both(&self.spec.joint, &body), self.progress);
        let rows = progress.begin(&self.spec, &sides);
        let ahead = progress.preview(&self.spec, &sides, PROBE_TIME);
        let turns = rows.iter().zip(&ahead).filter(|(row, _)| row.acts()).map(|(row, ahead)| {
            let direction = |row: &Row, side| split(&row.jacobians[side])[0].normalize_or_zero();
            let turn = |side| direction(row, side).cross(direction(ahead, side)).length();
            if row.is_angular { 0.0 } else { turn(0).max(turn(1)) / PROBE_TIME }
        });
        let mut rate = turns.fold(0.0, f64::max) as f32 / MAX_SWING;

        let force = self.reaction.force.length();
        let forces = match self.spec.machine {
            Machine::Pulley { ratio, .. } => [Some(force / ratio), Some(force)],
            Machine::Path { .. } => [None, Some(force)],
            Machine::Gear { .. } | Machine::RackAndPinion { .. } => [None; 2],
        };
        for ((side, index), force) in sides.iter().zip(self.spec.joint.bodies).zip(forces) {
            let Some(((spec, _), force)) = index.map(&body).zip(force) else { continue };
            if spec.kind == BodyKind::Dynamic {
                let arm = side.arm.length() as f32;
                let swing =
                    side.angular.cross(side.arm).length() as f32 / arm.max(spec.bounding_radius);
                let frequency = (force * arm / spec.mass.principal_inertia.min_element()).sqrt();
                rate = rate.max(swing / MAX_SWING).max(frequency / MAX_PHASE);
            }
        }
        rate / 60.0
    }
}

/// What the `impulses` of some `rows` give each body, about its centre of mass.
pub fn total_impulses(rows: &[Row], impulses: impl IntoIterator<Item = f64>) -> [Vector6; 2] {
    let mut totals = [[0.0; 6]; 2];
    for (row, impulse) in rows.iter().zip(impulses) {
        (0..2).for_each(|side| add_scaled(&mut totals[side], &row.jacobians[side], impulse));
    }
    totals
}

/// A `load` about a centre of mass, as one about the point at `arm` from there.
pub fn wrench_at(load: &Vector6, arm: DVec3) -> Wrench {
    let [force, torque] = split(load);
    Wrench::new(force.as_vec3(), (torque - arm.cross(force)).as_vec3())
}
