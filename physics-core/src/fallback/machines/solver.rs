//! Machines for an engine that has no such rows. They are solved around each of its steps, in a
//! model of their [mechanism](super::mechanism).
//!
//! 1. **Predict.** The model is solved for the step. The machines' part of its impulses goes to the
//!    engine as steady forces, which the engine's own joints, motors and contacts then meet.
//! 2. **[Project](super::projection).** What the model did not foresee has left errors in the joints' speeds and
//!    positions. The least change that removes them is applied.
//!
//! The engine is taken to move its bodies in substeps of `h`, each at the velocity that ends it. So
//! a velocity belongs to the middle of the last substep, and there it must run along the machine.
//! A force that is normal to the machine halfway between two such times does no work.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use glam::{DVec3, Vec3};

use super::geometry::joint_rows;
use super::mechanism::{Host, Link, Mechanism, Member, Source, sides};
use super::projection::{Prediction, Predictions, Projection, Uncapped};
use super::rigidities::Rigidities;
use super::row::{Aim, Rigidity, Row, Rows, join, split};
use super::{MachineJoint, total_impulses, work, wrench_at};
use crate::fallback::direct::{Equation, Vector6, add_scaled};
use crate::fallback::gyroscopic::midpoint_spin;
use crate::{BodyIndex, BodyKind, Freedom, JointIndex, Machine, MachineSpec, Spring, Wrench};

/// The engine gets no more of a path's motor than would move a free cart by this fraction of its
/// radius in an interval. The projection supplies the rest. An engine's contacts are tuned to the
/// lighter body, so a steady force would twist a light cart and drive it into the load that it pushes.
const MAX_PUSH: f32 = 0.02;

/// One step of the engine. Times are in s.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub duration: f64,
    /// The length of its substeps.
    pub substep: f64,
    /// The length of the game's step, over which reactions are averaged.
    pub step: f64,
    pub gravity: Vec3,
}

/// What a projection does to a body. Each has a linear and an angular part.
#[derive(Clone, Copy, Debug)]
pub struct Correction {
    pub body: BodyIndex,
    /// Its new velocity.
    pub velocity: [DVec3; 2],
    /// How its centre of mass moves, and it turns about that.
    pub displacement: [DVec3; 2],
    /// The machines' own part of the impulse, as a mean load over the interval.
    pub load: Wrench,
}

/// The machines of a world.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Machines {
    joints: BTreeMap<JointIndex, MachineJoint>,
    /// For all the joints of the mechanisms whose interval is under way.
    #[cfg_attr(feature = "serde", serde(skip))]
    predictions: BTreeMap<JointIndex, Predictions>,
}

impl Machines {
    pub fn set(&mut self, joint: JointIndex, spec: &MachineSpec) {
        let entry = self.joints.entry(joint).and_modify(|machine| machine.update(spec));
        entry.or_insert_with(|| MachineJoint::new(spec));
    }

    pub fn remove(&mut self, joint: JointIndex) {
        self.joints.remove(&joint);
    }

    pub fn get(&self, joint: JointIndex) -> Option<&MachineJoint> {
        self.joints.get(&joint)
    }

    pub fn joints(&self) -> impl Iterator<Item = JointIndex> {
        self.joints.keys().copied()
    }

    /// Begins a machine's reaction anew, in a step in which it is awake.
    pub fn clear_reaction(&mut self, joint: JointIndex) {
        self.joints
            .entry(joint)
            .and_modify(|machine| machine.last_force = take(&mut machine.reaction).force.length());
    }

    /// The forces of these `machines` in the coming interval, about each body's centre of mass.
    pub fn predict(
        &mut self,
        host: &impl Host,
        machines: &[JointIndex],
        interval: impl Fn(BodyIndex) -> Interval,
    ) -> Vec<(BodyIndex, Wrench)> {
        let mut forces = Vec::new();
        for mut mechanism in self.mechanisms(host, machines) {
            let interval = interval(mechanism.members[0].index);
            let loads = self.predict_one(host, &mut mechanism, interval).unwrap_or_default();
            forces.extend(mechanism.members.iter().map(|it| it.index).zip(loads));
        }
        forces.retain(|&(_, force)| force != Wrench::ZERO);
        forces
    }

    /// What closes these `machines`, after the interval.
    pub fn project(
        &mut self,
        host: &impl Host,
        machines: &[JointIndex],
        interval: impl Fn(BodyIndex) -> Interval,
    ) -> Vec<Correction> {
        let mechanisms = self.mechanisms(host, machines).into_iter();
        let corrections = mechanisms.filter_map(|mut mechanism| {
            let interval = interval(mechanism.members[0].index);
            self.project_one(host, &mut mechanism, interval)
        });
        let corrections = corrections.flatten().collect();
        self.predictions.clear();
        corrections
    }

