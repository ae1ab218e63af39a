//! Runs native on random variants of each scene, to show that its solver is not tuned to the one
//! scene.

use fastrand::Rng;

use super::{Variant, elastic, loads, motion};
use crate::scenarios::helpers::*;
use crate::{Engine, Outcome};

const MEMBERS: usize = 12;

/// A random number, uniform on a logarithmic scale.
fn between(random: &mut Rng, least: f32, most: f32) -> f32 {
    least * (most / least).powf(random.f32())
}

/// The checks that `scene` misses on native.
pub fn misses(scene: impl FnOnce(&Trial) -> Fallible) -> Vec<String> {
    let trial = Trial::new(Engine::built_in("native").unwrap());
    scene(&trial).unwrap();
    let crate::trial::Findings { checks, fault, .. } = trial.finish();
    let missed = checks.iter().filter(|check| check.outcome() != Outcome::Pass);
    missed.map(ToString::to_string).chain(fault).collect()
}

/// Runs `scene` at sizes from 0.1 to 10 and rates from 30 to 240 Hz, their extremes among them.
fn family(scene: impl Fn(&Trial, Variant, &mut Rng) -> Fallible) {
    let (mut random, mut misses) = (Rng::with_seed(1), Vec::new());
    let extremes = [(0.1, 30.0), (0.1, 240.0), (10.0, 30.0), (10.0, 240.0)];
    for member in 0..MEMBERS {
        let any = (between(&mut random, 0.1, 10.0), between(&mut random, 30.0, 240.0));
        let (size, rate) = extremes.get(member).copied().unwrap_or(any);
        let variant = Variant { size, rate, heading: TAU * random.f32() };
        let missed = self::misses(|trial| scene(trial, variant, &mut random)).into_iter();
        misses.extend(missed.map(|miss| format!("member {member}, {variant:?}: {miss}")));
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn towers() {
    family(|trial, variant, random| loads::tower(trial, variant, random.usize(8..=24)));
}

#[test]
fn pairs() {
    family(|trial, variant, random| {
        loads::pair(trial, variant, between(random, 10.0, 100.0), 0.005)
    });
    family(|trial, variant, random| loads::pair(trial, variant, between(random, 100.0, 1e3), 0.01));
}

#[test]
fn chains() {
    family(|trial, variant, random| {
        loads::chain(trial, variant, random.usize(5..=24), between(random, 10.0, 100.0))
    });
}

#[test]
fn decks() {
    family(|trial, variant, random| {
        let place = [(); 2].map(|()| 3.0 * random.f32() - 1.5);
        loads::deck(trial, variant, between(random, 1.0, 100.0), place)
    });
}

#[test]
fn cradles() {
    family(|trial, variant, random| {
        elastic::cradle(trial, variant, random.usize(3..=10), between(random, 1.5, 6.0))
    });
}

#[test]
fn pendulums() {
    family(|trial, variant, _| motion::pendulum(trial, variant));
}

#[test]
fn tumblers() {
    family(|trial, variant, random| {
        let spin = Vec3::from([(); 3].map(|()| between(random, 0.1, 6.0)));
        motion::tumbling(trial, variant, spin)
    });
}

#[test]
fn bounces() {
    family(|trial, variant, random| elastic::ball(trial, variant, between(random, 0.5, 8.0)));
    family(|trial, variant, random| elastic::flat_cube(trial, variant, between(random, 0.5, 8.0)));
}

#[test]
fn slides() {
    family(|trial, variant, random| {
        motion::slide_and_spin(
            trial,
            variant,
            between(random, 1.0, 5.0),
            between(random, 2.0, 10.0),
        )
    });
}

#[test]
fn falls() {
    family(|trial, variant, _| motion::free_fall(trial, variant));
}
