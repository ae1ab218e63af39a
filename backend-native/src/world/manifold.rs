//! A contact manifold in the solver's form, with its warm start and its results.
//!
//! The points share a normal `n` and lie around one centre. With tangents `t` and `b = n × t`, a
//! normal impulse at offset `o` from the centre has the moment `o × n`, which lies in the tangent
//! plane. Its two coordinates there are the point's *lever*.

use glam::{DVec3, Vec3};
use physics_core::collide::{MAX_POINTS, Manifold};
use physics_core::fallback::{soft_contact::SoftContact, warm_start::nearest_point};
use physics_core::{ContactPoint, MixedSurface, math};

use crate::simd::Float4;
use crate::tuning::{FRICTION_FALLOFF, WARM_START_COSINE};

/// The separation of an unused point: far enough never to close, near enough to stay finite.
pub const ABSENT: f32 = 1e12;

/// In world axes. SIMD loads take four floats, so most vectors carry a scalar in the fourth.
#[derive(Clone, Copy, Default)]
#[repr(C)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactManifold {
    pub center: DVec3,
    pub point_count: u16,
    /// Whether it has a conveyor, rolling resistance, axial friction, a spring or dominance. If not,
    /// the solver skips the last three fields.
    pub has_extras: bool,
    /// Whether the first body is dynamic, and yet must not be pushed.
    pub is_dominated: bool,
    /// Whether its friction holds only for the slip that it had when it was made.
    pub has_static_friction: bool,
    /// Whether a body may be [rocking](physics_core::fallback::rocking) on it.
    pub may_rock: bool,
    /// Whether it is on a floor of several pieces, each of which reports a part of it.
    pub is_shared: bool,
    /// The second body's translation in the last step, which `center` does not include yet.
    pub center_lag: Float4,
    /// With the coefficient of friction.
    pub normal: Float4,
    /// With the coefficient of restitution.
    pub tangent: Float4,
    /// From each centre of mass to the centre. The first comes with the manifold's mean radius, and
    /// the second with the preload of its springs.
    pub arms: [Float4; 2],
    /// From the end of the first arm to that of the second, with how far its springs have crept.
    pub span: Float4,
    /// Each point's lever, along `t` and `b`.
    pub levers: [Float4; 2],
    /// The solver keeps each point's separation up to date for as long as the manifold is reused.
    pub separations: Float4,
    /// The warm start: each point's normal force in the last substep.
    pub normal_forces: Float4,
    /// The same for friction: along `t` and `b`, and the torque about `n` over the radius.
    pub friction_force: Float4,
    /// Each point's normal force, averaged over the step.
    pub mean_normal_forces: Float4,
    /// The friction along `t` and `b`, averaged over the step.
    pub mean_friction: Float4,
    /// Each point's speed of approach at its impact.
    pub approach_speeds: Float4,
    /// The conveyor's velocity along `t` and `b`, the arm of the rolling resistance, and the
    /// friction along `t`, which is negative unless it is axial.
    pub surface: Float4,
    /// The stiffness and damping of a soft contact, the depth of its stop, and the work done on it.
    /// `separations` are from that stop.
    pub spring: Float4,
    /// The torque of the rolling resistance in the last substep.
    pub rolling_torque: Float4,
}

/// The moment of the step at which a speculative manifold was taken.
pub struct TimeOfImpact {
    /// The point of the world that the manifold and `centers` are seen from.
    pub origin: DVec3,
    /// The centres of mass at that time.
    pub centers: [Vec3; 2],
    /// How far the second body moves relative to the first until then.
    pub translation: Vec3,
    /// How far the first body moves until then, and the manifold with it.
    pub first_translation: Vec3,
}

