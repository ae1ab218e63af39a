//! The definitions of gear, rack-and-pinion, pulley and path joints.

use glam::{DVec3, Quat, Vec3};
use physics_core::limits::{MAX_RATIO, MAX_SIZE, MIN_SIZE};
use physics_core::{Error, Freedom, JointAxis, Machine, Pose, Spline, math};

use super::axes_along;
use crate::{Attachment, JointDef, JointKind, JointPlacement, check};

/// The ends of a rope stop this fraction of its two stretches short of their pulleys.
const CLEARANCE: f32 = 0.02;

impl JointDef {
    /// Meshes two gears, which turn about these `axes` through these `centers`. The second turns
    /// `ratio` times as far as the first: a negative number for two wheels on axes that point alike,
    /// and a positive one for a chain or a ring gear.
    ///
    /// Each needs a bearing of its own, such as a hinge. The axes may be at any angle, but not on one
    /// line. Its main axis is the angle of the second gear.
    #[doc(alias("cog", "transmission"))]
    pub fn gear(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        centers: [Vec3; 2],
        axes: [Vec3; 2],
        ratio: f32,
    ) -> Self {
        let centers = spread(centers, axes.map(Vec3::normalize_or_zero));
        let poses = [0, 1].map(|side| {
            let towards_second = axes_along(axes[side], Some(centers[1] - centers[0]));
            let rotation = towards_second.or_else(|_| axes_along(axes[side], None));
            Pose::new(centers[side], or_refused(rotation))
        });
        Self::with_machine([first.into(), second.into()], poses, Machine::Gear { ratio })
    }

    /// Meshes a `pinion`, which turns about `axis` through `center`, with a `rack`. For each radian,
    /// the rack travels by `radius` along `direction`. If that is along the axis, it is a lead screw.
    ///
    /// Each needs a bearing or a slider of its own. Its main axis is the travel of the rack.
    #[doc(alias = "screw")]
    pub fn rack_and_pinion(
        pinion: impl Into<Attachment>,
        rack: impl Into<Attachment>,
        center: Vec3,
        axis: Vec3,
        direction: Vec3,
        radius: f32,
    ) -> Self {
        let [one, other] = [axis, direction].map(|it| it.normalize_or(Vec3::X));
        let across = Some(one.cross(other)).filter(|across| across.length() > 1e-3);
        let across = Some(across.unwrap_or_else(|| math::perpendicular(one)));
        let poses =
            [axis, direction].map(|it| Pose::new(center, or_refused(axes_along(it, across))));
        Self::with_machine([pinion.into(), rack.into()], poses, Machine::RackAndPinion { radius })
    }

    /// Runs a rope from each of the `anchors` to one of the `pulleys`, which are fixed in the world.
    /// The second side hangs in `ratio` falls of rope, as in a block and tackle: it moves that many
    /// times less, and is pulled that many times harder.
    ///
    /// Its main axis is the length of the rope, which is taut as they stand and can go slack.
    #[doc(alias("winch", "tackle"))]
    pub fn pulley(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        anchors: [Vec3; 2],
        pulleys: [Vec3; 2],
        ratio: f32,
    ) -> Self {
        let [one, other] = [0, 1].map(|side| anchors[side].distance(pulleys[side]));
        let stretches = [one, other].into_iter().filter(|&it| it >= MIN_SIZE);
        let clearance = stretches.fold(CLEARANCE * (one + other), f32::min);
        let machine =
            Machine::Pulley { pulleys: pulleys.map(|it| it.as_dvec3()), ratio, clearance };
        Self::with_machine([first.into(), second.into()], anchors.map(Pose::from), machine)
            .limits(0.0, one + ratio * other)
    }

    /// Keeps the `anchor` of a `cart` on a `spline`, which is fixed to the `track`. The cart turns
    /// with the spline's frame from how it stands, unless [`axis`](Self::axis) frees its angles.
    ///
    /// Its main axis is the travel from the spline's first point. The ends of an open one are stops.
    #[doc(alias("spline", "rail"))]
    pub fn path(
        track: impl Into<Attachment>,
        cart: impl Into<Attachment>,
        spline: &Spline,
        anchor: Vec3,
    ) -> Self {
        let rotation = spline.pose_at(spline.nearest(anchor)).rotation;
        let poses = [Pose::IDENTITY, Pose::new(anchor, rotation)];
        let machine = Machine::Path { spline: spline.clone() };
        Self::with_machine([track.into(), cart.into()], poses, machine)
    }

