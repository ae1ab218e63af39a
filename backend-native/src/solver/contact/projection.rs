//! Rigid solves of contacts that start cold and leave the warm start alone: those of
//! [impacts](crate::solver::impacts) and of the [position correction](crate::solver::correction).

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use super::block::{Part, share_out};
use super::friction::Pressure;
use crate::lanes::{Mask, Real, Simd, Vector};
use crate::patch::ABSENT;
use crate::solver::correction;
use crate::solver::layout::IslandEntry;
use crate::solver::tables::SharedTables;
use crate::tuning::{HARD_HIT, IMPACT_LOOKAHEAD, IMPACT_SPEED, LEAST_SUPPORT, MAX_PUSH_SPEED};

#[derive(Clone, Copy)]
pub struct Projection<S: Simd> {
    /// How fast each point may close. Negative where it must open.
    allowances: [Real<S>; MAX_POINTS],
    impulses: [Real<S>; MAX_POINTS],
    /// The lanes whose patch is hit.
    is_hit: Mask<S>,
    /// Whether no point of any lane takes part.
    is_idle: bool,
}

impl<S: Simd> Projection<S> {
    #[inline(always)]
    fn idle(simd: S) -> Self {
        let zero = Real::splat(simd, 0.0);
        Self {
            allowances: [zero + ABSENT; MAX_POINTS],
            impulses: [zero; MAX_POINTS],
            is_hit: Mask::none(simd),
            is_idle: true,
        }
    }
}

impl<S: Simd> ContactBundle<S> {
    /// Whether [`find_hits`](Self::find_hits) could find any in this step.
    pub fn may_be_hit(&self, islands: &[IslandEntry], tables: &SharedTables<'_>) -> bool {
        let cares = |lane| islands[self.sides.island(lane, tables)].solves_inelastic_hits();
        self.is_elastic || self.is_fast && (0..self.taken).any(cares)
    }

    /// At the end of the step, hard hits that have yet to arrive are left to the next.
    pub fn expect_no_more_hits(&mut self) {
        self.began_fast = Mask::none(self.rate.simd());
    }

    /// Tells the `islands` of the hits that bounce before the next substep. Returns whether there
    /// are any.
    #[inline(always)]
    pub fn find_hits(
        &self,
        threshold: f32,
        islands: &mut [IslandEntry],
        tables: &SharedTables<'_>,
    ) -> bool {
        let speeds = self.frame.opening(&self.sides.velocities(tables));
        let fastest = self.fastest_hit(speeds, threshold, tables.timing.h);
        if !fastest.positive().any() {
            return false;
        }
        let mut found = false;
        for lane in (0..self.taken).filter(|&lane| fastest.lane(lane) > 0.0) {
            let island = &mut islands[self.sides.island(lane, tables)];
            let bounces = self.bounces(fastest, threshold).keep(fastest).lane(lane) > 0.0;
            if bounces || island.solves_inelastic_hits() {
                island.impacts.bounces |= bounces;
                island.impacts.speed = island.impacts.speed.max(fastest.lane(lane));
                found = true;
            }
        }
        found
    }

