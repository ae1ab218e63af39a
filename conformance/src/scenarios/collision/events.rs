//! What contact events report, and when.

use physics_api::Party;

use crate::scenarios::helpers::*;

scenarios! { "events" in "events.rs":
    Contract beginning "A beginning names both sides, and has the point, the normal and the approach speed.",
    Contract every_end "However a contact ends, it gets one end that still names both sides.",
    Contract paired_in_a_pile "In a pile that is shaken and thinned, each beginning gets exactly one end.",
    Contract sleep_ends_nothing "Falling asleep and waking neither end nor begin a contact.",
    Contract order "A step's events are sorted by their handles, and last until the next step.",
    Contract hits "A blow on a pair that already touches is a hit if it is above the threshold.",
    Contract steady_load "A steady load is no hit, however heavy, and also when it wakes.",
}

fn beginning(trial: &Trial) -> Fallible {
    for ball_first in [false, true] {
        let mut scene = space(trial)?;
        let normal = askew() * Vec3::Y;
        let point = askew() * Vec3::new(1.0, 0.0, -2.0);
        let ball = dynamic(sphere(0.25).user_data(21), point + normal * 0.6).user_data(20);
        let mut defs =
            [floor().rotation(askew()).user_data(10), ball.linear_velocity(normal * -3.0)];
        defs.rotate_left(usize::from(ball_first));
        let [first, second] = defs.map(|def| scene.add_body(def));
        let (first, second) = (first?, second?);
        let impact = scene.await_impact()?;

        let event = scene.contact_events()[0];
        let case = if ball_first { "ball first" } else { "floor first" };
        let handles = [event.first, event.second].map(|side| (side.body, side.collider));
        let expected = [(first, scene.collider_of(first)?), (second, scene.collider_of(second)?)];
        trial.equal(format!("handles, {case}"), handles, expected);
        let mut data = [event.first, event.second].map(|side| (side.body_data, side.collider_data));
        data.rotate_left(usize::from(ball_first));
        trial.equal(format!("user data, {case}"), data, [(10, 0), (20, 21)]);
        trial.vector(
            format!("normal, {case}"),
            impact.normal,
            if ball_first { -normal } else { normal },
            0.01,
            "",
        );
        // The ball moves 5 cm in a step.
        trial.vector(format!("point, {case}"), impact.point, point, 0.05, "m");
        trial.within(format!("approach speed, {case}"), impact.approach_speed, 3.0, 0.02, "m/s");
    }
    Ok(())
}

fn every_end(trial: &Trial) -> Fallible {
    let more: [(&str, Change); 1] =
        [("making a sensor of", |scene, body| scene.surface(body)?.set_sensor(true))];
    for (how, part) in SEPARATIONS.into_iter().chain(more) {
        for (side, asleep) in [(0, false), (1, false), (0, true), (1, true)] {
            let mut scene = earth(trial)?;
            let bodies = [
                scene.add_body(floor().user_data(1))?,
                scene.add_body(block(up(0.01)).user_data(2))?,
            ];
            scene.await_impact()?;
            if asleep {
                scene.settle()?;
            }
            part(&mut scene, bodies[side])?;
            scene.step(DT)?;
            let events = &scene.log().contacts;
            let same_sides = events
                .iter()
                .all(|event| (event.first, event.second) == (events[0].first, events[0].second));
            let name = format!(
                "{how} the {}, {}",
                ["floor", "cube"][side],
                if asleep { "asleep" } else { "just landed" }
            );
            trial.equal(
                name,
                (&*scene.log().contact_sequence(), same_sides, scene.contacts().count()),
                ("BE", true, 0),
            );
        }
    }
    Ok(())
}

fn paired_in_a_pile(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let floor = scene.add_body(floor())?;
    let bodies = pile(&mut scene, 24)?;
    for (index, &body) in bodies.iter().enumerate() {
        scene.run(0.1)?;
        match index % 3 {
            0 => scene.body_mut(body)?.set_linear_velocity(up(4.0))?,
            _ => SEPARATIONS[index % SEPARATIONS.len()].1(&mut scene, body)?,
        }
    }
    scene.step(DT)?;

    let (mut open, mut unpaired) = (Vec::<(Party, Party)>::new(), 0);
    for event in &scene.log().contacts {
        let pair = (event.first, event.second);
        let began = event.kind != ContactEventKind::Ended;
        unpaired += usize::from(open.contains(&pair) == began);
        open.retain(|&other| other != pair);
        open.extend(began.then_some(pair));
    }
    trial.holds("the floor bears some of it", scene.body(floor)?.contacts().count() > 0);
    trial.count("events out of turn", unpaired, 0);
    trial.count("contacts now", scene.contacts().count(), open.len());
    // No engine may carry a contact across half a metre.
    let mut far_apart = 0;
    for (first, second) in open {
        let near = scene.collider(first.collider)?.bounds().grown(0.5);
        far_apart += usize::from(!near.overlaps(&scene.collider(second.collider)?.bounds()));
    }
    trial.count("contacts between bodies far apart", far_apart, 0);
    Ok(())
}