impl ContactManifold {
    /// `found` must have at least one point.
    #[inline]
    pub fn new(found: &Manifold, impact: &TimeOfImpact, surface: &MixedSurface) -> Self {
        let MixedSurface { friction, restitution, rolling_arm, belt_velocity: belt, .. } = *surface;
        let normal = found.normal;
        let axial = surface.axial_friction_on(normal);
        let tangent = axial.map_or_else(|| math::perpendicular(normal), |it| it.axis);
        let along = axial.map_or(-1.0, |it| it.friction);
        let bitangent = normal.cross(tangent);
        let (center, separation, radius) = weighted_center(found);
        let to_surface = normal * (0.5 * separation);
        let mut manifold = Self {
            center: impact.origin + (center + impact.first_translation).as_dvec3(),
            point_count: found.points.len() as u16,
            has_extras: rolling_arm > 0.0 || belt != Vec3::ZERO || axial.is_some(),
            has_static_friction: surface.static_friction.is_some(),
            normal: Float4::new(normal, friction),
            tangent: Float4::new(tangent, restitution),
            arms: [
                Float4::new(center - impact.centers[0] - to_surface, radius),
                Float4::new(center - impact.centers[1] + to_surface, 0.0),
            ],
            span: (to_surface * 2.0 - impact.translation).into(),
            separations: Float4([ABSENT; MAX_POINTS]),
            surface: Float4([belt.dot(tangent), belt.dot(bitangent), rolling_arm, along]),
            ..Self::default()
        };
        for (index, point) in found.points.iter().enumerate() {
            // (o × n)·t = o·b, and (o × n)·b = −o·t
            manifold.levers[0].0[index] = (point.position - center).dot(bitangent);
            manifold.levers[1].0[index] = -(point.position - center).dot(tangent);
            manifold.separations.0[index] = point.separation - impact.translation.dot(normal);
        }
        manifold
    }

    /// Makes it a `spring` with a stop at `max_depth`.
    pub fn soften(&mut self, spring: SoftContact, max_depth: f32) {
        self.has_extras = true;
        self.spring = Float4([spring.stiffness, spring.damping, max_depth, 0.0]);
        self.separations.0[..self.point_count as usize].iter_mut().for_each(|it| *it += max_depth);
    }

    #[inline]
    pub fn is_soft(&self) -> bool {
        self.spring.0[2] > 0.0
    }

    /// Multiplies the stiffness and the damping of its spring by `factor`.
    pub fn scale_spring(&mut self, factor: f32) {
        self.spring.0[..2].iter_mut().for_each(|it| *it *= factor);
    }

    /// Gives its warm start to the one of the `new` manifolds whose normal is nearest to its own.
    #[inline]
    pub fn warm_start_best_match(&self, new: &mut [Self]) {
        let alignment = |it: &Self| it.normal.xyz().dot(self.normal.xyz());
        let best = new.iter_mut().max_by(|one, other| alignment(one).total_cmp(&alignment(other)));
        best.into_iter().for_each(|best| best.warm_start_from(self));
    }

    /// Takes the warm start of the `old` manifold. Each normal force goes to the nearest new point,
    /// so none is lost when the points change.
    #[inline]
    pub fn warm_start_from(&mut self, old: &Self) {
        if old.point_count == 0 || old.normal.xyz().dot(self.normal.xyz()) < WARM_START_COSINE {
            return;
        }
        let ([tangent, bitangent], [old_tangent, old_bitangent]) =
            (self.tangents(), old.tangents());
        let friction =
            old_tangent * old.friction_force.0[0] + old_bitangent * old.friction_force.0[1];
        let twist = if self.point_count > 1 { old.friction_force.0[2] } else { 0.0 };
        let friction = Vec3::new(friction.dot(tangent), friction.dot(bitangent), twist);
        self.friction_force = (self.friction_force.xyz() + friction).into();
        self.arms[1].0[3] = self.arms[1].0[3].max(old.arms[1].0[3]);
        self.span.0[3] = self.span.0[3].max(old.span.0[3]);
        if self.is_soft() {
            self.spring.0[3] += old.spring.0[3];
        }
        if self.surface.0[2] > 0.0 {
            self.rolling_torque = (self.rolling_torque.xyz() + old.rolling_torque.xyz()).into();
        }
        if self.point_count == 1 {
            self.normal_forces.0[0] += old.normal_forces.0.iter().sum::<f32>();
            return;
        }
        // Points are matched on the second body, which is the smaller and so carries them along.
        for from in (0..old.point_count as usize).filter(|&from| old.normal_forces.0[from] > 0.0) {
            let offset = old.arms[1].xyz() + old.offset(from) - self.arms[1].xyz();
            let lever = [offset.dot(bitangent), -offset.dot(tangent)];
            let distance = |&to: &usize| {
                (self.levers[0].0[to] - lever[0]).abs() + (self.levers[1].0[to] - lever[1]).abs()
            };
            if let Some((_, to)) = nearest_point(0..self.point_count as usize, distance) {
                self.normal_forces.0[to] += old.normal_forces.0[from];
            }
        }
    }

