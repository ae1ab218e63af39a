//! Calls on joints.

use std::f32::consts::PI;

use physics_api::Error;
use physics_api::limits::*;
use physics_api::prelude::*;

use super::Outcome;
use crate::game::Game;
use crate::rng::{CallRng, FORCE};

pub fn spring(rng: &mut CallRng) -> Spring {
    match rng.below(2) {
        0 => Spring::new(rng.number(1e2..=1e4, FORCE), rng.number(0.0..=500.0, FORCE)),
        _ => Spring::per_mass(rng.number(10.0..=900.0, FORCE), rng.number(0.0..=30.0, FORCE)),
    }
}

fn is_radial(axis: JointAxis) -> bool {
    matches!(axis, JointAxis::Distance | JointAxis::Swing)
}

fn max_position(axis: JointAxis) -> f32 {
    if axis == JointAxis::Swing { PI } else { MAX_DISTANCE }
}

fn target(rng: &mut CallRng, axis: JointAxis) -> f32 {
    match is_radial(axis) {
        true => rng.number(0.1..=2.0, 0.0..=max_position(axis)),
        false => rng.signed(1.0, max_position(axis)),
    }
}

fn limits(rng: &mut CallRng, axis: JointAxis) -> Limits {
    let (one, is_inverted) = (target(rng, axis), rng.one_in(20));
    let other = if rng.one_in(5) { one } else { target(rng, axis) };
    let [lower, upper] = if (one > other) == is_inverted { [one, other] } else { [other, one] };
    rng.expect_invalid_if(lower > upper || is_radial(axis) && upper < MIN_SIZE);
    let limits = Limits::new(lower, upper);
    if rng.one_in(3) { limits.soft(spring(rng)) } else { limits }
}

fn motor(rng: &mut CallRng, axis: JointAxis) -> Motor {
    rng.expect_invalid_if(axis == JointAxis::Swing);
    let effort = |rng: &mut CallRng| rng.number(0.0..=2000.0, FORCE);
    match rng.below(3) {
        0 => Motor::velocity(rng.signed(3.0, MAX_SPEED), effort(rng)),
        1 => Motor::position(target(rng, axis), spring(rng), effort(rng)),
        _ => Motor::spring(target(rng, axis), spring(rng)),
    }
}

fn friction(rng: &mut CallRng) -> f32 {
    rng.number(1.0..=300.0, FORCE)
}

fn freedom(rng: &mut CallRng, axis: JointAxis) -> Freedom {
    let mut freedom = Freedom::FREE;
    freedom.limits = rng.maybe(2, |rng| limits(rng, axis));
    freedom.motor = rng.maybe(3, |rng| motor(rng, axis));
    freedom.friction = rng.maybe(4, friction).unwrap_or(0.0);
    rng.expect_invalid_if(axis == JointAxis::Swing && freedom.friction > 0.0);
    freedom
}

fn strength(rng: &mut CallRng) -> f32 {
    rng.number(1e3..=1e6, FORCE)
}

fn machine(rng: &mut CallRng, first: Attachment, second: Attachment) -> Result<JointDef, Error> {
    let ratio = |rng: &mut CallRng| rng.number(0.2..=4.0, 1.0 / MAX_RATIO..=MAX_RATIO);
    let points = |rng: &mut CallRng| [rng.point(2.0), rng.point(2.0)];
    let sign = rng.choose(&[-1.0, 1.0]);
    Ok(match rng.below(4) {
        0 => {
            let (centers, axes) = (points(rng), [rng.direction(), rng.direction()]);
            JointDef::gear(first, second, centers, axes, sign * ratio(rng))
        }
        1 => {
            let (center, axis, direction) = (rng.point(2.0), rng.direction(), rng.direction());
            let radius = sign * rng.number(0.05..=1.0, 1e-5..=MAX_SIZE);
            JointDef::rack_and_pinion(first, second, center, axis, direction, radius)
        }
        2 => JointDef::pulley(first, second, points(rng), points(rng), ratio(rng)),
        _ => {
            let (count, rotation) =
                (3 + rng.below(4), Quat::from_scaled_axis(rng.plain_vector(3.0)));
            let points = Vec::from_iter((0..count).map(|at| {
                let round = Quat::from_rotation_y(2.0 * PI * at as f32 / count as f32);
                rotation * round * Vec3::X * 2.0 + rng.offset(0.3)
            }));
            rng.allow_refusal_if_extreme();
            let spline = if rng.one_in(2) { Spline::open(points) } else { Spline::closed(points) }?;
            JointDef::path(first, second, &spline, rng.point(2.0))
        }
    })
}

