//! One run of QuickStep: an island goes into ODE, and its motion and contact forces come out.

use physics_core::glam::DVec3;
use physics_core::{BodyIndex, BodyKind, ContactPoint, Error};
use smallvec::SmallVec;

use crate::contacts::ContactIndex;
use crate::convert::Twist;
use crate::engine::{ContactId, EngineBody};
use crate::island::Island;
use crate::joints::{self, Entry, machines};
use crate::scene::Scene;
use crate::tuning::{
    BOUNCE_TOLERANCE, JOINT_RECOVERY, MAX_BOUNCE_WORK, NOISE_SPEED, RESTITUTION_STEPS,
};
use crate::workarounds::contact_rows;
use crate::workarounds::substeps;

/// The part of a substep that a solve covers.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// From the start of the substep, in s.
    pub start: f64,
    /// In s. In an instant, impacts change velocities and nothing else happens.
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
    /// The impacts of an instant, which bounce with this fraction of their `restitution`.
    Impacts { restitution: f64 },
    /// See [`crate::workarounds::split_impulses`].
    Correction,
}

/// For each point of a contact, its joint in ODE if it has one.
type Rows = SmallVec<[Option<ContactId>; 4]>;

/// An island's constraints in ODE, during a solve.
pub struct Entries {
    joints: Vec<Entry>,
    contacts: Vec<Rows>,
}

pub fn solve(scene: &mut Scene, island: &Island, span: Span) -> Result<(), Error> {
    let entries = if span.is_instant() {
        solve_bounces(scene, island, span)?
    } else {
        attempt(scene, island, span, Goal::Motion)?
    };
    let length = length(scene, span);
    entries.joints.iter().for_each(|joint| joints::read_reaction(scene, joint, length));
    for (&contact, rows) in island.contacts.iter().zip(&entries.contacts) {
        read_contact(scene, contact, rows, span, length);
    }
    if !span.is_instant() {
        substeps::weigh_residuals(scene, island);
    }
    record_landings(scene, island, &entries, span);
    for &index in &island.bodies {
        let body = &mut scene.bodies[index];
        if let Some(in_ode) = body.in_ode {
            body.accept(scene.engine.state(in_ode), span.duration);
            body.follow_parabola(scene.clock.gravity, span.duration);
        }
    }
    release_engine_bodies(scene, island);
    machines::project(scene, island, span);
    Ok(())
}

/// Newton's law gives back a fraction of each point's speed. With friction, or with several
/// points at once, that can be more energy than went in. So the restitution is lowered until the
/// contacts do no work beyond what their landings took: Stronge's energetic bound.
fn solve_bounces(scene: &mut Scene, island: &Island, span: Span) -> Result<Entries, Error> {
    let mut points = island.contacts.iter().flat_map(|&it| &scene.contacts[it].points);
    let bounces = points.any(|point| point.mixed.restitution > 0.0);
    for restitution in RESTITUTION_STEPS.into_iter().filter(|_| bounces) {
        let entries = attempt(scene, island, span, Goal::Impacts { restitution })?;
        let (mut gained, mut brought) = (0.0, 0.0);
        for (&contact, rows) in island.contacts.iter().zip(&entries.contacts) {
            let [before, after] = powers(scene, contact, rows, span);
            let half = 0.5 * length(scene, span);
            gained += half * (before + after) - scene.contacts[contact].landing_energy;
            brought += half * after.abs();
        }
        if gained <= BOUNCE_TOLERANCE * brought && !is_jammed(scene, island, &entries, span) {
            return Ok(entries);
        }
        release_engine_bodies(scene, island);
    }
    attempt(scene, island, span, Goal::Impacts { restitution: 0.0 })
}

/// Whether friction has locked a bounce, as of a ball in a rough funnel. No impulse gets it out, so QuickStep
/// adds ever more: stopping the approach then takes more work than the island has energy for.
fn is_jammed(scene: &Scene, island: &Island, entries: &Entries, span: Span) -> bool {
    let specs = || island.bodies.iter().map(|&body| &scene.bodies[body].spec);
    let mass: f64 = specs().map(|spec| f64::from(spec.mass.mass)).sum();
    let (mut work, mut fastest) = (0.0_f64, 0.0_f64);
    for (&contact, rows) in island.contacts.iter().zip(&entries.contacts) {
        for (point, row) in scene.contacts[contact].points.iter().zip(rows) {
            let force = row.map_or(DVec3::ZERO, |row| scene.engine.contact_force(row));
            work = work.max(force.dot(point.normal) * length(scene, span) * point.approach_speed());
            fastest = fastest.max(point.velocity.length());
        }
    }
    // A joint or a locked axis can make a body as hard to stop as any mass.
    let is_free = island.joints.is_empty() && specs().all(|spec| spec.locked_axes.is_empty());
    is_free && work > MAX_BOUNCE_WORK * mass * fastest * fastest
}

