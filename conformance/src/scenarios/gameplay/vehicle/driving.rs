//! The drivetrain, aerodynamics, and the simulation and arcade modes.

use physics_api::{Differential, Engine};

use super::*;

scenarios! { "vehicle" in "driving.rs":
    Fidelity pulling "In gear it gains T · ratio / r over its mass and that of all that turns, at any step length.",
    Fidelity traction "With spinning wheels it gains what the load on the driven axles allows.",
    Fidelity differentials "With one side on ice an open differential gives both wheels the icy one's force, and a lock adds its torque.",
    Fidelity air "It coasts down as v₀ / (1 + k v₀ t), and downforce loads its wheels.",
    Contract gears "An automatic goes up through its gears and back down; reverse, neutral and the clutch do what they say.",
    Contract sizes "A toy and a lorry that are sized for their mass pull away as a car does.",
    Contract handbrake "The handbrake locks the rear wheels alone.",
    Contract arcade "An arcade van stays upright and corners harder where a real one rolls, and neither locks nor spins its wheels.",
    Contract bad_settings "Senseless settings and controls are refused by name.",
}

fn flat_engine(torque: f32) -> Engine {
    Engine::default().torque_curve([(0.0, torque)])
}

fn pulling(trial: &Trial) -> Fallible {
    for rate in [30_u8, 60, 240] {
        let def = BMW.def().drive(Drive::Rear).engine(flat_engine(150.0));
        let mut run = Run::new(trial, BMW.chassis().linear_velocity(onward(12.0)), def)?;
        run.shift(Gear::Forward(2))?;
        run.drive(pedals().throttle(1.0), 0.0)?;
        let mut second = || {
            (0..rate).try_for_each(|_| run.scene.step(1.0 / f32::from(rate)))?;
            run.speed()
        };
        let (_, before, after) = (second()?, second()?, second()?);
        let gearing = 2.1 * 3.8 / RADIUS;
        let mass = BMW.mass + 4.0 / (RADIUS * RADIUS) + 0.2 * gearing * gearing;
        trial.within(format!("at {rate} Hz"), after - before, 150.0 * gearing / mass, 0.03, "m/s²");
    }
    Ok(())
}

fn traction(trial: &Trial) -> Fallible {
    let (grip, lever) = (0.8 * 0.25, BMW.height / BMW.wheelbase);
    let [front, rear] = BMW.axle_masses().map(|mass| grip * G * mass / BMW.mass);
    let cases = [
        (Drive::Front, front / (1.0 + grip * lever)),
        (Drive::Rear, rear / (1.0 - grip * lever)),
        (Drive::All, grip * G),
    ];
    for (drive, expected) in cases {
        let def = BMW.def().drive(drive).center_locking_torque(1e6).engine(flat_engine(400.0));
        let mut run = Run::on(sleepless(trial)?, [road(0.25)], BMW.chassis(), def)?;
        run.drive(pedals().throttle(1.0), 1.0)?;
        trial.within(format!("{drive:?}"), run.acceleration()?, expected, 0.05, "m/s²");
    }
    Ok(())
}

fn differentials(trial: &Trial) -> Fallible {
    for lock in [0.0, 100.0] {
        let lane = |side: f32, grip| {
            fixed(cuboid(20.0, 1.0, 200.0).friction(grip), Vec3::new(10.0 * side, -0.5, 0.0))
        };
        let mut def = BMW.def();
        def.differentials = vec![Differential::new(2, 3).locking_torque(lock)];
        let mut run =
            Run::on(sleepless(trial)?, [lane(-1.0, 0.1), lane(1.0, 1.0)], BMW.chassis(), def)?;
        run.drive(pedals().throttle(1.0), 3.0)?;
        let [icy, dry] = [run.wheel(2)?, run.wheel(3)?];
        let pull = |wheel: WheelState| -wheel.force.z;
        trial.within(format!("pull on ice, lock {lock}"), pull(icy), 0.08 * icy.load, 0.05, "N");
        let expected = pull(icy) + 2.0 * lock / RADIUS;
        trial.within(format!("pull on tarmac, lock {lock}"), pull(dry), expected, 0.1, "N");
    }
    Ok(())
}

