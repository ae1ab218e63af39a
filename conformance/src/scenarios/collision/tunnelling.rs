//! Fast bodies against thin ground and walls, and bodies that start inside them.

use crate::scenarios::helpers::*;

scenarios! { "tunnelling" in "tunnelling.rs":
    Contract thin_walls "No shape passes through a wall of 2 cm, a mesh or a heightfield at 300 m/s.",
    Contract point_of_hit "A slanting shot is reported where it meets the wall.",
    Contract near_miss "A shot that passes just beside a thin wall's rim flies on.",
    Contract spinning_plank "A plank that turns a radian or two in a step does not sweep through a thin wall.",
    Contract thrown_plank "A plank that is thrown down spinning stays above thin ground.",
    Contract thrown_rod "So does a thin rod that is thrown down at 50 m/s and whirls away.",
    Contract small_boxes "Small boxes that hail on thin ground stay above it.",
    Contract struck_by_a_body "A body that is struck hard just before a thin wall does not pass through.",
    Contract locked_axes "A body that is locked to a plane stays in it, when a slanting wall stops it or sweeps it along.",
    Fidelity spawned_in_ground "A body that starts a third sunk in any ground rises out of it gently.",
    Fidelity spawned_in_each_other "Bodies that start overlapping part gently.",
}

