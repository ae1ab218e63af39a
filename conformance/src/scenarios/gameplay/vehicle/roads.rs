//! What wheels stand on.

use physics_api::WheelCast;

use super::*;

scenarios! { "vehicle" in "roads.rs":
    Contract any_ground "Six wheels drive the same over every kind of ground by either cast, and are drawn on it.",
    Contract pushes_back "A loose slab bears the car's weight, and is driven backwards with the momentum that the car gains.",
    Fidelity on_a_plank "A car parked on a light plank keeps its height and stays still.",
    Fidelity on_a_bridge "A car crosses a bridge of light hinged planks without being thrown.",
    Fidelity with_cargo "A parked car with a heavy load on its roof does not creep down a slope.",
    Contract carried "A braked car goes along with a platform or a belt.",
    Contract on_a_ferry "A braked car stays in its place on a deck that speeds up or turns for 20 s.",
    Contract rubble "By either cast, nothing that a wheel rolls over leaves faster than the top of the wheel.",
    Contract narrow_kerb "At up to 70 m/s, each wheel rises over a kerb that is narrower than a step's travel.",
    Contract sleep "A parked car sleeps, and wakes when it gets throttle or loses its road.",
    Contract bump_stops "After a hard landing no wheel is far past its stop, and the car does not leap.",
    Contract kerb_at_speed "By either cast, a kerb at 15 m/s does not throw the car, and it parks beyond and sleeps.",
    Contract kerb "A wheel cast as a cylinder rises over a kerb as a circle does.",
}

fn any_ground(trial: &Trial) -> Fallible {
    let truck = || {
        let extra = |side: f32| WheelDef::new(Vec3::new(0.7 * side, RADIUS, 0.5), RADIUS);
        VAN.def().wheel(extra(-1.0)).wheel(extra(1.0)).drive(Drive::All)
    };
    let mut first = None;
    for (name, ground) in each_ground()? {
        for cast in [WheelCast::Ray, WheelCast::Cylinder] {
            let ground = [fixed(ground.clone(), Vec3::ZERO)];
            let mut run = Run::on(sleepless(trial)?, ground, VAN.chassis(), truck().cast(cast))?;
            run.drive(pedals().throttle(0.4).steering(0.4), 3.0)?;
            let (name, end) = (format!("on a {name} by {cast:?}"), run.position()?);
            trial.holds(format!("goes ahead and right {name}"), end.z < -3.0 && end.x > 0.5);
            trial.vector(format!("place {name}"), end, *first.get_or_insert(end), 0.1, "m");
            let poses = Vec::from_iter(run.scene.vehicle(run.car)?.wheel_poses());
            let off = greatest(poses.iter().map(|pose| (pose.position.y - RADIUS).abs()));
            trial.small(format!("wheels off the ground {name}"), off, REST, "m");
        }
    }
    Ok(())
}

fn pushes_back(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor_of(friction(0.0).friction_rule(MixRule::Minimum)))?;
    let slab = scene.add_body(dynamic(cuboid(6.0, 0.4, 40.0), up(0.2)).mass(2000.0))?;
    let mut run = Run::on(scene, [], BMW.chassis().position(up(0.4)), BMW.def())?;
    run.drive(pedals().throttle(0.5), 2.0)?;
    let momentum = BMW.mass * run.speed()?;
    trial.holds("the car moves", run.speed()? > 1.0);
    trial.within("slab's momentum", 2000.0 * run.scene.velocity(slab)?.z, momentum, 0.02, "kg·m/s");
    trial.within(
        "floor's force",
        run.scene.contact_force(slab)?.y,
        (2000.0 + BMW.mass) * G,
        0.02,
        "N",
    );
    Ok(())
}

fn on_a_plank(trial: &Trial) -> Fallible {
    let plank = dynamic(cuboid(2.0, 0.1, 4.0), up(0.05)).mass(30.0);
    let mut run =
        Run::on(sleepless(trial)?, [floor(), plank], BMW.chassis().position(up(0.1)), BMW.def())?;
    run.drive(pedals().brake(1.0), 8.0)?;
    trial.near("height", run.position()?.y, 0.1, 0.02, "m");
    let chassis = run.chassis;
    let speeds = run.scene.trace(2.0, |scene| Ok(scene.velocity(chassis)?.length()))?;
    trial.small("shaking", greatest(speeds), 0.02, "m/s");
    Ok(())
}

