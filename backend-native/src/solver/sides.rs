//! The two bodies of the constraint in each lane.

use std::mem::MaybeUninit;

use super::layout::IslandEntry;
use super::loads::Support;
use super::schedule::{GROUND, Seats};
use super::tables::SharedTables;
use crate::lanes::{
    MAX_LANES, Mask, Real, Rotation, Row, Simd, Symmetric, Twist, Vector, gather_vector, width,
};
use crate::shared::{Indices, Shared};

#[derive(Clone, Copy)]
pub struct Side<S: Simd> {
    slots: Indices,
    pub inverse_mass: Vector<S>,
    pub inverse_inertia: Symmetric<S>,
}

impl<S: Simd> Side<S> {
    /// With the bodies' tolerance.
    #[inline(always)]
    fn new(simd: S, slots: [u32; MAX_LANES], tables: &SharedTables<'_>) -> (Self, Real<S>) {
        let slots = Indices::new(slots);
        let responses = tables.responses.pick(&slots);
        let (inverse_mass, tolerance) =
            gather_vector(simd, |lane| responses.get(lane).inverse_mass);
        let inverse_inertia = Self::inverse_inertia(simd, &slots, tables);
        (Self { slots, inverse_mass, inverse_inertia }, tolerance)
    }

    #[inline(always)]
    fn inverse_inertia(simd: S, slots: &Indices, tables: &SharedTables<'_>) -> Symmetric<S> {
        let responses = tables.responses.pick(slots);
        Symmetric {
            diagonal: Vector::gather(simd, |lane| responses.get(lane).inverse_inertia[0]),
            across: Vector::gather(simd, |lane| responses.get(lane).inverse_inertia[1]),
        }
    }

    /// Takes the inverse inertia that the bodies of the `chosen` lanes have now.
    #[inline(always)]
    pub fn update_inertia(&mut self, chosen: Mask<S>, tables: &SharedTables<'_>) {
        if chosen.any() {
            let (new, old) =
                (Self::inverse_inertia(self.simd(), &self.slots, tables), self.inverse_inertia);
            self.inverse_inertia = Symmetric {
                diagonal: Vector::select(chosen, new.diagonal, old.diagonal),
                across: Vector::select(chosen, new.across, old.across),
            };
        }
    }

    /// Takes the inverse masses that the bodies have been given since the step began.
    #[inline(always)]
    pub fn update_mass(&mut self, tables: &SharedTables<'_>) {
        let responses = tables.responses.pick(&self.slots);
        self.inverse_mass = Vector::gather(self.simd(), |lane| responses.get(lane).inverse_mass);
    }

    /// The angular velocity with which the bodies last moved, and their precession.
    #[inline(always)]
    pub fn spin(&self, tables: &SharedTables<'_>) -> [Vector<S>; 2] {
        let Twist { linear: spin, angular: precession } = self.read(&tables.spins);
        [spin, precession]
    }

    /// With the square of the share by which their inverse inertia may have changed.
    #[inline(always)]
    fn displacement(&self, tables: &SharedTables<'_>) -> (Twist<S>, Real<S>) {
        if self.is_ground() {
            return (Twist::zero(self.simd()), Real::splat(self.simd(), 0.0));
        }
        let rows = tables.displacements.pick(&self.slots);
        let (angular, change) = gather_vector(self.simd(), |lane| rows.get(lane)[1]);
        (Twist { linear: Vector::gather(self.simd(), |lane| rows.get(lane)[0]), angular }, change)
    }

    /// And the inverse mass that it would have with no axis locked.
    #[inline(always)]
    pub fn acceleration(&self, tables: &SharedTables<'_>) -> (Vector<S>, Real<S>) {
        let responses = tables.responses.pick(&self.slots);
        gather_vector(self.simd(), |lane| responses.get(lane).acceleration)
    }

    #[inline(always)]
    pub fn turn(&self, tables: &SharedTables<'_>) -> Rotation<S> {
        let turns = tables.turns.pick(&self.slots);
        Rotation::gather(self.simd(), |lane| *turns.get(lane))
    }

    /// How far the body in `lane` has moved in the step.
    #[inline(always)]
    pub fn shift(&self, tables: &SharedTables<'_>, lane: usize) -> Row {
        tables.displacements.pick(&self.slots).get(lane)[0]
    }

    /// Whole colours hold on to the ground, which need not be read or written.
    #[inline(always)]
    fn is_ground(&self) -> bool {
        const { assert!(GROUND == 0) };
        self.slots.are_all_zero()
    }

    #[inline(always)]
    fn read(&self, table: &Shared<'_, [Row; 2]>) -> Twist<S> {
        if self.is_ground() {
            return Twist::zero(self.simd());
        }
        let twists = table.pick(&self.slots);
        Twist::gather(self.simd(), |lane| twists.get(lane))
    }

