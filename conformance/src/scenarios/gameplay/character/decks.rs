//! A character on a deck that moves steadily does all as it does at rest.

use super::*;

scenarios! { "character" in "decks.rs":
    Contract jumping_aboard "Beside the wall of a train or a ship, it lands from two jumps where it left, and the ship keeps its speed.",
    Contract cargo "It pushes a crate, and stops at another character, alike at any speed of the deck.",
    Contract cornering "It keeps its place on a dynamic body that goes round a curve.",
    Contract swept "A thin wall carries it along at any speed.",
}

/// A deck with walls at x = ±2 and a ceiling.
fn cabin(body: BodyDef) -> BodyDef {
    let wall = |x| cuboid(0.1, 4.0, 4.0).position(Vec3::new(x, 2.0, 0.0));
    body.colliders([cuboid(4.0, 0.1, 4.0).position(up(-0.05)), wall(-2.0), wall(2.0)])
}

impl Walk {
    /// Brings its first prop gently up to `velocity`.
    fn set_sail(&mut self, velocity: Vec3) -> Fallible {
        let steps = (velocity.length() * 0.5 / DT) as u16 + 1;
        for step in 1..=steps {
            let velocity = velocity * f32::from(step) / f32::from(steps);
            self.scene.body_mut(self.props[0])?.set_linear_velocity(velocity)?;
            self.scene.step(DT)?;
        }
        self.scene.run(0.3)
    }

    fn place_aboard(&self) -> Fallible<Vec3> {
        Ok(self.position()? - self.scene.position(self.props[0])?)
    }
}

fn jumping_aboard(trial: &Trial) -> Fallible {
    let ship =
        BodyDef::dynamic().mass(1e5).locked_axes(LockedAxes::ROTATION | LockedAxes::TRANSLATION_Y);
    let vessels = [
        ("ship", ship, east(10.0)),
        ("train", BodyDef::kinematic(), east(30.0)),
        ("lift", BodyDef::kinematic(), up(-12.0)),
    ];
    for (name, vessel, velocity) in vessels {
        for x in [-1.63, 1.63] {
            let mut walk = Walk::of(
                trial,
                CharacterDef::default().position(east(x)),
                [cabin(vessel.clone())],
            )?;
            walk.set_sail(velocity)?;
            walk.control()?.jump(3.0)?;
            walk.go(Vec3::ZERO, 0.3)?;
            walk.control()?.launch(up(3.0))?;
            walk.go(Vec3::ZERO, 1.2)?;
            trial.vector(
                format!("place at {x} m in a {name}"),
                walk.place_aboard()?,
                east(x),
                POSITION_TOLERANCE,
                "m",
            );
            trial.vector(
                format!("velocity of the {name} at {x} m"),
                walk.scene.velocity(walk.props[0])?,
                velocity,
                0.01,
                "m/s",
            );
        }
    }
    Ok(())
}

fn cargo(trial: &Trial) -> Fallible {
    let mut at_rest = None;
    for speed in [0.0, 2.0, -3.0, 25.0] {
        let deck = kinematic(cuboid(30.0, 1.0, 8.0).position(up(-0.5)), Vec3::ZERO);
        let mut walk =
            Walk::of(trial, CharacterDef::default(), [deck, block(east(2.0)).mass(30.0)])?;
        let post = walk
            .scene
            .add_character(CharacterDef::default().immovable(true).position(east(-1.0)))?;
        walk.set_sail(east(speed))?;
        walk.go(east(-2.0), 1.0)?;
        let distance = walk.position()?.distance(walk.scene.character(post)?.position());
        trial.near(
            format!("distance to the other at {speed} m/s"),
            distance,
            0.3 + WIDTH,
            POSITION_TOLERANCE,
            "m",
        );
        walk.go(east(2.0), 3.0)?;
        let place = walk.place_aboard()?;
        trial.vector(
            format!("place at {speed} m/s"),
            place,
            *at_rest.get_or_insert(place),
            0.05,
            "m",
        );
        trial.near(format!("way at {speed} m/s"), place.x, 5.4, 0.3, "m");
        let gap = walk.scene.position(walk.props[1])?.x - walk.position()?.x;
        trial.near(
            format!("gap to the crate at {speed} m/s"),
            gap,
            0.5 + WIDTH,
            POSITION_TOLERANCE,
            "m",
        );
    }
    Ok(())
}

fn cornering(trial: &Trial) -> Fallible {
    let car = dynamic(cuboid(2.0, 0.5, 4.0), up(-0.25))
        .mass(5e3)
        .locked_axes(LockedAxes::TRANSLATION_Y | LockedAxes::ROTATION_X | LockedAxes::ROTATION_Z);
    let mut walk = Walk::of(
        trial,
        CharacterDef::default(),
        [car.linear_velocity(Vec3::NEG_Z * 12.0).angular_velocity(up(0.4))],
    )?;
    walk.scene
        .add_action(walk.props[0], physics_api::Thruster::new(east(-5075.0 * 12.0 * 0.4)).into())?;
    let place = |walk: &Walk| -> Fallible<Vec3> {
        Ok(walk.scene.rotation(walk.props[0])?.inverse() * walk.place_aboard()?)
    };
    walk.go(Vec3::ZERO, 1.0)?;
    let start = place(&walk)?;
    walk.go(Vec3::ZERO, 15.0)?;
    trial.vector("place", place(&walk)?, start, POSITION_TOLERANCE, "m");
    Ok(())
}

fn swept(trial: &Trial) -> Fallible {
    let sheet = Terrain::flat().mesh()?.rotation(Quat::from_rotation_z(FRAC_PI_2));
    for (name, wall) in [("box", cuboid(0.02, 6.0, 6.0)), ("mesh", sheet)] {
        for speed in [1.0, 14.0, 16.0, 25.0, 150.0] {
            let wall = kinematic(wall.clone(), Vec3::new(-1.07 - speed * DT, 2.0, 0.0))
                .linear_velocity(east(speed));
            let mut walk = Walk::of(
                trial,
                CharacterDef::default(),
                [wall, fixed(Shape::plane().into(), Vec3::ZERO)],
            )?;
            walk.go(Vec3::ZERO, 2.0)?;
            let lead = walk.place_aboard()? + up(2.0);
            trial.vector(
                format!("lead on a {name} at {speed} m/s"),
                lead,
                east(WIDTH),
                POSITION_TOLERANCE,
                "m",
            );
        }
    }
    Ok(())
}
