//! Bodies that touch nothing.

use super::kit::*;

scenarios! { "flight":
    Fidelity free_fall "Light and heavy bodies fall g t² / 2.",
    Fidelity projectile "A thrown ball follows its parabola.",
}

fn free_fall(trial: &Trial) -> Fallible {
    for mass in [0.01, 1000.0] {
        let mut scene = trial.scene(WorldDef::default())?;
        let ball = scene.add_body(dynamic(Shape::sphere(0.5), Vec3::ZERO).mass(mass))?;
        scene.run(1.0)?;
        trial.within(
            format!("drop of {mass} kg"),
            -scene.body(ball)?.position().y,
            G / 2.0,
            0.01,
            "m",
        );
    }
    Ok(())
}

/// x = v t + g t² / 2, which peaks at v_y² / 2g.
fn projectile(trial: &Trial) -> Fallible {
    let (launch, time) = (Vec3::new(8.0, G, -6.0), 2.0);
    let mut scene = trial.scene(WorldDef::default())?;
    let ball = scene.add_body(dynamic(Shape::sphere(0.1), Vec3::ZERO).linear_velocity(launch))?;
    let heights = scene.trace(time, |scene| Ok(scene.body(ball)?.position().y))?;

    let peak = heights.into_iter().fold(0.0, f32::max);
    trial.within("peak", peak, launch.y.powi(2) / (2.0 * G), 0.01, "m");
    let ball = scene.body(ball)?;
    trial.vector("landing point", ball.position(), launch.with_y(0.0) * time, 0.1, "m");
    trial.vector("landing velocity", ball.linear_velocity(), launch.with_y(-G), 0.01, "m/s");
    Ok(())
}
