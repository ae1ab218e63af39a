//! Debug drawing.

use physics_api::{DrawOptions, Line, LineKind};

use crate::scenarios::helpers::*;

scenarios! { "drawing" in "drawing.rs":
    Contract shapes "Each shape's lines end on its surface, and reach as far as it does.",
    Contract colours "A line's kind follows its body's kind and sleep, and the options choose the kinds.",
    Contract markers "Contacts, joints and centres of mass are drawn where they are.",
    Contract region "Each edge of a mesh is drawn once, and a region leaves out what is beyond it.",
}

fn lines(scene: &Scene, options: DrawOptions) -> Fallible<Vec<Line>> {
    let mut lines = Vec::new();
    scene.draw(options, &mut |line| lines.push(line))?;
    Ok(lines)
}

fn shapes(trial: &Trial) -> Fallible {
    let pose = Pose::new(Vec3::new(3.0, -2.0, 1.0), askew());
    let hills = Terrain::new(4, 1.0, |x, z| 0.2 * x * z).each_form()?;
    for (name, collider) in each_solid(0.5).into_iter().chain(each_taper(0.5)).chain(hills) {
        let mut scene = earth(trial)?;
        let exact = collider.shape.bounds(&Pose::new(collider.position, collider.rotation));
        scene.add_body(BodyDef::fixed().collider(collider).pose(pose))?;
        let lines = lines(&scene, DrawOptions::default())?;
        let ends = || lines.iter().flat_map(|line| [line.from, line.to]);
        let mut gaps = Vec::new();
        for end in ends() {
            let hit = scene.closest_point(end, f32::MAX, QueryFilter::default())?;
            gaps.push(hit.ok_or("the shape is gone")?.distance.abs());
        }
        trial.small(format!("farthest end from a {name}"), greatest(gaps), EXACT, "m");
        let drawn = Aabb::of(ends().map(|end| pose.inverse_transform_point(end)));
        let error = drawn.min.distance(exact.min) + drawn.max.distance(exact.max);
        trial.small(format!("error in the extent of a {name}"), error, EXACT, "m");
    }
    Ok(())
}

fn colours(trial: &Trial) -> Fallible {
    use LineKind::*;
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(block(Vec3::ZERO))?;
    scene.settle()?;
    scene.add_body(block(up(5.0)))?;
    scene.add_body(kinematic(cube(1.0), up(10.0)))?;
    scene.add_body(fixed(cube(1.0).sensor(true), up(15.0)))?;
    scene.add_body(block(up(20.0)).enabled(false))?;
    let all = DrawOptions::default();
    let cases = [
        ("by default", all, vec![Fixed, Asleep, Awake, Kinematic, Sensor, Contact]),
        ("without shapes", all.shapes(false), vec![Sensor, Contact]),
        ("shapes alone", all.sensors(false).contacts(false), vec![Fixed, Asleep, Awake, Kinematic]),
    ];
    for (name, options, expected) in cases {
        let mut kinds = Vec::from_iter(lines(&scene, options)?.iter().map(|line| line.kind));
        kinds.dedup();
        trial.equal(format!("kinds {name}"), kinds, expected);
    }
    trial.count("edges of five boxes", lines(&scene, all.contacts(false))?.len(), 60);
    let refusal = lines(&scene, all.marker_size(f32::NAN)).err().map(|error| error.to_string());
    trial.holds("a bad size is named", refusal.is_some_and(|said| said.starts_with("marker_size")));
    Ok(())
}

fn markers(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(dynamic(sphere(0.5), Vec3::new(4.0, 0.5, 0.0)))?;
    scene.settle()?;
    let bob = scene.add_body(dynamic(sphere(0.1).position(Vec3::Z), up(3.0)))?;
    scene.add_joint(JointDef::ball(Attachment::World, bob, up(5.0)))?;
    let markers = DrawOptions::default().shapes(false).marker_size(0.5);
    let has = |options, kind, from: Vec3, to: Vec3| -> Fallible<bool> {
        let fits = |line: &Line| line.from.distance(from).max(line.to.distance(to)) < REST;
        Ok(lines(&scene, options)?.iter().any(|line| line.kind == kind && fits(line)))
    };
    let (foot, center) = (Vec3::X * 4.0, up(3.0) + Vec3::Z);
    let cases = [
        ("a contact", markers, markers.contacts(false), LineKind::Contact, foot, foot + up(0.5)),
        ("a joint's arm", markers, markers.joints(false), LineKind::Joint, up(3.0), up(5.0)),
        (
            "a joint's axis",
            markers,
            markers.joints(false),
            LineKind::AxisX,
            up(5.0),
            Vec3::new(0.5, 5.0, 0.0),
        ),
        (
            "a centre",
            markers.centers_of_mass(true),
            markers,
            LineKind::AxisY,
            center,
            center + up(0.5),
        ),
    ];
    for (name, on, off, kind, from, to) in cases {
        let drawn = (has(on, kind, from, to)?, has(off, kind, from, to)?);
        trial.equal(format!("{name}, when asked for and when not"), drawn, (true, false));
    }
    Ok(())
}

fn region(trial: &Trial) -> Fallible {
    let near =
        DrawOptions::default().region(Aabb::around(Vec3::new(10.5, 0.0, 0.5), Vec3::splat(0.2)));
    for (name, ground) in Terrain::flat().each_form()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground, Vec3::X * 5.0))?;
        scene.add_body(block(up(3.0)))?;
        let edges = 2 * 24 * 25 + 24 * 24;
        trial.count(
            format!("lines of a {name} and a box"),
            lines(&scene, DrawOptions::default())?.len(),
            edges + 12,
        );
        trial.count(format!("lines of one cell of a {name}"), lines(&scene, near)?.len(), 5);
    }
    let mut scene = earth(trial)?;
    scene.add_body(fixed(Shape::plane().into(), Vec3::X * 500.0))?;
    let grid = Aabb::of(lines(&scene, near)?.iter().map(|line| line.from));
    trial.holds(
        "a plane's grid lies in it, under the region",
        grid.contains_point(Vec3::X * 10.5) && grid.max.y == 0.0,
    );
    Ok(())
}