/// Thin ground of each kind, 24 m square, whose top is y = 0.
fn each_sheet() -> Fallible<[(&'static str, ColliderDef); 4]> {
    let [mesh, heightfield] = Terrain::flat().each_form()?;
    Ok([
        ("box", cuboid(24.0, 0.02, 24.0).position(up(-0.01))),
        ("hull", hull_box(Vec3::new(24.0, 0.02, 24.0)).position(up(-0.01))),
        mesh,
        heightfield,
    ])
}

fn dynamic_bodies_below(scene: &Scene) -> usize {
    let dynamic = scene.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
    dynamic.filter(|body| body.position().y < 0.0).count()
}

fn locked_axes(trial: &Trial) -> Fallible {
    let walls = [("fixed", Vec3::ZERO), ("moving", Vec3::new(-20.0, 0.0, 5.0))];
    for ((name, wall_velocity), (way, force)) in
        walls.into_iter().flat_map(|it| [(it, ("shot", 0.0)), (it, ("pressed", 2e4))])
    {
        let mut scene = space(trial)?;
        let kind = if wall_velocity == Vec3::ZERO { BodyKind::Fixed } else { BodyKind::Kinematic };
        let wall = BodyDef::new(kind).collider(cuboid(0.02, 40.0, 40.0)).position(Vec3::X * 2.0);
        let wall = wall.rotation(Quat::from_rotation_y(0.5)).linear_velocity(wall_velocity);
        let wall = scene.add_body(wall)?;
        let mut bodies = Vec::new();
        for at in 0..8_u8 {
            let shape = if at % 2 == 0 { sphere(0.02) } else { cuboid(0.02, 0.4, 0.02) };
            let body = dynamic(shape, Vec3::new(0.1, 2.0, 0.0) * f32::from(at)).mass(0.1);
            let body = body.locked_axes(LockedAxes::TRANSLATION_Z).bullet(at < 4);
            let spin = Vec3::Z * 20.0 * f32::from(at);
            bodies
                .push(scene.add_body(body.linear_velocity(Vec3::X * 60.0).angular_velocity(spin))?);
        }
        let (mut farthest, mut beyond) = (0.0_f32, f32::MIN);
        for _ in 0..20 {
            for &body in &bodies {
                scene.body_mut(body)?.apply_force(Vec3::X * force * 0.1)?;
            }
            scene.step(DT)?;
            for &body in &bodies {
                let position = scene.position(body)?;
                farthest = farthest.max(position.z.abs() + scene.velocity(body)?.z.abs() * DT);
                beyond = beyond.max(scene.body(wall)?.pose().inverse_transform_point(position).x);
            }
        }
        trial.small(format!("way off the plane, {way} at a {name} wall"), farthest, 1e-6, "m");
        trial.holds(format!("none passes, {way} at a {name} wall"), beyond < 0.0);
    }
    Ok(())
}

fn thrown_rod(trial: &Trial) -> Fallible {
    let square = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
        .map(|[x, z]| Vec3::new(x, 0.0, z) * 20.0);
    let square = Shape::mesh(square, [[0, 1, 2], [2, 1, 3]])?.into();
    let slab = cuboid(40.0, 0.1, 40.0).position(up(-0.05));
    for (name, ground) in each_sheet()?.into_iter().chain([("square", square), ("slab", slab)]) {
        let mut below = 0;
        for height in (0..12_u8).map(|it| 2.7 + 0.1 * f32::from(it)) {
            let mut scene = earth(trial)?;
            scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            let rod = dynamic(capsule(0.02, 0.5), Vec3::new(0.0, height, 2.0));
            scene.add_body(
                rod.linear_velocity(Vec3::new(1.0, -50.0, 0.0))
                    .angular_velocity(Vec3::new(30.0, 5.0, 20.0)),
            )?;
            scene.run(0.6)?;
            below += dynamic_bodies_below(&scene);
        }
        trial.count(format!("rods below a {name}"), below, 0);
    }
    Ok(())
}

fn thin_walls(trial: &Trial) -> Fallible {
    for (wall_name, wall) in each_sheet()? {
        for (name, shape) in each_solid(0.05) {
            let mut stopped = 0;
            for (phase, turn) in [(0.0, Quat::IDENTITY), (0.3, askew()), (0.7, askew().inverse())] {
                let mut scene = space(trial)?;
                scene.add_body(fixed(wall.clone(), Vec3::ZERO))?;
                let start = Vec3::new(phase, 0.2 + 300.0 * DT * (1.0 + phase), 0.0);
                let shot = dynamic(shape.clone(), start).rotation(turn).linear_velocity(up(-300.0));
                let shot = scene.add_body(shot)?;
                let path = scene.trace(0.1, |scene| Ok(scene.position(shot)?.y))?;
                let reported = scene.log().contact_sequence().starts_with('B');
                stopped += usize::from(least(path) > 0.0 && reported);
            }
            trial.count(format!("shots of a {name} stopped by a {wall_name}"), stopped, 3);
        }
    }
    Ok(())
}

fn point_of_hit(trial: &Trial) -> Fallible {
    let (target, velocity) = (Vec3::new(1.3, 0.0, 0.4), Vec3::new(100.0, -280.0, 0.0));
    for (name, wall) in each_sheet()? {
        let mut scene = space(trial)?;
        scene.add_body(fixed(wall, Vec3::ZERO))?;
        let shot = dynamic(sphere(0.05), target + up(0.05) - velocity * 1.6 * DT);
        scene.add_body(shot.linear_velocity(velocity))?;
        let impact = scene.await_impact()?;
        trial.vector(format!("point on a {name}"), impact.point, target, 0.05, "m");
        trial.vector(format!("normal of a {name}"), impact.normal, Vec3::Y, 0.02, "");
        trial.within(format!("speed into a {name}"), impact.approach_speed, 280.0, 0.02, "m/s");
    }
    Ok(())
}

fn near_miss(trial: &Trial) -> Fallible {
    for (name, wall) in each_sheet()? {
        let mut scene = space(trial)?;
        scene.add_body(fixed(wall, Vec3::ZERO))?;
        let shot = dynamic(sphere(0.05), Vec3::new(12.08, 7.0, 0.3));
        let shot = scene.add_body(shot.linear_velocity(up(-300.0)))?;
        scene.run(0.1)?;
        trial.vector(
            format!("velocity past a {name}"),
            scene.velocity(shot)?,
            up(-300.0),
            0.01,
            "m/s",
        );
        trial.count(format!("events with a {name}"), scene.log().contacts.len(), 0);
    }
    Ok(())
}

/// The plank turns about its middle, 0.5 m beyond the rim, so its end comes down on the sheet.
fn spinning_plank(trial: &Trial) -> Fallible {
    for (name, wall) in each_sheet()? {
        let mut stopped = 0;
        for (spin, start) in [(60.0, 0.5), (60.0, 1.4), (120.0, 0.9), (120.0, 2.4)] {
            let mut scene = space(trial)?;
            scene.add_body(fixed(wall.clone(), Vec3::ZERO))?;
            let plank = dynamic(cuboid(2.0, 0.04, 0.2), Vec3::new(-12.5, 0.0, 0.3))
                .rotation(Quat::from_rotation_z(start))
                .angular_velocity(Vec3::NEG_Z * spin);
            let plank = scene.add_body(plank.locked_axes(LockedAxes::TRANSLATION))?;
            let ends = scene.trace(0.1, |scene| Ok((scene.rotation(plank)? * Vec3::X).y))?;
            let reported = scene.log().contact_sequence().starts_with('B');
            stopped += usize::from(least(ends) > -0.02 && reported);
        }
        trial.count(format!("swings stopped by a {name}"), stopped, 4);
    }
    Ok(())
}

fn thrown_plank(trial: &Trial) -> Fallible {
    for (name, ground) in each_sheet()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        for lane in [-2.0, -1.0, 0.0, 1.0, 2.0] {
            let plank = dynamic(cuboid(2.0, 0.04, 0.2), Vec3::new(0.0, 2.0, 3.0 * lane))
                .rotation(Quat::from_rotation_z(0.6 * lane))
                .angular_velocity(Vec3::Z * 50.0);
            scene.add_body(plank.linear_velocity(up(-20.0)))?;
        }
        let below = scene.trace(0.4, |scene| Ok(dynamic_bodies_below(scene)))?;
        trial.count(format!("planks through a {name}"), below.into_iter().max().unwrap_or(0), 0);
    }
    Ok(())
}

