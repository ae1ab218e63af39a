//! Integrates the velocities and positions of a batch's bodies.

use glam::{Mat3, Quat, Vec3};
use physics_core::fallback::{ccd::BodySweep, prediction::PredictedMotion, substeps};
use physics_core::{BodyIndex, DenseIndex, SLEEP_SPEED, Velocity, math};

use super::gyroscopic::Gyroscopic;
use super::island::BatchIsland;
use super::tables::{Capacity, MassData, SharedTables, SpatialTable};
use super::view::{SolverBody, WorldView};

use crate::ccd::FastBody;
use crate::simd::{
    Float4, MAX_LANES, Real, Rotation, Rows, Simd, Spatial, Vector, gather_vector, scatter, width,
};
use crate::tuning::MAX_CORRECTION_TURN;
use crate::world::bodies::Body;

/// Consecutive slots, one in each lane.
pub struct BodyBundle<S: Simd> {
    first_slot: usize,
    acceleration: Spatial<S>,
    /// The factors by which a substep of damping scales the linear and the angular velocity.
    damping: [Real<S>; 2],
    /// The velocity before this substep's contacts and joints acted.
    unconstrained: Spatial<S>,
    /// What forces and damping added to that velocity.
    gained: Spatial<S>,
    displacement: Spatial<S>,
    rotation: Rotation<S>,
    gyroscopic: Option<Gyroscopic<S>>,
    /// The velocity before an impact or a position correction.
    saved: Spatial<S>,
}

impl<S: Simd> BodyBundle<S> {
    /// Also fills the slots of the tables.
    #[inline(always)]
    pub fn new(
        simd: S,
        position: usize,
        members: &[SolverBody],
        world: &WorldView<'_>,
        tables: &SharedTables<'_>,
    ) -> Self {
        let first_slot = position * width::<S>();
        let mut bodies = [None; MAX_LANES];
        let mut inputs = [[Float4::ZERO; 2]; MAX_LANES];
        for lane in 0..width::<S>() {
            bodies[lane] = members[first_slot + lane].index().map(|body| world.bodies.get(body));
            // SAFETY: the bundles are made in one loop, where each uses only its own slots.
            inputs[lane] = unsafe { fill_slot(first_slot + lane, bodies[lane], world, tables) };
        }
        let (linear, linear_damping) = gather_vector(simd, |lane| inputs[lane][0]);
        let (angular, angular_damping) = gather_vector(simd, |lane| inputs[lane][1]);
        let bundle = Self {
            first_slot,
            acceleration: Spatial { linear, angular },
            damping: [linear_damping, angular_damping],
            unconstrained: Spatial::gather(simd, |lane| tables.velocities.get(first_slot + lane)),
            gained: Spatial::zero(simd),
            displacement: Spatial::zero(simd),
            rotation: Rotation::gather(simd, |_| Quat::IDENTITY.into()),
            gyroscopic: Gyroscopic::new(simd, &bodies),
            saved: Spatial::zero(simd),
        };
        if tables.has_joints {
            bundle.write_spins(tables, bundle.unconstrained.angular);
        }
        bundle
    }

    /// Begins a substep: integrates velocities, and warm starts. The sum of the last substep's
    /// impulses on a body is just what they changed its velocity by, so no pass over the contacts
    /// is needed. If `reapply` is set, the constraints apply the warm start instead.
    #[inline(always)]
    pub fn integrate_velocities(&mut self, reapply: bool, tables: &SharedTables<'_>) {
        let before = self.velocity(tables);
        let warm_start = before - self.unconstrained;
        let mut velocity = before + self.acceleration * tables.timing.h;
        velocity.linear = velocity.linear * self.damping[0];
        velocity.angular = velocity.angular * self.damping[1];
        (self.gained, self.unconstrained) = (velocity - before, velocity);
        self.write(&tables.velocities, if reapply { velocity } else { velocity + warm_start });
    }

