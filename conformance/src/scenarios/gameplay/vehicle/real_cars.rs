//! Three real cars against the closed forms of vehicle dynamics, each to 5%.

use super::*;

scenarios! { "vehicle" in "real_cars.rs":
    Fidelity loads_at_rest "Each axle carries m g times the other's distance over the wheelbase, at the height described.",
    Fidelity loads_on_a_slope "Facing uphill, m g sin θ · h / L moves from the front axle to the rear.",
    Fidelity loads_braking "Brakes slow it by their torque over the radius, which moves m a h / L to the front.",
    Fidelity loads_cornering "In a bend it rolls by m a h / (K − m g h), less with anti-roll bars, and loads the outer wheels.",
    Fidelity ride_frequency "Each axle bounces at √(2k / m) / 2π.",
    Fidelity braking_distance "With locked wheels it stops in v² / 2μg, whether dead straight or yawed by 1°.",
    Fidelity turning_circle "At a crawl the rear axle circles at L / tan δ, and no wheel scrubs.",
    Fidelity speed_in_each_gear "It reaches the engine's top speed times the wheel's radius over the ratio.",
    Fidelity parked_on_a_slope "Parked on 20°, whichever way it faces, it neither creeps nor shakes.",
}

const TOLERANCE: f32 = 0.05;
const AXLES: [(&str, [usize; 2]); 2] = [("front", [0, 1]), ("rear", [2, 3])];

/// Checks the axle loads: each axle's mass times `weight_per_kg`, with a load of `shift`
/// transferred to the front.
fn check_axles(
    trial: &Trial,
    run: &Run,
    model: &Model,
    weight_per_kg: f32,
    shift: f32,
) -> Fallible {
    for (axle, (name, wheels)) in AXLES.into_iter().enumerate() {
        let expected = model.axle_masses()[axle] * weight_per_kg + [shift, -shift][axle];
        trial.within(
            format!("{}, {name} load", model.name),
            run.load(&wheels)?,
            expected,
            TOLERANCE,
            "N",
        );
    }
    Ok(())
}

fn loads_at_rest(trial: &Trial) -> Fallible {
    for model in MODELS {
        let mut run = Run::new(trial, model.chassis().position(up(0.1)), model.def())?;
        run.drive(pedals().handbrake(1.0), 4.0)?;
        check_axles(trial, &run, &model, G, 0.0)?;
        trial.small(format!("{}, ride height", model.name), run.position()?.y, 0.002, "m");
    }
    Ok(())
}

fn parked(trial: &Trial, model: &Model, slope: f32, heading: f32) -> Fallible<Run> {
    let tilt = Quat::from_rotation_x(slope);
    let chassis = model.chassis().rotation(tilt * Quat::from_rotation_y(heading));
    let mut run = Run::on(sleepless(trial)?, [road(1.0).rotation(tilt)], chassis, model.def())?;
    run.drive(pedals().brake(1.0).handbrake(1.0), 4.0)?;
    Ok(run)
}

fn loads_on_a_slope(trial: &Trial) -> Fallible {
    let slope = 15_f32.to_radians();
    for model in MODELS {
        let shift = -model.mass * G * slope.sin() * model.height / model.wheelbase;
        check_axles(trial, &parked(trial, &model, slope, 0.0)?, &model, G * slope.cos(), shift)?;
    }
    Ok(())
}

fn loads_braking(trial: &Trial) -> Fallible {
    for model in MODELS {
        let def = model.def().each_wheel(|wheel| wheel.brake_torque = 400.0);
        let mut run = Run::new(trial, model.chassis().linear_velocity(onward(25.0)), def)?;
        run.shift(Gear::Neutral)?;
        run.drive(pedals().brake(1.0), 2.0)?;
        // Each wheel's 1 kg·m² must be slowed too.
        let slowing = 4.0 * 400.0 / RADIUS / (model.mass + 4.0 / (RADIUS * RADIUS));
        trial.within(
            format!("{}, slowing", model.name),
            -run.acceleration()?,
            slowing,
            TOLERANCE,
            "m/s²",
        );
        check_axles(trial, &run, &model, G, model.mass * slowing * model.height / model.wheelbase)?;
    }
    Ok(())
}

fn loads_cornering(trial: &Trial) -> Fallible {
    for (model, bar) in MODELS.into_iter().flat_map(|model| [(model, 0.0), (model, 15e3)]) {
        let def = model.def().anti_roll_bar(0, 1, bar).anti_roll_bar(2, 3, bar);
        let mut run = Run::new(trial, model.chassis().linear_velocity(onward(15.0)), def)?;
        run.shift(Gear::Neutral)?;
        run.drive(pedals().steering(0.07), 4.0)?;
        let Model { name, mass, height, track, springs, .. } = model;
        let name = if bar > 0.0 { format!("{name} with bars") } else { name.into() };
        let sideways = -run.scene.spin(run.chassis)?.y * run.speed()?;
        trial.near(format!("{name}, acceleration"), sideways, 3.2, 0.8, "m/s²");

        let stiffness = (0.5 * (springs[0] + springs[1]) + 2.0 * bar) * track * track;
        let roll = mass * sideways * height / (stiffness - mass * G * height);
        let lean = (run.scene.rotation(run.chassis)? * Vec3::X).y.asin();
        trial.within(format!("{name}, roll"), lean.to_degrees(), roll.to_degrees(), TOLERANCE, "°");
        let shift = stiffness * roll / track;
        for (side, wheels, shift) in [("outer", [0, 2], shift), ("inner", [1, 3], -shift)] {
            let expected = 0.5 * mass * G + shift;
            trial.within(
                format!("{name}, {side} load"),
                run.load(&wheels)?,
                expected,
                TOLERANCE,
                "N",
            );
        }
    }
    Ok(())
}

