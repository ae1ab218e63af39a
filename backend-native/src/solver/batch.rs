//! One batch of islands, from the start of the step to its end.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use physics_core::{BodyIndex, DenseIndex, Pair};

use super::Scene;
use super::bodies::{BodyBundle, Member, Tables};
use super::contact::ContactBundle;
use super::joint::JointBundle;
use super::schedule::{Entry, GROUND, Schedule};
use super::softness::Pass;
use crate::bodies::Activity;
use crate::colouring::EdgeKind;
use crate::lanes::{Simd, width};
use crate::tuning::{GRAIN, SUBSTEPS};
use crate::workers::{Findings, Workers};

/// The memory that a batch is solved in. It is used again for the next, while still in cache.
pub struct Workspace<S: Simd> {
    simd: S,
    /// Who is in each slot.
    members: Vec<Member>,
    tables: Tables,
    contact_schedule: Schedule,
    joint_schedule: Schedule,
    bodies: Vec<BodyBundle<S>>,
    contacts: Vec<ContactBundle<S>>,
    joints: Vec<JointBundle<S>>,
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
        let (members, tables, contact_schedule, joint_schedule, bodies, contacts, joints) =
            Default::default();
        Self { simd, members, tables, contact_schedule, joint_schedule, bodies, contacts, joints }
    }

    /// Gives each body of these awake `islands` a slot, and schedules their contacts and joints.
    pub fn plan(&mut self, scene: &Scene<'_>, islands: Range<usize>, slots: &[AtomicU32]) {
        self.members.clear();
        self.members.push(Member::Ground);
        for island in islands.map(|position| scene.islands.awake_at(position)) {
            for &body in island.bodies() {
                slots[body.slot()].store(self.members.len() as u32, Relaxed);
                self.members.push(if island.links().is_empty() {
                    Member::Free(body)
                } else {
                    Member::Held(body)
                });
            }
            for edge in island.links().iter().map(|link| &link.payload) {
                let entry = Entry {
                    index: edge.index,
                    slots: edge.bodies.map(|body| self.slot_of(body, scene, slots)),
                };
                match edge.kind {
                    EdgeKind::PointContact => self.contact_schedule.add(edge.colour, false, entry),
                    EdgeKind::PatchContact => self.contact_schedule.add(edge.colour, true, entry),
                    EdgeKind::BallJoint => self.joint_schedule.add(edge.colour, false, entry),
                    EdgeKind::OrientedJoint => self.joint_schedule.add(edge.colour, true, entry),
                }
            }
        }
        self.members.resize(self.members.len().next_multiple_of(width::<S>()), Member::Ground);
        self.contact_schedule.arrange(width::<S>(), true);
        self.joint_schedule.arrange(width::<S>(), false);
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

    pub fn solve(
        &mut self,
        scene: &Scene<'_>,
        changed_pairs: &Findings<(Pair, bool)>,
        workers: Workers,
    ) {
        let Self {
            simd,
            members,
            tables,
            contact_schedule,
            joint_schedule,
            bodies,
            contacts,
            joints,
        } = self;
        let (simd, tables, h) = (*simd, &tables.share(members.len()), scene.substep());
        let grain = GRAIN / width::<S>();
        let (contact_colours, joint_colours) =
            (&contact_schedule.colours[..], &joint_schedule.colours[..]);

        let body_bundles = members.len() / width::<S>();
        workers.fill(
            bodies,
            body_bundles,
            grain,
            in_lanes!(simd, |at| BodyBundle::new(simd, at, members, scene, tables)),
        );
        workers.fill(
            joints,
            joint_schedule.bundle_count(),
            grain,
            in_lanes!(simd, |at| JointBundle::new(simd, &joint_schedule.seats(at), scene, tables)),
        );
        workers.fill(
            contacts,
            contact_schedule.bundle_count(),
            grain,
            in_lanes!(simd, |at| ContactBundle::new(
                simd,
                &contact_schedule.seats(at),
                scene,
                tables
            )),
        );

        for substep in 0..SUBSTEPS {
            workers.for_each_mut(
                bodies,
                4 * grain,
                in_lanes!(simd, |bundle| bundle.accelerate(tables, h)),
            );
            if substep == 0 {
                sweep(
                    workers,
                    joints,
                    joint_colours,
                    grain,
                    in_lanes!(simd, |bundle| bundle.warm_start(tables)),
                );
                sweep(
                    workers,
                    contacts,
                    contact_colours,
                    grain,
                    in_lanes!(simd, |bundle| bundle.warm_start(tables)),
                );
            }
            sweep(
                workers,
                joints,
                joint_colours,
                grain,
                in_lanes!(simd, |bundle| bundle.solve(Pass::Mend, tables, h)),
            );
            sweep(
                workers,
                contacts,
                contact_colours,
                grain,
                in_lanes!(simd, |bundle| bundle.solve(Pass::Mend, tables, h)),
            );
            workers.for_each_mut(
                bodies,
                4 * grain,
                in_lanes!(simd, |bundle| bundle.advance(tables, h)),
            );
            sweep(
                workers,
                joints,
                joint_colours,
                grain,
                in_lanes!(simd, |bundle| bundle.solve(Pass::Relax, tables, h)),
            );
            sweep(
                workers,
                contacts,
                contact_colours,
                grain,
                in_lanes!(simd, |bundle| bundle.solve(Pass::Relax, tables, h)),
            );
        }
        if contacts.iter().any(|bundle| bundle.may_bounce) {
            sweep(
                workers,
                contacts,
                contact_colours,
                grain,
                in_lanes!(simd, |bundle| bundle.bounce(tables, scene.bounce_threshold)),
            );
        }

        workers.for_each(
            contacts,
            grain,
            in_lanes!(simd, |bundle| bundle.store(scene, changed_pairs)),
        );
        workers.for_each(joints, grain, in_lanes!(simd, |bundle| bundle.store(scene)));
        workers.for_each(bodies, grain, |bundle| bundle.store(members, scene, tables));
    }
}

/// Goes over `bundles` one colour after another.
fn sweep<B: Send>(
    workers: Workers,
    bundles: &mut [B],
    colours: &[Range<usize>],
    grain: usize,
    job: impl Fn(&mut B) + Sync,
) {
    for colour in colours {
        workers.for_each_mut(&mut bundles[colour.clone()], grain, &job);
    }
}