    /// Begins a round of impacts. The points of a patch that is hit bounce, and points that bear a
    /// load or cannot bounce hold.
    #[inline(always)]
    pub fn aim_impact(
        &mut self,
        threshold: f32,
        islands: &[IslandEntry],
        tables: &SharedTables<'_>,
    ) -> Projection<S> {
        let mut projection = Projection::idle(self.rate.simd());
        let Some(in_round) = self.sides.in_round(self.taken, islands, tables) else {
            return projection;
        };
        self.update_masses([in_round; 2], tables);
        let (speeds, h) = (self.frame.opening(&self.sides.velocities(tables)), tables.timing.h);
        let fastest = in_round.keep(self.fastest_hit(speeds, threshold, h));
        projection.is_hit = fastest.positive();
        let is_bounce = self.bounces(fastest, threshold);
        let is_dead = !self.restitution.positive();
        let [a, b, c, d] = &self.points;
        let load = (a.impulse + b.impulse + c.impulse + d.impulse) * self.inverse_mass;
        let is_loaded = load.above(load.constant(LEAST_SUPPORT * h));
        let slip = self.friction.slip(&self.frame, &self.sides.velocities(tables)).length();
        let slip = (projection.is_hit & self.rate.constant(f32::MAX).above(self.span_tolerance))
            .keep(slip * 0.5);
        self.hit_speed = self.hit_speed.max(is_bounce.keep(fastest)).max(slip);
        self.arriving =
            self.arriving | (projection.is_hit & !is_bounce & !self.arrived & self.began_fast);
        self.arrived = self.arrived & !in_round;
        for (index, point) in self.points[..self.count].iter().enumerate() {
            let (approach, gap) =
                (-point.share(speeds), point.separation + point.share(self.opened));
            let bounces = is_bounce & approach.positive() & arrives(approach, gap, h);
            let holds = in_round & point.is_present() & (is_loaded | is_dead | projection.is_hit);
            // Pushing a point that is parting would add energy, until it closes as fast.
            let most = (-approach).max(gap * (1.0 / h)).at_least(0.0);
            let allowance = holds.select(most, projection.allowances[index]);
            projection.allowances[index] = bounces.select(-approach * self.restitution, allowance);
            projection.is_idle &= !(bounces | holds).any();
            self.approach_speeds[index] = self.approach_speeds[index]
                .max((projection.is_hit & arrives(approach, gap, h)).keep(approach));
        }
        projection
    }

    /// One pass of a round of impacts.
    #[inline(always)]
    pub fn solve_impact(
        &self,
        projection: &mut Projection<S>,
        islands: &mut [IslandEntry],
        tables: &SharedTables<'_>,
    ) {
        if projection.is_idle {
            return;
        }
        let Some(in_round) = self.sides.in_round(self.taken, islands, tables) else { return };
        let errors = self.project(projection, in_round, tables);
        for lane in 0..self.taken {
            let residual = &mut islands[self.sides.island(lane, tables)].impacts.residual;
            *residual = residual.max(errors.lane(lane));
        }
    }

    /// Counts the impulses of a round, and adds the friction of its hits.
    #[inline(always)]
    pub fn end_impact(&mut self, projection: &Projection<S>, tables: &SharedTables<'_>) {
        if projection.is_idle {
            return;
        }
        let mut pressure = Pressure::zero(self.rate.simd());
        for (point, &impulse) in self.points[..self.count].iter_mut().zip(&projection.impulses) {
            point.total += impulse;
            pressure.add(point, projection.is_hit.keep(impulse));
        }
        if projection.is_hit.any() {
            let mut velocities = self.sides.velocities(tables);
            let impulse = self.solve_friction(
                &mut velocities,
                Vector::zero(self.rate.simd()),
                &pressure,
                projection.is_hit,
            );
            self.friction.count(impulse);
            self.sides.set_velocities(tables, velocities);
        }
    }

    /// For when a direct solve has given the bodies other masses for the position correction.
    #[inline(always)]
    pub fn take_new_masses(&mut self, tables: &SharedTables<'_>) {
        self.sides.0[0].update_mass(tables);
        self.sides.0[1].update_mass(tables);
        self.inverse_mass = self.inverse_mass.min(self.sides.greatest_inverse_mass() * 2.0);
        self.update_masses([!Mask::none(self.rate.simd()); 2], tables);
    }

    /// Points with drift are to open, and no others to overlap.
    #[inline(always)]
    pub fn aim_correction(&self, tables: &SharedTables<'_>) -> Projection<S> {
        let mut projection = Projection::idle(self.rate.simd());
        for (index, point) in self.points[..self.count].iter().enumerate() {
            let gap =
                (point.separation + point.share(self.opened)).at_least(0.0) - self.drifts[index];
            let push =
                correction::speed(gap, self.deflection.tolerance, MAX_PUSH_SPEED, &tables.timing);
            projection.allowances[index] =
                gap.positive().select(gap * (1.0 / tables.timing.dt), push / self.confinement);
        }
        projection
    }

