//! From patches into lanes, and back.

use physics_core::collide::MAX_POINTS;
use physics_core::contact::touches;

use super::{ContactBundle, Frame, Friction, Point, Rolling};
use crate::lanes::{
    MAX_LANES, Real, Simd, Symmetric, Vector, gather, gather_vector, scatter, width,
};
use crate::patch::ABSENT;
use crate::patches::PatchId;
use crate::solver::Scene;
use crate::solver::bodies::SharedTables;
use crate::solver::demand::Plea;
use crate::solver::schedule::Seats;
use crate::solver::sides::Sides;
use crate::solver::softness::{Softness, give};
use crate::tuning::{
    ANCHORED_CONTACT_FREQUENCY, CONTACT_DAMPING_RATIO, CONTACT_FREQUENCY, MAX_CONFINEMENT,
};

impl<S: Simd> ContactBundle<S> {
    #[inline(always)]
    pub fn new(simd: S, seats: &Seats, scene: &Scene<'_>, tables: &SharedTables<'_>) -> Self {
        let (h, zero) = (tables.substep, Vector::zero(simd));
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
        let frame = Frame {
            arms: [first_arm, Vector::gather(simd, |lane| patches[lane].arms[1])],
            normal,
            tangent,
        };
        let sides = Sides::new(simd, seats, tables);
        let (first, second) = (sides.0[0].acceleration(tables), sides.0[1].acceleration(tables));
        let response = opening_response(&frame, &sides, first.1 + second.1);

        let levers = [
            gather(simd, |lane| patches[lane].levers[0]),
            gather(simd, |lane| patches[lane].levers[1]),
        ];
        let separations = gather(simd, |lane| patches[lane].separations);
        let pushes = gather(simd, |lane| patches[lane].pushes);
        let speeds = frame.opening(&sides.velocities(tables));
        let closing_acceleration = (first.0 - second.0).dot(normal);
        // How many times heavier locked axes make the pair. Pushed out at the usual rate, a body
        // that can hardly move along the normal would shoot away sideways.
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
            point.separation = separations[index];
            point.impulse = pushes[index] * h;
            let present = zero.x.constant(0.5 * ABSENT).above(point.separation);
            point.mass =
                present.keep(point.share(response * point.load(zero.x.constant(1.0))).to_mass());
            confinement = confinement.max(point.mass * (first.1 + second.1));
            approach_speeds[index] = present.keep(impact_speed(
                -point.share(speeds),
                closing_acceleration,
                point.separation,
            ));
        }

