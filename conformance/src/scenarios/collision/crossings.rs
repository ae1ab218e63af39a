//! Sensors of every shape, and what passes through them within a step.

use crate::scenarios::helpers::*;

scenarios! { "sensors" in "crossings.rs":
    Contract every_shape "A sensor of each shape sees each solid enter and leave, to a centimetre.",
    Contract fast_visitor "A body that crosses a thin sensor in one step enters, and leaves in the next.",
    Contract fast_sensor "A sensor that is shot or swung past a body sees it, and ignores a near miss.",
    Contract both_fast "Two fast things are seen if they meet, and not if only their paths cross.",
    Contract no_crossing "A teleport crosses nothing, nor does a body that a wall stops first.",
}

fn every_shape(trial: &Trial) -> Fallible {
    let spike = each_spike(0.25)?;
    for (name, sensor, top) in each_target()? {
        let mut scene = space(trial)?;
        scene.add_body(fixed(sensor.sensor(true), Vec3::ZERO))?;
        let mut wrong = Vec::new();
        for (visitor, collider) in each_solid(0.25).into_iter().chain(spike.clone()) {
            let body = scene.add_body(kinematic(collider, up(5.0)))?;
            let mut sequences = Vec::new();
            for gap in [0.01, -0.002, 0.01] {
                scene.body_mut(body)?.move_to(up(top + 0.25 + gap).into())?;
                scene.step(DT)?;
                sequences.push(scene.take_log().sensor_sequence());
            }
            wrong.extend((sequences != ["", "E", "L"]).then_some((visitor, sequences)));
            scene.remove_body(body)?;
        }
        trial.equal(format!("wrong stories of a {name}"), wrong, Vec::new());
    }
    Ok(())
}

/// The sensor events of each of the next three steps.
fn sequences(scene: &mut Scene) -> Fallible<Vec<String>> {
    scene.trace(3.0 * DT, |scene| Ok(scene.take_log().sensor_sequence()))
}

fn expect(trial: &Trial, name: String, scene: &mut Scene, seen: bool) -> Fallible {
    let expected = if seen { ["E", "L", ""] } else { [""; 3] };
    trial.equal(name, sequences(scene)?, expected.map(String::from).to_vec());
    Ok(())
}

/// A speed in m/s that covers 5 m in each step.
const SHOT: f32 = 300.0;

fn fast_visitor(trial: &Trial) -> Fallible {
    let [mesh, heightfield] = Terrain::new(2, 1.0, |_, _| 0.0).each_form()?;
    for (sensor, sheet) in [("plate", cuboid(2.0, 0.02, 2.0)), mesh, heightfield] {
        for kind in [BodyKind::Dynamic, BodyKind::Kinematic] {
            for (name, shape) in each_solid(0.02) {
                let mut scene = space(trial)?;
                scene.add_body(fixed(sheet.clone().sensor(true), Vec3::ZERO))?;
                // The second passes 2 cm beside it.
                for z in [0.0, 1.05] {
                    let body =
                        BodyDef::new(kind).collider(shape.clone()).linear_velocity(up(-SHOT));
                    scene
                        .add_body(body.position(Vec3::new(0.0, 2.0, z)).bullet(name == "sphere"))?;
                }
                expect(trial, format!("a {kind:?} {name} through a {sensor}"), &mut scene, true)?;
            }
        }
    }
    Ok(())
}

fn fast_sensor(trial: &Trial) -> Fallible {
    for (height, seen) in [(0.09, true), (0.11, false)] {
        let mut scene = space(trial)?;
        scene.add_body(fixed(sphere(0.05), Vec3::ZERO))?;
        let shot = dynamic(sphere(0.05).sensor(true), Vec3::new(-2.0, height, 0.0));
        scene.add_body(shot.linear_velocity(Vec3::X * SHOT))?;
        expect(trial, format!("a shot that passes at {height} m"), &mut scene, seen)?;

        // The blade starts 30° short of the ball, and ends 30° past it.
        let mut scene = space(trial)?;
        scene.add_body(dynamic(sphere(0.05), Vec3::new(1.5, height, 0.0)))?;
        let blade = cuboid(2.0, 0.1, 0.02).position(Vec3::X).sensor(true);
        let turned =
            |degrees: f32| Pose::new(Vec3::ZERO, Quat::from_rotation_y(degrees.to_radians()));
        let sword = scene.add_body(BodyDef::kinematic().collider(blade).pose(turned(-30.0)))?;
        scene.body_mut(sword)?.move_to(turned(30.0))?;
        expect(trial, format!("a blade that passes at {height} m"), &mut scene, seen)?;
    }
    Ok(())
}

fn both_fast(trial: &Trial) -> Fallible {
    for (start, seen) in [(2.0, true), (3.0, false)] {
        let mut scene = space(trial)?;
        let sensor = kinematic(sphere(0.1).sensor(true), Vec3::X * -2.0);
        scene.add_body(sensor.linear_velocity(Vec3::X * SHOT))?;
        scene.add_body(dynamic(cube(0.1), up(start)).linear_velocity(up(-SHOT)))?;
        expect(trial, format!("from 2 m and {start} m before the crossing"), &mut scene, seen)?;
    }
    Ok(())
}

fn no_crossing(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(fixed(cuboid(9.0, 0.1, 9.0).sensor(true), Vec3::ZERO))?;
    let jumper = scene.add_body(dynamic(sphere(0.1), Vec3::new(3.0, 2.0, 0.0)))?;
    scene.step(DT)?;
    scene.body_mut(jumper)?.set_position(Vec3::new(3.0, -2.0, 0.0))?;
    expect(trial, "a teleport".into(), &mut scene, false)?;
    scene.add_body(fixed(cuboid(2.0, 0.2, 2.0), up(1.0)))?;
    scene.add_body(dynamic(sphere(0.1), up(3.0)).linear_velocity(up(-SHOT)))?;
    expect(trial, "a shot into a wall before it".into(), &mut scene, false)
}