fn small_boxes(trial: &Trial) -> Fallible {
    for (name, ground) in each_sheet()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        for index in 0..16 {
            let (count, side) = (index as f32, [0.02, 0.05][index % 2]);
            let turn = Quat::from_rotation_y(2.4 * count);
            let die = dynamic(cube(side), turn * Vec3::new(0.5 + 0.1 * count, 1.0, 0.0))
                .rotation(turn * askew() * Quat::from_rotation_x(count))
                .angular_velocity(turn * Vec3::X * 10.0);
            scene.add_body(die.linear_velocity(up(-2.0 * count)))?;
        }
        scene.run(0.75)?;
        trial.count(format!("boxes through a {name}"), dynamic_bodies_below(&scene), 0);
    }
    Ok(())
}

fn struck_by_a_body(trial: &Trial) -> Fallible {
    for (name, wall) in each_sheet()? {
        let mut below = 0;
        for (restitution, phase, wait) in [(0.0, 0.1, 0.0), (1.0, 0.1, 1.0), (1.0, 0.6, 0.0)] {
            let mut scene = trial.scene(WorldDef::default().gravity(Vec3::ZERO))?;
            let dead = Material::default().restitution_rule(MixRule::Minimum);
            scene.add_body(fixed(wall.clone().material(dead), Vec3::ZERO))?;
            let ball = |height| {
                dynamic(sphere(0.05).restitution(restitution), Vec3::new(0.3, height, 0.4))
            };
            scene.add_body(ball(0.2))?;
            scene.run(wait)?;
            let cue = ball(0.3 + 100.0 * DT * (1.0 + phase)).linear_velocity(up(-100.0));
            scene.add_body(cue.bullet(true))?;
            scene.run(0.2)?;
            below += dynamic_bodies_below(&scene);
        }
        trial.count(format!("balls through a {name}"), below, 0);
    }
    Ok(())
}

fn spawned_in_ground(trial: &Trial) -> Fallible {
    for (ground_name, ground) in each_ground()? {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        for (place, (_, shape)) in (-3..).zip(each_solid(0.25)) {
            scene.add_body(dynamic(shape, Vec3::new(2.0 * place as f32, 0.08, 0.3)))?;
        }
        let heights = scene.trace(1.5, |scene| {
            Ok(Vec::from_iter(scene.bodies().skip(1).map(|body| body.position().y - 0.25)))
        })?;
        let leap = greatest(heights.concat()).max(0.0);
        trial.small(format!("leap out of a {ground_name}"), leap, 0.1, "m");
        let misses = heights.last().into_iter().flatten().map(|height| height.abs());
        trial.small(format!("error in rest on a {ground_name}"), greatest(misses), REST, "m");
    }
    Ok(())
}

/// They must separate at no more than a walking pace.
fn spawned_in_each_other(trial: &Trial) -> Fallible {
    for (name, shape) in each_solid(0.25) {
        let mut scene = space(trial)?;
        let lower = scene.add_body(dynamic(nut(0.25), Vec3::ZERO))?;
        let upper = scene.add_body(dynamic(shape, up(0.3)))?;
        scene.run(1.0)?;
        let gap = scene.position(upper)?.distance(scene.position(lower)?) - 0.5;
        trial.holds(format!("a {name} is out of a hull"), gap > -REST);
        let speed = scene.velocity(upper)?.distance(scene.velocity(lower)?);
        trial.small(format!("speed at which a {name} leaves"), speed, 1.5, "m/s");
    }
    Ok(())
}
