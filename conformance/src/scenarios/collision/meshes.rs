//! Meshes and heightfields.

use crate::scenarios::helpers::*;

scenarios! { "meshes" in "meshes.rs":
    Contract inner_edges "Every shape glides over flat cells with no hop and no loss of speed.",
    Contract untidy "Duplicate vertices, empty or doubled triangles and any winding make no difference, from either side.",
    Contract vertices_and_edges "Nothing falls through where it lands exactly on a vertex or an edge.",
    Contract peaks "A peak and a ridge bear every shape.",
    Contract layout "A heightfield's rows run along X, and its cells are split as documented.",
    Contract rim "A mesh ends at its rim, which is solid from the side too.",
    Contract kinematic_ground "Kinematic ground of each kind lifts and carries what rests on it.",
    Contract materials "Each triangle grips and bounces with its own material, and the palette can change.",
    Contract hills "Bodies that tumble down hills stay above them.",
    Contract thin_slab "What is dropped on a thin closed mesh rests on its upper sheet.",
    Fidelity plank_on_bumps "A thin plank comes to rest on rough ground, and sleeps.",
    Fidelity valley "A ball, a capsule and a cylinder rest in a valley at r / cos θ.",
    Fidelity corner "What slides into a wall of the same mesh stops there, and stays on the floor.",
    Fidelity no_creep "Lying capsules and cylinders stay where they are put.",
    Fidelity fine_cells "Every shape rests and glides on cells much smaller than itself.",
}

const GLIDE: Vec3 = Vec3::new(5.0, 0.0, 1.0);

/// Slides a shape 0.5 m high without friction along one `side` of y = 0, to detect ghost collisions
/// with inner edges. Returns the relative change in its velocity, and how far it left its level.
fn glide(trial: &Trial, ground: &ColliderDef, shape: ColliderDef, side: f32) -> Fallible<[f32; 2]> {
    let mut scene = trial.scene(WorldDef::default().gravity(up(-G * side)).sleeping(false))?;
    scene.add_body(fixed(ground.clone().friction(0.0), Vec3::ZERO))?;
    let body = scene.add_body(dynamic(shape.friction(0.0), Vec3::new(-2.5, 0.25 * side, -0.5)))?;
    scene.run(0.25)?;
    scene.body_mut(body)?.set_linear_velocity(GLIDE)?;
    let hops = scene.trace(1.0, |scene| Ok((scene.position(body)?.y - 0.25 * side).abs()))?;
    Ok([scene.velocity(body)?.distance(GLIDE) / GLIDE.length(), greatest(hops)])
}

/// Checks the worst glide of all shapes.
fn all_glide(trial: &Trial, name: &str, ground: &ColliderDef, side: f32) -> Fallible {
    let glides = each_solid(0.25).map(|(_, shape)| glide(trial, ground, shape, side));
    let glides = glides.into_iter().collect::<Fallible<Vec<_>>>()?;
    let worst = |part: usize| greatest(glides.iter().map(|glide| glide[part]));
    trial.small(format!("change of velocity {name}"), worst(0), 0.01, "");
    trial.small(format!("hop {name}"), worst(1), 0.005, "m");
    Ok(())
}

fn inner_edges(trial: &Trial) -> Fallible {
    for (form, ground) in Terrain::flat().each_form()? {
        for (name, shape) in each_solid(0.25) {
            let [change, hop] = glide(trial, &ground, shape, 1.0)?;
            trial.small(format!("change of a {name}'s velocity on a {form}"), change, 0.01, "");
            trial.small(format!("hop of a {name} on a {form}"), hop, 0.005, "m");
        }
    }
    Ok(())
}

fn untidy(trial: &Trial) -> Fallible {
    let tidy = Terrain::new(8, 1.0, |_, _| 0.0);
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (index, corners) in tidy.triangles.iter().enumerate() {
        let [a, b, c] = corners.map(|corner| tidy.vertices[corner as usize]);
        let first = vertices.len() as u32;
        vertices.extend([a, b, c, a.midpoint(b)]);
        let [a, b, c, middle] = [0, 1, 2, 3].map(|corner| first + corner);
        triangles.push(if index % 3 == 0 { [a, c, b] } else { [a, b, c] });
        triangles.extend([[a, a, b], [a, middle, b]]);
        triangles.extend((index % 5 == 0).then_some([c, b, a]));
    }
    let untidy = Shape::mesh(vertices, triangles)?.into();
    all_glide(trial, "over an untidy mesh", &untidy, 1.0)?;
    all_glide(trial, "under an untidy mesh", &untidy, -1.0)?;
    for (form, ground) in tidy.each_form()? {
        all_glide(trial, &format!("under a {form}"), &ground, -1.0)?;
    }
    Ok(())
}

