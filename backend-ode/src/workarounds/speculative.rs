//! Speculative contacts, which ODE lacks. A pair's points are ODE's where the shapes overlap, and
//! core's where they are about to.

use physics_core::collide::{
    Manifold, Placed, Region, neighbourhood, patch_fraction, predict_regions,
};
use physics_core::contact::{RELEASE_DISTANCE, is_crushed};
use physics_core::fallback::one_way::is_solid;
use physics_core::fallback::soft_contact::{self, SoftContact};
use physics_core::glam::DVec3;
use physics_core::{Error, Face, Geometry, MixedSurface};
use smallvec::SmallVec;

use crate::contacts::{Contact, ContactIndex};
use crate::engine::overlaps;
use crate::scene::Scene;
use crate::tuning::{
    ARRIVAL_DISTANCE, CONTACT_RECOVERY, EMBEDDED_DEPTH, MAX_PUSH_OUT, SEAM_NORMAL,
};
use crate::workarounds::{obstacles, relative_motion};

/// Where two colliders touch, or are about to.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Point {
    pub position: DVec3,
    /// From the first collider to the second.
    pub normal: DVec3,
    /// Negative where they overlap.
    pub separation: f64,
    /// How much further they may close before they are at their resting depth.
    pub to_rest: f64,
    /// Whether they as good as touch.
    pub arrived: bool,
    /// Of the second collider relative to the first.
    pub velocity: DVec3,
    pub mixed: MixedSurface,
    /// Its part of a soft contact. Another point at the same place is the rigid stop behind it.
    pub spring: Option<SoftContact>,
}

impl Point {
    pub fn approach_speed(&self) -> f64 {
        -self.velocity.dot(self.normal)
    }
}

/// Finds the points of a contact for the next `duration`, from `time` into the substep.
pub fn update(
    scene: &mut Scene,
    index: ContactIndex,
    time: f64,
    duration: f64,
) -> Result<(), Error> {
    let contact = &mut scene.contacts[index];
    if contact.substep < scene.clock.first_substep {
        contact.open_record(scene.clock.fraction_passed());
        scene.updated_contacts.push(index);
    }
    contact.substep = scene.clock.substep;
    contact.separation = f64::INFINITY;
    let normal = contact.points.first().map_or(DVec3::ZERO, |point| point.normal);
    contact.points.clear();
    let bodies = contact.bodies;
    if !(bodies.iter().any(|&body| scene.bodies[body].has_run_away())
        || scene.joint_filter.forbids(bodies[0], bodies[1]))
    {
        find_points(scene, index, time, duration, normal)?;
    }
    let contact = &mut scene.contacts[index];
    let depth = contact.points.iter().map(|point| -point.to_rest).fold(0.0, f64::max);
    let is_new_or_embedded = contact.is_embedded || !contact.blocked;
    contact.is_embedded =
        depth > if is_new_or_embedded { EMBEDDED_DEPTH } else { MAX_PUSH_OUT / CONTACT_RECOVERY };
    contact.blocked = !contact.points.is_empty();
    if contact.points.is_empty() {
        contact.last_force = DVec3::ZERO;
        (contact.landing_speed, contact.landing_energy) = (0.0, 0.0);
    }
    Ok(())
}

