//! Joints of every kind, and the motion that each allows.

use physics_api::Freedoms;
use physics_api::JointAxis::{AboutX, AboutY, AboutZ, Distance, Swing, X, Y, Z};
use physics_api::prelude::*;

use crate::properties::random::Random;

/// Ball joints and hinges are the commonest. The slider is last, as it alone must have limits.
const KINDS: [JointKind; 9] = [
    JointKind::Ball,
    JointKind::Ball,
    JointKind::Hinge,
    JointKind::Hinge,
    JointKind::Fixed,
    JointKind::Distance,
    JointKind::Wheel,
    JointKind::SixAxis,
    JointKind::Slider,
];
/// The widest limit on a swing angle, in radians. At a swing of half a turn, twist is undefined.
const MAX_SWING: f32 = 1.2;

/// What the joints of one mechanism have in common.
pub struct JointStyle {
    /// The kind of every joint, or `None` for a mixture.
    kind: Option<JointKind>,
    /// The probability that an axis which can move has limits.
    limited: f32,
}

impl JointStyle {
    pub fn generate(random: &mut Random) -> Self {
        let mut style = Self { kind: None, limited: random.pick(&[0.0, 0.5, 1.0]) };
        style.kind = random.chance(0.5).then(|| style.kind(random));
        style
    }

    pub fn has_limits(&self) -> bool {
        self.limited > 0.0
    }

    pub fn kind(&self, random: &mut Random) -> JointKind {
        // A slider needs limits, or its bodies would drift apart without bound.
        let kinds = &KINDS[..KINDS.len() - usize::from(!self.has_limits())];
        self.kind.unwrap_or_else(|| random.pick(kinds))
    }

    /// The freedoms of a joint between bodies of about this `size`, whose anchors are `span` apart.
    /// The joint starts within all of its limits.
    pub fn freedoms(&self, random: &mut Random, kind: JointKind, size: f32, span: f32) -> Freedoms {
        let mut freedoms = Freedoms::locking(match kind {
            JointKind::Distance => &[],
            JointKind::Ball => &[X, Y, Z],
            JointKind::Hinge | JointKind::Wheel => &[X, Y, Z, AboutY, AboutZ],
            _ => &[X, Y, Z, AboutX, AboutY, AboutZ],
        });
        // Gives `axis` limits with this probability, and returns whether it has any.
        let mut limit = |axis, most: f32, probability: f32| {
            if random.chance(probability) {
                let [back, forth] = [(); 2].map(|()| most * random.uniform(0.1, 1.0));
                freedoms[axis] = match axis {
                    Swing => Freedom::between(0.0, forth),
                    Distance => Freedom::between(0.0, span + forth),
                    _ => Freedom::between(-back, forth),
                };
            }
            freedoms[axis].limits.is_some()
        };
        match kind {
            JointKind::Ball => {
                let is_cone = limit(Swing, MAX_SWING, self.limited);
                if is_cone {
                    limit(AboutX, 2.0, 0.5);
                }
            }
            JointKind::Hinge => _ = limit(AboutX, 2.5, self.limited),
            JointKind::Slider => _ = limit(X, size, 1.0),
            JointKind::Wheel => {
                limit(JointAxis::SUSPENSION, 0.3 * size, self.limited);
                limit(JointAxis::STEERING, 0.7, 0.5 * self.limited);
            }
            JointKind::SixAxis => {
                let ranges = [0.5 * size; 3].into_iter().chain([MAX_SWING; 3]);
                for (axis, most) in [X, Y, Z, AboutX, AboutY, AboutZ].into_iter().zip(ranges) {
                    limit(axis, most, 0.5 * self.limited);
                }
                if random.chance(0.5) {
                    freedoms[AboutX] = Freedom::FREE;
                }
            }
            JointKind::Distance => {
                let is_rope = limit(Distance, 0.5 * span, self.limited);
                if !is_rope {
                    freedoms[Distance] = Freedom::between(span, span);
                }
            }
            _ => {}
        }
        freedoms
    }
}

/// A velocity along each of `axes` that is not locked, of up to `most`, in the joint's frame.
pub fn allowed_velocity(
    random: &mut Random,
    freedoms: &Freedoms,
    axes: [JointAxis; 3],
    most: f32,
) -> Vec3 {
    let is_free = axes.map(|axis| !freedoms[axis].is_locked());
    Vec3::select(is_free.into(), random.in_box(Vec3::splat(most)), Vec3::ZERO)
}
