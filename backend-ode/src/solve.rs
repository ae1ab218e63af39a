//! One run of QuickStep: an island goes into ODE, and its motion and contact forces come out.

use physics_core::glam::DVec3;
use physics_core::{BodyIndex, BodyKind, ContactPoint, Error};
use smallvec::SmallVec;

use crate::OdeBackend;
use crate::contacts::ContactIndex;
use crate::convert::Twist;
use crate::engine::{ContactId, Seat};
use crate::island::Island;
use crate::joints::Entry;
use crate::tuning::{BOUNCE_TOLERANCE, JOINT_RECOVERY, NOISE_SPEED, RESTITUTION_STEPS};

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

/// What a solve is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// The motion through a span of time.
    Motion,
    /// The hits of an instant, which bounce with this fraction of their `restitution`.
    Hits { restitution: f64 },
    /// See [`crate::mending`].
    Mending,
}

/// For each point of a contact, its joint in ODE if it has one.
type Rows = SmallVec<[Option<ContactId>; 4]>;

/// An island's constraints in ODE, during a solve.
pub struct Entries {
    joints: Vec<Entry>,
    contacts: Vec<Rows>,
}

impl OdeBackend {
    pub(crate) fn solve(&mut self, island: &Island, span: Span) -> Result<(), Error> {
        let entries = if span.is_instant() {
            self.solve_bounces(island, span)?
        } else {
            self.attempt(island, span, Goal::Motion)?
        };
        let length = self.length(span);
        entries.joints.iter().for_each(|joint| self.read_joint(joint, length));
        for (&contact, rows) in island.contacts.iter().zip(&entries.contacts) {
            self.read_contact(contact, rows, span, length);
        }
        self.book_landings(island, &entries, span);
        for &index in &island.bodies {
            let body = &mut self.bodies[index];
            if let Some(seat) = body.seat {
                body.accept(self.engine.state(seat), span.duration);
                body.follow_parabola(self.clock.gravity, span.duration);
            }
        }
        self.release_seats(island);
        Ok(())
    }

    /// Newton's law gives back a fraction of each point's speed. With friction, or with several
    /// points at once, that can be more energy than went in. So the restitution is lowered until the
    /// contacts do no work beyond what their landings took: Stronge's energetic bound.
    fn solve_bounces(&mut self, island: &Island, span: Span) -> Result<Entries, Error> {
        let mut points = island.contacts.iter().flat_map(|&it| &self.contacts[it].points);
        let is_lively = points.any(|point| point.mixed.restitution > 0.0);
        for restitution in RESTITUTION_STEPS.into_iter().filter(|_| is_lively) {
            let entries = self.attempt(island, span, Goal::Hits { restitution })?;
            let (mut gained, mut brought) = (0.0, 0.0);
            for (&contact, rows) in island.contacts.iter().zip(&entries.contacts) {
                let [before, after] = self.powers(contact, rows, span);
                let half = 0.5 * self.length(span);
                gained += half * (before + after) - self.contacts[contact].landing_energy;
                brought += half * after.abs();
            }
            if gained <= BOUNCE_TOLERANCE * brought {
                return Ok(entries);
            }
            self.release_seats(island);
        }
        self.attempt(island, span, Goal::Hits { restitution: 0.0 })
    }

    /// Shares out the energy that a solve's contacts took among those that landed in it.
    fn book_landings(&mut self, island: &Island, entries: &Entries, span: Span) {
        let landed = island.contacts.iter().filter(|&&it| self.contacts[it].landing_speed > 0.0);
        let count = landed.count();
        let solved = island.contacts.iter().zip(&entries.contacts).filter(|_| count > 0);
        let power: f64 = solved.flat_map(|(&contact, rows)| self.powers(contact, rows, span)).sum();
        let each = (-0.5 * power * span.duration).max(0.0) / count.max(1) as f64;
        for &index in &island.contacts {
            let contact = &mut self.contacts[index];
            contact.landing_energy = if contact.landing_speed > 0.0 { each } else { 0.0 };
        }
    }

    /// Leaves the outcome in ODE.
    fn attempt(&mut self, island: &Island, span: Span, goal: Goal) -> Result<Entries, Error> {
        self.engine.reset(JOINT_RECOVERY * span.duration);
        island.bodies.iter().for_each(|&body| self.enter_body(body, span));
        self.run_quick_step(island, span, goal)
    }

