//! The bodies of a batch: their tables, which constraints reach into, and their integration.

use std::sync::atomic::AtomicBool;

use glam::{Mat3, Quat, Vec3};
use physics_core::{BodyIndex, DenseIndex, SLEEP_SPEED, Velocity, math};

use super::Scene;
use super::gyroscope::Gyroscope;
use crate::bodies::{Body, Move};
use crate::lanes::{MAX_LANES, Real, Rotation, Row, Simd, Twist, Vector, gather_vector, width};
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
    #[inline]
    pub fn prefetch(self, scene: &Scene<'_>) {
        if let Self::Driven(body) | Self::Awake(body) = self {
            scene.bodies.prefetch(body);
        }
    }
}

/// How a body answers an impulse, in world axes. It is taken as constant over a step.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Response {
    pub inverse_mass: Row,
    /// The diagonal, and the elements yz, zx and xy.
    pub inverse_inertia: [Row; 2],
    /// From gravity and the game's forces. It comes with the inverse mass, whatever is locked.
    pub acceleration: Row,
}

/// What each slot holds, a table for each use so that a pass loads nothing it does not need.
#[derive(Default)]
pub struct Tables {
    velocities: Vec<[Row; 2]>,
    displacements: Vec<[Row; 2]>,
    turns: Vec<Row>,
    responses: Vec<Response>,
}

pub struct SharedTables<'a> {
    /// The length of the batch's substeps, `h` in the formulas.
    pub substep: f32,
    pub velocities: Shared<'a, [Row; 2]>,
    /// The integral of the velocity since the step began.
    pub displacements: Shared<'a, [Row; 2]>,
    /// The rotation since the step began.
    pub turns: Shared<'a, Row>,
    pub responses: Shared<'a, Response>,
    /// Whether the last substep left any joint torn.
    pub has_tear: AtomicBool,
}

