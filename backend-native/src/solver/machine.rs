//! Gear, rack-and-pinion, pulley and path joints, as rows of the [direct solver](super::direct).
//!
//! Gauss-Seidel would need passes in proportion to the square of a gear train's ratio. So an island
//! with a machine is always solved directly, and machines need no SIMD. Like any joint's, their rows
//! are stiff springs that are held to the chords of their arcs, and leave
//! [drift](super::deflection) to the position correction.

use std::mem::replace;

use glam::{DVec3, Quat, Vec3Swizzles};
use physics_core::fallback::direct::{Vector6, add_scaled, dot};
use physics_core::fallback::machines::{
    Aim, MAX_ROWS, MachineJoint, Rigidity, Rows, Side, join, split, total_impulses, wrench_at,
};
use physics_core::{BodyIndex, BodySpec, DBodyState, JointIndex, Machine, Velocity, Wrench};

use super::direct::{DirectSpring, Equation};
use super::island::BatchIsland;
use super::softness::{Pass, Purpose, Softness, Stage};
use super::tables::SharedTables;
use super::view::{SolverBody, WorldView};
use crate::tuning::{
    CORRECTION_RATE, HELD_RATE_DECAY, MACHINE_SLOP, MAX_CLOSE_SPEED, MAX_HELD_RATE,
    SOFT_STEP_MAX_SWING,
};
use crate::world::joint_rows::StoredMachine;

/// A machine during a step.
pub struct SolverMachine {
    index: JointIndex,
    slots: [u32; 2],
    joint: MachineJoint,
    /// The substeps in 1/60 s that its motion needs.
    rate: f32,
    /// Its sides when the step began, and the second's arm now.
    start: [Side; 2],
    arm: DVec3,
    rows: Rows,
    states: [RowState; MAX_ROWS],
    /// The impulses that the bodies carry into the next substep.
    carried: [Vector6; 2],
}

#[derive(Clone, Copy, Default)]
struct RowState {
    /// The accumulated impulse of this substep.
    impulse: f64,
    /// `h C̈ / 2`, as for any joint.
    curvature: f64,
    drift: f64,
    /// The position when the substep began, which its springs keep to.
    start: f64,
    /// The error that its load has pressed into it.
    deflection: f64,
}

impl SolverMachine {
    /// The tables must have been filled.
    pub fn new(
        (index, stored): (JointIndex, &StoredMachine),
        slots: [u32; 2],
        world: &WorldView<'_>,
        tables: &SharedTables<'_>,
    ) -> Self {
        let held = stored.rate.min(MAX_HELD_RATE) / (1.0 + HELD_RATE_DECAY * tables.timing.dt);
        let rate = stored.joint.motion_rate(|body| body_at(body, world)).max(held);
        let mut joint = stored.joint.clone();
        joint.reaction = Wrench::ZERO;
        let start = Side::both(&joint.spec.joint, |body| body_at(body, world));
        let rows = joint.progress.begin(&joint.spec, &start);
        let mut states = [RowState::default(); MAX_ROWS];
        for (at, row) in rows.iter().enumerate().filter(|(_, row)| row.acts()) {
            let ([force, deflection], error) =
                (stored.rows[at].map(f64::from), row.error(row.position));
            states[at].impulse = force * f64::from(tables.timing.h);
            states[at].drift = error - error.max(-deflection).min(deflection);
        }
        let (arm, carried) = (start[1].arm, Default::default());
        let mut machine = Self { index, slots, joint, rate, start, arm, rows, states, carried };
        machine.find_curvatures(start, tables);
        machine
    }

    /// Tells its island what may change the island's momentum and energy, and what substeps it needs.
    pub fn request(&self, island: &mut BatchIsland) {
        if let Machine::Pulley { .. } = self.joint.spec.machine {
            island.boundary.add(Velocity::ZERO);
            island.is_anchored = true;
        }
        let requests = &mut island.requests;
        requests.is_driven |= island.boundary.does_work;
        for freedom in self.rows.iter().map(|row| row.freedom).filter(|it| !it.is_locked()) {
            let is_soft = freedom.limits != freedom.hard_limits();
            requests.is_driven |= freedom.motor.is_some() || is_soft;
            requests.has_limits |= freedom.limits.is_some() || freedom.friction > 0.0;
        }
        requests.accuracy = requests.accuracy.max(self.rate);
    }

    pub fn has_drift(&self) -> bool {
        self.states.iter().any(|state| state.drift.abs() > MACHINE_SLOP)
    }