    /// Measures these `machines` again, once the corrections have been applied.
    pub fn finish(&mut self, host: &impl Host, machines: &[JointIndex]) {
        for joint in machines {
            let Some(MachineJoint { spec, progress, .. }) = self.joints.get_mut(joint) else {
                continue;
            };
            progress.advance(spec, &sides(host, &spec.joint), 0.0);
        }
    }

    fn mechanisms(&self, host: &impl Host, machines: &[JointIndex]) -> Vec<Mechanism> {
        let (mut seen, mut mechanisms) = (BTreeSet::new(), Vec::new());
        for body in machines.iter().flat_map(|&joint| host.joint(joint).bodies).flatten() {
            if host.body(body).0.kind == BodyKind::Dynamic && !seen.contains(&body) {
                mechanisms.push(Mechanism::gather(host, body, &mut seen));
            }
        }
        for link in mechanisms.iter_mut().flat_map(|mechanism| &mut mechanism.links) {
            if let Some(machine) = self.of(link) {
                (link.sides, link.is_machine) = (sides(host, &machine.spec.joint), true);
            }
        }
        mechanisms
    }

    /// The first pass finds the velocities, along which the second measures the rows again. A third
    /// holds motors to what the engine may get, if any needs more.
    fn predict_one(
        &mut self,
        host: &impl Host,
        mechanism: &mut Mechanism,
        interval: Interval,
    ) -> Option<Vec<Wrench>> {
        let Interval { duration, substep, .. } = interval;
        for link in &mechanism.links {
            let Some(MachineJoint { spec, progress, .. }) = self.of_mut(link) else { continue };
            progress.begin(spec, &link.sides);
        }
        let members = &mechanism.members;
        let start = Vec::from_iter(members.iter().map(Member::velocity));
        let free = Vec::from_iter(members.iter().map(|it| free_velocity(it, host, interval)));
        let dampers =
            Vec::from_iter(mechanism.links.iter().map(|it| self.dampers(mechanism, it, duration)));
        let measure = |mechanism: &Mechanism, velocities: &[Vector6], time| {
            let mut rows = self.rows(host, mechanism, velocities, time);
            rows.iter_mut().zip(&dampers).for_each(|(rows, dampers)| rows.extend(dampers.clone()));
            rows
        };
        let now = measure(mechanism, &start, 0.0);
        let rigidities = Rigidities::for_prediction(mechanism, duration);
        // Returns the rows, and brings the velocities at the `end` up to date.
        let solve = |mechanism: &mut Mechanism, end: &mut Vec<Vector6>, max_pushes: &[f32]| {
            let impulses = Vec::from_iter(mechanism.system.equations.iter().map(|it| it.impulse));
            let mean = combined(&start, end, 0.5 + 0.5 * substep / duration);
            let rows = measure(mechanism, &mean, 0.5 * (duration - substep));
            let last = measure(mechanism, &mean, duration - 0.5 * substep);
            let changes = mechanism.solve(|at, link, equations| {
                let [free, end] = [&free, &*end].map(|it| link.velocities(it));
                for ((row, now), last) in rows[at].iter().zip(&now[at]).zip(&last[at]) {
                    let aim = Aim {
                        bias: last.speed(&end) - row.speed(&end),
                        position: now.position,
                        spring_position: Some(now.position),
                        impulse: impulses.get(equations.len()).copied().unwrap_or(0.0),
                    };
                    let row = max_pushes.get(at).map_or(*row, |&max| row.with_max_push(max));
                    equations.push(unapplied(&row, rigidities.of(link), aim, row.speed(&free)));
                }
            })?;
            *end = added(&free, changes);
            Some([rows, last])
        };
        let mut end = start.clone();
        solve(mechanism, &mut end, &[])?;
        let [mut rows, last] = solve(mechanism, &mut end, &[])?;

        let max_pushes =
            Vec::from_iter(mechanism.links.iter().map(|it| self.max_push(mechanism, it, duration)));
        let predict = |(at, link): (usize, &Link)| {
            let [start, end] = [&start, &end].map(|it| link.velocities(it));
            let rows = now[at].iter().zip(&last[at]).zip(mechanism.impulses(at));
            Predictions::from_iter(rows.map(|((row, last), impulse)| {
                let is_capped = row.with_max_push(max_pushes[at]).freedom != row.freedom
                    && impulse.abs() > f64::from(max_pushes[at]) * duration;
                let uncapped = is_capped.then(|| Uncapped { speed: last.speed(&end), impulse });
                Prediction { start: row.position, speed: row.speed(&start), impulse, uncapped }
            }))
        };
        let predictions = Vec::from_iter(mechanism.links.iter().enumerate().map(predict));
        if predictions.iter().flatten().any(|it| it.uncapped.is_some()) {
            [rows, _] = solve(mechanism, &mut end, &max_pushes)?;
        }
        for ((at, link), mut own) in mechanism.links.iter().enumerate().zip(predictions) {
            own.iter_mut().zip(mechanism.impulses(at)).for_each(|(it, given)| it.impulse = given);
            self.predictions.extend(link.joint().map(|joint| (joint, own)));
            let Some(machine) = self.of_mut(link) else { continue };
            machine.work.begin(&rows[at], mechanism.impulses(at), &link.sides);
        }
        let mean = combined(&start, &end, 0.5);
        Some(self.book(mechanism, &rows, &mean, 0.5 * (duration - substep), interval))
    }

