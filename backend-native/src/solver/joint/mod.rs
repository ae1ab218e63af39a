//! Joints, one in each lane, assembled from parts. A plain ball joint is a [`Pivot`]. Any other
//! has [`Rows`] too, or those alone: each is a lock, or has a motor, friction and stops.
//!
//! The joints of a bundle have the same parts, so it pays for no others. The parts are solved as
//! one block. Taken in turn they would undo each other's work wherever a body is small beside its
//! distance from the pivot, and such a joint would sag.

mod drive;
mod line;
mod load;
mod pivot;
mod rows;
mod stance;
mod stops;
mod tear;

use glam::{Quat, Vec3};
use physics_core::{Freedom, JointIndex, Pose};

use super::Scene;
use super::bodies::SharedTables;
use super::schedule::Seats;
use super::sides::{Sides, moments, relative};
use super::softness::{Pass, Softness};
use crate::joints::Joint;
use crate::lanes::{MAX_LANES, Rotation, Simd, Twist, Vector, width};
use crate::tuning::{CONFINED_GIVE, JOINT_DAMPING_RATIO, JOINT_FREQUENCY};
use crate::workers::Findings;
use pivot::{Anchors, Pivot};
use rows::Rows;

/// One axis of the joint in each lane.
type Freedoms<'a> = [&'a Freedom; MAX_LANES];

/// Memory to use again.
pub type SpareRows<S> = Findings<Box<Rows<S>>>;

pub struct JointBundle<S: Simd> {
    sides: Sides<S>,
    anchors: Anchors<S>,
    /// Idle if the rows say so.
    pivot: Pivot<S>,
    /// The bodies apply each substep's impulses again in the next, along arms and axes that have
    /// turned since. This angular impulse on each side makes up the difference.
    arrears: [Vector<S>; 2],
    /// The sum of the linear impulses of the substeps before this one.
    forces: Vector<S>,
    indices: [u32; MAX_LANES],
    taken: usize,
    rows: Option<Box<Rows<S>>>,
}

