//! Loose props in flight.

use physics_api::prelude::*;

use super::props::{Prop, Style};
use super::{speed, spin};
use crate::properties::random::Random;

/// Props that are let go in a bunch, or thrown together.
pub fn heap(random: &mut Random, style: &Style, count: usize) -> Vec<BodyDef> {
    let is_thrown = random.chance(0.7);
    let throw = random.direction() * speed(random);
    let mut bodies = scatter(random, style, count, is_thrown);
    for body in bodies.iter_mut().filter(|_| is_thrown) {
        body.linear_velocity = throw + random.in_box(Vec3::splat(0.2 * throw.length()));
    }
    bodies
}

/// Props that fly at their common centre.
pub fn cloud(random: &mut Random, style: &Style, count: usize) -> Vec<BodyDef> {
    let speed = speed(random);
    let mut bodies = scatter(random, style, count, true);
    let center = bodies.iter().map(|body| body.position).sum::<Vec3>() / count as f32;
    for body in &mut bodies {
        let aim = (center - body.position).normalize_or_zero() + 0.1 * random.direction();
        body.linear_velocity = aim * speed * random.uniform(0.5, 1.0);
    }
    bodies
}

/// Props that are close together but do not overlap, each at a random rotation.
fn scatter(random: &mut Random, style: &Style, count: usize, spinning: bool) -> Vec<BodyDef> {
    let half_size = Vec3::splat(0.5 * style.size * (count as f32).cbrt());
    let mut props = Vec::<Prop>::new();
    for _ in 0..count {
        let mut prop = style.prop(random);
        (prop.body.position, prop.body.rotation) = (random.in_box(half_size), random.rotation());
        if spinning {
            prop.body.angular_velocity = random.direction() * spin(random, prop.length());
        }
        prop.move_clear(Vec3::Y, &props);
        props.push(prop);
    }
    props.into_iter().map(|prop| prop.body).collect()
}
