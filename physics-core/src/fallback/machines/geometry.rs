//! The coordinates of each machine, and their gradients.
//!
//! Those of gears, racks and paths depend only on where the two bodies are relative to each other.
//! So they hold on any carrier, and their loads are equal and opposite: gears push on each other as
//! teeth do, and their bearings pass that on to whatever carries them.

use std::f64::consts::TAU;
use std::ops::{Add, Mul, Sub};

use glam::{DQuat, DVec3, Vec3};

use super::MAX_SLIP;
use super::row::{Row, Rows, join};
use crate::fallback::direct::{Vector6, add_scaled, dot};
use crate::{
    BodyIndex, BodySpec, DBodyState, Freedom, Freedoms, JointAxis, JointCoordinates, JointSpec,
    Limits, Machine, MachineSpec, Pose, Spline,
};

/// An angle is measured along a vector whose square is at least this, or its gradient is capped.
const MIN_SQUARE: f64 = 1e-8;
/// Near the centre of a bend, the nearest place on a path moves at most this many times as fast as
/// the point that it follows.
const MAX_TRAVEL_RATE: f64 = 10.0;

/// One side of a joint, in the world.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    /// The body's centre of mass.
    pub center: DVec3,
    /// From there to the joint's frame.
    pub arm: DVec3,
    /// The rotation of that frame.
    pub rotation: DQuat,
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Side {
    /// The sides of a joint. `body` gives the settings and the state of each.
    pub fn both<'a>(
        spec: &JointSpec,
        body: impl Fn(BodyIndex) -> (&'a BodySpec, DBodyState),
    ) -> [Self; 2] {
        let (frames, mut world) = (spec.local_frames(), DBodyState::default());
        world.pose.position = spec.world_position;
        [0, 1].map(|side| {
            let body = spec.bodies[side].map(&body);
            let (state, center) = body.map_or((world, Vec3::ZERO), |it| (it.1, it.0.mass.center));
            let (rotation, center) =
                (state.pose.rotation.as_dquat().normalize(), center.as_dvec3());
            Self {
                center: state.pose.position + rotation * center,
                arm: rotation * (frames[side].position.as_dvec3() - center),
                rotation: rotation * frames[side].rotation.as_dquat().normalize(),
                linear: state.velocity.linear.as_dvec3(),
                angular: state.velocity.angular.as_dvec3(),
            }
        })
    }

    pub fn velocity(&self) -> Vector6 {
        join(self.linear, self.angular)
    }

    /// After a `translation`, and a `rotation` about its centre of mass.
    #[must_use]
    pub fn moved(self, translation: DVec3, rotation: DQuat) -> Self {
        let (center, arm) = (self.center + translation, rotation * self.arm);
        Self { center, arm, rotation: rotation * self.rotation, ..self }
    }

    /// After its velocity has moved it for `time`.
    #[must_use]
    pub fn advanced(self, time: f64) -> Self {
        let (axis, speed) = self.angular.normalize_and_length();
        let (sine, cosine) = libm::sincos(0.5 * speed * time);
        self.moved(self.linear * time, DQuat::from_vec4((axis * sine).extend(cosine)))
    }

    fn origin(&self) -> DVec3 {
        self.center + self.arm
    }
}

/// How far a machine has gone, with whole turns and laps.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Progress {
    /// The angle of a first gear, and the angle that the game reads.
    angles: [Tracked; 2],
    travel: Tracked,
    /// How far its teeth are out of mesh...
    pub(super) slip: f64,
    /// ...which is this much less than its angles say.
    phase: f64,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Tracked {
    position: f64,
    speed: f64,
}

impl Progress {
    pub fn of(spec: &MachineSpec) -> Self {
        let at = |position| Tracked { position, speed: 0.0 };
        let angles = [at(0.0), at(spec.joint.twist_near.into())];
        Self { angles, travel: at(spec.travel), ..Self::default() }
    }

    pub fn travel(&self) -> f64 {
        self.travel.position
    }

    /// Measures a machine before its bodies move. Teeth mesh as they stand, so it does not matter
    /// how the game has turned them since they last did.
    pub fn begin(&mut self, spec: &MachineSpec, sides: &[Side; 2]) -> Rows {
        self.measure(spec, sides, 0.0, true)
    }

    /// Measures it again, when they have moved for the time `elapsed`.
    pub fn advance(&mut self, spec: &MachineSpec, sides: &[Side; 2], elapsed: f64) -> Rows {
        self.measure(spec, sides, elapsed, false)
    }