    /// A copy whose warm start is just that of some `points`, which have a bit each.
    pub fn part(&self, points: u8) -> Self {
        let forces = self.normal_forces.0;
        let own = [0, 1, 2, 3].map(|point| forces[point] * f32::from(points >> point & 1));
        let (own_total, total) = (own.iter().sum::<f32>(), forces.iter().sum::<f32>());
        let fraction = if total > 0.0 { own_total / total } else { 0.0 };
        let mut part = *self;
        part.normal_forces = Float4(own);
        part.friction_force = (self.friction_force.xyz() * fraction).into();
        part.rolling_torque = (self.rolling_torque.xyz() * fraction).into();
        part.spring.0[3] *= fraction;
        part
    }

    /// That of its deepest point.
    pub fn least_separation(&self) -> f32 {
        self.separations.0.into_iter().fold(ABSENT, f32::min) - self.spring.0[2]
    }

    /// The points as seen from `origin`. Friction is divided in proportion to the normal forces.
    pub fn points(&self, origin: DVec3) -> impl Iterator<Item = ContactPoint> {
        let [tangent, bitangent] = self.tangents();
        let total: f32 = self.mean_normal_forces.0.iter().sum();
        let friction = tangent * self.mean_friction.0[0] + bitangent * self.mean_friction.0[1];
        let per_normal =
            self.normal.xyz() + if total > 0.0 { friction / total } else { Vec3::ZERO };
        (0..self.point_count as usize).map(move |index| {
            let position = (self.center - origin).as_vec3() + self.offset(index);
            let separation = self.separations.0[index] - self.spring.0[2];
            let mut point = ContactPoint::new(position, self.normal.xyz(), separation);
            point.force = per_normal * self.mean_normal_forces.0[index];
            point.approach_speed = self.approach_speeds.0[index];
            point
        })
    }

    #[inline]
    fn tangents(&self) -> [Vec3; 2] {
        [self.tangent.xyz(), self.normal.xyz().cross(self.tangent.xyz())]
    }

    #[inline]
    fn offset(&self, index: usize) -> Vec3 {
        let [tangent, bitangent] = self.tangents();
        bitangent * self.levers[0].0[index] - tangent * self.levers[1].0[index]
    }
}

/// The centre of the points that are likely to bear the load, their mean separation, and the
/// mean distance of all points from that centre.
#[inline]
fn weighted_center(found: &Manifold) -> (Vec3, f32, f32) {
    let (points, first) = (&found.points, found.points[0]);
    if points.len() == 1 {
        return (first.position, first.separation, 0.0);
    }
    let min = points.iter().map(|point| point.separation).fold(f32::MAX, f32::min);
    let weight = |separation: f32| (1.0 - (separation - min) / FRICTION_FALLOFF).max(0.0);
    let weighted = || points.iter().map(|point| (point, weight(point.separation)));
    let total: f32 = weighted().map(|(_, weight)| weight).sum();
    let offsets = weighted().map(|(point, weight)| (point.position - first.position) * weight);
    let center = first.position + offsets.sum::<Vec3>() / total;
    let separation: f32 = weighted().map(|(point, weight)| point.separation * weight).sum();
    let radius: f32 = points.iter().map(|point| point.position.distance(center)).sum();
    (center, separation / total, radius / points.len() as f32)
}
