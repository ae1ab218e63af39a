//! Joints as the [direct solver](crate::solver::direct) takes them, one lane at a time.

use glam::DVec3;

use super::projection::Purpose;
use super::{JointBundle, softness};
use crate::lanes::{Simd, Twist};
use crate::solver::direct::{Equation, Mechanism, Term};
use crate::solver::softness::{Pass, Softness};
use crate::solver::tables::SharedTables;
use crate::tuning::{DIRECT_STIFFNESS, JOINT_DAMPING_RATIO, JOINT_FREQUENCY};

/// What a direct solve is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Substep(Pass),
    Projection(Purpose),
}

/// How the rigid parts of joints behave in a direct solve.
#[derive(Clone, Copy)]
pub struct Spring {
    /// Of a row of travel, and of turning.
    pub gains: [f64; 2],
    /// Of the mechanism.
    pub whole_mass: f64,
    /// Whether they keep their impulses at no speed, as a rigid row does and a spring does not.
    pub holds: bool,
}

impl Spring {
    /// The term of a lock with this `impulse` so far.
    pub fn lock(&self, is_angular: bool, target: f64, impulse: f64) -> Term {
        let offset = if self.holds { impulse } else { 0.0 };
        Term {
            offset,
            gain: self.gains[usize::from(is_angular)],
            target,
            bounds: Term::UNBOUNDED,
            guess: impulse,
        }
    }
}

impl Mechanism {
    /// The joints' `bundles` must have been aimed for this `stage`.
    pub fn solve_joints<S: Simd>(
        &mut self,
        stage: Stage,
        bundles: &mut [JointBundle<S>],
        tables: &SharedTables<'_>,
    ) {
        let timing = &tables.timing;
        let Softness { scale, .. } = Softness::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, timing);
        let spring = Spring {
            gains: self.masses.map(|mass| mass * f64::from(scale / (1.0 - scale))),
            whole_mass: self.masses[0] / DIRECT_STIFFNESS,
            holds: stage != Stage::Substep(Pass::Biased) || timing.method.is_damped,
        };
        self.equations.clear();
        for link in &mut self.links {
            let start = self.equations.len();
            bundles[link.bundle].write_equations(link.lane, stage, &spring, &mut self.equations);
            link.equations = start..self.equations.len();
        }
        self.solve(tables);
        for link in &self.links {
            bundles[link.bundle].read_impulses(
                link.lane,
                stage,
                &self.equations[link.equations.clone()],
            );
        }
    }
}

impl<S: Simd> JointBundle<S> {
    /// Finds the speeds that its parts aim at in a direct solve.
    #[inline(always)]
    pub fn aim(&mut self, stage: Stage, tables: &SharedTables<'_>) {
        let timing = &tables.timing;
        self.pivot.bias = match stage {
            Stage::Substep(Pass::Biased) => {
                self.pivot.curvature + self.anchors.bias(softness(Pass::Biased, timing))
            }
            Stage::Projection(Purpose::Correction) => self.correction_bias(tables),
            _ => self.pivot.curvature * -1.0,
        };
        for line in self.rows.iter_mut().flat_map(|rows| &mut rows.lines) {
            line.aim(stage, timing);
        }
    }

    /// Between the direct solves of a substep.
    #[inline(always)]
    pub fn follow_direct_solve(&mut self, tables: &SharedTables<'_>) {
        self.sum_rows();
        self.follow_bodies(&self.sides.velocities(tables), tables);
    }

    /// After the last direct solve of a substep.
    #[inline(always)]
    pub fn end_direct_solve(&mut self) {
        self.sum_rows();
        self.impulses += self.total();
    }

    #[inline(always)]
    fn sum_rows(&mut self) {
        if let Some(rows) = &mut self.rows {
            rows.total = Twist::zero(self.tolerance.simd());
            for line in &rows.lines {
                line.add_to(&mut rows.total, line.impulse);
            }
        }
    }

    fn write_equations(
        &self,
        lane: usize,
        stage: Stage,
        spring: &Spring,
        equations: &mut Vec<Equation>,
    ) {
        let arms = [0, 1].map(|side| self.anchors.arms[side].lane(lane).as_dvec3());
        if self.is_pivoted() {
            let is_warm = matches!(stage, Stage::Substep(_));
            let impulse =
                if is_warm { self.pivot.impulse.lane(lane).as_dvec3() } else { DVec3::ZERO };
            let bias = self.pivot.bias.lane(lane).as_dvec3();
            for (axis, direction) in DVec3::AXES.into_iter().enumerate() {
                let mut equation = Equation::new(direction, Some(arms), impulse[axis]);
                equation.push(spring.lock(false, -bias[axis], impulse[axis]));
                equations.push(equation);
            }
        }
        let lines = self.rows.iter().flat_map(|rows| &rows.lines);
        equations.extend(lines.clone().map(|line| line.equation(lane, arms, stage, spring)));
        if stage == Stage::Projection(Purpose::Correction) {
            // A rod or rope is a link too, and must be as hard to turn as the others.
            for along in lines.filter_map(|line| line.taut_direction(lane)) {
                for across in <[DVec3; 2]>::from(along.any_orthonormal_pair()) {
                    let mut equation = Equation::new(across, Some(arms), 0.0);
                    equation.push(Term { gain: spring.whole_mass, ..spring.lock(false, 0.0, 0.0) });
                    equations.push(equation);
                }
            }
        }
    }

    fn read_impulses(&mut self, lane: usize, stage: Stage, equations: &[Equation]) {
        let (pivot, others) = equations.split_at(if self.is_pivoted() { 3 } else { 0 });
        let force = glam::Vec3::from_array(std::array::from_fn(|axis| {
            pivot.get(axis).map_or(0.0, |it| it.impulse as f32)
        }));
        let lines = self.rows.iter_mut().flat_map(|rows| &mut rows.lines).zip(others);
        match stage {
            Stage::Substep(_) => {
                self.pivot.impulse.set_lane(lane, force);
                lines.for_each(|(line, equation)| {
                    line.impulse.set_lane(lane, equation.impulse as f32)
                });
            }
            Stage::Projection(Purpose::Impact) => {
                let Twist { linear, angular } = &mut self.impulses;
                linear.set_lane(lane, linear.lane(lane) + force);
                for (line, equation) in lines {
                    let sum = if line.axis.is_angular() { &mut *angular } else { &mut *linear };
                    sum.set_lane(
                        lane,
                        sum.lane(lane) + line.direction.lane(lane) * equation.impulse as f32,
                    );
                }
            }
            Stage::Projection(Purpose::Correction) => {}
        }
    }
}
