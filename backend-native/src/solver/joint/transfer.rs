//! From joints into lanes, and back.

use glam::{Quat, Vec3};
use physics_core::{JointIndex, Pose};

use super::pivot::{Anchors, Pivot};
use super::rows::Rows;
use super::{JointBundle, SpareRows};
use crate::articulation::MAX_CONSTRAINTS;
use crate::joints::Joint;
use crate::lanes::{MAX_LANES, Rotation, Row, Simd, Twist, Vector, gather_vector, scatter, width};
use crate::solver::Scene;
use crate::solver::deflection::{Deflection, Memory};
use crate::solver::layout::IslandEntry;
use crate::solver::schedule::Seats;
use crate::solver::sides::Sides;
use crate::solver::tables::SharedTables;
use crate::tuning::CONFINED_GIVE;

/// No joint is shorter than this many tolerances, or a wheel's would seem to swing.
const LEAST_LENGTH: f32 = 50.0;

/// A joint with its bodies as the step finds them.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub joint: &'a Joint,
    /// Each body's centre of mass and rotation.
    pub centers: [Pose; 2],
    /// From each centre of mass to the joint, in that body's axes.
    pub local_arms: [Vec3; 2],
    /// What is added to the response of its rows of travel, and of turning.
    pub give: [f32; 2],
}

impl<'a> Setting<'a> {
    #[inline]
    fn new(index: u32, scene: &'a Scene<'_>) -> Self {
        let joint = scene.joints.get(JointIndex(index));
        let mut setting = Self {
            joint,
            centers: [Pose::IDENTITY; 2],
            local_arms: joint.frames.map(|frame| frame.position),
            give: [0.0; 2],
        };
        for (side, body) in joint.bodies.iter().enumerate() {
            if let Some(body) = body.map(|body| scene.bodies.get(body)) {
                setting.centers[side] = Pose::new(body.center, body.state.pose.rotation);
                setting.local_arms[side] -= body.spec.mass.center;
                if body.is_dynamic() && !body.spec.locked_axes.is_empty() {
                    let give = CONFINED_GIVE / body.spec.mass.mass;
                    let lever = setting.local_arms[side].length() + body.spec.reach;
                    setting.give =
                        [setting.give[0] + give, setting.give[1] + give / (lever * lever)];
                }
            }
        }
        setting
    }
}

impl<S: Simd> JointBundle<S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        seats: &Seats,
        scene: &Scene<'_>,
        tables: &SharedTables<'_>,
        spare: &SpareRows<S>,
    ) -> Self {
        let mut settings = [Setting::new(seats.indices[0], scene); MAX_LANES];
        for (setting, &index) in settings.iter_mut().zip(&seats.indices).take(width::<S>()).skip(1)
        {
            *setting = Setting::new(index, scene);
        }
        let (timing, zero) = (&tables.timing, Vector::zero(simd));
        let (sides, tolerance) = Sides::new(simd, seats, tables);
        let mut rows = None;
        if let Some(first) = &settings[0].joint.articulation {
            rows = Some(Rows::new(simd, &settings, first, tolerance, timing, spare.pop()));
        }
        let pivoted = rows.as_ref().is_none_or(|rows| rows.pivoted);
        let mut anchors = Anchors::new(simd, &settings, &sides, pivoted);
        let mut length = tolerance * LEAST_LENGTH + anchors.offset.length();
        for (side, arm) in sides.0.iter().zip(anchors.arms) {
            length += side.inverse_mass.sum().positive().keep(arm.length());
        }
        let (force, preload) = gather_vector(simd, |lane| settings[lane].joint.force);
        let crept = gather_vector(simd, |lane| settings[lane].joint.reaction).1;
        let deflection = Deflection::of_joint(
            anchors.offset.length(),
            Memory { preload, crept },
            tolerance,
            timing,
        );
        let mut drift = zero.x;
        if pivoted {
            drift = anchors.set_drift_aside(deflection.first) / tolerance;
        }
        let mut bundle = Self {
            pivot: Pivot::new(force * timing.h, deflection),
            sides,
            anchors,
            pending: (zero, [zero; 2]),
            impulses: Twist::zero(simd),
            previous: Twist::zero(simd),
            fastest_swing: zero.x,
            fastest_spin: zero.x,
            inverse_length: length.to_mass(),
            tolerance,
            drift,
            has_drift: false,
            indices: seats.indices,
            taken: seats.taken,
            rows,
        };
        let unturned = Rotation::gather(simd, |_| Quat::IDENTITY.into());
        bundle.measure([unturned; 2], &bundle.sides.velocities(tables), tables);
        for line in bundle.rows.iter_mut().flat_map(|rows| &mut rows.lines) {
            bundle.drift = bundle.drift.max(line.set_drift_aside(timing));
        }
        bundle.has_drift = bundle.drift.above(zero.x + timing.joint_slop()).any();
        bundle
    }

    pub fn give_up_rows(&mut self, spare: &SpareRows<S>) {
        self.rows.take().into_iter().for_each(|rows| spare.push(rows));
    }

    /// Stores the mean force and torque of the step. The warm start is kept as forces, which hold
    /// for a substep of any length.
    #[inline(always)]
    pub fn store(&self, islands: &[IslandEntry], scene: &Scene<'_>, tables: &SharedTables<'_>) {
        let timing = &tables.timing;
        let (per_substep, weight) = (1.0 / timing.h, timing.warm_start_weight());
        let mean = self.impulses * (1.0 / timing.dt);
        let (reactions, torques) = (mean.linear.rows(), mean.angular.rows());
        let Vector { x, y, z } = self.pivot.impulse * per_substep;
        let memory = self.pivot.deflection.memory(self.anchors.offset.length());
        let forces = scatter([x, y, z, memory.preload]);
        let mut memories = [memory; MAX_CONSTRAINTS];
        for (memory, line) in memories.iter_mut().zip(self.rows.iter().flat_map(|rows| &rows.lines))
        {
            *memory = line.spring.memory(line.deflection());
        }
        for lane in (0..self.taken).filter(|&it| islands[self.sides.island(it, tables)].is_accepted)
        {
            scene.joints.update(JointIndex(self.indices[lane]), |joint| {
                joint.reaction = Row::new(reactions[lane].xyz(), memory.crept.lane(lane));
                if self.is_pivoted() {
                    joint.force =
                        Row::new(joint.force.lerp(forces[lane], weight).xyz(), forces[lane].0[3]);
                }
                let (Some(rows), Some(parts)) = (&self.rows, &mut joint.articulation) else {
                    return;
                };
                parts.torque = torques[lane].xyz();
                for ((constraint, line), memory) in
                    parts.constraints.iter_mut().zip(&rows.lines).zip(&memories)
                {
                    let effort = line.impulse.lane(lane) * per_substep;
                    constraint.effort = constraint.effort * (1.0 - weight) + effort * weight;
                    constraint.memory = [memory.preload.lane(lane), memory.crept.lane(lane)];
                }
            });
        }
    }
}
