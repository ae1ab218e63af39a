//! Joints as the [direct solver](crate::solver::direct) takes them, one lane at a time.

use glam::DVec3;

use super::{JointBundle, projection};
use crate::simd::{Simd, Spatial};
use crate::solver::direct::{DirectSpring, Equation, Mechanism, Term};
use crate::solver::softness::{Pass, Purpose, Softness, Stage};
use crate::solver::tables::SharedTables;
use crate::tuning::{DIRECT_STIFFNESS, JOINT_DAMPING_RATIO, JOINT_FREQUENCY};

/// Solves one mechanism. [`set_biases`] must have prepared the `bundles` for this `stage`.
pub fn solve<S: Simd>(
    mechanism: &mut Mechanism,
    stage: Stage,
    bundles: &mut [JointBundle<S>],
    tables: &SharedTables<'_>,
) {
    let timing = &tables.timing;
    let scale = Softness::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, timing).mass_scale;
    let stiffness = if mechanism.machines.is_empty() { 1.0 } else { mechanism.machine_stiffness };
    let spring = DirectSpring {
        gains: mechanism.masses.map(|mass| mass * f64::from(scale / (1.0 - scale)) * stiffness),
        whole_mass: mechanism.masses[0] / DIRECT_STIFFNESS,
        holds: stage != Stage::Substep(Pass::Biased) || timing.method.is_damped,
    };
    let Mechanism { joints, machines, system, .. } = mechanism;
    system.clear();
    let mut machines = machines.iter();
    for joint in &*joints {
        let equations = &mut system.equations;
        match joint.is_machine.then(|| machines.next()).flatten() {
            Some(machine) => machine.write_equations(stage, &spring, tables, equations),
            None => write_equations(&bundles[joint.bundle], joint.lane, stage, &spring, equations),
        }
        system.end_constraint(joint.places);
    }
    mechanism.solve(tables);
    let mut machines = mechanism.machines.iter_mut();
    for (joint, constraint) in mechanism.joints.iter().zip(&mechanism.system.constraints) {
        let equations = &mechanism.system.equations[constraint.equations.clone()];
        match joint.is_machine.then(|| machines.next()).flatten() {
            Some(machine) => machine.read_impulses(stage, equations, tables),
            None => read_impulses(&mut bundles[joint.bundle], joint.lane, stage, equations),
        }
    }
}

/// Finds the bias of each of the joints' parts for a direct solve.
#[inline(always)]
pub fn set_biases<S: Simd>(bundle: &mut JointBundle<S>, stage: Stage, tables: &SharedTables<'_>) {
    let timing = &tables.timing;
    bundle.point.bias = match stage {
        Stage::Substep(Pass::Biased) => {
            bundle.point.curvature + bundle.anchors.bias(Softness::of_joint(Pass::Biased, timing))
        }
        Stage::Projection(Purpose::Correction) => projection::correction_bias(bundle, tables),
        _ => bundle.point.curvature * -1.0,
    };
    for row in bundle.block.iter_mut().flat_map(|block| &mut block.rows) {
        row.set_bias(stage, timing);
    }
}

/// Updates the anchors between the direct solves of a substep.
#[inline(always)]
pub fn update_anchors<S: Simd>(bundle: &mut JointBundle<S>, tables: &SharedTables<'_>) {
    sum_rows(bundle);
    bundle.update_anchors(&bundle.bodies.velocities(tables), tables);
}

/// Accumulates the impulses, after the last direct solve of a substep.
#[inline(always)]
pub fn end_substep<S: Simd>(bundle: &mut JointBundle<S>) {
    sum_rows(bundle);
    bundle.impulses += bundle.total();
}

#[inline(always)]
fn sum_rows<S: Simd>(bundle: &mut JointBundle<S>) {
    if let Some(block) = &mut bundle.block {
        block.total = Spatial::zero(bundle.tolerance.simd());
        for row in &block.rows {
            row.add_to(&mut block.total, row.impulse);
        }
    }
}

fn write_equations<S: Simd>(
    bundle: &JointBundle<S>,
    lane: usize,
    stage: Stage,
    spring: &DirectSpring,
    equations: &mut Vec<Equation>,
) {
    let arms = [0, 1].map(|side| bundle.anchors.arms[side].lane(lane).as_dvec3());
    if bundle.has_point() {
        let is_warm = matches!(stage, Stage::Substep(_));
        let impulse =
            if is_warm { bundle.point.impulse.lane(lane).as_dvec3() } else { DVec3::ZERO };
        let bias = bundle.point.bias.lane(lane).as_dvec3();
        for (axis, direction) in DVec3::AXES.into_iter().enumerate() {
            let mut equation = Equation::new(direction, Some(arms), impulse[axis]);
            equation.push(spring.lock(false, -bias[axis], impulse[axis]));
            equations.push(equation);
        }
    }
    let rows = bundle.block.iter().flat_map(|block| &block.rows);
    equations.extend(rows.clone().map(|row| row.equation(lane, arms, stage, spring)));
    if stage == Stage::Projection(Purpose::Correction) {
        // A rod or rope is a link too, and must be as hard to turn as the others.
        for along in rows.filter_map(|row| row.taut_direction(lane)) {
            for across in <[DVec3; 2]>::from(along.any_orthonormal_pair()) {
                let mut equation = Equation::new(across, Some(arms), 0.0);
                equation.push(Term { gain: spring.whole_mass, ..spring.lock(false, 0.0, 0.0) });
                equations.push(equation);
            }
        }
    }
}

fn read_impulses<S: Simd>(
    bundle: &mut JointBundle<S>,
    lane: usize,
    stage: Stage,
    equations: &[Equation],
) {
    let (point, others) = equations.split_at(if bundle.has_point() { 3 } else { 0 });
    let force = glam::Vec3::from_array(std::array::from_fn(|axis| {
        point.get(axis).map_or(0.0, |it| it.impulse as f32)
    }));
    let rows = bundle.block.iter_mut().flat_map(|block| &mut block.rows).zip(others);
    match stage {
        Stage::Substep(_) => {
            bundle.point.impulse.set_lane(lane, force);
            rows.for_each(|(row, equation)| row.impulse.set_lane(lane, equation.impulse as f32));
        }
        Stage::Projection(Purpose::Impact) => {
            let Spatial { linear, angular } = &mut bundle.impulses;
            linear.set_lane(lane, linear.lane(lane) + force);
            for (row, equation) in rows {
                let sum = if row.axis.is_angular() { &mut *angular } else { &mut *linear };
                let impulse = row.direction.lane(lane) * equation.impulse as f32;
                sum.set_lane(lane, sum.lane(lane) + impulse);
            }
        }
        Stage::Projection(Purpose::Correction) => {}
    }
}