    /// Its rows after the velocities of its `sides` have moved them for `time`.
    pub fn preview(mut self, spec: &MachineSpec, sides: &[Side; 2], time: f64) -> Rows {
        self.advance(spec, &sides.map(|side| side.advanced(time)), time)
    }

    fn measure(
        &mut self,
        spec: &MachineSpec,
        sides: &[Side; 2],
        elapsed: f64,
        begins: bool,
    ) -> Rows {
        let (last, freedoms) = (*self, &spec.joint.freedoms);
        let mut gauge =
            Gauge { sides, freedoms, elapsed, begins, progress: self, rows: Rows::new() };
        match &spec.machine {
            Machine::Gear { ratio } => gauge.gear(f64::from(*ratio)),
            Machine::RackAndPinion { radius } => gauge.rack_and_pinion(f64::from(*radius)),
            Machine::Pulley { pulleys, ratio, clearance } => {
                gauge.pulley(pulleys, f64::from(*ratio), *clearance)
            }
            Machine::Path { spline } => gauge.path(spline),
        }
        let rows = gauge.rows;
        // A body that has diverged can be enabled again.
        if !rows.iter().all(|row| row.position.is_finite()) {
            *self = last;
        }
        rows
    }
}

/// The rows of an ordinary joint.
pub(super) fn joint_rows(spec: &JointSpec, sides: &[Side; 2]) -> Rows {
    let origin = sides[1].origin();
    let frames = sides.map(|it| Pose::new((it.origin() - origin).as_vec3(), it.rotation.as_quat()));
    let coordinates = JointCoordinates::new(frames, spec.twist_near);
    let acting = spec.freedoms.iter().filter(|(_, freedom)| **freedom != Freedom::FREE);
    let row = |(axis, &freedom): (JointAxis, _)| {
        let (position, gradient) = (coordinates.position(axis), coordinates.gradient(axis));
        let coordinate = if axis.is_angular() {
            Coordinate::about(position.into(), gradient.as_dvec3())
        } else {
            Coordinate::along(position.into(), gradient.as_dvec3(), origin, centers(sides))
        };
        coordinate.row(axis, freedom)
    };
    acting.map(row).collect()
}

fn centers(sides: &[Side; 2]) -> [DVec3; 2] {
    sides.map(|side| side.center)
}

/// A position and its gradient.
#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    position: f64,
    jacobians: [Vector6; 2],
}

impl Coordinate {
    /// One that follows the second body's motion along `direction` at `point`, relative to the first's.
    pub fn along(position: f64, direction: DVec3, point: DVec3, centers: [DVec3; 2]) -> Self {
        let push = |direction, center: DVec3| join(direction, (point - center).cross(direction));
        Self { position, jacobians: [push(-direction, centers[0]), push(direction, centers[1])] }
    }

    /// The same for its turning about `axis`.
    fn about(position: f64, axis: DVec3) -> Self {
        Self { position, jacobians: [join(DVec3::ZERO, -axis), join(DVec3::ZERO, axis)] }
    }

    fn row(self, axis: JointAxis, freedom: Freedom) -> Row {
        Row { axis: Some(axis), ..self.hidden_row(axis.is_angular(), freedom) }
    }

    /// A row that the game cannot read.
    pub fn hidden_row(self, is_angular: bool, freedom: Freedom) -> Row {
        Row { axis: None, is_angular, position: self.position, jacobians: self.jacobians, freedom }
    }

    fn at(self, position: f64) -> Self {
        Self { position, ..self }
    }
}

impl Add for Coordinate {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        (0..2).for_each(|side| add_scaled(&mut self.jacobians[side], &other.jacobians[side], 1.0));
        self.at(self.position + other.position)
    }
}

impl Sub for Coordinate {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Coordinate {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        let jacobians = self.jacobians.map(|side| side.map(|element| element * factor));
        Self { position: self.position * factor, jacobians }
    }
}

/// One measurement of a machine.
struct Gauge<'a> {
    sides: &'a [Side; 2],
    freedoms: &'a Freedoms,
    elapsed: f64,
    begins: bool,
    progress: &'a mut Progress,
    rows: Rows,
}