    /// Frees all three angles, so that the cart of a path turns about its anchor as a bead does.
    pub fn turning_freely(self) -> Self {
        JointAxis::ANGULAR.into_iter().fold(self, |def, axis| def.axis(axis, Freedom::FREE))
    }

    fn with_machine(attachments: [Attachment; 2], poses: [Pose; 2], machine: Machine) -> Self {
        let def = Self::placed(kind_of(&machine), attachments, JointPlacement::Poses(poses));
        Self { machine: Some(machine), ..def }
    }

    /// Its machine with any pulleys measured from the world's centre, if its kind has one.
    pub(crate) fn checked_machine(&self, origin: DVec3) -> Result<Option<Machine>, Error> {
        let ratios = |field, it| check::range(field, it, 1.0 / MAX_RATIO, MAX_RATIO);
        let machine = self.machine.clone().map(|machine| moved(machine, origin));
        if machine.as_ref().map(kind_of) != Some(self.kind).filter(|kind| kind.is_machine()) {
            let expected = "that of the joint's machine, if it has one";
            return Err(Error::invalid("kind", format_args!("{:?}", self.kind), expected));
        }
        match machine {
            Some(Machine::Gear { ratio }) => _ = ratios("ratio's magnitude", ratio.abs())?,
            Some(Machine::RackAndPinion { radius }) => {
                check::range("radius's magnitude", radius.abs(), 0.01 * MIN_SIZE, MAX_SIZE)?;
            }
            Some(Machine::Pulley { pulleys, ratio, clearance }) => {
                pulleys.into_iter().try_for_each(|it| check::anywhere("pulley", it).map(drop))?;
                ratios("ratio", ratio)?;
                check::range("clearance", clearance, 0.0, MAX_SIZE)?;
            }
            _ => {}
        }
        Ok(machine)
    }
}

/// A machine with any pulleys moved by `offset`.
pub(crate) fn moved(mut machine: Machine, offset: DVec3) -> Machine {
    if let Machine::Pulley { pulleys, .. } = &mut machine {
        *pulleys = pulleys.map(|pulley| pulley + offset);
    }
    machine
}

fn kind_of(machine: &Machine) -> JointKind {
    match machine {
        Machine::Gear { .. } => JointKind::Gear,
        Machine::RackAndPinion { .. } => JointKind::RackAndPinion,
        Machine::Pulley { .. } => JointKind::Pulley,
        Machine::Path { .. } => JointKind::Path,
        _ => unreachable!("a new machine comes with a new kind"),
    }
}

/// An axis that gives no rotation leaves one that a world refuses.
fn or_refused(rotation: Result<Quat, Error>) -> Quat {
    rotation.unwrap_or(Quat::NAN)
}

/// The lesser distance of a gear's axis from the other's centre. The teeth push with this lever.
pub(crate) fn lever(centers: [Vec3; 2], axes: [Vec3; 2]) -> f32 {
    let [one, other] = axes.map(|axis| axis.cross(centers[1] - centers[0]).length());
    one.min(other)
}

/// Slides the centres of two gears along their axes, if that gives the teeth a much longer lever.
/// Bevel gears need it when one is given by the point at which the axes cross.
fn spread(centers: [Vec3; 2], axes: [Vec3; 2]) -> [Vec3; 2] {
    let span = centers[0].distance(centers[1]);
    let span = if span < MIN_SIZE { 0.1 } else { span };
    let slides = [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [-1.0, -1.0]].into_iter();
    let slid = slides.map(|slide| [0, 1].map(|it| centers[it] + axes[it] * (slide[it] * span)));
    slid.fold(centers, |best, it| if lever(it, axes) > 2.0 * lever(best, axes) { it } else { best })
}
