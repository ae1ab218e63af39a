//! The two bodies of the constraint in each lane: gathers their state, and applies impulses to
//! them.

use super::impact_round::ImpactRound;
use super::island::BatchIsland;
use super::schedule::{BundleLanes, GROUND};
use super::tables::{Capacity, SharedTables, SpatialTable};
use crate::parallel::LaneIndices;
use crate::simd::{
    Float4, MAX_LANES, Mask, Real, Rotation, Simd, Spatial, Symmetric, Vector, gather_vector, width,
};

#[derive(Clone, Copy)]
pub struct BundleBody<S: Simd> {
    slots: LaneIndices,
    pub inverse_mass: Vector<S>,
    pub inverse_inertia: Symmetric<S>,
    /// The lanes in which the body dominates the other, and counts as infinitely heavy.
    pub is_immovable: Mask<S>,
}

impl<S: Simd> BundleBody<S> {
    /// Gathers the masses of the bodies in `slots`. Also returns each body's tolerance.
    #[inline(always)]
    fn new(simd: S, slots: [u32; MAX_LANES], tables: &SharedTables<'_>) -> (Self, Real<S>) {
        let slots = LaneIndices::new(slots);
        let masses = tables.masses.lanes(&slots);
        let (inverse_mass, tolerance) = gather_vector(simd, |lane| masses.get(lane).inverse_mass);
        let inverse_inertia = Self::inverse_inertia(simd, &slots, tables);
        (Self { slots, inverse_mass, inverse_inertia, is_immovable: Mask::none(simd) }, tolerance)
    }

    #[inline(always)]
    fn inverse_inertia(simd: S, slots: &LaneIndices, tables: &SharedTables<'_>) -> Symmetric<S> {
        let masses = tables.masses.lanes(slots);
        Symmetric {
            diagonal: Vector::gather(simd, |lane| masses.get(lane).inverse_inertia[0]),
            off_diagonal: Vector::gather(simd, |lane| masses.get(lane).inverse_inertia[1]),
        }
    }

    #[inline(always)]
    pub fn make_immovable(&mut self, lanes: Mask<S>) {
        let (zero, Symmetric { diagonal, off_diagonal }) =
            (Vector::zero(self.simd()), self.inverse_inertia);
        self.is_immovable = lanes;
        self.inverse_mass = Vector::select(lanes, zero, self.inverse_mass);
        self.inverse_inertia = Symmetric {
            diagonal: Vector::select(lanes, zero, diagonal),
            off_diagonal: Vector::select(lanes, zero, off_diagonal),
        };
    }

    /// Reloads the inverse inertia in the `chosen` lanes.
    #[inline(always)]
    pub fn update_inertia(&mut self, chosen: Mask<S>, tables: &SharedTables<'_>) {
        let chosen = chosen & !self.is_immovable;
        if chosen.any() {
            let (new, old) =
                (Self::inverse_inertia(self.simd(), &self.slots, tables), self.inverse_inertia);
            self.inverse_inertia = Symmetric {
                diagonal: Vector::select(chosen, new.diagonal, old.diagonal),
                off_diagonal: Vector::select(chosen, new.off_diagonal, old.off_diagonal),
            };
        }
    }

    /// Reloads the inverse mass, which a direct solve changes for the position correction.
    #[inline(always)]
    pub fn update_mass(&mut self, tables: &SharedTables<'_>) {
        let masses = tables.masses.lanes(&self.slots);
        let new = Vector::gather(self.simd(), |lane| masses.get(lane).inverse_mass);
        self.inverse_mass = Vector::select(self.is_immovable, self.inverse_mass, new);
    }

    /// The angular velocity with which the bodies last moved, and their precession.
    #[inline(always)]
    pub fn spin(&self, tables: &SharedTables<'_>) -> [Vector<S>; 2] {
        let Spatial { linear: spin, angular: precession } = self.read(&tables.spins);
        [spin, precession]
    }

    /// The displacement since the step began, and the square of the fraction by which the inverse
    /// inertia may have changed.
    #[inline(always)]
    fn displacement(&self, tables: &SharedTables<'_>) -> (Spatial<S>, Real<S>) {
        if self.is_ground() {
            return (Spatial::zero(self.simd()), Real::splat(self.simd(), 0.0));
        }
        let rows = tables.displacements.lanes(&self.slots);
        let (angular, change) = gather_vector(self.simd(), |lane| rows.get(lane)[1]);
        (Spatial { linear: Vector::gather(self.simd(), |lane| rows.get(lane)[0]), angular }, change)
    }

