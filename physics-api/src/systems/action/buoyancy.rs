//! Floating in water.

use glam::{DVec3, Vec3};
use physics_core::limits::{MAX_DENSITY, MAX_SPEED, MAX_WORLD_DISTANCE};
use physics_core::{Aabb, Error, Pose, Wrench};

use super::Subject;
use super::submerged::submerged;
use crate::check;

/// Waves are sampled on a grid of this many points each way.
const WAVE_SAMPLES: u8 = 6;
/// The steepest surface, as a rise over a run.
const MAX_SLOPE: f32 = 10.0;

/// The most `(ω · dt)²` of bobbing at which explicit buoyancy is stable without added damping.
const STEADY_BOBBING: f32 = 0.25;

/// Archimedes' force on the part of a body's solid colliders that is under water, and the water's
/// drag on it. The surface is level with the world's gravity, unless it has [waves](Self::waves).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct Buoyancy {
    /// The height of the surface, against gravity, in m.
    pub level: f32,
    /// The water's density, in kg/m³. The default is 1000.
    pub density: f32,
    /// Its drag is this times the mass that is displaced times the speed, in 1/s. The default is 2.
    pub drag: f32,
    /// The water's velocity, in m/s.
    pub current: Vec3,
    /// The box that holds the water, as for a pool. The default is none.
    pub bounds: Option<Aabb>,
    /// How much the surface rises for each metre along each world axis. The default is zero.
    pub slope: Vec3,
    /// A point over or under which a sloping surface is at `level`.
    pub origin: Vec3,
    /// The factor on `drag` along each of the body's axes. The default is 1 on each. A boat that
    /// points along Z has a keel with (10, 1, 0.1).
    pub drag_by_axis: Vec3,
}

impl Buoyancy {
    /// In still, fresh water up to `level`.
    pub fn new(level: f32) -> Self {
        Self {
            level,
            density: 1000.0,
            drag: 2.0,
            current: Vec3::ZERO,
            bounds: None,
            slope: Vec3::ZERO,
            origin: Vec3::ZERO,
            drag_by_axis: Vec3::ONE,
        }
    }

    /// Fits the surface to the game's waves over `area`, which is the bounds of the body. `height`
    /// gives their Y for an X and a Z. Set the action again before each step.
    ///
    /// The fit is a plane, so a hull rides over the waves that are shorter than itself.
    pub fn waves(self, area: Aabb, mut height: impl FnMut(f32, f32) -> f32) -> Self {
        let (origin, half_size, count) = (area.center(), area.half_size(), f32::from(WAVE_SAMPLES));
        let lines = || (0..WAVE_SAMPLES).map(|line| (2.0 * f32::from(line) + 1.0) / count - 1.0);
        let spots = || lines().flat_map(|x| lines().map(move |z| Vec3::new(x, 0.0, z) * half_size));
        let heights = Vec::from_iter(spots().map(|it| height(origin.x + it.x, origin.z + it.z)));
        let level = heights.iter().sum::<f32>() / (count * count);
        let moment: Vec3 = spots().zip(heights).map(|(spot, height)| spot * (height - level)).sum();
        let spread: Vec3 = spots().map(|spot| spot * spot).sum();
        Self { level, origin, slope: moment / spread.max(Vec3::splat(f32::MIN_POSITIVE)), ..self }
    }

    crate::types::builders! {
        /// Sets the water's density.
        density: f32,
        /// Sets its drag.
        drag: f32,
        /// Sets its velocity.
        current: Vec3,
        /// Keeps the water within a box.
        bounds: Aabb,
        /// Sets its drag along each of the body's axes.
        drag_by_axis: Vec3,
    }

    /// The same water, moved by `offset` in a world with this `gravity`.
    pub(crate) fn moved(self, offset: DVec3, gravity: Vec3) -> Self {
        let up = -gravity.normalize_or(Vec3::NEG_Y).as_dvec3();
        // It places only a sloping surface, and on a level one could be left past the limits.
        let origin =
            self.origin.as_dvec3() + if self.slope == Vec3::ZERO { DVec3::ZERO } else { offset };
        Self {
            level: (f64::from(self.level) + offset.dot(up)) as f32,
            origin: origin.as_vec3(),
            bounds: self.bounds.map(|bounds| bounds.at(offset)),
            ..self
        }
    }

