//! The relative motion of two colliders, and the speculative contact points that it gives.

use physics_core::MixedSurface;
use physics_core::collide::{Placed, Region, collide};
use physics_core::fallback::turntable::chord_velocity;
use physics_core::glam::{DVec3, Vec3};

use crate::contacts::ContactIndex;
use crate::convert::{Frame, Twist};
use crate::engine::Overlap;
use crate::scene::Scene;
use crate::tuning::{
    ARRIVAL_DISTANCE, GRAZE_DEPTH, GRAZE_PROBE, NOISE_SPEED, REST_DEPTH, SAME_NORMAL, SAME_POINT,
    SMALL_SIZE,
};
use crate::workarounds::speculative::Point;

/// Two colliders at one moment, with their predicted motion.
pub struct RelativeMotion {
    pub frames: [Frame; 2],
    centers: [DVec3; 2],
    twists: [Twist; 2],
    /// Core works in single precision, so it gets positions from this origin nearby.
    pub origin: DVec3,
    /// Of the second relative to the first, over the predicted time.
    pub translation: DVec3,
    /// How far their surfaces can advance in that time because they turn.
    pub angular_bound: f32,
    /// Half of the least width of either that has any.
    thickness: f64,
    /// The second body's fraction of the pair's inverse mass.
    second_weight: f64,
}

pub fn of_contact(scene: &Scene, index: ContactIndex, time: f64, duration: f64) -> RelativeMotion {
    let pair = scene.contacts[index].pair;
    let bodies = scene.contacts[index].bodies.map(|body| &scene.bodies[body]);
    let colliders = [pair.first(), pair.second()].map(|collider| &scene.colliders[collider]);
    let centers = bodies.map(|body| body.frame_at(time));
    let frames = [0, 1].map(|side| colliders[side].frame(bodies[side], centers[side]));
    // Of a plane or a level that turns, only the part near the other body matters.
    let distance = centers[0].position.distance(centers[1].position);
    let angular_bound = |side: usize| {
        let arm = distance + f64::from(bodies[1 - side].spec.bounding_radius);
        let nearby = arm * bodies[side].twist.angular.length() * duration;
        colliders[side].angular_bound(bodies[side], duration).min(nearby as f32)
    };
    let thicknesses = colliders.map(|side| side.spec.shape.geometry().half_thickness());
    let thickness = thicknesses.into_iter().filter(|&half| half > 0.0).fold(f32::MAX, f32::min);
    let inverse_masses = [0, 1].map(|side| {
        let (own, other) = (&bodies[side].spec, &bodies[1 - side].spec);
        if own.dominates(other) { 0.0 } else { f64::from(own.inverse_mass().max_element()) }
    });
    RelativeMotion {
        frames,
        centers: centers.map(|center| center.position),
        twists: bodies.map(|body| body.twist),
        origin: frames[usize::from(bodies[1].is_dynamic())].position,
        translation: scene.clock.translation(bodies[1], duration)
            - scene.clock.translation(bodies[0], duration),
        angular_bound: angular_bound(0) + angular_bound(1),
        thickness: thickness.into(),
        second_weight: if inverse_masses[1] > 0.0 {
            inverse_masses[1] / (inverse_masses[0] + inverse_masses[1])
        } else {
            0.0
        },
    }
}

impl RelativeMotion {
    /// What the tuned lengths are multiplied by for small shapes.
    fn scale(&self) -> f64 {
        (2.0 * self.thickness / SMALL_SIZE).min(1.0)
    }

    /// What keeps either from creeping, if the two turn together through a solve of `duration`.
    pub fn chord_velocity(&self, duration: f64) -> Vec3 {
        let spins = self.twists.map(|twist| twist.angular.as_vec3());
        chord_velocity(spins, (self.centers[1] - self.centers[0]).as_vec3(), duration as f32)
    }

    /// Adds ODE's `overlaps`, and those corners of core's `region` that it has not found.
    pub fn add_points(
        &self,
        region: &Region,
        overlaps: impl Iterator<Item = Overlap>,
        mixed: MixedSurface,
        points: &mut Vec<Point>,
    ) {
        let advance = self.translation * f64::from(region.fraction);
        let point = |on_first: DVec3, normal, separation: f64| Point {
            // A contact of ODE has one position for both bodies. It is put where it is true for
            // the one that will give way.
            position: on_first - advance * self.second_weight,
            normal,
            separation,
            to_rest: separation + REST_DEPTH * self.scale(),
            arrived: separation < ARRIVAL_DISTANCE * self.scale(),
            velocity: self.twists[1].at(on_first - advance - self.centers[1])
                - self.twists[0].at(on_first - self.centers[0]),
            mixed,
            spring: None,
        };
        let start = points.len();
        points.extend(overlaps.map(|found| point(found.position, found.normal, -found.depth)));
        let found = start..points.len();

        // ODE knows nothing of corners that are still coming down, and gives a lying capsule a
        // single point, on which it rocks for ever.
        let normal = region.manifold.normal.as_dvec3().normalize_or_zero();
        if points[found.clone()].iter().any(|point| point.normal.dot(normal) <= SAME_NORMAL) {
            return;
        }
        for corner in &region.manifold.points {
            let position = self.origin + corner.position.as_dvec3();
            let is_same = |point: &Point| {
                (point.position - position).reject_from_normalized(normal).length()
                    < SAME_POINT * self.thickness
            };
            if !points[found.clone()].iter().any(is_same) {
                let separation = f64::from(corner.separation) - advance.dot(normal);
                points.push(point(position, normal, separation));
            }
        }
    }

    /// Whether the second shape, moved on, slips past the first with next to no overlap. Held as a
    /// contact, this would deflect a near miss, and stop a body that slides over a row of crates.
    pub fn only_grazes(
        &self,
        first: &Placed<'_>,
        mut second: Placed<'_>,
        region: &Region,
        duration: f64,
    ) -> bool {
        let (met, heading) = (&region.manifold, self.twists[1].linear - self.twists[0].linear);
        // Triangles have no inside to get deep into.
        if -heading.dot(met.normal.as_dvec3()) <= NOISE_SPEED
            || [first, &second].iter().any(|side| side.shape.geometry().surface().is_some())
        {
            return false;
        }
        let ahead = (2.0 * heading.length() * duration).max(GRAZE_PROBE).min(self.thickness);
        let probe =
            (self.translation * f64::from(region.fraction) + heading.normalize() * ahead).as_vec3();
        second.pose.position += probe;
        let later = collide(first, &second, 0.0);
        f64::from(met.separation.min(later.separation)) > -GRAZE_DEPTH * self.scale()
            && -probe.dot(later.normal) < -0.5 * probe.dot(met.normal)
    }
}