fn vertices_and_edges(trial: &Trial) -> Fallible {
    let on_corner = Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::NEG_Y);
    let mut shapes = each_solid(0.1).map(|(_, shape)| shape).to_vec();
    shapes.extend([capsule(0.1, 0.2), cube(0.2).rotation(on_corner), sphere(0.01)]);
    let spots = [("a vertex", 0.0, 0.0), ("an edge", 0.5, 0.0), ("a diagonal", 0.5, 0.5)];
    for (form, ground) in Terrain::flat().each_form()? {
        for (spot, x, z) in spots {
            let mut scene = earth(trial)?;
            scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            for (column, shape) in (-4..).zip(&shapes) {
                for (row, speed) in [(-3.0, 0.0), (3.0, 20.0)] {
                    let start = Vec3::new(x + 2.0 * column as f32, 1.0, z + row);
                    scene.add_body(dynamic(shape.clone(), start).linear_velocity(up(-speed)))?;
                }
            }
            scene.run(1.0)?;
            let fallen = scene.bodies().filter(|body| body.position().y < 0.0).count();
            trial.count(format!("bodies through {spot} of a {form}"), fallen, 0);
        }
    }
    Ok(())
}

fn peaks(trial: &Trial) -> Fallible {
    let peak = Terrain::new(2, 1.0, |x, z| -x.abs() - z.abs());
    for (feature, terrain) in [("peak", peak), ("ridge", Terrain::new(2, 1.0, |x, _| -x.abs()))] {
        for (form, ground) in terrain.each_form()? {
            for (name, shape) in each_solid(0.25) {
                let mut scene = sleepless(trial)?;
                scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
                let body = scene.add_body(guided(dynamic(shape, up(0.5))))?;
                scene.run(0.75)?;
                let name = format!("height of a {name} on a {form}'s {feature}");
                trial.near(name, scene.position(body)?.y, 0.25, REST, "m");
            }
        }
    }
    Ok(())
}

/// Of 2 rows and 3 columns, only the last point is raised. So one triangle slopes, by 1 in 10.
fn layout(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let field =
        Shape::heightfield(2, 3, [0.0, 0.0, 0.0, 0.0, 0.0, 2.0], Vec3::new(20.0, 0.5, 10.0));
    scene.add_body(fixed(field?.into(), Vec3::ZERO))?;
    let spots = [(-8.0, 3.0, 0.0), (4.0, -1.0, 0.0), (8.0, -4.0, 0.0), (8.0, 3.0, 0.6)];
    for (x, z, height) in spots {
        let ball = scene.add_body(guided(dynamic(sphere(0.1), Vec3::new(x, 1.0, z))))?;
        scene.run(0.75)?;
        trial.near(format!("height at {x}, {z}"), scene.position(ball)?.y - 0.1, height, REST, "m");
    }
    Ok(())
}

fn rim(trial: &Trial) -> Fallible {
    for (form, ground) in Terrain::new(2, 1.0, |_, _| 0.0).each_form()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
        let beside = scene.add_body(dynamic(sphere(0.25), Vec3::new(1.27, 0.5, 0.0)))?;
        let astride = scene.add_body(block(Vec3::new(-0.8, 0.02, 0.0)))?;
        scene.run(1.0)?;
        trial.vector(format!("fall past a {form}"), scene.velocity(beside)?, up(-G), 0.01, "m/s");
        let (position, seat) = (scene.position(astride)?, Vec3::new(-0.8, 0.5, 0.0));
        trial.vector(format!("rest over a {form}'s rim"), position, seat, REST, "m");

        for (name, shape) in each_solid(0.25).into_iter().take(5) {
            let mut scene = space(trial)?;
            scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            let body = dynamic(shape, Vec3::new(0.5, 0.0, 1.5)).linear_velocity(Vec3::NEG_Z);
            let body = scene.add_body(body)?;
            scene.run(0.5)?;
            let name = format!("stop of a {name} at a {form}'s rim");
            trial.vector(name, scene.position(body)?, Vec3::new(0.5, 0.0, 1.25), REST, "m");
        }
    }
    Ok(())
}

/// A rider slips v² / 2 μ g before it has the ground's speed.
fn kinematic_ground(trial: &Trial) -> Fallible {
    for (name, ground) in each_ground()? {
        let mut scene = earth(trial)?;
        let deck = scene.add_body(kinematic(ground, Vec3::ZERO))?;
        let rider = scene.add_body(block(Vec3::ZERO))?;
        scene.settle()?;
        for (motion, velocity, slip) in
            [("lift", up(0.5), 0.0), ("ride", Vec3::X + up(0.5), 1.0 / G)]
        {
            scene.body_mut(deck)?.set_linear_velocity(velocity)?;
            scene.run(1.0)?;
            let seat = scene.position(deck)? + Vec3::new(-slip, 0.5, 0.0);
            trial.vector(format!("{motion} on a {name}"), scene.position(rider)?, seat, 0.02, "m");
        }
        trial.equal(format!("events on a {name}"), &*scene.log().contact_sequence(), "B");
    }
    Ok(())
}

