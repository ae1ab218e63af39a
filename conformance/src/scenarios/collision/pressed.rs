//! Thin, small and rough things that are pressed against the ground, or that the ground rises into.

use crate::scenarios::helpers::*;

scenarios! { "pressed" in "pressed.rs":
    Contract under_five_tonnes "Small things that a 5 t box falls on stay above thin ground.",
    Contract on_a_deck "So they do on a kinematic deck that is parked, rises, or moves and turns.",
    Contract feet_on_a_deck "Thin, light feet that are welded to 5 t stay above a moving mesh.",
    Contract mat_under_boxes "A mat of 5 mm under three layers of boxes stays above a mesh.",
    Fidelity deck_of_cards "A deck of 52 cards of 2 mm stays on a mesh, and keeps its height.",
    Contract lopsided_hull "A hull with most of its corners at its foot rises out of a mesh.",
    Contract rough_slab "Crates land and sleep on a hull whose corners are a little out of place.",
    Contract rough_crates "So do such hulls, on any ground.",
    Contract raised_ground "A mesh or heightfield that is raised lifts what stands on it.",
    Contract card_in_a_slope "A card that cuts through a slope comes out on the side of its middle.",
    Contract lowered_floor "A crate follows a floor that is put a little lower.",
    Contract under_a_roof "A mesh that gains a roof, or whose roof moves, lifts nothing onto it.",
}

fn under_five_tonnes(trial: &Trial) -> Fallible {
    let [mesh, heightfield] = Terrain::flat().each_form()?;
    for (name, ground) in [mesh, heightfield, thin_box()] {
        let lost = lost_under_five_tonnes(trial, fixed(ground, Vec3::ZERO))?;
        trial.count(format!("things under a {name}"), lost, 0);
    }
    Ok(())
}

fn on_a_deck(trial: &Trial) -> Fallible {
    let [mesh, _] = Terrain::flat().each_form()?;
    for (motion, (name, ground), velocity, spin) in [
        ("parked", mesh.clone(), Vec3::ZERO, 0.0),
        ("rising", thin_box(), up(0.5), 0.0),
        ("turning", mesh, Vec3::new(8.0, -1.0, 3.0), 0.3),
    ] {
        let deck = kinematic(ground, Vec3::ZERO).linear_velocity(velocity);
        let lost = lost_under_five_tonnes(trial, deck.angular_velocity(up(spin)))?;
        trial.count(format!("things under a {motion} {name}"), lost, 0);
    }
    Ok(())
}

fn thin_box() -> (&'static str, ColliderDef) {
    ("box", cuboid(24.0, 0.005, 24.0).position(up(-0.0025)))
}

/// How many of 18 small things end up under the `ground`, when a box of 5 t has fallen on them.
fn lost_under_five_tonnes(trial: &Trial, ground: BodyDef) -> Fallible<usize> {
    let (mut scene, velocity, mut things) = (earth(trial)?, ground.linear_velocity, Vec::new());
    let ground = scene.add_body(ground)?;
    for (index, (_, solid)) in (0..18_u8).zip(each_solid(0.025).into_iter().cycle()) {
        let cell = Vec3::from([index % 3, index / 9, index / 3 % 3].map(f32::from));
        let thing = dynamic(solid, up(0.025) + cell * Vec3::new(0.13, 0.05, 0.08));
        things.push(scene.add_body(thing.linear_velocity(velocity))?);
    }
    scene.add_body(dynamic(cube(2.0), up(2.1)).mass(5000.0).linear_velocity(velocity))?;
    scene.run(1.0)?;
    let (ground, mut lost) = (scene.body(ground)?.pose(), 0);
    for thing in things {
        let place = ground.inverse_transform_point(scene.position(thing)?);
        lost += usize::from(place.y < 0.0 && place.abs().with_y(0.0).max_element() < 11.0);
    }
    Ok(lost)
}

fn feet_on_a_deck(trial: &Trial) -> Fallible {
    let (mut scene, velocity, mut feet) = (earth(trial)?, Vec3::new(3.0, 1.0, 0.0), Vec::new());
    let deck = kinematic(Terrain::flat().mesh()?, Vec3::ZERO);
    let deck = scene.add_body(deck.linear_velocity(velocity))?;
    let load =
        scene.add_body(dynamic(cube(1.0), up(0.7)).mass(5000.0).linear_velocity(velocity))?;
    for (x, z) in [(-0.3, -0.3), (-0.3, 0.3), (0.3, -0.3), (0.3, 0.3)] {
        let place = Vec3::new(x, 0.003, z);
        let foot = dynamic(cuboid(0.06, 0.006, 0.09), place);
        let foot = scene.add_body(foot.linear_velocity(velocity))?;
        let frames = [Pose::from(place - up(0.7)), Pose::IDENTITY];
        scene.add_joint(JointDef::new(JointKind::Fixed, load, foot, frames))?;
        feet.push(foot);
    }
    let heights = scene.trace(0.5, |scene| {
        let heights = feet.iter().map(|&foot| Ok(scene.position(foot)?.y));
        Ok(least(heights.collect::<Fallible<Vec<_>>>()?) - scene.position(deck)?.y)
    })?;
    trial.holds("their middles stay above the mesh", least(heights) > 0.0);
    Ok(())
}

