//! Perfectly elastic hits.

use super::Variant;
use crate::scenarios::helpers::*;

/// The first of `count` hanging balls comes at the others, which touch, at `speed`.
pub fn cradle(trial: &Trial, variant: Variant, count: usize, speed: f32) -> Fallible {
    let (mut scene, along) = (earth(trial)?, variant.turn() * Vec3::X);
    let mut balls = Vec::new();
    for place in 0..count {
        let x = if place == 0 { -0.01 } else { place as f32 };
        let ball = variant.body(sphere(0.5 * variant.size).material(bouncy(1.0)), Vec3::X * x);
        let ball = scene.add_body(ball)?;
        let hook = variant.place(Vec3::X * x) + up(10.0);
        scene.add_joint(JointDef::rod(Attachment::World, ball, [hook, hook.with_y(0.0)]))?;
        balls.push(ball);
    }
    scene.body_mut(balls[0])?.set_linear_velocity(along * speed)?;
    variant.trace(&mut scene, 0.01 * variant.size / speed + 0.07, |_| Ok(()))?;

    let shares = balls.iter().map(|&ball| Ok(scene.velocity(ball)?.dot(along) / speed));
    let mut shares = shares.collect::<Fallible<Vec<_>>>()?;
    trial.near("the last ball's share of the speed", shares.pop().unwrap_or(0.0), 1.0, 0.02, "");
    trial.small("the greatest of the others", greatest(shares.into_iter().map(f32::abs)), 0.02, "");
    Ok(())
}

pub fn ball(trial: &Trial, variant: Variant, height: f32) -> Fallible {
    let (mut scene, radius) = (earth(trial)?, 0.25 * variant.size);
    scene.add_body(floor_of(bouncy(1.0)))?;
    let ball =
        scene.add_body(dynamic(sphere(radius).material(bouncy(1.0)), up(height + radius)))?;
    scene.plot("height", "m", position_along(ball, Vec3::Y), move |t| {
        radius + bounce_height(height, 1.0, t)
    });
    let path = variant.trace(&mut scene, 30.0, |scene| {
        Ok((scene.position(ball)?.y - radius, scene.velocity(ball)?.y))
    })?;
    let turns = path.windows(2).filter(|pair| pair[0].1 > 0.0 && pair[1].1 <= 0.0);
    let peaks = turns.map(|pair| pair[0].0 + pair[0].1 * pair[0].1 / (2.0 * G));
    let errors = peaks.map(|peak| (peak / height - 1.0).abs());
    trial.small("greatest error in a peak", greatest(errors), 0.02, "");
    let depth = -least(path.iter().map(|sample| sample.0));
    trial.small("deepest sinking", depth.max(0.0), REST, "m");
    Ok(())
}

pub fn flat_cube(trial: &Trial, variant: Variant, height: f32) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor_of(Material::default().restitution(1.0)))?;
    let def = variant.body(cube(variant.size).restitution(1.0), up(0.5 + height / variant.size));
    let cube = scene.add_body(def)?;
    scene.plot(
        "spin",
        "rad/s",
        move |world| Ok(world.body(cube)?.angular_velocity().length()),
        |_| 0.0,
    );
    // Up to its second landing. A bouncing cube is unstable, so any error grows at each one.
    let flight = 2.9 * (2.0 * height / G).sqrt();
    let spins = variant.trace(&mut scene, flight, |scene| Ok(scene.spin(cube)?.length()))?;
    trial.small("greatest spin", greatest(spins), 0.05, "rad/s");
    trial.holds("it has bounced", scene.position(cube)?.y > 0.5 * variant.size + REST);
    Ok(())
}
