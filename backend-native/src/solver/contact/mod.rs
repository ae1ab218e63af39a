//! Contacts, one [`Patch`](crate::patch::Patch) in each lane.
//!
//! The relative motion at a patch's centre has six components. Three open and close its points:
//! the speed along the normal `n`, and the rocking about the tangents `t` and `b`. The other three
//! slide and twist, and belong to friction. So the points are solved against each other in a space
//! of three dimensions, and the bodies are pushed once for all of them.

mod block;
mod friction;
mod projection;
mod rolling;
mod transfer;

use physics_core::collide::MAX_POINTS;

use super::deflection::Deflection;
use super::sides::{Sides, moments, relative};
use super::softness::Pass;
use super::tables::SharedTables;
use crate::lanes::{MAX_LANES, Mask, Real, Simd, Symmetric, Twist, Vector, in_lanes};
use crate::patch::ABSENT;
use crate::tuning::{IMPACT_SPEED, MAX_CONFINEMENT, MAX_PUSH_SPEED, STALE_INERTIA};
use block::{Part, share_out};
use friction::{Friction, Pressure};
pub use projection::Projection;
use rolling::Rolling;

/// In the order of the fields, so that what a pass leaves out is not loaded into cache.
#[repr(C)]
pub struct ContactBundle<S: Simd> {
    /// The most points in any lane.
    count: usize,
    taken: usize,
    /// Whether any lane has restitution, and whether any `began_fast`.
    pub is_elastic: bool,
    pub is_fast: bool,
    /// Whether the position correction has work here.
    pub has_drift: bool,
    special: bool,
    /// Whether an arm has moved since the last biased pass.
    has_moved: bool,
    sides: Sides<S>,
    frame: Frame<S>,
    /// How the opening speeds answer an impulse along `n` and angular impulses about `t` and `b`.
    response: Symmetric<S>,
    /// The integral of the opening speeds since the step began.
    opened: Vector<S>,
    /// The [softness](super::softness) of the biased pass.
    rate: Real<S>,
    scale: Real<S>,
    /// The most impulse on a point, where it would [crush](super::crush) something.
    most_impulse: Real<S>,
    /// Whether it is part of a mechanism, or is being hit.
    is_lively: Mask<S>,
    points: [Point<S>; MAX_POINTS],
    friction: Friction<S>,
    /// From the end of the first arm to that of the second, before the bodies' displacements...
    span: Vector<S>,
    /// ...and the square of how far that may grow before an arm is moved to close it.
    span_tolerance: Real<S>,
    /// The angular impulse on each side that the warm start lacks since then.
    pending: [Vector<S>; 2],
    /// The pair's inverse mass, with no axis locked.
    inverse_mass: Real<S>,
    /// How many times heavier locked axes make the pair. Pushed out at the usual rate, a body that
    /// can hardly move along the normal would shoot away sideways.
    confinement: Real<S>,
    /// Of the deepest point, and how deep that is after the substeps.
    deflection: Deflection<S>,
    last_deflection: Real<S>,
    /// The penetration of each point that its spring does not see.
    drifts: [Real<S>; MAX_POINTS],
    restitution: Real<S>,
    /// The mass of the heavier dynamic body, and the greatest approach speed when the step began.
    greater_mass: Real<S>,
    first_speed: Real<S>,
    /// Whether a point was closing fast enough for a hard hit when the step began.
    began_fast: Mask<S>,
    /// A hard hit is first braked so as to arrive, and stopped after the substep that takes it there.
    arriving: Mask<S>,
    arrived: Mask<S>,
    /// The greatest speed that made a hit inexact: of a bounce, which comes early, or of a slip.
    hit_speed: Real<S>,
    /// The greatest share by which an effective mass changed at once, under a load.
    mass_change: Real<S>,
    approach_speeds: [Real<S>; MAX_POINTS],
    indices: [u32; MAX_LANES],
    /// These two count only if some lane is [`special`](crate::patch::Patch::special).
    belt: [Real<S>; 2],
    rolling: Rolling<S>,
}

