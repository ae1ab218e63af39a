//! Pools, waves and keels.

use physics_api::Buoyancy;

use crate::scenarios::helpers::*;

scenarios! { "actions" in "water.rs":
    Contract pool "Bounded water lifts what is in it, and nothing beside it or under it.",
    Fidelity waves "A raft follows a long swell in height and slope, and rides level over short ripples.",
    Fidelity keel "A boat's speed decays along each of its axes at that axis's own rate.",
}

fn raft() -> BodyDef {
    dynamic(cuboid(3.0, 0.5, 4.0).density(500.0), Vec3::ZERO)
}

fn pool(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let water =
        Buoyancy::new(0.0).bounds(Aabb::new(Vec3::new(-5.0, -3.0, -5.0), Vec3::new(5.0, 0.0, 5.0)));
    let places =
        [("in it", Vec3::ZERO, 0.0), ("beside it", Vec3::X * 6.6, G), ("under it", up(-3.3), G)];
    let mut rafts = Vec::new();
    for (name, place, acceleration) in
        places.into_iter().chain([("half over its edge", Vec3::Z * 5.0, 0.5 * G)])
    {
        let raft = scene.add_body(raft().position(place))?;
        scene.add_action(raft, water.drag(0.0).into())?;
        rafts.push((name, raft, acceleration));
    }
    scene.step(DT)?;
    for &(name, raft, acceleration) in &rafts {
        trial.near(
            format!("acceleration {name}"),
            -scene.velocity(raft)?.y / DT,
            acceleration,
            0.1,
            "m/s²",
        );
    }
    trial.holds("it tips over the edge", scene.spin(rafts[3].1)?.x > 0.0);
    Ok(())
}

fn waves(trial: &Trial) -> Fallible {
    for (name, wavelength, height) in [("swell", 60.0, 1.0), ("ripples", 1.0, 0.05)] {
        let mut scene = sleepless(trial)?;
        let raft = scene.add_body(raft().locked_axes(LockedAxes::TRANSLATION_Z))?;
        let water = scene.add_action(raft, Buoyancy::new(0.0).into())?;
        let phase = |z: f32, time: f32| TAU * (z / wavelength - time / 20.0);
        let (mut heaves, mut pitches) = (Vec::new(), Vec::new());
        for time in (0..1200_u16).map(|step| f32::from(step) * DT) {
            let area = Aabb::around(scene.position(raft)?, Vec3::new(1.5, 0.25, 2.0));
            scene.set_action(
                water,
                Buoyancy::new(0.0).waves(area, |_, z| height * phase(z, time).sin()).into(),
            )?;
            scene.step(DT)?;
            let followed = if wavelength > 4.0 { height } else { 0.0 };
            let (sine, cosine) = phase(0.0, time).sin_cos();
            heaves.push((scene.position(raft)?.y - followed * sine).abs());
            pitches.push(
                ((scene.rotation(raft)? * Vec3::Z).y - followed * TAU / wavelength * cosine).abs(),
            );
        }
        trial.small(
            format!("error of height on {name}"),
            greatest(heaves.split_off(300)),
            0.04,
            "m",
        );
        trial.small(
            format!("error of slope on {name}"),
            greatest(pitches.split_off(300)),
            0.02,
            "",
        );
    }
    Ok(())
}

/// It displaces its own mass, so v = v₀ exp(−drag · factor · t).
fn keel(trial: &Trial) -> Fallible {
    let (mut scene, heading) = (sleepless(trial)?, Quat::from_rotation_y(0.7));
    let boat = scene
        .add_body(raft().rotation(heading).linear_velocity(heading * Vec3::new(4.0, 0.0, -4.0)))?;
    scene.add_action(boat, Buoyancy::new(0.0).drag_by_axis(Vec3::new(10.0, 1.0, 0.1)).into())?;
    scene.run(1.0)?;
    trial.vector(
        "velocity",
        scene.velocity(boat)?,
        heading * Vec3::NEG_Z * 4.0 * (-0.2_f32).exp(),
        0.03,
        "m/s",
    );
    Ok(())
}
