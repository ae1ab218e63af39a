//! Far from the world's centre, all is as it is there.

use physics_api::{Buoyancy, PointGravity};

use super::*;

scenarios! { "far" in "far.rs":
    Contract drift "With no setting, slow motion is as exact 40 km out as at the centre.",
    Contract stack "Far out, a stack stands still and its contacts are where they should be.",
    Contract rolling_on_a_plane "Far along a plane, a ball rolls on steadily and a crate stays put.",
    Contract pendulum "Far out, a pendulum keeps its length and its period.",
    Contract fast_ball "Far out, a fast ball stops at a thin wall and is seen by a sensor.",
    Contract character "Far out, a character creeps at its pace, and climbs a step.",
    Contract car "Far out, a car drives as it does at the centre.",
    Contract panes "Far out, a ball breaks each pane in its way, and none behind a wall.",
    Contract raising "Far out, a small stack is lifted with what hangs above it, and its neighbour sleeps on.",
    Contract actions "Far out, a box floats level at its draught, and a moon keeps its orbit.",
    Contract queries "Far out, rays and overlaps are exact to a millimetre.",
    Contract bounds "The bounds stay where they are when the origin moves, and nothing goes past the limit.",
    Fidelity two_places "Slow motion is exact in two places at once, 40 km apart.",
}

/// `x = v t`.
fn drift(trial: &Trial) -> Fallible {
    for distance in [5e3, 9e3, 4e4] {
        let mut scene = space(trial)?;
        for _ in 0..3 {
            scene.add_body(kinematic(cube(1.0), Vec3::ZERO).angular_velocity(Vec3::Y))?;
        }
        let (start, velocity) = (Vec3::X * distance, Vec3::X * 0.1);
        let lift = kinematic(cube(1.0), start + up(5.0));
        let bodies = [dynamic(sphere(0.5), start), lift].map(|it| it.linear_velocity(velocity));
        let bodies = bodies.map(|body| scene.add_body(body));
        scene.run(5.0)?;
        for (name, body) in ["ball", "lift"].into_iter().zip(bodies) {
            let moved = scene.body(body?)?.exact_position().x - f64::from(distance);
            trial.near(format!("the {name}'s way at {distance} m"), moved as f32, 0.5, EXACT, "m");
        }
    }
    Ok(())
}

fn stack(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = out_at(trial, place)?;
        scene.add_body(floor())?;
        let heights = [0.1, 0.3, 0.5, 0.7];
        let cubes = heights.map(|height| scene.add_body(dynamic(cube(0.2), up(height))));
        scene.run(2.0)?;
        let [bottom, .., top] = cubes;
        trial.vector(format!("the top {name}"), scene.body(top?)?.position(), up(0.7), REST, "m");
        let lowest =
            scene.body(bottom?)?.contacts().map(|it| it.point().length()).fold(1.0, f32::min);
        trial.small(format!("the lowest contact {name}"), lowest, 2.0 * REST, "m");
    }
    Ok(())
}

/// Rolling without resistance loses nothing.
fn rolling_on_a_plane(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = trial.scene(widest().sleeping(false))?;
        scene.add_body(BodyDef::fixed().collider(Shape::plane()))?;
        scene.set_origin(place.with_y(0.0))?;
        let ball = scene.add_body(rolling(dynamic(sphere(0.1), up(0.1)), 0.1, Vec3::X * 0.2))?;
        let start = Vec3::new(0.0, 0.1, 1.0);
        let still = scene.add_body(dynamic(cube(0.2), start))?;
        scene.run(2.0)?;
        let end = Vec3::new(0.4, 0.1, 0.0);
        trial.vector(format!("the ball {name}"), scene.body(ball)?.position(), end, REST, "m");
        trial.vector(format!("the crate {name}"), scene.body(still)?.position(), start, REST, "m");
    }
    Ok(())
}

/// After half of `T = 2π √(L / g)` it is at the other end of its swing.
fn pendulum(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = out_at(trial, place)?;
        let (length, turn) = (G / (PI * PI), Quat::from_rotation_z(0.1));
        let bob = scene.add_body(dynamic(sphere(0.02), turn * up(-length)))?;
        scene.add_joint(JointDef::ball(Attachment::World, bob, Vec3::ZERO))?;
        scene.run(1.0)?;
        let end = turn.inverse() * up(-length);
        trial.vector(format!("the bob {name}"), scene.body(bob)?.position(), end, 0.005, "m");
    }
    Ok(())
}