fn on_a_bridge(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let mut last = Attachment::World;
    for place in 0..=8_u8 {
        let edge = onward(3.0 + f32::from(place));
        let plank = dynamic(cuboid(3.0, 0.1, 1.0), edge + onward(0.5) - up(0.05)).mass(80.0);
        let next = if place < 8 { scene.add_body(plank)?.into() } else { Attachment::World };
        scene.add_joint(JointDef::hinge(last, next, edge - up(0.05), Vec3::X))?;
        last = next;
    }
    let banks = [-17.0, 31.0].map(|way| fixed(cuboid(9.0, 1.0, 39.9), onward(way) - up(0.5)));
    let mut run = Run::on(scene, banks, BMW.chassis().linear_velocity(onward(3.0)), BMW.def())?;
    run.drive(pedals().throttle(0.25), 0.0)?;
    let chassis = run.chassis;
    let rising = run.scene.trace(5.0, |scene| Ok(scene.velocity(chassis)?.y.abs()))?;
    trial.holds("it gets across", run.position()?.z < -13.0);
    trial.small("greatest vertical speed", greatest(rising), 1.5, "m/s");
    Ok(())
}

fn with_cargo(trial: &Trial) -> Fallible {
    let tilt = Quat::from_rotation_x(0.2);
    let cargo =
        dynamic(cuboid(1.0, 0.3, 1.0).friction(1.0), tilt * up(1.15)).rotation(tilt).mass(400.0);
    let ground = [road(1.0).rotation(tilt), cargo];
    let mut run = Run::on(sleepless(trial)?, ground, VAN.chassis().rotation(tilt), VAN.def())?;
    run.drive(pedals().brake(1.0), 5.0)?;
    let start = run.position()?;
    run.scene.run(10.0)?;
    trial.vector("place", run.position()?, start, 0.005, "m");
    trial.within(
        "load",
        run.load(&[0, 1, 2, 3])?,
        (VAN.mass + 400.0) * G * 0.2_f32.cos(),
        0.02,
        "N",
    );
    Ok(())
}

fn carried(trial: &Trial) -> Fallible {
    let (velocity, deck) = (Vec3::new(1.0, 0.0, -2.0), cuboid(60.0, 1.0, 60.0));
    let grounds = [
        ("platform", kinematic(deck.clone(), up(-0.5)).linear_velocity(velocity)),
        ("belt", fixed(deck.surface_velocity(velocity), up(-0.5))),
    ];
    for (name, ground) in grounds {
        let mut run = Run::on(earth(trial)?, [ground], BMW.chassis(), BMW.def())?;
        run.drive(pedals().brake(1.0), 4.0)?;
        trial.vector(
            format!("velocity on a {name}"),
            run.scene.velocity(run.chassis)?,
            velocity,
            0.02,
            "m/s",
        );
    }
    Ok(())
}

fn on_a_ferry(trial: &Trial) -> Fallible {
    type Course = fn(f32) -> Pose;
    let courses: [(&str, Course); 3] = [
        ("along", |time| onward(0.75 * time * time).into()),
        ("across", |time| (Vec3::X * 0.25 * time * time).into()),
        ("round", |time| Pose::new(Vec3::ZERO, Quat::from_rotation_y(0.0125 * time * time))),
    ];
    for (name, course) in courses {
        let mut scene = earth(trial)?;
        let deck = scene.add_body(kinematic(
            cuboid(20.0, 1.0, 20.0).position(up(-0.5)).friction(1.0),
            Vec3::ZERO,
        ))?;
        let mut run = Run::on(scene, [], BMW.chassis().position(Vec3::X * 4.0), BMW.def())?;
        for step in 1..=1200_u16 {
            run.scene.body_mut(deck)?.move_to(course(f32::from(step) * DT))?;
            run.drive(pedals().brake(1.0), DT)?;
        }
        let place = course(20.0).inverse_transform_point(run.position()?);
        trial.vector(format!("place after going {name}"), place, Vec3::X * 4.0, 0.02, "m");
    }
    Ok(())
}

fn rubble(trial: &Trial) -> Fallible {
    let things = [
        ("brick", cuboid(0.2, 0.07, 0.1), 2.5),
        ("plank", cuboid(2.0, 0.04, 0.2), 10.0),
        ("lath", cuboid(1.0, 0.01, 0.04), 0.2),
        ("stone", sphere(0.035), 0.5),
        ("can", lying_cylinder(0.03, 0.12), 0.02),
    ];
    for (name, thing, mass) in things {
        for (cast, aside) in
            [WheelCast::Ray, WheelCast::Cylinder].into_iter().flat_map(|it| [(it, 0.0), (it, 0.9)])
        {
            let half_size = thing.shape.bounds(&Pose::new(Vec3::ZERO, thing.rotation)).half_size();
            let place = Vec3::new(aside * half_size.x - 0.5 * BMW.track, half_size.y, -3.0);
            let mut scene = earth(trial)?;
            let thing = scene.add_body(dynamic(thing.clone(), place).mass(mass))?;
            let ground = [fixed(Terrain::flat().mesh()?.friction(1.0), Vec3::ZERO)];
            let mut run = Run::on(
                scene,
                ground,
                BMW.chassis().linear_velocity(onward(2.0)),
                BMW.def().cast(cast),
            )?;
            run.shift(Gear::Neutral)?;
            let speeds = run.scene.trace(3.0, |scene| Ok(scene.velocity(thing)?.length()))?;
            trial.small(
                format!("speed of a {name} by {cast:?}, {aside} off centre"),
                greatest(speeds),
                4.0,
                "m/s",
            );
        }
    }
    Ok(())
}

