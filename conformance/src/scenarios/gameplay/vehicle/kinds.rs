//! Motorcycles, tracks, and other layouts than a car's.

use physics_api::Differential;

use super::*;

scenarios! { "vehicle" in "kinds.rs":
    Contract motorcycle_leans "A motorcycle leans into a steady curve by atan(v² / g r), either way and at any speed.",
    Contract motorcycle_stays_up "It stands, pulls away, swerves at full lock and brakes without falling, and falls without its rider.",
    Contract tracks_pivot "A tracked vehicle of any size turns on the spot, with its tracks running opposite ways.",
    Contract tracks_drive "It drives straight, takes a curve, and climbs with one track on ice.",
    Contract wheels_driven_alone "Four wheels that are each driven alone, and locked together, drive as two axles do.",
    Contract reset "A vehicle that is reset at speed stays where it is put, and then drives as a new one does.",
}

fn motorcycle(mass: f32) -> (BodyDef, VehicleDef) {
    let frame = dynamic(cuboid(0.4, 0.6, 1.6).position(up(0.65)), Vec3::ZERO).mass(mass);
    (frame, VehicleDef::motorcycle(1.45, RADIUS, mass))
}

/// Of `size` times that of a light tank.
fn tank(size: f32) -> (BodyDef, VehicleDef) {
    let (hull, mass) =
        (cuboid(2.6 * size, size, 5.0 * size).position(up(size)), 12e3 * size.powi(3));
    (
        dynamic(hull, Vec3::ZERO).mass(mass),
        VehicleDef::tracked(3.6 * size, 2.4 * size, 0.35 * size, mass),
    )
}

impl Run {
    /// In degrees, and positive to the right.
    fn lean(&self) -> Fallible<f32> {
        Ok(-(self.scene.rotation(self.chassis)? * Vec3::X).y.clamp(-1.0, 1.0).asin().to_degrees())
    }

    fn hold_speed(&mut self, speed: f32, steering: f32, seconds: f32) -> Fallible {
        for _ in 0..(seconds / DT).round() as usize {
            let throttle = (0.3 * (speed - self.speed()?)).clamp(0.0, 1.0);
            self.drive(pedals().throttle(throttle).steering(steering), DT)?;
        }
        Ok(())
    }
}

/// tan(lean) = v² / g r, where r is the radius of the path.
fn motorcycle_leans(trial: &Trial) -> Fallible {
    for (mass, speed, steering) in
        [(250.0, 4.0, 0.6), (250.0, 12.0, -0.5), (120.0, 20.0, 1.0), (400.0, 35.0, -0.8)]
    {
        let (frame, def) = motorcycle(mass);
        let mut run = Run::new(trial, frame.linear_velocity(onward(speed)), def)?;
        run.hold_speed(speed, steering, 12.0)?;
        let before = run.scene.velocity(run.chassis)?;
        run.hold_speed(speed, steering, 0.25)?;
        let after = run.scene.velocity(run.chassis)?;
        let sideways = after.length() * after.cross(before).y.atan2(after.dot(before)) / 0.25;
        let name = format!("{mass} kg at {speed} m/s");
        trial.near(
            format!("lean of {name}"),
            run.lean()?,
            (sideways / G).atan().to_degrees(),
            2.0,
            "°",
        );
        trial.holds(format!("{name} leans well"), run.lean()?.abs() > 10.0);
    }
    Ok(())
}

fn motorcycle_stays_up(trial: &Trial) -> Fallible {
    let (frame, def) = motorcycle(250.0);
    let frame = frame.rotation(Quat::from_rotation_z(0.3));
    let mut run = Run::on(earth(trial)?, [road(1.0)], frame, def)?;
    run.drive(pedals().brake(1.0), 0.0)?;
    run.scene.settle()?;
    trial.small("lean at rest", run.lean()?, 2.0, "°");
    let swerves =
        [1.0, -1.0, 1.0, -1.0, 0.0].map(|side| (pedals().throttle(1.0).steering(side), 1.5));
    let mut leans = Vec::new();
    let legs = [(pedals().throttle(1.0), 6.0)]
        .into_iter()
        .chain(swerves)
        .chain([(pedals().brake(1.0), 6.0)]);
    for (leg, (controls, seconds)) in legs.enumerate() {
        for _ in 0..(seconds / DT).round() as usize {
            run.drive(controls, DT)?;
            leans.push(run.lean()?.abs());
        }
        let velocity = run.scene.velocity(run.chassis)?;
        trial.near(
            format!("speed where it points after leg {leg}"),
            run.speed()?,
            velocity.length(),
            0.05 + 0.02 * velocity.length(),
            "m/s",
        );
    }
    trial.near("greatest lean", greatest(leans), 35.0, 6.0, "°");
    trial.small("speed at the end", run.speed()?, 0.05, "m/s");

    let mut def = run.scene.vehicle(run.car)?.def().clone();
    def.max_lean = None;
    run.scene.vehicle_mut(run.car)?.set_def(def)?;
    let roll = run.scene.body(run.chassis)?.rotation() * Vec3::Z * 20.0;
    run.scene.body_mut(run.chassis)?.apply_angular_impulse(roll)?;
    run.scene.run(4.0)?;
    trial.holds("it falls without its rider", run.lean()?.abs() > 45.0);
    Ok(())
}

