//! Floating in water with a level surface.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;
use physics_core::limits::{MAX_DENSITY, MAX_DISTANCE, MAX_SPEED};
use physics_core::{Error, Geometry, Pose, Wrench};

use super::Subject;
use crate::check;

/// Round shapes are measured as solids with this many sides, widened to the same cross-section.
const SIDES: usize = 24;
/// A capsule's cap is measured in this many rings.
const RINGS: usize = 6;

/// The most `(ω · dt)²` of bobbing at which explicit buoyancy is stable without added damping.
const STEADY_BOBBING: f32 = 0.25;

/// Archimedes' force on the part of a body's solid colliders that is under water, and the water's
/// drag on it. The surface is level with the world's gravity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Buoyancy {
    /// The height of the surface, against gravity, in m.
    pub level: f32,
    /// The water's density, in kg/m³. The default is 1000.
    pub density: f32,
    /// Its drag is this times the mass that is displaced times the speed, in 1/s. The default is 2.
    pub drag: f32,
    /// The water's velocity, in m/s.
    pub current: Vec3,
}

impl Buoyancy {
    /// In still, fresh water up to `level`.
    pub fn new(level: f32) -> Self {
        Self { level, density: 1000.0, drag: 2.0, current: Vec3::ZERO }
    }

    crate::types::builders! {
        /// Sets the water's density.
        density: f32,
        /// Sets its drag.
        drag: f32,
        /// Sets its velocity.
        current: Vec3,
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        check::range("level", self.level, -MAX_DISTANCE, MAX_DISTANCE)?;
        check::range("density", self.density, 0.0, MAX_DENSITY)?;
        check::coefficient("drag", self.drag)?;
        check::vector("current", self.current, MAX_SPEED).map(|_| self)
    }

    pub(super) fn load(&self, subject: &Subject<'_>) -> Wrench {
        let Subject { store, body, pose } = *subject;
        let up = -store.gravity.normalize_or(Vec3::NEG_Y);
        let (mass, dt) = (body.spec.mass.mass, store.dt);
        // The `ω²` at which it bobs, for each m² at the waterline.
        let bobbing = self.density * store.gravity.length() / mass;
        let (mut volume, mut moment, mut waterline) = (0.0, Vec3::ZERO, 0.0);
        for solid in store.collider_defs(body).filter(|collider| !collider.sensor) {
            let pose = pose * solid.pose();
            let part = submerged(solid.shape.geometry(), &pose, up, self.level);
            volume += part.volume;
            let size = 2.0 * solid.shape.bounds(&Pose::IDENTITY).half_size();
            let widest = size.element_product() / size.min_element();
            if widest * bobbing * dt > STEADY_BOBBING / dt {
                // The area at the waterline, with room for tilting, which the area's rim resists most.
                let dip = (body.spec.fastest_speed(&body.state.velocity)
                    + store.gravity.length() * dt)
                    * dt;
                let deeper = submerged(solid.shape.geometry(), &pose, up, self.level + dip).volume;
                waterline += widest.min(4.0 * (deeper - part.volume) / dip);
            }
            moment += pose.transform_vector(part.moment)
                + (pose.position - subject.center()) * part.volume;
        }
        if volume <= 0.0 {
            return Wrench::ZERO;
        }
        let displaced = volume * self.density;
        let lift = -store.gravity * displaced;
        // Drag is integrated implicitly, which keeps a light float from leaping.
        let rate = self.drag * displaced / mass;
        // One that would bob faster than the steps can follow gets the damping that this takes.
        let damped_rate = rate + (bobbing * waterline * dt - STEADY_BOBBING / dt).max(0.0);
        let gain = lift / mass + store.gravity * body.spec.gravity_scale;
        let [slowing, damping] = [rate, damped_rate].map(|rate| rate / (1.0 + rate * dt));
        let flow = self.current - body.state.velocity.linear - gain * dt;
        let drag = (flow * slowing + flow.project_onto_normalized(up) * (damping - slowing)) * mass;
        let spin = pose.inverse_transform_vector(body.state.velocity.angular);
        let righting = (moment / volume).cross(lift);
        let momentum = pose.transform_vector(body.spec.mass.inertia() * spin) + righting * dt;
        let angular_drag =
            momentum * damping - momentum.project_onto_normalized(up) * (damping - slowing);
        Wrench::new(lift + drag, righting - angular_drag)
    }
}