fn fast_ball(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = out_at(trial, place)?;
        scene.set_gravity(Vec3::ZERO)?;
        scene.add_body(fixed(cuboid(0.02, 1.0, 1.0), Vec3::X * 4.0))?;
        scene.add_body(fixed(cuboid(0.02, 1.0, 1.0).sensor(true), Vec3::X * 2.5))?;
        let ball = dynamic(sphere(0.05), Vec3::ZERO).linear_velocity(Vec3::X * 100.0);
        let ball = scene.add_body(ball)?;
        scene.run(0.2)?;
        trial.near(format!("the ball {name}"), scene.body(ball)?.position().x, 3.94, REST, "m");
        trial.count(format!("sensor events {name}"), scene.log().sensors.len(), 2);
    }
    Ok(())
}

fn character(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = out_at(trial, place)?;
        scene.add_body(floor())?;
        scene.add_body(fixed(cuboid(4.0, 0.4, 4.0), Vec3::X * 3.0))?;
        let hero = scene.add_character(CharacterDef::capsule(0.3, 1.8).position(up(0.02)))?;
        scene.character_mut(hero)?.set_walk(Vec3::X * 0.05)?;
        scene.run(1.0)?;
        trial.near(
            format!("its way {name}"),
            scene.character(hero)?.position().x,
            0.05,
            EXACT,
            "m",
        );
        scene.character_mut(hero)?.set_walk(Vec3::X * 2.0)?;
        scene.run(1.0)?;
        let ground = scene.character(hero)?.ground().ok_or("it has no ground")?.point;
        trial.near(format!("its ground's height {name}"), ground.y, 0.2, EXACT, "m");
        trial.near(format!("its ground's place {name}"), ground.x, 2.05, 0.1, "m");
    }
    Ok(())
}

fn car(trial: &Trial) -> Fallible {
    let drive = |place| -> Fallible<_> {
        let mut scene = out_at(trial, place)?;
        scene.add_body(floor_of(friction(1.0)))?;
        let (chassis, car) = add_car(&mut scene, up(0.05))?;
        scene.vehicle_mut(car)?.set_controls(Controls::default().throttle(0.3).steering(0.3))?;
        scene.run(3.0)?;
        let ground = scene.vehicle(car)?.wheel(0)?.ground.ok_or("a wheel is in the air")?;
        Ok([scene.body(chassis)?.position(), ground.point])
    };
    let at_centre = drive(DVec3::ZERO)?;
    trial.holds("it drives", at_centre[0].length() > 2.0);
    for (name, place) in PLACES {
        let far = drive(place)?;
        trial.vector(format!("the chassis {name}"), far[0], at_centre[0], REST, "m");
        trial.vector(format!("a wheel's ground {name}"), far[1], at_centre[1], REST, "m");
    }
    Ok(())
}

/// Each pane takes 1 N·s from a ball of 1 kg.
fn panes(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = trial.scene(widest().gravity(Vec3::ZERO))?;
        scene.set_origin(place)?;
        let ball = dynamic(sphere(0.02), Vec3::ZERO).mass(1.0).linear_velocity(Vec3::X * 20.0);
        let ball = scene.add_body(ball)?;
        let mut add = |x, collider| scene.add_body(fixed(collider, Vec3::X * x));
        for x in (1..=8).map(|count| 0.3 * count as f32).chain([3.02]) {
            add(x, cuboid(0.01, 0.2, 0.2).gives_way_above(1.0))?;
        }
        add(3.0, cuboid(0.01, 0.2, 0.2))?;
        scene.run_until("it is past the panes", 1.0, |scene| Ok(scene.position(ball)?.x > 2.5))?;
        trial.near(format!("its speed {name}"), scene.velocity(ball)?.x, 12.0, EXACT, "m/s");
        scene.run(0.2)?;
        let events = scene.log().contacts.iter();
        let broken = events.filter(|it| matches!(it.kind, ContactEventKind::GaveWay(..))).count();
        trial.count(format!("broken panes {name}"), broken, 8);
    }
    Ok(())
}

