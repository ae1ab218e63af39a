//! The integration of the bodies of a batch.

use glam::{Mat3, Quat, Vec3};
use physics_core::fallback::substeps;
use physics_core::{BodyIndex, DenseIndex, SLEEP_SPEED, Velocity, math};

use super::Scene;
use super::gyroscope::Gyroscope;
use super::layout::IslandEntry;
use super::loads::Support;
use super::tables::{Response, SharedTables};
use crate::bodies::{Body, Move};
use crate::lanes::{
    MAX_LANES, Real, Rotation, Row, Simd, Twist, Vector, gather_vector, scatter, width,
};
use crate::shared::Shared;
use crate::sweep::Path;

/// Who is in a slot.
#[derive(Clone, Copy)]
pub enum Member {
    /// What never moves, or nobody.
    Ground,
    /// A stand-in for a moving kinematic body.
    Driven(BodyIndex),
    /// A dynamic body.
    Awake(BodyIndex),
}

impl Member {
    /// Its body if that is dynamic, with the `slot` that it is in.
    #[inline]
    pub fn dynamic<'a>(self, slot: usize, scene: &'a Scene<'_>) -> Option<(usize, &'a Body)> {
        if let Self::Awake(body) = self { Some((slot, scene.bodies.get(body))) } else { None }
    }

    #[inline]
    pub fn prefetch(self, scene: &Scene<'_>) {
        if let Self::Driven(body) | Self::Awake(body) = self {
            scene.bodies.prefetch(body);
        }
    }
}

/// A run of slots, one in each lane.
pub struct BodyBundle<S: Simd> {
    first_slot: usize,
    acceleration: Twist<S>,
    /// What a substep of damping leaves of the linear and the angular velocity.
    retained: [Real<S>; 2],
    /// The velocity before this substep's contacts and joints acted.
    unconstrained: Twist<S>,
    /// What forces and damping added to it.
    gained: Twist<S>,
    displacement: Twist<S>,
    turn: Rotation<S>,
    gyroscope: Option<Gyroscope<S>>,
    /// The velocity before an impact or a position correction.
    saved: Twist<S>,
}

impl<S: Simd> BodyBundle<S> {
    /// Also fills the slots of the tables.
    #[inline(always)]
    pub fn new(
        simd: S,
        position: usize,
        members: &[Member],
        scene: &Scene<'_>,
        tables: &SharedTables<'_>,
    ) -> Self {
        let first_slot = position * width::<S>();
        let mut bodies = [None; MAX_LANES];
        let mut drives = [[Row::ZERO; 2]; MAX_LANES];
        for lane in 0..width::<S>() {
            if let Member::Driven(body) | Member::Awake(body) = members[first_slot + lane] {
                bodies[lane] = Some(scene.bodies.get(body));
            }
            drives[lane] = fill_slot(first_slot + lane, bodies[lane], scene, tables);
        }
        let (linear, linear_retained) = gather_vector(simd, |lane| drives[lane][0]);
        let (angular, angular_retained) = gather_vector(simd, |lane| drives[lane][1]);
        let bundle = Self {
            first_slot,
            acceleration: Twist { linear, angular },
            retained: [linear_retained, angular_retained],
            unconstrained: Twist::gather(simd, |lane| tables.velocities.get(first_slot + lane)),
            gained: Twist::zero(simd),
            displacement: Twist::zero(simd),
            turn: Rotation::gather(simd, |_| Quat::IDENTITY.into()),
            gyroscope: Gyroscope::new(simd, &bodies),
            saved: Twist::zero(simd),
        };
        if tables.has_joints {
            bundle.write_spins(tables, bundle.unconstrained.angular);
        }
        bundle
    }

    /// Begins a substep, with the warm start. The sum of the last substep's impulses on a body is
    /// just what they changed its velocity by, so no pass over the contacts is needed, unless
    /// the constraints apply it `afresh`.
    #[inline(always)]
    pub fn integrate_velocities(&mut self, afresh: bool, tables: &SharedTables<'_>) {
        let before = self.velocity(tables);
        let warm_start = before - self.unconstrained;
        let mut velocity = before + self.acceleration * tables.timing.h;
        velocity.linear = velocity.linear * self.retained[0];
        velocity.angular = velocity.angular * self.retained[1];
        (self.gained, self.unconstrained) = (velocity - before, velocity);
        self.write(&tables.velocities, if afresh { velocity } else { velocity + warm_start });
    }