fn sleep_ends_nothing(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(block(Vec3::ZERO))?;
    let top = scene.add_body(block(up(1.0)))?;
    scene.settle()?;
    scene.run(0.5)?;
    trial.count("contacts while asleep", scene.contacts().count(), 2);
    scene.body_mut(top)?.wake();
    scene.settle()?;
    trial.equal("two beginnings and no end", &*scene.log().contact_sequence(), "BB");
    Ok(())
}

fn order(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let mut cubes = Vec::new();
    for place in [5.0, -3.0, 1.0, 4.0, -4.0, 0.0, 2.0, -1.0] {
        cubes.push(scene.add_body(block(Vec3::new(2.0 * place, -0.002, 0.0)))?);
    }
    scene.add_body(floor().collider(cube(40.0).sensor(true)))?;
    scene.step(DT)?;
    let touched: Vec<_> = scene.contact_events().iter().map(|event| event.first.body).collect();
    trial.equal("beginnings", &touched, &cubes);
    let entered: Vec<_> = scene.sensor_events().iter().map(|event| event.visitor.body).collect();
    trial.equal("entries", &entered, &cubes);
    scene.step(DT)?;
    trial.count(
        "events a step later",
        scene.contact_events().len() + scene.sensor_events().len(),
        0,
    );

    scene.settle()?;
    cubes.iter().rev().try_for_each(|&cube| scene.body_mut(cube).map(|mut cube| cube.wake()))?;
    scene.step(DT)?;
    let woken: Vec<_> = scene.body_events().iter().map(|event| event.body).collect();
    trial.equal("wakings", &woken, &cubes);

    cubes.iter().rev().try_for_each(|&cube| scene.remove_body(cube))?;
    trial.count(
        "events before the step that follows removal",
        scene.body_events().len(),
        cubes.len(),
    );
    scene.step(DT)?;
    let ended: Vec<_> = scene.contact_events().iter().map(|event| event.first.body).collect();
    trial.equal("ends", &ended, &cubes);
    Ok(())
}

fn hits(trial: &Trial) -> Fallible {
    // Each is the cube's threshold, the floor's, and whether a blow of 20 N·s is a hit.
    let cases = [
        ("no threshold", None, None, "B"),
        ("a high threshold", Some(30.0), None, "B"),
        ("a low threshold", Some(10.0), None, "BH"),
        ("the lower of two thresholds", Some(30.0), Some(10.0), "BH"),
    ];
    for (name, own, floors, story) in cases {
        let mut scene = earth(trial)?;
        let floor = scene.add_body(floor())?;
        let cube = scene.add_body(block(Vec3::ZERO))?;
        scene.surface(cube)?.set_hit_threshold(own)?;
        scene.settle()?;
        scene.surface(floor)?.set_hit_threshold(floors)?;
        scene.body_mut(cube)?.apply_impulse(up(-20.0))?;
        scene.run(0.5)?;
        trial.equal(format!("events with {name}"), &*scene.log().contact_sequence(), story);
        if let Some(hit) = scene.log().contacts.get(1).and_then(ContactEvent::impact) {
            trial.within(
                format!("impulse with {name}"),
                hit.impulse,
                20.0 + 10.0 * G * DT,
                0.05,
                "N·s",
            );
            trial.within(
                format!("approach speed with {name}"),
                hit.approach_speed,
                2.0,
                0.1,
                "m/s",
            );
        }
    }
    Ok(())
}

/// The load is 163 N·s a step.
fn steady_load(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let cube = scene.add_body(dynamic(cube(1.0), up(0.5)))?;
    scene.settle()?;
    scene.surface(cube)?.set_hit_threshold(Some(50.0))?;
    scene.body_mut(cube)?.wake();
    scene.settle()?;
    trial.equal("a beginning and no hit", &*scene.log().contact_sequence(), "B");
    Ok(())
}
