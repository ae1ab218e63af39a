//! From patches into lanes, and back.

use physics_core::collide::MAX_POINTS;
use physics_core::contact::touches;
use physics_core::fallback::substeps::STANDARD_GRAVITY;

use super::{ContactBundle, Frame, Friction, Point, Rolling};
use crate::lanes::{
    MAX_LANES, Mask, Real, Row, Simd, Symmetric, Vector, gather, gather_vector, scatter, width,
};
use crate::patch::ABSENT;
use crate::patches::PatchId;
use crate::solver::Scene;
use crate::solver::crush::Strength;
use crate::solver::deflection::{Deflection, Memory};
use crate::solver::layout::IslandEntry;
use crate::solver::request::Request;
use crate::solver::schedule::Seats;
use crate::solver::sides::Sides;
use crate::solver::softness::Softness;
use crate::solver::tables::SharedTables;
use crate::tuning::{
    ANCHORED_CONTACT_FREQUENCY, CONTACT_DAMPING_RATIO, CONTACT_FREQUENCY, HARD_HIT,
    IMPACT_TOLERANCE, MAX_MASS_CHANGE, SPAN_TOLERANCE,
};

impl<S: Simd> ContactBundle<S> {
    #[inline(always)]
    pub fn new(simd: S, seats: &Seats, scene: &Scene<'_>, tables: &SharedTables<'_>) -> Self {
        let (h, zero) = (tables.timing.h, Vector::zero(simd));
        let mut patches = [&scene.patches.get(PatchId(seats.indices[0])).patch; MAX_LANES];
        let (mut count, mut special) = (0, false);
        for (patch, &index) in patches.iter_mut().zip(&seats.indices).take(width::<S>()) {
            *patch = &scene.patches.get(PatchId(index)).patch;
            count = count.max(patch.count as usize);
            special |= patch.special;
        }
        let (normal, friction) = gather_vector(simd, |lane| patches[lane].normal);
        let (tangent, restitution) = gather_vector(simd, |lane| patches[lane].tangent);
        let (first_arm, radius) = gather_vector(simd, |lane| patches[lane].arms[0]);
        let (second_arm, preload) = gather_vector(simd, |lane| patches[lane].arms[1]);
        let frame = Frame { arms: [first_arm, second_arm], normal, tangent };
        let (sides, tolerance) = Sides::new(simd, seats, tables);
        let (first, second) = (sides.0[0].acceleration(tables), sides.0[1].acceleration(tables));
        let inverse_mass = first.1 + second.1;
        let response = frame.response(&sides, inverse_mass);

        let levers = [
            gather(simd, |lane| patches[lane].levers[0]),
            gather(simd, |lane| patches[lane].levers[1]),
        ];
        let separations = gather(simd, |lane| patches[lane].separations);
        let pushes = gather(simd, |lane| patches[lane].pushes);
        let speeds = frame.opening(&sides.velocities(tables));
        let closing_acceleration = (first.0 - second.0).dot(normal);
        // The springs see the same share of each point's penetration, which keeps their balance.
        let depth = -separations[0].min(separations[1]).min(separations[2]).min(separations[3]);
        let (span, crept) = gather_vector(simd, |lane| patches[lane].span);
        let deflection = Deflection::of_contact(
            depth.at_least(0.0),
            Memory { preload, crept },
            tolerance,
            &tables.timing,
        );
        let drift = depth - deflection.first;
        let drift_share = drift.positive().keep(drift / depth);
        let mut drifts = [zero.x; MAX_POINTS];
        let mut confinement = zero.x.constant(1.0);
        let absent = Point {
            lever: [zero.x; 2],
            mass: zero.x,
            separation: zero.x.constant(ABSENT),
            impulse: zero.x,
            total: zero.x,
        };
        let (mut points, mut approach_speeds) = ([absent; MAX_POINTS], [zero.x; MAX_POINTS]);
        for (index, point) in points.iter_mut().enumerate().take(count) {
            point.lever = [levers[0][index], levers[1][index]];
            drifts[index] = (-separations[index]).at_least(0.0) * drift_share;
            point.separation = separations[index] + drifts[index];
            point.impulse = pushes[index] * h;
            point.weigh(&response);
            confinement = confinement.max(point.mass * inverse_mass);
            approach_speeds[index] = point.is_present().keep(impact_speed(
                -point.share(speeds),
                closing_acceleration,
                point.separation,
            ));
        }

        let [a, b, c, d] = approach_speeds;
        let first_speed = a.max(b).max(c).max(d);
        let began_fast = first_speed.above(zero.x.constant(HARD_HIT));

        let (mut surface, mut rolling) = (zero, zero);
        if special {
            surface = Vector::gather(simd, |lane| patches[lane].surface);
            rolling = Vector::gather(simd, |lane| patches[lane].rolling) * h;
        }
        // A direct solve holds a body rigidly from the other side, and leaves this spring all the load.
        let is_direct = tables.timing.method.is_direct;
        let [loose, anchored] = [
            CONTACT_FREQUENCY,
            if is_direct { CONTACT_FREQUENCY } else { ANCHORED_CONTACT_FREQUENCY },
        ]
        .map(|frequency| Softness::new(frequency, CONTACT_DAMPING_RATIO, &tables.timing));
        // The parts of a mechanism can press on each other for good, and the least torque adds up.
        let is_in_mechanism = sides.is_in_mechanism(tables);
        let span_tolerance = (!is_in_mechanism).keep(tolerance * SPAN_TOLERANCE);
        let gives_way = sides.0[0].inverse_mass.dot(sides.0[0].inverse_mass).positive();
        let mut most_impulse = zero.x + f32::MAX;
        let surface_speed = sides.velocities(tables)[0].at(first_arm).length();
        let is_driven = (!gives_way).keep(surface_speed);
        if is_driven.positive().any() {
            for lane in (0..seats.taken).filter(|&lane| is_driven.lane(lane) > 0.0) {
                let Strength { force, per_speed } = sides.support(lane, tables).strength;
                most_impulse.set_lane(lane, h * (force + per_speed * surface_speed.lane(lane)));
            }
        }
        Self {
            most_impulse,
            count,
            taken: seats.taken,
            is_elastic: restitution.positive().any(),
            is_fast: began_fast.any(),
            has_drift: drift.above(tolerance).any(),
            special,
            has_moved: false,
            pending: [zero; 2],
            sides,
            frame,
            response,
            opened: zero,
            rate: gives_way.select(Real::splat(simd, loose.rate), Real::splat(simd, anchored.rate))
                / (confinement * redundancy(&points[..count], &response)),
            scale: gives_way
                .select(Real::splat(simd, loose.scale), Real::splat(simd, anchored.scale)),
            is_lively: is_in_mechanism | began_fast,
            points,
            friction: Friction::new(
                &frame,
                &sides,
                friction,
                radius,
                Vector::gather(simd, |lane| patches[lane].drag) * h,
            ),
            span,
            span_tolerance: gives_way.select(span_tolerance * span_tolerance, zero.x + f32::MAX),
            inverse_mass,
            confinement,
            deflection,
            last_deflection: zero.x,
            drifts,
            restitution,
            greater_mass: first.1.to_mass().max(second.1.to_mass()),
            first_speed,
            began_fast,
            arriving: Mask::none(simd),
            arrived: Mask::none(simd),
            hit_speed: zero.x,
            mass_change: zero.x,
            approach_speeds,
            indices: seats.indices,
            belt: [surface.x, surface.y],
            rolling: Rolling::new(&sides, surface.z, rolling),
        }
    }