impl Gauge<'_> {
    /// Each gear's angle is measured from the line of centres. It changes as the other's centre
    /// moves round it.
    fn gear(&mut self, ratio: f64) {
        let origins = self.sides.map(|side| side.origin());
        let [first, second] = [0, 1].map(|side| {
            let (angle, gradient) = angle_from(origins[1] - origins[0], &self.sides[side]);
            self.unwrapped(side, self.along(angle, gradient, origins[1 - side]))
        });
        self.add_mesh((second - first * ratio) * (1.0 / ratio.abs().max(1.0)), true);
        self.add(JointAxis::AboutX, second);
    }

    fn rack_and_pinion(&mut self, radius: f64) {
        let [pinion, rack] = *self.sides;
        let (direction, reference) = (rack.rotation * DVec3::X, rack.rotation * DVec3::Y);
        let (angle, gradient) = angle_from(reference, &pinion);
        let angle = self.unwrapped(1, Coordinate::about(angle, reference.cross(gradient)));
        let travel = (rack.origin() - pinion.origin()).dot(direction);
        let travel = self.along(travel, direction, pinion.origin());
        self.add_mesh(travel - angle * radius, false);
        self.add(JointAxis::X, travel);
        self.add(JointAxis::AboutX, angle);
    }

    fn pulley(&mut self, pulleys: &[DVec3; 2], ratio: f64, clearance: f32) {
        let strands = [0, 1].map(|side| {
            let (end, mut jacobians) = (&self.sides[side], [[0.0; 6]; 2]);
            let strand = end.origin() - pulleys[side];
            let direction = strand.normalize_or_zero();
            jacobians[side] = join(direction, end.arm.cross(direction));
            Coordinate { position: strand.length(), jacobians }
        });
        self.add(JointAxis::Distance, strands[0] + strands[1] * ratio);
        let stop = Freedom::between(clearance, f32::MAX);
        self.rows.extend(strands.map(|strand| strand.hidden_row(false, stop)));
    }

    /// The axes are those of the path's frame at the nearest place. That frame turns as it travels,
    /// which each gradient has to include.
    fn path(&mut self, spline: &Spline) {
        let ([track, cart], last) = (self.sides, self.progress.travel);
        let point = track.rotation.conjugate() * (cart.origin() - track.origin());
        let station = spline.follow(point, last.position + last.speed * self.elapsed);
        let offset = point - station.position;
        let along = |position, local| self.along(position, track.rotation * local, cart.origin());

        let rate = 1.0 / (1.0 - station.curvature.dot(offset)).max(1.0 / MAX_TRAVEL_RATE);
        let travel = along(station.travel, station.axes.x_axis * rate);
        let drift = travel.at(0.0);
        let [y, z] = [station.axes.y_axis, station.axes.z_axis].map(|axis| {
            along(offset.dot(axis), axis) + drift * station.turn.cross(axis).dot(offset)
        });
        self.progress.travel = Tracked { position: station.travel, speed: self.speed(&travel) };
        self.add_travel(travel, spline);
        self.add(JointAxis::Y, y);
        self.add(JointAxis::Z, z);

        let shift = self.freedoms.twist_axis();
        let frames = [track.rotation * station.rotation(), cart.rotation];
        let frames = frames.map(|rotation| Pose::new(Vec3::ZERO, rotation.as_quat()));
        let coordinates = JointCoordinates::new(self.freedoms.cycled(frames, shift).1, 0.0);
        let turn = track.rotation * station.turn;
        let angle = |axis| {
            let gradient = coordinates.gradient(axis).as_dvec3();
            Coordinate::about(coordinates.position(axis).into(), gradient)
                - drift * gradient.dot(turn)
        };
        for (at, axis) in JointAxis::ANGULAR.into_iter().enumerate() {
            let own = JointAxis::ANGULAR[(at + shift) % 3];
            let counts = at == 0 && !self.freedoms[own].is_locked();
            let angle = if counts { self.unwrapped(1, angle(axis)) } else { angle(axis) };
            self.add(own, angle);
        }
        self.add(JointAxis::Swing, angle(JointAxis::Swing));
    }

    /// The ends of an open path narrow any hard limits, so that a motor knows of both.
    fn add_travel(&mut self, travel: Coordinate, spline: &Spline) {
        let (mut freedom, length) = (self.freedoms[JointAxis::X], spline.length());
        if !spline.is_closed() {
            let Limits { lower, upper, spring } =
                freedom.limits.unwrap_or(Limits::new(0.0, length));
            if spring.is_some() {
                self.rows.push(travel.hidden_row(false, Freedom::between(0.0, length)));
            } else {
                freedom.limits =
                    Some(Limits::new(lower.clamp(0.0, length), upper.clamp(0.0, length)));
            }
        }
        self.rows.push(travel.row(JointAxis::X, freedom));
    }

    fn add_mesh(&mut self, mesh: Coordinate, is_angular: bool) {
        let Progress { slip, phase, .. } = self.progress;
        if !self.begins {
            *slip = (mesh.position - *phase).clamp(-MAX_SLIP, MAX_SLIP);
        }
        *phase = mesh.position - *slip;
        self.rows.push(mesh.at(*slip).hidden_row(is_angular, Freedom::LOCKED));
    }

    fn add(&mut self, axis: JointAxis, coordinate: Coordinate) {
        self.rows.push(coordinate.row(axis, self.freedoms[axis]));
    }

    /// Gives one of the tracked angles its whole turns.
    fn unwrapped(&mut self, which: usize, angle: Coordinate) -> Coordinate {
        let (last, speed) = (self.progress.angles[which], self.speed(&angle));
        let near = last.position + 0.5 * (last.speed + speed) * self.elapsed;
        let position = angle.position + TAU * libm::round((near - angle.position) / TAU);
        self.progress.angles[which] = Tracked { position, speed };
        angle.at(position)
    }

    fn along(&self, position: f64, direction: DVec3, point: DVec3) -> Coordinate {
        Coordinate::along(position, direction, point, centers(self.sides))
    }

    fn speed(&self, coordinate: &Coordinate) -> f64 {
        (0..2).map(|side| dot(&coordinate.jacobians[side], &self.sides[side].velocity())).sum()
    }
}

