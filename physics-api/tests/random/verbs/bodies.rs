//! Calls on bodies.

use physics_api::MassDef;
use physics_api::limits::*;
use physics_api::prelude::*;

use super::{Outcome, shapes};
use crate::dice::{COEFFICIENT, Dice};
use crate::game::Game;

fn kind(dice: &mut Dice) -> BodyKind {
    use BodyKind::{Dynamic, Fixed, Kinematic};
    dice.choose(&[Dynamic, Dynamic, Dynamic, Dynamic, Fixed, Kinematic])
}

fn mass(dice: &mut Dice) -> f32 {
    dice.number(20.0..=2000.0, MIN_MASS..=MAX_MASS)
}

fn mass_def(dice: &mut Dice) -> MassDef {
    let mut def = MassDef::default();
    def.mass = dice.maybe(2, mass);
    def.center = dice.maybe(2, |dice| dice.point(0.3));
    if dice.one_in(2) {
        let moments = [(); 3].map(|()| dice.number(50.0..=100.0, MIN_INERTIA..=MAX_INERTIA));
        (def.inertia, def.inertia_axes) = (Some(moments.into()), dice.rotation());
    }
    def
}

fn damping(dice: &mut Dice) -> f32 {
    dice.number(0.0..=3.0, COEFFICIENT)
}

fn locks(dice: &mut Dice) -> LockedAxes {
    LockedAxes::from_bits_truncate(dice.bits() as u8)
}

pub fn add(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut def = BodyDef::new(kind(dice)).pose(dice.pose(2.5));
    for _ in 0..dice.choose(&[0, 1, 1, 1, 1, 1, 2, 3]) {
        def.colliders.push(shapes::collider(dice, def.kind)?);
    }
    if dice.one_in(4) {
        (def.linear_velocity, def.angular_velocity) = (dice.velocity(), dice.velocity());
        let moves = [def.linear_velocity, def.angular_velocity] != [Vec3::ZERO; 2];
        dice.forbid(moves && def.kind == BodyKind::Fixed);
    }
    if dice.one_in(4) {
        (def.linear_damping, def.angular_damping) = (damping(dice), damping(dice));
        def.gravity_scale = dice.signed(2.0, MAX_COEFFICIENT);
    }
    def.mass = dice.maybe(5, mass_def).unwrap_or_default();
    def.locked_axes = dice.maybe(10, locks).unwrap_or_default();
    (def.can_sleep, def.bullet, def.enabled) = (!dice.one_in(10), dice.one_in(8), !dice.one_in(16));
    dice.doubt_if_wild();
    game.add_body(def).map(drop)
}

pub fn remove(game: &mut Game, dice: &mut Dice) -> Outcome {
    let body = game.books.bodies.pick(dice);
    game.world.remove_body(body).map(|()| game.books.remove_body(body))
}

pub fn set_kind(game: &mut Game, dice: &mut Dice) -> Outcome {
    let (body, kind) = (game.books.bodies.pick(dice), kind(dice));
    let is_hollow = |&it| !game.world.collider(it).unwrap().shape().geometry().has_volume();
    let is_hollow = game.world.body(body)?.colliders().iter().any(is_hollow);
    dice.forbid(is_hollow && kind == BodyKind::Dynamic);
    dice.doubt_if_wild();
    let mut body = game.world.body_mut(body)?;
    body.set_kind(kind).map(|()| assert_eq!(body.kind(), kind))
}

pub fn set_enabled(game: &mut Game, dice: &mut Dice) -> Outcome {
    let (mut body, enabled) = (game.world.body_mut(game.books.bodies.pick(dice))?, !dice.one_in(3));
    body.set_enabled(enabled);
    assert_eq!(body.is_enabled(), enabled);
    Ok(())
}

pub fn place(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut body = game.world.body_mut(game.books.bodies.pick(dice))?;
    match dice.below(6) {
        0 => body.set_pose(dice.pose(2.5)),
        1 => {
            let position = dice.point(2.5);
            body.set_position(position).map(|()| assert_eq!(body.position(), position))
        }
        2 => body.set_rotation(dice.rotation()),
        3 => {
            dice.forbid(body.kind() != BodyKind::Kinematic);
            body.move_to(dice.pose(2.5))
        }
        form => {
            let velocity = dice.velocity();
            dice.forbid(body.kind() == BodyKind::Fixed && velocity != Vec3::ZERO);
            match form {
                4 => body.set_linear_velocity(velocity),
                _ => body.set_angular_velocity(velocity),
            }
        }
    }
}

pub fn push(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut body = game.world.body_mut(game.books.bodies.pick(dice))?;
    let push = dice.vector(body.mass().min(1e4), MAX_FORCE);
    // Engines differ on where a body is, so this stays out of reach of the limit.
    let point = body.center_of_mass().clamp_length_max(9e4) + dice.plain_vector(0.3);
    let form = dice.below(9);
    dice.doubtful |= form >= 6 && (dice.wild || body.position().length() > 1e3);
    match form {
        0 => body.apply_force(push),
        1 => body.apply_force_at(push, point),
        2 => body.apply_torque(push),
        3 => body.apply_passive_force(push),
        4 => body.apply_passive_force_at(push, point),
        5 => body.apply_passive_torque(push),
        6 => body.apply_impulse(push),
        7 => body.apply_impulse_at(push, point),
        _ => body.apply_angular_impulse(push),
    }
}

pub fn tune(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut body = game.world.body_mut(game.books.bodies.pick(dice))?;
    macro_rules! set {
        ($setter:ident, $getter:ident, $value:expr) => {{
            let value = $value;
            body.$setter(value)?;
            assert_eq!(body.$getter(), value);
        }};
    }
    let form = dice.below(10);
    dice.doubtful |= form < 2 && dice.wild;
    match form {
        0 => set!(set_mass, mass, mass(dice)),
        1 => body.set_mass_def(mass_def(dice))?,
        2 => set!(set_linear_damping, linear_damping, damping(dice)),
        3 => set!(set_angular_damping, angular_damping, damping(dice)),
        4 => set!(set_gravity_scale, gravity_scale, dice.signed(2.0, MAX_COEFFICIENT)),
        5 => set!(set_locked_axes, locked_axes, locks(dice)),
        6 => set!(set_can_sleep, can_sleep, dice.one_in(2)),
        7 => set!(set_bullet, is_bullet, dice.one_in(2)),
        8 => body.wake(),
        _ => body.set_user_data(dice.bits()),
    }
    Ok(())
}