    /// Applies what the bodies do not carry over by themselves, or all if they carry nothing.
    pub fn warm_start(&mut self, reapply: bool, tables: &SharedTables<'_>) {
        let impulses = self.impulses();
        let carried = replace(&mut self.carried, impulses);
        for (side, mut impulse) in impulses.into_iter().enumerate() {
            add_scaled(&mut impulse, &carried[side], if reapply { 0.0 } else { -1.0 });
            apply_impulse(self.slots[side], &impulse, tables);
        }
        self.states.iter_mut().zip(&self.rows).for_each(|(state, row)| state.start = row.position);
    }

    /// Measures it again, after the bodies have moved.
    pub fn update(&mut self, tables: &SharedTables<'_>) {
        let (sides, before) = (self.sides(tables), self.impulses());
        self.rows = self.joint.progress.advance(&self.joint.spec, &sides, tables.timing.h.into());
        self.arm = sides[1].arm;
        self.find_curvatures(sides, tables);
        self.note_swing(before, tables);
    }

    /// Its *swing* is the angle by which its impulses have turned since `before`, as the bodies'
    /// masses weigh them. So a long lever on a light body counts for much.
    fn note_swing(&mut self, before: [Vector6; 2], tables: &SharedTables<'_>) {
        let mut change = self.impulses();
        (0..2).for_each(|side| add_scaled(&mut change[side], &before[side], -1.0));
        let [change, whole] = [change, before].map(|impulses| {
            let square = |side: usize| {
                dot(&impulses[side], &response(self.slots[side], &impulses[side], tables))
            };
            square(0) + square(1)
        });
        if whole > 0.0 {
            let swing = (change / whole).sqrt() as f32;
            self.rate = self.rate.max(swing / (60.0 * tables.timing.h * SOFT_STEP_MAX_SWING));
        }
    }

    /// Accumulates the impulses of the substep.
    pub fn end_substep(&mut self, tables: &SharedTables<'_>) {
        self.add_to_reaction(self.impulses()[1], tables);
        for (state, row) in self.states.iter_mut().zip(&self.rows) {
            state.deflection = row.error(row.position - state.drift).abs();
        }
    }

    pub fn write_equations(
        &self,
        stage: Stage,
        spring: &DirectSpring,
        tables: &SharedTables<'_>,
        equations: &mut Vec<Equation>,
    ) {
        let timing = &tables.timing;
        let (h, bias_rate) = match stage {
            Stage::Substep(pass) => (timing.h, Softness::of_joint(pass, timing).bias_rate),
            Stage::Projection(Purpose::Impact) => (timing.h, 0.0),
            Stage::Projection(Purpose::Correction) => (timing.dt, 0.0),
        };
        let rigidity = Rigidity {
            h: h.into(),
            gains: spring.gains,
            max_impulses: [f64::INFINITY; 2],
            bias_rate: bias_rate.into(),
            holds: spring.holds,
        };
        let (rate, max) = (CORRECTION_RATE.min(1.0 / timing.dt), f64::from(MAX_CLOSE_SPEED));
        for (row, state) in self.rows.iter().zip(&self.states).filter(|(row, _)| row.acts()) {
            let bias = match stage {
                Stage::Substep(Pass::Biased) => state.curvature,
                Stage::Projection(Purpose::Correction) => {
                    let excess = state.drift - state.drift.clamp(-MACHINE_SLOP, MACHINE_SLOP);
                    (excess * f64::from(rate)).clamp(-max, max)
                }
                _ => -state.curvature,
            };
            let mut aim = Aim { bias, position: row.position - state.drift, ..Aim::default() };
            if let Stage::Substep(_) = stage {
                (aim.spring_position, aim.impulse) = (Some(state.start), state.impulse);
            }
            equations.push(row.equation(&rigidity, aim));
        }
    }

    pub fn read_impulses(
        &mut self,
        stage: Stage,
        equations: &[Equation],
        tables: &SharedTables<'_>,
    ) {
        let mut solved = equations.iter().map(|equation| equation.impulse);
        let rows = self.rows.iter();
        let impulses = rows.map(|row| row.acts().then(|| solved.next()).flatten().unwrap_or(0.0));
        match stage {
            Stage::Substep(_) => {
                let states = self.states.iter_mut().zip(impulses);
                let changes = states.map(|(state, new)| new - replace(&mut state.impulse, new));
                for (carried, added) in
                    self.carried.iter_mut().zip(total_impulses(&self.rows, changes))
                {
                    add_scaled(carried, &added, 1.0);
                }
            }
            Stage::Projection(Purpose::Impact) => {
                self.add_to_reaction(total_impulses(&self.rows, impulses)[1], tables)
            }
            Stage::Projection(Purpose::Correction) => {}
        }
    }

