//! One batch of islands, from the start of the step to its end.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use physics_core::{BodyIndex, DenseIndex, Island, JointIndex};

use super::Scene;
use super::bodies::{BodyBundle, Member, SharedTables, Tables};
use super::contact::ContactBundle;
use super::effort::Effort;
use super::joint::JointBundle;
use super::schedule::{Entry, GROUND, Schedule, Seats};
use super::softness::Pass;
use crate::bodies::Activity;
use crate::colouring::{Edge, EdgeKind};
use crate::lanes::{Simd, width};
use crate::tuning::{GRAIN, MAX_RELAYS};
use crate::workers::Workers;

/// The memory that a batch is solved in. It is used again for the next, while still in cache.
pub struct Workspace<S: Simd> {
    simd: S,
    /// Who is in each slot.
    members: Vec<Member>,
    tables: Tables,
    bodies: Vec<BodyBundle<S>>,
    contacts: Constraints<ContactBundle<S>>,
    joints: Constraints<JointBundle<S>>,
}

/// Compiles lane arithmetic with the instructions of `$simd`.
macro_rules! in_lanes {
    ($simd:expr, |$argument:ident| $body:expr) => {
        |$argument| {
            $simd.vectorize(
                #[inline(always)]
                || $body,
            )
        }
    };
}

impl<S: Simd> Workspace<S> {
    pub fn new(simd: S) -> Self {
        let (members, tables, bodies, contacts, joints) = Default::default();
        Self { simd, members, tables, bodies, contacts, joints }
    }

    /// Gives each body of these awake `islands` a slot, and schedules their contacts and joints.
    pub fn plan<'a>(
        &mut self,
        scene: &Scene<'_>,
        islands: impl Iterator<Item = &'a Island<Edge>>,
        slots: &[AtomicU32],
    ) {
        self.members.clear();
        self.members.push(Member::Ground);
        for island in islands {
            for &body in island.bodies() {
                slots[body.slot()].store(self.members.len() as u32, Relaxed);
                self.members.push(Member::Awake(body));
            }
            for edge in island.links().iter().map(|link| &link.payload) {
                let entry = Entry {
                    index: edge.index,
                    slots: edge.bodies.map(|body| self.slot_of(body, scene, slots)),
                };
                match edge.kind {
                    EdgeKind::PointContact => self.contacts.schedule.add(edge.colour, false, entry),
                    EdgeKind::PatchContact => self.contacts.schedule.add(edge.colour, true, entry),
                    EdgeKind::BallJoint => self.joints.schedule.add(edge.colour, false, entry),
                    EdgeKind::ArticulatedJoint => {
                        self.joints.schedule.add(edge.colour, true, entry)
                    }
                }
            }
        }
        self.members.resize(self.members.len().next_multiple_of(width::<S>()), Member::Ground);
        self.contacts.schedule.arrange(width::<S>(), None);
        let layout = |joint| scene.joints.get(JointIndex(joint)).layout();
        self.joints.schedule.arrange(width::<S>(), Some(&layout));
    }

    /// A moving kinematic body gets a slot for each thing that it holds, so that it joins no
    /// islands and uses up no colours.
    #[inline]
    fn slot_of(&mut self, body: Option<BodyIndex>, scene: &Scene<'_>, slots: &[AtomicU32]) -> u32 {
        match body.map(|body| (body, scene.activity[body.slot()])) {
            Some((body, Activity::Awake)) => slots[body.slot()].load(Relaxed),
            Some((body, Activity::Driven)) => {
                self.members.push(Member::Driven(body));
                self.members.len() as u32 - 1
            }
            _ => GROUND,
        }
    }

    pub fn solve(&mut self, scene: &Scene<'_>, effort: Effort, workers: Workers) {
        let Self { simd, members, tables, bodies, contacts, joints } = self;
        let (simd, h) = (*simd, scene.step.dt / effort.substeps as f32);
        let tables = &tables.share(members.len(), h);
        let crew = Crew { workers, grain: GRAIN / width::<S>() };

        let count = members.len() / width::<S>();
        let new = in_lanes!(simd, |at| BodyBundle::new(simd, at, members, scene, tables));
        workers.fill(bodies, count, crew.grain, new);
        joints.fill(crew, in_lanes!(simd, |seats| JointBundle::new(simd, &seats, scene, tables)));
        contacts
            .fill(crew, in_lanes!(simd, |seats| ContactBundle::new(simd, &seats, scene, tables)));

        for substep in 0..effort.substeps {
            crew.each(
                bodies,
                in_lanes!(simd, |bundle| bundle.accelerate(tables, h, !effort.relays)),
            );
            if effort.relays {
                contacts.relay(simd, tables, scene.bounce_threshold);
                crew.each(bodies, in_lanes!(simd, |bundle| bundle.warm_start(tables)));
            }
            if substep == 0 {
                joints.sweep(crew, in_lanes!(simd, |bundle| bundle.warm_start(tables)));
                contacts.sweep(crew, in_lanes!(simd, |bundle| bundle.warm_start(tables)));
            }
            joints.sweep(crew, in_lanes!(simd, |bundle| bundle.solve(Pass::Mend, tables, h)));
            contacts.sweep(crew, in_lanes!(simd, |bundle| bundle.solve(Pass::Mend, tables, h)));
            crew.each(bodies, in_lanes!(simd, |bundle| bundle.advance(tables, h)));
            for round in 0..effort.relax_passes {
                let first = round == 0;
                joints.sweep(
                    crew,
                    in_lanes!(simd, |bundle| bundle.solve(Pass::relax(first), tables, h)),
                );
                contacts.sweep(
                    crew,
                    in_lanes!(simd, |bundle| bundle.solve(Pass::relax(first), tables, h)),
                );
            }
        }
        if !effort.relays && contacts.bundles.iter().any(|bundle| bundle.may_bounce) {
            let threshold = scene.bounce_threshold;
            contacts.sweep(crew, in_lanes!(simd, |bundle| bundle.bounce(tables, threshold)));
        }

        if effort.careful {
            crew.each(&mut contacts.bundles, in_lanes!(simd, |it| it.ask(scene, effort.substeps)));
            crew.each(&mut joints.bundles, in_lanes!(simd, |it| it.ask(scene, effort.substeps)));
        }
        crew.each(&mut contacts.bundles, in_lanes!(simd, |bundle| bundle.store(scene, h)));
        crew.each(&mut joints.bundles, in_lanes!(simd, |bundle| bundle.store(scene, h)));
        crew.each(bodies, |bundle| bundle.store(members, scene, tables));
    }
}