    /// Moves the bodies through a substep.
    ///
    /// Contacts and joints constrain the velocity that ends the substep, so a body that they have
    /// pushed moves at that. One in free flight moves at its mean velocity, which is exact on a
    /// parabola.
    #[inline(always)]
    pub fn integrate_positions(&mut self, tables: &SharedTables<'_>) {
        let (h, mut velocity) = (tables.timing.h, self.velocity(tables));
        let Spatial { linear, angular } = velocity - self.unconstrained;
        let pushed = (linear.dot(linear) + angular.dot(angular)).positive();
        let lag = pushed.select(linear.x.constant(0.0), linear.x.constant(0.5));
        let mean = Spatial {
            linear: velocity.linear - self.gained.linear * lag,
            angular: velocity.angular - self.gained.angular * lag,
        };
        self.displacement += mean * h;
        let mut rotation = Rotation::by(mean.angular * h) * self.rotation;
        if let Some(gyroscopic) = &mut self.gyroscopic {
            // Impulses and torques stay as they are while the inertia rotates under them.
            let tumbles = gyroscopic.tumbles;
            let impulse = gyroscopic.momentum(angular);
            let torque = self.acceleration.angular;
            let torque = torque.dot(torque).positive().any().then_some(gyroscopic.momentum(torque));
            let (tumbled, spin) = gyroscopic.rotate(self.rotation, mean.angular, h);
            let spin = spin + (velocity.angular - mean.angular);
            rotation = Rotation::select(tumbles, tumbled, rotation);
            velocity.angular = Vector::select(tumbles, spin, velocity.angular);
            let free = spin - gyroscopic.spin(impulse);
            self.unconstrained.angular = Vector::select(tumbles, free, self.unconstrained.angular);
            if let Some(torque) = torque {
                self.acceleration.angular =
                    Vector::select(tumbles, gyroscopic.spin(torque), self.acceleration.angular);
            }
            self.write(&tables.velocities, velocity);
            self.write_inverse_inertia(tables);
        }
        self.rotation = rotation;
        self.write_displacement(tables);
        if tables.has_joints {
            self.write_rotation(tables);
            self.write_spins(tables, velocity.angular);
        }
    }

    #[inline(always)]
    pub fn begin_impacts(&mut self, tables: &SharedTables<'_>) {
        self.saved = self.velocity(tables);
    }

    /// Keeps the impacts' impulses out of the warm start, which would apply them again.
    #[inline(always)]
    pub fn end_impacts(&mut self, tables: &SharedTables<'_>) {
        self.unconstrained += self.velocity(tables) - self.saved;
    }

    /// Saves the velocities, and zeroes their table for the position correction's
    /// pseudo-velocities.
    #[inline(always)]
    pub fn begin_correction(&mut self, tables: &SharedTables<'_>) {
        self.saved = self.velocity(tables);
        self.write(&tables.velocities, Spatial::zero(self.rotation.scalar.simd()));
    }

    /// Moves the bodies by their pseudo-velocities, and restores their own. The angular velocity of
    /// a body that tumbles rotates with it, which keeps its energy.
    #[inline(always)]
    pub fn end_correction(&mut self, tables: &SharedTables<'_>) {
        let Spatial { linear, angular } = self.velocity(tables) * tables.timing.dt;
        let correction = Spatial {
            linear,
            angular: angular.clamp_length(angular.x.constant(MAX_CORRECTION_TURN)),
        };
        let rotation = Rotation::by(correction.angular);
        self.displacement += correction;
        self.rotation = rotation * self.rotation;
        if let Some(gyroscopic) = &self.gyroscopic {
            let spin = self.saved.angular;
            self.saved.angular = Vector::select(gyroscopic.tumbles, rotation * spin, spin);
        }
        self.write(&tables.velocities, self.saved);
        self.write_displacement(tables);
    }

