//! The table of material pairs, overrides for one pair, and the materials that events name.

use crate::scenarios::helpers::*;

scenarios! { "overrides" in "overrides.rs":
    Contract table "A pair of materials has the table's friction, and each keeps its own against others.",
    Contract precedence "An override for colliders wins over one for bodies, and that over the table.",
    Contract bounce "One pair bounces, though neither material does.",
    Contract belt "A surface runs under one body alone, however slowly, until the override goes.",
    Contract painted "The table goes by the material of each triangle.",
    Contract triangles "Impacts and contact points name the triangle and its material.",
}

const RUBBER: u16 = 1;
const ICE: u16 = 2;

fn with_friction(friction: f32) -> Option<ContactOverride> {
    Some(ContactOverride::default().friction(friction))
}

fn puck(id: u16, position: Vec3) -> BodyDef {
    let collider = cuboid(0.5, 0.2, 0.5).material(Material::default().id(id));
    dynamic(collider, position + up(0.1)).linear_velocity(Vec3::Z * 5.0)
}

/// The friction that a body shows over the next 0.2 s.
fn measured_friction<const N: usize>(scene: &mut Scene, bodies: [BodyId; N]) -> Fallible<[f32; N]> {
    let speeds = |scene: &Scene| bodies.map(|it| scene.velocity(it).map_or(f32::NAN, |it| it.z));
    scene.run(0.05)?;
    let before = speeds(scene);
    scene.run(0.2)?;
    let after = speeds(scene);
    Ok(std::array::from_fn(|at| (before[at] - after[at]) / (0.2 * G)))
}

fn table(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.set_contact_override(ContactPair::materials(RUBBER, ICE), with_friction(0.1))?;
    let earlier = scene.add_body(puck(RUBBER, Vec3::ZERO))?;
    scene.add_body(floor_of(Material::default().id(ICE)))?;
    let [later, plain] =
        [(RUBBER, 2.0), (0, 4.0)].map(|(id, x)| scene.add_body(puck(id, Vec3::X * x)));
    let found = measured_friction(&mut scene, [earlier, later?, plain?])?;
    for ((name, expected), found) in
        [("earlier rubber", 0.1), ("later rubber", 0.1), ("plain puck", 0.5)].into_iter().zip(found)
    {
        trial.near(format!("friction of the {name}"), found, expected, 0.02, "");
    }
    Ok(())
}

fn precedence(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (floor, puck) = (scene.add_body(floor())?, scene.add_body(puck(RUBBER, Vec3::ZERO))?);
    let colliders = ContactPair::new(scene.collider_of(puck)?, scene.collider_of(floor)?);
    let pairs = [
        (colliders, 0.3),
        (ContactPair::new(floor, puck), 0.2),
        (ContactPair::materials(0, RUBBER), 0.1),
    ];
    for (pair, friction) in pairs {
        scene.set_contact_override(pair, with_friction(friction))?;
    }
    for (pair, friction) in pairs {
        let [found] = measured_friction(&mut scene, [puck])?;
        trial.near(format!("friction while {friction} wins"), found, friction, 0.02, "");
        trial.equal(
            format!("the override of {friction}"),
            scene.contact_override(pair)?,
            with_friction(friction),
        );
        scene.set_contact_override(pair, None)?;
    }
    trial.near("friction with none", measured_friction(&mut scene, [puck])?[0], 0.5, 0.02, "");
    Ok(())
}

fn bounce(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let floor = scene.add_body(floor())?;
    let ball = |x| dynamic(sphere(0.1), Vec3::new(x, 1.0, 0.0)).linear_velocity(up(-5.0));
    let (lively, dead) = (scene.add_body(ball(0.0))?, scene.add_body(ball(1.0))?);
    let rule = ContactOverride::default().restitution(0.8);
    scene.set_contact_override(ContactPair::new(lively, floor), Some(rule))?;
    scene.run(0.5)?;
    trial.near("rebound of the pair", scene.velocity(lively)?.y, 4.0, 0.05, "m/s");
    trial.near("rebound of the other", scene.velocity(dead)?.y, 0.0, 0.05, "m/s");
    Ok(())
}

fn belt(trial: &Trial) -> Fallible {
    for speed in [0.02, 1.0] {
        let mut scene = earth(trial)?;
        let rider = scene.add_body(block(Vec3::ZERO))?;
        let floor = scene.add_body(floor().rotation(Quat::from_rotation_y(FRAC_PI_2)))?;
        let bystander = scene.add_body(block(Vec3::X * 3.0))?;
        scene.settle()?;
        let (pair, rule) = (
            ContactPair::new(floor, rider),
            ContactOverride::default().surface_velocity(Vec3::X * speed),
        );
        scene.set_contact_override(pair, Some(rule))?;
        scene.run(2.0)?;
        trial.vector(
            format!("velocity at {speed} m/s"),
            scene.velocity(rider)?,
            Vec3::NEG_Z * speed,
            0.05 * speed,
            "m/s",
        );
        trial.holds(
            format!("the bystander sleeps at {speed} m/s"),
            scene.body(bystander)?.is_sleeping(),
        );
        scene.set_contact_override(pair, None)?;
        scene.run(1.5)?;
        trial.count(format!("sleepers after {speed} m/s"), scene.sleepers(), 2);
    }
    Ok(())
}

/// Each form of a flat ground, with ice where x is positive.
fn half_iced() -> Fallible<Vec<(&'static str, ColliderDef)>> {
    let terrain = Terrain::flat();
    let forms = terrain.each_form()?.into_iter().map(|(form, ground)| {
        let shape =
            ground.shape.with_material_indices(terrain.painted(|at| u8::from(at.x > 0.0)))?;
        Ok((form, ColliderDef::new(shape).palette([0, ICE].map(|id| Material::default().id(id)))))
    });
    forms.collect()
}

fn painted(trial: &Trial) -> Fallible {
    for (form, ground) in half_iced()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        let [on, off] = [2.0, -2.0].map(|x| scene.add_body(puck(RUBBER, Vec3::X * x)));
        scene.set_contact_override(ContactPair::materials(ICE, RUBBER), with_friction(0.1))?;
        let [on, off] = measured_friction(&mut scene, [on?, off?])?;
        trial.near(format!("friction on a {form}'s ice"), on, 0.1, 0.02, "");
        trial.near(format!("friction beside a {form}'s ice"), off, 0.5, 0.02, "");
    }
    Ok(())
}

fn triangles(trial: &Trial) -> Fallible {
    for (form, ground) in half_iced()? {
        for (x, index, id) in [(2.3, 1, ICE), (-1.7, 0, 0)] {
            let mut scene = earth(trial)?;
            scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            let (start, name) = (Vec3::new(x, 1.0, 0.45), format!("at {x} m on a {form}"));
            let below = scene.cast_ray(Ray::new(start, Vec3::NEG_Y), QueryFilter::default())?;
            let expected = (below.ok_or("the ground is not there")?.triangle, Some(index));
            scene.add_body(dynamic(sphere(0.1).material(Material::default().id(RUBBER)), start))?;
            let impact = scene.await_impact()?;
            trial.equal(
                format!("the impact {name}"),
                (impact.triangle, impact.material_index),
                expected,
            );
            trial.equal(format!("the ids {name}"), impact.material_ids, [id, RUBBER]);
            scene.run(0.2)?;
            let point = scene.contacts().next().ok_or("the contact is gone")?.points()[0];
            trial.equal(
                format!("the point {name}"),
                (point.triangle, point.material_index),
                expected,
            );
        }
    }
    Ok(())
}