fn raising(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = trial.scene(widest())?;
        scene.set_origin(place)?;
        let field = Shape::heightfield(21, 21, [0.0; 441], Vec3::new(2.0, 1.0, 2.0))?;
        let ground = scene.add_body(BodyDef::fixed().collider(field))?;
        let mut add = |at| scene.add_body(dynamic(cube(0.05), at).gravity_scale(0.0).asleep(true));
        let cubes = [add(up(0.025))?, add(up(0.075))?, add(up(0.215))?, add(up(0.35))?];
        let neighbour = add(Vec3::new(0.4, 0.025, 0.0))?;
        scene.run(0.1)?;
        let ground = scene.collider_of(ground)?;
        scene.collider_mut(ground)?.set_heights([8, 8], 5, [0.15; 25])?;
        trial.holds(format!("the neighbour sleeps {name}"), scene.body(neighbour)?.is_sleeping());
        for (cube, height) in cubes.into_iter().zip([0.175, 0.225, 0.275, 0.35]) {
            let at = scene.position(cube)?;
            trial.vector(format!("the cube at {height} m, {name}"), at, up(height), EXACT, "m");
        }
    }
    Ok(())
}

/// Half as dense as water, a box floats half under. In a circular orbit `v² = g r`.
fn actions(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = out_at(trial, place)?;
        let raft = scene.add_body(dynamic(cuboid(0.4, 0.1, 0.4).density(500.0), Vec3::ZERO))?;
        scene.add_action(raft, Buoyancy::new(0.0).into())?;
        let moon = dynamic(sphere(0.1), up(12.0)).gravity_scale(0.0);
        let moon = scene.add_body(moon.linear_velocity(Vec3::X * 2.0))?;
        scene.add_action(moon, PointGravity::new(up(10.0), 2.0, 2.0).into())?;
        scene.run(2.0)?;
        let (raft, moon) = (scene.body(raft)?, scene.body(moon)?);
        trial.small(format!("the raft's way {name}"), raft.position().length(), 0.002, "m");
        trial.small(
            format!("its tilt {name}"),
            (raft.rotation() * Vec3::Y).with_y(0.0).length(),
            0.002,
            "rad",
        );
        trial.near(format!("the orbit {name}"), moon.position().distance(up(10.0)), 2.0, REST, "m");
    }
    Ok(())
}

fn queries(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = out_at(trial, place)?;
        let (spot, any) = (Vec3::new(0.3, 0.2, 0.1), QueryFilter::default());
        scene.add_body(fixed(cube(0.02), spot))?;
        let hit = scene.cast_ray(Ray::new(spot + up(5.0), Vec3::NEG_Y), any)?.ok_or("it missed")?;
        trial.vector(format!("the hit {name}"), hit.point, spot + up(0.01), EXACT, "m");
        let mut found = Vec::new();
        for (offset, count) in [(0.009, 1), (0.011, 0)] {
            scene.overlap_point(spot + Vec3::X * offset, any, &mut found)?;
            trial.count(format!("overlaps {offset} m aside {name}"), found.len(), count);
        }
    }
    Ok(())
}

fn bounds(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.set_origin(DVec3::X * 49_999.0)?;
    let ball = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).linear_velocity(Vec3::X * 2.0))?;
    let time = scene.run_until("it leaves", 1.0, |scene| Ok(!scene.body(ball)?.is_enabled()))?;
    trial.near("the time at which it leaves", time, 0.5, 2.0 * DT, "s");
    let past = DVec3::X * 1.0001e7;
    trial.equal("an origin past the limit", refused_field(scene.set_origin(past)), "origin");
    trial.equal("NaN", refused_field(scene.set_origin(DVec3::NAN)), "origin");
    let outcome = scene.body_mut(ball)?.set_position(Vec3::X * 6e4);
    trial.equal("a body past the limit", refused_field(outcome), "position");
    Ok(())
}

/// `x = v t`.
fn two_places(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let ball = |x: f32| dynamic(sphere(0.5), Vec3::X * x).linear_velocity(Vec3::X * 0.1);
    let balls = [scene.add_body(ball(0.0))?, scene.add_body(ball(4e4))?];
    scene.run(5.0)?;
    let [near, far] = balls.map(|ball| scene.body(ball).map(|it| it.exact_position().x));
    trial.near("the way at the centre", near? as f32, 0.5, EXACT, "m");
    trial.near("the way 40 km out", (far? - 4e4) as f32, 0.5, EXACT, "m");
    Ok(())
}