    /// The greatest force of a link's motor that the engine gets, in N.
    fn max_push(&self, mechanism: &Mechanism, link: &Link, duration: f64) -> f32 {
        let is_path =
            self.of(link).is_some_and(|it| matches!(it.spec.machine, Machine::Path { .. }));
        let places = link.places.iter().flatten().filter(|_| is_path);
        let specs = places.map(|&place| &mechanism.members[place as usize].spec);
        let least = specs.map(|it| it.mass.mass * it.bounding_radius).fold(f32::INFINITY, f32::min);
        2.0 * MAX_PUSH * least / (duration * duration) as f32
    }

    /// A rope's pull at an arm turns a body back like a spring. As a steady torque, that would
    /// overshoot on a light hook. So what is too stiff for the interval is matched by damping
    /// (Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody
    /// Dynamics", 2017).
    fn dampers(&self, mechanism: &Mechanism, link: &Link, duration: f64) -> Rows {
        let mut rows = Rows::new();
        let Some(machine) = self.of(link) else { return rows };
        let Machine::Pulley { ratio, .. } = machine.spec.machine else { return rows };
        for (side, force) in
            [machine.last_force / ratio, machine.last_force].into_iter().enumerate()
        {
            let Some(place) = link.places[side] else { continue };
            let Member { spec, state, .. } = &mechanism.members[place as usize];
            let (arm, h) = (link.sides[side].arm.as_vec3(), duration as f32);
            for axis in <[Vec3; 2]>::from(arm.normalize_or(Vec3::Y).any_orthonormal_pair()) {
                let moment = 1.0 / axis.dot(spec.inverse_inertia(state.pose.rotation) * axis);
                let (damping, mut jacobians) =
                    (force * arm.length() * h - moment / h, [[0.0; 6]; 2]);
                if damping > 0.0 {
                    jacobians[side] = join(DVec3::ZERO, axis.as_dvec3());
                    let freedom = Freedom::FREE.spring(0.0, Spring::new(0.0, damping));
                    rows.push(Row {
                        axis: None,
                        is_angular: true,
                        position: 0.0,
                        jacobians,
                        freedom,
                    });
                }
            }
        }
        rows
    }

    fn project_one(
        &mut self,
        host: &impl Host,
        mechanism: &mut Mechanism,
        interval: Interval,
    ) -> Option<Vec<Correction>> {
        let Interval { duration, substep, .. } = interval;
        for link in &mechanism.links {
            let Some(MachineJoint { spec, progress, .. }) = self.of_mut(link) else { continue };
            progress.advance(spec, &link.sides, duration);
        }
        let end = Vec::from_iter(mechanism.members.iter().map(Member::velocity));
        let [now, behind] = [0.0, -0.5 * substep].map(|it| self.rows(host, mechanism, &end, it));
        let predictions = mechanism.links.iter().map(|link| {
            link.joint().and_then(|joint| self.predictions.remove(&joint)).unwrap_or_default()
        });
        let projection = Projection { now, behind, predictions: predictions.collect(), interval };

        let mut velocities = projection.velocities(mechanism, &end)?;
        let loads = self.book(mechanism, &projection.behind, &end, -0.5 * substep, interval);
        let rest = vec![work::rest_velocity(mechanism, &velocities); end.len()];
        let surplus = self.surplus(mechanism, &end, &velocities, &rest);
        if surplus > 0.0 {
            let least = projection.velocities(mechanism, &rest)?;
            let kept = 1.0 - surplus / work::energy(mechanism, &velocities, &least);
            velocities = combined(&least, &velocities, kept.max(0.0).sqrt());
        }

        let displacements = projection.displacements(mechanism, &velocities)?;
        let correction = |(at, member): (usize, &Member)| Correction {
            body: member.index,
            velocity: split(&member.unlocked(&velocities[at])),
            displacement: split(&displacements[at]),
            load: loads[at],
        };
        Some(mechanism.members.iter().enumerate().map(correction).collect())
    }