    /// Moves the bodies through a substep.
    ///
    /// Contacts and joints hold the velocity that ends the substep, so what they have pushed moves
    /// at that. What flies freely moves at its mean velocity, which is exact on a parabola.
    #[inline(always)]
    pub fn integrate_positions(&mut self, tables: &SharedTables<'_>) {
        let (h, mut velocity) = (tables.timing.h, self.velocity(tables));
        let Twist { linear, angular } = velocity - self.unconstrained;
        let pushed = (linear.dot(linear) + angular.dot(angular)).positive();
        let lag = pushed.select(linear.x.constant(0.0), linear.x.constant(0.5));
        let mean = Twist {
            linear: velocity.linear - self.gained.linear * lag,
            angular: velocity.angular - self.gained.angular * lag,
        };
        self.displacement += mean * h;
        let mut turn = Rotation::by(mean.angular * h) * self.turn;
        if let Some(gyroscope) = &mut self.gyroscope {
            // Impulses and torques stay as they are while the inertia turns under them.
            let tumbles = gyroscope.tumbles;
            let impulse = gyroscope.momentum(angular);
            let torque = self.acceleration.angular;
            let torque = torque.dot(torque).positive().any().then_some(gyroscope.momentum(torque));
            let (tumbled, spin) = gyroscope.rotate(self.turn, mean.angular, h);
            let spin = spin + (velocity.angular - mean.angular);
            turn = Rotation::select(tumbles, tumbled, turn);
            velocity.angular = Vector::select(tumbles, spin, velocity.angular);
            self.unconstrained.angular =
                Vector::select(tumbles, spin - gyroscope.spin(impulse), self.unconstrained.angular);
            if let Some(torque) = torque {
                self.acceleration.angular =
                    Vector::select(tumbles, gyroscope.spin(torque), self.acceleration.angular);
            }
            self.write(&tables.velocities, velocity);
            self.write_inverse_inertia(tables);
        }
        self.turn = turn;
        self.write_displacement(tables);
        if tables.has_joints {
            self.write_turn(tables);
            self.write_spins(tables, velocity.angular);
        }
    }

    #[inline(always)]
    pub fn begin_impacts(&mut self, tables: &SharedTables<'_>) {
        self.saved = self.velocity(tables);
    }

    /// Keeps the impacts' impulses out of the warm start, which would strike them again.
    #[inline(always)]
    pub fn end_impacts(&mut self, tables: &SharedTables<'_>) {
        self.unconstrained += self.velocity(tables) - self.saved;
    }

    /// Lends the table of velocities to the position correction.
    #[inline(always)]
    pub fn begin_correction(&mut self, tables: &SharedTables<'_>) {
        self.saved = self.velocity(tables);
        self.write(&tables.velocities, Twist::zero(self.turn.scalar.simd()));
    }

    /// Moves the bodies as the correction says, and gives them their own velocities back. The spin
    /// of one that tumbles turns with it, which keeps its energy.
    #[inline(always)]
    pub fn end_correction(&mut self, tables: &SharedTables<'_>) {
        let correction = self.velocity(tables) * tables.timing.dt;
        let turn = Rotation::by(correction.angular);
        self.displacement += correction;
        self.turn = turn * self.turn;
        if let Some(gyroscope) = &self.gyroscope {
            let spin = self.saved.angular;
            self.saved.angular = Vector::select(gyroscope.tumbles, turn * spin, spin);
        }
        self.write(&tables.velocities, self.saved);
        self.write_displacement(tables);
    }

    /// Leaves out the `islands` that must take the step again.
    #[inline(always)]
    pub fn store(
        &self,
        members: &[Member],
        islands: &[IslandEntry],
        scene: &Scene<'_>,
        tables: &SharedTables<'_>,
    ) {
        for (slot, &member) in members.iter().enumerate().skip(self.first_slot).take(width::<S>()) {
            let island = &islands[tables.islands[slot] as usize];
            if let (Member::Awake(body), true) = (member, island.is_accepted) {
                scene.rates.update(body.slot(), |rate| *rate = island.next);
                store_slot(slot, body, scene, tables);
            }
        }
    }

    #[inline(always)]
    fn velocity(&self, tables: &SharedTables<'_>) -> Twist<S> {
        Twist::gather(self.turn.scalar.simd(), |lane| tables.velocities.get(self.first_slot + lane))
    }

    #[inline(always)]
    fn write(&self, table: &Shared<'_, [Row; 2]>, twist: Twist<S>) {
        self.write_rows(table, [twist.linear.rows(), twist.angular.rows()]);
    }

    #[inline(always)]
    fn write_rows(&self, table: &Shared<'_, [Row; 2]>, [first, second]: [[Row; MAX_LANES]; 2]) {
        for lane in 0..width::<S>() {
            table.update(self.first_slot + lane, |rows| *rows = [first[lane], second[lane]]);
        }
    }

    #[inline(always)]
    fn write_displacement(&self, tables: &SharedTables<'_>) {
        let Twist { linear, angular } = self.displacement;
        let change = match &self.gyroscope {
            Some(gyroscope) => angular.dot(angular) * gyroscope.anisotropy,
            None => angular.x.constant(0.0),
        };
        let angular = scatter([angular.x, angular.y, angular.z, change]);
        self.write_rows(&tables.displacements, [linear.rows(), angular]);
    }