/// The pair had this `normal` at the last update, or zero if it had no points.
fn find_points(
    scene: &mut Scene,
    index: ContactIndex,
    time: f64,
    duration: f64,
    normal: DVec3,
) -> Result<(), Error> {
    let (pair, blocked) = (scene.contacts[index].pair, scene.contacts[index].blocked);
    let motion = relative_motion::of_contact(scene, index, time, duration);
    let specs = [pair.first(), pair.second()].map(|collider| &scene.colliders[collider].spec);
    let [first, second] = [0, 1].map(|side| {
        Placed::seen_from(&specs[side].shape, &motion.frames[side].pose(), motion.origin)
    });
    let translation = motion.translation.as_vec3();
    // While one end is held, the other comes down by the whole translation.
    let closing = (-motion.translation.dot(normal)).max(0.0) as f32;
    let margin = RELEASE_DISTANCE + motion.angular_bound + closing;
    let near = [
        neighbourhood(&first, &second, translation, margin),
        neighbourhood(&second, &first, -translation, margin),
    ];
    let sides = [pair.first(), pair.second()];
    let neighbours = [0, 1].map(|side| {
        obstacles::neighbours(
            scene,
            [sides[side], sides[1 - side]],
            &near[side],
            motion.origin,
            time,
        )
    });
    let is_at_seam = neighbours.iter().any(|pieces| !pieces.is_empty());
    let mut regions =
        predict_regions([&first, &second], [&neighbours[0], &neighbours[1]], translation, margin);
    let sides = [(specs[0], first.pose.rotation), (specs[1], second.pose.rotation)];
    let bodies = specs.map(|spec| &scene.bodies[spec.body].spec);
    let lesser =
        (0..2).find(|&side| bodies[1 - side].dominates(bodies[side])).map(|side| specs[side]);
    regions.retain(|region| {
        let Manifold { normal, separation, .. } = region.manifold;
        let one_way = sides.map(|(spec, rotation)| (spec.one_way, rotation));
        is_solid(one_way, normal, separation, blocked)
            && !lesser.is_some_and(|it| is_crushed(it.shape.geometry(), separation))
            && (is_at_seam || !motion.only_grazes(&first, second, region, duration))
    });
    let mix = |&Region { material_index, .. }: &Region| {
        let faces = sides.map(|(spec, rotation)| Face::new(spec, rotation, material_index));
        let mut mixed = scene.rules.mix(faces);
        mixed.belt_velocity += motion.chord_velocity(duration);
        mixed
    };
    let fraction_of_spring = |normal| match &neighbours {
        [pieces, none] if none.is_empty() => {
            patch_fraction([&first, &second], pieces, normal, (translation, margin))
        }
        [_, pieces] => patch_fraction([&second, &first], pieces, -normal, (-translation, margin)),
    };
    let surfaces = SmallVec::<[_; 2]>::from_iter(regions.iter().map(|region| {
        let mixed = mix(region);
        let spring = SoftContact::new(&mixed, bodies);
        (mixed, spring.map(|it| it.part(fraction_of_spring(region.manifold.normal))))
    }));
    drop(neighbours);
    let geometries = specs.map(|spec| spec.shape.geometry());
    let max_depth = trusted_depth(geometries);

    for (region, (mixed, spring)) in regions.iter().zip(surfaces) {
        let is_near =
            region.fraction == 0.0 && f64::from(region.manifold.separation) < ARRIVAL_DISTANCE;
        let overlaps = (is_near && max_depth > 0.0).then(|| overlaps(geometries, motion.frames));
        let overlaps = overlaps.transpose()?.into_iter().flatten().filter(|found| {
            // ODE knows no seams, so there its points count only if they have core's normal.
            let alignment = found.normal.dot(region.manifold.normal.as_dvec3().normalize());
            found.depth < max_depth && (!is_at_seam || alignment > SEAM_NORMAL)
        });
        let Contact { bodies, points, .. } = &mut scene.contacts[index];
        let (first, bodies) = (points.len(), bodies.map(|body| &scene.bodies[body]));
        motion.add_points(region, overlaps, mixed, points);
        if let Some(spring) = spring {
            let sides = [0, 1].map(|side| (geometries[side], bodies[side].is_dynamic()));
            soften(points, first, spring, (soft_contact::max_depth(sides).into(), duration));
        }
    }
    Ok(())
}

/// Makes the `points` from `first` on a stop at `max_depth`, and adds the points of its `spring`.
fn soften(
    points: &mut Vec<Point>,
    first: usize,
    spring: SoftContact,
    (max_depth, duration): (f64, f64),
) {
    let weight = |it: &Point| (it.approach_speed().max(0.0) * duration - it.separation).max(0.0);
    let total: f64 = points[first..].iter().map(weight).sum();
    for at in first..points.len() {
        let point = &mut points[at];
        point.to_rest += max_depth;
        point.arrived &= point.to_rest < ARRIVAL_DISTANCE;
        if weight(point) > 0.0 {
            let spring = Some(spring.part((weight(point) / total) as f32));
            points.push(Point { arrived: false, spring, ..points[at] });
        }
    }
}

/// The depth up to which ODE's contacts between two shapes are used.
fn trusted_depth(geometries: [&Geometry; 2]) -> f64 {
    use Geometry::{Capsule, Cuboid, Cylinder};
    match geometries {
        // Once a capsule's axis is inside the box, ODE's normal is rounding noise.
        [Capsule { radius, .. }, Cuboid { .. }] | [Cuboid { .. }, Capsule { radius, .. }] => {
            0.99 * f64::from(*radius)
        }
        // It has these only if it was built with libccd, and then they are a single point.
        [Cylinder { .. }, Cylinder { .. } | Capsule { .. }] | [Capsule { .. }, Cylinder { .. }] => {
            0.0
        }
        _ => f64::INFINITY,
    }
}
