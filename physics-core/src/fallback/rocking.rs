//! The contacts on which a body rocks: a roly-poly toy on a floor, a plank on a log, a hook on a peg.
//!
//! As such a body turns, its point of contact moves against its centre of mass, and that rights it. A
//! solver keeps the point where the step began, so the torque lags, and each swing is wider than the
//! last. So the point is moved to where it is, on average, as the substeps begin.
//!
//! A point on the `arm` from the centre of mass turns with the body, and rolls on over a surface of
//! radius `R`. With the normal `n` towards the body:
//!
//! ```text
//! d arm / dt = ω × arm + R ω × n
//! ```
//!
//! That rights the body if its centre of mass is less than `R` above the point. Any higher, the lag only
//! slows its fall.

use glam::Vec3;

use super::precession::contact_turn;
use super::substeps::STANDARD_GRAVITY;
use crate::collide::Placed;
use crate::collision::convex::shape::ConvexShape;
use crate::{Geometry, math};

/// An axis that is nearer to the centre of mass than this fraction of its radius misses it only by rounding.
const CENTERED: f32 = 1e-3;
/// The most that a point is taken round, in radians. Beyond that no one point stands for the step.
const MAX_TURN: f32 = 1.0;
/// A normal is across an axis, or along a face's own, if the sine between them is below this.
const SQUARE: f32 = 0.02;
/// A centre of mass above this fraction of `R` is too nearly balanced to rock, as on a rod of its own radius.
const BALANCED: f32 = 0.95;

/// One collider of a contact.
#[derive(Clone, Copy, Debug)]
pub struct Side<'a> {
    /// Its shape and pose.
    pub placed: Placed<'a>,
    /// Its body's centre of mass, if that is dynamic.
    pub center: Option<Vec3>,
    /// Its body's angular velocity.
    pub spin: Vec3,
}

/// A contact on which at least one of the two bodies may rock. Its points soon go stale.
#[derive(Clone, Copy, Debug)]
pub struct Rocking<'a> {
    sides: &'a [Side<'a>; 2],
    point: Vec3,
    normal: Vec3,
    /// For each side, its [axis offset](Side::axis_offset), and whether its pivot [rights](Self::is_righted) it.
    offsets: [Option<Vec3>; 2],
    righted: [bool; 2],
}

impl<'a> Rocking<'a> {
    /// The `normal` is from the first side to the second.
    #[inline]
    pub fn find(sides: &'a [Side<'a>; 2], point: Vec3, normal: Vec3) -> Option<Self> {
        let mut contact = Self { sides, point, normal, offsets: [None; 2], righted: [false; 2] };
        contact.offsets = [sides[0].axis_offset(), sides[1].axis_offset()];
        contact.righted = [contact.is_righted(0), contact.is_righted(1)];
        let rocks = contact.has_shift()
            || (0..2).any(|own| contact.may_be_in_hollow(own) || contact.is_on_rim(own));
        rocks.then_some(contact)
    }

    /// Whether its points need moving. If not, it is in a hollow, where the normal alone changes, or on a rim,
    /// whose [precession](super::precession) moves them.
    #[inline]
    pub fn has_shift(&self) -> bool {
        self.offsets != [None; 2] || self.righted != [false; 2]
    }

    /// How far to move its points, for a step of `dt` in substeps of length `substep`.
    #[inline]
    pub fn shift(&self, dt: f32, substep: f32) -> Vec3 {
        if !self.has_shift() {
            return Vec3::ZERO;
        }
        // Each body would have another shift, as when a ball rolls along a plank. The torque does work
        // on the one that turns.
        let weight = |side: &Side<'_>| {
            side.center.map_or(0.0, |_| side.spin.cross(self.normal).length_squared())
        };
        let weights = [weight(&self.sides[0]), weight(&self.sides[1])];
        let [one, other] =
            [0, 1].map(|own| self.shift_for(own, 0.5 * (dt - substep)) * weights[own]);
        (one + other) / (weights[0] + weights[1]).max(f32::MIN_POSITIVE)
    }

    /// How far the arm of the `own` side moves in `time`. Of two that could be right, the one that leaves
    /// less energy is safe.
    fn shift_for(&self, own: usize, time: f32) -> Vec3 {
        let (Side { spin, .. }, other, up) = self.seen_by(own);
        let power = |shift: Vec3| shift.dot(up.cross(*spin - other.spin));
        let rolled = self.under_axis(own, time).unwrap_or_default();
        let pivoted = self.righted[own].then(|| self.pivot(own, time));
        pivoted.filter(|&shift| power(shift) < power(rolled)).unwrap_or(rolled)
    }

    /// The `own` side, the other, and the normal towards the own.
    #[inline]
    fn seen_by(&self, own: usize) -> (&Side<'a>, &Side<'a>, Vec3) {
        (&self.sides[own], &self.sides[1 - own], self.normal * [-1.0, 1.0][own])
    }

    /// Whether the centre of mass of the `own` side is below the centre on which that rolls.
    #[inline]
    fn is_righted(&self, own: usize) -> bool {
        let (own, other, up) = self.seen_by(own);
        let Some(height) = own.center.map(|center| (center - self.point).dot(up)) else {
            return false;
        };
        height < 0.0
            || other.curve(up).is_some_and(|it| height < BALANCED * it.radius)
                && own.is_straight(-up)
    }

    /// Whether the `own` side rolls on a mesh or a heightfield. Its normal then follows its travel.
    #[inline]
    fn may_be_in_hollow(&self, own: usize) -> bool {
        let (own, other, up) = self.seen_by(own);
        other.placed.shape.geometry().surface().is_some() && own.curve(-up).is_some()
    }

    /// Whether the `own` side leans on its rim, round which its point then runs at the least tilt.
    #[inline]
    fn is_on_rim(&self, own: usize) -> bool {
        let (own, _, up) = self.seen_by(own);
        let has_rim = matches!(
            own.placed.shape.geometry(),
            Geometry::Cylinder { .. } | Geometry::Cone { .. }
        );
        has_rim && own.center.is_some() && own.curve(-up).is_some() && own.rod_axis(up).is_none()
    }

    /// The point of a round collider stays under its axis, whether it slips or not. Any
    /// [precession](super::precession) is left out.
    fn under_axis(&self, own: usize, time: f32) -> Option<Vec3> {
        let (Side { placed, spin, .. }, offset) = (&self.sides[own], self.offsets[own]?);
        let precession = contact_turn(placed, *spin, self.normal, time).unwrap_or_default();
        let shift = swing(offset, *spin * time - precession);
        Some(shift.reject_from_normalized(self.normal))
    }

    /// The point of a side that does not slip.
    fn pivot(&self, own: usize, time: f32) -> Vec3 {
        let (own, other, up) = self.seen_by(own);
        let mut way = Vec3::ZERO;
        if let Some(curve) = other.curve(up).filter(|_| own.is_straight(-up)) {
            let turn = ((own.spin - other.spin) * time).clamp_length_max(MAX_TURN);
            // On a planet, the point would leap so far that the body's weight turned it back within the step.
            let gyration = 0.5 * own.placed.shape.geometry().reach_from(Vec3::ZERO);
            let most = gyration * gyration / (STANDARD_GRAVITY * 4.0 * time * time);
            way = turn.cross(up) * curve.radius.min(most);
            way = curve.axis.map_or(way, |axis| way.reject_from_normalized(axis));
            way = own.rod_axis(up).map_or(way, |axis| way.project_onto_normalized(axis));
        }
        way + swing(self.point - own.center.unwrap_or(self.point), own.spin * time)
    }
}