/// Where a patch is, and how it lies.
#[derive(Clone, Copy)]
struct Frame<S: Simd> {
    arms: [Vector<S>; 2],
    normal: Vector<S>,
    tangent: Vector<S>,
}

impl<S: Simd> Frame<S> {
    #[inline(always)]
    fn bitangent(&self) -> Vector<S> {
        self.normal.cross(self.tangent)
    }

    /// The part of two velocities or displacements that opens the patch.
    #[inline(always)]
    fn opening(&self, twists: &[Twist<S>; 2]) -> Vector<S> {
        let Twist { linear, angular } = relative(twists, &self.arms);
        Vector::new(
            linear.dot(self.normal),
            angular.dot(self.tangent),
            angular.dot(self.bitangent()),
        )
    }

    /// How the opening speeds answer a load. The pair's `inverse_mass` is with no axis locked.
    #[inline(always)]
    fn response(&self, sides: &Sides<S>, inverse_mass: Real<S>) -> Symmetric<S> {
        let (normal, tangent, bitangent) = (self.normal, self.tangent, self.bitangent());
        let mut response =
            sides.0[0].inverse_inertia.between(&[self.arms[0].cross(normal), tangent, bitangent])
                + sides.0[1].inverse_inertia.between(&[
                    self.arms[1].cross(normal),
                    tangent,
                    bitangent,
                ]);
        response.diagonal.x +=
            (sides.inverse_mass() * normal).dot(normal).max(inverse_mass * (1.0 / MAX_CONFINEMENT));
        response
    }

    /// Applies an impulse along `n`, and angular impulses about `t` and `b`.
    #[inline(always)]
    fn press(&self, sides: &Sides<S>, velocities: &mut [Twist<S>; 2], load: Vector<S>) {
        let (impulse, couple) =
            (self.normal * load.x, self.tangent * load.y + self.bitangent() * load.z);
        sides.push(velocities, impulse, moments(&self.arms, impulse, couple));
    }
}

/// A point's Jacobian in the space of opening speeds is `(1, lever[0], lever[1])`.
#[derive(Clone, Copy)]
struct Point<S: Simd> {
    lever: [Real<S>; 2],
    /// Zero for a point that is not there.
    mass: Real<S>,
    /// When the step began, leaving out its drift.
    separation: Real<S>,
    /// In this substep.
    impulse: Real<S>,
    /// In all substeps so far.
    total: Real<S>,
}

impl<S: Simd> Point<S> {
    /// Its own share of the patch's `opening`.
    #[inline(always)]
    fn share(&self, opening: Vector<S>) -> Real<S> {
        opening.x + self.lever[0] * opening.y + self.lever[1] * opening.z
    }

    #[inline(always)]
    fn is_present(&self) -> Mask<S> {
        self.mass.constant(0.5 * ABSENT).above(self.separation)
    }

    /// Finds its effective mass from the patch's `response`.
    #[inline(always)]
    fn weigh(&mut self, response: &Symmetric<S>) {
        let speeds = *response * self.load(self.mass.constant(1.0));
        self.mass = self.is_present().keep(self.share(speeds).to_mass());
    }

    /// What an `impulse` on it puts on the patch.
    #[inline(always)]
    fn load(&self, impulse: Real<S>) -> Vector<S> {
        Vector::new(impulse, self.lever[0] * impulse, self.lever[1] * impulse)
    }
}

/// What a pass asks of a point.
#[derive(Clone, Copy)]
struct Goal<S: Simd> {
    /// How fast it may close. Negative where it must open.
    allowance: Real<S>,
    /// The share of a rigid point's impulse that it gets.
    scale: Real<S>,
}

impl<S: Simd> ContactBundle<S> {
    /// Applies the impulses of the last substep afresh.
    #[inline(always)]
    pub fn warm_start(&mut self, tables: &SharedTables<'_>) {
        self.has_moved = false;
        let mut velocities = self.sides.velocities(tables);
        let mut load = Vector::zero(self.rate.simd());
        for point in &self.points[..self.count] {
            load += point.load(point.impulse);
        }
        self.frame.press(&self.sides, &mut velocities, load);
        self.friction.apply(&self.frame, &self.sides, &mut velocities, self.friction.impulse);
        if self.special {
            self.sides.spin(&mut velocities, [self.rolling.impulse; 2]);
        }
        self.sides.set_velocities(tables, velocities);
    }