/// The threads of a batch, and the fewest bundles that are worth handing to one.
#[derive(Clone, Copy)]
struct Crew {
    workers: Workers,
    grain: usize,
}

impl Crew {
    fn each<B: Send>(self, bundles: &mut [B], job: impl Fn(&mut B) + Send + Sync) {
        self.workers.for_each_mut(bundles, self.grain, job);
    }
}

/// A batch's contacts, or its joints.
struct Constraints<B> {
    schedule: Schedule,
    bundles: Vec<B>,
}

impl<B> Default for Constraints<B> {
    fn default() -> Self {
        Self { schedule: Schedule::default(), bundles: Vec::new() }
    }
}

impl<B: Send> Constraints<B> {
    fn fill(&mut self, crew: Crew, new: impl Fn(Seats) -> B + Sync) {
        let schedule = &self.schedule;
        let new = |at| new(schedule.seats(at));
        crew.workers.fill(&mut self.bundles, schedule.bundle_count(), crew.grain, new);
    }

    /// Goes over the bundles one colour after another.
    fn sweep(&mut self, crew: Crew, job: impl Fn(&mut B) + Sync) {
        for colour in &self.schedule.colours {
            crew.each(&mut self.bundles[colour.clone()], &job);
        }
    }
}

impl<S: Simd> Constraints<ContactBundle<S>> {
    /// Passes elastic hits on until none is left. A pass that finds none changes nothing, so an
    /// island does not feel how many its neighbours in the batch need.
    fn relay(&mut self, simd: S, tables: &SharedTables<'_>, threshold: f32) {
        for _ in 0..MAX_RELAYS {
            let relay = in_lanes!(simd, |bundle| ContactBundle::relay(bundle, tables, threshold));
            if self.bundles.iter_mut().map(relay).filter(|&is_hit| is_hit).count() == 0 {
                return;
            }
        }
    }
}