/// Ice where x < 0, rubber where x > 6, and the default between.
fn materials(trial: &Trial) -> Fallible {
    let terrain = Terrain::flat();
    let indices = terrain.painted(|at| u8::from(at.x > 0.0) + u8::from(at.x > 6.0));
    let ice = friction(0.0).friction_rule(MixRule::Minimum);
    let rubber = bouncy(0.8).restitution_rule(MixRule::Maximum);
    for (form, ground) in terrain.each_form()? {
        let mut scene = sleepless(trial)?;
        let ground = ColliderDef::new(ground.shape.with_material_indices(indices.clone())?);
        let ground = ground.palette([ice, Material::default(), rubber]);
        let ground = scene.add_body(fixed(ground, Vec3::ZERO))?;
        let puck = dynamic(cuboid(0.1, 0.04, 0.1), Vec3::new(-3.0, 0.02, 0.3));
        let puck = scene.add_body(puck.linear_velocity(Vec3::X * 4.0))?;
        let ball = scene.add_body(dynamic(sphere(0.25), Vec3::new(8.3, 1.25, 0.4)))?;
        scene.run(0.5)?;
        trial.within(format!("speed on a {form}'s ice"), scene.velocity(puck)?.x, 4.0, 0.01, "m/s");
        let peak = greatest(scene.trace(1.25, |scene| Ok(scene.position(ball)?.y - 0.25))?);
        trial.within(format!("bounce on a {form}'s rubber"), peak, 0.64, 0.05, "m");
        trial.near(
            format!("slide past a {form}'s ice"),
            scene.position(puck)?.x,
            16.0 / G,
            0.12,
            "m",
        );

        scene.surface(ground)?.set_palette([ice; 3])?;
        scene.body_mut(puck)?.set_linear_velocity(Vec3::X)?;
        scene.run(0.5)?;
        trial.within(
            format!("speed on a frozen {form}"),
            scene.velocity(puck)?.x,
            1.0,
            0.01,
            "m/s",
        );
    }
    Ok(())
}

fn hills(trial: &Trial) -> Fallible {
    let height = |x: f32, z: f32| 0.04 * (x * x + z * z) + 0.4 * x.sin() * (1.3 * z).cos();
    for (form, ground) in Terrain::new(40, 0.5, height).each_form()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        let mut bodies = Vec::new();
        for (index, (_, shape)) in each_solid(0.25).into_iter().cycle().take(12).enumerate() {
            let round = Quat::from_rotation_y(index as f32 * TAU / 12.0);
            let body = dynamic(shape, round * Vec3::new(6.0, 4.0, 0.0)).rotation(askew());
            bodies.push(scene.add_body(body.linear_velocity(round * Vec3::NEG_X * 3.0))?);
        }
        let clearances = scene.trace(4.0, |scene| {
            let places = scene.bodies().filter(|body| bodies.contains(&body.id()));
            Ok(least(places.map(|body| body.position()).map(|at| at.y - height(at.x, at.z))))
        })?;
        // The triangles are up to 3 cm from the formula, and a hit may sink in as far again.
        trial.holds(format!("all stay on top of a {form}"), least(clearances) > 0.25 - 0.06);
    }
    Ok(())
}

/// A rotation that is far from upright.
fn tumbled(random: &mut fastrand::Rng) -> Quat {
    Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| 3.0 * random.f32())))
}

fn thin_slab(trial: &Trial) -> Fallible {
    let random = &mut fastrand::Rng::with_seed(1);
    for (side, thickness) in [(0.05_f32, 0.002), (0.5, 0.01), (0.5, 0.02), (5.0, 0.02)] {
        let mut scene = trial.scene(WorldDef::default())?;
        let slab = mesh_box(Vec3::new(60.0 * side, thickness, 20.0 * side))?;
        scene.add_body(fixed(slab, up(-0.5 * thickness)))?;
        let mut crates = Vec::new();
        for place in 0..6_u8 {
            let solid = if place % 2 == 0 { cube(side) } else { hull_box(Vec3::splat(side)) };
            let start = Vec3::new(8.0 * f32::from(place) - 20.0, 2.0, 0.0) * side;
            crates.push(scene.add_body(dynamic(solid, start).rotation(tumbled(random)))?);
        }
        scene.run(1.0 + 4.0 * side.sqrt())?;
        let name = format!("{side} m on {thickness} m");
        trial.count(format!("sleepers of {name}"), scene.sleepers(), crates.len());
        let depths = crates.iter().map(|&it| Ok(0.5 * side - scene.position(it)?.y));
        let deepest = greatest(depths.collect::<Fallible<Vec<_>>>()?);
        trial.small(format!("depth of {name}"), deepest, 0.25 * thickness, "m");
    }
    Ok(())
}