/// A volume, and its first moment: the volume times its centroid.
#[derive(Default)]
struct Volume {
    volume: f32,
    moment: Vec3,
}

/// The part of a shape that is under water, in its own axes.
#[warn(clippy::wildcard_enum_match_arm)]
fn submerged(geometry: &Geometry, pose: &Pose, up: Vec3, level: f32) -> Volume {
    let reach = geometry.reach_from(Vec3::ZERO);
    let (up, depth) =
        (pose.inverse_transform_vector(up), (level - pose.position.dot(up)).min(reach));
    let mut part = Volume::default();
    let mut face = |corners: [Vec3; 3]| part.add_below(corners, up, depth);
    match *geometry {
        _ if depth <= -reach => {}
        Geometry::Sphere { radius, .. } => {
            let (height, rim) = (depth + radius, radius * radius - depth * depth);
            let volume = PI * height * height * (radius - height / 3.0);
            return Volume { volume, moment: up * (-0.25 * PI * rim * rim) };
        }
        Geometry::Cuboid { half_size, .. } => {
            let ring = |y| [(0.0, y), (2_f32.sqrt(), y)];
            let [bottom, [axis, rim]] = [ring(-1.0), ring(1.0)];
            lathe(&[bottom[0], bottom[1], rim, axis], 4, |it| face(it.map(|at| at * half_size)));
        }
        Geometry::Cylinder { radius, half_length: y, .. } => {
            let radius = widened(radius);
            lathe(&[(0.0, -y), (radius, -y), (radius, y), (0.0, y)], SIDES, face);
        }
        Geometry::Capsule { radius, half_length, .. } => {
            let ring = |ring: usize| {
                let (steps, end) = if ring > RINGS { (ring - 1, 1.0) } else { (ring, -1.0) };
                let (sine, cosine) = libm::sincosf(steps as f32 * FRAC_PI_2 / RINGS as f32);
                (widened(radius) * sine, half_length * end - radius * cosine)
            };
            lathe(&std::array::from_fn::<_, { 2 * RINGS + 2 }, _>(ring), SIDES, face);
        }
        Geometry::Hull(ref hull) => {
            hull.triangles().for_each(|it| face(it.map(|corner| hull.vertices()[corner as usize])));
        }
        Geometry::Mesh(_) | Geometry::Heightfield(_) | Geometry::Plane => {}
        _ => {}
    }
    part
}

fn widened(radius: f32) -> f32 {
    let angle = TAU / SIDES as f32;
    radius * (angle / libm::sinf(angle)).sqrt()
}

/// The triangles of a solid about Y, from a `profile` of radii and heights that runs upwards.
fn lathe(profile: &[(f32, f32)], sides: usize, mut face: impl FnMut([Vec3; 3])) {
    let heading = |side: usize| libm::sincosf((side as f32 + 0.5) * TAU / sides as f32);
    for side in 0..sides {
        let edges = [heading(side), heading(side + 1)];
        for band in profile.windows(2) {
            let [[a, b], [d, c]] = [band[0], band[1]]
                .map(|(radius, y)| edges.map(|(x, z)| Vec3::new(x * radius, y, z * radius)));
            face([a, b, c]);
            face([a, c, d]);
        }
    }
}

impl Volume {
    /// Adds the cone from a point of the surface to what is under water of a triangle. The cones
    /// over the cut itself are flat, so the cut need not be found.
    fn add_below(&mut self, corners: [Vec3; 3], up: Vec3, depth: f32) {
        let apex = up * depth;
        let corners = corners.map(|corner| corner - apex);
        let mut clipped = smallvec::SmallVec::<[Vec3; 4]>::new();
        for (from, to) in [0, 1, 2].map(|edge| (corners[edge], corners[(edge + 1) % 3])) {
            let (start, end) = (from.dot(up), to.dot(up));
            if start < 0.0 {
                clipped.push(from);
            }
            if (start < 0.0) != (end < 0.0) {
                clipped.push(from + (to - from) * (start / (start - end)));
            }
        }
        for edge in clipped.get(1..).unwrap_or_default().windows(2) {
            let volume = clipped[0].dot(edge[0].cross(edge[1])) / 6.0;
            self.volume += volume;
            self.moment += (apex + (clipped[0] + edge[0] + edge[1]) / 4.0) * volume;
        }
    }
}