fn narrow_kerb(trial: &Trial) -> Fallible {
    for cast in [WheelCast::Ray, WheelCast::Cylinder] {
        for (speed, distance) in [(8.0, 6.03), (30.0, 6.2), (70.0, 6.0), (70.0, 6.4), (70.0, 6.8)] {
            let kerb = fixed(cuboid(9.0, 0.2, 0.15).friction(1.0), onward(distance));
            let chassis = BMW.chassis().linear_velocity(onward(speed));
            let mut run =
                Run::on(sleepless(trial)?, [road(1.0), kerb], chassis, BMW.def().cast(cast))?;
            run.shift(Gear::Neutral)?;
            let car = run.car;
            let rises = run.scene.trace(12.0 / speed, |it| {
                Ok(Vec::from_iter(it.vehicle(car)?.wheels().map(|wheel| wheel.rise)))
            })?;
            let lowest = least((0..4).map(|wheel| greatest(rises.iter().map(|all| all[wheel]))));
            trial.near(
                format!("rise by {cast:?} at {speed} m/s after {distance} m"),
                lowest,
                0.1,
                0.03,
                "m",
            );
        }
    }
    Ok(())
}

fn sleep(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ground = scene.add_body(road(1.0).rotation(Quat::from_rotation_x(0.1)))?;
    let mut run = Run::on(scene, [], BMW.chassis().position(up(0.1)), BMW.def())?;
    run.drive(pedals().handbrake(1.0), 0.0)?;
    run.scene.settle()?;
    run.scene.take_log();
    run.scene.run(2.0)?;
    trial.count("events while parked", run.scene.log().bodies.len(), 0);
    run.drive(pedals().throttle(1.0), 2.0)?;
    trial.holds("it drives off", run.speed()? > 2.0);
    run.drive(pedals().brake(1.0), 0.0)?;
    run.scene.settle()?;
    run.scene.remove_body(ground)?;
    run.scene.run(0.5)?;
    trial.within("fall without a road", -run.scene.velocity(run.chassis)?.y, 0.5 * G, 0.02, "m/s");
    Ok(())
}

fn bump_stops(trial: &Trial) -> Fallible {
    let mut run = Run::new(trial, BMW.chassis().position(up(2.0)), BMW.def())?;
    let chassis = run.chassis;
    let heights = run.scene.trace(4.0, |scene| Ok(scene.position(chassis)?.y))?;
    trial.near("lowest", least(heights.iter().copied()), -0.15, 0.05, "m");
    trial.small("highest rebound", greatest(heights[50..].iter().copied()), 0.15, "m");
    trial.small("height at the end", run.position()?.y, REST, "m");
    Ok(())
}

fn kerb_at_speed(trial: &Trial) -> Fallible {
    for (cast, height) in
        [WheelCast::Ray, WheelCast::Cylinder].into_iter().flat_map(|it| [(it, 0.1), (it, 0.25)])
    {
        let kerb = fixed(cuboid(9.0, 2.0 * height, 200.0).friction(1.0), onward(110.0));
        let chassis = BMW.chassis().linear_velocity(onward(15.0));
        let mut run = Run::on(earth(trial)?, [road(1.0), kerb], chassis, BMW.def().cast(cast))?;
        run.shift(Gear::Neutral)?;
        let (chassis, name) = (run.chassis, format!("{height} m by {cast:?}"));
        let peak = greatest(run.scene.trace(2.0, |scene| Ok(scene.position(chassis)?.y))?);
        trial.near(format!("peak over {name}"), peak, height, 0.6 * height, "m");
        run.drive(pedals().brake(1.0), 0.0)?;
        run.scene.settle()?;
    }
    Ok(())
}

fn kerb(trial: &Trial) -> Fallible {
    for ahead in [0.05, 0.15_f32] {
        let edge = -0.5 * BMW.wheelbase - ahead;
        let kerb = fixed(cuboid(9.0, 0.2, 2.0), Vec3::new(0.0, 0.0, edge - 1.0));
        let chassis = BMW.chassis().locked_axes(LockedAxes::all());
        let mut run = Run::on(
            sleepless(trial)?,
            [road(1.0), kerb],
            chassis,
            BMW.def().cast(WheelCast::Cylinder),
        )?;
        run.scene.step(DT)?;
        let expected = 0.1 - RADIUS + (RADIUS * RADIUS - ahead * ahead).sqrt();
        trial.near(format!("rise {ahead} m before it"), run.wheel(0)?.rise, expected, 0.002, "m");
    }
    Ok(())
}