        let (mut surface, mut rolling) = (zero, zero);
        if special {
            surface = Vector::gather(simd, |lane| patches[lane].surface);
            rolling = Vector::gather(simd, |lane| patches[lane].rolling) * h;
        }
        let [loose, anchored] = [CONTACT_FREQUENCY, ANCHORED_CONTACT_FREQUENCY]
            .map(|frequency| Softness::new(frequency, CONTACT_DAMPING_RATIO, h));
        let gives_way = sides.0[0].inverse_mass.dot(sides.0[0].inverse_mass).positive();
        Self {
            count,
            taken: seats.taken,
            may_bounce: restitution.positive().any(),
            special,
            sides,
            frame,
            response,
            opened: zero,
            rate: gives_way.select(Real::splat(simd, loose.rate), Real::splat(simd, anchored.rate))
                / confinement,
            scale: gives_way
                .select(Real::splat(simd, loose.scale), Real::splat(simd, anchored.scale)),
            points,
            friction: Friction::new(
                &frame,
                &sides,
                friction,
                radius,
                Vector::gather(simd, |lane| patches[lane].drag) * h,
            ),
            restitution,
            approach_speeds,
            indices: seats.indices,
            belt: [surface.x, surface.y],
            rolling: Rolling::new(&sides, surface.z, rolling),
        }
    }

    /// Asks for the substeps that its load needs.
    #[inline(always)]
    pub fn ask(&self, scene: &Scene<'_>, substeps: usize) {
        let (mut speed, mut impulse) = (self.rate.constant(0.0), self.rate.constant(0.0));
        for point in &self.points[..self.count] {
            speed = speed.max(point.impulse * point.mass.to_mass());
            impulse += point.impulse;
        }
        let bodies = |lane: usize| scene.patches.get(PatchId(self.indices[lane])).bodies.map(Some);
        let (give, swing) = (give(speed, self.rate, self.scale), speed.constant(0.0));
        let burden = impulse * self.sides.lightness() * (substeps as f32 / scene.step.dt);
        Plea { give, burden, swing, lanes: self.taken }.make(scene, substeps, bodies);
    }

    /// Leaves the next step the forces to start from. Unlike impulses, they hold for any length.
    #[inline(always)]
    pub fn remember(&self, scene: &Scene<'_>, h: f32) {
        let per_substep = 1.0 / h;
        let mut pushes = [self.rate.constant(0.0); MAX_POINTS];
        for (push, point) in pushes.iter_mut().zip(&self.points[..self.count]) {
            *push = point.impulse * per_substep;
        }
        let (pushes, drag) = (scatter(pushes), (self.friction.impulse * per_substep).rows());
        for lane in 0..self.taken {
            scene.patches.update(PatchId(self.indices[lane]), |linked| {
                (linked.patch.pushes, linked.patch.drag) = (pushes[lane], drag[lane]);
            });
        }
        if self.special {
            let torques = (self.rolling.impulse * per_substep).rows();
            for (&index, torque) in self.indices[..self.taken].iter().zip(torques) {
                scene.patches.update(PatchId(index), |linked| linked.patch.rolling = torque);
            }
        }
    }

    /// Stores what the step came to, and notes the patches that began or ceased to touch.
    #[inline(always)]
    pub fn store(&self, scene: &Scene<'_>, tables: &SharedTables<'_>) {
        let (zero, per_step) = (self.rate.constant(0.0), 1.0 / scene.step.dt);
        let (mut separations, mut mean_pushes) =
            ([zero.constant(ABSENT); MAX_POINTS], [zero; MAX_POINTS]);
        let (mut least_separation, mut pushed) = (separations[0], zero);
        for (index, point) in self.points[..self.count].iter().enumerate() {
            separations[index] = point.separation + point.share(self.opened);
            mean_pushes[index] = point.total * per_step;
            least_separation = least_separation.min(separations[index]);
            pushed += point.total;
        }
        let (separations, mean_pushes) = (scatter(separations), scatter(mean_pushes));
        let [along, across] = [self.friction.total[0], self.friction.total[1]];
        let mean_drag = scatter([along * per_step, across * per_step, zero, zero]);
        let approach_speeds = scatter(self.approach_speeds);

        for lane in 0..self.taken {
            scene.patches.update(PatchId(self.indices[lane]), |linked| {
                let patch = &mut linked.patch;
                patch.separations = separations[lane];
                (patch.mean_pushes, patch.mean_drag) = (mean_pushes[lane], mean_drag[lane]);
                patch.approach_speeds = approach_speeds[lane];
                patch.center += patch.lag.xyz();
                patch.lag = self.sides.0[1].shift(tables, lane);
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

/// `unlocked` is the pair's inverse mass with no axis locked.
#[inline(always)]
fn opening_response<S: Simd>(
    frame: &Frame<S>,
    sides: &Sides<S>,
    unlocked: Real<S>,
) -> Symmetric<S> {
    let (tangent, bitangent) = (frame.tangent, frame.bitangent());
    let mut response = sides.0[0].inverse_inertia.between(&[
        frame.arms[0].cross(frame.normal),
        tangent,
        bitangent,
    ]) + sides.0[1].inverse_inertia.between(&[
        frame.arms[1].cross(frame.normal),
        tangent,
        bitangent,
    ]);
    response.diagonal.x += (sides.inverse_mass() * frame.normal)
        .dot(frame.normal)
        .max(unlocked * (1.0 / MAX_CONFINEMENT));
    response
}

/// [`physics_core::contact::impact_speed`], in lanes.
#[inline(always)]
fn impact_speed<S: Simd>(approach_speed: Real<S>, acceleration: Real<S>, gap: Real<S>) -> Real<S> {
    approach_speed
        .positive()
        .keep((approach_speed * approach_speed + acceleration * gap * 2.0).at_least(0.0).sqrt())
}