fn tracks_pivot(trial: &Trial) -> Fallible {
    for (size, steering) in [(1.0, 1.0), (1.6, -1.0), (0.2, 1.0)] {
        let (hull, def) = tank(size);
        let mut run = Run::new(trial, hull, def)?;
        run.drive(pedals().throttle(1.0).steering(steering), 0.0)?;
        let chassis = run.chassis;
        let turns = run.scene.trace(5.0, |scene| Ok(-scene.spin(chassis)?.y * DT))?;
        trial.holds(
            format!("size {size} turns right round"),
            turns.iter().sum::<f32>() * steering > PI,
        );
        trial.small(format!("drift at size {size}"), run.position()?.length(), 0.1 * size, "m");
        let spins = Vec::from_iter(run.scene.vehicle(run.car)?.wheels().map(|it| it.spin));
        for (wheel, spin) in spins.iter().enumerate().skip(1) {
            let expected = if wheel % 2 == 0 { spins[0] } else { -spins[0] };
            trial.within(
                format!("spin of wheel {wheel} at size {size}"),
                *spin,
                expected,
                0.02,
                "rad/s",
            );
        }
    }
    Ok(())
}

fn tracks_drive(trial: &Trial) -> Fallible {
    let (hull, def) = tank(1.0);
    let mut run = Run::new(trial, hull.clone(), def.clone())?;
    run.drive(pedals().throttle(1.0), 4.0)?;
    trial.holds("it drives", run.speed()? > 5.0);
    trial.small("drift aside", run.position()?.x, 0.05, "m");
    run.drive(pedals().throttle(1.0), 8.0)?;
    run.drive(pedals().throttle(1.0).steering(-1.0), 0.0)?;
    let chassis = run.chassis;
    let slips = run.scene.trace(8.0, |scene| {
        let velocity = scene.rotation(chassis)?.inverse() * scene.velocity(chassis)?;
        Ok(velocity.x.abs().atan2(-velocity.z).to_degrees())
    })?;
    trial.holds("it turns left", run.scene.spin(chassis)?.y > 0.1 && run.position()?.x < -1.0);
    trial.small("sideslip at full lock and top speed", greatest(slips), 15.0, "°");

    let mut run = Run::new(
        trial,
        hull.clone(),
        def.clone().gearbox(Gearbox::default().final_drive(40.0).automatic(false)),
    )?;
    run.drive(pedals().throttle(1.0).steering(-0.2), 3.0)?;
    trial.within("pace of the inner track", run.wheel(0)?.spin / run.wheel(1)?.spin, 0.6, 0.02, "");

    let tilt = Quat::from_rotation_x(0.2);
    let lane = |x: f32, grip| {
        fixed(cuboid(9.0, 1.0, 200.0).position(Vec3::new(x, -0.5, 0.0)).friction(grip), Vec3::ZERO)
            .rotation(tilt)
    };
    let mut run =
        Run::on(sleepless(trial)?, [lane(-4.5, 0.02), lane(4.5, 1.0)], hull.rotation(tilt), def)?;
    run.drive(pedals().throttle(0.6), 3.0)?;
    trial.holds("it climbs", run.position()?.y > 0.3);
    Ok(())
}

fn wheels_driven_alone(trial: &Trial) -> Fallible {
    let mut speed_of_axles = None;
    for (is_alone, lock) in [(false, 1e6), (true, 0.0), (true, 500.0), (true, 1e6)] {
        let mut def = BMW.def().drive(Drive::All).center_locking_torque(lock);
        if is_alone {
            def.differentials = (0..4).map(|wheel| Differential::new(wheel, wheel)).collect();
        }
        let mut run = Run::new(trial, BMW.chassis(), def)?;
        run.drive(pedals().throttle(0.5), 3.0)?;
        let (name, speed) = (format!("with a lock of {lock} N·m, alone: {is_alone}"), run.speed()?);
        trial.within(
            format!("speed {name}"),
            speed,
            *speed_of_axles.get_or_insert(speed),
            0.02,
            "m/s",
        );
        trial.small(format!("drift aside {name}"), run.position()?.x, 0.05, "m");
    }
    Ok(())
}

fn reset(trial: &Trial) -> Fallible {
    let mut run = Run::new(trial, BMW.chassis(), BMW.def().gearbox(Gearbox::default()))?;
    run.drive(pedals().throttle(1.0), 3.0)?;
    let first_way = run.position()?;
    run.drive(pedals().throttle(1.0).steering(0.1), 15.0)?;
    let grid = Pose::new(Vec3::X * 5.0, Quat::from_rotation_y(1.0));
    run.scene.vehicle_mut(run.car)?.reset(grid)?;
    run.scene.run(2.0)?;
    trial.vector("place", run.position()?, grid.position, REST, "m");
    run.drive(pedals().throttle(1.0), 3.0)?;
    trial.vector("way from there", run.position()?, grid.transform_point(first_way), 0.1, "m");
    let refused = run.scene.vehicle_mut(run.car)?.reset(Vec3::NAN.into());
    trial.equal("a bad place", refused_field(refused), "position");
    Ok(())
}
