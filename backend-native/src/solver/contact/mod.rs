//! Contact constraints, with one [manifold](crate::world::manifold) in each lane.
//!
//! The relative motion at a manifold's centre has six components. Three open and close its points:
//! the speed along the normal `n`, and the rocking about the tangents `t` and `b`. These are the
//! *opening speeds*. The other three slide and twist, and belong to friction. So the points are
//! solved against each other in three dimensions, and one impulse is applied to the bodies for all
//! of them.

mod block;
pub mod class;
mod frame;
mod friction;
pub mod impact;
mod normal;
mod prefetch;
pub mod prepare;
pub mod projection;
pub mod request;
mod rolling;
mod spring;
pub mod store;

use physics_core::collide::MAX_POINTS;

use super::body_pair::BodyPair;
use super::deflection::Deflection;
use super::softness::Pass;
use super::tables::SharedTables;
use crate::simd::{MAX_LANES, Mask, Real, Simd, Spatial, Symmetric, Vector, vectorize};
use crate::tuning::STALE_INERTIA;
use frame::{ContactFrame, Point};
use friction::{Friction, NormalLoad};
use normal::Couplings;
use prefetch::Reads;
use rolling::Rolling;
use spring::Spring;

/// The fields are in order of use, so that a pass does not load into cache what it leaves out.
#[repr(C)]
pub struct ContactBundle<S: Simd> {
    /// The most points in any lane.
    point_count: usize,
    /// How many lanes are in use.
    lane_count: usize,
    /// Whether any lane has restitution, and whether any `began_fast`.
    pub is_elastic: bool,
    pub is_fast: bool,
    /// Whether the position correction has work here.
    pub has_drift: bool,
    has_extras: bool,
    /// Whether no lane has had an impulse in this step, and none has extras.
    is_idle: bool,
    /// Whether any lane has a `spring`.
    is_soft: bool,
    /// Whether an arm has been rejoined since the last biased pass.
    has_moved: bool,
    bodies: BodyPair<S>,
    frame: ContactFrame<S>,
    couplings: Couplings<S>,
    /// The integral of the opening speeds since the step began.
    opened: Vector<S>,
    /// The [softness](super::softness) of the biased pass.
    bias_rate: Real<S>,
    mass_scale: Real<S>,
    /// The most impulse on a point, where it would [crush](super::crush) something.
    max_impulse: Real<S>,
    /// The lanes whose friction is solved in both passes: those in a mechanism, or in a hard
    /// impact.
    eager_friction: Mask<S>,
    points: [Point<S>; MAX_POINTS],
    /// From the end of the first arm to that of the second, before the bodies' displacements...
    span: Vector<S>,
    /// ...and the square of how far that may grow before an arm is moved to close it.
    span_tolerance: Real<S>,
    friction: Friction<S>,
    /// The inverse effective mass: how the opening speeds answer an impulse along `n` and angular
    /// impulses about `t` and `b`.
    k_matrix: Symmetric<S>,
    /// The angular impulse on each body that the warm start lacks since an arm was moved.
    pending: [Vector<S>; 2],
    /// The pair's inverse mass, with no axis locked.
    inverse_mass: Real<S>,
    /// The factor by which locked axes raise the effective mass. Pushed out at the usual rate, a
    /// body that can hardly move along the normal would shoot away sideways.
    lock_ratio: Real<S>,
    /// The spring of the deepest point, and that point's penetration after the substeps.
    deflection: Deflection<S>,
    last_deflection: Real<S>,
    /// The penetration of each point that its spring does not see.
    drifts: [Real<S>; MAX_POINTS],
    restitution: Real<S>,
    /// The mass of the heavier dynamic body, and the greatest approach speed when the step began.
    greater_mass: Real<S>,
    initial_speed: Real<S>,
    /// Whether a point was closing fast enough for a hard impact when the step began.
    began_fast: Mask<S>,
    /// A hard impact is first braked so as to arrive, and stopped after the substep that takes it
    /// there.
    arriving: Mask<S>,
    arrived: Mask<S>,
    /// The greatest speed that made an impact inexact: of a bounce, which comes early, or of a
    /// slip.
    impact_speed: Real<S>,
    /// The greatest fraction by which an effective mass changed at once, under a load.
    mass_change: Real<S>,
    approach_speeds: [Real<S>; MAX_POINTS],
    indices: [u32; MAX_LANES],
    /// The conveyor's velocity. It and what follows count only if the bundle `has_extras`.
    conveyor: [Real<S>; 2],
    rolling: Rolling<S>,
    /// The friction along `t`, where it is axial. Elsewhere it is negative.
    axial_friction: Real<S>,
    spring: Option<Spring<S>>,
}