pub fn add(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let mut side = |one_in| match rng.one_in(one_in) {
        true => Attachment::World,
        false => game.model.bodies.pick(rng).into(),
    };
    let (first, second) = (side(5), side(20));
    rng.expect_invalid_if(first == second);
    let anchors = |rng: &mut CallRng| [rng.point(2.0), rng.point(2.0)];
    let mut def = match rng.below(15) {
        0 => JointDef::fixed(first, second),
        1 => JointDef::ball(first, second, rng.point(2.0)),
        2 => JointDef::cone(first, second, rng.point(2.0), rng.direction(), rng.plain(0.1..=3.0)),
        3 => JointDef::hinge(first, second, rng.point(2.0), rng.direction()),
        4 => JointDef::slider(first, second, rng.point(2.0), rng.direction()),
        5 => JointDef::rod(first, second, anchors(rng)),
        6 => JointDef::rope(first, second, anchors(rng), rng.number(1.0..=4.0, 1e-3..=1e5)),
        7 => JointDef::distance(first, second, anchors(rng)),
        8 => JointDef::wheel(first, second, rng.point(2.0), Vec3::X, Vec3::Y),
        9 => JointDef::six_axis(first, second, rng.pose(2.0)),
        10 => JointDef::new(JointKind::SixAxis, first, second, [rng.pose(1.0), rng.pose(1.0)]),
        _ => machine(rng, first, second)?,
    };
    for &axis in def.kind.adjustable_axes() {
        if !matches!(def.kind, JointKind::Distance | JointKind::Pulley) && rng.one_in(4) {
            def = def.axis(axis, freedom(rng, axis));
        }
    }
    (def.break_force, def.break_torque) = (rng.maybe(20, strength), rng.maybe(20, strength));
    rng.allow_refusal_if_extreme();
    let joint = game.world.add_joint(def.clone().collide(rng.one_in(5)))?;
    let given = game.world.joint(joint)?.def();
    assert_eq!(
        (given.kind, given.attachments, given.freedoms),
        (def.kind, def.attachments, def.freedoms)
    );
    game.model.joints.add(joint, [first, second].into_iter().filter_map(Attachment::body));
    Ok(())
}

pub fn remove(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let joint = game.model.joints.pick(rng);
    game.world.remove_joint(joint).map(|()| _ = game.model.joints.remove(joint))
}

pub fn edit(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let mut joint = game.world.joint_mut(game.model.joints.pick(rng))?;
    let (main, adjustable) = (joint.kind().main_axis(), joint.kind().adjustable_axes());
    let is_any = adjustable.is_empty() || rng.one_in(8);
    let axis = rng.choose(if is_any { JointAxis::ALL } else { adjustable });
    let old = joint.freedoms();
    // Setting an axis to its current value is allowed even if the axis is not adjustable.
    let expect_adjustable = |rng: &mut CallRng, axis, new: Freedom| {
        rng.expect_invalid_if(new != old[axis] && !adjustable.contains(&axis));
    };
    match rng.below(13) {
        0..4 => {
            let new = freedom(rng, axis);
            expect_adjustable(rng, axis, new);
            joint.set_freedom(axis, new).map(|()| assert_eq!(joint.freedom(axis), new))
        }
        4 => {
            let mut new = old;
            adjustable.iter().for_each(|&axis| new[axis] = freedom(rng, axis));
            joint.set_freedoms(new).map(|()| assert_eq!(joint.freedoms(), new))
        }
        5 => {
            let mut new = old[main];
            new.limits = rng.maybe(2, |rng| limits(rng, main));
            expect_adjustable(rng, main, new);
            joint.set_limits(new.limits).map(|()| assert_eq!(joint.limits(), new.limits))
        }
        6 => {
            let new = motor(rng, main);
            expect_adjustable(rng, main, old[main].motor(new));
            joint.set_motor(Some(new)).map(|()| assert_eq!(joint.motor(), Some(new)))
        }
        7 => {
            rng.expect_invalid_if(!old[axis].motor.is_some_and(|motor| motor.seeks_target()));
            joint.set_target(axis, target(rng, axis))
        }
        8 => {
            let new = friction(rng);
            expect_adjustable(rng, main, old[main].friction(new));
            joint.set_friction(new).map(|()| assert_eq!(joint.friction(), new))
        }
        9 => joint.set_break_force(rng.maybe(2, strength)),
        10 => joint.set_break_torque(rng.maybe(2, strength)),
        11 => {
            let frames = joint.attachments().map(|side| match side.body() {
                Some(_) => Pose::new(rng.offset(1.0), rng.rotation()),
                None => Pose::new(rng.point(2.0), rng.rotation()),
            });
            joint.set_local_frames(frames)
        }
        _ => {
            let data = rng.bits();
            joint.set_user_data(data);
            assert_eq!(joint.user_data(), data);
            Ok(())
        }
    }
}
