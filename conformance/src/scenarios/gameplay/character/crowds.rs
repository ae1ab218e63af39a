//! Characters in a row, and in a throng.

use super::*;

scenarios! { "character" in "crowds.rs":
    Contract swept_together "A wall carries a whole queue along, in whichever order it was added.",
    Contract run_into "A heavy body and a queue that it hits go on together, with their momentum.",
    Contract pushing_in_line "Three in a line move a crate that one cannot.",
    Contract doorway "A throng gets through a wide door, and nobody is fired out of it.",
}

/// Characters at these `places`, among `props` on a plane.
fn queue(
    trial: &Trial,
    places: impl IntoIterator<Item = Vec3>,
    props: impl IntoIterator<Item = BodyDef>,
    def: &CharacterDef,
) -> Fallible<(Scene, Vec<CharacterId>, Vec<BodyId>)> {
    let mut scene = earth(trial)?;
    let props = props.into_iter().chain([fixed(Shape::plane().into(), Vec3::ZERO)]);
    let props = props.map(|prop| scene.add_body(prop)).collect::<Result<_, _>>()?;
    let people = places.into_iter().map(|place| scene.add_character(def.clone().position(place)));
    let people = people.collect::<Result<_, _>>()?;
    Ok((scene, people, props))
}

fn swept_together(trial: &Trial) -> Fallible {
    for (speed, places) in
        [(2.0, [1.0, 1.7, 2.4]), (15.0, [1.0, 1.7, 2.4]), (15.0, [2.4, 1.7, 1.0])]
    {
        let wall = kinematic(cuboid(0.02, 3.0, 8.0), up(1.55)).linear_velocity(east(speed));
        let (mut scene, people, props) =
            queue(trial, places.map(east), [wall], &CharacterDef::default())?;
        scene.run(2.0)?;
        for (id, place) in people.into_iter().zip(places) {
            let lead = scene.character(id)?.position().x - scene.position(props[0])?.x;
            let expected = 0.01 + WIDTH + (0.3 + WIDTH) * (place - 1.0) / 0.7;
            trial.near(
                format!("lead from {place} m of {places:?} at {speed} m/s"),
                lead,
                expected,
                0.05,
                "m",
            );
        }
    }
    Ok(())
}

/// v = M v₀ / (M + n m)
fn run_into(trial: &Trial) -> Fallible {
    for places in [[2.0, 2.65, 3.3], [3.3, 2.65, 2.0]] {
        let car =
            dynamic(cube(1.0), up(1.0)).locked_axes(LockedAxes::all() - LockedAxes::TRANSLATION_X);
        let props = [car.mass(1200.0).linear_velocity(east(20.0))];
        let (mut scene, people, props) =
            queue(trial, places.map(east), props, &CharacterDef::default().braking(0.0))?;
        let speeds = scene
            .trace(1.0, |it| Ok(greatest(it.characters().map(|it| it.knockback().length()))))?;
        let speed = 20.0 * 1200.0 / 1425.0;
        trial.small(format!("greatest speed in {places:?}"), greatest(speeds), 20.0, "m/s");
        trial.within(format!("car in {places:?}"), scene.velocity(props[0])?.x, speed, 0.02, "m/s");
        trial.within(
            format!("first in {places:?}"),
            scene.character(people[0])?.velocity().x,
            speed,
            0.03,
            "m/s",
        );
    }
    Ok(())
}

/// Friction takes 736 N, and each has 500.
fn pushing_in_line(trial: &Trial) -> Fallible {
    for (count, moves) in [(1, false), (3_u8, true)] {
        let places = (0..count).map(|place| east(-0.62 * f32::from(place)));
        let props = [block(east(0.82)).mass(150.0)];
        let (mut scene, people, props) = queue(trial, places, props, &CharacterDef::default())?;
        people.into_iter().try_for_each(|id| scene.character_mut(id)?.set_walk(east(2.0)))?;
        scene.run(3.0)?;
        trial.equal(format!("{count} move it a metre"), scene.position(props[0])?.x > 1.82, moves);
    }
    Ok(())
}

fn doorway(trial: &Trial) -> Fallible {
    let places = (0..25_u8)
        .map(|it| Vec3::new(-2.0 - 0.7 * f32::from(it / 5), 0.0, 0.7 * f32::from(it % 5) - 1.37));
    let walls =
        [slab([-0.1, 0.0, 1.0], [0.1, 3.0, 11.0]), slab([-0.1, 0.0, -11.0], [0.1, 3.0, -1.0])];
    let (mut scene, people, _) = queue(trial, places, walls, &CharacterDef::default())?;
    let speeds = scene.trace(10.0, |scene| {
        for &id in &people {
            let mut person = scene.character_mut(id)?;
            let place = person.position().with_y(0.0);
            person.set_walk(if place.x > 0.2 {
                east(3.0)
            } else {
                (east(0.5) - place).normalize() * 3.0
            })?;
        }
        Ok(greatest(scene.characters().map(|it| it.velocity().length())))
    })?;
    trial.count(
        "those left behind",
        scene.characters().filter(|it| it.position().x < 0.0).count(),
        0,
    );
    trial.small("greatest speed", greatest(speeds), 2.0 * 3.0, "m/s");
    Ok(())
}