    /// The acceleration from gravity and forces, and the inverse mass that the bodies would have
    /// with no axis locked.
    #[inline(always)]
    pub fn acceleration(&self, tables: &SharedTables<'_>) -> (Vector<S>, Real<S>) {
        let masses = tables.masses.lanes(&self.slots);
        gather_vector(self.simd(), |lane| masses.get(lane).acceleration)
    }

    #[inline(always)]
    pub fn rotation(&self, tables: &SharedTables<'_>) -> Rotation<S> {
        let rotations = tables.rotations.lanes(&self.slots);
        Rotation::gather(self.simd(), |lane| *rotations.get(lane))
    }

    /// How far the body in `lane` has moved in the step.
    #[inline(always)]
    pub fn translation(&self, tables: &SharedTables<'_>, lane: usize) -> Float4 {
        tables.displacements.lanes(&self.slots).get(lane)[0]
    }

    /// Whether every lane holds the ground, which need not be read or written. That is common,
    /// since some colours have the ground on one side of every constraint.
    #[inline(always)]
    fn is_ground(&self) -> bool {
        const { assert!(GROUND == 0) };
        self.slots.are_all_zero()
    }

    #[inline(always)]
    fn read(&self, table: &SpatialTable<'_>) -> Spatial<S> {
        if self.is_ground() {
            return Spatial::zero(self.simd());
        }
        let motions = table.lanes(&self.slots);
        Spatial::gather(self.simd(), |lane| motions.get(lane))
    }

    #[inline(always)]
    fn write(&self, table: &SpatialTable<'_>, spatial: Spatial<S>) {
        if self.is_ground() {
            return;
        }
        let parts = [spatial.linear.scatter(), spatial.angular.scatter()];
        // SAFETY: constraints write only in a loop over one colour or on a single thread, and the
        // bundles of a colour share no slot but the ground's.
        unsafe { table.lanes(&self.slots).set(width::<S>(), |lane, part| parts[part].lane(lane)) };
    }

    #[inline(always)]
    fn simd(&self) -> S {
        self.inverse_mass.x.simd()
    }
}

#[derive(Clone, Copy)]
pub struct BodyPair<S: Simd>(pub [BundleBody<S>; 2]);

impl<S: Simd> BodyPair<S> {
    /// Gathers the bodies of a bundle. Also returns the
    /// [tolerance](physics_core::fallback::substeps::tolerance) of the smaller body.
    #[inline(always)]
    pub fn new(simd: S, lanes: &BundleLanes, tables: &SharedTables<'_>) -> (Self, Real<S>) {
        let first = BundleBody::new(simd, lanes.slots[0], tables);
        let second = BundleBody::new(simd, lanes.slots[1], tables);
        (Self([first.0, second.0]), first.1.min(second.1))
    }

    /// The index of a lane's island in the batch.
    #[inline(always)]
    pub fn island(&self, lane: usize, tables: &SharedTables<'_>) -> usize {
        tables.islands[self.0[0].slots.get(lane).max(self.0[1].slots.get(lane))] as usize
    }

    /// The combined capacity of the two bodies of a lane.
    #[inline(always)]
    pub fn capacity(&self, lane: usize, tables: &SharedTables<'_>) -> Capacity {
        let [first, second] = [self.0[0].slots.get(lane), self.0[1].slots.get(lane)];
        tables.capacities.get(first).with(*tables.capacities.get(second))
    }

    /// Notes that a contact pushed the bodies of a lane.
    #[inline(always)]
    pub fn mark_pressed(&self, lane: usize, tables: &SharedTables<'_>) {
        for slot in [self.0[0].slots.get(lane), self.0[1].slots.get(lane)] {
            // SAFETY: requests are made on the batch's own thread, between parallel loops.
            unsafe { tables.capacities.get_mut(slot) }.is_pressed = slot != GROUND as usize;
        }
    }

    /// The lanes whose island has joints.
    #[inline(always)]
    pub fn is_in_mechanism(&self, tables: &SharedTables<'_>) -> Mask<S> {
        let mut flags = [0.0; MAX_LANES];
        for (lane, flag) in
            flags.iter_mut().enumerate().take(if tables.has_joints { width::<S>() } else { 0 })
        {
            *flag = f32::from(tables.jointed_islands[self.island(lane, tables)]);
        }
        Real::from_lanes(self.0[0].simd(), &flags).positive()
    }

    /// Which of the first so many `lanes` are in a round of impacts. `None` if none is.
    #[inline(always)]
    pub fn in_round(
        &self,
        lanes: usize,
        islands: &[BatchIsland],
        tables: &SharedTables<'_>,
    ) -> Option<Mask<S>> {
        let in_round = self.of_rounds(lanes, islands, tables, |round| round.speed).positive();
        in_round.any().then_some(in_round)
    }