fn mat_under_boxes(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(fixed(Terrain::flat().mesh()?, Vec3::ZERO))?;
    let mat = scene.add_body(dynamic(cuboid(0.9, 0.005, 0.9), up(0.0025)))?;
    for index in 0..27_u8 {
        let cell = Vec3::from([index % 3, index / 9, index / 3 % 3].map(f32::from));
        scene.add_body(dynamic(
            cube(0.25),
            Vec3::new(-0.26, 0.13, -0.26) + cell * Vec3::new(0.26, 0.25, 0.26),
        ))?;
    }
    let heights = scene.trace(1.5, |scene| Ok(scene.position(mat)?.y))?;
    trial.holds("its middle stays above the mesh", least(heights) > 0.0);
    Ok(())
}

/// It starts 15 mm deep, with the mean of its corners under the mesh and most of its volume above.
fn lopsided_hull(trial: &Trial) -> Fallible {
    let ring = |count: u8, corner: Vec3| {
        (0..count)
            .map(move |it| Quat::from_rotation_y(TAU * f32::from(it) / f32::from(count)) * corner)
    };
    let tile = [0.006, 0.07].into_iter().flat_map(|y| ring(4, Vec3::new(0.125, y, 0.125)));
    let shape = hull(&Vec::from_iter(tile.chain(ring(24, Vec3::X * 0.06))));
    for (name, ground) in Terrain::flat().each_form()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        let body = scene.add_body(dynamic(shape.clone(), Vec3::new(0.4, -0.015, 0.3)))?;
        scene.run(1.0)?;
        trial.small(format!("height on a {name}"), scene.position(body)?.y, 0.002, "m");
    }
    Ok(())
}

/// Drops twelve crates by 1 cm times `scale`. `pair` makes each one's ground, and the crate.
fn drop_crates(
    trial: &Trial,
    name: &str,
    scale: f32,
    mut pair: impl FnMut(&mut fastrand::Rng) -> [ColliderDef; 2],
) -> Fallible {
    let (mut scene, random, mut crates) =
        (earth(trial)?, &mut fastrand::Rng::with_seed(1), Vec::new());
    for lane in (0..12_u8).map(|it| Vec3::Y * 5.0 * scale * f32::from(it)) {
        let [ground, own] = pair(random);
        scene.add_body(fixed(ground, lane))?;
        let offset = Vec3::new(random.f32() - 0.5, 0.135, random.f32() - 0.5) * scale;
        let body = dynamic(own, lane + offset).rotation(Quat::from_rotation_y(TAU * random.f32()));
        crates.push((scene.add_body(body)?, lane.y + 0.125 * scale));
    }
    let depths = scene.trace(2.5, |scene| {
        let depths = crates.iter().map(|&(body, rest)| Ok(rest - scene.position(body)?.y));
        Ok(greatest(depths.collect::<Fallible<Vec<_>>>()?))
    })?;
    trial.small(
        format!("deepest sinking {name}"),
        greatest(depths).max(0.0),
        REST * scale.min(1.0).sqrt(),
        "m",
    );
    let awake =
        scene.bodies().filter(|body| body.kind() == BodyKind::Dynamic && !body.is_sleeping());
    trial.count(format!("crates awake {name}"), awake.count(), 0);
    Ok(())
}

const CRATE: Vec3 = Vec3::new(0.6, 0.25, 0.4);

fn rough_slab(trial: &Trial) -> Fallible {
    for (scale, noise) in [(1.0, 1e-5), (1.0, 1e-4), (1.0, 5e-4), (0.1, 1e-4), (10.0, 5e-4)] {
        drop_crates(trial, &format!("at scale {scale}, {noise} m out"), scale, |random| {
            let slab = rough_box(Vec3::new(4.0, 0.2, 4.0) * scale, noise, random);
            [slab.position(up(-0.1 * scale)), Shape::cuboid(CRATE * scale).into()]
        })?;
    }
    Ok(())
}

fn rough_crates(trial: &Trial) -> Fallible {
    let [mesh, _] = Terrain::flat().each_form()?;
    for (name, ground) in [mesh, ("box", cuboid(4.0, 0.2, 4.0).position(up(-0.1)))] {
        drop_crates(trial, &format!("on a {name}"), 1.0, |random| {
            [ground.clone(), rough_box(CRATE, 2e-4, random)]
        })?;
    }
    Ok(())
}