    /// Writes its results to the world, after any position correction.
    pub fn store(&mut self, world: &WorldView<'_>, tables: &SharedTables<'_>) {
        let (sides, timing) = (self.sides(tables), &tables.timing);
        self.joint.progress.advance(&self.joint.spec, &sides, 0.0);
        // SAFETY: a joint is in one batch, whose own thread runs this between parallel loops.
        let mut joint = unsafe { world.joints.get_mut(self.index) };
        let Some(stored) = joint.rows.as_mut().and_then(|rows| rows.machine.as_mut()) else {
            return;
        };
        (stored.joint.progress, stored.joint.reaction) = (self.joint.progress, self.joint.reaction);
        stored.rate = self.rate;
        for ([force, deflection], state) in stored.rows.iter_mut().zip(&self.states) {
            *force += (state.impulse as f32 / timing.h - *force) * timing.warm_start_weight();
            *deflection = if timing.method.is_damped { 0.0 } else { state.deflection as f32 };
        }
    }

    fn impulses(&self) -> [Vector6; 2] {
        total_impulses(&self.rows, self.states.iter().map(|state| state.impulse))
    }

    fn add_to_reaction(&mut self, impulse: Vector6, tables: &SharedTables<'_>) {
        let mean = wrench_at(&impulse, self.arm) * (1.0 / tables.timing.dt);
        self.joint.reaction = self.joint.reaction + mean;
    }

    fn sides(&self, tables: &SharedTables<'_>) -> [Side; 2] {
        [0, 1].map(|side| {
            let slot = self.slots[side] as usize;
            let [linear, angular] = tables.velocities.get(slot).map(|row| row.xyz().as_dvec3());
            let translation = tables.displacements.get(slot)[0].xyz().as_dvec3();
            let rotation = Quat::from_array(tables.rotations.get(slot).0).as_dquat().normalize();
            Side { linear, angular, ..self.start[side].moved(translation, rotation) }
        })
    }

    /// A row's curvature is how its speed changes in half a substep of free motion.
    fn find_curvatures(&mut self, mut sides: [Side; 2], tables: &SharedTables<'_>) {
        let time = f64::from(tables.timing.curvature_time());
        let mut later = [[0.0; 6]; 2];
        for (at, side) in sides.iter_mut().enumerate() {
            let [spin, precession] = tables.spins.get(self.slots[at] as usize).map(|row| row.xyz());
            side.angular = spin.as_dvec3();
            later[at] = join(side.linear, side.angular + precession.as_dvec3() * time);
        }
        let ahead = self.joint.progress.preview(&self.joint.spec, &sides, time);
        for ((state, row), ahead) in self.states.iter_mut().zip(&self.rows).zip(&ahead) {
            state.curvature = ahead.speed(&later) - row.speed(&sides.map(|side| side.velocity()));
        }
    }
}

fn body_at<'a>(body: BodyIndex, world: &'a WorldView<'_>) -> (&'a BodySpec, DBodyState) {
    let body = world.bodies.get(body);
    (&body.spec, body.state)
}

/// The velocity that an `impulse` adds to the body in a `slot`.
fn response(slot: u32, impulse: &Vector6, tables: &SharedTables<'_>) -> Vector6 {
    let ([linear, angular], mass) = (split(impulse), tables.masses.get(slot as usize));
    let [diagonal, off] = mass.inverse_inertia.map(|row| row.xyz().as_dvec3());
    let spin = diagonal * angular + off.zxy() * angular.yzx() + off.yzx() * angular.zxy();
    join(mass.inverse_mass.xyz().as_dvec3() * linear, spin)
}

fn apply_impulse(slot: u32, impulse: &Vector6, tables: &SharedTables<'_>) {
    let SolverBody::Dynamic(_) = tables.members[slot as usize] else { return };
    let added = split(&response(slot, impulse, tables));
    // SAFETY: machines are solved on the batch's own thread, between parallel loops.
    let mut rows = unsafe { tables.velocities.get_mut(slot as usize) };
    *rows = [0, 1].map(|part| (rows[part].xyz() + added[part].as_vec3()).into());
}
