//! Calls on joints.

use std::f32::consts::PI;

use physics_api::limits::*;
use physics_api::prelude::*;

use super::Outcome;
use crate::dice::{Dice, EFFORT};
use crate::game::Game;

pub fn spring(dice: &mut Dice) -> Spring {
    match dice.below(2) {
        0 => Spring::new(dice.number(1e2..=1e4, EFFORT), dice.number(0.0..=500.0, EFFORT)),
        _ => Spring::per_mass(dice.number(10.0..=900.0, EFFORT), dice.number(0.0..=30.0, EFFORT)),
    }
}

fn is_radial(axis: JointAxis) -> bool {
    matches!(axis, JointAxis::Distance | JointAxis::Swing)
}

fn reach(axis: JointAxis) -> f32 {
    if axis == JointAxis::Swing { PI } else { MAX_DISTANCE }
}

fn target(dice: &mut Dice, axis: JointAxis) -> f32 {
    match is_radial(axis) {
        true => dice.number(0.1..=2.0, 0.0..=reach(axis)),
        false => dice.signed(1.0, reach(axis)),
    }
}

fn limits(dice: &mut Dice, axis: JointAxis) -> Limits {
    let (one, is_inverted) = (target(dice, axis), dice.one_in(20));
    let other = if dice.one_in(5) { one } else { target(dice, axis) };
    let [lower, upper] = if (one > other) == is_inverted { [one, other] } else { [other, one] };
    dice.forbid(lower > upper || is_radial(axis) && upper < MIN_SIZE);
    let limits = Limits::new(lower, upper);
    if dice.one_in(3) { limits.soft(spring(dice)) } else { limits }
}

fn motor(dice: &mut Dice, axis: JointAxis) -> Motor {
    dice.forbid(axis == JointAxis::Swing);
    let effort = |dice: &mut Dice| dice.number(0.0..=2000.0, EFFORT);
    match dice.below(3) {
        0 => Motor::velocity(dice.signed(3.0, MAX_SPEED), effort(dice)),
        1 => Motor::position(target(dice, axis), spring(dice), effort(dice)),
        _ => Motor::spring(target(dice, axis), spring(dice)),
    }
}

fn friction(dice: &mut Dice) -> f32 {
    dice.number(1.0..=300.0, EFFORT)
}

fn freedom(dice: &mut Dice, axis: JointAxis) -> Freedom {
    let mut freedom = Freedom::FREE;
    freedom.limits = dice.maybe(2, |dice| limits(dice, axis));
    freedom.motor = dice.maybe(3, |dice| motor(dice, axis));
    freedom.friction = dice.maybe(4, friction).unwrap_or(0.0);
    dice.forbid(axis == JointAxis::Swing && freedom.friction > 0.0);
    freedom
}

fn strength(dice: &mut Dice) -> f32 {
    dice.number(1e3..=1e6, EFFORT)
}

pub fn add(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut side = |one_in| match dice.one_in(one_in) {
        true => Attachment::World,
        false => game.books.bodies.pick(dice).into(),
    };
    let (first, second) = (side(5), side(20));
    dice.forbid(first == second);
    let anchors = |dice: &mut Dice| [dice.point(2.0), dice.point(2.0)];
    let mut def = match dice.below(11) {
        0 => JointDef::fixed(first, second),
        1 => JointDef::ball(first, second, dice.point(2.0)),
        2 => {
            JointDef::cone(first, second, dice.point(2.0), dice.direction(), dice.plain(0.1..=3.0))
        }
        3 => JointDef::hinge(first, second, dice.point(2.0), dice.direction()),
        4 => JointDef::slider(first, second, dice.point(2.0), dice.direction()),
        5 => JointDef::rod(first, second, anchors(dice)),
        6 => JointDef::rope(first, second, anchors(dice), dice.number(1.0..=4.0, 1e-3..=1e5)),
        7 => JointDef::distance(first, second, anchors(dice)),
        8 => JointDef::wheel(first, second, dice.point(2.0), Vec3::X, Vec3::Y),
        9 => JointDef::six_axis(first, second, dice.pose(2.0)),
        _ => JointDef::new(JointKind::SixAxis, first, second, [dice.pose(1.0), dice.pose(1.0)]),
    };
    for &axis in def.kind.adjustable_axes() {
        if def.kind != JointKind::Distance && dice.one_in(4) {
            def = def.axis(axis, freedom(dice, axis));
        }
    }
    (def.break_force, def.break_torque) = (dice.maybe(20, strength), dice.maybe(20, strength));
    dice.doubt_if_wild();
    let joint = game.world.add_joint(def.collide(dice.one_in(5)))?;
    game.books.joints.add(joint, [first, second].into_iter().filter_map(Attachment::body));
    Ok(())
}

pub fn remove(game: &mut Game, dice: &mut Dice) -> Outcome {
    let joint = game.books.joints.pick(dice);
    game.world.remove_joint(joint).map(|()| _ = game.books.joints.remove(joint))
}

pub fn edit(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut joint = game.world.joint_mut(game.books.joints.pick(dice))?;
    let (main, adjustable) = (joint.kind().main_axis(), joint.kind().adjustable_axes());
    let is_any = adjustable.is_empty() || dice.one_in(8);
    let axis = dice.choose(if is_any { JointAxis::ALL } else { adjustable });
    let old = joint.freedoms();
    // Setting an axis to what it is already is no change, and is allowed on any.
    let judge = |dice: &mut Dice, axis, new: Freedom| {
        dice.forbid(new != old[axis] && !adjustable.contains(&axis));
    };
    match dice.below(12) {
        0..4 => {
            let new = freedom(dice, axis);
            judge(dice, axis, new);
            joint.set_freedom(axis, new).map(|()| assert_eq!(joint.freedom(axis), new))
        }
        4 => {
            let mut new = old;
            adjustable.iter().for_each(|&axis| new[axis] = freedom(dice, axis));
            joint.set_freedoms(new).map(|()| assert_eq!(joint.freedoms(), new))
        }
        5 => {
            let mut new = old[main];
            new.limits = dice.maybe(2, |dice| limits(dice, main));
            judge(dice, main, new);
            joint.set_limits(new.limits).map(|()| assert_eq!(joint.limits(), new.limits))
        }
        6 => {
            let new = motor(dice, main);
            judge(dice, main, old[main].motor(new));
            joint.set_motor(Some(new)).map(|()| assert_eq!(joint.motor(), Some(new)))
        }
        7 => {
            dice.forbid(!old[axis].motor.is_some_and(|motor| motor.seeks_target()));
            joint.set_target(axis, target(dice, axis))
        }
        8 => {
            let new = friction(dice);
            judge(dice, main, old[main].friction(new));
            joint.set_friction(new).map(|()| assert_eq!(joint.friction(), new))
        }
        9 => joint.set_break_force(dice.maybe(2, strength)),
        10 => joint.set_break_torque(dice.maybe(2, strength)),
        _ => {
            let data = dice.bits();
            joint.set_user_data(data);
            assert_eq!(joint.user_data(), data);
            Ok(())
        }
    }
}