/// Whether the ground passes their centres or not, all end as high above it as they were.
fn raised_ground(trial: &Trial) -> Fallible {
    for (form, (name, ground)) in Terrain::flat().each_form()?.into_iter().enumerate() {
        for rise in [0.1, 0.24, 0.26, 5.0] {
            let mut scene = earth(trial)?;
            let ground = scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            let mut bodies = Vec::new();
            for height in [0.25, 0.75, 1.25] {
                bodies.push(scene.add_body(dynamic(cube(0.5), Vec3::new(0.3, height, 0.2)))?);
            }
            bodies.push(scene.add_body(dynamic(sphere(0.02), Vec3::new(2.3, 0.02, 0.2)))?);
            let below = scene.add_body(dynamic(cube(0.5), up(-1.0)).gravity_scale(0.0))?;
            scene.run(1.0)?;
            let collider = scene.body(ground)?.colliders()[0];
            let raised = Terrain::new(24, 1.0, |_, _| rise).each_form()?;
            scene.collider_mut(collider)?.set_shape(raised[form].1.shape.clone())?;
            scene.run(2.0)?;
            let error = |(&body, height): (&BodyId, f32)| {
                Ok((scene.position(body)?.y - height - rise).abs())
            };
            let errors = bodies
                .iter()
                .zip([0.25, 0.75, 1.25, 0.02])
                .map(error)
                .collect::<Fallible<Vec<_>>>()?;
            trial.small(
                format!("error on a {name} raised by {rise} m"),
                greatest(errors),
                REST,
                "m",
            );
            trial.vector(
                format!("what was under it at {rise} m, as a {name}"),
                scene.position(below)?,
                up(-1.0),
                1e-6,
                "m",
            );
        }
    }
    Ok(())
}

fn deck_of_cards(trial: &Trial) -> Fallible {
    const THICKNESS: f32 = 0.002;
    let (mut scene, mut cards) = (earth(trial)?, Vec::new());
    scene.add_body(fixed(Terrain::flat().mesh()?, Vec3::ZERO))?;
    for layer in 0..52_u8 {
        let place = Vec3::new(0.3, (f32::from(layer) + 0.5) * THICKNESS, 0.7);
        cards.push(scene.add_body(dynamic(cuboid(0.09, THICKNESS, 0.06), place))?);
    }
    scene.run(1.0)?;
    let (mut lost, mut top) = (0, 0.0_f32);
    for card in cards {
        let height = scene.position(card)?.y;
        lost += usize::from(height < 0.0);
        top = top.max(height + 0.5 * THICKNESS);
    }
    trial.count("cards under the table", lost, 0);
    trial.small("part of its height that it loses", 1.0 - top / (52.0 * THICKNESS), 0.1, "");
    Ok(())
}

fn card_in_a_slope(trial: &Trial) -> Fallible {
    for (name, ground) in Terrain::new(16, 0.5, |x, _| 0.3 * x).each_form()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        let card = dynamic(cuboid(0.3, 0.004, 0.2).friction(0.8), Vec3::new(0.02, 0.01, 0.03));
        let card = scene.add_body(card)?;
        scene.run(2.5)?;
        let end = scene.position(card)?;
        trial.near(format!("height above a {name}"), end.y - 0.3 * end.x, 0.002, 0.002, "m");
    }
    Ok(())
}

fn lowered_floor(trial: &Trial) -> Fallible {
    for (drop, def) in [(0.02, BodyDef::fixed()), (0.04, BodyDef::kinematic())] {
        let mut scene = earth(trial)?;
        let ground = scene.add_body(def.collider(cuboid(4.0, 0.2, 4.0).position(up(-0.1))))?;
        let body = scene.add_body(block(Vec3::ZERO))?;
        scene.run(1.0)?;
        scene.body_mut(ground)?.set_position(up(-drop))?;
        scene.run(1.0)?;
        trial.near(
            format!("height after {drop} m"),
            scene.position(body)?.y,
            0.5 - drop,
            REST,
            "m",
        );
    }
    Ok(())
}

fn under_a_roof(trial: &Trial) -> Fallible {
    let room = |levels: &[f32]| {
        let corners = levels.iter().flat_map(|&y| {
            [(-9.0, -9.0), (0.0, 9.0), (9.0, -9.0)].map(|(x, z)| Vec3::new(x, y, z))
        });
        let triangles =
            (0..levels.len() as u32).map(|level| [0, 1, 2].map(|corner| 3 * level + corner));
        Shape::mesh(Vec::from_iter(corners), Vec::from_iter(triangles))
    };
    let mut scene = earth(trial)?;
    let ground = scene.add_body(fixed(room(&[0.0])?.into(), Vec3::ZERO))?;
    let (collider, body) = (scene.body(ground)?.colliders()[0], scene.add_body(block(Vec3::ZERO))?);
    for (name, levels) in
        [("a new roof", [0.0, 3.0]), ("a lower roof", [0.0, 2.0]), ("a lower floor", [-0.5, 2.0])]
    {
        scene.collider_mut(collider)?.set_shape(room(&levels)?)?;
        scene.run(1.0)?;
        trial.near(
            format!("height with {name}"),
            scene.position(body)?.y,
            levels[0] + 0.5,
            REST,
            "m",
        );
    }
    Ok(())
}
