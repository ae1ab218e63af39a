//! Queries between two shapes, with no world.

use physics_api::{shape_contacts, shape_distance};

use crate::scenarios::helpers::*;

scenarios! { "queries" in "shape_pairs.rs":
    Contract shape_distance_of_each "Any two shapes give their distance or penetration, with its normal and points.",
    Contract shape_contact_points "Two shapes give the corners of the area that they share.",
    Contract shape_pairs_refused "A bad shape, pose or margin is refused by field and value.",
}

fn shape_distance_of_each(trial: &Trial) -> Fallible {
    let frame = Pose::new(Vec3::new(30.0, -2.0, 10.0), askew());
    let at =
        |def: &ColliderDef, height: f32| frame * Pose::new(def.position + up(height), def.rotation);
    let tapers = each_taper(0.5).map(|(name, taper)| (name, taper, 0.5));
    for (lower_name, lower, top) in each_target()?.chain(tapers) {
        let solids = each_solid(0.25).into_iter().chain(each_taper(0.25));
        let (mut distances, mut points) = (Vec::new(), Vec::new());
        for (name, upper) in solids.chain(each_spike(0.25)?) {
            // Triangles that cross can part sideways, so a spike is only held clear.
            let gaps = if upper.shape.geometry().has_volume() { &[3.0, -0.02][..] } else { &[3.0] };
            for &gap in gaps {
                let (one, other) = (at(&lower, -top), at(&upper, 0.25 + gap));
                let found = shape_distance(&lower.shape, one, &upper.shape, other)?;
                let back = shape_distance(&upper.shape, other, &lower.shape, one)?;
                distances.extend([found, back].map(|it| (it.distance - gap).abs()));
                let heights = found.points.map(|it| frame.inverse_transform_point(it).y);
                points.extend([heights[0].abs(), (heights[1] - gap).abs()]);
                if found.normal.dot(askew() * Vec3::Y).min(-back.normal.dot(found.normal)) < 0.999 {
                    trial.holds(format!("the normal from a {lower_name} to a {name} is up"), false);
                }
            }
        }
        trial.small(
            format!("error in distances from a {lower_name}"),
            greatest(distances),
            EXACT,
            "m",
        );
        trial.small(format!("error in points over a {lower_name}"), greatest(points), EXACT, "m");
    }

    let (plane, rod) = (Shape::plane(), Shape::capsule(0.1, 2.0));
    let roof = Pose::new(up(2.0), Quat::from_rotation_x(PI));
    let between = shape_distance(&plane, Pose::IDENTITY, &plane, roof)?.distance;
    trial.near("between two planes", between, 2.0, EXACT, "m");
    let across = Pose::new(Vec3::ZERO, Quat::from_rotation_x(FRAC_PI_2));
    let crossed = shape_distance(&rod, Pose::IDENTITY, &rod, across)?;
    trial.near("of two rods whose axes cross", crossed.distance, -0.2, EXACT, "m");
    trial.vector("way out of those", crossed.normal.abs(), Vec3::X, 1e-3, "");
    Ok(())
}

fn shape_contact_points(trial: &Trial) -> Fallible {
    let (block, mut found) = (Shape::cuboid(Vec3::ONE), Vec::new());
    for (name, ground) in each_ground()? {
        for (gap, margin, count) in [(-0.01, 0.0, 4), (0.2, 0.3, 4), (0.2, 0.1, 0)] {
            let above = Pose::from(up(0.5 + gap));
            shape_contacts(
                &ground.shape,
                ground.position.into(),
                &block,
                above,
                margin,
                &mut found,
            )?;
            let case = format!("{gap} m over a {name}, within {margin} m");
            trial.count(format!("points {case}"), found.len(), count);
            let errors = found.iter().map(|it| {
                let corner = Vec3::new(0.5, 0.0, 0.5).copysign(it.points[0]);
                it.points[0].distance(corner) + it.points[1].distance(corner + up(gap))
            });
            trial.small(format!("error {case}"), errors.fold(0.0, f32::max), 2.0 * EXACT, "m");
            let has_triangles = ground.shape.geometry().surface().is_some();
            let is_named = found.iter().all(|it| it.triangles[0].is_some() == has_triangles);
            trial.holds(format!("triangles are named {case}"), is_named);
        }
    }
    // A world passes over so slight a catch, as at a seam.
    let catching = Pose::from(Vec3::new(0.999, 0.999, 0.0));
    shape_contacts(&block, Pose::IDENTITY, &block, catching, 0.0, &mut found)?;
    trial.holds("a graze has a point", !found.is_empty());
    Ok(())
}

fn shape_pairs_refused(trial: &Trial) -> Fallible {
    let (ball, here, lost) = (Shape::sphere(1.0), Pose::IDENTITY, Pose::from(Vec3::NAN));
    let void = Shape::heightfield(2, 2, [0.0; 4], Vec3::ONE)?.with_holes([[0, 0]])?;
    let others = [&ball, &Shape::cone(1.0, 1.0), &Shape::plane(), &void];
    let empty = others.map(|other| refused_field(shape_distance(&void, here, other, here)));
    trial.equal("a heightfield that is all holes", empty, ["shape"; 4]);
    let fields = [
        refused_field(shape_distance(&ball, here, &Shape::sphere(-1.0), here)),
        refused_field(shape_distance(&ball, lost, &ball, here)),
        refused_field(shape_contacts(&ball, here, &ball, lost, 0.0, &mut Vec::new())),
        refused_field(shape_contacts(&ball, here, &ball, here, -1.0, &mut Vec::new())),
    ];
    trial.equal(
        "fields",
        fields,
        ["radius", "first_pose.position", "second_pose.position", "margin"],
    );
    Ok(())
}