/// Divides the energy that a solve's contacts took among those that landed in it.
fn record_landings(scene: &mut Scene, island: &Island, entries: &Entries, span: Span) {
    let landed = island.contacts.iter().filter(|&&it| scene.contacts[it].landing_speed > 0.0);
    let count = landed.count();
    let solved = island.contacts.iter().zip(&entries.contacts).filter(|_| count > 0);
    let power: f64 = solved.flat_map(|(&contact, rows)| powers(scene, contact, rows, span)).sum();
    let each = (-0.5 * power * span.duration).max(0.0) / count.max(1) as f64;
    for &index in &island.contacts {
        let contact = &mut scene.contacts[index];
        contact.landing_energy = if contact.landing_speed > 0.0 { each } else { 0.0 };
    }
}

/// Solves an island, and leaves the outcome in ODE.
fn attempt(scene: &mut Scene, island: &Island, span: Span, goal: Goal) -> Result<Entries, Error> {
    scene.engine.reset(JOINT_RECOVERY * span.duration);
    let forces = machines::predict(scene, island, span);
    island.bodies.iter().for_each(|&body| add_body_to_engine(scene, body, span));
    for (body, force) in forces {
        scene.bodies[body].in_ode.into_iter().for_each(|in_ode| scene.engine.push(in_ode, force));
    }
    run_quick_step(scene, island, span, goal)
}

/// Adds the constraints of an island whose bodies are in ODE already, and runs QuickStep.
pub fn run_quick_step(
    scene: &mut Scene,
    island: &Island,
    span: Span,
    goal: Goal,
) -> Result<Entries, Error> {
    let joints =
        island.joints.iter().filter_map(|&it| joints::add_to_engine(scene, it, span, goal));
    let joints = joints.collect();
    let contacts = island.contacts.iter().map(|&it| add_contact_to_engine(scene, it, span, goal));
    let contacts = contacts.collect();
    let seed = scene.clock.substep as u32;
    let (length, iterations) = (length(scene, span), substeps::iterations(scene, island, span));
    scene.engine.solve(length, iterations, seed)?;
    Ok(Entries { joints, contacts })
}

/// ODE needs a step of some length. In an instant no force acts, so any will do.
fn length(scene: &Scene, span: Span) -> f64 {
    if span.is_instant() { scene.clock.substep_length() } else { span.duration }
}

/// The body in ODE of one side of a contact or joint. Obstacles get theirs when first needed.
pub fn engine_body(scene: &mut Scene, index: BodyIndex, span: Span, goal: Goal) -> EngineBody {
    let body = &mut scene.bodies[index];
    let twist = if goal == Goal::Correction { Twist::default() } else { body.twist };
    let in_ode =
        body.in_ode.unwrap_or_else(|| scene.engine.add_kinematic(body.frame_at(span.start), twist));
    *body.in_ode.insert(in_ode)
}

pub fn release_engine_bodies(scene: &mut Scene, island: &Island) {
    let touched = island.contacts.iter().flat_map(|&contact| scene.contacts[contact].bodies);
    let jointed = island.joints.iter().flat_map(|&joint| scene.joints[joint].spec.bodies);
    let bodies = touched.chain(jointed.flatten()).chain(island.bodies.iter().copied());
    bodies.for_each(|body| scene.bodies[body].in_ode = None);
}

fn add_body_to_engine(scene: &mut Scene, index: BodyIndex, span: Span) {
    let body = &mut scene.bodies[index];
    body.damp(span.duration);
    body.precess(span.duration);
    let in_ode = body.add_to(&mut scene.engine, body.twist);
    if !span.is_instant() {
        scene.engine.push(in_ode, body.wrench(scene.clock.gravity));
    }
    (body.in_ode, body.pushed) = (Some(in_ode), false);
}