fn ride_frequency(trial: &Trial) -> Fallible {
    for model in MODELS {
        let def = model.def().each_wheel(|wheel| wheel.suspension.spring.damping = 0.0);
        // On ice, so that the tyres do not join in.
        let mut run =
            Run::on(sleepless(trial)?, [road(0.0)], model.chassis().position(up(0.03)), def)?;
        let car = run.car;
        let rises = run.scene.trace(6.0, |scene| {
            Ok([scene.vehicle(car)?.wheel(0)?.rise, scene.vehicle(car)?.wheel(2)?.rise])
        })?;
        for (axle, (name, _)) in AXLES.into_iter().enumerate() {
            let upward = |&step: &usize| rises[step - 1][axle] < 0.0 && rises[step][axle] >= 0.0;
            let crossings = Vec::from_iter((1..rises.len()).filter(upward));
            let span =
                crossings.last().zip(crossings.first()).map_or(0, |(last, first)| last - first);
            let measured = (crossings.len() as f32 - 1.0) / (span as f32 * DT);
            let expected = (2.0 * model.springs[axle] / model.axle_masses()[axle]).sqrt() / TAU;
            trial.within(format!("{}, {name}", model.name), measured, expected, TOLERANCE, "Hz");
        }
    }
    Ok(())
}

fn braking_distance(trial: &Trial) -> Fallible {
    for (model, yaw) in MODELS.into_iter().flat_map(|model| [(model, 0.0), (model, 1_f32)]) {
        let chassis = model.chassis().rotation(Quat::from_rotation_y(yaw.to_radians()));
        let def = model.def().each_wheel(|wheel| wheel.brake_torque = 1e4);
        let mut run = Run::new(trial, chassis.linear_velocity(onward(20.0)), def)?;
        run.drive(pedals().brake(1.0), 5.0)?;
        let (name, expected) = (format!("{} at {yaw}°", model.name), 400.0 / (2.0 * 0.8 * G));
        trial.within(format!("{name}, distance"), -run.position()?.z, expected, TOLERANCE, "m");
        trial.small(format!("{name}, drift"), run.position()?.x, 0.25, "m");
    }
    Ok(())
}

fn turning_circle(trial: &Trial) -> Fallible {
    for model in MODELS {
        let mut run = Run::new(trial, model.chassis().linear_velocity(onward(1.5)), model.def())?;
        run.shift(Gear::Neutral)?;
        run.drive(pedals().steering(-1.0), 3.0)?;
        let radius = run.speed()? / run.scene.spin(run.chassis)?.y;
        let expected = model.wheelbase / 0.6_f32.tan();
        trial.within(format!("{}, radius", model.name), radius, expected, TOLERANCE, "m");
        let scrub = greatest(run.scene.vehicle(run.car)?.wheels().map(|it| it.slip_angle.abs()));
        trial.small(format!("{}, slip angle", model.name), scrub.to_degrees(), 1.0, "°");
    }
    Ok(())
}

fn speed_in_each_gear(trial: &Trial) -> Fallible {
    for model in MODELS {
        let mut run = Run::new(trial, model.chassis(), model.def())?;
        let VehicleDef { engine, gearbox, .. } = model.def();
        for (gear, ratio) in (1..).zip(gearbox.forward) {
            run.shift(Gear::Forward(gear))?;
            run.drive(pedals().throttle(1.0), 5.0 + 2.0 * f32::from(gear))?;
            let expected = engine.max_speed * RADIUS / (ratio * gearbox.final_drive);
            trial.within(
                format!("{}, gear {gear}", model.name),
                run.speed()?,
                expected,
                0.01,
                "m/s",
            );
        }
    }
    Ok(())
}

fn parked_on_a_slope(trial: &Trial) -> Fallible {
    for (model, heading) in MODELS.into_iter().zip([0.0, FRAC_PI_2, 2.4]) {
        let mut run = parked(trial, &model, 20_f32.to_radians(), heading)?;
        let (start, chassis) = (run.position()?, run.chassis);
        let speeds = run.scene.trace(20.0, |scene| Ok(scene.velocity(chassis)?.length()))?;
        trial.vector(format!("{}, place", model.name), run.position()?, start, 0.001, "m");
        trial.small(format!("{}, shaking", model.name), greatest(speeds), 0.002, "m/s");
    }
    Ok(())
}