    /// One pass of the position correction.
    #[inline(always)]
    pub fn correct_position(&self, projection: &mut Projection<S>, tables: &SharedTables<'_>) {
        self.project(projection, self.rate.constant(1.0).positive(), tables);
    }

    #[inline(always)]
    pub fn follow_correction(&mut self, tables: &SharedTables<'_>) {
        self.opened = self.frame.opening(&self.sides.displacements(tables).0);
    }

    /// Whether a hit at this `speed` does.
    #[inline(always)]
    fn bounces(&self, speed: Real<S>, threshold: f32) -> Mask<S> {
        self.restitution.positive() & speed.above(speed.constant(threshold.max(IMPACT_SPEED)))
    }

    /// The speed of the fastest point that arrives in the next substep, if that is a hit, or zero.
    #[inline(always)]
    fn fastest_hit(&self, speeds: Vector<S>, threshold: f32, h: f32) -> Real<S> {
        let mut overshoot = self.rate.constant(0.0);
        let mut fastest = self.rate.constant(0.0);
        for point in &self.points[..self.count] {
            let (approach, gap) =
                (-point.share(speeds), point.separation + point.share(self.opened));
            let can_move = point.mass.positive();
            fastest = fastest.max((can_move & arrives(approach, gap, h)).keep(approach));
            overshoot = overshoot.max(can_move.keep(approach - gap.at_least(0.0) * (1.0 / h)));
        }
        let is_hard =
            self.arrived | (self.began_fast & overshoot.above(fastest.constant(HARD_HIT)));
        (self.bounces(fastest, threshold) | is_hard).keep(fastest)
    }

    /// Solves the points of the `chosen` lanes once. Returns the greatest error in their speeds.
    #[inline(always)]
    fn project(
        &self,
        projection: &mut Projection<S>,
        chosen: Mask<S>,
        tables: &SharedTables<'_>,
    ) -> Real<S> {
        let (points, zero) = (&self.points[..self.count], self.rate.constant(0.0));
        let mut velocities = self.sides.velocities(tables);
        let mut speeds = self.frame.opening(&velocities);
        let mut parts = [Part { takes_part: chosen, excess: zero, applied: zero }; MAX_POINTS];
        let (mut error, mut taking_part) = (zero, zero);
        for (index, (point, part)) in points.iter().zip(&mut parts).enumerate() {
            let (excess, applied) =
                (point.share(speeds) + projection.allowances[index], projection.impulses[index]);
            let takes_part =
                chosen & point.mass.positive() & ((-excess).positive() | applied.positive());
            *part = Part { takes_part, excess, applied };
            error = error.max(takes_part.keep(excess.abs()));
            taking_part += takes_part.keep(zero + 1.0);
        }
        if !error.positive().any() {
            return error;
        }

        let mut load = Vector::zero(zero.simd());
        let together = error.positive() & taking_part.above(zero + 1.0);
        if together.any() {
            let added = share_out(points, &parts, &self.response);
            for ((point, impulse), added) in points.iter().zip(&mut projection.impulses).zip(added)
            {
                *impulse += together.keep(added);
                load += point.load(together.keep(added));
            }
            speeds += self.response * load;
        }
        for (index, point) in points.iter().enumerate() {
            let (excess, impulse) = (
                point.share(speeds) + projection.allowances[index],
                &mut projection.impulses[index],
            );
            let added = error.positive().keep((-point.mass * excess).max(-*impulse));
            *impulse += added;
            speeds += self.response * point.load(added);
            load += point.load(added);
        }
        self.frame.press(&self.sides, &mut velocities, load);
        self.sides.set_velocities(tables, velocities);
        error
    }
}

/// Whether a point closes its `gap` in the next substep. It allows for a little more speed, since
/// a speculative contact that braked the point would leave nothing to bounce.
#[inline(always)]
fn arrives<S: Simd>(approach: Real<S>, gap: Real<S>, h: f32) -> Mask<S> {
    ((approach * IMPACT_LOOKAHEAD + IMPACT_SPEED) * h).above(gap)
}