    /// Requests the substeps that the step's loads and hits needed.
    #[inline(always)]
    pub fn request(&mut self, islands: &mut [IslandEntry], tables: &SharedTables<'_>) {
        let (zero, timing) = (self.rate.constant(0.0), &tables.timing);
        let (mut speed, mut impulse, mut depth, mut bearing) = (zero, zero, zero, zero);
        let mut yields = Mask::none(zero.simd());
        for point in &self.points[..self.count] {
            // An impact raises the last substep's impulse or the mean, and seldom both.
            let steady = point.impulse.min(point.total * (timing.h / timing.dt));
            speed = speed.max(steady * point.mass.to_mass());
            impulse += steady;
            yields = yields | point.impulse.above(self.most_impulse * 0.9);
            let separation = point.separation + point.share(self.opened);
            bearing += (self.deflection.tolerance * 4.0).above(separation).keep(zero + 1.0);
            depth = depth.max(-separation);
        }
        // What has given way has pressed nothing into the spring.
        self.last_deflection = yields.select(depth.min(self.deflection.tolerance), depth);
        let tolerance = self.deflection.tolerance;
        // While it sinks ever faster, it bears less than it will have to.
        let lead = depth - self.deflection.first - self.first_speed * timing.dt;
        let sinking = (lead * (2.0 / (timing.dt * timing.dt))).min(zero + STANDARD_GRAVITY);
        let unborne = self.greater_mass * sinking.at_least(0.0) * timing.h;
        let (speed, impulse) = (speed + speed * unborne * impulse.to_mass(), impulse + unborne);
        let inexact = (!yields)
            .keep(self.deflection.growth(depth))
            .max(self.hit_speed * timing.h / tolerance);
        let request = Request {
            deflection: speed * (-self.scale + 1.0) / (self.scale * self.rate)
                * timing.warm_start_weight(),
            tolerance,
            force: impulse * (1.0 / timing.h),
            motion: None,
            // It takes three points that touch to resist rocking.
            looseness: (zero + 2.5).above(bearing).keep(zero + 1.0),
            impact: (inexact * (1.0 / IMPACT_TOLERANCE))
                .max((self.mass_change * (1.0 / MAX_MASS_CHANGE)).min(zero + 4.0)),
        };
        request.submit(&self.sides, self.taken, islands, tables);
        if tables.has_joints {
            let pushed = self.points[0].total
                + self.points[1].total
                + self.points[2].total
                + self.points[3].total;
            let released = (self.deflection.first - depth) * pushed * (1.0 / timing.dt);
            for lane in (0..self.taken).filter(|&lane| pushed.lane(lane) > 0.0) {
                let requests = &mut islands[self.sides.island(lane, tables)].requests;
                requests.touches = true;
                self.sides.press(lane, tables);
                requests.add_release(released.lane(lane));
                requests.is_driven |= self.belt.iter().any(|speed| speed.lane(lane) != 0.0);
            }
        }
    }

