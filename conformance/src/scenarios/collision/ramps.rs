//! Ramps and leaning walls that are made of pieces, and stand on a floor of pieces.

use std::f32::consts::FRAC_PI_3;

use crate::scenarios::helpers::*;

scenarios! { "ramps" in "ramps.rs":
    Contract leaning_wall "A box that leans on the floor stops what slides into its foot.",
    Contract wedges "A crate goes up two wedges side by side as it goes up one.",
    Contract thin_prisms "A body glides from a floor on to a gentle ramp, if each of their triangles is a piece.",
    Contract guard_rail "A crate follows a bend in a low rail that is one closed mesh.",
    Contract curve "A body that straddles two lanes of a quarter pipe rises as far as its speed lets it.",
}

/// The sizes of the scenes. Speeds go with the root of the size, which keeps their shape.
const SCALES: [f32; 3] = [0.1, 1.0, 10.0];

fn leaning_wall(trial: &Trial) -> Fallible {
    let props = [("crate", Vec3::new(0.5, 0.4, 0.5)), ("plank", Vec3::new(1.6, 0.03, 0.15))];
    for (name, size) in props {
        for (scale, degrees, buried) in [
            (1.0, 45.0_f32, 0.0),
            (1.0, 70.0, 0.005),
            (1.0, 85.0, 0.0),
            (0.1, 60.0, 0.0),
            (10.0, 60.0, 0.0),
        ] {
            let (mut scene, size) = (sleepless(trial)?, size * scale);
            scene.add_body(floor())?;
            let lean = Quat::from_rotation_z(degrees.to_radians());
            let wall = cuboid(4.0 * scale, 0.3 * scale, 4.0 * scale);
            let middle = Vec3::new(2.0 * scale - buried, -0.15 * scale, 0.0);
            scene.add_body(fixed(wall, lean * middle).rotation(lean))?;
            let start = Vec3::new(-0.2 * scale - 0.5 * size.x, 0.5 * size.y, 0.0);
            let prop = dynamic(Shape::cuboid(size).into(), start);
            let prop = scene.add_body(prop.linear_velocity(Vec3::X * 3.0 * scale.sqrt()))?;
            let foot = size * Vec3::new(0.5, -0.5, 0.0);
            let depths = scene.trace(0.5 * scale.sqrt(), |scene| {
                Ok(-scene.body(prop)?.pose().transform_point(foot).dot(lean * Vec3::Y))
            })?;
            let name = format!("depth of a {name} at {degrees}° and scale {scale}");
            trial.small(name, greatest(depths), 0.01 * scale.max(1.0), "m");
        }
    }
    Ok(())
}

/// Where the middle of each of so many `lanes` is, if they are this `width`. Two meet just beside z = 0.
fn lane_centers(lanes: u8, width: f32) -> impl Iterator<Item = Vec3> {
    (0..lanes).map(move |lane| Vec3::Z * width * (f32::from(lane) - 0.4925 * f32::from(lanes - 1)))
}

/// Sends a `prop` along X at `speed` for `time`, and returns how far it rises.
fn rise(mut scene: Scene, prop: BodyDef, speed: f32, time: f32) -> Fallible<f32> {
    let start = prop.position.y;
    let prop = scene.add_body(prop.linear_velocity(Vec3::X * speed))?;
    Ok(greatest(scene.trace(time, |scene| Ok(scene.position(prop)?.y))?) - start)
}

fn wedges(trial: &Trial) -> Fallible {
    for degrees in [20.0_f32, 30.0, 35.0] {
        let top = Quat::from_rotation_z(degrees.to_radians()) * Vec3::X * 10.0;
        let ends = [-2.0, 2.0].map(|z| [Vec3::ZERO, top.with_y(0.0), top].map(|it| it.with_z(z)));
        let rise_on = |lanes: u8| {
            let mut scene = sleepless(trial)?;
            for center in lane_centers(lanes, 4.0) {
                let tile = cuboid(4.0, 0.2, 4.0).friction(0.0);
                scene.add_body(fixed(tile, center + Vec3::new(-2.0, -0.1, 0.0)))?;
                scene.add_body(fixed(hull(ends.as_flattened()).friction(0.0), center))?;
            }
            let prop = dynamic(cuboid(0.5, 0.4, 0.5).friction(0.0), Vec3::new(-0.5, 0.2, 0.0));
            rise(scene, prop, 8.0, 1.0)
        };
        trial.within(format!("rise at {degrees}°"), rise_on(2)?, rise_on(1)?, 0.1, "m");
    }
    Ok(())
}