fn plank_on_bumps(trial: &Trial) -> Fallible {
    let random = &mut fastrand::Rng::with_seed(2);
    for (cells, cell, height) in [(64, 0.25, 0.02), (16, 1.0, 0.1)] {
        let bump = |x: f32, z: f32| {
            height
                * fastrand::Rng::with_seed(u64::from(x.to_bits()) << 32 | u64::from(z.to_bits()))
                    .f32()
        };
        let mut scene = trial.scene(WorldDef::default())?;
        scene.add_body(fixed(Terrain::new(cells, cell, bump).mesh()?, Vec3::ZERO))?;
        for place in 0..9_u8 {
            let start =
                Vec3::new(f32::from(place % 3) - 1.0, 0.25, f32::from(place / 3) - 1.0) * 4.0;
            scene.add_body(dynamic(cuboid(1.6, 0.03, 0.15), start).rotation(tumbled(random)))?;
        }
        scene.run(6.0)?;
        trial.count(format!("sleepers on bumps of {height} m"), scene.sleepers(), 9);
    }
    Ok(())
}

fn valley(trial: &Trial) -> Fallible {
    let angle = PI / 6.0;
    for (form, ground) in Terrain::new(4, 1.0, |_, z| z.abs() * angle.tan()).each_form()? {
        let round = |(name, _): &(&str, _)| matches!(*name, "sphere" | "capsule" | "cylinder");
        for (name, shape) in each_solid(0.25).into_iter().filter(round) {
            let (mut scene, seat) = (sleepless(trial)?, up(0.25 / angle.cos()));
            scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            let body = scene.add_body(dynamic(shape, seat + up(0.05)).mass(10.0))?;
            scene.run(1.5)?;
            let pair = format!("{name} in a {form}");
            trial.vector(format!("rest of a {pair}"), scene.position(body)?, seat, REST, "m");
            let force = scene.contact_force(body)?;
            trial.vector(format!("force on a {pair}"), force, up(10.0 * G), 0.2 * G, "N");
        }
    }
    Ok(())
}

fn corner(trial: &Trial) -> Fallible {
    let section = [(-4.0, 0.0), (0.0, 0.0), (0.0, 2.0)];
    let vertices = section.map(|(z, y)| [Vec3::new(-2.0, y, z), Vec3::new(2.0, y, z)]).concat();
    let room = Shape::mesh(vertices, [[0, 2, 1], [1, 2, 3], [2, 4, 3], [3, 4, 5]])?;
    for (name, shape) in each_solid(0.25).into_iter().take(5) {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(ColliderDef::new(room.clone()).friction(0.0), Vec3::ZERO))?;
        let body = scene.add_body(dynamic(shape.friction(0.0), Vec3::new(0.0, 0.25, -2.0)))?;
        scene.body_mut(body)?.set_linear_velocity(Vec3::Z * 4.0)?;
        scene.run(0.75)?;
        let seat = Vec3::new(0.0, 0.25, -0.25);
        trial.vector(format!("stop of a {name}"), scene.position(body)?, seat, 0.05, "m");
    }
    Ok(())
}

fn no_creep(trial: &Trial) -> Fallible {
    for (form, ground) in Terrain::flat().each_form()? {
        for (name, shape) in
            [("capsule", lying_capsule(0.2, 1.5)), ("cylinder", lying_cylinder(0.2, 1.5))]
        {
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            let mut logs = Vec::new();
            for (x, z, heading) in [(-4.0, 0.0, 0.0), (0.3, 0.2, 0.5), (4.5, 0.5, PI / 4.0)] {
                let (seat, turn) = (Vec3::new(x, 0.2, z), Quat::from_rotation_y(heading));
                logs.push((scene.add_body(dynamic(shape.clone(), seat).rotation(turn))?, seat));
            }
            scene.run(5.0)?;
            let creeps = logs.iter().map(|&(log, seat)| Ok(scene.position(log)?.distance(seat)));
            let creep = greatest(creeps.collect::<Fallible<Vec<_>>>()?);
            trial.small(format!("creep of a {name} on a {form}"), creep, REST, "m");
        }
    }
    Ok(())
}

fn fine_cells(trial: &Trial) -> Fallible {
    for (form, ground) in Terrain::new(64, 0.1, |_, _| 0.0).each_form()? {
        all_glide(trial, &format!("on a {form}"), &ground, 1.0)?;
    }
    Ok(())
}