fn air(trial: &Trial) -> Fallible {
    let def = ESCORT.def().drag_area(0.8).downforce_area(1.5);
    let mut run = Run::new(trial, ESCORT.chassis().linear_velocity(onward(50.0)), def)?;
    run.shift(Gear::Neutral)?;
    run.drive(pedals(), 10.0)?;
    let k = 0.5 * 1.225 * 0.8 / (ESCORT.mass + 4.0 / (RADIUS * RADIUS));
    let speed = 50.0 / (1.0 + k * 50.0 * 10.0);
    trial.within("speed", run.speed()?, speed, 0.01, "m/s");
    let load = ESCORT.mass * G + 0.5 * 1.225 * 1.5 * speed * speed;
    trial.within("load", run.load(&[0, 1, 2, 3])?, load, 0.01, "N");
    Ok(())
}

fn gears(trial: &Trial) -> Fallible {
    let mut run = Run::new(trial, ESCORT.chassis(), ESCORT.def().gearbox(Gearbox::default()))?;
    let (car, mut gears) = (run.car, Vec::new());
    for (controls, seconds) in [(pedals().throttle(1.0), 30.0), (pedals().brake(0.3), 20.0)] {
        run.drive(controls, 0.0)?;
        gears.extend(run.scene.trace(seconds, |scene| Ok(scene.vehicle(car)?.gear()))?);
    }
    gears.dedup();
    trial.equal("gears", gears, [1, 2, 3, 4, 5, 4, 3, 2, 1].map(Gear::Forward).into());
    trial.near("engine at rest", run.scene.vehicle(car)?.engine_speed(), 90.0, 1.0, "rad/s");

    for (name, gear, clutch) in
        [("neutral", Gear::Neutral, 0.0), ("clutch down", Gear::Forward(1), 1.0)]
    {
        run.shift(gear)?;
        run.drive(pedals().throttle(1.0).clutch(clutch), 2.0)?;
        trial.small(format!("speed with {name}"), run.speed()?, 0.05, "m/s");
        trial.near(
            format!("engine with {name}"),
            run.scene.vehicle(car)?.engine_speed(),
            650.0,
            1.0,
            "rad/s",
        );
    }
    run.shift(Gear::Reverse)?;
    run.drive(pedals().throttle(1.0), 8.0)?;
    trial.within("speed in reverse", run.speed()?, -650.0 * RADIUS / (3.2 * 3.8), 0.02, "m/s");
    Ok(())
}

fn sizes(trial: &Trial) -> Fallible {
    for (mass, size) in [(1.5, 0.1), (1200.0, 1.0), (20e3, 1.8)] {
        let shell = cuboid(1.6 * size, 0.5 * size, 3.5 * size).position(up(0.55 * size));
        let def = VehicleDef::car(2.6 * size, 1.5 * size, RADIUS * size).drive(Drive::All);
        let mut run = Run::new(trial, dynamic(shell, Vec3::ZERO).mass(mass), def.sized_for(mass))?;
        run.drive(pedals().throttle(1.0), 6.0 * size)?;
        trial.near(
            format!("speed of {mass} kg over its size"),
            run.speed()? / size,
            18.0,
            7.0,
            "m/s",
        );
        trial.small(format!("height of {mass} kg"), run.position()?.y, 0.05 * size, "m");
    }
    Ok(())
}

fn handbrake(trial: &Trial) -> Fallible {
    let mut run = Run::new(trial, BMW.chassis().linear_velocity(onward(15.0)), BMW.def())?;
    run.shift(Gear::Neutral)?;
    run.drive(pedals().handbrake(1.0), 0.5)?;
    trial.near("rear slip", run.wheel(2)?.slip_ratio, -1.0, 0.01, "");
    trial.within("front spin", run.wheel(0)?.spin, run.speed()? / RADIUS, 0.02, "rad/s");
    Ok(())
}