fn thin_prisms(trial: &Trial) -> Fallible {
    let corner = |x: i8, z: i8| {
        Vec3::new(f32::from(x), 0.03 * f32::from(x.max(0)), 1.5 * f32::from(z)) * 0.5
    };
    let cells = (-4..5).flat_map(|x| [(x, -1), (x, 0)]);
    let triangles = Vec::from_iter(cells.flat_map(|(x, z)| {
        let [a, b, c, d] = [corner(x, z), corner(x, z + 1), corner(x + 1, z), corner(x + 1, z + 1)];
        [[a, b, c], [b, d, c]]
    }));
    let random = &mut fastrand::Rng::with_seed(1);
    for thickness in [0.02, 0.05] {
        let mut losses = Vec::new();
        for solid in [cube(0.5), cylinder(0.28, 0.5)].iter().cycle().take(8) {
            let mut scene = sleepless(trial)?;
            let prism = |top: &[Vec3; 3]| {
                hull(&[*top, top.map(|it| it - up(thickness))].concat()).friction(0.0)
            };
            scene.add_body(BodyDef::fixed().colliders(triangles.iter().map(prism)))?;
            let (speed, start) =
                (5.0 + 5.0 * random.f32(), Vec3::new(-1.0, 0.25, 0.6 * random.f32() - 0.3));
            let prop = dynamic(solid.clone().friction(0.0), start).linear_velocity(Vec3::X * speed);
            let prop = scene.add_body(prop.rotation(Quat::from_rotation_y(6.0 * random.f32())))?;
            scene.run(2.5 / speed)?;
            losses.push(1.0 - scene.body(prop)?.linear_velocity().x / speed);
        }
        // Climbing takes up to 2% of the speed.
        trial.small(format!("loss on prisms of {thickness} m"), greatest(losses), 0.05, "");
    }
    Ok(())
}

fn guard_rail(trial: &Trial) -> Fallible {
    const RADIUS: f32 = 10.0;
    let section = |piece: i8| {
        let (straight, angle) = (0.5 * f32::from(piece.min(0)), 0.05 * f32::from(piece.max(0)));
        [(0.12, 0.0), (0.28, 0.0), (0.28, 0.2), (0.12, 0.2)].map(|(y, out)| {
            Vec3::new(straight, y, RADIUS)
                + Vec3::new(angle.sin(), 0.0, -angle.cos()) * (RADIUS + out)
        })
    };
    let sides = (0..36 * 4).map(|at| [at, at / 4 * 4 + (at + 1) % 4]);
    let triangles =
        sides.flat_map(|[one, other]| [[one, other, one + 4], [other, other + 4, one + 4]]);
    let rail = Shape::mesh(Vec::from_iter((-6..=30).flat_map(section)), Vec::from_iter(triangles))?;
    for speed in [6.0, 9.0, 12.0] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor_of(friction(0.0)))?;
        scene.add_body(fixed(ColliderDef::new(rail.clone()).friction(0.0), Vec3::ZERO))?;
        let prop = dynamic(cuboid(0.8, 0.4, 0.6).friction(0.0), Vec3::new(-2.0, 0.2, 0.3));
        let prop = scene.add_body(prop.linear_velocity(Vec3::X * speed))?;
        scene.run(10.0 / speed)?;
        let measured = scene.body(prop)?.linear_velocity().length();
        trial.within(
            format!("speed after the bend, from {speed} m/s"),
            measured,
            speed,
            0.05,
            "m/s",
        );
    }
    Ok(())
}

fn curve(trial: &Trial) -> Fallible {
    /// At each of these bends, a body loses about a quarter of a percent of its energy.
    const BEND: f32 = 0.05;
    for scale in SCALES {
        let (mut scene, mut foot) = (sleepless(trial)?, Vec3::NEG_X * 3.0 * scale);
        for facet in 0..25_u8 {
            let length = if facet == 0 { 3.0 } else { 3.0 * BEND } * scale;
            let slope = Quat::from_rotation_z(BEND * f32::from(facet));
            for center in lane_centers(2, 3.0 * scale) {
                let piece = cuboid(length, 0.1 * scale, 3.0 * scale).friction(0.0);
                let middle = center + slope * Vec3::new(0.5 * length, -0.05 * scale, 0.0);
                scene.add_body(fixed(piece, foot + middle).rotation(slope))?;
            }
            foot += slope * Vec3::X * length;
        }
        // Its pointed nose rides on one lane, and its flank passes under the ends of the other's facets.
        let start = Vec3::new(-0.5, 0.1, 0.0) * scale;
        let corners = [(0.3, -0.1), (0.2, 0.1)].map(|(radius, y)| {
            let angles = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|corner| corner * FRAC_PI_3);
            angles.map(|angle| Vec3::new(radius * angle.cos(), y, radius * angle.sin()) * scale)
        });
        let prop = dynamic(hull(corners.as_flattened()).friction(0.0), start);
        let speed = 4.0 * scale.sqrt();
        let measured = rise(scene, prop, speed, 1.3 * scale.sqrt())?;
        trial.within(
            format!("rise at scale {scale}"),
            measured,
            speed * speed / (2.0 * G),
            0.1,
            "m",
        );
    }
    Ok(())
}