/// How a surface curves at a point.
#[derive(Clone, Copy)]
struct Curve {
    radius: f32,
    /// The direction in which a face that rolls on it does not move the point. A ball has none.
    axis: Option<Vec3>,
}

impl Side<'_> {
    /// From the centre of mass to the nearest point on the collider's axis, if it is round and off centre.
    /// A ball's axis is a point.
    #[inline]
    #[warn(clippy::wildcard_enum_match_arm)]
    fn axis_offset(&self) -> Option<Vec3> {
        let to_middle = self.placed.pose.position - self.center?;
        if to_middle == Vec3::ZERO {
            return None;
        }
        let geometry = self.placed.shape.geometry();
        let half_length = match *geometry {
            Geometry::Sphere { .. } => 0.0,
            Geometry::Capsule { half_length, .. }
            | Geometry::Cylinder { half_length, .. }
            | Geometry::Cone { half_length, .. }
            | Geometry::TaperedCapsule { half_length, .. } => half_length,
            Geometry::Cuboid { .. } | Geometry::Hull(_) => return None,
            Geometry::Plane | Geometry::Mesh(_) | Geometry::Heightfield(_) => return None,
        };
        let axis = self.placed.pose.transform_vector(Vec3::Y);
        let offset = to_middle - axis * to_middle.dot(axis).clamp(-half_length, half_length);
        (offset.length() > CENTERED * geometry.rolling_radius()).then_some(offset)
    }

    /// The axis of a capsule or a cylinder that is touched on its side.
    fn rod_axis(&self, normal: Vec3) -> Option<Vec3> {
        let geometry = self.placed.shape.geometry();
        let is_rod = matches!(geometry, Geometry::Capsule { .. } | Geometry::Cylinder { .. });
        let axis = is_rod.then(|| self.placed.pose.transform_vector(Vec3::Y))?;
        (axis.dot(normal).abs() < SQUARE).then_some(axis)
    }

    /// How it curves where it has this outward `normal`, unless it is flat or sharp there.
    #[inline]
    fn curve(&self, normal: Vec3) -> Option<Curve> {
        let axis = || self.placed.pose.transform_vector(Vec3::Y);
        let rim = match *self.placed.shape.geometry() {
            Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => {
                return Some(Curve { radius, axis: self.rod_axis(normal) });
            }
            Geometry::Cylinder { radius, .. } => radius,
            Geometry::Cone { radii, .. } => radii[usize::from(axis().dot(normal) > 0.0)],
            _ => return None,
        };
        // Seen along a face that leans on it, a rim is an ellipse, and is touched on its flatter side.
        let (axis, sine) = axis().reject_from_normalized(normal).normalize_and_length();
        (sine > SQUARE && rim > 0.0).then(|| Curve { radius: rim / sine, axis: Some(axis) })
    }

    /// Whether it has a face or a straight side there.
    fn is_straight(&self, normal: Vec3) -> bool {
        if matches!(self.placed.shape.geometry(), Geometry::Sphere { .. }) {
            return false;
        }
        let has_face = |shape: ConvexShape<'_>| {
            let local = self.placed.pose.inverse_transform_vector(normal);
            let face = shape.face_normal(local);
            face != Vec3::ZERO && face.cross(local).length() < SQUARE
        };
        self.rod_axis(normal).is_some()
            || ConvexShape::new(self.placed.shape.geometry()).is_some_and(has_face)
    }
}

/// How far a `turn` moves the end of an `arm`.
fn swing(arm: Vec3, turn: Vec3) -> Vec3 {
    math::rotate(math::rotation(turn.clamp_length_max(MAX_TURN)), arm) - arm
}
