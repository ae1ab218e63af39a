//! Joint coordinates: the position along each of a joint's axes, and the direction of each, by a
//! swing-twist decomposition. This is [`physics_core::JointCoordinates`] in SIMD lanes, and has its symbols.

use std::f32::consts::TAU;

use physics_core::JointAxis;

use crate::simd::{Real, Rotation, Simd, Vector};

/// A sine or a length below this gives no direction.
const TINY: f32 = 1e-12;

pub struct JointCoordinates<S: Simd> {
    frames: [Rotation<S>; 2],
    /// From the first frame's origin to the second's.
    offset: Vector<S>,
    /// The axes of the first frame after the swing.
    swung: [Vector<S>; 3],
    pub twist: Real<S>,
    /// `θ`
    swing: Real<S>,
    /// The Y and Z of `n`.
    swing_axis: [Real<S>; 2],
    /// `m`
    across: Vector<S>,
    /// `tan(θ/2)`
    tangent: Real<S>,
    /// `θ / sin θ − 1`
    stretch: Real<S>,
}

/// One axis of the [`JointCoordinates`].
pub struct Coordinate<S: Simd> {
    pub position: Real<S>,
    /// The direction in which motors and friction act.
    pub direction: Vector<S>,
    /// The gradient of the position, along which locks and limits act.
    pub gradient: Vector<S>,
}

impl<S: Simd> JointCoordinates<S> {
    /// Of the twists that differ by whole turns, it takes the one nearest to `twist_near`.
    #[inline(always)]
    pub fn new(frames: [Rotation<S>; 2], offset: Vector<S>, twist_near: Real<S>) -> Self {
        let Rotation { vector: Vector { x, y, z }, scalar: w } = frames[0].inverse() * frames[1];
        let (sine, cosine) = ((y * y + z * z).sqrt(), (x * x + w * w).sqrt());
        let (twist, swing) = (x.atan2(w) * 2.0, sine.atan2(cosine) * 2.0);

        let (zero, one) = (w.constant(0.0), w.constant(1.0));
        let (swings, scale) = ((sine * cosine).above(w.constant(TINY)), one / (sine * cosine));
        let about_y = swings.select((y * w - z * x) * scale, one);
        let about_z = swings.keep((z * w + y * x) * scale);
        let vector = Vector::new(zero, about_y * sine, about_z * sine);
        let swung = (frames[0] * Rotation { vector, scalar: cosine }).axes();
        let cosine = cosine.at_least(physics_core::JointCoordinates::LEAST_COSINE);
        Self {
            frames,
            offset,
            swung,
            twist: twist + ((twist_near - twist) * (1.0 / TAU)).round() * TAU,
            swing,
            swing_axis: [about_y, about_z],
            across: swung[2] * about_y - swung[1] * about_z,
            tangent: sine / cosine,
            stretch: swings.keep(swing / (sine * cosine * 2.0) - one),
        }
    }

    /// Two axes, one of each frame, whose product is zero where there is no swing about `axis`.
    #[inline(always)]
    pub fn crossed_axes(&self, axis: JointAxis) -> [Vector<S>; 2] {
        let [_, y, z] = self.frames[0].axes();
        [if axis == JointAxis::AboutY { z * -1.0 } else { y }, self.frames[1].axes()[0]]
    }

    #[inline(always)]
    pub fn read(&self, axis: JointAxis) -> Coordinate<S> {
        let Self { swung, swing, swing_axis: [about_y, about_z], stretch, offset, .. } = *self;
        let zero = swing.constant(0.0);
        let (position, direction, weight) = match axis {
            JointAxis::AboutX => (self.twist, swung[0] + self.across * self.tangent, zero),
            JointAxis::AboutY => (swing * about_y, swung[1], -about_z * stretch),
            JointAxis::AboutZ => (swing * about_z, swung[2], about_y * stretch),
            JointAxis::Swing => (swing, swung[1] * about_y + swung[2] * about_z, zero),
            JointAxis::X | JointAxis::Y | JointAxis::Z => {
                let direction = self.frames[0].axes()[axis as usize];
                (offset.dot(direction), direction, zero)
            }
            JointAxis::Distance => {
                let length = offset.dot(offset).sqrt();
                let apart = length.above(zero + TINY);
                let along = offset * (zero.constant(1.0) / length);
                (length, Vector::select(apart, along, self.frames[0].axes()[0]), zero)
            }
            _ => unreachable!("a new axis comes with a new ability"),
        };
        Coordinate { position, direction, gradient: direction + self.across * weight }
    }
}
