//! One run of QuickStep: an island goes into ODE, and its motion and contact forces come out.

use physics_core::glam::DVec3;
use physics_core::{BodyIndex, BodyKind, ContactPoint, Error};
use smallvec::SmallVec;

use crate::OdeBackend;
use crate::contacts::ContactIndex;
use crate::engine::{ContactId, Seat};
use crate::island::Island;
use crate::tuning::{
    EASY_LEVERAGE, EASY_MASS_RATIO, EFFORT_BUDGET, ITERATIONS, JOINT_RECOVERY, MAX_EFFORT,
    NOISE_SPEED,
};

/// The part of a substep that a solve covers.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// From the start of the substep, in s.
    pub start: f64,
    /// In s. In an instant, hits change velocities and nothing else happens.
    pub duration: f64,
}

impl Span {
    pub fn is_instant(self) -> bool {
        self.duration == 0.0
    }
}

/// For each point of a contact, its joint in ODE if it has one.
type Rows = SmallVec<[Option<ContactId>; 4]>;

impl OdeBackend {
    pub(crate) fn solve(&mut self, island: &Island, span: Span) -> Result<(), Error> {
        // ODE needs a step of some length. In an instant no force acts, so any will do.
        let length = if span.is_instant() { self.clock.substep_length() } else { span.duration };
        self.engine.reset(JOINT_RECOVERY * span.duration);
        island.bodies.iter().for_each(|&body| self.enter_body(body, span));
        let joints: Vec<_> =
            island.joints.iter().filter_map(|&joint| self.enter_joint(joint, span)).collect();
        let rows: Vec<_> =
            island.contacts.iter().map(|&contact| self.enter_contact(contact, span)).collect();

        self.engine.solve(length, self.iterations(island, span), self.clock.substep as u32)?;

        joints.iter().for_each(|joint| self.read_joint(joint, length));
        for (&contact, rows) in island.contacts.iter().zip(&rows) {
            self.read_contact(contact, rows, span, length);
        }
        for &index in &island.bodies {
            let body = &mut self.bodies[index];
            if let Some(seat) = body.seat.take() {
                body.accept(self.engine.state(seat), span.duration);
                body.follow_parabola(self.clock.gravity, span.duration);
            }
        }
        self.release_obstacles(island);
        Ok(())
    }

    /// QuickStep starts cold, and the iterations that it needs to hold up a heavy body by a light
    /// one grow with the ratio of their masses. A tall body that lands flat needs as many
    /// to stay upright. So does a joint with a long lever. Small islands can afford them.
    fn iterations(&self, island: &Island, span: Span) -> u32 {
        let masses = island.bodies.iter().map(|&body| self.bodies[body].spec.mass.mass);
        let ratio = masses.clone().fold(0.0, f32::max) / masses.fold(f32::MAX, f32::min);
        let affordable = MAX_EFFORT.min(EFFORT_BUDGET / island.bodies.len() as f32);
        let wanted = if span.is_instant() { MAX_EFFORT } else { ratio / EASY_MASS_RATIO };
        let leverages =
            island.joints.iter().filter(|_| affordable > 1.0).map(|&it| self.leverage(it));
        let wanted = leverages.fold(wanted, |most, leverage| most.max(leverage / EASY_LEVERAGE));
        (ITERATIONS * wanted.min(affordable).max(1.0)) as u32
    }

    /// The body in ODE of one side of a contact or joint. Obstacles get theirs when first needed.
    pub(crate) fn seat_of(&mut self, index: BodyIndex, span: Span) -> Seat {
        let body = &mut self.bodies[index];
        let seat = body
            .seat
            .unwrap_or_else(|| self.engine.add_kinematic(body.frame_at(span.start), body.twist));
        *body.seat.insert(seat)
    }

    fn release_obstacles(&mut self, island: &Island) {
        let touched = island.contacts.iter().flat_map(|&contact| self.contacts[contact].bodies);
        let jointed = island.joints.iter().flat_map(|&joint| self.joints[joint].spec.bodies);
        touched.chain(jointed.flatten()).for_each(|body| self.bodies[body].seat = None);
    }

    fn enter_body(&mut self, index: BodyIndex, span: Span) {
        let body = &mut self.bodies[index];
        body.damp(span.duration);
        body.precess(span.duration);
        let seat = body.enter(&mut self.engine);
        if !span.is_instant() {
            self.engine.push(seat, body.wrench(self.clock.gravity));
        }
        (body.seat, body.pushed) = (Some(seat), false);
    }

    fn enter_contact(&mut self, index: ContactIndex, span: Span) -> Rows {
        let seats = self.contacts[index].bodies.map(|body| {
            (self.bodies[body].spec.kind != BodyKind::Fixed).then(|| self.seat_of(body, span))
        });
        let contact = &self.contacts[index];
        let surface = self.surface(contact);
        let rows = contact.points.iter().map(|point| {
            (point.arrived || !span.is_instant())
                .then(|| self.engine.add_contact(seats, &surface.row(point, span)))
        });
        rows.collect()
    }

    /// Books the forces of a contact, which acted for `length`. Its bodies have not moved yet.
    fn read_contact(&mut self, index: ContactIndex, rows: &Rows, span: Span, length: f64) {
        let surface = self.surface(&self.contacts[index]);
        let contact = &mut self.contacts[index];
        let motions = contact.bodies.map(|body| {
            let body = &self.bodies[body];
            let twist = body.seat.map_or(body.twist, |seat| self.engine.state(seat).1);
            (body.frame_at(span.start).position, twist)
        });
        let mut points = SmallVec::<[ContactPoint; 8]>::new();
        let mut total = DVec3::ZERO;
        (contact.separation, contact.landing_speed) = (f64::INFINITY, 0.0);
        for (point, row) in contact.points.iter().zip(rows) {
            let force = row.map_or(DVec3::ZERO, |row| self.engine.contact_force(row));
            let pushes = force.dot(point.normal) > 0.0;
            let [first, second] = motions.map(|(center, twist)| twist.at(point.position - center));
            let separation = point.separation + (second - first).dot(point.normal) * span.duration;
            // The greater of before and after: a pair begins to touch when it pushes, not just
            // before, and ceases to as soon as it has left.
            contact.separation = contact.separation.min(separation.max(point.separation));

            let speed = surface.hit_speed(point).max(0.0);
            if pushes && point.gap > 0.0 && speed > NOISE_SPEED && !span.is_instant() {
                contact.landing_speed = contact.landing_speed.max(speed);
            }
            let mut record = ContactPoint::new(
                point.position.as_vec3(),
                point.normal.as_vec3(),
                separation as f32,
            );
            record.force = (force * (length / self.clock.dt)).as_vec3();
            record.approach_speed = if pushes || point.arrived { speed as f32 } else { 0.0 };
            points.push(record);
            total += force;
        }
        contact.add_to_record(&points);
        if !span.is_instant() {
            contact.last_force = total / points.len() as f64;
        }
        if total != DVec3::ZERO {
            contact.bodies.into_iter().for_each(|body| self.bodies[body].pushed = true);
        }
    }
}
