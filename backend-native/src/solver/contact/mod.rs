//! Contacts, one [`Patch`](crate::patch::Patch) in each lane.
//!
//! The relative motion at a patch's centre has six components. Three open and close its points:
//! the speed along the normal `n`, and the rocking about the tangents `t` and `b`. The other three
//! slide and twist, and belong to friction. So the points are solved against each other in a space
//! of three dimensions, and the bodies are pushed once for all of them.

mod bounce;
mod friction;
mod impact;
mod transfer;

use physics_core::collide::MAX_POINTS;

use super::bodies::SharedTables;
use super::sides::{Sides, moments, relative};
use super::softness::Pass;
use crate::lanes::{MAX_LANES, Real, Simd, Symmetric, Twist, Vector};
use crate::tuning::{IMPACT_SPEED, MAX_PUSH_SPEED};
use friction::Friction;
use impact::{Part, share_out};

/// In the order of the fields, so that what a pass leaves out is not loaded into cache.
#[repr(C)]
pub struct ContactBundle<S: Simd> {
    /// The most points in any lane.
    count: usize,
    taken: usize,
    pub may_bounce: bool,
    sides: Sides<S>,
    frame: Frame<S>,
    /// How the opening speeds answer an impulse along `n` and angular impulses about `t` and `b`.
    response: Symmetric<S>,
    /// The integral of the opening speeds since the step began.
    opened: Vector<S>,
    /// The [softness](super::softness) of the mending pass.
    rate: Real<S>,
    scale: Real<S>,
    points: [Point<S>; MAX_POINTS],
    friction: Friction<S>,
    restitution: Real<S>,
    approach_speeds: [Real<S>; MAX_POINTS],
    indices: [u32; MAX_LANES],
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
    /// When the step began.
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
    /// Applies the impulses that the last step ended with.
    #[inline(always)]
    pub fn warm_start(&self, tables: &SharedTables<'_>) {
        let mut velocities = self.sides.velocities(tables);
        let mut load = Vector::zero(self.rate.simd());
        for point in &self.points[..self.count] {
            load += point.load(point.impulse);
        }
        self.frame.press(&self.sides, &mut velocities, load);
        self.friction.apply(&self.frame, &self.sides, &mut velocities, self.friction.impulse);
        self.sides.set_velocities(tables, velocities);
    }

    #[inline(always)]
    pub fn solve(&mut self, pass: Pass, tables: &SharedTables<'_>, h: f32) {
        if pass == Pass::Relax {
            self.opened = self.frame.opening(&self.sides.displacements(tables));
        } else if pass == Pass::Repeat {
            self.uncount_impulses();
        }
        let mut velocities = self.sides.velocities(tables);
        let mut speeds = self.frame.opening(&velocities);
        let mut load = Vector::zero(self.rate.simd());
        let mut pressure = load.x;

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
            let impulse = (rigid * goal.scale).at_least(0.0);
            let added = point.load(impulse - point.impulse);
            speeds += self.response * added;
            load += added;
            point.impulse = impulse;
            if pass != Pass::Mend {
                point.total += impulse;
                pressure += impulse;
            }
        }
        self.frame.press(&self.sides, &mut velocities, load);

        if pass != Pass::Mend {
            self.friction.impulse = self.friction.solve(
                &self.frame,
                &self.sides,
                &mut velocities,
                self.friction.impulse,
                pressure,
            );
        }
        self.sides.set_velocities(tables, velocities);
    }

    /// Takes this substep's impulses out of the totals, as they are about to be counted again.
    #[inline(always)]
    fn uncount_impulses(&mut self) {
        for point in &mut self.points[..self.count] {
            point.total -= point.impulse;
        }
        self.friction.total[0] -= self.friction.impulse.x;
        self.friction.total[1] -= self.friction.impulse.y;
    }

    #[inline(always)]
    fn goal(&self, index: usize, pass: Pass, h: f32) -> Goal<S> {
        let point = &self.points[index];
        let separation = point.separation + point.share(self.opened);
        let (open, one) = (separation.positive(), separation.constant(1.0));
        // An open point may close its gap within the substep, and no more.
        let closing = separation * (1.0 / h);
        match pass {
            Pass::Mend => Goal {
                allowance: open.select(closing, (separation * self.rate).at_least(-MAX_PUSH_SPEED)),
                scale: open.select(one, self.scale),
            },
            Pass::Relax | Pass::Repeat => Goal {
                allowance: open.keep(closing),
                // Braking a point before it has arrived would split its hit over two steps.
                scale: (point.impulse.positive() | (-separation).positive()).keep(one),
            },
        }
    }

    /// Where a patch is being hit, shares the [`impact`] out over its points. Returns the load.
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
