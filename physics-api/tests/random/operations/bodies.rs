//! Calls on bodies.

use physics_api::MassDef;
use physics_api::limits::*;
use physics_api::prelude::*;

use super::{Outcome, shapes};
use crate::game::Game;
use crate::rng::{COEFFICIENT, CallRng};

fn kind(rng: &mut CallRng) -> BodyKind {
    use BodyKind::{Dynamic, Fixed, Kinematic};
    rng.choose(&[Dynamic, Dynamic, Dynamic, Dynamic, Fixed, Kinematic])
}

fn mass(rng: &mut CallRng) -> f32 {
    rng.number(20.0..=2000.0, MIN_MASS..=MAX_MASS)
}

fn mass_def(rng: &mut CallRng) -> MassDef {
    let mut def = MassDef::default();
    def.mass = rng.maybe(2, mass);
    def.center = rng.maybe(2, |rng| rng.offset(0.3));
    if rng.one_in(2) {
        let moments = [(); 3].map(|()| rng.number(50.0..=100.0, MIN_INERTIA..=MAX_INERTIA));
        (def.inertia, def.inertia_axes) = (Some(moments.into()), rng.rotation());
    }
    def
}

fn damping(rng: &mut CallRng) -> f32 {
    rng.number(0.0..=3.0, COEFFICIENT)
}

fn dominance(rng: &mut CallRng) -> i8 {
    rng.choose(&[i8::MIN, -1, 0, 1, i8::MAX])
}

fn speed_cap(rng: &mut CallRng) -> f32 {
    rng.number(0.0..=20.0, 0.0..=MAX_SPEED)
}

fn locks(rng: &mut CallRng) -> LockedAxes {
    LockedAxes::from_bits_truncate(rng.bits() as u8)
}

pub fn def(rng: &mut CallRng) -> Result<BodyDef, physics_api::Error> {
    let mut def = BodyDef::new(kind(rng)).pose(rng.pose(2.5));
    for _ in 0..rng.choose(&[0, 1, 1, 1, 1, 1, 2, 3]) {
        def.colliders.push(shapes::collider(rng, def.kind)?);
    }
    if rng.one_in(4) {
        (def.linear_velocity, def.angular_velocity) = (rng.velocity(), rng.velocity());
        let moves = [def.linear_velocity, def.angular_velocity] != [Vec3::ZERO; 2];
        rng.expect_invalid_if(moves && def.kind == BodyKind::Fixed);
    }
    if rng.one_in(4) {
        (def.linear_damping, def.angular_damping) = (damping(rng), damping(rng));
        def.gravity_scale = rng.signed(2.0, MAX_COEFFICIENT);
    }
    def.dominance = rng.maybe(6, dominance).unwrap_or(0);
    (def.max_linear_speed, def.max_angular_speed) =
        (rng.maybe(10, speed_cap), rng.maybe(10, speed_cap));
    def.mass = rng.maybe(5, mass_def).unwrap_or_default();
    def.locked_axes = rng.maybe(10, locks).unwrap_or_default();
    (def.can_sleep, def.bullet, def.enabled) = (!rng.one_in(10), rng.one_in(8), !rng.one_in(16));
    rng.allow_refusal_if_extreme();
    Ok(def.asleep(rng.one_in(8)))
}

pub fn add(game: &mut Game, rng: &mut CallRng) -> Outcome {
    game.add_body(def(rng)?).map(drop)
}

pub fn remove(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let body = game.model.bodies.pick(rng);
    game.world.remove_body(body).map(|()| game.model.remove_body(body))
}

pub fn set_kind(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (body, kind) = (game.model.bodies.pick(rng), kind(rng));
    let is_hollow = |&it| !game.world.collider(it).unwrap().shape().geometry().has_volume();
    let is_hollow = game.world.body(body)?.colliders().iter().any(is_hollow);
    rng.expect_invalid_if(is_hollow && kind == BodyKind::Dynamic);
    rng.allow_refusal_if_extreme();
    let mut body = game.world.body_mut(body)?;
    body.set_kind(kind).map(|()| assert_eq!(body.kind(), kind))
}

pub fn set_enabled(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (mut body, enabled) = (game.world.body_mut(game.model.bodies.pick(rng))?, !rng.one_in(3));
    body.set_enabled(enabled);
    assert_eq!(body.is_enabled(), enabled);
    Ok(())
}

pub fn place(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let is_shifted = game.world.origin() != DVec3::ZERO;
    let mut body = game.world.body_mut(game.model.bodies.pick(rng))?;
    match rng.below(8) {
        6 => {
            let position = rng.point(2.5).as_dvec3();
            body.set_exact_position(position).map(|()| assert_eq!(body.exact_position(), position))
        }
        7 => {
            rng.expect_invalid_if(body.kind() != BodyKind::Kinematic);
            body.move_to_exact(rng.point(2.5).as_dvec3(), rng.rotation())
        }
        0 => body.set_pose(rng.pose(2.5)),
        1 => {
            let position = rng.point(2.5);
            body.set_position(position).map(|()| assert!(is_shifted || body.position() == position))
        }
        2 => body.set_rotation(rng.rotation()),
        3 => {
            rng.expect_invalid_if(body.kind() != BodyKind::Kinematic);
            body.move_to(rng.pose(2.5))
        }
        form => {
            let velocity = rng.velocity();
            rng.expect_invalid_if(body.kind() == BodyKind::Fixed && velocity != Vec3::ZERO);
            match form {
                4 => body.set_linear_velocity(velocity),
                _ => body.set_angular_velocity(velocity),
            }
        }
    }
}

pub fn push(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let mut body = game.world.body_mut(game.model.bodies.pick(rng))?;
    let push = rng.vector(body.mass().min(1e4), MAX_FORCE);
    // Engines differ on where a body is, so this point is kept well inside the coordinate limit.
    let point = body.center_of_mass().clamp_length_max(9e4) + rng.plain_vector(0.3);
    let form = rng.below(9);
    rng.allow_refusal_if_extreme();
    rng.may_be_refused |= form >= 6 && body.position().length() > 1e3;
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

pub fn tune(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let mut body = game.world.body_mut(game.model.bodies.pick(rng))?;
    macro_rules! set {
        ($setter:ident, $getter:ident, $value:expr) => {{
            let value = $value;
            body.$setter(value)?;
            assert_eq!(body.$getter(), value);
        }};
    }
    let form = rng.below(15);
    rng.may_be_refused |= form < 2 && rng.extreme;
    match form {
        0 => set!(set_mass, mass, mass(rng)),
        1 => body.set_mass_def(mass_def(rng))?,
        2 => set!(set_linear_damping, linear_damping, damping(rng)),
        3 => set!(set_angular_damping, angular_damping, damping(rng)),
        4 => set!(set_gravity_scale, gravity_scale, rng.signed(2.0, MAX_COEFFICIENT)),
        5 => set!(set_locked_axes, locked_axes, locks(rng)),
        6 => set!(set_can_sleep, can_sleep, rng.one_in(2)),
        7 => set!(set_bullet, is_bullet, rng.one_in(2)),
        8 => body.wake(),
        9 | 10 => body.sleep(),
        11 => set!(set_dominance, dominance, dominance(rng)),
        12 => set!(set_max_linear_speed, max_linear_speed, rng.maybe(2, speed_cap)),
        13 => set!(set_max_angular_speed, max_angular_speed, rng.maybe(2, speed_cap)),
        _ => body.set_user_data(rng.bits()),
    }
    Ok(())
}