    /// Writes the results to the world, except for the `islands` that must take the step again.
    #[inline(always)]
    pub fn store(
        &self,
        members: &[SolverBody],
        islands: &[BatchIsland],
        world: &WorldView<'_>,
        tables: &SharedTables<'_>,
    ) {
        for (slot, &member) in (self.first_slot..).zip(&members[self.first_slot..][..width::<S>()])
        {
            let island = &islands[tables.islands[slot] as usize];
            if let (SolverBody::Dynamic(body), true) = (member, island.is_accepted) {
                // SAFETY: a dynamic body is in one slot of one batch, and that is in this bundle.
                unsafe { store_slot(slot, body, island, world, tables) };
            }
        }
    }

    #[inline(always)]
    fn velocity(&self, tables: &SharedTables<'_>) -> Spatial<S> {
        let simd = self.rotation.scalar.simd();
        Spatial::gather(simd, |lane| tables.velocities.get(self.first_slot + lane))
    }

    #[inline(always)]
    fn write(&self, table: &SpatialTable<'_>, spatial: Spatial<S>) {
        self.write_pairs(table, [spatial.linear.scatter(), spatial.angular.scatter()]);
    }

    #[inline(always)]
    fn write_pairs(&self, table: &SpatialTable<'_>, [first, second]: [Rows<S>; 2]) {
        for lane in 0..width::<S>() {
            // SAFETY: in a loop over body bundles, each uses only its own slots.
            let mut pair = unsafe { table.get_mut(self.first_slot + lane) };
            pair[0] = first.lane(lane);
            pair[1] = second.lane(lane);
        }
    }

    #[inline(always)]
    fn write_displacement(&self, tables: &SharedTables<'_>) {
        let Spatial { linear, angular } = self.displacement;
        let change = match &self.gyroscopic {
            Some(gyroscopic) => angular.dot(angular) * gyroscopic.anisotropy,
            None => angular.x.constant(0.0),
        };
        let angular = scatter([angular.x, angular.y, angular.z, change]);
        self.write_pairs(&tables.displacements, [linear.scatter(), angular]);
    }

    #[inline(always)]
    pub fn write_rotation(&self, tables: &SharedTables<'_>) {
        let rotations = self.rotation.scatter();
        for lane in 0..width::<S>() {
            // SAFETY: in a loop over body bundles, each uses only its own slots.
            *unsafe { tables.rotations.get_mut(self.first_slot + lane) } = rotations.lane(lane);
        }
    }

    /// Joints take the path of an anchor for a parabola. That fails at a radian in a substep, which
    /// only `max_substeps` can cause, so there the angular velocity that they see fades away.
    #[inline(always)]
    fn write_spins(&self, tables: &SharedTables<'_>, spin: Vector<S>) {
        let square = spin.dot(spin) * (tables.timing.h * tables.timing.h);
        let spin =
            spin * (square.constant(1.0) / (square * square * (square * square) * 4.0 + 1.0));
        let precession = match &self.gyroscopic {
            Some(gyroscopic) => gyroscopic.precession(spin),
            None => Vector::zero(square.simd()),
        };
        self.write_pairs(&tables.spins, [spin.scatter(), precession.scatter()]);
    }

    #[inline(always)]
    fn write_inverse_inertia(&self, tables: &SharedTables<'_>) {
        let Some(gyroscopic) = &self.gyroscopic else { return };
        let inverse = gyroscopic.inverse_inertia();
        let (diagonal, off_diagonal) = (inverse.diagonal.scatter(), inverse.off_diagonal.scatter());
        for lane in (0..width::<S>()).filter(|&lane| gyroscopic.anisotropy.lane(lane) > 0.0) {
            // SAFETY: in a loop over body bundles, each uses only its own slots.
            let mut mass = unsafe { tables.masses.get_mut(self.first_slot + lane) };
            mass.inverse_inertia[0] = diagonal.lane(lane);
            mass.inverse_inertia[1] = off_diagonal.lane(lane);
        }
    }
}

