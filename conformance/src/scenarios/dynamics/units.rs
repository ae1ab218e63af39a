//! Units, axes and defaults.

use crate::scenarios::helpers::*;

scenarios! { "units" in "units.rs":
    Contract defaults "Gravity, density, friction, restitution and damping default as documented.",
    Contract right_handed "Angles are radians, and turn by the right-hand rule.",
    Contract sizes "A box is given by its full sides, and a capsule runs along Y.",
}

fn defaults(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let id = scene.add_body(dynamic(cube(1.0), Vec3::ZERO).angular_velocity(Vec3::Y))?;
    trial.within("mass of a cubic metre", scene.body(id)?.mass(), 1000.0, 1e-6, "kg");
    let material = scene.surface(id)?.material();
    trial.near("friction", material.friction, 0.5, 0.0, "");
    trial.near("restitution", material.restitution, 0.0, 0.0, "");

    scene.run(1.0)?;
    trial.vector("velocity after 1 s", scene.velocity(id)?, up(-G), 1e-3, "m/s");
    trial.vector("spin after 1 s", scene.spin(id)?, Vec3::Y, 1e-3, "rad/s");
    Ok(())
}

fn right_handed(trial: &Trial) -> Fallible {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    for (name, axis, from, to) in [("X", x, y, z), ("Y", y, z, x), ("Z", z, x, y)] {
        let mut scene = space(trial)?;
        let ball = dynamic(sphere(0.5), Vec3::ZERO).angular_velocity(axis * FRAC_PI_2);
        let ball = scene.add_body(ball)?;
        scene.run(1.0)?;
        trial.vector(
            format!("quarter turn about {name}"),
            scene.rotation(ball)? * from,
            to,
            1e-3,
            "",
        );
    }
    Ok(())
}

fn sizes(trial: &Trial) -> Fallible {
    let shapes = [
        ("sphere", sphere(0.3), 0.3),
        ("box", cuboid(2.0, 0.8, 1.0), 0.4),
        ("capsule", capsule(0.25, 1.0), 0.75),
    ];
    for (name, shape, half_height) in shapes {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        let upright = dynamic(shape, up(half_height + 0.05)).locked_axes(LockedAxes::ROTATION);
        let body = scene.add_body(upright)?;
        scene.run(1.0)?;
        trial.near(format!("height of a {name}"), scene.position(body)?.y, half_height, REST, "m");
    }
    Ok(())
}