impl Tables {
    /// With room for `count` slots, which are yet to be filled.
    pub fn share(&mut self, count: usize, substep: f32) -> SharedTables<'_> {
        fn grown<T: Clone + Default>(table: &mut Vec<T>, count: usize) -> Shared<'_, T> {
            table.resize(table.len().max(count), T::default());
            Shared::new(table)
        }
        SharedTables {
            substep,
            velocities: grown(&mut self.velocities, count),
            displacements: grown(&mut self.displacements, count),
            turns: grown(&mut self.turns, count),
            responses: grown(&mut self.responses, count),
            has_tear: AtomicBool::new(false),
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
    /// What forces, damping and precession added to it.
    gained: Twist<S>,
    displacement: Twist<S>,
    turn: Rotation<S>,
    gyroscope: Option<Gyroscope<S>>,
    /// What a warm start that is put off will add.
    withheld: Twist<S>,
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
        Self {
            first_slot,
            acceleration: Twist { linear, angular },
            retained: [linear_retained, angular_retained],
            unconstrained: Twist::gather(simd, |lane| tables.velocities.get(first_slot + lane)),
            gained: Twist::zero(simd),
            displacement: Twist::zero(simd),
            turn: Rotation::gather(simd, |_| Quat::IDENTITY.into()),
            gyroscope: Gyroscope::new(simd, &bodies),
            withheld: Twist::zero(simd),
        }
    }

    /// Begins a substep of length `h`.
    ///
    /// With a `warm_start` it also applies the last substep's impulses again. Their sum on a body is just what they
    /// changed its velocity by, so no pass over the contacts and joints is needed.
    #[inline(always)]
    pub fn accelerate(&mut self, tables: &SharedTables<'_>, h: f32, warm_start: bool) {
        let mut velocity = self.velocity(tables);
        let constrained = velocity - self.unconstrained;
        let before = velocity;
        velocity += self.acceleration * h;
        velocity.linear = velocity.linear * self.retained[0];
        velocity.angular = velocity.angular * self.retained[1];
        if let Some(gyroscope) = &self.gyroscope {
            velocity.angular = gyroscope.precess(velocity.angular, self.turn, h);
        }
        self.gained = velocity - before;
        if warm_start {
            self.unconstrained = velocity;
            self.write(&tables.velocities, velocity + constrained);
        } else {
            self.withheld = constrained;
            self.write(&tables.velocities, velocity);
        }
    }

    /// Does the warm start that was put off, so that the impulses since are not applied again.
    #[inline(always)]
    pub fn warm_start(&mut self, tables: &SharedTables<'_>) {
        self.unconstrained = self.velocity(tables);
        self.write(&tables.velocities, self.unconstrained + self.withheld);
    }

    /// Moves the bodies through a substep of length `h`.
    ///
    /// Contacts and joints hold the velocity that ends the substep, so what they have pushed moves
    /// at that. What flies freely moves at its mean velocity, which is exact on a parabola.
    #[inline(always)]
    pub fn advance(&mut self, tables: &SharedTables<'_>, h: f32) {
        let mut velocity = self.velocity(tables);
        let Twist { linear, angular } = velocity - self.unconstrained;
        let pushed = (linear.dot(linear) + angular.dot(angular)).positive();
        let lag = pushed.select(linear.x.constant(0.0), linear.x.constant(0.5));
        let step = Twist {
            linear: (velocity.linear - self.gained.linear * lag) * h,
            angular: (velocity.angular - self.gained.angular * lag) * h,
        };
        let turn = Rotation::by(step.angular);
        self.displacement += step;
        self.turn = turn * self.turn;
        if let Some(gyroscope) = &self.gyroscope {
            // The spin was found in the axes that the body had, and no longer is what it turned about.
            let turned = Vector::select(pushed, velocity.angular, turn * velocity.angular);
            let turned = Vector::select(gyroscope.tumbles, turned, velocity.angular);
            self.unconstrained.angular = Vector::select(pushed, self.unconstrained.angular, turned);
            velocity.angular = turned;
            self.write(&tables.velocities, velocity);
        }
        self.write(&tables.displacements, self.displacement);
        let turns = self.turn.rows();
        for (lane, &turn) in turns.iter().enumerate().take(width::<S>()) {
            tables.turns.update(self.first_slot + lane, |row| *row = turn);
        }
    }

    pub fn store(&self, members: &[Member], scene: &Scene<'_>, tables: &SharedTables<'_>) {
        for (slot, &member) in members.iter().enumerate().skip(self.first_slot).take(width::<S>()) {
            let Member::Awake(index) = member else { continue };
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
                body.state.pose.position =
                    body.center - math::rotate(rotation, body.spec.mass.center);
                body.state.velocity = Velocity { linear, angular };
                let is_slow = body.spec.fastest_speed(&body.state.velocity) < SLEEP_SPEED;
                scene.is_resting.update(index.slot(), |it| *it = body.spec.can_sleep && is_slow);
                swing
            });
            scene.travel.update(index.slot(), |travel| travel.last = Move { shift, swing });
        }
    }

    #[inline(always)]
    fn velocity(&self, tables: &SharedTables<'_>) -> Twist<S> {
        Twist::gather(self.turn.scalar.simd(), |lane| tables.velocities.get(self.first_slot + lane))
    }

    #[inline(always)]
    fn write(&self, table: &Shared<'_, [Row; 2]>, twist: Twist<S>) {
        let (linear, angular) = (twist.linear.rows(), twist.angular.rows());
        for lane in 0..width::<S>() {
            table.update(self.first_slot + lane, |rows| *rows = [linear[lane], angular[lane]]);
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
    tables.turns.update(slot, |row| *row = Quat::IDENTITY.into());
    let Some(body) = body.filter(|body| body.is_dynamic()) else {
        tables.responses.update(slot, |response| *response = Response::default());
        return [Row::new(Vec3::ZERO, 1.0); 2];
    };

    let acceleration = body.acceleration(scene.step.gravity);
    let inverse_inertia = body.inverse_inertia();
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = inverse_inertia;
    tables.responses.update(slot, |response| {
        *response = Response {
            inverse_mass: body.spec.inverse_mass().into(),
            inverse_inertia: [Row([x.x, y.y, z.z, 0.0]), Row([y.z, z.x, x.y, 0.0])],
            acceleration: Row::new(acceleration, 1.0 / body.spec.mass.mass),
        }
    });
    let retained =
        |damping: f32| if damping == 0.0 { 1.0 } else { libm::expf(-damping * tables.substep) };
    [
        Row::new(acceleration, retained(body.spec.linear_damping)),
        Row::new(inverse_inertia * body.torque, retained(body.spec.angular_damping)),
    ]
}