/// Fills a slot of the tables. Returns the linear and the angular acceleration, each with its
/// damping factor.
///
/// # Safety
///
/// The caller must have `slot` to itself.
unsafe fn fill_slot(
    slot: usize,
    body: Option<&Body>,
    world: &WorldView<'_>,
    tables: &SharedTables<'_>,
) -> [Float4; 2] {
    let velocity = body.map_or(Velocity::ZERO, |body| body.state.velocity);
    let body = body.filter(|body| body.is_dynamic());
    // SAFETY: the caller has the slot to itself.
    let mut mass = unsafe {
        *tables.velocities.get_mut(slot) = [velocity.linear.into(), velocity.angular.into()];
        *tables.displacements.get_mut(slot) = [Float4::ZERO; 2];
        *tables.capacities.get_mut(slot) = Capacity::of(body);
        tables.masses.get_mut(slot)
    };
    let Some(body) = body else {
        let inverse_mass = Float4::new(Vec3::ZERO, substeps::tolerance(f32::MAX, f32::MAX));
        *mass = MassData { inverse_mass, ..MassData::default() };
        return [Float4::new(Vec3::ZERO, 1.0); 2];
    };

    let acceleration = body.acceleration(world.step.gravity);
    let inverse_inertia = body.inverse_inertia();
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = inverse_inertia;
    *mass = MassData {
        inverse_mass: Float4::new(body.spec.inverse_mass(), body.tolerance()),
        inverse_inertia: [Float4([x.x, y.y, z.z, 0.0]), Float4([y.z, z.x, x.y, 0.0])],
        acceleration: Float4::new(acceleration, 1.0 / body.spec.mass.mass),
    };
    let factor =
        |damping: f32| if damping == 0.0 { 1.0 } else { libm::expf(-damping * tables.timing.h) };
    [
        Float4::new(acceleration, factor(body.spec.linear_damping)),
        Float4::new(inverse_inertia * body.torque, factor(body.spec.angular_damping)),
    ]
}

/// Writes a body's results to the world, queues it for CCD if it is fast, and tests it for sleep.
///
/// # Safety
///
/// The caller must have the body at `index` to itself.
unsafe fn store_slot(
    slot: usize,
    index: BodyIndex,
    island: &BatchIsland,
    world: &WorldView<'_>,
    tables: &SharedTables<'_>,
) {
    // SAFETY: the caller has the body to itself, in each of these tables.
    let (mut body, mut motion, mut is_resting) = unsafe {
        let at = index.slot();
        *world.histories.get_mut(at) = island.next;
        (world.bodies.get_mut(index), world.motions.get_mut(at), world.is_resting.get_mut(at))
    };
    let [translation, turn] = tables.displacements.get(slot).map(|row| row.xyz());
    // Adding zero clears a negative zero, which may depend on what shared the bundle.
    let [linear, angular] = tables.velocities.get(slot).map(|row| row.xyz() + 0.0);
    let (arc, start_rotation) = (body.angular_bound(turn), body.state.pose.rotation);
    let deviation = translation.distance(motion.next.translation) + arc;
    let delta = Quat::from_array(tables.rotations.get(slot).0);
    let end_rotation = math::normalize(math::multiply(delta, start_rotation));
    if deviation > body.half_thickness && deviation.is_finite() {
        let rotations = [start_rotation, end_rotation];
        let sweep = BodySweep::between(&body.spec.mass, [Vec3::ZERO, translation], rotations, turn);
        world.fast_bodies.push(FastBody { index, origin: body.center, sweep });
    }
    body.center += translation.as_dvec3();
    body.state.pose.rotation = end_rotation;
    body.state.pose.position =
        body.center - math::rotate(end_rotation, body.spec.mass.center).as_dvec3();
    body.state.velocity = Velocity { linear, angular };
    // The position correction moves a body without a velocity.
    let is_slow = body.spec.fastest_speed(&body.state.velocity) < SLEEP_SPEED
        && translation.length() + arc < SLEEP_SPEED * tables.timing.dt;
    *is_resting = body.spec.can_sleep && is_slow;
    motion.last = PredictedMotion { translation, angular_bound: arc };
}