fn add_contact_to_engine(scene: &mut Scene, index: ContactIndex, span: Span, goal: Goal) -> Rows {
    let [one, other] = scene.contacts[index].bodies;
    let in_ode = [[one, other], [other, one]].map(|[index, other]| {
        let body = &scene.bodies[index];
        if body.spec.dominates(&scene.bodies[other].spec) {
            // ODE has no dominance, so the other body meets a kinematic stand-in.
            let twist = if goal == Goal::Correction { Twist::default() } else { body.twist };
            return Some(scene.engine.add_kinematic(body.frame, twist));
        }
        (body.spec.kind != BodyKind::Fixed).then(|| engine_body(scene, index, span, goal))
    });
    let contact = &scene.contacts[index];
    let model = contact_rows::contact_model(scene, contact);
    let rows = contact.points.iter().map(|point| {
        (point.arrived || !span.is_instant())
            .then(|| scene.engine.add_contact(in_ode, &model.row(point, span, goal)))
    });
    rows.collect()
}

/// Each body's centre of mass before a solve, and its twist after it.
fn motions(scene: &Scene, index: ContactIndex, span: Span) -> [(DVec3, Twist); 2] {
    scene.contacts[index].bodies.map(|body| {
        let body = &scene.bodies[body];
        let twist = body.in_ode.map_or(body.twist, |in_ode| scene.engine.state(in_ode).1);
        (body.frame_at(span.start).position, twist)
    })
}

/// The power of a contact's forces at the velocities before a solve, and at those after it.
fn powers(scene: &Scene, index: ContactIndex, rows: &Rows, span: Span) -> [f64; 2] {
    let motions = motions(scene, index, span);
    let mut powers = [0.0; 2];
    for (point, row) in scene.contacts[index].points.iter().zip(rows) {
        let force = row.map_or(DVec3::ZERO, |row| scene.engine.contact_force(row));
        let [first, second] = motions.map(|(center, twist)| twist.at(point.position - center));
        for (power, velocity) in powers.iter_mut().zip([point.velocity, second - first]) {
            *power += force.dot(velocity - point.mixed.belt_velocity.as_dvec3());
        }
    }
    powers
}

/// Records the forces of a contact, which acted for `length`. Its bodies have not moved yet.
fn read_contact(scene: &mut Scene, index: ContactIndex, rows: &Rows, span: Span, length: f64) {
    let model = contact_rows::contact_model(scene, &scene.contacts[index]);
    let motions = motions(scene, index, span);
    let contact = &mut scene.contacts[index];
    let mut points = SmallVec::<[ContactPoint; 8]>::new();
    let mut total = DVec3::ZERO;
    let origin = contact.points.first().map_or(DVec3::ZERO, |point| point.position);
    (contact.separation, contact.landing_speed, contact.residual) = (f64::INFINITY, 0.0, 0.0);
    for (point, row) in contact.points.iter().zip(rows) {
        let force = row.map_or(DVec3::ZERO, |row| scene.engine.contact_force(row));
        let pushes = force.dot(point.normal) > 0.0;
        let [first, second] = motions.map(|(center, twist)| twist.at(point.position - center));
        let separation = point.separation + (second - first).dot(point.normal) * span.duration;
        // The greater of before and after: a pair begins to touch when it pushes, not just
        // before, and ceases to as soon as it has left.
        contact.separation = contact.separation.min(separation.max(point.separation));

        if pushes && point.spring.is_none() {
            let wanted = model.parting_speed(point, span, Goal::Motion);
            let residual = ((second - first).dot(point.normal) - wanted).abs();
            contact.residual = contact.residual.max(residual);
        }

        let speed = model.impact_speed(point).max(0.0);
        let lands = pushes && point.to_rest > 0.0 && point.spring.is_none();
        if lands && speed > NOISE_SPEED && !span.is_instant() {
            contact.landing_speed = contact.landing_speed.max(speed);
        }
        let mut record = ContactPoint::new(
            (point.position - origin).as_vec3(),
            point.normal.as_vec3(),
            separation as f32,
        );
        record.force = (force * (length / scene.clock.dt)).as_vec3();
        record.approach_speed = if pushes || point.arrived { speed as f32 } else { 0.0 };
        points.push(record);
        total += force;
    }
    contact.add_to_record(&points, origin);
    if !span.is_instant() {
        contact.last_force = total / points.len() as f64;
    }
    if total != DVec3::ZERO {
        let [one, other] = contact.bodies;
        for [own, other] in [[one, other], [other, one]] {
            scene.bodies[own].pushed |=
                !scene.bodies[own].spec.dominates(&scene.bodies[other].spec);
        }
    }
}
