//! Prints a scene.

use std::fmt::{self, Display, Formatter};

use physics_api::Geometry;
use physics_api::prelude::*;

use super::SceneDef;
use super::bots::BotKind;
use super::mechanics::mass_properties;
use super::scene::{Ground, SceneJoint};

/// A summary line, and then the ground, each bot, each body and each joint.
impl Display for SceneDef {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Self { seed, family, gravity, duration, timing, .. } = self;
        let sleep = if self.sleeping { "on" } else { "off" };
        write!(
            formatter,
            "seed {seed}, {family}: {duration:.2} s in {timing}, gravity {gravity}, sleep {sleep}"
        )?;
        for floor in &self.ground.floor {
            write!(formatter, "\nfloor at {:.4}: {}", floor.position, collider(floor))?;
        }
        if let Some(room) = &self.ground.room {
            write!(formatter, "\nroom from {:.4} to {:.4}", room.inside.min, room.inside.max)?;
        }
        for piece in &self.ground.scenery {
            write!(
                formatter,
                "\nscenery at {:.4}, rotation {:.4}: {}",
                piece.position,
                piece.rotation,
                collider(piece)
            )?;
        }
        let Ground { velocity, spin, .. } = self.ground;
        if velocity != Vec3::ZERO || spin != 0.0 {
            write!(formatter, "\nthe ground moves at {velocity:.3}, and turns at {spin:.3}")?;
        }
        for bot in &self.bots {
            match &bot.kind {
                BotKind::Character(CharacterDef { mass, position, colliders, .. }) => {
                    write!(
                        formatter,
                        "\ncharacter: {mass:.0} kg at {position:.4}, {}",
                        collider(&colliders[0])
                    )?;
                }
                BotKind::Vehicle(parts) => {
                    write!(
                        formatter,
                        "\nvehicle on {} wheels by {:?}: ",
                        parts.1.wheels.len(),
                        parts.1.cast
                    )?;
                    write_body(formatter, &parts.0)?;
                }
            }
        }
        for (place, body) in self.bodies.iter().enumerate() {
            write!(formatter, "\nbody {place}: ")?;
            write_body(formatter, body)?;
        }
        self.joints.iter().try_for_each(|joint| write_joint(formatter, joint))
    }
}

fn write_body(formatter: &mut Formatter<'_>, body: &BodyDef) -> fmt::Result {
    let BodyDef { position, rotation, linear_velocity, angular_velocity, .. } = body;
    let mass = mass_properties(body).mass;
    write!(formatter, "{mass:.3e} kg at {position:.4}, rotation {rotation:.4}")?;
    if [*linear_velocity, *angular_velocity] != [Vec3::ZERO; 2] {
        write!(formatter, "\n  velocity {linear_velocity:.3}, spin {angular_velocity:.3}")?;
    }
    if let Some(center) = body.mass.center {
        write!(formatter, "\n  centre of mass at {center:.4}")?;
    }
    for part in &body.colliders {
        write!(formatter, "\n  {}, density {:.0}", collider(part), part.density)?;
        if part.position != Vec3::ZERO {
            write!(formatter, ", at {:.4}", part.position)?;
        }
        if part.filter != Filter::default() {
            write!(formatter, ", meets no other body")?;
        }
    }
    Ok(())
}

fn write_joint(formatter: &mut Formatter<'_>, joint: &SceneJoint) -> fmt::Result {
    let SceneJoint { kind, first, second, frames, freedoms, machine } = joint;
    let first = first.map_or("the ground".to_owned(), |first| format!("body {first}"));
    let [on_first, on_second] = frames.map(|frame| frame.position);
    write!(
        formatter,
        "\n{kind:?} joint: {first} at {on_first:.4}, body {second} at {on_second:.4}"
    )?;
    machine.iter().try_for_each(|machine| write!(formatter, ", {machine:.4?}"))?;
    for &axis in kind.adjustable_axes() {
        if let Some(Limits { lower, upper, .. }) = freedoms[axis].limits {
            write!(formatter, "\n  {axis:?} from {lower:.3} to {upper:.3}")?;
        }
    }
    Ok(())
}

#[warn(clippy::wildcard_enum_match_arm)]
fn collider(collider: &ColliderDef) -> String {
    let size = 2.0 * collider.shape.bounds(&Pose::IDENTITY).half_size();
    let shape = match collider.shape.geometry() {
        Geometry::Sphere { .. } => "sphere",
        Geometry::Cuboid { .. } => "cuboid",
        Geometry::Capsule { .. } => "capsule",
        Geometry::Cylinder { .. } => "cylinder",
        Geometry::Cone { .. } => "cone",
        Geometry::TaperedCapsule { .. } => "tapered capsule",
        Geometry::Hull(_) => "hull",
        Geometry::Mesh(_) => "mesh",
        Geometry::Heightfield(_) => "heightfield",
        Geometry::Plane => "plane",
        _ => "shape",
    };
    let Material { friction, restitution, .. } = collider.material;
    let Material { static_friction, axial_friction, softness, .. } = collider.material;
    let unusual = [
        static_friction.map(|it| format!(", static friction {it:.2}")),
        axial_friction.map(|it| format!(", friction {:.2} along {:.4}", it.friction, it.axis)),
        softness.map(|it| format!(", {it:?}")),
        collider.gives_way_above.map(|it| format!(", gives way above {it:.3e} N·s")),
    ];
    let unusual = String::from_iter(unusual.into_iter().flatten());
    format!(
        "{shape} of size {size:.4}, friction {friction:.2}, restitution {restitution:.2}{unusual}"
    )
}