    /// A `value` from the round of impacts of each of the first so many `lanes`.
    #[inline(always)]
    pub fn of_rounds(
        &self,
        lanes: usize,
        islands: &[BatchIsland],
        tables: &SharedTables<'_>,
        value: impl Fn(&ImpactRound) -> f32,
    ) -> Real<S> {
        let mut values = [0.0; MAX_LANES];
        for (lane, own) in values.iter_mut().enumerate().take(lanes) {
            *own = value(&islands[self.island(lane, tables)].impacts);
        }
        Real::from_lanes(self.0[0].simd(), &values)
    }

    #[inline(always)]
    pub fn velocities(&self, tables: &SharedTables<'_>) -> [Spatial<S>; 2] {
        [self.0[0].read(&tables.velocities), self.0[1].read(&tables.velocities)]
    }

    /// Both displacements since the step began, and the square of the fraction by which each body's
    /// inverse inertia may have changed.
    #[inline(always)]
    pub fn displacements(&self, tables: &SharedTables<'_>) -> ([Spatial<S>; 2], [Real<S>; 2]) {
        let (first, second) = (self.0[0].displacement(tables), self.0[1].displacement(tables));
        ([first.0, second.0], [first.1, second.1])
    }

    #[inline(always)]
    pub fn set_velocities(&self, tables: &SharedTables<'_>, velocities: [Spatial<S>; 2]) {
        self.0[0].write(&tables.velocities, velocities[0]);
        self.0[1].write(&tables.velocities, velocities[1]);
    }

    /// Gives the second body a `linear` impulse with the angular impulse `moments[1]`, and the
    /// first their opposites.
    #[inline(always)]
    pub fn apply_impulse(
        &self,
        velocities: &mut [Spatial<S>; 2],
        linear: Vector<S>,
        moments: [Vector<S>; 2],
    ) {
        let [first, second] = &self.0;
        velocities[0] -= Spatial {
            linear: first.inverse_mass * linear,
            angular: first.inverse_inertia * moments[0],
        };
        velocities[1] += Spatial {
            linear: second.inverse_mass * linear,
            angular: second.inverse_inertia * moments[1],
        };
    }

    /// The same for an impulse with a couple, which acts at the ends of the `arms`.
    #[inline(always)]
    pub fn apply_wrench(
        &self,
        velocities: &mut [Spatial<S>; 2],
        arms: &[Vector<S>; 2],
        wrench: Spatial<S>,
    ) {
        self.apply_impulse(velocities, wrench.linear, moments(arms, wrench.linear, wrench.angular));
    }

    /// Like [`apply_impulse`](Self::apply_impulse), with no linear part.
    #[inline(always)]
    pub fn apply_angular_impulse(&self, velocities: &mut [Spatial<S>; 2], moments: [Vector<S>; 2]) {
        velocities[0].angular -= self.0[0].inverse_inertia * moments[0];
        velocities[1].angular += self.0[1].inverse_inertia * moments[1];
    }

    #[inline(always)]
    pub fn greatest_inverse_mass(&self) -> Real<S> {
        let [first, second] = [self.0[0].inverse_mass, self.0[1].inverse_mass];
        first.x.max(first.y).max(first.z).max(second.x).max(second.y).max(second.z)
    }

    #[inline(always)]
    pub fn is_first_harder_to_turn(&self) -> Mask<S> {
        self.0[1].inverse_inertia.diagonal.sum().above(self.0[0].inverse_inertia.diagonal.sum())
    }

    #[inline(always)]
    pub fn inverse_mass(&self) -> Vector<S> {
        self.0[0].inverse_mass + self.0[1].inverse_mass
    }
}

/// The motion of the second body's point at `arms[1]`, relative to the first's at `arms[0]`.
#[inline(always)]
pub fn relative<S: Simd>(motions: &[Spatial<S>; 2], arms: &[Vector<S>; 2]) -> Spatial<S> {
    Spatial {
        linear: motions[1].at(arms[1]) - motions[0].at(arms[0]),
        angular: motions[1].angular - motions[0].angular,
    }
}

/// The moment about each centre of mass of an `impulse` at `arms`, together with a `couple`.
#[inline(always)]
pub fn moments<S: Simd>(
    arms: &[Vector<S>; 2],
    impulse: Vector<S>,
    couple: Vector<S>,
) -> [Vector<S>; 2] {
    [arms[0].cross(impulse) + couple, arms[1].cross(impulse) + couple]
}
