//! Joints, one in each lane, assembled from parts: every joint has a [`Pivot`], and all but ball
//! joints have an [`Alignment`].
//!
//! The parts are solved as one block. Taken in turn they would undo each other's work wherever a
//! body is small beside its distance from the pivot, and such a joint would sag.

mod alignment;
mod pivot;

use glam::Vec3;
use physics_core::{JointIndex, JointKind, Pose};

use super::Scene;
use super::bodies::SharedTables;
use super::schedule::Seats;
use super::sides::{Sides, moments, relative};
use super::softness::{Pass, Softness};
use crate::joints::Joint;
use crate::lanes::{MAX_LANES, Simd, Vector, width};
use crate::tuning::{JOINT_DAMPING_RATIO, JOINT_FREQUENCY};
use alignment::Alignment;
use pivot::Pivot;

#[repr(C)]
pub struct JointBundle<S: Simd> {
    sides: Sides<S>,
    pivot: Pivot<S>,
    /// The bodies apply each substep's impulses again in the next, along arms and axes that have
    /// turned since. This angular impulse on each side makes up the difference.
    arrears: [Vector<S>; 2],
    indices: [u32; MAX_LANES],
    taken: usize,
    alignment: Option<Alignment<S>>,
}

/// A joint with its bodies as the step finds them.
#[derive(Clone, Copy)]
struct Setting<'a> {
    joint: &'a Joint,
    /// Each body's centre of mass and rotation.
    centers: [Pose; 2],
    /// From each centre of mass to the joint, in that body's axes.
    local_arms: [Vec3; 2],
}

impl<'a> Setting<'a> {
    #[inline]
    fn new(index: u32, scene: &'a Scene<'_>) -> Self {
        let joint = scene.joints.get(JointIndex(index));
        let mut setting = Self {
            joint,
            centers: [Pose::IDENTITY; 2],
            local_arms: joint.spec.frames.map(|frame| frame.position),
        };
        for (side, body) in joint.spec.bodies.iter().enumerate() {
            if let Some(body) = body.map(|body| scene.bodies.get(body)) {
                setting.centers[side] = Pose::new(body.center, body.state.pose.rotation);
                setting.local_arms[side] -= body.spec.mass.center;
            }
        }
        setting
    }
}

impl<S: Simd> JointBundle<S> {
    #[inline(always)]
    pub fn new(simd: S, seats: &Seats, scene: &Scene<'_>, tables: &SharedTables<'_>) -> Self {
        let mut settings = [Setting::new(seats.indices[0], scene); MAX_LANES];
        for (setting, &index) in settings.iter_mut().zip(&seats.indices).take(width::<S>()).skip(1)
        {
            *setting = Setting::new(index, scene);
        }
        let sides = Sides::new(simd, seats, tables);
        let pivot = Pivot::new(simd, &settings, &sides, scene.substep());
        let alignment = if settings[0].joint.spec.kind == JointKind::Ball {
            None
        } else {
            Some(Alignment::new(simd, &settings, &sides, &pivot, scene.substep()))
        };
        Self {
            sides,
            pivot,
            arrears: [Vector::zero(simd); 2],
            indices: seats.indices,
            taken: seats.taken,
            alignment,
        }
    }

    /// Applies the impulses that the last step ended with.
    #[inline(always)]
    pub fn warm_start(&self, tables: &SharedTables<'_>) {
        let mut velocities = self.sides.velocities(tables);
        self.sides.push(&mut velocities, self.pivot.impulse, self.moments());
        self.sides.set_velocities(tables, velocities);
    }

    #[inline(always)]
    pub fn solve(&mut self, pass: Pass, tables: &SharedTables<'_>, h: f32) {
        let zero = Vector::zero(self.pivot.impulse.x.simd());
        if pass == Pass::Relax {
            self.follow_bodies(tables);
        }
        let mut velocities = self.sides.velocities(tables);
        let softness = if pass == Pass::Mend {
            self.sides.spin(&mut velocities, self.arrears);
            Softness::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, h)
        } else {
            Softness::RIGID
        };

        let motion = relative(&velocities, &self.pivot.arms);
        let mut impulse = if pass == Pass::Mend {
            let rigid = zero - self.pivot.mass.solve(motion.linear + self.pivot.bias(softness));
            softness.soften(self.pivot.impulse, rigid)
        } else {
            zero - self.pivot.mass.solve(motion.linear)
        };
        let mut couple = zero;
        if let Some(alignment) = &mut self.alignment {
            let holding;
            (couple, holding) = alignment.solve(motion.angular, impulse, softness, h);
            impulse += holding;
        }
        self.pivot.impulse += impulse;
        self.sides.push(&mut velocities, impulse, moments(&self.pivot.arms, impulse, couple));
        self.sides.set_velocities(tables, velocities);
    }

    /// Stores forces and not impulses, so that they hold for a next step of any length.
    #[inline(always)]
    pub fn store(&self, scene: &Scene<'_>) {
        let forces = (self.pivot.impulse * (1.0 / scene.substep())).rows();
        let torques = (self.angular_impulse() * (1.0 / scene.substep())).rows();
        for lane in 0..self.taken {
            scene.joints.update(JointIndex(self.indices[lane]), |joint| {
                (joint.force, joint.torque) = (forces[lane], torques[lane])
            });
        }
    }

    /// Turns the arms and axes with the bodies, and measures the errors again.
    #[inline(always)]
    fn follow_bodies(&mut self, tables: &SharedTables<'_>) {
        let before = self.moments();
        let turns = [self.sides.0[0].turn(tables), self.sides.0[1].turn(tables)];
        let [first, second] = self.sides.displacements(tables);
        self.pivot.follow(&self.sides, turns, second.linear - first.linear);
        if let Some(alignment) = &mut self.alignment {
            alignment.follow(&self.sides, &self.pivot, turns, second.angular - first.angular);
        }
        let after = self.moments();
        self.arrears = [after[0] - before[0], after[1] - before[1]];
    }

    /// Of all the joint's impulses, about each centre of mass.
    #[inline(always)]
    fn moments(&self) -> [Vector<S>; 2] {
        let couple = match &self.alignment {
            Some(alignment) => alignment.impulse.of(&alignment.axes),
            None => Vector::zero(self.pivot.impulse.x.simd()),
        };
        moments(&self.pivot.arms, self.pivot.impulse, couple)
    }

    #[inline(always)]
    fn angular_impulse(&self) -> Vector<S> {
        match &self.alignment {
            Some(alignment) => alignment.impulse,
            None => Vector::zero(self.pivot.impulse.x.simd()),
        }
    }
}