    /// The energy to take back from a mechanism whose velocities were projected from `before`.
    fn surplus(
        &mut self,
        mechanism: &Mechanism,
        before: &[Vector6],
        after: &[Vector6],
        rest: &[Vector6],
    ) -> f64 {
        let count = mechanism.links.iter().filter_map(|link| self.of(link)).count() as f64;
        let [lost, energy] = [before, rest].map(|it| work::energy(mechanism, after, it) / count);
        let surpluses = mechanism.links.iter().filter_map(|link| {
            let work = &mut self.of_mut(link)?.work;
            work.end(&link.sides, lost, mechanism.radius);
            Some(work.settle(energy))
        });
        surpluses.sum()
    }

    /// The rows of each link that act, after these `velocities` have moved the bodies for `time`.
    fn rows(
        &self,
        host: &impl Host,
        mechanism: &Mechanism,
        velocities: &[Vector6],
        time: f64,
    ) -> Vec<Rows> {
        let rows = mechanism.links.iter().map(|link| {
            let sides = link.sides_at(velocities);
            let mut rows = match (&link.source, self.of(link)) {
                (_, Some(machine)) => machine.progress.preview(&machine.spec, &sides, time),
                (&Source::Joint(joint), _) => {
                    joint_rows(host.joint(joint), &sides.map(|side| side.advanced(time)))
                }
                (Source::Contact(rows), _) => Rows::clone(rows),
            };
            rows.retain(|row| row.acts());
            rows
        });
        rows.collect()
    }

    /// Adds the machines' impulses in the last solve to their reactions, and returns their mean load
    /// on each member. The `rows` were measured at these `velocities` and this `time`.
    fn book(
        &mut self,
        mechanism: &Mechanism,
        rows: &[Rows],
        velocities: &[Vector6],
        time: f64,
        interval: Interval,
    ) -> Vec<Wrench> {
        let mut loads = vec![[0.0; 6]; mechanism.members.len()];
        for (at, link) in mechanism.links.iter().enumerate() {
            let Some(machine) = self.of_mut(link) else { continue };
            let impulses = total_impulses(&rows[at], mechanism.impulses(at));
            let arm = link.sides_at(velocities)[1].advanced(time).arm;
            let mean = impulses[1].map(|part| part / interval.step);
            machine.reaction = machine.reaction + wrench_at(&mean, arm);
            for (place, impulse) in link.places.into_iter().zip(&impulses) {
                let Some(place) = place else { continue };
                add_scaled(&mut loads[place as usize], impulse, 1.0 / interval.duration);
            }
        }
        let members = mechanism.members.iter().zip(&loads);
        members.map(|(member, load)| wrench_at(&member.unlocked(load), DVec3::ZERO)).collect()
    }

    fn of(&self, link: &Link) -> Option<&MachineJoint> {
        self.joints.get(&link.joint()?)
    }

    fn of_mut(&mut self, link: &Link) -> Option<&mut MachineJoint> {
        self.joints.get_mut(&link.joint()?)
    }
}

/// The equation of a `row` at this `speed`, whose impulse so far is only a guess.
fn unapplied(row: &Row, rigidity: &Rigidity, aim: Aim, speed: f64) -> Equation {
    let mut equation = row.equation(rigidity, aim);
    (equation.impulse, equation.speed) = (0.0, speed);
    equation
}

pub(super) fn added(velocities: &[Vector6], mut changes: Vec<Vector6>) -> Vec<Vector6> {
    changes.iter_mut().zip(velocities).for_each(|(sum, velocity)| add_scaled(sum, velocity, 1.0));
    changes
}

/// The velocities this `fraction` of the way from `start` to `end`.
fn combined(start: &[Vector6], end: &[Vector6], fraction: f64) -> Vec<Vector6> {
    let between = |(start, end): (&Vector6, &Vector6)| {
        std::array::from_fn(|axis| start[axis] + fraction * (end[axis] - start[axis]))
    };
    start.iter().zip(end).map(between).collect()
}

/// The velocity of a body after the interval, if nothing held it.
fn free_velocity(member: &Member, host: &impl Host, interval: Interval) -> Vector6 {
    let (Member { spec, state, .. }, duration) = (member, interval.duration);
    let load = host.load(member.index) + member.outside_load;
    let [linear, mut angular] = split(&member.velocity());
    if !spec.locked_axes.rotation().any() {
        let (axes, moments) = (member.axes(), spec.mass.principal_inertia.as_dvec3());
        let midway = axes * midpoint_spin(moments, axes.transpose() * angular, 0.5 * duration);
        angular = 2.0 * midway - angular;
    }
    let acceleration = interval.gravity * spec.gravity_scale + load.force / spec.mass.mass;
    let spin_up = spec.inverse_inertia(state.pose.rotation) * load.torque;
    let decay = |rate: f32| libm::exp(-f64::from(rate) * duration);
    member.unlocked(&join(
        (linear + acceleration.as_dvec3() * duration) * decay(spec.linear_damping),
        (angular + spin_up.as_dvec3() * duration) * decay(spec.angular_damping),
    ))
}