    /// How far `point` is under the surface, whatever the bounds.
    pub(crate) fn depth_at(&self, point: Vec3, up: Vec3) -> f32 {
        self.level + self.slope.reject_from_normalized(up).dot(point - self.origin) - point.dot(up)
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        check::range("level", self.level, -MAX_WORLD_DISTANCE, MAX_WORLD_DISTANCE)?;
        check::range("density", self.density, 0.0, MAX_DENSITY)?;
        check::coefficient("drag", self.drag)?;
        self.bounds.map(check::bounds).transpose()?;
        check::vector("slope", self.slope, MAX_SLOPE)?;
        check::point("origin", self.origin)?;
        check::components("drag_by_axis", self.drag_by_axis, 0.0, 1e4)?;
        check::vector("current", self.current, MAX_SPEED).map(|_| self)
    }

    pub(super) fn load(&self, subject: &Subject<'_>) -> Wrench {
        let Subject { store, body, pose } = *subject;
        let up = -store.gravity.normalize_or(Vec3::NEG_Y);
        let (normal, stretch) = (up - self.slope.reject_from_normalized(up)).normalize_and_length();
        let level = self.depth_at(Vec3::ZERO, up) / stretch;
        let (mass, dt) = (body.spec.mass.mass, store.dt);
        // The `ω²` at which it bobs, for each m² at the waterline.
        let bobbing = self.density * store.gravity.length() / mass;
        let (mut volume, mut moment, mut waterline) = (0.0, Vec3::ZERO, 0.0);
        for solid in store.collider_defs(body).filter(|collider| !collider.sensor) {
            let pose = pose * solid.pose();
            let (share, shift) = self.share_inside(&solid.shape.bounds(&pose), up);
            if share == 0.0 {
                continue;
            }
            let part = submerged(solid.shape.geometry(), &pose, normal, level);
            volume += part.volume * share;
            let size = 2.0 * solid.shape.bounds(&Pose::IDENTITY).half_size();
            let widest = size.element_product() / size.min_element();
            if widest * bobbing * dt > STEADY_BOBBING / dt {
                // The area at the waterline, with room for tilting, which the area's rim resists most.
                let dip = (body.spec.fastest_speed(&body.state.velocity)
                    + store.gravity.length() * dt)
                    * dt;
                let deeper = submerged(solid.shape.geometry(), &pose, normal, level + dip).volume;
                waterline += share * widest.min(4.0 * (deeper - part.volume) / dip);
            }
            let arm = pose.position + shift - subject.center();
            moment += (pose.transform_vector(part.moment) + arm * part.volume) * share;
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
        let [flow, rising] = [flow, up].map(|it| pose.inverse_transform_vector(it));
        let drag = implicit_drag(flow, self.drag_by_axis * rate, (rising, damped_rate - rate), dt);
        let drag = pose.transform_vector(drag) * mass;
        let spin = pose.inverse_transform_vector(body.state.velocity.angular);
        let righting = (moment / volume).cross(lift);
        let momentum = pose.transform_vector(body.spec.mass.inertia() * spin) + righting * dt;
        let angular_drag =
            momentum * damping - momentum.project_onto_normalized(up) * (damping - slowing);
        Wrench::new(lift + drag, righting - angular_drag)
    }

    /// The share of a shape's wet part that is within the water's bounds, and how far that moves its
    /// middle. Both are judged by the shape's own `bounds`.
    fn share_inside(&self, bounds: &Aabb, up: Vec3) -> (f32, Vec3) {
        let Some(water) = self.bounds else { return (1.0, Vec3::ZERO) };
        let dry = (bounds.half_size().dot(up.abs()) - self.depth_at(bounds.center(), up)).max(0.0);
        let wet =
            Aabb::new(bounds.min - up.min(Vec3::ZERO) * dry, bounds.max - up.max(Vec3::ZERO) * dry);
        let inside = Aabb::new(wet.min.max(water.min), wet.max.min(water.max));
        if !inside.min.cmplt(inside.max).all() {
            return (0.0, Vec3::ZERO);
        }
        ((inside.half_size() / wet.half_size()).element_product(), inside.center() - wet.center())
    }
}

/// The acceleration `(I + R dt)⁻¹ R flow`, where `R` has `rates` along the axes and an `extra` one
/// along a direction. The Sherman-Morrison formula inverts that.
fn implicit_drag(flow: Vec3, rates: Vec3, (direction, extra): (Vec3, f32), dt: f32) -> Vec3 {
    let kept = (1.0 + rates * dt).recip();
    let way = kept * direction;
    rates * kept * flow + way * (extra * way.dot(flow) / (1.0 + extra * dt * way.dot(direction)))
}
