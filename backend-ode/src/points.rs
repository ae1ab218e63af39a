//! The points of a contact: ODE's where the shapes overlap, and core's where they are about to.

use physics_core::collide::{Manifold, Placed, collide, predict};
use physics_core::contact::RELEASE_GAP;
use physics_core::glam::{DVec3, Vec3};
use physics_core::{DenseIndex, Error, Geometry, Pair};

use crate::OdeBackend;
use crate::contacts::ContactIndex;
use crate::engine::Geom;
use crate::tuning::{
    ARRIVAL_GAP, GRAZE_DEPTH, GRAZE_PROBE, NOISE_SPEED, REST_DEPTH, SAME_NORMAL, SAME_POINT,
    SMALL_SIZE,
};

/// Where two colliders touch, or are about to.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub position: DVec3,
    /// From the first collider to the second.
    pub normal: DVec3,
    /// Negative where they overlap.
    pub separation: f64,
    /// How much further they may close before they rest.
    pub gap: f64,
    /// Whether the gap is as good as closed.
    pub arrived: bool,
    /// Of the second collider relative to the first.
    pub velocity: DVec3,
}

impl Point {
    pub fn approach_speed(&self) -> f64 {
        -self.velocity.dot(self.normal)
    }
}

impl OdeBackend {
    /// Finds the points of a contact for the next `duration`, from `time` into the substep.
    pub(crate) fn look_at(
        &mut self,
        index: ContactIndex,
        time: f64,
        duration: f64,
    ) -> Result<(), Error> {
        let contact = &mut self.contacts[index];
        if contact.substep < self.clock.first_substep {
            contact.open_record(self.clock.share_passed());
            self.seen.push(index);
        }
        contact.substep = self.clock.substep;
        contact.separation = f64::INFINITY;
        contact.points.clear();
        let bodies = contact.bodies;
        if !(bodies.iter().any(|&body| self.bodies[body].has_run_away())
            || self.joint_forbids(bodies))
        {
            self.find_points(index, time, duration)?;
        }
        let contact = &mut self.contacts[index];
        if contact.points.is_empty() {
            (contact.last_force, contact.landing_speed) = (DVec3::ZERO, 0.0);
        }
        Ok(())
    }

    fn find_points(&mut self, index: ContactIndex, time: f64, duration: f64) -> Result<(), Error> {
        let pair = self.contacts[index].pair;
        let bodies = self.contacts[index].bodies.map(|body| &self.bodies[body]);
        let colliders = [pair.first(), pair.second()].map(|collider| &self.colliders[collider]);
        let centers = bodies.map(|body| body.frame_at(time));
        let twists = bodies.map(|body| body.twist);
        let frames = [0, 1].map(|side| colliders[side].frame(bodies[side], centers[side]));
        // Core works in single precision, so it gets positions from an origin nearby.
        let origin = frames[usize::from(bodies[1].is_dynamic())].position;
        let [first, second] = [0, 1].map(|side| Placed {
            shape: &colliders[side].spec.shape,
            pose: frames[side].pose_from(origin),
        });
        let thickness = [first, second].map(|side| side.shape.geometry().half_thickness());
        let thickness = f64::from(thickness[0].min(thickness[1]));
        let scale = (2.0 * thickness / SMALL_SIZE).min(1.0);

        let travel =
            self.clock.travel(bodies[1], duration) - self.clock.travel(bodies[0], duration);
        let swing: f32 = (0..2).map(|side| colliders[side].swing(bodies[side], duration)).sum();
        let (manifold, share) = predict(&first, &second, travel.as_vec3(), RELEASE_GAP + swing);
        let advance = travel * f64::from(share);
        let normal = manifold.normal.as_dvec3().normalize_or_zero();
        let heading = twists[1].linear - twists[0].linear;
        let is_closing = -heading.dot(normal) > NOISE_SPEED;
        let ahead = (2.0 * heading.length() * duration).max(GRAZE_PROBE).min(thickness);
        let probe = || (advance + heading.normalize() * ahead).as_vec3();
        if manifold.points.is_empty()
            || is_closing && only_grazes(&first, second, &manifold, probe(), GRAZE_DEPTH * scale)
        {
            return Ok(());
        }

        // A contact of ODE has one position for both bodies. It is put where it is true for the
        // one that will give way.
        let mobility = bodies.map(|body| f64::from(body.spec.inverse_mass().max_element()));
        let lag = if mobility[1] > 0.0 { mobility[1] / (mobility[0] + mobility[1]) } else { 0.0 };
        let point = |on_first: DVec3, normal, separation: f64| Point {
            position: on_first - advance * lag,
            normal,
            separation,
            gap: separation + REST_DEPTH * scale,
            arrived: separation < ARRIVAL_GAP * scale,
            velocity: twists[1].at(on_first - advance - centers[1].position)
                - twists[0].at(on_first - centers[0].position),
        };

        let mut points = std::mem::take(&mut self.contacts[index].points);
        let max_depth = trusted_depth([first, second].map(|side| side.shape.geometry()));
        if share == 0.0 && f64::from(manifold.gap) < ARRIVAL_GAP {
            let overlaps =
                self.geoms(pair).map(|geoms| Geom::collide(geoms, frames)).transpose()?;
            let overlaps = overlaps.into_iter().flatten().filter(|found| found.depth < max_depth);
            points.extend(overlaps.map(|found| point(found.position, found.normal, -found.depth)));
        }

        // ODE knows nothing of corners that are still coming down, and gives a lying capsule a
        // single point, on which it rocks for ever.
        let found = points.len();
        if points.iter().all(|point| point.normal.dot(normal) > SAME_NORMAL) {
            for corner in &manifold.points {
                let position = origin + corner.position.as_dvec3();
                let is_same = |point: &Point| {
                    (point.position - position).reject_from_normalized(normal).length()
                        < SAME_POINT * thickness
                };
                if !points[..found].iter().any(is_same) {
                    let separation = f64::from(corner.separation) - advance.dot(normal);
                    points.push(point(position, normal, separation));
                }
            }
        }
        self.contacts[index].points = points;
        Ok(())
    }

    fn geoms(&mut self, pair: Pair) -> Option<[&mut Geom; 2]> {
        let slots = [pair.first().slot(), pair.second().slot()];
        let [first, second] = self.colliders.places_mut().get_disjoint_mut(slots).ok()?;
        Some([first.as_mut()?.geom.as_mut()?, second.as_mut()?.geom.as_mut()?])
    }
}

/// Whether the second shape, moved on by `probe`, slips past the first with less than `depth` of
/// overlap. Held as a contact, this would deflect a near miss, and stop a body at a floor's seam.
fn only_grazes(
    first: &Placed<'_>,
    mut second: Placed<'_>,
    met: &Manifold,
    probe: Vec3,
    depth: f64,
) -> bool {
    second.pose.position += probe;
    let later = collide(first, &second, 0.0);
    f64::from(met.gap.min(later.gap)) > -depth
        && -probe.dot(later.normal) < -0.5 * probe.dot(met.normal)
}

/// Once a capsule's axis is inside the other shape, ODE's normal is rounding noise.
fn trusted_depth(geometries: [&Geometry; 2]) -> f64 {
    match geometries {
        [Geometry::Capsule { radius, .. }, Geometry::Cuboid { .. }]
        | [Geometry::Cuboid { .. }, Geometry::Capsule { radius, .. }] => 0.99 * f64::from(*radius),
        _ => f64::INFINITY,
    }
}
