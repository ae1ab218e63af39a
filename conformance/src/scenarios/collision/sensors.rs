//! Sensors (triggers): colliders that report overlaps and do not push.

use crate::scenarios::helpers::*;

scenarios! { "sensors" in "sensors.rs":
    Contract enter_and_leave "Dynamic and kinematic bodies enter and leave on time, and are not pushed.",
    Contract staying_inside "A body that circles or falls asleep inside enters once, and does not leave.",
    Contract every_exit "However an overlap ends, it gets one exit that still names both sides.",
    Contract carried "A moving sensor finds fixed and sleeping bodies, and wakes nothing.",
    Contract what_they_ignore "Sensors ignore other sensors and what their filters reject.",
    Contract made_solid "A sensor can become solid, and a solid collider a sensor.",
}

fn zone(side: f32) -> BodyDef {
    fixed(cube(side).sensor(true), Vec3::ZERO)
}

fn enter_and_leave(trial: &Trial) -> Fallible {
    for kind in [BodyKind::Dynamic, BodyKind::Kinematic] {
        let mut scene = space(trial)?;
        let zone = scene.add_body(zone(2.0).user_data(1))?;
        let ball = BodyDef::new(kind).collider(sphere(0.5).user_data(2)).position(Vec3::X * -3.01);
        let ball = scene.add_body(ball.linear_velocity(Vec3::X * 3.0))?;
        let happened = |scene: &mut Scene| Ok(!scene.sensor_events().is_empty());
        let before = scene.run_until("it enters", 2.0, happened)?;
        let inside: Vec<_> = scene.surface(zone)?.overlaps().map(|party| party.body).collect();
        let within = scene.run_until("it leaves", 2.0, happened)?;

        let case = format!("a {kind:?} body");
        trial.near(format!("time until {case} enters"), before, 1.51 / 3.0, DT, "s");
        trial.near(format!("time {case} is inside"), within, 1.0, 1.5 * DT, "s");
        trial.equal(format!("{case} enters and leaves"), &*scene.log().sensor_sequence(), "EL");
        trial.equal(format!("the sensor lists {case}"), inside, vec![ball]);
        let SensorEvent { sensor, visitor, .. } = scene.log().sensors[0];
        let sides = (sensor.body, sensor.body_data, visitor.body, visitor.collider_data);
        trial.equal(format!("the event names {case}"), sides, (zone, 1, ball, 2));
        trial.vector(
            format!("velocity of {case}"),
            scene.velocity(ball)?,
            Vec3::X * 3.0,
            0.0,
            "m/s",
        );
        trial.count(format!("contacts of {case}"), scene.log().contacts.len(), 0);
    }
    Ok(())
}

fn staying_inside(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(zone(10.0))?;
    let cube = scene.add_body(block(up(0.5)))?;
    let moon = scene.add_body(kinematic(sphere(0.25), Vec3::new(3.0, 2.0, 0.0)))?;
    for _ in 0..180 {
        let next = Quat::from_rotation_y(0.05) * scene.position(moon)?;
        scene.body_mut(moon)?.move_to(next.into())?;
        scene.step(DT)?;
    }
    trial.holds("the cube sleeps", scene.body(cube)?.is_sleeping());
    trial.equal("one entry each", &*scene.log().sensor_sequence(), "EE");
    Ok(())
}

fn every_exit(trial: &Trial) -> Fallible {
    for (how, part) in SEPARATIONS {
        for (side, name) in ["sensor", "visitor"].into_iter().enumerate() {
            let mut scene = space(trial)?;
            let bodies = [scene.add_body(zone(4.0))?, scene.add_body(block(Vec3::ZERO))?];
            scene.step(DT)?;
            part(&mut scene, bodies[side])?;
            scene.step(DT)?;
            let named = scene
                .log()
                .sensors
                .iter()
                .all(|event| [event.sensor.body, event.visitor.body] == bodies);
            trial.equal(
                format!("{how} the {name}"),
                (&*scene.log().sensor_sequence(), named),
                ("EL", true),
            );
        }
    }
    Ok(())
}

fn carried(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let post = scene.add_body(fixed(cube(1.0), Vec3::new(2.0, 0.5, 0.0)))?;
    let cube = scene.add_body(block(Vec3::X * 5.0))?;
    scene.settle()?;
    let scanner = kinematic(sphere(0.4).sensor(true), up(0.8)).linear_velocity(Vec3::X * 4.0);
    scene.add_body(scanner)?;
    scene.run(2.0)?;
    let visitors: Vec<_> = scene.log().sensors.iter().map(|event| event.visitor.body).collect();
    trial.equal("it passes a post, then a cube", visitors, vec![post, post, cube, cube]);
    trial.equal("the cube sleeps on", scene.log().events_of(cube), vec![BodyEventKind::FellAsleep]);
    Ok(())
}

fn what_they_ignore(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(fixed(cube(10.0).sensor(true).filter(Filter::new(1, 0b01)), Vec3::ZERO))?;
    scene.add_body(dynamic(sphere(0.5).sensor(true), up(2.0)))?;
    scene.add_body(fixed(sphere(0.5), up(-2.0)))?;
    let stranger = scene.add_body(dynamic(sphere(0.5).filter(Filter::new(0b10, 1)), Vec3::ZERO))?;
    scene.run(0.1)?;
    trial.count("entries", scene.log().sensors.len(), 0);
    scene.surface(stranger)?.set_filter(Filter::default())?;
    scene.run(0.1)?;
    trial.equal("one enters once its filter agrees", &*scene.log().sensor_sequence(), "E");
    Ok(())
}

fn made_solid(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let trapdoor = scene.add_body(fixed(cuboid(4.0, 1.0, 4.0).sensor(true), up(-0.5)))?;
    let cube = scene.add_body(block(up(-0.002)))?;
    scene.step(DT)?;
    scene.surface(trapdoor)?.set_sensor(false)?;
    scene.settle()?;
    trial.near("height on it when solid", scene.position(cube)?.y, 0.5, REST, "m");
    scene.surface(trapdoor)?.set_sensor(true)?;
    scene.run(1.0)?;
    trial.within("speed through it as a sensor", -scene.velocity(cube)?.y, G, 1e-3, "m/s");
    trial.equal("two visits", &*scene.log().sensor_sequence(), "ELEL");
    trial.equal("one contact", &*scene.log().contact_sequence(), "BE");
    Ok(())
}