    #[inline(always)]
    pub fn write_turn(&self, tables: &SharedTables<'_>) {
        let turns = self.turn.rows();
        for (lane, &turn) in turns.iter().enumerate().take(width::<S>()) {
            tables.turns.update(self.first_slot + lane, |row| *row = turn);
        }
    }

    /// Joints take the path of an anchor for a parabola. That fails at a radian in a substep,
    /// which only a bound on the substeps allows, and there the spin that they see fades away.
    #[inline(always)]
    fn write_spins(&self, tables: &SharedTables<'_>, spin: Vector<S>) {
        let square = spin.dot(spin) * (tables.timing.h * tables.timing.h);
        let spin =
            spin * (square.constant(1.0) / (square * square * (square * square) * 4.0 + 1.0));
        let precession = match &self.gyroscope {
            Some(gyroscope) => gyroscope.precession(spin),
            None => Vector::zero(square.simd()),
        };
        self.write_rows(&tables.spins, [spin.rows(), precession.rows()]);
    }

    #[inline(always)]
    fn write_inverse_inertia(&self, tables: &SharedTables<'_>) {
        let Some(gyroscope) = &self.gyroscope else { return };
        let inverse_inertia = gyroscope.inverse_inertia();
        let (diagonal, across) = (inverse_inertia.diagonal.rows(), inverse_inertia.across.rows());
        for lane in (0..width::<S>()).filter(|&lane| gyroscope.anisotropy.lane(lane) > 0.0) {
            tables.responses.update(self.first_slot + lane, |response| {
                response.inverse_inertia = [diagonal[lane], across[lane]];
            });
        }
    }
}

/// Returns the linear and the angular acceleration, each with what a substep of damping leaves.
fn fill_slot(
    slot: usize,
    body: Option<&Body>,
    scene: &Scene<'_>,
    tables: &SharedTables<'_>,
) -> [Row; 2] {
    let velocity = body.map_or(Velocity::ZERO, |body| body.state.velocity);
    tables
        .velocities
        .update(slot, |rows| *rows = [velocity.linear.into(), velocity.angular.into()]);
    tables.displacements.update(slot, |rows| *rows = [Row::ZERO; 2]);
    let body = body.filter(|body| body.is_dynamic());
    tables.supports.update(slot, |support| *support = Support::of(body));
    let Some(body) = body else {
        let inverse_mass = Row::new(Vec3::ZERO, substeps::tolerance(f32::MAX, f32::MAX));
        tables.responses.update(slot, |it| *it = Response { inverse_mass, ..Response::default() });
        return [Row::new(Vec3::ZERO, 1.0); 2];
    };

    let acceleration = body.acceleration(scene.step.gravity);
    let inverse_inertia = body.inverse_inertia();
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = inverse_inertia;
    tables.responses.update(slot, |response| {
        *response = Response {
            inverse_mass: Row::new(body.spec.inverse_mass(), body.tolerance()),
            inverse_inertia: [Row([x.x, y.y, z.z, 0.0]), Row([y.z, z.x, x.y, 0.0])],
            acceleration: Row::new(acceleration, 1.0 / body.spec.mass.mass),
        }
    });
    let retained =
        |damping: f32| if damping == 0.0 { 1.0 } else { libm::expf(-damping * tables.timing.h) };
    [
        Row::new(acceleration, retained(body.spec.linear_damping)),
        Row::new(inverse_inertia * body.torque, retained(body.spec.angular_damping)),
    ]
}

fn store_slot(slot: usize, index: BodyIndex, scene: &Scene<'_>, tables: &SharedTables<'_>) {
    let [shift, turn] = tables.displacements.get(slot).map(|row| row.xyz());
    // Adding zero clears a negative zero, which may hang on who shared the lanes.
    let [linear, angular] = tables.velocities.get(slot).map(|row| row.xyz() + 0.0);
    let foreseen = scene.travel.get(index.slot()).next.shift;
    let swing = scene.bodies.update(index, |body| {
        let swing = body.swing * turn.length();
        let surprise = shift.distance(foreseen) + swing;
        if surprise > body.half_thickness && surprise.is_finite() {
            let (center, rotation) = (body.center, body.state.pose.rotation);
            scene.strays.push(Path { body: index, center, rotation, shift, turn });
        }
        let rotation = math::normalize(math::multiply(
            Quat::from_array(tables.turns.get(slot).0),
            body.state.pose.rotation,
        ));
        body.center += shift;
        body.state.pose.rotation = rotation;
        body.state.pose.position = body.center - math::rotate(rotation, body.spec.mass.center);
        body.state.velocity = Velocity { linear, angular };
        // The position correction moves a body without a velocity.
        let is_slow = body.spec.fastest_speed(&body.state.velocity) < SLEEP_SPEED
            && shift.length() + swing < SLEEP_SPEED * tables.timing.dt;
        scene.is_resting.update(index.slot(), |it| *it = body.spec.can_sleep && is_slow);
        swing
    });
    scene.travel.update(index.slot(), |travel| travel.last = Move { shift, swing });
}