fn arcade(trial: &Trial) -> Fallible {
    let start = |mode, speed, grip| {
        let def = VAN.def().drive(Drive::Rear).engine(flat_engine(600.0)).mode(mode);
        Run::on(sleepless(trial)?, [road(grip)], VAN.chassis().linear_velocity(onward(speed)), def)
    };
    let mut bends = Vec::new();
    for (mode, is_arcade) in [(VehicleMode::Simulation, false), (VehicleMode::Arcade, true)] {
        // It tips above a friction of half its track over its height, which is 1.05.
        let mut run = start(mode, 25.0, 1.6)?;
        run.shift(Gear::Neutral)?;
        run.drive(pedals().steering(0.5), 0.0)?;
        let chassis = run.chassis;
        let upright = least(run.scene.trace(3.0, |it| Ok((it.rotation(chassis)? * Vec3::Y).y))?);
        trial.equal(format!("{mode:?} stays upright"), upright > 0.5, is_arcade);

        let mut run = start(mode, 20.0, 0.5)?;
        run.shift(Gear::Neutral)?;
        run.drive(pedals().steering(0.2), 2.0)?;
        bends.push(run.position()?.x);

        for (name, speed, controls) in
            [("locks", 25.0, pedals().brake(1.0)), ("spins", 0.0, pedals().throttle(1.0))]
        {
            let mut run = start(mode, speed, 0.4)?;
            run.shift(if speed > 0.0 { Gear::Neutral } else { Gear::Forward(1) })?;
            run.drive(controls, 1.5)?;
            let slip = greatest(run.scene.vehicle(run.car)?.wheels().map(|it| it.slip_ratio.abs()));
            trial.equal(format!("{mode:?} {name} its wheels"), slip > 0.2, !is_arcade);
            trial.holds(
                format!("{mode:?} changes speed as it {name}"),
                (run.speed()? - speed).abs() > 2.0,
            );
        }
    }
    trial.holds("arcade corners a fifth harder", bends[1] > 1.2 * bends[0]);
    Ok(())
}

fn bad_settings(trial: &Trial) -> Fallible {
    let Run { mut scene, chassis, car } = Run::new(trial, BMW.chassis(), BMW.def())?;
    let cases = [
        ("wheels", VehicleDef::default()),
        ("engine.torque_curve", BMW.def().engine(Engine::default().torque_curve([]))),
        (
            "engine.torque_curve",
            BMW.def().engine(Engine::default().torque_curve([(9.0, 1.0), (2.0, 1.0)])),
        ),
        ("engine.max_speed", BMW.def().engine(Engine::default().max_speed(50.0))),
        ("gearbox.forward", BMW.def().gearbox(Gearbox::default().forward([]))),
        ("wheel.radius", BMW.def().each_wheel(|wheel| wheel.radius = -1.0)),
        ("tyre.grip", BMW.def().each_wheel(|wheel| wheel.tyre.grip = f32::NAN)),
        ("differential's wheel", BMW.def().differential(Differential::new(0, 4))),
        ("anti-roll bar's wheel", BMW.def().anti_roll_bar(7, 1, 1.0)),
    ];
    for (case, (field, def)) in cases.into_iter().enumerate() {
        trial.equal(
            format!("adding case {case}"),
            refused_field(scene.add_vehicle(chassis, def.clone())),
            field,
        );
        trial.equal(
            format!("changing to case {case}"),
            refused_field(scene.vehicle_mut(car)?.set_def(def)),
            field,
        );
    }
    let post = scene.add_body(BodyDef::fixed())?;
    trial.equal("a fixed chassis", refused_field(scene.add_vehicle(post, BMW.def())), "kind");
    let mut vehicle = scene.vehicle_mut(car)?;
    trial.equal(
        "NaN",
        refused_field(vehicle.set_controls(pedals().steering(f32::NAN))),
        "steering",
    );
    trial.equal(
        "too much",
        refused_field(vehicle.set_controls(pedals().throttle(2.0))),
        "throttle",
    );
    trial.equal("a sixth gear", refused_field(vehicle.set_gear(Gear::Forward(6))), "gear");
    trial.equal("a fifth wheel", refused_field(vehicle.wheel(4)), "wheel");
    trial.count("vehicles", scene.vehicles().count(), 1);
    scene.remove_body(chassis)?;
    trial.holds("it goes with its chassis", scene.vehicle(car).is_err());
    Ok(())
}