    #[inline(always)]
    pub fn solve(&mut self, pass: Pass, tables: &SharedTables<'_>) {
        let h = tables.timing.h;
        if pass == Pass::Relax {
            self.follow_bodies(tables);
        }
        let mut velocities = self.sides.velocities(tables);
        if pass == Pass::Biased && std::mem::take(&mut self.has_moved) {
            self.sides.spin(&mut velocities, self.pending);
        }
        let mut speeds = self.frame.opening(&velocities);
        let mut load = Vector::zero(self.rate.simd());
        let mut pressure = Pressure::zero(self.rate.simd());

        let mut goals = [self.goal(0, pass, h); MAX_POINTS];
        for (index, goal) in goals.iter_mut().enumerate().take(self.count).skip(1) {
            *goal = self.goal(index, pass, h);
        }
        if self.count > 1 {
            load = self.absorb_impact(&goals, speeds);
            speeds += self.response * load;
        }
        for (point, goal) in self.points[..self.count].iter_mut().zip(&goals) {
            let rigid = point.impulse - point.mass * (point.share(speeds) + goal.allowance);
            let impulse = (rigid * goal.scale).at_least(0.0).min(self.most_impulse);
            let added = point.load(impulse - point.impulse);
            speeds += self.response * added;
            load += added;
            point.impulse = impulse;
            pressure.add(point, impulse);
            if pass == Pass::Relax {
                point.total += impulse;
            }
        }
        self.frame.press(&self.sides, &mut velocities, load);

        if self.special {
            self.rolling.solve(&self.sides, &mut velocities, pressure.total());
        }
        // In a quiet pile, friction that is within its limit can wait for the relaxing pass.
        let applied = self.friction.impulse;
        if pass == Pass::Biased {
            let is_due = self.is_lively | self.friction.exceeds(&pressure);
            if is_due.any() {
                self.friction.impulse =
                    self.solve_friction(&mut velocities, applied, &pressure, is_due);
            }
        } else {
            self.friction.impulse = self.solve_friction(
                &mut velocities,
                applied,
                &pressure,
                !Mask::none(self.rate.simd()),
            );
            self.friction.count(self.friction.impulse);
            if self.is_fast {
                self.arrived = std::mem::replace(&mut self.arriving, Mask::none(self.rate.simd()));
            }
        }
        self.sides.set_velocities(tables, velocities);
    }

    /// Solves friction in the `chosen` lanes, from the impulse that is `applied` already.
    #[inline(always)]
    fn solve_friction(
        &self,
        velocities: &mut [Twist<S>; 2],
        applied: Vector<S>,
        pressure: &Pressure<S>,
        chosen: Mask<S>,
    ) -> Vector<S> {
        let mut slip = self.friction.slip(&self.frame, velocities);
        if self.special {
            (slip.x, slip.y) = (slip.x - self.belt[0], slip.y - self.belt[1]);
        }
        let impulse =
            Vector::select(chosen, self.friction.oppose(slip, applied, pressure), applied);
        self.friction.apply(&self.frame, &self.sides, velocities, impulse - applied);
        impulse
    }

    /// Measures the separations again, and the masses of bodies that have turned far enough.
    #[inline(always)]
    fn follow_bodies(&mut self, tables: &SharedTables<'_>) {
        let (displacements, changes) = self.sides.displacements(tables);
        let most = self.rate.constant(STALE_INERTIA * STALE_INERTIA);
        let stale = [changes[0].above(most), changes[1].above(most)];
        let span = self.span + displacements[1].linear - displacements[0].linear;
        let has_slid = span.dot(span).above(self.span_tolerance);
        if (stale[0] | stale[1] | has_slid).any() {
            if has_slid.any() {
                self.close_span(Vector::select(has_slid, span, Vector::zero(most.simd())));
            }
            self.update_masses(stale, tables);
        }
        self.opened = self.frame.opening(&displacements);
    }