/// A joint with its bodies as the step finds them.
#[derive(Clone, Copy)]
struct Setting<'a> {
    joint: &'a Joint,
    /// Each body's centre of mass and rotation.
    centers: [Pose; 2],
    /// From each centre of mass to the joint, in that body's axes.
    local_arms: [Vec3; 2],
    /// What is added to the response of its rows of travel, and of turning.
    give: [f32; 2],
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
        let (sides, mut anchors) = (Sides::new(simd, seats, tables), Anchors::new(simd, &settings));
        let pivot = Pivot {
            mass: anchors.response(&sides).factors(),
            impulse: Vector::gather(simd, |lane| settings[lane].joint.force) * tables.substep,
        };
        // Each substep begins by booking the one before, and the first has none.
        let zero = Vector::zero(simd);
        let (mut rows, mut forces) = (None, zero - pivot.impulse);
        if let Some(first) = &settings[0].joint.articulation {
            let rows = rows.insert(Rows::new(simd, &settings, first, tables.substep, spare.pop()));
            if !rows.pivoted {
                anchors.reach_across();
            }
            let unturned = Rotation::gather(simd, |_| Quat::IDENTITY.into());
            rows.measure(&sides, &anchors, &pivot, [unturned; 2]);
            (forces, rows.couples) = (forces - rows.total.linear, zero - rows.total.angular);
        }
        let Seats { indices, taken, .. } = *seats;
        Self { sides, anchors, pivot, arrears: [zero; 2], forces, indices, taken, rows }
    }

    pub fn give_up_rows(&mut self, spare: &SpareRows<S>) {
        self.rows.take().into_iter().for_each(|rows| spare.push(rows));
    }

    /// Applies the impulses that the last step ended with.
    #[inline(always)]
    pub fn warm_start(&self, tables: &SharedTables<'_>) {
        let mut velocities = self.sides.velocities(tables);
        self.push(&mut velocities, self.total());
        self.sides.set_velocities(tables, velocities);
    }

    #[inline(always)]
    pub fn solve(&mut self, pass: Pass, tables: &SharedTables<'_>, h: f32) {
        if pass == Pass::Relax {
            self.follow_bodies(tables);
        }
        let mut velocities = self.sides.velocities(tables);
        if pass == Pass::Mend {
            self.begin_substep(&mut velocities);
        }
        let softness = if pass == Pass::Mend {
            Softness::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, h)
        } else {
            Softness::RIGID
        };

        let mut motion = relative(&velocities, &self.anchors.arms);
        let mut added = Twist::zero(motion.linear.x.simd());
        let pivoted = self.is_pivoted();
        if pivoted && pass == Pass::Mend {
            let mut own = self.pivot.impulse;
            if let Some(rows) = &self.rows {
                own -= rows.holding(rows.total.angular);
            }
            added.linear = self.pivot.mend(motion.linear, &self.anchors, own, softness);
        } else if pivoted {
            added.linear = self.pivot.hold(motion.linear);
        }
        if let Some(rows) = &mut self.rows {
            motion.angular += rows.spin_from(added.linear);
            added += rows.solve(motion, pass, softness, h);
            added.linear += rows.holding(added.angular);
        }
        if pivoted {
            self.pivot.impulse += added.linear;
        }
        self.push(&mut velocities, added);
        self.sides.set_velocities(tables, velocities);
    }

    /// A blow can leave a joint just clear of the stop that bore it, which must bear the bounce too.
    #[inline(always)]
    pub fn take_up_slack(&mut self) {
        for line in self.rows.iter_mut().flat_map(|rows| &mut rows.lines) {
            line.take_up_slack();
        }
    }

    /// Stores the mean force and torque of the step.
    #[inline(always)]
    pub fn store(&self, scene: &Scene<'_>, h: f32) {
        self.report_strains(scene, h);
        let mean = 1.0 / scene.step.dt;
        let reactions = ((self.forces + self.total().linear) * mean).rows();
        for (&index, reaction) in self.indices[..self.taken].iter().zip(reactions) {
            scene.joints.update(JointIndex(index), |joint| joint.reaction = reaction);
        }
        let Some(rows) = &self.rows else { return };
        let torques = ((rows.couples + rows.total.angular) * mean).rows();
        for (&index, torque) in self.indices[..self.taken].iter().zip(torques) {
            scene.joints.update(JointIndex(index), |joint| {
                joint.articulation.iter_mut().for_each(|it| it.torque = torque.xyz());
            });
        }
    }

    /// Books the last substep's impulses, and makes up the arrears.
    #[inline(always)]
    fn begin_substep(&mut self, velocities: &mut [Twist<S>; 2]) {
        self.forces += self.total().linear;
        match &mut self.rows {
            None => self.sides.spin(velocities, self.arrears),
            Some(rows) => {
                rows.couples += rows.total.angular;
                self.sides.push(velocities, rows.arrears, self.arrears);
            }
        }
    }

    /// Turns the arms and axes with the bodies, and measures the errors again.
    #[inline(always)]
    fn follow_bodies(&mut self, tables: &SharedTables<'_>) {
        let before = self.moments(self.total());
        let turns = [self.sides.0[0].turn(tables), self.sides.0[1].turn(tables)];
        let [first, second] = self.sides.displacements(tables);
        self.anchors.follow(turns, second.linear - first.linear);
        if self.is_pivoted() {
            self.pivot.mass = self.anchors.response(&self.sides).factors();
        } else {
            self.anchors.reach_across();
        }
        if let Some(rows) = &mut self.rows {
            let force = rows.total.linear;
            rows.measure(&self.sides, &self.anchors, &self.pivot, turns);
            rows.arrears = rows.total.linear - force;
        }
        let after = self.moments(self.total());
        self.arrears = [after[0] - before[0], after[1] - before[1]];
        self.report_tears(tables);
    }

    #[inline(always)]
    fn is_pivoted(&self) -> bool {
        self.rows.as_ref().is_none_or(|rows| rows.pivoted)
    }

    /// The linear impulse and the couple of all its parts in this substep.
    #[inline(always)]
    fn total(&self) -> Twist<S> {
        let linear = self.pivot.impulse;
        match &self.rows {
            Some(rows) => Twist { linear: linear + rows.total.linear, ..rows.total },
            None => Twist { linear, angular: Vector::zero(linear.x.simd()) },
        }
    }

    /// About each centre of mass.
    #[inline(always)]
    fn moments(&self, wrench: Twist<S>) -> [Vector<S>; 2] {
        moments(&self.anchors.arms, wrench.linear, wrench.angular)
    }

    #[inline(always)]
    fn push(&self, velocities: &mut [Twist<S>; 2], wrench: Twist<S>) {
        self.sides.push(velocities, wrench.linear, self.moments(wrench));
    }
}