    #[inline(always)]
    fn write(&self, table: &Shared<'_, [Row; 2]>, twist: Twist<S>) {
        if self.is_ground() {
            return;
        }
        let (linear, angular) = (twist.linear.rows(), twist.angular.rows());
        let (twists, mut waste) = (table.pick(&self.slots), MaybeUninit::uninit());
        for lane in 0..width::<S>() {
            twists.set(lane, [linear[lane], angular[lane]], &mut waste);
        }
    }

    #[inline(always)]
    fn simd(&self) -> S {
        self.inverse_mass.x.simd()
    }
}

#[derive(Clone, Copy)]
pub struct Sides<S: Simd>(pub [Side<S>; 2]);

impl<S: Simd> Sides<S> {
    /// With the [tolerance](physics_core::fallback::substeps::tolerance) of the smaller body.
    #[inline(always)]
    pub fn new(simd: S, seats: &Seats, tables: &SharedTables<'_>) -> (Self, Real<S>) {
        let first = Side::new(simd, seats.slots[0], tables);
        let second = Side::new(simd, seats.slots[1], tables);
        (Self([first.0, second.0]), first.1.min(second.1))
    }

    /// The place of a lane's island among those of the batch.
    #[inline(always)]
    pub fn island(&self, lane: usize, tables: &SharedTables<'_>) -> usize {
        tables.islands[self.0[0].slots.get(lane).max(self.0[1].slots.get(lane))] as usize
    }

    /// What the two bodies of a lane may bear together.
    #[inline(always)]
    pub fn support(&self, lane: usize, tables: &SharedTables<'_>) -> Support {
        let [first, second] = [self.0[0].slots.get(lane), self.0[1].slots.get(lane)];
        tables.supports.get(first).with(*tables.supports.get(second))
    }

    /// Notes that a contact pushed the bodies of a lane.
    #[inline(always)]
    pub fn press(&self, lane: usize, tables: &SharedTables<'_>) {
        for slot in [self.0[0].slots.get(lane), self.0[1].slots.get(lane)] {
            tables.supports.update(slot, |support| support.is_pressed = slot != GROUND as usize);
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

    /// Which of the first so many `lanes` are in a round of impacts, if any is.
    #[inline(always)]
    pub fn in_round(
        &self,
        lanes: usize,
        islands: &[IslandEntry],
        tables: &SharedTables<'_>,
    ) -> Option<Mask<S>> {
        let mut speeds = [0.0; MAX_LANES];
        for (lane, speed) in speeds.iter_mut().enumerate().take(lanes) {
            *speed = islands[self.island(lane, tables)].impacts.speed;
        }
        let in_round = Real::from_lanes(self.0[0].simd(), &speeds).positive();
        in_round.any().then_some(in_round)
    }

    #[inline(always)]
    pub fn velocities(&self, tables: &SharedTables<'_>) -> [Twist<S>; 2] {
        [self.0[0].read(&tables.velocities), self.0[1].read(&tables.velocities)]
    }

    /// With the square of the share by which each side's inverse inertia may have changed.
    #[inline(always)]
    pub fn displacements(&self, tables: &SharedTables<'_>) -> ([Twist<S>; 2], [Real<S>; 2]) {
        let (first, second) = (self.0[0].displacement(tables), self.0[1].displacement(tables));
        ([first.0, second.0], [first.1, second.1])
    }

    #[inline(always)]
    pub fn set_velocities(&self, tables: &SharedTables<'_>, velocities: [Twist<S>; 2]) {
        self.0[0].write(&tables.velocities, velocities[0]);
        self.0[1].write(&tables.velocities, velocities[1]);
    }

    /// Gives the second body a `linear` impulse with the angular impulse `moments[1]`, and the
    /// first their opposites.
    #[inline(always)]
    pub fn push(&self, velocities: &mut [Twist<S>; 2], linear: Vector<S>, moments: [Vector<S>; 2]) {
        let [first, second] = &self.0;
        velocities[0] -= Twist {
            linear: first.inverse_mass * linear,
            angular: first.inverse_inertia * moments[0],
        };
        velocities[1] += Twist {
            linear: second.inverse_mass * linear,
            angular: second.inverse_inertia * moments[1],
        };
    }

    /// Like [`push`](Self::push), with no linear impulse.
    #[inline(always)]
    pub fn spin(&self, velocities: &mut [Twist<S>; 2], moments: [Vector<S>; 2]) {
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

/// How the second body's point at `arms[1]` moves against the first's at `arms[0]`.
#[inline(always)]
pub fn relative<S: Simd>(twists: &[Twist<S>; 2], arms: &[Vector<S>; 2]) -> Twist<S> {
    Twist {
        linear: twists[1].at(arms[1]) - twists[0].at(arms[0]),
        angular: twists[1].angular - twists[0].angular,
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