    /// Impulses keep the angular momentum only while both arms end at one point. A longer arm
    /// matters least to the body that is harder to turn.
    #[inline(always)]
    fn close_span(&mut self, span: Vector<S>) {
        let (frame, drag, zero) = (&self.frame, self.friction.impulse, Vector::zero(span.x.simd()));
        let mut impulse = frame.tangent * drag.x + frame.bitangent() * drag.y;
        for point in &self.points[..self.count] {
            impulse += frame.normal * point.impulse;
        }
        let first = Vector::select(self.sides.is_first_harder_to_turn(), span, zero);
        let shifts = [first, first - span];
        self.pending = [shifts[0].cross(impulse), shifts[1].cross(impulse)];
        self.frame.arms = [frame.arms[0] + shifts[0], frame.arms[1] + shifts[1]];
        self.span -= span;
        self.has_moved = true;
    }

    /// Takes the inertia that the bodies have now, in the `chosen` lanes of each side.
    #[inline(never)]
    pub fn update_masses(&mut self, chosen: [Mask<S>; 2], tables: &SharedTables<'_>) {
        in_lanes!(self.rate.simd(), {
            self.sides.0[0].update_inertia(chosen[0], tables);
            self.sides.0[1].update_inertia(chosen[1], tables);
            self.response = self.frame.response(&self.sides, self.inverse_mass);
            let (mobility, mut load) = (self.friction.mobility(), self.rate.constant(0.0));
            self.friction.update_mass(&self.frame, &self.sides);
            let mut change = relative_change(mobility, self.friction.mobility());
            for point in &mut self.points[..self.count] {
                let mass = point.mass;
                point.weigh(&self.response);
                change = change.max(relative_change(mass, point.mass));
                load += point.impulse;
            }
            self.mass_change = self.mass_change.max(load.positive().keep(change));
        });
    }

    #[inline(always)]
    fn goal(&self, index: usize, pass: Pass, h: f32) -> Goal<S> {
        let point = &self.points[index];
        let separation = point.separation + point.share(self.opened);
        let (open, one) = (separation.positive(), separation.constant(1.0));
        // An open point may close its gap within the substep, and no more.
        let closing = separation * (1.0 / h);
        match pass {
            Pass::Biased => Goal {
                allowance: open.select(closing, (separation * self.rate).at_least(-MAX_PUSH_SPEED)),
                scale: open.select(one, self.scale),
            },
            Pass::Relax => Goal {
                allowance: open.keep(closing),
                // Braking a point before it has arrived would split its hit over two steps.
                scale: ((point.impulse.positive() | (-separation).positive()) & !self.arriving)
                    .keep(one),
            },
        }
    }

    /// Where a patch is being hit, solves its points as a [`block`]. Returns the load.
    #[inline(always)]
    fn absorb_impact(&mut self, goals: &[Goal<S>; MAX_POINTS], speeds: Vector<S>) -> Vector<S> {
        let mut load = Vector::zero(self.rate.simd());
        let sudden = speeds.x.abs().above(load.x.constant(IMPACT_SPEED));
        if !sudden.any() {
            return load;
        }
        let mut parts = [Part { takes_part: sudden, excess: load.x, applied: load.x }; MAX_POINTS];
        let mut taking_part = load.x;
        for ((point, goal), part) in self.points[..self.count].iter().zip(goals).zip(&mut parts) {
            let excess = point.share(speeds) + goal.allowance;
            let takes_part = (-excess * goal.scale).positive() | point.impulse.positive();
            taking_part += takes_part.keep(excess.constant(1.0));
            *part = Part { takes_part, excess, applied: point.impulse };
        }
        let hit = sudden & taking_part.above(load.x.constant(1.0));
        if hit.any() {
            let added = share_out(&self.points[..self.count], &parts, &self.response);
            for (point, added) in self.points[..self.count].iter_mut().zip(added) {
                point.impulse += hit.keep(added);
                load += point.load(hit.keep(added));
            }
        }
        load
    }
}

/// Over the lesser of the two.
#[inline(always)]
fn relative_change<S: Simd>(old: Real<S>, new: Real<S>) -> Real<S> {
    (new - old).abs() * old.min(new).to_mass()
}