/// The angle about a frame's X axis from `reference` to its Y axis, and its gradient by `reference`.
fn angle_from(reference: DVec3, side: &Side) -> (f64, DVec3) {
    let local = side.rotation.conjugate() * reference;
    let across = local.cross(DVec3::X);
    let gradient = side.rotation * across / across.length_squared().max(MIN_SQUARE);
    (-libm::atan2(local.z, local.y), gradient)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DPose, Velocity, math};

    #[test]
    fn gradients_are_the_slopes_of_the_positions() {
        let points =
            [Vec3::ZERO, Vec3::new(2.0, 1.0, 0.0), Vec3::new(3.0, 0.0, 2.0), Vec3::Z * 3.0];
        let spline = Spline::closed(points).unwrap().with_ups([Vec3::Y]).unwrap();
        let machines = [
            Machine::Gear { ratio: -3.0 },
            Machine::RackAndPinion { radius: 0.4 },
            Machine::Pulley { pulleys: [DVec3::Y, DVec3::Z * 4.0], ratio: 2.0, clearance: 0.1 },
            Machine::Path { spline },
        ];
        let joint = JointSpec {
            bodies: [0, 1].map(|index| Some(BodyIndex(index))),
            frames: [Vec3::X, Vec3::Z].map(|it| Pose::new(0.3 * it, math::rotation(0.4 * it))),
            ..JointSpec::default()
        };
        let mut body = BodySpec::default();
        body.mass.center = Vec3::new(0.1, 0.0, 0.2);
        let sides = Side::both(&joint, |BodyIndex(index)| {
            let vary = |x: f32, y: f32, z: f32| Vec3::new(x, y, z) * (1.0 - 1.7 * index as f32);
            let rotation = math::rotation(vary(0.2, -0.3, 0.1));
            let pose = DPose::new(vary(-0.9, -0.2, 0.1).as_dvec3(), rotation);
            let velocity = Velocity { linear: vary(1.0, 2.0, -1.0), angular: vary(0.5, -1.0, 2.0) };
            (&body, DBodyState { pose, velocity })
        });
        for spec in machines.map(|machine| MachineSpec::new(machine, joint, 1.0)) {
            let mut progress = Progress::of(&spec);
            let rows = progress.begin(&spec, &sides);
            let [behind, ahead] = [-1e-3, 1e-3].map(|time| progress.preview(&spec, &sides, time));
            for (at, row) in rows.iter().enumerate() {
                let slope = (ahead[at].position - behind[at].position) / 2e-3;
                let speed = row.speed(&sides.map(|side| side.velocity()));
                assert!((slope - speed).abs() < 5e-3, "{spec:?}, row {at}: {slope} for {speed}");
            }
        }
    }
}