impl<S: Simd> ContactBundle<S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.bias_rate.simd()
    }

    #[inline(always)]
    fn points(&self) -> &[Point<S>] {
        &self.points[..self.point_count]
    }

    /// The current separation of `point`, leaving out its drift.
    #[inline(always)]
    fn separation(&self, point: &Point<S>) -> Real<S> {
        point.separation + point.normal_part(self.opened)
    }

    /// Applies the impulses of the last substep again.
    #[inline(always)]
    pub fn warm_start(&mut self, tables: &SharedTables<'_>) {
        self.has_moved = false;
        if self.is_idle {
            return;
        }
        self.prefetch_next(Reads::Biased, 0, 2);
        let mut velocities = self.bodies.velocities(tables);
        let mut load = Vector::zero(self.simd());
        for point in self.points() {
            load += point.load(point.impulse);
        }
        self.prefetch_next(Reads::Biased, 1, 2);
        let wrench =
            self.frame.wrench(load) + self.friction.wrench(&self.frame, self.friction.impulse);
        self.bodies.apply_wrench(&mut velocities, &self.frame.arms, wrench);
        if self.has_extras {
            self.bodies.apply_angular_impulse(&mut velocities, [self.rolling.impulse; 2]);
        }
        self.bodies.set_velocities(tables, velocities);
    }

    /// One Gauss-Seidel pass over the points, the rolling resistance and the friction.
    #[inline(always)]
    pub fn solve(&mut self, pass: Pass, tables: &SharedTables<'_>) {
        let h = tables.timing.h;
        if pass == Pass::Relax {
            self.update_separations(tables);
        }
        let mut velocities = self.bodies.velocities(tables);
        if pass == Pass::Biased && std::mem::take(&mut self.has_moved) && !self.is_idle {
            self.bodies.apply_angular_impulse(&mut velocities, self.pending);
        }
        let speeds = self.frame.opening(&velocities);
        if self.is_idle && normal::stays_idle(self, pass, speeds, h) {
            return self.end_pass(pass);
        }
        self.is_idle = false;
        let (load, normal_load) = normal::solve(self, pass, speeds, h);
        self.frame.apply_impulse(&self.bodies, &mut velocities, load);

        if self.has_extras {
            self.rolling.solve(&self.bodies, &mut velocities, normal_load.total());
        }
        // In a quiet pile, friction that is within its limit can wait for the relaxing pass.
        let applied = self.friction.impulse;
        if pass == Pass::Biased {
            let is_due = self.eager_friction | self.friction.exceeds(&normal_load);
            if is_due.any() {
                self.friction.impulse =
                    self.solve_friction::<false>(&mut velocities, applied, &normal_load, is_due);
            }
        } else {
            let all = Mask::all(self.simd());
            self.friction.impulse =
                self.solve_friction::<false>(&mut velocities, applied, &normal_load, all);
            self.friction.accumulate(self.friction.impulse);
        }
        self.bodies.set_velocities(tables, velocities);
        self.end_pass(pass);
    }

    #[inline(always)]
    fn end_pass(&mut self, pass: Pass) {
        if pass == Pass::Relax && self.is_fast {
            (self.arrived, self.arriving) = (self.arriving, Mask::none(self.simd()));
        }
    }

    /// [Solves](Friction::solve) friction in the `chosen` lanes, from the impulse that is `applied` already.
    #[inline(always)]
    fn solve_friction<const ANEW: bool>(
        &self,
        velocities: &mut [Spatial<S>; 2],
        applied: Vector<S>,
        normal_load: &NormalLoad<S>,
        chosen: Mask<S>,
    ) -> Vector<S> {
        let slip = self.slip(velocities);
        let mut impulse = self.friction.solve::<ANEW>(slip, applied, normal_load);
        if self.has_extras && self.is_axial().any() {
            let axial = self.friction.solve_axial(self.axial_friction, slip, applied, normal_load);
            impulse = Vector::select(self.is_axial(), axial, impulse);
        }
        let impulse = Vector::select(chosen, impulse, applied);
        let wrench = self.friction.wrench(&self.frame, impulse - applied);
        self.bodies.apply_wrench(velocities, &self.frame.arms, wrench);
        impulse
    }

    /// The slip over the surface, which may be a conveyor.
    #[inline(always)]
    fn slip(&self, velocities: &[Spatial<S>; 2]) -> Vector<S> {
        let mut slip = self.friction.slip(&self.frame, velocities);
        if self.has_extras {
            (slip.x, slip.y) = (slip.x - self.conveyor[0], slip.y - self.conveyor[1]);
        }
        slip
    }

    #[inline(always)]
    fn is_axial(&self) -> Mask<S> {
        !(-self.axial_friction).positive()
    }

    /// Updates the separations, and the effective masses where a body has rotated or slid far
    /// enough.
    #[inline(always)]
    fn update_separations(&mut self, tables: &SharedTables<'_>) {
        let (displacements, changes) = self.bodies.displacements(tables);
        let max = self.bias_rate.constant(STALE_INERTIA * STALE_INERTIA);
        let stale = [changes[0].above(max), changes[1].above(max)];
        let span = self.span + displacements[1].linear - displacements[0].linear;
        let has_slid = span.dot(span).above(self.span_tolerance);
        if (stale[0] | stale[1] | has_slid).any() {
            if has_slid.any() {
                self.rejoin_arms(Vector::select(has_slid, span, Vector::zero(max.simd())));
            }
            self.update_masses(stale, tables);
        }
        self.opened = self.frame.opening(&displacements);
    }

    /// Moves an arm by `span`, since impulses keep the angular momentum only while both arms end at
    /// one point. A longer arm matters least to the body that is harder to turn.
    #[inline(always)]
    fn rejoin_arms(&mut self, span: Vector<S>) {
        let (frame, friction, zero) =
            (&self.frame, self.friction.impulse, Vector::zero(span.x.simd()));
        let mut impulse = frame.tangent * friction.x + frame.bitangent() * friction.y;
        for point in self.points() {
            impulse += frame.normal * point.impulse;
        }
        let first = Vector::select(self.bodies.is_first_harder_to_turn(), span, zero);
        let shifts = [first, first - span];
        self.pending = [shifts[0].cross(impulse), shifts[1].cross(impulse)];
        self.frame.arms = [frame.arms[0] + shifts[0], frame.arms[1] + shifts[1]];
        self.span -= span;
        self.has_moved = true;
    }

    /// Reloads each body's inertia in its `chosen` lanes, and finds the effective masses again.
    #[inline(never)]
    pub fn update_masses(&mut self, chosen: [Mask<S>; 2], tables: &SharedTables<'_>) {
        vectorize!(self.simd(), {
            self.bodies.0[0].update_inertia(chosen[0], tables);
            self.bodies.0[1].update_inertia(chosen[1], tables);
            self.k_matrix = self.frame.k_matrix(&self.bodies, self.inverse_mass);
            let (trace, mut load) = (self.friction.trace(), self.bias_rate.constant(0.0));
            self.friction.update_mass(&self.frame, &self.bodies);
            let mut change = relative_change(trace, self.friction.trace());
            for point in &mut self.points[..self.point_count] {
                let mass = point.effective_mass;
                point.update_mass(&self.k_matrix);
                change = change.max(relative_change(mass, point.effective_mass));
                load += point.impulse;
            }
            self.couplings = Couplings::new(self.points(), &self.k_matrix);
            self.mass_change = self.mass_change.max(load.positive().keep(change));
        });
    }
}

/// The change as a fraction of the lesser value.
#[inline(always)]
fn relative_change<S: Simd>(old: Real<S>, new: Real<S>) -> Real<S> {
    (new - old).abs() * old.min(new).recip_or_zero()
}