    /// Stores what the step came to, and notes the patches that began or ceased to touch. The warm
    /// start is kept as forces, which hold for a substep of any length.
    #[inline(always)]
    pub fn store(&self, islands: &[IslandEntry], scene: &Scene<'_>, tables: &SharedTables<'_>) {
        let (zero, timing) = (self.rate.constant(0.0), &tables.timing);
        let (per_step, per_substep, weight) =
            (1.0 / timing.dt, 1.0 / timing.h, timing.warm_start_weight());
        let mut separations = [zero.constant(ABSENT); MAX_POINTS];
        let (mut pushes, mut mean_pushes) = ([zero; MAX_POINTS], [zero; MAX_POINTS]);
        let (mut least_separation, mut pushed) = (separations[0], zero);
        for (index, point) in self.points[..self.count].iter().enumerate() {
            separations[index] = point.separation + point.share(self.opened) - self.drifts[index];
            pushes[index] = point.impulse * per_substep;
            mean_pushes[index] = point.total * per_step;
            least_separation = least_separation.min(separations[index]);
            pushed += point.total;
        }
        let (separations, pushes, mean_pushes) =
            (scatter(separations), scatter(pushes), scatter(mean_pushes));
        let [along, across] = [self.friction.total[0], self.friction.total[1]];
        let mean_drag = scatter([along * per_step, across * per_step, zero, zero]);
        let drag = (self.friction.impulse * per_substep).rows();
        let rolling =
            if self.special { Some((self.rolling.impulse * per_substep).rows()) } else { None };
        let (approach_speeds, memory) =
            (scatter(self.approach_speeds), self.deflection.memory(self.last_deflection));

        for lane in (0..self.taken).filter(|&it| islands[self.sides.island(it, tables)].is_accepted)
        {
            scene.patches.update(PatchId(self.indices[lane]), |linked| {
                let patch = &mut linked.patch;
                patch.separations = separations[lane];
                patch.arms[1].0[3] = memory.preload.lane(lane);
                patch.pushes = patch.pushes.lerp(pushes[lane], weight);
                patch.drag = patch.drag.lerp(drag[lane], weight);
                if let Some(rolling) = &rolling {
                    patch.rolling = patch.rolling.lerp(rolling[lane], weight);
                }
                (patch.mean_pushes, patch.mean_drag) = (mean_pushes[lane], mean_drag[lane]);
                patch.approach_speeds = approach_speeds[lane];
                patch.center += patch.lag.xyz();
                patch.lag = self.sides.0[1].shift(tables, lane);
                let parted = patch.lag.xyz() - self.sides.0[0].shift(tables, lane).xyz();
                patch.span = Row::new(patch.span.xyz() + parted, memory.crept.lane(lane));
                let touched = linked.touches;
                linked.touches =
                    touches(touched, least_separation.lane(lane), pushed.lane(lane) > 0.0);
                if linked.touches != touched {
                    scene.flipped.push(PatchId(self.indices[lane]));
                }
            });
        }
    }
}

/// By how much the springs of a patch's `points` must be softened. Each is tuned as if it were
/// alone, so four close together would be four times too stiff for one pass to keep stable.
#[inline(always)]
fn redundancy<S: Simd>(points: &[Point<S>], response: &Symmetric<S>) -> Real<S> {
    /// That of a cube's corners, which the contact frequency allows for.
    const USUAL: f32 = 1.375;
    let one = response.diagonal.x.constant(1.0);
    let (mut count, mut overlap) = (one * 0.0, one * 0.0);
    for (index, point) in points.iter().enumerate() {
        let speeds = *response * point.load(one);
        count += point.is_present().keep(one);
        for other in &points[..index] {
            let coupling = other.share(speeds);
            overlap += coupling * point.mass * (coupling * other.mass);
        }
    }
    ((overlap * 2.0 / count + 1.0) * (1.0 / USUAL)).at_least(1.0)
}

/// [`physics_core::contact::impact_speed`], in lanes.
#[inline(always)]
fn impact_speed<S: Simd>(approach_speed: Real<S>, acceleration: Real<S>, gap: Real<S>) -> Real<S> {
    approach_speed
        .positive()
        .keep((approach_speed * approach_speed + acceleration * gap * 2.0).at_least(0.0).sqrt())
}
