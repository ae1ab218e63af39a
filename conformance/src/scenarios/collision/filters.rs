//! Collision filtering by groups and masks.

use crate::scenarios::helpers::*;

scenarios! { "filters" in "filters.rs":
    Contract both_must_accept "Two colliders meet when each one's mask accepts the other's groups.",
    Contract per_collider "Each collider of a body has its own filter.",
    Contract changed_while_running "A new filter lets a resting body fall, and an overlapping one be pushed.",
}

fn both_must_accept(trial: &Trial) -> Fallible {
    let last = 1 << 31;
    let cases = [
        ("by default they meet", Filter::default(), Filter::default(), true),
        ("each accepts the other", Filter::new(0b01, 0b10), Filter::new(0b10, 0b01), true),
        (
            "one shared group is enough",
            Filter::new(0b0110, last),
            Filter::new(last | 1, 0b1100),
            true,
        ),
        ("the first refuses", Filter::new(0b01, 0b01), Filter::new(0b10, 0b11), false),
        ("the second refuses", Filter::new(0b01, 0b11), Filter::new(0b10, 0b10), false),
        ("one is in no group", Filter::ALL, Filter::new(0, u32::MAX), false),
        ("the default is in the first group alone", Filter::default(), Filter::new(1, !1), false),
    ];
    for (name, first, second, meet) in cases {
        let mut outcomes = Vec::new();
        for kind in [BodyKind::Fixed, BodyKind::Dynamic] {
            let mut scene = space(trial)?;
            scene.add_body(BodyDef::new(kind).collider(cube(1.0).filter(first)))?;
            let ball =
                dynamic(sphere(0.25).filter(second), Vec3::NEG_X).linear_velocity(Vec3::X * 3.0);
            let ball = scene.add_body(ball)?;
            scene.run(0.5)?;
            outcomes.extend([scene.velocity(ball)?.x < 2.99, !scene.log().contacts.is_empty()]);
        }
        trial.equal(name, outcomes, vec![meet; 4]);
    }
    Ok(())
}

fn per_collider(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let keel = cube(1.0).position(up(-1.0)).filter(Filter::new(1, !1));
    let boat = scene.add_body(block(up(1.1)).collider(keel))?;
    scene.settle()?;
    trial.near("height with its keel in the floor", scene.position(boat)?.y, 0.5, REST, "m");
    trial.equal("only the hull touches", &*scene.log().contact_sequence(), "B");
    Ok(())
}

fn changed_while_running(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let floor = scene.add_body(floor())?;
    let cube = scene.add_body(block(Vec3::ZERO))?;
    scene.settle()?;
    scene.surface(floor)?.set_filter(Filter::new(1, !1))?;
    scene.run(0.1)?;
    trial.within("speed when filtered out", -scene.velocity(cube)?.y, 0.1 * G, 1e-3, "m/s");
    scene.surface(cube)?.set_filter(Filter::new(0b10, 1))?;
    scene.settle()?;
    trial.near("height when let in again", scene.position(cube)?.y, 0.5, REST, "m");
    Ok(())
}