    /// For an island whose bodies are in ODE.
    pub(crate) fn run_quick_step(
        &mut self,
        island: &Island,
        span: Span,
        goal: Goal,
    ) -> Result<Entries, Error> {
        let joints = island.joints.iter().filter_map(|&it| self.enter_joint(it, span, goal));
        let joints = joints.collect();
        let contacts = island.contacts.iter().map(|&it| self.enter_contact(it, span, goal));
        let contacts = contacts.collect();
        let seed = self.clock.substep as u32;
        self.engine.solve(self.length(span), self.iterations(island, span), seed)?;
        Ok(Entries { joints, contacts })
    }

    /// ODE needs a step of some length. In an instant no force acts, so any will do.
    fn length(&self, span: Span) -> f64 {
        if span.is_instant() { self.clock.substep_length() } else { span.duration }
    }

    /// The body in ODE of one side of a contact or joint. Obstacles get theirs when first needed.
    pub(crate) fn seat_of(&mut self, index: BodyIndex, span: Span, goal: Goal) -> Seat {
        let body = &mut self.bodies[index];
        let twist = if goal == Goal::Mending { Twist::default() } else { body.twist };
        let seat = body
            .seat
            .unwrap_or_else(|| self.engine.add_kinematic(body.frame_at(span.start), twist));
        *body.seat.insert(seat)
    }

    pub(crate) fn release_seats(&mut self, island: &Island) {
        let touched = island.contacts.iter().flat_map(|&contact| self.contacts[contact].bodies);
        let jointed = island.joints.iter().flat_map(|&joint| self.joints[joint].spec.bodies);
        let bodies = touched.chain(jointed.flatten()).chain(island.bodies.iter().copied());
        bodies.for_each(|body| self.bodies[body].seat = None);
    }

    fn enter_body(&mut self, index: BodyIndex, span: Span) {
        let body = &mut self.bodies[index];
        body.damp(span.duration);
        body.precess(span.duration);
        let seat = body.enter(&mut self.engine, body.twist);
        if !span.is_instant() {
            self.engine.push(seat, body.wrench(self.clock.gravity));
        }
        (body.seat, body.pushed) = (Some(seat), false);
    }

    fn enter_contact(&mut self, index: ContactIndex, span: Span, goal: Goal) -> Rows {
        let seats = self.contacts[index].bodies.map(|body| {
            (self.bodies[body].spec.kind != BodyKind::Fixed).then(|| self.seat_of(body, span, goal))
        });
        let contact = &self.contacts[index];
        let surface = self.surface(contact);
        let rows = contact.points.iter().map(|point| {
            (point.arrived || !span.is_instant())
                .then(|| self.engine.add_contact(seats, &surface.row(point, span, goal)))
        });
        rows.collect()
    }

    /// Each body's centre of mass before a solve, and its twist after it.
    fn motions(&self, index: ContactIndex, span: Span) -> [(DVec3, Twist); 2] {
        self.contacts[index].bodies.map(|body| {
            let body = &self.bodies[body];
            let twist = body.seat.map_or(body.twist, |seat| self.engine.state(seat).1);
            (body.frame_at(span.start).position, twist)
        })
    }

    /// The power of a contact's forces at the velocities before a solve, and at those after it.
    fn powers(&self, index: ContactIndex, rows: &Rows, span: Span) -> [f64; 2] {
        let motions = self.motions(index, span);
        let mut powers = [0.0; 2];
        for (point, row) in self.contacts[index].points.iter().zip(rows) {
            let force = row.map_or(DVec3::ZERO, |row| self.engine.contact_force(row));
            let [first, second] = motions.map(|(center, twist)| twist.at(point.position - center));
            for (power, velocity) in powers.iter_mut().zip([point.velocity, second - first]) {
                *power += force.dot(velocity - point.mixed.belt_velocity.as_dvec3());
            }
        }
        powers
    }

    /// Books the forces of a contact, which acted for `length`. Its bodies have not moved yet.
    fn read_contact(&mut self, index: ContactIndex, rows: &Rows, span: Span, length: f64) {
        let surface = self.surface(&self.contacts[index]);
        let motions = self.motions(index, span);
        let contact = &mut self.contacts[index];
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
